//! The flags that limit a long render.

use std::time::Duration;

use clap::Args;
use tsuya::{Budget, Settings};

use super::values::{maybe, setting};

#[derive(Args)]
#[command(next_help_heading = "Long renders")]
pub struct BudgetFlags {
    /// Stops each image after this long, like 90, 20m or 8h. Without --samples, it goes on until then
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub time_limit: Option<Duration>,

    /// Samples each region until its noise is at most this share of white: 0.02 is grainy, 0.005 clean. --samples is
    /// then the most in a pixel [default: 4096]
    #[arg(long, value_name = "LEVEL", value_parser = noise)]
    noise: Option<f32>,

    /// How often to save the checkpoint
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = seconds)]
    checkpoint_every: Duration,
}

fn noise(text: &str) -> Result<f32, String> {
    setting(text, Settings::with_noise)
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let mut units =
        [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0), ("", 1.0)].into_iter();
    let seconds =
        units.find_map(|(unit, size)| Some(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    seconds
        .filter(|seconds| (1e-3..=1e9).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "write seconds, or a time like 90s, 20m or 1.5h".to_owned())
}

impl BudgetFlags {
    pub fn budget(&self) -> Budget {
        let budget = Budget::default().with_checkpoint_every(self.checkpoint_every);
        maybe(maybe(budget, self.time_limit, Budget::with_time_limit), self.noise, Budget::with_noise)
    }
}
