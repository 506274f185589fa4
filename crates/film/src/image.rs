//! A finished picture in linear light.

use rayon::prelude::*;
use tsuya_scene::Transfer;
use tsuya_scene::color::to_byte;

/// Named channels, each row by row from the top. `R`, `G` and `B` are multiplied by `A`.
#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub(crate) names: Vec<&'static str>,
    pub(crate) values: Vec<f32>,
}

impl Image {
    pub fn channels(&self) -> impl Iterator<Item = (&'static str, &[f32])> {
        self.names.iter().copied().zip(self.values.chunks(self.width * self.height))
    }

    pub fn rgba(&self, index: usize) -> [f32; 4] {
        std::array::from_fn(|channel| self.values[channel * self.width * self.height + index])
    }

    pub(crate) fn is_opaque(&self) -> bool {
        let pixels = self.width * self.height;
        self.values[3 * pixels..4 * pixels].iter().all(|&alpha| alpha == 1.0)
    }

    /// Interleaved bytes: RGB over black, or RGBA with the colour not multiplied by alpha.
    pub(crate) fn to_bytes(&self, transfer: Transfer, with_alpha: bool) -> Vec<u8> {
        let stride = 3 + usize::from(with_alpha);
        let mut bytes = vec![0; self.width * self.height * stride];
        bytes.par_chunks_mut(stride).with_min_len(self.width).enumerate().for_each(|(index, bytes)| {
            let [red, green, blue, alpha] = self.rgba(index);
            let coverage = if with_alpha && alpha > 0.0 { alpha } else { 1.0 };
            bytes[..3].copy_from_slice(&[red, green, blue].map(|value| to_byte(value / coverage, transfer)));
            bytes[3..].fill(to_byte(alpha, Transfer::Linear));
        });
        bytes
    }
}
