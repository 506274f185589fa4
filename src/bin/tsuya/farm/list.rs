//! A job array over a list of inputs.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};
use tsuya::printable;

use super::slurm::{Job, here_document, quoted, words};
use super::{Farm, Site, given_flags, report};
use crate::console::{self, Failure};
use crate::input::{is_stdin, require_file};
use crate::render::{Render, assignment};

/// The names in a file, a line each.
fn names(file: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut text = String::new();
    let read = if is_stdin(file) {
        std::io::stdin().read_to_string(&mut text)
    } else {
        std::fs::File::open(file).and_then(|mut file| file.read_to_string(&mut text))
    };
    let unreadable = |cause: String| Failure::File(printable(format!("{} can't be read: {cause}", file.display())));
    read.map_err(|error| unreadable(format!("{error}; it must be a list of names in UTF-8, a line each")))?;
    if text.contains('\0') {
        return Err(unreadable("it holds a NUL; it must be a list of names in UTF-8, a line each".to_owned()));
    }
    let name = |line: &str| {
        let is_padded = line != line.trim() && !Path::new(line).exists();
        PathBuf::from(if is_padded { line.trim() } else { line })
    };
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    Ok(lines.filter(|line| !line.trim().is_empty()).map(name).collect())
}

/// What each task is to render, as the text of its file.
fn shares(arguments: &Farm, flags: &[OsString]) -> Result<Vec<String>, Failure> {
    let listed = arguments.list.as_deref().map(names).transpose()?.unwrap_or_default();
    let inputs = [arguments.inputs.clone(), listed].concat();
    inputs.iter().try_for_each(|input| require_file(input, "farm"))?;
    if let Some(odd) = inputs.iter().find(|input| input.to_str().is_none()) {
        return Err(Failure::usage(format!("a farm needs names in UTF-8: rename {}", odd.display())));
    } else if inputs.is_empty() {
        return Err(Failure::usage("the list of inputs is empty"));
    }
    let command = Render::augment_args(clap::Command::new("render").no_binary_name(true).args_override_self(true));
    let parsed = command.try_get_matches_from(flags.iter().chain([&"stand-in".into()]));
    let render = parsed.and_then(|matches| Render::from_arg_matches(&matches)).map_err(Failure::usage)?;
    let mut shares = vec![String::new(); inputs.len().min(arguments.tasks as usize)];
    // Neighbours in a list tend to cost alike, so they are dealt out in turn.
    for (entry, task) in assignment::entries(&Render { inputs, ..render })?.iter().zip((0..shares.len()).cycle()) {
        shares[task] += &entry.line();
    }
    Ok(shares)
}

pub fn run(arguments: &Farm, matches: &ArgMatches) -> Result<(), Failure> {
    let mut flags = given_flags::<Render>(matches);
    // The tables of labels are gathered from every view, so none can be left out.
    let can_skip = arguments.series.write_bop.is_none() && arguments.series.write_coco.is_none();
    flags.extend(["--json-errors".into()].into_iter().chain(can_skip.then(|| "--skip-existing".into())));
    let shares = shares(arguments, &flags)?;
    // The same command finds the same folder again, and another one beside it doesn't.
    let digest = xxhash_rust::xxh3::xxh3_64(&[&words(&flags), shares.join("\n").as_bytes()].concat());
    let site = Site::new(arguments, format!("farm-{:08x}.parts", digest as u32).into())?;

    let (parts, tasks) = (&site.parts, shares.len());
    let own = |kind: &str| [&*quoted(parts), b"/\"$SLURM_ARRAY_TASK_ID\".", kind.as_bytes()].concat();
    let command = [b" render --assignment=", &*own(report::INPUTS), arguments.threads().as_bytes(), b" "].concat();
    let mut job = Job {
        options: site.options(&["--job-name=tsuya", &format!("--array=1-{tasks}")], "%a.log"),
        script: [
            &*site.start,
            b"exec ",
            &site.program,
            &command,
            &words(&flags),
            b" >> ",
            &own(report::RESULTS),
            b"\n",
        ]
        .concat(),
    };
    job.options.extend(arguments.wait.then(|| "--wait".into()));
    let of_task = |(task, share): (usize, String)| {
        [
            (report::file(parts, task, report::INPUTS), share),
            (report::file(parts, task, report::RESULTS), String::new()),
        ]
    };
    let mut files = (1..).zip(shares).flat_map(of_task).chain([(parts.join(report::TASKS), format!("{tasks}\n"))]);

    if arguments.print {
        let write =
            |(path, text): (PathBuf, String)| here_document(&[b"cat > ", &*quoted(path)].concat(), text.as_bytes());
        let submit = here_document(&[b"sbatch ", &*words(&job.options)].concat(), &job.script);
        let writes: Vec<u8> = files.flat_map(write).collect();
        return console::write_to_stdout(
            &[b"#!/bin/sh\nset -e\nmkdir -p ", &*quoted(parts), b"\n", &writes, &submit].concat(),
        );
    }
    std::fs::create_dir_all(parts).map_err(|error| Failure::unwritable(parts, error))?;
    files.try_for_each(|(path, text)| tsuya::write_file(path, text.as_bytes()))?;
    let (array, _) = job.submit(None)?;
    if arguments.wait {
        return report::run(parts, arguments.serving.json_errors);
    }
    let folder = String::from_utf8_lossy(&quoted(parts)).into_owned();
    console::say(printable(format!(
        "submitted job {array} with {tasks} tasks; to see how they are doing: tsuya farm --report {folder}"
    )));
    Ok(())
}
