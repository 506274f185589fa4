//! Compiling a scene once, and rendering it many times.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tsuya_compile::{Tables, View};
use tsuya_cpu::Cpu;
use tsuya_film::{Film, Oidn};

use crate::{Camera, Denoiser, Error, ErrorKind, Image, Scene, Settings, SimdLevel, Visibility};

/// A long render crosses the image this many times, so that its progress doesn't depend on where the hard parts are.
const ROUNDS: u32 = 16;
/// A round with fewer samples than this would leave lanes and queues short of work.
const ROUND_SAMPLES: u32 = 16;

/// A scene compiled for rendering, with its own threads.
pub struct Renderer {
    cpu: Cpu,
    settings: Settings,
    simd: SimdLevel,
    pool: ThreadPool,
    oidn: Option<Oidn>,
}

impl Renderer {
    /// Checks the scene and the settings, and builds what rays need. The scene may be dropped afterwards.
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        settings.inner.validate().and_then(|()| scene.inner.validate()).map_err(Error::invalid)?;
        let simd = SimdLevel::available()
            .find(|&level| settings.simd.is_none_or(|wanted| wanted == level))
            .ok_or_else(|| {
                let names: Vec<String> = SimdLevel::available().map(|level| level.to_string()).collect();
                Error::new(
                    ErrorKind::Machine,
                    format!("this CPU lacks that SIMD level: choose from {}", names.join(", ")),
                )
            })?;
        let pool = ThreadPoolBuilder::new().num_threads(settings.threads).build().map_err(|error| {
            Error::new(ErrorKind::Machine, format!("the threads can't be started ({error}): ask for fewer"))
        })?;
        let oidn = (settings.inner.denoiser == Denoiser::Oidn).then(Oidn::load).transpose();
        let oidn = oidn.map_err(|problem| Error::new(ErrorKind::Machine, tsuya_formats::printable(problem)))?;
        let cpu = pool.install(|| Cpu::new(Tables::new(&scene.inner), &settings.inner, simd));
        Ok(Self { cpu, settings: settings.clone(), simd, pool, oidn })
    }

    /// The vector instructions in use.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// How camera rays find their surfaces.
    pub fn visibility(&self) -> Visibility {
        self.cpu.visibility()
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
        camera.0.validate().map_err(|invalid| Error::invalid(invalid.within("the camera")))?;
        let ([width, height], samples) = (self.settings.size(), self.settings.samples());
        let too_large = |error| Error::new(ErrorKind::Machine, error);
        let mut film = Film::new(width, height, &self.settings.passes, &self.cpu.layers()).map_err(too_large)?;
        let (done, total) = (AtomicU64::new(0), film.tile_count() as f64 * f64::from(samples));
        let advance =
            |step: u32| progress((done.fetch_add(step.into(), Ordering::Relaxed) + u64::from(step)) as f64 / total);
        self.pool.install(|| {
            let picture = self.cpu.picture(View::new(&camera.0, width, height));
            let (round, mut invalid_samples) = (samples.div_ceil(ROUNDS).next_multiple_of(ROUND_SAMPLES), 0);
            for number in 1..=samples.div_ceil(round) {
                let dropped = picture.render(&mut film, samples.min(number * round), &advance).continue_value();
                invalid_samples +=
                    dropped.ok_or_else(|| Error::new(ErrorKind::Cancelled, "the render was cancelled"))?;
            }
            let mut inner = film.develop(self.cpu.is_transparent()).map_err(too_large)?;
            drop((film, picture));
            if self.settings.inner.denoises() {
                tsuya_film::denoise(&mut inner, samples, self.oidn.as_ref())
                    .map_err(|problem| Error::new(ErrorKind::Machine, problem))?;
            }
            inner.finish(self.settings.inner.exposure, self.cpu.spares_backdrop());
            Ok(Image {
                inner,
                curves: (self.settings.inner.tone_mapping, self.settings.inner.transfer),
                invalid_samples,
            })
        })
    }
}
