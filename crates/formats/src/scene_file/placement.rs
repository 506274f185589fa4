//! Where an object or one of its instances stands.

use glam::{Affine3A, Mat4, Vec3};
use tsuya_scene::check;
use tsuya_scene::object::{check_transform, placement};

use super::schema::Form;
use super::table::{Table, Value};
use super::value::FromValue;
use crate::Error;

pub fn transform(table: &mut Table) -> Result<Affine3A, Error> {
    let scale = table
        .value("scale", Form::Defined("scale"))
        .map(|scale| f32::read(scale).map(Vec3::splat).or_else(|_| Vec3::read(scale)))
        .transpose()?;
    let (rotate, translate) = (table.optional("rotate")?, table.optional("translate")?);
    let (key, transform) = match table.value("matrix", Form::Defined("matrix")) {
        Some(value) if scale.or(rotate).or(translate).is_some() => {
            return Err(
                value.error("the object is placed twice", "keep either `matrix`, or `scale`, `rotate` and `translate`")
            );
        }
        Some(value) => ("matrix", matrix(value)?),
        None => {
            let [rotate, translate] = [rotate, translate].map(Option::unwrap_or_default);
            table.check_now(check::vector("rotate", rotate).and(check::vector("translate", translate)))?;
            ("scale", placement(scale.unwrap_or(Vec3::ONE), rotate, translate))
        }
    };
    table.check_now(check_transform(key, &transform)).map(|()| transform)
}

fn matrix(value: Value) -> Result<Affine3A, Error> {
    let row = |row| {
        let entries = value.part(row).toml.get_ref().as_array()?.iter().map(|entry| f32::read(value.part(entry)).ok());
        <[f32; 4]>::try_from(entries.collect::<Option<Vec<f32>>>()?).ok()
    };
    let rows = value.toml.get_ref().as_array().and_then(|rows| rows.iter().map(row).collect::<Option<Vec<_>>>());
    const LAST: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    match rows.as_deref() {
        Some(&[x, y, z] | &[x, y, z, LAST]) => {
            Ok(Affine3A::from_mat4(Mat4::from_cols_array_2d(&[x, y, z, LAST]).transpose()))
        }
        Some([_, _, _, _]) => Err(value.error(
            "the last row of `matrix` is not [0, 0, 0, 1]",
            "write it row by row, with the translation in the last column",
        )),
        _ => Err(value.mismatch("three or four rows of four numbers", "[[1, 0, 0, 5], [0, 1, 0, 0], [0, 0, 1, 0]]")),
    }
}
