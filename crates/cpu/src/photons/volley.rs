//! Sends photons from sources, a wave at a time, and follows them to where they land.

use glam::{Vec2, Vec3};
use tsuya_bvh::{Query, WAVE};
use tsuya_compile::Bounds;
use tsuya_compile::material::Detail;
use tsuya_kernel::body::Stack;
use tsuya_kernel::integrator::path::PathState;
use tsuya_kernel::photon::emission::{self, Emitted, Emitter, Target};
use tsuya_kernel::ray::FAR;
use tsuya_kernel::sampler::Sampler;
use tsuya_kernel::{Job, Purpose};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::sources::Source;
use crate::branches::Branches;
use crate::context::Context;
use crate::load_vectors;
use crate::method::path;
use crate::output::Output;
use crate::prepass::{self, Crew, Landing, Log};
use crate::queue::Paths;
use crate::wave::Wave;
use crate::worker::Worker;

/// How a photon set out.
#[derive(Clone, Copy)]
pub struct Start {
    pub emitter: Emitter,
    pub square: Vec2,
    /// The area of the square that it stands for.
    pub footprint: f32,
    /// Its throughput is in units of this.
    flux: f32,
    /// About the radiance that a path from the camera would have found its way to bring.
    pub radiance: f32,
}

/// What one wave left.
pub struct Shot {
    pub source: usize,
    /// By slot.
    pub starts: Vec<Start>,
    pub landings: Vec<Landing>,
}

pub struct Volley<'a> {
    pub sources: &'a [Source],
    pub target: Target,
    pub photons: usize,
    pub blurred: bool,
    /// Each has random numbers of its own.
    pub number: u32,
}

/// Neighbours are samples of one pixel, so they are evenly shared between reflection and refraction.
fn slot(index: usize) -> usize {
    index % LANES * (WAVE / LANES) + index / LANES
}

impl Volley<'_> {
    /// What `keep` makes of each wave, in order. `None` if it was stopped.
    pub fn shoot<T: Send>(&self, crew: &Crew, context: &Context, keep: &(dyn Fn(Shot) -> T + Sync)) -> Option<Vec<T>> {
        let job =
            Job { purpose: Purpose::Photons { blurred: self.blurred }, sources: Vec::new(), ..context.job.clone() };
        let context = &Context { job, ..context.clone() };
        let count = |source: &Source| ((source.chance * self.photons as f32) as usize).max(1).next_multiple_of(LANES);
        let waves = |(index, source)| (0..count(source)).step_by(WAVE).map(move |first| (index, first));
        let waves: Vec<(usize, usize)> = self.sources.iter().enumerate().flat_map(waves).collect();
        crew.run(waves.len(), &|worker, index| {
            let (source, first) = waves[index];
            let seed = context.job.settings.seed ^ (u64::from(self.number) << 32 | source as u64);
            let (own, wave) =
                (&self.sources[source], Wave::apart(self.number.wrapping_mul(1021).wrapping_add(index as u32)));
            let mut starts = starts(own, first, count(own), seed);
            let len = (count(own) - first).min(WAVE);
            let landings =
                with_level!(crew.level, |simd| self.trace(simd, worker, (context, &wave), own, (&mut starts, len)));
            keep(Shot { source, starts, landings: landings.expect("the level is available") })
        })
    }

    fn trace<S: Simd>(
        &self,
        simd: S,
        worker: &mut Worker,
        (context, wave): (&Context, &Wave),
        source: &Source,
        (starts, len): (&mut [Start], usize),
    ) -> Vec<Landing> {
        let (Worker { paths: [paths, survivors], sorted, sight, gathered, .. }, mut log) = (worker, Log::new());
        let (branches, materials) = (&mut Branches::default(), &context.tables().materials);
        let output = &mut Output { log: Some(&mut log), ..Output::new(context, wave, (gathered, survivors), branches) };
        emit(simd, output, &self.target, (starts, len), paths);
        if materials.bodies.nesting > 0 && !matches!(source.members[0].0, Emitter::Sun(_)) {
            let origins: Vec<Vec3> = (0..paths.rays.len)
                .map(|index| Vec3::from(paths.rays.origin.0.each_ref().map(|axis| axis.get(index))))
                .collect();
            // Surfaces that name their media enclose nothing, so there the walk is from the camera, whose medium is named too.
            let is_declared = materials.any_switch(Detail::DECLARED);
            let from = if is_declared {
                Some(context.job.view.eye)
            } else {
                materials.bodies.outside(Bounds::of_points(&origins))
            };
            if let Some(from) = from.filter(|_| paths.rays.len > 0) {
                path::locate(
                    simd,
                    output,
                    (from, Detail::ENCLOSES | Detail::DECLARED),
                    (paths, true),
                    &mut sight.layers,
                );
            }
        }
        context.trace(simd, &mut paths.rays, Query::Nearest, &mut sight.layers.scratch);
        path::follow(simd, output, paths, sorted, &mut sight.layers);
        for (start, (point, pdf)) in starts.iter_mut().zip(log.blurs).filter_map(|(start, blur)| Some((start, blur?))) {
            start.radiance = start.radiance.min(pdf * source.irradiance(point, start.flux / start.footprint));
        }
        log.landings.iter_mut().for_each(|landing| landing.flux *= starts[landing.slot].flux);
        log.landings.retain(|landing| landing.flux.is_finite());
        log.landings
    }
}

