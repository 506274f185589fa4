//! The share of a list of inputs that one task of a farm renders. Their stems are settled for the whole list.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::json;
use tsuya::printable;

use super::Render;
use super::plan::Plan;
use crate::console::{self, Failure};
use crate::naming::{self, Names};

/// A line of JSON in its file.
pub struct Entry {
    pub input: PathBuf,
    pub stem: OsString,
    /// Whether another list might give its stem to another input.
    is_contested: bool,
}

impl Entry {
    /// The input's name must be UTF-8.
    pub fn line(&self) -> String {
        format!("{}\n", json!([self.input.to_string_lossy(), self.stem.to_string_lossy(), self.is_contested]))
    }

    pub fn read_all(file: &Path) -> Result<Vec<Self>, Failure> {
        let unreadable = |cause: String| Failure::File(printable(format!("{} can't be read: {cause}", file.display())));
        let entry = |line: &str| {
            let (input, stem, is_contested): (String, String, bool) =
                serde_json::from_str(line).map_err(|error| unreadable(error.to_string()))?;
            Ok(Self { input: input.into(), stem: stem.into(), is_contested })
        };
        std::fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?.lines().map(entry).collect()
    }
}

pub(super) fn contested_stems(entries: &[Entry]) -> HashSet<OsString> {
    entries.iter().filter(|entry| entry.is_contested).map(|entry| entry.stem.clone()).collect()
}

/// An input that was skipped has no other line, and one that was cut short has those of its first views.
pub(super) fn tell_done(input: &Path) -> Result<(), Failure> {
    console::write_to_stdout(format!("{}\n", json!({ "input": input.to_string_lossy(), "done": true })).as_bytes())
}

/// Fails where one run over all the inputs would refuse an output, since no task knows the others' files.
pub fn entries(arguments: &Render) -> Result<Vec<Entry>, Failure> {
    let (plan, stems) = (Plan::new(arguments)?, naming::distinct_stems(&arguments.inputs));
    let outputs =
        || stems.iter().flat_map(|stem| plan.of_view(Names { stem, view: 0 }).into_iter().chain(plan.of_input(stem)));
    naming::check_distinct(outputs())?;
    let (inputs, is_vetted) = plan.inputs(&stems);
    let mut doubtful = outputs().filter(|output| !is_vetted || inputs.is_known(&output.path));
    doubtful.try_for_each(|output| inputs.spare(&output.path))?;
    let entry = |(input, stem): (&PathBuf, &OsString)| Entry {
        input: input.clone(),
        stem: stem.clone(),
        is_contested: plan.contested_stems.contains(stem),
    };
    Ok(arguments.inputs.iter().zip(&stems).map(entry).collect())
}
