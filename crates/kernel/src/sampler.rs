//! Random numbers as a pure function of pixel, sample, dimension and seed.
//!
//! Each dimension is a Sobol sequence of one or two axes, shuffled and Owen-scrambled by hashes of its own
//! (Burley 2020, "Practical hash-based Owen scrambling").

use tsuya_lanes::*;

/// What a random number is for. Every depth of a path has all of them. A new one goes last, which keeps the others' noise.
#[derive(Clone, Copy)]
pub enum Dimension {
    Pixel,
    Lens,
    Direction,
    Lobe,
    Roulette,
    Lamp,
    OnLamp,
    Environment,
    /// Which part of a mix, and whether a path goes through; for each layer of a segment.
    Transparency,
    /// For each sun.
    OnSun,
    Floor,
    Time,
    Wavelength,
    /// How far a path gets in a medium, and what it does there; for each layer of a segment.
    Distance,
    /// Where a medium's own light is looked up.
    Flame,
    /// Whether a shadow ray is traced; for each source.
    Shadow,
    /// Which photon of a cell is gathered.
    Photon,
    /// Whether a path sees the floor as the backdrop.
    Sweep,
}

const DIMENSIONS: u32 = Dimension::Sweep as u32 + 1;

/// What a picture's seed comes to in each dimension, depth by depth. Lanes and GPUs are slow at mixing 64 bits.
#[derive(Clone)]
pub struct Salts(pub Vec<u32>);

impl Salts {
    pub fn new(seed: u64, max_depth: u32) -> Self {
        let at_depth = |depth: u32| {
            let salt = mix(mix(seed) ^ u64::from(depth));
            (0..DIMENSIONS).map(move |dimension| mix(salt.wrapping_add(dimension.into())) as u32)
        };
        Self((0..=max_depth).flat_map(at_depth).collect())
    }
}

/// One sample of one pixel.
#[derive(Clone, Copy)]
pub struct Place<L: Lanes> {
    pub x: Uint<L>,
    pub y: Uint<L>,
    pub sample: Uint<L>,
}

#[derive(Clone, Copy)]
pub struct Sampler<'a, L: Lanes> {
    pixel_hash: Uint<L>,
    reversed_sample: Uint<L>,
    salts: &'a [u32],
    depth: Uint<L>,
    common_depth: Option<u32>,
}

impl<'a, L: Lanes> Sampler<'a, L> {
    /// For the camera, at depth 0.
    #[inline(always)]
    pub fn new(Salts(salts): &'a Salts, Place { x, y, sample }: Place<L>) -> Self {
        let (pixel_hash, depth) = (hash((y << 16) | x), uint(x.lanes(), 0));
        Self { pixel_hash, reversed_sample: sample.reverse_bits(), salts, depth, common_depth: Some(0) }
    }

    /// For the lanes of `mask`, of which there must be some.
    #[inline(always)]
    pub fn at_depth(self, depth: Uint<L>, mask: Mask<L>) -> Self {
        Self { depth, common_depth: depth.common(mask), ..self }
    }

    /// Other numbers in every dimension, for something that comes up more than once at a depth.
    #[inline(always)]
    pub fn again(&self, time: Uint<L>) -> Self {
        Self { pixel_hash: self.pixel_hash ^ (time * 0x9e37_79b9), ..*self }
    }

    /// In [0, 1).
    #[inline(always)]
    pub fn single(&self, dimension: Dimension) -> Float<L> {
        let seed = self.seed(dimension);
        to_unit(permute(self.shuffled_sample(seed), rehash(seed, 0x9e37_79b1)))
    }

    /// In [0, 1)², and well spread as a pair.
    #[inline(always)]
    pub fn pair(&self, dimension: Dimension) -> (Float<L>, Float<L>) {
        let seed = self.seed(dimension);
        let index = match dimension {
            Dimension::Lens => sister(self.shuffled_sample(self.seed(Dimension::Pixel))),
            _ => self.shuffled_sample(seed),
        };
        scrambled(index, second_axis(index), seed)
    }

    /// A pair that is also well spread among neighbouring pixels, which leaves only noise that a blur removes. All pixels
    /// share one sequence, in a shuffled Morton order (Ahmed and Wonka 2020, "Screen-space blue-noise diffusion of Monte
    /// Carlo sampling error via hierarchical ordering of pixels"). It serves once in a path.
    #[inline(always)]
    pub fn dithered_pair(
        Salts(salts): &Salts,
        Place { x, y, sample }: Place<L>,
        dimension: Dimension,
    ) -> (Float<L>, Float<L>) {
        let seed = hash(Uint::uniform(x.lanes(), salts[dimension as usize]));
        let morton = (spaced(x) | (spaced(y) << 1)).reverse_bits();
        // Any run of rows of Pascal's matrix is invertible, so neighbours fill each other's gaps at any number of samples.
        let across = second_axis(permute(morton, seed)).reverse_bits();
        let down = second_axis(permute(morton, hash(seed))).reverse_bits();
        scrambled(sample ^ across, second_axis(sample) ^ down, seed)
    }

