//! Compiling a scene once, and rendering it many times.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Mat3;
use rayon::ThreadPoolBuilder;
use tsuya_compile::{Tables, View};
use tsuya_film::{Development, Goal, Layer, Layout, Oidn};
use tsuya_formats::printable;
use tsuya_scene::Named;

use crate::backend::{Backends, Picture};
use crate::film::refusal;
use crate::provenance::{Identity, Origin};
use crate::{
    Camera, Denoiser, Device, Error, ErrorKind, Film, Image, Pass, Scene, Settings, SimdLevel, ToneMapping, Visibility,
};

/// A round with fewer samples than this leaves lanes and queues short of work.
const ROUND_SAMPLES: u32 = 16;
/// A render with more samples than this in all starts with small rounds, so that it soon has a whole picture.
const LONG_RENDER: u64 = 100_000_000;

/// A scene compiled for rendering, with its own threads.
pub struct Renderer {
    pub(crate) backends: Backends,
    pub(crate) settings: Settings,
    upright: Mat3,
    origin: Origin,
    identity: OnceLock<Identity>,
    /// Tells its films from those of other renderers. None has 0.
    number: u64,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn machine(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Machine, printable(problem))
}

/// The count that the next round brings tiles to, when the least that any has is `done`. The bits don't depend on it.
fn next_round(done: u32, is_long: bool) -> u32 {
    match done {
        0 if is_long => 1,
        1..4 => 4,
        _ => (done + 1 + done / 8).next_multiple_of(ROUND_SAMPLES),
    }
}

