//! `Texture`, `MakeNamedMaterial` and `MakeNamedMedium`.

use glam::DAffine3;

use super::context::Context;
use super::names::{Definition, Space, key};
use super::statement::Statement;
use crate::Error;

/// Whether the statement was a definition. `placement` is the transform at it.
pub fn define<'a>(
    context: &mut Context<'a>,
    statement: &mut Statement<'a>,
    placement: DAffine3,
) -> Result<bool, Error> {
    let Some(key) = key(statement)? else { return Ok(false) };
    if context.names.was_waited_for(&key) {
        statement.rest = "";
        return Ok(true);
    }
    context.names.begin_definition(&key);
    let (own, target) = match key.0 {
        Space::Numbers | Space::Colors => (statement.thing()?, "texture"),
        Space::Materials => (statement.parameters("")?, "material"),
        Space::Media => (statement.parameters("")?, "medium"),
    };
    let mut parameters = context.with_defaults(own, target)?;
    if matches!(key.0, Space::Materials | Space::Media) {
        parameters.take_kind()?;
    }
    let definition = match key.0 {
        Space::Materials => Some(Definition::Material(context.surface(&parameters)?)),
        Space::Media => Some(Definition::Medium(context.medium(&parameters, placement)?)),
        space => context.texture(&parameters, space, placement)?.map(Definition::Texture),
    };
    context.warn_of_unused(&parameters);
    if let Some(definition) = definition {
        context.names.insert(key, definition);
    }
    Ok(true)
}
