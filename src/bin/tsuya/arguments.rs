//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use tsuya::{Denoiser, Pass, SimdLevel, ToneMapping, Visibility};
use tsuya_scene::{Named, Settings};

use crate::look::{Common, LookFlags};

/// A ray caster and path tracer that needs no GPU or display
#[derive(Parser)]
#[command(
    name = "tsuya",
    version,
    after_help = "To start:  tsuya render model.glb\n      or:  tsuya new cover && tsuya render cover.toml"
)]
pub enum Command {
    /// Render models, molecules or scene files to images
    Render(Render),
    /// List the starter scenes, write one, or write the scene file of a model's look
    New(New),
}

#[derive(Args)]
#[command(after_help = "Flags override the scene file.")]
pub struct Render {
    /// Models (.gltf .glb .obj .stl .ply .3mf), molecules (.pdb .cif .xyz .sdf .mol) or scene files (.toml)
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Where to write: .png, .jpg, .exr or .ppm, or - for PPM on standard output. {stem} stands for the input's name
    /// without its extension. May be repeated [default: {stem}.png]
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    /// Samples in each pixel: more take longer and leave less noise
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_SAMPLES)))]
    pub samples: Option<u32>,
    /// The most segments in a path
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_DEPTH)))]
    pub max_depth: Option<u32>,
    /// What takes the noise out [default: builtin for models, none for scene files]
    #[arg(long, value_parser = named::<Denoiser>())]
    pub denoise: Option<Denoiser>,
    /// How the ray caster finds hidden surfaces [default: the faster]
    #[arg(long, value_parser = named::<Visibility>())]
    pub visibility: Option<Visibility>,
    /// Brightens the image by this many stops, each of which doubles it
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = exposure)]
    pub exposure: Option<f32>,
    /// How 8-bit images show bright light
    #[arg(long, value_parser = named::<ToneMapping>())]
    pub tone_mapping: Option<ToneMapping>,
    /// Removes fireflies: the most that light which has bounced twice may add to a sample
    #[arg(long, value_name = "LIMIT", value_parser = clamp)]
    pub clamp: Option<f32>,
    /// Picks the noise; the same seed gives the same pixels
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=4096))]
    pub threads: Option<u16>,
    /// Which vector instructions to use
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = simd())]
    pub simd: Automatic<SimdLevel>,
    /// Extra channels for EXR output, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = named::<Pass>())]
    pub passes: Vec<Pass>,
    /// Print a line of JSON for each image on standard output
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub look: LookFlags,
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

/// A choice, or `None` for `auto`. Under this name, clap doesn't take it for an optional flag.
pub type Automatic<T> = Option<T>;

fn names<T: Named>() -> impl Iterator<Item = &'static str> {
    T::ALL.iter().map(|choice| choice.name())
}

pub fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names::<T>())
        .map(|name| T::from_name(&name.to_lowercase()).expect("clap passes only the listed names"))
}

fn simd() -> impl TypedValueParser<Value = Automatic<SimdLevel>> {
    PossibleValuesParser::new(["auto"].into_iter().chain(names::<SimdLevel>())).map(|name| SimdLevel::from_name(&name))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height) =
        sides.ok_or_else(|| format!("write it like 1920x1080, with sides up to {}", Settings::MAX_SIDE))?;
    Settings { width, height, ..Settings::default() }
        .validate()
        .map(|()| [width, height])
        .map_err(|invalid| invalid.to_string())
}

fn exposure(text: &str) -> Result<f32, String> {
    number(text, |exposure| Settings { exposure, ..Settings::default() })
}

fn clamp(text: &str) -> Result<f32, String> {
    number(text, |limit| Settings { clamp: Some(limit), ..Settings::default() })
}

/// One that is valid in the settings that `put` makes with it.
fn number(text: &str, put: fn(f32) -> Settings) -> Result<f32, String> {
    let number = text.trim().parse().map_err(|_| "write a number, like 1.5")?;
    put(number).validate().map(|()| number).map_err(|invalid| invalid.to_string())
}
