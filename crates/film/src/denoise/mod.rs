//! Takes the noise out of an image, guided by what its samples met.
//!
//! A small neural network decides which pixels to average. The colour and the albedo are averaged alike, and where the
//! network trusts a pixel's own albedo it is put back, so textures and outlines stay as sharp as they were.

mod features;
mod filter;
mod network;
mod oidn;
mod planes;
mod window;

use std::ops::Range;

use features::{Parts, Pixels};
use glam::Vec3;
use network::CELL;
pub use oidn::Oidn;
use planes::stride;
use tsuya_scene::parallel;
use window::{RESULTS, Window};

use crate::{Image, Layer};

/// A large picture is denoised in strips of about so many pixels, which bounds the memory.
const STRIP: usize = 400_000;
/// So many rows beyond a strip are looked at. What is further has next to no say.
const MARGIN: usize = 4 * CELL;
/// Floats for each pixel of a strip, at the height of the work.
const WORKING_PLANES: usize = 120;
/// Up to so many samples, a picture is a draft.
const FEW_SAMPLES: u32 = 7;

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
    let is_draft = (0..width * image.height).step_by(CELL).all(|at| (how.samples)(at) <= FEW_SAMPLES);
    let network = if is_draft { &*network::DRAFT } else { &*network::FINE };
    let step = rows.len().div_ceil(rows.len().div_ceil(strip_rows(width))).next_multiple_of(CELL);
    for top in rows.clone().step_by(step) {
        let own = top..rows.end.min(top + step);
        let window = [columns.clone(), top.saturating_sub(MARGIN).max(rows.start)..rows.end.min(own.end + MARGIN)];
        results.extend(Window { image, pixels: &pixels, how, network, places: window }.denoise(own, gain));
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
