//! `tsuya farm`: a Slurm job array, over a list of inputs or over the shards of one picture.

mod list;
mod report;
mod shards;
mod slurm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, value_parser};
use slurm::{option, quoted};

use crate::console::Failure;
use crate::flags::budget::BudgetFlags;
use crate::flags::files::Files;
use crate::flags::picture::Picture;
use crate::flags::series::SeriesFlags;
use crate::flags::serving::ServingFlags;
use crate::flags::values::MAX_SHARDS;
use crate::naming;

/// Slurm refuses an array with an index as large as its `MaxArraySize`, which is 1001 by default.
const MAX_TASKS: u32 = 1000;

#[derive(Args)]
#[command(after_help = "Examples:
  tsuya farm --inputs models.txt --orbit 8 -o 'set/{stem}/{view}.png' -- --partition=cpu -c 4
  tsuya farm city.toml --shards 64 -o city.exr --samples 4096 -- --partition=cpu -c 16")]
pub struct Farm {
    /// Models, molecules or scene files
    #[arg(value_name = "INPUT", required_unless_present_any = ["list", "report"])]
    pub inputs: Vec<PathBuf>,

    /// A file with the name of an input on each line, or - for standard input
    #[arg(long = "inputs", value_name = "FILE", conflicts_with = "shards")]
    pub list: Option<PathBuf>,

    /// Splits the image of a single input into so many shares
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    pub shards: Option<u32>,

    /// The most tasks in the job array; with more inputs or shards, each renders several in turn
    #[arg(long, value_name = "N", default_value_t = MAX_TASKS, value_parser = value_parser!(u32).range(1..))]
    pub tasks: u32,

    #[command(flatten)]
    pub files: Files,

    /// A folder that all nodes share, for the lists, checkpoints and logs [default: a name that ends in `.parts`]
    #[arg(long, value_name = "FOLDER")]
    pub parts: Option<PathBuf>,

    /// Prints a shell script that would submit the jobs, and submits nothing
    #[arg(long)]
    pub print: bool,

    /// Returns only when the jobs have ended, and fails if anything is missing
    #[arg(long)]
    pub wait: bool,

    /// Lists the inputs that have failed or are unfinished, from a farm's parts, and submits nothing
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["inputs", "list", "shards", "parts", "print", "wait"])]
    pub report: Option<PathBuf>,

    #[command(flatten)]
    pub picture: Picture,

    #[command(flatten)]
    pub budget: BudgetFlags,

    #[command(flatten)]
    pub series: SeriesFlags,

    #[command(flatten)]
    pub serving: ServingFlags,

    /// Options for sbatch, which every job gets
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    pub sbatch: Vec<OsString>,
}

pub fn run(arguments: &Farm, matches: &ArgMatches) -> Result<(), Failure> {
    let matches = matches.subcommand_matches("farm").unwrap_or(matches);
    if arguments.files.outputs.iter().any(|pattern| naming::is_stdout(pattern)) {
        return Err(Failure::usage("a farm writes to files: name one with `-o`"));
    }
    match (&arguments.report, arguments.shards) {
        (Some(parts), _) => report::run(parts, arguments.serving.json_errors),
        (None, Some(count)) => shards::run(arguments, count, matches),
        (None, None) => list::run(arguments, matches),
    }
}

/// Those of the flags in `T` that the user gave, as they were written.
fn given_flags<T: Args>(matches: &ArgMatches) -> Vec<OsString> {
    let known = T::augment_args(clap::Command::new("render"));
    let is_given = |id: &clap::Id| {
        matches.ids().any(|own| own == id) && matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
    };
    let given = known.get_arguments().filter(|flag| flag.get_long().is_some() && is_given(flag.get_id()));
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

impl Farm {
    /// For a task's command.
    fn threads(&self) -> &'static str {
        if self.picture.threads.is_none() { " --threads=\"${SLURM_CPUS_ON_NODE:-0}\"" } else { "" }
    }
}

/// What all the jobs of a farm share.
struct Site<'a> {
    arguments: &'a Farm,
    parts: PathBuf,
    /// A script's first lines, and this program as a word in it.
    start: Vec<u8>,
    program: Vec<u8>,
}

impl<'a> Site<'a> {
    fn new(arguments: &'a Farm, default_parts: PathBuf) -> Result<Self, Failure> {
        let lost =
            |error: std::io::Error| Failure::File(format!("the current folder or the program can't be found: {error}"));
        let (home, program) = (std::env::current_dir().map_err(lost)?, std::env::current_exe().map_err(lost)?);
        let parts = home.join(arguments.parts.as_ref().unwrap_or(&default_parts));
        if naming::has_placeholder(&parts) || parts.to_str().is_none_or(|text| text.contains('\\')) {
            return Err(Failure::usage(
                "the folder for the parts needs a path in UTF-8 with no backslash or placeholder: choose one with --parts",
            ));
        }
        let start = [b"#!/bin/sh\nset -e\ncd ", &*quoted(&home), b"\n"].concat();
        Ok(Self { arguments, parts, start, program: quoted(program) })
    }

    fn options(&self, own: &[&str], log: &str) -> Vec<OsString> {
        // Slurm expands `%` anywhere in a log's path.
        let log = option("output", Path::new(&self.parts.to_string_lossy().replace('%', "%%")).join(log));
        let shared = ["--parsable".into(), "--requeue".into(), "--open-mode=append".into(), log];
        shared.into_iter().chain(own.iter().map(OsString::from)).chain(self.arguments.sbatch.iter().cloned()).collect()
    }
}
