//! The graphics state: what a shape takes from the statements before it, but for its transform.

use std::rc::Rc;
use std::sync::Arc;

use tsuya_scene::{Input, Medium};

use super::names::Surface;

/// What an `AreaLightSource` gives to the shapes after it.
pub struct Glowing {
    pub radiance: Input,
    pub is_two_sided: bool,
    /// Of each quadric, triangle or patch.
    pub power: Option<f32>,
}

/// Inside and outside.
pub type Media = [Option<Arc<Medium>>; 2];

#[derive(Clone, Default)]
pub struct State<'a> {
    pub is_reversed: bool,
    pub surface: Rc<Surface<'a>>,
    pub glowing: Option<Rc<Glowing>>,
    pub media: Media,
}

impl State<'_> {
    /// Where they are the same, a ray stays in the medium that it came in.
    pub fn sides(&self) -> Option<&Media> {
        let [inside, outside] = self.media.each_ref().map(|medium| medium.as_ref().map(Arc::as_ptr));
        (inside != outside).then_some(&self.media)
    }
}
