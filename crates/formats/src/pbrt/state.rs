//! The graphics state: what a shape takes from the statements before it.

use std::rc::Rc;

use glam::{DAffine3, Vec3};
use tsuya_scene::Input;

use super::names::Surface;

/// What an `AreaLightSource` gives to the shapes after it.
pub struct Glowing {
    pub radiance: Input,
    pub is_two_sided: bool,
    /// Of each shape, in all.
    pub power: Option<f32>,
}

#[derive(Clone, Default)]
pub struct State<'a> {
    pub transform: DAffine3,
    /// Whether transforms now apply only to the end of a motion, which is left out.
    pub is_frozen: bool,
    pub is_reversed: bool,
    pub surface: Rc<Surface<'a>>,
    pub glowing: Option<Rc<Glowing>>,
    /// Of the medium within shapes.
    pub absorption: Vec3,
}
