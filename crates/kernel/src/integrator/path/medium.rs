//! The absorbing bodies that paths go through. A medium is the handle of its body's material, or 0 for none.

use tsuya_compile::material::{Detail, Handle, Slot};
use tsuya_lanes::math::exp;
use tsuya_lanes::*;

use crate::inputs::Inputs;

/// The medium that a path has come through. From behind, a body's own surface says so.
#[inline(always)]
pub fn before<L: Lanes>(inputs: &Inputs<L>, carried: Uint<L>) -> Uint<L> {
    (inputs.flagged(Handle::ABSORBS) & !inputs.surface.contact.front).select(inputs.handles, carried)
}

/// The medium that a path is in once it has gone through the surface.
#[inline(always)]
pub fn beyond<L: Lanes>(inputs: &Inputs<L>, here: Uint<L>) -> Uint<L> {
    let enters = inputs.flagged(Handle::ABSORBS) & inputs.surface.contact.front;
    inputs.switched(Detail::THIN).select(here, enters.select(inputs.handles, uint(inputs.lanes(), 0)))
}

/// Beer's law.
#[inline(never)]
#[simd]
pub fn transmittance<L: Lanes>(lanes: L, inputs: &Inputs<L>, medium: Uint<L>, distance: Float<L>) -> Vector<L> {
    let depth = Inputs { handles: medium, ..*inputs }.get(Slot::Absorption) * -distance;
    medium.ne(0).select(Vector::new(exp(depth.x), exp(depth.y), exp(depth.z)), Vector::one(lanes))
}
