//! Reading and writing tables from lanes.

#![expect(unsafe_code, reason = "indices are clamped once for all lanes, not checked one by one")]

use std::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::f32x4;

use fearless_simd::prelude::{SimdBase, SimdCombine};

use super::{LANES, Simd};
use crate::{Fields, Float, Uint, Vector, simd};

/// Lanes on their way to being read one by one. A store that straddles two cache lines would stall those reads.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned<T>(T);

/// One row of a table for each lane. Rows are read four words at a time and transposed, which beats the gather
/// instructions where they exist.
pub struct Rows<'a, S: Simd, T> {
    simd: S,
    table: *const T,
    indices: Aligned<[u32; LANES]>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, S: Simd, T: Pod> Rows<'a, S, T> {
    /// An index past the end, as an idle lane may hold, reads the last row.
    #[inline(always)]
    pub fn new(table: &'a [T], indices: Uint<S>) -> Self {
        let last = table.len().checked_sub(1).expect("a table that is read has rows");
        let (simd, indices) = (indices.lanes(), *indices.min(last as u32));
        // Through memory, each index costs one load; left alone, the compiler extracts them with slower shuffles.
        Self { simd, table: table.as_ptr(), indices: std::hint::black_box(Aligned(indices)), borrow: PhantomData }
    }
}

impl<S: Simd, T: Pod> Fields<S> for Rows<'_, S, T> {
    #[inline(always)]
    fn group(&self, group: usize) -> (Vector<S>, Float<S>) {
        assert!((group + 1) * size_of::<[f32; 4]>() <= size_of::<T>());
        let (simd, indices) = (self.simd, &self.indices.0);
        let first = (self.table.cast::<u8>().wrapping_add(group * size_of::<[f32; 4]>()), size_of::<T>());
        // SAFETY: `new` clamped the indices to the table, and the group is within a row.
        let rows = unsafe {
            [
                four_rows(simd, first, indices, 0),
                four_rows(simd, first, indices, 1),
                four_rows(simd, first, indices, 2),
                four_rows(simd, first, indices, 3),
            ]
        };
        let [x, y, z, w] = transpose(simd, rows);
        (Vector::new(x, y, z), w)
    }
}

/// Four words of the rows of every fourth lane, from `lane` on.
///
/// # Safety
///
/// For each of `indices`, there must be sixteen bytes to read that many strides after `first`.
#[inline(always)]
#[simd]
unsafe fn four_rows<S: Simd>(
    simd: S,
    (first, stride): (*const u8, usize),
    indices: &[u32; LANES],
    lane: usize,
) -> Float<S> {
    let mut rows = [f32x4::splat(simd.token(), 0.0); 4];
    for (block, row) in rows.iter_mut().enumerate() {
        let offset = indices[lane % 4 + 4 * block] as usize * stride;
        // SAFETY: the caller vouches for the place, and any bits are a valid `f32`.
        *row = f32x4::load_array(simd.token(), unsafe { first.add(offset).cast::<[f32; 4]>().read_unaligned() });
    }
    Float(rows[0].combine(rows[1]).combine(rows[2].combine(rows[3])), simd)
}

/// Writes each lane as a row of two groups.
#[inline(always)]
pub fn store_rows<S: Simd>(rows: &mut [[f32; 8]], groups: [(Vector<S>, Float<S>); 2]) {
    for (group, (Vector { x, y, z }, w)) in groups.into_iter().enumerate() {
        let transposed = transpose(w.lanes(), [x, y, z, w]);
        for (lane, row) in rows[..LANES].iter_mut().enumerate() {
            row[4 * group..][..4].copy_from_slice(&transposed[lane % 4][lane / 4 * 4..][..4]);
        }
    }
}

/// Adds each lane to the row that it names. An index past the end names the last row.
#[inline(always)]
pub fn add_to_rows<S: Simd>(rows: &mut [[f32; 4]], indices: Uint<S>, (Vector { x, y, z }, w): (Vector<S>, Float<S>)) {
    let (simd, [a, b, c, d]) = (w.lanes(), transpose(w.lanes(), [x, y, z, w]));
    let (indices, values) = (Rows::new(rows, indices).indices, std::hint::black_box(Aligned([*a, *b, *c, *d])));
    for (lane, index) in indices.0.into_iter().enumerate() {
        // SAFETY: `Rows::new` clamped the index to the table.
        let row = unsafe { rows.get_unchecked_mut(index as usize) };
        (f32x4::load_array_ref(simd.token(), row)
            + f32x4::from_slice(simd.token(), &values.0[lane % 4][lane / 4 * 4..][..4]))
        .store_array(row);
    }
}

