//! Round numbers for a scale.

/// The greatest of 1, 2 and 5 times a power of ten that is no more than `most`.
pub fn round_step(most: f64) -> f64 {
    let power = 10_f64.powf(most.log10().floor());
    [5.0, 2.0, 1.0].map(|factor| factor * power).into_iter().find(|&step| step <= most * 1.000_001).unwrap_or(power)
}

/// With the digits that tell it from a value that is a `step` away.
pub fn spelt(value: f64, step: f64) -> String {
    let place = |number: f64| (number.abs().log10() + 1e-6).floor().clamp(-50.0, 50.0) as i32;
    let text = match place(step) {
        _ if value.abs() < step / 2.0 => "0".to_owned(),
        own @ -4..=4 => format!("{value:.*}", (-own).max(0) as usize),
        own => format!("{value:.*e}", (place(value) - own).clamp(0, 8) as usize),
    };
    text.replace('-', "−")
}

/// Each with its share of the range.
pub fn within(range: [f32; 2]) -> Vec<(f32, String)> {
    let [low, high] = range.map(f64::from);
    let step = round_step((high - low) / 3.0);
    let first = (low / step - 1e-4).ceil();
    let values =
        (0..12).map(|count| (first + f64::from(count)) * step).take_while(|&value| value <= high + 1e-4 * step);
    values.map(|value| (((value - low) / (high - low)) as f32, spelt(value, step))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_have_the_digits_that_they_need() {
        let texts = |range| Vec::from_iter(within(range).into_iter().map(|tick| tick.1)).join(" ");
        assert_eq!(texts([0.0, 1.0]), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(texts([-63.7, -21.0]), "−60 −50 −40 −30");
        assert_eq!(texts([1e-7, 4e-7]), "1e−7 2e−7 3e−7 4e−7");
        assert_eq!(within([10.0, 40.0])[1].0, 1.0 / 3.0);
    }
}
