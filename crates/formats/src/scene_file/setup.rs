//! `[image]`, `[render]`, `[clip]` and `[camera]`.

use glam::DVec3;
use tsuya_scene::{Camera, CameraMotion, Clip, Projection, Settings, check, pixels};

use super::form::Form;
use super::table::Table;
use super::value::{FromValue, Pair, Value};
use crate::{Error, anchor};

pub fn image(mut table: Table, settings: &mut Settings) -> Result<(), Error> {
    settings.dpi = table.optional("dpi")?;
    for (key, side) in [("width", &mut settings.width), ("height", &mut settings.height)] {
        let Some(value) = table.value(key, Form::Defined("side")) else { continue };
        *side = match value.toml.get_ref().as_str().filter(|text| text.ends_with(char::is_alphabetic)) {
            Some(length) => pixels(length, *settings.dpi.get_or_insert(Settings::PRINT_DPI))
                .map_err(|mend| value.error(format!("`{key}` is no length"), mend))?,
            None => u32::read(value)?,
        };
    }
    settings.filter = table.choice("filter")?.unwrap_or_default();
    settings.transfer = table.choice("transfer")?.unwrap_or_default();
    settings.exposure = table.or("exposure", settings.exposure)?;
    settings.tone_mapping = table.choice("tone_mapping")?.unwrap_or_default();
    settings.bit_depth = table.or("bit_depth", settings.bit_depth)?;
    table.check(settings.validate())
}

pub fn render(mut table: Table, settings: &mut Settings) -> Result<(), Error> {
    settings.method = table.choice("method")?.unwrap_or_default();
    settings.samples = table.optional("samples")?;
    settings.easy_samples = table.optional("easy_samples")?;
    settings.noise = table.optional("noise")?;
    settings.max_depth = table.or("max_depth", settings.max_depth)?;
    settings.clamp = table.optional("clamp")?;
    settings.terminator_fix = table.or("terminator_fix", settings.terminator_fix)?;
    settings.guiding = table.or("guiding", settings.guiding)?;
    settings.caustics = table.or("caustics", settings.caustics)?;
    settings.denoiser = table.choice("denoise")?.unwrap_or_default();
    settings.occlusion = table.optional("occlusion")?;
    settings.outlines = table.or("outlines", settings.outlines)?;
    settings.outline_width = table.optional("outline_width")?;
    settings.wireframe = table.or("wireframe", settings.wireframe)?;
    settings.shadows = table.or("shadows", settings.shadows)?;
    settings.alpha_threshold = table.or("alpha_threshold", settings.alpha_threshold)?;
    settings.visibility = table.choice("visibility")?;
    table.check(settings.validate())
}

pub fn clip(mut table: Table, anchor: DVec3) -> Result<Clip, Error> {
    let clip =
        Clip { point: (table.required::<DVec3>("point")? - anchor).as_vec3(), normal: table.required("normal")? };
    table.check(clip.validate()).map(|()| clip)
}

/// Of distortion.
#[derive(Default)]
struct Terms(Vec<f32>);

impl FromValue<'_> for Terms {
    const EXAMPLE: &'static str = "[-0.2, 0.05, 0, 0]";
    const FORM: Form = Form::Own;

    fn read(value: Value) -> Result<Self, Error> {
        let items =
            value.toml.get_ref().as_array().ok_or_else(|| value.mismatch("a list of numbers", Self::EXAMPLE))?;
        items.iter().map(|item| f32::read(value.part(item))).collect::<Result<_, _>>().map(Self)
    }
}

