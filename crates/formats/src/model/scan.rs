//! A PLY file as a model: a mesh, lines, a cloud of points, or splats.

use std::sync::Arc;

use glam::{Affine3A, Mat3};
use tsuya_scene::{Shape, Texture};

use super::{Model, Reading, UNPAINTED, plastic};
use crate::message::Source;
use crate::{Error, ply};

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let (source, column) = (Source { path: reading.path, bytes: &bytes }, reading.options.column());
    let kind = ply::splats::kind(source);
    if let Some(kind) = kind.filter(|_| column.is_none()) {
        let (splats, anchor) = ply::splats::read(source, kind)?;
        return Ok(super::splats::model(reading, splats, anchor, super::splats::Y_DOWN));
    }
    let file =
        column.map_or_else(|| ply::read(source), |name| ply::read_colored(source, name, &reading.options.figure))?;
    drop(bytes);
    file.remarks().for_each(|remark| reading.warn(remark));
    file.textures.iter().for_each(|name| reading.mention(reading.folder(), name));
    let image = match &file.textures[..] {
        _ if column.is_some() => None,
        [] => None,
        [name] if file.mesh.as_ref().is_some_and(|mesh| !mesh.uvs[0].is_empty()) => {
            reading.image_file(reading.folder(), name)
        }
        [_] => {
            reading.warn("its texture is left out, as it has no faces with texture coordinates");
            None
        }
        names => {
            reading.warn(format!("its {} textures are left out, as only a single one can be read", names.len()));
            None
        }
    };
    let textured = image.map(|image| Arc::new(plastic(Texture::new(image), 0.6)));
    let mut model = Model::of([], &UNPAINTED, kind.map_or(Mat3::IDENTITY, |_| super::splats::Y_DOWN));
    (model.scene.anchor, model.scene.annotations) = (file.anchor, file.annotations.clone());
    for shape in file.into_shapes(reading.options.smooth) {
        let material = textured.as_ref().filter(|_| matches!(shape, Shape::Mesh(_))).unwrap_or(&UNPAINTED);
        model.add(shape, material, Affine3A::IDENTITY, 1);
    }
    Ok(model)
}
