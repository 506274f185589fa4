//! Carries out statements, with the state that they change and the blocks that restore it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, Vec3};
use tsuya_scene::{Camera, Light, Scene, Settings};

use super::context::{Context, Inherited};
use super::definition::define;
use super::files::IMPORT_END;
use super::names::{Definition, Space};
use super::parameters::Parameters;
use super::setup::Setup;
use super::shape::{Adder, Shapes};
use super::sky::{self, Layer};
use super::state::State;
use super::statement::Statement;
use super::version::Version;
use super::{spectrum, transform};
use crate::Error;
use crate::message::suggest;
use crate::model::{Reading, unshare_if_small};

const MAX_BLOCKS: usize = 10_000;
const KEYWORDS: &str = "Accelerator ActiveTransform AreaLightSource Attribute AttributeBegin AttributeEnd Camera \
    ColorSpace ConcatTransform CoordSysTransform CoordinateSystem Film Identity Import Include Integrator LightSource \
    LookAt MakeNamedMaterial MakeNamedMedium Material MediumInterface NamedMaterial ObjectBegin ObjectEnd \
    ObjectInstance Option PixelFilter ReverseOrientation Rotate Sampler Scale Shape Texture Transform TransformBegin \
    TransformEnd TransformTimes Translate WorldBegin WorldEnd";

struct Block<'a> {
    opening: Statement<'a>,
    before: (State<'a>, Inherited<'a>),
}

pub struct World<'a> {
    context: Context<'a>,
    state: State<'a>,
    blocks: Vec<Block<'a>>,
    shapes: Shapes<'a>,
    lights: Vec<Light>,
    skies: Vec<Layer>,
    setup: Setup<'a>,
    systems: HashMap<String, DAffine3>,
    has_begun: bool,
    has_ended: bool,
}

impl<'a> World<'a> {
    pub fn new(reading: &'a Reading<'a>, version: Version, statements: &[Statement<'a>]) -> Self {
        let context = Context::new(reading, version, statements, define);
        let (state, blocks, shapes, lights, skies, setup, systems, has_begun, has_ended) = Default::default();
        Self { context, state, blocks, shapes, lights, skies, setup, systems, has_begun, has_ended }
    }

    pub fn carry_out(&mut self, mut statement: Statement<'a>) -> Result<(), Error> {
        if self.has_ended {
            self.context.reading.warn("what follows the first `WorldEnd` is left out");
            return Ok(());
        } else if let Some(transform) = transform::apply(&mut statement, self.state.transform)? {
            self.set_transform(transform);
        } else if !define(&mut self.context, &mut statement)? {
            self.other(&mut statement)?;
        }
        statement.end()
    }

    fn set_transform(&mut self, transform: DAffine3) {
        if self.state.is_frozen {
            self.context.reading.warn("motion blur is left out: everything stands where it starts");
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
                self.context.warn_of_unused(&options);
            }
            "ReverseOrientation" => self.state.is_reversed ^= true,
            "ColorSpace" => self.context.inherited.primaries = spectrum::primaries(&statement.thing()?)?,
            "Attribute" => self.context.add_defaults(statement.thing()?)?,
            "NamedMaterial" => self.choose(statement, Space::Materials)?,
            "MediumInterface" => {
                self.state.absorption = Vec3::ZERO;
                self.choose(statement, Space::Media)?;
                _ = statement.token();
            }
            "ObjectInstance" => self.adder().instance(statement)?,
            "Shape" => self.adder().shape(statement)?,
            "Material" | "LightSource" | "AreaLightSource" => {
                let given = self
                    .context
                    .with_defaults(statement.thing()?, if keyword == "Material" { "material" } else { "light" })?;
                if keyword == "Material" {
                    self.state.surface = self.context.surface(&given)?;
                } else {
                    self.light(keyword, &given)?;
                }
                self.context.warn_of_unused(&given);
            }
            _ => {
                let known: Vec<&str> = KEYWORDS.split_whitespace().collect();
                return Err(statement.error("this is not a statement of pbrt-v3 or pbrt-v4", suggest(keyword, &known)));
            }
        }
        Ok(())
    }

    fn adder(&mut self) -> Adder<'a, '_> {
        Adder { context: &mut self.context, state: &self.state, shapes: &mut self.shapes }
    }

    fn light(&mut self, keyword: &str, given: &Parameters) -> Result<(), Error> {
        given.ignore(&["nsamples", "samples"]);
        let (context, transform) = (&mut self.context, &self.state.transform);
        match (keyword, given.kind()) {
            ("AreaLightSource", _) => self.state.glowing = Some(Rc::new(context.glowing(given)?)),
            (_, "infinite" | "exinfinite") => self.skies.push(context.infinite_light(given, transform, &self.skies)?),
            _ => self.lights.push(context.light(given, transform)?),
        }
        Ok(())
    }

    fn choose(&mut self, statement: &mut Statement<'a>, space: Space) -> Result<(), Error> {
        let (name, token) = statement.string()?;
        if name.is_empty() && space == Space::Media {
            return Ok(());
        }
        match self
            .context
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
        self.context.names.open_block();
        self.blocks.push(Block { opening: *statement, before: (self.state.clone(), self.context.inherited.clone()) });
        Ok(())
    }

    fn close(&mut self, statement: &Statement<'a>) -> Result<(), Error> {
        let Some(Block { opening, before: (before, inherited) }) = self.blocks.pop() else {
            if self.context.version == Version::V3 {
                self.context.reading.note(format!("an `{}` that ends no block is left out", statement.keyword));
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
            _ => (self.state, self.context.inherited) = (before, inherited),
        }
        self.context.names.close_block(matches!(kind, "Attribute" | "Object"));
        if kind == "Object" {
            self.shapes.end_object();
        }
        Ok(())
    }

    pub fn finish(mut self, size: Option<[u32; 2]>) -> Result<(Scene, Camera, Settings), Error> {
        if !self.has_begun {
            return Err(self.context.reading.error("it has no `WorldBegin`, so it is not a whole pbrt scene"));
        } else if let Some(Block { opening, .. }) = self.blocks.last() {
            self.context.reading.warn(format!("an `{}` is not closed: the file may be cut off", opening.keyword));
        } else if self.context.version == Version::V3 && !self.has_ended {
            self.context.reading.warn("it has no `WorldEnd`: the file may be cut off");
        }
        self.adder().place_late_instances()?;
        let mut scene = self.shapes.into_scene();
        scene.lights = self.lights.into_iter().map(|light| light.anchored_at(scene.anchor)).collect();
        scene.background.sky = sky::sum(&self.skies);
        scene.validate().map_err(|invalid| self.context.reading.error(&invalid).because((&invalid).into()))?;
        let (camera, settings) = self.setup.finish(&self.context, &scene, size)?;
        unshare_if_small(&mut scene);
        Ok((scene, camera, settings))
    }
}
