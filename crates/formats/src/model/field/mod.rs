//! Files of numbers on a grid, which `tsuya-figure` draws as surfaces or as a volume.

mod cube;
mod mrc;
mod nifti;

use glam::{DAffine3, UVec3};
use tsuya_figure::Drawn;
use tsuya_figure::field::{Field, Subject};
use tsuya_scene::Grid;
pub(crate) use {cube::is_one as is_cube, mrc::is_one as is_mrc, nifti::is_one as is_nifti};

use super::binary::{Binary, Scalar};
use super::{Model, Reading};
use crate::format::Format;
use crate::{Error, Reason, grid};

/// The size of a grid that may be read.
fn checked(reading: &Reading, size: [f64; 3]) -> Result<UVec3, Error> {
    let sides = size.map(|side| side as u64);
    let reason = if sides.contains(&0) { Reason::Damaged } else { Reason::TooLarge };
    Grid::check_size(sides)
        .map_err(|invalid| reading.error(format!("it {}; {}", invalid.problem, invalid.mend)).because(reason))?;
    reading
        .options
        .limits
        .allow(4 * sides.iter().product::<u64>())
        .map_err(|clause| Error::unusable(reading.path, clause))?;
    Ok(sides.map(|side| side as u32).into())
}

/// Those of a grid of this `size`, from a byte on.
fn values(reading: &Reading, file: Binary, scalar: Scalar, start: f64, size: UVec3) -> Result<Vec<f32>, Error> {
    let (count, start) = (size.as_u64vec3().element_product() as usize, start as usize);
    let found = file.bytes.len().saturating_sub(start) / scalar.size();
    if found < count {
        return Err(reading.error(format!(
            "it is cut off: its grid of {}x{}x{} has {count} values, and only {found} are there",
            size.x, size.y, size.z
        )));
    }
    Ok((0..count).map(|at| file.number(scalar, start + at * scalar.size()) as f32).collect())
}

pub fn read(reading: &Reading, format: Format, bytes: Vec<u8>) -> Result<Model, Error> {
    let (field, mut drawn) = match format {
        Format::Cube => cube::read(reading, &bytes)?,
        Format::Mrc => (mrc::read(reading, &bytes)?, Drawn::default()),
        Format::Nifti => (nifti::read(reading, &bytes)?, Drawn::default()),
        _ => {
            let (size, values, remarks) = grid::floats(&bytes, &reading.options.limits)
                .map_err(|clause| Error::unusable(reading.path, clause))?;
            remarks.into_iter().for_each(|remark| reading.warn(format!("it {remark}")));
            (
                Field { size, values, placement: DAffine3::IDENTITY, unit: "", subject: Subject::Unknown },
                Drawn::default(),
            )
        }
    };
    drop(bytes);
    let (edges, is_scan) = (field.placement.matrix3, field.subject == Subject::Scan);
    let spans =
        edges.determinant().abs() > 1e-6 * [0, 1, 2].map(|axis| edges.col(axis).length()).iter().product::<f64>();
    if !spans || !field.placement.is_finite() {
        return Err(reading.error("the axes of its grid span no space"));
    }
    field
        .draw(&reading.options.figure, &mut drawn)
        .map_err(|problem| reading.error(problem).because(Reason::Invalid))?;
    Ok(Model { has_no_up: !is_scan, ..Model::drawn(reading, drawn) })
}
