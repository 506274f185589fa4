//! Objects to rows: a transform is baked into the rows where they can express it, and is an instance otherwise.

use glam::{Affine3A, Mat3A, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::check::MIN_LENGTH;
use tsuya_scene::{Object, Shape};

use super::{Cylinder, Flat, Instance, Primitives, Prototype, Sphere};
use crate::material::Handle;

impl Primitives {
    /// `materials` has a handle for each object.
    pub(crate) fn new(objects: &[&Object], materials: &[Handle]) -> Self {
        let mut users = FxHashMap::<usize, usize>::default();
        for address in objects.iter().filter_map(|object| object.shape.address()) {
            *users.entry(address).or_default() += 1;
        }
        let (mut primitives, mut instanced) = (Self::default(), Vec::new());
        for (&object, &material) in objects.iter().zip(materials) {
            let shared = object.shape.address().is_some_and(|address| users[&address] > 1);
            if shared || !can_bake(object, material) {
                instanced.push((object, material));
                continue;
            }
            primitives.add_rows(&object.shape, &object.transform);
            primitives.spheres.claim(material, object.id);
            primitives.cylinders.claim(material, object.id);
            primitives.flats.claim(material, object.id);
            primitives.triangles.claim(material, object.id);
        }
        primitives.add_instances(&instanced);
        primitives
    }

    fn add_instances(&mut self, objects: &[(&Object, Handle)]) {
        let mut known = FxHashMap::default();
        for &(object, material) in objects {
            let prototype = match object.shape.address() {
                Some(address) => *known.entry(address).or_insert_with(|| self.add_prototype(&object.shape)),
                None => self.add_prototype(&object.shape),
            };
            let Some(prototype) = prototype else { continue };
            if self.instances.is_empty() {
                self.instances.push(Instance::new(&Affine3A::IDENTITY, material, 0, 0));
            }
            self.instances.push(Instance::new(&object.transform, material, prototype, object.id));
        }
    }

    /// `None` if there is nothing to draw.
    fn add_prototype(&mut self, shape: &Shape) -> Option<u32> {
        let before = self.row_counts();
        self.add_rows(shape, &Affine3A::IDENTITY);
        let after = self.row_counts();
        let kind = (0..before.len()).find(|&kind| after[kind] > before[kind])?;
        self.prototypes.push(Prototype { kind: kind as u32, rows: before[kind]..after[kind] });
        Some(self.prototypes.len() as u32 - 1)
    }

    fn add_rows(&mut self, shape: &Shape, transform: &Affine3A) {
        let scale = transform.matrix3.x_axis.length();
        let sphere = |center, radius| Sphere { center: transform.transform_point3(center), radius: radius * scale };
        let cylinder = |[from, to]: [Vec3; 2], radius, caps| {
            let (Sphere { center, radius }, span) =
                (sphere(from.midpoint(to), radius), transform.transform_vector3(to - from));
            let length = span.length();
            let reach = if caps { 0.5 * length } else { -0.5 * length };
            (length >= MIN_LENGTH && radius > 0.0).then(|| Cylinder { center, radius, axis: span / length, reach })
        };
        match *shape {
            Shape::Sphere { center, radius } => self.spheres.rows.push(sphere(center, radius)),
            Shape::Plane { point, normal } => self.flats.rows.push(Flat::plane(point, normal, transform)),
            Shape::Quad { corner, u, v } => self.flats.rows.push(Flat::quad(corner, u, v, transform)),
            Shape::Disk { center, normal, radius } => {
                self.flats.rows.push(Flat::disk(center, normal, radius, transform));
            }
            Shape::Box { min, max } => self.flats.rows.extend(Flat::box_faces(min, max, transform)),
            Shape::Cylinder { from, to, radius, caps } => {
                self.cylinders.rows.extend(cylinder([from, to], radius, caps))
            }
            Shape::Rods(ref rods) => {
                let made = rods.ends.iter().map(|&ends| cylinder(ends, rods.radius, true));
                if shape.has_colors() {
                    self.cylinders
                        .tint(made.clone().zip(&rods.colors).filter_map(|(rod, color)| rod.map(|_| color.extend(1.0))));
                }
                self.cylinders.rows.extend(made.flatten());
            }
            Shape::Particles(ref particles) => {
                let drawn = |sphere: &Vec4| sphere.w >= MIN_LENGTH;
                if shape.has_colors() {
                    let colored = particles.spheres.iter().zip(&particles.colors);
                    self.spheres.tint(colored.filter(|(sphere, _)| drawn(sphere)).map(|(_, color)| color.extend(1.0)));
                }
                let kept = particles.spheres.iter().copied().filter(drawn);
                self.spheres.rows.reserve(particles.spheres.len());
                self.spheres.rows.extend(kept.map(|particle| sphere(particle.truncate(), particle.w)));
            }
            Shape::Mesh(ref mesh) => self.triangles.add_mesh(mesh, transform),
        }
    }
}

/// A row of a round shape can't be stretched, and doesn't say how a texture on it is turned.
fn can_bake(object: &Object, material: Handle) -> bool {
    if !matches!(object.shape, Shape::Sphere { .. } | Shape::Cylinder { .. } | Shape::Particles(_) | Shape::Rods(_)) {
        return true;
    }
    let linear = object.transform.matrix3;
    let turn = linear / linear.x_axis.length();
    let left_over = if material.has(Handle::MAPPED) { turn } else { turn.transpose() * turn };
    left_over.abs_diff_eq(Mat3A::from_diagonal(Vec3::ONE), 2e-6)
}
