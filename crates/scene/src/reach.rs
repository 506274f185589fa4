//! How far a scene reaches in given directions, which is all that framing it takes.

use glam::{Mat3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::{Gaussian, Object, Scene, Shape};

/// Past this many visits to the points of one shared shape, the corners of its box stand in for them.
const MAX_VISITS: usize = 20_000_000;

impl Shape {
    /// Calls `visit` with balls whose hull holds the shape closely. A plane has none, nor has a triangle without area.
    pub fn for_balls(&self, mut visit: impl FnMut(Vec3, f32)) {
        match self {
            Self::Plane { .. } => {}
            &Self::Sphere { center, radius } | &Self::Disk { center, radius, .. } => visit(center, radius.abs()),
            &Self::Cylinder { from, to, radius, .. } => [from, to].into_iter().for_each(|end| visit(end, radius)),
            &Self::Quad { corner, u, v } => {
                [Vec3::ZERO, u, v, u + v].into_iter().for_each(|step| visit(corner + step, 0.0))
            }
            &Self::Box { min, max } => {
                (0..8).for_each(|bits| visit(Vec3::select([1, 2, 4].map(|bit| bits & bit == 0).into(), min, max), 0.0))
            }
            Self::Particles(particles) => {
                particles.spheres.iter().for_each(|sphere| visit(sphere.truncate(), sphere.w))
            }
            Self::Rods(rods) => rods.ends.as_flattened().iter().for_each(|&end| visit(end, rods.radius)),
            Self::Splats(splats) => {
                let are_all_faint = splats.gaussians.iter().all(|own| own.radius().is_none());
                let radius = |own: &Gaussian| own.radius().or(are_all_faint.then_some(own.scale.max_element()));
                splats
                    .gaussians
                    .iter()
                    .for_each(|own| radius(own).into_iter().for_each(|radius| visit(own.center, radius)));
            }
            Self::Mesh(mesh) => {
                let mut used = vec![false; mesh.positions.len()];
                for triangle in mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
                    let has_area = || {
                        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex]);
                        (b - a).cross(c - a) != Vec3::ZERO
                    };
                    if triangle.iter().any(|&vertex| !used[vertex]) && has_area() {
                        triangle.into_iter().for_each(|vertex| used[vertex] = true);
                    }
                }
                mesh.positions
                    .iter()
                    .zip(used)
                    .filter(|(_, used)| *used)
                    .for_each(|(&position, _)| visit(position, 0.0));
            }
        }
    }

    fn hull_box(&self) -> Self {
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        self.for_balls(|center, radius| (min, max) = (min.min(center - radius), max.max(center + radius)));
        if min.x <= max.x { Self::Box { min, max } } else { Self::Mesh(Default::default()) }
    }
}

impl Scene {
    /// The least and greatest corners of a box around the bounded objects, if there are any. The scene must be valid.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let [x, y, z, minus_x, minus_y, minus_z] =
            self.reach([Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z]);
        x.is_finite().then(|| [-Vec3::new(minus_x, minus_y, minus_z), Vec3::new(x, y, z)])
    }

    /// For each direction, the largest dot product of it with any point of a bounded object. The scene must be valid.
    pub fn reach<const N: usize>(&self, directions: [Vec3; N]) -> [f32; N] {
        let (mut reach, mut shared) = ([f32::NEG_INFINITY; N], FxHashMap::<usize, (usize, Option<Shape>)>::default());
        for Object { shape, transform, .. } in &self.objects {
            let mut shape = shape;
            if let Some((visits, stand_in)) = shape.address().map(|address| shared.entry(address).or_default()) {
                let count = shape.primitive_count();
                if std::mem::replace(visits, *visits + count) > MAX_VISITS {
                    shape = stand_in.get_or_insert_with(|| shape.hull_box());
                }
            }
            let local = directions.map(|direction| Mat3A::transpose(&transform.matrix3) * Vec3A::from(direction));
            let (lengths, mut furthest) = (local.map(Vec3A::length), [f32::NEG_INFINITY; N]);
            shape.for_balls(|center, radius| {
                (0..N).for_each(|way| {
                    furthest[way] = furthest[way].max(local[way].dot(center.into()) + lengths[way] * radius)
                })
            });
            (0..N).for_each(|way| {
                reach[way] = reach[way].max(furthest[way] + directions[way].dot(transform.translation.into()))
            });
        }
        reach
    }
}
