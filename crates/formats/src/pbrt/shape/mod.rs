//! `Shape` and instances: geometry with the material, light and transform that are current.

mod curve;
mod mesh;
mod quadric;
mod subdivision;

use std::collections::HashMap;
use std::f32::consts::PI;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use mesh::Needs;
use tsuya_scene::object::check_transform;
use tsuya_scene::{Bsdf, Glow, Input, Material, Scene, Shape};

use super::context::Context;
use super::names::Space;
use super::parameters::{Parameter, Parameters};
use super::state::State;
use super::statement::Statement;
use super::version::Version;
use crate::Error;
use crate::anchor::{self, Placement};
use crate::message::quoted;

const KINDS: &str =
    "trianglemesh plymesh bilinearmesh loopsubdiv heightfield sphere disk cylinder cone paraboloid hyperboloid curve";
/// In version 3, a shape may have these parameters of its material.
const OVERRIDES: &str = "Kd Ks Kr Kt sigma roughness uroughness vroughness eta index k opacity bumpmap color amount";
/// What an object costs here and in the tables.
const OBJECT_BYTES: usize = 256;

#[derive(Clone)]
struct Part {
    shape: Shape,
    material: Arc<Material>,
    transform: DAffine3,
}

/// A material, with the light, alpha and absorption that were given to it, by their addresses and bits.
type Dress = (usize, usize, usize, [u32; 5]);

#[derive(Default)]
pub struct Shapes<'a> {
    /// Those that stand in the world.
    scene: Scene,
    /// The transform of each of those.
    exact: Vec<DAffine3>,
    objects: HashMap<String, Rc<[Part]>>,
    /// The object that is being defined.
    open: Option<(String, Vec<Part>)>,
    /// Instances of objects that are not defined yet.
    late: Vec<(Statement<'a>, DAffine3)>,
    /// By the text of their statements, so that one that is repeated is stored once.
    built: HashMap<(&'a str, Needs), (Shape, DAffine3)>,
    /// Each keeps alive what its key has the addresses of.
    dressed: HashMap<Dress, (Arc<Material>, Box<dyn std::any::Any>)>,
}

impl Shapes<'_> {
    pub fn begin_object(&mut self, statement: &mut Statement) -> Result<(), Error> {
        let outer = self.open.replace((statement.string()?.0, Vec::new()));
        outer.map_or(Ok(()), |_| Err(statement.error("this is within another object", "end that one first")))
    }

    /// Lets go of what it shares with them.
    pub fn into_scene(mut self) -> Scene {
        let anchor = anchor::of_objects(&self.scene, &self.exact);
        anchor::settle(&mut self.scene, &self.exact, anchor);
        self.scene
    }

    pub fn end_object(&mut self) {
        self.objects.extend(self.open.take().map(|(name, parts)| (name, parts.into())));
    }
}

/// Changes each material that is not a mix.
fn changed(material: &Material, change: &impl Fn(&mut Material)) -> Material {
    let mut material = material.clone();
    match &mut material.bsdf {
        Bsdf::Mix { parts, .. } => *parts = parts.each_ref().map(|part| Arc::new(changed(part, change))),
        _ => change(&mut material),
    }
    material
}

/// Adds shapes in one graphics state.
pub struct Adder<'a, 'b> {
    pub context: &'b mut Context<'a>,
    pub state: &'b State<'a>,
    pub shapes: &'b mut Shapes<'a>,
}