/// Four by four within each 128 bits, which is the cheap kind of shuffle at every level.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [Float<S>; 4]) -> [Float<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_within_blocks(simd, a, c), zip_within_blocks(simd, b, d));
    let ((x, y), (z, w)) = (zip_within_blocks(simd, ac_low, bd_low), zip_within_blocks(simd, ac_high, bd_high));
    [x, y, z, w]
}

#[inline(always)]
#[simd]
fn zip_within_blocks<S: Simd>(simd: S, a: Float<S>, b: Float<S>) -> (Float<S>, Float<S>) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        use std::mem::transmute;
        let (a, b) = (*a, *b);
        if S::LEVEL == super::SimdLevel::Avx512 {
            // SAFETY: the token proves AVX-512, and the arrays have the size of its registers.
            return unsafe {
                let [a, b] = transmute::<[[f32; LANES]; 2], [__m512; 2]>([a, b]);
                let zipped = [_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b)];
                let [low, high] = transmute::<[__m512; 2], [[f32; LANES]; 2]>(zipped);
                (Float::load(simd, &low), Float::load(simd, &high))
            };
        }
        if S::LEVEL == super::SimdLevel::Avx2 {
            // SAFETY: the token proves AVX2, and the arrays have the size of two of its registers.
            return unsafe {
                let [a, b] = transmute::<[[f32; LANES]; 2], [[__m256; 2]; 2]>([a, b]);
                let low = [_mm256_unpacklo_ps(a[0], b[0]), _mm256_unpacklo_ps(a[1], b[1])];
                let high = [_mm256_unpackhi_ps(a[0], b[0]), _mm256_unpackhi_ps(a[1], b[1])];
                let [low, high] = transmute::<[[__m256; 2]; 2], [[f32; LANES]; 2]>([low, high]);
                (Float::load(simd, &low), Float::load(simd, &high))
            };
        }
    }
    let (mut low, mut high) = (a, b);
    for block in [0, 4, 8, 12] {
        let (a, b) =
            (f32x4::from_slice(simd.token(), &a[block..][..4]), f32x4::from_slice(simd.token(), &b[block..][..4]));
        a.zip_low(b).store_slice(&mut low.0.as_mut_slice()[block..][..4]);
        a.zip_high(b).store_slice(&mut high.0.as_mut_slice()[block..][..4]);
    }
    (low, high)
}

/// An index past the end reads the last word.
#[inline(always)]
pub fn words<S: Simd>(table: &[u32], indices: Uint<S>) -> Uint<S> {
    #[cfg(target_arch = "x86_64")]
    if S::LEVEL == super::SimdLevel::Avx512 && (1..=LANES).contains(&table.len()) {
        use std::arch::x86_64::*;
        use std::mem::transmute;
        let (present, places) = (u16::MAX >> (LANES - table.len()), *indices.min(table.len() as u32 - 1));
        // SAFETY: the token proves AVX-512, the mask keeps the load within the table, and the arrays fill a register.
        let words = unsafe {
            let register = _mm512_maskz_loadu_epi32(present, table.as_ptr().cast());
            let places = transmute::<[u32; LANES], __m512i>(places);
            transmute::<__m512i, [u32; LANES]>(_mm512_permutexvar_epi32(places, register))
        };
        return Uint::load(indices.lanes(), &words);
    }
    let rows = Rows::new(table, indices);
    let mut words = [0; LANES];
    for (word, index) in words.iter_mut().zip(rows.indices.0) {
        // SAFETY: `Rows::new` clamped the index to the table.
        *word = unsafe { *table.get_unchecked(index as usize) };
    }
    Uint::load(rows.simd, &words)
}

/// Asks for `bytes` from `address` on to be brought into the cache.
#[inline(always)]
pub fn prefetch(address: *const u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..bytes.div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: a prefetch reads nothing and never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.wrapping_add(64 * line).cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (address, bytes);
}
