//! What the steps tell an observer, from which `explain` is written.

use tsuya_lanes::*;

use crate::bsdf::phong::Reflection;
use crate::bsdf::{BsdfSample, Phong};
use crate::inputs::Inputs;
use crate::light::LightSample;

#[derive(Clone, Copy)]
pub enum Emitter<L: Lanes> {
    Background,
    /// With the disks of suns, where a path runs into one.
    Ambient,
    /// The surface that was hit.
    Surface,
    /// These three are by their places in their tables.
    Sun(Uint<L>),
    Point(Uint<L>),
    Lamp(Uint<L>),
}

pub enum Event<'a, L: Lanes> {
    /// With the shading normal. It begins a step, as does a miss.
    Hit(&'a Inputs<'a, L>, Vector<L>),
    /// With the direction.
    Miss(Vector<L>),
    /// The path's direction, a point in a medium, and the entry of that. It begins a step too.
    InMedium(Vector<L>, Vector<L>, Uint<L>),
    /// Light of the medium that the next step leads through.
    Glow(Vector<L>),
    /// And of the splats.
    Splats(Vector<L>),
    /// Light that needs no shadow ray.
    Light(Emitter<L>, Vector<L>),
    /// The light of a photon, with the code of its emitter.
    Caustic(Uint<L>, Vector<L>),
    /// What the ray caster shades with.
    Look(&'a Phong<L>),
    LightSample {
        emitter: Emitter<L>,
        sample: &'a LightSample<L>,
        light: Vector<L>,
        /// The lanes whose shadow rays the sink is given next. `None` if the light needs none.
        tested: Option<Mask<L>>,
        /// Under the ray caster, the terms of Phong's formula and the share of them that reaches the camera.
        terms: Option<(&'a Reflection<L>, Vector<L>)>,
    },
    /// The path goes straight through.
    Passes {
        weight: Vector<L>,
        throughput: Vector<L>,
    },
    Scatters {
        sample: &'a BsdfSample<L>,
        throughput: Vector<L>,
        through: Mask<L>,
        trapped: Mask<L>,
        alive: Mask<L>,
    },
}
