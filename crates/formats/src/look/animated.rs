//! Moves an animated model on a stage that holds still.

use std::collections::BTreeMap;

use tsuya_look::{Stage, uncolor};
use tsuya_scene::{Camera, Object, Scene};

use super::own_camera;
use crate::model::{Moment, Rig, has_room_for_copies, unshare};
use crate::{Error, Request};

#[derive(Clone)]
pub struct Animated {
    rig: Rig,
    request: Request,
    /// The one that it was loaded with, and those of the looks that were applied since.
    stages: Vec<Stage>,
}

impl std::fmt::Debug for Animated {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Animated").finish_non_exhaustive()
    }
}

/// What a new pose brings beside its objects and lights.
pub struct Posed {
    /// The file's own, if that is looked through.
    pub camera: Option<Camera>,
    pub warnings: Vec<String>,
}

/// The objects of each node.
fn by_id(objects: &[Object]) -> BTreeMap<u32, &[Object]> {
    objects.chunk_by(|one, next| one.id == next.id).map(|parts| (parts[0].id, parts)).collect()
}

/// Takes an object from the `old` pose to the `new`, and keeps what was done to it since. With it comes whether its
/// shape is new.
fn moved(current: &Object, old: &Object, new: &Object) -> (Object, bool) {
    let transform = match () {
        () if current.transform == old.transform => new.transform,
        () if new.transform == old.transform => current.transform,
        () => current.transform * old.transform.inverse() * new.transform,
    };
    let is_reshaped = old.shape.address() != new.shape.address();
    let shape = if is_reshaped { &new.shape } else { &current.shape };
    let motion = if old.motion.is_some() || new.motion.is_some() { &new.motion } else { &current.motion };
    (Object { shape: shape.clone(), transform, motion: motion.clone(), ..current.clone() }, is_reshaped)
}

impl Animated {
    pub(super) fn new(rig: Rig, request: &Request, stage: Stage) -> Self {
        Self { rig, request: request.clone(), stages: vec![stage] }
    }

    /// Tells it that another look has been applied to its scene.
    pub fn restage(&mut self, stage: Stage) {
        self.stages.push(stage);
    }

    fn placed(&self, mut scene: Scene) -> Scene {
        self.stages.iter().for_each(|stage| stage.place(&mut scene));
        scene
    }

    /// Poses the model within the `scene` that it was loaded into. After a failure, that is as it was. `None` if it
    /// has no moments of that kind.
    pub fn pose(&mut self, moment: Moment, scene: &mut Scene) -> Result<Option<Posed>, Error> {
        let old = self.placed(self.rig.scene.clone());
        let Some(model) = self.rig.pose(moment)? else { return Ok(None) };
        let camera = own_camera(&model, &self.request).ok().flatten().filter(|_| self.stages.len() == 1);
        let camera = camera.map(|camera| self.stages[0].follow(camera, &self.request.look));
        let new = self.placed(model.scene);
        self.move_objects(scene, &old, &new);
        if let Moment::Frame(_) = moment {
            (scene.annotations.labels, scene.annotations.atoms) = (new.annotations.labels, new.annotations.atoms);
        }
        if scene.lights.starts_with(&old.lights) {
            scene.lights.splice(..old.lights.len(), new.lights);
        } else {
            // Some were changed or removed since, and only the others move.
            let mut poses = old.lights.iter().zip(&new.lights).collect::<Vec<_>>();
            for light in &mut scene.lights {
                if let Some(at) = poses.iter().position(|(old, _)| *old == light) {
                    *light = poses.remove(at).1.clone();
                }
            }
        }
        Ok(Some(Posed { camera: camera.filter(|camera| camera.validate().is_ok()), warnings: model.warnings }))
    }

    fn move_objects(&self, scene: &mut Scene, old: &Scene, new: &Scene) {
        let (mut nodes, old_nodes, new_nodes) = (by_id(&scene.objects), by_id(&old.objects), by_id(&new.objects));
        // Instances are left out while they are flattened, so a node may come and go.
        for id in new_nodes.keys().filter(|id| !old_nodes.contains_key(id)) {
            nodes.entry(*id).or_default();
        }
        let mut objects = Vec::with_capacity(scene.objects.len());
        for (id, current) in nodes {
            match (old_nodes.get(&id), new_nodes.get(&id).copied().unwrap_or_default()) {
                (None, _) if !current.is_empty() => objects.extend(current.iter().map(|own| (own.clone(), false))),
                (Some(old), parts) if old.len() == current.len() && parts.len() == current.len() => {
                    objects.extend((0..parts.len()).map(|at| moved(&current[at], &old[at], &parts[at])));
                }
                (_, parts) => {
                    objects.extend(parts.iter().map(|part| (part.clone(), true)));
                    let name = new.names.get(&id).filter(|name| !name.is_empty());
                    scene.names.extend(name.map(|name| (id, name.clone())));
                }
            }
        }
        // New shapes get what loading does to them.
        let mut shapes: Vec<_> =
            objects.iter_mut().filter(|(_, is_new)| *is_new).map(|(own, _)| &mut own.shape).collect();
        if self.stages.iter().any(|stage| stage.uncolored) {
            uncolor(shapes.iter_mut().map(|shape| &mut **shape));
        }
        if has_room_for_copies(new) {
            shapes.into_iter().for_each(unshare);
        }
        scene.objects = objects.into_iter().map(|(object, _)| object).collect();
    }
}
