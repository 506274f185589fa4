//! The surface on which a grid has some value, by surface nets (Gibson 1998, "Constrained elastic surface nets"). It is closed.

use glam::{Affine3A, IVec3, UVec3, Vec3};
use tsuya_scene::Mesh;

/// Values at the points of a lattice: along x first, then y, then z.
#[derive(Clone, Copy)]
pub struct Samples<'a> {
    pub size: UVec3,
    pub values: &'a [f32],
}

pub struct Level<'a> {
    pub samples: Samples<'a>,
    pub level: f32,
    /// 1 where what is greater is inside, and else -1.
    pub sign: f32,
}

fn corner(bits: usize) -> IVec3 {
    IVec3::new(bits as i32 & 1, bits as i32 >> 1 & 1, bits as i32 >> 2)
}

impl Samples<'_> {
    #[inline]
    pub fn index(&self, point: UVec3) -> usize {
        (point.z as usize * self.size.y as usize + point.y as usize) * self.size.x as usize + point.x as usize
    }
}

impl Level<'_> {
    /// Above 0 inside. Beyond the grid it mirrors what is inside, which caps the surface there.
    #[inline]
    fn depth(&self, point: IVec3) -> f32 {
        let nearest = point.clamp(IVec3::ZERO, self.samples.size.as_ivec3() - 1);
        let own = (self.samples.values[self.samples.index(nearest.as_uvec3())] - self.level) * self.sign;
        if nearest == point { own } else { -own.abs() }
    }

    /// In the cell from one point on: its vertex, and the gradient there.
    fn vertex(&self, cell: IVec3) -> (Vec3, Vec3) {
        let depths: [f32; 8] = std::array::from_fn(|bits| self.depth(cell + corner(bits)));
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for (from, to) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))) {
            if (depths[from] > 0.0) != (depths[to] > 0.0) {
                sum += corner(from).as_vec3().lerp(corner(to).as_vec3(), depths[from] / (depths[from] - depths[to]));
                count += 1.0;
            }
        }
        let (mean, mut depth, mut gradient) = (sum / count, 0.0, Vec3::ZERO);
        for (bits, own) in depths.into_iter().enumerate() {
            let (offset, near) = (corner(bits), |axis: usize| depths[bits ^ (1 << axis)]);
            let far = |axis: usize| self.depth(cell + offset + IVec3::AXES[axis] * (2 * offset[axis] - 1));
            let (near, far) = (Vec3::from([0, 1, 2].map(near)), Vec3::from([0, 1, 2].map(far)));
            let weight = (Vec3::ONE - (mean - offset.as_vec3()).abs()).element_product();
            // A straight line between two points misses the curve by a share of its second derivative.
            depth += weight * (own - 0.5 * (mean * (1.0 - mean)).dot(near + far - 2.0 * own));
            gradient += (far - near) * (offset.as_vec3() - 0.5) * weight;
        }
        // The mean of the crossings lies within a convex surface, and a step of Newton's method takes it out.
        let step = (gradient * (depth / gradient.length_squared())).clamp_length_max(0.3);
        (cell.as_vec3() + if step.is_finite() { mean - step } else { mean }, gradient)
    }

    /// `placement` takes the lattice to the mesh's space. `None` if it would have more than so many triangles.
    pub fn mesh(&self, placement: Affine3A, most: usize) -> Option<Mesh> {
        let (size, mut mesh) = (self.samples.size.as_ivec3(), Mesh::default());
        let (stride, area) = (size.x as usize + 2, (size.x as usize + 2) * (size.y as usize + 2));
        let (to_normal, is_mirrored) = (placement.matrix3.inverse().transpose(), placement.matrix3.determinant() < 0.0);
        // Of two layers of points with a border: whether each is inside. Then the vertices of two layers of cells.
        let (mut inside, mut vertices) = ([0, 1].map(|_| vec![0_u8; area]), [0, 1].map(|_| vec![0_u32; area]));
        for z in -1..size.z {
            inside.swap(0, 1);
            vertices.swap(0, 1);
            inside[1].fill(0);
            let rows = self.samples.values.chunks(stride - 2).skip(((z + 1) * size.y) as usize).take(size.y as usize);
            for (flags, values) in inside[1].chunks_mut(stride).skip(1).zip(rows) {
                flags[1..]
                    .iter_mut()
                    .zip(values)
                    .for_each(|(flag, value)| *flag = u8::from((value - self.level) * self.sign > 0.0));
            }
            for (y, first) in (-1..size.y).zip((0..).step_by(stride)) {
                let [a, b, c, d] = [(0, 0), (0, stride), (1, 0), (1, stride)]
                    .map(|(layer, row)| &inside[layer][first + row..][..stride]);
                let faces = Vec::from_iter((0..stride).map(|x| a[x] | b[x] << 2 | c[x] << 4 | d[x] << 6));
                for (x, corners) in faces.windows(2).map(|pair| pair[0] | pair[1] << 1).enumerate() {
                    if corners == 0 || corners == u8::MAX {
                        continue;
                    }
                    let ((place, gradient), at) = (self.vertex(IVec3::new(x as i32 - 1, y, z)), first + x);
                    vertices[1][at] = mesh.positions.len() as u32;
                    mesh.positions.push(placement.transform_point3(place));
                    mesh.normals.push((to_normal * -gradient).normalize_or_zero());
                    // Each edge from its first corner that crosses the surface joins the four cells around it.
                    for (bit, [u, v]) in [(1, [(0, stride), (1, 0)]), (2, [(1, 0), (0, 1)]), (4, [(0, 1), (0, stride)])]
                    {
                        if corners & 1 != corners >> bit & 1 {
                            let back = |(layers, places): (usize, usize)| vertices[1 - layers][at - places];
                            let quad = [(0, 0), u, (u.0 + v.0, u.1 + v.1), v].map(back);
                            add_quad(&mut mesh, quad, (corners & 1 == 0) != is_mirrored);
                        }
                    }
                }
            }
            if mesh.triangles.len() > most {
                return None;
            }
        }
        keep_volume(&mut mesh);
        Some(mesh)
    }
}

