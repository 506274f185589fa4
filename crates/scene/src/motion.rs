//! How objects move while the shutter is open. Time runs from 0 at its opening to 1 at its closing.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, EulerRot};

use crate::check::{self, Checked};

/// The most that anything turns from one key to the next, in degrees. The chord then falls short by 0.015%.
const STEP: f64 = 2.0;

/// What is done to an object before its transform, so that it goes along with whatever else moves the object.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// At even steps of time, with straight lines between them. There are at least two.
    pub keys: Vec<Affine3A>,
    /// The object is there from the first of these times until just before the second. A mesh that changes its shape
    /// is several objects that take turns.
    pub window: [f32; 2],
}

/// A transform that changes over time.
#[derive(Clone, Copy, Debug)]
pub enum Movement {
    /// Each number moves evenly from its first value to its second. `rotate` is in degrees about x, y and z.
    Numbers { scale: [DVec3; 2], rotate: [DVec3; 2], translate: [DVec3; 2] },
    /// It turns the short way, and stretches and moves evenly (Shoemake and Duff 1992, "Matrix animation and polar
    /// decomposition").
    Matrices([DAffine3; 2]),
}

/// A turn, and the stretch that comes before it.
fn polar(matrix: DMat3) -> (DQuat, DMat3) {
    let mut turn = matrix / matrix.determinant().cbrt();
    for _ in 0..40 {
        turn = (turn + turn.inverse().transpose()) * 0.5;
    }
    (if turn.is_finite() { DQuat::from_mat3(&turn) } else { DQuat::IDENTITY }, turn.transpose() * matrix)
}

impl Movement {
    pub fn at(&self, time: f64) -> DAffine3 {
        match *self {
            Self::Numbers { scale, rotate, translate } => {
                let [scale, rotate, translate] = [scale, rotate, translate].map(|[first, last]| first.lerp(last, time));
                let [x, y, z] = rotate.to_array().map(f64::to_radians);
                DAffine3::from_scale_rotation_translation(scale, DQuat::from_euler(EulerRot::ZYX, z, y, x), translate)
            }
            Self::Matrices([first, last]) => {
                let [(turn, stretch), (last_turn, last_stretch)] = [first.matrix3, last.matrix3].map(polar);
                let linear =
                    DMat3::from_quat(turn.slerp(last_turn, time)) * (stretch * (1.0 - time) + last_stretch * time);
                DAffine3::from_mat3_translation(linear, first.translation.lerp(last.translation, time))
            }
        }
    }

    /// How many straight steps follow it closely.
    pub fn steps(&self) -> usize {
        let degrees = match *self {
            Self::Numbers { rotate: [first, last], .. } => (last - first).abs().element_sum(),
            Self::Matrices([first, last]) => polar(first.matrix3).0.angle_between(polar(last.matrix3).0).to_degrees(),
        };
        if degrees > 1e-3 { ((degrees / STEP).ceil() as usize).max(8) } else { 1 }
    }

    pub fn validate(&self) -> Checked {
        let mend = format!("keep it to {} degrees in all", Motion::MAX_STEPS as f64 * STEP);
        check::require(self.steps() <= Motion::MAX_STEPS, "motion", "turns too far", &mend)
    }
}

impl Motion {
    pub const MAX_STEPS: usize = 3600;
    /// Of all objects together.
    pub const MAX_KEYS: usize = 16_000_000;

    /// Of an object whose transform changes as `transform` does. `None` if it holds still.
    pub fn sampled(steps: usize, transform: impl Fn(f64) -> DAffine3) -> Option<Arc<Self>> {
        let (first, steps) = (transform(0.0), steps.clamp(1, Self::MAX_STEPS));
        let (back, later) = (first.inverse(), (1..=steps).map(|step| transform(step as f64 / steps as f64)));
        let key = |own: DAffine3| if own == first { Affine3A::IDENTITY } else { (back * own).as_affine3a() };
        let keys: Vec<Affine3A> = [Affine3A::IDENTITY].into_iter().chain(later.map(key)).collect();
        keys.iter().any(|key| *key != Affine3A::IDENTITY).then(|| Arc::new(Self { keys, window: [0.0, 1.0] }))
    }

    pub fn at(&self, time: f64) -> DAffine3 {
        let place = time * (self.keys.len() - 1) as f64;
        let step = (place as usize).min(self.keys.len() - 2);
        let ([one, next], share) = ([step, step + 1].map(|step| self.keys[step].as_daffine3()), place - step as f64);
        let linear = one.matrix3 * (1.0 - share) + next.matrix3 * share;
        DAffine3::from_mat3_translation(linear, one.translation.lerp(next.translation, share))
    }

    pub fn validate(&self) -> Checked {
        self.keys.iter().try_for_each(|key| crate::object::check_transform("motion", key))?;
        let keeps_its_side = self.keys.iter().all(|key| key.as_daffine3().matrix3.determinant() > 0.0)
            && self.keys.windows(2).all(|pair| (pair[0].matrix3 + pair[1].matrix3).determinant() > 0.0);
        check::require(keeps_its_side, "motion", "flattens the object on its way", "keep each `scale` on one side of 0")
    }
}
