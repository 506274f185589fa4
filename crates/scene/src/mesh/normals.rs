//! Normals for a mesh that has none.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::Mesh;

/// Comparing all the faces about a point with each other is quadratic, so past this many they stay flat.
const MAX_FACES: usize = 256;

/// One face's corner at the point in hand.
struct Corner {
    /// Its place among all the triangles' indices.
    place: usize,
    normal: Vec3A,
    /// Area times angle: the first keeps large flat faces flat, the second makes it not matter how they were cut up.
    weight: f32,
}

impl Mesh {
    /// Gives each corner the mean normal of the faces there that are within `crease` degrees of its own. Vertices at
    /// one point count as one, and a vertex on a crease is split. The mesh must be valid.
    pub fn make_normals(&mut self, crease: f32) {
        let least_cosine = crease.to_radians().cos();
        let (starts, places) = self.corners_by_point();
        self.normals = vec![Vec3::ZERO; self.positions.len()];
        let (mut corners, mut made) = (Vec::new(), Vec::<(u32, Vec3, u32)>::new());
        for range in starts.windows(2) {
            let places = &places[range[0] as usize..range[1] as usize];
            if places.len() > MAX_FACES {
                continue;
            }
            corners.clear();
            corners.extend(places.iter().filter_map(|&place| self.corner(place as usize)));
            made.clear();
            for corner in &corners {
                let near = corners.iter().filter(|other| other.normal.dot(corner.normal) >= least_cosine);
                let normal = unit(near.map(|other| other.normal * other.weight).sum()).map_or(Vec3::ZERO, Vec3::from);
                let old = self.triangles.as_flattened()[corner.place];
                let known = made.iter().find(|made| made.0 == old && made.1 == normal).map(|made| made.2);
                self.triangles.as_flattened_mut()[corner.place] = known.unwrap_or_else(|| {
                    let new = if made.iter().any(|made| made.0 == old) { self.copy_vertex(old as usize) } else { old };
                    self.normals[new as usize] = normal;
                    made.push((old, normal, new));
                    new
                });
            }
        }
    }

    /// The places of all corners, grouped by their point, and where each group starts.
    fn corners_by_point(&self) -> (Vec<u32>, Vec<u32>) {
        let mut numbers = FxHashMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        // Adding zero makes -0 and 0 one point.
        let number = |position: &Vec3| {
            let next = numbers.len() as u32;
            *numbers.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(next)
        };
        let points: Vec<u32> = self.positions.iter().map(number).collect();
        let mut starts = vec![0; numbers.len() + 1];
        drop(numbers);
        let indices = self.triangles.as_flattened();
        indices.iter().for_each(|&index| starts[points[index as usize] as usize] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        let mut places = vec![0; indices.len()];
        for (place, &index) in indices.iter().enumerate().rev() {
            let start = &mut starts[points[index as usize] as usize];
            *start -= 1;
            places[*start as usize] = place as u32;
        }
        (starts, places)
    }

    /// `None` on a degenerate triangle.
    fn corner(&self, place: usize) -> Option<Corner> {
        let triangle = self.triangles[place / 3];
        let point = |step: usize| Vec3A::from(self.positions[triangle[(place + step) % 3] as usize]);
        let (first, second) = (point(1) - point(0), point(2) - point(0));
        let across = first.cross(second);
        let normal = unit(across)?;
        let angle = first.normalize_or_zero().angle_between(second.normalize_or_zero());
        Some(Corner { place, normal, weight: across.dot(normal) * angle.max(0.0) })
    }

    /// Returns the copy's index.
    pub fn copy_vertex(&mut self, vertex: usize) -> u32 {
        fn copy<T: Copy>(values: &mut Vec<T>, vertex: usize) {
            values.extend(values.get(vertex).copied());
        }
        let original = self.original_of(vertex as u32);
        self.copied_from.push(original);
        copy(&mut self.positions, vertex);
        copy(&mut self.normals, vertex);
        copy(&mut self.tangents, vertex);
        copy(&mut self.colors, vertex);
        self.uvs.iter_mut().for_each(|uvs| copy(uvs, vertex));
        self.positions.len() as u32 - 1
    }
}

/// Scaled first, because the square of an area may not fit an `f32`.
fn unit(vector: Vec3A) -> Option<Vec3A> {
    (vector / vector.abs().max_element()).try_normalize()
}