/// A flat triangle sags within a curved surface, on average by a 24th of the sum of its edges' squares times the curvature.
fn keep_volume(mesh: &mut Mesh) {
    let mut sums = vec![(0.0, 0.0_f32); mesh.positions.len()];
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
        let bend = |from: usize, to: usize| {
            (mesh.normals[from] - mesh.normals[to]).dot(mesh.positions[from] - mesh.positions[to])
        };
        let sag = (bend(a, b) + bend(b, c) + bend(c, a)) / 24.0;
        [a, b, c].into_iter().for_each(|vertex| sums[vertex] = (sums[vertex].0 + sag, sums[vertex].1 + 1.0));
    }
    for ((position, normal), (sum, count)) in mesh.positions.iter_mut().zip(&mesh.normals).zip(sums) {
        *position += normal * sum / count.max(1.0);
    }
}

/// It is split along its shorter diagonal.
fn add_quad(mesh: &mut Mesh, [a, b, c, d]: [u32; 4], is_flipped: bool) {
    let (b, d) = if is_flipped { (d, b) } else { (b, d) };
    let length = |one: u32, other: u32| mesh.positions[one as usize].distance_squared(mesh.positions[other as usize]);
    mesh.triangles.extend(if length(a, c) < length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
}

/// For each vertex, the number of the first one of the piece that it is in.
fn pieces(mesh: &Mesh) -> Vec<u32> {
    let mut parents = Vec::from_iter(0..mesh.positions.len() as u32);
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    for triangle in &mesh.triangles {
        let roots = triangle.map(|vertex| root(&mut parents, vertex));
        roots.into_iter().for_each(|own| parents[own as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    (0..parents.len() as u32).map(|vertex| root(&mut parents, vertex)).collect()
}

/// Keeps the closed pieces whose volumes pass a test. That of a cavity is below 0.
pub fn keep_pieces(mesh: &mut Mesh, keeps: impl Fn(f32) -> bool) {
    let (pieces, mut volumes) = (pieces(mesh), vec![0.0; mesh.positions.len()]);
    for triangle in &mesh.triangles {
        let piece = pieces[triangle[0] as usize] as usize;
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize] - mesh.positions[piece]);
        volumes[piece] += f64::from(a.dot(b.cross(c))) / 6.0;
    }
    mesh.triangles.retain(|triangle| keeps(volumes[pieces[triangle[0] as usize] as usize] as f32));
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Its volume, once each edge is seen to be passed as often in one direction as in the other.
    fn closed_volume(values: impl Fn(Vec3) -> f32, sign: f32, placement: Affine3A) -> f32 {
        let size = UVec3::new(20, 21, 22);
        let points = crate::molecule::crystal::cells(IVec3::ZERO, size.as_ivec3() - 1);
        let values = Vec::from_iter(points.map(|point| values(point.as_vec3())));
        let mesh =
            Level { samples: Samples { size, values: &values }, level: 0.0, sign }.mesh(placement, usize::MAX).unwrap();
        let mut balances = HashMap::new();
        for [from, to] in mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            *balances.entry([from.min(to), from.max(to)]).or_insert(0) += if from < to { 1 } else { -1 };
        }
        assert!(balances.values().all(|&balance| balance == 0));
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn a_sampled_sphere_is_closed_and_has_its_volume() {
        for (radius, sign, scale) in
            [(8.0_f32, 1.0, Vec3::ONE), (8.0, -1.0, Vec3::new(-2.0, 1.0, 1.0)), (6.0, 1.0, Vec3::ONE)]
        {
            let depth = |point: Vec3| sign * (radius - point.distance(Vec3::new(9.3, 10.1, 10.6)));
            let volume = 4.0 / 3.0 * std::f32::consts::PI * radius.powi(3) * scale.element_product().abs();
            let ratio = closed_volume(depth, sign, Affine3A::from_scale(scale)) / volume;
            assert!((ratio - 1.0).abs() < 0.01, "{ratio}");
        }
    }

    #[test]
    fn noise_is_closed_at_the_border_too() {
        let noise = |point: Vec3| (point.dot(Vec3::new(12.99, 78.23, 37.72)).sin() * 437.5).fract();
        assert!(closed_volume(noise, 1.0, Affine3A::IDENTITY) > 1000.0);
    }
}
