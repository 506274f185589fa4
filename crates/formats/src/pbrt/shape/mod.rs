//! `Shape` and instances: geometry with the material, light and transform that are current.

mod curve;
mod dress;
mod mesh;
mod place;
mod power;
mod quadric;
mod relief;
mod subdivision;

use std::collections::HashMap;
use std::f32::consts::PI;
use std::rc::Rc;
use std::sync::Arc;

use dress::{Dress, Dressed};
use glam::{DAffine3, DMat3, Vec3};
use mesh::Needs;
use place::{Part, Placed};
use relief::Maps;
use tsuya_scene::{Body, Bsdf, Input, Material, Shape};

use super::context::Context;
use super::motion::Animated;
use super::names::{Space, Surface};
use super::parameters::{Parameter, Parameters};
use super::state::State;
use super::statement::Statement;
use super::texture::facing;
use super::version::Version;
use crate::Error;

const KINDS: &str =
    "trianglemesh plymesh bilinearmesh loopsubdiv heightfield sphere disk cylinder cone paraboloid hyperboloid curve";
/// In version 3, a shape may have these parameters of its material.
const OVERRIDES: &str = "Kd Ks Kr Kt sigma roughness uroughness vroughness eta index k opacity bumpmap color amount";

pub struct Shapes<'a> {
    pub placed: Placed<'a>,
    /// By the text of their statements, so that one that is repeated is stored once.
    built: HashMap<(&'a str, Needs), (Shape, DAffine3)>,
    dressed: Dressed,
    boundary: Arc<Material>,
}

impl Default for Shapes<'_> {
    fn default() -> Self {
        let (placed, built, dressed) = Default::default();
        let boundary = Material::new(Bsdf::Boundary(Body { is_relative: true, ..Body::default() }), 1.0);
        Self { placed, built, dressed, boundary: Arc::new(boundary) }
    }
}

impl<'a> Shapes<'a> {
    /// Lets go of what it shares with them.
    pub fn into_placed(self) -> Placed<'a> {
        self.placed
    }
}

/// Adds shapes in one graphics state.
pub struct Adder<'a, 'b> {
    pub context: &'b mut Context<'a>,
    pub state: &'b State<'a>,
    pub transform: Animated,
    pub shapes: &'b mut Shapes<'a>,
}

