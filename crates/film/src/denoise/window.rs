//! Denoises one part of a picture.

use std::ops::Range;

use fearless_simd::Level;
use glam::Vec3;
use tsuya_scene::parallel;

use super::features::{FEATURES, GUIDES, PARTS, Parts, Pixels};
use super::network::{CELL, Network};
use super::planes::{Planes, repeat_edges, stride};
use super::{Denoising, filter};
use crate::{Image, Layer};

/// Floats for each pixel.
pub const RESULTS: usize = 8;
/// Past so many samples, the noisy picture counts more and more, so that the result converges to the right one.
const ENOUGH: f32 = 512.0;
/// One channel of a vivid colour has three times the noise of its brightness, and may be four deviations off.
const MAX_DEVIATIONS: f32 = 12.0;
/// A sample whose light is too bright to be pooled adds at least this to a sum of squares, which then leaves the rest out.
const GLINT: f32 = 4.0;

pub struct Window<'a> {
    pub image: &'a Image,
    pub pixels: &'a Pixels<'a>,
    pub how: &'a Denoising<'a>,
    pub network: &'static Network,
    /// Its columns and its rows.
    pub places: [Range<usize>; 2],
}

impl Window<'_> {
    /// A pooled sample serves four pixels with uneven weights, and is worth two.
    fn worth(&self, at: usize) -> f32 {
        (self.how.samples)(at).max(1) as f32 * if self.image.has(Layer::Weight) { 2.0 } else { 1.0 }
    }

    /// It is filled up to whole cells with its last pixels. `values` gets a pixel's index, and how many samples it is worth.
    fn planes<const N: usize>(&self, repeats_edges: bool, values: impl Fn(usize, f32) -> [f32; N] + Sync) -> Planes {
        let [columns, rows] = &self.places;
        let size @ [width, _] = [columns.len(), rows.len()].map(|side| side.next_multiple_of(CELL));
        Planes::new(size, N, &|y, row| {
            let (first, stride) =
                ((rows.start + y).min(rows.end - 1) * self.image.width + columns.start, stride(width));
            for cell in (0..width).step_by(CELL) {
                let worth = self.worth(first + cell);
                for x in cell..cell + CELL {
                    for (line, value) in values(first + x.min(columns.len() - 1), worth).into_iter().enumerate() {
                        row[line * stride + x + 1] = value;
                    }
                }
            }
            if repeats_edges {
                repeat_edges(row, width);
            }
        })
    }

    /// For each pixel of some of its `rows`: the colour, the backdrop, the share of that, and the shadow.
    pub fn denoise(&self, rows: Range<usize>, gain: f32) -> Vec<Vec<[f32; RESULTS]>> {
        let (level, pixels, columns) = (level(self.how.avoids_avx512), self.pixels, &self.places[0]);
        let verdicts =
            self.network.run(level, self.planes::<FEATURES>(false, |at, worth| pixels.features(at, worth, gain)));
        let [clean, guides] =
            filter::run(level, self.planes::<PARTS>(true, |at, _| pixels.values(at)), GUIDES, &verdicts);
        drop(verdicts);
        parallel::map(rows, |y| {
            let [row, guides] = [&clean, &guides].map(|planes| planes.row(y - self.places[1].start));
            let (stride, mut share, mut worth) = (stride(clean.size[0]), 1.0, 1.0);
            let result = |(x, at): (usize, usize)| {
                if x % CELL == 0 {
                    worth = self.worth(at);
                    share = (ENOUGH / worth).min(1.0).powi(2);
                }
                let (noisy, clean) =
                    (pixels.parts(at), Parts::new(std::array::from_fn(|line| row[line * stride + x + 1])));
                let [a, b, c, d, e, f, clear, trust] = std::array::from_fn(|line| guides[line * stride + x + 1]);
                let sharp = Parts { albedo: Vec3::new(a, b, c), backdrop: Vec3::new(d, e, f), clear, ..noisy };
                let own = combine([&noisy, &sharp, &clean], trust, pixels.is_soft(at), worth);
                let (old, new) = (results(&noisy), results(&own));
                let is_usable = new.iter().sum::<f32>().is_finite();
                std::array::from_fn(|part| {
                    if is_usable { new[part] + (old[part] - new[part]) * (1.0 - share) } else { old[part] }
                })
            };
            (y * self.image.width + columns.start..).take(columns.len()).enumerate().map(result).collect()
        })
    }
}

#[inline(always)]
fn results(parts: &Parts) -> [f32; RESULTS] {
    let (color, behind) = (parts.foreground + parts.backdrop, parts.backdrop);
    [color.x, color.y, color.z, behind.x, behind.y, behind.z, parts.clear, parts.shadow]
}

/// `sharp` has the filtered guides. A pixel that is wholly covered, or wholly clear, keeps its exact alpha.
#[inline(always)]
fn combine([noisy, sharp, clean]: [&Parts; 3], trust: f32, is_soft: bool, samples: f32) -> Parts {
    let is_outline = noisy.clear > 0.0 && noisy.clear < 1.0;
    let behind = if is_soft {
        let clear = clean.clear + (sharp.clear - clean.clear) * trust;
        Parts { backdrop: clean.backdrop.lerp(sharp.backdrop, trust), clear, ..*clean }
    } else {
        *if is_outline { sharp } else { noisy }
    };
    let by_cover = |own: &Parts| if is_soft { 1.0 } else { (1.0 - behind.clear) / (1.0 - own.clear).max(1e-4) };
    let by_albedo = by_cover(sharp) * sharp.albedo / clean.albedo.max(Vec3::splat(1e-4));
    let mut foreground = clean.foreground * Vec3::splat(by_cover(clean)).lerp(by_albedo, trust);
    let mut behind = Parts { shadow: clean.depth_of_shadow() * behind.clear, ..behind };
    // A pixel moves no further than noise could have moved it, so what has none stays. Very few samples don't tell.
    let (step, variance) = ((foreground - noisy.foreground).abs().max_element(), noisy.variance.max(clean.variance));
    if !is_soft && samples >= 4.0 && variance * samples < GLINT {
        let mut most = MAX_DEVIATIONS * (variance / samples).sqrt();
        if is_outline {
            // An outline is noisy in even light too. Stratified samples find the share of an edge to about N^-0.75.
            let light = (clean.foreground / (1.0 - clean.clear).max(1e-4)).max_element();
            most += light / (samples * samples.sqrt()).sqrt();
        }
        if step > most {
            let share = most / step;
            let clear = noisy.clear + (behind.clear - noisy.clear) * share;
            let backdrop = noisy.backdrop.lerp(behind.backdrop, share);
            behind = Parts { backdrop, clear, shadow: clean.depth_of_shadow() * clear, ..behind };
            foreground = noisy.foreground.lerp(foreground, share);
        }
    }
    Parts { foreground, ..behind }
}

fn level(avoids_avx512: bool) -> Level {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2().filter(|_| avoids_avx512) {
        return Level::Avx2(avx2);
    }
    _ = avoids_avx512;
    Level::new()
}
