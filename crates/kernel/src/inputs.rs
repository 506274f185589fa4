//! The inputs of the materials on a surface, and the normal that they shade with.

use tsuya_compile::Tables;
use tsuya_compile::material::{Detail, Handle, Kind, Materials, Slot};
use tsuya_compile::texture::SpatialRow;

use crate::shape::Mapping;
use crate::surface::Surface;
use crate::texture::Lookup;
use tsuya_lanes::math::saturate;
use tsuya_lanes::*;

/// A material in each lane of `mask`.
#[derive(Clone, Copy)]
pub struct Inputs<'a, L: Lanes> {
    pub materials: &'a Materials,
    pub surface: &'a Surface<L>,
    pub handles: Uint<L>,
    pub mask: Mask<L>,
}

/// Where a handle has one of these flags.
#[inline(always)]
pub fn flagged<L: Lanes>(materials: &Materials, handles: Uint<L>, flags: u32) -> Mask<L> {
    has(handles, flags).if_possible(materials.any(flags))
}

pub struct Details<L: Lanes> {
    switches: Uint<L>,
    /// Those that any material has.
    possible: u32,
    pub albedo_table: Uint<L>,
    pub alpha_cutoff: Float<L>,
}

impl<L: Lanes> Details<L> {
    /// Where a switch of [`Detail`] is set.
    #[inline(always)]
    pub fn has(&self, switch: u32) -> Mask<L> {
        has(self.switches, switch).if_possible(self.possible & switch != 0)
    }
}

