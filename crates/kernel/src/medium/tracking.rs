//! Takes rays through a medium whose density varies, by tentative collisions under each block's majorant (Novák et al.
//! 2018, "Monte Carlo methods for volumetric light transport simulation").

use std::f32::consts::LN_2;

use tsuya_lanes::math::{exp_each, log2, one_minus, saturate};
use tsuya_lanes::*;

use super::field::Line;
use super::{Flight, Medium};
use crate::sampler::Stream;
use crate::spectrum::shares;
use crate::warp::{self, Square};

/// A ray that has had this many tentative collisions on one stretch is absorbed.
const MAX_COLLISIONS: u32 = 1 << 14;
/// A shadow ray with less transmittance than this plays roulette.
const ROULETTE_TRANSMITTANCE: f32 = 0.05;

/// An optical depth with the pdf exp(-depth).
#[inline(always)]
pub fn optical_depth<L: Lanes>(draw: Float<L>) -> Float<L> {
    log2(one_minus(draw)) * -LN_2
}

#[derive(Clone, Copy, Pack)]
struct Walker<L: Lanes> {
    distance: Float<L>,
    /// What is left until the next collision.
    depth: Float<L>,
    /// In its block: the density that is allowed for without collisions, and the most that there is above that.
    control: Float<L>,
    residual: Float<L>,
    /// The integral of the control so far.
    controlled: Float<L>,
}

impl<L: Lanes> Walker<L> {
    /// Goes on to the next collision, or else to `end`. `extinction` is the greatest of any channel.
    #[inline(always)]
    fn advance<const CONTROLS: bool>(&mut self, line: &Line<L>, extinction: Float<L>, end: Float<L>, mask: Mask<L>) {
        end.lanes().repeat(
            self,
            mask,
            #[inline(always)]
            |walker, active| {
                let [exit, least, greatest] = line.block(walker.distance);
                let (exit, control) = (exit.min(end), if CONTROLS { least } else { float(end.lanes(), 0.0) });
                let rate = extinction * (greatest - control);
                let room = rate * (exit - walker.distance);
                let collides = walker.depth.lt(room);
                let distance =
                    collides.select((walker.depth / rate.max(f32::MIN_POSITIVE) + walker.distance).min(exit), exit);
                let controlled = control.mul_add(distance - walker.distance, walker.controlled);
                let next =
                    Self { distance, depth: walker.depth - room, control, residual: greatest - control, controlled };
                *walker = active.select(next, *walker);
                active & !collides & distance.lt(end)
            },
        );
    }
}

/// Spectral tracking, which chooses between real and null collisions by the path's `throughput` (Kutz et al. 2017).
#[inline(never)]
#[simd]
pub fn fly<L: Lanes>(
    lanes: L,
    medium: &Medium<L>,
    line: &Line<L>,
    throughput: Vector<L>,
    ((first, choice), stream): (Square<L>, Stream<L>),
    mask: Mask<L>,
) -> Flight<L> {
    let (zero, strongest, never) = (float(lanes, 0.0), medium.extinction.max_element(), Mask::splat(lanes, false));
    let walker =
        Walker { distance: zero, depth: optical_depth(first), control: zero, residual: zero, controlled: zero };
    let mut state = (walker, (Vector::one(lanes), never), (choice, stream), uint(lanes, 0));
    lanes.repeat(
        &mut state,
        mask & line.length.gt(0.0),
        #[inline(always)]
        |(walker, outcome, (choice, stream), count), active| {
            walker.advance::<false>(line, strongest, line.length, active);
            let meets = active & walker.distance.lt(line.length);
            if !meets.any() {
                return meets;
            }
            let per_extinction =
                saturate(line.value(lanes, walker.distance, meets) / walker.residual.max(f32::MIN_POSITIVE))
                    / strongest;
            let (weight, real) = (outcome.0, medium.extinction * per_extinction);
            let chance = shares(throughput * weight).dot(real);
            let (scatters, fresh) = warp::choose(*choice, chance);
            let factor =
                scatters.select(medium.scattering * per_extinction, (Vector::one(lanes) - real).clamp(0.0, 1.0));
            let weight = weight * factor / scatters.select(chance, one_minus(chance)).max(1e-12);
            let is_spent = count.eq(MAX_COLLISIONS);
            *outcome = meets.select((weight.only(!is_spent), scatters), *outcome);
            // Those that have stopped no longer read these.
            (walker.depth, *choice, *count) = (optical_depth(stream.draw()), fresh, *count + 1);
            meets & !scatters & !is_spent
        },
    );
    let (walker, (weight, scatters), ..) = state;
    Flight { weight, scatters, distance: line.start + walker.distance }
}

/// Residual ratio tracking (Novák et al. 2014), between two distances along the line.
#[inline(never)]
#[simd]
pub fn transmittance<L: Lanes>(
    lanes: L,
    extinction: Vector<L>,
    line: &Line<L>,
    [from, to]: [Float<L>; 2],
    mut stream: Stream<L>,
    mask: Mask<L>,
) -> Vector<L> {
    let (zero, strongest) = (float(lanes, 0.0), extinction.max_element());
    let walker =
        Walker { distance: from, depth: optical_depth(stream.draw()), control: zero, residual: zero, controlled: zero };
    let mut state = (walker, Vector::one(lanes), stream, uint(lanes, 0));
    lanes.repeat(
        &mut state,
        mask & from.lt(to),
        #[inline(always)]
        |(walker, share, stream, count), active| {
            walker.advance::<true>(line, strongest, to, active);
            let meets = active & walker.distance.lt(to);
            if !meets.any() {
                return meets;
            }
            let excess = line.value(lanes, walker.distance, meets) - walker.control;
            let real = extinction * (saturate(excess / walker.residual.max(f32::MIN_POSITIVE)) / strongest);
            let dimmed =
                *share * (Vector::one(lanes) - real).clamp(0.0, 1.0) * exp_each(extinction * -walker.controlled);
            let survival = (dimmed.max_element() * (1.0 / ROULETTE_TRANSMITTANCE)).min(1.0);
            let survives = stream.draw().lt(survival) & count.lt(MAX_COLLISIONS);
            *share = meets.select((dimmed / survival.max(f32::MIN_POSITIVE)).only(survives), *share);
            (walker.depth, walker.controlled, *count) =
                (optical_depth(stream.draw()), only(walker.controlled, !meets), *count + 1);
            meets & survives
        },
    );
    state.1 * exp_each(extinction * -state.0.controlled)
}
