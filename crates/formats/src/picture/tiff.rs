//! TIFF: the first page. `image` would refuse palettes, grey floats and YCbCr, and misread premultiplied alpha.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag, Type};
use tiff::{ColorType, TiffError};
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::{Image, Texels};

use super::{Picture, check_size, damaged};

/// Values of the tag `PhotometricInterpretation`.
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
/// Values of the tag `ExtraSamples`.
const PREMULTIPLIED_ALPHA: u16 = 1;
const STRAIGHT_ALPHA: u16 = 2;

fn unsupported(what: impl std::fmt::Display) -> String {
    format!("is a kind of TIFF that can't be read ({what}): save it as RGB with LZW compression, or as PNG")
}

fn problem(error: TiffError) -> String {
    if let TiffError::UnsupportedError(what) = error { unsupported(what) } else { damaged(error) }
}

fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>, String> {
    Decoder::new(Cursor::new(bytes)).map_err(problem)
}

/// The width and height, and the bytes of a texel, which is held both as it is stored and as it is converted.
pub fn header(bytes: &[u8]) -> Option<((u32, u32), u8)> {
    let mut decoder = open(bytes).ok()?;
    let stored =
        decoder.colortype().map_or(2, |color| color.bit_depth().div_ceil(8) * color.num_samples().min(5) as u8);
    Some((decoder.dimensions().ok()?, stored.saturating_mul(2)))
}

/// Gives a tag of the first page another value.
fn set_tag(bytes: &mut [u8], tag: Tag, value: u16) -> Option<()> {
    let mut decoder = open(bytes).ok()?;
    let (order, directory) = (decoder.byte_order(), usize::try_from(decoder.ifd_pointer()?.0).ok()?);
    let short = |value: u16| if order == ByteOrder::BigEndian { value.to_be_bytes() } else { value.to_le_bytes() };
    // BigTIFF has wider counts and offsets.
    let (header, size, offset) = if bytes[2..4] == short(43) { (8, 20, 12) } else { (2, 12, 8) };
    let mut entries = bytes.get_mut(directory..)?.get_mut(header..)?.chunks_exact_mut(size);
    let entry = entries.find(|entry| entry[..2] == short(tag.to_u16()))?;
    entry[2..4].copy_from_slice(&short(Type::SHORT.to_u16()));
    entry[offset..][..2].copy_from_slice(&short(value));
    Some(())
}

/// The height of whole tiles, if the channels lie in planes and the last tiles reach past the image.
fn padded_height(decoder: &mut Decoder<Cursor<&[u8]>>) -> Option<u64> {
    let is_planar = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration).ok()? == Some(2);
    let (height, step) = (u64::from(decoder.dimensions().ok()?.1), u64::from(decoder.chunk_dimensions().1));
    let padded = height.checked_next_multiple_of(step)?;
    (is_planar && decoder.get_chunk_type() == ChunkType::Tile && padded != height).then_some(padded)
}

/// The decoder takes no palette and garbles extra samples, but gives all the samples of a copy that claims to be grey.
/// It also runs from one plane into the next unless the tiles are whole.
fn readable(bytes: &[u8], as_grey: bool) -> Result<Cow<'_, [u8]>, String> {
    let (mut decoder, mut copy) = (open(bytes)?, Cow::Borrowed(bytes));
    let mut set = |tag, value| set_tag(copy.to_mut(), tag, value).ok_or_else(|| damaged("a tag is missing"));
    if as_grey {
        set(Tag::PhotometricInterpretation, BLACK_IS_ZERO)?;
    }
    if let Some(height) = padded_height(&mut decoder) {
        check_size(decoder.dimensions().map_err(problem)?.0, height.try_into().unwrap_or(u32::MAX))?;
        set(Tag::ImageLength, height as u16)?;
    }
    Ok(copy)
}

/// The samples as they are stored.
struct Samples {
    values: DecodingResult,
    channels: usize,
    bits: usize,
    /// In bits, from one row, pixel and channel to the next.
    strides: [usize; 3],
}

impl Samples {
    /// Whole numbers run from 0 to 1.
    fn get(&self, [row, column]: [usize; 2], channel: usize) -> f32 {
        let bit = row * self.strides[0] + column * self.strides[1] + channel * self.strides[2];
        match &self.values {
            DecodingResult::U8(values) => {
                let white = u8::MAX >> (8 - self.bits);
                f32::from((values[bit / 8] >> (8 - self.bits - bit % 8)) & white) / f32::from(white)
            }
            DecodingResult::U16(values) => f32::from(values[bit / 16]) / 65_535.0,
            DecodingResult::U32(values) => values[bit / 32] as f32 / u32::MAX as f32,
            DecodingResult::F16(values) => values[bit / 16].to_f32(),
            DecodingResult::F32(values) => values[bit / 32],
            DecodingResult::F64(values) => values[bit / 64] as f32,
            _ => unreachable!("the other kinds are refused"),
        }
    }

