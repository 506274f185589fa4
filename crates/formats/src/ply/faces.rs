//! A PLY file's faces as a mesh.

use glam::Vec2;
use tsuya_scene::{Mesh, Scene};

use super::body::{Fault, Row};
use super::columns::{Colors, check_count, index};
use super::header::Element;
use crate::flaws::{Flaw, Flaws, drop_lost_points};
use crate::message::Source;
use crate::{Error, polygon};

/// Polygons, corner by corner.
pub struct Faces<'a> {
    vertex_count: usize,
    /// The places of the lists of indices and of texture coordinates.
    columns: (usize, Option<usize>),
    /// Whether rows are triangle strips, which restart at -1.
    strips: bool,
    corners: Vec<u32>,
    uvs: Vec<Vec2>,
    ends: Vec<u32>,
    colors: Colors<'a>,
    flaws: &'a Flaws,
}

impl<'a> Faces<'a> {
    pub fn new(source: Source, element: &Element, vertex_count: usize, flaws: &'a Flaws) -> Result<Self, Error> {
        check_count(source, element, "faces")?;
        let indices = element.find_list(&["vertex_indices", "vertex_index"]).ok_or_else(|| {
            source.error(
                element.span.clone(),
                "the faces have no list of vertices",
                "the header needs a `property list uchar int vertex_indices`",
            )
        })?;
        let strips = element.name == "tristrips";
        let (columns, colors) = (
            (indices, if strips { None } else { element.find_list(&["texcoord"]) }),
            Colors::new(source, element, flaws)?,
        );
        Ok(Self {
            vertex_count,
            columns,
            strips,
            corners: Vec::with_capacity(3 * element.count),
            uvs: Vec::new(),
            ends: Vec::with_capacity(element.count),
            colors,
            flaws,
        })
    }

    #[inline]
    pub fn take(&mut self, row: &Row) -> Result<(), Fault> {
        let list = row.list(self.columns.0);
        if self.corners.len() + 3 * list.len() > 4 * Scene::MAX_PRIMITIVES {
            return Err(Fault(self.columns.0, "takes the mesh past the limit of triangles".to_owned(), "simplify it"));
        }
        if !self.strips {
            self.add(list, row)?;
            if let Some(column) = self.columns.1 {
                self.take_uvs(row.list(column));
            }
            return Ok(());
        }
        let mut triangles = list.split(|&index| index == -1.0).flat_map(|strip| strip.windows(3).enumerate());
        triangles.try_for_each(|(place, run)| self.add(&[run[place % 2], run[1 - place % 2], run[2]], row))
    }

    #[inline]
    fn add(&mut self, indices: &[f64], row: &Row) -> Result<(), Fault> {
        if indices.len() > polygon::MAX_CORNERS {
            return Err(Fault(
                self.columns.0,
                format!("has over {} corners", polygon::MAX_CORNERS),
                "cut it into triangles",
            ));
        }
        for &value in indices {
            self.corners.push(index(value, self.vertex_count, self.columns.0)?);
        }
        self.ends.push(self.corners.len() as u32);
        if indices.len() < 3 {
            self.flaws.note(Flaw::Facet);
        }
        self.colors.take(row);
        Ok(())
    }

    fn take_uvs(&mut self, list: &[f64]) {
        self.uvs.extend(list.as_chunks().0.iter().map(|&[u, v]| self.flaws.uv(Vec2::new(u as f32, v as f32))));
        if !list.is_empty() && (!list.len().is_multiple_of(2) || self.uvs.len() != self.corners.len()) {
            self.flaws.note(Flaw::Uv);
        }
        self.uvs.resize(self.corners.len(), Vec2::ZERO);
    }

    /// `mesh` has the vertices.
    pub fn complete(mut self, mut mesh: Mesh) -> Mesh {
        if !self.uvs.is_empty() {
            // Coordinates belong to corners here, so each corner becomes a vertex.
            fn spread<T: Copy>(values: &[T], corners: &[u32]) -> Vec<T> {
                corners.iter().filter_map(|&corner| values.get(corner as usize).copied()).collect()
            }
            let corners = &self.corners;
            (mesh.positions, mesh.normals, mesh.colors) =
                (spread(&mesh.positions, corners), spread(&mesh.normals, corners), spread(&mesh.colors, corners));
            (self.corners, mesh.uvs[0]) = ((0..corners.len() as u32).collect(), self.uvs);
        }
        let (colors, mut start, mut points) = (self.colors.into_linear(), 0, Vec::new());
        mesh.triangles.reserve(self.corners.len().saturating_sub(2 * self.ends.len()));
        for (face, end) in self.ends.into_iter().enumerate() {
            let corners = &self.corners[std::mem::replace(&mut start, end as usize)..end as usize];
            if let [a, b, c] = *corners {
                mesh.triangles.push([a, b, c]);
            } else {
                points.clear();
                points.extend(corners.iter().map(|&corner| mesh.positions[corner as usize]));
                polygon::triangulate(&points, |triangle| mesh.triangles.push(triangle.map(|corner| corners[corner])));
            }
            if let Some(&color) = colors.get(face) {
                mesh.face_colors.resize(mesh.triangles.len(), color);
            }
        }
        drop_lost_points(&mut mesh);
        mesh
    }
}
