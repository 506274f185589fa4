//! pbrt-v3 and pbrt-v4 scenes. Their coordinates are kept, and the camera is mirrored where pbrt's would be.
//!
//! `world` carries out statements. It hands shapes, lights and the camera to their modules, with the graphics `state`
//! and the `context` in which parameters are read.

mod bake;
mod camera;
mod context;
mod definition;
mod files;
mod integrator;
mod light;
mod material;
mod medium;
mod motion;
mod names;
mod noise;
mod parameters;
mod setup;
mod shape;
mod sky;
mod spectrum;
mod state;
mod statement;
mod subsurface;
#[cfg(test)]
mod tests;
mod texture;
mod transform;
mod version;
mod world;

use glam::{DVec3, Mat3};
pub(crate) use statement::{Tokens, unquoted};
use version::version;
use world::{Built, World};

use crate::input::Input;
use crate::model::confines::everywhere;
use crate::model::{Options, Reading};
use crate::{Error, Loaded, Request};

/// Of the `request`, it heeds the root, and the size, whose shorter side the field of view spans.
pub fn load(input: Input, request: &Request) -> Result<Loaded, Error> {
    let root = request.model.root.clone().or_else(|| everywhere(&input.path).filter(|_| input.is_trusted()));
    let Input { path, bytes, size, home, file, .. } = input;
    let (options, texts) = (Options { root, limits: request.model.limits, ..Options::default() }, files::Texts::new());
    let reading = Reading::new(&path, &options, size).at_home(home, file);
    let statements = files::statements(&reading, &texts, bytes).map_err(|error| reading.with_reason(error))?;
    let build = |anchor: DVec3| {
        let mut world = World::new(&reading, version(&statements), &statements, anchor);
        statements
            .iter()
            .try_for_each(|&statement| world.carry_out(statement))
            .map_err(|error| reading.with_reason(error))?;
        world.finish(request.look.size)
    };
    // Textures and media that lie in the world are measured from the anchor, which is known only at the end.
    let mut built = build(DVec3::ZERO)?;
    let anchor = built.scene.anchor;
    if built.relies_on_anchor && anchor != DVec3::ZERO {
        drop(built);
        built = build(anchor)?;
    }
    let Built { scene, camera, settings, .. } = built;
    let (notes, (warnings, files)) = (reading.harmless(), reading.finish()?);
    Ok(Loaded {
        scene,
        camera,
        settings,
        warnings,
        notes,
        files,
        upright: Mat3::IDENTITY,
        camera_names: Vec::new(),
        animated: None,
        frames: Vec::new(),
        is_model: false,
    })
}
