//! The views of one input: a single one, many cameras on one scene, or the frames of an animation.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use glam::Vec3;
use tsuya::{Look, Scene, Settings, Views};
use tsuya_formats::model::is_model;

use crate::arguments::within;
use crate::console::Failure;
use crate::look::finite;
use crate::naming::file_of_kind;
use crate::picture::Picture;

const MAX_VIEWS: u32 = 1_000_000;
/// An animation is framed by this many of its poses.
const FRAMED_POSES: usize = 24;

#[derive(Args)]
#[command(next_help_heading = "Data sets and animation")]
pub struct SeriesFlags {
    /// Renders N views around the vertical axis, as on a turntable
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(MAX_VIEWS)))]
    orbit: Option<u32>,

    /// Renders N views from all sides, placed by --seed
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(MAX_VIEWS)))]
    sphere: Option<u32>,

    /// The same from above
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(MAX_VIEWS)))]
    hemisphere: Option<u32>,

    /// Renders the views in a NeRF transforms.json
    #[arg(long, value_name = "FILE", group = "series")]
    pub cameras: Option<PathBuf>,

    /// Renders a model's animation from one time up to another, in seconds
    #[arg(long, value_name = "FROM,TO", group = "series", conflicts_with = "time", allow_hyphen_values = true, value_parser = range)]
    time_range: Option<[f32; 2]>,

    /// Frames a second, for --time-range and animated outputs
    #[arg(long, value_name = "N", default_value_t = 25.0, value_parser = |text: &str| within(text, 0.1, 240.0))]
    pub fps: f32,

    /// Writes the cameras as a NeRF transforms.json, with OpenCV's K, R and t
    #[arg(long, value_name = "FILE", value_parser = |text: &str| file_of_kind(text, "json"))]
    pub write_cameras: Option<PathBuf>,

    /// Writes the name of each number in the id pass, as JSON
    #[arg(long, value_name = "FILE", value_parser = |text: &str| file_of_kind(text, "json"))]
    pub write_ids: Option<PathBuf>,
}

fn range(text: &str) -> Result<[f32; 2], String> {
    let ends = text.split_once(',').and_then(|(from, to)| Some([finite(from).ok()?, finite(to).ok()?]));
    ends.filter(|[from, to]| from < to && to - from <= 3600.0)
        .ok_or_else(|| "write two rising times like 0,2.5, at most an hour apart".to_owned())
}

/// A scene, with what it is rendered from and by.
pub struct Set {
    pub scene: Scene,
    pub views: Views,
    pub settings: Settings,
}

impl SeriesFlags {
    fn around(&self) -> Option<u32> {
        self.orbit.or(self.sphere).or(self.hemisphere)
    }

    pub fn has_views(&self) -> bool {
        self.around().is_some() || self.cameras.is_some() || self.time_range.is_some()
    }

    /// Unless it takes reading a file to know.
    pub fn views_in_set(&self) -> Option<usize> {
        self.cameras.is_none().then(|| self.around().unwrap_or(1) as usize)
    }

    /// One for each scene that must be loaded. An animation's last moment is left out, so that it loops.
    pub fn looks(&self, input: &Path, picture: &Picture) -> Result<Vec<Look>, Failure> {
        let mut look = picture.look().with_all_around(self.around().is_some());
        if self.sphere.is_some() {
            look = look.with_floor(false);
        }
        let Some([from, to]) = self.time_range else { return Ok(vec![look]) };
        if !is_model(input) {
            return Err(Failure::File(tsuya_formats::printable(format!(
                "{} is not a model, so it has no animation for --time-range",
                input.display()
            ))));
        }
        let count = (((to - from) * self.fps).round() as usize).max(1);
        let at = |look: &Look, frame: usize| look.clone().with_time(from + frame as f32 / self.fps);
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        for frame in (0..count).step_by(count.div_ceil(FRAMED_POSES)).chain([count - 1]) {
            for [low, high] in Scene::load_with(input, &at(&look, frame))?.bounds().into_iter() {
                (min, max) = (min.min(low.into()), max.max(high.into()));
            }
        }
        tsuya::internal::frame_bounds(&mut look, [min, max]);
        Ok((0..count).map(|frame| at(&look, frame)).collect())
    }

    pub fn load(&self, input: &Path, look: &Look, picture: &Picture) -> Result<Set, Failure> {
        let mut scene = Scene::load_with(input, look)?;
        let (mut settings, camera) = (picture.settings(&scene), scene.camera());
        let views = match (self.orbit, self.sphere, self.hemisphere, &self.cameras) {
            (Some(count), ..) => Views::orbit(camera, count),
            (_, Some(count), ..) => Views::sphere(camera, count, picture.seed),
            (.., Some(count), _) => Views::hemisphere(camera, count, picture.seed),
            (.., Some(path)) => Views::load(path, &scene, settings.size())?,
            _ => [camera.clone()].into_iter().collect(),
        };
        if let Some([width, height]) = picture.common.size.or(views.size()) {
            settings = settings.with_size(width, height);
        }
        // The floor would leave the underside in the dark.
        let looks_up = |[low, _]: [[f32; 3]; 2]| views.cameras().iter().any(|camera| camera.position()[1] < low[1]);
        if self.cameras.is_some() && is_model(input) && scene.bounds().is_some_and(looks_up) {
            scene = Scene::load_with(input, &look.clone().with_floor(false))?;
        }
        Ok(Set { scene, views, settings })
    }
}
