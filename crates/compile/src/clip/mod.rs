//! Cuts objects along a plane, and caps the cuts of those that are closed.

mod caps;
mod convex;
mod cut;

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use tsuya_scene::{Clip, Color, Mesh, Object, Particles, Rods, Shape, parallel};

/// In some object's coordinates. Its normal is of unit length.
#[derive(Clone, Copy)]
pub struct Plane {
    point: Vec3,
    normal: Vec3,
}

impl Plane {
    fn new(clip: Clip, transform: Affine3A) -> Self {
        let transform = transform.as_daffine3();
        let point = transform.inverse().transform_point3(clip.point.as_dvec3()).as_vec3();
        Self { point, normal: (transform.matrix3.transpose() * clip.normal.as_dvec3()).normalize().as_vec3() }
    }

    /// Above 0 where it is cut away.
    fn height(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }

    /// Of the hull of balls with this `radius` about some `points`.
    fn fate(&self, points: &[Vec3], radius: f32) -> Fate {
        let is_below = |&point: &Vec3| self.height(point) <= -radius;
        match () {
            () if points.iter().all(is_below) => Fate::Kept,
            () if points.iter().all(|&point| self.height(point) >= radius) => Fate::Gone,
            () => Fate::Cut,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Cut,
    Gone,
}

/// An object that moves is cut where it is as the shutter opens. A plane has no end, and stays whole.
pub fn clipped(objects: &[Object], clip: Clip) -> Vec<Object> {
    parallel::map(objects.chunk_by(|one, next| one.id == next.id), |parts| clip_parts(parts, clip)).concat()
}

/// The meshes of one object are capped together, as a file may split a solid by its materials.
fn clip_parts(parts: &[Object], clip: Clip) -> Vec<Object> {
    let (mut whole, mut cuts, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        let (plane, with) = (Plane::new(clip, part.transform), |shape| Object { shape, ..part.clone() });
        match &part.shape {
            Shape::Mesh(mesh) => match plane.fate(&mesh.positions, 0.0) {
                Fate::Kept => whole.push(part.clone()),
                Fate::Cut => {
                    cuts.push((cut::cut(mesh, plane), part.transform));
                    owners.push(part);
                }
                Fate::Gone => {}
            },
            Shape::Particles(particles) => whole.extend(clip_particles(particles, plane).map(with)),
            Shape::Rods(rods) => whole.extend(clip_rods(rods, plane).map(with)),
            Shape::Splats(splats) => {
                let mut kept = (**splats).clone();
                kept.retain(|own| plane.height(own.center) <= 0.0);
                whole.push(with(Shape::Splats(Arc::new(kept))));
            }
            Shape::Plane { .. } => whole.push(part.clone()),
            shape => {
                let mesh = convex::mesh(shape, convex::FINEST);
                match plane.fate(&mesh.positions, 0.0) {
                    Fate::Kept => whole.push(part.clone()),
                    Fate::Cut => whole.push(with(Shape::Mesh(Arc::new(convex::cut(shape, &mesh, plane))))),
                    Fate::Gone => {}
                }
            }
        }
    }
    caps::add(&mut cuts, clip.normal.normalize());
    let capped = cuts
        .into_iter()
        .zip(owners)
        .map(|((cut, _), part)| Object { shape: Shape::Mesh(Arc::new(cut.mesh)), ..part.clone() });
    whole.extend(capped.filter(|part| part.shape.primitive_count() > 0));
    whole
}

/// The items with this `fate`.
fn those<'a, T: Copy>(items: &'a [T], fates: &'a [Fate], fate: Fate) -> impl Iterator<Item = T> + 'a {
    items.iter().zip(fates).filter(move |(_, own)| **own == fate).map(|(item, _)| *item)
}

fn clip_particles(particles: &Particles, plane: Plane) -> impl Iterator<Item = Shape> + use<> {
    let (spheres, colors) = (&particles.spheres, &Vec::from_iter(particles.all_colors()));
    let fates = Vec::from_iter(spheres.iter().map(|sphere| plane.fate(&[sphere.truncate()], sphere.w)));
    let kept = Particles {
        spheres: those(spheres, &fates, Fate::Kept).collect(),
        colors: those(colors, &fates, Fate::Kept).collect(),
        bytes: Vec::new(),
    };
    let ball = |sphere: Vec4| Shape::Sphere { center: sphere.truncate(), radius: sphere.w };
    let cut = joined(
        those(spheres, &fates, Fate::Cut).map(ball).collect(),
        those(colors, &fates, Fate::Cut).collect(),
        plane,
    );
    [Shape::Particles(Arc::new(kept)), cut].into_iter().filter(|shape| shape.primitive_count() > 0)
}

fn clip_rods(&Rods { ref ends, radius, ref colors }: &Rods, plane: Plane) -> impl Iterator<Item = Shape> + use<> {
    let fates = Vec::from_iter(ends.iter().map(|ends| plane.fate(ends, radius)));
    let kept = Rods {
        ends: those(ends, &fates, Fate::Kept).collect(),
        radius,
        colors: those(colors, &fates, Fate::Kept).collect(),
    };
    let rod = |[from, to]: [Vec3; 2]| Shape::Cylinder { from, to, radius, caps: true };
    let cut =
        joined(those(ends, &fates, Fate::Cut).map(rod).collect(), those(colors, &fates, Fate::Cut).collect(), plane);
    [Shape::Rods(Arc::new(kept)), cut].into_iter().filter(|shape| shape.primitive_count() > 0)
}

/// What is left of some `shapes`, as one mesh. The more they are, the smaller they look, and the coarser each may be.
fn joined(shapes: Vec<Shape>, colors: Vec<Color>, plane: Plane) -> Shape {
    let (sides, mut all) = ((2_000_000 / shapes.len().max(1)).isqrt().clamp(6, convex::FINEST), Mesh::default());
    for (index, shape) in shapes.iter().enumerate() {
        let (own, first) = (convex::cut(shape, &convex::mesh(shape, sides), plane), all.positions.len() as u32);
        all.triangles.extend(own.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
        all.positions.extend(own.positions);
        all.normals.extend(own.normals);
        if let Some(color) = colors.get(index) {
            all.colors.resize(all.positions.len(), color.extend(1.0));
        }
    }
    Shape::Mesh(Arc::new(all))
}
