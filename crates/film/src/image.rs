//! A finished picture in linear light.

use glam::Vec4;
use rayon::prelude::*;
use tsuya_scene::color::to_byte;
use tsuya_scene::{ToneMapping, Transfer};

use crate::tone;

/// Named channels, each row by row from the top. `R`, `G` and `B` are multiplied by `A`.
#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub(crate) names: Vec<&'static str>,
    /// After the named channels, the film's backdrop if it kept one.
    pub(crate) values: Vec<f32>,
}

impl Image {
    pub fn channels(&self) -> impl Iterator<Item = (&'static str, &[f32])> {
        self.names.iter().copied().zip(self.values.chunks(self.width * self.height))
    }

    pub fn rgba(&self, index: usize) -> [f32; 4] {
        self.four_channels(0, index)
    }

    fn four_channels(&self, first: usize, index: usize) -> [f32; 4] {
        let value = |channel: usize| self.values.get((first + channel) * self.width * self.height + index);
        std::array::from_fn(|channel| value(channel).copied().unwrap_or(0.0))
    }

    /// Multiplied by alpha. Only what is in front of the backdrop is mapped, and as if it filled the pixel.
    fn toned(&self, index: usize, tone_mapping: ToneMapping) -> [f32; 4] {
        let color = self.rgba(index);
        if tone_mapping == ToneMapping::None {
            return color;
        }
        let backdrop = Vec4::from(self.four_channels(self.names.len(), index));
        let front = Vec4::from(color) - backdrop;
        let cover = front.w.max(1e-6);
        (tone::map(front.truncate() / cover, tone_mapping) * cover + backdrop.truncate()).extend(color[3]).into()
    }

    pub(crate) fn is_opaque(&self) -> bool {
        let pixels = self.width * self.height;
        self.values[3 * pixels..4 * pixels].iter().all(|&alpha| alpha == 1.0)
    }

    /// Interleaved bytes: RGB over black, or RGBA with the colour not multiplied by alpha.
    pub(crate) fn to_bytes(&self, (tone_mapping, transfer): (ToneMapping, Transfer), with_alpha: bool) -> Vec<u8> {
        let stride = 3 + usize::from(with_alpha);
        let mut bytes = vec![0; self.width * self.height * stride];
        bytes.par_chunks_mut(stride).with_min_len(self.width).enumerate().for_each(|(index, bytes)| {
            let [red, green, blue, alpha] = self.toned(index, tone_mapping);
            let coverage = if with_alpha && alpha > 0.0 { alpha } else { 1.0 };
            bytes[..3].copy_from_slice(&[red, green, blue].map(|value| to_byte(value / coverage, transfer)));
            bytes[3..].fill(to_byte(alpha, Transfer::Linear));
        });
        bytes
    }
}
