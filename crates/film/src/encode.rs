//! Images as the bytes of a file.

use std::io::{self, Cursor};
use std::path::Path;

use ::image::codecs::jpeg::JpegEncoder;
use ::image::codecs::png::PngEncoder;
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
    /// 8 bits a channel, with alpha where the image has any.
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

/// `curves` apply to 8-bit formats alone.
pub fn encode(image: &Image, format: Format, curves: (ToneMapping, Transfer)) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    match format {
        Format::Png => encode_bytes(PngEncoder::new(&mut file), image, curves, !image.is_opaque()),
        Format::Jpeg => encode_bytes(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY), image, curves, false),
        Format::Ppm => {
            let encoder = PnmEncoder::new(&mut file).with_subtype(PnmSubtype::Pixmap(SampleEncoding::Binary));
            encode_bytes(encoder, image, curves, false)
        }
        Format::Webp | Format::LosslessWebp => {
            let encode = if format == Format::Webp { webp::lossy } else { webp::lossless };
            return encode(&image.to_bytes(curves, !image.is_opaque()), [image.width, image.height]);
        }
        Format::Npy => return Ok(crate::pass_file::npy(image, &crate::pass::COLOR_CHANNELS)),
        Format::Exr => encode_exr(image, &mut file),
    }?;
    Ok(file)
}

fn encode_bytes(
    encoder: impl ImageEncoder,
    image: &Image,
    curves: (ToneMapping, Transfer),
    with_alpha: bool,
) -> io::Result<()> {
    let layout = if with_alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
    let bytes = image.to_bytes(curves, with_alpha);
    encoder.write_image(&bytes, image.width as u32, image.height as u32, layout).map_err(io::Error::other)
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
