//! The same mesh with its vertices elsewhere.

use glam::Vec3;

use super::Mesh;
use crate::check::Invalid;

impl Mesh {
    /// How many vertices it had before any were copied.
    pub fn original_count(&self) -> usize {
        self.positions.len().saturating_sub(self.copied_from.len())
    }

    pub fn original_of(&self, vertex: u32) -> u32 {
        let copy = (vertex as usize).checked_sub(self.original_count());
        copy.and_then(|copy| self.copied_from.get(copy).copied()).unwrap_or(vertex)
    }

    /// `positions` has one for each original vertex, in its file's coordinates. Normals and tangents are those of a mesh
    /// that came with none.
    pub fn deformed(&self, positions: Vec<Vec3>) -> Result<Self, Invalid> {
        fn first<T: Copy>(values: &[T], count: usize) -> Vec<T> {
            values[..count.min(values.len())].to_vec()
        }
        let count = self.original_count();
        if positions.len() != count {
            return Err(Invalid::new("positions", format!("has {} entries", positions.len()), format!("give {count}")));
        }
        let mut mesh = Self {
            positions: positions.into_iter().map(|position| (position.as_dvec3() - self.anchor).as_vec3()).collect(),
            anchor: self.anchor,
            triangles: self.triangles.iter().map(|corners| corners.map(|corner| self.original_of(corner))).collect(),
            uvs: self.uvs.each_ref().map(|set| first(set, count)),
            colors: first(&self.colors, count),
            face_colors: self.face_colors.clone(),
            ..Self::default()
        };
        mesh.validate()?;
        mesh.shade(if self.normals.is_empty() { Some(false) } else { self.smooth });
        Ok(mesh)
    }
}
