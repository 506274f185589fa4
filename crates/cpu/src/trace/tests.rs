//! Holds every route through a tree to brute force, on seeded random scenes.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Vec3};
use tsuya_compile::Tables;
use tsuya_scene::object::placement;
use tsuya_scene::{Material, Mesh, Particles, Scene, Shape as Solid};

use super::*;
use crate::instance::Placed;
use crate::level::at_every_level;
use crate::ray::{FAR, Hit, Ray};

fn point(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// On a coarse grid, so that rays start on the faces of boxes, and shapes coincide.
fn grid_point(random: &mut Rng) -> Vec3 {
    (point(random) * 4.0).round() / 4.0
}

/// Along an axis, with zeros of either sign beside it.
fn axis(random: &mut Rng) -> Vec3 {
    Vec3::AXES[random.usize(..3)] * point(random).signum()
}

fn solid(random: &mut Rng, at: Vec3, size: f32, direction: fn(&mut Rng) -> Vec3) -> Solid {
    let (u, v) = (direction(random).normalize() * size, direction(random).normalize() * size);
    match random.u8(..7) {
        0 => Solid::Sphere { center: at, radius: if random.bool() { size } else { -size } },
        1 => Solid::Cylinder { from: at, to: at + u, radius: size / 2.0, caps: random.bool() },
        2 => Solid::Quad { corner: at, u, v },
        3 => Solid::Disk { center: at, normal: u, radius: size },
        4 => Solid::Box { min: at, max: at + size },
        5 => {
            let (positions, triangles) = (vec![at, at + u, at + v, at + u + v], vec![[0, 1, 2], [2, 1, 3]]);
            Solid::Mesh(Arc::new(Mesh { positions, triangles, ..Mesh::default() }))
        }
        _ => Solid::Sphere { center: at, radius: size / 2.0 },
    }
}

fn compile(solids: impl Iterator<Item = Solid>) -> Primitives {
    compile_placed(solids.map(|solid| (solid, Affine3A::IDENTITY)))
}

fn compile_placed(solids: impl Iterator<Item = (Solid, Affine3A)>) -> Primitives {
    let (mut scene, material) = (Scene::default(), Arc::new(Material::default()));
    for (solid, transform) in solids.filter(|(solid, _)| solid.validate().is_ok()) {
        scene.add(solid, material.clone(), transform);
    }
    Tables::new(&scene).primitives
}

#[simd]
fn brute_force<S: Simd, P: Shape>(
    simd: S,
    table: &Table<P>,
    primitives: &Primitives,
    ray: &Ray<S>,
    hit: &mut Hit<S>,
    rule: Spheres,
) {
    for index in 0..table.placed() {
        hit.keep_nearer(P::intersect(
            &Splat(simd, &table.get(index)),
            uint(simd, id::new(P::KIND, index as u32)),
            ray,
            rule,
        ));
    }
    for (number, instance) in (0..).zip(&primitives.instances).skip(1) {
        let (ray, stretch) = Placed::all(&primitives.instances, uint(simd, number)).local_ray(ray);
        let prototype = &primitives.prototypes[instance.prototype as usize];
        for index in prototype.rows.clone().filter(|_| prototype.kind == P::KIND) {
            let (local, real) =
                P::intersect(&Splat(simd, &table.get(index)), uint(simd, id::new(P::KIND, index as u32)), &ray, rule);
            hit.keep_nearer((Hit { distance: local.distance / stretch, ..local }, real));
        }
    }
}

/// `lines` are origins, directions and how far they reach.
fn assert_agreement(primitives: &Primitives, lines: &[(Vec3, Vec3, f32)]) {
    let (mut rays, mut scratch) = (bytemuck::zeroed_box::<Rays>(), bytemuck::zeroed_box::<Scratch>());
    for rule in [Spheres::WithInside, Spheres::WithoutInside] {
        let tracer = Tracer::new(primitives, rule);
        at_every_level!(|simd| {
            let fill = |rays: &mut Rays| {
                rays.len = 0;
                for &(origin, direction, reach) in lines {
                    let (origin, direction) = (Vector::splat(simd, origin), Vector::splat(simd, direction.normalize()));
                    rays.push(&Ray::free(origin, direction), float(simd, reach), first_lanes(simd, 1));
                }
            };
            fill(&mut rays);
            for at in blocks(rays.len) {
                let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
                for_each_kind!(|table = primitives| brute_force(simd, table, primitives, &ray, &mut hit, rule));
                rays.set_hit(at, hit);
            }
            let expected: Vec<_> = (0..rays.len).map(|at| (rays.id.get(at), rays.distance.get(at))).collect();
            assert!(expected.iter().filter(|(hit, _)| *hit != id::NONE).count() > lines.len() / 50, "too few hits");
            for query in [Query::Nearest, Query::NearestInBeams, Query::Any] {
                fill(&mut rays);
                tracer.trace(simd, &primitives.instances, &mut rays, query, &mut scratch);
                for (at, &(hit, distance)) in expected.iter().enumerate() {
                    if query == Query::Any {
                        assert_eq!(rays.id.get(at) == id::NONE, hit == id::NONE, "{:?}", lines[at]);
                    } else {
                        assert_eq!((rays.id.get(at), rays.distance.get(at)), (hit, distance), "{:?}", lines[at]);
                    }
                }
            }
        });
    }
}

#[test]
fn random_rays_in_random_scenes_of_any_scale_and_place() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let scale = [1.0, 1e-6, 1e6][seed as usize % 3];
        let (center, count) = (point(random) * scale * [0.0, 1e3][seed as usize % 2], random.usize(30..1500));
        let floor = Solid::Plane { point: center - scale, normal: Vec3::Y };
        let solids = (0..count).map(|_| {
            let (at, size) = (center + point(random) * scale, (0.02 + random.f32().powi(30)) * scale);
            solid(random, at, size, point)
        });
        let primitives = compile(solids.chain([floor]));
        let line = |index: usize| (center + point(random) * 1.5 * scale, point(random), [FAR, scale][index % 2]);
        assert_agreement(&primitives, &(0..1001).map(line).collect::<Vec<_>>());
    }
}

