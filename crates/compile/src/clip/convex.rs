//! The simple shapes as meshes, so that they can be cut.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use tsuya_scene::{Mesh, Shape};

use super::Plane;

/// The most sides that a round shape gets.
pub const FINEST: usize = 96;
/// A cap rises to its middle by this share of its radius. Where caps overlap, the nearest one then shows.
const RISE: f32 = 0.002;

/// Adds a patch of so many cells. `vertex` gives a position and a normal for coordinates from 0 to 1.
fn patch(mesh: &mut Mesh, [across, down]: [usize; 2], vertex: impl Fn(f32, f32) -> (Vec3, Vec3)) {
    let first = mesh.positions.len();
    for (x, y) in (0..=down).flat_map(|y| (0..=across).map(move |x| (x, y))) {
        let uv = Vec2::new(x as f32 / across as f32, y as f32 / down as f32);
        let (position, normal) = vertex(uv.x, uv.y);
        mesh.positions.push(position);
        mesh.normals.push(normal);
        mesh.uvs[0].push(uv);
        if x < across && y < down {
            let [a, b, c, d] = [0, 1, across + 2, across + 1].map(|step| (first + y * (across + 1) + x + step) as u32);
            mesh.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}

/// A point of the unit circle, which ends exactly where it starts.
fn around(turns: f32, (right, up): (Vec3, Vec3)) -> Vec3 {
    let (sin, cos) = (turns.fract() * TAU).sin_cos();
    right * cos + up * sin
}

fn disk(mesh: &mut Mesh, sides: usize, center: Vec3, axes: (Vec3, Vec3), radius: f32) {
    patch(mesh, [sides, 1], |u, v| (center + around(u, axes) * radius * (1.0 - v), Vec3::ZERO));
}

/// Empty for a shape that is not simple.
pub fn mesh(shape: &Shape, sides: usize) -> Mesh {
    let mut mesh = Mesh::default();
    let quad = |mesh: &mut Mesh, corner: Vec3, [along, up]: [Vec3; 2]| {
        patch(mesh, [1, 1], |u, v| (corner + along * u + up * v, Vec3::ZERO))
    };
    match *shape {
        Shape::Sphere { center, radius } => {
            patch(&mut mesh, [sides, sides / 2], |u, v| {
                let (sin, cos) = (v * PI).sin_cos();
                let normal = around(u, (Vec3::NEG_X, Vec3::Z)) * sin.max(0.0) - Vec3::Y * cos;
                (center + normal * radius.abs(), normal)
            });
            mesh.triangles.iter_mut().filter(|_| radius < 0.0).for_each(|corners| corners.reverse());
        }
        Shape::Cylinder { from, to, radius, caps } => {
            let Some(axis) = (to - from).try_normalize() else { return mesh };
            let (right, up) = axis.any_orthonormal_pair();
            patch(&mut mesh, [sides, 1], |u, v| {
                (from.lerp(to, v) + around(u, (right, up)) * radius, around(u, (right, up)))
            });
            if caps {
                disk(&mut mesh, sides, to, (right, up), radius);
                disk(&mut mesh, sides, from, (right, -up), radius);
            }
        }
        Shape::Disk { center, normal, radius } => {
            disk(&mut mesh, sides, center, normal.normalize().any_orthonormal_pair(), radius)
        }
        Shape::Quad { corner, u, v } => quad(&mut mesh, corner, [u, v]),
        Shape::Box { min, max } => {
            for axis in 0..3 {
                let [first, second] = [1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * (max - min));
                quad(&mut mesh, min, [second, first]);
                quad(&mut mesh, max, [-first, -second]);
            }
        }
        _ => {}
    }
    mesh
}

/// What is left of the `mesh` of a `shape`, with its cap if that is a solid.
pub fn cut(shape: &Shape, mesh: &Mesh, plane: Plane) -> Mesh {
    let mut cut = super::cut::cut(mesh, plane);
    let is_solid = matches!(shape, Shape::Sphere { .. } | Shape::Box { .. } | Shape::Cylinder { caps: true, .. });
    let rim = Vec::from_iter(cut.rim.iter().flat_map(|(ends, _)| ends.map(|end| cut.mesh.positions[end as usize])));
    if is_solid && !rim.is_empty() {
        let middle = rim[0] + rim.iter().map(|&point| point - rim[0]).sum::<Vec3>() / rim.len() as f32;
        let (apex, count) = (middle + plane.normal * RISE * middle.distance(rim[0]), rim.len() as u32);
        let fan = Vec::from_iter((0..count).step_by(2).map(|start| [start + 1, start, count]));
        cut.cover(rim.into_iter().chain([apex]), &fan, 0);
    }
    cut.mesh
}
