//! The intersection stage alone, for benchmarks.

use glam::Vec3;
use tsuya_compile::primitive::id;

use tsuya_bvh::{Query, Rays, Scratch};
use tsuya_kernel::ray::FAR;

use crate::Cpu;

impl Cpu {
    /// A function that takes up to a wave of origins and unit directions, and appends how far each ray gets.
    pub fn range_finder(&self, are_coherent: bool) -> impl FnMut(&[[Vec3; 2]], &mut Vec<f32>) {
        let (mut rays, mut scratch) = (bytemuck::zeroed_box::<Rays>(), bytemuck::zeroed_box::<Scratch>());
        let query = if are_coherent { Query::NearestInBeams } else { Query::Nearest };
        move |lines, distances| {
            for (index, [origin, direction]) in lines.iter().enumerate() {
                for axis in 0..3 {
                    rays.origin.0[axis].set(index, origin[axis]);
                    rays.direction.0[axis].set(index, direction[axis]);
                }
                rays.left.set(index, id::NONE);
                rays.id.set(index, id::NONE);
                rays.distance.set(index, FAR);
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
