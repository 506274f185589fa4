//! Gathering a film's samples within limits, and saving them on the way.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::lock::Lock;
use crate::pace::Pace;
use crate::{Camera, Error, Film, Renderer, Settings};

/// In seconds: how often a render that is out of time looks whether every pixel has a sample.
const OVERTIME_STEP: f64 = 0.02;

/// When a long render ends, and where it keeps its samples meanwhile. By default it has no limit and no checkpoint.
///
/// ```
/// # use std::{ops::ControlFlow, time::Duration};
/// # use tsuya::{Budget, Camera, Renderer, Scene, Settings};
/// # let scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
/// # let settings = Settings::default().with_size(32, 32);
/// let budget = Budget::default().with_time_limit(Duration::from_millis(50));
/// let renderer = Renderer::new(&scene, &budget.apply(settings))?;
/// let mut film = budget.start(&renderer, scene.camera())?;
/// budget.refine(&renderer, &mut film, |_event| ControlFlow::Continue(()))?;
/// assert!(film.is_finished());
/// let image = film.develop()?;
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Budget {
    time_limit: Option<Duration>,
    noise: Option<f32>,
    checkpoint: Option<PathBuf>,
    checkpoint_every: Duration,
    /// On the checkpoint, from the start of a render to its end.
    lock: Arc<Mutex<Option<Lock>>>,
}

/// What [`Budget::refine`] tells on its way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This share of the work or of the time is done, from 0 to 1. It comes often, from the working threads.
    Progress(f64),
    /// The checkpoint has been saved, which took this long.
    Saved(Duration),
    /// The checkpoint could not be saved, and the render goes on.
    SaveFailed(&'a Error),
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            time_limit: None,
            noise: None,
            checkpoint: None,
            checkpoint_every: Duration::from_secs(60),
            lock: Arc::default(),
        }
    }
}

impl Budget {
    /// Ends each render after this long. However short that is, every pixel gets a sample.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Samples each region only until its noise is at most `level`, as [`Settings::with_noise`] does.
    pub fn with_noise(mut self, level: f32) -> Self {
        self.noise = Some(level);
        self
    }

    /// Saves the samples to this file now and then, and at the end. A render goes on from it if it exists. From
    /// [`Self::start`] to the end of [`Self::refine`], other renders are refused it.
    pub fn with_checkpoint(mut self, path: impl Into<PathBuf>) -> Self {
        (self.checkpoint, self.lock) = (Some(path.into()), Arc::default());
        self
    }

    /// Sets how often the checkpoint is saved, which is otherwise once a minute.
    pub fn with_checkpoint_every(mut self, interval: Duration) -> Self {
        self.checkpoint_every = interval;
        self
    }

    /// The settings to render with. A limit of time or noise takes the place of their count of samples; to have both,
    /// call [`Settings::with_samples`] afterwards.
    pub fn apply(&self, mut settings: Settings) -> Settings {
        let inner = &mut settings.inner;
        let ceiling = self.time_limit.map(|_| Settings::MAX_SAMPLES);
        inner.samples = ceiling.or(self.noise.map(|_| tsuya_scene::Settings::ADAPTIVE_SAMPLES)).or(inner.samples);
        inner.easy_samples = inner.easy_samples.filter(|_| self.time_limit.is_none() && self.noise.is_none());
        inner.noise = self.noise.or(inner.noise);
        settings
    }

    /// The film in the checkpoint if that exists, or else a new one. With no checkpoint, it is a
    /// [preview](Renderer::start_preview).
    pub fn start(&self, renderer: &Renderer, camera: &Camera) -> Result<Film, Error> {
        let Some(path) = &self.checkpoint else { return renderer.start_preview(camera) };
        let lock = self.take_lock()?;
        let film = if path.exists() { renderer.resume(camera, path) } else { renderer.start(camera) }?;
        *self.lock.lock().expect("no holder panics") = lock;
        Ok(film)
    }

    /// The one that it holds, or else a new one.
    fn take_lock(&self) -> Result<Option<Lock>, Error> {
        match (self.lock.lock().expect("no holder panics").take(), &self.checkpoint) {
            (None, Some(path)) => Lock::take(path),
            (lock, _) => Ok(lock),
        }
    }

    /// Adds samples until the film is finished, time is up or `watch` breaks, and then saves the checkpoint. A film
    /// that is out of time counts as finished, and one that `watch` stopped doesn't.
    ///
    /// An error is the device's or a deadline's, or else that of the last checkpoint. Either way the film keeps its samples.
    pub fn refine(
        &self,
        renderer: &Renderer,
        film: &mut Film,
        watch: impl Fn(Event) -> ControlFlow<()> + Sync,
    ) -> Result<(), Error> {
        // A film that doesn't belong here must not replace the checkpoint.
        renderer.check_film(film)?;
        let _lock = self.take_lock()?;
        let (start, is_stopped, first) = (Instant::now(), AtomicBool::new(false), OnceLock::new());
        let now = || start.elapsed().as_secs_f64();
        let tell = |event: Event| _ = is_stopped.fetch_or(watch(event).is_break(), Ordering::Relaxed);
        let limit = self.time_limit.map_or(f64::INFINITY, |limit| limit.as_secs_f64());
        let interval = self.checkpoint.as_ref().map_or(f64::INFINITY, |_| self.checkpoint_every.as_secs_f64());
        let mut next_save = interval;
        loop {
            let pause = next_save.min(if film.is_covered() { limit } else { limit.max(now() + OVERTIME_STEP) });
            let refined =
                renderer.refine_at(Pace::new(renderer.settings(), self.time_limit.is_some()), film, &|done| {
                    // What a resumed film brought along is not this run's progress.
                    let first = *first.get_or_init(|| done);
                    tell(Event::Progress(((done - first) / (1.0 - first)).max(now() / limit).clamp(0.0, 1.0)));
                    let must_pause = is_stopped.load(Ordering::Relaxed) || now() >= pause;
                    if must_pause { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
            if let Err(fault) = refined {
                return Err(match self.save(film, tell) {
                    Ok(()) => fault,
                    Err(unsaved) => Error::new(fault.kind(), format!("{fault}; {unsaved}")).because(fault.reason()),
                });
            }
            if now() >= limit && film.is_covered() {
                film.accept();
            }
            if film.is_finished() || is_stopped.load(Ordering::Relaxed) {
                return self.save(film, tell);
            } else if now() >= next_save {
                self.save(film, tell).unwrap_or_else(|error| tell(Event::SaveFailed(&error)));
                next_save = now() + interval;
            }
        }
    }

    fn save(&self, film: &Film, tell: impl Fn(Event)) -> Result<(), Error> {
        let Some(path) = &self.checkpoint else { return Ok(()) };
        let start = Instant::now();
        film.save(path).map(|()| tell(Event::Saved(start.elapsed())))
    }
}
