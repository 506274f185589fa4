//! How a model, a molecule or a scene in code is shown.

use std::path::{Path, PathBuf};

use crate::{Axis, Clip, Coloring, Error, ErrorKind, Figure, Finish, Lighting, Method, Quality, Studio, Style};

/// Supplies whatever a model's file lacks: a camera, light, a backdrop and a material.
///
/// By default it is a denoised three-quarter view of 1024x1024 in a neutral studio. Give it to
/// [`Scene::load_with`](crate::Scene::load_with) or [`Scene::apply_look`](crate::Scene::apply_look).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Look(pub(crate) tsuya_formats::Request);

/// The elements of a simulation's types of atom, for [`Look::with_atom_types`].
///
/// It is parsed from the elements of the types 1, 2 and so on, like `Si,O`, or from labels and elements, like `3=Si,OW=O`.
#[derive(Clone, Debug, PartialEq)]
pub struct AtomTypes(tsuya_formats::model::AtomTypes);

impl std::str::FromStr for AtomTypes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(|problem| Error::new(ErrorKind::Invalid, crate::printable(problem)))
    }
}

impl Look {
    /// The magnifications that [`Look::with_zoom`] may be given.
    pub const ZOOMS: std::ops::RangeInclusive<f32> = tsuya_look::Look::ZOOMS;

    /// The fields of view that [`Look::with_fov`] may be given.
    pub const FOVS: std::ops::RangeInclusive<f32> = tsuya_look::Look::FOVS;

    /// Sets the size in pixels that the model is framed for.
    pub fn with_size(mut self, width: u32, height: u32) -> Self {
        self.0.look.size = Some([width, height]);
        self
    }

    /// Sets the pixels to the inch that its PNG and JPEG files give.
    pub fn with_dpi(mut self, dpi: f32) -> Self {
        self.0.look.dpi = Some(dpi);
        self
    }

    /// With [`Method::Phong`] it is an instant figure with no noise.
    pub fn with_method(mut self, method: Method) -> Self {
        self.0.look.method = method;
        self
    }

    /// Sets how much time to spend.
    pub fn with_quality(mut self, quality: Quality) -> Self {
        self.0.look.quality = quality;
        self
    }

    /// Looks from `azimuth` degrees to the right of the front, and `elevation` degrees above it.
    pub fn with_view(mut self, azimuth: f32, elevation: f32) -> Self {
        self.0.look.angles = Some([azimuth, elevation]);
        self
    }

    /// Magnifies the view. At 1 the model just fits.
    pub fn with_zoom(mut self, zoom: f32) -> Self {
        self.0.look.zoom = Some(zoom);
        self
    }

    /// Sets the vertical field of view, in degrees. The camera moves so that the model still fits.
    pub fn with_fov(mut self, fov: f32) -> Self {
        self.0.look.fov = Some(fov);
        self
    }

    /// Puts the camera this far from the middle of the model's box, whether or not the model then fits.
    pub fn with_distance(mut self, distance: f32) -> Self {
        self.0.look.distance = Some(distance);
        self
    }

    /// Whether the model is centred on the origin as it is read, and scaled so that the longest side of its box is 1.
    pub fn with_normalize(mut self, normalize: bool) -> Self {
        self.0.model.normalize = normalize;
        self
    }

