//! Sixteen values at a time: one AVX-512 register, two of AVX2, or four of SSE2 or NEON.
//!
//! The width is the same at every level, so queues and tree nodes have one layout. Code that handles lanes must be
//! `#[inline(always)]` or `#[simd]`, closures included; otherwise it is compiled without the level's instructions.

mod column;
pub mod math;
mod memory;
mod vector;

pub use column::{Column, Column3, blocks};
pub use fearless_simd::prelude::*;
pub use fearless_simd_macros::simd;
pub use memory::{Gather, add_to_rows, gather_words, prefetch, store_rows};
pub use vector::{Frame, Vector};

pub const LANES: usize = 16;

pub type Float<S> = fearless_simd::f32x16<S>;
pub type Uint<S> = fearless_simd::u32x16<S>;
pub type Int<S> = fearless_simd::i32x16<S>;
pub type Mask<S> = fearless_simd::mask32x16<S>;

#[inline(always)]
pub fn float<S: Simd>(simd: S, value: f32) -> Float<S> {
    Float::splat(simd, value)
}

#[inline(always)]
pub fn uint<S: Simd>(simd: S, value: u32) -> Uint<S> {
    Uint::splat(simd, value)
}

/// Zero where `mask` is not set.
#[inline(always)]
pub fn only<S: Simd>(value: Float<S>, mask: Mask<S>) -> Float<S> {
    mask.select(value, float(value.token(), 0.0))
}

#[inline(always)]
pub fn select_mask<S: Simd>(mask: Mask<S>, chosen: Mask<S>, other: Mask<S>) -> Mask<S> {
    (mask & chosen) | (!mask & other)
}

/// Where any of `bits` is set.
#[inline(always)]
pub fn has<S: Simd>(words: Uint<S>, bits: u32) -> Mask<S> {
    (words & bits).simd_ne(0)
}

/// Toward zero, for values from 0 to below 2³¹.
#[inline(always)]
pub fn to_uint<S: Simd>(value: Float<S>) -> Uint<S> {
    value.to_int::<Int<S>>().cast_unsigned()
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> Uint<S> {
    Uint::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    lane_numbers(simd).cast_signed().simd_lt(count as i32)
}

#[inline(always)]
pub fn count<S: Simd>(mask: Mask<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// For values below 2³¹, which convert in one instruction at every level.
#[inline(always)]
pub fn to_float<S: Simd>(value: Uint<S>) -> Float<S> {
    value.cast_signed().to_float()
}

/// The numbers of the lanes that are set.
#[inline(always)]
pub fn set_lanes<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask() as u32)
}

#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
