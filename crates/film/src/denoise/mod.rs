//! Takes the noise out of an image, guided by what its samples met.
//!
//! A small neural network decides which pixels to average. The colour and the albedo are averaged alike, and where the
//! network trusts a pixel's own albedo it is put back, so textures and outlines stay as sharp as they were.

mod features;
mod filter;
mod network;
mod oidn;
mod planes;

use std::ops::Range;

use fearless_simd::Level;
use features::{FEATURES, PARTS, Parts, Pixels};
use glam::Vec3;
use network::CELL;
pub use oidn::Oidn;
use planes::{Planes, repeat_edges, stride};
use tsuya_scene::parallel;

use crate::{Image, Layer};

/// A large picture is denoised in strips of about so many pixels, which bounds the memory.
const STRIP: usize = 400_000;
/// So many rows beyond a strip are looked at. What is further has next to no say.
const MARGIN: usize = 4 * CELL;
/// Floats for each pixel: of the result, and of a strip at the height of the work.
const RESULTS: usize = 8;
const WORKING_PLANES: usize = 80;
/// Past so many samples, the noisy picture counts more and more, so that the result converges to the right one.
const ENOUGH: f32 = 512.0;
/// One channel of a vivid colour has three times the noise of its brightness, and may be four deviations off.
const MAX_DEVIATIONS: f32 = 12.0;
/// A sample whose light is too bright to be pooled adds at least this to a sum of squares, which then leaves the rest out.
const GLINT: f32 = 4.0;

pub struct Denoising<'a> {
    /// How many the pixel with an index has.
    pub samples: &'a (dyn Fn(usize) -> u32 + Sync),
    /// In stops.
    pub exposure: f32,
    /// It changes no bit.
    pub avoids_avx512: bool,
    /// If there is one, it does the foreground.
    pub oidn: Option<&'a Oidn>,
}

fn strip_rows(width: usize) -> usize {
    (STRIP / width).max(4 * MARGIN).next_multiple_of(CELL)
}

/// What it works in, for an image of this size.
pub fn bytes([width, height]: [usize; 2]) -> usize {
    let rows = (strip_rows(width) + 2 * MARGIN).min(height.next_multiple_of(CELL));
    (width * height * RESULTS + stride(width) * rows * WORKING_PLANES) * size_of::<f32>()
}

/// The film must have kept the backdrop and the guides.
pub fn denoise(image: &mut Image, how: &Denoising) -> Result<(), String> {
    let (pixels, width) = (Pixels::new(image), image.width);
    let Some([columns, rows]) = noisy_part(image, &pixels) else { return Ok(()) };
    let (gain, mut results) = (pixels.gain(how.exposure), Vec::new());
    let step = rows.len().div_ceil(rows.len().div_ceil(strip_rows(width))).next_multiple_of(CELL);
    for top in rows.clone().step_by(step) {
        let own = top..rows.end.min(top + step);
        let window = [columns.clone(), top.saturating_sub(MARGIN).max(rows.start)..rows.end.min(own.end + MARGIN)];
        results.extend(Window { image, pixels: &pixels, how, places: window }.denoise(own, gain));
    }
    planes::free();
    if let Some(oidn) = how.oidn {
        let clean = run_oidn(oidn, image, &pixels)?;
        for (y, row) in rows.clone().zip(&mut results) {
            for (at, own) in (y * width + columns.start..).zip(row).filter(|(at, _)| pixels.parts(*at).clear != 1.0) {
                let page = if image.transparent { own[6] } else { 0.0 };
                (clean[at] - page).write_to_slice(own);
            }
        }
    }
    let (size, transparent, backdrop) = (width * image.height, image.transparent, image.place(Layer::Backdrop));
    let shadow = image.has(Layer::Shadow).then(|| image.place(Layer::Shadow));
    parallel::for_each(image.values.chunks_mut(size), |plane, values| {
        let (result, [offset, scale]) = match plane {
            0..3 => (plane, [0.0, 1.0]),
            3 if transparent => (6, [1.0, -1.0]),
            _ if (backdrop..backdrop + 4).contains(&plane) => (plane - backdrop + 3, [0.0, 1.0]),
            _ if Some(plane) == shadow => (7, [0.0, 1.0]),
            _ => return,
        };
        for (values, row) in values.chunks_mut(width).skip(rows.start).zip(&results) {
            values[columns.clone()].iter_mut().zip(row).for_each(|(value, own)| *value = offset + scale * own[result]);
        }
    });
    Ok(())
}

