//! The two ways to find a sample's colour, and the passes beside them, as stages over queues.

pub mod passes;
pub mod path;
pub mod phong;

use bytemuck::Zeroable;
use tsuya_bvh::{Query, Rays, WAVE};
use tsuya_compile::View;
use tsuya_compile::material::Detail;
use tsuya_kernel::camera::Placement;
use tsuya_kernel::integrator::crossing;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::camera;
use crate::context::Context;
use crate::layers::Layers;
use crate::wave::Wave;

/// What is kept beside camera rays.
#[derive(Zeroable)]
pub struct Sight {
    pub slots: Column<u32, WAVE>,
    /// How far each came before its origin.
    travelled: Column<f32, WAVE>,
    pub layers: Layers,
}

impl Sight {
    /// Fills `rays` with the camera rays of `wave` and their hits.
    fn look<S: Simd>(&mut self, simd: S, context: &Context, camera: (&View, Placement), wave: &Wave, rays: &mut Rays) {
        let (tables, scratch) = (context.tables(), &mut self.layers.scratch);
        camera::generate(simd, &context.job, camera, wave, rays, &mut self.slots);
        match &context.depth_buffer {
            Some(depth_buffer) => {
                depth_buffer.trace(S::LEVEL, &tables.primitives, &wave.cells(), rays);
                context.tracer.trace_instances(
                    S::LEVEL,
                    &tables.primitives.instances,
                    rays,
                    Query::NearestInBeams,
                    scratch,
                );
            }
            None if wave.spread.is_some() => context.trace(simd, rays, Query::Nearest, scratch),
            None => context.trace(simd, rays, Query::NearestInBeams, scratch),
        }
        if context.job.view.hides_hits() {
            camera::clip(simd, &context.job.view, rays);
        }
        if tables.materials.any_switch(Detail::HIDES_BACK) {
            self.skip(simd, context, rays, Skip::BackFaces);
            self.rewind(simd, rays);
        }
    }

    #[inline(never)]
    #[simd]
    fn skip<S: Simd>(&mut self, simd: S, context: &Context, rays: &mut Rays, skip: Skip) {
        let Self { travelled, layers, .. } = self;
        (0..rays.len).for_each(|index| travelled.set(index, 0.0));
        layers.follow(
            simd,
            context,
            (rays, true),
            #[inline(always)]
            |at, crossing| {
                let onward = match skip {
                    Skip::BackFaces => crossing::skip_back_faces(context.tables(), crossing)?,
                    Skip::Faint => crossing::skip_faint(&context.job, crossing)?,
                };
                travelled.store_where(at, travelled.load(simd, at) + crossing.traced.hit.distance, onward.mask);
                Some(onward)
            },
        );
    }

    /// Starts the rays at the camera again, with the hits that they have now.
    #[inline(never)]
    #[simd]
    fn rewind<S: Simd>(&self, simd: S, rays: &mut Rays) {
        for at in blocks(rays.len) {
            let (ray, travelled) = (rays.ray(simd, at), self.travelled.load(simd, at));
            rays.origin.store(at, ray.origin.along(ray.direction, -travelled));
            rays.distance.store(at, rays.distance.load(simd, at) + travelled);
        }
    }
}

#[derive(Clone, Copy)]
enum Skip {
    BackFaces,
    Faint,
}
