//! Finds the bodies that camera rays start in, by a walk to their origins from a point that is in none.

use glam::Vec3;
use tsuya_compile::Tables;
use tsuya_compile::material::Handle;
use tsuya_lanes::*;

use crate::body::{Meeting, Skin, Stack};
use crate::inputs::flagged;
use crate::integrator::crossing::{Crossing, Onward};
use crate::motion;
use crate::ray::Ray;
use crate::surface::Surface;

/// The ray from [`Job::outside`](crate::Job::outside) to the origin of a camera ray, and its reach.
#[inline(always)]
pub fn approach<L: Lanes>(tables: &Tables, outside: Vec3, camera: &Ray<L>) -> (Ray<L>, Float<L>) {
    let origin = Vector::splat(camera.left.lanes(), outside);
    let (direction, left_instance) =
        ((camera.origin - origin).normalize_any(), motion::moment(&tables.primitives.instances, camera.left_instance));
    (Ray { left_instance, ..Ray::free(origin, direction) }, (camera.origin - origin).dot(direction))
}

/// A step of that walk, which goes through everything. It minds the surfaces with one of these `switches`.
#[inline(always)]
pub fn locate<L: Lanes>(
    (tables, switches): (&Tables, u32),
    crossing: &Crossing<L>,
    (stack, reach): &mut (Stack<L>, Float<L>),
) -> Option<Onward<L>> {
    let (lanes, materials, hit) = (reach.lanes(), &tables.materials, &crossing.traced.hit);
    let (mask, handles) = (crossing.mask & hit.found(), crossing.materials(tables).0);
    if !mask.any() {
        return None;
    }
    let counts =
        mask & flagged(materials, handles, Handle::BODY) & has(Skin::new(materials, handles, hit).switches, switches);
    *stack = counts.select(Meeting::new(lanes, materials, stack, handles, hit).beyond, *stack);
    *reach = mask.select((*reach - hit.distance).max(0.0), *reach);
    Some(Onward {
        ray: Surface::new(lanes, tables, &crossing.traced, uint(lanes, 0), mask).pass(),
        reach: *reach,
        mask,
    })
}
