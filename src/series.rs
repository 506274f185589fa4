//! The views of one input: a single one, many cameras on one scene, or the frames of an animation.

use std::path::{Path, PathBuf};

use tsuya_formats::model::Span;
use tsuya_scene::check;

use crate::movie::check_fps;
use crate::{Axis, Camera, Error, ErrorKind, FileKind, Look, Scene, Views, printable};

/// Which views of a file to render. It loads a model so that all of them suit it: framed from every side, over the whole
/// of an animation, and with no floor if a camera looks from below. By default it is the scene's own single view.
///
/// ```no_run
/// # use tsuya::{Look, Movie, Renderer, Series};
/// let (mut scene, views) = Series::animation(0.0, 1.2, 25.0).load("fox.glb", &Look::default())?;
/// let (mut renderer, mut movie) = (Renderer::new(&scene, scene.settings())?, Movie::new("fox.gif", 25.0)?);
/// for (view, camera) in views.cameras().iter().enumerate() {
///     views.pose(view, &mut scene, &mut renderer)?;
///     movie.push(&renderer.render(camera)?)?;
/// }
/// movie.finish()?;
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Series(Kind);

#[derive(Clone, Debug, Default)]
enum Kind {
    #[default]
    Still,
    Orbit {
        count: u32,
    },
    Sphere {
        count: u32,
        seed: u64,
    },
    Hemisphere {
        count: u32,
        seed: u64,
    },
    Angles(Vec<[f32; 2]>),
    Cameras(PathBuf),
    Frames(Span),
    Animation {
        from: f32,
        to: f32,
        fps: f32,
    },
}

impl Series {
    /// The most views that may be asked for.
    pub const MAX_VIEWS: u32 = 1_000_000;

    /// Around the vertical axis, as [`Views::orbit`] places them.
    pub fn orbit(count: u32) -> Self {
        Self(Kind::Orbit { count })
    }

    /// From all sides, as [`Views::sphere`] places them.
    pub fn sphere(count: u32, seed: u64) -> Self {
        Self(Kind::Sphere { count, seed })
    }

    /// From above, as [`Views::hemisphere`] places them.
    pub fn hemisphere(count: u32, seed: u64) -> Self {
        Self(Kind::Hemisphere { count, seed })
    }

    /// From each of these sides, as [`Look::with_view`] takes them, and all from one distance.
    pub fn angles(angles: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self(Kind::Angles(angles.into_iter().collect()))
    }

    /// Those in a file that [`Views::load`] reads.
    pub fn cameras(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Cameras(path.into()))
    }

    /// A model's animation between two times in seconds, at `fps` frames a second. The last moment is left out, so that
    /// it loops.
    pub fn animation(from: f32, to: f32, fps: f32) -> Self {
        Self(Kind::Animation { from, to, fps })
    }

    /// Every `step`th of a molecule's frames, from the `first` up to the `last` or else to its end. They count from 1. One camera
    /// and one range of colours suit them all.
    pub fn frames(first: u32, last: Option<u32>, step: u32) -> Self {
        Self(Kind::Frames(Span { first, last, step }))
    }

    /// How many views it has, unless it takes reading a file to know.
    pub fn count(&self) -> Option<usize> {
        match self.0 {
            Kind::Still => Some(1),
            Kind::Orbit { count } | Kind::Sphere { count, .. } | Kind::Hemisphere { count, .. } => Some(count as usize),
            Kind::Angles(ref angles) => Some(angles.len()),
            Kind::Cameras(_) | Kind::Frames(_) => None,
            Kind::Animation { from, to, fps } => Some((((to - from) * fps).round() as usize).max(1)),
        }
    }

    /// Reads a file as [`Scene::load_with`] does, and gives its views. The scene's settings have the size of the look,
    /// or else that of the cameras' file, or else their own.
    pub fn load(&self, path: impl AsRef<Path>, look: &Look) -> Result<(Scene, Views), Error> {
        let path = path.as_ref();
        self.load_by(path, &|look| Scene::read(path, look), look)
    }

    /// The same from the bytes of a file, as [`Scene::load_bytes`] reads them.
    pub fn load_bytes(&self, name: impl AsRef<Path>, bytes: &[u8], look: &Look) -> Result<(Scene, Views), Error> {
        let name = name.as_ref();
        self.load_by(name, &|look| Scene::read_bytes(name, bytes.to_vec(), look), look)
    }

    fn load_by(&self, path: &Path, read: Loader, look: &Look) -> Result<(Scene, Views), Error> {
        // What a series adds to the look is for models alone.
        let load = &|staged: &Look| read(staged)?.restyled(path, look);
        let count = self.count().unwrap_or(1);
        check::within("views", count, 1..=Self::MAX_VIEWS as usize).map_err(Error::invalid)?;
        let around = look.clone().with_all_around(true);
        let viewed =
            |look: &Look, views: &dyn Fn(&Camera) -> Views| load(look).map(|scene| (views(scene.camera()), scene));
        let (views, mut scene) = match self.0 {
            Kind::Still => viewed(look, &|camera| Views::from_iter([camera.clone()])),
            Kind::Orbit { count } => viewed(&around, &|camera| Views::orbit(camera, count)),
            Kind::Sphere { count, seed } => {
                viewed(&around.with_floor(false), &|camera| Views::sphere(camera, count, seed))
            }
            Kind::Hemisphere { count, seed } => viewed(&around, &|camera| Views::hemisphere(camera, count, seed)),
            Kind::Angles(ref angles) => from_angles(path, read, look, angles),
            Kind::Cameras(ref cameras) => from_cameras(load, look, cameras),
            Kind::Frames(span) => of_frames(path, load, look, span),
            Kind::Animation { from, to, fps } => {
                check::number("from", from).and(check::number("to", to)).map_err(Error::invalid)?;
                check::require(from < to, "to", "is not after `from`", "give two rising times")
                    .map_err(Error::invalid)?;
                check_fps(fps)?;
                animated(path, load, look, (0..count).map(|frame| from + frame as f32 / fps).collect())
            }
        }?;
        if let Some([width, height]) = look.0.look.size.or(views.size()) {
            scene.settings = scene.settings.with_size(width, height);
        }
        Ok((scene, views))
    }
}