/// Its anchor becomes the scene's.
pub fn camera(mut table: Table) -> Result<Camera, Error> {
    let points: [DVec3; 2] = [table.required("from")?, table.required("at")?];
    // A camera's `at` may be a mere step ahead of it, which tells little of the scene's size.
    let own = || Some(anchor::of(2, &|index| points[index])).filter(|anchor| anchor.length() > anchor::FAR);
    let anchor = table.optional("anchor")?.or_else(own).unwrap_or_default();
    table.check_now(check::vector("anchor", anchor.as_vec3()))?;
    let [from, at] = points.map(|point| (point - anchor).as_vec3());
    let default = Camera { anchor, ..Camera::look_at(from, at) };
    let camera = Camera {
        up: table.or("up", default.up)?,
        projection: table.choice("projection")?.unwrap_or_default(),
        fov: table.or("fov", default.fov)?,
        distortion: table.or("distortion", Terms::default())?.0,
        height: table.optional("height")?,
        aperture: table.or("aperture", default.aperture)?,
        focus: table.optional("focus")?,
        near: table.or("near", default.near)?,
        far: table.optional("far")?,
        shift: table.optional("shift")?.map_or(default.shift, |Pair(shift)| shift.into()),
        pixel_aspect: table.or("pixel_aspect", default.pixel_aspect)?,
        mirrored: table.or("mirrored", default.mirrored)?,
        ..default
    };
    let motion = table
        .value("motion", Form::Defined("camera-motion"))
        .map(|motion| camera_motion(Table::read(motion)?, &camera));
    let camera = Camera { motion: motion.transpose()?.unwrap_or_default(), ..camera };
    table.check(camera.validate()).map(|()| camera)
}

fn camera_motion(mut table: Table, camera: &Camera) -> Result<CameraMotion, Error> {
    let mut step = |key, first: DVec3| table.or(key, first).map(|last| (last - first).as_vec3());
    let [from, at] = camera.points();
    let (from, at, up) = (step("from", from)?, step("at", at)?, step("up", camera.up.as_dvec3())?);
    let fov = (table.or("fov", f64::from(camera.fov))? - f64::from(camera.fov)) as f32;
    table.finish().map(|()| CameraMotion { from, at, up, fov })
}

fn motion_text(camera: &Camera) -> String {
    let (CameraMotion { from, at, up, fov }, [first_from, first_at]) = (camera.motion, camera.points());
    let [from, at, up] = [(first_from, from), (first_at, at), (camera.up.as_dvec3(), up)]
        .map(|(first, step)| (first + step.as_dvec3()).to_array());
    format!(
        "motion = {{ from = {from:?}, at = {at:?}, up = {up:?}, fov = {:?} }}",
        f64::from(camera.fov) + f64::from(fov)
    )
}

/// A `[camera]` table that reads back as the same camera.
pub fn camera_text(camera: &Camera) -> String {
    // Adding zero turns -0 into 0. The debug form never writes an integer too long for TOML.
    let [from, at, up] = [camera.from, camera.at, camera.up].map(|vector| format!("{:?}", (vector + 0.0).to_array()));
    let is_anchored = camera.anchor != DVec3::ZERO;
    let [from, at] =
        if is_anchored { camera.points().map(|point| format!("{:?}", point.to_array())) } else { [from, at] };
    let lines = [
        Some(format!("[camera]\nfrom = {from}\nat = {at}\nup = {up}")),
        is_anchored.then(|| format!("anchor = {:?}", camera.anchor.to_array())),
        (camera.projection != Projection::Perspective).then(|| format!("projection = \"{}\"", camera.projection)),
        Some(camera.height.map_or(format!("fov = {:?}", camera.fov), |height| format!("height = {height:?}"))),
        (!camera.distortion.is_empty()).then(|| format!("distortion = {:?}", camera.distortion)),
        (camera.aperture > 0.0).then(|| format!("aperture = {:?}", camera.aperture)),
        camera.focus.map(|focus| format!("focus = {focus:?}")),
        (camera.near > 0.0).then(|| format!("near = {:?}", camera.near)),
        camera.far.map(|far| format!("far = {far:?}")),
        (camera.shift != glam::Vec2::ZERO).then(|| format!("shift = {:?}", camera.shift.to_array())),
        (camera.pixel_aspect != 1.0).then(|| format!("pixel_aspect = {:?}", camera.pixel_aspect)),
        camera.mirrored.then(|| "mirrored = true".to_owned()),
        camera.moves().then(|| motion_text(camera)),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}
