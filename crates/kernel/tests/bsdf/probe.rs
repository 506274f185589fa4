//! Runs a scene's material, through the real tables, on a square in the plane z = 0 whose front faces +z.

use fastrand::Rng;
use glam::{Affine3A, Vec3};
use tsuya_compile::material::Handle;
use tsuya_compile::primitive::{Flat, Primitive, id};
use tsuya_scene::{Scene, Shape};

use tsuya_kernel::bsdf::{Bsdf, BsdfEval, BsdfSample, Draws, ShadingPoint, WithBsdf, with_bsdf};
use tsuya_kernel::inputs::Inputs;
use tsuya_kernel::ray::{Hit, Ray, Traced};
use tsuya_kernel::surface::{self, Surface};
use tsuya_kernel::{World, transparency};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::support::{self, Batch, Compiled, to_lanes};

/// Two draws for the direction, and one for the lobe.
struct Given<S: Simd>(Vector<S>);

impl<S: Simd> Draws<S> for Given<S> {
    #[inline(always)]
    fn direction(&self) -> (Float<S>, Float<S>) {
        (self.0.x, self.0.y)
    }

    #[inline(always)]
    fn lobe(&self) -> Float<S> {
        self.0.z
    }
}

/// Directions are in the world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub direction: Vec3,
    pub weight: Vec3,
    pub sampled_pdf: f32,
    /// Of the light that was asked about.
    pub value: Vec3,
    pub pdf: f32,
    /// What is let straight through.
    pub through: Vec3,
}

pub struct Probe {
    scene: Compiled,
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
        Self { scene: Compiled::new(&scene), level: support::fastest() }
    }

    pub fn run(&self, views: &Batch<Vec3>, lights: &Batch<Vec3>, draws: &Batch<Vec3>) -> Batch<Outcome> {
        with_level!(self.level, |simd| run(simd, &self.scene.world(), [views, lights, draws])).unwrap()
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
        (to_lanes(simd, views), uint(simd, id::new(Flat::KIND, 0)), Mask::splat(simd, true), world.tables);
    let hit = Hit { distance: float(simd, 1.0), id: view.z.lt(0.0).select(square | id::INSIDE, square) };
    let traced = Traced { ray: Ray::free(view, -view), hit, instance: uint(simd, 0) };
    let handles = surface::materials(&tables.primitives, &traced, mask);
    let surface = Surface::new(simd, tables, &traced, handles, mask);
    let point = ShadingPoint::new(
        world.albedos,
        Inputs { materials: &tables.materials, surface: &surface, handles, mask },
        true,
    );
    let (light, draws) = (point.frame.local(to_lanes(simd, lights)), to_lanes(simd, draws));
    let (scattered, evaluated) = with_bsdf(tables.materials.kinds[0], Both { point: &point, light, draws }).unwrap();
    let through = if tables.materials.any(Handle::TRANSPARENT) {
        transparency::pane(simd, world, &point.inputs)
    } else {
        Vector::zero(simd)
    };
    let direction = point.frame.world(scattered.direction);
    std::array::from_fn(|index| Outcome {
        direction: direction.lane(index),
        weight: scattered.weight.lane(index),
        sampled_pdf: scattered.pdf[index],
        value: evaluated.value.lane(index),
        pdf: evaluated.pdf[index],
        through: through.lane(index),
    })
}

struct Both<'a, 'b, S: Simd> {
    point: &'b ShadingPoint<'a, 'b, S>,
    light: Vector<S>,
    draws: Vector<S>,
}

impl<'a, S: Simd> WithBsdf<'a, S> for Both<'a, '_, S> {
    type Output = (BsdfSample<S>, BsdfEval<S>);

    fn run<B: Bsdf<'a, S>>(self) -> Self::Output {
        let (bsdf, view) = (B::load(self.point), self.point.view);
        (bsdf.sample(view, &Given(self.draws)), bsdf.eval(view, self.light))
    }
}
