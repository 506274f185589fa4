//! How much of a ray a Gaussian stops, and how splats lie over what is behind them.

use glam::Vec3;
use tsuya_compile::splats::MIN_ALPHA;
use tsuya_lanes::math::{exp, one_minus, pow};
use tsuya_lanes::*;
use tsuya_scene::color::linear_to_srgb;

use crate::Job;
use crate::integrator::{Event, Sink, Sum};

/// In square pixels. Splats are fitted with this added to their variance on the screen.
pub const DILATION: f32 = 0.3;
const MAX_ALPHA: f32 = 0.99;

/// The alpha where it is densest along each ray, and how far on its centre is. The rays run along the `frame`'s z. The
/// Gaussian is flattened across them, and blurred by a `variance` (Zwicker et al., "EWA Splatting", 2002).
#[inline(always)]
pub fn alpha<L: Lanes>(
    row: &impl Fields<L>,
    (origin, frame): (Vector<L>, &Frame<L>),
    variance: Float<L>,
) -> (Float<L>, Float<L>) {
    let ((center, opacity), (own, _), (mixed, _)) = (row.group(0), row.group(1), row.group(2));
    let (offset, mut spread) = (frame.local(center - origin), [frame.x, frame.y]);
    for axis in &mut spread {
        let (next, last) = (Vector::new(axis.y, axis.z, axis.x), Vector::new(axis.z, axis.x, axis.y));
        *axis = own * *axis + mixed * next + Vector::new(mixed.z, mixed.x, mixed.y) * last;
    }
    // A needle's determinant would be lost in rounding.
    let variance = (own.x + own.y + own.z).mul_add(1e-6, variance);
    let (xx, xy, yy) = (spread[0].dot(frame.x) + variance, spread[0].dot(frame.y), spread[1].dot(frame.y) + variance);
    // The squared distance, by Cholesky's factors. It stays within range at any scale.
    let slope = xy / xx;
    let rest = offset.y - slope * offset.x;
    let squared = offset.x * offset.x / xx + rest * rest / (yy - slope * xy).max(variance);
    let alpha = (opacity * exp(squared * -0.5)).min(MAX_ALPHA);
    (only(alpha, alpha.ge(MIN_ALPHA) & squared.lt(16.0)), offset.z)
}

#[inline(always)]
fn linear<L: Lanes>(encoded: Vector<L>) -> Vector<L> {
    let mut channels = encoded.clamp(0.0, 1.0).axes();
    for own in &mut channels {
        *own = own.gt(0.04045).select(pow((*own + 0.055) / 1.055, float(own.lanes(), 2.4)), *own / 12.92);
    }
    Vector::new(channels[0], channels[1], channels[2])
}

/// What lies along some rays.
#[derive(Clone, Copy)]
pub struct Blend<L: Lanes> {
    /// In sRGB, which is where splats are blended as they are fitted. It is multiplied by their alpha.
    pub color: Vector<L>,
    /// One less that alpha.
    pub clear: Float<L>,
}

impl<L: Lanes> Blend<L> {
    /// The colour in linear light, multiplied by its alpha.
    #[inline(always)]
    pub fn light(&self) -> Vector<L> {
        let alpha = one_minus(self.clear);
        linear(self.color / alpha.max(1e-6)) * alpha
    }

    /// Its light, and how much of a plain `backdrop` must be added for the two to be blended in sRGB too.
    #[inline(always)]
    fn over(&self, backdrop: Vec3) -> (Vector<L>, Float<L>) {
        let lanes = self.clear.lanes();
        let whole = linear(self.color.along(Vector::splat(lanes, backdrop.map(linear_to_srgb)), self.clear));
        let room = whole * Vector::splat(lanes, backdrop.max(Vec3::splat(1e-6)).recip());
        let clear = self.clear.min(room.x).min(room.y).min(room.z);
        let clear = if backdrop == Vec3::ZERO { self.clear } else { clear };
        (whole.along(Vector::splat(lanes, backdrop), -clear).max(Vector::zero(lanes)), clear)
    }
}

/// Adds what camera rays see of splats, and dims their `throughput`. Those that have `missed` all surfaces show the backdrop next.
#[inline(always)]
pub fn show<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    (slots, throughput): (Uint<L>, &mut Vector<L>),
    blend: &Blend<L>,
    missed: Mask<L>,
) {
    let (lights, mask, zero) = (&job.world.tables.lights, blend.clear.lt(1.0), float(slots.lanes(), 0.0));
    let sky = (lights.environment.is_none() && lights.sky_bottom == lights.sky_top).then_some(lights.sky_top);
    let mut own = (blend.light(), blend.clear);
    if let Some(backdrop) = lights.backdrop.or(sky).filter(|own| !lights.transparent && own.max_element() <= 1.0) {
        own = missed.select(blend.over(backdrop), own);
    }
    let light = *throughput * own.0;
    add(sink, slots, light, mask);
    if job.spares_unlit() {
        sink.add(Sum::Backdrop, slots, (light, zero), mask);
    } else if job.settings.denoises() {
        sink.add(Sum::Albedo, slots, (light, zero), mask);
    }
    *throughput = mask.select(*throughput * own.1, *throughput);
}

#[inline(always)]
pub fn add<L: Lanes>(sink: &mut impl Sink<L>, slots: Uint<L>, light: Vector<L>, mask: Mask<L>) {
    sink.add_light(slots, light, mask);
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Splats(light));
    }
}
