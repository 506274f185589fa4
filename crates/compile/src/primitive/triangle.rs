//! Triangles, and the vertices that they share.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use tsuya_scene::{Mesh, Shape};

use super::bake::Bake;
use super::run::{Move, Run, slide, trim, write};
use super::{Primitive, Table, flat_face};
use crate::Bounds;
use crate::bvh::PARALLEL_SIZE;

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

/// Those of a mesh's faces.
pub(super) fn attributes(mesh: &Mesh) -> u32 {
    (Face::UVS * u32::from(mesh.uvs.iter().any(|set| !set.is_empty())))
        | (Face::TANGENTS * u32::from(!mesh.tangents.is_empty()))
        | (Face::COLORS * u32::from(!mesh.colors.is_empty()))
}

/// Adds the entries of the vertices from `first` on, if there are any.
fn append(list: &mut Vec<Vec4>, first: usize, entries: impl ExactSizeIterator<Item = Vec4>) {
    if entries.len() > 0 {
        list.resize(first, Vec4::ZERO);
        list.extend(entries);
    }
}

impl Vertices {
    fn add(&mut self, mesh: &Mesh, transform: &Affine3A, mirrored: bool) {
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
        append(&mut self.uvs, first, uvs);
        append(&mut self.tangents, first, tangents);
        append(&mut self.colors, first, mesh.colors.iter().copied());
    }

    fn lists_mut(&mut self) -> [(&mut Vec<Vec4>, u32); 3] {
        [(&mut self.uvs, Face::UVS), (&mut self.tangents, Face::TANGENTS), (&mut self.colors, Face::COLORS)]
    }
}

impl Bake for Triangle {
    fn bake(table: &mut Table<Self>, shape: &Shape, transform: &Affine3A) {
        if let Shape::Mesh(mesh) = shape {
            table.add_mesh(mesh, transform);
        }
    }

    fn vertex_count(table: &Table<Self>) -> usize {
        table.shared.rows.len()
    }

    fn copy_vertices(table: &mut Table<Self>, run: &Run, source: &Table<Self>, start: usize) {
        let Vertices { rows, uvs, tangents, colors } = &source.shared;
        write(&mut table.shared.rows, run.vertices.clone(), Some(&rows[start..]), Vertex::zeroed());
        for ((list, flag), entries) in table.shared.lists_mut().into_iter().zip([uvs, tangents, colors]) {
            write(list, run.vertices.clone(), (run.attributes & flag != 0).then(|| &entries[start..]), Vec4::ZERO);
        }
        table.follow_vertices(run, start);
    }

    fn slide_vertices(table: &mut Table<Self>, moves: &[Move]) {
        slide(&mut table.shared.rows, moves, |run| (run.vertices.clone(), true), Vertex::zeroed());
        for (list, flag) in table.shared.lists_mut() {
            slide(list, moves, |run| (run.vertices.clone(), run.attributes & flag != 0), Vec4::ZERO);
        }
        moves.iter().for_each(|[old, new]| table.follow_vertices(new, old.vertices.start));
    }

    fn trim_vertices(Table { shared, runs, .. }: &mut Table<Self>) {
        trim(&mut shared.rows, runs.last().map_or(0, |run| run.vertices.end));
        for (list, flag) in shared.lists_mut() {
            trim(list, runs.iter().rfind(|run| run.attributes & flag != 0).map_or(0, |run| run.vertices.end));
        }
    }
}

impl Table<Triangle> {
    /// Points a run's faces at its vertices, which started at `old_start`.
    fn follow_vertices(&mut self, run: &Run, old_start: usize) {
        let shift = run.vertices.start.wrapping_sub(old_start) as u32;
        for Face { corners: [a, b, c], .. } in &mut self.rows[run.rows.clone()] {
            (*a, *b, *c) = (a.wrapping_add(shift), b.wrapping_add(shift), c.wrapping_add(shift));
        }
    }

    /// Leaves out the triangles that have no area.
    fn add_mesh(&mut self, mesh: &Mesh, transform: &Affine3A) {
        let (first, mirrored) = (self.shared.rows.len(), transform.as_daffine3().matrix3.determinant() < 0.0);
        let attributes = attributes(mesh);
        self.shared.add(mesh, transform, mirrored);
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
