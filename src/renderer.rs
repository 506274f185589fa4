//! Compiling a scene once, and rendering it many times.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Mat3};
use rayon::ThreadPoolBuilder;
use tsuya_compile::material::Handle;
use tsuya_compile::{Tables, View};
use tsuya_film::{Development, Goal, Layer, Layout, Oidn};
use tsuya_formats::printable;
use tsuya_scene::group::Numbering;
use tsuya_scene::parallel::{self, Pool};
use tsuya_scene::{Annotations, Named, Validated, closure};

use crate::backend::{Backends, Picture};
use crate::faint::Faint;
use crate::limits::exceeded;
use crate::pace::Pace;
use crate::provenance::{Identity, Provenance};
use crate::{
    Camera, Denoiser, Device, Error, ErrorKind, Film, Image, Pass, Reason, Scene, Settings, SimdLevel, ToneMapping,
    Visibility, figure, memory,
};

/// A scene compiled for rendering, with its own threads.
pub struct Renderer {
    pub(crate) backends: Backends,
    pub(crate) settings: Settings,
    upright: Mat3,
    pub(crate) anchor: DVec3,
    numbering: Numbering,
    annotations: Annotations,
    pub(crate) provenance: Provenance,
    validated: Validated,
    faint: Faint,
    /// About media that have no inside to fill.
    leaks: Vec<String>,
    /// Tells its films from those of other renderers. None has 0.
    number: u64,
}

/// Why a render's rounds have ended.
enum End {
    /// By the caller.
    Stopped,
    /// It has all its samples, or all that there was time for.
    Done,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn machine(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Machine, printable(problem))
}

pub(crate) fn simd_level(settings: &Settings) -> Result<SimdLevel, Error> {
    SimdLevel::available().find(|&level| settings.simd.is_none_or(|wanted| wanted == level)).ok_or_else(|| {
        let names: Vec<String> = SimdLevel::available().map(|level| level.to_string()).collect();
        machine(format!("this CPU lacks that SIMD level: choose from {}", names.join(", ")))
    })
}

fn thread_pool(settings: &Settings) -> Result<Pool, Error> {
    let pool = ThreadPoolBuilder::new().num_threads(settings.threads).build().map(Pool);
    pool.map_err(|error| machine(format!("the threads can't be started ({error}): ask for fewer")))
}

/// So that a missing library is known before the render.
fn find_denoiser(settings: &Settings) -> Result<(), Error> {
    if settings.inner.denoiser == Denoiser::Oidn { Oidn::load().map(drop).map_err(machine) } else { Ok(()) }
}

