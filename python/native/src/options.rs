//! The keywords of a look, of settings and of limits.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use tsuya::{Budget, Clip, Figure, Limits, Look, Pass, Reason};

use crate::keys::{Keys, Maybe, choose, invalid};
use crate::work::{exception, failure};

fn duration(keys: &Keys, key: &str) -> PyResult<Option<Duration>> {
    Ok(keys.get::<f64>(key)?.map(|seconds| Duration::try_from_secs_f64(seconds.min(1e9)).unwrap_or_default()))
}

/// The deadline is in seconds from now.
fn limits(keys: &Keys) -> PyResult<Limits> {
    Ok(Limits::default()
        .maybe(duration(keys, "deadline")?, |limits, left| limits.with_deadline(Instant::now() + left))
        .maybe(keys.get("max_memory")?, Limits::with_max_memory))
}

pub fn threads(keys: &Keys) -> PyResult<usize> {
    match keys.get("threads")?.unwrap_or(0) {
        count @ 0..=4096 => Ok(count),
        _ => Err(invalid("threads", "is too large: give up to 4096")),
    }
}

pub fn clip(keys: &Keys) -> PyResult<Option<Clip>> {
    let clip = keys.get::<String>("clip")?.map(|text| text.parse()).transpose();
    clip.map_err(|error| invalid("clip", format!("can't be used: {error}")))
}

fn figure(keys: &Keys) -> PyResult<Figure> {
    let entries: Vec<(String, String)> = keys.get("figure")?.unwrap_or_default();
    entries.iter().try_fold(Figure::default(), |figure, (key, value)| {
        figure.with(key, value).map_err(|error| exception(Reason::Invalid, format!("`{key}` can't be used: {error}")))
    })
}

/// Along a side that is written like `85mm`.
#[pyfunction]
pub fn pixels(key: &str, length: &str, dpi: f32) -> PyResult<u32> {
    tsuya::Settings::pixels(length, dpi).map_err(|mend| invalid(key, format!("is {length:?}: {mend}")))
}

pub fn look(keys: &Keys) -> PyResult<Look> {
    let atom_types = keys.get::<String>("atom_types")?.map(|text| text.parse()).transpose();
    let atom_types = atom_types.map_err(|error| invalid("atom_types", format!("can't be used: {error}")))?;
    Ok(Look::default()
        .with_limits(limits(keys)?)
        .maybe(keys.get("size")?, |look, [width, height]: [u32; 2]| look.with_size(width, height))
        .maybe(keys.choice("method")?, Look::with_method)
        .maybe(keys.choice("quality")?, Look::with_quality)
        .maybe(keys.get("view")?, |look, [azimuth, elevation]: [f32; 2]| look.with_view(azimuth, elevation))
        .maybe(keys.get("zoom")?, Look::with_zoom)
        .maybe(keys.get("fov")?, Look::with_fov)
        .maybe(keys.get("distance")?, Look::with_distance)
        .maybe(keys.get("orthographic")?, Look::with_orthographic)
        .maybe(keys.get("all_around")?, Look::with_all_around)
        .maybe(keys.get::<String>("camera")?, Look::with_camera)
        .maybe(keys.choice("up")?, Look::with_up)
        .maybe(keys.get::<PathBuf>("environment")?, Look::with_environment)
        .maybe(keys.choice("lights")?, Look::with_lighting)
        .maybe(keys.choice("studio")?, Look::with_studio)
        .maybe(keys.get("wireframe")?, Look::with_wireframe)
        .maybe(keys.get("depth_cue")?, Look::with_depth_cue)
        .maybe(clip(keys)?, Look::with_clip)
        .maybe(keys.choice("material")?, Look::with_finish)
        .maybe(keys.get("color")?, Look::with_color)
        .maybe(keys.get("backdrop")?, Look::with_backdrop)
        .maybe(keys.get("transparent")?, Look::with_transparent)
        .maybe(keys.get("floor")?, Look::with_floor)
        .maybe(keys.get("occlusion")?, Look::with_occlusion)
        .maybe(keys.get("outlines")?, Look::with_outlines)
        .maybe(keys.get::<PathBuf>("root")?, Look::with_root)
        .maybe(keys.get("time")?, Look::with_time)
        .maybe(keys.get("shutter")?, Look::with_shutter)
        .maybe(keys.get::<String>("animation")?, Look::with_animation)
        .maybe(keys.get::<String>("variant")?, Look::with_variant)
        .maybe(keys.get("frame")?, Look::with_frame)
        .maybe(keys.get("normalize")?, Look::with_normalize)
        .maybe(keys.get("radius")?, Look::with_radius)
        .maybe(keys.get("smooth")?, Look::with_smooth)
        .maybe(keys.choice("style")?, Look::with_style)
        .with_figure(figure(keys)?)
        .maybe(keys.get::<PathBuf>("trajectory")?, Look::with_trajectory)
        .maybe(keys.get("dpi")?, Look::with_dpi)
        .maybe(keys.get("water")?, Look::with_water)
        .maybe(atom_types, Look::with_atom_types))
}