/// By slot, for a wave from the `first` of a source's `count` photons on.
fn starts(source: &Source, first: usize, count: usize, seed: u64) -> Vec<Start> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (offset, shift) = (random.f64(), random.u64(..));
    let mut random = fastrand::Rng::with_seed(shift ^ first as u64);
    let mut starts =
        vec![
            Start { emitter: source.members[0].0, square: Vec2::ZERO, footprint: 0.0, flux: 0.0, radiance: 0.0 };
            WAVE
        ];
    for (index, photon) in (first..count).take(WAVE).enumerate() {
        let within = prepass::spread(shift.wrapping_add(photon as u64));
        let (square, area) = source.patches.sample((photon as f64 + offset) / count as f64, within.into());
        let ((emitter, chance), footprint) = (source.choose(random.f64()), area / count as f32);
        starts[slot(index)] = Start { emitter, square, footprint, flux: footprint / chance, radiance: source.radiance };
    }
    starts
}

/// Fills `paths` with the first `len` photons, but for those that carry no light.
#[inline(never)]
#[simd]
fn emit<S: Simd>(simd: S, output: &Output, target: &Target, (starts, len): (&mut [Start], usize), paths: &mut Paths) {
    let (job, tables) = (&output.context.job, output.context.tables());
    paths.rays.len = 0;
    for at in blocks(len) {
        let places: [usize; LANES] = std::array::from_fn(|lane| slot(at + lane));
        let squares = load_vectors(simd, places.iter().map(|&slot| starts[slot].square.extend(0.0)));
        let (slots, square) = (Uint::load(simd, &places.map(|slot| slot as u32)), (squares.x, squares.y));
        let numbers = Uint::load(simd, &places.map(|slot| starts[slot].emitter.code() >> 2));
        let (sampler, mut state) =
            (&Sampler::new(&job.salts, output.wave.place(slots)), PathState::at_camera(tables, slots));
        let Emitted { ray, flux } = match starts[places[0]].emitter {
            Emitter::Sun(number) => {
                state.bodies = Stack::of(uint(simd, 0));
                emission::from_sun(simd, job, (number, target), square, sampler)
            }
            Emitter::Point(_) => emission::from_point(simd, job, numbers, square, sampler),
            Emitter::Lamp(_) => emission::from_lamp(simd, job, numbers, square, sampler),
        };
        let most = flux.max_element();
        let is_lit = most.gt(1e-30) & (most + ray.origin.dot(ray.direction)).is_finite();
        places.into_iter().zip(*most).for_each(|(slot, most)| starts[slot].flux *= most);
        paths.states.pack(paths.rays.len, PathState { throughput: flux / most, ..state }, is_lit, output.needs);
        paths.rays.push(&ray, float(simd, FAR), is_lit);
    }
}
