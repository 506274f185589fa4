//! Materials as rows: a handle says how one scatters, and a table for each slot holds its inputs.

mod albedo;
mod body;
mod look;
mod lower;
mod principled;
mod slot;

pub use albedo::{AlbedoLayout, AlbedoTable};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use lower::Use;
pub use slot::Slot;
use tsuya_scene::{Object, Scene};

use crate::body::{Bodies, BodyRow, Survey};
use crate::shells;
use crate::texture::Textures;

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
    Subsurface,
    /// No material has it. It marks a path that scatters in a medium before it reaches its hit.
    Medium,
    /// It scatters nothing, or is a mix, whose parts do.
    None,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Diffuse,
        Self::Metal,
        Self::Glass,
        Self::Phong,
        Self::Conductor,
        Self::RoughGlass,
        Self::Principled,
        Self::Subsurface,
        Self::Medium,
        Self::None,
    ];
    pub const COUNT: usize = Self::ALL.len();
}

/// From the top: a material's kind in five bits, flags, and its index in [`Materials`]. It holds only what every hit asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Handle(pub u32);

impl Handle {
    pub const INDEX_MASK: u32 = (1 << 22) - 1;
    pub const EMITS: u32 = 1 << 22;
    /// Some light may go straight through, or it is a mix. Either way a hit is settled before it is shaded.
    pub const TRANSPARENT: u32 = 1 << 23;
    /// It needs texture coordinates or tangents.
    pub const MAPPED: u32 = 1 << 24;
    pub const BUMPED: u32 = 1 << 25;
    /// A path that goes through it changes the bodies that it is in.
    pub const BODY: u32 = 1 << 26;
    pub const KIND_SHIFT: u32 = 27;

    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    pub fn index(self) -> usize {
        (self.0 & Self::INDEX_MASK) as usize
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
    /// The first layer of its [`AlbedoTable`].
    pub albedo_table: u32,
    pub alpha_cutoff: f32,
    /// The mean of what it emits, for choosing among lamps.
    pub brightness: f32,
    pub parts: [Handle; 2],
    /// The [entry](crate::body::entry) of its body. Where it declares its media, also that of the one before its front.
    pub entries: [u32; 2],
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
    /// Of a diffuse material: it scatters as `Scatter::Ball`.
    pub const BALL: u32 = 1 << 12;
    /// Of a conductor: it has eta and k.
    pub const COMPLEX_IOR: u32 = 1 << 13;
    /// Of glass: two bits hold a `Fresnel`.
    pub const FRESNEL_SHIFT: u32 = 14;
    pub const FRESNEL: u32 = 3 << Self::FRESNEL_SHIFT;
    /// It hides its back, and light comes in through that.
    pub const SHELL: u32 = 1 << 16;
    /// A texture of it goes by the coordinates of its object.
    pub const LOCAL: u32 = 1 << 17;
    pub const BOUNDARY: u32 = 1 << 18;
    /// Radiance that goes through it changes by the square of the ratio of the indices.
    pub const SCALES: u32 = 1 << 19;
    pub const DISPERSES: u32 = 1 << 20;
    /// It names the media on both of its sides.
    pub const DECLARED: u32 = 1 << 21;
    /// Its crossings tell whether a point is within its body.
    pub const ENCLOSES: u32 = 1 << 22;
    /// It is open and absorbs, so a ray that meets its back counts as having come through its body.
    pub const TINTS_BEHIND: u32 = 1 << 23;
    /// It is on a sphere of negative radius.
    pub const INWARD: u32 = 1 << 24;
    /// The switches for which a draw decides what a path meets.
    pub const VEILS: u32 = Self::ALPHA | Self::MIX | Self::PANE | Self::SHELL;
}

/// Microfacets with a lower roughness than this are a mirror: their lobe is too narrow for an `f32` to evaluate.
pub const SHARP_ROUGHNESS: f32 = 0.02;

pub struct Materials {
    /// A slot's table ends with the last material that has such an input.
    pub cells: [Vec<Cell>; Slot::COUNT],
    pub details: Vec<Detail>,
    pub textures: Textures,
    pub bodies: Bodies,
    pub albedo_tables: AlbedoLayout,
    /// The kinds that occur.
    pub kinds: Vec<Kind>,
    pub features: Features,
}

/// What any of a scene's materials has. Rendering skips the rest.
#[derive(Clone, Copy, Default)]
pub struct Features {
    flags: u32,
    pub switches: u32,
    /// A bit for each kind of material.
    kinds: u32,
    /// A bit for each slot.
    nonzero: u64,
    textured: u64,
}

impl Materials {
    /// With the handle of each object.
    pub(crate) fn new(scene: &Scene, objects: &[&Object], textures: Textures) -> (Self, Vec<Handle>) {
        let (cells, details, albedo_tables, kinds) = Default::default();
        let (bodies, survey) = (Bodies::new(), Survey::new(objects, &scene.lights));
        let mut materials =
            Self { cells, details, textures, bodies, albedo_tables, kinds, features: Features::default() };
        let mut known = lower::Known::default();
        let handle = |(index, (object, is_shell)): (usize, (&&Object, bool))| {
            let used = Use { colored: object.shape.has_colors(), is_shell, role: survey.role(index) };
            materials.handle(&object.material, used, &survey, &mut known)
        };
        let handles: Vec<Handle> = objects.iter().zip(shells::find(objects)).enumerate().map(handle).collect();
        let Self { bodies, details, textures, kinds, .. } = &mut materials;
        bodies.camera = bodies.declared(scene.camera_medium.as_deref(), textures);
        if bodies.nesting > 0 {
            for (object, handle) in objects.iter().zip(&handles).filter(|(_, handle)| handle.has(Handle::BODY)) {
                bodies.name(details[handle.index()].entries[0], object.id);
            }
            survey.finish(bodies, |index| {
                let switches = details[handles[index].index()].switches;
                switches & Detail::DECLARED == 0 && (handles[index].has(Handle::BODY) || switches & Detail::MIX != 0)
            });
        }
        kinds.extend(bodies.any(BodyRow::SCATTERS).then_some(Kind::Medium));
        (materials, handles)
    }

