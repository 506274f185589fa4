//! Finds the one-sided meshes that face inward: a toon outline, a sky dome, the walls of a room that is seen from outside.
//!
//! The camera looks in through their backs, so light must get in too. Every other one-sided face has a front that
//! stops the same light, and so it may stay opaque, which is quicker to trace.

use glam::{DVec3, Vec3A};
use rustc_hash::FxHashMap;
use tsuya_scene::{Mesh, Object, Shape};

use crate::Bounds;

/// A mesh is closed if its faces' normals cancel to within this share of its area.
const OPENING: f64 = 0.01;
/// An open mesh is a wall if its cone to the middle holds this share of the model's box. A whole side has a sixth.
const WALL: f64 = 0.04;
/// Walls with a smaller share in all, and no roof, are only a backdrop. Light gets past that, and glass must show it as it is.
const ROOM: f64 = 0.45;

/// Integrals over a mesh, in its own space.
#[derive(Clone, Copy)]
struct Moments {
    bounds: Bounds,
    area: f64,
    /// Of the unit normal.
    facing: DVec3,
    /// Signed, of the cones from the origin to its faces.
    volume: f64,
}

impl Moments {
    fn new(mesh: &Mesh) -> Self {
        let mut sums = Self { bounds: Bounds::of_points(&mesh.positions), area: 0.0, facing: DVec3::ZERO, volume: 0.0 };
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
            let across = (b - a).cross(c - a) / 2.0;
            (sums.area, sums.facing) = (sums.area + across.length(), sums.facing + across);
            sums.volume += a.dot(across) / 3.0;
        }
        sums
    }
}

/// For each object, whether it is one.
pub fn find(objects: &[&Object]) -> Vec<bool> {
    let mut known = FxHashMap::default();
    let moments = |object: &&Object| match &object.shape {
        Shape::Mesh(mesh) if object.material.hides_back && !mesh.triangles.is_empty() => {
            Some(*known.entry(object.shape.address()).or_insert_with(|| Moments::new(mesh)))
        }
        _ => None,
    };
    let moments: Vec<Option<Moments>> = objects.iter().map(moments).collect();
    let placed = objects.iter().zip(&moments);
    let boxes =
        placed.clone().filter_map(|(object, moments)| Some(moments.as_ref()?.bounds.transformed(&object.transform)));
    let Bounds { min, max } = boxes.fold(Bounds::EMPTY, Bounds::union);
    let (size, middle) = ((max - min).as_dvec3(), min.midpoint(max));
    let mut roof = 0.0;
    // For each: whether it is closed and faces inward, and the share of the box in the cone of a wall.
    let judge = |(object, moments): (&&Object, &Option<Moments>)| {
        let Some(Moments { bounds, area, facing, volume }) = *moments else { return (false, 0.0) };
        let about = |point: Vec3A| volume - facing.dot(point.as_dvec3()) / 3.0;
        if facing.length() < OPENING * area {
            // A sheet that is stored once for each side has no volume but for rounding.
            return (about(bounds.min.midpoint(bounds.max)) < -1e-3 * area.powf(1.5), 0.0);
        }
        let linear = object.transform.as_daffine3().matrix3;
        let (growth, turned) = (linear.determinant().abs(), linear.inverse().transpose() * facing);
        let cone = -about(object.transform.inverse().transform_point3a(middle)) * growth / size.element_product();
        // No light is wanted from under the ground.
        let is_floor = turned.normalize().y * facing.length() > 0.9 * area;
        if !(WALL..2.0).contains(&cone) || is_floor {
            return (false, 0.0);
        }
        roof += (-turned.y * growth).max(0.0) / (size.x * size.z);
        (false, cone)
    };
    let judged: Vec<(bool, f64)> = placed.map(judge).collect();
    let is_room = roof > 0.5 || judged.iter().map(|(_, cone)| cone).sum::<f64>() > ROOM;
    judged.into_iter().map(|(is_closed, cone)| is_closed || (is_room && cone > 0.0)).collect()
}
