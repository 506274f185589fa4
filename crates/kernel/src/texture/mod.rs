//! Looks up textures.

mod noise;
mod spatial;

use tsuya_compile::texture::{FIRST_LEVEL, Row, SpatialRow, Textures};
use tsuya_lanes::math::{one_minus, safe_recip};
use tsuya_lanes::*;
use tsuya_scene::Wrap;

use crate::shape::Mapping;
use crate::surface::Surface;
use crate::warp::Square;

/// Two neighbouring texels along an axis, and the second one's weight.
pub struct Taps<L: Lanes> {
    texels: [Uint<L>; 2],
    share: Float<L>,
}

impl<L: Lanes> Taps<L> {
    /// `place` is 0 at the first texel's outer edge and 1 at the last one's. `wrap` holds a [`Wrap`].
    #[inline(always)]
    pub fn new(place: Float<L>, size: Float<L>, wrap: Uint<L>, nearest: Mask<L>) -> Self {
        let (repeats, last) = (wrap.eq(Wrap::Repeat as u32), size - 1.0);
        let mirrored = ((place * 0.5 + 0.5).floor() * 2.0 - place).abs();
        let place = repeats.select(place - place.floor(), wrap.eq(Wrap::Mirror as u32).select(mirrored, place));
        let at = place.max(0.0).min(1.0) * size;
        let at = nearest.select(at.floor().min(last), at - 0.5);
        let (low, high) = (at.floor(), at.floor() + 1.0);
        let first = (repeats & low.lt(0.0)).select(last, low);
        let second = (repeats & high.gt(last)).select(float(size.lanes(), 0.0), high);
        // Bounded as integers, so that not even a NaN leaves the image.
        let last = to_uint(last);
        Self { texels: [to_uint(first.max(0.0)).min(last), to_uint(second).min(last)], share: at - low }
    }
}

/// For bilinear interpolation.
#[inline(always)]
pub fn footprint<L: Lanes>(across: &Taps<L>, down: &Taps<L>, width: Uint<L>) -> Footprint<L> {
    let ([left, right], [top, bottom]) = (across.texels, [down.texels[0] * width, down.texels[1] * width]);
    let (x, y) = (across.share, down.share);
    Footprint {
        places: [top + left, top + right, bottom + left, bottom + right],
        weights: [one_minus(x) * one_minus(y), x * one_minus(y), one_minus(x) * y, x * y],
    }
}

/// A texture in each lane.
pub struct Lookup<'a, L: Lanes> {
    textures: &'a Textures,
    numbers: Uint<L>,
    rows: Gather<'a, L, Row>,
    mask: Mask<L>,
}

impl<'a, L: Lanes> Lookup<'a, L> {
    #[inline(always)]
    pub fn new(textures: &'a Textures, numbers: Uint<L>, mask: Mask<L>) -> Self {
        Self { textures, numbers, rows: Gather::new(&textures.rows, numbers), mask }
    }

    /// From the surface's coordinates to the image's.
    #[inline(always)]
    pub fn mapping(&self, surface: &Surface<L>, [first, second]: &[Mapping<L>; 2]) -> Mapping<L> {
        let ((Vector { x: a, y: b, z: c }, d), offset) = (self.rows.group(0), self.rows.group(1).0);
        let mut own = has(self.rows.group(2).1.to_bits(), Row::SECOND_UVS).select(*second, *first);
        let projects = self.switched(SpatialRow::MAPPING);
        if projects.any() {
            own = projects.select(self.projected(self.mask.lanes(), surface), own);
        }
        let Mapping { uv: (u, v), along_u, along_v } = own;
        let scale = safe_recip(a * d - b * c);
        Mapping {
            uv: (a.mul_add(u, c.mul_add(v, offset.x)), b.mul_add(u, d.mul_add(v, offset.y))),
            along_u: (along_u * d - along_v * b) * scale,
            along_v: (along_v * a - along_u * c) * scale,
        }
    }

    /// The value on a surface, by this mapping of the image if it is no solid texture. White outside the mask.
    #[inline(always)]
    pub fn on(&self, surface: &Surface<L>, mapping: &Mapping<L>) -> Vector<L> {
        let (lanes, solid) = (self.mask.lanes(), self.switched(SpatialRow::SOLID));
        let flat = self.mask & !solid;
        let value = if flat.any() {
            self.filtered(lanes, mapping.uv, self.level(surface, mapping), flat)
        } else {
            Vector::one(lanes)
        };
        if solid.any() { solid.select(self.solid(lanes, self.site(surface).0, solid), value) } else { value }
    }

    /// In texels.
    #[inline(always)]
    pub fn size(&self) -> Square<L> {
        let (front, height) = self.rows.group(1);
        (front.z, height)
    }

    /// Of the mipmap: the coarsest whose texels fit within the surface's footprint, either way.
    #[inline(always)]
    fn level(&self, surface: &Surface<L>, Mapping { along_u, along_v, .. }: &Mapping<L>) -> Option<Uint<L>> {
        let (footprint, (width, height)) = (surface.footprint?, self.size());
        let texel = (along_u.length_squared() / (width * width)).max(along_v.length_squared() / (height * height));
        // Half of a float's exponent is the logarithm of its root.
        let level = (((footprint * footprint / texel.max(1e-30)).max(1.0).to_bits() >> 23) - 127) >> 1;
        Some(level.min(self.rows.group(4).0.y.to_bits()))
    }

    /// Of the image itself. White outside `mask`.
    #[inline(always)]
    pub fn at(&self, lanes: L, uv: Square<L>, mask: Mask<L>) -> Vector<L> {
        self.filtered(lanes, uv, None, mask)
    }

    #[inline(never)]
    #[simd]
    fn filtered(&self, lanes: L, (u, v): Square<L>, level: Option<Uint<L>>, mask: Mask<L>) -> Vector<L> {
        let ((mut width, mut height), (low, switches), (rise, images)) =
            (self.size(), self.rows.group(2), self.rows.group(3));
        let (switches, mut images) = (switches.to_bits(), images.to_bits());
        if let Some(level) = level {
            let (scale, first) = (Float::from_bits((uint(lanes, 127) - level) << 23), self.rows.group(4).0.x.to_bits());
            let smaller = ((width * scale).floor(), (height * scale).floor(), first + level - FIRST_LEVEL);
            (width, height, images) = level.lt(FIRST_LEVEL).select((width, height, images), smaller);
        }
        let nearest = has(switches, Row::NEAREST);
        let across = Taps::new(u, width, (switches >> Row::WRAP_SHIFTS[0]) & 3, nearest);
        let down = Taps::new(-v + 1.0, height, (switches >> Row::WRAP_SHIFTS[1]) & 3, nearest);
        let (footprint, srgb) = (footprint(&across, &down, to_uint(width)), has(switches, Row::SRGB));
        let (color, alpha) = lanes.texels(&self.textures.images, images, &footprint, srgb, mask);
        let channel = switches >> Row::CHANNEL_SHIFT;
        let single = channel.eq(1).select(color.x, channel.eq(2).select(color.y, channel.eq(3).select(color.z, alpha)));
        mask.select(low + rise * channel.eq(0).select(color, Vector::all(single)), Vector::one(lanes))
    }
}
