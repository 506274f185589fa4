//! Runs a scene's material, through the real tables, on a square in the plane z = 0 whose front faces +z.

use fastrand::Rng;
use glam::{Affine3A, Vec3};
use tsuya_compile::material::{Handle, Kind};
use tsuya_compile::primitive::{Flat, Primitive, id};
use tsuya_scene::{Scene, Shape};

use super::super::*;
use crate::SimdLevel;
use crate::level::with_level;
use crate::ray::{Hit, Ray, Traced};
use crate::statistics::{self, Batch, lane, to_lanes};
use crate::surface::{self, Surface};
use crate::veil;
use crate::world::World;

/// Two draws for the direction, and one for the lobe.
impl<S: Simd> Draws<S> for Vector<S> {
    #[inline(always)]
    fn direction(&self) -> Square<S> {
        (self.x, self.y)
    }

    #[inline(always)]
    fn lobe(&self) -> Float<S> {
        self.z
    }
}

/// Directions are in the world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub direction: Vec3,
    pub weight: Vec3,
    pub sampled_density: f32,
    /// Of the light that was asked about.
    pub value: Vec3,
    pub density: f32,
    /// What the veil stage lets straight through.
    pub through: Vec3,
}

pub struct Probe {
    world: World,
    pub level: SimdLevel,
}

impl Probe {
    pub fn new(material: &tsuya_scene::Material) -> Self {
        let mut scene = Scene::default();
        scene.add(
            Shape::Quad { corner: Vec3::new(-1.0, -1.0, 0.0), u: 2.0 * Vec3::X, v: 2.0 * Vec3::Y },
            material.clone(),
            Affine3A::IDENTITY,
        );
        Self { world: statistics::world(&scene), level: statistics::fastest() }
    }

    pub fn run(&self, views: &Batch<Vec3>, lights: &Batch<Vec3>, draws: &Batch<Vec3>) -> Batch<Outcome> {
        with_level!(self.level, |simd| run(simd, &self.world, [views, lights, draws])).unwrap()
    }

    pub fn eval(&self, views: &Batch<Vec3>, lights: &Batch<Vec3>) -> Batch<Outcome> {
        self.run(views, lights, &[Vec3::splat(0.5); LANES])
    }

    pub fn sample(&self, view: Vec3, count: usize, random: &mut Rng) -> Vec<Outcome> {
        let mut draws = || [(); LANES].map(|()| Vec3::new(random.f32(), random.f32(), random.f32()));
        (0..count / LANES).flat_map(|_| self.run(&[view; LANES], &[Vec3::Z; LANES], &draws())).collect()
    }

    /// The light that comes back in a white furnace. Roberts's lattice spreads the draws evenly.
    pub fn albedo(&self, view: Vec3) -> Vec3 {
        const COUNT: usize = 8192;
        let steps = glam::DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);
        let batch = |first: usize| {
            let draws = std::array::from_fn(|lane| (steps * (first + lane) as f64 + 0.5).fract().as_vec3());
            self.run(&[view; LANES], &[Vec3::Z; LANES], &draws)
        };
        let outcomes = (0..COUNT).step_by(LANES).flat_map(batch);
        (outcomes.map(|outcome| (outcome.weight + outcome.through).as_dvec3()).sum::<glam::DVec3>() / COUNT as f64)
            .as_vec3()
    }
}

#[simd]
fn run<S: Simd>(simd: S, world: &World, [views, lights, draws]: [&Batch<Vec3>; 3]) -> Batch<Outcome> {
    let (view, square, mask, tables) =
        (to_lanes(simd, views), uint(simd, id::new(Flat::KIND, 0)), Mask::splat(simd, true), &world.tables);
    let hit = Hit { distance: float(simd, 1.0), id: view.z.simd_lt(0.0).select(square | id::INSIDE, square) };
    let traced = Traced { ray: Ray::free(view, -view), hit, instance: uint(simd, 0) };
    let handles = surface::materials(&tables.primitives, &traced, mask);
    let surface = Surface::new(simd, &tables.primitives, &traced, handles, mask);
    let site =
        Site::new(&world.albedos, Inputs { materials: &tables.materials, surface: &surface, handles, mask }, true);
    let (light, draws) = (site.frame.local(to_lanes(simd, lights)), to_lanes(simd, draws));
    let (scattered, evaluated) = match tables.materials.kinds[0] {
        Kind::Diffuse => both::<S, Diffuse<S>>(simd, &site, light, draws),
        Kind::Metal => both::<S, Metal<S>>(simd, &site, light, draws),
        Kind::Glass => both::<S, Glass<S>>(simd, &site, light, draws),
        Kind::Phong => both::<S, Phong<S>>(simd, &site, light, draws),
        Kind::Conductor => both::<S, Conductor<S>>(simd, &site, light, draws),
        Kind::RoughGlass => both::<S, RoughGlass<S>>(simd, &site, light, draws),
        Kind::Principled | Kind::None => both::<S, Principled<S>>(simd, &site, light, draws),
    };
    let through =
        if tables.materials.any(Handle::VEILED) { veil::pane(simd, world, &site.inputs) } else { Vector::zero(simd) };
    let direction = site.frame.world(scattered.direction);
    std::array::from_fn(|index| Outcome {
        direction: lane(direction, index),
        weight: lane(scattered.weight, index),
        sampled_density: scattered.density[index],
        value: lane(evaluated.value, index),
        density: evaluated.density[index],
        through: lane(through, index),
    })
}

#[inline(never)]
#[simd]
fn both<'a, S: Simd, M: Material<'a, S>>(
    _simd: S,
    site: &Site<'a, '_, S>,
    light: Vector<S>,
    draws: Vector<S>,
) -> (Scattered<S>, Evaluated<S>) {
    let material = M::load(site);
    (material.sample(site.view, &draws), material.eval(site.view, light))
}
