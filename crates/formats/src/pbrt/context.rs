//! What parameters are read with: the scene's files, its names, and the defaults that are current.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::Mat3;
use tsuya_scene::{Image, Input};

use super::files::Assets;
use super::names::{Definition, Names, Space};
use super::parameters::Parameters;
use super::statement::Statement;
use super::version::Version;
use crate::Error;
use crate::message::quoted;
use crate::model::Reading;

const TARGETS: [&str; 5] = ["shape", "light", "material", "medium", "texture"];

/// Each keeps alive the images whose addresses are in its key.
type Baked = RefCell<HashMap<String, (Input, Vec<Arc<Image>>)>>;

/// Carries out a definition. Those name each other in any order, so looking up a name may have to.
type Define<'a> = fn(&mut Context<'a>, &mut Statement<'a>) -> Result<bool, Error>;

/// The part of the graphics state that parameters depend on.
#[derive(Clone, Default)]
pub struct Inherited<'a> {
    /// From the file's RGB to ours.
    pub primaries: Mat3,
    /// By target.
    defaults: [Option<Rc<Parameters<'a>>>; TARGETS.len()],
}

pub struct Context<'a> {
    pub reading: &'a Reading<'a>,
    pub version: Version,
    pub inherited: Inherited<'a>,
    pub names: Names<'a>,
    pub assets: Assets,
    pub baked: Baked,
    define: Define<'a>,
}

impl<'a> Context<'a> {
    pub fn new(reading: &'a Reading<'a>, version: Version, statements: &[Statement<'a>], define: Define<'a>) -> Self {
        let (names, assets) = (Names::new(statements), Assets::preload(reading, statements));
        Self { reading, version, inherited: Inherited::default(), names, assets, baked: Baked::default(), define }
    }

    /// From an `Attribute`.
    pub fn add_defaults(&mut self, given: Parameters<'a>) -> Result<(), Error> {
        let target = TARGETS.iter().position(|&target| target == given.kind());
        let (target, name) = (target.ok_or_else(|| given.unknown_kind(&TARGETS))?, given.kind());
        self.inherited.defaults[target] = Some(Rc::new(self.with_defaults(given, name)?));
        Ok(())
    }

    pub fn has_defaults(&self) -> bool {
        self.inherited.defaults.iter().any(Option::is_some)
    }

    pub fn warn_of_unused(&self, parameters: &Parameters) {
        for parameter in parameters.unused() {
            let owner = format!("{} {}", parameters.statement.keyword, parameters.kind());
            self.reading.warn(format!("{} of {} is left out", quoted(parameter.name), quoted(owner.trim())));
        }
    }

    pub fn with_defaults(&self, parameters: Parameters<'a>, target: &str) -> Result<Parameters<'a>, Error> {
        let defaults = TARGETS.iter().zip(&self.inherited.defaults).find(|(name, _)| **name == target);
        let Some((_, Some(defaults))) = defaults else { return Ok(parameters) };
        self.charge(defaults.bytes()).map(|()| parameters.or(defaults))
    }

    pub fn charge(&self, bytes: usize) -> Result<(), Error> {
        self.reading.expand(bytes).map_err(|problem| self.reading.error(problem))
    }

    /// From the first of `spaces` that has it. `fault` makes an error from a problem and its mend.
    pub fn look_up(
        &mut self,
        spaces: &[Space],
        name: &str,
        fault: impl Fn(&str, String) -> Error,
    ) -> Result<Definition<'a>, Error> {
        for key in spaces.iter().map(|&space| (space, name.to_owned())) {
            if let Some(mut statement) = self.names.wait_for(&key) {
                (self.define)(self, &mut statement)?;
                self.names.end_waiting();
            }
            if let Some(definition) = self.names.get(&key) {
                return Ok(definition.clone());
            }
        }
        Err(fault(&format!("names {}, which is not defined", quoted(name)), self.names.suggest(spaces, name)))
    }
}
