//! Learns which lights are worth photons and where to send them.

mod importance;
mod map;
mod patches;
mod scope;
mod sort;
mod sources;
mod volley;

use std::f32::consts::PI;

use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_bvh::WAVE;
use tsuya_compile::Tables;
use tsuya_compile::material::Kind;
use tsuya_kernel::photon::emission::{self, Emitter, Target};
use tsuya_kernel::photon::{Lattice, Photon};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::{Method, Settings};

use self::importance::{Importance, Site};
use self::patches::{Find, Patches};
use self::sources::Source;
pub use self::sources::beacons;
use self::volley::{Shot, Volley};
use crate::context::Context;
use crate::load_vectors;
use crate::prepass::{Crew, Landing, MAP_SAMPLES, Survey};

/// For each map. Each may land twice on average.
const MAX_PHOTONS: usize = 1 << 19;
/// About how many pixels wide the cells of the first map are.
const CELL_PIXELS: f32 = 1.8;
/// Learning goes on past the first of these while it still lowers the variance.
const ROUNDS: [u32; 2] = [3, 8];

pub struct Plan {
    sources: Vec<Source>,
    target: Target,
    lattice: Lattice,
    photons: usize,
    blurred: bool,
}

/// What some caustics do to the mean pixel.
#[derive(Clone, Copy, Default)]
struct Effect {
    light: f32,
    /// Of one sample, if paths from the camera have to find them.
    path_variance: f32,
    /// With the photons that were sent.
    photon_variance: f32,
}

impl std::iter::Sum for Effect {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, own| Self {
            light: sum.light + own.light,
            path_variance: sum.path_variance + own.path_variance,
            photon_variance: sum.photon_variance + own.photon_variance,
        })
    }
}

/// Whether the scene has lights that could send photons, and materials that could mirror or refract them.
pub fn are_possible(tables: &Tables, settings: &Settings) -> bool {
    let (lights, kinds) = (&tables.lights, &tables.materials.kinds);
    settings.caustics
        && settings.method == Method::Path
        && settings.max_depth > 2
        && lights.suns.len() + lights.points.len() + lights.lamps.rows.len() > 0
        && kinds.iter().any(|kind| !matches!(kind, Kind::Diffuse | Kind::Phong | Kind::Medium | Kind::None))
}

fn site(landing: &Landing) -> Site {
    (landing.point, landing.time, landing.normal == Vec3::ZERO)
}

impl Plan {
    /// `None` if it was stopped, and no plan if no light is worth photons.
    pub fn new(crew: &Crew, context: &Context, survey: &Survey, effort: usize) -> Option<Option<Self>> {
        let (job, mut sources) = (&context.job, sources::find(&context.job, survey.mean));
        // A mirror that no pilot met matters only for light that nothing else can find.
        sources.retain(|source| source.radiance.is_infinite() || !survey.mirrors.is_empty());
        let Some((lattice, target)) = scope::frame(context, survey).filter(|_| !sources.is_empty()) else {
            return Some(None);
        };
        let pixels = job.settings.width as f32 * job.settings.height as f32;
        let importance = Importance::new(crew.level, survey, &lattice, pixels);
        let mut plan = Self { sources, target, lattice: lattice.scaled(CELL_PIXELS), photons: 0, blurred: true };
        with_level!(crew.level, |simd| plan.aim_at(simd, &scope::first_aims(survey)));
        let mut effects = Vec::new();
        let most = (8 * pixels as usize).clamp(16 * WAVE, MAX_PHOTONS);
        // Photons must leave half the noise, as theirs comes in patches.
        let is_better = |effect: Effect, share: f32| {
            2.0 * effect.photon_variance * share * (MAP_SAMPLES as f32) < effect.path_variance
        };
        let (mut variance, mut is_worthwhile) = (f32::INFINITY, false);
        for round in 0..ROUNDS[1] {
            let last = variance;
            // Where much that is seen faces a mirror, a search that finds nothing is widened.
            let is_lost = round > 0 && last == 0.0 && 8 * survey.mirrors.len() > survey.paths();
            plan.photons = if is_lost { (8 * plan.photons).min(MAX_PHOTONS / 4) } else { 2 * WAVE * effort.min(8) };
            (effects, variance) = plan.refine(crew, context, (&importance, survey.mean), u32::MAX - 1 - round)?;
            let [sharp, blurred]: [Effect; 2] = [0, 1].map(|part| effects.iter().map(|effects| effects[part]).sum());
            let level = (survey.mean + sharp.light + blurred.light) * 1.25;
            let is_noisy = |effect: Effect, share: f32| {
                effect.path_variance > level * level * share * survey.variance.clamp(1.0, 20.0)
            };
            if round == 1 {
                plan.blurred &=
                    is_noisy(blurred, 0.2) && is_better(blurred, plan.photons as f32 / (most as f32).min(2.0 * pixels));
            }
            is_worthwhile |= is_noisy(sharp, 0.05) || plan.blurred && is_noisy(blurred, 0.2);
            // Where pilots met mirrors, it looks twice.
            if !is_worthwhile && round >= u32::from(!survey.mirrors.is_empty()) + u32::from(is_lost) {
                return Some(None);
            }
            if round + 1 >= ROUNDS[0] && (0.6 * last..=1.5 * last).contains(&variance) {
                break;
            }
        }
        // A photon costs about as much as a path, and this count makes the product of cost and variance least.
        let variance = variance * plan.photons as f32;
        let wanted = MAP_SAMPLES as f32 * (variance * pixels / survey.variance.clamp(0.1, 4.0)).sqrt();
        let photons = (wanted as usize).clamp(WAVE, most);
        let (growth, share) =
            ((wanted / photons as f32).clamp(1.0, 256.0).powf(0.25), plan.photons as f32 / photons as f32);
        let mut effects = effects.into_iter().map(|effects| effects.into_iter().sum());
        plan.sources.retain(|source| {
            effects.next().is_some_and(|effect| is_better(effect, share / (growth * growth)))
                || source.radiance.is_infinite()
        });
        let total: f32 = plan.sources.iter().map(|source| source.chance).sum();
        plan.sources.iter_mut().for_each(|source| source.chance /= total);
        Some((!plan.sources.is_empty()).then(|| Self { lattice: plan.lattice.scaled(growth), photons, ..plan }))
    }

