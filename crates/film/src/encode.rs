//! Images as the bytes of a file.

use std::io::{self, Cursor};
use std::path::Path;

use ::image::codecs::jpeg::{JpegEncoder, PixelDensity};
use ::image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use ::image::{ExtendedColorType, ImageEncoder};
use exr::prelude::{self as openexr, WritableImage};
use tsuya_scene::{ToneMapping, Transfer};

use crate::{Image, webp};

const JPEG_QUALITY: u8 = 95;

/// A kind of image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// 8 or 16 bits a channel, with alpha where the image has any.
    Png,
    /// 8 bits a channel, lossy.
    Jpeg,
    /// Linear 32-bit floats, with alpha and every pass.
    Exr,
    /// 8 bits a channel, binary (`P6`).
    Ppm,
    /// A NumPy array of linear 32-bit floats: rows, columns, and red, green, blue and alpha.
    Npy,
    /// 8 bits a channel, lossy, with exact alpha where the image has any. A side has at most 16,383 pixels.
    Webp,
    /// The same with the pixels of a PNG. No extension names it.
    LosslessWebp,
}

impl Format {
    /// The format that a path's extension names, in either letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "webp" => Some(Self::Webp),
            "exr" => Some(Self::Exr),
            "ppm" => Some(Self::Ppm),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }
}

/// How light becomes the whole numbers of a file, and what the file says of itself.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    pub tone_mapping: ToneMapping,
    pub transfer: Transfer,
    pub dpi: Option<f32>,
    /// Whether a PNG has 16 bits.
    pub is_deep: bool,
}

/// The formats of floats have no use for the `encoding`.
pub fn encode(image: &Image, format: Format, encoding: Encoding) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    match format {
        Format::Png => encode_png(image, encoding, &mut file),
        Format::Jpeg => encode_jpeg(image, encoding, &mut file),
        Format::Ppm => {
            let encoder = PnmEncoder::new(&mut file).with_subtype(PnmSubtype::Pixmap(SampleEncoding::Binary));
            encode_rgb(encoder, image, encoding)
        }
        Format::Webp | Format::LosslessWebp => {
            let encode = if format == Format::Webp { webp::lossy } else { webp::lossless };
            return encode(&image.to_bytes(encoding, !image.is_opaque()), [image.width, image.height]);
        }
        Format::Npy => return Ok(crate::pass_file::npy(image, &crate::pass::COLOR_CHANNELS)),
        Format::Exr => encode_exr(image, &mut file),
    }?;
    Ok(file)
}

fn encode_png(image: &Image, encoding: Encoding, file: &mut Vec<u8>) -> io::Result<()> {
    let (mut encoder, with_alpha) =
        (png::Encoder::new(file, image.width as u32, image.height as u32), !image.is_opaque());
    encoder.set_color(if with_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if encoding.is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    // The books that use the other curves show their numbers as they are, which a browser wouldn't do if it were told.
    if encoding.transfer == Transfer::Srgb {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    let per_meter = encoding.dpi.map(|dpi| (dpi / 0.0254).round() as u32);
    encoder.set_pixel_dims(per_meter.map(|own| png::PixelDimensions { xppu: own, yppu: own, unit: png::Unit::Meter }));
    let bytes = if encoding.is_deep {
        image.to_shorts(encoding, with_alpha).into_flattened()
    } else {
        image.to_bytes(encoding, with_alpha)
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}

fn encode_jpeg(image: &Image, encoding: Encoding, file: &mut Vec<u8>) -> io::Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
    if let Some(dpi) = encoding.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi.round() as u16));
    }
    if encoding.transfer == Transfer::Srgb {
        let mut profile = moxcms::ColorProfile::new_srgb().encode().map_err(io::Error::other)?;
        // Its header has the time of day here, and one picture must always give the same bytes.
        profile[24..36].copy_from_slice([2000_u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
        encoder.set_icc_profile(profile).map_err(io::Error::other)?;
    }
    encode_rgb(encoder, image, encoding)
}

fn encode_rgb(encoder: impl ImageEncoder, image: &Image, encoding: Encoding) -> io::Result<()> {
    let (bytes, [width, height]) =
        (image.to_bytes(encoding, false), [image.width, image.height].map(|side| side as u32));
    encoder.write_image(&bytes, width, height, ExtendedColorType::Rgb8).map_err(io::Error::other)
}

fn encode_exr(image: &Image, file: &mut Vec<u8>) -> io::Result<()> {
    let channel =
        |(name, values): (&str, &[f32])| openexr::AnyChannel::new(name, openexr::FlatSamples::F32(values.to_vec()));
    let channels = openexr::AnyChannels::sort(image.channels().map(channel).collect());
    let attributes = openexr::LayerAttributes::default();
    let layer =
        openexr::Layer::new((image.width, image.height), attributes, openexr::Encoding::SMALL_LOSSLESS, channels);
    openexr::Image::from_layer(layer).write().to_buffered(Cursor::new(file)).map_err(io::Error::other)
}
