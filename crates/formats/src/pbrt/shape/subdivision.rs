//! Loop's subdivision surfaces (Loop 1987, "Smooth subdivision surfaces based on triangles").

use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_scene::Mesh;

use super::mesh;
use crate::Error;
use crate::pbrt::parameters::Parameters;

/// What a triangle costs while it is made.
const TRIANGLE_BYTES: usize = 48;

struct Edge {
    ends: [u32; 2],
    /// How many faces share it, and the sum of their far corners.
    faces: u32,
    opposite: Vec3,
}

/// The edges, and for each triangle those that leave its corners.
fn edges(mesh: &Mesh) -> (Vec<Edge>, Vec<[u32; 3]>) {
    let (mut numbers, mut edges) = (FxHashMap::default(), Vec::<Edge>::new());
    let mut number = |[from, to, far]: [u32; 3]| {
        let number = *numbers.entry([from.min(to), from.max(to)]).or_insert_with(|| {
            edges.push(Edge { ends: [from, to], faces: 0, opposite: Vec3::ZERO });
            edges.len() - 1
        });
        edges[number].faces += 1;
        edges[number].opposite += mesh.positions[far as usize];
        number as u32
    };
    let sides = mesh.triangles.iter().map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]].map(&mut number)).collect();
    (edges, sides)
}

/// Each vertex moves toward its neighbours: by `inner` of its count for each, or by `outer` for those on a boundary.
fn relaxed(positions: &[Vec3], edges: &[Edge], inner: fn(f32) -> f32, outer: f32) -> Vec<Vec3> {
    let mut rings = vec![[(Vec3::ZERO, 0.0); 2]; positions.len()];
    for Edge { ends: [from, to], faces, .. } in edges {
        for (own, other) in [(from, to), (to, from)] {
            let (sum, count) = &mut rings[*own as usize][usize::from(*faces != 2)];
            (*sum, *count) = (*sum + positions[*other as usize] - positions[*own as usize], *count + 1.0);
        }
    }
    let moved = |(&position, [(within, count), (along, boundaries)]): (&Vec3, [(Vec3, f32); 2])| match boundaries {
        0.0 => position + within * inner(count.max(1.0)),
        2.0 => position + along * outer,
        _ => position,
    };
    positions.iter().zip(rings).map(moved).collect()
}

/// Warren's weight.
fn weight(neighbours: f32) -> f32 {
    if neighbours == 3.0 { 3.0 / 16.0 } else { 3.0 / (8.0 * neighbours) }
}

pub fn subdivide(given: &Parameters, charge: mesh::Charge) -> Result<Mesh, Error> {
    let (Mesh { positions, triangles, .. }, levels) =
        (mesh::triangles(given)?, given.count("levels|nlevels", 3)?.min(15));
    charge(triangles.len().saturating_mul(TRIANGLE_BYTES << (2 * levels)))?;
    let mut mesh = Mesh { positions, triangles, ..Mesh::default() };
    for _ in 0..levels {
        let ((edges, sides), first) = (edges(&mesh), mesh.positions.len() as u32);
        let middle = |edge: &Edge| {
            let ends: Vec3 = edge.ends.iter().map(|&end| mesh.positions[end as usize]).sum();
            if edge.faces == 2 { (3.0 * ends + edge.opposite) / 8.0 } else { ends / 2.0 }
        };
        let positions = relaxed(&mesh.positions, &edges, weight, 1.0 / 8.0).into_iter().chain(edges.iter().map(middle));
        let split = |(&[a, b, c], sides): (&[u32; 3], [u32; 3])| {
            let [ab, bc, ca] = sides.map(|side| first + side);
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        (mesh.positions, mesh.triangles) =
            (positions.collect(), mesh.triangles.iter().zip(sides).flat_map(split).collect());
    }
    // These weights take each vertex to its limit.
    mesh.positions =
        relaxed(&mesh.positions, &edges(&mesh).0, |count| (count + 3.0 / (8.0 * weight(count))).recip(), 0.2);
    mesh.shade(Some(true));
    Ok(mesh)
}
