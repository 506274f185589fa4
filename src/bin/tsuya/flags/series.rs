//! The flags that ask for many views.

use std::path::PathBuf;

use clap::{Args, value_parser};
use tsuya::{Camera, CameraFormat, Scene, Series, Views};

use super::values::{finite, named, within};
use crate::naming::file_of_kind;

#[derive(Args)]
#[command(next_help_heading = "Data sets and animation")]
pub struct SeriesFlags {
    /// Renders N views around the vertical axis, as on a turntable
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(Series::MAX_VIEWS)))]
    orbit: Option<u32>,

    /// Renders N views from all sides, placed by --seed
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(Series::MAX_VIEWS)))]
    sphere: Option<u32>,

    /// The same from above
    #[arg(long, value_name = "N", group = "series", value_parser = value_parser!(u32).range(1..=i64::from(Series::MAX_VIEWS)))]
    hemisphere: Option<u32>,

    /// Renders the views in a NeRF transforms.json, or in the folder of COLMAP's sparse model
    #[arg(long, value_name = "FILE", group = "series")]
    pub cameras: Option<PathBuf>,

    /// Renders a model's animation from one time up to another, in seconds
    #[arg(long, value_name = "FROM,TO", group = "series", conflicts_with = "time", allow_hyphen_values = true, value_parser = range)]
    time_range: Option<[f32; 2]>,

    /// Renders a molecule's frames from one to another, like 1:500:10. They count from 1, and any part may be left out
    #[arg(long, value_name = "FROM:TO:STEP", group = "series", conflicts_with = "frame", value_parser = frames)]
    frames: Option<Series>,

    /// Puts all the views in one picture, each of the size that is given. With no others, they are the front, the right,
    /// the top and three quarters
    #[arg(long, conflicts_with_all = ["write_cameras", "write_bop", "write_coco"])]
    pub sheet: bool,

    /// Frames a second, for --time-range and movies
    #[arg(long, value_name = "N", default_value_t = 25.0, value_parser = |text: &str| within(text, 0.1, 240.0))]
    pub fps: f32,

    /// Writes the cameras as a NeRF transforms.json, with OpenCV's K, R and t
    #[arg(long, value_name = "FILE", value_parser = |text: &str| file_of_kind(text, "json"))]
    pub write_cameras: Option<PathBuf>,

    /// Whose loader to write them for: `nerf` also suits Gaussian splatting
    #[arg(long, value_name = "FORMAT", default_value = "tsuya", requires = "write_cameras", value_parser = named::<CameraFormat>())]
    pub camera_format: CameraFormat,

    /// Writes the name of each number in the id pass, as JSON
    #[arg(long, value_name = "FILE", value_parser = |text: &str| file_of_kind(text, "json"))]
    pub write_ids: Option<PathBuf>,

    /// Writes the views as one scene of a BOP data set: pictures, depth, masks, poses and cameras
    #[arg(long, value_name = "FOLDER")]
    pub write_bop: Option<PathBuf>,

    /// The millimetres in a unit of the scene, for BOP
    #[arg(long, value_name = "N", default_value_t = 1000.0, requires = "write_bop", value_parser = |text: &str| within(text, 1e-9, 1e12))]
    pub millimeters: f32,

    /// Writes the mask and the box of each object in each view, as COCO's JSON
    #[arg(long, value_name = "FILE", value_parser = |text: &str| file_of_kind(text, "json"))]
    pub write_coco: Option<PathBuf>,
}

fn range(text: &str) -> Result<[f32; 2], String> {
    let ends = text.split_once(',').and_then(|(from, to)| Some([finite(from).ok()?, finite(to).ok()?]));
    ends.filter(|[from, to]| from < to && to - from <= 3600.0)
        .ok_or_else(|| "write two rising times like 0,2.5, at most an hour apart".to_owned())
}

fn frames(text: &str) -> Result<Series, String> {
    let mend = || "write it like 1:500:10, 20:80 or ::5, counting from 1, or `all`".to_owned();
    let number = |word: &str| {
        if ["", "all"].contains(&word) { Some(None) } else { word.parse().ok().filter(|&own: &u32| own > 0).map(Some) }
    };
    let (first, last, step) =
        match text.split(':').map(str::trim).map(number).collect::<Option<Vec<_>>>().ok_or_else(mend)?[..] {
            [only] => (only, only, None),
            [first, last] => (first, last, None),
            [first, last, step] => (first, last, step),
            _ => return Err(mend()),
        };
    (last.is_none() || first <= last)
        .then(|| Series::frames(first.unwrap_or(1), last, step.unwrap_or(1)))
        .ok_or_else(mend)
}

impl SeriesFlags {
    /// Whether there is only one view, so that names need no `{view}`.
    pub fn is_single(&self) -> Result<bool, tsuya::Error> {
        let Some(file) = &self.cameras else { return Ok(self.series(0).unwrap_or_default().count() == Some(1)) };
        let empty = Scene::new(Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]));
        Ok(Views::load(file, &empty, empty.settings().size())?.cameras().len() == 1)
    }

    /// `None` for a single picture.
    pub fn series(&self, seed: u64) -> Option<Series> {
        (self.orbit.map(Series::orbit))
            .or(self.sphere.map(|count| Series::sphere(count, seed)))
            .or(self.hemisphere.map(|count| Series::hemisphere(count, seed)))
            .or(self.cameras.as_ref().map(Series::cameras))
            .or(self.frames.clone())
            .or(self.time_range.map(|[from, to]| Series::animation(from, to, self.fps)))
    }
}
