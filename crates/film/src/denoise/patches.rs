//! Non-local means: pixels mix as far as the patches about them differ by no more than their noise (Rousselle et al.
//! 2012, "Adaptive rendering with non-local means filtering"). It needs no clean guide, so it serves for glass.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use tsuya_scene::parallel;

/// How far away like patches are looked for.
const REACH: usize = 5;
/// A patch is three pixels a side, and a pixel is in all the patches that touch it.
const MARGIN: usize = REACH + 2;
/// The image is filtered in squares, each copied with its margin so that it stays in the cache.
const SIDE: usize = 34;
const STRIDE: usize = SIDE + 2 * MARGIN;

/// The share of the variance that a difference may have for free. Evenly spread samples err less than theirs says.
const FREE: f32 = 0.75;
const TOLERANCE: f32 = 0.4;

pub struct Patches<'a> {
    pub width: usize,
    pub color: &'a [Vec<f32>; 3],
    /// Of each pixel's mean.
    pub variance: &'a [f32],
    /// Scaled so that pixels mix little once they differ by 1.
    pub guides: &'a [Vec<f32>; 6],
}

impl Patches<'_> {
    /// Only where a pixel `is_wanted` does the result count.
    pub fn run<const N: usize>(
        &self,
        planes: &[Vec<f32>; N],
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Vec<[f32; N]> {
        let (mut filtered, level, width) = (vec![[0.0; N]; self.variance.len()], Level::new(), self.width);
        parallel::for_each(filtered.chunks_mut(SIDE * width), |band, filtered| {
            let height = filtered.len() / width;
            for left in (0..width).step_by(SIDE) {
                let places = (0..height).flat_map(|y| (left..width.min(left + SIDE)).map(move |x| (x, y)));
                if places.clone().any(|(x, y)| is_wanted((band * SIDE + y) * width + x)) {
                    let (sums, total) = dispatch!(level, simd => self.square(simd, planes, [left, band * SIDE]));
                    for (x, y) in places {
                        let at = (y + MARGIN) * STRIDE + x - left + MARGIN;
                        filtered[y * width + x] = sums.each_ref().map(|sum| sum[at] / total[at]);
                    }
                }
            }
        });
        filtered
    }

    /// Past the image's edges, its last pixels repeat. There is a spare row for reads that wrap around.
    fn copy(&self, plane: &[f32], [left, top]: [usize; 2]) -> Vec<f32> {
        let within = |place: usize, size: usize| place.saturating_sub(MARGIN).min(size - 1);
        let row = |y: usize| within(top + y, plane.len() / self.width) * self.width;
        (0..=STRIDE)
            .map(row)
            .flat_map(|row| (0..STRIDE).map(move |x| plane[row + within(left + x, self.width)]))
            .collect()
    }

    /// The weighted sums, and the sum of the weights.
    #[simd]
    fn square<S: Simd, const N: usize>(
        &self,
        _simd: S,
        planes: &[Vec<f32>; N],
        corner: [usize; 2],
    ) -> ([Vec<f32>; N], Vec<f32>) {
        // All pixels from the first that is compared to the last are one run, whose parts in the margin are wasted.
        const FIRST: usize = REACH * STRIDE + REACH;
        const RUN: usize = (SIDE + 4) * STRIDE - REACH;
        let copy = |plane: &Vec<f32>| self.copy(plane, corner);
        let (color, guides, planes) =
            (self.color.each_ref().map(copy), self.guides.each_ref().map(copy), planes.each_ref().map(copy));
        let (variance, zeros) = (self.copy(self.variance, corner), vec![0.0; (STRIDE + 1) * STRIDE]);
        let (mut sums, mut total) = ([(); N].map(|()| zeros.clone()), zeros);
        let (mut weights, mut spare) = ([0.0; RUN], [0.0; RUN]);
        for (across, down) in (0..=2 * REACH).flat_map(|across| (0..=2 * REACH).map(move |down| (across, down))) {
            let (there, apart) = (down * STRIDE + across, across.abs_diff(REACH).pow(2) + down.abs_diff(REACH).pow(2));
            let nearness = (1.0 - apart as f32 / 36.0).max(0.0).powi(3);
            if nearness == 0.0 {
                continue;
            }
            weights.fill(0.0);
            color.iter().for_each(
                #[inline(always)]
                |plane| add_squares(&mut weights, &plane[FIRST..], &plane[there..]),
            );
            for ((weight, own), other) in weights.iter_mut().zip(&variance[FIRST..]).zip(&variance[there..]) {
                *weight =
                    (*weight * (1.0 / 3.0) - FREE * (own + lesser(*own, *other))) / (TOLERANCE * (own + other) + 1e-5);
            }
            blur(&mut weights, &mut spare);
            weights.iter_mut().for_each(
                #[inline(always)]
                |weight| *weight = -lesser(-*weight, 0.0),
            );
            guides.iter().for_each(
                #[inline(always)]
                |plane| add_squares(&mut weights, &plane[FIRST..], &plane[there..]),
            );
            for weight in &mut weights {
                let root = 1.0 - lesser(*weight * 0.25, 1.0);
                *weight = (root * root) * (root * root) * nearness;
            }
            blur(&mut weights, &mut spare);
            for (sum, plane) in sums.iter_mut().zip(&planes) {
                for ((sum, weight), value) in sum[FIRST..].iter_mut().zip(&weights).zip(&plane[there..]) {
                    *sum += weight * value;
                }
            }
            for (total, weight) in total[FIRST..].iter_mut().zip(&weights) {
                *total += weight;
            }
        }
        (sums, total)
    }
}

/// One instruction, unlike `min`. It gives `other` if `value` is NaN.
#[inline(always)]
fn lesser(value: f32, other: f32) -> f32 {
    if value < other { value } else { other }
}

#[inline(always)]
fn add_squares(sums: &mut [f32], own: &[f32], other: &[f32]) {
    for ((sum, own), other) in sums.iter_mut().zip(own).zip(other) {
        *sum += (own - other) * (own - other);
    }
}

/// The mean of each three by three.
#[inline(always)]
fn blur(values: &mut [f32], spare: &mut [f32]) {
    third_of_three(spare, values, 1);
    third_of_three(values, spare, STRIDE);
}

#[inline(always)]
fn third_of_three(means: &mut [f32], values: &[f32], step: usize) {
    for (((mean, before), middle), after) in
        means[step..].iter_mut().zip(values).zip(&values[step..]).zip(&values[2 * step..])
    {
        *mean = (before + middle + after) * (1.0 / 3.0);
    }
}
