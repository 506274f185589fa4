//! The side that a molecule is best seen from, and what of it is framed.

use glam::{DMat3, DVec3, Mat3, Vec3, Vec4};

use super::{Held, Plan, anchored, corners, members};
use crate::Drawn;
use crate::hull::directions;
use crate::molecule::Periodicity;

/// In ångströms: what a close-up shows around its atoms.
const MARGIN: f32 = 1.5;
/// Of more atoms than this, a sample decides.
const MAX_SAMPLES: usize = 200_000;

/// Turns the longest axis of some points along x and the shortest along z, or else the `known` one there.
fn broadside(points: &[Vec3], known: Option<Vec3>) -> Mat3 {
    let positions = || points.iter().map(|point| point.as_dvec3());
    let center = positions().sum::<DVec3>() / points.len().max(1) as f64;
    let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let spread = positions().fold(DMat3::ZERO, |sum, position| sum + outer(position - center));
    // Power iteration. Where axes are equally long it stays at the file's own.
    let longest = |start: DVec3, known: DVec3| {
        let across = |axis: DVec3| (axis - known * known.dot(axis)).try_normalize();
        let step = |axis: DVec3, _| across(spread * axis + axis * 1e-3).unwrap_or(axis);
        (0..50).fold(across(start).unwrap_or(DVec3::Z), step)
    };
    let first = longest(DVec3::new(1.0, 1e-3, 1e-4), known.unwrap_or_default().as_dvec3());
    let second =
        known.map_or_else(|| longest(DVec3::new(1e-4, 1.0, 1e-3), first), |known| known.as_dvec3().cross(first));
    DMat3::from_cols(first, second, first.cross(second)).transpose().as_mat3()
}

/// Turns `back` toward the eye, and `up` as near to up as it then can be.
fn facing(back: DVec3, up: DVec3) -> Mat3 {
    let (back, right) = (back.normalize(), up.cross(back).normalize());
    DMat3::from_cols(right, back.cross(right), back).transpose().as_mat3()
}

impl Plan<'_> {
    /// Those of the atoms that are drawn, in all their copies.
    fn sampled_balls(&self, held: &Held) -> Vec<Vec4> {
        let placements =
            Vec::from_iter(self.copies.iter().flat_map(|own| &own.placements).map(|&own| anchored(own, held.anchor)));
        let step = (members(&self.shown).count() * placements.len()).div_ceil(MAX_SAMPLES).max(1);
        let balls = Vec::from_iter(members(&self.shown).step_by(step).map(|at| self.ball(at, held)));
        placements
            .iter()
            .flat_map(|own| balls.iter().map(|ball| own.transform_point3(ball.truncate()).extend(ball.w)))
            .collect()
    }

    pub(super) fn framed_balls(&self, held: &Held) -> Vec<Vec4> {
        match &self.focus {
            Some(focus) => members(focus).map(|at| self.ball(at, held) + Vec4::W * MARGIN).collect(),
            None => {
                let cell = self.shown_cell().into_iter().flat_map(|cell| corners(cell, held.anchor));
                self.sampled_balls(held).into_iter().chain(cell.map(|corner| corner.extend(0.0))).collect()
            }
        }
    }

    /// Toward the eye that sees the most of the `focus`, past the fewest other atoms.
    fn clearest_way(&self, focus: &[bool], held: &Held) -> Vec3 {
        let own = Vec::from_iter(members(focus).map(|at| self.center(at, held)));
        let middle = own.iter().sum::<Vec3>() / own.len() as f32;
        let spread =
            (own.iter().map(|point| point.distance_squared(middle)).sum::<f32>() / own.len() as f32).sqrt() + 2.0;
        let others = members(&self.shown).filter(|&at| !focus[at]).map(|at| self.center(at, held) - middle);
        let (others, flat) =
            (Vec::from_iter(others.step_by(self.shown.len().div_ceil(MAX_SAMPLES))), broadside(&own, None).row(2));
        let cost = |way: &Vec3| {
            let ahead = others.iter().filter(|offset| offset.dot(*way) > 0.0);
            let hidden =
                ahead.map(|offset| (-offset.reject_from_normalized(*way).length_squared() / (spread * spread)).exp());
            (hidden.sum::<f32>() + 10.0) / (0.4 + way.dot(flat).abs())
        };
        directions()
            .map(|way| (cost(&way), way))
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map_or(Vec3::Z, |own| own.1)
    }

    pub(super) fn choose_view(&self, held: &Held, drawn: &mut Drawn) -> Result<(), String> {
        let (annotations, cell) = (&mut drawn.scene.annotations, self.molecule.cell.map(|cell| cell.matrix3));
        let centers = |balls: Vec<Vec4>| Vec::from_iter(balls.into_iter().map(Vec4::truncate));
        drawn.upright = if let Some(indices) = self.request.figure.along {
            let edges = cell.ok_or("it has no periodic cell, for --along")?;
            let back = edges * Vec3::from(indices).as_dvec3();
            (annotations.is_head_on, annotations.is_orthographic) = (true, true);
            let is_along_c = back.normalize().cross(edges.z_axis.normalize()).length() < 1e-3;
            facing(back, if is_along_c { back.cross(edges.x_axis) } else { edges.z_axis })
        } else if let Some(focus) = &self.focus {
            annotations.is_head_on = true;
            broadside(&centers(self.framed_balls(held)), Some(self.clearest_way(focus, held)))
        } else if let Some(edges) =
            cell.filter(|_| self.shown_cell().is_some() || self.molecule.periodicity == Periodicity::Crystal)
        {
            // It stands on its a and b.
            let up = edges.x_axis.cross(edges.y_axis) * edges.determinant().signum();
            // From the usual side, at 32°, rows of atoms at 30° and 45° would hide each other.
            Mat3::from_rotation_y(14_f32.to_radians()) * facing(edges.x_axis.cross(up), up)
        } else {
            broadside(&centers(self.sampled_balls(held)), None)
        };
        let mut hull = held.hull.clone().unwrap_or_default();
        if self.focus.is_some() && held.hull.is_none() {
            hull.add(self.framed_balls(held));
        }
        (annotations.focus, annotations.is_close_up) = (hull.0, self.focus.is_some());
        Ok(())
    }
}
