//! What is said of a finished image, in words or as JSON.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tsuya::{Film, printable};

use crate::console::{self, Failure};

#[derive(Clone, Copy)]
pub enum Stage {
    Load,
    Build,
    Render,
    Write,
}

/// Gathers what there is to say until an image is done.
pub struct Report {
    last: Instant,
    seconds: [f64; 4],
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

impl Report {
    pub fn new() -> Self {
        Self { last: Instant::now(), seconds: [0.0; 4], warnings: Vec::new(), notes: Vec::new() }
    }

    /// Charges the time since the last call to `stage`.
    pub fn lap(&mut self, stage: Stage) {
        self.seconds[stage as usize] += std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64();
    }

    /// Charges a part of the time since the last lap to `stage`.
    pub fn charge(&mut self, stage: Stage, time: Duration) {
        self.seconds[stage as usize] += time.as_secs_f64();
        self.last += time;
    }

    /// `details` is an object with the keys that only the caller knows, or `None` for words.
    pub fn send<'a>(
        &mut self,
        film: &Film,
        outputs: impl Iterator<Item = &'a Path>,
        details: Option<Value>,
    ) -> Result<(), Failure> {
        let (names, seconds): (Vec<_>, _) =
            (outputs.map(Path::to_string_lossy).collect(), std::mem::take(&mut self.seconds));
        let ([width, height], samples, mean) = (film.size(), film.samples(), film.mean_samples());
        let Some(mut report) = details else {
            let samples = match samples {
                _ if mean != f64::from(samples) => format!("{mean:.1} samples on average"),
                1 => "1 sample".to_owned(),
                _ => format!("{samples} samples"),
            };
            let done =
                if names.is_empty() { "rendered a frame".to_owned() } else { format!("wrote {}", names.join(", ")) };
            console::say(printable(format!(
                "{done} ({width}x{height}, {samples}) in {:.2} s",
                seconds.iter().sum::<f64>()
            )));
            return Ok(());
        };
        let [load, build, render, write] = seconds;
        for (key, value) in [
            ("outputs", json!(names)),
            ("size", json!([width, height])),
            ("samples", json!(samples)),
            ("mean_samples", json!(mean)),
            ("finished", json!(film.is_finished())),
            ("warnings", json!(self.warnings)),
            ("invalid_samples", json!(film.invalid_samples())),
            ("seconds", json!({ "load": load, "build": build, "render": render, "write": write })),
        ] {
            report[key] = value;
        }
        if !self.notes.is_empty() {
            report["notes"] = json!(self.notes);
        }
        console::write_to_stdout(format!("{report}\n").as_bytes())
    }
}
