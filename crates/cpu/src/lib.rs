//! Internal to tsuya. Runs the kernel over queues of paths in SIMD lanes, from compiled tables into a film.

mod backdrop;
mod branches;
mod camera;
mod context;
mod fold;
mod guiding;
mod layers;
mod method;
mod observer;
mod output;
mod photons;
mod pool;
mod prepass;
mod queue;
mod range_finder;
mod shadow;
mod splats;
#[cfg(test)]
mod tests;
mod update;
mod wave;
mod worker;
mod world;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use backdrop::Backdrop;
use context::Context;
use glam::{UVec2, Vec3};
use observer::Observer;
pub use observer::record;
pub use photons::are_possible as may_send_photons;
use prepass::{Crew, Memory};
use tsuya_bvh::{Coverage, DepthBuffer, Tracer};
use tsuya_compile::material::{AlbedoTable, Detail, Handle};
use tsuya_compile::primitive::Primitives;
use tsuya_compile::{Tables, View};
use tsuya_film::{Film, Goal, Progress, TILE_SIDE, Tile};
use tsuya_kernel::Job;
use tsuya_kernel::bsdf::AlbedoTables;
use tsuya_kernel::integrator::outlines;
use tsuya_kernel::shape::Spheres;
pub use tsuya_lanes::simd::SimdLevel;
use tsuya_lanes::simd::{LANES, Simd};
use tsuya_lanes::{Float, Vector, with_level};
use tsuya_scene::{Method, Settings, Visibility};
pub use update::Detached;
use worker::Worker;
use world::World;

/// Up to about here the depth buffer is the faster. Beyond, the BVH gains by never visiting what is hidden.
const FEW_PRIMITIVES: usize = 4096;

static PICTURES: AtomicU64 = AtomicU64::new(0);

/// A scene that is ready to be rendered from any view. Its work runs on the current rayon pool.
pub struct Cpu {
    world: World,
    settings: Settings,
    level: SimdLevel,
    visibility: Visibility,
    memory: Memory,
}

/// What is prepared for one view.
pub struct Picture<'a> {
    context: Context<'a>,
    /// Only where the background is plain.
    coverage: Option<Coverage>,
    level: SimdLevel,
    memory: &'a Memory,
    /// No other has it.
    number: u64,
}

/// Up to sixteen of them. Other lanes are zero.
#[inline(always)]
fn load_vectors<S: Simd>(simd: S, vectors: impl Iterator<Item = Vec3>) -> Vector<S> {
    let mut axes = [[0.0; LANES]; 3];
    for (lane, vector) in vectors.enumerate() {
        (axes[0][lane], axes[1][lane], axes[2][lane]) = vector.into();
    }
    Vector::new(Float::load(simd, &axes[0]), Float::load(simd, &axes[1]), Float::load(simd, &axes[2]))
}

/// How camera rays find their surfaces, and the rule for spheres in the BVHs if any ray needs those.
fn plan(tables: &Tables, settings: &Settings) -> (Visibility, Option<Spheres>) {
    if settings.method != Method::Phong {
        return (Visibility::Tree, Some(Spheres::WithInside));
    }
    let has_lights = tables.lights.suns.len() + tables.lights.points.len() > 0 || tables.lights.studio.is_some();
    let casts_shadows = (settings.shadows && has_lights) || settings.occlusion.is_some();
    let faster = if tables.primitives.count() <= FEW_PRIMITIVES { Visibility::DepthBuffer } else { Visibility::Tree };
    let visibility = settings.visibility.unwrap_or(faster);
    let goes_deeper = tables.materials.any(Handle::TRANSPARENT)
        || tables.materials.any_switch(Detail::HIDES_BACK)
        || !tables.primitives.instances.is_empty();
    (visibility, (casts_shadows || goes_deeper || visibility == Visibility::Tree).then_some(Spheres::WithoutInside))
}

fn tracer(tables: &Tables, rule: Option<Spheres>) -> Tracer {
    rule.map_or_else(
        || Tracer::new(&Primitives::default(), Spheres::WithoutInside),
        |rule| Tracer::new(&tables.primitives, rule),
    )
}

/// The cells of these tables, layer by layer, each with its four corners. `level` must be available.
pub fn albedos(albedo_tables: &[AlbedoTable], level: SimdLevel) -> Vec<[f32; 4]> {
    with_level!(level, |simd| AlbedoTables::new(simd, albedo_tables).0).expect("the level is available")
}

impl Cpu {
    /// `level` must be available.
    pub fn new(tables: Arc<Tables>, settings: &Settings, level: SimdLevel) -> Self {
        let (visibility, rule) = plan(&tables, settings);
        let (tracer, cells) = tsuya_scene::parallel::join(
            || tracer(&tables, rule),
            || albedos(&tables.materials.albedo_tables.list, level),
        );
        let world = World { albedos: AlbedoTables(cells), tables, tracer, tracer_for_lenses: Default::default() };
        Self { world, settings: settings.clone(), level, visibility, memory: Memory::default() }
    }

    /// Builds BVHs again only if the new settings need others.
    pub fn reconfigure(&mut self, settings: &Settings) {
        let ((visibility, rule), (_, old_rule)) = (plan(self.tables(), settings), plan(self.tables(), &self.settings));
        if rule != old_rule {
            self.world.tracer = tracer(self.tables(), rule);
        }
        (self.settings, self.visibility) = (settings.clone(), visibility);
    }

    /// Of its tables and BVHs.
    pub fn bytes(&self) -> usize {
        self.world.tracer.bytes() + self.tables().bytes()
    }