/// The columns and the rows that hold all the noise, with a cell to spare. Each starts where a cell does.
fn noisy_part(image: &Image, pixels: &Pixels) -> Option<[Range<usize>; 2]> {
    let (width, height) = (image.width, image.height);
    let ends = |y: usize| {
        let mut noisy = (0..width).filter(|x| pixels.has_noise(y * width + x));
        noisy.next().map(|first| [[first, noisy.next_back().unwrap_or(first)], [y, y]])
    };
    let both = |one: [[usize; 2]; 2], other: [[usize; 2]; 2]| {
        [0, 1].map(|axis| [one[axis][0].min(other[axis][0]), one[axis][1].max(other[axis][1])])
    };
    let [across, down] = (0..height).filter_map(ends).reduce(both)?;
    Some(
        [(across, width), (down, height)]
            .map(|([first, last], size)| (first / CELL).saturating_sub(1) * CELL..size.min((last / CELL + 2) * CELL)),
    )
}

/// It gets the whole picture, as a backdrop that shows through glass is as noisy as what is in front of it.
fn run_oidn(oidn: &Oidn, image: &Image, pixels: &Pixels) -> Result<Vec<Vec3>, String> {
    let gather = |part: &dyn Fn(usize, Parts) -> Vec3| {
        (0..image.width * image.height).map(|at| part(at, pixels.parts(at))).collect()
    };
    let color = gather(&|_, own| (own.foreground + pixels.behind(&own)).max(Vec3::ZERO));
    let albedo = gather(&|_, own| (own.albedo + pixels.behind(&own)).saturate());
    oidn.run([image.width, image.height], color, albedo, gather(&|at, _| pixels.normal(at)))
}

/// A part of the image that is denoised as one.
struct Window<'a> {
    image: &'a Image,
    pixels: &'a Pixels<'a>,
    how: &'a Denoising<'a>,
    /// Its columns and its rows.
    places: [Range<usize>; 2],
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
    fn denoise(&self, rows: Range<usize>, gain: f32) -> Vec<Vec<[f32; RESULTS]>> {
        let (level, pixels, columns) = (level(self.how.avoids_avx512), self.pixels, &self.places[0]);
        let verdicts =
            network::run(level, self.planes::<FEATURES>(false, |at, worth| pixels.features(at, worth, gain)));
        let clean = filter::run(level, self.planes::<PARTS>(true, |at, _| pixels.values(at)), &verdicts);
        drop(verdicts);
        parallel::map(rows, |y| {
            let (row, stride, mut share) = (clean.row(y - self.places[1].start), stride(clean.size[0]), 1.0);
            let mut worth = 1.0;
            let result = |(x, at): (usize, usize)| {
                if x % CELL == 0 {
                    worth = self.worth(at);
                    share = (ENOUGH / worth).min(1.0).powi(2);
                }
                let (noisy, clean) =
                    (pixels.parts(at), Parts::new(std::array::from_fn(|line| row[line * stride + x + 1])));
                let own = combine(&noisy, &clean, row[PARTS * stride + x + 1], pixels.is_soft(at), worth);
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

/// A pixel that is not soft keeps its own share of the backdrop, and so its exact alpha.
#[inline(always)]
fn combine(noisy: &Parts, clean: &Parts, trust: f32, is_soft: bool, samples: f32) -> Parts {
    let (behind, by_cover) =
        if is_soft { (clean, 1.0) } else { (noisy, (1.0 - noisy.clear) / (1.0 - clean.clear).max(1e-4)) };
    let scale = Vec3::splat(by_cover).lerp(noisy.albedo / clean.albedo.max(Vec3::splat(1e-4)), trust);
    let mut foreground = clean.foreground * scale;
    // A pixel moves no further than noise could have moved it, so what has none stays. Very few samples don't tell.
    let (step, variance) = ((foreground - noisy.foreground).abs().max_element(), noisy.variance.max(clean.variance));
    let is_calm = !is_soft && samples >= 4.0 && variance * samples < GLINT;
    if is_calm && step * step * samples > MAX_DEVIATIONS * MAX_DEVIATIONS * variance {
        foreground = noisy.foreground.lerp(foreground, MAX_DEVIATIONS * (variance / samples).sqrt() / step);
    }
    Parts { foreground, shadow: clean.depth_of_shadow() * behind.clear, ..*behind }
}

fn level(avoids_avx512: bool) -> Level {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2().filter(|_| avoids_avx512) {
        return Level::Avx2(avx2);
    }
    _ = avoids_avx512;
    Level::new()
}
