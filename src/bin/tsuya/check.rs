//! `tsuya check`.

use std::path::{Path, PathBuf};

use clap::Args;
use tsuya::Limits;

use crate::batch::{Batch, watchdog};
use crate::console::{self, Failure};
use crate::flags::picture::Picture;
use crate::flags::serving::ServingFlags;

#[derive(Args)]
pub struct Check {
    /// Models, molecules or scene files, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,

    /// Print a line of JSON for each input in place of words
    #[arg(long, default_value_if("json_errors", "true", "true"))]
    pub json: bool,

    /// Exits with 1 if there is any problem or warning. A note is neither
    #[arg(long)]
    pub strict: bool,

    #[command(flatten)]
    pub picture: Picture,

    #[command(flatten)]
    pub serving: ServingFlags,
}

pub fn run(arguments: &Check) -> Result<(), Failure> {
    let Check { inputs, serving, .. } = arguments;
    let batch = Batch { inputs, flags: serving };
    batch.delegate().unwrap_or_else(|| {
        arguments.picture.start_threads()?;
        batch.run(|index, deadline| check(arguments, &inputs[index], serving.limits(deadline)))
    })
}

fn check(Check { picture, json, strict, .. }: &Check, input: &Path, limits: Limits) -> Result<(), Failure> {
    let scene = crate::input::load(input, &picture.look().with_limits(limits))?;
    let check = tsuya::Check::new(&scene, scene.camera(), &picture.settings(&scene))?;
    watchdog::rest();
    let (check, name) =
        (picture.look.repeated_view().into_iter().fold(check, tsuya::Check::with_warning), input.to_string_lossy());
    let text = if *json { check.to_json(&name) + "\n" } else { check.to_text(&name) };
    console::write_to_stdout(text.as_bytes())?;
    if *strict && check.problems().len() + check.warnings().len() > 0 { Err(Failure::Reported) } else { Ok(()) }
}
