//! Holds every route through a BVH to brute force, on seeded random scenes.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, DVec3, Vec3};
use tsuya_compile::Tables;
use tsuya_compile::primitive::{Table, id};
use tsuya_scene::object::placement;
use tsuya_scene::{Material, Mesh, Motion, Movement, Particles, Scene, Shape as Solid};

use crate::*;
use tsuya_kernel::instance::Placed;
use tsuya_kernel::ray::{FAR, Ray};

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

/// Of two hits, the lower wins: by distance, then prototype, distance in the prototype, id and instance.
type Rank = (f32, u32, f32, u32, u32);

/// `rows` are a prototype's, seen through `instance`, or those that stand in the world.
#[simd]
fn brute_force<S: Simd, P: Shape>(
    simd: S,
    (table, rows): (&Table<P>, Range<usize>),
    (instances, instance): (&Instances, u32),
    (ray, rule): (&Ray<S>, Spheres),
    best: &mut [Rank],
) {
    let (ray, stretch) = if instance == 0 {
        (*ray, float(simd, 1.0))
    } else {
        Placed::all(instances, uint(simd, instance), ray.left_instance).local_ray(ray)
    };
    for index in rows.clone() {
        let (hit, real) =
            P::intersect(&Splat(simd, &table.get(index)), uint(simd, id::new(P::KIND, index as u32)), &ray, rule);
        for lane in set_lanes(real & first_lanes(simd, best.len())) {
            let (distance, first) = (hit.distance[lane], id::new(P::KIND, rows.start as u32));
            let rank = (distance / stretch[lane], first, distance, hit.id[lane], instance);
            best[lane] = if rank < best[lane] { rank } else { best[lane] };
        }
    }
}

fn brute_force_all<S: Simd, P: Shape>(
    simd: S,
    (primitives, table): (&Primitives, &Table<P>),
    ray: (&Ray<S>, Spheres),
    best: &mut [Rank],
) {
    brute_force(simd, (table, 0..table.placed()), (&primitives.instances, 0), ray, best);
    for (number, instance) in (0..).zip(primitives.instances.iter()).skip(1) {
        let prototype = &primitives.prototypes[instance.prototype as usize];
        if prototype.kind == P::KIND {
            brute_force(simd, (table, prototype.rows.clone()), (&primitives.instances, number), ray, best);
        }
    }
}

/// `lines` are origins, directions and how far they reach.
fn assert_agreement(primitives: &Primitives, lines: &[(Vec3, Vec3, f32)]) {
    for rule in [Spheres::WithInside, Spheres::WithoutInside] {
        assert_tracer_agrees(&Tracer::new(primitives, rule), primitives, lines);
    }
}

fn assert_tracer_agrees(tracer: &Tracer, primitives: &Primitives, lines: &[(Vec3, Vec3, f32)]) {
    let (mut rays, mut scratch) = (bytemuck::zeroed_box::<Rays>(), bytemuck::zeroed_box::<Scratch>());
    at_every_level!(|simd| {
        let fill = |rays: &mut Rays| {
            rays.len = 0;
            for (index, &(origin, direction, reach)) in lines.iter().enumerate() {
                let (origin, direction) = (Vector::splat(simd, origin), Vector::splat(simd, direction.normalize()));
                let time = float(simd, (index as f32 * 0.618).fract() * f32::from(primitives.instances.any_moves()));
                let left_instance = tsuya_kernel::motion::moment_at(&primitives.instances, time);
                rays.push(
                    &Ray { left_instance, ..Ray::free(origin, direction) },
                    float(simd, reach),
                    first_lanes(simd, 1),
                );
            }
        };
        fill(&mut rays);
        let mut expected: Vec<Rank> = lines.iter().map(|&(.., reach)| (reach, id::NONE, reach, id::NONE, 0)).collect();
        for (at, best) in blocks(rays.len).zip(expected.chunks_mut(LANES)) {
            let ray = (&rays.ray(simd, at), tracer.sphere_rule);
            for_each_kind!(|table = primitives| brute_force_all(simd, (primitives, table), ray, best));
        }
        assert!(expected.iter().filter(|rank| rank.3 != id::NONE).count() > lines.len() / 50, "too few hits");
        for query in [Query::Nearest, Query::NearestInBeams, Query::Any] {
            fill(&mut rays);
            tracer.trace(simd.level(), &primitives.instances, &mut rays, query, &mut scratch);
            for (at, &(distance, .., hit, instance)) in expected.iter().enumerate() {
                if query == Query::Any {
                    assert_eq!(rays.id.get(at) == id::NONE, hit == id::NONE, "{:?}", lines[at]);
                } else {
                    let found = (rays.id.get(at), rays.distance.get(at), rays.instance.get(at));
                    assert_eq!(found, (hit, distance, instance), "{:?}", lines[at]);
                }
            }
        }
    });
}

