//! `tsuya merge`.

use serde_json::json;
use tsuya::{Film, Pass};

use crate::arguments::Merge;
use crate::console::{self, Failure};
use crate::naming::{self, Names};
use crate::outputs::{self, Inputs};
use crate::report::{Report, Stage};

pub fn run(Merge { parts, files, json }: &Merge) -> Result<(), Failure> {
    let (mut report, mut inputs, film) = (Report::new(), Inputs::default(), Film::merge(parts)?);
    // The shards' passes need not be written again.
    let wants_passes = files.outputs.iter().any(|pattern| naming::holds(pattern, naming::PASS));
    let passes: &[Pass] = if wants_passes { film.passes() } else { &[] };
    naming::check_patterns(&files.outputs, passes, false, *json)?;
    let outputs = || Names { stem: naming::stem(&parts[0]), view: 0 }.outputs(&files.outputs, passes);
    naming::check_distinct(outputs())?;
    inputs.add(parts);
    outputs().iter().try_for_each(|output| output.check(&inputs))?;
    report.warnings.extend(film.warnings().iter().cloned().inspect(console::warn));
    report.lap(Stage::Load);
    let image = film.develop()?;
    report.lap(Stage::Render);
    report.warnings.extend(outputs::write_all(&image, &outputs(), files.depth_scale)?);
    report.lap(Stage::Write);
    let details = json.then(|| json!({ "parts": parts.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>() }));
    report.send(&film, outputs().iter().map(|output| &*output.path), details)
}
