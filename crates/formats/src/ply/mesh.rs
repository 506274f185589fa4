//! A PLY file's vertices and faces as a mesh.

use glam::{Vec2, Vec3};
use tsuya_scene::{Mesh, Scene};

use super::body::{Body, Fault, Row};
use super::columns::{Colors, coordinate, position, position_columns};
use super::header::{self, Element};
use crate::message::Source;
use crate::{Error, polygon};

const UV_NAMES: [[&str; 2]; 4] = [["u", "v"], ["s", "t"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

/// Polygons, corner by corner.
struct Faces {
    vertex_count: usize,
    /// The places of the lists of indices and of texture coordinates.
    columns: (usize, Option<usize>),
    /// Whether rows are triangle strips, which restart at -1.
    strips: bool,
    corners: Vec<u32>,
    uvs: Vec<Vec2>,
    ends: Vec<u32>,
    colors: Colors,
}

/// `None` if the file has no faces.
pub fn mesh(source: Source) -> Result<Option<Mesh>, Error> {
    let header = header::parse(source)?;
    let mut body = Body::new(source, &header)?;
    let (vertices, xyz) = position_columns(source, &header)?;
    let is_faces = |element: &&Element| ["face", "tristrips"].contains(&element.name.as_str()) && element.count > 0;
    let Some(face_element) = header.elements.iter().find(is_faces) else { return Ok(None) };
    let mut faces = Faces::new(source, face_element, vertices.count)?;

    let normal_columns = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]
        .into_iter()
        .find_map(|names| vertices.find_all(names));
    let uv_columns = UV_NAMES.into_iter().find_map(|names| vertices.find_all(names));
    let (mut mesh, mut colors) = (
        Mesh { positions: Vec::with_capacity(vertices.count), ..Mesh::default() },
        Colors::with_alpha(source, vertices)?,
    );
    let mut vertex = |row: &Row| {
        mesh.positions.push(position(row, xyz)?);
        // Programs write NaN for the normal of a vertex that has no face with an area.
        mesh.normals.extend(normal_columns.map(|columns| position(row, columns).unwrap_or(Vec3::ZERO)));
        if let Some([u, v]) = uv_columns {
            mesh.uvs[0].push(Vec2::new(coordinate(row, u)?, coordinate(row, v)?));
        }
        colors.take(row)
    };
    for element in &header.elements {
        if std::ptr::eq(element, vertices) {
            body.read(element, &mut vertex)?;
        } else if std::ptr::eq(element, face_element) {
            body.read(element, |row| faces.take(row))?;
        } else {
            body.read(element, |_| Ok(()))?;
        }
    }
    body.finish()?;
    mesh.colors = colors.into_linear_with_alpha();
    Ok(Some(faces.complete(mesh)))
}

impl Faces {
    fn new(source: Source, element: &Element, vertex_count: usize) -> Result<Self, Error> {
        if element.count > Scene::MAX_PRIMITIVES {
            return Err(source.error(
                element.span.clone(),
                "there are too many faces",
                format!("the limit is {}", Scene::MAX_PRIMITIVES),
            ));
        }
        let indices = element.find_list(&["vertex_indices", "vertex_index"]).ok_or_else(|| {
            source.error(
                element.span.clone(),
                "the faces have no list of vertices",
                "the header needs a `property list uchar int vertex_indices`",
            )
        })?;
        let strips = element.name == "tristrips";
        let (columns, colors) =
            ((indices, element.find_list(&["texcoord"]).filter(|_| !strips)), Colors::with_alpha(source, element)?);
        Ok(Self {
            vertex_count,
            columns,
            strips,
            corners: Vec::with_capacity(3 * element.count),
            uvs: Vec::new(),
            ends: Vec::with_capacity(element.count),
            colors,
        })
    }

    #[inline]
    fn index(&self, value: f64) -> Result<u32, Fault> {
        let fault = || {
            Fault(
                self.columns.0,
                format!("has the index {value}, but there are {} vertices", self.vertex_count),
                "count vertices from 0",
            )
        };
        (f64::from(value as u32) == value && (value as usize) < self.vertex_count)
            .then_some(value as u32)
            .ok_or_else(fault)
    }

    #[inline]
    fn take(&mut self, row: &Row) -> Result<(), Fault> {
        let list = row.list(self.columns.0);
        if self.corners.len() + 3 * list.len() > 4 * Scene::MAX_PRIMITIVES {
            return Err(Fault(self.columns.0, "takes the mesh past the limit of triangles".to_owned(), "simplify it"));
        }
        if !self.strips {
            self.add(list, row)?;
            return self.columns.1.map_or(Ok(()), |column| self.take_uvs(row.list(column), column));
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
        for &index in indices {
            self.corners.push(self.index(index)?);
        }
        self.ends.push(self.corners.len() as u32);
        self.colors.take(row)
    }

    fn take_uvs(&mut self, list: &[f64], column: usize) -> Result<(), Fault> {
        self.uvs.extend(list.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, v as f32)));
        let whole = list.is_empty() || (list.len().is_multiple_of(2) && self.uvs.len() == self.corners.len());
        self.uvs.resize(self.corners.len(), Vec2::ZERO);
        let usable = whole && list.iter().all(|value| value.abs() <= 1e12);
        usable
            .then_some(())
            .ok_or_else(|| Fault(column, "doesn't fit the face".to_owned(), "give two finite numbers for each corner"))
    }

    fn complete(mut self, mut mesh: Mesh) -> Mesh {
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
        let (colors, mut start, mut points) = (self.colors.into_linear_with_alpha(), 0, Vec::new());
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
        mesh
    }
}
