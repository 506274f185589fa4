//! Holds every way of aiming at light to the density that a path which hits that light is told.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tsuya_scene::object::placement;
use tsuya_scene::{Environment, Glow, Image, Light, Material, Mesh, Scene, Shape, Sky, Texels};

use super::*;
use crate::level::{at_every_level, with_level};
use crate::ray::{Hit, Ray, Rays, Traced};
use crate::statistics::{self, Batch, EDGE_DRAWS, chi_square, fastest, lane, to_lanes};
use crate::trace::{Query, Scratch};

/// The receiver is at the origin, on no surface.
#[simd]
fn sample<S: Simd>(simd: S, world: &World, normal: Vec3, batch: u32) -> Batch<Option<Vec3>> {
    let (zero, mask) = (Vector::zero(simd), Mask::splat(simd, true));
    let hit = Hit { distance: zero.x, id: uint(simd, u32::MAX - 1) };
    let traced = Traced { ray: Ray::free(zero, Vector::splat(simd, Vec3::X)), hit, instance: uint(simd, 0) };
    let surface = Surface::new(simd, &world.tables.primitives, &traced, uint(simd, 0), mask);
    let random = Random::new(lane_numbers(simd) + batch * LANES as u32, uint(simd, 0), 7, 1);
    let arrival =
        arrival(simd, world, 0, &Receiver { surface: &surface, normal: Vector::splat(simd, normal), mask }, &random);
    assert!(arrival.intensity.mean().is_finite().all_true());
    std::array::from_fn(|index| (arrival.density[index] > 0.0).then(|| lane(arrival.direction, index)))
}

#[simd]
fn density<S: Simd>(
    simd: S,
    world: &World,
    normal: Vec3,
    directions: &Batch<Vec3>,
    (rays, scratch): &mut (Box<Rays>, Box<Scratch>),
) -> Batch<f32> {
    let (direction, mask, lights) = (to_lanes(simd, directions), Mask::splat(simd, true), &world.tables.lights);
    if let Some(map) = &lights.environment {
        return *environment::look(simd, map, direction, mask).1;
    } else if let Some(sun) = lights.suns.first() {
        return *only(disk(simd, sun).1, unseen_sky(lights, direction, float(simd, 0.0)).is_nonzero());
    }
    rays.len = 0;
    rays.push(&Ray::free(Vector::zero(simd), direction), float(simd, FAR), mask);
    world.trace(simd, rays, Query::Nearest, scratch);
    let traced = rays.traced(simd, 0);
    *lamp::density(simd, world, &traced, (Vector::splat(simd, normal), float(simd, 0.0)), traced.hit.found())
}

#[track_caller]
fn assert_follows_density(scene: &Scene, normal: Vec3) {
    let (world, mut memory) = (statistics::world(scene), (bytemuck::zeroed_box(), bytemuck::zeroed_box()));
    let samples: Vec<_> = (0..1000)
        .flat_map(|batch| with_level!(fastest(), |simd| sample(simd, &world, normal, batch)).unwrap())
        .collect();
    assert!(samples.iter().flatten().count() > samples.len() / 5, "too few samples of {:?}", scene.objects);
    let deviations = chi_square(&samples, |directions| {
        with_level!(fastest(), |simd| density(simd, &world, normal, directions, &mut memory)).unwrap()
    });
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
fn every_shape_is_aimed_at_by_its_density_in_place_and_through_a_mirroring_transform() {
    for shape in shapes() {
        for transform in
            [Affine3A::IDENTITY, placement(Vec3::new(-1.3, 0.7, 1.0), Vec3::new(20.0, 70.0, 0.0), Vec3::splat(0.05))]
        {
            let mut scene = Scene::default();
            scene.add(shape.clone(), lamp(1.0), transform);
            assert_follows_density(&scene, Vec3::ZERO);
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
    assert_follows_density(&scene, Vec3::ZERO);
    assert_follows_density(&scene, Vec3::Y);
}

fn sky(width: u32, nearest: bool) -> Environment {
    let (random, height) = (&mut fastrand::Rng::with_seed(5), width / 2);
    let texels = Texels::Floats((0..width * height).map(|_| 50.0 * random.f32().powi(6)).collect());
    Environment { rotation: 40.0, nearest, ..Environment::new(Arc::new(Image::new(width, height, 1, texels))) }
}

#[test]
fn environment_maps_and_suns_are_aimed_at_by_their_density() {
    for map in [sky(8, true), sky(22, false)] {
        let mut scene = Scene::default();
        scene.background.sky = Sky::Image(map);
        assert_follows_density(&scene, Vec3::ZERO);
    }
    let sun = Light::Directional { direction: Vec3::new(1.0, -2.0, 0.5), intensity: Vec3::ONE, angle: 70.0 };
    assert_follows_density(&Scene { lights: vec![sun], ..Scene::default() }, Vec3::ZERO);
}

#[simd]
fn aims_soundly<S: Simd, P: crate::shape::Shape>(
    simd: S,
    table: &tsuya_compile::primitive::Table<P>,
    from: Vec3,
    square: Square<S>,
) -> bool {
    (0..table.rows.len()).all(|row| {
        let aim = P::aim(&P::gather(table, uint(simd, row as u32)), Vector::splat(simd, from), square);
        (aim.direction.mean() + aim.density).is_finite().all_true()
    })
}

#[test]
fn no_draw_or_place_gives_an_aim_that_is_not_finite() {
    let mut scene = Scene::default();
    scene.background.sky = Sky::Image(sky(8, true));
    shapes().into_iter().for_each(|shape| scene.add(shape, lamp(1.0), Affine3A::IDENTITY));
    let tables = statistics::world(&scene).tables;
    let (primitives, map) = (&tables.primitives, tables.lights.environment.as_ref().unwrap());
    at_every_level!(|simd| {
        let square =
            (Float::from_fn(simd, |lane| EDGE_DRAWS[lane % 3]), Float::from_fn(simd, |lane| EDGE_DRAWS[lane / 3 % 3]));
        // A centre and corner, a point in a flat lamp's plane, one on a sphere, and one very far away.
        for from in
            [Vec3::new(-0.3, -0.5, 0.6), Vec3::new(-0.3, -3.0, 0.6), Vec3::new(1.0, 0.5, 1.0), Vec3::splat(1e11)]
        {
            tsuya_compile::for_each_kind!(|table = primitives| assert!(aims_soundly(simd, table, from, square), "from {from}"));
        }
        let arrival = environment::sample(simd, map, square);
        assert!((arrival.intensity.mean() + arrival.direction.mean()).is_finite().all_true());
    });
}
