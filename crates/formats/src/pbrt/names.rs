//! What a scene has given names to.

use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec3;
use tsuya_scene::Input;

use super::material::Surface;
use super::statement::Statement;
use super::world::World;
use crate::Error;
use crate::message::{quoted, suggest};

/// Definitions that wait on later ones, which wait on later ones.
const MAX_WAITING: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Numbers,
    Colors,
    Materials,
    Media,
}

#[derive(Clone)]
pub enum Definition<'a> {
    Texture(Input),
    Material(Rc<Surface<'a>>),
    /// What it absorbs in a unit of length.
    Medium(Vec3),
}

pub type Key = (Space, String);

#[derive(Default)]
pub struct Names<'a> {
    pub defined: HashMap<Key, Definition<'a>>,
    /// Version 4 lets a name be used before it is defined.
    later: HashMap<Key, Statement<'a>>,
    waiting: usize,
}

/// Takes the name from a statement that defines one.
fn key(statement: &mut Statement) -> Result<Option<Key>, Error> {
    let space = match statement.keyword {
        "Texture" => None,
        "MakeNamedMaterial" => Some(Space::Materials),
        "MakeNamedMedium" => Some(Space::Media),
        _ => return Ok(None),
    };
    let name = statement.string()?.0;
    let of_texture = |statement: &mut Statement| match statement.string()? {
        (kind, _) if kind == "float" => Ok(Space::Numbers),
        (kind, _) if ["spectrum", "color", "rgb"].contains(&&*kind) => Ok(Space::Colors),
        (_, token) => Err(statement.text.error(token, "this is not a texture's type", "write `float` or `spectrum`")),
    };
    Ok(Some((space.map_or_else(|| of_texture(statement), Ok)?, name)))
}

impl<'a> Names<'a> {
    pub fn new(statements: &[Statement<'a>]) -> Self {
        let later = statements.iter().rev().filter_map(|&whole| Some((key(&mut { whole }).ok()??, whole)));
        Self { later: later.collect(), ..Self::default() }
    }
}

impl<'a> World<'a> {
    /// Whether the statement was a definition.
    pub fn define(&mut self, statement: &mut Statement<'a>) -> Result<bool, Error> {
        let Some(key) = key(statement)? else { return Ok(false) };
        self.names.later.remove(&key);
        let (own, target) = match key.0 {
            Space::Numbers | Space::Colors => (statement.thing()?, "texture"),
            Space::Materials => (statement.parameters("")?, "material"),
            Space::Media => (statement.parameters("")?, "medium"),
        };
        let mut parameters = self.with_defaults(own, target)?;
        let definition = match key.0 {
            Space::Materials => {
                parameters.take_kind().and_then(|()| self.surface(&parameters)).map(Definition::Material)
            }
            Space::Media => parameters.take_kind().and_then(|()| self.medium(&parameters)).map(Definition::Medium),
            space => self.texture(&parameters, space).map(Definition::Texture),
        }?;
        self.warn_of_unused(&parameters);
        // In version 3 a definition lasts until its block ends.
        if let (Some(old), Some(block)) = (self.names.defined.insert(key.clone(), definition), self.blocks.last_mut()) {
            block.shadowed.push((key, old));
        }
        Ok(true)
    }

    /// From the first of `spaces` that has it. `fault` makes an error from a problem and its mend.
    pub fn look_up(
        &mut self,
        spaces: &[Space],
        name: &str,
        fault: impl Fn(&str, String) -> Error,
    ) -> Result<Definition<'a>, Error> {
        for key in spaces.iter().map(|&space| (space, name.to_owned())) {
            if !self.names.defined.contains_key(&key)
                && self.names.waiting < MAX_WAITING
                && let Some(mut statement) = self.names.later.remove(&key)
            {
                self.names.waiting += 1;
                self.define(&mut statement)?;
                self.names.waiting -= 1;
            }
            if let Some(definition) = self.names.defined.get(&key) {
                return Ok(definition.clone());
            }
        }
        let known = self.names.defined.keys().filter(|(space, _)| spaces.contains(space));
        let mut known: Vec<&str> = known.map(|(_, name)| &**name).collect();
        known.sort_unstable();
        let mend = if known.is_empty() { "define it first".to_owned() } else { suggest(name, &known) };
        Err(fault(&format!("names {}, which is not defined", quoted(name)), mend))
    }
}
