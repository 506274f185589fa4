//! Where a probe of water can't reach among some atoms (Connolly 1983, "Analytical molecular surface calculation").
//!
//! The probe's centre stays outside the atoms once they are grown by its radius. The nearest that it comes to a point is on
//! one of those spheres, or on an arc along which two of them meet. Both are found exactly.

use std::f32::consts::TAU;

use glam::{IVec3, UVec3, Vec3, Vec4};
use tsuya_scene::parallel;

use crate::kd_tree::KdTree;

/// In ångströms.
pub(super) const PROBE: f32 = 1.4;
const MAX_NEIGHBOURS: usize = 400;

pub(super) struct Depths {
    pub size: UVec3,
    pub origin: Vec3,
    pub spacing: f32,
    /// How far each point of the grid is within the surface. Only those near it are exact.
    pub values: Vec<f32>,
    /// The atom that each is deepest in.
    pub owners: Vec<u32>,
}

/// The parts of the circle where two spheres meet that are in none of the `others`, as points at most a `step` apart.
fn arcs([one, other]: [Vec4; 2], others: &[Vec4], step: f32, points: &mut Vec<Vec3>) {
    let (axis, distance) = (other - one).truncate().normalize_and_length();
    let along = (distance * distance + one.w * one.w - other.w * other.w) / (2.0 * distance);
    let (center, radius) = (one.truncate() + axis * along, (one.w * one.w - along * along).sqrt());
    if !radius.is_normal() {
        return;
    }
    // A point at an angle a is in a sphere if offset · (cos a, sin a) is above a bound.
    let (u, v) = axis.any_orthonormal_pair();
    let cuts = others.iter().filter(|&&third| third != other).map(|third| {
        let offset = third.truncate() - center;
        let bound = (offset.length_squared() + radius * radius - third.w * third.w) / (2.0 * radius);
        (offset.dot(u), offset.dot(v), bound)
    });
    if cuts.clone().any(|(x, y, bound)| bound < 0.0 && bound * bound > x * x + y * y) {
        return;
    }
    let mut covered = Vec::new();
    for (x, y, bound) in cuts.filter(|(x, y, bound)| bound * bound < x * x + y * y) {
        let half = (bound / (x * x + y * y).sqrt()).acos();
        let start = (y.atan2(x) - half).rem_euclid(TAU);
        covered.extend(
            [[start, start + 2.0 * half], [0.0, start + 2.0 * half - TAU]].into_iter().filter(|own| own[1] > 0.0),
        );
    }
    covered.sort_unstable_by(|one, other| one[0].total_cmp(&other[0]));
    let mut reached = 0.0;
    for [start, end] in covered.into_iter().chain([[TAU; 2]]) {
        if start > reached {
            let count = ((start - reached) * radius / step).ceil().max(1.0);
            let turns = (0..=count as u32).map(|at| (reached + (start - reached) * at as f32 / count).sin_cos());
            points.extend(turns.map(|(sin, cos)| center + (u * cos + v * sin) * radius));
        }
        reached = end.max(reached);
    }
}

