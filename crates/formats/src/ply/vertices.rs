//! A PLY file's vertices.

use glam::{DVec3, Vec2, Vec3};
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::{Mesh, Particles};

use super::body::Row;
use super::columns::{Colors, check_count};
use super::header::{Element, Header};
use crate::flaws::Flaws;
use crate::message::Source;
use crate::{Error, anchor};

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [["u", "v"], ["s", "t"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

pub struct Vertices<'a> {
    pub element: &'a Element,
    flaws: &'a Flaws,
    xyz: [usize; 3],
    normal_columns: Option<[usize; 3]>,
    uv_columns: Option<[usize; 2]>,
    radius_column: Option<usize>,
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    radii: Vec<f32>,
    colors: Colors<'a>,
}

impl<'a> Vertices<'a> {
    pub fn new(source: Source, header: &'a Header, has_faces: bool, flaws: &'a Flaws) -> Result<Self, Error> {
        let element = header.elements.iter().find(|element| element.name == "vertex");
        let element = element
            .ok_or_else(|| source.error(0..3, "the file has no vertices", "the header needs an `element vertex`"))?;
        check_count(source, element, "vertices")?;
        let column = |name| {
            let mend = format!("the header needs a `property float {name}`");
            element
                .find(&[name])
                .ok_or_else(|| source.error(element.span.clone(), format!("the vertices have no `{name}`"), mend))
        };
        Ok(Self {
            element,
            flaws,
            xyz: [column("x")?, column("y")?, column("z")?],
            // A sphere has its own normals, so those of a point are not missed.
            normal_columns: NORMAL_NAMES.into_iter().find_map(|names| element.find_all(names)).filter(|_| has_faces),
            uv_columns: UV_NAMES.into_iter().filter(|_| has_faces).find_map(|names| element.find_all(names)),
            radius_column: if has_faces { None } else { element.find(&["radius"]) },
            positions: Vec::with_capacity(element.count),
            normals: Vec::new(),
            uvs: Vec::new(),
            radii: Vec::new(),
            colors: Colors::new(source, element, flaws)?,
        })
    }

    #[inline]
    pub fn take(&mut self, row: &Row) {
        let (mut position, single) = (self.xyz.map(|column| row.number(column)), |column| row.number(column) as f32);
        if let Some(radius) = self.radius_column.map(single) {
            self.radii.push(radius);
            if !(0.0..=MAX_MAGNITUDE).contains(&radius) {
                position[0] = f64::NAN;
            }
        }
        self.positions.push(self.flaws.point(position.into()));
        self.normals.extend(self.normal_columns.map(|columns| self.flaws.normal(columns.map(single).into())));
        self.uvs.extend(self.uv_columns.map(|columns| self.flaws.uv(columns.map(single).into())));
        self.colors.take(row);
    }

    /// A mesh with no triangles, in which a point that can't be used is NaN, and the radii if there are any.
    pub fn finish(self) -> (Mesh, Vec<f32>) {
        let (anchor, positions) = anchor::recentre(&self.positions);
        let (uvs, colors) = ([self.uvs, Vec::new()], self.colors.into_linear());
        (Mesh { anchor, positions, normals: self.normals, uvs, colors, ..Mesh::default() }, self.radii)
    }
}

/// The `wanted` vertices as spheres, and whether any was meant to be seen through.
pub fn points(vertices: &Mesh, radii: &[f32], wanted: &[bool]) -> (Particles, bool) {
    let Mesh { positions, colors, .. } = vertices;
    let kept = || (0..positions.len()).filter(|&index| wanted[index] && positions[index].is_finite());
    let mut spheres = Vec::with_capacity(positions.len());
    spheres.extend(kept().map(|index| positions[index].extend(radii.get(index).copied().unwrap_or(0.0))));
    // Programs that have no use for alpha may write 0 throughout.
    let is_clear = colors.iter().any(|color| color.w < 1.0) && colors.iter().any(|color| color.w > 0.0);
    (
        Particles {
            spheres,
            colors: kept().filter_map(|index| Some(colors.get(index)?.truncate())).collect(),
            bytes: Vec::new(),
        },
        is_clear,
    )
}
