//! A model in the default look, as a scene or as the text of a scene file. `tests.rs` holds the two equal.

mod animated;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;
use std::sync::Arc;

pub use animated::Animated;
use glam::{DAffine3, Vec3};
use tsuya_look::{Look, ModelCamera, Stage, Subject};
use tsuya_scene::check;

use crate::input::Input;
use crate::model::{self, Model, Moment, choose};
use crate::{Error, Loaded, Reason, Request, parallel, printable};

/// A motion is framed by this many of its poses, and its last.
const FRAMED_POSES: usize = 24;

fn unusable(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::in_file(path, format!("can't be shown: {problem}")).because(Reason::Invalid)
}

/// The one of a model's cameras that is looked through.
fn own_camera<'a>(model: &'a Model, request: &Request) -> Result<Option<&'a ModelCamera>, String> {
    let Some(name) = &request.camera else {
        return Ok(model.cameras.first().filter(|_| !request.look.has_view() && !model.has_idle_cameras));
    };
    Ok(Some(&model.cameras[choose(name, model.cameras.iter().map(|camera| &*camera.name), "camera")?]))
}

fn subject<'a>(model: &'a Model, camera: Option<&'a ModelCamera>) -> Subject<'a> {
    Subject { scene: &model.scene, camera, upright: model.upright, has_no_up: model.has_no_up }
}

fn read(input: Input, request: &Request) -> Result<Model, Error> {
    let mut times = request.model.time.iter().chain(&request.framed_times);
    times.try_for_each(|&time| check::number("time", time)).map_err(|invalid| unusable(&input.path, invalid))?;
    check::non_negative("shutter", request.model.shutter.unwrap_or(0.0))
        .map_err(|invalid| unusable(&input.path, invalid))?;
    model::read(input, &model::Options { keeps_animation: true, ..request.model.clone() })
}

/// The box around a model at all the times that are to be framed, if there are any.
fn motion_bounds(model: &Model, Request { look, framed_times, .. }: &Request) -> Result<Option<[Vec3; 2]>, Error> {
    let Some(last) = framed_times.last() else { return Ok(None) };
    let Some(mut rig) = model.rig.clone() else { return Ok(subject(model, None).bounds(look)) };
    let mut boxes = Vec::new();
    for &time in framed_times.iter().step_by(framed_times.len().div_ceil(FRAMED_POSES)).chain([last]) {
        boxes.extend(subject(rig.pose(Moment::Time(time))?.as_ref().unwrap_or(model), None).bounds(look));
    }
    Ok(boxes.into_iter().reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]))
}

fn stage(path: &Path, model: &Model, request: &Request) -> Result<Stage, Error> {
    let look = Look { bounds: motion_bounds(model, request)?, ..request.look.clone() };
    own_camera(model, request)
        .and_then(|camera| Stage::new(&subject(model, camera), &look))
        .map_err(|problem| unusable(path, problem))
}

pub(crate) fn load(input: Input, request: &Request) -> Result<Loaded, Error> {
    let (path, own) = (&input.path.clone(), input.file.clone());
    let (model, environment) = parallel::join(
        || read(input, request),
        || request.look.environment.as_deref().map(|image| Ok(Arc::new(crate::load_picture(image)?.image))),
    );
    let (model, environment) = (model?, environment.transpose()?);
    let stage = stage(path, &model, request)?;
    let Model { mut scene, cameras, mut warnings, notes, files, rig, has_no_up, frames, .. } = model;
    warnings.extend(stage.warnings.iter().map(|remark| printable(format!("{}: {remark}", path.display()))));
    stage.apply(&mut scene, environment);
    // A node with nothing to draw has a name but no object, and the next object that is added may get its id.
    scene.names.retain(|id, _| scene.objects.binary_search_by_key(id, |object| object.id).is_ok());
    let (ids, name) = ([1, scene.next_id() - 1], path.file_stem().unwrap_or_default().to_string_lossy());
    scene.group(ids, name.into(), None, DAffine3::from_mat3(stage.upright.as_dmat3()));
    // Only a turn by an odd angle can take a valid model out of range.
    let checked = if has_no_up { scene.validate() } else { scene.background.validate() };
    checked.and(stage.settings.validate()).map_err(|invalid| unusable(path, invalid))?;
    let others = files.into_iter().filter(|file| Some(file) != own.as_ref()).chain(request.look.environment.clone());
    Ok(Loaded {
        scene,
        camera: stage.camera.clone(),
        settings: stage.settings.clone(),
        warnings,
        notes,
        files: own.iter().cloned().chain(others).collect(),
        upright: stage.upright,
        camera_names: cameras.into_iter().map(|camera| camera.name).collect(),
        animated: rig.map(|rig| Box::new(Animated::new(rig, request, stage))),
        frames,
        is_model: true,
    })
}

/// The text of a scene file that will lie in `folder`.
pub fn scene_file(path: &Path, request: &Request, folder: &Path) -> Result<String, Error> {
    let name = |file: &Path| {
        let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        // A link keeps its own name, which says what format it is.
        let whole = file
            .file_name()
            .zip(file.parent().and_then(real))
            .map_or_else(|| real(file), |(name, parent)| Some(parent.join(name)));
        let relative =
            whole.zip(real(folder)).and_then(|(whole, folder)| pathdiff::diff_paths(&whole, folder).or(Some(whole)));
        let text = relative
            .as_deref()
            .map(dunce::simplified)
            .unwrap_or(file)
            .to_str()
            .filter(|text| !text.contains(char::is_control) && (cfg!(windows) || !text.contains('\\')));
        text.map(|text| if text.is_empty() { ".".to_owned() } else { text.replace('\\', "/") })
            .ok_or_else(|| Error::in_file(file, "has a name that a scene file can't hold: rename it"))
    };
    let model = read(Input::open(path, &request.model.limits)?, request)?;
    let files = text::Files {
        model: name(path)?,
        root: request.model.root.as_deref().map(name).transpose()?,
        trajectory: request.model.trajectory.as_deref().map(name).transpose()?,
        environment: request.look.environment.as_deref().map(name).transpose()?,
    };
    Ok(text::write(&stage(path, &model, request)?, &files, &request.model, !model.scene.lights.is_empty()))
}
