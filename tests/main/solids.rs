//! Closed meshes to test with.

use std::collections::HashMap;

use glam::Vec3;
use tsuya::Mesh;

#[derive(Clone)]
pub struct Solid {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Solid {
    /// From -1 to 1.
    pub fn cube() -> Self {
        let positions =
            (0..8).map(|corner| Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }))).collect();
        let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        Self { positions, triangles: faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect() }
    }

    /// 80 faces on the unit sphere.
    pub fn icosphere() -> Self {
        let golden = 0.5 + 1.25_f32.sqrt();
        let rectangle = [(1.0, golden), (-1.0, golden), (1.0, -golden), (-1.0, -golden)];
        let corners =
            rectangle.into_iter().flat_map(|(a, b)| [Vec3::new(0.0, a, b), Vec3::new(a, b, 0.0), Vec3::new(b, 0.0, a)]);
        let (mut positions, mut triangles, mut middles) =
            (corners.map(Vec3::normalize).collect::<Vec<_>>(), Vec::new(), HashMap::new());
        for corners @ [a, b, c] in
            (0..1728).map(|index| [index / 144, index / 12 % 12, index % 12]).filter(|[a, b, c]| a < b && a < c)
        {
            let [p, q, r] = corners.map(|corner| positions[corner as usize]);
            if p.dot(q).min(q.dot(r)).min(r.dot(p)) > 0.4 && (q - p).cross(r - p).dot(p) > 0.1 {
                let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to): (u32, u32)| {
                    *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                        positions.push((positions[from as usize] + positions[to as usize]).normalize());
                        positions.len() as u32 - 1
                    })
                });
                triangles.extend([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]);
            }
        }
        assert_eq!(triangles.len(), 80);
        Self { positions, triangles }
    }

    pub fn inside_out(self) -> Self {
        Self { triangles: self.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(), ..self }
    }

    /// Every vertex, and the middle of every edge.
    pub fn seams(&self) -> Vec<Vec3> {
        let edges =
            self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(from, to)| from < to);
        let middles = edges.map(|(from, to)| self.positions[from as usize].midpoint(self.positions[to as usize]));
        self.positions.iter().copied().chain(middles).collect()
    }

    pub fn mesh(&self) -> Mesh {
        Mesh::new(self.positions.iter().map(|position| position.to_array()), self.triangles.clone())
    }
}
