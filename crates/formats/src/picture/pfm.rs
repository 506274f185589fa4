//! Portable float maps, which pbrt scenes and many small renderers use.

use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::{Image, Texels};

use super::{Picture, check_size, damaged};

pub fn is_one(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'F' | b'f', space, ..] if space.is_ascii_whitespace())
}

/// The header gives the size, and a scale that is negative for little-endian numbers. Rows run from the bottom.
pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let words: Vec<&[u8]> = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(4).collect();
    let number =
        |at: usize| str::from_utf8(words.get(at)?).ok()?.parse::<f32>().ok().filter(|number| number.is_normal());
    let (Some(width), Some(height), Some(scale)) = (number(1), number(2), number(3)) else {
        return Err(damaged("its header lacks the size or the scale"));
    };
    let (width, height, channels) = (width as u32, height as u32, if words[0] == b"PF" { 3 } else { 1 });
    check_size(width, height)?;
    let (header, row) = (words[3].as_ptr_range().end.addr() - bytes.as_ptr().addr(), width as usize * channels);
    let (start, length) = (header + 1, 4 * row * height as usize);
    let start = start + usize::from(bytes[header..].starts_with(b"\r\n") && bytes.len() > start + length);
    let is_whole = |(_, rest): &(&[u8], &[u8])| rest.trim_ascii().is_empty();
    let parts = bytes.get(start..).and_then(|data| data.split_at_checked(length)).filter(is_whole);
    let values = parts.ok_or_else(|| damaged("its length is not what its header says"))?.0.as_chunks().0;
    let (read, mut mended) = (if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes }, 0);
    let floats = values.chunks(row).rev().flatten().map(|&bytes| read(bytes) * scale.abs()).map(|value| {
        mended += usize::from(!value.is_finite());
        if value.is_nan() { 0.0 } else { value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) }
    });
    Ok(Picture { image: Image::new(width, height, channels, Texels::Floats(floats.collect())), mended })
}