impl Renderer {
    /// Checks the scene and the settings, and builds what rays need. The scene may be dropped afterwards.
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        let validated = scene.inner.validate_since(&Validated::default()).map_err(Error::invalid)?;
        let least = settings.limits.0.max_memory.map_or(0, |_| memory::to_build(&scene.inner));
        settings.limits.allow("the scene can't be built", least)?;
        let (simd, pool) = (simd_level(settings)?, thread_pool(settings)?);
        find_denoiser(settings)?;
        let (tables, provenance) =
            pool.install(|| parallel::join(|| Tables::new(&scene.inner), || Provenance::new(scene, None)));
        let backends = Backends::new(tables, settings, simd, pool)?;
        Ok(Self {
            backends,
            settings: settings.clone(),
            upright: scene.upright,
            anchor: scene.inner.anchor,
            numbering: scene.inner.numbering(),
            annotations: scene.inner.annotations.clone(),
            provenance,
            validated,
            faint: Faint::of(&scene.inner),
            leaks: closure::warnings(&scene.inner),
            number: next_number(),
        })
    }

    /// Makes it a renderer of `scene`, with the bits that [`Renderer::new`] would give. Only what differs from its last
    /// scene is built again: a mesh or an image counts as the same if it is a clone. A GPU is set up anew.
    ///
    /// Films that were started before can no longer be refined. If it fails, it still renders its last scene.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        let validated = scene.inner.validate_since(&self.validated).map_err(Error::invalid)?;
        self.backends.update(&scene.inner, &self.settings)?;
        self.provenance = self.backends.pool.install(|| Provenance::new(scene, Some(&self.provenance)));
        (self.faint, self.leaks) = (Faint::of(&scene.inner), closure::warnings(&scene.inner));
        (self.upright, self.validated, self.number) = (scene.upright, validated, next_number());
        (self.anchor, self.numbering) = (scene.inner.anchor, scene.inner.numbering());
        self.annotations.clone_from(&scene.inner.annotations);
        Ok(())
    }

    /// What it renders with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings, and keeps the compiled scene. Pictures have the bits that a new renderer would give.
    ///
    /// The device and the SIMD level are settled when a renderer is built, so a change to either is an error. After an
    /// error the renderer is as it was.
    pub fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        settings.validate()?;
        if settings.device != self.settings.device || simd_level(settings)? != self.simd() {
            let message = "a renderer keeps its device and its SIMD level: make a new one to change them";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if settings.inner.denoiser != self.settings.inner.denoiser {
            find_denoiser(settings)?;
        }
        if settings.threads != self.settings.threads {
            self.backends.pool = thread_pool(settings)?;
        }
        self.backends.reconfigure(settings);
        self.settings = settings.clone();
        Ok(())
    }

    /// What renders now: never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.backends.device()
    }

    /// The vector instructions that the CPU uses.
    pub fn simd(&self) -> SimdLevel {
        self.backends.level
    }

    /// How camera rays find their surfaces.
    pub fn visibility(&self) -> Visibility {
        self.backends.visibility(&self.settings)
    }

    /// The same for one camera. The depth buffer can't serve a lens that bends straight lines.
    pub fn visibility_from(&self, camera: &Camera) -> Visibility {
        if camera.0.bends_lines() { Visibility::Tree } else { self.visibility() }
    }

    /// Renders the view from `camera`.
    pub fn render(&self, camera: &Camera) -> Result<Image, Error> {
        self.render_with_progress(camera, |_| ControlFlow::Continue(()))
    }

    /// Renders, and often calls `progress` from the working threads with the share that is done, from 0 to 1.
    /// If it breaks, the result is an error of the kind [`ErrorKind::Cancelled`].
    pub fn render_with_progress(
        &self,
        camera: &Camera,
        progress: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<Image, Error> {
        self.refuse_shard()?;
        let mut film = self.start_preview(camera)?;
        self.refine(&mut film, progress)?;
        if !film.is_finished() {
            return Err(Error::new(ErrorKind::Cancelled, "the render was cancelled"));
        }
        self.backends.pool.install(|| film.develop())
    }

    pub(crate) fn refuse_shard(&self) -> Result<(), Error> {
        if self.settings.shard.is_some_and(|[_, count]| count > 1) {
            return Err(Error::new(
                ErrorKind::Invalid,
                "a shard is only a part of an image: start a film, and save that",
            ));
        }
        Ok(())
    }

    /// A film with no samples yet, for a render that may be looked at, stopped or saved on the way.
    pub fn start(&self, camera: &Camera) -> Result<Film, Error> {
        self.film(camera, self.provenance.identity(&self.backends.pool))
    }

    /// The same for a film that can't be saved. It starts sooner, because no digest of the scene's files is taken.
    pub fn start_preview(&self, camera: &Camera) -> Result<Film, Error> {
        self.film(camera, &Identity::none())
    }

    pub(crate) fn goal(&self) -> Goal {
        Goal {
            samples: self.settings.samples(),
            easy_samples: self.settings.inner.easy_samples,
            noise: self.settings.inner.noise,
            exposure: self.settings.inner.exposure,
        }
    }

    /// What a film must keep for this scene and these settings.
    fn layers(&self) -> Vec<Layer> {
        let (has_floor, denoises) = (self.backends.tables.lights.floor.is_some(), self.settings.inner.denoises());
        let wanted = [
            (Layer::Backdrop, self.spares_backdrop() || has_floor || denoises),
            (Layer::Shadow, has_floor),
            (Layer::Guides, denoises),
            (Layer::Imbalance, self.settings.inner.noise.is_some()),
            (Layer::Weight, self.settings.inner.pools()),
        ];
        wanted.into_iter().filter_map(|(layer, wanted)| wanted.then_some(layer)).collect()
    }

    /// Whether tone mapping leaves the background alone. An image is mapped with the scene.
    fn spares_backdrop(&self) -> bool {
        let lights = &self.backends.tables.lights;
        self.settings.inner.tone_mapping != ToneMapping::None
            && if lights.transparent {
                self.backends.tables.can_spare_unlit()
            } else {
                lights.environment.is_none() || lights.backdrop.is_some()
            }
    }

    pub(crate) fn layout(&self) -> Layout {
        let settings = &self.settings;
        // Flow joins an image once there is a next frame.
        let passes =
            Pass::ALL.iter().copied().filter(|&pass| pass != Pass::Flow && settings.passes.contains(&pass)).collect();
        Layout { size: settings.size(), passes, layers: self.layers(), shard: settings.shard.unwrap_or([1, 1]) }
    }

    /// The bytes of the compiled scene, and of a film while it is developed. Fails if that is past the limits.
    pub(crate) fn memory(&self) -> Result<[usize; 2], Error> {
        let (layout, [width, height]) = (self.layout(), self.settings.size());
        let bytes = [
            self.backends.bytes(),
            memory::of_film(&layout) + memory::to_develop(&layout, self.settings.inner.denoiser),
        ];
        let what = format!("the scene can't be rendered at {width}x{height}");
        self.settings.limits.allow(&what, bytes.iter().sum()).map(|()| bytes)
    }

    fn film(&self, camera: &Camera, identity: &Identity) -> Result<Film, Error> {
        let camera = &Camera(camera.0.anchored_at(self.anchor));
        camera.validate()?;
        self.memory()?;
        let (settings, inner, tables) = (&self.settings, &self.settings.inner, &self.backends.tables);
        let development = Development {
            transparent: self.backends.tables.lights.transparent,
            spares_backdrop: self.spares_backdrop(),
            backdrop: (inner.tone_mapping != ToneMapping::None && tables.can_spare_unlit())
                .then(|| tables.lights.backdrop.filter(|_| !tables.lights.transparent).unwrap_or_default().into()),
            shadow_fade: self.backends.tables.lights.floor.as_ref().map_or(0.0, |floor| floor.fade),
            is_seen_through: tables.relays_backdrop() || tables.materials.any(Handle::TRANSPARENT),
            dpi: inner.dpi,
            is_deep: inner.bit_depth == 16,
            denoiser: inner.denoiser,
            exposure: inner.exposure,
            tone_mapping: inner.tone_mapping,
            transfer: inner.transfer,
            upright: self.upright.to_cols_array(),
            anchor: settings.passes.contains(&Pass::Position).then(|| self.anchor.into()),
            numbering: if settings.passes.contains(&Pass::Object) { self.numbering.clone() } else { Vec::new() },
            overlay: figure::overlay(
                &self.annotations,
                &View::new(&camera.0, inner.width, inner.height),
                camera.0.from.distance(camera.0.at),
            ),
        };
        let header = identity.header(settings, camera, &self.backends, development);
        Ok(Film {
            inner: tsuya_film::Film::new(self.layout()).map_err(|error| exceeded(Reason::TooLarge, error))?,
            claim: Some(memory::claim(&self.layout(), inner.denoiser)?).into(),
            skips_denoiser: false,
            header,
            up: camera.0.up,
            warnings: self
                .faint
                .warning(settings)
                .into_iter()
                .chain(self.leaks.iter().cloned())
                .chain(self.backends.shortfall(settings))
                .collect(),
            renderer: self.number,
            settings: settings.clone(),
        })
    }

    /// Adds samples to a film that this renderer started or resumed, until it is finished or `progress` breaks. That is
    /// called as by [`Renderer::render_with_progress`]. However often it is stopped, the bits come out the same.
    /// If a GPU fails, the film keeps the samples that it had finished. At a [deadline](crate::Limits::with_deadline), a
    /// film with a sample in every pixel counts as finished.
    ///
    /// Of the settings that the film was started with, only the samples, the threads and the visibility may have
    /// [changed](Renderer::set_settings).
    pub fn refine(&self, film: &mut Film, progress: impl Fn(f64) -> ControlFlow<()> + Sync) -> Result<(), Error> {
        self.refine_at(Pace::new(&self.settings, false), film, &progress)
    }

    pub(crate) fn refine_at(
        &self,
        mut pace: Pace,
        film: &mut Film,
        progress: &(dyn Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Result<(), Error> {
        self.check_film(film)?;
        film.header.samples = self.settings.samples();
        let inner = &self.settings.inner;
        loop {
            let (backend, view) = (self.backends.current(&self.settings), film.view());
            (film.header.device, film.header.simd) = (self.device().to_string(), backend.name());
            film.warnings.extend(self.backends.warning().filter(|&warning| !film.warnings.contains(warning)).cloned());
            match self
                .backends
                .pool
                .install(|| self.run_rounds(&backend.picture(inner, view), film, &mut pace, progress))
            {
                Ok(End::Stopped) => return Ok(()),
                Ok(End::Done) => return film.wind_up(&pace),
                Err(fault) => self.backends.give_up_gpu(fault, &self.settings)?,
            }
        }
    }

    /// Fails unless this renderer's samples belong with those in `film`.
    pub(crate) fn check_film(&self, film: &Film) -> Result<(), Error> {
        let picture = |settings: &Settings| tsuya_scene::Settings {
            samples: None,
            easy_samples: None,
            visibility: None,
            ..settings.inner.clone()
        };
        let (own, wanted) = (film.inner.layout(), self.layout());
        let problem = if film.renderer != self.number {
            "the film is from another renderer, or from before an update: start a new one, or save and resume it"
        } else if picture(&film.settings) != picture(&self.settings)
            || own.passes != wanted.passes
            || own.shard != wanted.shard
        {
            "the film was started with other settings: set those again, or start a new film"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, problem))
    }

    fn run_rounds(
        &self,
        picture: &Picture,
        film: &mut Film,
        pace: &mut Pace,
        progress: &(dyn Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Result<End, String> {
        let (goal, mut stopped) = (self.goal(), false);
        loop {
            let unfinished = film.inner.unfinished(&goal);
            film.header.finished = unfinished.is_empty();
            let Some(least) = unfinished.iter().map(|&[done, _]| done).min() else { return Ok(End::Done) };
            if stopped {
                return Ok(End::Stopped);
            }
            let Some(samples) = pace.next_round(least) else { return Ok(End::Done) };
            let done = AtomicU64::new(film.inner.counts().map(|counts| u64::from(counts.samples)).sum());
            let total =
                done.load(Ordering::Relaxed) + unfinished.iter().map(|&[done, end]| u64::from(end - done)).sum::<u64>();
            let advance = |step: u32| {
                progress(
                    ((done.fetch_add(step.into(), Ordering::Relaxed) + u64::from(step)) as f64 / total as f64).min(1.0),
                )?;
                if pace.is_up(least) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let round = Goal { samples: samples.min(goal.samples), ..goal };
            stopped = picture(&mut film.inner, &round, &advance)?.is_break() && !pace.is_up(least);
        }
    }
}
