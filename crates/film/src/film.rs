//! The running mean of every pixel, stored tile by tile so that threads share nothing.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use tsuya_scene::parallel;

use crate::pass::channel_names;
use crate::{Goal, Image, Layer, Pass};

pub const TILE_SIDE: usize = 16;
pub const TILE_PIXELS: usize = TILE_SIDE * TILE_SIDE;

/// One channel of a tile, row by row.
pub type Plane = [f32; TILE_PIXELS];

#[derive(Debug, thiserror::Error)]
#[error("there is not enough memory for an image of {0}x{1}: choose a smaller size")]
pub struct TooLarge(usize, usize);

/// What a film holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub size: [u32; 2],
    #[serde(with = "crate::by_name::list")]
    pub passes: Vec<Pass>,
    /// The backdrop, if it is among them, comes first.
    #[serde(with = "crate::by_name::list")]
    pub layers: Vec<Layer>,
    /// Which share of the tiles, from 1, and of how many.
    pub shard: [u32; 2],
}

/// The samples of one tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// In each pixel.
    pub samples: u32,
    /// In all, for not being finite.
    pub dropped: u32,
}

pub struct Film {
    pub(crate) layout: Layout,
    /// For each tile, a plane for each channel, and then those of the layers.
    pub(crate) planes: Vec<Plane>,
    pub(crate) counts: Vec<Counts>,
}

/// A square of the film. At the right and bottom edges, only `width` by `height` of it is in the image.
pub struct Tile<'a> {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub counts: &'a mut Counts,
    pub layout: &'a Layout,
    planes: &'a mut [Plane],
}

impl Tile<'_> {
    /// Red, green and blue, multiplied by alpha, and alpha.
    pub fn color(&mut self) -> &mut [Plane] {
        &mut self.planes[..4]
    }

    /// Empty unless the film keeps it.
    pub fn layer(&mut self, layer: Layer) -> &mut [Plane] {
        let Some(first) = self.layout.plane_of_layer(layer) else { return &mut [] };
        &mut self.planes[first..][..layer.planes()]
    }

    /// `None` if the film doesn't keep that pass.
    pub fn pass(&mut self, pass: Pass) -> Option<&mut [Plane]> {
        Some(&mut self.planes[self.layout.plane_of_pass(pass)?..][..pass.channels().len()])
    }

    /// All of them: the channels, and then the layers.
    pub fn planes(&mut self) -> &mut [Plane] {
        self.planes
    }
}

impl Layout {
    fn tiles_across(&self) -> usize {
        (self.size[0] as usize).div_ceil(TILE_SIDE)
    }

    fn tile_count(&self) -> usize {
        self.tiles_across() * (self.size[1] as usize).div_ceil(TILE_SIDE)
    }

    pub fn plane_count(&self) -> usize {
        channel_names(&self.passes).count() + self.layers.iter().map(|layer| layer.planes()).sum::<usize>()
    }

    /// Its first, if it is kept.
    pub fn plane_of_pass(&self, pass: Pass) -> Option<usize> {
        Some(channel_names(&self.passes[..self.passes.iter().position(|&kept| kept == pass)?]).count())
    }

    pub fn plane_of_layer(&self, layer: Layer) -> Option<usize> {
        Some(channel_names(&self.passes).count() + layer.place(&self.layers)?)
    }

    /// Each run of N tiles is dealt to N shards, starting from another one, so that no shard gets a column.
    fn owns(&self, tile: usize) -> bool {
        let [shard, count] = self.shard.map(u64::from);
        let start = ((tile as u64 / count * 0x9e37_79b9 % (1 << 32)) * count) >> 32;
        (tile as u64 + start) % count + 1 == shard
    }

    /// The indices of the shard's tiles, row by row from the top.
    pub(crate) fn owned(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.tile_count()).filter(|&tile| self.owns(tile))
    }
}

