//! From polygons whose corners each have their own attributes, as most formats give them, to a mesh.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::{Material, Mesh, Relief, Shape};

use crate::flaws::{Flaw, Flaws};
use crate::{anchor, polygon, tangents};

/// Measured from their anchor. Those that can't be used are NaN.
pub struct Points {
    anchor: DVec3,
    positions: Vec<Vec3>,
}

#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// Its place among the points.
    pub point: usize,
    pub normal: Option<Vec3>,
    pub uvs: [Option<Vec2>; 2],
    /// Linear.
    pub color: Option<Vec4>,
}

pub struct Polygons<'a> {
    points: &'a Points,
    flaws: &'a Flaws,
    mesh: Mesh,
    numbers: FxHashMap<(usize, [u32; 11]), u32>,
    /// Room for one polygon.
    places: Vec<Vec3>,
    vertices: Vec<u32>,
}

impl Points {
    pub fn new(points: impl Iterator<Item = DVec3>, flaws: &Flaws) -> Self {
        let (anchor, positions) = anchor::recentre(&Vec::from_iter(points.map(|point| flaws.point(point))));
        Self { anchor, positions }
    }

    /// Those that can be used, as spheres that touch. `color` gives each one's, if they have any.
    pub fn cloud(&self, color: impl Fn(usize) -> Option<Vec3>) -> tsuya_scene::Particles {
        let kept = || (0..self.positions.len()).filter(|&at| self.positions[at].is_finite());
        let colors = kept().map(color).collect::<Option<_>>().unwrap_or_default();
        tsuya_scene::Particles::cloud(kept().map(|at| self.positions[at]), colors)
    }

    pub fn anchor(&self) -> DVec3 {
        self.anchor
    }
}

/// Vertices that came before the first with this attribute get a `plain` value.
fn push<T: Copy>(values: &mut Vec<T>, count: usize, value: Option<T>, plain: T) {
    if value.is_some() || !values.is_empty() {
        values.resize(count, plain);
        values.push(value.unwrap_or(plain));
    }
}

impl<'a> Polygons<'a> {
    pub fn new(points: &'a Points, flaws: &'a Flaws) -> Self {
        let (mesh, (numbers, places, vertices)) =
            (Mesh { anchor: points.anchor, ..Mesh::default() }, Default::default());
        Self { points, flaws, mesh, numbers, places, vertices }
    }

    fn vertex(&mut self, Corner { point, normal, uvs, color }: Corner) -> u32 {
        let (Self { mesh, flaws, numbers, points, .. }, mut key) = (self, [0.0; 11]);
        let (normal, uvs) = (normal.map(|own| flaws.normal(own)), uvs.map(|uv| uv.map(|own| flaws.uv(own))));
        let color = color.map(|own| flaws.or(Flaw::Color, own, Vec4::ONE).saturate());
        normal.unwrap_or_default().write_to_slice(&mut key);
        (0..2).for_each(|set| uvs[set].unwrap_or_default().write_to_slice(&mut key[3 + 2 * set..]));
        color.unwrap_or(Vec4::ONE).write_to_slice(&mut key[7..]);
        *numbers.entry((point, key.map(f32::to_bits))).or_insert_with(|| {
            let count = mesh.positions.len();
            mesh.positions.push(points.positions[point]);
            push(&mut mesh.normals, count, normal, Vec3::ZERO);
            (0..2).for_each(|set| push(&mut mesh.uvs[set], count, uvs[set], Vec2::ZERO));
            push(&mut mesh.colors, count, color, Vec4::ONE);
            count as u32
        })
    }

    /// Its corners run anticlockwise. A failure is a clause.
    pub fn add(&mut self, corners: impl ExactSizeIterator<Item = Corner> + Clone) -> Result<(), String> {
        let count = self.points.positions.len();
        if corners.len() > polygon::MAX_CORNERS {
            return Err(format!("a polygon has more than the limit of {} corners", polygon::MAX_CORNERS));
        }
        self.places.clear();
        for Corner { point, .. } in corners.clone() {
            let missing = || format!("a face has the index {}, but there are {count} vertices", point as isize);
            self.places.push(*self.points.positions.get(point).ok_or_else(missing)?);
        }
        if self.places.len() > 2 && self.places.iter().all(|place| place.is_finite()) {
            self.vertices.clear();
            for corner in corners {
                let vertex = self.vertex(corner);
                self.vertices.push(vertex);
            }
            polygon::triangulate(&self.places, |own| self.mesh.triangles.push(own.map(|at| self.vertices[at])));
        }
        Ok(())
    }

    /// `None` if it has no triangles.
    pub fn finish(self, smooth: Option<bool>, material: &Material) -> Option<Shape> {
        let mut mesh = Some(self.mesh).filter(|mesh| !mesh.triangles.is_empty())?;
        mesh.shade(smooth);
        if let Some(Relief::Normal(map)) = &material.relief {
            tangents::add(&mut mesh, map.texture.as_ref().map_or(0, |texture| texture.uv_set as usize));
        }
        Some(Shape::Mesh(Arc::new(mesh)))
    }
}
