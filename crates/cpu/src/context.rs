//! What all tiles of one picture share.

use std::sync::Arc;

use tsuya_bvh::{DepthBuffer, Query, Rays, Scratch, Tracer};
use tsuya_compile::Tables;
use tsuya_kernel::Job;
use tsuya_lanes::simd::Simd;

use crate::observer::Observer;

#[derive(Clone)]
pub struct Context<'a> {
    pub job: Job<'a>,
    pub tracer: &'a Tracer,
    /// Where there is one, camera rays use the tracer only for instances.
    pub depth_buffer: Option<Arc<DepthBuffer>>,
    pub observer: Option<&'a Observer>,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn tables(&self) -> &'a Tables {
        self.job.world.tables
    }

    pub fn trace<S: Simd>(&self, _: S, rays: &mut Rays, query: Query, scratch: &mut Scratch) {
        self.tracer.trace(S::LEVEL, &self.tables().primitives.instances, rays, query, scratch);
    }
}
