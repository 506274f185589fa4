//! Motion blur of an animation, from its poses while the shutter is open.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine3A;
use tsuya_scene::{CameraMotion, Motion, Movement, Object};

use super::Model;

/// A mesh that changes its shape is drawn in one more than this many poses, which take turns.
pub const STEPS: usize = 16;

/// Between two poses it turns the short way, and not along a chord.
fn rigid(poses: &[&Object]) -> Option<Arc<Motion>> {
    let step = |pair: &[&Object]| Movement::Matrices([pair[0], pair[1]].map(|own| own.transform.as_daffine3()));
    if poses.iter().all(|own| own.transform == poses[0].transform) {
        return None;
    }
    let steps: Vec<Movement> = poses.windows(2).map(step).collect();
    let finest = steps.iter().map(Movement::steps).max().unwrap_or(1);
    Motion::sampled(finest * STEPS, |time| {
        let place = time * STEPS as f64;
        let index = (place as usize).min(STEPS - 1);
        steps[index].at(place - index as f64)
    })
}

fn in_turn(object: &Object, step: usize) -> Object {
    let window = [-0.5, 0.5].map(|side| ((step as f32 + side) / STEPS as f32).clamp(0.0, 1.0));
    Object { motion: Some(Arc::new(Motion { keys: vec![Affine3A::IDENTITY; 2], window })), ..object.clone() }
}

/// `later` has the model at each of the [`STEPS`] after the opening.
pub fn blur(model: &mut Model, later: &[Model]) {
    let mut nodes = BTreeMap::<u32, [&[Object]; STEPS + 1]>::new();
    for (step, pose) in [&*model].into_iter().chain(later).enumerate() {
        for parts in pose.scene.objects.chunk_by(|one, next| one.id == next.id) {
            nodes.entry(parts[0].id).or_insert([&[]; STEPS + 1])[step] = parts;
        }
    }
    let mut objects = Vec::new();
    for poses in nodes.into_values() {
        let most = poses.iter().map(|parts| parts.len()).max().unwrap_or(0);
        for part in 0..most {
            let own: Vec<&Object> = poses.iter().filter_map(|parts| parts.get(part)).collect();
            let keeps_form = poses.iter().all(|parts| parts.len() == most)
                && own.iter().all(|other| other.shape.address() == own[0].shape.address());
            match keeps_form.then(|| rigid(&own)) {
                Some(motion) if motion.as_ref().is_none_or(|motion| motion.validate().is_ok()) => {
                    objects.push(Object { motion, ..own[0].clone() });
                }
                _ => objects
                    .extend(poses.iter().enumerate().filter_map(|(step, parts)| Some(in_turn(parts.get(part)?, step)))),
            }
        }
    }
    model.scene.objects = objects;
    for (own, last) in model.cameras.iter_mut().zip(later.last().into_iter().flat_map(|last| &last.cameras)) {
        let (own, last) = (&mut own.camera, &last.camera);
        own.motion = CameraMotion { from: last.from - own.from, at: last.at - own.at, up: last.up - own.up, fov: 0.0 };
    }
}
