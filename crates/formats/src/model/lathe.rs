//! Round shapes that have no primitive of their own, as meshes.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use tsuya_scene::Mesh;

/// Adds the surface that a `profile` of heights and radii sweeps about a unit `axis` through the `origin`. The heights rise.
pub fn lathe(mesh: &mut Mesh, (origin, axis): (Vec3, Vec3), profile: &[Vec2], sides: u32) {
    let (first, (u, v)) = (mesh.positions.len() as u32, axis.any_orthonormal_pair());
    for (ring, &Vec2 { x: height, y: radius }) in (0..).zip(profile) {
        for side in 0..sides {
            let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
            mesh.positions.push(origin + axis * height + (u * cos + v * sin) * radius);
            let [a, b] = [side, (side + 1) % sides].map(|own| first + ring * sides + own);
            mesh.triangles
                .extend((ring > 0).then(|| [[a - sides, b - sides, b], [a - sides, b, a]]).into_iter().flatten());
        }
    }
}
