//! The default look: a scene file made for a model. That very text is what gets rendered, so the file that
//! `tsuya new --from` writes gives the same picture.

mod framing;
mod text;

use std::path::{Path, PathBuf};

use glam::Vec3;
use tsuya_scene::{Method, named_enum};

use crate::{Error, Loaded, model, scene_file};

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
    pub model: model::Options,
    pub size: Option<[u32; 2]>,
    pub method: Method,
    pub quality: Quality,
    /// In degrees: to the right of the front, and above it.
    pub angles: Option<[f32; 2]>,
    pub zoom: Option<f32>,
    pub orthographic: bool,
    /// One of the file's, by its name or its number from 1.
    pub camera: Option<String>,
    pub up: Option<Axis>,
    pub environment: Option<PathBuf>,
    pub lighting: Lighting,
    pub finish: Option<Finish>,
    pub color: Option<Vec3>,
    pub backdrop: Option<Vec3>,
    pub transparent: bool,
    pub no_floor: bool,
    pub occlusion: bool,
    pub outlines: bool,
    /// Whether it must fit the frame from every side.
    pub all_around: bool,
    /// In the upright world: a box to frame in its place.
    pub bounds: Option<[Vec3; 2]>,
}

impl Look {
    pub const ZOOMS: std::ops::RangeInclusive<f32> = 0.01..=10_000.0;

    /// The colours of vertices and atoms would take the place of one that is asked for.
    fn options(&self) -> model::Options {
        model::Options { uncolored: self.color.is_some() || self.finish == Some(Finish::Gold), ..self.model.clone() }
    }
}

pub fn load(path: &Path, look: &Look) -> Result<Loaded, Error> {
    let (model, environment) = rayon::join(
        || model::load(path, &look.options()),
        || look.environment.as_deref().map(|image| Ok(crate::load_picture(image)?.image)),
    );
    let (mut model, environment) = (model?, environment.transpose()?);
    // The text gets what is loaded already, so it needs no real names.
    let (text, upright) = text::write(path, &mut model, look, &|_| Ok(String::new()))?;
    let camera_names = model.cameras.iter().map(|camera| camera.name.clone()).collect();
    let mut loaded = scene_file::parse_supplied(path, &text, model, environment)?;
    loaded.files.extend(look.environment.clone());
    Ok(Loaded { upright, camera_names, ..loaded })
}

/// The text of a scene file that will lie in `folder`.
pub fn scene_file(path: &Path, look: &Look, folder: &Path) -> Result<String, Error> {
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
            .unwrap_or(file)
            .to_str()
            .filter(|text| !text.contains(char::is_control) && (cfg!(windows) || !text.contains('\\')));
        text.map(|text| if text.is_empty() { ".".to_owned() } else { text.replace('\\', "/") })
            .ok_or_else(|| Error::in_file(file, "has a name that a scene file can't hold: rename it"))
    };
    text::write(path, &mut model::load(path, &look.options())?, look, &name).map(|(text, _)| text)
}