impl Renderer {
    /// Checks the scene and the settings, and builds what rays need. The scene may be dropped afterwards.
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        settings.validate().and_then(|()| scene.inner.validate()).map_err(Error::invalid)?;
        let simd = SimdLevel::available()
            .find(|&level| settings.simd.is_none_or(|wanted| wanted == level))
            .ok_or_else(|| {
                let names: Vec<String> = SimdLevel::available().map(|level| level.to_string()).collect();
                machine(format!("this CPU lacks that SIMD level: choose from {}", names.join(", ")))
            })?;
        let pool = ThreadPoolBuilder::new().num_threads(settings.threads).build();
        let pool = pool.map_err(|error| machine(format!("the threads can't be started ({error}): ask for fewer")))?;
        if settings.inner.denoiser == Denoiser::Oidn {
            Oidn::load().map_err(machine)?;
        }
        let backends = Backends::new(pool.install(|| Tables::new(&scene.inner)), settings, simd, pool)?;
        let (upright, origin) = (scene.upright, scene.origin.clone());
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        Ok(Self { backends, settings: settings.clone(), upright, origin, identity: OnceLock::new(), number })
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
        if self.settings.shard.is_some_and(|[_, count]| count > 1) {
            return Err(Error::new(
                ErrorKind::Invalid,
                "a shard is only a part of an image: start a film, and save that",
            ));
        }
        let mut film = self.film(camera, &Identity::none())?;
        self.refine(&mut film, progress)?;
        if !film.is_finished() {
            return Err(Error::new(ErrorKind::Cancelled, "the render was cancelled"));
        }
        self.backends.pool.install(|| film.develop())
    }

    /// A film with no samples yet, for a render that may be looked at, stopped or saved on the way.
    pub fn start(&self, camera: &Camera) -> Result<Film, Error> {
        self.film(
            camera,
            self.identity
                .get_or_init(|| self.backends.pool.install(|| Identity::new(&self.backends.tables, &self.origin))),
        )
    }

    pub(crate) fn goal(&self) -> Goal {
        Goal {
            samples: self.settings.samples(),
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
            && (lights.environment.is_none() || lights.backdrop.is_some())
            && !lights.transparent
    }

    pub(crate) fn film(&self, camera: &Camera, identity: &Identity) -> Result<Film, Error> {
        camera.validate()?;
        let (settings, inner) = (&self.settings, &self.settings.inner);
        let passes = Pass::ALL.iter().copied().filter(|pass| settings.passes.contains(pass)).collect();
        let layout =
            Layout { size: settings.size(), passes, layers: self.layers(), shard: settings.shard.unwrap_or([1, 1]) };
        let development = Development {
            transparent: self.backends.tables.lights.transparent,
            spares_backdrop: self.spares_backdrop(),
            shadow_fade: self.backends.tables.lights.floor.as_ref().map_or(0.0, |floor| floor.fade),
            denoiser: inner.denoiser,
            exposure: inner.exposure,
            tone_mapping: inner.tone_mapping,
            transfer: inner.transfer,
            upright: self.upright.to_cols_array(),
        };
        let header = identity.header(settings, camera, &self.backends, development);
        Ok(Film {
            inner: tsuya_film::Film::new(layout).map_err(machine)?,
            header,
            warnings: Vec::new(),
            renderer: self.number,
        })
    }

    /// The film in a checkpoint, if that is of this scene, camera and settings. Its sample count, level of noise,
    /// exposure and curves become this renderer's, but denoising, tone mapping and adaptive sampling must stay on or off.
    pub fn resume(&self, camera: &Camera, checkpoint: impl AsRef<Path>) -> Result<Film, Error> {
        let (path, fresh) = (checkpoint.as_ref(), self.start(camera)?);
        let Film { inner, header, .. } = Film::load(path)?;
        let (own @ [shard, count], wanted) = (inner.layout().shard, fresh.inner.layout().shard);
        let other_shard =
            || (own != wanted).then(|| format!("it holds shard {shard}/{count}, not {}/{}", wanted[0], wanted[1]));
        if let Some(difference) =
            header.difference(inner.layout(), (&fresh.header, fresh.inner.layout())).or_else(other_shard)
        {
            return Err(refusal(path, format!("is from another render: {difference}")));
        }
        let mut film = Film { inner, ..fresh };
        let surplus = (film.samples() > film.header.samples)
            .then(|| format!("it has {} samples already, and keeps them", film.samples()));
        let remarks = header.maker_difference(&film.header).into_iter().chain(surplus);
        film.warnings = remarks.map(|remark| printable(format!("{}: {remark}", path.display()))).collect();
        Ok(film)
    }

    /// Adds samples to a film that this renderer started or resumed, until it is finished or `progress` breaks. That is
    /// called as by [`Renderer::render_with_progress`]. However often it is stopped, the bits come out the same.
    /// If a GPU fails, the film keeps the samples that it had finished.
    pub fn refine(&self, film: &mut Film, progress: impl Fn(f64) -> ControlFlow<()> + Sync) -> Result<(), Error> {
        let (inner, layout) = (&self.settings.inner, film.inner.layout());
        if film.renderer != self.number || layout.size != self.settings.size() || layout.layers != self.layers() {
            return Err(Error::new(
                ErrorKind::Invalid,
                "the film is from another renderer: save it, and resume it with this one",
            ));
        }
        loop {
            let (backend, view) = (self.backends.current(&self.settings), View::from_slice(&film.header.camera));
            (film.header.device, film.header.simd) = (self.device().to_string(), backend.name());
            film.warnings.extend(self.backends.warning().filter(|&warning| !film.warnings.contains(warning)).cloned());
            match self.backends.pool.install(|| self.run_rounds(&backend.picture(inner, view), film, &progress)) {
                Ok(()) => return Ok(()),
                Err(fault) => self.backends.give_up_gpu(fault, &self.settings)?,
            }
        }
    }

    fn run_rounds(
        &self,
        picture: &Picture,
        film: &mut Film,
        progress: &(impl Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Result<(), String> {
        let (goal, [width, height], mut stopped) = (self.goal(), self.settings.size().map(u64::from), false);
        let is_long = width * height * u64::from(goal.samples) > LONG_RENDER;
        loop {
            let unfinished = film.inner.unfinished(&goal);
            film.header.finished = unfinished.is_empty();
            let Some(least) = unfinished.iter().map(|&[done, _]| done).min().filter(|_| !stopped) else {
                return Ok(());
            };
            let done = AtomicU64::new(film.inner.counts().map(|counts| u64::from(counts.samples)).sum());
            let total =
                done.load(Ordering::Relaxed) + unfinished.iter().map(|&[done, end]| u64::from(end - done)).sum::<u64>();
            let advance = |step: u32| {
                progress(
                    ((done.fetch_add(step.into(), Ordering::Relaxed) + u64::from(step)) as f64 / total as f64).min(1.0),
                )
            };
            let round = Goal { samples: next_round(least, is_long).min(goal.samples), ..goal };
            stopped = picture(&mut film.inner, &round, &advance)?.is_break();
        }
    }
}
