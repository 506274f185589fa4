//! Cutting a scene open.

use tsuya_look::Cut;

use crate::{Error, ErrorKind, Scene, printable};

/// A plane that cuts away all that lies on one side of it. The cuts of closed objects are capped.
///
/// It is also parsed from what `--clip` takes, like `front`, `x`, `-z=0.2` or `1,1,0=0,0.5,0`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Clip(pub(crate) Cut);

impl Clip {
    /// Through the middle of the scene's box. It cuts away the side that `normal` points to.
    pub fn new(normal: [f32; 3]) -> Self {
        Self(Cut { normal: normal.into(), point: None, is_upright: false })
    }

    /// Moves it so that it goes through this point.
    pub fn through(self, point: [f64; 3]) -> Self {
        Self(Cut { point: Some(point.into()), ..self.0 })
    }
}

impl std::str::FromStr for Clip {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(|problem: String| Error::new(ErrorKind::Invalid, printable(problem)))
    }
}

impl Scene {
    /// Cuts it open, or makes it whole again. The plane stays where it is when objects move or are added.
    pub fn set_clip(&mut self, clip: Option<Clip>) {
        self.edit().clip = clip.map(|Clip(cut)| cut.within(&self.inner, glam::Mat3::IDENTITY));
    }
}
