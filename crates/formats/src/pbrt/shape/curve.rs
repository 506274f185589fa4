//! Curves: a ribbon is a strip, and the others, which face every ray, are tubes.

use std::f32::consts::TAU;

use glam::{Quat, UVec2, Vec2, Vec3};
use tsuya_scene::Mesh;

use super::mesh::{Charge, add_grid, grid_bytes};
use crate::Error;
use crate::pbrt::parameters::Parameters;

/// The control points of each piece, as a cubic Bézier curve's.
fn pieces(given: &Parameters) -> Result<Vec<[Vec3; 4]>, Error> {
    let (points, degree): (Vec<Vec3>, _) = (given.groups("P")?, given.count("degree", 3)? as usize);
    let is_bezier = given.choice("basis", &["bezier", "bspline"])? == "bezier";
    if !(2..=3).contains(&degree) || points.len() <= degree || (is_bezier && points.len() % degree != 1) {
        let mend =
            "the degree is 2 or 3; a Bézier curve has a multiple of that and one more, and a B-spline more than it";
        return Err(given
            .statement
            .error(format!("a curve of degree {degree} can't have {} points", points.len()), mend));
    }
    let raised = |a: Vec3, b: Vec3, c: Vec3| [a, a.lerp(b, 2.0 / 3.0), c.lerp(b, 2.0 / 3.0), c];
    let cubic = |piece: &[Vec3]| match *piece {
        [a, b, c, d] if is_bezier => [a, b, c, d],
        [a, b, c, d] => [(a + 4.0 * b + c) / 6.0, b.lerp(c, 1.0 / 3.0), b.lerp(c, 2.0 / 3.0), (b + 4.0 * c + d) / 6.0],
        _ if is_bezier => raised(piece[0], piece[1], piece[2]),
        _ => raised(piece[0].midpoint(piece[1]), piece[1], piece[1].midpoint(piece[2])),
    };
    Ok(points.windows(degree + 1).step_by(if is_bezier { degree } else { 1 }).map(cubic).collect())
}

/// The point and the unit tangent, by de Casteljau's steps.
fn along([a, b, c, d]: [Vec3; 4], share: f32) -> (Vec3, Vec3) {
    let middle = b.lerp(c, share);
    let (from, to) = (a.lerp(b, share).lerp(middle, share), middle.lerp(c.lerp(d, share), share));
    (from.lerp(to, share), (to - from).normalize_or((d - a).normalize_or(Vec3::Z)))
}

pub fn tessellated(given: &Parameters, charge: Charge) -> Result<Mesh, Error> {
    let (pieces, normals, width): (_, Vec<Vec3>, _) = (pieces(given)?, given.groups("N")?, given.number("width", 1.0)?);
    let (first_width, last_width) = (given.number("width0", width)?, given.number("width1", width)?);
    let is_ribbon = given.choice("type", &["flat", "cylinder", "ribbon"])? == "ribbon";
    if is_ribbon && normals.len() != pieces.len() + 1 {
        return Err(given
            .statement
            .error("a ribbon needs a normal at each joint", format!("give `N` {}", pieces.len() + 1)));
    }
    let (mut mesh, mut side) = (Mesh::default(), along(pieces[0], 0.0).1.any_orthonormal_vector());
    // Hair comes by the million, and is too thin for its facets to show.
    let length: f32 = pieces.iter().map(|piece| piece[0].distance(piece[3])).sum();
    let is_thick = first_width.max(last_width) > 0.03 * length;
    for (index, &piece) in pieces.iter().enumerate() {
        let cells = if is_thick { UVec2::new(32, 16) } else { UVec2::new(5, if is_ribbon { 1 } else { 3 }) };
        charge(grid_bytes(cells))?;
        // The side is carried along the curve without a twist.
        let step = |step: u32| {
            let tangent = |step: u32| along(piece, step as f32 / cells.x as f32).1;
            side = Quat::from_rotation_arc(tangent(step.saturating_sub(1)), tangent(step)) * side;
            side.reject_from_normalized(tangent(step)).normalize_or(tangent(step).any_orthonormal_vector())
        };
        let sides: Vec<Vec3> = (0..=cells.x).map(step).collect();
        add_grid(&mut mesh, cells, |at| {
            let ((point, tangent), u) = (along(piece, at.x), (index as f32 + at.x) / pieces.len() as f32);
            let (radius, uv) = (0.5 * (first_width + (last_width - first_width) * u), Vec2::new(u, at.y));
            if is_ribbon {
                let [from, to] = [index, index + 1].map(|joint| normals[joint].normalize_or(Vec3::Z));
                let across = from.slerp(to, at.x).cross(tangent).normalize_or_zero();
                return (point + across * radius * (2.0 * at.y - 1.0), Vec3::ZERO, uv);
            }
            let outward =
                Quat::from_axis_angle(tangent, -TAU * at.y.fract()) * sides[(at.x * cells.x as f32).round() as usize];
            (point + outward * radius, outward, uv)
        });
    }
    Ok(mesh)
}