    /// Sets the radius of the points in a model's file, in its units once it is normalized.
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.0.model.radius = Some(radius);
        self
    }

    /// Whether the rays are parallel.
    pub fn with_orthographic(mut self, orthographic: bool) -> Self {
        self.0.look.orthographic = orthographic;
        self
    }

    /// Whether it must fit the frame from every side, as for [`Views`](crate::Views).
    pub fn with_all_around(mut self, all_around: bool) -> Self {
        self.0.look.all_around = all_around;
        self
    }

    /// Chooses one of the file's cameras by its name, or its number from 1. Unless a view is set, the first is used.
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.0.camera = Some(camera.into());
        self
    }

    /// Says which of the model's axes is up, which is otherwise the usual one for its format.
    pub fn with_up(mut self, up: Axis) -> Self {
        self.0.look.up = Some(up);
        self
    }

    /// Lights it with an equirectangular image in place of the studio.
    pub fn with_environment(mut self, image: impl Into<PathBuf>) -> Self {
        self.0.look.environment = Some(image.into());
        self
    }

    /// Chooses between the studio's light, the file's, and both.
    pub fn with_lighting(mut self, lighting: Lighting) -> Self {
        self.0.look.lighting = lighting;
        self
    }

    /// Chooses among the studios.
    pub fn with_studio(mut self, studio: Studio) -> Self {
        self.0.look.studio = Some(studio);
        self
    }

    /// Replaces all its materials.
    pub fn with_finish(mut self, finish: Finish) -> Self {
        self.0.look.finish = Some(finish);
        self
    }

    /// Replaces all its materials with the finish, or with plastic, in this colour.
    pub fn with_color(mut self, color: [f32; 3]) -> Self {
        self.0.look.color = Some(color.into());
        self
    }

    /// Sets the colour behind it.
    pub fn with_backdrop(mut self, color: [f32; 3]) -> Self {
        self.0.look.backdrop = Some(color.into());
        self
    }

    /// Whether there is nothing behind it but its shadow, which is kept in alpha.
    pub fn with_transparent(mut self, transparent: bool) -> Self {
        self.0.look.transparent = transparent;
        self
    }

    /// Whether it stands on a floor that takes its shadow, as it does by default.
    pub fn with_floor(mut self, floor: bool) -> Self {
        self.0.look.no_floor = !floor;
        self
    }

    /// Whether the ray caster darkens its hollows.
    pub fn with_occlusion(mut self, occlusion: bool) -> Self {
        self.0.look.occlusion = occlusion;
        self
    }

    /// Whether the ray caster draws lines along its edges.
    pub fn with_outlines(mut self, outlines: bool) -> Self {
        self.0.look.outlines = outlines;
        self
    }

    /// Whether the ray caster's key light casts shadows, as it does by default.
    pub fn with_shadows(mut self, shadows: bool) -> Self {
        self.0.look.no_shadows = !shadows;
        self
    }

    /// Whether the ray caster fades its far side toward the backdrop, as it does by default.
    pub fn with_depth_cue(mut self, depth_cue: bool) -> Self {
        self.0.look.no_depth_cue = !depth_cue;
        self
    }

    /// Whether the edges of its triangles are drawn. Then it is of clay, unless a finish is set.
    pub fn with_wireframe(mut self, wireframe: bool) -> Self {
        self.0.look.wireframe = wireframe;
        self
    }

    /// Cuts it open, along a plane in the coordinates of its file. It is still framed as if it were whole.
    pub fn with_clip(mut self, Clip(cut): Clip) -> Self {
        self.0.look.clip = Some(cut);
        self
    }

    /// Lets models read files anywhere in this folder, beside those in their own.
    pub fn with_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.model.root = Some(folder.into());
        self
    }

    /// Limits the time and memory of loading. The scene's [settings](crate::Scene::settings) carry them on to the render.
    pub fn with_limits(mut self, limits: crate::Limits) -> Self {
        self.0.model.limits = limits.0;
        self
    }

    /// Poses an animated model at this many seconds.
    pub fn with_time(mut self, seconds: f32) -> Self {
        self.0.model.time = Some(seconds);
        self
    }

    /// Blurs an animated model over this many seconds from its time on, as a camera's shutter does.
    pub fn with_shutter(mut self, seconds: f32) -> Self {
        self.0.model.shutter = Some(seconds);
        self
    }

    /// Frames an animated model so that it fits at all these times, in seconds, and puts the floor below all of them.
    /// Of many times, about 25 are looked at, spread evenly. [`Scene::set_time`](crate::Scene::set_time) has an example.
    pub fn with_framed_times(mut self, seconds: impl IntoIterator<Item = f32>) -> Self {
        self.0.framed_times = seconds.into_iter().collect();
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
        _ = self.0.model.figure.set("color_by", &coloring.to_string());
        self
    }

    /// Adds the keys of a figure to those that it has.
    pub fn with_figure(mut self, Figure(figure): Figure) -> Self {
        self.0.model.figure.extend(&figure);
        self
    }

    /// Takes a molecule's positions from this file, which is XTC, DCD, or frames in another format for molecules.
    pub fn with_trajectory(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.model.trajectory = Some(file.into());
        self
    }

    /// Whether the water around a protein is drawn.
    pub fn with_water(mut self, water: bool) -> Self {
        self.0.model.water = water;
        self
    }

    /// Says which elements a molecule's numbered types, or its other labels, stand for.
    pub fn with_atom_types(mut self, types: AtomTypes) -> Self {
        self.0.model.atom_types = Some(types.0);
        self
    }

    /// The text of a scene file that shows `model` in this look, with paths that start from `folder`.
    pub fn scene_file(&self, model: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<String, Error> {
        tsuya_formats::look::scene_file(model.as_ref(), &self.0, folder.as_ref()).map_err(Error::input)
    }
}