pub fn passes(names: &[String]) -> PyResult<Vec<Pass>> {
    names.iter().map(|name| choose("passes", name)).collect()
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Settings {
    pub inner: tsuya::Settings,
    pub budget: Budget,
    pub threads: usize,
}

impl Settings {
    pub fn new(base: tsuya::Settings, keys: &Keys) -> PyResult<Self> {
        use tsuya::Settings as Inner;
        let budget = Budget::default()
            .maybe(duration(keys, "time_limit")?, Budget::with_time_limit)
            .maybe(keys.get("noise")?, Budget::with_noise)
            .maybe(keys.get::<PathBuf>("checkpoint")?, Budget::with_checkpoint)
            .maybe(duration(keys, "checkpoint_every")?, Budget::with_checkpoint_every);
        let threads = threads(keys)?;
        let inner = passes(&keys.get::<Vec<String>>("passes")?.unwrap_or_default())?
            .into_iter()
            .fold(budget.apply(base), Inner::with_pass)
            .with_limits(limits(keys)?)
            .with_threads(threads)
            .maybe(keys.get("size")?, |settings, [width, height]: [u32; 2]| settings.with_size(width, height))
            .maybe(keys.choice("method")?, Inner::with_method)
            .maybe(keys.get("samples")?, Inner::with_samples)
            .maybe(keys.get("easy_samples")?, Inner::with_easy_samples)
            .maybe(keys.get("dpi")?, Inner::with_dpi)
            .maybe(keys.get("bit_depth")?, Inner::with_bit_depth)
            .maybe(keys.get("outline_width")?, Inner::with_outline_width)
            .maybe(keys.get("wireframe")?, Inner::with_wireframe)
            .maybe(keys.get("max_depth")?, Inner::with_max_depth)
            .maybe(keys.choice("filter")?, Inner::with_filter)
            .maybe(keys.get("exposure")?, Inner::with_exposure)
            .maybe(keys.choice("tone_mapping")?, Inner::with_tone_mapping)
            .maybe(keys.choice("transfer")?, Inner::with_transfer)
            .maybe(keys.choice("denoise")?, Inner::with_denoiser)
            .maybe(keys.get("clamp")?, Inner::with_clamp)
            .maybe(keys.get("terminator_fix")?, Inner::with_terminator_fix)
            .maybe(keys.get("guiding")?, Inner::with_guiding)
            .maybe(keys.get("caustics")?, Inner::with_caustics)
            .maybe(keys.get("alpha_threshold")?, Inner::with_alpha_threshold)
            .maybe(keys.get("shadows")?, Inner::with_shadows)
            .maybe(keys.get("occlusion")?, Inner::with_occlusion)
            .maybe(keys.get("outlines")?, Inner::with_outlines)
            .maybe(keys.choice("visibility")?, Inner::with_visibility)
            .maybe(keys.get("seed")?, Inner::with_seed)
            .maybe(keys.choice("device")?, Inner::with_device)
            .maybe(keys.choice("simd")?, Inner::with_simd);
        inner.validate().map_err(failure)?;
        Ok(Self { inner, budget, threads })
    }
}
