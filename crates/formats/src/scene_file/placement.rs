//! Where an object or one of its instances stands.

use glam::{DAffine3, DMat4, DQuat, DVec3, EulerRot};
use tsuya_scene::check;
use tsuya_scene::object::{check_transform, placement};

use super::form::Form;
use super::table::Table;
use super::value::{FromValue, Value};
use crate::Error;
use crate::anchor::Placement;

pub fn transform(table: &mut Table) -> Result<Placement, Error> {
    let scale = table
        .value("scale", Form::Defined("scale"))
        .map(|scale| f64::read(scale).map(DVec3::splat).or_else(|_| DVec3::read(scale)))
        .transpose()?;
    let (rotate, translate) = (table.optional("rotate")?, table.optional("translate")?);
    let (key, transform) = match table.value("matrix", Form::Defined("matrix")) {
        Some(value) if scale.or(rotate).or(translate).is_some() => {
            return Err(
                value.error("the object is placed twice", "keep either `matrix`, or `scale`, `rotate` and `translate`")
            );
        }
        Some(value) => ("matrix", matrix(value)?.into()),
        None => {
            let [rotate, translate] = [rotate, translate].map(Option::unwrap_or_default);
            let scale = scale.unwrap_or(DVec3::ONE);
            let [factors, degrees, offset] = [scale, rotate, translate].map(DVec3::as_vec3);
            table.check_now(check::vector("rotate", degrees).and(check::vector("translate", offset)))?;
            let [x, y, z] = rotate.to_array().map(f64::to_radians);
            let exact =
                DAffine3::from_scale_rotation_translation(scale, DQuat::from_euler(EulerRot::ZYX, z, y, x), translate);
            ("scale", Placement { rounded: placement(factors, degrees, offset), exact })
        }
    };
    table.check_now(check_transform(key, &transform.rounded)).map(|()| transform)
}

fn matrix(value: Value) -> Result<DAffine3, Error> {
    let row = |row| {
        let entries = value.part(row).toml.get_ref().as_array()?.iter().map(|entry| f64::read(value.part(entry)).ok());
        <[f64; 4]>::try_from(entries.collect::<Option<Vec<f64>>>()?).ok()
    };
    let rows = value.toml.get_ref().as_array().and_then(|rows| rows.iter().map(row).collect::<Option<Vec<_>>>());
    const LAST: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    match rows.as_deref() {
        Some(&[x, y, z] | &[x, y, z, LAST]) => {
            Ok(DAffine3::from_mat4(DMat4::from_cols_array_2d(&[x, y, z, LAST]).transpose()))
        }
        Some([_, _, _, _]) => Err(value.error(
            "the last row of `matrix` is not [0, 0, 0, 1]",
            "write it row by row, with the translation in the last column",
        )),
        _ => Err(value.mismatch("three or four rows of four numbers", "[[1, 0, 0, 5], [0, 1, 0, 0], [0, 0, 1, 0]]")),
    }
}
