//! Carries out statements, with the state that they change and the blocks that restore it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, Mat3, Vec3};
use tsuya_scene::{Camera, Scene, Settings};

use super::files::{Assets, IMPORT_END};
use super::light::Glowing;
use super::material::Surface;
use super::names::{Definition, Key, Names, Space};
use super::parameters::Parameters;
use super::setup::Setup;
use super::shape::Shapes;
use super::sky::Layer;
use super::statement::Statement;
use super::{Version, spectrum, transform};
use crate::Error;
use crate::message::{quoted, suggest};
use crate::model::{Reading, unshare_if_small};

const MAX_BLOCKS: usize = 10_000;
const TARGETS: [&str; 5] = ["shape", "light", "material", "medium", "texture"];
const KEYWORDS: &str = "Accelerator ActiveTransform AreaLightSource Attribute AttributeBegin AttributeEnd Camera \
    ColorSpace ConcatTransform CoordSysTransform CoordinateSystem Film Identity Import Include Integrator LightSource \
    LookAt MakeNamedMaterial MakeNamedMedium Material MediumInterface NamedMaterial ObjectBegin ObjectEnd \
    ObjectInstance Option PixelFilter ReverseOrientation Rotate Sampler Scale Shape Texture Transform TransformBegin \
    TransformEnd TransformTimes Translate WorldBegin WorldEnd";

#[derive(Clone, Default)]
pub struct State<'a> {
    pub transform: DAffine3,
    /// Whether transforms now apply only to the end of a motion, which is left out.
    is_frozen: bool,
    pub is_reversed: bool,
    pub surface: Rc<Surface<'a>>,
    pub glowing: Option<Rc<Glowing>>,
    /// Of the medium within shapes.
    pub absorption: Vec3,
    /// From the file's RGB to ours.
    pub primaries: Mat3,
    /// By target.
    pub defaults: [Option<Rc<Parameters<'a>>>; TARGETS.len()],
}

pub struct Block<'a> {
    opening: Statement<'a>,
    before: State<'a>,
    pub shadowed: Vec<(Key, Definition<'a>)>,
}

pub struct World<'a> {
    pub reading: &'a Reading<'a>,
    pub version: Version,
    pub state: State<'a>,
    pub blocks: Vec<Block<'a>>,
    pub names: Names<'a>,
    pub assets: Assets,
    pub baked: super::bake::Baked,
    pub shapes: Shapes<'a>,
    pub scene: Scene,
    pub skies: Vec<Layer>,
    pub setup: Setup<'a>,
    systems: HashMap<String, DAffine3>,
    has_begun: bool,
    has_ended: bool,
}

