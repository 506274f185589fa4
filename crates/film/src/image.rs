//! A picture in linear light.

use glam::Vec4;
use tsuya_scene::color::quantizer;
use tsuya_scene::parallel;
use tsuya_scene::{ToneMapping, Transfer};

use crate::{Layer, Pass, tone};

/// So many pixels in a row are quantised once if they are all the same, as those of a plain backdrop are.
const RUN: usize = 32;
/// So many are one thread's piece of work.
const BAND: usize = 256 * RUN;

/// Named channels, each row by row from the top. `R`, `G` and `B` are multiplied by `A`.
#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub(crate) names: Vec<&'static str>,
    pub(crate) layers: Vec<Layer>,
    /// Whether the backdrop has an alpha of 0.
    pub(crate) transparent: bool,
    /// The named channels, and then the layers.
    pub(crate) values: Vec<f32>,
}

impl Image {
    pub fn channels(&self) -> impl Iterator<Item = (&'static str, &[f32])> {
        self.names.iter().copied().zip(self.values.chunks(self.width * self.height))
    }

    pub(crate) fn planes<const N: usize>(&self, first: usize) -> [&[f32]; N] {
        let size = self.width * self.height;
        std::array::from_fn(|plane| &self.values[(first + plane) * size..][..size])
    }

    pub(crate) fn planes_mut<const N: usize>(&mut self, first: usize) -> [&mut [f32]; N] {
        let mut planes = self.values.chunks_mut(self.width * self.height).skip(first);
        std::array::from_fn(|_| planes.next().expect("the image has these planes"))
    }

    /// `None` if it lacks the pass.
    pub(crate) fn pass_mut<const N: usize>(&mut self, pass: Pass) -> Option<[&mut [f32]; N]> {
        let first = self.names.iter().position(|&name| name == pass.channels()[0])?;
        Some(self.planes_mut(first))
    }

    /// Adds or replaces a pass. `planes` are its channels, one after another.
    pub fn set_pass(&mut self, pass: Pass, planes: &[f32]) {
        let (size, found) = (self.width * self.height, self.names.iter().position(|&name| name == pass.channels()[0]));
        let (first, old) = found.map_or((self.names.len(), 0), |first| (first, pass.channels().len()));
        self.names.splice(first..first + old, pass.channels().iter().copied());
        self.values.splice(first * size..(first + old) * size, planes.iter().copied());
    }

