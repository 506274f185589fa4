//! One scene of a data set in the format of the Benchmark for 6D Object Pose Estimation.

use glam::{DAffine3, DMat3, IVec2};
use serde_json::{Value, json};
use tsuya_film::pass_file::mask_png;
use tsuya_scene::{Projection, check};

use super::groups::{Categories, Thing};
use super::mask::Mask;
use super::silhouette::Silhouette;
use super::{Label, Labeller, invalid, plane, to_camera};
use crate::image::unencodable;
use crate::{Camera, Error, Format, Image, Pass, Scene, Settings};

const TABLES: [&str; 3] = ["scene_camera.json", "scene_gt.json", "scene_gt_info.json"];

/// Makes the files of one scene's folder in a BOP data set. Each comes as its path within that folder, and its bytes.
///
/// Where no thing has a [category](Scene::set_category), all but planes are annotated, and each name is a category.
#[derive(Clone, Debug)]
pub struct Bop {
    millimeters: f64,
    categories: Categories,
    /// For each picture, its entry in each of the tables.
    entries: Vec<[String; 3]>,
}

/// The rotation by rows. `None` unless it only turns and scales evenly.
fn rotation(pose: DAffine3) -> Option<[f64; 9]> {
    let turn = pose.matrix3 / pose.matrix3.determinant().abs().cbrt();
    let is_rigid = turn.determinant() > 0.0 && (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, 1e-3);
    is_rigid.then(|| turn.transpose().to_cols_array().map(|entry| entry + 0.0))
}

/// bop_toolkit measures a box between the centres of its outer pixels.
fn bounding_box(mask: &Mask, others: Option<[IVec2; 2]>) -> [i32; 4] {
    let points = || mask.points().map(|point| point.as_ivec2()).chain(others.into_iter().flatten());
    let corners = points().reduce(IVec2::min).zip(points().reduce(IVec2::max));
    corners.map_or([-1; 4], |(low, high)| [low.x, low.y, high.x - low.x, high.y - low.y])
}

fn info(Label { visible, amodal, .. }: &Label, silhouette: &Silhouette, has_depth: impl Fn(u32) -> bool) -> Value {
    let (seen, all) = (visible.pixels.len(), amodal.pixels.len() + silhouette.beyond);
    json!({
        "bbox_obj": if seen > 0 { bounding_box(amodal, silhouette.corners) } else { [-1; 4] },
        "bbox_visib": bounding_box(visible, None),
        "px_count_all": all,
        "px_count_valid": amodal.pixels.iter().filter(|&&pixel| has_depth(pixel)).count(),
        "px_count_visib": seen,
        "visib_fract": seen as f64 / all.max(1) as f64,
    })
}

impl Bop {
    /// With no pictures yet. A unit of the scene is so many `millimeters`: 1000 for a scene in metres.
    pub fn new(millimeters: f32) -> Self {
        Self { millimeters: millimeters.into(), categories: Categories::default(), entries: Vec::new() }
    }

    /// Fails if the format can't hold this camera or the poses of the scene's objects, as [`Bop::push`] would.
    pub fn check(&self, scene: &Scene, camera: &Camera) -> Result<(), Error> {
        check::positive("millimeters", self.millimeters as f32).map_err(Error::invalid)?;
        camera.validate()?;
        if camera.0.projection != Projection::Perspective || camera.0.bends_lines() || camera.0.mirrored {
            return Err(invalid("BOP knows only a perspective camera that neither distorts nor mirrors"));
        }
        let things = Categories::default().annotated(scene);
        things.iter().find(|(_, thing)| rotation(thing.pose).is_none()).map_or(Ok(()), |(_, Thing { number, name, .. })| {
            Err(invalid(format!(
                "object {number} ({name}) is stretched or mirrored, which a pose in BOP can't say: scale it evenly, or give \
                 a `category` only to the others"
            )))
        })
    }

    /// Adds a picture of `scene`, which needs [`Pass::Object`] and [`Pass::Z`]. It hands `write` the picture's files, in
    /// the folders `rgb`, `depth`, `mask` and `mask_visib`. Pictures count from 0.
    pub fn push<E: From<Error>>(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        image: &Image,
        mut write: impl FnMut(&str, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut labeller = Labeller::new(scene, camera, settings, image)?;
        self.check(scene, camera)?;
        let (things, depths, name) =
            (self.categories.annotated(scene), plane(image, Pass::Z)?, format!("{:06}", self.entries.len()));
        let seen = things.iter().filter_map(|(_, thing)| labeller.masks.get(&thing.number));
        let farthest = seen.flat_map(|mask| &mask.pixels).map(|&pixel| depths[pixel as usize]).fold(0.0, f32::max);
        // In millimetres: a tenth, unless 16 bits would then not reach twice as far as the objects.
        let step = 10_f64.powf((2.0 * f64::from(farthest) * self.millimeters / 65_535.0).log10().ceil().max(-1.0));
        let depth_scale = (self.millimeters / step) as f32;
        write(&format!("rgb/{name}.png"), &image.encode(Format::Png)?)?;
        write(&format!("depth/{name}.png"), &image.encode_pass(Pass::Z, Format::Png, depth_scale)?)?;

        let (mut poses, mut infos) = (Vec::new(), Vec::new());
        for (index, (category, thing)) in things.iter().enumerate() {
            let (label, silhouette) = labeller.label(thing, true)?;
            for (folder, mask) in [("mask", &label.amodal), ("mask_visib", &label.visible)] {
                let file = mask_png(&mask.filled(0, 255), mask.size).map_err(unencodable)?;
                write(&format!("{folder}/{name}_{index:06}.png"), &file)?;
            }
            let shift = self.translation(label.pose);
            poses.push(json!({ "cam_R_m2c": rotation(label.pose), "cam_t_m2c": shift, "obj_id": category }));
            infos.push(info(&label, &silhouette, |pixel| depths[pixel as usize] * depth_scale < 65_535.5));
        }
        let lens = self.camera(scene, camera, image.size(), step);
        self.entries.push([lens, poses.into(), infos.into()].map(|entry| entry.to_string()));
        Ok(())
    }

    fn translation(&self, pose: DAffine3) -> [f64; 3] {
        (pose.translation * self.millimeters + 0.0).into()
    }

    fn camera(&self, scene: &Scene, camera: &Camera, [width, height]: [u32; 2], depth_step: f64) -> Value {
        // OpenCV has the centres of pixels at whole numbers.
        let (focal, center) = (camera.0.pixel_size(height).recip(), camera.0.principal(width, height) - 0.5);
        let pose = to_camera(camera) * DAffine3::from_mat3(scene.upright.as_dmat3());
        json!({
            "cam_K": [focal.x, 0.0, center.x, 0.0, focal.y, center.y, 0.0, 0.0, 1.0],
            "cam_R_w2c": rotation(pose),
            "cam_t_w2c": self.translation(pose),
            "depth_scale": depth_step,
        })
    }

    /// The names and the texts of `scene_camera.json`, `scene_gt.json` and `scene_gt_info.json`, for the pictures so far.
    pub fn tables(&self) -> [(&'static str, String); 3] {
        std::array::from_fn(|table| {
            let lines = self.entries.iter().enumerate().map(|(id, entries)| format!("  \"{id}\": {}", entries[table]));
            (TABLES[table], format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n")))
        })
    }
}
