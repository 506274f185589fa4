//! Which of a farm's inputs are done, and which have failed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tsuya::printable;

use crate::console::{self, Failure};
use crate::render::assignment::Entry;

/// The file that holds the number of tasks.
pub const TASKS: &str = "tasks";
/// The extensions of a task's share of the list, and of what it has printed.
pub const INPUTS: &str = "inputs";
pub const RESULTS: &str = "results";

pub fn file(parts: &Path, task: usize, kind: &str) -> PathBuf {
    parts.join(format!("{task}.{kind}"))
}

/// For each input that has ended: its error, or null. A task that was requeued has tried again, so the last line counts.
fn outcomes(results: &Path) -> HashMap<PathBuf, Value> {
    let outcome = |line: &[u8]| {
        let line: Value = serde_json::from_slice(line).ok()?;
        line.get("done").or(line.get("error"))?;
        Some((line["input"].as_str()?.into(), line["error"].clone()))
    };
    std::fs::read(results).unwrap_or_default().split(|&byte| byte == b'\n').filter_map(outcome).collect()
}

/// Fails unless every input is done.
pub fn run(parts: &Path, json: bool) -> Result<(), Failure> {
    let tasks = std::fs::read_to_string(parts.join(TASKS)).ok().and_then(|text| text.trim().parse::<usize>().ok());
    let tasks = tasks.ok_or_else(|| {
        Failure::File(printable(format!("{} doesn't hold the parts of a farm over a list of inputs", parts.display())))
    })?;
    let (mut done, mut failed, mut unfinished) = (0, 0, 0);
    for task in 1..=tasks {
        let outcomes = outcomes(&file(parts, task, RESULTS));
        let pending = json!({ "kind": "unfinished", "message": format!("task {task} has not finished it") });
        for Entry { input, .. } in Entry::read_all(&file(parts, task, INPUTS))? {
            let error = match outcomes.get(&input) {
                Some(Value::Null) => {
                    done += 1;
                    continue;
                }
                Some(error) => {
                    failed += 1;
                    error
                }
                None => {
                    unfinished += 1;
                    &pending
                }
            };
            let line = if json {
                json!({ "input": input.to_string_lossy(), "error": error }).to_string()
            } else {
                let [kind, message] = ["kind", "message"]
                    .map(|key| error[key].as_str().and_then(|text| text.lines().next()).unwrap_or(""));
                [&*input.to_string_lossy(), kind, message].map(printable).join("\t")
            };
            console::write_to_stdout(format!("{line}\n").as_bytes())?;
        }
    }
    console::say(printable(format!(
        "{done} done, {failed} failed and {unfinished} unfinished; the logs are in {}",
        parts.display()
    )));
    if failed + unfinished > 0 { Err(Failure::Reported) } else { Ok(()) }
}
