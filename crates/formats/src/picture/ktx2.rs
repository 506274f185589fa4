//! KTX2 textures in the formats of Basis Universal, ETC1S and UASTC.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use tsuya_scene::{Image, Texels};

use super::{Picture, check_size, damaged};

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
}

pub fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    word(bytes, 5).zip(word(bytes, 6))
}

/// Only its largest level.
pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let (width, height) = size(bytes).ok_or_else(|| damaged("it has no header"))?;
    check_size(width, height)?;
    if word(bytes, 3) != Some(0) {
        return Err("is a KTX2 file in a GPU's own format: encode it as ETC1S or UASTC, or save it as PNG".to_owned());
    }
    let (mut texels, has_alpha) = crate::guarded(|| {
        let texels =
            |own: Transcoder| Ok((own.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)?, own.has_alpha()));
        Transcoder::new(bytes).and_then(texels).map_err(|error| format!("{error:?}"))
    })
    .map_err(damaged)?;
    let count = width as usize * height as usize;
    if texels.len() != 4 * count {
        return Err(damaged("its sizes disagree"));
    } else if !has_alpha {
        (0..count).for_each(|at| texels.copy_within(4 * at..4 * at + 3, 3 * at));
        texels.truncate(3 * count);
    }
    Ok(Picture { image: Image::new(width, height, 3 + usize::from(has_alpha), Texels::Bytes(texels)), mended: 0 })
}
