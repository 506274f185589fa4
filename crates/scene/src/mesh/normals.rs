//! Normals for a mesh that has none.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Mesh;

/// Comparing the faces about a point on a crease with each other is quadratic, so past this many they stay flat.
const MAX_FACES: usize = 256;

struct Face {
    /// Zero if it is degenerate.
    normal: Vec3,
    /// For each corner, area times angle: the first keeps large flat faces flat, the second makes it not matter how they
    /// were cut up.
    weights: [f32; 3],
}

/// One face's corner at the point in hand.
struct Corner {
    /// Its place among all the triangles' indices.
    place: usize,
    normal: Vec3A,
    weight: f32,
}

impl Mesh {
    /// Gives each corner the mean normal of the faces there that are within `crease` degrees of its own. Vertices at
    /// one point count as one, and a vertex on a crease is split. The mesh must be valid.
    pub fn make_normals(&mut self, crease: f32) {
        let (points, count) = self.points();
        let faces: Vec<Face> = self.triangles.iter().map(|&triangle| self.face(triangle)).collect();
        let (mut means, mut is_creased) = (vec![Vec3::ZERO; count], vec![false; count]);
        for (triangle, face) in self.triangles.iter().zip(&faces) {
            for (&vertex, weight) in triangle.iter().zip(face.weights) {
                means[points[vertex as usize] as usize] += face.normal * weight;
            }
        }
        means.iter_mut().for_each(|sum| *sum = unit((*sum).into()).into());
        // Faces that are all within half the angle of their mean are within the angle of each other.
        let least_cosine = (crease / 2.0).to_radians().cos();
        for (triangle, face) in self.triangles.iter().zip(&faces) {
            for point in triangle.map(|vertex| points[vertex as usize] as usize) {
                is_creased[point] |= face.normal.dot(means[point]) < least_cosine;
            }
        }
        let smooth = |&point: &u32| if is_creased[point as usize] { Vec3::ZERO } else { means[point as usize] };
        self.normals = points.iter().map(smooth).collect();
        drop(means);
        if is_creased.contains(&true) {
            self.split_creases(&faces, self.corners_by_point(points, &is_creased), crease.to_radians().cos());
        }
    }

    fn split_creases(&mut self, faces: &[Face], (starts, places): (Vec<u32>, Vec<u32>), least_cosine: f32) {
        let corner = |place: usize| {
            let Face { normal, weights } = faces[place / 3];
            (normal != Vec3::ZERO).then(|| Corner { place, normal: normal.into(), weight: weights[place % 3] })
        };
        let (mut corners, mut made) = (Vec::new(), Vec::<(u32, Vec3, u32)>::new());
        for range in starts.windows(2) {
            let places = &places[range[0] as usize..range[1] as usize];
            if places.len() > MAX_FACES {
                continue;
            }
            corners.clear();
            corners.extend(places.iter().filter_map(|&place| corner(place as usize)));
            made.clear();
            for corner in &corners {
                let near = corners.iter().filter(|other| other.normal.dot(corner.normal) >= least_cosine);
                let normal = Vec3::from(unit(near.map(|other| other.normal * other.weight).sum()));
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

    /// The number of each vertex's point, and how many points there are.
    fn points(&self) -> (Vec<u32>, usize) {
        let mut numbers = FxHashMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        // Adding zero makes -0 and 0 one point.
        let number = |position: &Vec3| {
            let next = numbers.len() as u32;
            *numbers.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(next)
        };
        (self.positions.iter().map(number).collect(), numbers.len())
    }

    /// Where each point's group starts, and the places of the corners in those groups. Only `wanted` points have any.
    fn corners_by_point(&self, points: Vec<u32>, wanted: &[bool]) -> (Vec<u32>, Vec<u32>) {
        let corners = self.triangles.as_flattened().iter().map(|&vertex| points[vertex as usize] as usize).enumerate();
        let (corners, mut starts) = (corners.filter(|&(_, point)| wanted[point]), vec![0; wanted.len() + 1]);
        corners.clone().for_each(|(_, point)| starts[point] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        let mut places = vec![0; starts[wanted.len()] as usize];
        for (place, point) in corners.rev() {
            starts[point] -= 1;
            places[starts[point] as usize] = place as u32;
        }
        (starts, places)
    }

    fn face(&self, triangle: [u32; 3]) -> Face {
        let [a, b, c] = triangle.map(|index| Vec3A::from(self.positions[index as usize]));
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let across = ab.cross(-ca);
        let normal = unit(across);
        let lengths = Vec3A::new(ab.length_squared(), bc.length_squared(), ca.length_squared()).sqrt();
        let angles = arccosines(-Vec3A::new(ca.dot(ab), ab.dot(bc), bc.dot(ca)) / (lengths * lengths.zxy()));
        let angles = Vec3A::select(angles.is_nan_mask(), Vec3A::ZERO, angles);
        Face { normal: normal.into(), weights: (angles * across.dot(normal)).into() }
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

/// Three at once (Abramowitz and Stegun, 4.4.46).
fn arccosines(cosines: Vec3A) -> Vec3A {
    const TERMS: [f32; 7] =
        [-0.001_262_491, 0.006_670_09, -0.017_088_126, 0.030_891_88, -0.050_174_303, 0.088_978_99, -0.214_598_8];
    let size = cosines.abs();
    let acute =
        (1.0 - size).abs().sqrt() * (TERMS.iter().fold(Vec3A::ZERO, |sum, term| (sum + term) * size) + FRAC_PI_2);
    Vec3A::select(cosines.cmplt(Vec3A::ZERO), PI - acute, acute)
}

/// Or zero. It is scaled first, because the square of an area may not fit an `f32`.
fn unit(vector: Vec3A) -> Vec3A {
    (vector / vector.abs().max_element()).normalize_or_zero()
}
