//! Carries out statements, with the state that they change and the blocks that restore it.

use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use tsuya_scene::{Camera, Light, Medium, Scene, Settings};

use super::context::{Context, Inherited};
use super::definition::define;
use super::files::IMPORT_END;
use super::names::{Definition, Space};
use super::parameters::Parameters;
use super::setup::Setup;
use super::shape::{Adder, Shapes};
use super::sky::{self, Layer};
use super::spectrum;
use super::state::State;
use super::statement::Statement;
use super::transform::Transforms;
use super::version::Version;
use crate::Error;
use crate::message::{quoted, suggest};
use crate::model::{Reading, unshare_if_small};

const MAX_BLOCKS: usize = 10_000;
const KEYWORDS: &str = "Accelerator ActiveTransform AreaLightSource Attribute AttributeBegin AttributeEnd Camera \
    ColorSpace ConcatTransform CoordSysTransform CoordinateSystem Film Identity Import Include Integrator LightSource \
    LookAt MakeNamedMaterial MakeNamedMedium Material MediumInterface NamedMaterial ObjectBegin ObjectEnd \
    ObjectInstance Option PixelFilter ReverseOrientation Rotate Sampler Scale Shape Texture Transform TransformBegin \
    TransformEnd TransformTimes Translate WorldBegin WorldEnd";
/// The options that change only how pbrt itself works.
const IDLE_OPTIONS: &str = "rendercoordsys wavefront seed pixelstats msereferenceimage msereferenceout \
    disabletexturefiltering disablewavelengthjitter";

pub struct Built {
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    /// Whether it is right only if its anchor is the one that was expected.
    pub relies_on_anchor: bool,
}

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
    transforms: Transforms,
    camera_medium: Option<Arc<Medium>>,
    has_begun: bool,
    has_ended: bool,
}

