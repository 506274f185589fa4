//! Everything that the stages read.

use std::sync::Arc;

use tsuya_compile::Tables;
use tsuya_compile::primitive::id;

use crate::lanes::Simd;
use crate::material::Albedos;
use crate::ray::Rays;
use crate::trace::{Query, Scratch, Tracer};

pub struct World {
    pub tables: Arc<Tables>,
    pub albedos: Albedos,
    pub tracer: Tracer,
}

impl World {
    /// The id of the floor, which camera rays don't meet.
    pub fn floor(&self) -> u32 {
        self.tables.lights.floor.as_ref().map_or(id::NONE, |floor| floor.id)
    }

    pub fn trace<S: Simd>(&self, simd: S, rays: &mut Rays, query: Query, scratch: &mut Scratch) {
        self.tracer.trace(simd, &self.tables.primitives.instances, rays, query, scratch);
    }
}