    /// Whether a camera ray may go through its front.
    pub(crate) fn is_clear(&self, handle: Handle) -> bool {
        let Detail { switches, parts, .. } = self.details[handle.index()];
        switches & (Detail::ALPHA | Detail::PANE | Detail::BOUNDARY) != 0
            || self.is_filled(handle)
            || (switches & Detail::MIX != 0 && parts.into_iter().any(|part| self.is_clear(part)))
    }

    /// Whether it bounds a body that a path must not enter or leave unawares.
    pub(crate) fn is_filled(&self, handle: Handle) -> bool {
        let Detail { switches, entries: [own, _], .. } = self.details[handle.index()];
        let scatters =
            self.bodies.rows[(own & crate::body::entry::ROW_MASK) as usize].switches & BodyRow::SCATTERS != 0;
        switches & Detail::ENCLOSES != 0 && (handle.has(Handle::TRANSPARENT) || scatters)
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
        self.features.flags & flags != 0
    }

    /// The same for the switches of a [`Detail`].
    #[inline(always)]
    pub fn any_switch(&self, switches: u32) -> bool {
        self.features.switches & switches != 0
    }

    #[inline(always)]
    pub fn any_kind<const N: usize>(&self, kinds: [Kind; N]) -> bool {
        kinds.into_iter().any(|kind| self.features.kinds >> kind as u32 & 1 != 0)
    }

    #[inline(always)]
    pub fn has_glass(&self) -> bool {
        self.any_kind([Kind::Glass, Kind::RoughGlass]) || self.any_nonzero(Slot::Transmission)
    }

    #[inline(always)]
    pub fn any_nonzero(&self, slot: Slot) -> bool {
        self.features.nonzero >> slot as u32 & 1 != 0
    }

    #[inline(always)]
    pub fn any_textured(&self, slot: Slot) -> bool {
        self.features.textured >> slot as u32 & 1 != 0
    }
}
