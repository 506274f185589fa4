//! A whole scene file, table by table.

use std::path::Path;

use toml::de::DeTable;
use tsuya_scene::Settings;

use super::assets::{Assets, BACKSLASH_MEND};
use super::builder::{Builder, Named};
use super::form::Form;
use super::table::{Table, Tables};
use super::value::FromValue;
use super::{lights, setup, vocabulary};
use crate::input::Input;
use crate::message::Source;
use crate::model::Options;
use crate::{Error, Loaded, Reason};

/// Parsing takes some twenty times a file's size in memory. Bulk data belongs in PLY files.
pub const MAX_BYTES: u64 = 128 << 20;
pub const VERSION: u32 = 1;

pub fn load(input: &Input, options: &Options) -> Result<Loaded, Error> {
    let confined = || Assets::confined(input.home.confines(&input.path, options.root.as_deref()), options.limits);
    let (text, assets) = (encoding_rs::UTF_8.decode(&input.bytes).0, (!input.is_trusted()).then(confined));
    let mut loaded = build(&input.path, &text, options, assets)?;
    loaded.files.splice(..0, input.file.clone());
    Ok(loaded)
}

pub fn build(path: &Path, text: &str, options: &Options, assets: Option<Assets>) -> Result<Loaded, Error> {
    let source = Source { path, bytes: text.as_bytes() };
    let document = DeTable::parse(text).map_err(|error| {
        let basics = "this is TOML: text goes in quotes, numbers look like 0.5, and a key is given once";
        let escaped =
            error.span().is_some_and(|span| text.as_bytes()[span.start.saturating_sub(2)..span.start].contains(&b'\\'));
        let is_list = error.span().is_some_and(|span| matches!(text.get(span), Some("objects" | "lights")));
        let line = error
            .span()
            .and_then(|span| text[text.get(..span.start)?.rfind('\n').map_or(0, |end| end + 1)..].lines().next());
        let mend = match () {
            () if escaped => BACKSLASH_MEND,
            () if is_list => "write `[[objects]]` or `[[lights]]`, with double brackets, above each one",
            () => line.and_then(vocabulary::mend_line).unwrap_or(basics),
        };
        source.error(error.span().unwrap_or_default(), error.message(), mend)
    })?;
    let mut root = Table::new(source, 0..0, document.get_ref());
    // A later version may have other keys, so this comes before any complaint about them.
    let version = root.value("version", Form::Own);
    if let Some(version) = version
        && u32::read(version)? != VERSION
    {
        return Err(version
            .error("this tsuya reads only `version = 1`", "write that, or get a newer tsuya for a newer file")
            .because(Reason::Unsupported));
    }
    let (image, render, camera) = (root.optional("image")?, root.optional("render")?, root.optional("camera")?);
    let (background, materials) = (root.optional("background")?, root.optional::<Table>("materials")?);
    let (media, clip) = (root.optional::<Table>("media")?, root.optional("clip")?);
    let (Tables(lights), Tables(objects)) =
        (root.or("lights", Tables::default())?, root.or("objects", Tables::default())?);
    root.finish()?;
    version.ok_or_else(|| root.error("`version` is missing", "start the file with `version = 1`"))?;

    let mut settings = Settings::default();
    image.map_or(Ok(()), |image| setup::image(image, &mut settings))?;
    render.map_or(Ok(()), |render| setup::render(render, &mut settings))?;
    let no_camera = || root.error("the scene has no camera", "add a `[camera]` table with the points `from` and `at`");
    let camera = setup::camera(camera.ok_or_else(no_camera)?)?;

    let mut builder = Builder::new(
        assets.unwrap_or_else(|| Assets::preload(path, document.get_ref(), options.limits)),
        options.root.clone(),
    );
    builder.scene.anchor = camera.anchor;
    builder.scene.clip = clip.map(|table| setup::clip(table, camera.anchor)).transpose()?;
    builder.scene.background = background
        .map(|table| lights::background(table, &mut builder.assets, camera.anchor))
        .transpose()?
        .unwrap_or_default();
    builder.scene.lights =
        lights.into_iter().map(|table| lights::light(table, camera.anchor)).collect::<Result<_, _>>()?;
    for entry in media.iter().flat_map(Table::entries) {
        let medium = builder.medium(entry)?;
        builder.named_media.insert(entry.key, medium);
    }
    let entries = || materials.iter().flat_map(Table::entries);
    builder.named_materials = entries().map(|entry| (entry.key, Named::Unread(entry))).collect();
    entries().try_for_each(|entry| builder.named_material(entry.key, 0).map(drop))?;
    objects.into_iter().try_for_each(|object| builder.object(object))?;
    options.limits.allow(0).map_err(|clause| Error::unusable(path, clause))?;
    let Builder { scene, assets: Assets { warnings, notes, files, .. }, .. } = builder;
    Ok(Loaded {
        scene,
        camera,
        settings,
        warnings: warnings.into_lines(),
        notes,
        files: files.into_iter().collect(),
        upright: glam::Mat3::IDENTITY,
        camera_names: Vec::new(),
        animated: None,
        frames: Vec::new(),
        is_model: false,
    })
}
