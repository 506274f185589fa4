//! Random numbers as a pure function of pixel, sample, dimension and seed.
//!
//! Each dimension is a Sobol sequence of one or two axes, shuffled and Owen-scrambled by hashes of its own
//! (Burley 2020, "Practical hash-based Owen scrambling").

pub use tsuya_compile::rules::Dimension;

use crate::lanes::*;

#[derive(Clone, Copy)]
pub struct Random<S: Simd> {
    pixel_hash: Uint<S>,
    reversed_sample: Uint<S>,
    salt: u64,
}

impl<S: Simd> Random<S> {
    /// `pixel` is any number that tells the pixels of an image apart.
    #[inline(always)]
    pub fn new(pixel: Uint<S>, sample: Uint<S>, seed: u64, bounce: u32) -> Self {
        let salt = mix(mix(seed) ^ u64::from(bounce));
        Self { pixel_hash: hash(pixel), reversed_sample: sample.reverse_bits(), salt }
    }

    /// Other numbers in every dimension, for something that comes up more than once in a bounce.
    #[inline(always)]
    pub fn again(&self, time: usize) -> Self {
        Self { salt: mix(self.salt ^ time as u64), ..*self }
    }

    /// In [0, 1).
    #[inline(always)]
    pub fn single(&self, dimension: Dimension) -> Float<S> {
        let seed = self.seed(dimension);
        to_unit(permute(self.shuffled_sample(seed), rehash(seed, 0x9e37_79b1)))
    }

    /// In [0, 1)², and well spread as a pair.
    #[inline(always)]
    pub fn pair(&self, dimension: Dimension) -> (Float<S>, Float<S>) {
        let seed = self.seed(dimension);
        let index = self.shuffled_sample(seed);
        (
            to_unit(permute(index, rehash(seed, 0x9e37_79b1))),
            to_unit(permute(second_axis(index), rehash(seed, 0x85eb_ca6b))),
        )
    }

    #[inline(always)]
    fn seed(&self, dimension: Dimension) -> Uint<S> {
        hash(self.pixel_hash ^ mix(self.salt.wrapping_add(dimension as u64)) as u32)
    }

    #[inline(always)]
    fn shuffled_sample(&self, seed: Uint<S>) -> Uint<S> {
        permute(self.reversed_sample, seed).reverse_bits()
    }
}

/// Sobol's second axis with its bits reversed. Its matrix is Pascal's triangle modulo 2, which factors into five steps.
#[inline(always)]
fn second_axis<S: Simd>(mut bits: Uint<S>) -> Uint<S> {
    bits ^= (bits >> 1) & 0x5555_5555;
    bits ^= (bits >> 2) & 0x3333_3333;
    bits ^= (bits >> 4) & 0x0f0f_0f0f;
    bits ^= (bits >> 8) & 0x00ff_00ff;
    bits ^ (bits >> 16)
}

/// Flips each bit by a hash of the bits below it: Owen's scramble on reversed bits. The constants are Vegdahl's (2021).
#[inline(always)]
fn permute<S: Simd>(mut bits: Uint<S>, seed: Uint<S>) -> Uint<S> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + seed) * ((seed >> 16) | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}

#[inline(always)]
fn to_unit<S: Simd>(reversed: Uint<S>) -> Float<S> {
    to_float(reversed.reverse_bits() >> 8) * (1.0 / (1 << 24) as f32)
}

#[inline(always)]
fn hash<S: Simd>(bits: Uint<S>) -> Uint<S> {
    rehash((bits ^ (bits >> 16)) * 0x21f0_aaad, 0x735a_2d97)
}

/// Another seed from one that is already well mixed.
#[inline(always)]
fn rehash<S: Simd>(bits: Uint<S>, odd: u32) -> Uint<S> {
    let product = (bits ^ (bits >> 15)) * odd;
    product ^ (product >> 15)
}

/// The SplitMix64 step.
#[inline(always)]
fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::level::at_every_level;

    #[test]
    fn every_aligned_run_of_samples_fills_every_grid_of_as_many_cells() {
        at_every_level!(|simd| for first in [0, 256, 1 << 19] {
            let mut points = Vec::new();
            for block in 0..16 {
                let random = Random::new(uint(simd, 77), lane_numbers(simd) + (first + 16 * block), 5, 2);
                let (u, v) = random.pair(Dimension::Direction);
                points.extend(u.to_array().into_iter().zip(v.to_array()));
            }
            for columns in (0..=8).map(|power| (1 << power) as f32) {
                let cells: HashSet<_> =
                    points.iter().map(|(u, v)| ((u * columns) as u32, (v * 256.0 / columns) as u32)).collect();
                assert_eq!(cells.len(), 256, "{columns} columns from sample {first}");
            }
        });
    }

    #[test]
    fn axes_dimensions_bounces_seeds_and_neighbours_are_independent() {
        at_every_level!(|simd| {
            let mut tables = [[0.0_f32; 256]; 5];
            for block in 0..4096 {
                let pixel = lane_numbers(simd) + 16 * block;
                let draw =
                    |pixel, seed, bounce, dimension| Random::new(pixel, uint(simd, 3), seed, bounce).pair(dimension);
                let (u, v) = draw(pixel, 0, 0, Dimension::Pixel);
                let others = [
                    v,
                    draw(pixel, 0, 0, Dimension::Lens).0,
                    draw(pixel, 0, 1, Dimension::Pixel).0,
                    draw(pixel, 1 << 32, 0, Dimension::Pixel).0,
                    draw(pixel + 1, 0, 0, Dimension::Pixel).0,
                ];
                for (table, other) in tables.iter_mut().zip(others) {
                    (0..LANES)
                        .for_each(|lane| table[(u[lane] * 16.0) as usize * 16 + (other[lane] * 16.0) as usize] += 1.0);
                }
            }
            for table in tables {
                // 255 degrees of freedom: the mean is 255 and the deviation 23.
                let chi_square: f32 = table.iter().map(|count| (count - 256.0).powi(2) / 256.0).sum();
                assert!(chi_square < 350.0, "{chi_square}");
            }
        });
    }
}
