//! A compiled scene, whose renders Python can watch and stop.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;
use tsuya::{Event, Reason};

use crate::image::Image;
use crate::labels::Snapshot;
use crate::options::Settings;
use crate::scene::{Camera, Scene};
use crate::work::{conclude, detached, exception, pool, pooled};

/// How often a render looks for Ctrl-C, and tells its progress.
const TICK: Duration = Duration::from_millis(50);

#[pyclass(module = "tsuya._native")]
pub struct Renderer {
    /// Only dropping takes it.
    inner: Option<tsuya::Renderer>,
    process: u32,
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // In a forked child its threads are gone, and may have held the locks that ending them takes.
        if self.process != std::process::id() {
            std::mem::forget(self.inner.take());
        }
    }
}

impl Renderer {
    fn inner(&mut self) -> &mut tsuya::Renderer {
        self.inner.as_mut().expect("it has not been dropped")
    }
}

/// Runs `work` on another thread, and meanwhile lets this one answer signals. `work` reports the share that is done to
/// its argument, which breaks once a signal's handler or `progress` has raised an exception.
fn watched<T: Send>(
    py: Python,
    progress: &Py<PyAny>,
    work: impl FnOnce(&(dyn Fn(Option<f64>) -> ControlFlow<()> + Sync)) -> Result<T, tsuya::Error> + Send,
) -> PyResult<T> {
    let (done, is_stopped) = (AtomicU64::new(0), AtomicBool::new(false));
    let report = |share: Option<f64>| {
        // Floats that are not negative have the order of their bits.
        done.fetch_max(share.map_or(0, |share| share.abs().to_bits()), Ordering::Relaxed);
        if is_stopped.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tick = |py: Python| {
        py.check_signals()?;
        progress.call1(py, (f64::from_bits(done.load(Ordering::Relaxed)),)).map(drop)
    };
    let (outcome, raised) = py.detach(|| {
        std::thread::scope(|scope| {
            let ((running, ended), mut raised) = (mpsc::channel::<()>(), None);
            let worker = std::thread::Builder::new().spawn_scoped(scope, || {
                let _running = running;
                work(&report)
            });
            while raised.is_none() && ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                raised = Python::attach(tick).err();
            }
            is_stopped.store(true, Ordering::Relaxed);
            (worker.map(|worker| worker.join()), raised)
        })
    });
    raised.map_or(Ok(()), Err)?;
    conclude(outcome.map_err(|error| exception(Reason::Machine, format!("a thread can't be started: {error}")))?)
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python, scene: &Scene, settings: &Settings) -> PyResult<Self> {
        let inner = detached(py, || tsuya::Renderer::new(&scene.0, &settings.inner))?;
        Ok(Self { inner: Some(inner), process: std::process::id() })
    }

    fn update(&mut self, py: Python, scene: Option<&Scene>, settings: &Settings) -> PyResult<()> {
        let renderer = self.inner();
        detached(py, || {
            scene.map_or(Ok(()), |scene| renderer.update(&scene.0))?;
            renderer.set_settings(&settings.inner)
        })
    }

    /// The picture, its mean number of samples, and warnings.
    fn render(
        &mut self,
        py: Python,
        camera: &Camera,
        settings: &Settings,
        progress: Py<PyAny>,
    ) -> PyResult<(Image, f64, Vec<String>)> {
        let (renderer, &Settings { ref budget, threads, .. }) = (&*self.inner(), settings);
        let (pool, unsaved) = (pool(py, threads)?, std::sync::OnceLock::new());
        let rendered = watched(py, &progress, |report| {
            let mut film = pool.install(|| budget.start(renderer, &camera.0))?;
            budget.refine(renderer, &mut film, |event| match event {
                Event::Progress(share) => report(Some(share)),
                Event::SaveFailed(error) => {
                    _ = unsaved.set(error.to_string());
                    report(None)
                }
                _ => report(None),
            })?;
            // Only an exception leaves it unfinished.
            let image = film.is_finished().then(|| pool.install(|| film.develop())).transpose()?;
            Ok(image.map(|inner| (Image { inner, threads }, film.mean_samples(), film.warnings().to_vec())))
        })?;
        let (image, samples, mut warnings) =
            rendered.ok_or_else(|| exception(Reason::Cancelled, "the render was cancelled"))?;
        warnings.extend(unsaved.into_inner());
        Ok((image, samples, warnings))
    }

    fn snapshot(&mut self, py: Python, scene: &Scene, camera: &Camera) -> PyResult<Snapshot> {
        let renderer = &*self.inner();
        detached(py, || renderer.snapshot(&scene.0, &camera.0)).map(Snapshot)
    }

    /// In words, as JSON, and if it is wanted as SVG.
    fn explain(
        &mut self,
        py: Python,
        scene: &Scene,
        camera: &Camera,
        pixel: [u32; 2],
        svg: bool,
    ) -> PyResult<(String, String, Option<String>)> {
        let renderer = &*self.inner();
        pooled(py, 0, || {
            let (explanation, svg) = if svg {
                let (explanation, image) = renderer.explain_with_image(&scene.0, &camera.0, pixel)?;
                let svg = explanation.to_svg(&image)?;
                (explanation, Some(svg))
            } else {
                (renderer.explain(&scene.0, &camera.0, pixel)?, None)
            };
            Ok((explanation.to_text(), explanation.to_json(), svg))
        })
    }
}
