//! Path guiding: what a pre-pass has learned of the light in each part of a scene, and how a path uses that.
//!
//! Nothing here changes a pixel's mean. It only decides which directions are tried, and how much work a path is worth
//! (after Rath et al. 2022, "EARS: efficiency-aware Russian roulette and splitting").

mod lobe;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
pub use lobe::Lobe;
use tsuya_lanes::*;

use crate::warp::Square;

/// A cell has so many lobes of its own, and all cells share up to as many more.
pub const LOBES: usize = 4;
/// Voxels along each axis.
pub const SIDE: u32 = 32;
/// Each voxel is there once for each of the six ways that a surface may face, both matte and glossy.
pub const CLASSES: u32 = 12;

/// What holds for the surfaces in some voxels. Light is per unit of a path's throughput times its albedo.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    pub mean_light: f32,
    /// Times a path's share of its pixel, how often it should go on from here, and how often be shaded.
    pub continuations: f32,
    pub branches: f32,
    /// Times the share of its pixel that a shadow ray brings, how often that should be traced.
    pub shadow_rays: f32,
    /// The chance of each own lobe, and then of each shared one. The BSDF has the rest.
    pub chances: [f32; 2 * LOBES],
    /// Centres and squared radii.
    pub lobes: [Vec4; LOBES],
}

/// A box of voxels. Points outside it count as in the nearest.
#[derive(Clone, Copy)]
pub struct Grid {
    pub corner: Vec3,
    /// Voxels per unit of length.
    pub scale: Vec3,
}

pub struct Field {
    pub grid: Grid,
    /// The number of each voxel's cell.
    pub voxels: Vec<u32>,
    pub cells: Vec<Cell>,
    /// The shared lobes, which are on spots so small and bright that no cell would find them alone.
    pub spots: Vec<Vec4>,
    /// Noise counts relative to a pixel's light plus this.
    pub dark_level: f32,
    /// Whether any cell has lobes.
    pub has_lobes: bool,
}

/// Of surfaces with these normals.
#[inline(always)]
pub fn class<L: Lanes>(normal: Vector<L>, is_glossy: bool) -> Uint<L> {
    let (lanes, size) = (normal.lanes(), normal.abs());
    let across = size.x.gt(size.z).select((normal.x, uint(lanes, 0)), (normal.z, uint(lanes, 4)));
    let (along, axis) = size.y.gt(across.0.abs()).select((normal.y, uint(lanes, 2)), across);
    axis + (along.to_bits() >> 31) + 6 * u32::from(is_glossy)
}

impl Grid {
    /// From the top: the class, and then x, y and z.
    #[inline(always)]
    pub fn voxel<L: Lanes>(&self, point: Vector<L>, class: Uint<L>) -> Uint<L> {
        let (lanes, mut voxel) = (point.lanes(), class);
        let place = (point - Vector::splat(lanes, self.corner)) * Vector::splat(lanes, self.scale);
        for place in place.clamp(0.0, SIDE as f32 - 1.0).axes() {
            voxel = (voxel << SIDE.ilog2()) + to_uint(place);
        }
        voxel
    }
}

impl Field {
    /// The numbers of the cells.
    #[inline(always)]
    pub fn locate<L: Lanes>(&self, point: Vector<L>, class: Uint<L>) -> Uint<L> {
        gather_words(&self.voxels, self.grid.voxel(point, class))
    }
}

/// The lobes of a cell, as a point sees them.
pub struct Mixture<L: Lanes> {
    lobes: [Lobe<L>; 2 * LOBES],
    chances: [Float<L>; 2 * LOBES],
    len: usize,
    /// Their sum.
    pub chance: Float<L>,
}

impl<L: Lanes> Mixture<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let zero = float(lanes, 0.0);
        Self {
            lobes: [Lobe { axis: Vector::all(zero), width: zero }; 2 * LOBES],
            chances: [zero; 2 * LOBES],
            len: 0,
            chance: zero,
        }
    }

    /// Fills it in for `mask`, and returns a direction for the draws that are below its `chance`.
    #[inline(always)]
    pub fn sample(
        &mut self,
        (field, cells): (&Field, Uint<L>),
        point: Vector<L>,
        (u, v): Square<L>,
        mask: Mask<L>,
    ) -> Vector<L> {
        let cells = Gather::new(&field.cells, cells);
        self.len = LOBES + field.spots.len();
        for (group, chances) in (1..=self.len.div_ceil(4)).zip(self.chances.as_chunks_mut().0) {
            let (Vector { x, y, z }, w) = cells.group(group);
            *chances = [only(x, mask), only(y, mask), only(z, mask), only(w, mask)];
        }
        let zero = float(u.lanes(), 0.0);
        let (mut chosen, mut sum) = ((self.lobes[0], zero, zero), zero);
        for (number, (lobe, &chance)) in self.lobes.iter_mut().zip(&self.chances).take(self.len).enumerate() {
            let row = if number < LOBES {
                cells.group(3 + number)
            } else {
                Splat(u.lanes(), &field.spots[number - LOBES]).group(0)
            };
            *lobe = Lobe::new(row, point);
            chosen = u.ge(sum).select((*lobe, sum, chance), chosen);
            sum += chance;
        }
        self.chance = sum;
        let (lobe, start, chance) = chosen;
        lobe.sample((((u - start) / chance.max(1e-9)).min(1.0), v))
    }

    /// Of choosing a lobe and then this direction.
    #[inline(never)]
    #[simd]
    pub fn pdf(&self, lanes: L, direction: Vector<L>) -> Float<L> {
        let mut sum = float(lanes, 0.0);
        for (lobe, &chance) in self.lobes.iter().zip(&self.chances).take(self.len) {
            sum = lobe.pdf(lobe.versine(direction)).mul_add(chance, sum);
        }
        sum
    }
}
