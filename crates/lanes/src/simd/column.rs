//! The columns that queues are made of.

use bytemuck::Zeroable;

use fearless_simd::prelude::SimdBase;

use super::{LANES, Simd, SimdLevel};
use crate::*;

/// `N` values, where `N` is a power of two, and room after them for a store that overhangs.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Column<T, const N: usize> {
    values: [T; N],
    overhang: [T; LANES],
}

impl<T: Copy, const N: usize> Column<T, N> {
    // Indices wrap or saturate instead of being checked, which keeps branches out of the hot loops.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        self.values[index % N]
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T) {
        self.values[index % N] = value;
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "a window may span both fields")]
    fn window(&self, at: usize) -> &[T; LANES] {
        // SAFETY: `repr(C)` puts N + LANES values in a row, and the window starts at N at the latest.
        unsafe { &*std::ptr::from_ref(self).cast::<T>().add(at.min(N)).cast() }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "a window may span both fields")]
    fn window_mut(&mut self, at: usize) -> &mut [T; LANES] {
        // SAFETY: as in `window`, under an exclusive borrow.
        unsafe { &mut *std::ptr::from_mut(self).cast::<T>().add(at.min(N)).cast() }
    }
}

macro_rules! lane_access {
    ($element:ty, $lanes:ident, $from_bits:path, $to_bits:path) => {
        impl<const N: usize> Column<$element, N> {
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S, at: usize) -> $lanes<S> {
                $lanes::load(simd, self.window(at))
            }

            #[inline(always)]
            pub fn store<S: Simd>(&mut self, at: usize, values: $lanes<S>) {
                *self.window_mut(at) = *values;
            }

            /// Leaves the other lanes as they are.
            #[inline(always)]
            pub fn store_where<S: Simd>(&mut self, at: usize, values: $lanes<S>, mask: Mask<S>) {
                self.store(at, mask.select(values, self.load(values.lanes(), at)));
            }

            #[inline(always)]
            pub fn gather<S: Simd>(&self, indices: Uint<S>) -> $lanes<S> {
                $from_bits(gather_words(bytemuck::cast_slice(&self.values), indices))
            }

            /// Stores the lanes of `mask` one after another, and spoils the rest of the window.
            #[inline(always)]
            pub fn pack<S: Simd>(&mut self, at: usize, values: $lanes<S>, mask: Mask<S>) {
                pack(mask.lanes(), $to_bits(values), mask, bytemuck::cast_mut(self.window_mut(at)));
            }

            /// The same for a mask that is in bits.
            #[inline(always)]
            pub fn pack_bits<S: Simd>(&mut self, at: usize, values: $lanes<S>, bits: u16) {
                if S::LEVEL == SimdLevel::Avx2 {
                    pack_halves(values.lanes(), $to_bits(values), bits, bytemuck::cast_mut(self.window_mut(at)));
                } else {
                    self.pack(at, values, Mask::from_bitmask(values.lanes(), bits.into()));
                }
            }
        }
    };
}

lane_access!(f32, Float, Float::from_bits, Float::to_bits);
lane_access!(u32, Uint, std::convert::identity, std::convert::identity);

#[inline(always)]
#[simd]
fn pack<S: Simd>(simd: S, values: Uint<S>, mask: Mask<S>, window: &mut [u32; LANES]) {
    if S::LEVEL == SimdLevel::Avx2 {
        pack_halves(simd, values, mask.to_bitmask() as u16, window);
    } else {
        values.0.compress(mask.0).store_array(window);
    }
}

/// For AVX2, where two stores that overlap cost less than joining the halves in registers.
#[inline(always)]
#[simd]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "`compress` also clears the lanes that are left"))]
fn pack_halves<S: Simd>(_: S, values: Uint<S>, bits: u16, window: &mut [u32; LANES]) {
    assert!(S::LEVEL == SimdLevel::Avx2);
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        use std::mem::transmute;
        /// For each byte, the numbers of the bits that are set.
        static SET_BITS: [[u8; 8]; 256] = {
            let (mut table, mut entry) = ([[0; 8]; 256], 0_usize);
            while entry < 256 * 8 {
                let (byte, bit) = (entry / 8, entry % 8);
                table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u8;
                entry += 1;
            }
            table
        };
        let bytes = bits.to_le_bytes();
        for (half, start) in [0, bytes[0].count_ones() as usize].into_iter().enumerate() {
            // SAFETY: the token proves AVX2, and the arrays have the sizes of its registers.
            let packed = unsafe {
                let order =
                    _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(SET_BITS[usize::from(bytes[half])])));
                let values = transmute::<[u32; LANES], [__m256i; 2]>(*values)[half];
                transmute::<__m256i, [u32; LANES / 2]>(_mm256_permutevar8x32_epi32(values, order))
            };
            window[start..][..LANES / 2].copy_from_slice(&packed);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, bits, window);
}

#[derive(Zeroable)]
pub struct Column3<const N: usize>(pub [Column<f32, N>; 3]);

impl<const N: usize> Column3<N> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> Vector<S> {
        Vector::new(self.0[0].load(simd, at), self.0[1].load(simd, at), self.0[2].load(simd, at))
    }

    /// One entry in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, index: usize) -> Vector<S> {
        Vector::splat(simd, glam::Vec3::new(self.0[0].get(index), self.0[1].get(index), self.0[2].get(index)))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: usize, vector: Vector<S>) {
        self.0[0].store(at, vector.x);
        self.0[1].store(at, vector.y);
        self.0[2].store(at, vector.z);
    }

    #[inline(always)]
    pub fn store_where<S: Simd>(&mut self, at: usize, vector: Vector<S>, mask: Mask<S>) {
        self.store(at, mask.select(vector, self.load(vector.lanes(), at)));
    }

    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, at: usize, vector: Vector<S>, mask: Mask<S>) {
        self.0[0].pack(at, vector.x, mask);
        self.0[1].pack(at, vector.y, mask);
        self.0[2].pack(at, vector.z, mask);
    }
}

/// Where each block of lanes starts in a queue of `len` entries.
#[inline(always)]
pub fn blocks(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(LANES)).map(|block| block * LANES)
}
