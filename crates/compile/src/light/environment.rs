//! An environment map, and a pyramid for choosing its bright parts (Clarberg et al. 2005, "Wavelet importance
//! sampling").

use std::f32::consts::PI;
use std::sync::{Arc, OnceLock};

use glam::Vec4;
use tsuya_scene::parallel;
use tsuya_scene::{Color, Image};

const MAX_SIDE: u32 = 1024;

pub struct Environment {
    pub image: Arc<Image>,
    pub intensity: Color,
    /// About y, in whole turns.
    pub rotation: f32,
    pub nearest: bool,
    /// Level n has 2ⁿ by 2ⁿ squares of the image, row by row from the top. Each holds the chances of its quarters: top
    /// left, top right, bottom left, bottom right. Empty where no part is bright enough to be worth sampling.
    pub levels: Vec<Vec<Vec4>>,
    /// What the floor has asked for.
    pub(super) floor_brightness: OnceLock<Vec<f32>>,
}

impl Environment {
    /// Turning the map, or scaling its intensity, keeps what `old` has measured.
    pub(super) fn new(source: &tsuya_scene::Environment, old: Option<Self>) -> Self {
        let tsuya_scene::Environment { ref image, intensity, rotation, nearest } = *source;
        let rotation = (rotation / 360.0).rem_euclid(1.0);
        if let Some(old) = old.filter(|old| old.has_brightness_of(source)) {
            return Self { intensity, rotation, ..old };
        }
        let side = image.width.max(image.height).next_power_of_two().clamp(2, MAX_SIDE) as usize;
        let levels = pyramid(chances(brightness(source, side), side), side);
        Self { image: image.clone(), intensity, rotation, nearest, levels, floor_brightness: OnceLock::new() }
    }

    fn has_brightness_of(&self, source: &tsuya_scene::Environment) -> bool {
        Arc::ptr_eq(&self.image, &source.image)
            && self.nearest == source.nearest
            && tint(self.intensity) == tint(source.intensity)
    }
}

fn tint(intensity: Color) -> Color {
    intensity / intensity.max_element().max(f32::MIN_POSITIVE)
}

/// For each of `cells` along an axis, the texels that show in it and their weights. Texels past an end keep counting.
fn footprints(texels: u32, cells: usize, nearest: bool) -> Vec<Vec<(i32, f32)>> {
    // The integral of a texel's box or tent, up to `x` from its centre.
    let share = |x: f32| if nearest { x.clamp(-0.5, 0.5) } else { x.clamp(-1.0, 1.0) * (1.0 - 0.5 * x.abs().min(1.0)) };
    let width = texels as f32 / cells as f32;
    let footprint = |cell: usize| {
        let (from, to) = (cell as f32 * width - 0.5, (cell + 1) as f32 * width - 0.5);
        let weight = |texel: i32| (texel, (share(to - texel as f32) - share(from - texel as f32)) / width);
        (from.floor() as i32..=to.ceil() as i32).map(weight).filter(|&(_, weight)| weight > 0.0).collect()
    };
    (0..cells).map(footprint).collect()
}

/// The mean of the map over each of `side` by `side` cells.
pub(super) fn brightness(source: &tsuya_scene::Environment, side: usize) -> Vec<f32> {
    let (image, tint) = (&source.image, tint(source.intensity));
    let [columns, rows] = [image.width, image.height].map(|texels| footprints(texels, side, source.nearest));
    let narrow = |row: u32| {
        let texel = |x: u32| image.blend([(row * image.width + x, 1.0)], true).truncate().dot(tint).max(0.0);
        let texels: Vec<f32> = (0..image.width).map(texel).collect();
        let at = |&(x, weight): &(i32, f32)| texels[x.rem_euclid(image.width as i32) as usize] * weight;
        columns.iter().map(|footprint| footprint.iter().map(at).sum()).collect()
    };
    let narrowed: Vec<Vec<f32>> = parallel::map(0..image.height, narrow);
    let mut cells = vec![0.0; side * side];
    parallel::for_each(cells.chunks_mut(side).zip(rows), |_, (cells, footprint)| {
        for (y, weight) in footprint {
            let row = &narrowed[y.clamp(0, image.height as i32 - 1) as usize];
            cells.iter_mut().zip(row).for_each(|(cell, value)| *cell += value * weight);
        }
    });
    cells
}

/// Scattering finds an even glow well enough by itself, so only what stands above the mean is sampled (Karlík et al.
/// 2019, "MIS compensation"). Empty if that is next to nothing.
fn chances(mut cells: Vec<f32>, side: usize) -> Vec<f32> {
    let solid_angle = |row: usize| (PI * (row as f32 + 0.5) / side as f32).sin() * PI / (2 * side * side) as f32;
    let sum = |cells: &[f32]| cells.iter().map(|&cell| f64::from(cell)).sum::<f64>() as f32;
    let mean: f32 = cells.chunks(side).enumerate().map(|(row, cells)| sum(cells) * solid_angle(row)).sum();
    for (row, cells) in cells.chunks_mut(side).enumerate() {
        let solid_angle = solid_angle(row);
        cells.iter_mut().for_each(|cell| *cell = (*cell - mean).max(0.0) * solid_angle);
    }
    let total = sum(&cells);
    if total > 0.02 * mean { cells.into_iter().map(|cell| cell / total).collect() } else { Vec::new() }
}

fn pyramid(mut cells: Vec<f32>, mut side: usize) -> Vec<Vec<Vec4>> {
    let mut levels = Vec::new();
    while cells.len() > 1 {
        let square = |index: usize| {
            let at = index / (side / 2) * 2 * side + index % (side / 2) * 2;
            Vec4::new(cells[at], cells[at + 1], cells[at + side], cells[at + side + 1])
        };
        let level: Vec<Vec4> = (0..cells.len() / 4).map(square).collect();
        (cells, side) = (level.iter().map(|square| square.element_sum()).collect(), side / 2);
        levels.insert(0, level);
    }
    levels
}
