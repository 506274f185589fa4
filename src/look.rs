//! How a model or molecule file is shown.

use std::path::{Path, PathBuf};

use crate::{Axis, Coloring, Error, ErrorKind, Finish, Lighting, Method, Quality, Style};

/// Supplies whatever a model's file lacks: a camera, light, a backdrop and a material.
///
/// By default it is a denoised three-quarter view of 1024x1024 in a neutral studio. Give it to
/// [`Scene::load_with`](crate::Scene::load_with).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Look(pub(crate) tsuya_formats::look::Look);

impl Look {
    /// Sets the size in pixels that the model is framed for.
    pub fn with_size(mut self, width: u32, height: u32) -> Self {
        self.0.size = Some([width, height]);
        self
    }

    /// With [`Method::Phong`] it is an instant figure with no noise.
    pub fn with_method(mut self, method: Method) -> Self {
        self.0.method = method;
        self
    }

    /// Sets how much time to spend.
    pub fn with_quality(mut self, quality: Quality) -> Self {
        self.0.quality = quality;
        self
    }

    /// Looks from `azimuth` degrees to the right of the front, and `elevation` degrees above it.
    pub fn with_view(mut self, azimuth: f32, elevation: f32) -> Self {
        self.0.angles = Some([azimuth, elevation]);
        self
    }

    /// Magnifies the view. At 1 the model just fits.
    pub fn with_zoom(mut self, zoom: f32) -> Self {
        self.0.zoom = Some(zoom);
        self
    }

    /// Whether the rays are parallel.
    pub fn with_orthographic(mut self, orthographic: bool) -> Self {
        self.0.orthographic = orthographic;
        self
    }

    /// Whether it must fit the frame from every side, as for [`Views`](crate::Views).
    pub fn with_all_around(mut self, all_around: bool) -> Self {
        self.0.all_around = all_around;
        self
    }

    /// Chooses one of the file's cameras by its name, or its number from 1. Unless a view is set, the first is used.
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.0.camera = Some(camera.into());
        self
    }

    /// Says which of the model's axes is up, which is otherwise the usual one for its format.
    pub fn with_up(mut self, up: Axis) -> Self {
        self.0.up = Some(up);
        self
    }

    /// Lights it with an equirectangular image in place of the studio.
    pub fn with_environment(mut self, image: impl Into<PathBuf>) -> Self {
        self.0.environment = Some(image.into());
        self
    }

    /// Chooses between the studio's light, the file's, and both.
    pub fn with_lighting(mut self, lighting: Lighting) -> Self {
        self.0.lighting = lighting;
        self
    }

    /// Replaces all its materials.
    pub fn with_finish(mut self, finish: Finish) -> Self {
        self.0.finish = Some(finish);
        self
    }

    /// Replaces all its materials with the finish, or with plastic, in this colour.
    pub fn with_color(mut self, color: [f32; 3]) -> Self {
        self.0.color = Some(color.into());
        self
    }

    /// Sets the colour behind it.
    pub fn with_backdrop(mut self, color: [f32; 3]) -> Self {
        self.0.backdrop = Some(color.into());
        self
    }

    /// Whether there is nothing behind it but its shadow, which is kept in alpha.
    pub fn with_transparent(mut self, transparent: bool) -> Self {
        self.0.transparent = transparent;
        self
    }

    /// Whether it stands on a floor that takes its shadow, as it does by default.
    pub fn with_floor(mut self, floor: bool) -> Self {
        self.0.no_floor = !floor;
        self
    }

    /// Whether the ray caster darkens its hollows.
    pub fn with_occlusion(mut self, occlusion: bool) -> Self {
        self.0.occlusion = occlusion;
        self
    }

    /// Whether the ray caster draws lines along its edges.
    pub fn with_outlines(mut self, outlines: bool) -> Self {
        self.0.outlines = outlines;
        self
    }

    /// Lets models read files anywhere in this folder, beside those in their own.
    pub fn with_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.model.root = Some(folder.into());
        self
    }

    /// Poses an animated model at this many seconds.
    pub fn with_time(mut self, seconds: f32) -> Self {
        self.0.model.time = Some(seconds);
        self
    }

    /// Chooses an animation by its name, or its number from 1.
    pub fn with_animation(mut self, animation: impl Into<String>) -> Self {
        self.0.model.animation = Some(animation.into());
        self
    }

    /// Chooses a variant of its materials by its name, or its number from 1.
    pub fn with_variant(mut self, variant: impl Into<String>) -> Self {
        self.0.model.variant = Some(variant.into());
        self
    }

    /// Chooses among a file's scenes, models, frames or records, from 1.
    pub fn with_frame(mut self, frame: u32) -> Self {
        self.0.model.frame = Some(frame);
        self
    }

    /// Makes meshes flat, or smooth throughout where they have no normals.
    pub fn with_smooth(mut self, smooth: bool) -> Self {
        self.0.model.smooth = Some(smooth);
        self
    }

    /// Sets how a molecule is drawn, which otherwise depends on its size.
    pub fn with_style(mut self, style: Style) -> Self {
        self.0.model.style = Some(style);
        self
    }

    /// Sets what gives atoms their colours.
    pub fn with_coloring(mut self, coloring: Coloring) -> Self {
        self.0.model.coloring = Some(coloring);
        self
    }

    /// Whether the water around a protein is drawn.
    pub fn with_water(mut self, water: bool) -> Self {
        self.0.model.water = water;
        self
    }

    /// The text of a scene file that shows `model` in this look, with paths that start from `folder`.
    pub fn scene_file(&self, model: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<String, Error> {
        tsuya_formats::look::scene_file(model.as_ref(), &self.0, folder.as_ref())
            .map_err(|error| Error::new(ErrorKind::Input, error))
    }
}
