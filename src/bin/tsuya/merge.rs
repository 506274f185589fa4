//! `tsuya merge`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tsuya::{Film, Pass};

use crate::console::{self, Failure};
use crate::flags::files::Files;
use crate::naming::{self, Names};
use crate::outputs::{self, Inputs};
use crate::report::{Report, Stage};

#[derive(Args)]
pub struct Merge {
    /// The checkpoints of all the shards, in any order
    #[arg(value_name = "PART", required = true, requires = "outputs")]
    pub parts: Vec<PathBuf>,

    #[command(flatten)]
    pub files: Files,

    /// Print a line of JSON on standard output
    #[arg(long)]
    pub json: bool,
}

pub fn run(Merge { parts, files, json }: &Merge) -> Result<(), Failure> {
    let (mut report, mut inputs, film) = (Report::new(), Inputs::default(), Film::merge(parts)?);
    // The shards' passes need not be written again.
    let wants_passes = files.outputs.iter().any(|pattern| naming::holds(pattern, naming::PASS));
    let passes: &[Pass] = if wants_passes { film.passes() } else { &[] };
    naming::check_patterns(&files.outputs, passes, (false, &|_| false), *json)?;
    let outputs = || Names { stem: naming::stem(&parts[0]), view: 0 }.outputs(&files.outputs, passes);
    naming::check_distinct(outputs())?;
    inputs.add(parts);
    for output in outputs() {
        if film.is_made_from(&output.path) {
            return Err(outputs::is_an_input(&output.path));
        }
        output.check(&inputs)?;
    }
    report.warnings = [&naming::unknown_in_images(&files.outputs), film.warnings()].concat();
    report.warnings.iter().for_each(console::warn);
    report.lap(Stage::Load);
    let image = film.develop()?;
    report.lap(Stage::Render);
    report.warnings.extend(outputs::write_all(&image, &outputs(), files)?);
    report.lap(Stage::Write);
    let details = json.then(|| json!({ "parts": parts.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>() }));
    report.send(&film, outputs().iter().map(|output| &*output.path), details)
}
