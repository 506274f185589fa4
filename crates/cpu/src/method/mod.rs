//! The two ways to find a sample's colour, and the passes beside them.

pub mod passes;
pub mod path;
pub mod phong;

use path::Paths;
use tsuya_compile::View;
use tsuya_scene::{Settings, ToneMapping};

use crate::camera::{self, Placement};
use crate::lanes::*;
use crate::light;
use crate::trace::{DepthBuffer, Query, Scratch};
use crate::wave::{Sums, Wave};
use crate::world::World;

/// What all tiles of one picture share.
pub struct Job<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub view: View,
    /// Where there is one, camera rays use the tracer only for instances.
    pub depth_buffer: Option<DepthBuffer>,
}

impl Job<'_> {
    /// Fills `paths` with the camera rays of `wave`, their slots and their hits.
    fn look<S: Simd>(
        &self,
        simd: S,
        (view, placement): (&View, Placement),
        wave: &Wave,
        paths: &mut Paths,
        scratch: &mut Scratch,
    ) {
        let (rays, primitives) = (&mut paths.rays, &self.world.tables.primitives);
        camera::generate(simd, view, wave, (placement, self.settings.filter), rays, &mut paths.states.slots);
        match &self.depth_buffer {
            Some(depth_buffer) => {
                depth_buffer.trace(simd, primitives, wave, rays);
                self.world.tracer.trace_instances(simd, &primitives.instances, rays, Query::Nearest, scratch);
            }
            None => self.world.trace(simd, rays, Query::NearestInBeams, scratch),
        }
    }

    /// For camera rays that hit nothing.
    #[inline(always)]
    fn show_background<S: Simd>(
        &self,
        sums: &mut Sums,
        (slots, throughput): (Uint<S>, Vector<S>),
        direction: Vector<S>,
        mask: Mask<S>,
    ) {
        let (lights, mut light) = (&self.world.tables.lights, Vector::zero(slots.token()));
        if !lights.transparent {
            light = throughput * light::sky(lights, direction, light.x, mask);
            sums.add(slots, light, mask);
        }
        if lights.transparent || self.settings.tone_mapping != ToneMapping::None {
            sums.note_backdrop(slots, throughput, light, mask);
        }
    }
}
