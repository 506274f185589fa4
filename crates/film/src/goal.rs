//! When a tile has samples enough. That depends only on its own pixels, so shards and resumed runs decide alike.

use std::ops::ControlFlow;

use glam::Vec3;

use crate::{Layer, TILE_SIDE, Tile};

/// Noise is judged whenever a tile's samples are a multiple of this.
const STEP: u32 = 16;
/// The deviation of one sample in a hard part of a picture, as a share of white on a screen.
const HARD: f32 = 0.2;
/// The same in a part that is easy to denoise.
const EASY: f32 = 0.12;

/// Called from any thread with the number of tile samples just finished. It can stop the render.
pub type Progress<'a> = &'a (dyn Fn(u32) -> ControlFlow<()> + Sync);

#[derive(Clone, Copy)]
pub struct Goal {
    /// The most in a pixel.
    pub samples: u32,
    /// A tile that is easy to denoise stops at this count. It needs [`Layer::Guides`].
    pub easy_samples: Option<u32>,
    /// The deviation that a tile's pixels may be left with, as a share of white on a screen. Needs [`Layer::Imbalance`].
    pub noise: Option<f32>,
    /// In stops.
    pub exposure: f32,
}

impl Goal {
    /// The same count in every pixel.
    pub fn of(samples: u32) -> Self {
        Self { samples, easy_samples: None, noise: None, exposure: 0.0 }
    }

    /// How many samples to add before asking again.
    pub fn next_samples(&self, tile: &mut Tile) -> u32 {
        let done = tile.counts.samples;
        match self.easy_samples.filter(|&easy| easy < self.samples) {
            Some(easy) if done < easy => return (easy - done).min(STEP),
            Some(easy) if done == easy && self.is_easy(tile) => return 0,
            _ => {}
        }
        let is_clean =
            done > 0 && done.is_multiple_of(STEP) && self.needed(tile).is_some_and(|needed| needed <= done as f32);
        if is_clean { 0 } else { self.samples.saturating_sub(done).min(STEP - done % STEP) }
    }

    /// Whether it has no glass, no mirror, no silhouette, no deep shadow on the floor, and little noise in its light.
    fn is_easy(&self, tile: &mut Tile) -> bool {
        let (Some(backdrop), Some(guides)) =
            [Layer::Backdrop, Layer::Guides].map(|layer| tile.layout.plane_of_layer(layer)).into()
        else {
            return false;
        };
        let shadow = tile.layout.plane_of_layer(Layer::Shadow);
        let (width, height, gain, planes, mut sum) =
            (tile.width, tile.height, self.exposure.exp2(), tile.planes(), 0.0);
        for at in (0..height).flat_map(|y| y * TILE_SIDE..y * TILE_SIDE + width) {
            let three = |first: usize| Vec3::from([0, 1, 2].map(|plane| planes[first + plane][at]));
            let (light, tone) =
                ((three(0) - three(backdrop)).element_sum() / 3.0, three(guides + 3).element_sum() / 3.0);
            let (ratio, clear) = (light / tone.max(1e-6), planes[backdrop + 3][at]);
            let variance = three(guides + 6).dot(Vec3::new(1.0, -2.0 * ratio, ratio * ratio));
            sum += on_screen(variance * gain * gain, light * gain)
                + 0.2 * (clear * (1.0 - clear)).abs()
                + 0.05 * planes[guides + 9][at]
                + shadow.map_or(0.0, |plane| 0.3 * planes[plane][at].abs());
        }
        sum < EASY * EASY * (width * height) as f32
    }

    pub(crate) fn forecast(&self, tile: &mut Tile) -> u32 {
        let needed = self.needed(tile).filter(|_| tile.counts.samples >= STEP);
        needed.map_or(self.samples, |needed| (needed as u32).clamp(tile.counts.samples + 1, self.samples))
    }

    /// A hard tile needs samples in proportion to its variance to reach the level. An easy one gets them in proportion
    /// to its deviation, which is more, and is the cheapest way to lower the error of the whole picture.
    fn needed(&self, tile: &mut Tile) -> Option<f32> {
        let (level, deviation) = (self.noise?, self.deviation(tile));
        Some(deviation * deviation.max(HARD) / (level * level))
    }

    /// Of one sample, as the root of the mean square over the tile.
    fn deviation(&self, tile: &mut Tile) -> f32 {
        let (gain, mut sum) = (self.exposure.exp2(), 0.0);
        let (errors, samples) = (tile.layer(Layer::Imbalance)[0], tile.counts.samples as f32);
        let (width, height, color) = (tile.width, tile.height, tile.color());
        for at in (0..height).flat_map(|y| y * TILE_SIDE..y * TILE_SIDE + width) {
            let mean = (color[0][at] + color[1][at] + color[2][at]) / 3.0;
            let (variance, light) = ((errors[at] * gain).powi(2) * samples, mean * gain);
            sum += on_screen(variance, light);
        }
        (sum / (width * height) as f32).sqrt()
    }
}

/// A screen shows about the root of the light, and nothing of what is far above white.
fn on_screen(variance: f32, light: f32) -> f32 {
    variance / (4.0 * (light + 0.02) * light.max(1.0).powi(3))
}