impl<'a> Adder<'a, '_> {
    pub fn shape(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        let (text, given) = (statement.rest.trim(), self.context.with_defaults(statement.thing()?, "shape")?);
        given.ignore(&["faceIndices", "discarddegenerateUVs", "splitdepth"]);
        let Some(mut dress) = self.dress(&given)? else { return Ok(()) };
        let (linear, maps) = (self.transform[0].matrix3, Maps::of(&dress.material));
        let mut directions = facing::directions(&dress.material);
        directions.extend(dress.alpha.iter().filter_map(facing::direction));
        let mut others = dress.alpha.iter().chain(dress.glowing.iter().map(|own| &own.radiance));
        let needs = Needs {
            is_reversed: self.state.is_reversed,
            is_mirrored: maps != Maps::default() && linear.determinant() < 0.0,
            coordinates: dress.material.needs_coordinates() || others.any(|input| input.texture.is_some()),
            triangles: !directions.is_empty(),
            emits: dress.glowing.is_some(),
            maps,
            has_own_frame: matches!(given.kind(), "trianglemesh" | "plymesh" | "loopsubdiv"),
        };
        let (shape, own) = self.built(text, &given, needs)?;
        let shape = self.facing(shape, linear, &directions)?;
        if let Shape::Mesh(mesh) = &shape
            && needs.bumps_by_frame(mesh)
        {
            dress.tilt = self.context.tilt(mesh, linear)?;
        }
        let sides = if dress.glowing.as_ref().is_some_and(|own| own.is_two_sided) { 2.0 } else { 1.0 };
        let power = dress.glowing.as_ref().and_then(|own| own.power);
        let pieces =
            if power.is_some() { power::pieces(self.context, &given, &shape, linear)? } else { vec![(shape, 0.0)] };
        for (shape, area) in pieces {
            dress.gain = power.map_or(1.0, |power| power / (PI * area * sides).max(1e-12));
            let material = self.shapes.dressed.material(self.context, &dress)?;
            self.shapes.placed.add(self.context, Part { shape, material, own, transform: self.transform })?;
        }
        Ok(())
    }

    /// `None` if the shape does nothing to light.
    fn dress(&mut self, given: &Parameters<'a>) -> Result<Option<Dress>, Error> {
        let mut alpha = self.context.given_input(given, "alpha", Space::Numbers)?;
        alpha = alpha.filter(|alpha| alpha.constant().is_none_or(|alpha| alpha.x < 1.0));
        let (surface, sides) = (self.surface(given)?, self.state.sides().cloned());
        let glowing = self.state.glowing.clone().filter(|_| self.may_glow(&surface));
        if glowing.is_some() && self.context.version == Version::V4 && alpha.as_ref().is_some_and(Input::is_zero) {
            self.context.reading.warn("lamps with an `alpha` of 0, which pbrt hides, can be seen");
            alpha = None;
        }
        let material = match (&surface.material, &glowing, &sides) {
            (Some(material), ..) => material.clone(),
            (None, Some(_), _) => Arc::new(Material::emissive(0.0)),
            (None, None, Some(_)) => {
                if alpha.take().is_some() {
                    self.context.reading.warn("the `alpha` of a shape that only bounds a medium is left out");
                }
                self.shapes.boundary.clone()
            }
            (None, None, None) => return Ok(None),
        };
        Ok(Some(Dress { material, glowing, gain: 1.0, alpha, sides, tilt: None }))
    }

    /// The current one, with what a shape of version 3 overrides.
    fn surface(&mut self, given: &Parameters<'a>) -> Result<Rc<Surface<'a>>, Error> {
        let (surface, overrides) =
            (&self.state.surface, |own: &Parameter| OVERRIDES.split(' ').any(|name| name == own.name));
        if self.context.version == Version::V4 || surface.material.is_none() || !given.unused().any(overrides) {
            return Ok(surface.clone());
        }
        let overridden = given.overriding(surface.given.as_ref());
        let surface = self.context.surface(&overridden)?;
        given
            .unused()
            .filter(|own| overridden.unused().all(|other| other.name != own.name))
            .for_each(|own| given.ignore(&[own.name]));
        Ok(surface)
    }

    fn may_glow(&self, surface: &Surface) -> bool {
        let (reading, is_instanced) = (self.context.reading, self.shapes.placed.is_in_object());
        let dark = match self.context.version {
            _ if self.transform[0] != self.transform[1] => "shapes that move",
            Version::V4 if is_instanced => "instances",
            Version::V4 if surface.material.is_none() => "shapes with the material `interface`",
            _ => {
                if is_instanced {
                    reading.warn("lamps in instances light the scene, though in pbrt they are only seen");
                }
                return true;
            }
        };
        reading.warn(format!("as in pbrt, {dark} give no light"));
        false
    }

    fn built(&mut self, text: &'a str, given: &Parameters, needs: Needs) -> Result<(Shape, DAffine3), Error> {
        if let Some(known) = self.shapes.built.get(&(text, needs)).filter(|_| !self.context.has_defaults()) {
            return Ok(known.clone());
        }
        let built = self.geometry(given, needs)?;
        given.check(built.0.validate())?;
        self.context.warn_of_unused(given);
        if !self.context.has_defaults() {
            self.shapes.built.insert((text, needs), built.clone());
        }
        Ok(built)
    }

    /// With the coordinates that its `directionmix` textures read.
    fn facing(&self, shape: Shape, linear: DMat3, directions: &[Vec3]) -> Result<Shape, Error> {
        let (Shape::Mesh(own), Some(&first)) = (&shape, directions.first()) else { return Ok(shape) };
        if directions.iter().any(|&other| other != first) {
            self.context.reading.warn("the `directionmix` textures on one shape all take the first one's direction");
        }
        if self.shapes.placed.is_in_object() || self.transform[0] != self.transform[1] {
            self.context.reading.warn("`directionmix` doesn't follow the turns of instances and moving shapes");
        }
        self.context.charge(own.triangles.len() * mesh::LOOSE_TRIANGLE_BYTES)?;
        Ok(Shape::Mesh(Arc::new(mesh::with_cosines(own, linear, first))))
    }

    fn geometry(&mut self, given: &Parameters, needs: Needs) -> Result<(Shape, DAffine3), Error> {
        let made = match given.kind() {
            kind if quadric::KINDS.contains(&kind) => match quadric::exact(given, needs)? {
                Some(exact) => return Ok(exact),
                None => quadric::tessellated(given)?,
            },
            "trianglemesh" => mesh::triangles(given)?,
            "plymesh" => self
                .context
                .assets
                .mesh(self.context.reading, given.find("filename").ok_or_else(|| given.missing("string filename"))?)?,
            "bilinearmesh" => mesh::patches(given, &|bytes| self.context.charge(bytes))?,
            "heightfield" => mesh::height_field(given)?,
            "loopsubdiv" => subdivision::subdivide(given, &|bytes| self.context.charge(bytes))?,
            "curve" => curve::tessellated(given, &|bytes| self.context.charge(bytes))?,
            "nurbs" => {
                self.context.reading.warn("its `nurbs` are left out");
                given.ignore_rest();
                Default::default()
            }
            _ => {
                self.context.unknown_kind(given, &KINDS.split(' ').collect::<Vec<_>>()).map(|()| Default::default())?
            }
        };
        if !["curve", "bilinearmesh", "loopsubdiv"].contains(&given.kind()) {
            self.context.charge(size_of_val(&made.triangles[..]) * 2)?;
        }
        given.check(made.validate())?;
        let own_transform = DAffine3::from_translation(made.anchor);
        Ok((mesh::finish(made, needs), own_transform))
    }
}
