//! What parameters are read with: the scene's files, its names, and the defaults that are current.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3};
use tsuya_scene::{Image, Input};

use super::files::Assets;
use super::integrator::Integrator;
use super::motion::Times;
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
type Define<'a> = fn(&mut Context<'a>, &mut Statement<'a>, DAffine3) -> Result<bool, Error>;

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
    pub integrator: Integrator<'a>,
    pub times: Times,
    pub inherited: Inherited<'a>,
    pub names: Names<'a>,
    pub assets: Assets,
    pub baked: Baked,
    /// What the scene is expected to be measured from, and whether anything has relied on that.
    pub anchor: (DVec3, Cell<bool>),
    define: Define<'a>,
}

impl<'a> Context<'a> {
    pub fn new(
        reading: &'a Reading<'a>,
        version: Version,
        statements: &'a [Statement<'a>],
        define: Define<'a>,
    ) -> Self {
        let (names, assets) = (Names::new(statements, version), Assets::preload(reading, statements));
        let (integrator, (times, inherited, baked, anchor)) = (Integrator::of(statements, version), Default::default());
        Self { reading, version, integrator, times, inherited, names, assets, baked, anchor, define }
    }

    /// From the scene's coordinates to the file's.
    pub fn anchored(&self) -> DAffine3 {
        self.anchor.1.set(true);
        DAffine3::from_translation(self.anchor.0)
    }

    /// Version 3 goes on without a thing that it doesn't know, and version 4 stops.
    pub fn unknown_kind(&self, given: &Parameters, known: &[&str]) -> Result<(), Error> {
        if self.version == Version::V4 {
            return Err(given.unknown_kind(known));
        }
        let (keyword, kind) = (given.statement.keyword, quoted(given.kind()));
        let outcome = if keyword.ends_with("Material") { "is `matte`" } else { "is left out" };
        self.reading.warn(format!("pbrt has no `{keyword}` of the kind {kind}, so it {outcome}"));
        given.ignore_rest();
        Ok(())
    }

    pub fn warn_of_undefined(&self, name: &str) {
        self.reading.warn(format!("{} is not defined where it is used, so it is left out, as in pbrt", quoted(name)));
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

    /// From the first of `spaces` that has it. `fault` makes an error from a problem and its mend. Version 3 goes on
    /// with `None`.
    pub fn look_up(
        &mut self,
        spaces: &[Space],
        name: &str,
        fault: impl Fn(&str, String) -> Error,
    ) -> Result<Option<Definition<'a>>, Error> {
        for key in spaces.iter().map(|&space| (space, name.to_owned())) {
            if let Some((mut statement, placement)) = self.names.wait_for(&key) {
                (self.define)(self, &mut statement, placement)?;
                self.names.end_waiting(key.clone());
            }
            if let Some(definition) = self.names.get(&key) {
                return Ok(Some(definition.clone()));
            }
        }
        if self.version == Version::V3 {
            self.warn_of_undefined(name);
            return Ok(None);
        }
        Err(fault(&format!("names {}, which is not defined", quoted(name)), self.names.suggest(spaces, name)))
    }
}
