//! The flags that name the outputs.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tsuya::Format;

use super::values::within;

/// What is written.
#[derive(Args)]
pub struct Files {
    /// Where to write: .png, .jpg, .webp, .exr, .npy, .ppm, or - for standard output; for many views also .mp4, .gif or .apng.
    /// {stem} stands for the input's name without its extension, {view} for a view's number and {pass} for each pass.
    /// May be repeated. Without it, `render` and `farm` write {stem}.png
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,

    /// The format of `-o -`
    #[arg(long, value_name = "FORMAT", default_value = "ppm", ignore_case = true, value_parser = format())]
    pub stdout_format: Format,

    /// Makes WebP lossless
    #[arg(long)]
    pub lossless: bool,

    /// The steps in a unit of distance, in a 16-bit PNG
    #[arg(long, value_name = "N", hide_short_help = true, default_value_t = 1000.0, value_parser = |text: &str| within(text, 1e-9, 1e12))]
    pub depth_scale: f32,
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["ppm", "png", "webp", "jpg", "exr", "npy"])
        .map(|extension| Format::from_path(format!("a.{extension}")).expect("each is an extension"))
}

impl Files {
    /// Of an output whose name has been checked.
    pub fn format(&self, output: &Path) -> Format {
        match Format::from_path(output).unwrap_or(self.stdout_format) {
            Format::Webp if self.lossless => Format::LosslessWebp,
            format => format,
        }
    }
}
