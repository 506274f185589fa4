//! What a user may ask of the default look.

use std::path::PathBuf;

use glam::Vec3;
use tsuya_scene::{Method, Settings, Studio, check, named_enum};

use crate::Cut;

const SIDE: u32 = 1024;

named_enum! {
    /// How much time to spend on a model's picture.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Quality {
        /// For previews.
        Draft = "draft",
        /// For most uses.
        #[default]
        Good = "good",
        /// For print, and for models with much glass.
        Final = "final",
    }
}

named_enum! {
    /// A direction along one of a model's axes.
    #[non_exhaustive]
    pub enum Axis {
        /// +x.
        X = "x",
        /// +y.
        Y = "y",
        /// +z.
        Z = "z",
        /// -x.
        NegativeX = "-x",
        /// -y.
        NegativeY = "-y",
        /// -z.
        NegativeZ = "-z",
    }
}

named_enum! {
    /// A material to use in place of a model's own.
    #[non_exhaustive]
    pub enum Finish {
        /// Matte.
        Clay = "clay",
        /// Satin.
        Plastic = "plastic",
        /// Glazed.
        Ceramic = "ceramic",
        /// Lightly blasted steel.
        Metal = "metal",
        /// Polished gold.
        Gold = "gold",
        /// Solid and clear.
        Glass = "glass",
        /// Warm and translucent.
        Wax = "wax",
        /// Green, polished and deeply translucent.
        Jade = "jade",
        /// White with grey veins, and a little translucent.
        Marble = "marble",
    }
}

named_enum! {
    /// What lights a model.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Lighting {
        /// The studio or environment, and the file's own lights.
        #[default]
        Both = "both",
        /// Only the studio or environment.
        Studio = "studio",
        /// Only the file's own lights, and what glows in it.
        File = "file",
    }
}

/// Whatever is `None` is chosen to suit the model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub size: Option<[u32; 2]>,
    pub dpi: Option<f32>,
    pub method: Method,
    pub quality: Quality,
    /// In degrees: to the right of the front, and above it.
    pub angles: Option<[f32; 2]>,
    pub zoom: Option<f32>,
    /// Vertical, in degrees.
    pub fov: Option<f32>,
    /// From the eye to the point that it looks at.
    pub distance: Option<f32>,
    pub orthographic: bool,
    pub up: Option<Axis>,
    /// Whoever applies the look reads it.
    pub environment: Option<PathBuf>,
    pub lighting: Lighting,
    pub studio: Option<Studio>,
    pub finish: Option<Finish>,
    pub color: Option<Vec3>,
    pub backdrop: Option<Vec3>,
    pub transparent: bool,
    pub no_floor: bool,
    pub occlusion: bool,
    pub outlines: bool,
    /// These two are for the ray caster.
    pub no_shadows: bool,
    pub no_depth_cue: bool,
    pub wireframe: bool,
    /// In the subject's own coordinates.
    pub clip: Option<Cut>,
    /// Whether it must fit the frame from every side.
    pub all_around: bool,
    /// In the upright world: a box to frame in its place.
    pub bounds: Option<[Vec3; 2]>,
}

impl Look {
    pub const ZOOMS: std::ops::RangeInclusive<f32> = 0.01..=10_000.0;
    pub const FOVS: std::ops::RangeInclusive<f32> = 0.1..=179.0;

    /// Whether it asks for a view of its own, in place of a model's first camera.
    pub fn has_view(&self) -> bool {
        self.angles.is_some()
            || self.zoom.or(self.fov).or(self.distance).is_some()
            || self.orthographic
            || self.all_around
    }

    /// The one that takes the place of the subject's materials, if any does.
    pub(crate) fn finish(&self) -> Option<Finish> {
        self.finish.or(self.wireframe.then_some(Finish::Clay)).or(self.color.map(|_| Finish::Plastic))
    }

    /// Whether the colours of vertices and atoms go.
    pub(crate) fn uncolors(&self) -> bool {
        self.color.is_some() || self.finish.map_or(self.wireframe, Finish::has_own_color)
    }

    pub(crate) fn image_size(&self) -> [u32; 2] {
        self.size.unwrap_or([SIDE; 2])
    }

    /// The image's width over its height.
    pub(crate) fn aspect(&self) -> f32 {
        let [width, height] = self.image_size();
        width as f32 / height as f32
    }

    pub(crate) fn validate(&self) -> check::Checked {
        let [width, height] = self.image_size();
        Settings { width, height, ..Settings::default() }.validate()?;
        self.angles.iter().flatten().try_for_each(|&angle| check::number("angles", angle))?;
        self.zoom.map_or(Ok(()), |zoom| check::within("zoom", zoom, Self::ZOOMS))?;
        self.fov.map_or(Ok(()), |fov| check::within("fov", fov, Self::FOVS))?;
        self.distance.map_or(Ok(()), |distance| check::positive("distance", distance))?;
        self.bounds.iter().flatten().try_for_each(|&corner| check::vector("bounds", corner))?;
        self.clip.map_or(Ok(()), |clip| check::direction("clip", clip.normal))?;
        self.color.map_or(Ok(()), |color| check::reflectance("color", color))?;
        self.backdrop.map_or(Ok(()), |color| check::radiance("backdrop", color))
    }
}