    #[inline(always)]
    fn seed(&self, dimension: Dimension) -> Uint<L> {
        let salt = match self.common_depth {
            Some(depth) => {
                Uint::uniform(self.depth.lanes(), self.salts[(depth * DIMENSIONS + dimension as u32) as usize])
            }
            None => salts_by_lane(self.depth.lanes(), self.salts, self.depth, dimension),
        };
        hash(self.pixel_hash ^ salt)
    }

    #[inline(always)]
    fn shuffled_sample(&self, seed: Uint<L>) -> Uint<L> {
        permute(self.reversed_sample, seed).reverse_bits()
    }
}

/// From the reversed bits of a point.
#[inline(always)]
fn scrambled<L: Lanes>(u: Uint<L>, v: Uint<L>, seed: Uint<L>) -> (Float<L>, Float<L>) {
    (to_unit(permute(u, rehash(seed, 0x9e37_79b1))), to_unit(permute(v, rehash(seed, 0x85eb_ca6b))))
}

/// The lowest 16 bits, with a zero after each.
#[inline(always)]
fn spaced<L: Lanes>(mut bits: Uint<L>) -> Uint<L> {
    bits = (bits | (bits << 8)) & 0x00ff_00ff;
    bits = (bits | (bits << 4)) & 0x0f0f_0f0f;
    bits = (bits | (bits << 2)) & 0x3333_3333;
    (bits | (bits << 1)) & 0x5555_5555
}

/// A stream of numbers that are not stratified, for a walk of any length.
#[derive(Clone, Copy, Pack)]
pub struct Stream<L: Lanes> {
    counter: Uint<L>,
}

impl<L: Lanes> Stream<L> {
    /// By the bits of a ray, which no two samples share. A shadow ray then needs no room for a seed.
    #[inline(always)]
    pub fn along(origin: Vector<L>, direction: Vector<L>) -> Self {
        let mut counter = uint(origin.lanes(), 0x6a09_e667);
        for (place, way) in origin.axes().into_iter().zip(direction.axes()) {
            counter = hash(counter ^ place.to_bits()) + way.to_bits();
        }
        Self { counter: hash(counter) }
    }

    /// Another that is independent of it.
    #[inline(always)]
    pub fn forked(self) -> Self {
        Self { counter: hash(self.counter ^ 0x3c6e_f372) }
    }

    /// In [0, 1).
    #[inline(always)]
    pub fn draw(&mut self) -> Float<L> {
        self.counter += 0x9e37_79b9;
        to_float(hash(self.counter) >> 8) * (1.0 / (1 << 24) as f32)
    }
}

#[inline(never)]
#[simd]
fn salts_by_lane<L: Lanes>(_: L, salts: &[u32], depth: Uint<L>, dimension: Dimension) -> Uint<L> {
    gather_words(salts, depth * DIMENSIONS + dimension as u32)
}

/// Sobol's second axis with its bits reversed. Its matrix is Pascal's triangle modulo 2, which factors into five steps.
#[inline(always)]
fn second_axis<L: Lanes>(mut bits: Uint<L>) -> Uint<L> {
    bits ^= (bits >> 1) & 0x5555_5555;
    bits ^= (bits >> 2) & 0x3333_3333;
    bits ^= (bits >> 4) & 0x0f0f_0f0f;
    bits ^= (bits >> 8) & 0x00ff_00ff;
    bits ^ (bits >> 16)
}

/// Another order of the samples, in which a second pair is evenly spread together with the first (Ahmed et al. 2025, "SZ
/// sequences"). It is Pascal's matrix for a generator of GF(4), on the lowest four digits.
#[inline(always)]
fn sister<L: Lanes>(mut bits: Uint<L>) -> Uint<L> {
    let (low, high) = (bits & 0x55, (bits >> 1) & 0x55);
    bits ^= ((high | ((low ^ high) << 1)) >> 2) & 0x33;
    let (low, high) = (bits & 0x55, (bits >> 1) & 0x55);
    bits ^ (((low ^ high) | (low << 1)) >> 4)
}

/// Flips each bit by a hash of the bits below it: Owen's scramble on reversed bits. The constants are Vegdahl's (2021).
#[inline(always)]
fn permute<L: Lanes>(mut bits: Uint<L>, seed: Uint<L>) -> Uint<L> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + seed) * ((seed >> 16) | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}

