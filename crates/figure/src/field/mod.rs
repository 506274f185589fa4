//! Numbers on a grid in space, such as an orbital, a density map or a scan.

mod levels;
mod volume;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3, UVec3};
pub(crate) use levels::Level;
use levels::Statistics;
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Legend, Object, Shape};
pub(crate) use volume::Preset;

use crate::colors::PALETTE;
use crate::isosurface::{self, Samples};
use crate::{Drawn, Figure, values};

const MAX_TRIANGLES: usize = 40_000_000;
/// In sRGB: for an orbital's two signs, and for a map.
const SIGNS: [u32; 2] = [0x3f7fe0, 0xf0a030];
const PLAIN: u32 = 0x7fa8cf;

/// What its values are, which decides the level of its default surface.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// Of a molecule: an orbital or a density.
    Electrons,
    /// From a microscope or a crystal.
    Map,
    Scan,
    Unknown,
}

pub struct Field {
    pub size: UVec3,
    /// Along x first, then y, then z.
    pub values: Vec<f32>,
    /// From the indices of a value to where it lies.
    pub placement: DAffine3,
    /// Of length. It may be empty.
    pub unit: &'static str,
    pub subject: Subject,
}

impl Field {
    fn samples(&self) -> Samples<'_> {
        Samples { size: self.size, values: &self.values }
    }

    /// Adds it to what is `drawn`, which may hold its molecule already.
    pub fn draw(mut self, figure: &Figure, drawn: &mut Drawn) -> Result<(), String> {
        let statistics = Statistics::of(&mut self.values, &mut drawn.warnings)?;
        if drawn.scene.objects.is_empty() {
            let middle = self.placement.transform_point3(self.size.as_dvec3() / 2.0);
            let is_far = middle.length() > 100.0 * self.placement.transform_vector3(self.size.as_dvec3()).length();
            drawn.scene.anchor = if is_far { middle.round() } else { DVec3::ZERO };
            drawn.upright = Mat3::from_cols_array(&match self.subject {
                // A patient faces along y, and stands along z.
                Subject::Scan => [-1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0],
                _ => Mat3::IDENTITY.to_cols_array(),
            });
        }
        self.placement.translation -= drawn.scene.anchor;
        if let Some(preset) = figure.volume {
            preset.draw(&self, &statistics, figure, drawn)?;
        }
        if figure.volume.is_none() || !figure.levels.is_empty() {
            self.draw_surfaces(&statistics, figure, drawn)?;
        }
        values::annotate(figure, self.unit, &mut drawn.scene.annotations);
        Ok(())
    }

    fn draw_surfaces(&self, statistics: &Statistics, figure: &Figure, drawn: &mut Drawn) -> Result<(), String> {
        let (levels, has_atoms) = (statistics.levels(self, &figure.levels), !drawn.scene.objects.is_empty());
        let words =
            Vec::from_iter(levels.iter().map(|level| format!("{level:.2e}").parse().unwrap_or(*level).to_string()));
        if figure.levels.is_empty() {
            drawn.notes.push(format!("its surface is at {}; --iso chooses another level", words.join(" and ")));
        }
        let sides = Vec::from_iter(levels.iter().map(|&level| self.inner_side(level)));
        let color = |at: usize| match sides[..] {
            [_] => PLAIN,
            [one, other] if one != other => SIGNS[usize::from(sides[at] < 0.0)],
            _ => PALETTE[at % PALETTE.len()],
        };
        let (mut legend, mut room) = (Legend::default(), MAX_TRIANGLES);
        for (at, (&level, &sign)) in levels.iter().zip(&sides).enumerate() {
            let too_large =
                || format!("its surface at {level} has over {MAX_TRIANGLES} triangles: choose a level above the noise");
            let surface = isosurface::Level { samples: self.samples(), level, sign };
            let mut mesh = surface.mesh(self.placement.as_affine3a(), room).ok_or_else(too_large)?;
            if figure.levels.is_empty() && matches!(self.subject, Subject::Map | Subject::Scan) {
                // Specks of noise.
                let least = 8.0 * self.placement.matrix3.determinant().abs() as f32;
                let whole = mesh.triangles.clone();
                isosurface::keep_pieces(&mut mesh, |volume| volume.abs() > least);
                mesh.triangles = if mesh.triangles.is_empty() { whole } else { mesh.triangles };
            }
            if mesh.triangles.is_empty() {
                let [low, high] = statistics.range;
                let problem = format!("it has no surface at {level}, as its values run from {low} to {high}");
                if levels.len() == 1 {
                    return Err(problem);
                }
                drawn.warnings.push(problem);
                continue;
            }
            let hides_another =
                levels.iter().zip(&sides).any(|(other, &side)| side == sign && (other - level) * sign > 0.0);
            let alpha = if hides_another {
                0.35
            } else if has_atoms {
                0.75
            } else {
                1.0
            };
            let mut material = crate::material(alpha);
            Arc::make_mut(&mut material).color = from_hexadecimal(color(at)).into();
            room -= mesh.triangles.len();
            let id = drawn.scene.next_id();
            drawn.scene.objects.push(Object::new(Shape::Mesh(Arc::new(mesh)), material, Default::default(), id));
            legend.colors.push(color(at));
            legend.names.push(words[at].clone());
        }
        if figure.legend && figure.volume.is_none() {
            drawn.scene.annotations.legend = Some(legend);
        }
        Ok(())
    }

    /// 1 if the values above a `level` are inside its surface, and else -1. Outside is where most of the grid's border is.
    fn inner_side(&self, level: f32) -> f32 {
        let ([width, height, depth], mut balance) = (self.size.to_array().map(|side| side as usize), 0_i64);
        for (at, row) in self.values.chunks(width).enumerate() {
            let is_outer = [0, height - 1].contains(&(at % height)) || [0, depth - 1].contains(&(at / height));
            let border = row.iter().step_by(if is_outer { 1 } else { (width - 1).max(1) });
            balance += border.map(|&value| if value > level { 1 } else { -1 }).sum::<i64>();
        }
        if balance > 0 { -1.0 } else { 1.0 }
    }
}
