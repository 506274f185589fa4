//! A model that can be posed again: a file's animation, or the frames of a molecule.

use std::sync::Arc;

use tsuya_scene::Scene;

use super::animation::Animation;
use super::molecule::Trajectory;
use super::{Fit, Model};
use crate::Error;

#[derive(Clone, Copy)]
pub enum Moment {
    /// In seconds.
    Time(f32),
    /// From 1.
    Frame(u32),
}

#[derive(Clone)]
enum Source {
    Animation(Arc<Animation>),
    Frames(Box<Trajectory>),
}

#[derive(Clone)]
pub struct Rig {
    source: Source,
    fit: Fit,
    /// The last pose, before any look.
    pub scene: Scene,
}

impl Rig {
    pub(super) fn of_animation(animation: Animation, scene: &Scene) -> Self {
        Self { source: Source::Animation(Arc::new(animation)), fit: Fit::default(), scene: scene.clone() }
    }

    pub(super) fn of_frames(frames: Trajectory, scene: &Scene) -> Self {
        Self { source: Source::Frames(Box::new(frames)), fit: Fit::default(), scene: scene.clone() }
    }

    /// `scene` is its last pose in that size.
    pub(super) fn refit(&mut self, fit: Fit, scene: &Scene) {
        (self.fit, self.scene) = (fit, scene.clone());
    }

    /// `None` if it has no moments of that kind.
    pub fn pose(&mut self, moment: Moment) -> Result<Option<Model>, Error> {
        let mut model = match (&mut self.source, moment) {
            (Source::Animation(own), Moment::Time(seconds)) => own.pose(seconds)?,
            (Source::Frames(own), Moment::Frame(frame)) => own.pose(frame)?,
            _ => return Ok(None),
        };
        self.fit.apply(&mut model);
        self.scene = model.scene.clone();
        Ok(Some(model))
    }
}
