//! An edge-avoiding à-trous wavelet filter that is steered by variance (Dammertz et al. 2010; Schied et al. 2017,
//! "Spatiotemporal variance-guided filtering").
//!
//! It uses only arithmetic that rounds alike everywhere, so every SIMD level gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use tsuya_scene::parallel;

const LANES: usize = 16;

pub struct Filter<'a, const GUIDES: usize> {
    pub width: usize,
    /// Scaled so that pixels mix little once they differ by 1.
    pub guides: [&'a [f32]; GUIDES],
    /// How much each pixel counts. Those with 0 stay as they are.
    pub support: &'a [f32],
    /// How many times their variance two pixels may differ by, squared, before they mix little.
    pub tolerance: f32,
    pub rounds: u32,
    /// How many pixels share a sample. Their mean has that many times the variance that independent ones would give.
    pub sharing: f32,
}

/// Zero outside the image.
#[inline(always)]
fn load<S: Simd>(simd: S, plane: &[f32], (row, x): (usize, isize), width: usize) -> f32x16<S> {
    if x >= 0 && x as usize + LANES <= width {
        return f32x16::from_slice(simd, &plane[row + x as usize..][..LANES]);
    }
    f32x16::load_array(simd, load_at_edge(&plane[row..][..width], x))
}

#[cold]
fn load_at_edge(row: &[f32], x: isize) -> [f32; LANES] {
    std::array::from_fn(|lane| row.get(lane.wrapping_add_signed(x)).copied().unwrap_or(0.0))
}

impl<const GUIDES: usize> Filter<'_, GUIDES> {
    /// The first plane is compared, and the last is the variance of its pixels. Those between only go along.
    pub fn run<const N: usize>(&self, mut planes: [Vec<f32>; N]) -> [Vec<f32>; N] {
        let (mut next, level) = (planes.clone(), Level::new());
        for round in 0..=self.rounds {
            let mut rows = next.each_mut().map(|plane| plane.chunks_mut(self.width));
            let rows: Vec<[&mut [f32]; N]> = (0..self.support.len() / self.width)
                .map(|_| rows.each_mut().map(|rows| rows.next().unwrap_or_default()))
                .collect();
            parallel::for_each(rows, |y, row| dispatch!(level, simd => self.row(simd, &planes, round, y, row)));
            std::mem::swap(&mut planes, &mut next);
        }
        planes
    }

    /// Round 0 only smooths the variance, which a few samples give poorly.
    #[simd]
    fn row<S: Simd, const N: usize>(
        &self,
        simd: S,
        planes: &[Vec<f32>; N],
        round: u32,
        y: usize,
        row: [&mut [f32]; N],
    ) {
        let (width, height, zero) = (self.width, self.support.len() / self.width, f32x16::splat(simd, 0.0));
        let (step, radius) = (1_isize << round.saturating_sub(1), if round == 0 { 1_isize } else { 2 });
        for x in (0..width).step_by(LANES) {
            let here = (y * width, x as isize);
            let is_open = load(simd, self.support, here, width).simd_gt(0.0);
            if !is_open.any_true() {
                continue;
            }
            let (mut own, mut own_guides, mut sums, mut total) = ([zero; N], [zero; GUIDES], [zero; N], zero);
            for (own, plane) in own.iter_mut().zip(planes) {
                *own = load(simd, plane, here, width);
            }
            for (own, guide) in own_guides.iter_mut().zip(self.guides) {
                *own = load(simd, guide, here, width);
            }
            for down in -radius..=radius {
                let Some(other_y) = y.checked_add_signed(down * step).filter(|&other_y| other_y < height) else {
                    continue;
                };
                for across in -radius..=radius {
                    let (there, mut other, mut unlike) =
                        ((other_y * width, x as isize + across * step), [zero; N], zero);
                    for (other, plane) in other.iter_mut().zip(planes) {
                        *other = load(simd, plane, there, width);
                    }
                    for (own, guide) in own_guides.iter().zip(self.guides) {
                        let difference = *own - load(simd, guide, there, width);
                        unlike += difference * difference;
                    }

                    if round > 0 {
                        unlike += (own[0] - other[0]) * (own[0] - other[0])
                            / ((own[N - 1] + other[N - 1]) * self.tolerance + 1e-12);
                    }
                    // (1 - x / 4)⁴ is near exp(-x), and ends.
                    let root = (unlike * -0.25 + 1.0).max(0.0);
                    let kernel = [1.0, 0.7, 0.25][down.unsigned_abs()] * [1.0, 0.7, 0.25][across.unsigned_abs()];
                    let weight = (root * root) * (root * root) * load(simd, self.support, there, width) * kernel;
                    for channel in 0..N - 1 {
                        sums[channel] += other[channel] * weight;
                    }
                    sums[N - 1] += other[N - 1] * if round == 0 { weight } else { weight * weight };
                    total += weight;
                }
            }
            for channel in 0..N {
                let mean = match (round, channel == N - 1) {
                    (0, false) => own[channel],
                    (1, true) => sums[channel] * self.sharing / (total * total),
                    (2.., true) => sums[channel] / (total * total),
                    _ => sums[channel] / total,
                };
                let (values, count) = ((is_open & mean.is_finite()).select(mean, own[channel]), LANES.min(width - x));
                row[channel][x..x + count].copy_from_slice(&values.as_slice()[..count]);
            }
        }
    }
}
