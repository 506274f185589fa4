//! What is prepared once for a scene.

use std::sync::{Arc, OnceLock};

use tsuya_bvh::Tracer;
use tsuya_compile::Tables;
use tsuya_kernel::bsdf::AlbedoTables;

pub struct World {
    pub tables: Arc<Tables>,
    pub albedos: AlbedoTables,
    pub tracer: Tracer,
    /// Where the depth buffer has left `tracer` empty: the BVHs for a lens that it can't project through.
    pub tracer_for_lenses: OnceLock<Tracer>,
}
