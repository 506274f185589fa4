//! Short loops that stay loops in a shader. Written out, they would make it slow to compile.

use tsuya_lanes::*;

use super::conductor::COSINE_RULE;

/// Where `wanted`, takes `start` through `step` with each number below `count`.
#[inline(always)]
pub fn fold<L: Lanes, T: Pack<L> + Copy>(count: usize, wanted: Mask<L>, start: T, step: impl Fn(T, Uint<L>) -> T) -> T {
    let mut state = (uint(wanted.lanes(), 0), start);
    wanted.lanes().repeat(
        &mut state,
        wanted,
        #[inline(always)]
        |(number, own), active| {
            (*own, *number) = active.select((step(*own, *number), *number + 1), (*own, *number));
            active & number.lt(count as u32)
        },
    );
    state.1
}

/// The same with each cosine of [`COSINE_RULE`] and its weight.
#[inline(always)]
pub fn over_cosines<L: Lanes, T: Pack<L> + Copy>(
    wanted: Mask<L>,
    start: T,
    step: impl Fn(T, Float<L>, Float<L>) -> T,
) -> T {
    let lanes = wanted.lanes();
    let mut points = [(float(lanes, 0.0), float(lanes, 0.0)); COSINE_RULE.len()];
    for (point, (cosine, weight)) in points.iter_mut().zip(COSINE_RULE) {
        *point = (float(lanes, cosine), float(lanes, weight));
    }
    fold(
        points.len(),
        wanted,
        start,
        #[inline(always)]
        |own, number| {
            let (cosine, weight) = pick(&points, number);
            step(own, cosine, weight)
        },
    )
}

/// Where `wanted`, the value for each number. Elsewhere all are `other`.
#[inline(always)]
pub fn tabulate<L: Lanes, T: Pack<L> + Copy, const N: usize>(
    wanted: Mask<L>,
    other: T,
    value: impl Fn(Float<L>) -> T,
) -> [T; N] {
    fold(
        N,
        wanted,
        [other; N],
        #[inline(always)]
        |mut values, number| {
            for place in 1..N {
                values[place - 1] = values[place];
            }
            values[N - 1] = value(to_float(number));
            values
        },
    )
}

/// Where `wanted`, the sum of each weight times the value for its number. Elsewhere 0.
#[inline(always)]
pub fn weigh<L: Lanes>(weights: &[Float<L>], wanted: Mask<L>, value: impl Fn(Uint<L>) -> Float<L>) -> Float<L> {
    fold(
        weights.len(),
        wanted,
        float(wanted.lanes(), 0.0),
        #[inline(always)]
        |sum, number| pick(weights, number).mul_add(value(number), sum),
    )
}

#[inline(always)]
fn pick<L: Lanes, T: Pack<L> + Copy>(values: &[T], number: Uint<L>) -> T {
    let mut picked = values[0];
    for (place, value) in values.iter().enumerate().skip(1) {
        picked = number.eq(place as u32).select(*value, picked);
    }
    picked
}
