//! A job array over the shards of one picture, and a merge that waits for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use tsuya::printable;

use super::slurm::{Job, here_document, option, quoted, words};
use super::{Farm, Site, given_flags};
use crate::console::{self, Failure};
use crate::flags::budget::BudgetFlags;
use crate::flags::picture::Picture;
use crate::flags::series::SeriesFlags;
use crate::flags::serving::ServingFlags;
use crate::naming::{self, Names};
use crate::outputs::Inputs;

pub fn run(arguments: &Farm, shards: u32, matches: &ArgMatches) -> Result<(), Failure> {
    let Farm { files, picture, .. } = arguments;
    let [input] = &arguments.inputs[..] else {
        return Err(Failure::usage("--shards splits one picture: give one input, or leave it out to spread a list"));
    };
    if let Some(flag) = [given_flags::<SeriesFlags>(matches), given_flags::<ServingFlags>(matches)].concat().first() {
        return Err(Failure::usage(format!(
            "{} is for a list of inputs, so it can't go with --shards",
            flag.display()
        )));
    }
    crate::input::require_file(input, "farm")?;
    let patterns = if files.outputs.is_empty() { &[PathBuf::from(naming::STILL)][..] } else { &files.outputs };
    naming::check_patterns(patterns, &picture.distinct_passes(), (false, &|_| false), false)?;
    naming::unknown_in_images(patterns).iter().for_each(console::warn);
    picture.look.repeated_view().iter().for_each(console::warn);
    let names = Names { stem: naming::stem(input), view: 0 };
    let outputs: Vec<_> = patterns.iter().map(|pattern| names.output(pattern, None)).collect();
    if !input.is_file() {
        return Err(Failure::File(printable(format!("{} can't be read: there is no such file", input.display()))));
    }
    let site = Site::new(arguments, outputs[0].path.with_added_extension("parts"))?;
    let flags = [given_flags::<Picture>(matches), given_flags::<BudgetFlags>(matches)].concat();
    let writes = outputs
        .iter()
        .map(|output| option("output", &output.path))
        .chain([option("depth-scale", files.depth_scale.to_string())])
        .chain(files.lossless.then(|| "--lossless".into()));
    let (jobs, parts) = ([array(&site, input, shards, &flags), merge(&site, shards, writes.collect())], &site.parts);
    let (inputs, files) =
        (Inputs::new(std::slice::from_ref(input), picture.look()), names.outputs(patterns, &picture.passes));
    files.iter().try_for_each(|output| inputs.spare(&output.path))?;
    if arguments.print {
        return console::write_to_stdout(&submission(&jobs, parts));
    }
    outputs.iter().try_for_each(|output| output.check(&inputs))?;
    std::fs::create_dir_all(parts).map_err(|error| Failure::unwritable(parts, error))?;
    let array = submit(&jobs[0], None)?;
    console::say(printable(format!("submitted job {array} with {shards} shards; its logs are in {}", parts.display())));
    let last = names.outputs(&patterns[..1], &picture.passes).remove(0).path;
    let written = || last.metadata().and_then(|metadata| metadata.modified()).ok();
    let (before, merge) = (written(), submit(&jobs[1], Some(&array))?);
    // To sbatch, a job that was cancelled before it started has not failed.
    if arguments.wait && written() == before {
        return Err(Failure::File(format!("a shard of job {array} failed, so nothing was merged: see the logs")));
    }
    console::say(if arguments.wait {
        format!("job {merge} has merged them")
    } else {
        format!("job {merge} will merge them")
    });
    Ok(())
}

fn submit(job: &Job, after: Option<&str>) -> Result<String, Failure> {
    let (number, went_well) = job.submit(after)?;
    if went_well { Ok(number) } else { Err(Failure::File(format!("job {number} failed: see the logs"))) }
}

/// A task that Slurm starts again finds its checkpoint, and goes on from it.
fn array(site: &Site, input: &Path, shards: u32, flags: &[OsString]) -> Job {
    let tasks = site.arguments.tasks.min(shards);
    let own = format!("/\"$shard\".ckpt --shard=\"$shard\"/{shards}{} ", site.arguments.threads());
    let command =
        [&*site.program, b" render --checkpoint=", &quoted(&site.parts), own.as_bytes(), &words(flags)].concat();
    // Slurm signals every process of a task, and kills those that are left when the shell ends. With a trap, the
    // shell waits until the render has saved its checkpoint.
    let each =
        format!("trap 'exit 130' INT TERM\nfor shard in $(seq \"$SLURM_ARRAY_TASK_ID\" {tasks} {shards}); do\n  ");
    let (before, after) =
        if tasks < shards { (&*each, "\ndone\n") } else { ("shard=$SLURM_ARRAY_TASK_ID\nexec ", "\n") };
    Job {
        options: site.options(&["--job-name=tsuya", &format!("--array=1-{tasks}")], "%a.log"),
        script: [&site.start, before.as_bytes(), &command, b" -- ", &quoted(input), after.as_bytes()].concat(),
    }
}

fn merge(site: &Site, shards: u32, writes: Vec<OsString>) -> Job {
    let each = format!("set --\nfor shard in $(seq {shards}); do set -- \"$@\" ");
    let list = [each.as_bytes(), &quoted(&site.parts), b"/\"$shard\".ckpt; done\n"].concat();
    let mut options = site.options(&["--job-name=tsuya-merge", "--kill-on-invalid-dep=yes"], "merge.log");
    options.extend(site.arguments.wait.then(|| "--wait".into()));
    Job {
        options,
        script: [&*site.start, &list, b"exec ", &site.program, b" merge ", &words(writes), b" -- \"$@\"\n"].concat(),
    }
}

/// A script that does what `run` does.
fn submission([array, merge]: &[Job; 2], parts: &Path) -> Vec<u8> {
    let feed =
        |name: &str, job: &Job| [&*here_document(format!("{name}() {{ cat").as_bytes(), &job.script), b"}\n"].concat();
    let submit_array = [b"array=$(shards | sbatch ", &*words(&array.options), b")\n"].concat();
    let submit_merge =
        [b"merge | sbatch ", &*words(&merge.options), b" --dependency=afterok:\"${array%%;*}\"\n"].concat();
    [
        b"#!/bin/sh\nset -e\n",
        &*feed("shards", array),
        &feed("merge", merge),
        b"mkdir -p ",
        &quoted(parts),
        b"\n",
        &submit_array,
        &submit_merge,
    ]
    .concat()
}
