//! MikkTSpace tangents, which are what normal maps are baked against.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::Vec4;
use rustc_hash::FxHashMap;
use tsuya_scene::Mesh;

/// Past this, triangles are so small that their own tangents, which the renderer falls back on, look the same.
const MAX_TRIANGLES: usize = 200_000;

struct Corners<'a> {
    mesh: &'a Mesh,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[face][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.mesh.uvs[self.uv_set][self.vertex(face, corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.tangents[3 * face + corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or_default();
    }
}

/// Splits the vertices whose corners disagree. A flat mesh needs none, and gets none.
pub fn add(mesh: &mut Mesh, uv_set: usize) {
    if mesh.normals.is_empty() || mesh.uvs[uv_set].is_empty() || !(1..=MAX_TRIANGLES).contains(&mesh.triangles.len()) {
        return;
    }
    let mut corners = Corners { mesh, uv_set, tangents: vec![Vec4::ZERO; 3 * mesh.triangles.len()] };
    if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
        return;
    }
    let (tangents, mut numbers, mut taken) =
        (corners.tangents, FxHashMap::default(), vec![false; mesh.positions.len()]);
    mesh.tangents = vec![Vec4::ZERO; mesh.positions.len()];
    for (place, tangent) in tangents.into_iter().enumerate() {
        let old = mesh.triangles.as_flattened()[place];
        mesh.triangles.as_flattened_mut()[place] =
            *numbers.entry((old, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                let new = if std::mem::replace(&mut taken[old as usize], true) {
                    mesh.copy_vertex(old as usize)
                } else {
                    old
                };
                mesh.tangents[new as usize] = tangent;
                new
            });
    }
}
