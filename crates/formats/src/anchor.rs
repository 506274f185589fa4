//! Survey and map coordinates. At 5,000,000 an `f32` has steps of 0.5, so readers keep doubles until they have taken
//! away an *anchor*: a point close to the model. Near the origin the anchor is zero, and nothing is changed.

use std::ops::Mul;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::{Scene, Shape};

/// From here on, an `f32` no longer holds three decimals.
pub const FAR: f64 = 1e4;
const SAMPLES: usize = 1024;

/// The anchor for `points`, and the points as measured from it. A point that is not finite stays so.
pub fn recentre(points: &[DVec3]) -> (DVec3, Vec<Vec3>) {
    let anchor = of(points.len(), &|index| points[index]);
    (anchor, points.iter().map(|point| (point - anchor).as_vec3()).collect())
}

/// Which of `count` things the sample of this number is. The factor is prime, so no grid's rows are in step with it.
fn sampled(number: usize, count: usize) -> usize {
    (number as u64 * 2_654_435_761 % count as u64) as usize
}

/// For `count` points. Stray ones don't count, nor do the zeros that scanners write where they saw nothing.
pub fn of(count: usize, point: &dyn Fn(usize) -> DVec3) -> DVec3 {
    let counts = |point: &DVec3| *point != DVec3::ZERO && point.abs().cmple(DVec3::splat(MAX_MAGNITUDE.into())).all();
    let mut points: Vec<DVec3> =
        (0..count.min(SAMPLES)).map(|number| point(sampled(number, count))).filter(counts).collect();
    let (Some(last), stray) = (points.len().checked_sub(1), points.len() / 20) else { return DVec3::ZERO };
    let [min, max] = [stray, last - stray].map(|rank| {
        DVec3::from(
            [0, 1, 2].map(|axis| points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
        )
    });
    let (center, size) = (min.midpoint(max), if min == max { 1.0 } else { min.distance(max) });
    if center.length() <= size * if center.length() > FAR { 8.0 } else { 256.0 } {
        return DVec3::ZERO;
    }
    // A multiple of a power of two is taken from a coordinate without rounding.
    let step = size.log2().floor().exp2();
    (center / step).round() * step + 0.0
}

/// A transform in both precisions. What stays near the origin uses only the single one.
#[derive(Clone, Copy)]
pub struct Placement {
    pub rounded: Affine3A,
    pub exact: DAffine3,
}

impl Placement {
    pub const IDENTITY: Self = Self { rounded: Affine3A::IDENTITY, exact: DAffine3::IDENTITY };

    /// For points that are measured from the anchor `from`, to be measured from `to`.
    pub fn between(self, from: DVec3, to: DVec3) -> Affine3A {
        if from == DVec3::ZERO && to == DVec3::ZERO {
            return self.rounded;
        }
        Affine3A { translation: (self.exact.transform_point3(from) - to).as_vec3a(), ..self.rounded }
    }
}

impl From<DAffine3> for Placement {
    fn from(exact: DAffine3) -> Self {
        Self { rounded: Affine3A::from_cols_array(&exact.to_cols_array().map(|entry| entry as f32)), exact }
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        let (mut rounded, exact) = (self.rounded * inner.rounded, self.exact * inner.exact);
        // One long move may undo another.
        if self.exact.translation.length() > FAR.max(8.0 * exact.translation.length()) {
            rounded.translation = exact.translation.as_vec3a();
        }
        Self { rounded, exact }
    }
}

/// One of the points that tell where a shape is.
fn sample(shape: &Shape, number: usize) -> DVec3 {
    let index = |count: usize| sampled(number, count.max(1));
    let point = match shape {
        Shape::Mesh(mesh) => mesh.positions.get(index(mesh.positions.len())).copied(),
        Shape::Particles(own) => own.spheres.get(index(own.spheres.len())).map(|sphere| sphere.truncate()),
        Shape::Rods(rods) => rods.ends.as_flattened().get(index(2 * rods.ends.len())).copied(),
        Shape::Splats(own) => own.gaussians.get(index(own.gaussians.len())).map(|own| own.center),
        _ => Some(shape.extent() * if number.is_multiple_of(2) { 1.0 } else { -1.0 }),
    };
    point.map_or(DVec3::NAN, Vec3::as_dvec3)
}

/// For a scene that has none yet. `exact` has each object's transform.
pub fn of_objects(scene: &Scene, exact: &[DAffine3]) -> DVec3 {
    of(if exact.is_empty() { 0 } else { SAMPLES }, &|number| {
        let index = number * exact.len() / SAMPLES;
        exact[index].transform_point3(sample(&scene.objects[index].shape, number))
    })
}

fn moved(mut shape: Shape, anchor: DVec3) -> Shape {
    let shift = |point: &mut Vec3| *point = (point.as_dvec3() - anchor).as_vec3();
    match &mut shape {
        Shape::Mesh(mesh) => {
            let mesh = Arc::make_mut(mesh);
            mesh.positions.iter_mut().for_each(shift);
            mesh.anchor += anchor;
        }
        Shape::Particles(particles) => (Arc::make_mut(particles).spheres.iter_mut())
            .for_each(|sphere| *sphere = (sphere.as_dvec4() - anchor.extend(0.0)).as_vec4()),
        Shape::Rods(rods) => Arc::make_mut(rods).ends.as_flattened_mut().iter_mut().for_each(shift),
        Shape::Splats(own) => Arc::make_mut(own).gaussians.iter_mut().for_each(|own| shift(&mut own.center)),
        _ => {}
    }
    shape
}

/// Measures the objects of a scene that had no anchor from this one. `exact` has each one's transform.
pub fn settle(scene: &mut Scene, exact: &[DAffine3], anchor: DVec3) {
    scene.anchor = anchor;
    // By address. The old shape is kept, so that no other gets that.
    let mut known = FxHashMap::<usize, (Shape, DVec3, Option<Shape>)>::default();
    for (object, exact) in scene.objects.iter_mut().zip(exact) {
        if anchor == DVec3::ZERO && exact.translation.length() <= FAR {
            continue;
        }
        let mut translation = exact.translation - anchor;
        if let Some(address) = object.shape.address() {
            let (shape, own, recentred) = known.entry(address).or_insert_with(|| {
                let count = SAMPLES.min(3 * object.shape.primitive_count());
                (object.shape.clone(), of(count, &|number| sample(&object.shape, number)), None)
            });
            // Its points are far from its own origin, and the transform would have to bring them back.
            let offset = exact.transform_vector3(*own);
            if 8.0 * (translation + offset).length() < offset.length() {
                translation += offset;
                object.shape = recentred.get_or_insert_with(|| moved(shape.clone(), *own)).clone();
            }
        }
        object.transform.translation = translation.as_vec3a();
    }
}