    pub fn level(&self) -> SimdLevel {
        self.level
    }

    pub fn visibility(&self) -> Visibility {
        self.visibility
    }

    fn tables(&self) -> &Tables {
        &self.world.tables
    }

    pub fn picture(&self, view: View) -> Picture<'_> {
        self.picture_with(&self.settings, view)
    }

    /// `settings` may differ from its own only in what needs no other BVHs.
    pub fn picture_with<'a>(&'a self, settings: &'a Settings, view: View) -> Picture<'a> {
        let world = &self.world;
        let job = Job::new(tsuya_kernel::World { tables: &world.tables, albedos: &world.albedos }, settings, view);
        let size = UVec2::new(settings.width, settings.height);
        let radius = settings.filter.radius() + if settings.outlines { outlines::reach(settings) } else { 0.0 };
        let depth_buffer = (self.visibility == Visibility::DepthBuffer && view.lens.is_straight())
            .then(|| Arc::new(DepthBuffer::new(&world.tables.primitives, &job.view, size, radius)));
        let tracer = if view.lens.is_straight() { &world.tracer } else { self.whole_tracer() };
        let has_bvhs = plan(&world.tables, settings).1.is_some();
        let coverage = (has_bvhs && backdrop::is_plain(&job)).then(|| Coverage::new(tracer, view, size, radius));
        let number = PICTURES.fetch_add(1, Ordering::Relaxed);
        Picture {
            context: Context { job, tracer, depth_buffer, observer: None },
            coverage,
            level: self.level,
            memory: &self.memory,
            number,
        }
    }

    fn whole_tracer(&self) -> &Tracer {
        let World { tables, tracer: own, tracer_for_lenses, .. } = &self.world;
        if plan(tables, &self.settings).1.is_some() {
            return own;
        }
        tracer_for_lenses.get().unwrap_or_else(|| {
            // It is built outside the lock, as a thread that waits for rayon may take up another picture.
            let built = tracer(tables, Some(Spheres::WithoutInside));
            tracer_for_lenses.get_or_init(|| built)
        })
    }
}

impl Picture<'_> {
    /// Renders only the tile that holds `pixel`, which must be in the film.
    pub fn observe(&self, film: &mut Film, goal: &Goal, pixel: UVec2) -> record::Record {
        let corner = pixel.to_array().map(|place| place as usize / TILE_SIDE * TILE_SIDE);
        let mut tile = film.tiles().find(|tile| [tile.x, tile.y] == corner).expect("the pixel is in the film");
        let (observer, progress): (_, Progress) = (Observer::new(pixel), &|_| ControlFlow::Continue(()));
        let worker = &mut bytemuck::zeroed_box::<Worker>();
        while goal.next_samples(&mut tile) > 0 {
            _ = self.with_learned(tile.counts.samples, goal, progress, &mut |context, goal| {
                let context = &Context { observer: Some(&observer), ..context.clone() };
                self.render_tile(worker, context, &mut tile, goal, progress)
            });
        }
        if self.context.job.settings.method == Method::Phong {
            with_level!(self.level, |simd| observer.solve(simd, &self.context.tables().primitives));
        }
        observer.into_record()
    }

    /// Brings every tile of `film` to the `goal`, unless it is stopped.
    pub fn render(&self, film: &mut Film, goal: &Goal, progress: Progress) -> ControlFlow<()> {
        if goal.samples == 0 {
            // The passes that look through the pixels' centres need none.
            return self.render_tiles(&self.context, film, goal, progress);
        }
        while let Some(least) = film.unfinished(goal).iter().map(|&[done, _]| done).min() {
            self.with_learned(least, goal, progress, &mut |context, goal| {
                self.render_tiles(context, film, goal, progress)
            })?;
        }
        ControlFlow::Continue(())
    }

    /// Gives `work` what is learned for a `sample`, and the part of the `goal` for which that holds.
    fn with_learned(
        &self,
        sample: u32,
        goal: &Goal,
        progress: Progress,
        work: &mut dyn FnMut(&Context, &Goal) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let crew = Crew { level: self.level, picture: self.number, progress };
        let Some(learned) = self.memory.learn(&crew, &self.context, sample) else { return ControlFlow::Break(()) };
        work(&learned.apply(&self.context), &Goal { samples: goal.samples.min(learned.samples.end), ..*goal })
    }

    fn render_tiles(&self, context: &Context, film: &mut Film, goal: &Goal, progress: Progress) -> ControlFlow<()> {
        let (tiles, backdrop) = (Mutex::new(film.tiles()), Backdrop::default());
        let next_tile = || tiles.lock().expect("taking a tile doesn't panic").next();
        let work = |worker: &mut Worker| {
            std::iter::from_fn(next_tile).try_for_each(|mut tile| {
                if self.coverage.as_ref().is_none_or(|coverage| coverage.covers(tile.x, tile.y)) {
                    return self.render_tile(worker, context, &mut tile, goal, progress);
                }
                backdrop.render(&mut tile, goal, progress, |tile| {
                    _ = self.render_tile(worker, context, tile, &Goal { samples: 1, ..*goal }, &|_| {
                        ControlFlow::Continue(())
                    });
                })
            })
        };
        rayon::broadcast(|_| Worker::with(self.number, work)).into_iter().try_for_each(|outcome| outcome)
    }

    fn render_tile(
        &self,
        worker: &mut Worker,
        context: &Context,
        tile: &mut Tile,
        goal: &Goal,
        progress: Progress,
    ) -> ControlFlow<()> {
        with_level!(self.level, |simd| worker.render(simd, context, tile, goal, progress))
            .expect("the level is available")
    }
}
