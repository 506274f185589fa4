//! Looks up textures. Lanes find their texels together; each then reads its own image, at that image's depth.

use glam::Vec3;
use tsuya_compile::texture::{Row, Textures};
use tsuya_scene::{Image, Wrap};

use crate::lanes::math::safe_recip;
use crate::lanes::*;
use crate::shape::Mapping;
use crate::warp::Square;

/// Two neighbouring texels along an axis, and the second one's weight.
pub struct Taps<S: Simd> {
    texels: [Uint<S>; 2],
    share: Float<S>,
}

impl<S: Simd> Taps<S> {
    /// `place` is 0 at the first texel's outer edge and 1 at the last one's. `wrap` holds a [`Wrap`].
    #[inline(always)]
    pub fn new(place: Float<S>, size: Float<S>, wrap: Uint<S>, nearest: Mask<S>) -> Self {
        let (repeats, last) = (wrap.simd_eq(Wrap::Repeat as u32), size - 1.0);
        let mirrored = ((place * 0.5 + 0.5).floor() * 2.0 - place).abs();
        let place = repeats.select(place - place.floor(), wrap.simd_eq(Wrap::Mirror as u32).select(mirrored, place));
        let at = place.max(0.0).min(1.0) * size;
        let at = nearest.select(at.floor().min(last), at - 0.5);
        let (low, high) = (at.floor(), at.floor() + 1.0);
        let first = (repeats & low.simd_lt(0.0)).select(last, low);
        let second = (repeats & high.simd_gt(last)).select(float(size.token(), 0.0), high);
        // Bounded as integers, so that not even a NaN leaves the image.
        let last = to_uint(last);
        Self { texels: [to_uint(first.max(0.0)).min(last), to_uint(second).min(last)], share: at - low }
    }
}

/// The four texels about a point in each lane, with their weights.
#[repr(align(64))]
pub struct Footprint {
    places: [[u32; LANES]; 4],
    weights: [[f32; LANES]; 4],
}

impl Footprint {
    #[inline(always)]
    pub fn new<S: Simd>(across: &Taps<S>, down: &Taps<S>, width: Uint<S>) -> Self {
        let ([left, right], [top, bottom]) = (across.texels, [down.texels[0] * width, down.texels[1] * width]);
        let (x, y) = (across.share, down.share);
        Self {
            places: [*(top + left), *(top + right), *(bottom + left), *(bottom + right)],
            weights: [*((-x + 1.0) * (-y + 1.0)), *(x * (-y + 1.0)), *((-x + 1.0) * y), *(x * y)],
        }
    }

    /// Lets the cache misses of all lanes overlap. Bytes are what large textures nearly always hold.
    #[inline(always)]
    fn prefetch(&self, lane: usize, image: &Image) {
        if let tsuya_scene::Texels::Bytes(bytes) = &image.texels {
            for tap in [0, 2] {
                prefetch(bytes.as_ptr().wrapping_add(self.places[tap][lane % LANES] as usize * image.channels), 1);
            }
        }
    }

    /// One channel of an image of floats, in all lanes at once.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S, floats: &[f32], channel: usize, channels: usize) -> Float<S> {
        let (words, mut sum) = (bytemuck::cast_slice(&floats[channel..]), float(simd, 0.0));
        for (places, weights) in self.places.iter().zip(&self.weights) {
            let texels = Float::from_bits(gather_words(words, Uint::load_array_ref(simd, places) * channels as u32));
            sum += texels * Float::load_array_ref(simd, weights);
        }
        sum
    }

    /// Not inlined, so that its many branches exist once and not at every level.
    #[inline(never)]
    pub fn read(&self, lane: usize, image: &Image, srgb: bool) -> glam::Vec4 {
        image.blend([0, 1, 2, 3].map(|tap| (self.places[tap][lane % LANES], self.weights[tap][lane % LANES])), srgb)
    }
}

/// Colours that are found lane by lane.
#[repr(align(64))]
pub struct Texels([[f32; LANES]; 3]);

impl Texels {
    pub const BLACK: Self = Self([[0.0; LANES]; 3]);

    #[inline(always)]
    pub fn set(&mut self, lane: usize, color: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = color.into();
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::new(
            Float::load_array(simd, self.0[0]),
            Float::load_array(simd, self.0[1]),
            Float::load_array(simd, self.0[2]),
        )
    }
}

/// A texture in each lane.
pub struct Lookup<'a, S: Simd> {
    textures: &'a Textures,
    rows: Gather<'a, S, Row>,
    mask: Mask<S>,
}

impl<'a, S: Simd> Lookup<'a, S> {
    #[inline(always)]
    pub fn new(textures: &'a Textures, numbers: Uint<S>, mask: Mask<S>) -> Self {
        Self { textures, rows: Gather::new(&textures.rows, numbers), mask }
    }

    /// From the surface's coordinates to the image's.
    #[inline(always)]
    pub fn mapping(&self, [first, second]: &[Mapping<S>; 2]) -> Mapping<S> {
        let ((Vector { x: a, y: b, z: c }, d), offset) = (self.rows.group(0), self.rows.group(1).0);
        let Mapping { uv: (u, v), along_u, along_v } =
            Mapping::select(has(self.rows.group(2).1.to_bits(), Row::SECOND_UVS), *second, *first);
        let scale = safe_recip(a * d - b * c);
        Mapping {
            uv: (a.mul_add(u, c.mul_add(v, offset.x)), b.mul_add(u, d.mul_add(v, offset.y))),
            along_u: (along_u * d - along_v * b) * scale,
            along_v: (along_v * a - along_u * c) * scale,
        }
    }

    /// In texels.
    #[inline(always)]
    pub fn size(&self) -> Square<S> {
        let (front, height) = self.rows.group(1);
        (front.z, height)
    }

    /// White outside the mask.
    #[inline(never)]
    #[simd]
    pub fn at(&self, simd: S, (u, v): Square<S>) -> Vector<S> {
        let ((width, height), (low, switches), (rise, images)) = (self.size(), self.rows.group(2), self.rows.group(3));
        let (switches, images) = (switches.to_bits(), images.to_bits());
        let nearest = has(switches, Row::NEAREST);
        let across = Taps::new(u, width, (switches >> Row::WRAP_SHIFTS[0]) & 3, nearest);
        let down = Taps::new(-v + 1.0, height, (switches >> Row::WRAP_SHIFTS[1]) & 3, nearest);
        let (footprint, mut texels) = (Footprint::new(&across, &down, to_uint(width)), Texels::BLACK);
        for lane in set_lanes(self.mask) {
            footprint.prefetch(lane, &self.textures.images[images[lane] as usize]);
        }
        for lane in set_lanes(self.mask) {
            let texel =
                footprint.read(lane, &self.textures.images[images[lane] as usize], switches[lane] & Row::SRGB != 0);
            texels.set(lane, Row::pick(switches[lane], texel));
        }
        Vector::select(self.mask, low + rise * texels.load(simd), Vector::one(simd))
    }
}
