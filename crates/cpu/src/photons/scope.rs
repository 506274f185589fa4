//! What a survey says of where photons are wanted, before any has been sent.

use glam::Vec3;
use tsuya_kernel::photon::Lattice;
use tsuya_kernel::photon::emission::Target;

use crate::context::Context;
use crate::prepass::Survey;

/// Some of the points where pilots were mirrored, and of those that the camera sees, to which a pane lets light go straight.
pub fn first_aims(survey: &Survey) -> Vec<Vec3> {
    let seen = survey.all().filter(|vertex| vertex.is_first).map(|vertex| vertex.point).step_by(survey.paths() / 128);
    survey.mirrors.iter().copied().step_by(survey.mirrors.len() / 512 + 1).chain(seen).collect()
}

/// A lattice of cells that are a pixel wide, and the suns' target. `None` if no pilot took light anywhere.
pub fn frame(context: &Context, survey: &Survey) -> Option<(Lattice, Target)> {
    let (view, seen) = (&context.job.view, || survey.all().filter(|vertex| vertex.is_first).map(|vertex| vertex.point));
    // Sides are rounded down, by this on average.
    let pixel = view.pixel_size.element_product().abs().sqrt() * std::f32::consts::SQRT_2;
    let near = quantile(seen().map(|point| point.distance(view.eye)), 0.05)?;
    let (side_per_distance, least_side) = if view.orthographic { (0.0, pixel) } else { (pixel, pixel * near) };
    let moments = if context.tables().primitives.instances.any_moves() { 8.0 } else { 1.0 };
    let lattice = Lattice {
        eye: view.eye,
        side_per_distance,
        least_side: least_side.max(1e-12),
        unit: 1.0,
        offset: Vec3::splat(0.382),
        moments,
    };
    let center = Vec3::from([0, 1, 2].map(|axis| quantile(seen().map(|point| point[axis]), 0.5).unwrap_or(0.0)));
    let distances = seen().chain(survey.mirrors.iter().copied()).map(|point| point.distance(center));
    let (radius, bounds) = (quantile(distances, 0.75)?.max(lattice.least_side), context.tracer.bounds());
    let far = (Vec3::from(bounds.min) - center).abs().max((Vec3::from(bounds.max) - center).abs()).length();
    // Rounded up to a power of two, so that an edited BVH gives the same as a fresh one.
    let far = far.log2().ceil().exp2();
    Some((lattice, Target { center, radius, reach: if far.is_finite() { far.max(radius) } else { radius } }))
}

/// The value that this `share` of all are below.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let place = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}
