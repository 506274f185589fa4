//! The levels of a field's surfaces.

use tsuya_scene::words::quoted;

use super::{Field, Subject};
use crate::colormap::{NO_RANGE, widened};

/// The share of an orbital's electron, or of a molecule's density, that its default surface holds.
const ENCLOSED: f64 = 0.8;
const MAX_SAMPLES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Value(f32),
    /// Standard deviations above the mean.
    Deviations(f32),
}

impl Level {
    pub fn parse(word: &str) -> Result<Self, String> {
        let lower = word.trim().to_lowercase();
        let (number, kind): (_, fn(f32) -> Self) = match lower.strip_suffix("sigma").or(lower.strip_suffix('σ')) {
            Some(number) => (number, Self::Deviations),
            None => (&*lower, Self::Value),
        };
        let number = number.trim().parse().ok().filter(|number: &f32| number.is_finite());
        number.map(kind).ok_or_else(|| format!("{} is no level: write it like 0.05 or 3sigma", quoted(word)))
    }
}

pub struct Statistics {
    pub range: [f32; 2],
    mean: f32,
    deviation: f32,
    /// Some of the values, rising.
    sorted: Vec<f32>,
}

impl Statistics {
    /// A value that is no usable number becomes the least of the others.
    pub fn of(values: &mut [f32], warnings: &mut Vec<String>) -> Result<Self, String> {
        let is_usable = |value: &f32| value.abs() < 1e30;
        let range @ [low, high] = values.iter().copied().filter(is_usable).fold(NO_RANGE, widened);
        if low >= high {
            return Err("all its values are the same, so there is nothing to draw".to_owned());
        }
        let lost = values.iter_mut().filter(|value| !is_usable(value)).map(|value| *value = low).count();
        warnings.extend((lost > 0).then(|| format!("{lost} of its values are not finite, and count as the least one")));
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            values.iter().map(|&value| term(value.into())).sum::<f64>() / values.len() as f64
        };
        let mean = mean_of(&|value| value);
        let deviation = mean_of(&|value| (value - mean).powi(2)).sqrt() as f32;
        // The factor is prime, so no grid's rows are in step with it.
        let sampled = (0..values.len().min(MAX_SAMPLES))
            .map(|at| values[(at as u64 * 2_654_435_761 % values.len() as u64) as usize]);
        let mut sorted = Vec::from_iter(sampled);
        sorted.sort_unstable_by(f32::total_cmp);
        Ok(Self { range, mean: mean as f32, deviation, sorted })
    }

    /// The value that this `share` of those above a `floor` lie below.
    pub fn quantile(&self, floor: f32, share: f32) -> f32 {
        let above = &self.sorted[self.sorted.partition_point(|&value| value <= floor)..];
        above.get((above.len() as f32 * share) as usize).copied().unwrap_or(self.range[1])
    }

    /// Whether its values swing to both sides of zero, as an orbital's do.
    pub fn is_signed(&self, subject: Subject) -> bool {
        let ([low, high], middle) = (self.range, self.sorted[self.sorted.len() / 2]);
        let (less, more) = ((-low).min(high), (-low).max(high));
        match subject {
            Subject::Electrons => less > 0.01 * more,
            Subject::Unknown | Subject::Map => less > 0.7 * more && middle.abs() < 0.05 * more,
            Subject::Scan => false,
        }
    }

    /// The magnitude outside which the given `power` of the values has only a small share of its sum.
    fn enclosing(&self, power: i32) -> f32 {
        let mut sizes = Vec::from_iter(self.sorted.iter().map(|value| value.abs()));
        sizes.sort_unstable_by(f32::total_cmp);
        let mut left = (1.0 - ENCLOSED) * sizes.iter().map(|&size| f64::from(size).powi(power)).sum::<f64>();
        let is_reached = |&size: &f32| {
            left -= f64::from(size).powi(power);
            left < 0.0
        };
        0.999 * sizes.into_iter().find(is_reached).unwrap_or(0.0)
    }

    /// The level that best parts what it shows from what is around that (Otsu 1979). In a map, all below the mean is noise.
    pub fn threshold(&self, subject: Subject) -> f32 {
        if subject == Subject::Electrons {
            return self.enclosing(if self.is_signed(subject) { 2 } else { 1 });
        }
        let first = if subject == Subject::Map { self.sorted.partition_point(|&value| value < self.mean) } else { 0 };
        let (values, mut below, mut best) = (&self.sorted[first..], 0.0, (0.0, self.range[0].midpoint(self.range[1])));
        let (total, count) = (values.iter().copied().map(f64::from).sum::<f64>(), values.len() as f64);
        for (passed, pair) in (1..).map(f64::from).zip(values.windows(2)) {
            below += f64::from(pair[0]);
            let spread = (total * passed / count - below).powi(2) / (passed * (count - passed));
            if pair[0] < pair[1] && spread > best.0 {
                best = (spread, pair[0].midpoint(pair[1]));
            }
        }
        best.1
    }

    /// For an orbital, one level stands for both its signs.
    pub fn levels(&self, field: &Field, asked: &[Level]) -> Vec<f32> {
        let value = |level: &Level| match *level {
            Level::Value(value) => value,
            Level::Deviations(count) => self.mean + count * self.deviation,
        };
        let level = match (asked, self.is_signed(field.subject)) {
            ([], false) => return vec![self.threshold(field.subject)],
            ([], true) if field.subject == Subject::Map => 3.0 * self.deviation,
            ([], true) => self.enclosing(2),
            ([level], true) if field.subject == Subject::Electrons && value(level) > 0.0 => value(level),
            _ => return asked.iter().map(value).collect(),
        };
        vec![level, -level]
    }
}
