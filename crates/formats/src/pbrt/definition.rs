//! `Texture`, `MakeNamedMaterial` and `MakeNamedMedium`.

use super::context::Context;
use super::names::{Definition, Space, key};
use super::statement::Statement;
use crate::Error;

/// Whether the statement was a definition.
pub fn define<'a>(context: &mut Context<'a>, statement: &mut Statement<'a>) -> Result<bool, Error> {
    let Some(key) = key(statement)? else { return Ok(false) };
    context.names.begin_definition(&key);
    let (own, target) = match key.0 {
        Space::Numbers | Space::Colors => (statement.thing()?, "texture"),
        Space::Materials => (statement.parameters("")?, "material"),
        Space::Media => (statement.parameters("")?, "medium"),
    };
    let mut parameters = context.with_defaults(own, target)?;
    let definition = match key.0 {
        Space::Materials => {
            parameters.take_kind().and_then(|()| context.surface(&parameters)).map(Definition::Material)
        }
        Space::Media => parameters.take_kind().and_then(|()| context.medium(&parameters)).map(Definition::Medium),
        space => context.texture(&parameters, space).map(Definition::Texture),
    }?;
    context.warn_of_unused(&parameters);
    context.names.insert(key, definition);
    Ok(true)
}
