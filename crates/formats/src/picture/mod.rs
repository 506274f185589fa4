//! Image files, as textures at their own bit depth.

mod ktx2;
mod openexr;
mod pfm;
mod primaries;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use tsuya_scene::{Image, Texels};

use crate::{Error, Reason};

pub const MAX_BYTES: u64 = 4 << 30;
const FORMATS: &str = "PNG, JPEG, WebP, TGA, BMP, TIFF, KTX2, HDR, PFM or EXR";

pub struct Picture {
    pub image: Image,
    /// How many values were NaN or infinite, and have been made finite.
    pub mended: usize,
}

pub fn has_extension(name: &str) -> bool {
    ImageFormat::from_path(name).is_ok()
        || Path::new(name)
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("pfm") || end.eq_ignore_ascii_case("ktx2"))
}

fn format(path: &Path, bytes: &[u8]) -> Option<ImageFormat> {
    // TGA has no signature, so only its name tells.
    let by_name = || ImageFormat::from_path(path).ok().filter(|&format| format == ImageFormat::Tga);
    let big_tiff = (bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+")).then_some(ImageFormat::Tiff);
    image::guess_format(bytes).ok().filter(|&format| format != ImageFormat::Ico).or(big_tiff).or_else(by_name)
}

/// Viewers turn a photograph `upright` by its metadata, and the formats of models say not to.
pub fn decode(path: &Path, bytes: &[u8], upright: bool) -> Result<Picture, Error> {
    let decoded = match format(path, bytes) {
        _ if pfm::is_one(bytes) => pfm::decode(bytes),
        _ if ktx2::is_one(bytes) => ktx2::decode(bytes),
        Some(ImageFormat::OpenExr) => openexr::decode(bytes),
        Some(ImageFormat::Tiff) => tiff::decode(bytes, upright),
        Some(ImageFormat::Jpeg) if is_cut_off_jpeg(bytes) => Err(damaged("it has no end marker")),
        Some(format) if format.reading_enabled() => {
            decode_as(bytes, format, upright).map(|image| Picture { image, mended: 0 })
        }
        _ => {
            let problem = format!("is not a {FORMATS} image: save it as one of those");
            return Err(Error::in_file(path, problem).because(Reason::Unsupported));
        }
    };
    decoded.map_err(|problem| {
        let is_too_large = header(path, bytes)
            .is_some_and(|((width, height), _)| width.min(height) > 0 && check_size(width, height).is_err());
        Error::in_file(path, problem).because(if is_too_large { Reason::TooLarge } else { Reason::Damaged })
    })
}

/// The width and height, and the bytes of a texel as it is decoded.
fn header(path: &Path, bytes: &[u8]) -> Option<((u32, u32), u8)> {
    if ktx2::is_one(bytes) {
        return Some((ktx2::size(bytes)?, 4));
    }
    match format(path, bytes)? {
        // Most hold three halves.
        ImageFormat::OpenExr => Some((openexr::sizes(bytes).ok()?.next()?, 6)),
        ImageFormat::Tiff => tiff::header(bytes),
        format => {
            let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().ok()?;
            Some((decoder.dimensions(), decoder.color_type().bytes_per_pixel()))
        }
    }
}

/// The texels and bytes that it decodes to, by its header. Both are 0 if that doesn't say, or says too many.
pub fn claimed_size(path: &Path, bytes: &[u8]) -> [u64; 2] {
    let claim = header(path, bytes).map(|((width, height), size)| (u64::from(width) * u64::from(height), size));
    let claim = claim.filter(|&(texels, _)| texels <= Image::MAX_TEXELS);
    claim.map_or([0; 2], |(texels, size)| [texels, texels * u64::from(size)])
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is cut off or damaged ({}): copy or export it again", cause.to_string().trim())
}

fn check_size(width: u32, height: u32) -> Result<(), String> {
    Image::check_size(width, height)
        .map_err(|invalid| format!("{}, at {width}x{height}: {}", invalid.problem, invalid.mend))
}

/// The decoder would fill in the missing part without a word. A whole file has an end marker after its first scan, which
/// is found by stepping over the segments before it: those may hold a whole thumbnail.
fn is_cut_off_jpeg(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != 0xda
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn decode_as(bytes: &[u8], format: ImageFormat, upright: bool) -> Result<Image, String> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    let orientation = decoder.orientation().ok().filter(|_| upright).unwrap_or(Orientation::NoTransforms);
    let mut decoded = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    decoded.apply_orientation(orientation);
    let (width, height, channels) = (decoded.width(), decoded.height(), decoded.color().channel_count().into());
    let texels = match decoded {
        DynamicImage::ImageLuma16(image) => Texels::Shorts(image.into_raw()),
        DynamicImage::ImageLumaA16(image) => Texels::Shorts(image.into_raw()),
        DynamicImage::ImageRgb16(image) => Texels::Shorts(image.into_raw()),
        DynamicImage::ImageRgba16(image) => Texels::Shorts(image.into_raw()),
        DynamicImage::ImageRgb32F(image) => Texels::Rgbe(image.pixels().map(|pixel| to_rgbe(pixel.0)).collect()),
        bytes => Texels::Bytes(bytes.into_bytes()),
    };
    Ok(Image::new(width, height, channels, texels))
}

/// Exact for the values that a Radiance file gives: bytes times a power of two.
fn to_rgbe(color: [f32; 3]) -> [u8; 4] {
    let exponent = (color.into_iter().fold(0.0, f32::max).to_bits() >> 23).clamp(8, 166);
    let [red, green, blue] = color.map(|value| (value / f32::from_bits((exponent - 7) << 23)) as u8);
    [red, green, blue, exponent as u8 + 2]
}