    fn volley(&self, number: u32) -> Volley<'_> {
        Volley { sources: &self.sources, target: self.target, photons: self.photons, blurred: self.blurred, number }
    }

    /// Sends the first photons toward these points.
    #[simd]
    fn aim_at<S: Simd>(&mut self, simd: S, points: &[Vec3]) {
        let count = self.sources.len();
        for source in &mut self.sources {
            let (from, mut finds) = (Vector::splat(simd, source.position), Vec::new());
            for block in points.chunks(LANES) {
                let to = load_vectors(simd, block.iter().copied());
                let (u, v) = match source.members[0].0 {
                    Emitter::Sun(_) => emission::aim_sun(from, &self.target, to),
                    _ => emission::aim(from, to),
                };
                let squares = (*u).into_iter().zip(*v).take(block.len());
                finds.extend(squares.map(|square| Find { square: square.into(), worth: 1.0, footprint: 1.0 }));
            }
            (source.patches, source.chance) = (Patches::new(&mut finds), 1.0 / count as f32);
        }
    }

    /// Sends a volley, and from then on sends photons where they lower the picture's variance most. Returns the
    /// effects of each source's sharp caustics and of its blurred ones, and the relative variance that all leave.
    fn refine(
        &mut self,
        crew: &Crew,
        context: &Context,
        (importance, mean): (&Importance, f32),
        number: u32,
    ) -> Option<(Vec<[Effect; 2]>, f32)> {
        let judged = self.volley(number).shoot(crew, context, &|Shot { source, starts, landings }| {
            let sites: Vec<Site> = landings.iter().map(site).collect();
            let [cells, regions] =
                [&self.lattice, importance.lattice()].map(|lattice| importance::cells(crew.level, lattice, &sites));
            let (mut effects, mut finds) = ([Effect::default(); 2], Vec::new());
            for (place, (landing, density)) in
                landings.iter().zip(importance.at(&sites)).enumerate().filter(|(_, own)| own.1 > 0.0)
            {
                let (start, spread) = (starts[landing.slot], if sites[place].2 { 4.0 * PI } else { PI });
                let flux = landing.flux.element_sum() / (3.0 * spread);
                let worth = flux * (density * self.lattice.moments / cells[place].1).sqrt();
                let is_blurred = landing.segments & Photon::BLURRED != 0;
                let (effect, light) = (&mut effects[usize::from(is_blurred)], flux * density);
                let radiance = if is_blurred { start.radiance } else { self.sources[source].radiance };
                *effect = [
                    *effect,
                    Effect { light, path_variance: (light * radiance).max(0.0), photon_variance: worth * worth },
                ]
                .into_iter()
                .sum();
                finds.push((
                    Find { square: start.square, worth, footprint: start.footprint },
                    regions[place].0,
                    flux / regions[place].1,
                ));
            }
            (source, effects, finds)
        })?;
        let (mut effects, mut finds) =
            (vec![[Effect::default(); 2]; self.sources.len()], vec![Vec::new(); self.sources.len()]);
        let mut brightness = FxHashMap::<u32, f32>::default();
        for (source, more, own) in &judged {
            effects[*source] = [0, 1].map(|part| [effects[*source][part], more[part]].into_iter().sum());
            own.iter().for_each(|&(_, region, light)| *brightness.entry(region).or_default() += light);
        }
        // Noise shows less in the bright parts of a caustic. A photon's own light doesn't count toward that.
        let level = mean + effects.iter().flatten().map(|effect| effect.light).sum::<f32>();
        for (source, _, own) in judged {
            let relative = |(find, region, light): (Find, u32, f32)| Find {
                worth: find.worth / (level + 0.5 * (brightness[&region] - light).max(0.0)),
                ..find
            };
            finds[source].extend(own.into_iter().map(relative));
        }
        let variance = finds.iter().flatten().map(|find| find.worth * find.worth).sum();
        let worth = |finds: &[Find]| finds.iter().map(|find| find.worth).sum::<f32>();
        let (total, count) = (finds.iter().map(|own| worth(own)).sum::<f32>(), self.sources.len() as f32);
        if total > 0.0 && total.is_finite() {
            tsuya_scene::parallel::for_each(self.sources.iter_mut().zip(finds), |_, (source, mut finds)| {
                source.chance = 0.9 * worth(&finds) / total + 0.1 / count;
                if !finds.is_empty() {
                    source.patches = Patches::new(&mut finds);
                }
            });
        }
        Some((effects, variance))
    }
}
