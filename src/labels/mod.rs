//! What a data set says of each object in a picture.

mod bop;
mod centers;
mod coco;
mod flow;
mod groups;
mod mask;
mod silhouette;

use std::collections::HashMap;

pub use bop::Bop;
pub use coco::Coco;
pub use flow::Snapshot;
use glam::{DAffine3, DMat3, DMat4};
use groups::Thing;
use mask::Mask;
use silhouette::Silhouette;

use crate::{Camera, Error, ErrorKind, Image, Pass, Scene, Settings};

/// What one picture shows of one number of the `object` pass. [`Scene::labels`] makes them.
///
/// A mask has a value for each pixel, row by row from the top. A box is the left column, the top row, the width and the
/// height of a mask's pixels, if it has any.
#[derive(Clone, Debug)]
pub struct Label {
    number: u32,
    name: String,
    visible: Mask,
    amodal: Mask,
    pose: DAffine3,
}

impl Label {
    /// Its number in the `object` pass.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// As [`Scene::object_names`] has it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it is seen.
    pub fn mask(&self) -> Vec<bool> {
        self.visible.filled(false, true)
    }

    /// Where it would be seen if nothing else were there.
    pub fn amodal_mask(&self) -> Vec<bool> {
        self.amodal.filled(false, true)
    }

    /// The box around its mask.
    pub fn bounding_box(&self) -> Option<[u32; 4]> {
        self.visible.bounding_box()
    }

    /// The box around its amodal mask.
    pub fn amodal_box(&self) -> Option<[u32; 4]> {
        self.amodal.bounding_box()
    }

    /// The share of its amodal mask that is seen, or 0 if that is empty.
    pub fn visible_fraction(&self) -> f64 {
        self.visible.pixels.len() as f64 / self.amodal.pixels.len().max(1) as f64
    }

    /// By rows: from its own coordinates to the camera's, which are OpenCV's, with x right, y down and z forward. Any
    /// scale that the object was given is part of it.
    pub fn pose_in_camera(&self) -> [[f64; 4]; 4] {
        DMat4::from(self.pose).transpose().to_cols_array_2d()
    }
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, crate::printable(problem))
}

fn plane(image: &Image, pass: Pass) -> Result<&[f32], Error> {
    image.channel(pass.channels()[0]).ok_or_else(|| invalid(format!("labels need an image with the `{pass}` pass")))
}

/// From the scene's coordinates to OpenCV's.
fn to_camera(Camera(camera): &Camera) -> DAffine3 {
    let [right, down, forward] = camera.axes();
    DAffine3::from_mat3(DMat3::from_cols(right, down, forward).transpose())
        * DAffine3::from_translation(-camera.points()[0])
}

/// Labels some of the things in one picture.
struct Labeller<'a> {
    camera: Camera,
    settings: &'a Settings,
    /// By number.
    masks: HashMap<u32, Mask>,
}

impl<'a> Labeller<'a> {
    fn new(scene: &Scene, camera: &Camera, settings: &'a Settings, image: &Image) -> Result<Self, Error> {
        let camera = Camera(camera.0.anchored_at(scene.inner.anchor));
        camera.validate().and(settings.validate()).and(scene.inner.validate().map_err(Error::invalid))?;
        if image.size() != settings.size() {
            return Err(invalid("the image was rendered with other settings: its size differs"));
        }
        Ok(Self { camera, settings, masks: Mask::by_number(plane(image, Pass::Object)?, image.size()) })
    }

    /// With what lies `beyond` the image, if that is asked for.
    fn label(&mut self, thing: &Thing, beyond: bool) -> Result<(Label, Silhouette), Error> {
        let visible = self.masks.remove(&thing.number).unwrap_or_else(|| Mask::empty(self.settings.size()));
        let silhouette = Silhouette::new(thing.parts, &self.camera, self.settings, beyond)?;
        // The two are traced apart, and may round otherwise at an edge.
        let amodal = visible.with(&silhouette.within);
        let pose = to_camera(&self.camera) * thing.pose;
        Ok((Label { number: thing.number, name: thing.name.to_owned(), visible, amodal, pose }, silhouette))
    }
}

impl Scene {
    /// A label for each number in [`Scene::object_names`], seen or not. `image` is the scene's picture from `camera` with
    /// these `settings`, and needs [`Pass::Object`].
    ///
    /// Each object is traced once more on its own, over only the pixels that it may cover, on rayon's current pool.
    ///
    /// ```
    /// use tsuya::{Camera, Material, Pass, Renderer, Scene, Settings, Shape};
    ///
    /// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]));
    /// scene.add(Shape::sphere([0.0; 3], 1.0), Material::diffuse(0.5));
    /// scene.add(Shape::cuboid([0.0, -2.0, 1.0], [2.0, 2.0, 2.0]), Material::diffuse(0.5));
    /// let settings = Settings::default().with_size(64, 64).with_samples(1).with_pass(Pass::Object);
    /// let image = Renderer::new(&scene, &settings)?.render(scene.camera())?;
    ///
    /// let ball = &scene.labels(scene.camera(), &settings, &image)?[0];
    /// assert_eq!((ball.visible_fraction(), ball.pose_in_camera()[2][3]), (0.5, 5.0));
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn labels(&self, camera: &Camera, settings: &Settings, image: &Image) -> Result<Vec<Label>, Error> {
        let mut labeller = Labeller::new(self, camera, settings, image)?;
        self.things().iter().map(|thing| Ok(labeller.label(thing, false)?.0)).collect()
    }
}
