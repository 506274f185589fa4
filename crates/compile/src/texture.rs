//! Textures as rows, over the images that they share.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::{Channel, Figure, Image, Input, Pattern, Texture};

use crate::mipmap;
pub use crate::mipmap::FIRST_LEVEL;
use crate::motion::{Key, key};

/// What a slot wants of a texture, which settles whatever the texture leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Color,
    /// Three numbers that are no colour.
    Data,
    Number,
    Alpha,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// By columns.
    pub matrix: Vec4,
    pub offset: Vec2,
    pub size: Vec2,
    /// What a texel of 0 stands for.
    pub low: Vec3,
    pub switches: u32,
    /// What a texel of 1 adds to that.
    pub rise: Vec3,
    pub image: u32,
    /// The image of its mipmap's [`FIRST_LEVEL`], which the others follow. Then its last level, or 0 if it has none.
    pub mipmap: [u32; 2],
    padding: [u32; 2],
}

impl Row {
    pub const SECOND_UVS: u32 = 1;
    pub const NEAREST: u32 = 2;
    pub const SRGB: u32 = 4;
    /// Two bits for each axis hold a `Wrap`.
    pub const WRAP_SHIFTS: [u32; 2] = [3, 5];
    /// It has a [`SpatialRow`].
    pub const SPATIAL: u32 = 1 << 7;
    /// From here up: 0 for red, green and blue, or one more than the single channel that is read.
    pub const CHANNEL_SHIFT: u32 = 8;

    #[inline(always)]
    pub fn pick(switches: u32, texel: Vec4) -> Vec3 {
        match switches >> Self::CHANNEL_SHIFT {
            0 => texel.truncate(),
            channel => Vec3::splat(texel.to_array()[(channel as usize - 1) % 4]),
        }
    }
}

/// Of a texture that goes by where a point is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SpatialRow {
    pub space: Key,
    pub switches: u32,
    pub octaves: u32,
    pub gain: f32,
    pub distortion: f32,
    /// The figure's value that becomes 0, and one over the rise to that which becomes 1.
    pub levels: [f32; 2],
    padding: [u32; 2],
}

impl SpatialRow {
    /// The lowest bits hold a `Mapping`.
    pub const MAPPING: u32 = 3;
    pub const IN_WORLD: u32 = 1 << 2;
    pub const CHECKER: u32 = 1 << 3;
    pub const NOISE: u32 = 1 << 4;
    pub const MARBLE: u32 = 1 << 5;
    pub const CREASED: u32 = 1 << 6;
    pub const RAMP: u32 = 1 << 7;
    pub const SOLID: u32 = Self::CHECKER | Self::NOISE | Self::MARBLE;

    fn new(texture: &Texture) -> Self {
        let switches = u32::from(texture.is_in_world) * Self::IN_WORLD;
        let plain = Self { space: key(texture.space), switches: switches | texture.mapping as u32, ..Self::zeroed() };
        let Some(Pattern { figure, octaves, gain, is_creased, distortion, levels: [low, high] }) = texture.pattern
        else {
            return plain;
        };
        let figure = match figure {
            Figure::Checker => Self::CHECKER,
            Figure::Noise => Self::NOISE,
            Figure::Marble => Self::MARBLE,
        };
        let switches = switches
            | figure
            | (u32::from(is_creased) * Self::CREASED)
            | (u32::from(texture.image.width > 1) * Self::RAMP);
        Self { switches, octaves, gain, distortion, levels: [low, (high - low).recip()], ..plain }
    }
}

/// A texture's number is its index here. The first row is blank, and stands for no texture.
pub struct Textures {
    pub rows: Vec<Row>,
    /// By the same numbers, up to the last texture that has one.
    pub spatial_rows: Vec<SpatialRow>,
    /// The switches that any of those has.
    pub spatial_switches: u32,
    pub images: Vec<Arc<Image>>,
    numbers: FxHashMap<(usize, Usage), u32>,
    image_numbers: FxHashMap<usize, u32>,
    /// By an image's address, and whether it is read as sRGB.
    means: FxHashMap<(usize, bool), Vec4>,
    mipmaps: FxHashMap<(usize, bool), Vec<Arc<Image>>>,
}

impl Textures {
    pub(crate) fn new() -> Self {
        let (spatial_rows, spatial_switches, numbers, image_numbers, means, mipmaps) = Default::default();
        Self {
            rows: vec![Row::zeroed()],
            spatial_rows,
            spatial_switches,
            images: Vec::new(),
            numbers,
            image_numbers,
            means,
            mipmaps,
        }
    }