impl<'a> World<'a> {
    /// `anchor` is the one that the scene is expected to get.
    pub fn new(reading: &'a Reading<'a>, version: Version, statements: &'a [Statement<'a>], anchor: DVec3) -> Self {
        let mut context = Context::new(reading, version, statements, define);
        context.anchor.0 = anchor;
        let (state, blocks, shapes, lights, skies, setup, transforms, camera_medium, has_begun, has_ended) =
            Default::default();
        Self { context, state, blocks, shapes, lights, skies, setup, transforms, camera_medium, has_begun, has_ended }
    }

    pub fn carry_out(&mut self, mut statement: Statement<'a>) -> Result<(), Error> {
        let reading = self.context.reading;
        if self.has_ended {
            reading.warn("what follows the first `WorldEnd` is left out");
            return Ok(());
        }
        let is_done = self.transforms.follow(&mut statement, |remark| reading.warn(remark))?
            || define(&mut self.context, &mut statement, self.transforms.current[0])?;
        if !is_done {
            self.other(&mut statement)?;
        }
        statement.end()
    }

    fn other(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        let keyword = statement.keyword;
        match keyword {
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" | "WorldBegin" if self.has_begun => {
                return Err(statement.error(format!("`{keyword}` comes too late"), "put it before `WorldBegin`"));
            }
            "Shape" | "LightSource" | "AreaLightSource" | "ObjectInstance" if !self.has_begun => {
                let mend = "put it after that; if this is a part of a scene, render the file that includes it";
                return Err(statement.error(format!("`{keyword}` comes before any `WorldBegin`"), mend));
            }
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" => {
                let given = statement.thing()?;
                if keyword == "Camera" {
                    let [open, close] =
                        [given.number("shutteropen", 0.0)?, given.number("shutterclose", 1.0)?].map(f64::from);
                    self.context.times.shutter = [open.min(close), open.max(close)];
                    self.setup.placement = self.transforms.current.map(|end| end.inverse());
                    self.camera_medium = self.state.media[1].clone();
                }
                self.setup.given.insert(keyword, given);
            }
            "WorldBegin" => self.has_begun = true,
            "WorldEnd" => self.has_ended = true,
            "AttributeBegin" | "TransformBegin" | "Import" | "ObjectBegin" => self.open(statement)?,
            "AttributeEnd" | "TransformEnd" | IMPORT_END | "ObjectEnd" => self.close(statement)?,
            "TransformTimes" if self.has_begun => {
                statement.numbers::<2>()?;
                self.context.reading.warn("`TransformTimes` is left out, as it comes after `WorldBegin`");
            }
            "TransformTimes" => self.context.times.transforms = statement.numbers()?,
            "Accelerator" => _ = statement.thing()?,
            "Option" => self.option(statement)?,
            "ReverseOrientation" => self.state.is_reversed ^= true,
            "ColorSpace" => self.context.inherited.primaries = spectrum::primaries(&statement.thing()?)?,
            "Attribute" => self.context.add_defaults(statement.thing()?)?,
            "NamedMaterial" => {
                if let Some(Definition::Material(surface)) = self.choose(statement, Space::Materials)? {
                    self.state.surface = surface;
                }
            }
            "MediumInterface" => {
                let inside = self.medium(statement)?;
                let has_outside = { *statement }.token().is_some();
                self.state.media = [inside.clone(), if has_outside { self.medium(statement)? } else { inside }];
            }
            "ObjectInstance" => self.shapes.placed.instance(&self.context, statement, self.transforms.current)?,
            "Shape" => {
                let (context, transform) = (&mut self.context, self.transforms.current);
                Adder { context, state: &self.state, transform, shapes: &mut self.shapes }.shape(statement)?;
            }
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

    /// pbrt's parser takes a bare name, and its manual has a type before it.
    fn option(&self, statement: &mut Statement) -> Result<(), Error> {
        let declaration = statement.string()?.0;
        let name = declaration.split_whitespace().last().unwrap_or_default().replace(['-', '_'], "").to_lowercase();
        let value = std::mem::take(&mut statement.rest).trim_matches(['[', ']', '"', ' ', '\t', '\r', '\n']);
        if value.is_empty() {
            return Err(statement.error("this option has no value", "add one after its name"));
        } else if value != "false" && !IDLE_OPTIONS.split_whitespace().any(|idle| idle == name) {
            self.context.reading.warn(format!("the option {} is left out", quoted(&name)));
        }
        Ok(())
    }

    fn light(&mut self, keyword: &str, given: &Parameters) -> Result<(), Error> {
        given.ignore(&["nsamples", "samples"]);
        let (context, transform) = (&mut self.context, &self.transforms.current[0]);
        match (keyword, given.kind()) {
            ("AreaLightSource", _) => self.state.glowing = context.glowing(given)?.map(Rc::new),
            (_, "infinite" | "exinfinite") => self.skies.push(context.infinite_light(given, transform, &self.skies)?),
            _ => self.lights.extend(context.light(given, transform)?),
        }
        Ok(())
    }

    /// What the statement's next string names.
    fn choose(&mut self, statement: &mut Statement<'a>, space: Space) -> Result<Option<Definition<'a>>, Error> {
        let (name, token) = statement.string()?;
        if name.is_empty() && space == Space::Media {
            return Ok(None);
        }
        self.context
            .look_up(&[space], &name, |problem, mend| statement.text.error(token, format!("this {problem}"), mend))
    }

    fn medium(&mut self, statement: &mut Statement<'a>) -> Result<Option<Arc<Medium>>, Error> {
        Ok(if let Some(Definition::Medium(medium)) = self.choose(statement, Space::Media)? { medium } else { None })
    }

    fn open(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        if self.blocks.len() == MAX_BLOCKS {
            return Err(statement.error("blocks are nested too deeply", format!("nest at most {MAX_BLOCKS}")));
        } else if statement.keyword == "ObjectBegin" {
            self.shapes.placed.begin_object(statement)?;
        }
        self.context.names.open_block();
        self.blocks.push(Block { opening: *statement, before: (self.state.clone(), self.context.inherited.clone()) });
        Ok(())
    }

    fn close(&mut self, statement: &Statement<'a>) -> Result<(), Error> {
        let Some(Block { opening, before: (before, inherited) }) = self.blocks.pop() else {
            self.context.reading.warn(format!("an `{}` that ends no block is left out", statement.keyword));
            return Ok(());
        };
        let kind_of = |keyword: &'a str| match keyword.trim_end_matches("Begin").trim_end_matches("End").trim() {
            "Transform" if self.context.version == Version::V4 => "Attribute",
            kind => kind,
        };
        let kind = kind_of(statement.keyword);
        if kind_of(opening.keyword) != kind {
            let problem = format!("this block is not closed by the end of the `{kind}` around it");
            return Err(opening.error(problem, "end the inner block first"));
        } else if kind != "Transform" {
            (self.state, self.context.inherited) = (before, inherited);
        }
        self.context.names.close_block(matches!(kind, "Attribute" | "Object"));
        if kind == "Object" {
            self.shapes.placed.end_object();
        }
        Ok(())
    }

    pub fn finish(self, size: Option<[u32; 2]>) -> Result<Built, Error> {
        if !self.has_begun {
            return Err(self.context.reading.error("it has no `WorldBegin`, so it is not a whole pbrt scene"));
        } else if let Some(Block { opening, .. }) = self.blocks.last() {
            self.context.reading.warn(format!("an `{}` is not closed: the file may be cut off", opening.keyword));
        } else if self.context.version == Version::V3 && !self.has_ended {
            self.context.reading.warn("it has no `WorldEnd`: the file may be cut off");
        }
        let mut scene = self.shapes.into_placed().into_scene(&self.context)?;
        // Version 3 makes its camera last, in whatever medium is outside by then.
        let [_, last_outside] = self.state.media;
        scene.camera_medium = if self.context.version == Version::V3 { last_outside } else { self.camera_medium };
        scene.lights = self.lights.into_iter().map(|light| light.anchored_at(scene.anchor)).collect();
        scene.background.sky = sky::sum(&self.skies);
        scene.validate().map_err(|invalid| self.context.reading.error(&invalid).because((&invalid).into()))?;
        let (camera, settings) = self.setup.finish(&self.context, &scene, size)?;
        unshare_if_small(&mut scene);
        Ok(Built { scene, camera, settings, relies_on_anchor: self.context.anchor.1.get() })
    }
}
