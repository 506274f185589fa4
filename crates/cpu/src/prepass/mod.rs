//! What is learned of a picture before its samples: where to guide paths, and where to send photons.
//!
//! It follows from the scene, the camera, the settings and the number of the sample alone. So every thread, shard and
//! resumed render learns the same.

mod log;
mod pilot;

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub use log::{Landing, Log, Vertex};
pub use pilot::Survey;
use tsuya_film::Progress;
use tsuya_kernel::guiding::Field;
use tsuya_kernel::medium::Beacon;
use tsuya_kernel::photon::PhotonMap;
use tsuya_kernel::{Job, Purpose};
use tsuya_lanes::simd::SimdLevel;
use tsuya_scene::{Denoiser, Method, Settings};

use crate::context::Context;
use crate::guiding;
use crate::photons::{self, Plan};
use crate::worker::Worker;

/// The first sample of each stage. A later one learns all anew, with four times the effort.
const STAGES: [u32; 3] = [0, 64, 512];
/// So many samples share a photon map.
pub const MAP_SAMPLES: u32 = 16;

/// The threads that a pre-pass runs on.
pub struct Crew<'a> {
    pub level: SimdLevel,
    pub picture: u64,
    pub progress: Progress<'a>,
}

impl Crew<'_> {
    /// The results of `count` tasks, in order. `None` if it was stopped.
    pub fn run<T: Send>(&self, count: usize, task: &(dyn Fn(&mut Worker, usize) -> T + Sync)) -> Option<Vec<T>> {
        let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let results: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::new(None)).collect();
        let take = || {
            Some(next.fetch_add(1, Ordering::Relaxed))
                .filter(|&index| index < count && !is_stopped.load(Ordering::Relaxed))
        };
        on_all_threads(&|| {
            let Some(first) = take() else { return };
            Worker::with(self.picture, |worker| {
                for index in std::iter::successors(Some(first), |_| take()) {
                    *results[index].lock().expect("each has one holder") = Some(task(worker, index));
                    is_stopped.fetch_or((self.progress)(0).is_break(), Ordering::Relaxed);
                }
            });
        });
        results.into_iter().map(|result| result.into_inner().ok().flatten()).collect()
    }
}

#[inline(never)]
fn on_all_threads(work: &(dyn Fn() + Sync)) {
    rayon::broadcast(|_| work());
}

/// Points of the unit square of which every run is evenly spread (Roberts's R2 sequence).
pub fn spread(index: u64) -> [f32; 2] {
    [0xc13f_a9a9_02a6_328f_u64, 0x91e1_0da5_c79e_7b1d]
        .map(|step| (index.wrapping_mul(step) >> 40) as f32 / (1 << 24) as f32)
}

/// What holds for one stage of samples.
#[derive(Default)]
struct Stage {
    number: usize,
    field: Option<Field>,
    beacons: Vec<Beacon>,
    plan: Option<Plan>,
}

/// What a run of samples is rendered with.
#[derive(Clone, Default)]
pub struct Learned {
    pub samples: Range<u32>,
    stage: Arc<Stage>,
    map: Option<Arc<PhotonMap>>,
}

/// The last that was learned for a scene, so that a film which is refined step by step doesn't learn it again.
#[derive(Default)]
pub struct Memory {
    last: Mutex<Option<(Vec<f32>, Settings, Learned)>>,
    /// The last pre-pass was stopped. The next one then runs to its end, or a render in short slices would never start.
    was_stopped: AtomicBool,
}