    /// With no textures yet, but with the means and mipmaps of these images. `self` must outlive its filling.
    pub(crate) fn successor(&self) -> Self {
        let (mut means, mut mipmaps) = (self.means.clone(), self.mipmaps.clone());
        means.retain(|(address, _), _| self.image_numbers.contains_key(address));
        mipmaps.retain(|(address, _), _| self.image_numbers.contains_key(address));
        Self { means, mipmaps, ..Self::new() }
    }

    /// Once it has all its textures. Alpha gets none, as a blurred mask would change its outline.
    pub(crate) fn add_mipmaps(&mut self) {
        let mut numbers: Vec<u32> =
            self.numbers.iter().filter(|(key, _)| key.1 != Usage::Alpha).map(|(_, &own)| own).collect();
        let (mut old, mut firsts) = (std::mem::take(&mut self.mipmaps), FxHashMap::default());
        numbers.sort_unstable();
        for number in numbers {
            let row = &mut self.rows[number as usize];
            let (image, srgb) = (self.images[row.image as usize].clone(), row.switches & Row::SRGB != 0);
            let key = (Arc::as_ptr(&image).addr(), srgb);
            row.mipmap = *firsts.entry(key).or_insert_with(|| {
                let levels = old.remove(&key).unwrap_or_else(|| mipmap::levels(&image, srgb));
                let (first, count) = (self.images.len() as u32, levels.len() as u32);
                self.images.extend(levels.iter().cloned());
                self.mipmaps.insert(key, levels);
                [first, if count > 0 { FIRST_LEVEL + count - 1 } else { 0 }]
            });
        }
    }

    /// Textures are told apart by their addresses, so all of them must outlive the last call.
    pub(crate) fn number(&mut self, input: &Input, usage: Usage) -> u32 {
        let Some(texture) = &input.texture else { return 0 };
        let key = (Arc::as_ptr(texture).addr(), usage);
        if !self.numbers.contains_key(&key) {
            let row = self.row(texture, usage);
            self.numbers.insert(key, self.rows.len() as u32);
            if texture.is_spatial() {
                self.spatial_rows.resize(self.rows.len(), SpatialRow::zeroed());
                self.spatial_rows.push(SpatialRow::new(texture));
                self.spatial_switches |= SpatialRow::new(texture).switches;
            }
            self.rows.push(row);
        }
        self.numbers[&key]
    }

    pub(crate) fn mean(&mut self, input: &Input, usage: Usage) -> Vec3 {
        let number = self.number(input, usage);
        if number == 0 {
            return input.value;
        }
        let Row { low, rise, switches, image, .. } = self.rows[number as usize];
        let (image, srgb) = (&self.images[image as usize], switches & Row::SRGB != 0);
        let texel = *self.means.entry((Arc::as_ptr(image).addr(), srgb)).or_insert_with(|| image.mean(srgb));
        input.value * (low + rise * Row::pick(switches, texel))
    }

    fn row(&mut self, texture: &Texture, usage: Usage) -> Row {
        let source = texture.image.unconverted.as_ref().filter(|_| usage != Usage::Color).unwrap_or(&texture.image);
        let image = *self.image_numbers.entry(Arc::as_ptr(source).addr()).or_insert_with(|| {
            self.images.push(source.clone());
            self.images.len() as u32 - 1
        });
        let channel = texture.channel.or(match usage {
            Usage::Color | Usage::Data => None,
            Usage::Alpha if texture.image.has_alpha() => Some(Channel::Alpha),
            Usage::Number | Usage::Alpha => Some(Channel::Red),
        });
        let switches = (texture.uv_set * Row::SECOND_UVS)
            | (u32::from(texture.nearest) * Row::NEAREST)
            | (u32::from(texture.srgb.unwrap_or(usage == Usage::Color)) * Row::SRGB)
            | (u32::from(texture.is_spatial()) * Row::SPATIAL)
            | (texture.wrap[0] as u32) << Row::WRAP_SHIFTS[0]
            | (texture.wrap[1] as u32) << Row::WRAP_SHIFTS[1]
            | channel.map_or(0, |channel| channel as u32 + 1) << Row::CHANNEL_SHIFT;
        Row {
            matrix: texture.transform.matrix2.to_cols_array().into(),
            offset: texture.transform.translation,
            size: Vec2::new(texture.image.width as f32, texture.image.height as f32),
            low: texture.range[0],
            switches,
            rise: texture.range[1] - texture.range[0],
            image,
            ..Row::zeroed()
        }
    }
}
