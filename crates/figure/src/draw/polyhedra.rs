//! Coordination polyhedra: the convex hull of the atoms that one is bonded to.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Material, Mesh, Particles, Rods, Shape};

use super::{Held, Painter, Plan, balls, members};
use crate::material;
use crate::molecule::{Graph, Role};

const ALPHA: f32 = 0.8;
const MAX_CORNERS: usize = 24;
/// In ångströms: the radius of an edge, and how far from its plane a face's corner may be.
const EDGE: f32 = 0.025;
const FLAT: f32 = 0.01;

/// Each face is its corners, anticlockwise from outside.
fn hull(points: &[Vec3]) -> Vec<Vec<usize>> {
    let (count, mut faces, mut seen) = (points.len(), Vec::new(), BTreeSet::new());
    for (a, b, c) in (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| (a, b, c)))) {
        let Some(normal) = (points[b] - points[a]).cross(points[c] - points[a]).try_normalize() else { continue };
        for normal in [normal, -normal] {
            let height = |at: &usize| normal.dot(points[*at] - points[a]);
            let mut face = Vec::from_iter((0..count).filter(|at| height(at).abs() < FLAT));
            // A flat one has the same corners on both sides.
            if (0..count).all(|at| height(&at) < FLAT)
                && seen.insert((face.clone(), normal.dot(Vec3::new(0.3, 0.5, 0.7)) > 0.0))
            {
                let (middle, (u, v)) = (
                    face.iter().map(|&at| points[at]).sum::<Vec3>() / face.len() as f32,
                    normal.any_orthonormal_pair(),
                );
                let angle = |at: &usize| (points[*at] - middle).dot(v).atan2((points[*at] - middle).dot(u));
                face.sort_by(|one, other| angle(one).total_cmp(&angle(other)));
                faces.push(face);
            }
        }
    }
    faces
}

pub(super) fn shapes(
    plan: &Plan,
    centers: &[bool],
    painter: &Painter,
    held: &Held,
    warnings: &mut Vec<String>,
) -> [(Shape, Arc<Material>); 3] {
    let (graph, atoms, mut beyond) = (Graph::of(&plan.molecule), &plan.molecule.atoms, BTreeSet::new());
    let (mut mesh, mut edges) = (Mesh::default(), Rods { radius: EDGE, ..Rods::default() });
    for center in members(centers)
        .filter(|&at| atoms[at].role != Role::Ghost && (3..=MAX_CORNERS).contains(&graph.around(at).len()))
    {
        let (points, color) =
            (Vec::from_iter(graph.around(center).map(|at| plan.center(at, held))), painter.color(center));
        beyond.extend(graph.around(center).filter(|&at| atoms[at].role == Role::Ghost));
        for face in hull(&points) {
            let first = mesh.positions.len() as u32;
            mesh.positions.extend(face.iter().map(|&at| points[at]));
            mesh.triangles.extend((2..face.len() as u32).map(|at| [first, first + at - 1, first + at]));
            let sides = face.iter().zip(face.iter().cycle().skip(1)).filter(|(from, to)| from < to);
            edges.ends.extend(sides.map(|(&from, &to)| [points[from], points[to]]));
        }
        mesh.colors.resize(mesh.positions.len(), color.extend(1.0));
        edges.colors.resize(edges.ends.len(), color * 0.35);
    }
    if mesh.triangles.is_empty() && centers.contains(&true) {
        warnings.push(format!("no atom of --polyhedra is bonded to between 3 and {MAX_CORNERS} others"));
    }
    // The corners that lie beyond the cell's faces.
    let ball = |&at: &usize| plan.center(at, held).extend(balls::BALL * held.radius(atoms[at].element));
    let corners = Particles {
        bytes: Vec::new(),
        spheres: beyond.iter().map(ball).collect(),
        colors: beyond.iter().map(|&at| painter.color(at)).collect(),
    };
    [
        (Shape::Mesh(Arc::new(mesh)), material(ALPHA)),
        (Shape::Rods(Arc::new(edges)), material(1.0)),
        (Shape::Particles(Arc::new(corners)), material(1.0)),
    ]
}
