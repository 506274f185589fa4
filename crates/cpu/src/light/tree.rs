//! Walks the tree of lamps, at each fork by how much light either side may give.

use tsuya_compile::light::Lamps;
use tsuya_compile::rules::WORN;

use crate::lanes::math::{rest, saturate};
use crate::lanes::*;
use crate::warp::{self, Square};

#[derive(Clone, Copy)]
pub enum Steer<S: Simd> {
    AtRandom(Square<S>),
    ToPlaces(Uint<S>),
}

/// Never 0 where a lamp of the cluster can light the point. `normal` is zero for a point that takes light from all sides.
#[inline(always)]
fn importance<S: Simd>(
    (center, radius): (Vector<S>, Float<S>),
    (axis, spread): (Vector<S>, Float<S>),
    point: Vector<S>,
    normal: Vector<S>,
) -> Float<S> {
    let offset = center - point;
    let distance_squared = offset.length_squared().max(1e-24);
    let per_distance = distance_squared.sqrt().recip();
    let slack = radius * per_distance;
    let facing = (-axis.dot(offset)).mul_add(per_distance, spread.mul_add(slack + 1.0, slack));
    let received = normal.dot(offset).mul_add(per_distance, slack + rest(normal.length_squared()));
    saturate(facing) * saturate(received) / distance_squared.max(radius * radius)
}

/// The places that are reached, and the chances of reaching them at random.
#[inline(never)]
#[simd]
pub fn walk<S: Simd>(
    simd: S,
    lamps: &Lamps,
    point: Vector<S>,
    normal: Vector<S>,
    steer: Steer<S>,
) -> (Uint<S>, Float<S>) {
    let (mut first, mut middle, mut chance) = (uint(simd, 0), uint(simd, lamps.root_middle), float(simd, 1.0));
    let (mut draw, spare) = if let Steer::AtRandom(square) = steer { square } else { (chance, chance) };
    while middle.simd_ne(0).any_true() {
        let (forks, going) = (Gather::new(&lamps.forks, middle - 1), middle.simd_ne(0));
        let (Vector { x: low_share, y: high_share, z: low_middle }, high_middle) = forks.group(4);
        let low = importance(forks.group(0), forks.group(1), point, normal) * low_share;
        let high = importance(forks.group(2), forks.group(3), point, normal) * high_share;
        let total = (low + high).max(f32::MIN_POSITIVE);
        let (at_random, fresh) = warp::choose(draw, low / total);
        let goes_low = if let Steer::ToPlaces(places) = steer { places.simd_lt(middle) } else { at_random };
        let narrowed = going.select(chance * goes_low.select(low, high) / total, chance);
        draw = (chance.simd_ge(WORN) & narrowed.simd_lt(WORN)).select(spare, fresh);
        (first, chance) = ((going & !goes_low).select(middle, first), narrowed);
        middle = going.select(goes_low.select(low_middle, high_middle).to_bits(), middle);
    }
    (first, chance)
}
