//! Where shapes stand and how they move, on their own or in instances.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3};
use tsuya_scene::object::check_transform;
use tsuya_scene::{Material, Motion, Object, Scene, Shape};

use crate::Error;
use crate::anchor;
use crate::message::quoted;
use crate::pbrt::context::Context;
use crate::pbrt::motion::Animated;
use crate::pbrt::statement::Statement;
use crate::pbrt::version::Version;

/// What an object costs here and in the tables.
const OBJECT_BYTES: usize = 256;

pub struct Part {
    pub shape: Shape,
    pub material: Arc<Material>,
    /// From our shape to pbrt's.
    pub own: DAffine3,
    pub transform: Animated,
}

#[derive(Default)]
pub struct Placed<'a> {
    /// Those that stand in the world.
    scene: Scene,
    /// The transform of each of those.
    exact: Vec<DAffine3>,
    objects: HashMap<String, Rc<[Part]>>,
    /// The object that is being defined.
    open: Option<(String, Vec<Part>)>,
    /// Instances of objects that are not defined yet.
    late: Vec<(Statement<'a>, Animated)>,
    /// With the transforms that it was made from. The shapes that move together come together.
    last_motion: Option<([Animated; 2], DAffine3, Option<Arc<Motion>>)>,
}

fn mesh_anchor(object: &Object) -> DVec3 {
    if let Shape::Mesh(mesh) = &object.shape { mesh.anchor } else { DVec3::ZERO }
}

impl<'a> Placed<'a> {
    pub fn begin_object(&mut self, statement: &mut Statement) -> Result<(), Error> {
        let outer = self.open.replace((statement.string()?.0, Vec::new()));
        outer.map_or(Ok(()), |_| Err(statement.error("this is within another object", "end that one first")))
    }

    pub fn end_object(&mut self) {
        self.objects.extend(self.open.take().map(|(name, parts)| (name, parts.into())));
    }

    pub fn is_in_object(&self) -> bool {
        self.open.is_some()
    }

    pub fn add(&mut self, context: &Context, part: Part) -> Result<(), Error> {
        let Some((_, parts)) = &mut self.open else { return self.place(context, &[part], &Animated::default()) };
        parts.push(part);
        Ok(())
    }

    pub fn instance(
        &mut self,
        context: &Context,
        statement: &mut Statement<'a>,
        transform: Animated,
    ) -> Result<(), Error> {
        let (whole, name) = (*statement, statement.string()?.0);
        if self.is_in_object() {
            return Err(statement.error("an object can't hold an instance", "move it after the `ObjectEnd`"));
        }
        match self.objects.get(&name).cloned() {
            Some(parts) => self.place(context, &parts, &transform)?,
            None if context.version == Version::V3 => context.warn_of_undefined(&name),
            None => self.late.push((whole, transform)),
        }
        Ok(())
    }

    fn place(&mut self, context: &Context, parts: &[Part], placement: &Animated) -> Result<(), Error> {
        context.charge(parts.len() * OBJECT_BYTES)?;
        let opening = context.times.at(placement, 0.0);
        for part in parts.iter().filter(|part| part.shape.primitive_count() > 0) {
            let exact = opening * (context.times.at(&part.transform, 0.0) * part.own);
            if check_transform("transform", &exact.as_affine3a()).is_err() {
                context.reading.warn("shapes that are flattened or too large are left out");
                continue;
            }
            let object =
                Object::new(part.shape.clone(), part.material.clone(), exact.as_affine3a(), self.scene.next_id());
            let motion = self.motion(context, placement, part)?;
            self.scene.objects.push(Object { motion, ..object });
            self.exact.push(exact);
        }
        let too_many = || context.reading.error(format!("it has more than {} shapes", Scene::MAX_OBJECTS));
        (self.scene.objects.len() <= Scene::MAX_OBJECTS)
            .then_some(())
            .ok_or_else(|| too_many().because(crate::Reason::TooLarge))
    }

    fn motion(&mut self, context: &Context, placement: &Animated, part: &Part) -> Result<Option<Arc<Motion>>, Error> {
        let chain = [*placement, part.transform];
        if chain.iter().all(|[start, end]| start == end) {
            return Ok(None);
        }
        let motion = match &self.last_motion {
            Some((known, own, motion)) if (known, own) == (&chain, &part.own) => motion.clone(),
            _ => context.times.motion(placement, &part.transform, part.own),
        };
        context.charge(motion.as_ref().map_or(0, |motion| size_of_val(&motion.keys[..])))?;
        self.last_motion = Some((chain, part.own, motion.clone()));
        if motion.as_ref().is_some_and(|motion| motion.validate().is_err()) {
            context.reading.warn("shapes that are flattened as they move stand where they start");
            return Ok(None);
        }
        Ok(motion)
    }

    pub fn into_scene(mut self, context: &Context) -> Result<Scene, Error> {
        for (mut statement, transform) in std::mem::take(&mut self.late) {
            let (name, token) = statement.string()?;
            let problem = format!("there is no object {}", quoted(&name));
            let unknown = || statement.text.error(token, problem, "define it with `ObjectBegin`");
            self.place(context, &self.objects.get(&name).cloned().ok_or_else(unknown)?, &transform)?;
        }
        let anchor = anchor::of_objects(&self.scene, &self.exact);
        let moving = self.scene.objects.iter().enumerate().filter(|(_, object)| object.motion.is_some());
        let before: Vec<(usize, DVec3)> = moving.map(|(index, object)| (index, mesh_anchor(object))).collect();
        anchor::settle(&mut self.scene, &self.exact, anchor);
        // A mesh that is now measured from another point must still turn about the old one.
        for (index, before) in before {
            let object = &mut self.scene.objects[index];
            let shift = DAffine3::from_translation(mesh_anchor(object) - before);
            let shifted = |key: &mut Affine3A| *key = (shift.inverse() * key.as_daffine3() * shift).as_affine3a();
            for motion in object.motion.iter_mut().filter(|_| shift != DAffine3::IDENTITY) {
                Arc::make_mut(motion).keys.iter_mut().for_each(shifted);
            }
        }
        Ok(self.scene)
    }
}
