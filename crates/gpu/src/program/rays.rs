//! The kernel's side of `trace.wgsl`: what that calls, and the loop that calls it.

use tsuya_compile::for_each_kind;
use tsuya_compile::material::Detail;
use tsuya_compile::primitive::{Primitive, Sphere, Table, Triangle, id};
use tsuya_kernel::body::Stack;
use tsuya_kernel::instance::Placed;
use tsuya_kernel::integrator::crossing::{self, Crossing, Onward, Shadow};
use tsuya_kernel::ray::{FAR, Hit, Ray, Traced};
use tsuya_kernel::shape::{Shape, Spheres, locate, triangle};
use tsuya_kernel::{Job, camera};
use tsuya_lanes::record::{Group, Recorder, Wgsl};
use tsuya_lanes::*;
use tsuya_scene::Method;

pub fn groups_of(ray: &Ray<Recorder>) -> [Group; 2] {
    [(ray.origin, ray.left), (ray.direction, ray.left_instance)]
        .map(|(xyz, w)| Group::of_floats(xyz, Float::from_bits(w)))
}

pub fn ray_of(groups: [Group; 2]) -> Ray<Recorder> {
    let [(origin, left), (direction, left_instance)] = groups.map(Group::floats);
    Ray { origin, direction, left: left.to_bits(), left_instance: left_instance.to_bits() }
}

/// From a group that starts with a hit's distance, primitive and instance.
pub fn traced_of(ray: Ray<Recorder>, hit: Group) -> Traced<Recorder> {
    let [distance, id, instance, _] = hit.words();
    Traced { ray, hit: Hit { distance: Float::from_bits(distance), id }, instance }
}

/// The ray in a function's parameters.
fn given_ray(recorder: Recorder) -> Ray<Recorder> {
    ray_of(["origin", "direction"].map(|name| recorder.expression(name, &[])))
}

fn trace(ray: Ray<Recorder>, reach: Float<Recorder>, takes_any: bool) -> Traced<Recorder> {
    let [origin, direction] = groups_of(&ray).map(Wgsl::node);
    traced_of(
        ray,
        reach.lanes().expression(format!("trace($0, $1, $2, {takes_any})"), &[origin, direction, reach.node()]),
    )
}

/// Traces a ray, and again for as long as `step` sends it on. A ray `from_camera` passes the floor, and before its first
/// step the backs of one-sided materials.
pub fn follow<T: Pack<Recorder> + Copy>(
    job: &Job,
    (ray, reach): (Ray<Recorder>, Float<Recorder>),
    from_camera: Mask<Recorder>,
    state: &mut T,
    mut step: impl FnMut(&Crossing<Recorder>, &mut T) -> Option<Onward<Recorder>>,
) -> Traced<Recorder> {
    let (recorder, tables) = (reach.lanes(), job.world.tables);
    let (zero, always) = (uint(recorder, 0), Mask::splat(recorder, true));
    let start = Traced { ray, hit: Hit { distance: reach, id: zero }, instance: zero };
    let mut carried = (start, (zero, zero, float(recorder, 0.0)), *state);
    recorder.repeat(&mut carried, always, |(traced, (layer, backs, behind_backs), state), _| {
        *traced = trace(traced.ray, traced.hit.distance, false);
        let on_floor = (traced.hit.id & !id::INSIDE).eq(Uint::uniform(recorder, job.world.floor()));
        traced.hit.id = (from_camera & on_floor).select(uint(recorder, id::NONE), traced.hit.id);
        if job.view.hides_hits() {
            camera::clip(&job.view, traced, from_camera);
        }

        let mask = (from_camera & layer.eq(0)).if_possible(tables.materials.any_switch(Detail::HIDES_BACK));
        let skipping = crossing::skip_back_faces(tables, &Crossing { traced: *traced, mask, layer: *backs });
        let skips = skipping.as_ref().map_or(!always, |onward| onward.mask);
        let rewound = only(*behind_backs, mask & !skips);
        *behind_backs += only(traced.hit.distance, skips);
        traced.ray.origin = traced.ray.origin.along(traced.ray.direction, -rewound);
        traced.hit.distance += rewound;

        let crossing = Crossing { traced: *traced, mask: !skips, layer: *layer };
        let crossed =
            step(&crossing, state).map(|onward| Onward { mask: onward.mask & !skips & crossing.may_go_on(), ..onward });
        (*layer, *backs) = skips.select((*layer, *backs + 1), (*layer + 1, *backs));
        skipping.into_iter().chain(crossed).fold(!always, |going, Onward { ray, reach, mask }| {
            (traced.ray, traced.hit.distance) = mask.select((ray, reach), (traced.ray, traced.hit.distance));
            going | mask
        })
    });
    *state = carried.2;
    carried.0
}

