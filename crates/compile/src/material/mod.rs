//! Materials as rows: a handle says how one scatters, and a table for each slot holds its inputs.

mod look;
mod lower;
mod sheet;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
pub use sheet::{Sheet, Sheets};
use tsuya_scene::Object;

use crate::texture::{Textures, Usage};

/// The path tracer sorts hits by this, and shades each kind with its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Diffuse,
    Metal,
    Glass,
    Phong,
    Conductor,
    RoughGlass,
    Principled,
    /// It scatters nothing, or is a mix, whose parts do.
    None,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Diffuse,
        Self::Metal,
        Self::Glass,
        Self::Phong,
        Self::Conductor,
        Self::RoughGlass,
        Self::Principled,
        Self::None,
    ];
    pub const COUNT: usize = Self::ALL.len();
}

/// From the top: a material's kind, a variant of that kind, flags, and its index in [`Materials`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Handle(pub u32);

impl Handle {
    pub const INDEX_MASK: u32 = (1 << 22) - 1;
    pub const EMITS: u32 = 1 << 22;
    /// A hit needs a second look before it is shaded: the material is a mix, or some light goes straight through.
    pub const VEILED: u32 = 1 << 23;
    /// It needs texture coordinates or tangents.
    pub const MAPPED: u32 = 1 << 24;
    pub const BUMPED: u32 = 1 << 25;
    pub const ABSORBS: u32 = 1 << 26;
    /// Two bits. Diffuse: a `Scatter`. Both kinds of glass: a `Fresnel`. Conductor: 1 with a complex index.
    pub const VARIANT_SHIFT: u32 = 27;
    pub const KIND_SHIFT: u32 = 29;

    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    pub fn index(self) -> usize {
        (self.0 & Self::INDEX_MASK) as usize
    }
}

/// An input of a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Color,
    Emission,
    /// For a mix, the second part's share.
    Alpha,
    NormalMap,
    Bump,
    /// Also a metal's fuzz.
    Roughness,
    Anisotropy,
    Rotation,
    Ior,
    Absorption,
    Eta,
    Extinction,
    Metallic,
    Transmission,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    /// Phong's Kd, Ks and n, which every material has for the ray caster.
    LookDiffuse,
    LookSpecular,
    LookShininess,
}

impl Slot {
    pub const COUNT: usize = Self::LookShininess as usize + 1;

    fn usage(self) -> Usage {
        match self {
            Self::Color | Self::Emission | Self::SpecularColor | Self::SheenColor => Usage::Color,
            Self::LookDiffuse | Self::LookSpecular => Usage::Color,
            Self::NormalMap | Self::ClearcoatNormal | Self::Eta | Self::Extinction => Usage::Data,
            Self::Alpha => Usage::Alpha,
            _ => Usage::Number,
        }
    }
}

/// `value`, times the texture of that number unless it is 0.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    pub value: Vec3,
    pub texture: u32,
}

/// What a handle has no room for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Detail {
    pub switches: u32,
    /// The first layer of its [`Sheet`].
    pub sheet: u32,
    pub alpha_cutoff: f32,
    /// The mean of what it emits, for choosing among lamps.
    pub brightness: f32,
    pub parts: [Handle; 2],
    padding: [u32; 2],
}

impl Detail {
    pub const BOTH_SIDES: u32 = 1;
    pub const UNLIT: u32 = 1 << 1;
    /// A shape's colours multiply what it emits.
    pub const TINTED_EMISSION: u32 = 1 << 2;
    pub const ALPHA: u32 = 1 << 3;
    pub const MASK: u32 = 1 << 4;
    pub const MIX: u32 = 1 << 5;
    pub const THIN: u32 = 1 << 6;
    /// It is thin, and may be smooth enough for light to go straight through.
    pub const PANE: u32 = 1 << 7;
    pub const COMPENSATE: u32 = 1 << 8;
    pub const ANISOTROPIC: u32 = 1 << 9;
    /// Its relief is a height, not a normal map.
    pub const HEIGHT: u32 = 1 << 10;
    pub const HIDES_BACK: u32 = 1 << 11;
}

/// Facets with a lower roughness than this are a mirror: their lobe is too narrow for an `f32` to evaluate.
pub const SHARP_ROUGHNESS: f32 = 0.02;

pub struct Materials {
    /// A slot's table ends with the last material that has such an input.
    pub cells: [Vec<Cell>; Slot::COUNT],
    pub details: Vec<Detail>,
    pub textures: Textures,
    pub sheets: Sheets,
    /// The kinds that occur.
    pub kinds: Vec<Kind>,
    flags: u32,
    pub any_hides_back: bool,
}

impl Materials {
    /// With the handle of each object.
    pub(crate) fn new(objects: &[&Object]) -> (Self, Vec<Handle>) {
        let (cells, details, sheets, kinds) = Default::default();
        let mut materials =
            Self { cells, details, textures: Textures::new(), sheets, kinds, flags: 0, any_hides_back: false };
        let mut known = lower::Known::default();
        let handle = |object: &&Object| materials.handle(&object.material, object.shape.has_colors(), &mut known);
        let handles = objects.iter().map(handle).collect();
        (materials, handles)
    }

    /// Never empty.
    #[inline(always)]
    pub fn cells(&self, slot: Slot) -> &[Cell] {
        let cells = &self.cells[slot as usize];
        if cells.is_empty() { &[Cell { value: Vec3::ZERO, texture: 0 }] } else { cells }
    }

    /// Whether any material has one of these flags of a [`Handle`].
    #[inline(always)]
    pub fn any(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}
