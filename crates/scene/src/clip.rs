//! A plane that cuts a scene open.

use glam::Vec3;

use crate::check::{self, Checked};

/// What lies on the side that `normal` points to is cut away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    pub point: Vec3,
    /// Of any length.
    pub normal: Vec3,
}

impl Clip {
    pub fn validate(self) -> Checked {
        check::vector("point", self.point).and(check::direction("normal", self.normal))
    }
}
