//! Finding the glow around a small light, by distances that are evenly spread in their angle from it (Kulla and
//! Fajardo 2012, "Importance sampling techniques for path tracing in participating media").

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use tsuya_lanes::math::{atan2, sin_cos_turns};
use tsuya_lanes::*;

use super::{Segment, phase};
use crate::warp::{self, Square};

/// A small light in a medium.
#[derive(Clone, Copy)]
pub struct Beacon {
    pub position: Vec3,
    pub radius: f32,
    /// Its intensity over 4π times the picture's mean light.
    pub strength: f32,
}

#[derive(Clone, Copy, Pack)]
pub struct Equiangular<L: Lanes> {
    /// How often it is worth choosing the distance this way.
    pub chance: Float<L>,
    /// Where along the ray the light is nearest, and how near.
    along: Float<L>,
    gap: Float<L>,
    start: Float<L>,
    sweep: Float<L>,
}

impl<L: Lanes> Equiangular<L> {
    /// About the one of the `beacons` that makes the segment glow most.
    #[inline(never)]
    #[simd]
    pub fn new(lanes: L, beacons: &[Beacon], segment: &Segment<L>, [extinction, scattering]: [Float<L>; 2]) -> Self {
        let (zero, one) = (float(lanes, 0.0), float(lanes, 1.0));
        let mut best = Self { chance: zero, along: zero, gap: one, start: zero, sweep: one };
        for beacon in beacons {
            let offset = Vector::splat(lanes, beacon.position) - segment.origin;
            let along = offset.dot(segment.direction);
            let gap = offset.across(segment.direction).length_squared().sqrt().max(beacon.radius);
            let start = atan2(-along, gap);
            let sweep = atan2(segment.length - along, gap) - start;
            let left = math::exp(-extinction * (along.max(0.0).min(segment.length) + gap));
            let glow = only(scattering * left * sweep / gap * beacon.strength, sweep.gt(0.01));
            let own = Self { chance: glow / glow.mul_add(1.5, 3.0), along, gap, start, sweep };
            best = own.chance.gt(best.chance).select(own, best);
        }
        best
    }

    #[inline(always)]
    pub fn sample(&self, draw: Float<L>) -> Float<L> {
        let (sin, cos) = sin_cos_turns(draw.mul_add(self.sweep, self.start) * (1.0 / TAU));
        (sin / cos.max(1e-6)).mul_add(self.gap, self.along).max(0.0)
    }

    /// Of choosing this way, and then this `distance`.
    #[inline(always)]
    pub fn pdf(&self, distance: Float<L>) -> Float<L> {
        let past = distance - self.along;
        self.chance * self.gap / (self.sweep * past.mul_add(past, self.gap * self.gap))
    }
}

/// A direction from the phase function with `g`, or else toward the glow around one of the `beacons`, which is as bright as
/// one over the angle from it. Returns that, the phase function there, and its ratio to the pdf of both ways together.
#[inline(never)]
#[simd]
pub fn sample_direction<L: Lanes>(
    lanes: L,
    beacons: &[Beacon],
    (point, forward): (&Vector<L>, &Vector<L>),
    [extinction, scattering, g]: [Float<L>; 3],
    (u, v): Square<L>,
) -> (Vector<L>, Float<L>, Float<L>) {
    let (mut chance, mut axis) = (float(lanes, 0.0), Vector::unit_z(lanes));
    for beacon in beacons {
        let offset = Vector::splat(lanes, beacon.position) - *point;
        let distance = offset.length_squared().sqrt().max(beacon.radius);
        let glow = scattering * math::exp(-extinction * distance) / distance * beacon.strength;
        let own = glow / glow.mul_add(2.0, 0.5) * math::one_minus(g.abs());
        (chance, axis) = own.gt(chance).select((own, offset.normalize_any()), (chance, axis));
    }
    let (is_aimed, u) = warp::choose(u, chance);
    // The angle is uniform up to a quarter turn.
    let half_sine = sin_cos_turns(u * 0.125).0;
    let aimed = warp::cone((float(lanes, 1.0), v), axis, half_sine * half_sine * 2.0);
    let direction = is_aimed.select(aimed, phase::sample(g, *forward, (u, v)).0);
    let (sine, value) =
        (direction.cross(axis).length_squared().sqrt().max(1e-5), phase::eval(g, forward.dot(direction)));
    let pdf = only(chance / (sine * (PI * PI)), is_aimed | direction.dot(axis).gt(0.0));
    (direction, value, value / value.mul_add(math::one_minus(chance), pdf))
}
