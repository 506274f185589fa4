//! Holds every way of sampling a light to the pdf that a path which hits that light is told.

mod support;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tsuya_scene::object::placement;
use tsuya_scene::{Environment, Glow, Image, Light, Material, Mesh, Scene, Shape, Sky, Texels};

use support::{Batch, Compiled, EDGE_DRAWS, chi_square, fastest, to_lanes};
use tsuya_compile::primitive::{Primitives, Table, id};
use tsuya_compile::{View, for_each_kind};
use tsuya_kernel::Job;
use tsuya_kernel::instance::Placed;
use tsuya_kernel::light::{self, Receiver, environment, lamp};
use tsuya_kernel::ray::{FAR, Hit, Ray, Traced};
use tsuya_kernel::sampler::{Place, Sampler};
use tsuya_kernel::shape::{self, Spheres};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::{Camera, Settings};

/// The receiver is at the origin, on no surface.
#[simd]
fn sample<S: Simd>(simd: S, job: &Job, normal: Vec3, batch: u32) -> Batch<Option<Vec3>> {
    let (mask, place) =
        (Mask::splat(simd, true), Place { x: lane_numbers(simd), y: uint(simd, batch), sample: uint(simd, 0) });
    let receiver = Receiver {
        point: Vector::zero(simd),
        surface: None,
        normal: Vector::splat(simd, normal),
        moment: uint(simd, 0),
        mask,
    };
    let (source, _) = job.sources[0];
    let sample = light::sample(simd, job, (source, 0), &receiver, &Sampler::new(&job.salts, place));
    assert!(!(!sample.intensity.mean().is_finite()).any());
    std::array::from_fn(|index| (sample.pdf[index] > 0.0).then(|| sample.direction.lane(index)))
}

/// Tries every row, in the world and in each instance.
#[simd]
fn intersect<S: Simd, P: shape::Shape>(simd: S, table: &Table<P>, primitives: &Primitives, traced: &mut Traced<S>) {
    let instances = (0..).zip(primitives.instances.iter()).skip(1);
    let prototypes = instances.map(|(number, instance)| (number, &primitives.prototypes[instance.prototype as usize]));
    let of_kind = prototypes.filter(|(_, own)| own.kind == P::KIND).map(|(number, own)| (number, own.rows.clone()));
    for (number, rows) in of_kind.chain([(0, 0..table.placed())]) {
        let (instance, mut local) = (uint(simd, number), (traced.ray, float(simd, 1.0)));
        if number > 0 {
            local = Placed::all(&primitives.instances, instance, uint(simd, 0)).local_ray(&traced.ray);
        }
        for row in rows {
            let ids = uint(simd, id::new(P::KIND, row as u32));
            let (hit, real) = P::intersect(&Splat(simd, &table.get(row)), ids, &local.0, Spheres::WithInside);
            let hit = Hit { distance: hit.distance / local.1, ..hit };
            *traced =
                (real & hit.distance.lt(traced.hit.distance)).select(Traced { hit, instance, ..*traced }, *traced);
        }
    }
}

#[simd]
fn pdf<S: Simd>(simd: S, job: &Job, normal: Vec3, directions: &Batch<Vec3>) -> Batch<f32> {
    let (direction, zero, primitives) = (to_lanes(simd, directions), float(simd, 0.0), &job.world.tables.primitives);
    if let Some(map) = &job.world.tables.lights.environment {
        return *environment::eval(simd, map, direction, Mask::splat(simd, true)).1;
    } else if let Some(sun) = job.suns.first() {
        return *only(light::disk(&Splat(simd, sun)).1, light::suns(job, direction, zero, zero.ne(0.0)).is_nonzero());
    }
    let (ray, hit) =
        (Ray::free(Vector::zero(simd), direction), Hit { distance: float(simd, FAR), id: uint(simd, id::NONE) });
    let mut traced = Traced { ray, hit, instance: uint(simd, 0) };
    for_each_kind!(|table = primitives| intersect(simd, table, primitives, &mut traced));
    *lamp::pdf(simd, &job.world, &traced, (Vector::splat(simd, normal), zero), traced.hit.found())
}

#[track_caller]
fn assert_follows_pdf(scene: &Scene, normal: Vec3) {
    let (compiled, settings) = (Compiled::new(scene), Settings::default());
    let job = Job::new(compiled.world(), &settings, View::new(&Camera::look_at(Vec3::Z, Vec3::ZERO), 1, 1));
    let samples: Vec<_> =
        (0..1000).flat_map(|batch| with_level!(fastest(), |simd| sample(simd, &job, normal, batch)).unwrap()).collect();
    assert!(samples.iter().flatten().count() > samples.len() / 5, "too few samples of {:?}", scene.objects);
    let deviations =
        chi_square(&samples, |directions| with_level!(fastest(), |simd| pdf(simd, &job, normal, directions)).unwrap());
    assert!(deviations < 4.5, "{deviations} deviations for {:?}", scene.objects.first());
}

fn lamp(radiance: f32) -> Material {
    Material { glow: Glow::BothSides, ..Material::emissive(radiance) }
}

