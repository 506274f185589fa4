//! The statements that change the current transform.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use super::statement::Statement;
use crate::Error;

/// The transform after `statement`, or `None` if it is of another kind.
pub fn apply(statement: &mut Statement, current: DAffine3) -> Result<Option<DAffine3>, Error> {
    Ok(Some(match statement.keyword {
        "Identity" => DAffine3::IDENTITY,
        "Transform" => matrix(statement)?,
        "ConcatTransform" => current * matrix(statement)?,
        "Translate" => current * DAffine3::from_translation(statement.numbers()?.into()),
        "Scale" => current * DAffine3::from_scale(statement.numbers()?.into()),
        "Rotate" => {
            let [degrees, axis @ ..] = statement.numbers::<4>()?;
            let axis = DVec3::from(axis).try_normalize().or((degrees == 0.0).then_some(DVec3::X));
            let axis = axis.ok_or_else(|| statement.error("its axis has no length", "write the angle, then x y z"))?;
            current * DAffine3::from_axis_angle(axis, degrees.to_radians())
        }
        "LookAt" => current * look_at(statement)?.inverse(),
        _ => return Ok(None),
    }))
}

/// Written column by column.
fn matrix(statement: &mut Statement) -> Result<DAffine3, Error> {
    let matrix = DMat4::from_cols_array(&statement.numbers()?);
    let matrix = matrix / matrix.w_axis.w;
    let is_affine = matrix.row(3).abs_diff_eq(DVec4::W, 1e-5);
    is_affine.then(|| DAffine3::from_mat4(matrix)).ok_or_else(|| {
        statement.error("this matrix has a perspective", "write it by columns, with the translation in the last four")
    })
}

/// From the camera to the world. To pbrt, right is up × forward.
fn look_at(statement: &mut Statement) -> Result<DAffine3, Error> {
    let numbers = statement.numbers::<9>()?;
    let [eye, target, up] = [0, 3, 6].map(|first| DVec3::from_slice(&numbers[first..]));
    let forward = (target - eye).normalize_or_zero();
    let right = up.cross(forward).try_normalize().ok_or_else(|| {
        statement.error("this has no direction, or looks along its up vector", "write the eye, the target, then up")
    })?;
    Ok(DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), eye))
}
