//! The scene file: TOML, as `docs/scene-file.md` describes it.

mod assets;
mod inputs;
mod lights;
mod materials;
mod models;
mod objects;
mod placement;
pub mod schema;
mod setup;
mod table;
mod value;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use assets::Assets;
use glam::Vec3;
use materials::Named;
pub use setup::camera_text;
use table::Table;
use toml::de::DeTable;
use tsuya_scene::{Image, Scene, Settings};
use value::{FromValue, Tables};

use crate::message::Source;
use crate::model::Model;
use crate::{Error, Loaded};

/// Parsing takes some twenty times a file's size in memory. Bulk data belongs in PLY files.
pub const MAX_BYTES: u64 = 128 << 20;
const VERSION: u32 = 1;
const BACKSLASH_MEND: &str = "in double quotes a backslash starts an escape: write a path with / or in single quotes";

/// The scene so far.
#[derive(Default)]
struct Builder<'a> {
    scene: Scene,
    named_materials: BTreeMap<&'a str, Named<'a>>,
    assets: Assets,
    /// Of the shapes that are shared, by their addresses.
    extents: HashMap<usize, Vec3>,
    /// For the models that name none.
    root: Option<PathBuf>,
    warnings: Vec<String>,
    model_warnings: Vec<String>,
    files: BTreeSet<PathBuf>,
}

pub fn parse(path: &Path, text: &str, root: Option<PathBuf>) -> Result<Loaded, Error> {
    build(path, text, root, None)
}

/// For a text whose one model and one image are loaded already.
pub fn parse_supplied(path: &Path, text: &str, model: Model, image: Option<Image>) -> Result<Loaded, Error> {
    build(path, text, None, Some(Assets::supplied(model, image)))
}

fn build(path: &Path, text: &str, model_root: Option<PathBuf>, assets: Option<Assets>) -> Result<Loaded, Error> {
    let source = Source { path, bytes: text.as_bytes() };
    let document = DeTable::parse(text).map_err(|error| {
        let basics = "this is TOML: text goes in quotes, numbers look like 0.5, and a key is given once";
        let escaped =
            error.span().is_some_and(|span| text.as_bytes()[span.start.saturating_sub(2)..span.start].contains(&b'\\'));
        let is_list = error.span().is_some_and(|span| matches!(text.get(span), Some("objects" | "lights")));
        let mend = match () {
            () if escaped => BACKSLASH_MEND,
            () if is_list => "write `[[objects]]` or `[[lights]]`, with double brackets, above each one",
            () => basics,
        };
        source.error(error.span().unwrap_or_default(), error.message(), mend)
    })?;
    let mut root = Table::new(source, 0..0, document.get_ref());
    // A later version may have other keys, so this comes before any complaint about them.
    let version = root.value("version", schema::Form::Own);
    if let Some(version) = version
        && u32::read(version)? != VERSION
    {
        return Err(
            version.error("this tsuya reads only `version = 1`", "write that, or get a newer tsuya for a newer file")
        );
    }
    let (image, render, camera) = (root.optional("image")?, root.optional("render")?, root.optional("camera")?);
    let (background, materials) = (root.optional("background")?, root.optional::<Table>("materials")?);
    let (Tables(lights), Tables(objects)) =
        (root.or("lights", Tables::default())?, root.or("objects", Tables::default())?);
    root.finish()?;
    version.ok_or_else(|| root.error("`version` is missing", "start the file with `version = 1`"))?;

    let mut settings = Settings::default();
    image.map_or(Ok(()), |image| setup::image(image, &mut settings))?;
    render.map_or(Ok(()), |render| setup::render(render, &mut settings))?;
    let no_camera = || root.error("the scene has no camera", "add a `[camera]` table with the points `from` and `at`");
    let camera = setup::camera(camera.ok_or_else(no_camera)?)?;

    let mut builder = Builder {
        assets: assets.unwrap_or_else(|| Assets::preload(path, document.get_ref())),
        root: model_root,
        ..Builder::default()
    };
    builder.scene.background =
        background.map(|table| lights::background(table, &mut builder)).transpose()?.unwrap_or_default();
    builder.scene.lights = lights.into_iter().map(lights::light).collect::<Result<_, _>>()?;
    let entries = || materials.iter().flat_map(Table::entries);
    builder.named_materials = entries().map(|entry| (entry.key, Named::Unread(entry))).collect();
    entries().try_for_each(|entry| builder.named_material(entry.key, 0).map(drop))?;
    objects.into_iter().try_for_each(|object| builder.object(object))?;
    let Builder { scene, warnings, model_warnings, files, .. } = builder;
    let warnings = [warnings, model_warnings].concat();
    Ok(Loaded {
        scene,
        camera,
        settings,
        warnings,
        files: [path.to_owned()].into_iter().chain(files).collect(),
        upright: glam::Mat3::IDENTITY,
        camera_names: Vec::new(),
    })
}

impl Builder<'_> {
    /// Finding a line takes a pass over the file, so only the first few warnings are kept.
    fn warn(&mut self, source: Source, at: usize, remark: &str) {
        const MAX_WARNINGS: usize = 20;
        match self.warnings.len() {
            ..MAX_WARNINGS => self.warnings.push(source.warning(at, remark)),
            MAX_WARNINGS => self.warnings.push(source.warning(at, "further warnings are left out")),
            _ => {}
        }
    }

    fn warn_about(&mut self, table: &Table, remark: &str) {
        let (source, at) = table.place();
        self.warn(source, at, remark);
    }
}
