//! `tsuya compare`: how far an image is from a reference.

use std::path::{Path, PathBuf};

use clap::Args;
use glam::{DVec3, Vec3};
use image::ImageEncoder;
use serde_json::json;
use tsuya_formats::printable;

use crate::arguments::within;
use crate::console::{self, Failure};
use crate::naming::{Output, has_extension};
use crate::outputs::Inputs;

const BLOCK: usize = 8;
/// Added to the reference's square, so that black doesn't count without end.
const FLOOR: f64 = 0.01;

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

/// Linear, and multiplied by alpha.
struct Pixels {
    size: [usize; 2],
    colors: Vec<Vec3>,
    /// How many values were not finite.
    invalid: usize,
}

impl Pixels {
    fn load(path: &Path) -> Result<Self, Failure> {
        let picture = tsuya_formats::load_picture(path).map_err(|error| Failure::File(error.to_string()))?;
        let (image, invalid) = (picture.image, picture.mended);
        let texels = (0..image.width * image.height).map(|at| image.blend([(at, 1.0)], true));
        // Light with no alpha is a glow in a file of floats, and means nothing in the others.
        let keeps_glow = matches!(image.texels, tsuya_scene::Texels::Halves(_) | tsuya_scene::Texels::Floats(_));
        let cover = |alpha: f32| if keeps_glow && alpha <= 0.0 { 1.0 } else { alpha.min(1.0) };
        let colors = texels.map(|texel| texel.truncate() * cover(texel.w)).collect();
        Ok(Self { size: [image.width as usize, image.height as usize], colors, invalid })
    }

    /// Their means. Those at the right and the bottom may be smaller.
    fn blocks(&self) -> Vec<Vec3> {
        let width = self.size[0];
        let block = |(band, left): (&[Vec3], usize)| {
            let colors = band.chunks(width).flat_map(|row| &row[left..width.min(left + BLOCK)]);
            colors.clone().sum::<Vec3>() / colors.count() as f32
        };
        self.colors
            .chunks(BLOCK * width)
            .flat_map(|band| (0..width).step_by(BLOCK).map(move |left| (band, left)))
            .map(block)
            .collect()
    }
}

fn relative_error((color, reference): (&Vec3, &Vec3)) -> DVec3 {
    let reference = reference.as_dvec3();
    (color.as_dvec3() - reference) / (reference * reference + FLOOR).map(f64::sqrt)
}

fn relative_mse(colors: &[Vec3], reference: &[Vec3]) -> f64 {
    colors.iter().zip(reference).map(relative_error).map(DVec3::length_squared).sum::<f64>() / (3 * colors.len()) as f64
}

/// White is no error, and the colour is full at a relative error of a half.
fn map(image: &Pixels, reference: &Pixels) -> Vec<u8> {
    let color = |error: DVec3| {
        let worst = error[error.abs().max_position()];
        let full = if worst > 0.0 { DVec3::new(178.0, 24.0, 43.0) } else { DVec3::new(33.0, 102.0, 172.0) };
        DVec3::splat(255.0).lerp(full, (2.0 * worst.abs()).min(1.0)).round().as_u8vec3().to_array()
    };
    let bytes: Vec<u8> = image.colors.iter().zip(&reference.colors).map(relative_error).flat_map(color).collect();
    let ([width, height], mut file) = (image.size.map(|side| side as u32), Vec::new());
    let encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.write_image(&bytes, width, height, image::ExtendedColorType::Rgb8).expect("a vector takes any bytes");
    file
}

pub fn run(arguments: &Compare) -> Result<(), Failure> {
    if arguments.map.as_ref().is_some_and(|path| !has_extension(path, "png")) {
        return Err(Failure::usage("the map is a PNG: end its name in .png"));
    }
    let (paths, mut inputs) = ([arguments.image.clone(), arguments.reference.clone()], Inputs::default());
    let (image, reference) = (Pixels::load(&paths[0])?, Pixels::load(&paths[1])?);
    if image.size != reference.size {
        let [own, other] = [(&paths[0], image.size), (&paths[1], reference.size)]
            .map(|(path, [width, height])| printable(format!("{} is {width}x{height}", path.display())));
        return Err(Failure::File(format!("{own}, but {other}: render them at one size")));
    }
    inputs.add(&paths);
    if let Some(output) = arguments.map.clone().map(|path| Output { path, pass: None, is_patterned: false }) {
        output.check(&inputs).and_then(|()| output.write(&map(&image, &reference)))?;
    }
    let [sum, wanted] =
        [&image, &reference].map(|own| own.colors.iter().map(|color| color.as_dvec3().element_sum()).sum::<f64>());
    let (ratio, mse) = (if sum == wanted { 1.0 } else { sum / wanted }, relative_mse(&image.colors, &reference.colors));
    let (block_error, invalid) =
        (relative_mse(&image.blocks(), &reference.blocks()).sqrt(), image.invalid + reference.invalid);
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
