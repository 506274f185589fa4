//! Closes the cuts of some meshes: their rims are joined into loops, and those are filled.

use earcut::Earcut;
use glam::{Affine3A, DVec2, Vec3};
use rustc_hash::FxHashMap;

use super::cut::Cut;

/// A rim whose ends are within this share of its length counts as closed, as scans have holes.
const GAP: f64 = 0.12;
/// Ear clipping is quadratic at worst, so a longer rim is left open.
const MAX_CORNERS: usize = 1 << 18;

struct Edge {
    /// In the world.
    ends: [Vec3; 2],
    /// The number of its mesh, and its own in that one's rim.
    source: (usize, usize),
}

struct Loop {
    points: Vec<Vec3>,
    flat: Vec<DVec2>,
    bounds: [DVec2; 2],
    /// Above 0 if it runs anticlockwise, seen from the side that is cut away.
    area: f64,
    source: (usize, usize),
}

/// Each mesh comes with its transform. `normal` is of unit length, and in the world.
pub fn add(cuts: &mut [(Cut, Affine3A)], normal: Vec3) {
    let mut loops: Vec<Loop> =
        chains(cuts).into_iter().filter_map(|(points, source)| Loop::new(points, source, normal)).collect();
    loops.sort_by(|one, other| other.area.abs().total_cmp(&one.area.abs()));
    // A hole runs the other way from the smallest loop around it, whichever way a file's triangles face.
    let mut faces: Vec<Vec<&Loop>> = Vec::new();
    for own in &loops {
        let holds = |face: &&mut Vec<&Loop>| {
            face[0].holds(own.flat[0]) && !face[1..].iter().any(|hole| hole.holds(own.flat[0]))
        };
        match faces.iter_mut().rev().filter(|face| face[0].area * own.area < 0.0).find(holds) {
            Some(face) => face.push(own),
            None => faces.push(vec![own]),
        }
    }
    for face in faces.iter().filter(|face| face.iter().map(|own| own.flat.len()).sum::<usize>() <= MAX_CORNERS) {
        let flat: Vec<DVec2> = face.iter().flat_map(|own| own.flat.iter().copied()).collect();
        let ends = face.iter().scan(0, |end, own| Some(std::mem::replace(end, *end + own.flat.len() as u32)));
        let (holes, mut corners) = (Vec::from_iter(ends.skip(1)), Vec::new());
        Earcut::new().earcut(flat.iter().map(DVec2::to_array), &holes, &mut corners);
        let ((cut, transform), edge) = (&mut cuts[face[0].source.0], face[0].source.1);
        let facing = |&[a, b, c]: &[u32; 3]| {
            let [first, second] = [b, c].map(|corner| flat[corner as usize] - flat[a as usize]);
            // It meets the rim's edges from the other side, so it faces out if their triangles do.
            if first.perp_dot(second) * face[0].area < 0.0 { [a, b, c] } else { [a, c, b] }
        };
        let (triangles, back) =
            (Vec::from_iter(corners.as_chunks().0.iter().map(facing)), transform.as_daffine3().inverse());
        let points =
            face.iter().flat_map(|own| &own.points).map(|point| back.transform_point3(point.as_dvec3()).as_vec3());
        cut.cover(points, &triangles, edge);
    }
}

/// The rims' edges, joined where one ends at the start of another. Each chain has the source of an edge near its middle.
fn chains(cuts: &[(Cut, Affine3A)]) -> Vec<(Vec<Vec3>, (usize, usize))> {
    let mut edges = Vec::new();
    for (number, (cut, transform)) in cuts.iter().enumerate() {
        let place = |vertex: u32| transform.transform_point3(cut.mesh.positions[vertex as usize]) + 0.0;
        edges.extend(
            cut.rim.iter().enumerate().map(|(edge, (ends, _))| Edge { ends: ends.map(place), source: (number, edge) }),
        );
    }
    edges.retain(|edge| edge.ends[0] != edge.ends[1]);
    let (key, mut touching) =
        (|point: Vec3| point.to_array().map(f32::to_bits), [(); 2].map(|()| FxHashMap::<_, Vec<usize>>::default()));
    for (index, edge) in edges.iter().enumerate() {
        touching.iter_mut().zip(edge.ends).for_each(|(map, end)| map.entry(key(end)).or_default().push(index));
    }
    let (mut is_taken, mut chains) = (vec![false; edges.len()], Vec::new());
    for first in 0..edges.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        // It grows forward from its end, and then backward from its start.
        let [ahead, behind] = [1, 0].map(|end: usize| {
            let next = |&last: &usize| {
                let candidates = touching[1 - end].get_mut(&key(edges[last].ends[end]))?;
                std::iter::from_fn(|| candidates.pop()).find(|&own| !std::mem::replace(&mut is_taken[own], true))
            };
            Vec::from_iter(std::iter::successors(Some(first), next))
        });
        let chain: Vec<usize> = behind[1..].iter().rev().chain(&ahead).copied().collect();
        let points = chain.iter().map(|&edge| edges[edge].ends[0]).chain(chain.last().map(|&edge| edges[edge].ends[1]));
        chains.push((points.collect(), edges[chain[chain.len() / 2]].source));
    }
    chains
}

impl Loop {
    /// `None` if the chain of `points` is open.
    fn new(mut points: Vec<Vec3>, source: (usize, usize), normal: Vec3) -> Option<Self> {
        let length: f64 = points.windows(2).map(|pair| f64::from(pair[0].distance(pair[1]))).sum();
        let gap = points[0].distance(points[points.len() - 1]);
        points.truncate(points.len() - usize::from(gap == 0.0));
        let (right, up) = normal.as_dvec3().any_orthonormal_pair();
        let flat: Vec<DVec2> =
            points.iter().map(|point| DVec2::new(point.as_dvec3().dot(right), point.as_dvec3().dot(up))).collect();
        let area: f64 = flat.windows(2).map(|pair| (pair[0] - flat[0]).perp_dot(pair[1] - flat[0]) / 2.0).sum();
        let bounds = flat.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &point| [min.min(point), max.max(point)]);
        (f64::from(gap) <= GAP * length && area != 0.0).then_some(Self { points, flat, bounds, area, source })
    }

    /// By the parity of the edges to the right of the `point`.
    fn holds(&self, point: DVec2) -> bool {
        let crosses = |(from, to): &(&DVec2, &DVec2)| {
            (from.y > point.y) != (to.y > point.y)
                && ((**to - **from).perp_dot(point - **from) > 0.0) == (to.y > from.y)
        };
        let is_near = point.cmpge(self.bounds[0]).all() && point.cmple(self.bounds[1]).all();
        is_near && self.flat.iter().zip(self.flat.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
    }
}
