//! Perlin's noise (2002, "Improving noise").

use tsuya_lanes::math::lerp;
use tsuya_lanes::*;
use tsuya_scene::Pattern;

/// Each entry with the next above it, so that one load serves both sides of a cell.
static PAIRS: [u32; 256] = {
    let (mut pairs, mut index) = ([0; 256], 0);
    while index < 256 {
        pairs[index] = Pattern::PERMUTATION[index] as u32 | (Pattern::PERMUTATION[(index + 1) % 256] as u32) << 8;
        index += 1;
    }
    pairs
};

/// The offset from a corner, along the one of a cube's twelve edges that its `hash` chooses.
#[inline(always)]
fn slope<L: Lanes>(hash: Uint<L>, Vector { x, y, z }: Vector<L>) -> Float<L> {
    let is_spare = (hash & 14).eq(12);
    let (first, second) = ((!has(hash, 8) | is_spare).select(x, y), (!has(hash, 12) | is_spare).select(y, z));
    Float::from_bits(first.to_bits() ^ (hash << 31)) + Float::from_bits(second.to_bits() ^ ((hash >> 1) << 31))
}

/// From about -1 to 1, and 0 at whole coordinates.
#[inline(always)]
fn noise<L: Lanes>(point: Vector<L>) -> Float<L> {
    let (cell, one) = (point.floor(), Vector::one(point.lanes()));
    let (near, cell) = (point - cell, cell - (cell * (1.0 / 256.0)).floor() * 256.0);
    let (far, fade) = (near - one, near * near * near * (near * (near * 6.0 - one * 15.0) + one * 10.0));
    let (by_x, mut sides) = (gather_words(&PAIRS, to_uint(cell.x) & 255), [near.x; 2]);
    for (side, (hash, x)) in sides.iter_mut().zip([(by_x, near.x), (by_x >> 8, far.x)]) {
        let (by_y, mut edges) = (gather_words(&PAIRS, (hash + to_uint(cell.y)) & 255), [x; 2]);
        for (edge, (hash, y)) in edges.iter_mut().zip([(by_y, near.y), (by_y >> 8, far.y)]) {
            let by_z = gather_words(&PAIRS, (hash + to_uint(cell.z)) & 255);
            *edge = lerp(slope(by_z, Vector::new(x, y, near.z)), slope(by_z >> 8, Vector::new(x, y, far.z)), fade.z);
        }
        *side = lerp(edges[0], edges[1], fade.y);
    }
    lerp(sides[0], sides[1], fade.x)
}

/// The sum of at least one octave. The step between them is not 2, so that their zeros don't line up.
#[inline(never)]
#[simd]
pub fn fractal<L: Lanes>(
    lanes: L,
    point: Vector<L>,
    (octaves, gain, is_creased): (Uint<L>, Float<L>, Mask<L>),
    mask: Mask<L>,
) -> Float<L> {
    let mut state = (point, octaves, float(lanes, 1.0), float(lanes, 0.0));
    lanes.repeat(
        &mut state,
        mask,
        #[inline(always)]
        |(point, left, strength, sum), active| {
            let value = noise(*point);
            *sum += only(*strength * is_creased.select(value.abs(), value), active);
            (*point, *left, *strength) = (*point * 1.99, *left - 1, *strength * gain);
            active & left.ne(0)
        },
    );
    state.3
}
