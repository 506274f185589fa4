//! Walks the light tree, at each fork by how much light either side may give.

use tsuya_compile::light::Lamps;

use crate::warp::{self, Square};
use tsuya_lanes::math::{one_minus, saturate};
use tsuya_lanes::*;

/// After choices with a lower probability than this, a draw has too few bits left for more.
const MIN_REUSED_PMF: f32 = 1.0 / 2048.0;

#[derive(Clone, Copy)]
pub enum Steer<L: Lanes> {
    AtRandom(Square<L>),
    ToPlaces(Uint<L>),
}

/// Never 0 where a lamp of the cluster can light the point. `normal` is zero for a point that takes light from all sides.
#[inline(always)]
fn importance<L: Lanes>(
    (center, radius): (Vector<L>, Float<L>),
    (axis, spread): (Vector<L>, Float<L>),
    point: Vector<L>,
    normal: Vector<L>,
) -> Float<L> {
    let offset = center - point;
    let distance_squared = offset.length_squared().max(1e-24);
    let per_distance = distance_squared.sqrt().recip();
    let slack = radius * per_distance;
    let facing = (-axis.dot(offset)).mul_add(per_distance, spread.mul_add(slack + 1.0, slack));
    let received = normal.dot(offset).mul_add(per_distance, slack + one_minus(normal.length_squared()));
    saturate(facing) * saturate(received) / distance_squared.max(radius * radius)
}

/// The places that are reached, and the chances of reaching them at random.
#[inline(never)]
#[simd]
pub fn walk<L: Lanes>(
    lanes: L,
    lamps: &Lamps,
    point: Vector<L>,
    normal: Vector<L>,
    steer: Steer<L>,
) -> (Uint<L>, Float<L>) {
    let (middle, one) = (Uint::uniform(lanes, lamps.root_middle), float(lanes, 1.0));
    let (draw, spare) = if let Steer::AtRandom(square) = steer { square } else { (one, one) };
    let mut state = (uint(lanes, 0), middle, one, draw);
    lanes.repeat(
        &mut state,
        middle.ne(0),
        #[inline(always)]
        |(first, middle, pmf, draw), going| {
            let forks = Gather::new(&lamps.forks, *middle - 1);
            let (Vector { x: low_share, y: high_share, z: low_middle }, high_middle) = forks.group(4);
            let low = importance(forks.group(0), forks.group(1), point, normal) * low_share;
            let high = importance(forks.group(2), forks.group(3), point, normal) * high_share;
            let total = (low + high).max(f32::MIN_POSITIVE);
            let (at_random, fresh) = warp::choose(*draw, low / total);
            let goes_low = if let Steer::ToPlaces(places) = steer { places.lt(*middle) } else { at_random };
            let narrowed = going.select(*pmf * goes_low.select(low, high) / total, *pmf);
            *draw = (pmf.ge(MIN_REUSED_PMF) & narrowed.lt(MIN_REUSED_PMF)).select(spare, fresh);
            (*first, *pmf) = ((going & !goes_low).select(*middle, *first), narrowed);
            *middle = going.select(goes_low.select(low_middle.to_bits(), high_middle.to_bits()), *middle);
            middle.ne(0)
        },
    );
    (state.0, state.2)
}