impl<'a> World<'a> {
    pub fn new(reading: &'a Reading<'a>, version: Version, statements: &[Statement<'a>]) -> Self {
        let (names, assets) = (Names::new(statements), Assets::preload(reading, statements));
        let (baked, state, blocks, shapes, scene, skies, setup, systems, has_begun, has_ended) = Default::default();
        Self {
            reading,
            version,
            state,
            blocks,
            names,
            assets,
            baked,
            shapes,
            scene,
            skies,
            setup,
            systems,
            has_begun,
            has_ended,
        }
    }

    pub fn warn_of_unused(&self, parameters: &Parameters) {
        for parameter in parameters.unused() {
            let owner = format!("{} {}", parameters.statement.keyword, parameters.kind());
            self.reading.warn(format!("{} of {} is left out", quoted(parameter.name), quoted(owner.trim())));
        }
    }

    pub fn with_defaults(&self, parameters: Parameters<'a>, target: &str) -> Result<Parameters<'a>, Error> {
        let defaults = TARGETS.iter().zip(&self.state.defaults).find(|(name, _)| **name == target);
        let Some((_, Some(defaults))) = defaults else { return Ok(parameters) };
        self.charge(defaults.bytes()).map(|()| parameters.or(defaults))
    }

    pub fn charge(&self, bytes: usize) -> Result<(), Error> {
        self.reading.expand(bytes).map_err(|problem| self.reading.error(problem))
    }

    pub fn carry_out(&mut self, mut statement: Statement<'a>) -> Result<(), Error> {
        if self.has_ended {
            self.reading.warn("what follows the first `WorldEnd` is left out");
            return Ok(());
        } else if let Some(transform) = transform::apply(&mut statement, self.state.transform)? {
            self.set_transform(transform);
        } else if !self.define(&mut statement)? {
            self.other(&mut statement)?;
        }
        statement.end()
    }

    fn set_transform(&mut self, transform: DAffine3) {
        if self.state.is_frozen {
            self.reading.warn("motion blur is left out: everything stands where it starts");
        } else {
            self.state.transform = transform;
        }
    }

    fn other(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        let (keyword, text) = (statement.keyword, statement.text);
        match keyword {
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" | "WorldBegin" if self.has_begun => {
                return Err(statement.error(format!("`{keyword}` comes too late"), "put it before `WorldBegin`"));
            }
            "Shape" | "LightSource" | "AreaLightSource" | "ObjectInstance" if !self.has_begun => {
                let mend = "put it after that; if this is a part of a scene, render the file that includes it";
                return Err(statement.error(format!("`{keyword}` comes before any `WorldBegin`"), mend));
            }
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" => {
                self.setup.given.insert(keyword, statement.thing()?);
                if keyword == "Camera" {
                    self.setup.placement = self.state.transform.inverse();
                    self.systems.insert("camera".to_owned(), self.setup.placement);
                }
            }
            "WorldBegin" => {
                (self.has_begun, self.state.is_frozen, self.state.transform) = (true, false, DAffine3::IDENTITY);
                self.systems.insert("world".to_owned(), DAffine3::IDENTITY);
            }
            "WorldEnd" => self.has_ended = true,
            "AttributeBegin" | "TransformBegin" | "Import" | "ObjectBegin" => self.open(statement)?,
            "AttributeEnd" | "TransformEnd" | IMPORT_END | "ObjectEnd" => self.close(statement)?,
            "CoordinateSystem" => _ = self.systems.insert(statement.string()?.0, self.state.transform),
            "CoordSysTransform" => match statement.string()? {
                (name, _) if self.systems.contains_key(&name) => self.set_transform(self.systems[&name]),
                (_, token) => return Err(text.error(token, "there is no such coordinate system", "name it first")),
            },
            "ActiveTransform" => match statement.token() {
                Some(time @ ("All" | "StartTime" | "EndTime")) => self.state.is_frozen = time == "EndTime",
                _ => return Err(statement.error("this needs a time", "add `All`, `StartTime` or `EndTime`")),
            },
            "TransformTimes" => _ = statement.numbers::<2>()?,
            "Accelerator" => _ = statement.thing()?,
            "Option" => {
                let options = statement.parameters("")?;
                options.ignore(&["rendercoordsys", "wavefront", "disabletexturefiltering", "disablewavelengthjitter"]);
                self.warn_of_unused(&options);
            }
            "ReverseOrientation" => self.state.is_reversed ^= true,
            "ColorSpace" => self.state.primaries = spectrum::primaries(&statement.thing()?)?,
            "Attribute" => {
                let given = statement.thing()?;
                let target = TARGETS.iter().position(|&target| target == given.kind());
                let (target, name) = (target.ok_or_else(|| given.unknown_kind(&TARGETS))?, given.kind());
                self.state.defaults[target] = Some(Rc::new(self.with_defaults(given, name)?));
            }
            "NamedMaterial" => self.choose(statement, Space::Materials)?,
            "MediumInterface" => {
                self.state.absorption = Vec3::ZERO;
                self.choose(statement, Space::Media)?;
                _ = statement.token();
            }
            "ObjectInstance" => self.instance(statement)?,
            "Shape" => self.shape(statement)?,
            "Material" | "LightSource" | "AreaLightSource" => {
                let given =
                    self.with_defaults(statement.thing()?, if keyword == "Material" { "material" } else { "light" })?;
                match keyword {
                    "Material" => self.state.surface = self.surface(&given)?,
                    "LightSource" => self.light(&given)?,
                    _ => self.state.glowing = Some(Rc::new(self.glowing(&given)?)),
                }
                self.warn_of_unused(&given);
            }
            _ => {
                let known: Vec<&str> = KEYWORDS.split_whitespace().collect();
                return Err(statement.error("this is not a statement of pbrt-v3 or pbrt-v4", suggest(keyword, &known)));
            }
        }
        Ok(())
    }

