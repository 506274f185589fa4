//! Cuts polygons into triangles.

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Ear clipping is quadratic at worst.
pub const MAX_CORNERS: usize = 65_536;

/// Passes the corners of each triangle to `take`, turning the same way as the polygon's. It may be concave.
/// One with a corner at NaN has none.
pub fn triangulate(corners: &[Vec3], mut take: impl FnMut([usize; 3])) {
    if corners.iter().any(|corner| corner.is_nan()) {
        return;
    }
    let count = corners.len();
    let at = |corner: usize| corners[corner % count].as_dvec3() - corners[0].as_dvec3();
    let across = |[a, b, c]: [usize; 3]| (at(b) - at(a)).cross(at(c) - at(a));
    let fan = (2..count).map(|corner| [0, corner - 1, corner]);
    let normal = if count > 3 { fan.clone().map(across).sum::<DVec3>().try_normalize() } else { None };
    let Some(normal) = normal.filter(|&normal| fan.clone().any(|triangle| across(triangle).dot(normal) < 0.0)) else {
        return fan.for_each(take);
    };
    let ((right, up), mut triangles) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    Earcut::new().earcut((0..count).map(|corner| [at(corner).dot(right), at(corner).dot(up)]), &[], &mut triangles);
    for &[a, b, c] in triangles.as_chunks().0 {
        take(if across([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_polygon_is_covered_once_from_any_first_corner_and_either_side() {
        let mut corners = [[0, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]]
            .map(|[x, z]| Vec3::new(x as f32, 1.0, z as f32));
        for turn in 0..16 {
            if turn == 8 {
                corners.reverse()
            } else {
                corners.rotate_left(1)
            }
            let mut areas = Vec::new();
            triangulate(&corners, |[a, b, c]| {
                areas.push((corners[b] - corners[a]).cross(corners[c] - corners[a]).y / 2.0)
            });
            let sign = if turn < 8 { -1.0 } else { 1.0 };
            assert!(
                areas.iter().all(|area| area * sign >= 0.0) && areas.iter().sum::<f32>() == 5.0 * sign,
                "{areas:?}"
            );
        }
    }
}
