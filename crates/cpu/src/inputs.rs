//! The inputs of the materials on a surface, and the normal that they shade with.

use tsuya_compile::material::{Detail, Handle, Kind, Materials, Slot};

use crate::lanes::math::saturate;
use crate::lanes::*;
use crate::shape::Mapping;
use crate::surface::Surface;
use crate::texture::Lookup;

/// A material in each lane of `mask`.
#[derive(Clone, Copy)]
pub struct Inputs<'a, S: Simd> {
    pub materials: &'a Materials,
    pub surface: &'a Surface<S>,
    pub handles: Uint<S>,
    pub mask: Mask<S>,
}

pub struct Details<S: Simd> {
    pub switches: Uint<S>,
    pub sheet: Uint<S>,
    pub alpha_cutoff: Float<S>,
}

impl<S: Simd> Inputs<'_, S> {
    #[inline(always)]
    pub fn simd(&self) -> S {
        self.handles.token()
    }

    #[inline(always)]
    pub fn within(&self, mask: Mask<S>) -> Self {
        Self { mask: self.mask & mask, ..*self }
    }

    #[inline(always)]
    pub fn flagged(&self, flags: u32) -> Mask<S> {
        self.mask & has(self.handles, flags)
    }

    #[inline(always)]
    pub fn of_kind(&self, kind: Kind) -> Mask<S> {
        self.mask & (self.handles >> Handle::KIND_SHIFT).simd_eq(kind as u32)
    }

    #[inline(always)]
    pub fn variant(&self) -> Uint<S> {
        (self.handles >> Handle::VARIANT_SHIFT) & 3
    }

    #[inline(always)]
    pub fn details(&self) -> Details<S> {
        let Vector { x, y, z } = Gather::new(&self.materials.details, self.handles & Handle::INDEX_MASK).group(0).0;
        Details { switches: x.to_bits(), sheet: y.to_bits(), alpha_cutoff: z }
    }

    /// Of a mix.
    #[inline(always)]
    pub fn parts(&self) -> [Uint<S>; 2] {
        let parts = Gather::new(&self.materials.details, self.handles & Handle::INDEX_MASK).group(1).0;
        [parts.x.to_bits(), parts.y.to_bits()]
    }

    #[inline(always)]
    fn cell(&self, slot: Slot) -> (Vector<S>, Uint<S>) {
        let (value, texture) = Gather::new(self.materials.cells(slot), self.handles & Handle::INDEX_MASK).group(0);
        (value, texture.to_bits())
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Vector<S> {
        let (value, textures) = self.cell(slot);
        let textured = self.mask & textures.simd_ne(0);
        if textured.any_true() { value * self.texture(self.simd(), textures, textured) } else { value }
    }

    #[inline(never)]
    #[simd]
    fn texture(&self, simd: S, textures: Uint<S>, mask: Mask<S>) -> Vector<S> {
        let Some(mappings) = &self.surface.mappings else { return Vector::one(simd) };
        let lookup = Lookup::new(&self.materials.textures, textures, mask);
        lookup.at(simd, lookup.mapping(mappings).uv)
    }

    /// From 0 to 1, whatever a texture of floats may hold.
    #[inline(always)]
    pub fn share(&self, slot: Slot) -> Float<S> {
        saturate(self.get(slot).x)
    }

    /// With the shape's own colours.
    #[inline(always)]
    pub fn color(&self, slot: Slot) -> Vector<S> {
        self.get(slot).clamp(0.0, 1.0) * self.surface.tint
    }

    /// The smooth normal, tilted by the relief, and where it may differ from the facet's.
    #[inline(always)]
    pub fn normal(&self) -> (Vector<S>, Mask<S>) {
        let (bumped, surface) = (self.flagged(Handle::BUMPED), self.surface);
        let normal = if bumped.any_true() { self.within(bumped).relief(self.simd()) } else { surface.smooth_normal };
        (normal, bumped | surface.smooth)
    }

    /// Turns a `tilted` normal back until the mirror direction clears the facet, so that nothing glossy goes black at
    /// a grazing view (after Keller et al. 2017, "The Iray light transport simulation and rendering system").
    #[inline(always)]
    pub fn mirror_safe(&self, (normal, tilted): (Vector<S>, Mask<S>)) -> Vector<S> {
        if !tilted.any_true() {
            return normal;
        }
        let (view, facet) = (self.surface.view, self.surface.contact.normal);
        let (mirror, least) = ((-view).along(normal, view.dot(normal) * 2.0), (view.dot(facet) * 0.9).min(0.01));
        let raised = mirror.across(facet).normalize().along(facet, least).normalize();
        let halfway = view + raised;
        let sinks = tilted & mirror.dot(facet).simd_lt(least);
        Vector::select(sinks, Vector::select(halfway.dot(facet).simd_gt(1e-6), halfway.normalize(), facet), normal)
    }

    #[inline(never)]
    #[simd]
    fn relief(&self, simd: S) -> Vector<S> {
        let by_height = has(self.details().switches, Detail::HEIGHT);
        let mapped = self.within(!by_height).mapped_normal(simd, Slot::NormalMap).0;
        let (scale, textures) = self.cell(Slot::Bump);
        let (Some(mappings), true) = (&self.surface.mappings, (self.mask & by_height).any_true()) else {
            return mapped;
        };
        let lookup = Lookup::new(&self.materials.textures, textures, self.mask & by_height);
        let (Mapping { uv: (u, v), along_u, along_v }, (width, height)) = (lookup.mapping(mappings), lookup.size());
        let (step_u, step_v) = (width.recip() * 0.5, height.recip() * 0.5);
        let slope_u = (lookup.at(simd, (u + step_u, v)).x - lookup.at(simd, (u - step_u, v)).x) * width;
        let slope_v = (lookup.at(simd, (u, v + step_v)).x - lookup.at(simd, (u, v - step_v)).x) * height;
        // Mikkelsen 2010, "Bump mapping unparametrized surfaces on the GPU".
        let normal = self.front_normal();
        let (across_v, across_u) = (along_v.cross(normal), normal.cross(along_u));
        let gradient =
            (across_v * slope_u).along(across_u, slope_v) * scale.x * math::safe_recip(along_u.dot(across_v));
        Vector::select(self.mask & by_height, self.facing(normal - gradient), mapped)
    }

    /// The normal by the map in `slot`, and where there is one. Elsewhere it is the smooth normal.
    #[inline(never)]
    #[simd]
    pub fn mapped_normal(&self, simd: S, slot: Slot) -> (Vector<S>, Mask<S>) {
        let ((scale, textures), smooth) = (self.cell(slot), self.surface.smooth_normal);
        let mask = self.mask & textures.simd_ne(0);
        let (Some(mappings), true) = (&self.surface.mappings, mask.any_true()) else { return (smooth, mask) };
        let lookup = Lookup::new(&self.materials.textures, textures, mask);
        let (Mapping { uv, along_u, along_v }, normal) = (lookup.mapping(mappings), self.front_normal());
        let tilt = lookup.at(simd, uv) * 2.0 - Vector::one(simd);
        let tangent = along_u.across(normal).normalize_any();
        let bitangent = normal.cross(tangent);
        let bitangent = bitangent.flip(bitangent.dot(along_v).simd_lt(0.0));
        let tilted = (normal * tilt.z.max(1e-3)).along(tangent, tilt.x * scale.x).along(bitangent, tilt.y * scale.y);
        (Vector::select(mask, self.facing(tilted), smooth), mask)
    }

    #[inline(always)]
    fn front_normal(&self) -> Vector<S> {
        self.surface.smooth_normal.flip(!self.surface.contact.front)
    }

    /// From a tilted normal of the front to a unit one on the viewer's side.
    #[inline(always)]
    fn facing(&self, tilted: Vector<S>) -> Vector<S> {
        let normal = tilted.normalize_any().flip(!self.surface.contact.front);
        Vector::select(normal.dot(self.surface.contact.normal).simd_gt(0.0), normal, self.surface.smooth_normal)
    }
}
