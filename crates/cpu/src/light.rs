//! Light that arrives from lamps and from the sky.

use tsuya_compile::light::{Lights, Punctual};

use crate::lanes::*;
use crate::ray::FAR;

/// A shadow ray stops short by this share of its length, so that a lamp set on a wall is not hidden by the wall.
const SHORTFALL: f32 = 1e-5;

pub struct Arrival<S: Simd> {
    /// Toward the light.
    pub direction: Vector<S>,
    /// How far a shadow ray must be clear.
    pub reach: Float<S>,
    /// The radiance that a white diffuse surface facing the light would send back: irradiance over π.
    pub intensity: Vector<S>,
}

#[inline(always)]
pub fn arrival<S: Simd>(light: &Punctual, point: Vector<S>) -> Arrival<S> {
    let simd = point.simd();
    match *light {
        Punctual::Directional { toward, intensity } => Arrival {
            direction: Vector::splat(simd, toward),
            reach: float(simd, FAR),
            intensity: Vector::splat(simd, intensity),
        },
        Punctual::Point { position, intensity } => {
            let to_light = Vector::splat(simd, position) - point;
            let distance_squared = to_light.length_squared().max(1e-24);
            let distance = distance_squared.sqrt();
            let intensity = Vector::splat(simd, intensity) / distance_squared;
            Arrival { direction: to_light / distance, reach: distance * (1.0 - SHORTFALL), intensity }
        }
    }
}

/// The background's radiance in a direction.
#[inline(always)]
pub fn sky<S: Simd>(lights: &Lights, direction: Vector<S>) -> Vector<S> {
    let (bottom, rise) = (lights.sky_bottom, lights.sky_top - lights.sky_bottom);
    Vector::splat(direction.simd(), bottom).along(Vector::splat(direction.simd(), rise), direction.y.mul_add(0.5, 0.5))
}
