//! A PLY file as a model: a mesh, or a cloud of points.

use std::sync::Arc;

use glam::Mat3;
use tsuya_scene::{Material, Shape, Texture};

use super::{Model, Reading, UNPAINTED, plastic};
use crate::message::Source;
use crate::{Error, ply};

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let source = Source { path: reading.path, bytes: &bytes };
    let Some(mut mesh) = ply::mesh(source)? else {
        let mut points = ply::particles(source, Some(0.0))?.unwrap_or_default();
        if points.spheres.iter().all(|sphere| sphere.w == 0.0) {
            let radius = points.touching_radius();
            points.spheres.iter_mut().for_each(|sphere| sphere.w = radius);
        }
        return Ok(Model::of([Shape::Particles(Arc::new(points))], &UNPAINTED, Mat3::IDENTITY));
    };
    let names = ply::texture_names(source)?;
    drop(bytes);
    names.iter().for_each(|name| reading.mention(reading.folder(), name));
    mesh.shade(reading.options.smooth);
    if names.len() > 1 {
        reading.warn(format!("its {} textures are left out, as only a single one can be read", names.len()));
    }
    let image = names
        .first()
        .filter(|_| names.len() == 1 && !mesh.uvs[0].is_empty())
        .and_then(|name| reading.image_file(reading.folder(), name));
    let material: Arc<Material> =
        image.map_or_else(|| UNPAINTED.clone(), |image| Arc::new(plastic(Texture::new(image), 0.6)));
    Ok(Model::of([Shape::Mesh(Arc::new(mesh))], &material, Mat3::IDENTITY))
}
