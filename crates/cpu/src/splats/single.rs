//! One ray among the Gaussians, a leaf of them at a time. Nothing is sorted.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::ops::Range;

use glam::{Vec3, Vec3A};
use tsuya_compile::bvh::Node;
use tsuya_compile::splats::SplatTable;
use tsuya_kernel::splat;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::{OPAQUE, walk};

pub struct Line {
    pub origin: Vec3,
    pub direction: Vec3,
    pub reach: Cell<f32>,
}

impl Line {
    fn leaves<'a>(&'a self, table: &'a SplatTable) -> impl Iterator<Item = Range<usize>> {
        let (origin, paces) = (
            Vec3A::from(self.origin),
            Vec3A::from(self.direction).recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20)),
        );
        walk(&table.root, move |node: &Node| {
            let (to_min, to_max) = ((node.bounds.min - origin) * paces, (node.bounds.max - origin) * paces);
            to_min.min(to_max).max_element().max(0.0) <= to_min.max(to_max).min_element().min(self.reach.get())
        })
    }

    /// Of the Gaussians in a `leaf`, with their distances.
    #[inline(always)]
    fn alphas<S: Simd>(&self, table: &SplatTable, frame: &Frame<S>, leaf: &Range<usize>) -> (Float<S>, Float<S>) {
        let simd = frame.z.lanes();
        let rows = Gather::new(&table.rows, lane_numbers(simd) + leaf.start as u32);
        let (alpha, distance) = splat::alpha(&rows, (Vector::splat(simd, self.origin), frame), float(simd, 0.0));
        (only(alpha, first_lanes(simd, leaf.len()) & distance.gt(0.0) & distance.lt(self.reach.get())), distance)
    }

    /// The share of light that gets through.
    #[inline(never)]
    #[simd]
    pub fn transmittance<S: Simd>(&self, simd: S, table: &SplatTable) -> f32 {
        let (frame, mut clear) = (Frame::around(Vector::splat(simd, self.direction)), 1.0);
        for leaf in self.leaves(table) {
            let alpha = self.alphas(table, &frame, &leaf).0;
            set_lanes(alpha.gt(0.0)).for_each(|lane| clear *= 1.0 - alpha[lane]);
            if clear < OPAQUE {
                return 0.0;
            }
        }
        clear
    }

    /// Each Gaussian stops the ray with the chance of its alpha (Sun et al., "Stochastic Ray Tracing of Transparent 3D
    /// Gaussians", 2025). This is the colour of the nearest that does, in sRGB.
    #[inline(never)]
    #[simd]
    pub fn sample<S: Simd>(&self, simd: S, table: &SplatTable) -> Option<Vec3> {
        let seed = rustc_hash::FxBuildHasher
            .hash_one([self.origin, self.direction].map(|own| own.to_array().map(f32::to_bits)));
        let (frame, mut random, mut nearest) =
            (Frame::around(Vector::splat(simd, self.direction)), fastrand::Rng::with_seed(seed), None);
        for leaf in self.leaves(table) {
            let (alpha, distance) = self.alphas(table, &frame, &leaf);
            for lane in set_lanes(alpha.gt(0.0)) {
                if random.f32() < alpha[lane] && distance[lane] < self.reach.get() {
                    self.reach.set(distance[lane]);
                    nearest = Some(&table.rows[leaf.start + lane]);
                }
            }
        }
        nearest.map(|row| table.color(row, self.direction))
    }
}
