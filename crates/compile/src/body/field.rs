//! The grids and solid textures that vary a medium, with the bounds that let rays skip through them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, UVec3, Vec3};
use rustc_hash::FxHashMap;
use tsuya_scene::{Field, Grid, Object};

use crate::motion::{Key, Track, key};
use crate::texture::{Textures, Usage};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FieldRow {
    /// From the world to a grid's unit cube, or to the object of a texture.
    pub to_local: Key,
    /// Its keys go the other way.
    pub track: Track,
    /// In cells.
    pub size: Vec3,
    /// One more than its index among the grids, or 0 for a texture.
    pub grid: u32,
    /// In blocks. A texture is one block without end, and has 0.
    pub extent: Vec3,
    pub first_range: u32,
    /// Of a texture: its number and what multiplies it.
    pub texture: u32,
    pub strength: f32,
    pub greatest: f32,
    /// Where among the ranges its palette starts, if it has one.
    pub first_color: u32,
}

pub struct Fields {
    /// The first is blank.
    pub rows: Vec<FieldRow>,
    pub grids: Vec<Arc<Grid>>,
    /// For each block, the upper sixteen bits of a bound from above, and then those of one from below. The
    /// colours of palettes are here too, with ten bits for each channel.
    pub ranges: Vec<u32>,
    pub keys: Vec<Key>,
    pub has_textures: bool,
    first_ranges: Vec<u32>,
    /// By the addresses of a field and its object.
    numbers: FxHashMap<[usize; 2], u32>,
}

fn packed([least, greatest]: [f32; 2]) -> u32 {
    (greatest.to_bits() + 0xffff) & 0xffff_0000 | least.to_bits() >> 16
}

impl Fields {
    pub(super) fn new() -> Self {
        let (grids, keys, has_textures, first_ranges, numbers) = Default::default();
        Self { rows: vec![FieldRow::zeroed()], grids, ranges: vec![0], keys, has_textures, first_ranges, numbers }
    }

    pub(super) fn add(&mut self, field: &Field, object: Option<&Object>, textures: &mut Textures) -> u32 {
        let addresses =
            [std::ptr::from_ref(field).addr(), object.map_or(0, |object| std::ptr::from_ref(object).addr())];
        if let Some(&number) = self.numbers.get(&addresses) {
            return number;
        }
        let (row, placement, object) = match field {
            Field::Grid { grid, placement } => (self.grid_row(grid), *placement, object),
            Field::Solid(input) => {
                let ([low, high], first_range) = (input.ends().map(|end| end.x + 0.0), self.ranges.len() as u32);
                self.ranges.push(packed([low.min(high), low.max(high)]));
                self.has_textures |= input.texture.is_some();
                let (texture, strength) = (textures.number(input, Usage::Number), input.value.x);
                let object = object.filter(|_| input.texture.as_ref().is_some_and(|texture| !texture.is_in_world));
                (FieldRow { texture, strength, first_range, ..FieldRow::zeroed() }, Affine3A::IDENTITY, object)
            }
        };
        let track = object.filter(|object| object.motion.is_some()).map_or(Track::STILL, |object| {
            Track::new(object.poses().map(|pose| pose * placement), [0.0, 1.0], &mut self.keys)
        });
        let to_world = object.map_or(placement, |object| object.transform * placement);
        let to_local = key(to_world.as_daffine3().inverse().as_affine3a());
        self.rows.push(FieldRow { to_local, track, greatest: field.greatest(), ..row });
        *self.numbers.entry(addresses).or_insert(self.rows.len() as u32 - 1)
    }

    pub(super) fn set_palette(&mut self, number: u32, colors: &[Vec3]) {
        self.rows[number as usize].first_color = self.ranges.len() as u32;
        let channels = colors.iter().map(|color| (color.saturate() * 1023.0).round().as_uvec3());
        self.ranges.extend(channels.map(|own| own.x | own.y << 10 | own.z << 20));
    }

    fn grid_row(&mut self, grid: &Arc<Grid>) -> FieldRow {
        let index = self.grids.iter().position(|known| Arc::ptr_eq(known, grid)).unwrap_or_else(|| {
            self.first_ranges.push(self.ranges.len() as u32);
            self.ranges.extend(grid.ranges().iter().copied().map(packed));
            self.grids.push(grid.clone());
            self.grids.len() - 1
        });
        let size = UVec3::from(grid.size()).as_vec3();
        let (extent, first_range) = (size / grid.block_side() as f32, self.first_ranges[index]);
        FieldRow { size, grid: index as u32 + 1, extent, first_range, ..FieldRow::zeroed() }
    }
}
