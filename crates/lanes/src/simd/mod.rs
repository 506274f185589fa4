//! Sixteen lanes at a time: one AVX-512 register, two of AVX2, or four of SSE2 or NEON.
//!
//! The width is the same at every level, so queues and BVH nodes have one layout. Here is also what only the CPU can
//! do: look at single lanes, and move values between them.

mod column;
mod level;
mod memory;
mod ops;
mod texels;

use std::ops::Deref;

pub use column::{Column, Column3, blocks};
use fearless_simd::prelude::{SimdBase, SimdInt, SimdMask};
use fearless_simd::{f32x16, mask32x16, u32x16};
pub use level::SimdLevel;
#[doc(hidden)]
pub use level::tokens;
pub use memory::{add_to_rows, prefetch, store_rows};

use crate::{Float, Lanes, Mask, Uint, Vector, simd};
pub use crate::{at_every_level, with_level};

pub const LANES: usize = 16;

/// The token of a SIMD level, which proves that this CPU has it.
pub trait Simd:
    Lanes<Float = f32x16<Self::Token>, Uint = u32x16<Self::Token>, Mask = mask32x16<Self::Token>, Counter = usize>
{
    const LEVEL: SimdLevel;
    type Token: fearless_simd::Simd;

    fn token(self) -> Self::Token;

    fn level(self) -> SimdLevel {
        Self::LEVEL
    }
}

macro_rules! arrays {
    ($($type:ident, $raw:ident, $element:ty;)+) => {$(
        impl<S: Simd> $type<S> {
            #[inline(always)]
            pub fn load(simd: S, values: &[$element; LANES]) -> Self {
                Self($raw::load_array_ref(simd.token(), values), simd)
            }

            /// From the start of `values`.
            #[inline(always)]
            pub fn from_slice(simd: S, values: &[$element]) -> Self {
                Self::load(simd, values.first_chunk().expect("there is a value for each lane"))
            }

            #[inline(always)]
            pub fn store_slice(self, values: &mut [$element]) {
                *values.first_chunk_mut().expect("there is room for each lane") = *self;
            }
        }

        impl<S: Simd> Deref for $type<S> {
            type Target = [$element; LANES];

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                self.0.as_array()
            }
        }
    )+};
}

arrays! {
    Float, f32x16, f32;
    Uint, u32x16, u32;
}

/// Methods that are optimised once and then inlined, which compiles much sooner than the other way around.
macro_rules! across_lanes {
    ($type:ident: $($(#[$doc:meta])* $name:ident($own:ident $(, $argument:ident: $with:ty)*) -> $result:ty $body:block)+) => {
        impl<S: Simd> $type<S> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(self $(, $argument: $with)*) -> $result {
                #[inline(always)]
                #[simd]
                fn run<S: Simd>(_: S, $own: $type<S> $(, $argument: $with)*) -> $result $body
                run(self.1, self $(, $argument)*)
            }
        )+}
    };
}

across_lanes! { Float:
    reduce_min(own) -> f32 { own.0.reduce_min() }
    reduce_max(own) -> f32 { own.0.reduce_max() }
}

// Signed comparisons are the cheap ones before AVX-512.
across_lanes! { Uint:
    reduce_min_signed(own) -> u32 { own.0.cast_signed().reduce_min() as u32 }
    min_signed(own, other: Uint<S>) -> Uint<S> {
        Uint(own.0.cast_signed().min(other.0.cast_signed()).cast_unsigned(), own.1)
    }
    max_signed(own, other: Uint<S>) -> Uint<S> {
        Uint(own.0.cast_signed().max(other.0.cast_signed()).cast_unsigned(), own.1)
    }
    lt_signed(own, other: Uint<S>) -> Mask<S> { Mask(own.0.cast_signed().simd_lt(other.0.cast_signed()), own.1) }
    /// Deals its first lanes out to those of `mask`.
    expand(own, mask: Mask<S>) -> Uint<S> { Uint(own.0.expand(mask.0), own.1) }
}

across_lanes! { Mask:
    to_bitmask(own) -> u32 { own.0.to_bitmask() as u32 }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    #[simd]
    pub fn from_bitmask(simd: S, bits: u32) -> Self {
        Self(mask32x16::from_bitmask(simd.token(), bits.into()), simd)
    }

    pub fn lane(self, lane: usize) -> bool {
        self.to_bitmask() >> lane & 1 == 1
    }
}

impl<S: Simd> Vector<S> {
    pub fn lane(&self, lane: usize) -> glam::Vec3 {
        glam::Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> Uint<S> {
    Uint::load(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    lane_numbers(simd).lt_signed(crate::uint(simd, count as u32))
}

#[inline(always)]
pub fn count<S: Simd>(mask: Mask<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// The numbers of the lanes that are set.
#[inline(always)]
pub fn set_lanes<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask())
}

#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