#[test]
fn narrow_beams_from_near_and_far() {
    for seed in 0..8 {
        let random = &mut Rng::with_seed(seed);
        let primitives = compile((0..1000).map(|_| {
            let at = point(random);
            solid(random, at, 0.05, point)
        }));
        let (eye, mut lines) = (point(random) * [1.0, 5.0, 1e4][seed as usize % 3], Vec::new());
        for (count, spread) in [(beam::BUNDLE, 0.005); 6].into_iter().chain([(LANES, 0.02); 64]) {
            let target = point(random);
            lines.extend((0..count).map(|_| (eye, target + spread * point(random) - eye, FAR)));
        }
        assert_agreement(&primitives, &lines);
    }
}

#[test]
fn rays_along_the_axes_from_the_faces_of_flat_boxes() {
    for seed in 0..8 {
        let random = &mut Rng::with_seed(seed);
        let primitives = compile((0..400).map(|_| {
            let at = grid_point(random);
            solid(random, at, 0.25, axis)
        }));
        let lines: Vec<_> = (0..1024).map(|_| (grid_point(random), axis(random), FAR)).collect();
        assert_agreement(&primitives, &lines);
    }
}

#[test]
fn thousands_of_overlapping_or_equal_shapes_overflow_no_stack() {
    for spread in [0.0, 0.01] {
        let random = &mut Rng::with_seed(0);
        let primitives = compile((0..20_000).map(|_| Solid::Sphere { center: point(random) * spread, radius: 1.0 }));
        let lines: Vec<_> = (0..100).map(|_| (point(random) * 1.5, point(random), FAR)).collect();
        assert_agreement(&primitives, &lines);
    }
}

#[test]
fn instances_that_are_stretched_mirrored_and_piled_up() {
    for (seed, count, spread) in [(0, 3, 1.0), (1, 200, 1.0), (2, 1500, 0.01)] {
        let random = &mut Rng::with_seed(seed);
        let positions = (0..40).map(|_| point(random)).collect();
        let triangles = (0..30).map(|_| [0; 3].map(|_| random.u32(..40))).collect();
        let spheres = (0..30).map(|_| point(random).extend(0.2)).collect();
        let shared = [
            Solid::Mesh(Arc::new(Mesh { positions, triangles, ..Mesh::default() })),
            Solid::Particles(Arc::new(Particles { spheres, colors: Vec::new() })),
        ];
        let primitives = compile_placed((0..count).map(|index| {
            let solid = shared.get(index % 3).cloned().unwrap_or_else(|| solid(random, Vec3::ZERO, 1.0, point));
            let scale = (point(random).abs() * 0.3 + 0.2).copysign(point(random));
            (solid, placement(scale, point(random) * 180.0, point(random) * spread))
        }));
        let lines: Vec<_> = (0..300).map(|index| (point(random), point(random), [FAR, 1.0][index % 2])).collect();
        assert_agreement(&primitives, &lines);
    }
}
