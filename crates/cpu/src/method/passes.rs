//! The stages of the passes.

use tsuya_bvh::{Rays, WAVE};
use tsuya_compile::View;
use tsuya_film::{CENTER_PASSES, Layer, Pass, Plane, TILE_PIXELS, Tile};
use tsuya_kernel::camera::Placement;
use tsuya_kernel::integrator::{Sum, passes};
use tsuya_kernel::surface;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::{Sight, Skip};
use crate::context::Context;
use crate::fold::fold_pass;
use crate::wave::{Sums, Wave};

impl Sight {
    /// Fills `rays` with camera rays that end at the first surface with alpha enough.
    pub(super) fn look_for_passes<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        camera: (&View, Placement),
        wave: &Wave,
        rays: &mut Rays,
    ) {
        self.look(simd, context, camera, wave, rays);
        self.skip(simd, context, rays, Skip::Faint);
    }
}

/// The passes that come from one pinhole ray through each pixel's centre, and are never filtered.
#[simd]
pub fn render_centers<S: Simd>(simd: S, context: &Context, tile: &mut Tile, rays: &mut Rays, sight: &mut Sight) {
    if CENTER_PASSES.into_iter().all(|pass| tile.pass(pass).is_none()) {
        return;
    }
    let (job, wave) = (&context.job, Wave { first_sample: 0, ..Wave::next(tile, 1) });
    sight.look_for_passes(simd, context, (&job.view.pinhole(), Placement::CenterFirst), &wave, rays);
    let keeps_surfaces = [Pass::Position, Pass::SurfaceNormal, Pass::CameraNormal, Pass::Uv]
        .into_iter()
        .any(|pass| tile.pass(pass).is_some());
    for at in blocks(rays.len) {
        let (traced, slots) = (&rays.traced(simd, at), (&sight.slots, at));
        let [distance, z, id] = passes::unfiltered(job, traced, sight.travelled.load(simd, at));
        for (pass, value) in [(Pass::Distance, distance), (Pass::Z, z), (Pass::Id, id), (Pass::Object, id)] {
            scatter(tile.pass(pass), slots, &[value]);
        }
        if !keeps_surfaces {
            continue;
        }
        scatter(tile.pass(Pass::Position), slots, &passes::position(traced));
        if tile.pass(Pass::SurfaceNormal).is_some() || tile.pass(Pass::CameraNormal).is_some() {
            let [in_world, in_camera] = passes::normals(simd, job, traced);
            scatter(tile.pass(Pass::SurfaceNormal), slots, &in_world);
            scatter(tile.pass(Pass::CameraNormal), slots, &in_camera);
        }
        if let planes @ Some(_) = tile.pass(Pass::Uv) {
            let (u, v) = surface::uv(simd, &context.tables().primitives, traced);
            scatter(planes, slots, &[u, v]);
        }
        let hits = [Float::from_bits(traced.hit.id), Float::from_bits(traced.instance)];
        scatter(Some(tile.layer(Layer::Hits)), slots, &hits);
    }
}

/// Puts the values of the block of rays from `at` on into their pixels.
#[inline(always)]
fn scatter<S: Simd>(planes: Option<&mut [Plane]>, (slots, at): (&Column<u32, WAVE>, usize), values: &[Float<S>]) {
    for (plane, values) in planes.unwrap_or_default().iter_mut().zip(values) {
        (0..LANES).for_each(|lane| plane[slots.get(at + lane) as usize % TILE_PIXELS] = values[lane]);
    }
}

/// The passes that are means over the same samples as the colour.
#[simd]
pub fn render_means<S: Simd>(
    simd: S,
    context: &Context,
    (wave, tile): (&Wave, &mut Tile),
    rays: &mut Rays,
    sight: &mut Sight,
    sums: &mut Sums,
) {
    const PASSES: [(Pass, Sum); 2] = [(Pass::Normal, Sum::Normal), (Pass::Albedo, Sum::Albedo)];
    if PASSES.into_iter().all(|(pass, _)| tile.pass(pass).is_none()) {
        return;
    }
    sight.look_for_passes(simd, context, (&context.job.view, passes::placement(&context.job)), wave, rays);
    sums.clear(wave, true);
    for at in blocks(rays.len) {
        let (slots, live) = (sight.slots.load(simd, at), rays.live(simd, at));
        let (normal, albedo) = passes::filtered(simd, context.tables(), &rays.traced(simd, at));
        for (sum, value) in [(Sum::Normal, normal), (Sum::Albedo, albedo)] {
            sums.add(Sums::rows_of(sum, slots), (value, float(simd, 0.0)), live);
        }
    }
    for (pass, sum) in PASSES {
        if let Some(means) = tile.pass(pass) {
            fold_pass(simd, (sums, sum, wave), means);
        }
    }
}
