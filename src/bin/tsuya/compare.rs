//! `tsuya compare`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tsuya::{Comparison, Pixels};

use crate::console::{self, Failure};
use crate::flags::values::within;
use crate::naming::{Output, has_extension};
use crate::outputs::Inputs;

#[derive(Args)]
pub struct Compare {
    /// An EXR, PFM, HDR, PNG, JPEG, PPM, WebP or TGA file. Those of 8 or 16 bits are taken as sRGB
    image: PathBuf,

    /// What it should look like
    reference: PathBuf,

    /// Writes a PNG that is red where the image is too bright, and blue where it is too dark
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// Fails if the mean is off by more than this share, like 0.01
    #[arg(long, value_name = "SHARE", value_parser = threshold)]
    max_mean_error: Option<f32>,

    /// Fails if the relative MSE is above this
    #[arg(long, value_name = "N", value_parser = threshold)]
    max_mse: Option<f32>,

    /// Fails if the block error is above this
    #[arg(long, value_name = "N", value_parser = threshold)]
    max_block_error: Option<f32>,

    /// Print JSON in place of words
    #[arg(long)]
    json: bool,
}

fn threshold(text: &str) -> Result<f32, String> {
    within(text, 0.0, 1e12)
}

pub fn run(arguments: &Compare) -> Result<(), Failure> {
    if arguments.map.as_ref().is_some_and(|path| !has_extension(path, "png")) {
        return Err(Failure::usage("the map is a PNG: end its name in .png"));
    }
    let (paths, mut inputs) = ([arguments.image.clone(), arguments.reference.clone()], Inputs::default());
    let comparison = Comparison::new(Pixels::load(&paths[0])?, Pixels::load(&paths[1])?)?;
    inputs.add(&paths);
    if let Some(output) = arguments.map.as_deref().map(Output::plain) {
        output.check(&inputs).and_then(|()| output.write(&comparison.to_png()))?;
    }
    let (ratio, mse) = (comparison.mean_ratio(), comparison.relative_mse());
    let (block_error, invalid) = (comparison.block_error(), comparison.invalid_values());
    let limits = [
        ("the mean's error", (ratio - 1.0).abs(), arguments.max_mean_error),
        ("the relative MSE", mse, arguments.max_mse),
        ("the block error", block_error, arguments.max_block_error),
    ];
    let exceeded = |(name, value, limit): (&str, f64, Option<f32>)| {
        limit.filter(|&limit| value > f64::from(limit)).map(|limit| format!("{name} is {value:.6}, above {limit}"))
    };
    let mut faults: Vec<String> = limits.into_iter().filter_map(exceeded).collect();
    match (invalid > 0).then(|| format!("{invalid} values are NaN or infinite")) {
        Some(fault) if limits.iter().any(|(.., limit)| limit.is_some()) => faults.push(fault),
        fault => fault.iter().for_each(console::warn),
    }
    let text = if arguments.json {
        json!({ "mean_ratio": ratio, "relative_mse": mse, "block_error": block_error, "invalid_values": invalid, "passed": faults.is_empty() }).to_string()
    } else {
        format!("mean ratio    {ratio:.4}\nrelative MSE  {mse:.6}\nblock error   {block_error:.4}")
    };
    console::write_to_stdout(format!("{text}\n").as_bytes())?;
    if faults.is_empty() { Ok(()) } else { Err(Failure::File(faults.join("; "))) }
}
