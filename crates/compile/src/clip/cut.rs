//! Cuts a mesh along a plane.

use std::ops::{Add, Mul};

use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_scene::Mesh;

use super::Plane;

pub struct Cut {
    /// What is left.
    pub mesh: Mesh,
    /// The new edges, each running as it does in its triangle, and with the number of that.
    pub rim: Vec<([u32; 2], u32)>,
}

/// A vertex of the cut mesh: so far from one of the old ones to another.
type Blend = (u32, u32, f32);

fn blended<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &[T], blends: &[Blend]) -> Vec<T> {
    let blend = |&(from, to, share): &Blend| values[from as usize] * (1.0 - share) + values[to as usize] * share;
    if values.is_empty() { Vec::new() } else { blends.iter().map(blend).collect() }
}

pub fn cut(mesh: &Mesh, plane: Plane) -> Cut {
    let heights = Vec::from_iter(mesh.positions.iter().map(|&position| plane.height(position)));
    let (mut blends, mut numbers, mut crossings) = (Vec::new(), vec![u32::MAX; heights.len()], FxHashMap::default());
    let (mut triangles, mut faces, mut rim) = (Vec::new(), Vec::new(), Vec::new());
    // From a corner that stays to any corner. The order makes a point the same in both triangles at an edge.
    let mut vertex = |from: u32, to: u32| {
        let number =
            if from == to { &mut numbers[from as usize] } else { crossings.entry([from, to]).or_insert(u32::MAX) };
        if *number == u32::MAX {
            let [low, high] = [from, to].map(|corner| heights[corner as usize]);
            *number = blends.len() as u32;
            blends.push((from, to, if from == to { 0.0 } else { low / (low - high) }));
        }
        *number
    };
    for (face, &corners) in mesh.triangles.iter().enumerate() {
        let stays = |corner: u32| heights[corner as usize] < 0.0;
        let turned = |turn: usize| [0, 1, 2].map(|place| corners[(place + turn) % 3]);
        match (0..3).map(turned).find(|&[a, _, c]| stays(a) && !stays(c)) {
            None if stays(corners[0]) => triangles.push(corners.map(|corner| vertex(corner, corner))),
            None => {}
            Some([a, b, c]) => {
                let (first, last) = (vertex(a, a), vertex(a, c));
                let middle = if stays(b) { vertex(b, c) } else { vertex(a, b) };
                triangles.extend(stays(b).then(|| [first, vertex(b, b), middle]));
                rim.push(([middle, last], triangles.len() as u32));
                triangles.push([first, middle, last]);
            }
        }
        if let Some(&color) = mesh.face_colors.get(face) {
            faces.resize(triangles.len(), color);
        }
    }
    let mesh = Mesh {
        positions: blended(&mesh.positions, &blends),
        normals: blended(&mesh.normals, &blends),
        uvs: mesh.uvs.each_ref().map(|uvs| blended(uvs, &blends)),
        tangents: blended(&mesh.tangents, &blends),
        colors: blended(&mesh.colors, &blends),
        face_colors: faces,
        triangles,
        ..Mesh::default()
    };
    Cut { mesh, rim }
}

impl Cut {
    /// Adds a flat face whose `triangles` are among these `points`. It has the colour that the mesh has at an `edge` of the rim.
    pub fn cover(&mut self, points: impl Iterator<Item = Vec3>, triangles: &[[u32; 3]], edge: usize) {
        fn pad<T: Copy>(values: &mut Vec<T>, count: usize, value: impl Fn(&[T]) -> T) {
            if !values.is_empty() {
                values.resize(count, value(values));
            }
        }
        let (mesh, ([vertex, _], face)) = (&mut self.mesh, self.rim[edge]);
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(points);
        mesh.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| corner + first)));
        let (count, vertex) = (mesh.positions.len(), vertex as usize);
        pad(&mut mesh.normals, count, |_| Vec3::ZERO);
        pad(&mut mesh.tangents, count, |_| Default::default());
        mesh.uvs.iter_mut().for_each(|uvs| pad(uvs, count, |uvs| uvs[vertex]));
        pad(&mut mesh.colors, count, |colors| colors[vertex]);
        pad(&mut mesh.face_colors, mesh.triangles.len(), |colors| colors[face as usize]);
    }
}