fn shapes() -> [Shape; 8] {
    let (near, u, v) = (Vec3::new(-0.3, -0.5, 0.6), Vec3::new(1.2, 0.0, 0.5), Vec3::new(0.0, 2.0, 0.0));
    let (positions, triangles) = (vec![near, near + u, near + v, near + u + v + Vec3::Z], vec![[0, 1, 2], [2, 1, 3]]);
    [
        Shape::Sphere { center: Vec3::new(1.0, 0.5, 0.3), radius: 0.7 },
        Shape::Sphere { center: near, radius: -2.0 },
        Shape::Quad { corner: near, u, v },
        Shape::Quad { corner: near, u, v: v + 0.5 * u },
        Shape::Disk { center: near, normal: Vec3::new(0.2, 0.3, -1.0), radius: 0.8 },
        Shape::Cylinder { from: near + Vec3::Z, to: near + u + v, radius: 0.6, caps: true },
        Shape::Cylinder { from: -u, to: u + 0.2, radius: 1.0, caps: false },
        Shape::Mesh(Arc::new(Mesh { positions, triangles, ..Mesh::default() })),
    ]
}

#[test]
fn every_shape_is_sampled_by_its_pdf_in_place_and_through_a_mirroring_transform() {
    for shape in shapes() {
        for transform in
            [Affine3A::IDENTITY, placement(Vec3::new(-1.3, 0.7, 1.0), Vec3::new(20.0, 70.0, 0.0), Vec3::splat(0.05))]
        {
            let mut scene = Scene::default();
            scene.add(shape.clone(), lamp(1.0), transform);
            assert_follows_pdf(&scene, Vec3::ZERO);
        }
    }
}

#[test]
fn the_tree_chooses_lamps_as_often_as_it_says() {
    let (mut scene, mesh) = (Scene::default(), shapes()[7].clone());
    for index in 0..24 {
        // None hides another.
        let turn =
            placement(Vec3::ONE, Vec3::new((index % 3 - 1) as f32 * 45.0, (index / 3) as f32 * 45.0, 0.0), Vec3::ZERO);
        let (shape, size) = match index % 4 {
            0 => (Shape::Sphere { center: Vec3::ZERO, radius: 1.0 }, 0.2),
            1 => (Shape::Disk { center: Vec3::ZERO, normal: Vec3::new(0.3, 0.0, -1.0), radius: 1.0 }, 0.2),
            _ => (mesh.clone(), 0.15),
        };
        let (distance, radiance) = (1.0 + (index % 5) as f32, 1.0 + (index % 7) as f32);
        let material = if index % 4 == 1 { Material::emissive(radiance) } else { lamp(radiance) };
        scene.add(shape, material, turn * placement(Vec3::splat(size * distance), Vec3::ZERO, Vec3::Z * distance));
    }
    assert_follows_pdf(&scene, Vec3::ZERO);
    assert_follows_pdf(&scene, Vec3::Y);
}

fn sky(width: u32, nearest: bool) -> Environment {
    let (random, height) = (&mut fastrand::Rng::with_seed(5), width / 2);
    let texels = Texels::Floats((0..width * height).map(|_| 50.0 * random.f32().powi(6)).collect());
    Environment { rotation: 40.0, nearest, ..Environment::new(Arc::new(Image::new(width, height, 1, texels))) }
}

#[test]
fn environment_maps_and_suns_are_sampled_by_their_pdf() {
    for map in [sky(8, true), sky(22, false)] {
        let mut scene = Scene::default();
        scene.background.sky = Sky::Image(map);
        assert_follows_pdf(&scene, Vec3::ZERO);
    }
    let sun = Light::Directional { direction: Vec3::new(1.0, -2.0, 0.5), intensity: Vec3::ONE, angle: 70.0 };
    assert_follows_pdf(&Scene { lights: vec![sun], ..Scene::default() }, Vec3::ZERO);
}

#[simd]
fn samples_soundly<S: Simd, P: shape::Shape>(
    simd: S,
    table: &Table<P>,
    from: Vec3,
    square: (Float<S>, Float<S>),
) -> bool {
    (0..table.rows.len()).all(|row| {
        let sample = P::sample(&P::gather(table, uint(simd, row as u32)), Vector::splat(simd, from), square);
        (sample.direction.mean() + sample.pdf).is_finite().to_bitmask() == 0xffff
    })
}

#[test]
fn no_draw_or_place_gives_a_sample_that_is_not_finite() {
    let mut scene = Scene::default();
    scene.background.sky = Sky::Image(sky(8, true));
    shapes().into_iter().for_each(|shape| scene.add(shape, lamp(1.0), Affine3A::IDENTITY));
    let tables = Compiled::new(&scene).tables;
    let (primitives, map) = (&tables.primitives, tables.lights.environment.as_ref().unwrap());
    at_every_level!(|simd| {
        let draws = |step: usize| Float::load(simd, &std::array::from_fn(|lane| EDGE_DRAWS[lane / step % 3]));
        let square = (draws(1), draws(3));
        // A centre and corner, a point in a flat lamp's plane, one on a sphere, and one very far away.
        for from in
            [Vec3::new(-0.3, -0.5, 0.6), Vec3::new(-0.3, -3.0, 0.6), Vec3::new(1.0, 0.5, 1.0), Vec3::splat(1e11)]
        {
            for_each_kind!(|table = primitives| assert!(samples_soundly(simd, table, from, square), "from {from}"));
        }
        let sample = environment::sample(simd, map, square);
        assert!((sample.intensity.mean() + sample.direction.mean()).is_finite().to_bitmask() == 0xffff);
    });
}
