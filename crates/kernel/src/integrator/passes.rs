//! The passes: what camera rays meet, beside its colour.

use tsuya_compile::Tables;
use tsuya_compile::material::{Kind, Slot};
use tsuya_lanes::*;
use tsuya_scene::Method;

use crate::camera::{self, Placement};
use crate::inputs::Inputs;
use crate::light::emission;
use crate::ray::Traced;
use crate::surface::{self, Surface};
use crate::{Job, transparency};

/// Of the samples of the filtered passes.
pub fn placement(job: &Job) -> Placement {
    if job.settings.method == Method::Phong { Placement::CenterFirst } else { Placement::Random }
}

/// The distance and z of rays that `travelled` before their origins.
#[inline(always)]
pub fn depths<L: Lanes>(job: &Job, traced: &Traced<L>, travelled: Float<L>) -> [Float<L>; 2] {
    let (lanes, distance) = (travelled.lanes(), camera::distance(&job.view, traced, travelled));
    let z = distance * traced.ray.direction.dot(Vector::splat(lanes, job.view.forward));
    // Chosen as bits, since a shader's compiler may assume that every float is finite.
    let infinity = uint(lanes, f32::INFINITY.to_bits());
    let (distance, z) = traced.hit.found().select((distance.to_bits(), z.to_bits()), (infinity, infinity));
    [Float::from_bits(distance), Float::from_bits(z)]
}

#[inline(always)]
pub fn id<L: Lanes>(job: &Job, traced: &Traced<L>) -> Float<L> {
    to_float(surface::objects(&job.world.tables.primitives, traced))
}

/// The points that were hit, whose x is infinite for a miss.
#[inline(always)]
pub fn position<L: Lanes>(traced: &Traced<L>) -> [Float<L>; 3] {
    let (found, distance) = (traced.hit.found(), traced.hit.distance);
    let Vector { x, y, z } = traced.ray.origin.along(traced.ray.direction, only(distance, found));
    let infinity = uint(distance.lanes(), f32::INFINITY.to_bits());
    [Float::from_bits(found.select(x.to_bits(), infinity)), y, z]
}

/// The unit normal in the world and in the camera's frame, which is zero for a miss. Where the smooth one turns away
/// from the eye, it is the facet's.
#[inline(never)]
#[simd]
pub fn normals<L: Lanes>(lanes: L, job: &Job, traced: &Traced<L>) -> [[Float<L>; 3]; 2] {
    let (mask, view) = (traced.hit.found(), &job.view);
    let surface = Surface::new(lanes, job.world.tables, traced, uint(lanes, 0), mask);
    let faces_eye = surface.smooth_normal.dot(surface.view).gt(0.0);
    let normal = faces_eye.select(surface.smooth_normal, surface.contact.normal).only(mask);
    let (right, down) = (normal.dot(Vector::splat(lanes, view.right)), normal.dot(Vector::splat(lanes, view.down)));
    [[normal.x, normal.y, normal.z], [right, down, normal.dot(Vector::splat(lanes, view.forward))]]
}

/// The shading normal and the albedo, which are zero for a miss.
#[inline(never)]
#[simd]
pub fn filtered<L: Lanes>(lanes: L, tables: &Tables, traced: &Traced<L>) -> (Vector<L>, Vector<L>) {
    let (mask, mut sums) = (traced.hit.found(), (Vector::zero(lanes), Vector::zero(lanes)));
    let handles = surface::materials(&tables.primitives, traced, mask);
    transparency::for_parts(
        &Inputs::new(tables, &Surface::new(lanes, tables, traced, handles, mask), handles, mask),
        &mut sums,
        #[inline(always)]
        |sums, part, share| {
            *sums =
                (sums.0 + (part.normal().0 * share).only(part.mask), sums.1 + (albedo(part) * share).only(part.mask));
        },
    );
    sums
}

/// A material that reflects nothing shows the colour that it emits.
#[inline(always)]
fn albedo<L: Lanes>(inputs: &Inputs<L>) -> Vector<L> {
    let emitted = emission::emitted(inputs.lanes(), &inputs.within(inputs.of_kind(Kind::None)), inputs.mask);
    inputs.of_kind(Kind::None).select(emitted.clamp(0.0, 1.0), inputs.color(Slot::Color))
}