impl<'a, L: Lanes> Inputs<'a, L> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, surface: &'a Surface<L>, handles: Uint<L>, mask: Mask<L>) -> Self {
        Self { materials: &tables.materials, surface, handles, mask }
    }

    #[inline(always)]
    pub fn lanes(&self) -> L {
        self.handles.lanes()
    }

    #[inline(always)]
    pub fn within(&self, mask: Mask<L>) -> Self {
        Self { mask: self.mask & mask, ..*self }
    }

    #[inline(always)]
    pub fn flagged(&self, flags: u32) -> Mask<L> {
        self.mask & flagged(self.materials, self.handles, flags)
    }

    #[inline(always)]
    pub fn of_kind(&self, kind: Kind) -> Mask<L> {
        self.mask
            & (self.handles >> Handle::KIND_SHIFT).eq(kind as u32).if_possible(self.materials.kinds.contains(&kind))
    }

    /// Where one switch is set. It reads nothing in a scene that lacks it.
    #[inline(always)]
    pub fn switched(&self, switch: u32) -> Mask<L> {
        if self.materials.any_switch(switch) {
            self.mask & self.details().has(switch)
        } else {
            Mask::splat(self.lanes(), false)
        }
    }

    /// Of glass, as a `Fresnel`.
    #[inline(always)]
    pub fn fresnel(&self) -> Uint<L> {
        if !self.materials.any_switch(Detail::FRESNEL) {
            return uint(self.lanes(), 0);
        }
        (self.details().switches & Detail::FRESNEL) >> Detail::FRESNEL_SHIFT
    }

    #[inline(always)]
    pub fn details(&self) -> Details<L> {
        let Vector { x, y, z } = Gather::new(&self.materials.details, self.handles & Handle::INDEX_MASK).group(0).0;
        Details {
            switches: x.to_bits(),
            possible: self.materials.features.switches,
            albedo_table: y.to_bits(),
            alpha_cutoff: z,
        }
    }

    /// Of a mix.
    #[inline(always)]
    pub fn parts(&self) -> [Uint<L>; 2] {
        let parts = Gather::new(&self.materials.details, self.handles & Handle::INDEX_MASK).group(1).0;
        [parts.x.to_bits(), parts.y.to_bits()]
    }

    /// A value, the number of the texture that multiplies it, and where there is one.
    #[inline(always)]
    fn cell(&self, slot: Slot) -> (Vector<L>, Uint<L>, Mask<L>) {
        let (value, texture) = Gather::new(self.materials.cells(slot), self.handles & Handle::INDEX_MASK).group(0);
        let nonzero = Mask::splat(self.lanes(), true).if_possible(self.materials.any_nonzero(slot));
        let textured = self.mask & texture.to_bits().ne(0).if_possible(self.materials.any_textured(slot));
        (value.only(nonzero), texture.to_bits(), textured)
    }

    /// Where a slot's value is not zero, whatever its texture.
    #[inline(always)]
    pub fn is_nonzero(&self, slot: Slot) -> Mask<L> {
        let is_listed = (self.handles & Handle::INDEX_MASK)
            .lt(Uint::uniform(self.lanes(), self.materials.cells(slot).len() as u32));
        self.mask & is_listed & self.cell(slot).0.is_nonzero()
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Vector<L> {
        let (value, textures, textured) = self.cell(slot);
        if textured.any() { value * self.texture(self.lanes(), textures, textured) } else { value }
    }

    #[inline(never)]
    #[simd]
    fn texture(&self, lanes: L, textures: Uint<L>, mask: Mask<L>) -> Vector<L> {
        let Some(mappings) = &self.surface.mappings else { return Vector::one(lanes) };
        let lookup = Lookup::new(&self.materials.textures, textures, mask);
        lookup.on(self.surface, &lookup.mapping(self.surface, mappings))
    }

    /// From 0 to 1, whatever a texture of floats may hold.
    #[inline(always)]
    pub fn share(&self, slot: Slot) -> Float<L> {
        saturate(self.get(slot).x)
    }

    /// With the shape's own colours.
    #[inline(always)]
    pub fn color(&self, slot: Slot) -> Vector<L> {
        self.get(slot).clamp(0.0, 1.0) * self.surface.tint
    }

    /// The smooth normal, tilted by the relief, and where it may differ from the facet's.
    #[inline(always)]
    pub fn normal(&self) -> (Vector<L>, Mask<L>) {
        let (bumped, surface) = (self.flagged(Handle::BUMPED), self.surface);
        let normal = if bumped.any() { self.within(bumped).relief(self.lanes()) } else { surface.smooth_normal };
        (normal, bumped | surface.smooth)
    }

    /// Turns a `tilted` normal back until the mirror direction clears the facet, so that nothing glossy goes black at
    /// a grazing view (after Keller et al. 2017, "The Iray light transport simulation and rendering system").
    #[inline(always)]
    pub fn mirror_safe(&self, (normal, tilted): (Vector<L>, Mask<L>)) -> Vector<L> {
        if !tilted.any() {
            return normal;
        }
        let (view, facet) = (self.surface.view, self.surface.contact.normal);
        let (mirror, least) = ((-view).along(normal, view.dot(normal) * 2.0), (view.dot(facet) * 0.9).min(0.01));
        let raised = mirror.across(facet).normalize().along(facet, least).normalize();
        let halfway = view + raised;
        let sinks = tilted & mirror.dot(facet).lt(least);
        sinks.select(halfway.dot(facet).gt(1e-6).select(halfway.normalize(), facet), normal)
    }

    #[inline(never)]
    #[simd]
    fn relief(&self, lanes: L) -> Vector<L> {
        let by_height = self.switched(Detail::HEIGHT);
        let mapped = self.within(!by_height).mapped_normal(lanes, Slot::NormalMap).0;
        let (scale, textures, _) = self.cell(Slot::Bump);
        let (Some(mappings), true) = (&self.surface.mappings, by_height.any()) else {
            return mapped;
        };
        let lookup = Lookup::new(&self.materials.textures, textures, by_height);
        let (Mapping { uv: (u, v), along_u, along_v }, (width, height)) =
            (lookup.mapping(self.surface, mappings), lookup.size());
        let (step_u, step_v) = (width.recip() * 0.5, height.recip() * 0.5);
        let slope_u =
            (lookup.at(lanes, (u + step_u, v), by_height).x - lookup.at(lanes, (u - step_u, v), by_height).x) * width;
        let slope_v =
            (lookup.at(lanes, (u, v + step_v), by_height).x - lookup.at(lanes, (u, v - step_v), by_height).x) * height;
        // Mikkelsen 2010, "Bump mapping unparametrized surfaces on the GPU".
        let normal = self.front_normal();
        let (across_v, across_u) = (along_v.cross(normal), normal.cross(along_u));
        let mut gradient =
            (across_v * slope_u).along(across_u, slope_v) * scale.x * math::safe_recip(along_u.dot(across_v));
        let solid = lookup.switched(SpatialRow::SOLID);
        if solid.any() {
            gradient = solid.select(lookup.slope(lanes, self.surface, normal, solid) * scale.x, gradient);
        }
        by_height.select(self.facing(normal - gradient), mapped)
    }

    /// The normal by the map in `slot`, and where there is one. Elsewhere it is the smooth normal.
    #[inline(never)]
    #[simd]
    pub fn mapped_normal(&self, lanes: L, slot: Slot) -> (Vector<L>, Mask<L>) {
        let ((scale, textures, mask), smooth) = (self.cell(slot), self.surface.smooth_normal);
        let (Some(mappings), true) = (&self.surface.mappings, mask.any()) else { return (smooth, mask) };
        let lookup = Lookup::new(&self.materials.textures, textures, mask);
        let (mapping @ Mapping { along_u, along_v, .. }, normal) =
            (lookup.mapping(self.surface, mappings), self.front_normal());
        let tilt = lookup.on(self.surface, &mapping) * 2.0 - Vector::one(lanes);
        let tangent = along_u.across(normal).normalize_any();
        let bitangent = normal.cross(tangent);
        let bitangent = bitangent.flip(bitangent.dot(along_v).lt(0.0));
        let tilted = (normal * tilt.z.max(1e-3)).along(tangent, tilt.x * scale.x).along(bitangent, tilt.y * scale.y);
        (mask.select(self.facing(tilted), smooth), mask)
    }

    #[inline(always)]
    fn front_normal(&self) -> Vector<L> {
        self.surface.smooth_normal.flip(!self.surface.contact.front)
    }

    /// From a tilted normal of the front to a unit one on the viewer's side.
    #[inline(always)]
    fn facing(&self, tilted: Vector<L>) -> Vector<L> {
        let normal = tilted.normalize_any().flip(!self.surface.contact.front);
        normal.dot(self.surface.contact.normal).gt(0.0).select(normal, self.surface.smooth_normal)
    }
}
