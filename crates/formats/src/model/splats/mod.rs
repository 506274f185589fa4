//! Files of Gaussian splats. PLY's are read with the rest of that format.

mod spz;

use std::sync::Arc;

use glam::{DVec3, Mat3, Vec3};
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Gaussian, Particles, Shape, Splats};

use super::binary::{Binary, Scalar};
use super::inputs::within;
use super::{Model, Reading, UNPAINTED};
use crate::Error;
use crate::format::Format;
use crate::ply::splats::rotation;

/// Captures keep the axes of COLMAP's first camera, whose y is down and which looks along z.
pub const Y_DOWN: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z);
/// Of a `.splat` file, in bytes.
const ROW: usize = 32;

pub fn read(reading: &Reading, format: Format, bytes: Vec<u8>) -> Result<Model, Error> {
    let (splats, upright) = if format == Format::Spz {
        (spz::read(reading, &bytes), Mat3::IDENTITY)
    } else {
        (rows(reading, &bytes), Y_DOWN)
    };
    Ok(model(reading, splats.map_err(|problem| reading.error(problem))?, DVec3::ZERO, upright))
}

/// A `.splat` file has no header. Each row is a centre and a scale in floats, and a colour and a rotation in bytes.
fn rows(reading: &Reading, bytes: &[u8]) -> Result<Splats, String> {
    let (rows, []) = bytes.as_chunks::<ROW>() else {
        return Err(format!("it is cut off, or is no .splat file: its size is not a multiple of {ROW} bytes"));
    };
    reading.expect(rows.len() as u64, "splats", size_of::<Gaussian>())?;
    let gaussian = |row: &[u8; ROW]| {
        let vector = |at| DVec3::from(Binary { bytes: row, is_big_endian: false }.numbers(Scalar::F32, at)).as_vec3();
        let [.., red, green, blue, alpha, w, x, y, z] = row.map(f32::from);
        let (rotation, color) = (rotation([w, x, y, z].map(|own| own - 128.0)), Vec3::new(red, green, blue) / 255.0);
        Gaussian { center: vector(0), opacity: alpha / 255.0, scale: vector(12), rotation, color }
    };
    Ok(Splats { gaussians: rows.iter().map(gaussian).collect(), harmonics: Vec::new() })
}

pub fn model(reading: &Reading, mut splats: Splats, anchor: DVec3, upright: Mat3) -> Model {
    let count = splats.gaussians.len();
    splats
        .harmonics
        .iter_mut()
        .filter(|own| !own.abs().cmple(Vec3::splat(1e6)).all())
        .for_each(|own| *own = Vec3::ZERO);
    splats.retain(Gaussian::is_usable);
    if splats.gaussians.len() < count {
        reading.warn(format!(
            "{} of its splats are left out, as they have numbers that are NaN, infinite or out of range",
            count - splats.gaussians.len()
        ));
    }
    // A radius or a colour makes points of them.
    let mut model = if reading.options.radius.is_some() || reading.options.figure.color_by.is_some() {
        let colors = splats.gaussians.iter().map(|own| within(own.color, 1.0).map(srgb_to_linear)).collect();
        Model::of(
            [Shape::Particles(Arc::new(Particles::cloud(splats.gaussians.iter().map(|own| own.center), colors)))],
            &UNPAINTED,
            upright,
        )
    } else {
        Model::of([Shape::Splats(Arc::new(splats))], &Arc::default(), upright)
    };
    model.scene.anchor = anchor;
    model
}
