//! The thread that renders for the window, and watches the scene's files.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use glam::Vec3;
use tsuya::color::linear_to_srgb;
use tsuya::{Camera, Denoiser, Error, Explanation, Film, Image, Method, Pass, Renderer, Scene, Settings, printable};

use super::canvas::{blend, pack};
use super::flags::View;
use crate::{console, interrupt, naming};

/// In seconds: what a picture may take while the camera moves, and how often files are looked at.
const FRAME_TIME: f32 = 0.025;
const POLL: f32 = 0.15;
const PATH_SAMPLES: u32 = 1024;

/// What the user wants to see.
#[derive(Clone, PartialEq)]
pub struct Wish {
    pub camera: Camera,
    pub size: [u32; 2],
    pub method: Method,
    pub pass: Option<Pass>,
    pub exposure: f32,
    /// Whether a button is dragging the camera.
    pub is_moving: bool,
}

pub enum Order {
    Show(Wish),
    Explain([u32; 2]),
    Save,
}

pub struct Frame {
    pub pixels: Vec<u32>,
    pub size: [u32; 2],
    pub samples: u32,
}

pub enum News {
    Frame(Frame),
    /// What the file asked for before, and asks for now.
    Reloaded(Box<[Wish; 2]>),
    Failed(String),
    Saved(String),
    Explained(Box<Explanation>),
}

pub struct Studio<'a> {
    arguments: &'a View,
    settings: Settings,
    scene: Scene,
    renderer: Renderer,
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    files
        .iter()
        .map(|file| file.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len()))))
        .collect()
}

fn read(View { input, picture, .. }: &View) -> Result<(Settings, Scene), Error> {
    let scene = Scene::load_with(input, &picture.look())?;
    picture.warnings(&scene).iter().for_each(console::warn);
    Ok((picture.settings(&scene), scene))
}

impl<'a> Studio<'a> {
    pub fn load(arguments: &'a View) -> Result<Self, Error> {
        let (settings, scene) = read(arguments)?;
        Ok(Self { arguments, renderer: Renderer::new(&scene, &settings)?, settings, scene })
    }

    /// After an error the last scene stays.
    fn reload(&mut self) -> Result<(), Error> {
        let (settings, scene) = read(self.arguments)?;
        self.renderer.update(&scene).map(|()| (self.settings, self.scene) = (settings, scene))
    }

    /// What the file and the flags ask for.
    pub fn wish(&self) -> Wish {
        let settings = &self.settings;
        Wish {
            camera: self.scene.camera().clone(),
            size: settings.size(),
            method: settings.method(),
            pass: None,
            exposure: settings.exposure(),
            is_moving: false,
        }
    }

    fn settings_for(&self, wish: &Wish, [width, height]: [u32; 2]) -> Settings {
        let settings =
            self.settings.clone().with_size(width, height).with_method(wish.method).with_exposure(wish.exposure);
        wish.pass.into_iter().fold(settings, Settings::with_pass)
    }

    fn film(&mut self, wish: &Wish, settings: &Settings) -> Result<Film, Error> {
        self.renderer.set_settings(settings)?;
        self.renderer.start_preview(&wish.camera)
    }

    /// One sample, at a resolution that suits the time that the last took. `coarseness` is a pixel's side on the screen.
    fn glance(&mut self, wish: &Wish, coarseness: &mut f32) -> Result<Frame, Error> {
        let (start, size) = (Instant::now(), wish.size.map(|side| ((side as f32 / *coarseness).round() as u32).max(1)));
        // One sample would not repay a pre-pass.
        let settings = self.settings_for(wish, size).with_samples(1).with_guiding(false).with_caustics(false);
        let mut film = self.film(wish, &settings)?;
        self.renderer.refine(&mut film, |_| ControlFlow::Continue(()))?;
        let frame = frame(&film.develop()?, wish.pass, 1);
        *coarseness =
            (*coarseness * (start.elapsed().as_secs_f32() / FRAME_TIME).sqrt().clamp(0.8, 2.0)).clamp(1.0, 32.0);
        Ok(frame)
    }