impl<'a> Adder<'a, '_> {
    pub fn shape(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        let (text, given) = (statement.rest.trim(), self.context.with_defaults(statement.thing()?, "shape")?);
        given.ignore(&["faceIndices", "discarddegenerateUVs", "splitdepth", "S"]);
        let (mut surface, glowing) = (self.state.surface.clone(), self.state.glowing.clone());
        let mut alpha = self
            .context
            .given_input(&given, "alpha", Space::Numbers)?
            .filter(|alpha| alpha.constant() != Some(Vec3::ONE));
        if glowing.is_some() && self.context.version == Version::V4 && alpha.as_ref().is_some_and(Input::is_zero) {
            self.context.reading.warn("lamps with an `alpha` of 0, which pbrt hides, can be seen");
            alpha = None;
        }
        let overrides = |own: &Parameter| OVERRIDES.split(' ').any(|name| name == own.name);
        if self.context.version == Version::V3 && surface.material.is_some() && given.unused().any(overrides) {
            let overridden = given.overriding(surface.given.as_ref());
            surface = self.context.surface(&overridden)?;
            given
                .unused()
                .filter(|own| overridden.unused().all(|other| other.name != own.name))
                .for_each(|own| given.ignore(&[own.name]));
        }
        let is_clear = |material: &Arc<Material>| matches!(material.bsdf, Bsdf::Glass { .. } | Bsdf::Principled(_));
        if self.state.absorption != Vec3::ZERO && !surface.material.as_ref().is_some_and(is_clear) {
            self.context.reading.warn("media that are not within glass are left out");
        }
        let bare = || glowing.as_ref().map(|_| Arc::new(Material::emissive(0.0)));
        let Some(material) = surface.material.clone().or_else(bare) else { return Ok(()) };

        let varies = |input: &Input| input.texture.is_some();
        let coordinates =
            material.needs_coordinates() || alpha.iter().chain(glowing.iter().map(|own| &own.radiance)).any(varies);
        let needs = Needs { is_reversed: self.state.is_reversed, coordinates, emits: glowing.is_some() };
        let known = self.shapes.built.get(&(text, needs)).filter(|_| !self.context.has_defaults());
        let (shape, own_transform) = match known {
            Some(built) => built.clone(),
            None => {
                let built = self.geometry(&given, needs)?;
                given.check(built.0.validate())?;
                self.context.warn_of_unused(&given);
                if !self.context.has_defaults() {
                    self.shapes.built.insert((text, needs), built.clone());
                }
                built
            }
        };
        let mut part = Part { shape, material, transform: self.state.transform * own_transform };
        part.material = self.dress(&part, alpha)?;
        match &mut self.shapes.open {
            Some((_, parts)) => parts.push(part),
            None => self.place(&[part], DAffine3::IDENTITY)?,
        }
        Ok(())
    }

    fn geometry(&mut self, given: &Parameters, needs: Needs) -> Result<(Shape, DAffine3), Error> {
        let made = match given.kind() {
            "sphere" | "disk" | "cylinder" | "cone" | "paraboloid" | "hyperboloid" => {
                match quadric::exact(given, needs)? {
                    Some(exact) => return Ok(exact),
                    None => quadric::tessellated(given)?,
                }
            }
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
            _ => return Err(given.unknown_kind(&KINDS.split_whitespace().collect::<Vec<_>>())),
        };
        if !["curve", "bilinearmesh", "loopsubdiv"].contains(&given.kind()) {
            self.context.charge(size_of_val(&made.triangles[..]) * 2)?;
        }
        given.check(made.validate())?;
        let own_transform = DAffine3::from_translation(made.anchor);
        Ok((mesh::finish(made, needs), own_transform))
    }

    /// The part's material with the current light and medium, and the shape's own alpha.
    fn dress(&mut self, part: &Part, alpha: Option<Input>) -> Result<Arc<Material>, Error> {
        let (glowing, absorption) = (self.state.glowing.clone(), self.state.absorption);
        if glowing.is_none() && alpha.is_none() && absorption == Vec3::ZERO {
            return Ok(part.material.clone());
        }
        let gain = glowing.as_ref().and_then(|own| {
            Some(
                own.power?
                    / (PI * mesh::area(&part.shape, &part.transform) * if own.is_two_sided { 2.0 } else { 1.0 })
                        .max(1e-12),
            )
        });
        let (opacity, alpha_map) = alpha.as_ref().map_or((1.0, None), |alpha| (alpha.value.x, alpha.texture.clone()));
        let key = (
            Arc::as_ptr(&part.material).addr(),
            glowing.as_ref().map_or(0, |own| Rc::as_ptr(own).addr()),
            alpha_map.as_ref().map_or(0, |map| Arc::as_ptr(map).addr()),
            [absorption.x, absorption.y, absorption.z, opacity, gain.unwrap_or(1.0)].map(f32::to_bits),
        );
        if let Some((material, _)) = self.shapes.dressed.get(&key) {
            return Ok(material.clone());
        }
        let alpha = alpha.map(|alpha| self.context.clamped(alpha)).transpose()?;
        let material = Arc::new(changed(&part.material, &|material| {
            if let Some(own) = &glowing {
                material.emission = own.radiance.scaled(Vec3::splat(gain.unwrap_or(1.0)));
                material.glow = if own.is_two_sided { Glow::BothSides } else { Glow::Front };
                if matches!(material.bsdf, Bsdf::Diffuse(_)) && material.color.is_zero() {
                    material.bsdf = Bsdf::None;
                }
            }
            if alpha.is_some() {
                // Version 3 cuts a shape away only where its alpha is 0.
                (material.alpha, material.alpha_cutoff) =
                    (alpha.clone(), (self.context.version == Version::V3).then_some(1e-4));
            }
            let body = match &mut material.bsdf {
                Bsdf::Glass { body, .. } => body,
                Bsdf::Principled(own) => &mut own.body,
                _ => return,
            };
            body.attenuation_distance = absorption.max_element().recip().clamp(1e-12, 1e12);
            body.attenuation_color = (-absorption * body.attenuation_distance).exp();
        }));
        self.context.charge(size_of::<Material>() << (2 * material.parts().len()))?;
        self.shapes.dressed.insert(key, (material.clone(), Box::new((part.material.clone(), glowing, alpha_map))));
        Ok(material)
    }

    fn place(&mut self, parts: &[Part], placement: DAffine3) -> Result<(), Error> {
        self.context.charge(parts.len() * OBJECT_BYTES)?;
        for Part { shape, material, transform } in parts.iter().filter(|part| part.shape.primitive_count() > 0) {
            let Placement { rounded: transform, exact } = (placement * *transform).into();
            match check_transform("transform", &transform) {
                Ok(()) => {
                    self.shapes.scene.add(shape.clone(), material.clone(), transform);
                    self.shapes.exact.push(exact);
                }
                Err(_) => self.context.reading.warn("shapes that are flattened or too large are left out"),
            }
        }
        let fits = self.shapes.scene.objects.len() <= Scene::MAX_OBJECTS;
        fits.then_some(()).ok_or_else(|| {
            self.context
                .reading
                .error(format!("it has more than {} shapes", Scene::MAX_OBJECTS))
                .because(crate::Reason::TooLarge)
        })
    }

    pub fn instance(&mut self, statement: &mut Statement<'a>) -> Result<(), Error> {
        let (whole, name) = (*statement, statement.string()?.0);
        if self.shapes.open.is_some() {
            return Err(statement.error("an object can't hold an instance", "move it after the `ObjectEnd`"));
        }
        match self.shapes.objects.get(&name).cloned() {
            Some(parts) => self.place(&parts, self.state.transform)?,
            None => self.shapes.late.push((whole, self.state.transform)),
        }
        Ok(())
    }

    pub fn place_late_instances(&mut self) -> Result<(), Error> {
        for (mut statement, transform) in std::mem::take(&mut self.shapes.late) {
            let (name, token) = statement.string()?;
            let unknown = || {
                statement.text.error(
                    token,
                    format!("there is no object {}", quoted(&name)),
                    "define it with `ObjectBegin`",
                )
            };
            self.place(&self.shapes.objects.get(&name).cloned().ok_or_else(unknown)?, transform)?;
        }
        Ok(())
    }
}
