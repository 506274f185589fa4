//! What a scene has given names to.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::DAffine3;
use tsuya_scene::{Bsdf, Input, Material, Medium, Scatter};

use super::parameters::Parameters;
use super::statement::Statement;
use super::transform;
use super::version::Version;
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
    /// `None` is empty space.
    Medium(Option<Arc<Medium>>),
}

pub type Key = (Space, String);

#[derive(Default)]
pub struct Names<'a> {
    defined: HashMap<Key, Definition<'a>>,
    statements: &'a [Statement<'a>],
    /// The indices of the definitions whose names may be used before them: in version 3, only those of media.
    later: HashMap<Key, usize>,
    /// The transforms at those.
    placements: OnceCell<HashMap<usize, DAffine3>>,
    waiting: usize,
    /// Those that were defined before their turn.
    early: HashSet<Key>,
    /// For each open block, what the names that were defined within it meant before.
    shadowed: Vec<Vec<(Key, Option<Definition<'a>>)>>,
    are_scoped: bool,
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
    pub fn new(statements: &'a [Statement<'a>], version: Version) -> Self {
        let all =
            statements.iter().enumerate().rev().filter_map(|(index, &(mut own))| Some((key(&mut own).ok()??, index)));
        let later = all.filter(|((space, _), _)| version == Version::V4 || *space == Space::Media).collect();
        Self { statements, later, are_scoped: version == Version::V3, ..Self::default() }
    }

    pub fn get(&self, key: &Key) -> Option<&Definition<'a>> {
        self.defined.get(key)
    }

    /// A definition can't wait on itself.
    pub fn begin_definition(&mut self, key: &Key) {
        self.later.remove(key);
    }

    /// In version 3, a texture or a material lasts until its block ends.
    pub fn insert(&mut self, key: Key, definition: Definition<'a>) {
        let old = self.defined.insert(key.clone(), definition);
        if let Some(shadowed) =
            self.shadowed.last_mut().filter(|_| key.0 != Space::Media && (self.are_scoped || old.is_some()))
        {
            shadowed.push((key, old));
        }
    }

    /// The later statement that defines `key` and its transform, if no earlier one has. Call [`Self::end_waiting`]
    /// after it.
    pub fn wait_for(&mut self, key: &Key) -> Option<(Statement<'a>, DAffine3)> {
        let can_wait = !self.defined.contains_key(key) && self.waiting < MAX_WAITING;
        let index = can_wait.then(|| self.later.remove(key)).flatten()?;
        self.waiting += 1;
        let placements = self.placements.get_or_init(|| transform::at_definitions(self.statements));
        Some((self.statements[index], placements.get(&index).copied().unwrap_or_default()))
    }

    /// Whether the statement was carried out early, when its name was used. A medium must stay the one that it was.
    pub fn was_waited_for(&mut self, key: &Key) -> bool {
        self.early.remove(key)
    }

    pub fn end_waiting(&mut self, key: Key) {
        self.early.insert(key);
        self.waiting -= 1;
    }

    pub fn open_block(&mut self) {
        self.shadowed.push(Vec::new());
    }

    /// A block that `restores` nothing leaves that to the one around it.
    pub fn close_block(&mut self, restores: bool) {
        let shadowed = self.shadowed.pop().unwrap_or_default();
        if restores {
            for (key, old) in shadowed.into_iter().rev() {
                self.defined.remove(&key);
                self.defined.extend(old.map(|old| (key, old)));
            }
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