/// Runs of rays from `eye` that are side by side.
fn beams(random: &mut Rng, eye: Vec3) -> Vec<(Vec3, Vec3, f32)> {
    let mut lines = Vec::new();
    for (count, spread) in [(beam::BUNDLE, 0.005); 6].into_iter().chain([(LANES, 0.02); 64]) {
        let target = point(random);
        lines.extend((0..count).map(|_| (eye, target + spread * point(random) - eye, FAR)));
    }
    lines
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
fn things_that_move_and_take_turns() {
    for seed in 0..3 {
        let (random, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
        for number in 0..200 {
            let (at, [turn, way]) = (point(random), [200.0, 0.3].map(|size| (point(random) * size).as_dvec3()));
            scene.add(solid(random, Vec3::splat(0.1), 0.1, point), Material::default(), Affine3A::from_translation(at));
            let movement = Movement::Numbers {
                scale: [DVec3::ONE, way + 1.0],
                rotate: [DVec3::ZERO, turn],
                translate: [DVec3::ZERO, way],
            };
            let motion = Motion::sampled(movement.steps(), |time| movement.at(time)).unwrap();
            let window = if number % 5 == 0 { [0.25, 0.5] } else { [0.0, 1.0] };
            scene.objects[number].motion =
                (number % 3 > 0).then(|| Arc::new(Motion { window, keys: motion.keys.clone() }));
        }
        let primitives = Tables::new(&scene).primitives;
        assert_agreement(
            &primitives,
            &(0..1001).map(|_| (point(random) * 1.5, point(random), FAR)).collect::<Vec<_>>(),
        );
        assert_agreement(&primitives, &beams(random, Vec3::splat(3.0)));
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
        let eye = point(random) * [1.0, 5.0, 1e4][seed as usize % 3];
        assert_agreement(&primitives, &beams(random, eye));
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
fn rays_that_are_not_finite_hit_nothing() {
    let random = &mut Rng::with_seed(0);
    let shared =
        Solid::Particles(Arc::new(Particles { spheres: vec![Vec3::ZERO.extend(0.2); 3], ..Default::default() }));
    let primitives = compile_placed((0..40).map(|_| (shared.clone(), Affine3A::from_translation(point(random)))));
    for share in [50, 2] {
        let scale = |index: usize| if index.is_multiple_of(share) { f32::NAN } else { 1.0 };
        let lines: Vec<_> =
            (0..300).map(|index| (point(random) * scale(index), point(random) * scale(index + 1), FAR)).collect();
        assert_agreement(&primitives, &[lines, beams(random, Vec3::splat(3.0))].concat());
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
            Solid::Particles(Arc::new(Particles { spheres, ..Default::default() })),
        ];
        let primitives = compile_placed((0..count).map(|index| {
            let solid = shared.get(index % 3).cloned().unwrap_or_else(|| solid(random, Vec3::ZERO, 1.0, point));
            let scale = (point(random).abs() * 0.3 + 0.2).copysign(point(random));
            (solid, placement(scale, point(random) * 180.0, point(random) * spread))
        }));
        let lines: Vec<_> = (0..300).map(|index| (point(random), point(random), [FAR, 1.0][index % 2])).collect();
        assert_agreement(&primitives, &lines);
        if spread == 1.0 {
            assert_agreement(&primitives, &beams(random, Vec3::splat(3.0)));
        }
    }
}

#[test]
fn hits_that_tie_only_in_the_world_fall_the_same_way_on_every_route() {
    let random = &mut Rng::with_seed(0);
    let positions = (0..200).map(|_| point(random).with_z(0.0)).collect();
    let triangles = (0..300).map(|_| [0; 3].map(|_| random.u32(..200))).collect();
    let layers = Solid::Mesh(Arc::new(Mesh { positions, triangles, ..Mesh::default() }));
    let primitives = compile_placed(
        [1.3, 1.3, 0.7].into_iter().map(|scale| (layers.clone(), Affine3A::from_scale(Vec3::splat(scale)))),
    );
    assert_agreement(&primitives, &beams(random, Vec3::Z * 2.5));
    assert_agreement(
        &primitives,
        &(0..9).map(|_| (Vec3::Z * 2.5, point(random) - Vec3::Z * 4.0, FAR)).collect::<Vec<_>>(),
    );
}

#[test]
fn a_thousand_edits_keep_the_hits_right_and_the_bvhs_small() {
    let (random, mut scene) = (&mut Rng::with_seed(0), Scene::default());
    let cloud = |random: &mut Rng| {
        let spheres = (0..random.usize(1..700)).map(|_| (point(random) * 0.6).extend(0.02)).collect();
        Solid::Particles(Arc::new(Particles { spheres, ..Default::default() }))
    };
    let shared = [cloud(random), cloud(random)];
    let any_solid = |random: &mut Rng| match random.usize(..12) {
        choice @ 0..2 => shared[choice].clone(),
        2..5 => cloud(random),
        _ => solid(random, Vec3::ZERO, 0.1, point),
    };
    (0..150).for_each(|_| scene.add(any_solid(random), Material::default(), Affine3A::IDENTITY));
    let mut tables = Tables::new(&scene);
    let mut tracer = Tracer::new(&tables.primitives, Spheres::WithInside);
    for step in 1..=1000 {
        let (index, place) = (random.usize(..scene.objects.len()), Affine3A::from_translation(point(random) * 0.5));
        match random.u8(..6) {
            0 => _ = scene.objects.remove(index),
            1 => scene.add(any_solid(random), Material::default(), place),
            _ => scene.objects[index].transform = place,
        }
        let changes = tables.update(&scene);
        tracer.update(&tables.primitives, &changes);
        if step % 100 == 0 {
            assert!(tracer.bytes() < 3 * Tracer::new(&tables.primitives, Spheres::WithInside).bytes());
            for_each_kind!(|set = tracer| assert!(set.pieces.len() <= LANES, "{} pieces", set.pieces.len()));
            let lines: Vec<_> = (0..300).map(|_| (point(random), point(random), FAR)).collect();
            assert_tracer_agrees(&tracer, &tables.primitives, &lines);
        }
    }
}

#[test]
fn shapes_that_drift_are_refitted_until_they_scatter() {
    let random = &mut Rng::with_seed(0);
    let mut centers: Vec<Vec3> = (0..2000).map(|_| point(random)).collect();
    let scene = |centers: &[Vec3]| {
        let (mut scene, corners) = (Scene::default(), [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * 0.05));
        // The last is large enough to be loose.
        let radii = (1..centers.len()).map(|_| 0.02).chain([0.3]);
        let spheres = centers.iter().zip(radii).map(|(center, radius)| center.extend(radius)).collect();
        let positions = centers.iter().flat_map(|center| corners.map(|corner| center + corner)).collect();
        let triangles = (0..centers.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
        let mesh = Solid::Mesh(Arc::new(Mesh { positions, triangles, ..Mesh::default() }));
        for solid in [Solid::Particles(Arc::new(Particles { spheres, ..Default::default() })), mesh] {
            scene.add(solid, Material::default(), Affine3A::IDENTITY);
        }
        scene
    };
    let leaves = |tracer: &Tracer| {
        let mut rows = Vec::new();
        for_each_kind!(|set = tracer| set.world.iter().for_each(|world| set.bvh.list_rows(world.root, &mut rows)));
        rows
    };
    let mut tables = Tables::new(&scene(&centers));
    let mut tracer = Tracer::new(&tables.primitives, Spheres::WithInside);
    assert_eq!(tracer.spheres.loose.len(), 1);
    for (step, is_refitted) in [(0.005, true), (0.005, true), (0.5, false), (0.005, true)] {
        centers.iter_mut().for_each(|center| *center += point(random) * step);
        let (before, changes) = (leaves(&tracer), tables.update(&scene(&centers)));
        tracer.update(&tables.primitives, &changes);
        assert_eq!(leaves(&tracer) == before, is_refitted, "{step}");
        let lines: Vec<_> = (0..300).map(|_| (point(random), point(random), FAR)).collect();
        assert_tracer_agrees(&tracer, &tables.primitives, &lines);
    }
}
