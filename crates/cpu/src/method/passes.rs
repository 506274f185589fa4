//! The stages of the passes.

use tsuya_bvh::{Rays, WAVE};
use tsuya_compile::View;
use tsuya_compile::material::Handle;
use tsuya_compile::primitive::id;
use tsuya_film::{CENTER_PASSES, Layer, Pass, Plane, TILE_PIXELS, Tile};
use tsuya_kernel::camera::Placement;
use tsuya_kernel::integrator::{Sum, passes};
use tsuya_kernel::surface;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::{Sight, Skip};
use crate::context::Context;
use crate::fold::fold_pass;
use crate::splats::Sorted;
use crate::wave::{Sums, Wave};

impl Sight {
    /// Fills `rays` with camera rays that end at the first surface with alpha enough.
    #[inline(never)]
    #[simd]
    pub(super) fn look_for_passes<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        camera: (&View, Placement),
        wave: &Wave,
        rays: &mut Rays,
    ) {
        self.look(simd, context, camera, wave, rays);
        if context.tables().materials.any(Handle::TRANSPARENT) {
            self.skip(simd, context, rays, Skip::Faint);
        } else {
            for at in blocks(rays.len) {
                self.travelled.store(at, float(simd, 0.0));
            }
        }
    }

    /// The splats that those `rays` may meet.
    #[inline(always)]
    fn splats<'a, S: Simd>(&mut self, simd: S, context: &'a Context, rays: &mut Rays) -> Option<Sorted<'a>> {
        if context.tables().splats.is_some() {
            self.rewind(simd, rays);
            (0..rays.len).for_each(|index| self.travelled.set(index, 0.0));
        }
        Sorted::new(simd, &context.job, rays)
    }
}

/// The passes that come from one pinhole ray through each pixel's centre, and are never filtered. Returns whether
/// `rays` are left as [`Sight::look`] would give them for the ray caster's first sample alone.
#[simd]
pub fn render_centers<S: Simd>(
    simd: S,
    context: &Context,
    tile: &mut Tile,
    rays: &mut Rays,
    sight: &mut Sight,
) -> bool {
    if !tile.layout.passes.iter().any(|pass| CENTER_PASSES.contains(pass)) {
        return false;
    }
    let (job, wave) = (&context.job, Wave { first_sample: 0, ..Wave::next(tile, 1) });
    sight.look_for_passes(simd, context, (&job.view.pinhole(), Placement::Center), &wave, rays);
    let [distance, z, id, object, position, surface_normal, camera_normal, uv] =
        CENTER_PASSES.map(|pass| tile.layout.plane_of_pass(pass));
    let (hits, planes) = (tile.layout.plane_of_layer(Layer::Hits), tile.planes());
    let mut splats = sight.splats(simd, context, rays);
    for at in blocks(rays.len) {
        let (mut traced, slots, mut splat_ids) = (rays.traced(simd, at), (&sight.slots, at), uint(simd, 0));
        let mut seen = traced;
        if let Some(sorted) = &mut splats {
            let middle = sorted.blend(simd, (&traced.ray, traced.hit.distance), rays.live(simd, at)).1;
            // Splats have a distance, but no surface.
            let (hides, none) = (middle.id.ne(0), uint(simd, id::NONE));
            (seen.hit.distance, seen.hit.id, splat_ids) =
                (middle.distance, hides.select(uint(simd, 0), seen.hit.id), middle.id);
            (traced.hit.id, traced.instance) = hides.select((none, uint(simd, 0)), (traced.hit.id, traced.instance));
        }
        let (traced, depths) = (&traced, passes::depths(job, &seen, sight.travelled.load(simd, at)));
        scatter((planes, distance), slots, &depths[..1]);
        scatter((planes, z), slots, &depths[1..]);
        if id.or(object).is_some() {
            let ids = [passes::id(job, traced) + to_float(splat_ids)];
            scatter((planes, id), slots, &ids);
            scatter((planes, object), slots, &ids);
        }
        if position.is_some() {
            scatter((planes, position), slots, &passes::position(&seen));
        }
        if surface_normal.or(camera_normal).is_some() {
            let [in_world, in_camera] = passes::normals(simd, job, traced);
            scatter((planes, surface_normal), slots, &in_world);
            scatter((planes, camera_normal), slots, &in_camera);
        }
        if uv.is_some() {
            let (u, v) = surface::uv(simd, &context.tables().primitives, traced);
            scatter((planes, uv), slots, &[u, v]);
        }
        scatter((planes, hits), slots, &[Float::from_bits(traced.hit.id), Float::from_bits(traced.instance)]);
    }
    job.view.lens_radius == 0.0 && !context.tables().materials.any(Handle::TRANSPARENT)
}

/// Puts the values of the block of rays from `at` on into their pixels, in the planes from `first` on.
#[inline(always)]
fn scatter<S: Simd>(
    (planes, first): (&mut [Plane], Option<usize>),
    (slots, at): (&Column<u32, WAVE>, usize),
    values: &[Float<S>],
) {
    let Some(first) = first else { return };
    for (plane, values) in planes[first..].iter_mut().zip(values) {
        (0..LANES).for_each(|lane| plane[slots.get(at + lane) as usize % TILE_PIXELS] = values[lane]);
    }
}

/// The passes that are means over the same samples as the colour. Returns whether there are any.
#[simd]
pub fn render_means<S: Simd>(
    simd: S,
    context: &Context,
    (wave, tile): (&Wave, &mut Tile),
    rays: &mut Rays,
    sight: &mut Sight,
    sums: &mut Sums,
) -> bool {
    const PASSES: [(Pass, Sum); 2] = [(Pass::Normal, Sum::Normal), (Pass::Albedo, Sum::Albedo)];
    if PASSES.into_iter().all(|(pass, _)| tile.pass(pass).is_none()) {
        return false;
    }
    sight.look_for_passes(simd, context, (&context.job.view, passes::placement(&context.job)), wave, rays);
    sums.clear(wave, true);
    let mut splats = sight.splats(simd, context, rays);
    for at in blocks(rays.len) {
        let (slots, live) = (sight.slots.load(simd, at), rays.live(simd, at));
        let traced = rays.traced(simd, at);
        let (mut normal, mut albedo) = passes::filtered(simd, context.tables(), &traced);
        if let Some(sorted) = &mut splats {
            let blend = sorted.blend(simd, (&traced.ray, traced.hit.distance), live).0;
            (normal, albedo) = (normal * blend.clear, blend.light().along(albedo, blend.clear));
        }
        for (sum, value) in [(Sum::Normal, normal), (Sum::Albedo, albedo)] {
            sums.add(Sums::rows_of(sum, slots), (value, float(simd, 0.0)), live);
        }
    }
    for (pass, sum) in PASSES {
        if let Some(means) = tile.pass(pass) {
            fold_pass(simd, (sums, sum, wave), means);
        }
    }
    true
}
