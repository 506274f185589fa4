//! The two ways to find a sample's colour, and the passes beside them.

pub mod passes;
pub mod path;
pub mod phong;

use tsuya_compile::{Tables, View};
use tsuya_scene::Settings;

use crate::camera::{self, Placement};
use crate::lanes::*;
use crate::ray::Rays;
use crate::trace::{DepthBuffer, Query, Stream, Tracer};
use crate::wave::{WAVE, Wave};

/// What all tiles of one picture share.
pub struct Job<'a> {
    pub tables: &'a Tables,
    pub settings: &'a Settings,
    pub view: View,
    pub tracer: &'a Tracer,
    /// Where there is one, camera rays don't use `tracer`.
    pub depth_buffer: Option<DepthBuffer>,
}

impl Job<'_> {
    /// Fills `rays` with the camera rays of `wave` and their hits.
    fn look<S: Simd>(
        &self,
        simd: S,
        (view, placement): (&View, Placement),
        wave: &Wave,
        (rays, slots): (&mut Rays, &mut Column<u32, WAVE>),
        stream: &mut Stream,
    ) {
        camera::generate(simd, view, wave, placement, rays, slots);
        match &self.depth_buffer {
            Some(depth_buffer) => depth_buffer.trace(simd, &self.tables.primitives, wave, rays),
            None => self.tracer.trace(simd, rays, Query::NearestInBeams, stream),
        }
    }
}
