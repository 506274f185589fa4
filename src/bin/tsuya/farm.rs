//! `tsuya farm`: a Slurm job array of shards, and a merge that waits for it.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use tsuya_formats::printable;

use crate::arguments::{self, Farm};
use crate::budget::Budget;
use crate::console::{self, Failure};
use crate::naming::{self, Names};
use crate::outputs::Inputs;
use crate::picture::Picture;

struct Job {
    options: Vec<OsString>,
    script: Vec<u8>,
}

/// One word for a POSIX shell.
fn quoted(word: impl AsRef<OsStr>) -> Vec<u8> {
    shlex::bytes::try_quote(word.as_ref().as_encoded_bytes()).expect("arguments and paths hold no NUL").into_owned()
}

fn words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    words.into_iter().map(quoted).collect::<Vec<_>>().join(&b' ')
}

fn option(name: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(&format!("--{name}=")), value.as_ref()].join(OsStr::new(""))
}

/// The flags of `render` that the user gave, as they were written.
fn render_flags(matches: &ArgMatches) -> Vec<OsString> {
    let known = Budget::augment_args(Picture::augment_args(clap::Command::new("render")));
    let given = known
        .get_arguments()
        .filter(|flag| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine));
    let spell = |flag: &clap::Arg| {
        let (name, values) =
            (flag.get_long().unwrap_or_default(), matches.get_raw(flag.get_id().as_str()).into_iter().flatten());
        values
            .map(
                |value| if flag.get_action().takes_values() { option(name, value) } else { format!("--{name}").into() },
            )
            .collect::<Vec<_>>()
    };
    given.flat_map(spell).collect()
}