impl Film {
    pub fn new(layout: Layout) -> Result<Self, TooLarge> {
        let planes = bytemuck::try_zeroed_vec(layout.tile_count() * layout.plane_count());
        let planes = planes.map_err(|()| TooLarge(layout.size[0] as usize, layout.size[1] as usize))?;
        Ok(Self { planes, counts: vec![Counts::zeroed(); layout.tile_count()], layout })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Of the shard's tiles.
    pub fn counts(&self) -> impl Iterator<Item = Counts> + Clone {
        self.layout.owned().map(|tile| self.counts[tile])
    }

    /// The shard's, row by row from the top.
    pub fn tiles(&mut self) -> impl Iterator<Item = Tile<'_>> + Send {
        let (layout, [width, height]) = (&self.layout, self.layout.size.map(|side| side as usize));
        let all = self.planes.chunks_mut(layout.plane_count()).zip(&mut self.counts).enumerate();
        all.filter(|&(index, _)| layout.owns(index)).map(move |(index, (planes, counts))| {
            let (x, y) = (index % layout.tiles_across() * TILE_SIDE, index / layout.tiles_across() * TILE_SIDE);
            Tile { x, y, width: TILE_SIDE.min(width - x), height: TILE_SIDE.min(height - y), counts, layout, planes }
        })
    }

    /// The sample counts of the tiles that fall short of `goal`, each with the count that it is likely to end at.
    pub fn unfinished(&mut self, goal: &Goal) -> Vec<[u32; 2]> {
        let tiles = self.tiles().filter_map(|mut tile| {
            (goal.next_samples(&mut tile) > 0).then(|| [tile.counts.samples, goal.forecast(&mut tile)])
        });
        tiles.collect()
    }

    /// Takes the tiles of another shard with the same layout, and stands for the whole image from then on.
    pub fn join(&mut self, other: &Self) {
        let planes = self.layout.plane_count();
        for tile in other.layout.owned() {
            self.planes[tile * planes..][..planes].copy_from_slice(&other.planes[tile * planes..][..planes]);
            self.counts[tile] = other.counts[tile];
        }
        self.layout.shard = [1, 1];
    }

    /// `transparent` says whether the backdrop has an alpha of 0. The image is yet to be denoised and finished.
    pub fn gather(&self, transparent: bool) -> Result<Image, TooLarge> {
        let (channels, across) = (self.layout.plane_count(), self.layout.tiles_across());
        let [width, height] = self.layout.size.map(|side| side as usize);
        let mut values = bytemuck::try_zeroed_vec(width * height * channels).map_err(|()| TooLarge(width, height))?;
        let bands = values.chunks_mut(width * height).flat_map(|channel| channel.chunks_mut(width * TILE_SIDE));
        parallel::for_each(bands, |index, values: &mut [f32]| {
            let (channel, band) = (index / height.div_ceil(TILE_SIDE), index % height.div_ceil(TILE_SIDE));
            let planes = &self.planes[band * across * channels + channel..];
            for (y, values) in values.chunks_mut(width).enumerate() {
                let row = |column: usize| &planes[column * channels].as_chunks::<TILE_SIDE>().0[y];
                let (whole, rest) = values.as_chunks_mut();
                whole.iter_mut().enumerate().for_each(|(column, values)| *values = *row(column));
                rest.copy_from_slice(&row(across - 1)[..rest.len()]);
            }
        });
        let (names, layers) = (channel_names(&self.layout.passes).collect(), self.layout.layers.clone());
        Ok(Image { width, height, names, layers, transparent, is_seen_through: false, values })
    }

    /// In the pixel with this index, row by row from the top.
    pub fn samples_at(&self, pixel: usize) -> u32 {
        let (x, y) = (pixel % self.layout.size[0] as usize, pixel / self.layout.size[0] as usize);
        self.counts[y / TILE_SIDE * self.layout.tiles_across() + x / TILE_SIDE].samples
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_has_one_shard_and_every_shard_a_share_of_each_part() {
        for count in [1, 2, 5, 16, 64] {
            let layout =
                |shard| Layout { size: [1024, 1024], passes: Vec::new(), layers: Vec::new(), shard: [shard, count] };
            let mut all: Vec<usize> = (1..=count).flat_map(|shard| layout(shard).owned().collect::<Vec<_>>()).collect();
            all.sort_unstable();
            assert!(all.into_iter().eq(0..64 * 64));
            for shard in 1..=count {
                let in_corner = layout(shard).owned().filter(|tile| tile % 64 < 32 && tile / 64 < 32).count();
                assert!(in_corner.abs_diff(1024 / count as usize) <= 8, "{in_corner} for {shard} of {count}");
            }
        }
    }
}
