//! `[image]`, `[render]` and `[camera]`.

use tsuya_scene::{Camera, Projection, Settings};

use super::table::Table;
use super::value::Pair;
use crate::Error;

pub fn image(mut table: Table, settings: &mut Settings) -> Result<(), Error> {
    settings.width = table.or("width", settings.width)?;
    settings.height = table.or("height", settings.height)?;
    settings.filter = table.choice("filter")?.unwrap_or_default();
    settings.transfer = table.choice("transfer")?.unwrap_or_default();
    settings.exposure = table.or("exposure", settings.exposure)?;
    settings.tone_mapping = table.choice("tone_mapping")?.unwrap_or_default();
    table.check(settings.validate())
}

pub fn render(mut table: Table, settings: &mut Settings) -> Result<(), Error> {
    settings.method = table.choice("method")?.unwrap_or_default();
    settings.samples = table.optional("samples")?;
    settings.noise = table.optional("noise")?;
    settings.max_depth = table.or("max_depth", settings.max_depth)?;
    settings.clamp = table.optional("clamp")?;
    settings.terminator_fix = table.or("terminator_fix", settings.terminator_fix)?;
    settings.denoiser = table.choice("denoise")?.unwrap_or_default();
    settings.occlusion = table.optional("occlusion")?;
    settings.outlines = table.or("outlines", settings.outlines)?;
    settings.shadows = table.or("shadows", settings.shadows)?;
    settings.visibility = table.choice("visibility")?;
    table.check(settings.validate())
}

pub fn camera(mut table: Table) -> Result<Camera, Error> {
    let default = Camera::look_at(table.required("from")?, table.required("at")?);
    let camera = Camera {
        up: table.or("up", default.up)?,
        projection: table.choice("projection")?.unwrap_or_default(),
        fov: table.or("fov", default.fov)?,
        height: table.optional("height")?,
        aperture: table.or("aperture", default.aperture)?,
        focus: table.optional("focus")?,
        shift: table.optional("shift")?.map_or(default.shift, |Pair(shift)| shift.into()),
        pixel_aspect: table.or("pixel_aspect", default.pixel_aspect)?,
        mirrored: table.or("mirrored", default.mirrored)?,
        ..default
    };
    table.check(camera.validate()).map(|()| camera)
}

/// A `[camera]` table that reads back as the same camera.
pub fn camera_text(camera: &Camera) -> String {
    // Adding zero turns -0 into 0. The debug form never writes an integer too long for TOML.
    let [from, at, up] = [camera.from, camera.at, camera.up].map(|vector| (vector + 0.0).to_array());
    let is_parallel = camera.projection == Projection::Orthographic;
    let lines = [
        Some(format!("[camera]\nfrom = {from:?}\nat = {at:?}\nup = {up:?}")),
        is_parallel.then(|| format!("projection = \"{}\"", camera.projection)),
        Some(camera.height.map_or(format!("fov = {:?}", camera.fov), |height| format!("height = {height:?}"))),
        (camera.aperture > 0.0).then(|| format!("aperture = {:?}", camera.aperture)),
        camera.focus.map(|focus| format!("focus = {focus:?}")),
        (camera.shift != glam::Vec2::ZERO).then(|| format!("shift = {:?}", camera.shift.to_array())),
        (camera.pixel_aspect != 1.0).then(|| format!("pixel_aspect = {:?}", camera.pixel_aspect)),
        camera.mirrored.then(|| "mirrored = true".to_owned()),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}