type Loader<'a> = &'a dyn Fn(&Look) -> Result<Scene, Error>;

fn is_model(scene: &Scene) -> bool {
    scene.file_kind() == Some(FileKind::Model)
}

fn from_angles(path: &Path, read: Loader, look: &Look, angles: &[[f32; 2]]) -> Result<(Views, Scene), Error> {
    angles.iter().flatten().try_for_each(|&angle| check::number("angles", angle)).map_err(Error::invalid)?;
    let first = look.clone().with_view(angles[0][0], angles[0][1]);
    let looks_up = angles.iter().any(|[_, elevation]| elevation.to_radians().sin() < -1e-6);
    let scene = read(&first.clone().with_all_around(true).with_floor(!look.0.look.no_floor && !looks_up))?;
    let up = if is_model(&scene) { Axis::Y } else { look.0.look.up.unwrap_or(Axis::nearest(scene.camera.0.up)) };
    let scene = scene.restyled(path, &first)?;
    Ok((angles.iter().map(|&angles| Camera(tsuya_look::aimed(&scene.camera.0, angles, up))).collect(), scene))
}

fn from_cameras(load: Loader, look: &Look, cameras: &Path) -> Result<(Views, Scene), Error> {
    let mut scene = load(look)?;
    let views = Views::load(cameras, &scene, look.0.look.size.unwrap_or(scene.settings().size()))?;
    // The floor would leave the underside in the dark.
    let looks_up = |[low, _]: [[f64; 3]; 2]| views.cameras().iter().any(|camera| camera.position_f64()[1] < low[1]);
    if is_model(&scene) && scene.bounds_f64().is_some_and(looks_up) {
        scene = load(&look.clone().with_floor(false))?;
    }
    Ok((views, scene))
}

fn animated(path: &Path, load: Loader, look: &Look, times: Vec<f32>) -> Result<(Views, Scene), Error> {
    let scene = load(&look.clone().with_time(times[0]).with_framed_times(times.iter().copied()))?;
    if !is_model(&scene) {
        let message = format!("{} is not a model, so it has no animation for --time-range", path.display());
        return Err(Error::new(ErrorKind::Input, printable(message)).because(crate::Reason::Invalid));
    }
    // A camera in the file may move with the animation.
    let mut moving = (!scene.camera_names.is_empty()).then(|| scene.clone());
    let camera = |&time: &f32| match &mut moving {
        Some(posed) => posed.set_time(time).map(|()| posed.camera().clone()),
        None => Ok(scene.camera().clone()),
    };
    let mut views: Views = times.iter().map(camera).collect::<Result<_, _>>()?;
    views.times = times;
    Ok((views, scene))
}

fn of_frames(path: &Path, load: Loader, look: &Look, span: Span) -> Result<(Views, Scene), Error> {
    let is_valid = span.first >= 1 && span.step >= 1 && span.last.is_none_or(|last| last >= span.first);
    check::require(is_valid, "frames", "hold none", "count from 1, upward, in steps of 1 or more")
        .map_err(Error::invalid)?;
    let mut look = look.clone();
    look.0.model.frames = Some(span);
    let scene = load(&look)?;
    if scene.frames.is_empty() {
        let message = format!("{} is not a molecule, so it has no frames to show in turn", path.display());
        return Err(Error::new(ErrorKind::Input, printable(message)).because(crate::Reason::Invalid));
    }
    check::within("views", scene.frames.len(), 1..=Series::MAX_VIEWS as usize).map_err(Error::invalid)?;
    let mut views: Views = scene.frames.iter().map(|_| scene.camera().clone()).collect();
    views.frames.clone_from(&scene.frames);
    Ok((views, scene))
}