    fn read(bytes: &[u8]) -> Result<Self, String> {
        let mut decoder = open(bytes)?;
        let color = decoder.colortype().map_err(problem)?;
        if padded_height(&mut decoder).is_some() {
            return Err(damaged("it gives its height twice"));
        }
        let (bits, channels) = (usize::from(color.bit_depth()), usize::from(color.num_samples()));
        if !bits.is_power_of_two() || channels > 5 {
            return Err(unsupported(format!("{channels} channels of {bits} bits")));
        }
        // Five channels of doubles, at the largest size.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = usize::try_from(40 * Image::MAX_TEXELS).unwrap_or(usize::MAX);
        limits.intermediate_buffer_size = limits.decoding_buffer_size;
        let mut values = DecodingResult::U8(Vec::new());
        let layout = decoder.with_limits(limits).read_image_to_buffer(&mut values).map_err(problem)?;
        use DecodingResult::{F16, F32, F64, U8, U16, U32};
        if !matches!(values, U8(_) | U16(_) | U32(_) | F16(_) | F32(_) | F64(_)) {
            return Err(unsupported("signed or 64-bit integers"));
        } else if values.as_buffer(0).byte_len() < layout.complete_len || (2..channels).contains(&layout.planes) {
            return Err(damaged("some of its channels are missing"));
        }
        let [row, plane] = [layout.row_stride, layout.plane_stride].map(|stride| 8 * stride.map_or(0, usize::from));
        let strides = if layout.planes > 1 { [row, bits, plane] } else { [row, bits * channels, bits] };
        Ok(Self { values, channels, bits, strides })
    }
}

/// The stored row and column of a pixel of the upright picture.
fn stored_place(orientation: u16, [x, y]: [usize; 2], [width, height]: [usize; 2]) -> [usize; 2] {
    let x = if matches!(orientation, 2 | 3 | 6 | 7) { width - 1 - x } else { x };
    let y = if matches!(orientation, 3 | 4 | 7 | 8) { height - 1 - y } else { y };
    if matches!(orientation, 5..=8) { [x, y] } else { [y, x] }
}

pub fn decode(bytes: &[u8], upright: bool) -> Result<Picture, String> {
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions().map_err(problem)?;
    check_size(width, height)?;
    let mut list = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
    let (extra, orientation) = (list(Tag::ExtraSamples).first().copied(), list(Tag::Orientation).first().copied());
    let palette = (list(Tag::PhotometricInterpretation) == [PALETTE]).then(|| list(Tag::ColorMap));
    let color = if palette.is_some() { ColorType::Gray(8) } else { decoder.colortype().map_err(problem)? };
    let (colors, alpha) = match color {
        ColorType::Gray(_) => (1, None),
        ColorType::Multiband { num_samples: 2.., .. } => {
            (1, matches!(extra, Some(PREMULTIPLIED_ALPHA | STRAIGHT_ALPHA)).then_some(1))
        }
        ColorType::RGB(_) | ColorType::YCbCr(_) | ColorType::CMYK(_) => (3, None),
        ColorType::RGBA(_) => (3, Some(3)),
        ColorType::CMYKA(_) => (3, Some(4)),
        other => return Err(unsupported(format!("{other:?}"))),
    };
    let samples = Samples::read(&readable(bytes, palette.is_some() || (extra.is_some() && colors == 3))?)?;
    if samples.channels < color.num_samples().into() {
        return Err(damaged("some of its channels are missing"));
    }
    if palette.as_ref().is_some_and(|palette| samples.bits > 16 || palette.len() != 3 << samples.bits) {
        return Err(damaged("its palette has the wrong size"));
    }
    let color_at = |place, channel: usize| match (&palette, color) {
        (Some(palette), _) => {
            let last = palette.len() / 3 - 1;
            let index = ((samples.get(place, 0) * last as f32).round() as usize).min(last);
            f32::from(palette[channel * (last + 1) + index]) / 65_535.0
        }
        (_, ColorType::CMYK(_) | ColorType::CMYKA(_)) => {
            (1.0 - samples.get(place, channel)) * (1.0 - samples.get(place, 3))
        }
        // ITU-R BT.601 at full range, as in JPEG.
        (_, ColorType::YCbCr(_)) => {
            let [blue, red] = [1, 2].map(|chroma| samples.get(place, chroma) - 128.0 / 255.0);
            samples.get(place, 0) + [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue][channel]
        }
        _ => samples.get(place, channel),
    };

    let (orientation, colors) =
        (orientation.filter(|_| upright).unwrap_or(1), if palette.is_some() { 3 } else { colors });
    let size = if matches!(orientation, 5..=8) { [height, width] } else { [width, height] }.map(|side| side as usize);
    let (channels, mut mended) = (colors + usize::from(alpha.is_some()), 0);
    let values = (0..size[0] * size[1] * channels).map(|index| {
        let (texel, channel) = (index / channels, index % channels);
        let place = stored_place(orientation, [texel % size[0], texel / size[0]], size);
        let cover = || alpha.map_or(1.0, |alpha| samples.get(place, alpha));
        let value = match () {
            () if channel == colors => cover(),
            () if extra == Some(PREMULTIPLIED_ALPHA) && cover() > 0.0 => color_at(place, channel) / cover().min(1.0),
            () => color_at(place, channel),
        };
        mended += usize::from(!value.is_finite());
        if value.is_nan() { 0.0 } else { value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) }
    });
    let texels = match samples.values {
        DecodingResult::U8(_) => Texels::Bytes(values.map(|value| (value * 255.0 + 0.5) as u8).collect()),
        DecodingResult::U16(_) | DecodingResult::U32(_) => {
            Texels::Shorts(values.map(|value| (value * 65_535.0 + 0.5) as u16).collect())
        }
        _ => Texels::Floats(values.collect()),
    };
    Ok(Picture { image: Image::new(size[0] as u32, size[1] as u32, channels, texels), mended })
}