    pub(crate) fn has(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    fn place(&self, layer: Layer) -> usize {
        self.names.len() + layer.place(&self.layers).expect("the film kept this layer")
    }

    pub(crate) fn layer<const N: usize>(&self, layer: Layer) -> [&[f32]; N] {
        self.planes(self.place(layer))
    }

    pub(crate) fn layer_mut<const N: usize>(&mut self, layer: Layer) -> [&mut [f32]; N] {
        self.planes_mut(self.place(layer))
    }

    /// Toward the edges, over a `share` of the shorter side.
    pub(crate) fn fade_shadow(&mut self, share: f32) {
        let (width, height) = (self.width, self.height);
        let kept = |place: usize, count: usize| {
            let along = (place.min(count - 1 - place) as f32 / (share * width.min(height) as f32)).min(1.0);
            along * along * (3.0 - 2.0 * along)
        };
        if share > 0.0 && self.has(Layer::Shadow) {
            for (at, shadow) in self.layer_mut::<1>(Layer::Shadow)[0].iter_mut().enumerate() {
                *shadow *= kept(at % width, width) * kept(at / width, height);
            }
        }
    }

    /// Lays the shadow on the backdrop and applies `exposure`, in stops. Of the layers only the backdrop may stay, if
    /// tone mapping is to spare it.
    pub(crate) fn finish(&mut self, exposure: f32, spares_backdrop: bool, backdrop: Option<[f32; 3]>) {
        if self.has(Layer::Shadow) {
            self.cast_shadow(backdrop);
        }
        self.layers.retain(|&layer| layer == Layer::Backdrop && spares_backdrop);
        let (named, size) = (self.names.len(), self.width * self.height);
        self.values.truncate((named + 4 * self.layers.len()) * size);
        self.values.shrink_to_fit();
        for (channel, plane) in self.values.chunks_mut(size).enumerate() {
            if exposure != 0.0 && (channel < 3 || (named..named + 3).contains(&channel)) {
                plane.iter_mut().for_each(|value| *value = (*value * exposure.exp2()).min(f32::MAX));
            }
        }
    }

    /// With its `own` colour, the backdrop is darkened by no more than that, as the rest of its layer is unlit.
    fn cast_shadow(&mut self, own: Option<[f32; 3]>) {
        let ([shadow], [.., clear]) = (self.layer(Layer::Shadow), self.layer::<4>(Layer::Backdrop));
        let (first, size, transparent) = (self.place(Layer::Backdrop), self.width * self.height, self.transparent);
        let depths: Vec<f32> =
            shadow.iter().zip(clear).map(|(shadow, clear)| (shadow / clear.max(1e-6)).clamp(0.0, 1.0)).collect();
        let shadow = shadow.to_vec();
        let (color, backdrop) = self.values.split_at_mut(first * size);
        let mut planes = color.chunks_mut(size).zip(backdrop.chunks_mut(size)).take(4);
        for (channel, (color, backdrop)) in planes.by_ref().take(3).enumerate() {
            for (((color, backdrop), &depth), shadow) in color.iter_mut().zip(backdrop).zip(&depths).zip(&shadow) {
                let depth = own.map_or(depth, |own| (shadow * own[channel] / backdrop.max(1e-12)).clamp(0.0, depth));
                (*color, *backdrop) = (*color - *backdrop * depth, *backdrop * (1.0 - depth));
            }
        }
        if let Some((alpha, clear)) = planes.next().filter(|_| transparent) {
            // Black that is partly there darkens whatever the picture is laid on.
            for ((alpha, clear), depth) in alpha.iter_mut().zip(clear).zip(&depths) {
                *alpha = (*alpha + *clear * depth).min(1.0);
            }
        }
    }

    pub fn rgba(&self, index: usize) -> [f32; 4] {
        self.planes(0).map(|plane| plane[index])
    }

    /// Multiplied by alpha. Only what is in front of the backdrop is mapped, and as if it filled the pixel.
    #[inline]
    fn toned(&self, color: [f32; 4], backdrop: Vec4, tone_mapping: ToneMapping) -> [f32; 4] {
        // Alpha has no part of a backdrop that is transparent.
        let front = Vec4::from(color) - if self.transparent { backdrop.with_w(0.0) } else { backdrop };
        let cover = front.w.max(1e-6);
        (tone::map(front.truncate() / cover, tone_mapping) * cover + backdrop.truncate()).extend(color[3]).into()
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.planes::<1>(3)[0].iter().all(|&alpha| alpha == 1.0)
    }

    /// Interleaved bytes: RGB over black, or RGBA with the colour not multiplied by alpha.
    pub fn to_bytes(&self, curves: (ToneMapping, Transfer), with_alpha: bool) -> Vec<u8> {
        let stride = 3 + usize::from(with_alpha);
        let mut bytes = vec![0; self.width * self.height * stride];
        parallel::for_each(bytes.chunks_mut(stride * BAND), |band, bytes| {
            if with_alpha {
                self.quantize::<4>(band * BAND, curves, bytes.as_chunks_mut().0);
            } else {
                self.quantize::<3>(band * BAND, curves, bytes.as_chunks_mut().0);
            }
        });
        bytes
    }

    /// Fills `pixels` from the one with the index `first` on.
    fn quantize<const N: usize>(
        &self,
        first: usize,
        (tone_mapping, transfer): (ToneMapping, Transfer),
        pixels: &mut [[u8; N]],
    ) {
        let (count, to_byte, alpha_to_byte) = (pixels.len(), quantizer(transfer), quantizer(Transfer::Linear));
        let rows = |plane| self.planes::<4>(plane).map(|plane| &plane[first..][..count]);
        let (colors, backdrop) = (rows(0), (!self.layers.is_empty()).then(|| rows(self.names.len())));
        let bytes_at = |index: usize| {
            let read = |[red, green, blue, alpha]: [&[f32]; 4]| [red[index], green[index], blue[index], alpha[index]];
            let mut color = read(colors);
            if tone_mapping != ToneMapping::None {
                color = self.toned(color, backdrop.map_or(Vec4::ZERO, |rows| read(rows).into()), tone_mapping);
            }
            let ([mut red, mut green, mut blue, alpha], mut alpha_byte) = (color, u8::MAX);
            if N == 4 && alpha != 1.0 {
                let coverage = if alpha > 0.0 { alpha } else { 1.0 };
                (red, green, blue, alpha_byte) =
                    (red / coverage, green / coverage, blue / coverage, alpha_to_byte(alpha));
            }
            [to_byte(red), to_byte(green), to_byte(blue), alpha_byte]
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
                pixel.copy_from_slice(&bytes_at(index)[..N]);
            }
            let first = run[0];
            run[distinct..].fill(first);
        }
    }
}
