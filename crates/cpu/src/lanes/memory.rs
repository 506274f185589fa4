//! Reading and writing tables from lanes.

#![expect(unsafe_code, reason = "indices are clamped once for all lanes, not checked one by one")]

use std::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::f32x4;

use super::*;

/// Lanes on their way to being read one by one. A store that straddles two cache lines would stall those reads.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned<T>(T);

/// One row of a table for each lane. Rows are read four words at a time and transposed, which beats the gather
/// instructions where they exist.
pub struct Gather<'a, S: Simd, T> {
    simd: S,
    table: *const T,
    indices: Aligned<[u32; LANES]>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, S: Simd, T: Pod> Gather<'a, S, T> {
    /// An index past the end, as an idle lane may hold, reads the last row.
    #[inline(always)]
    pub fn new(table: &'a [T], indices: Uint<S>) -> Self {
        let last = table.len().checked_sub(1).expect("a table that is read has rows");
        let (simd, indices) = (indices.token(), indices.min(last as u32).to_array());
        // Through memory, each index costs one load; left alone, the compiler extracts them with slower shuffles.
        Self { simd, table: table.as_ptr(), indices: std::hint::black_box(Aligned(indices)), borrow: PhantomData }
    }

    #[inline(always)]
    fn words(&self, lane: usize, group: usize) -> f32x4<S> {
        assert!((group + 1) * size_of::<[f32; 4]>() <= size_of::<T>());
        // SAFETY: `new` clamped the index to the table, the group is within a row, and any bits are a valid `f32`.
        let words =
            unsafe { self.table.add(self.indices.0[lane] as usize).cast::<[f32; 4]>().add(group).read_unaligned() };
        f32x4::load_array(self.simd, words)
    }

    #[inline(always)]
    fn four_rows(&self, lane: usize, group: usize) -> Float<S> {
        let low = self.words(lane, group).combine(self.words(lane + 4, group));
        low.combine(self.words(lane + 8, group).combine(self.words(lane + 12, group)))
    }

    /// Words `4 group` to `4 group + 3` of each row.
    #[inline(always)]
    pub fn group(&self, group: usize) -> (Vector<S>, Float<S>) {
        let (a, b) = (self.four_rows(0, group), self.four_rows(1, group));
        let [x, y, z, w] = transpose(self.simd, [a, b, self.four_rows(2, group), self.four_rows(3, group)]);
        (Vector::new(x, y, z), w)
    }
}

/// Writes each lane as a row of two groups.
#[inline(always)]
pub fn store_rows<S: Simd>(rows: &mut [[f32; 8]], groups: [(Vector<S>, Float<S>); 2]) {
    for (group, (Vector { x, y, z }, w)) in groups.into_iter().enumerate() {
        let transposed = transpose(w.token(), [x, y, z, w]);
        for (lane, row) in rows[..LANES].iter_mut().enumerate() {
            row[4 * group..][..4].copy_from_slice(&transposed[lane % 4].as_slice()[lane / 4 * 4..][..4]);
        }
    }
}

/// Adds each lane to the row that it names. An index past the end names the last row.
#[inline(always)]
pub fn add_to_rows<S: Simd>(rows: &mut [[f32; 4]], indices: Uint<S>, (Vector { x, y, z }, w): (Vector<S>, Float<S>)) {
    let (simd, [a, b, c, d]) = (w.token(), transpose(w.token(), [x, y, z, w]));
    let (indices, values) = (Gather::new(rows, indices).indices, std::hint::black_box(Aligned([*a, *b, *c, *d])));
    for (lane, index) in indices.0.into_iter().enumerate() {
        // SAFETY: `Gather::new` clamped the index to the table.
        let row = unsafe { rows.get_unchecked_mut(index as usize) };
        (f32x4::load_array_ref(simd, row) + f32x4::from_slice(simd, &values.0[lane % 4][lane / 4 * 4..][..4]))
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
fn zip_within_blocks<S: Simd>(simd: S, a: Float<S>, b: Float<S>) -> (Float<S>, Float<S>) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        use std::mem::transmute;
        let (a, b) = (a.to_array(), b.to_array());
        if simd.level().as_avx512().is_some() {
            // SAFETY: the token proves AVX-512, and the arrays have the size of its registers.
            return unsafe {
                let [a, b] = transmute::<[[f32; LANES]; 2], [__m512; 2]>([a, b]);
                let zipped = [_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b)];
                let [low, high] = transmute::<[__m512; 2], [[f32; LANES]; 2]>(zipped);
                (Float::load_array(simd, low), Float::load_array(simd, high))
            };
        }
    }
    let (mut low, mut high) = (a, b);
    for block in [0, 4, 8, 12] {
        let (a, b) = (
            f32x4::from_slice(simd, &a.as_slice()[block..][..4]),
            f32x4::from_slice(simd, &b.as_slice()[block..][..4]),
        );
        a.zip_low(b).store_slice(&mut low.as_mut_slice()[block..][..4]);
        a.zip_high(b).store_slice(&mut high.as_mut_slice()[block..][..4]);
    }
    (low, high)
}

/// One word of a table for each lane. An index past the end reads the last word.
#[inline(always)]
pub fn gather_words<S: Simd>(table: &[u32], indices: Uint<S>) -> Uint<S> {
    let rows = Gather::new(table, indices);
    let mut words = [0; LANES];
    for (word, index) in words.iter_mut().zip(rows.indices.0) {
        // SAFETY: `Gather::new` clamped the index to the table.
        *word = unsafe { *table.get_unchecked(index as usize) };
    }
    Uint::load_array(rows.simd, words)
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