pub fn run(arguments: &Farm, matches: &ArgMatches) -> Result<(), Failure> {
    let Farm { input, files, picture, .. } = arguments;
    let patterns = if files.outputs.is_empty() { &[PathBuf::from(naming::STILL)][..] } else { &files.outputs };
    if patterns.iter().any(|pattern| naming::is_stdout(pattern)) {
        return Err(Failure::usage("a farm writes to files: name one with `-o`"));
    }
    naming::check_patterns(patterns, &arguments::distinct(&picture.passes), false, false)?;
    let names = Names { stem: naming::stem(input), view: 0 };
    let outputs: Vec<_> = patterns.iter().map(|pattern| names.output(pattern, None)).collect();
    let parts = arguments.parts.clone().unwrap_or_else(|| outputs[0].path.with_added_extension("parts"));
    let lost =
        |error: std::io::Error| Failure::File(format!("the current folder or the program can't be found: {error}"));
    let (home, program) = (std::env::current_dir().map_err(lost)?, std::env::current_exe().map_err(lost)?);
    let parts = home.join(parts);
    if !input.is_file() {
        return Err(Failure::File(printable(format!("{} can't be read: there is no such file", input.display()))));
    } else if naming::has_placeholder(&parts) || parts.to_str().is_none_or(|text| text.contains('\\')) {
        return Err(Failure::usage(
            "the folder for the parts needs a path in UTF-8 with no backslash or placeholder: choose one with --parts",
        ));
    }
    let start = [b"#!/bin/sh\nset -e\ncd ", &*quoted(&home), b"\n"].concat();
    let flags = render_flags(matches.subcommand_matches("farm").unwrap_or(matches));
    let writes = outputs
        .iter()
        .map(|output| option("output", &output.path))
        .chain([option("depth-scale", files.depth_scale.to_string())]);
    let jobs = [
        arguments.array(&start, &program, &parts, &flags),
        arguments.merge(&start, &program, &parts, writes.collect()),
    ];
    let (mut inputs, files) = (Inputs::default(), names.outputs(patterns, &picture.passes));
    inputs.add(std::slice::from_ref(input));
    // The merge has no scene to tell a texture from an earlier image.
    if files.iter().any(|output| output.path.exists()) {
        inputs.add_files_of(input, &picture.look());
    }
    files.iter().try_for_each(|output| inputs.spare(&output.path))?;
    if arguments.print {
        return console::write_to_stdout(&submission(&jobs, &parts));
    }
    outputs.iter().try_for_each(|output| output.check(&inputs))?;
    std::fs::create_dir_all(&parts).map_err(|error| Failure::unwritable(&parts, error))?;
    let array = jobs[0].submit(None)?;
    console::say(printable(format!(
        "submitted job {array} with {} shards; its logs are in {}",
        arguments.shards,
        parts.display()
    )));
    let last = names.outputs(&patterns[..1], &picture.passes).remove(0).path;
    let written = || last.metadata().and_then(|metadata| metadata.modified()).ok();
    let (before, merge) = (written(), jobs[1].submit(Some(&array))?);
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

impl Farm {
    fn options(&self, own: &[&str], parts: &Path, log: &str) -> Vec<OsString> {
        // Slurm expands `%` anywhere in a log's path.
        let log = option("output", Path::new(&parts.to_string_lossy().replace('%', "%%")).join(log));
        let shared = ["--parsable".into(), "--requeue".into(), "--open-mode=append".into(), log];
        shared.into_iter().chain(own.iter().map(OsString::from)).chain(self.sbatch.iter().cloned()).collect()
    }

    /// A task that Slurm starts again finds its checkpoint, and goes on from it.
    fn array(&self, start: &[u8], program: &Path, parts: &Path, flags: &[OsString]) -> Job {
        let threads = if self.picture.threads.is_none() { " --threads=\"${SLURM_CPUS_ON_NODE:-0}\"" } else { "" };
        let own = format!("/\"$SLURM_ARRAY_TASK_ID\".ckpt --shard=\"$SLURM_ARRAY_TASK_ID\"/{}{threads} ", self.shards);
        let command =
            [b"exec ", &*quoted(program), b" render --checkpoint=", &quoted(parts), own.as_bytes(), &words(flags)]
                .concat();
        let options = self.options(&["--job-name=tsuya", &format!("--array=1-{}", self.shards)], parts, "%a.log");
        Job { options, script: [start, &command, b" -- ", &quoted(&self.input), b"\n"].concat() }
    }

    fn merge(&self, start: &[u8], program: &Path, parts: &Path, writes: Vec<OsString>) -> Job {
        let each = format!("set --\nfor shard in $(seq {}); do set -- \"$@\" ", self.shards);
        let list = [each.as_bytes(), &quoted(parts), b"/\"$shard\".ckpt; done\n"].concat();
        let mut options = self.options(&["--job-name=tsuya-merge", "--kill-on-invalid-dep=yes"], parts, "merge.log");
        options.extend(self.wait.then(|| "--wait".into()));
        Job {
            options,
            script: [start, &list, b"exec ", &quoted(program), b" merge ", &words(writes), b" -- \"$@\"\n"].concat(),
        }
    }
}

/// A script that does what `run` does.
fn submission([array, merge]: &[Job; 2], parts: &Path) -> Vec<u8> {
    let feed = |name: &str, job: &Job| {
        let holds = |end: &String| job.script.windows(end.len()).any(|window| window == end.as_bytes());
        let end = (0..)
            .map(|length| format!("END{}", "_".repeat(length)))
            .find(|end| !holds(end))
            .expect("one is longer than the script");
        [format!("{name}() {{ cat <<'{end}'\n").as_bytes(), &job.script, format!("{end}\n}}\n").as_bytes()].concat()
    };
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

impl Job {
    /// Returns its number.
    fn submit(&self, after: Option<&str>) -> Result<String, Failure> {
        let missing = |error: std::io::Error| {
            Failure::File(format!(
                "Slurm's `sbatch` can't be run ({error}): run this on a cluster, or see the scripts with --print"
            ))
        };
        let mut command = Command::new("sbatch");
        command.args(&self.options).args(after.map(|array| format!("--dependency=afterok:{array}")));
        let mut sbatch = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(missing)?;
        // An sbatch that refuses its options reads nothing, and says why itself.
        sbatch.stdin.take().into_iter().for_each(|mut script| _ = script.write_all(&self.script));
        let answer = sbatch.wait_with_output().map_err(missing)?;
        let text = String::from_utf8_lossy(&answer.stdout);
        let number = text.lines().last().and_then(|line| line.split(';').next()?.trim().parse::<u64>().ok());
        match number {
            Some(number) if answer.status.success() => Ok(number.to_string()),
            Some(number) => Err(Failure::File(format!("job {number} failed: see the logs"))),
            None => Err(Failure::File("sbatch did not take the job".to_owned())),
        }
    }
}
