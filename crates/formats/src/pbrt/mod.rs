//! pbrt-v3 and pbrt-v4 scenes. Their coordinates are kept, and the camera is mirrored where pbrt's would be.

mod bake;
mod files;
mod light;
mod material;
mod names;
mod parameters;
mod setup;
mod shape;
mod sky;
mod spectrum;
mod statement;
#[cfg(test)]
mod tests;
mod texture;
mod transform;
mod world;

use std::path::{Path, PathBuf};

use glam::Mat3;
use statement::Statement;
use world::World;

use crate::look::Look;
use crate::model::{self, Options, Reading};
use crate::{Error, Loaded};

#[derive(Clone, Copy, PartialEq)]
enum Version {
    V3,
    V4,
}

pub fn is_scene(path: &Path) -> bool {
    model::extension(path).0 == "pbrt"
}

/// Of the `look`, it heeds the root, and the size, whose shorter side the field of view spans.
pub fn load(path: &Path, look: &Look) -> Result<Loaded, Error> {
    let everywhere = || std::path::absolute(path).ok()?.ancestors().last().map(PathBuf::from);
    let options = Options { root: look.model.root.clone().or_else(everywhere), ..Options::default() };
    let (texts, bytes) = (files::Texts::new(), model::read_unpacked(path)?);
    let reading = Reading::new(path, &options, bytes.len() as u64);
    let statements = files::statements(&reading, &texts, bytes)?;
    let mut world = World::new(&reading, version(&statements), &statements);
    statements.into_iter().try_for_each(|statement| world.carry_out(statement))?;
    let (scene, camera, settings) = world.finish(look.size)?;
    let (warnings, files) = reading.finish()?;
    Ok(Loaded { scene, camera, settings, warnings, files, upright: Mat3::IDENTITY, camera_names: Vec::new() })
}

/// Files don't say, but each version refuses some of the other's statements.
fn version(statements: &[Statement]) -> Version {
    let sign = |&(mut statement): &Statement| match (statement.keyword, statement.token()) {
        ("Film", Some("\"image\"")) | ("WorldEnd", _) => Some(Version::V3),
        ("Film", _) => Some(Version::V4),
        _ => None,
    };
    statements.iter().find_map(sign).unwrap_or(Version::V4)
}