/// The same for a camera ray.
pub fn look<T: Pack<Recorder> + Copy>(
    job: &Job,
    ray: Ray<Recorder>,
    state: &mut T,
    step: impl FnMut(&Crossing<Recorder>, &mut T) -> Option<Onward<Recorder>>,
) -> Traced<Recorder> {
    let recorder = ray.left.lanes();
    follow(job, (ray, float(recorder, FAR)), Mask::splat(recorder, true), state, step)
}

/// Those that the handwritten shaders call.
pub fn functions(recorder: Recorder, job: &Job) -> String {
    let localize = "fn localize(origin: vec4u, direction: vec4u, instance: u32)";
    let test = "fn test_leaf(at: u32, first: vec4u, origin: vec4u, direction: vec4u) -> vec4u";
    let visible =
        "fn visibility(origin: vec4u, direction: vec4u, light: vec4u, reach: f32, near: vec4u, far: vec4u) -> vec4u";
    recorder.function(localize, || enter_instance(recorder, job))
        + &recorder.function(test, || test_leaf(recorder, job))
        + &recorder.function(visible, || visibility(recorder, job))
}

fn enter_instance(recorder: Recorder, job: &Job) {
    let (ray, always) = (given_ray(recorder), Mask::splat(recorder, true));
    let placed =
        Placed::new(&job.world.tables.primitives, recorder.expression("instance", &[]), ray.left_instance, always);
    let (ray, stretch) = placed.map_or((ray, float(recorder, 1.0)), |placed| placed.local_ray(&ray));
    let [origin, direction] = groups_of(&ray).map(Wgsl::node);
    recorder.statement(
        always,
        "local_origin = $0; local_direction = $1; stretch = $2",
        &[origin, direction, stretch.node()],
    );
}

/// A sphere's row, from its leaf.
struct Ball(Vector<Recorder>, Float<Recorder>);

impl Fields<Recorder> for Ball {
    fn group(&self, _: usize) -> (Vector<Recorder>, Float<Recorder>) {
        (self.0, self.1)
    }
}

fn test_leaf(recorder: Recorder, job: &Job) {
    let (primitives, mut hit) =
        (&job.world.tables.primitives, Hit { distance: float(recorder, 0.0), id: uint(recorder, id::NONE) });
    let rule = if job.settings.method == Method::Path { Spheres::WithInside } else { Spheres::WithoutInside };
    for_each_kind!(|table = primitives| hit = test_kind(recorder, table, rule, hit));
    recorder.give_back(Group::new([hit.distance.to_bits(), hit.id, hit.id, hit.id]));
}

/// Spheres and triangles lie in their leaves, as `bvh.rs` puts them.
fn test_kind<P: Shape>(recorder: Recorder, table: &Table<P>, rule: Spheres, other: Hit<Recorder>) -> Hit<Recorder> {
    let ((first, ids), ray) = (recorder.expression::<Group>("first", &[]).floats(), &given_ray(recorder));
    let ids = ids.to_bits();
    let Some((index, mask)) = locate(table, ids, Mask::splat(recorder, true)) else { return other };
    let [second, third] =
        ["bvh[at + 1u]", "bvh[at + 2u]"].map(|text| recorder.expression::<Group>(text, &[]).floats().0);
    let (hit, real) = match P::KIND {
        Sphere::KIND => P::intersect(&Ball(first, second.x), ids, ray, rule),
        Triangle::KIND => P::intersect(&triangle::Corners([first, second, third]), ids, ray, rule),
        _ => P::intersect(&P::gather(table, index), ids, ray, rule),
    };
    (mask & real).select(hit, other)
}

/// What arrives of the light along a ray.
fn visibility(recorder: Recorder, job: &Job) {
    let (mut bodies, given) =
        (Stack::of(uint(recorder, 0)), ["near", "far"].map(|name| recorder.expression::<Group>(name, &[]).words()));
    let nesting = crossing::shadow_nesting(job.world.tables);
    bodies.entries[..nesting].copy_from_slice(&given.as_flattened()[..nesting]);
    let (ray, mut state) = (
        given_ray(recorder),
        Shadow {
            light: recorder.expression::<Group>("light", &[]).floats().0,
            reach: recorder.expression("reach", &[]),
            bodies,
        },
    );
    let traced = if crossing::attenuates(job.world.tables) {
        let step = |crossing: &Crossing<_>, state: &mut _| crossing::attenuate(&job.world, crossing, state);
        follow(job, (ray, state.reach), Mask::splat(recorder, false), &mut state, step)
    } else {
        trace(ray, state.reach, true)
    };
    recorder.give_back(Group::of_floats(state.light.only(!traced.hit.found()), float(recorder, 0.0)));
}
