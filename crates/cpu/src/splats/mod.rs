//! Gaussian splats. They are no surfaces: each ray gains their light and loses some of its own on the way to its hit.

mod beam;
mod single;
mod sorted;

use std::ops::Range;

use glam::Vec3;
use single::Line;
pub use sorted::Sorted;
use tsuya_bvh::{Rays, WAVE};
use tsuya_compile::bvh::Node;
use tsuya_compile::splats::SplatTable;
use tsuya_kernel::integrator::crossing::Crossing;
use tsuya_kernel::splat;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::color::srgb_to_linear;

use crate::output::Output;

/// A ray with less than this left goes no further.
const OPAQUE: f32 = 1e-3;

/// The rows of the leaves that it `enters`.
fn walk(root: &Node, enters: impl Fn(&Node) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (mut next, mut waiting) = (Some(root), Vec::new());
    std::iter::from_fn(move || {
        loop {
            let node = next.take().or_else(|| waiting.pop())?;
            match node.children.as_deref() {
                _ if !enters(node) => {}
                Some([first, second]) => {
                    next = Some(first);
                    waiting.push(second);
                }
                None => return Some(node.first as usize..(node.first + node.count) as usize),
            }
        }
    })
}

/// Takes rays through the splats before their hits. Those of a camera have them `sorted`.
#[inline(never)]
#[simd]
pub fn pass<S: Simd>(
    simd: S,
    output: &mut Output,
    sorted: &mut Option<Sorted>,
    Crossing { traced, mask, .. }: &Crossing<S>,
    (slots, throughput): (Uint<S>, &mut Vector<S>),
) {
    let (job, ray, reach) = (&output.context.job, &traced.ray, traced.hit.distance);
    let Some(table) = &job.world.tables.splats else { return };
    if let Some(sorted) = sorted {
        // A miss may end at the unseen floor.
        let reach =
            if job.view.far.is_some() { reach } else { traced.hit.found().select(reach, float(simd, f32::MAX)) };
        let blend = sorted.blend(simd, (ray, reach), *mask).0;
        if blend.clear.lt(1.0).any() {
            splat::show(job, output, (slots, throughput), &blend, !traced.hit.found());
        }
        return;
    }
    let (mut colors, mut bits) = ([Vec3::ZERO; LANES], 0);
    for lane in set_lanes(*mask & throughput.is_nonzero()) {
        let line =
            Line { origin: ray.origin.lane(lane), direction: ray.direction.lane(lane), reach: reach[lane].into() };
        if let Some(color) = line.sample(simd, table) {
            (colors[lane], bits) = (color.min(Vec3::ONE).map(srgb_to_linear), bits | 1 << lane);
        }
    }
    let stopped = Mask::from_bitmask(simd, bits);
    if !job.purpose.is_photons() {
        splat::add(output, slots, *throughput * crate::load_vectors(simd, colors.into_iter()), stopped);
    }
    *throughput = throughput.only(!stopped);
}

/// Dims the `light` of shadow rays that are yet to be traced.
#[inline(never)]
#[simd]
pub fn shade<S: Simd>(simd: S, table: &SplatTable, rays: &Rays, light: &mut Column3<WAVE>) {
    for index in 0..rays.len {
        let [origin, direction] =
            [&rays.origin, &rays.direction].map(|own| own.0.each_ref().map(|own| own.get(index)).into());
        let clear = Line { origin, direction, reach: rays.distance.get(index).into() }.transmittance(simd, table);
        light.0.iter_mut().for_each(|channel| channel.set(index, channel.get(index) * clear));
    }
}
