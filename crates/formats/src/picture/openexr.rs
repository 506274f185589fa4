//! OpenEXR: the first layer's colour or grey, and its alpha.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{FlatSamples, ReadChannels, ReadLayers, f16, read};
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::{Image, Texels};

use super::{Picture, check_size, damaged, primaries};

/// The width and height of each layer.
pub fn sizes(bytes: &[u8]) -> Result<impl Iterator<Item = (u32, u32)>, String> {
    let side = |side: usize| side.try_into().unwrap_or(u32::MAX);
    let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
    Ok(headers.into_iter().map(move |header| (side(header.layer_size.0), side(header.layer_size.1))))
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    sizes(bytes)?.try_for_each(|(width, height)| check_size(width, height))?;
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer().all_attributes();
    let file = reader.from_buffered(Cursor::new(bytes)).map_err(|error| match error {
        exr::error::Error::NotSupported(what) => format!("uses {what}: save it with ZIP or PIZ compression"),
        other => damaged(other),
    })?;
    let layer = &file.layer_data;
    let list = &layer.channel_data.list;
    let find = |name: &str| {
        list.iter()
            .find(|channel| channel.name.to_string().eq_ignore_ascii_case(name))
            .map(|channel| &channel.sample_data)
    };
    let mut channels = match (find("R"), find("G"), find("B"), find("Y"), &list[..]) {
        (Some(red), Some(green), Some(blue), ..) => vec![red, green, blue],
        (.., Some(grey), _) if find("RY").is_none() => vec![grey],
        (.., [only]) => vec![&only.sample_data],
        _ => return Err("has no channels named R, G and B, nor a single Y: save it as RGB".to_owned()),
    };
    let (colors, alpha) = (channels.len(), find("A").filter(|_| list.len() > 1));
    channels.extend(alpha);

    let (halves, mut mended) = (channels.iter().all(|channel| matches!(channel, FlatSamples::F16(_))), 0);
    let largest = if halves { f16::MAX.to_f32() } else { MAX_MAGNITUDE };
    let value = |texel: usize, channel: usize| {
        let value = channels[channel].value_by_flat_index(texel).to_f32();
        // The file's colours are multiplied by alpha, and a texture's are not.
        let cover = alpha
            .map(|alpha| alpha.value_by_flat_index(texel).to_f32())
            .filter(|&cover| channel < colors && cover > 0.0 && cover < 1.0);
        (if value.is_nan() { 0.0 } else { (value / cover.unwrap_or(1.0)).clamp(-largest, largest) }, value.is_finite())
    };
    let size = [layer.size.0, layer.size.1, channels.len()];
    let stored = image(size, halves, |texel, channel| {
        let (value, is_finite) = value(texel, channel);
        mended += usize::from(!is_finite);
        value
    });
    let matrix = primaries::to_srgb(file.attributes.chromaticities, layer.attributes.adopted_neutral);
    let Some(matrix) = matrix.filter(|_| colors == 3) else { return Ok(Picture { image: stored, mended }) };
    let converted = image(size, halves, |texel, channel| match channel {
        0..3 => matrix.row(channel).dot([0, 1, 2].map(|own| value(texel, own).0).into()).clamp(-largest, largest),
        _ => value(texel, channel).0,
    });
    Ok(Picture { image: Image { unconverted: Some(stored.into()), ..converted }, mended })
}

/// From the value of each texel's each channel.
fn image([width, height, channels]: [usize; 3], halves: bool, mut value: impl FnMut(usize, usize) -> f32) -> Image {
    let values = (0..width * height * channels).map(|index| value(index / channels, index % channels));
    let texels = if halves {
        Texels::Halves(values.map(|value| f16::from_f32(value).to_bits()).collect())
    } else {
        Texels::Floats(values.collect())
    };
    Image::new(width as u32, height as u32, channels, texels)
}
