//! What a scene has given names to.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Bsdf, Input, Material, Scatter};

use super::parameters::Parameters;
use super::statement::Statement;
use crate::Error;
use crate::message::suggest;

/// Definitions that wait on later ones, which wait on later ones.
const MAX_WAITING: usize = 64;

pub struct Surface<'a> {
    /// `None` where it only bounds a medium.
    pub material: Option<Arc<Material>>,
    /// In version 3 a shape may override them.
    pub given: Option<Parameters<'a>>,
}

impl Default for Surface<'_> {
    fn default() -> Self {
        Self { material: Some(Arc::new(Material::new(Bsdf::Diffuse(Scatter::Lambert), 0.5))), given: None }
    }
}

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
    defined: HashMap<Key, Definition<'a>>,
    /// Version 4 lets a name be used before it is defined.
    later: HashMap<Key, Statement<'a>>,
    waiting: usize,
    /// For each open block, the definitions that were replaced within it.
    shadowed: Vec<Vec<(Key, Definition<'a>)>>,
}

/// Takes the name from a statement that defines one.
pub fn key(statement: &mut Statement) -> Result<Option<Key>, Error> {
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

    pub fn get(&self, key: &Key) -> Option<&Definition<'a>> {
        self.defined.get(key)
    }

    /// A definition can't wait on itself.
    pub fn begin_definition(&mut self, key: &Key) {
        self.later.remove(key);
    }

    /// In version 3 a definition lasts until its block ends.
    pub fn insert(&mut self, key: Key, definition: Definition<'a>) {
        if let (Some(old), Some(shadowed)) = (self.defined.insert(key.clone(), definition), self.shadowed.last_mut()) {
            shadowed.push((key, old));
        }
    }

    /// The later statement that defines `key`, if no earlier one has. Call [`Self::end_waiting`] after it.
    pub fn wait_for(&mut self, key: &Key) -> Option<Statement<'a>> {
        let can_wait = !self.defined.contains_key(key) && self.waiting < MAX_WAITING;
        can_wait.then(|| self.later.remove(key)).flatten().inspect(|_| self.waiting += 1)
    }

    pub fn end_waiting(&mut self) {
        self.waiting -= 1;
    }

    pub fn open_block(&mut self) {
        self.shadowed.push(Vec::new());
    }

    /// A block that `restores` nothing leaves that to the one around it.
    pub fn close_block(&mut self, restores: bool) {
        let shadowed = self.shadowed.pop().unwrap_or_default();
        if restores {
            self.defined.extend(shadowed.into_iter().rev());
        } else if let Some(outer) = self.shadowed.last_mut() {
            outer.extend(shadowed);
        }
    }

    /// How to mend a `name` that none of `spaces` has.
    pub fn suggest(&self, spaces: &[Space], name: &str) -> String {
        let known = self.defined.keys().filter(|(space, _)| spaces.contains(space));
        let mut known: Vec<&str> = known.map(|(_, name)| &**name).collect();
        known.sort_unstable();
        if known.is_empty() { "define it first".to_owned() } else { suggest(name, &known) }
    }
}
