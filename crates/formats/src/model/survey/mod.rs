//! Laser scans: clouds of points with z up, in their own colours or coloured by height or by a column.

mod e57;
mod las;

use std::sync::Arc;

use glam::{DVec3, Vec4};
use tsuya_figure::values;
use tsuya_scene::color::quantizer;
use tsuya_scene::{Annotations, Particles, Shape, Transfer};

use super::{Model, Reading, UNPAINTED, Z_UP};
use crate::flaws::Flaws;
use crate::format::Format;
use crate::message::{listed, quoted};
use crate::{Clause, Error, Reason};

/// A survey's points lie unevenly, so the ground is closed only if they overlap.
const OVERLAP: f32 = 1.6;
const POINT_BYTES: usize = 24;
/// Some of the points are looked at for the range of colours.
const SAMPLES: usize = 10_000;

#[derive(Default)]
struct Scan {
    anchor: DVec3,
    /// Measured from that. In `w`, each has the value of the column that is asked for.
    points: Vec<Vec4>,
    /// In sRGB. Empty if it has none.
    colors: Vec<[u8; 3]>,
}

/// The place among `names` of the column that the points are to be coloured by.
fn column(reading: &Reading, names: &[&str]) -> Result<Option<usize>, String> {
    let place = |wanted: &str| {
        names.iter().position(|name| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
            let all = listed(["x", "y", "z"].iter().chain(names).copied()).unwrap_or_default();
            reading.fail(Clause(Reason::Invalid, format!("it has no column {}, only {all}", quoted(wanted))))
        })
    };
    reading.options.column().map(place).transpose()
}

pub fn read(reading: &Reading, format: Format, bytes: Vec<u8>) -> Result<Model, Error> {
    let (flaws, mut annotations) = (Flaws::default(), Annotations::default());
    let read = if format == Format::Las { las::read } else { e57::read };
    let Scan { anchor, mut points, mut colors } =
        read(reading, &bytes, &flaws).map_err(|problem| reading.error(problem))?;
    drop(bytes);
    flaws.remark().into_iter().for_each(|remark| reading.warn(remark));
    let (mut figure, has_column) = (reading.options.figure.clone(), reading.options.column().is_some());
    if has_column || (figure.color_by.is_none() && colors.iter().all(|&own| own == colors[0])) {
        figure.color_by.get_or_insert_with(|| "z".to_owned());
        let value = |point: &Vec4| if has_column { point.w } else { (anchor.z + f64::from(point.z)) as f32 };
        let mut some = Vec::from_iter(
            points.iter().step_by((points.len() / SAMPLES) | 1).map(value).filter(|own| own.is_finite()),
        );
        some.sort_unstable_by(f32::total_cmp);
        // A bird or a glint would take up most of the range, but the rarest class counts.
        let strays = some.len() / 200;
        let scale = if reading.options.column().is_some_and(|name| !name.eq_ignore_ascii_case("intensity")) {
            values::scale(&figure, points.iter().map(value), &mut annotations)
        } else {
            values::scale(&figure, some[strays..some.len() - strays].iter().copied(), &mut annotations)
        };
        colors.clear();
        let byte = quantizer(Transfer::Srgb);
        colors.extend(points.iter().map(|point| scale.color(value(point)).to_array().map(byte)));
    }
    points.iter_mut().for_each(|point| point.w = 0.0);
    let mut cloud = Particles { spheres: points, colors: Vec::new(), bytes: colors };
    let radius = OVERLAP * cloud.touching_radius();
    cloud.spheres.iter_mut().for_each(|sphere| sphere.w = radius);
    let mut model = Model::of([Shape::Particles(Arc::new(cloud))], &UNPAINTED, Z_UP);
    (model.scene.anchor, model.scene.annotations) = (anchor, annotations);
    Ok(model)
}
