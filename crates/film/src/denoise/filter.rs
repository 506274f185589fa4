//! Filters a pyramid with the weights that the network gives (after Bako et al. 2017, "Kernel-predicting convolutional
//! networks for denoising Monte Carlo renderings", and Balint et al. 2023, "Neural partitioning pyramids").
//!
//! Each result is a weighted mean of the pixels around it. So the network can invent nothing, and what is even stays even.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::network::Verdict;
use super::planes::{LANES, Planes, load, repeat_edges, store, stride};

// The lines of a level's logits. The first 9 are for its own pixels, and the next 4 for the coarser level's.
/// How much a pixel counts in the coarser level.
const PART: usize = 13;
/// Only the finest has these: 9 for a first pass, how far the guides are trusted, and 8 for the neighbours' say in those.
const FIRST_PASS: usize = 14;
const TRUST: usize = 23;

/// Returns all channels filtered, and then the `guides` among them with only the noise of antialiasing taken out. Each
/// has one more channel, which for the guides is how far to trust them, from 0 to 1.
pub fn run(level: Level, noisy: Planes, guides: Range<usize>, verdicts: &[Verdict]) -> [Planes; 2] {
    let (size @ [width, _], stride) = (noisy.size, stride(noisy.size[0]));
    let first = Planes::new(size, noisy.channels + 1, &|y, row| {
        let (logits, taps) = (verdicts[0].logits(level, y, PART..TRUST), around(noisy.rows_around(y)));
        dispatch!(level, simd => mix(simd, width, taps, &logits[FIRST_PASS * stride..], row));
        dispatch!(level, simd => sigmoid(simd, width, (&logits, PART), row));
    });
    let guides = Planes::new(size, guides.len() + 1, &|y, row| {
        let mut logits = verdicts[0].logits(level, y, TRUST..TRUST + 9);
        dispatch!(level, simd => sigmoid(simd, width, (&logits, TRUST), row));
        // The pixel's own logit is zero, and takes that line.
        logits[TRUST * stride..][..stride].fill(0.0);
        let mut taps = around(noisy.rows_around(y).map(|row| &row[guides.start * stride..]));
        taps[..5].rotate_right(1);
        dispatch!(level, simd => mix(simd, width, taps, &logits[TRUST * stride..], row));
    });
    drop(noisy);
    [filtered(level, first, verdicts), guides]
}

/// A tap is some lines, and where in each its first pixel is.
type Tap<'a> = (&'a [f32], usize);

fn around(rows: [&[f32]; 3]) -> [Tap<'_>; 9] {
    std::array::from_fn(|tap| (rows[tap / 3], tap % 3))
}

/// The last channel of `planes` is each pixel's part in the coarser level.
fn filtered(level: Level, planes: Planes, verdicts: &[Verdict]) -> Planes {
    let (size @ [width, height], channels) = (planes.size, planes.channels);
    let coarse = verdicts.get(1).map(|verdict| filtered(level, halved(level, &planes, verdict), &verdicts[1..]));
    Planes::new(size, channels, &|y, row| {
        let (logits, own) = (verdicts[0].logits(level, y, 0..PART), around(planes.rows_around(y)));
        let Some(coarse) = &coarse else { return dispatch!(level, simd => mix(simd, width, own, &logits, row)) };
        let rows = [y.saturating_sub(1), (y + 1).min(height - 1)].map(|y| {
            let mut doubled = vec![0.0; row.len()];
            coarse.add_doubled(y / 2, &mut doubled);
            repeat_edges(&mut doubled, width);
            doubled
        });
        let taps: [Tap; 13] = std::array::from_fn(|tap| {
            own.get(tap).copied().unwrap_or_else(|| (&rows[(tap - 9) / 2], (tap - 9) % 2 * 2))
        });
        dispatch!(level, simd => mix(simd, width, taps, &logits, row));
    })
}

/// The mean of each two by two, by their parts. `verdict` is that of the result.
fn halved(level: Level, planes: &Planes, verdict: &Verdict) -> Planes {
    let size @ [width, _] = planes.size.map(|side| side / 2);
    Planes::new(size, planes.channels, &|y, row| {
        let pairs =
            |y: usize, channel: usize| &planes.row(y)[channel * stride(2 * width) + 1..].as_chunks::<2>().0[..width];
        let squares = |channel| {
            pairs(2 * y, channel)
                .iter()
                .zip(pairs(2 * y + 1, channel))
                .map(|(&[a, b], &[c, d])| glam::Vec4::new(a, b, c, d))
        };
        let shares =
            Vec::from_iter(squares(planes.channels - 1).map(|parts| (parts + 1e-6) / (parts + 1e-6).element_sum()));
        for (channel, line) in row.chunks_mut(stride(width)).enumerate().take(planes.channels - 1) {
            line[1..]
                .iter_mut()
                .zip(squares(channel).zip(&shares))
                .for_each(|(mean, (values, &shares))| *mean = values.dot(shares));
        }
        repeat_edges(row, width);
        dispatch!(level, simd => sigmoid(simd, width, (&verdict.logits(level, y, PART..PART + 1), PART), row));
    })
}

/// (1 + x / 1024)¹⁰²⁴ is near enough, and rounds alike everywhere. Far below 0 it is 0, which spares slow subnormals.
#[inline(always)]
fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let mut power = x.max(-20.0).min(20.0) * (1.0 / 1024.0) + 1.0;
    for _ in 0..10 {
        power *= power;
    }
    x.simd_gt(-20.0).select(power, power * 0.0)
}

/// Of one line of `logits`, into the last line of `row`.
#[simd]
fn sigmoid<S: Simd>(simd: S, width: usize, (logits, line): (&[f32], usize), row: &mut [f32]) {
    let last = row.len() - stride(width);
    for x in (1..=width).step_by(LANES) {
        let power = exp(load(simd, logits, line * stride(width) + x));
        store(power / (power + 1.0), row, last + x);
    }
}

/// Fills all lines of `row` but the last with the mean of the `taps`, by the softmax of as many lines of `logits`.
#[simd]
fn mix<S: Simd, const N: usize>(simd: S, width: usize, taps: [Tap; N], logits: &[f32], row: &mut [f32]) {
    let (stride, zero) = (stride(width), f32x16::splat(simd, 0.0));
    for x in (0..width).step_by(LANES) {
        let (mut weights, mut most, mut total) = ([zero; N], f32x16::splat(simd, f32::MIN), zero);
        for (tap, weight) in weights.iter_mut().enumerate() {
            *weight = load(simd, logits, tap * stride + x + 1);
            most = most.max(*weight);
        }
        for weight in &mut weights {
            *weight = exp(*weight - most);
            total += *weight;
        }
        for at in (x..row.len() - stride).step_by(stride) {
            let mut sum = zero;
            for (weight, (lines, first)) in weights.iter().zip(taps) {
                sum = load(simd, lines, at + first).mul_add(*weight, sum);
            }
            store(sum / total, row, at + 1);
        }
    }
    repeat_edges(row, width);
}
