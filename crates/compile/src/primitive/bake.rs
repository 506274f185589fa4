//! The rows that a shape makes under a transform.

use glam::{Affine3A, Vec3, Vec4};
use tsuya_scene::Shape;
use tsuya_scene::check::MIN_LENGTH;

use super::run::{Move, Run};
use super::{Cylinder, Flat, Primitive, Sphere, Table, Triangle};

pub(super) trait Bake: Primitive {
    /// Appends the rows of `shape`, if it is of this kind.
    fn bake(table: &mut Table<Self>, shape: &Shape, transform: &Affine3A);

    fn vertex_count(_table: &Table<Self>) -> usize {
        0
    }

    /// Copies a run's vertices from where they start in `source`, and points its rows, copied already, at them.
    fn copy_vertices(_table: &mut Table<Self>, _run: &Run, _source: &Table<Self>, _start: usize) {}

    /// Moves the vertices of runs whose rows have moved already, and points those at them.
    fn slide_vertices(_table: &mut Table<Self>, _moves: &[Move]) {}

    /// Drops the vertices that lie past the table's runs.
    fn trim_vertices(_table: &mut Table<Self>) {}
}

pub(super) fn kind(shape: &Shape) -> u32 {
    match shape {
        // Splats make no rows here.
        Shape::Sphere { .. } | Shape::Particles(_) | Shape::Splats(_) => Sphere::KIND,
        Shape::Cylinder { .. } | Shape::Rods(_) => Cylinder::KIND,
        Shape::Plane { .. } | Shape::Quad { .. } | Shape::Disk { .. } | Shape::Box { .. } => Flat::KIND,
        Shape::Mesh(_) => Triangle::KIND,
    }
}

/// `transform` scales evenly.
fn sphere(center: Vec3, radius: f32, transform: &Affine3A) -> Sphere {
    Sphere { center: transform.transform_point3(center), radius: radius * transform.matrix3.x_axis.length() }
}

impl Bake for Sphere {
    fn bake(table: &mut Table<Self>, shape: &Shape, transform: &Affine3A) {
        match *shape {
            Shape::Sphere { center, radius } => table.rows.push(sphere(center, radius, transform)),
            Shape::Particles(ref particles) => {
                let drawn = |sphere: &Vec4| sphere.w >= MIN_LENGTH;
                if shape.has_colors() {
                    let colored = particles.spheres.iter().zip(particles.all_colors());
                    table.tint(colored.filter(|(sphere, _)| drawn(sphere)).map(|(_, color)| color.extend(1.0)));
                }
                let kept = particles.spheres.iter().copied().filter(drawn);
                table.rows.reserve(particles.spheres.len());
                table.rows.extend(kept.map(|particle| sphere(particle.truncate(), particle.w, transform)));
            }
            _ => {}
        }
    }
}

impl Bake for Cylinder {
    fn bake(table: &mut Table<Self>, shape: &Shape, transform: &Affine3A) {
        let cylinder = |[from, to]: [Vec3; 2], radius, caps| {
            let (Sphere { center, radius }, span) =
                (sphere(from.midpoint(to), radius, transform), transform.transform_vector3(to - from));
            let length = span.length();
            let reach = if caps { 0.5 * length } else { -0.5 * length };
            (length >= MIN_LENGTH && radius > 0.0).then(|| Cylinder { center, radius, axis: span / length, reach })
        };
        match *shape {
            Shape::Cylinder { from, to, radius, caps } => table.rows.extend(cylinder([from, to], radius, caps)),
            Shape::Rods(ref rods) => {
                let made = rods.ends.iter().map(|&ends| cylinder(ends, rods.radius, true));
                if shape.has_colors() {
                    table
                        .tint(made.clone().zip(&rods.colors).filter_map(|(rod, color)| rod.map(|_| color.extend(1.0))));
                }
                table.rows.extend(made.flatten());
            }
            _ => {}
        }
    }
}

impl Bake for Flat {
    fn bake(table: &mut Table<Self>, shape: &Shape, transform: &Affine3A) {
        match *shape {
            Shape::Plane { point, normal } => table.rows.push(Self::plane(point, normal, transform)),
            Shape::Quad { corner, u, v } => table.rows.push(Self::quad(corner, u, v, transform)),
            Shape::Disk { center, normal, radius } => table.rows.push(Self::disk(center, normal, radius, transform)),
            Shape::Box { min, max } => table.rows.extend(Self::box_faces(min, max, transform)),
            _ => {}
        }
    }
}
