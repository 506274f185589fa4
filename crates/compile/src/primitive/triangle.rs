//! Triangles, and the vertices that they share.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use tsuya_scene::Mesh;

use super::{Primitive, Table, flat_face};
use crate::Bounds;
use crate::tree::PARALLEL_SIZE;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    padding: Vec3,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Face {
    /// Anticlockwise from the front.
    pub corners: [u32; 3],
    /// Which of the lists in [`Vertices`] its corners have entries in.
    pub attributes: u32,
}

impl Face {
    pub const UVS: u32 = 1;
    pub const TANGENTS: u32 = 2;
    pub const COLORS: u32 = 4;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Its x and y on the unfolded octahedron (Cigolle et al. 2014), each in 16 bits about 32768. 0 is no normal.
    pub normal: u32,
}

#[derive(Default)]
pub struct Vertices {
    pub rows: Vec<Vertex>,
    /// Both sets.
    pub uvs: Vec<Vec4>,
    pub tangents: Vec<Vec4>,
    pub colors: Vec<Vec4>,
}

impl Primitive for Triangle {
    const KIND: u32 = 3;
    type Row = Face;
    type Shared = Vertices;

    #[inline]
    fn assemble(face: &Face, vertices: &Vertices) -> Self {
        Self { corners: face.corners.map(|corner| vertices.rows[corner as usize].position), padding: Vec3::ZERO }
    }

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        let [a, b, c] = self.corners.map(glam::Vec3A::from);
        Some(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) })
    }

    fn face(&self, transform: &Affine3A) -> (f32, Option<Vec3>) {
        let [a, b, c] = self.corners;
        flat_face(transform, 0.5 * (b - a), c - a)
    }
}

fn pack_normal(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    if !on_octahedron.is_finite() {
        return 0;
    }
    let upper = on_octahedron.xy();
    let unfolded = if normal.z < 0.0 { (1.0 - on_octahedron.yx().abs()).copysign(upper) } else { upper };
    let [x, y] = (unfolded * 32_767.0 + 32_768.5).as_uvec2().to_array();
    x | y << 16
}

/// Adds the entries of the vertices from `first` on, and gives `flag` if there are any.
fn append(list: &mut Vec<Vec4>, first: usize, entries: impl ExactSizeIterator<Item = Vec4>, flag: u32) -> u32 {
    if entries.len() == 0 {
        return 0;
    }
    list.resize(first, Vec4::ZERO);
    list.extend(entries);
    flag
}

impl Vertices {
    /// Returns the attributes of the mesh's faces.
    fn add(&mut self, mesh: &Mesh, transform: &Affine3A, mirrored: bool) -> u32 {
        let (first, wide) = (self.rows.len(), transform.as_daffine3());
        let to_normal = wide.matrix3.inverse().transpose();
        let turned = |normal: &Vec3| pack_normal((to_normal * normal.as_dvec3()).normalize_or_zero().as_vec3());
        let vertex = |(index, position): (usize, &Vec3)| Vertex {
            position: wide.transform_point3(position.as_dvec3()).as_vec3(),
            normal: mesh.normals.get(index).map_or(0, turned),
        };
        self.rows.par_extend(mesh.positions.par_iter().with_min_len(PARALLEL_SIZE).enumerate().map(vertex));

        // A mesh with one set of coordinates answers with it for both.
        let [main, second] =
            [[0, 1], [1, 0]].map(|[own, other]| &mesh.uvs[if mesh.uvs[own].is_empty() { other } else { own }]);
        let uvs = main.iter().zip(second).map(|(&main, &second): (&Vec2, &Vec2)| Vec4::from((main, second)));
        let tangents = mesh.tangents.iter().map(|tangent| {
            let along = wide.transform_vector3(tangent.truncate().as_dvec3()).normalize_or_zero();
            along.as_vec3().extend(if mirrored { -tangent.w } else { tangent.w })
        });
        append(&mut self.uvs, first, uvs, Face::UVS)
            | append(&mut self.tangents, first, tangents, Face::TANGENTS)
            | append(&mut self.colors, first, mesh.colors.iter().copied(), Face::COLORS)
    }
}

impl Table<Triangle> {
    /// Leaves out the triangles that have no area.
    pub(super) fn add_mesh(&mut self, mesh: &Mesh, transform: &Affine3A) {
        let (first, mirrored) = (self.shared.rows.len(), transform.as_daffine3().matrix3.determinant() < 0.0);
        let attributes = self.shared.add(mesh, transform, mirrored);
        if !mesh.face_colors.is_empty() {
            self.tint(std::iter::empty());
        }
        self.rows.reserve(mesh.triangles.len());
        for (index, &[a, b, c]) in mesh.triangles.iter().enumerate() {
            let corners = if mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| corner + first as u32);
            let face = Face { corners, attributes };
            let [a, b, c] = Triangle::assemble(&face, &self.shared).corners;
            if (b - a).cross(c - a).abs().max_element() >= f32::MIN_POSITIVE {
                self.rows.push(face);
                self.tints.extend(mesh.face_colors.get(index));
            }
        }
    }
}