    fn explain(&mut self, wish: &Wish, pixel: [u32; 2]) -> Result<News, Error> {
        let settings = self.settings_for(wish, wish.size).with_denoiser(Denoiser::None);
        self.renderer.set_settings(&settings)?;
        let pixel = [0, 1].map(|axis| pixel[axis].min(wish.size[axis] - 1));
        let told = self.renderer.explain(&self.scene, &wish.camera, pixel)?;
        _ = console::write_to_stdout(format!("{}\n", told.to_text()).as_bytes());
        Ok(News::Explained(Box::new(told)))
    }

    /// Under a name that is free, so that no file is lost.
    fn save(&self, film: &Film) -> Result<News, Error> {
        let stem = naming::stem(&self.arguments.input);
        let mut names = (1..).map(|number: u32| {
            PathBuf::from([stem, format!("-{number}.png").as_ref()].join("".as_ref() as &std::ffi::OsStr))
        });
        let (path, image) = (names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default(), film.develop()?);
        interrupt::postponed(|| image.save(&path))?;
        Ok(News::Saved(printable(format!("wrote {} ({} samples)", path.display(), film.samples()))))
    }

    /// With the input's folder if it is broken, because the cure may be a new file there.
    fn watched(&self, is_broken: bool) -> Vec<PathBuf> {
        let folder = is_broken.then(|| Path::new(".").join(self.arguments.input.parent().unwrap_or(Path::new(""))));
        self.scene.files().iter().cloned().chain(folder).collect()
    }

    /// Until the window is gone. `is_stale` says that an order is waiting.
    pub fn serve(mut self, orders: &Receiver<Order>, is_stale: &AtomicBool, tell: &dyn Fn(News)) {
        let (mut wish, mut shot, mut coarseness) = (None::<Wish>, None::<Shot>, 6.0);
        let (mut watched, mut seen) = (self.watched(false), stamps(self.scene.files()));
        let report =
            |outcome: Result<News, Error>| tell(outcome.unwrap_or_else(|error| News::Failed(error.to_string())));
        loop {
            let is_busy = shot.as_ref().is_some_and(|shot| !shot.film.is_finished());
            let first = match orders.recv_timeout(Duration::from_secs_f32(if is_busy { 0.0 } else { POLL })) {
                Err(RecvTimeoutError::Disconnected) => return,
                order => order.ok(),
            };
            is_stale.store(false, Ordering::SeqCst);
            let (before, mut restarts, mut saves) = (wish.clone(), false, false);
            for order in first.into_iter().chain(orders.try_iter()) {
                match (order, &wish) {
                    (Order::Show(new), _) => wish = Some(new),
                    (Order::Explain(pixel), Some(wish)) => report(self.explain(wish, pixel)),
                    (Order::Save, _) => saves = true,
                    _ => {}
                }
            }
            let Some(wish) = &wish else { continue };
            // An editor may take several steps to save, so files are read once they have stopped changing.
            let now = stamps(&watched);
            if now != seen && (std::thread::sleep(Duration::from_millis(50)), stamps(&watched) == now).1 {
                let (old, before_loading) = (self.wish(), stamps(self.scene.files()));
                let loaded = self.reload();
                watched = self.watched(loaded.is_err());
                seen = stamps(&watched);
                // The scene file may have been saved again while it was read.
                (seen[0], restarts) = (before_loading[0], loaded.is_ok());
                report(loaded.map(|()| News::Reloaded(Box::new([old, self.wish()]))));
            }
            restarts |=
                before.as_ref().is_none_or(|before| Wish { exposure: wish.exposure, ..before.clone() } != *wish);
            if restarts {
                report(self.glance(wish, &mut coarseness).map(News::Frame));
                shot = (!wish.is_moving)
                    .then(|| Shot::new(&mut self, wish).inspect_err(|error| report(Err(error.clone()))).ok())
                    .flatten();
            }
            if let Some(current) = &mut shot {
                let is_changed = !restarts && before.is_some_and(|before| before.exposure != wish.exposure);
                current
                    .advance(&mut self, wish, is_stale, (is_changed, saves))
                    .transpose()
                    .into_iter()
                    .for_each(report);
                saves.then(|| self.save(&current.film)).into_iter().for_each(report);
            }
        }
    }
}

