//! A field along rays: its values, and bounds on them block by block.

use tsuya_compile::body::Fields as Table;
use tsuya_compile::material::Materials;
use tsuya_lanes::math::{lerp, safe_recip};
use tsuya_lanes::*;
use tsuya_scene::{CellType, Grid};

use super::Segment;
use crate::motion::{self, Affine};
use crate::texture::Lookup;

/// In blocks: a ray looks this far ahead for the block that it is in. A block's bounds hold further out than that.
const NUDGE: f32 = 1e-3;

/// The part of each ray that is within its field. Distances along it are the world's, from its start.
pub struct Line<'a, L: Lanes> {
    materials: &'a Materials,
    /// How far along the ray it starts.
    pub start: Float<L>,
    pub length: Float<L>,
    pub greatest: Float<L>,
    /// In a grid's unit cube, or the coordinates that a texture takes.
    origin: Vector<L>,
    direction: Vector<L>,
    size: Vector<L>,
    grids: Uint<L>,
    textures: Uint<L>,
    strength: Float<L>,
    blocks: Blocks<L>,
}

/// The same line among the blocks.
struct Blocks<L: Lanes> {
    origin: Vector<L>,
    direction: Vector<L>,
    per_direction: Vector<L>,
    /// From a block's least corner to the planes that the line leaves it by, less the origin.
    ahead: Vector<L>,
    nudge: Float<L>,
    last: Vector<L>,
    first_range: Uint<L>,
}

#[inline(always)]
fn recip_each<L: Lanes>(Vector { x, y, z }: Vector<L>) -> Vector<L> {
    Vector::new(safe_recip(x), safe_recip(y), safe_recip(z))
}

impl<'a, L: Lanes> Line<'a, L> {
    #[inline(never)]
    #[simd]
    pub fn new(lanes: L, materials: &'a Materials, numbers: Uint<L>, segment: &Segment<L>) -> Self {
        let (table, zero, one) = (&materials.bodies.fields, Vector::zero(lanes), Vector::one(lanes));
        let rows = Gather::new(&table.rows, numbers);
        let still = Affine::load(&rows);
        let (mut origin, mut direction) = (still.point(segment.origin), still.linear.local(segment.direction));
        if !table.keys.is_empty() {
            let track = rows.group(3).0;
            let pose = motion::pose(lanes, &table.keys, track, segment.time);
            let inverse = pose.linear.inverse();
            let moved = (inverse.local(segment.origin - pose.translation), inverse.local(segment.direction));
            (origin, direction) = track.y.gt(0.0).select(moved, (origin, direction));
        }
        let ((size, grids), (extent, first_range), others) = (rows.group(4), rows.group(5), rows.group(6).0);
        let (per_direction, is_grid) = (recip_each(direction), grids.to_bits().ne(0));
        let (low, high) = (-origin * per_direction, (one - origin) * per_direction);
        let start = only(low.min(high).max_element().max(0.0).min(segment.length), is_grid);
        let end = is_grid.select((-(-low.max(high)).max_element()).min(segment.length), segment.length);
        let origin = origin.along(direction, start);
        let (from, way) = (origin * extent, direction * extent);
        let per_way = recip_each(way);
        let rises =
            Vector::new(only(one.x, per_way.x.gt(0.0)), only(one.x, per_way.y.gt(0.0)), only(one.x, per_way.z.gt(0.0)));
        let blocks = Blocks {
            origin: from,
            direction: way,
            per_direction: per_way,
            ahead: rises - from,
            nudge: float(lanes, NUDGE) / way.abs().max_element().max(1e-24),
            last: (-(-extent).floor() - one).max(zero),
            first_range: first_range.to_bits(),
        };
        let (grids, textures, strength, greatest) = (grids.to_bits(), others.x.to_bits(), others.y, others.z);
        Self {
            materials,
            start,
            length: (end - start).max(0.0),
            greatest,
            origin,
            direction,
            size,
            grids,
            textures,
            strength,
            blocks,
        }
    }

    /// Where the block at `distance` ends, and the least and the greatest that the field may be within it.
    #[inline(always)]
    pub fn block(&self, distance: Float<L>) -> [Float<L>; 3] {
        let (Blocks { origin, direction, per_direction, ahead, nudge, last, first_range }, table) =
            (&self.blocks, self.table());
        let block = origin.along(*direction, distance + *nudge).floor();
        let end = (-(-(block + *ahead) * *per_direction).max_element()).max(distance + *nudge);
        let Vector { x, y, z } = block.max(Vector::zero(distance.lanes())).min(*last);
        let range =
            gather_words(&table.ranges, *first_range + to_uint(z.mul_add(last.y + 1.0, y).mul_add(last.x + 1.0, x)));
        [end, Float::from_bits(range << 16), Float::from_bits(range & 0xffff_0000)]
    }

    #[inline(always)]
    fn table(&self) -> &'a Table {
        &self.materials.bodies.fields
    }

    #[inline(never)]
    #[simd]
    pub fn value(&self, lanes: L, distance: Float<L>, mask: Mask<L>) -> Float<L> {
        let (point, mut value) = (self.origin.along(self.direction, distance), self.strength);
        for (number, grid) in (1..).zip(&self.table().grids) {
            let own = mask & self.grids.eq(number);
            if own.any() {
                value = own.select(interpolate(grid, (point * self.size).only(own), self.size), value);
            }
        }
        let textured = mask & self.textures.ne(0).if_possible(self.table().has_textures);
        if textured.any() {
            let lookup = Lookup::new(&self.materials.textures, self.textures, textured);
            value = textured.select(self.strength * lookup.solid(lanes, point, textured).x, value);
        }
        value
    }
}

/// Trilinearly. `point` is in cells, from the grid's corner.
#[inline(always)]
fn interpolate<L: Lanes>(grid: &Grid, point: Vector<L>, size: Vector<L>) -> Float<L> {
    let (lanes, one) = (point.lanes(), Vector::one(point.lanes()));
    let place = (point - one * 0.5).max(Vector::zero(lanes)).min(size - one);
    let (low, share, width) = (place.floor(), place - place.floor(), to_uint(size.x));
    let step = (size - one - low).min(one);
    let first = (to_uint(low.z) * to_uint(size.y) + to_uint(low.y)) * width + to_uint(low.x);
    let (right, up, back) = (to_uint(step.x), to_uint(step.y) * width, to_uint(step.z) * width * to_uint(size.y));
    let mut edges = [share.x; 4];
    for (edge, index) in edges.iter_mut().zip([first, first + up, first + back, first + back + up]) {
        *edge = lerp(cell(grid, index), cell(grid, index + right), share.x);
    }
    lerp(lerp(edges[0], edges[1], share.y), lerp(edges[2], edges[3], share.y), share.z)
}

#[inline(always)]
fn cell<L: Lanes>(grid: &Grid, index: Uint<L>) -> Float<L> {
    let shift = (4 / grid.cell_type().bytes()).ilog2();
    let word = gather_words(grid.words(), index >> shift);
    if grid.cell_type() == CellType::Float {
        return Float::from_bits(word);
    }
    let half = has(index, shift).select(word >> 16, word & 0xffff);
    match grid.cell_type() {
        CellType::Byte => to_float(has(index, 1).select(half >> 8, half & 0xff)),
        // Its sign is never set but on zero.
        CellType::Half => has(half, 0x7c00)
            .select(Float::from_bits((half << 13) + (112 << 23)), to_float(half & 0x3ff) * 0.5_f32.powi(24)),
        _ => to_float(half),
    }
}
