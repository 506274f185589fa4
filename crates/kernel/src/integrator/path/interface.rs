//! What going through a surface does to a path beside the BSDF: its bodies, its wavelength and its radiance.

use tsuya_compile::material::{Detail, Materials};
use tsuya_lanes::*;

use super::PathState;
use crate::body::{self, Meeting};
use crate::bsdf::Surroundings;
use crate::inputs::Inputs;
use crate::ray::Hit;
use crate::sampler::{Dimension, Sampler};
use crate::spectrum;

pub struct Interface<L: Lanes> {
    pub meeting: Meeting<L>,
    pub surroundings: Surroundings<L>,
    /// For a path that goes through: its wavelength, and what multiplies its throughput if that is new.
    pub wavelength: Float<L>,
    pub tint: Vector<L>,
}

impl<L: Lanes> Interface<L> {
    #[inline(always)]
    pub fn is_needed(materials: &Materials) -> bool {
        materials.bodies.nesting > 0 || materials.any_switch(Detail::DISPERSES)
    }

    #[inline(never)]
    #[simd]
    pub fn new(lanes: L, inputs: &Inputs<L>, state: &PathState<L>, sampler: &Sampler<L>) -> Self {
        let (materials, hit) = (inputs.materials, Hit { distance: float(lanes, 0.0), id: inputs.surface.id });
        let meeting = Meeting::new(lanes, materials, &state.bodies, inputs.handles, &hit);
        let Vector { x: ior, y: dispersion, .. } = body::rows(&materials.bodies, meeting.around).group(3).0;
        let (mut wavelength, mut tint) = (state.wavelength, Vector::one(lanes));
        let disperses = inputs.switched(Detail::DISPERSES)
            | dispersion.ne(0.0).if_possible(materials.any_switch(Detail::DISPERSES));
        let is_new = disperses & wavelength.eq(0.0);
        if is_new.any() {
            let chosen = spectrum::sample(state.throughput, sampler.single(Dimension::Wavelength));
            (wavelength, tint) = is_new.select(chosen, (wavelength, tint));
        }
        let shift = spectrum::shift(wavelength);
        Self {
            meeting,
            surroundings: Surroundings { ior: dispersion.mul_add(shift, ior).max(0.01), shift },
            wavelength,
            tint,
        }
    }
}
