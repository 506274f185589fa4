//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use tsuya::Pass;
use tsuya_scene::Named;

use crate::budget::Budget;
use crate::look::{Common, LookFlags};
use crate::picture::Picture;
use crate::series::SeriesFlags;

const MAX_SHARDS: u32 = 100_000;

/// A ray caster and path tracer that needs no GPU or display
#[derive(Parser)]
#[command(
    name = "tsuya",
    version,
    args_override_self = true,
    after_help = "To start:  tsuya render model.glb\n      or:  tsuya new cover && tsuya render cover.toml"
)]
pub enum Command {
    /// Render models, molecules or scene files to images
    Render(Box<Render>),
    /// List the starter scenes, write one, or write the scene file of a model's look
    New(Box<New>),
    /// Look around a scene in a window, which follows edits to its files
    #[cfg(feature = "view")]
    View(Box<View>),
    /// Tell how one pixel got its colour
    Explain(Box<Explain>),
    /// Tell what a file holds, and why its picture will be blank or wrong
    Check(Box<Check>),
    /// Measure how far an image is from a reference
    Compare(crate::compare::Compare),
    /// Join the shards of a render into its image
    Merge(Merge),
    /// Render in shards on a Slurm cluster
    Farm(Box<Farm>),
    /// List what can render on this machine
    Devices,
    /// Print the scene file's JSON Schema, a man page, or a shell's completions
    Generate {
        #[arg(value_name = "WHAT", value_parser = crate::generate::kinds())]
        kind: String,
    },
}

#[derive(Args)]
#[command(after_help = "Flags override a scene file, but those for the look of a model don't change one.")]
pub struct Render {
    /// Models (.gltf .glb .obj .stl .ply .3mf), molecules (.pdb .cif .xyz .sdf .mol) or scene files (.toml .pbrt)
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub files: Files,

    /// Draws the picture in the terminal as well, which works over ssh
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "auto", conflicts_with = "shard")]
    pub show: Option<crate::show::Protocol>,

    /// Leaves out each image whose outputs are all there already
    #[arg(long)]
    pub skip_existing: bool,

    /// Print a line of JSON for each image on standard output
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub picture: Picture,

    #[command(flatten)]
    pub budget: Budget,

    /// Saves the samples here, now and then and on a signal, and goes on from here if the file exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,

    /// Renders only this share of the image, from 1/N to N/N, into its checkpoint
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "checkpoint", conflicts_with = "outputs")]
    pub shard: Option<[u32; 2]>,

    #[command(flatten)]
    pub series: SeriesFlags,
}

#[cfg(feature = "view")]
#[derive(Args)]
pub struct View {
    /// A model, molecule or scene file
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// Logs each event with its time, for tests and benchmarks
    #[arg(long, hide = true)]
    pub trace: bool,

    #[command(flatten)]
    pub picture: Picture,
}

#[derive(Args)]
pub struct Explain {
    /// A model, molecule or scene file
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// The pixel's column, from 0 at the left
    pub x: u32,

    /// Its row, from 0 at the top
    pub y: u32,

    /// Print JSON in place of words
    #[arg(long)]
    pub json: bool,

    /// Draws the rays over the picture, into this file, or - for standard output
    #[arg(long, value_name = "FILE", value_parser = |text: &str| crate::naming::file_of_kind(text, "svg"))]
    pub svg: Option<PathBuf>,

    #[command(flatten)]
    pub picture: Picture,
}

#[derive(Args)]
pub struct Check {
    /// A model, molecule or scene file
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// Print JSON in place of words
    #[arg(long)]
    pub json: bool,

    /// Exits with 1 if there is any problem or warning
    #[arg(long)]
    pub strict: bool,

    #[command(flatten)]
    pub picture: Picture,
}

/// What is written.
#[derive(Args)]
pub struct Files {
    /// Where to write: .png, .jpg, .exr, .npy, .ppm, or - for PPM on standard output; for many views also .gif or .apng.
    /// {stem} stands for the input's name without its extension, {view} for a view's number and {pass} for each pass.
    /// May be repeated. Without it, `render` and `farm` write {stem}.png
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,

    /// The steps in a unit of distance, in a 16-bit PNG
    #[arg(long, value_name = "N", hide_short_help = true, default_value_t = 1000.0, value_parser = |text: &str| within(text, 1e-9, 1e12))]
    pub depth_scale: f32,
}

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

#[derive(Args)]
#[command(
    after_help = "Example:  tsuya farm city.toml --shards 64 -o city.exr --samples 4096 -- --partition=cpu -c 16"
)]
pub struct Farm {
    /// A model, molecule or scene file
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// How many tasks the job array has
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    pub shards: u32,

    #[command(flatten)]
    pub files: Files,

    /// A folder that all nodes share, for the checkpoints and logs [default: the first output's name and `.parts`]
    #[arg(long, value_name = "FOLDER")]
    pub parts: Option<PathBuf>,

    /// Prints a shell script that would submit the jobs, and submits nothing
    #[arg(long)]
    pub print: bool,

    /// Returns only when the image is written, or the merge has failed
    #[arg(long)]
    pub wait: bool,

    #[command(flatten)]
    pub picture: Picture,

    #[command(flatten)]
    pub budget: Budget,

    /// Options for sbatch, which both jobs get
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    pub sbatch: Vec<OsString>,
}

#[derive(Args)]
pub struct New {
    /// The scene to write; without it, the scenes are listed
    #[arg(group = "source")]
    pub name: Option<String>,

    /// Writes the scene file that `tsuya render MODEL` would use, to be edited
    #[arg(long, value_name = "MODEL", group = "source")]
    pub from: Option<PathBuf>,

    /// Where to write it, or - for standard output [default: NAME.toml]
    #[arg(short, long, value_name = "FILE", requires = "source")]
    pub output: Option<PathBuf>,

    /// Lays out another random cover
    #[arg(long, value_name = "N", requires = "name", conflicts_with = "from")]
    pub seed: Option<u64>,

    #[command(flatten)]
    pub common: Common,

    #[command(flatten)]
    pub look: LookFlags,
}

pub fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names())
        .map(|name| T::from_name(&name.to_lowercase()).expect("clap passes only the listed names"))
}

pub fn within(text: &str, least: f32, greatest: f32) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number| (least..=greatest).contains(number));
    number.ok_or_else(|| format!("write a number from {least} to {greatest}"))
}

fn shard(text: &str) -> Result<[u32; 2], String> {
    let pair =
        text.split_once('/').and_then(|(shard, count)| Some([shard.trim().parse().ok()?, count.trim().parse().ok()?]));
    let pair = pair.filter(|&[shard, count]| (1..=count).contains(&shard) && count <= MAX_SHARDS);
    pair.ok_or_else(|| format!("write it like 3/16, counting from 1, with up to {MAX_SHARDS} shards"))
}

/// Each once, in the order of a film.
pub fn distinct(passes: &[Pass]) -> Vec<Pass> {
    Pass::ALL.iter().copied().filter(|pass| passes.contains(pass)).collect()
}
