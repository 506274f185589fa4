//! What follows from how much of a surface a pixel covers: the filtering of textures, and the wireframe.

use tsuya_compile::material::Handle;
use tsuya_lanes::*;

use crate::Job;
use crate::instance::Placed;
use crate::shape::{locate, triangle};
use crate::surface::Surface;

/// What is left of a surface's colour in a line of the wireframe.
const INK: f32 = 0.06;
/// A line of it is this share of an outline's width.
const THINNESS: f32 = 0.6;

#[inline(always)]
pub fn matters(job: &Job) -> bool {
    job.settings.wireframe || (job.world.tables.materials.any(Handle::MAPPED) && !job.settings.is_as_in_format_1)
}

/// For the hits in `mask`, which are of camera rays with these numbers among their pixels' `samples`.
///
/// The first few average a texture over a whole pixel. Later ones take less, as together they cover it, so the blur
/// vanishes with the noise.
#[inline(never)]
#[simd]
pub fn apply<L: Lanes>(lanes: L, job: &Job, surface: &mut Surface<L>, samples: Uint<L>, mask: Mask<L>) {
    let mut pixel = uniform(lanes, job.view.pixel_size.abs().min_element());
    if !job.view.orthographic {
        pixel *= (surface.contact.point - Vector::splat(lanes, job.view.eye)).length_squared().sqrt();
    }
    surface.footprint = Some(only(pixel * ((to_float(samples) + 1.0).sqrt().recip() * 1.7).min(1.0), mask));
    let primitives = &job.world.tables.primitives;
    let Some((index, mask)) = locate(&primitives.triangles, surface.id, mask & job.settings.wireframe) else { return };
    let mut edges = triangle::edges(&primitives.triangles, index);
    if let Some(placed) = Placed::new(primitives, surface.instance, surface.moment, mask) {
        edges = [placed.world_vector(edges[0]), placed.world_vector(edges[1]), placed.world_vector(edges[2])];
    }
    // As the camera sees it, a point is a corner's weight times that corner's height away from the opposite edge.
    let (twice_area, mut is_inked) = (edges[0].cross(edges[1]).dot(surface.view).abs(), Mask::splat(lanes, false));
    let reach = pixel * uniform(lanes, 0.5 * THINNESS * job.settings.line_width());
    for (edge, weight) in edges.into_iter().zip(surface.contact.local.axes()) {
        is_inked |= (weight * twice_area).lt(reach * edge.cross(surface.view).length_squared().sqrt());
    }
    surface.tint = (mask & is_inked).select(surface.tint * INK, surface.tint);
}
