//! Triangles that share vertices.

mod deform;
mod normals;

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::check::{self, Checked, Invalid};

/// Each list of attributes is empty, or has an entry for every vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// From the front, the corners run anticlockwise. Degenerate triangles are valid.
    pub triangles: Vec<[u32; 3]>,
    /// Of any length. Without them, or where they are zero, the mesh is flat.
    pub normals: Vec<Vec3>,
    /// With v running up the image.
    pub uvs: [Vec<Vec2>; 2],
    /// Along u, and in `w` the sign that makes normal × tangent run along v.
    pub tangents: Vec<Vec4>,
    /// Linear, with alpha.
    pub colors: Vec<Vec4>,
    /// One for each triangle, or none.
    pub face_colors: Vec<Vec4>,
    /// What [`Mesh::shade`] was last asked for.
    pub smooth: Option<bool>,
    /// The last vertices are copies, made at creases and seams, of these.
    pub copied_from: Vec<u32>,
    /// What was taken from its file's coordinates to give `positions`. Its object's transform makes up for it.
    pub anchor: DVec3,
}

impl Mesh {
    /// In degrees. Faces that meet at more than this keep their edge unless a mesh is asked to be smooth.
    pub const CREASE: f32 = 35.0;
    /// Even a smooth mesh keeps the edges where it folds back on itself.
    const FOLD: f32 = 150.0;

    /// Makes it flat, or smooth throughout, or by default smooth but for its creases. Its own normals stay unless it
    /// is made flat.
    pub fn shade(&mut self, smooth: Option<bool>) {
        self.smooth = smooth;
        match smooth {
            Some(false) => self.normals = Vec::new(),
            _ if self.normals.iter().any(|&normal| normal != Vec3::ZERO) => {}
            Some(true) => self.make_normals(Self::FOLD),
            None => self.make_normals(Self::CREASE),
        }
    }

    pub fn validate(&self) -> Checked {
        let count = self.positions.len();
        let [first_uvs, second_uvs] = &self.uvs;
        for (key, length, wanted) in [
            ("normals", self.normals.len(), count),
            ("uvs", first_uvs.len(), count),
            ("uvs", second_uvs.len(), count),
            ("tangents", self.tangents.len(), count),
            ("colors", self.colors.len(), count),
            ("face_colors", self.face_colors.len(), self.triangles.len()),
        ] {
            if length != 0 && length != wanted {
                return Err(Invalid::new(key, format!("has {length} entries"), format!("give {wanted}, or none")));
            }
        }
        if let Some(index) = self.triangles.as_flattened().iter().find(|&&index| index as usize >= count) {
            let problem = format!("has the index {index}, but there are {count} vertices");
            return Err(Invalid::new("triangles", problem, "count vertices from 0"));
        }
        bounded("positions", self.positions.iter().map(|position| position.extend(0.0)))?;
        bounded("normals", self.normals.iter().map(|normal| normal.extend(0.0)))?;
        bounded("uvs", first_uvs.iter().chain(second_uvs).map(|uv| uv.extend(0.0).extend(0.0)))?;
        bounded("tangents", self.tangents.iter().copied())?;
        let mut colors = self.colors.iter().chain(&self.face_colors);
        let in_range = colors.all(|color| color.cmpge(Vec4::ZERO).all() && color.cmple(Vec4::ONE).all());
        check::require(in_range, "colors", "are out of range", "give numbers from 0 to 1")
    }
}

fn bounded(key: &'static str, mut values: impl Iterator<Item = Vec4>) -> Checked {
    let bad = values.find(|value| !value.abs().cmple(Vec4::splat(check::MAX_MAGNITUDE)).all());
    bad.iter().flat_map(Vec4::to_array).try_for_each(|number| check::number(key, number))
}
