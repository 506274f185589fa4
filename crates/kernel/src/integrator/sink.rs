//! Where the integrator's steps put what they find.

use tsuya_lanes::*;

use super::path::PathState;
use super::{Event, Report};
use crate::body::Stack;
use crate::ray::Ray;
use crate::sampler::Place;

/// What each sample sums, in four numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Sum {
    Color,
    /// The background that was seen directly or through glass, and in w how much of it.
    Backdrop,
    /// The floor's shadow, and in w how often the path chose at random what to see.
    Marks,
    /// With the albedo, the denoiser's guides.
    Normal,
    Albedo,
}

impl Sum {
    pub const COUNT: usize = Self::Albedo as usize + 1;
}

#[derive(Clone, Copy)]
pub struct ShadowRay<'a, L: Lanes> {
    pub ray: Ray<L>,
    /// How far it must be clear.
    pub reach: Float<L>,
    pub light: Vector<L>,
    /// Those that it starts in, if it may meet their surfaces.
    pub bodies: Option<&'a Stack<L>>,
}

/// A device's side of the steps. A *slot* is its number for one sample of one pixel.
pub trait Sink<L: Lanes> {
    fn place(&self, slots: Uint<L>) -> Place<L>;

    fn add(&mut self, sum: Sum, slots: Uint<L>, value: (Vector<L>, Float<L>), mask: Mask<L>);

    /// Adds as much of the light as arrives, now or later.
    fn add_if_visible(&mut self, sum: Sum, slots: Uint<L>, shadow: &ShadowRay<L>, mask: Mask<L>);

    /// Takes the paths that live on, to be traced along `ray`.
    fn extend(&mut self, ray: &Ray<L>, state: &PathState<L>, mask: Mask<L>);

    #[inline(always)]
    fn add_light(&mut self, slots: Uint<L>, light: Vector<L>, mask: Mask<L>) {
        self.add(Sum::Color, slots, (light, float(slots.lanes(), 0.0)), mask);
    }

    /// The same, but not before the shadow rays that are waiting.
    #[inline(always)]
    fn add_light_in_turn(&mut self, slots: Uint<L>, light: Vector<L>, mask: Mask<L>) {
        self.add_light(slots, light, mask);
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        false
    }

    /// Called only if it `is_observed`.
    fn observe(&mut self, _slots: Uint<L>, _mask: Mask<L>, _event: Event<L>) {}

    /// Called only in a job with a guiding field, or with another purpose than a picture.
    fn report(&mut self, _slots: Uint<L>, _mask: Mask<L>, _report: &Report<L>) {}
}

/// Gives the denoiser a sample's guides.
#[inline(never)]
#[simd]
pub(super) fn guide<L: Lanes>(
    lanes: L,
    sink: &mut impl Sink<L>,
    slots: Uint<L>,
    (normal, albedo): (Vector<L>, Vector<L>),
    mask: Mask<L>,
) {
    // Even black reflects a little, and the denoiser divides by this.
    let (albedo, zero) = (albedo.clamp(0.0, 1.0) + Vector::all(float(lanes, 0.06)), float(lanes, 0.0));
    sink.add(Sum::Normal, slots, (normal, zero), mask);
    sink.add(Sum::Albedo, slots, (albedo, zero), mask);
}

/// Tells the denoiser that paths chose at random what to see before they gave their guides.
#[inline(never)]
#[simd]
pub(super) fn soften<L: Lanes>(lanes: L, sink: &mut impl Sink<L>, slots: Uint<L>, mask: Mask<L>) {
    if mask.any() {
        sink.add(Sum::Marks, slots, (Vector::zero(lanes), float(lanes, 1.0)), mask);
    }
}