#[inline(always)]
fn to_unit<L: Lanes>(reversed: Uint<L>) -> Float<L> {
    to_float(reversed.reverse_bits() >> 8) * (1.0 / (1 << 24) as f32)
}

#[inline(always)]
pub(crate) fn hash<L: Lanes>(bits: Uint<L>) -> Uint<L> {
    rehash((bits ^ (bits >> 16)) * 0x21f0_aaad, 0x735a_2d97)
}

/// Another seed from one that is already well mixed.
#[inline(always)]
fn rehash<L: Lanes>(bits: Uint<L>, odd: u32) -> Uint<L> {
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

    use tsuya_lanes::simd::*;

    use super::*;

    /// `pixel` holds y above x.
    fn draw<S: Simd>(
        pixel: Uint<S>,
        sample: Uint<S>,
        seed: u64,
        depth: Uint<S>,
        dimension: Dimension,
    ) -> (Float<S>, Float<S>) {
        let (salts, place) = (Salts::new(seed, 2), Place { x: pixel & 0xffff, y: pixel >> 16, sample });
        Sampler::new(&salts, place).at_depth(depth, Mask::splat(pixel.lanes(), true)).pair(dimension)
    }

    #[test]
    fn a_lane_draws_by_its_own_depth() {
        at_every_level!(|lanes| {
            let at = |depth| draw(lane_numbers(lanes), uint(lanes, 9), 4, depth, Dimension::Lobe).0;
            let (mixed, each) = (at(lane_numbers(lanes) & 1), [0, 1].map(|depth| at(uint(lanes, depth))));
            assert!((0..LANES).all(|lane| mixed[lane] == each[lane % 2][lane] && each[0][lane] != each[1][lane]));
        });
    }

    #[test]
    fn every_aligned_run_of_samples_fills_every_grid_of_as_many_cells() {
        at_every_level!(|lanes| for first in [0, 256, 1 << 19] {
            let mut points = Vec::new();
            for block in 0..16 {
                let samples = lane_numbers(lanes) + (first + 16 * block);
                let (u, v) = draw(uint(lanes, 77), samples, 5, uint(lanes, 2), Dimension::Direction);
                points.extend((*u).into_iter().zip(*v));
            }
            for columns in (0..=8).map(|power| (1 << power) as f32) {
                let cells: HashSet<_> =
                    points.iter().map(|(u, v)| ((u * columns) as u32, (v * 256.0 / columns) as u32)).collect();
                assert_eq!(cells.len(), 256, "{columns} columns from sample {first}");
            }
        });
    }

    #[test]
    fn a_block_of_dithered_pixels_fills_all_strata_of_each_axis_with_any_number_of_samples() {
        at_every_level!(|lanes| for samples in [1, 2, 4, 16] {
            let (salts, pixel, strata) = (Salts::new(5, 2), lane_numbers(lanes), LANES * samples as usize);
            let mut filled = HashSet::new();
            for sample in 0..samples {
                let place = Place { x: (pixel & 3) + 40, y: (pixel >> 2) + 12, sample: uint(lanes, sample) };
                let (u, v) = Sampler::dithered_pair(&salts, place, Dimension::Direction);
                for (axis, draws) in [u, v].into_iter().enumerate() {
                    filled.extend((0..LANES).map(|lane| (axis, (draws[lane] * strata as f32) as u32)));
                }
            }
            assert_eq!(filled.len(), 2 * strata, "{samples} samples");
        });
    }

    #[test]
    fn the_pixel_and_the_lens_are_evenly_spread_together() {
        at_every_level!(|lanes| {
            let mut cells = HashSet::new();
            for block in 0..16 {
                let draw =
                    |dimension| draw(uint(lanes, 77), lane_numbers(lanes) + 16 * block, 5, uint(lanes, 0), dimension);
                let ((a, b), (c, d)) = (draw(Dimension::Pixel), draw(Dimension::Lens));
                cells.extend((0..LANES).map(|lane| [a, b, c, d].map(|axis| (axis[lane] * 4.0) as u32)));
            }
            assert_eq!(cells.len(), 256);
        });
    }

    #[test]
    fn axes_dimensions_depths_seeds_and_neighbours_are_independent() {
        at_every_level!(|lanes| {
            let mut tables = [[0.0_f32; 256]; 5];
            for block in 0..4096 {
                let pixel = lane_numbers(lanes) + 16 * block;
                let draw =
                    |pixel, seed, depth, dimension| draw(pixel, uint(lanes, 3), seed, uint(lanes, depth), dimension);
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
