//! pbrt's animated transforms, as they change while the shutter is open.

use std::sync::Arc;

use glam::DAffine3;
use tsuya_scene::{Motion, Movement};

/// Where the shutter is open for longer than things move, there are corners in their paths to follow.
const STEPS_WITH_PAUSES: usize = 64;

/// A transform at the two `TransformTimes`.
pub type Animated = [DAffine3; 2];

#[derive(Clone, Copy)]
pub struct Times {
    pub transforms: [f64; 2],
    pub shutter: [f64; 2],
}

impl Default for Times {
    fn default() -> Self {
        Self { transforms: [0.0, 1.0], shutter: [0.0, 1.0] }
    }
}

impl Times {
    /// `time` runs from 0 to 1 over the shutter. Before and after its own times, a transform rests.
    pub fn at(&self, ends: &Animated, time: f64) -> DAffine3 {
        let ([start, end], [open, close]) = (self.transforms, self.shutter);
        match open + (close - open) * time {
            now if now <= start || ends[0] == ends[1] => ends[0],
            now if now >= end => ends[1],
            now => Movement::Matrices(*ends).at((now - start) / (end - start)),
        }
    }

    /// Whether a movement starts or stops while the shutter is open.
    pub fn has_pauses(&self) -> bool {
        self.transforms.iter().any(|&time| self.shutter[0] < time && time < self.shutter[1])
    }

    /// How many straight steps follow the `inner` transform within the `outer` one.
    pub fn steps(&self, outer: &Animated, inner: &Animated) -> usize {
        let moving = [outer, inner].into_iter().filter(|ends| ends[0] != ends[1]);
        let steps: Vec<usize> = moving.map(|&ends| Movement::Matrices(ends).steps()).collect();
        let least = if self.has_pauses() { STEPS_WITH_PAUSES } else { 8 * steps.len().saturating_sub(1) };
        steps.iter().sum::<usize>().max(least).min(Motion::MAX_STEPS)
    }

    /// Of a shape with its `own` transform within those two.
    pub fn motion(&self, outer: &Animated, inner: &Animated, own: DAffine3) -> Option<Arc<Motion>> {
        Motion::sampled(self.steps(outer, inner), |time| self.at(outer, time) * self.at(inner, time) * own)
    }
}