impl Memory {
    /// For the run that holds `sample`. `None` if it was stopped.
    pub fn learn(&self, crew: &Crew, context: &Context, sample: u32) -> Option<Learned> {
        let (job, view) = (&context.job, context.job.view.to_vec());
        if job.settings.method != Method::Path
            || !(job.settings.guiding || photons::are_possible(job.world.tables, job.settings))
        {
            return Some(Learned { samples: 0..u32::MAX, ..Learned::default() });
        }
        // Only what changes the light of a path may change what is learned.
        let Settings { width, height, filter, max_depth, clamp, terminator_fix, guiding, caustics, seed, .. } =
            *job.settings;
        let settings = Settings {
            width,
            height,
            filter,
            max_depth,
            clamp,
            terminator_fix,
            guiding,
            caustics,
            seed,
            denoiser: Denoiser::None,
            is_as_in_format_1: job.settings.is_as_in_format_1,
            ..Settings::default()
        };
        let lock = || self.last.lock().expect("no holder panics");
        let known = lock().take_if(|own| (&own.0, &own.1) == (&view, &settings)).map(|own| own.2);
        let learned = match known {
            Some(known) if known.samples.contains(&sample) => known,
            _ => {
                let job = Job { settings: &settings, purpose: Purpose::Pilot, ..job.clone() };
                let context = Context { job, tracer: context.tracer, depth_buffer: None, observer: None };
                let heedless = Crew { progress: &|_| ControlFlow::Continue(()), ..*crew };
                let crew = if self.was_stopped.load(Ordering::Relaxed) { &heedless } else { crew };
                let learned = Learned::new(crew, &context, sample, known.map(|known| known.stage));
                self.was_stopped.store(learned.is_none(), Ordering::Relaxed);
                learned?
            }
        };
        *lock() = Some((view, settings, learned.clone()));
        Some(learned)
    }
}

impl Learned {
    fn new(crew: &Crew, context: &Context, sample: u32, known: Option<Arc<Stage>>) -> Option<Self> {
        let number = STAGES.partition_point(|&first| first <= sample) - 1;
        let (stage, first_map) = match known.filter(|known| known.number == number) {
            Some(known) => (known, None),
            None => Stage::new(crew, context, number).map(|(stage, map)| (Arc::new(stage), map))?,
        };
        let Some(plan) = &stage.plan else {
            return Some(Self {
                samples: STAGES[number]..STAGES.get(number + 1).copied().unwrap_or(u32::MAX),
                stage,
                map: None,
            });
        };
        let first = sample / MAP_SAMPLES * MAP_SAMPLES;
        let map =
            first_map.filter(|_| first == STAGES[number]).or_else(|| plan.map(crew, context, sample / MAP_SAMPLES))?;
        Some(Self { samples: first..first + MAP_SAMPLES, stage, map: Some(Arc::new(map)) })
    }

    /// `context` with it.
    pub fn apply<'a>(&'a self, context: &Context<'a>) -> Context<'a> {
        let mut context = context.clone();
        (context.job.guiding, context.job.photons) = (self.stage.field.as_ref(), self.map.as_deref());
        context.job.beacons = &self.stage.beacons;
        context
    }
}

impl Stage {
    /// With its first photon map, if that was made on the way.
    fn new(crew: &Crew, context: &Context, number: usize) -> Option<(Self, Option<PhotonMap>)> {
        let (job, effort) = (&context.job, 1 << (2 * number));
        let pixels = job.settings.width as usize * job.settings.height as usize;
        let (is_guided, has_photons) = (
            job.settings.guiding && guiding::may_pay(pixels * effort),
            photons::are_possible(job.world.tables, job.settings),
        );
        if !is_guided && !has_photons {
            return Some((Self { number, ..Self::default() }, None));
        }
        let survey = Survey::new(crew, context, 0..(pixels * effort / 32_768).clamp(2, 8) as u32)?;
        let plan = if has_photons { Plan::new(crew, context, &survey, effort)? } else { None };
        let beacons = if is_guided { photons::beacons(job, survey.mean) } else { Vec::new() };
        if !is_guided || !guiding::is_wanted(&survey) {
            return Some((Self { number, field: None, beacons, plan }, None));
        }
        // Pilots should learn only of the light that photons leave to them.
        let map = match &plan {
            Some(plan) => Some(plan.map(crew, context, STAGES[number] / MAP_SAMPLES)?),
            None => None,
        };
        let context = Context { job: Job { photons: map.as_ref(), ..job.clone() }, ..context.clone() };
        let field = Some(guiding::train(crew, &context, survey, (pixels, effort))?);
        Some((Self { number, field, beacons, plan }, map))
    }
}
