//! A picture in linear light.

use crate::{Layer, Pass};

/// Named channels, each row by row from the top. `R`, `G` and `B` are multiplied by `A`.
#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub(crate) names: Vec<&'static str>,
    pub(crate) layers: Vec<Layer>,
    /// Whether the backdrop has an alpha of 0.
    pub(crate) transparent: bool,
    /// Whether the backdrop may be seen through something, or in it.
    pub(crate) is_seen_through: bool,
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

    pub(crate) fn place(&self, layer: Layer) -> usize {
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
        if self.transparent && self.is_seen_through {
            self.lift_tints();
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
            shadow.iter().zip(clear).map(|(shadow, clear)| (shadow / clear.max(1e-6)).clamp(-1.0, 1.0)).collect();
        let shadow = shadow.to_vec();
        let (color, backdrop) = self.values.split_at_mut(first * size);
        let mut planes = color.chunks_mut(size).zip(backdrop.chunks_mut(size)).take(4);
        for (channel, (color, backdrop)) in planes.by_ref().take(3).enumerate() {
            for (((color, backdrop), &depth), shadow) in color.iter_mut().zip(backdrop).zip(&depths).zip(&shadow) {
                let depth = own.map_or(depth, |own| {
                    (shadow * own[channel] / backdrop.max(1e-12)).clamp(depth.min(0.0), depth.max(0.0))
                });
                (*color, *backdrop) = (*color - *backdrop * depth, *backdrop * (1.0 - depth));
            }
        }
        if let Some((alpha, clear)) = planes.next().filter(|_| transparent) {
            // Black that is partly there darkens whatever the picture is laid on.
            for ((alpha, clear), depth) in alpha.iter_mut().zip(clear).zip(&depths) {
                *alpha = (*alpha + *clear * depth.max(0.0)).min(1.0);
            }
        }
    }

    /// A tint takes light from some channels. That much of the pixel becomes opaque, which leaves it the same over white.
    fn lift_tints(&mut self) {
        let [red, green, blue, alpha] = self.planes_mut(0);
        for (((red, green), blue), alpha) in red.iter_mut().zip(green).zip(blue).zip(alpha) {
            let lift = -red.min(*green).min(*blue).min(*alpha).min(0.0);
            (*red, *green, *blue, *alpha) = (*red + lift, *green + lift, *blue + lift, (*alpha + lift).min(1.0));
        }
    }

    pub fn rgba(&self, index: usize) -> [f32; 4] {
        self.planes(0).map(|plane| plane[index])
    }
}