impl Depths {
    /// `size` points from the `origin` on must hold the `atoms` and the probe.
    pub fn new(atoms: &[Vec4], origin: Vec3, size: UVec3, spacing: f32) -> Self {
        const BATCH: usize = 512;
        let spheres =
            Vec::from_iter(atoms.iter().map(|atom| ((atom.truncate() - origin).extend(atom.w + PROBE)) / spacing));
        let (tree, largest) = (
            KdTree::new(spheres.iter().map(|own| own.truncate()).zip(0..)),
            spheres.iter().map(|own| own.w).fold(0.0, f32::max),
        );
        // The nearest come first, as they hide the most.
        let neighbours = |at: usize, near: &mut Vec<u32>| {
            let (own, distance) =
                (spheres[at], |other: &Vec4| other.truncate().distance_squared(spheres[at].truncate()));
            tree.collect(own.truncate(), own.w + largest, MAX_NEIGHBOURS, near);
            let others = near.iter().map(|&other| spheres[other as usize]);
            let mut others =
                Vec::from_iter(others.filter(|other| *other != own && distance(other) < (own.w + other.w).powi(2)));
            others.sort_unstable_by(|one, other| distance(one).total_cmp(&distance(other)));
            others
        };
        // For each sphere its neighbours, and the points of all their arcs.
        let batches = parallel::map((0..spheres.len()).step_by(BATCH), |first| {
            let (mut near, mut points) = (Vec::new(), Vec::new());
            let each = (first..spheres.len().min(first + BATCH)).map(|at| {
                let others = neighbours(at, &mut near);
                for &other in others.iter().filter(|other| other.to_array() < spheres[at].to_array()) {
                    arcs([spheres[at], other], &others, 0.7, &mut points);
                }
                others
            });
            (Vec::from_iter(each), points)
        });
        let (count, probe) = (size.as_u64vec3().element_product() as usize, PROBE / spacing);
        let mut own = Self { size, origin, spacing, values: vec![f32::MIN; count], owners: vec![0; count] };
        for (number, &sphere) in (0..).zip(&spheres) {
            own.for_rows(sphere.truncate(), sphere.w, |values, owners, [x, rest]| {
                for (step, (value, owner)) in values.iter_mut().zip(owners).enumerate() {
                    let depth = sphere.w - ((x + step as i32 as f32).powi(2) + rest).sqrt();
                    (*value, *owner) = if depth > *value { (depth, number) } else { (*value, *owner) };
                }
            });
        }
        // From here on the values are squares of the distance to the probe's centre, which saves roots.
        let (far, lists) = (probe + 1.8, Vec::from_iter(batches.iter().flat_map(|batch| &batch.0)));
        let area = size.x as usize * size.y as usize;
        parallel::for_each(own.values.chunks_mut(area).zip(own.owners.chunks(area)), |z, (values, owners)| {
            for (y, (values, owners)) in
                values.chunks_mut(size.x as usize).zip(owners.chunks(size.x as usize)).enumerate()
            {
                for (x, (value, &owner)) in values.iter_mut().zip(owners).enumerate() {
                    let is_bare = || {
                        let sphere = spheres[owner as usize];
                        let nearest = sphere.truncate()
                            + (Vec3::new(x as f32, y as f32, z as f32) - sphere.truncate()).normalize_or(Vec3::X)
                                * sphere.w;
                        lists[owner as usize]
                            .iter()
                            .all(|other| other.truncate().distance_squared(nearest) > other.w * other.w)
                    };
                    *value = if *value <= 0.0 {
                        0.0
                    } else if *value < far && is_bare() {
                        *value * *value
                    } else {
                        far * far
                    };
                }
            }
        });
        for &point in batches.iter().flat_map(|batch| &batch.1) {
            own.for_rows(point, far, |values, _, [x, rest]| {
                for (step, value) in values.iter_mut().enumerate() {
                    let square = (x + step as i32 as f32).powi(2) + rest;
                    *value = if square < *value { square } else { *value };
                }
            });
        }
        own.values.iter_mut().for_each(|value| *value = value.sqrt() - probe);
        own
    }

    /// Visits the rows of a ball, each with how far along x its first point is from the centre, and the square of how far the
    /// row is. All lengths are in steps of the grid.
    #[inline(always)]
    fn for_rows(&mut self, center: Vec3, radius: f32, mut visit: impl FnMut(&mut [f32], &mut [u32], [f32; 2])) {
        let size = self.size.as_ivec3();
        let [low, high] =
            [center - radius + 1.0, center + radius + 1.0].map(|corner| corner.as_ivec3().clamp(IVec3::ZERO, size));
        let length = (high.x - low.x) as usize;
        for z in low.z..high.z {
            for y in low.y..high.y {
                let rest = (y as f32 - center.y).powi(2) + (z as f32 - center.z).powi(2);
                if rest < radius * radius {
                    let first = (z as usize * size.y as usize + y as usize) * size.x as usize + low.x as usize;
                    visit(
                        &mut self.values[first..][..length],
                        &mut self.owners[first..][..length],
                        [low.x as f32 - center.x, rest],
                    );
                }
            }
        }
    }
}
