//! Lamps with a `power`. pbrt gives it whole to each quadric, triangle and patch.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DMat3, Vec3};
use tsuya_scene::{Mesh, Shape};

use super::{mesh, quadric};
use crate::Error;
use crate::pbrt::context::Context;
use crate::pbrt::parameters::Parameters;

/// Triangles whose areas differ by less than this share of them have one radiance.
const CLASS_WIDTH: f32 = 0.01;

fn spanned(linear: DMat3, u: Vec3, v: Vec3) -> f32 {
    (linear * u.as_dvec3()).cross(linear * v.as_dvec3()).length() as f32
}

fn triangle_area(mesh: &Mesh, linear: DMat3, triangle: [u32; 3]) -> f32 {
    let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
    spanned(linear, b - a, c - a) / 2.0
}

/// A round shape's is that before any transform.
fn area(shape: &Shape, linear: DMat3) -> f32 {
    match shape {
        Shape::Sphere { radius, .. } => 4.0 * PI * radius * radius,
        Shape::Cylinder { from, to, radius, .. } => 2.0 * PI * radius * from.distance(*to),
        Shape::Disk { radius, .. } => PI * radius * radius,
        Shape::Quad { u, v, .. } => spanned(linear, *u, *v),
        Shape::Mesh(mesh) => {
            mesh.triangles.iter().map(|&own| f64::from(triangle_area(mesh, linear, own))).sum::<f64>() as f32
        }
        _ => unreachable!("pbrt has no other shapes"),
    }
}

/// The shape in pieces, each with the area that one whole power is spread over. `linear` is its transform.
pub fn pieces(context: &Context, given: &Parameters, shape: &Shape, linear: DMat3) -> Result<Vec<(Shape, f32)>, Error> {
    let whole = |area: f32| Ok(vec![(shape.clone(), area)]);
    let own = match (given.kind(), shape) {
        // pbrt measures these as they are before their transform.
        (kind, _) if quadric::KINDS.contains(&kind) => return whole(area(shape, DMat3::IDENTITY)),
        ("bilinearmesh" | "curve", _) => {
            let patches = given.groups::<4, [f32; 4]>("indices")?.len().max(1);
            if patches > 1 || given.kind() == "curve" {
                context.reading.warn(format!("the `power` of a `{}` is spread evenly over it", given.kind()));
            }
            return whole(area(shape, linear) / patches as f32);
        }
        (_, Shape::Mesh(own)) => own,
        _ => return whole(area(shape, linear) / 2.0),
    };
    if given.kind() == "plymesh" {
        context.reading.warn("a quad in a PLY file has twice its `power`, as it is two triangles");
    }
    let mut classes = BTreeMap::<i32, Vec<[u32; 3]>>::new();
    for &triangle in &own.triangles {
        let area = triangle_area(own, linear, triangle);
        if area > 0.0 {
            classes.entry((area.ln() / CLASS_WIDTH).round() as i32).or_default().push(triangle);
        }
    }
    context.charge(own.triangles.len() * mesh::LOOSE_TRIANGLE_BYTES)?;
    let piece = |triangles: Vec<[u32; 3]>| {
        let piece = Shape::Mesh(Arc::new(mesh::loose(own, &triangles)));
        let area = area(&piece, linear) / triangles.len() as f32;
        (piece, area)
    };
    Ok(classes.into_values().map(piece).collect())
}
