//! The passes: what camera rays meet, beside its colour.

use tsuya_compile::View;
use tsuya_compile::material::{Handle, Kind, Slot};
use tsuya_film::{Pass, TILE_PIXELS, Tile};
use tsuya_scene::Method;

use super::Job;
use super::path::Paths;
use crate::camera::Placement;
use crate::fold::fold_pass;
use crate::inputs::Inputs;
use crate::lanes::*;
use crate::light::emission;
use crate::ray::FAR;
use crate::surface::{self, Surface};
use crate::veil::{self, Layers, Onward};
use crate::wave::{Sums, Wave};

/// Fills `paths` with camera rays that end at the first surface whose alpha is at least a half.
#[inline(never)]
#[simd]
pub(super) fn look<S: Simd>(
    simd: S,
    job: &Job,
    camera: (&View, Placement),
    wave: &Wave,
    paths: &mut Paths,
    layers: &mut Layers,
) {
    job.look(simd, camera, wave, paths, layers);
    let (Paths { rays, states, .. }, tables) = (paths, &job.world.tables);
    (0..rays.len).for_each(|index| states.travelled.set(index, 0.0));
    layers.follow(
        simd,
        job.world,
        (rays, true),
        #[inline(always)]
        |visit| {
            let handles = surface::materials(&tables.primitives, &visit.traced, visit.mask);
            let (mask, mut alpha) = (has(handles, Handle::VEILED), float(simd, 0.0));
            if !mask.any_true() || !visit.may_go_on {
                return None;
            }
            let surface = Surface::new(simd, &tables.primitives, &visit.traced, handles, mask);
            veil::for_parts(
                &Inputs { materials: &tables.materials, surface: &surface, handles, mask },
                #[inline(always)]
                |part, share| alpha += only(share * veil::alpha(part), part.mask),
            );
            let mask = mask & alpha.simd_lt(0.5);
            states.travelled.store_where(
                visit.at,
                states.travelled.load(simd, visit.at) + visit.traced.hit.distance,
                mask,
            );
            Some(Onward { ray: surface.pass(), reach: float(simd, FAR), mask })
        },
    );
}

/// The passes that come from one pinhole ray through each pixel's centre, and are never filtered.
#[simd]
pub fn render_centers<S: Simd>(simd: S, job: &Job, tile: &mut Tile, paths: &mut Paths, layers: &mut Layers) {
    if [Pass::Distance, Pass::Z, Pass::Id].into_iter().all(|pass| tile.pass(pass).is_none()) {
        return;
    }
    let wave = Wave { first_sample: 0, ..Wave::next(tile, 1, 0) };
    look(simd, job, (&job.view.pinhole(), Placement::CenterFirst), &wave, paths, layers);
    for at in blocks(paths.rays.len) {
        let traced = paths.rays.traced(simd, at);
        let distance = traced
            .hit
            .found()
            .select(paths.states.travelled.load(simd, at) + traced.hit.distance, float(simd, f32::INFINITY));
        let z = distance * traced.ray.direction.dot(Vector::splat(simd, job.view.forward));
        for lane in 0..LANES {
            let id = job.world.tables.primitives.object(traced.hit.id[lane], traced.instance[lane]);
            for (pass, value) in [(Pass::Distance, distance[lane]), (Pass::Z, z[lane]), (Pass::Id, id as f32)] {
                if let Some([plane]) = tile.pass(pass) {
                    plane[paths.states.slots.get(at + lane) as usize % TILE_PIXELS] = value;
                }
            }
        }
    }
}

/// The passes that are means over the same samples as the colour.
#[simd]
pub fn render_means<S: Simd>(
    simd: S,
    job: &Job,
    (wave, tile): (&Wave, &mut Tile),
    paths: &mut Paths,
    layers: &mut Layers,
    sums: &mut Sums,
) {
    const PASSES: [Pass; 2] = [Pass::Normal, Pass::Albedo];
    if PASSES.into_iter().all(|pass| tile.pass(pass).is_none()) {
        return;
    }
    let placement = if job.settings.method == Method::Phong { Placement::CenterFirst } else { Placement::Random };
    look(simd, job, (&job.view, placement), wave, paths, layers);
    let tables = &job.world.tables;
    for pass in PASSES {
        let Some(means) = tile.pass(pass) else { continue };
        sums.clear(wave, false);
        for at in blocks(paths.rays.len) {
            let (traced, slots) = (paths.rays.traced(simd, at), paths.states.slots.load(simd, at));
            let (mask, handles) =
                (traced.hit.found(), surface::materials(&tables.primitives, &traced, traced.hit.found()));
            let surface = Surface::new(simd, &tables.primitives, &traced, handles, mask);
            veil::for_parts(
                &Inputs { materials: &tables.materials, surface: &surface, handles, mask },
                #[inline(always)]
                |part, share| {
                    let value = if pass == Pass::Normal { part.normal().0 } else { albedo(part) };
                    sums.add(slots, value * share, part.mask);
                },
            );
        }
        fold_pass(simd, (sums, wave), means);
    }
}

/// A material that reflects nothing shows the colour that it emits.
#[inline(always)]
fn albedo<S: Simd>(inputs: &Inputs<S>) -> Vector<S> {
    let emitted = emission::emitted(inputs.simd(), &inputs.within(inputs.of_kind(Kind::None)), inputs.mask);
    Vector::select(inputs.of_kind(Kind::None), emitted.clamp(0.0, 1.0), inputs.color(Slot::Color))
}