/// A view that is being refined.
struct Shot {
    film: Film,
    settings: Settings,
    start: Instant,
    /// Seconds from the start. Pictures come ever more seldom, as each differs less from the last.
    next_showing: f32,
}

impl Shot {
    fn new(studio: &mut Studio, wish: &Wish) -> Result<Self, Error> {
        let settings = studio.settings_for(wish, wish.size);
        let least =
            if wish.method == Method::Path && studio.arguments.picture.samples.is_none() { PATH_SAMPLES } else { 1 };
        let settings = settings.clone().with_samples(settings.samples().max(least));
        Ok(Self { film: studio.film(wish, &settings)?, settings, start: Instant::now(), next_showing: 0.0 })
    }

    /// Renders for a moment, and gives a picture if one is due. One that `must_cover` goes on until it has one.
    fn advance(
        &mut self,
        studio: &mut Studio,
        wish: &Wish,
        is_stale: &AtomicBool,
        (is_changed, must_cover): (bool, bool),
    ) -> Result<Option<News>, Error> {
        let was_finished = self.film.is_finished();
        studio.renderer.set_settings(&self.settings)?;
        while !self.film.is_finished() {
            let start = Instant::now();
            let is_over = || is_stale.load(Ordering::SeqCst) || start.elapsed().as_secs_f32() > POLL;
            studio.renderer.refine(&mut self.film, |_| {
                if is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if !must_cover || self.film.is_covered() {
                break;
            }
        }
        let (now, has_ended) = (self.start.elapsed().as_secs_f32(), self.film.is_finished() && !was_finished);
        let is_due = !was_finished && now >= self.next_showing && !is_stale.load(Ordering::SeqCst);
        self.film.set_exposure(wish.exposure)?;
        if !self.film.is_covered() || !(is_changed || has_ended || is_due) {
            return Ok(None);
        }
        self.next_showing = now + (0.5 * now).min(3.0);
        Ok(Some(News::Frame(frame(&self.film.develop()?, wish.pass, self.film.mean_samples() as u32))))
    }
}

fn frame(image: &Image, pass: Option<Pass>, samples: u32) -> Frame {
    let size @ [width, _] = image.size();
    let word = |color: Vec3| pack((color.saturate() * 255.0).as_u8vec3().into());
    let Some(pass) = pass else {
        let checker =
            |at: u32| if (at % width / 12 + at / width / 12).is_multiple_of(2) { 0x99_99_99 } else { 0xcc_cc_cc };
        let over =
            |(at, &[red, green, blue, alpha]): (u32, &[u8; 4])| blend(checker(at), pack([red, green, blue]), alpha);
        return Frame { pixels: (0..).zip(image.to_rgba8().as_chunks().0).map(over).collect(), size, samples };
    };
    let planes: Vec<&[f32]> = pass.channels().iter().filter_map(|name| image.channel(name)).collect();
    let nearest = planes[0].iter().copied().fold(f32::INFINITY, f32::min);
    let pixel = |at: usize| {
        let value = Vec3::from([0, 1, 2].map(|channel| planes[channel % planes.len()][at]));
        match pass {
            Pass::Normal | Pass::SurfaceNormal | Pass::CameraNormal => word(value * 0.5 + 0.5),
            Pass::Position => word(value.fract_gl()),
            Pass::Uv => word(value.fract_gl().with_z(0.0)),
            Pass::Albedo => word(value.map(linear_to_srgb)),
            Pass::Id | Pass::Object => (value.x as u32).wrapping_mul(0x9e37_79b9) >> 8,
            _ => word(nearest / value),
        }
    };
    Frame { pixels: (0..planes[0].len()).map(pixel).collect(), size, samples }
}
