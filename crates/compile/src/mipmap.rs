//! Smaller copies of an image, for where a pixel covers many of its texels (Williams 1983, "Pyramidal parametrics").

use std::sync::Arc;

use glam::Vec4;
use tsuya_scene::color::quantizer;
use tsuya_scene::{Image, Texels, Transfer, parallel};

/// The first copy is a quarter as wide. Samples alone deal with what is coarser, and all copies then add only a twelfth
/// to the memory.
pub const FIRST_LEVEL: u32 = 2;

/// From the first level to the last that has a texel on both sides. `srgb` is whether its colours have that curve.
pub fn levels(image: &Image, srgb: bool) -> Vec<Arc<Image>> {
    let mut levels: Vec<Arc<Image>> = Vec::new();
    for level in FIRST_LEVEL..=image.width.min(image.height).ilog2() {
        let size = [image.width >> level, image.height >> level];
        levels.push(Arc::new(shrunk(levels.last().map_or(image, |last| last), size, srgb)));
    }
    levels
}

/// Light is averaged, and not its encoding. A colour counts by its alpha, as files hold anything where that is 0.
fn shrunk(image: &Image, [width, height]: [u32; 2], srgb: bool) -> Image {
    let (is_weighed, to_byte) =
        (srgb && image.has_alpha(), quantizer(if srgb { Transfer::Srgb } else { Transfer::Linear }));
    let span = |place: u32, from: u32, to: u32| place * from / to..(place + 1) * from / to;
    let row = |y: u32| {
        let mut sums = vec![Vec4::ZERO; image.width as usize];
        for y in span(y, image.height, height) {
            image.for_row(y, srgb, &mut sums, |sum, texel| {
                *sum += if is_weighed { texel.with_w(1.0) * (texel.w + 1e-4) } else { texel };
            });
        }
        let mean = move |x: u32| {
            let (across, down) = (span(x, image.width, width), span(y, image.height, height));
            let mean = across.clone().map(|x| sums[x as usize]).sum::<Vec4>() / (across.len() * down.len()) as f32;
            if is_weighed { (mean / mean.w).with_w(mean.w) } else { mean }
        };
        (0..width).map(mean)
    };
    let kept: &[usize] = [&[0][..], &[0, 3], &[0, 1, 2], &[0, 1, 2, 3]][image.channels - 1];
    let texels = if let Texels::Bytes(_) = image.texels {
        let byte =
            |texel: Vec4, channel| if channel < 3 { to_byte(texel[channel]) } else { (255.0 * texel.w + 0.5) as u8 };
        let bytes = |y| Vec::from_iter(row(y).flat_map(|texel| kept.iter().map(move |&channel| byte(texel, channel))));
        Texels::Bytes(parallel::map(0..height, bytes).concat())
    } else {
        let floats = |y| Vec::from_iter(row(y).flat_map(|texel| kept.iter().map(move |&channel| texel[channel])));
        Texels::Floats(parallel::map(0..height, floats).concat())
    };
    Image::new(width, height, image.channels, texels)
}
