//! The flags for inputs that nobody has looked at.

use std::time::{Duration, Instant};

use clap::Args;
use tsuya::Limits;

use super::budget::seconds;
use super::values::maybe;

#[derive(Args)]
#[command(next_help_heading = "Serving")]
pub struct ServingFlags {
    /// As --json, and an input that fails also gets a line, with the kind of its error
    #[arg(long)]
    pub json_errors: bool,

    /// The most time for each input, from opening it to writing, like 5 or 500ms. It never adds samples
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub deadline: Option<Duration>,

    /// The most memory for each input, like 512M or 2G
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
}

/// A bare number could be meant as bytes, kilobytes or megabytes, so one that is too small for bytes is refused.
fn bytes(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let bare = text.strip_suffix("ib").or(text.strip_suffix('b')).unwrap_or(&text);
    let mut units = [("k", 1), ("m", 2), ("g", 3), ("t", 4), ("", 0)].into_iter();
    let bytes = units
        .find_map(|(unit, power)| Some(bare.strip_suffix(unit)?.trim().parse::<f64>().ok()? * 1024_f64.powi(power)));
    let bytes = bytes.filter(|bytes| (f64::from(1 << 20)..1e18).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "write a size like 512M or 2G, of at least 1M".to_owned())
}

impl ServingFlags {
    pub fn limits(&self, deadline: Option<Instant>) -> Limits {
        maybe(maybe(Limits::default(), deadline, Limits::with_deadline), self.max_memory, Limits::with_max_memory)
    }
}
