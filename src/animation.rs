//! Many images as one file.

use std::io;

use crate::image::unencodable;
use crate::{Error, ErrorKind, Image};

type Encoder = fn(&[Vec<u8>], [u32; 2], f32) -> io::Result<Vec<u8>>;

/// Images of one size that play in a loop. It keeps four bytes for each pixel of each.
#[derive(Clone)]
pub struct Animation {
    frames: Vec<Vec<u8>>,
    size: Option<[u32; 2]>,
    fps: f32,
}

/// Frames a second.
pub(crate) fn check_fps(fps: f32) -> Result<(), Error> {
    tsuya_scene::check::within("fps", fps, 0.1..=240.0).map_err(Error::invalid)
}

impl Animation {
    /// With no frames yet. It plays `fps` frames a second, from 0.1 to 240.
    pub fn new(fps: f32) -> Self {
        Self { frames: Vec::new(), size: None, fps }
    }

    /// Adds a frame, which must have the size of the first.
    pub fn push(&mut self, image: &Image) -> Result<(), Error> {
        let [width, height] = *self.size.get_or_insert(image.size());
        if image.size() != [width, height] {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("every frame must be {width}x{height}, as the first is"),
            ));
        }
        self.frames.push(image.to_rgba8());
        Ok(())
    }

    /// The bytes of an animated PNG, which holds each frame as a PNG file would.
    pub fn to_apng(&self) -> Result<Vec<u8>, Error> {
        self.encode(tsuya_film::animation::apng)
    }

    /// The bytes of a GIF, which has 256 colours a frame, no partial alpha, and at most 50 frames a second.
    pub fn to_gif(&self) -> Result<Vec<u8>, Error> {
        self.encode(tsuya_film::animation::gif)
    }

    fn encode(&self, encoder: Encoder) -> Result<Vec<u8>, Error> {
        check_fps(self.fps)?;
        let size = self.size.ok_or_else(|| Error::new(ErrorKind::Invalid, "the animation has no frames"))?;
        encoder(&self.frames, size, self.fps).map_err(unencodable)
    }
}

impl std::fmt::Debug for Animation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Animation").field("frames", &self.frames.len()).finish_non_exhaustive()
    }
}
