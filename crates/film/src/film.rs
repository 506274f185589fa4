//! The running mean of every pixel, stored tile by tile so that threads share nothing.

use rayon::prelude::*;
use tsuya_scene::Named;

use crate::pass::channel_names;
use crate::{Image, Layer, Pass};

pub const TILE_SIDE: usize = 16;
pub const TILE_PIXELS: usize = TILE_SIDE * TILE_SIDE;

/// One channel of a tile, row by row.
pub type Plane = [f32; TILE_PIXELS];

#[derive(Debug, thiserror::Error)]
#[error("there is not enough memory for an image of {0}x{1}: choose a smaller size")]
pub struct TooLarge(usize, usize);

pub struct Film {
    width: usize,
    height: usize,
    passes: Vec<Pass>,
    layers: Vec<Layer>,
    /// For each tile, a plane for each channel, and then those of the layers.
    planes: Vec<Plane>,
    /// How many samples each pixel of a tile has.
    samples: Vec<u32>,
}

/// A square of the film. At the right and bottom edges, only `width` by `height` of it is in the image.
pub struct Tile<'a> {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub samples: &'a mut u32,
    passes: &'a [Pass],
    layers: &'a [Layer],
    planes: &'a mut [Plane],
}

impl Tile<'_> {
    /// Red, green and blue, multiplied by alpha, and alpha.
    pub fn color(&mut self) -> &mut [Plane] {
        &mut self.planes[..4]
    }

    /// Empty unless the film keeps it.
    pub fn layer(&mut self, layer: Layer) -> &mut [Plane] {
        let Some(place) = layer.place(self.layers) else { return &mut [] };
        &mut self.planes[channel_names(self.passes).count() + place..][..layer.planes()]
    }

    /// `None` if the film doesn't keep that pass.
    pub fn pass(&mut self, pass: Pass) -> Option<&mut [Plane]> {
        let before = self.passes.iter().position(|&kept| kept == pass)?;
        Some(&mut self.planes[channel_names(&self.passes[..before]).count()..][..pass.channels().len()])
    }
}

impl Film {
    /// The backdrop, if it is among the `layers`, comes first.
    pub fn new(width: u32, height: u32, passes: &[Pass], layers: &[Layer]) -> Result<Self, TooLarge> {
        let (width, height) = (width as usize, height as usize);
        let passes: Vec<Pass> = Pass::ALL.iter().copied().filter(|pass| passes.contains(pass)).collect();
        let tiles = width.div_ceil(TILE_SIDE) * height.div_ceil(TILE_SIDE);
        let planes = bytemuck::try_zeroed_vec(
            tiles * (channel_names(&passes).count() + layers.iter().map(|layer| layer.planes()).sum::<usize>()),
        );
        Ok(Self {
            width,
            height,
            planes: planes.map_err(|()| TooLarge(width, height))?,
            passes,
            layers: layers.to_vec(),
            samples: vec![0; tiles],
        })
    }

    pub fn tile_count(&self) -> usize {
        self.samples.len()
    }

    fn channel_count(&self) -> usize {
        self.planes.len() / self.samples.len()
    }

    /// Row by row from the top.
    pub fn tiles(&mut self) -> impl Iterator<Item = Tile<'_>> + Send {
        let (width, height, channels) = (self.width, self.height, self.channel_count());
        let (across, passes, layers) = (width.div_ceil(TILE_SIDE), &self.passes[..], &self.layers[..]);
        self.planes.chunks_mut(channels).zip(&mut self.samples).enumerate().map(move |(index, (planes, samples))| {
            let (x, y) = (index % across * TILE_SIDE, index / across * TILE_SIDE);
            Tile {
                x,
                y,
                width: TILE_SIDE.min(width - x),
                height: TILE_SIDE.min(height - y),
                samples,
                passes,
                layers,
                planes,
            }
        })
    }

    /// `transparent` says whether the backdrop has an alpha of 0. The image is yet to be denoised and finished.
    pub fn develop(&self, transparent: bool) -> Result<Image, TooLarge> {
        let (channels, across) = (self.channel_count(), self.width.div_ceil(TILE_SIDE));
        let mut values = bytemuck::try_zeroed_vec(self.width * self.height * channels)
            .map_err(|()| TooLarge(self.width, self.height))?;
        values.par_chunks_mut(self.width).enumerate().for_each(|(row, values)| {
            let (channel, y) = (row / self.height, row % self.height);
            for (column, values) in values.chunks_mut(TILE_SIDE).enumerate() {
                let plane = &self.planes[(y / TILE_SIDE * across + column) * channels + channel];
                values.copy_from_slice(&plane[y % TILE_SIDE * TILE_SIDE..][..values.len()]);
            }
        });
        Ok(Image {
            width: self.width,
            height: self.height,
            names: channel_names(&self.passes).collect(),
            layers: self.layers.clone(),
            transparent,
            values,
        })
    }
}