    fn choose(&mut self, statement: &mut Statement<'a>, space: Space) -> Result<(), Error> {
        let (name, token) = statement.string()?;
        if name.is_empty() && space == Space::Media {
            return Ok(());
        }
        match self
            .look_up(&[space], &name, |problem, mend| statement.text.error(token, format!("this {problem}"), mend))?
        {
            Definition::Material(surface) => self.state.surface = surface,
            Definition::Medium(absorption) => self.state.absorption = absorption,
            Definition::Texture(_) => unreachable!("textures have spaces of their own"),
        }
        Ok(())
    }

    fn open(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        if self.blocks.len() == MAX_BLOCKS {
            return Err(statement.error("blocks are nested too deeply", format!("nest at most {MAX_BLOCKS}")));
        } else if statement.keyword == "ObjectBegin" {
            self.shapes.begin_object(statement)?;
        }
        self.blocks.push(Block { opening: *statement, before: self.state.clone(), shadowed: Vec::new() });
        Ok(())
    }

    fn close(&mut self, statement: &Statement<'a>) -> Result<(), Error> {
        let Some(Block { opening, before, shadowed }) = self.blocks.pop() else {
            if self.version == Version::V3 {
                self.reading.warn(format!("an `{}` that ends no block is left out", statement.keyword));
                return Ok(());
            }
            return Err(statement.error("this ends no block", "remove it, or add its beginning"));
        };
        let kind = statement.keyword.trim_end_matches("End").trim();
        match kind {
            _ if opening.keyword.trim_end_matches("Begin") != kind => {
                let problem = format!("this block is not closed by the end of the `{kind}` around it");
                return Err(opening.error(problem, "end the inner block first"));
            }
            "Transform" => (self.state.transform, self.state.is_frozen) = (before.transform, before.is_frozen),
            _ => self.state = before,
        }
        match (kind, self.blocks.last_mut()) {
            ("Attribute" | "Object", _) => self.names.defined.extend(shadowed.into_iter().rev()),
            (_, Some(outer)) => outer.shadowed.extend(shadowed),
            _ => {}
        }
        if kind == "Object" {
            self.shapes.end_object();
        }
        Ok(())
    }

    pub fn finish(mut self, size: Option<[u32; 2]>) -> Result<(Scene, Camera, Settings), Error> {
        if !self.has_begun {
            return Err(self.reading.error("it has no `WorldBegin`, so it is not a whole pbrt scene"));
        } else if let Some(Block { opening, .. }) = self.blocks.last() {
            self.reading.warn(format!("an `{}` is not closed: the file may be cut off", opening.keyword));
        } else if self.version == Version::V3 && !self.has_ended {
            self.reading.warn("it has no `WorldEnd`: the file may be cut off");
        }
        self.place_late_instances()?;
        self.scene.background.sky = super::sky::sum(&self.skies);
        self.scene.validate().map_err(|invalid| self.reading.error(invalid))?;
        let (camera, settings) = self.camera_and_settings(size)?;
        drop(self.shapes);
        unshare_if_small(&mut self.scene);
        Ok((self.scene, camera, settings))
    }
}
