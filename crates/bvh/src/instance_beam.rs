//! Walks a block of neighbouring rays through the top level as a beam, and on through each prototype as another.

use tsuya_compile::primitive::{Instances, id};

use crate::beam::{self, BUDGET, Beam};
use crate::instances::{LocalHit, Within, local_reach};
use crate::rays::Rays;
use crate::stack::Stack;
use crate::top_level::TopLevel;
use crate::wide::{LEAF, Subtree};
use tsuya_kernel::instance::Placed;
use tsuya_kernel::ray::{Hit, Ray};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// [`beam::trace`] in a prototype.
pub type TracePrototype<'a, S> = dyn FnMut(&Subtree, &Ray<S>, &mut Hit<S>) -> bool + 'a;

/// Improves the hits of the full block at `at`, and returns whether they are final.
#[inline(never)]
#[simd]
pub fn trace<S: Simd>(
    simd: S,
    (top, table): (&TopLevel, &Instances),
    (rays, at): (&mut Rays, usize),
    (within, stack): (&mut Within, &mut Stack),
    trace_prototype: &mut TracePrototype<S>,
) -> bool {
    let ray = rays.ray(simd, at);
    let beam = Beam::around(simd, [ray.origin; 2], [ray.direction; 2], top.bounds);
    let (mut child, mut size, mut tests, mut reach) = (0, 0, 0, rays.distance.load(simd, at).reduce_max());
    while tests < BUDGET && Stack::has_room(size) {
        if child & LEAF == 0 {
            beam.visit_node(simd, &top.nodes[child as usize], reach, (stack, &mut size));
            tests += 1;
        } else {
            let [instance, _] = top.leaf(child);
            let (local, stretch) = Placed::all(table, uint(simd, instance), ray.left_instance).local_ray(&ray);
            let mut hit =
                Hit { distance: local_reach(rays.distance.load(simd, at), stretch), id: uint(simd, id::NONE) };
            let is_final = trace_prototype(top.prototype_of(&table[instance as usize]), &local, &mut hit);
            keep_nearer(table, (rays, at), within, (hit, stretch, instance));
            if !is_final {
                return false;
            }
            reach = rays.distance.load(simd, at).reduce_max();
            tests += 4;
        }
        let Some(next) = beam::next_within(simd, (stack, &mut size), reach) else { return true };
        child = next;
    }
    false
}

#[inline(always)]
fn keep_nearer<S: Simd>(
    table: &Instances,
    (rays, at): (&mut Rays, usize),
    within: &mut Within,
    (hit, stretch, instance): (Hit<S>, Float<S>, u32),
) {
    let (distance, best) = (hit.distance / stretch, rays.distance.load(stretch.lanes(), at));
    let (nearer, tied) = (hit.found() & distance.lt(best), hit.found() & distance.eq(best));
    rays.distance.store_where(at, distance, nearer);
    rays.id.store_where(at, hit.id, nearer);
    rays.instance.store_where(at, uint(stretch.lanes(), instance), nearer);
    within.local_distances.store_where(at, hit.distance, nearer);
    for lane in set_lanes(tied) {
        let hit = LocalHit { distance: hit.distance[lane], stretch: stretch[lane], id: hit.id[lane], instance };
        within.keep_nearer(table, rays, at + lane, hit);
    }
}
