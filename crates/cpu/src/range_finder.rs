//! The intersection stage alone, for benchmarks.

use glam::Vec3;
use tsuya_compile::primitive::id;

use tsuya_bvh::{Query, Rays, Scratch};
use tsuya_kernel::ray::FAR;

use crate::Cpu;

impl Cpu {
    /// A function that takes up to a wave of origins and unit directions, and appends how far each ray gets. For
    /// [`Query::Any`] a direction is as long as the ray reaches, and a blocked ray gets a negative distance.
    pub fn range_finder(&self, query: Query) -> impl FnMut(&[[Vec3; 2]], &mut Vec<f32>) {
        let (mut rays, mut scratch) = (bytemuck::zeroed_box::<Rays>(), bytemuck::zeroed_box::<Scratch>());
        move |lines, distances| {
            for (index, [origin, direction]) in lines.iter().enumerate() {
                let (direction, reach) =
                    if query == Query::Any { direction.normalize_and_length() } else { (*direction, FAR) };
                for axis in 0..3 {
                    rays.origin.0[axis].set(index, origin[axis]);
                    rays.direction.0[axis].set(index, direction[axis]);
                }
                rays.left.set(index, id::NONE);
                rays.id.set(index, id::NONE);
                rays.distance.set(index, reach);
            }
            rays.len = lines.len();
            self.world.tracer.trace(
                self.level,
                &self.world.tables.primitives.instances,
                &mut rays,
                query,
                &mut scratch,
            );
            distances.extend((0..lines.len()).map(|index| rays.distance.get(index)));
        }
    }
}
