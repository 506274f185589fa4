//! From linear light to the whole numbers of an image file.

use glam::Vec4;
use tsuya_scene::color::{linear_to_srgb, quantizer};
use tsuya_scene::{ToneMapping, Transfer, parallel};

use crate::{Encoding, Image, tone};

/// So many pixels in a row are quantised once if they are all the same, as those of a plain backdrop are.
const RUN: usize = 32;
/// So many are one thread's piece of work.
const BAND: usize = 256 * RUN;

impl Image {
    /// Multiplied by alpha. Only what is in front of the backdrop is mapped, and as if it filled the pixel.
    #[inline]
    fn toned(&self, color: Vec4, backdrop: Vec4, tone_mapping: ToneMapping) -> Vec4 {
        // Alpha has no part of a backdrop that is transparent.
        let front = color - if self.transparent { backdrop.with_w(0.0) } else { backdrop };
        // A highlight on glass or a flame hides next to nothing, so it takes as much of the pixel as it is bright.
        let shine = if self.is_seen_through { front.truncate().max_element().min(1.0) } else { 0.0 };
        let cover = front.w.max(shine).max(1e-6);
        let left = if shine > front.w.max(0.0) { (1.0 - shine) / (1.0 - front.w) } else { 1.0 };
        let mapped = tone::map(front.truncate() / cover, tone_mapping) * cover;
        if self.transparent {
            return (mapped + backdrop.truncate()).extend(color.w.max(shine));
        }
        (mapped + backdrop.truncate() * left).extend(color.w)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.planes::<1>(3)[0].iter().all(|&alpha| alpha == 1.0)
    }

    /// Interleaved bytes: RGB over black, or RGBA with the colour not multiplied by alpha.
    pub fn to_bytes(&self, encoding: Encoding, with_alpha: bool) -> Vec<u8> {
        self.to_numbers(encoding.tone_mapping, [encoding.transfer, Transfer::Linear].map(quantizer), with_alpha)
    }

    /// The same in 16 bits, with the high byte first.
    pub(crate) fn to_shorts(&self, encoding: Encoding, with_alpha: bool) -> Vec<[u8; 2]> {
        let quantizer = |transfer| {
            move |linear: f32| {
                let encoded = match transfer {
                    Transfer::Srgb => linear_to_srgb(linear),
                    Transfer::Gamma2 => linear.sqrt(),
                    _ => linear,
                };
                ((65_535.0 * encoded + 0.5) as u16).to_be_bytes()
            }
        };
        self.to_numbers(encoding.tone_mapping, [encoding.transfer, Transfer::Linear].map(quantizer), with_alpha)
    }

    /// The `quantizers` are for colour and for alpha.
    fn to_numbers<T: Copy + Default + Send>(
        &self,
        tone_mapping: ToneMapping,
        quantizers: [impl Fn(f32) -> T + Copy + Sync; 2],
        with_alpha: bool,
    ) -> Vec<T> {
        let stride = 3 + usize::from(with_alpha);
        let mut numbers = vec![T::default(); self.width * self.height * stride];
        parallel::for_each(numbers.chunks_mut(stride * BAND), |band, numbers| {
            if with_alpha {
                self.quantize::<T, 4>(band * BAND, tone_mapping, quantizers, numbers.as_chunks_mut().0);
            } else {
                self.quantize::<T, 3>(band * BAND, tone_mapping, quantizers, numbers.as_chunks_mut().0);
            }
        });
        numbers
    }

    /// Fills `pixels` from the one with the index `first` on.
    fn quantize<T: Copy, const N: usize>(
        &self,
        first: usize,
        tone_mapping: ToneMapping,
        [of_color, of_alpha]: [impl Fn(f32) -> T; 2],
        pixels: &mut [[T; N]],
    ) {
        let count = pixels.len();
        let rows = |plane| self.planes::<4>(plane).map(|plane| &plane[first..][..count]);
        let (colors, backdrop) = (rows(0), (!self.layers.is_empty()).then(|| rows(self.names.len())));
        let numbers_at = |index: usize| {
            let read =
                |[red, green, blue, alpha]: [&[f32]; 4]| Vec4::new(red[index], green[index], blue[index], alpha[index]);
            let mut color = read(colors);
            if tone_mapping != ToneMapping::None {
                color = self.toned(color, backdrop.map_or(Vec4::ZERO, read), tone_mapping);
            } else if N == 4 && self.is_seen_through {
                color.w = color.w.max(color.truncate().max_element().min(1.0));
            }
            let straight = if N == 4 && color.w != 1.0 && color.w > 0.0 { color / color.w } else { color };
            [of_color(straight.x), of_color(straight.y), of_color(straight.z), of_alpha(color.w)]
        };
        for (start, run) in (0..).step_by(RUN).zip(pixels.chunks_mut(RUN)) {
            // With no early exit, this takes few vector instructions.
            let is_even = |row: &&[f32]| {
                row[start..]
                    .first_chunk::<RUN>()
                    .is_some_and(|run| run.iter().fold(true, |all, &value| all & (value == run[0])))
            };
            let distinct = if colors.iter().chain(backdrop.iter().flatten()).all(is_even) { 1 } else { run.len() };
            for (index, pixel) in (start..).zip(&mut run[..distinct]) {
                pixel.copy_from_slice(&numbers_at(index)[..N]);
            }
            let first = run[0];
            run[distinct..].fill(first);
        }
    }
}
