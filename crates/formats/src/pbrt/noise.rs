//! pbrt's noise, for what is worked out while a file is read: dots and clouds.

use glam::{IVec3, Vec3};
use tsuya_scene::Pattern;

/// Toward the middles of a cube's edges, four of them twice.
const GRADIENTS: [[i8; 3]; 16] = [
    [1, 1, 0],
    [-1, 1, 0],
    [1, -1, 0],
    [-1, -1, 0],
    [1, 0, 1],
    [-1, 0, 1],
    [1, 0, -1],
    [-1, 0, -1],
    [0, 1, 1],
    [0, -1, 1],
    [0, 1, -1],
    [0, -1, -1],
    [1, 1, 0],
    [-1, 1, 0],
    [0, 1, -1],
    [0, -1, -1],
];

pub fn noise(point: Vec3) -> f32 {
    let (cell, within) = (point.floor().as_ivec3() & 255, point - point.floor());
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let of_corner = |corner: i32| {
        let step = IVec3::new(corner, corner >> 1, corner >> 2) & 1;
        let hash = (cell + step)
            .to_array()
            .into_iter()
            .fold(0, |hash: u8, index| Pattern::PERMUTATION[usize::from(hash.wrapping_add(index as u8))]);
        let gradient = Vec3::from(GRADIENTS[usize::from(hash % 16)].map(f32::from));
        gradient.dot(within - step.as_vec3()) * (1.0 - step.as_vec3() - fade).abs().element_product()
    };
    (0..8).map(of_corner).sum()
}
