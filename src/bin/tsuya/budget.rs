//! Gathers one film's samples within a budget, and saves them on the way.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use clap::Args;
use tsuya::internal::is_covered;
use tsuya::{Film, Renderer, Settings};

use crate::console::{self, Failure};
use crate::interrupt;
use crate::look::maybe;
use crate::picture::{Picture, number};
use crate::progress::Progress;
use crate::report::{Report, Stage};

#[derive(Args)]
#[command(next_help_heading = "Long renders")]
pub struct Budget {
    /// Stops each image after this long, like 90, 20m or 8h. Without --samples, it goes on until then
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    time_limit: Option<f64>,

    /// Samples each region until its noise is at most this share of white: 0.02 is grainy, 0.005 clean. --samples is
    /// then the most in a pixel [default: 4096]
    #[arg(long, value_name = "LEVEL", value_parser = noise)]
    noise: Option<f32>,

    /// How often to save the checkpoint
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = seconds)]
    checkpoint_every: f64,
}

fn noise(text: &str) -> Result<f32, String> {
    number(text, |level| tsuya_scene::Settings { noise: Some(level), ..Default::default() })
}

fn seconds(text: &str) -> Result<f64, String> {
    let mut units =
        [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0), ("", 1.0)].into_iter();
    let seconds =
        units.find_map(|(unit, size)| Some(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    seconds
        .filter(|seconds| (1e-3..=1e9).contains(seconds))
        .ok_or_else(|| "write seconds, or a time like 90s, 20m or 1.5h".to_owned())
}

impl Budget {
    /// A budget takes the place of the scene's count of samples.
    pub fn apply(&self, settings: Settings, picture: &Picture) -> Settings {
        let ceiling = self
            .time_limit
            .map(|_| tsuya_scene::Settings::MAX_SAMPLES)
            .or(self.noise.map(|_| tsuya_scene::Settings::ADAPTIVE_SAMPLES));
        maybe(maybe(settings, picture.samples.or(ceiling), Settings::with_samples), self.noise, Settings::with_noise)
    }

    /// Until the film is finished, time is up or a signal has arrived. A failure is the device's, or else that
    /// of the last checkpoint.
    pub fn expose(
        &self,
        renderer: &Renderer,
        film: &mut Film,
        checkpoint: Option<&Path>,
        name: String,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let (start, bar, limit) = (Instant::now(), Progress::new(name), self.time_limit.unwrap_or(f64::INFINITY));
        let (now, first) = (|| start.elapsed().as_secs_f64(), std::sync::OnceLock::new());
        let mut next_save = checkpoint.map_or(f64::INFINITY, |_| self.checkpoint_every);
        loop {
            // However short the time, every pixel gets a sample.
            let pause = next_save.min(if is_covered(film) { limit } else { limit.max(now() + 0.02) });
            let refined = renderer.refine(film, |done| {
                let first = *first.get_or_init(|| done);
                bar.show(((done - first) / (1.0 - first)).max(now() / limit).min(1.0));
                if interrupt::has_arrived() || now() >= pause {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            if let Err(error) = refined {
                checkpoint.and_then(|path| film.save(path).err()).iter().for_each(console::warn);
                return Err(error.into());
            }
            if now() >= limit && is_covered(film) {
                film.accept();
            }
            let is_over = film.is_finished() || interrupt::has_arrived();
            report.lap(Stage::Render);
            if let Some(path) = checkpoint.filter(|_| is_over || now() >= next_save) {
                match film.save(path) {
                    Err(error) if !is_over => console::warn(&format!("{error}; the render goes on")),
                    saved => saved?,
                }
                next_save = now() + self.checkpoint_every;
                report.lap(Stage::Write);
            }
            if is_over {
                return Ok(());
            }
        }
    }
}
