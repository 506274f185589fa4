//! WebP files, as RFC 9649 lays them out.

use std::io;

use image_webp::{ColorType, EncoderParams, WebPEncoder};

const QUALITY: u8 = 95;
const MAX_SIDE: usize = 16_383;
/// The side of VP8's macroblocks.
const BLOCK: usize = 16;
/// Where the data starts in a file of one chunk.
const DATA: usize = 20;

/// `pixels` have one, three or four bytes each.
fn encode(pixels: &[u8], [width, height]: [usize; 2], is_lossy: bool) -> io::Result<Vec<u8>> {
    let color = match pixels.len() / (width * height) {
        1 => ColorType::L8,
        3 => ColorType::Rgb8,
        _ => ColorType::Rgba8,
    };
    let (mut file, mut params) = (Vec::new(), EncoderParams::default());
    (params.use_lossy, params.lossy_quality) = (is_lossy, QUALITY);
    let mut encoder = WebPEncoder::new(&mut file);
    encoder.set_params(params);
    encoder.encode(pixels, width as u32, height as u32, color).map_err(io::Error::other)?;
    Ok(file)
}

fn check(size: [usize; 2]) -> io::Result<()> {
    let fits = size.iter().all(|&side| side <= MAX_SIDE);
    fits.then_some(()).ok_or_else(|| io::Error::other(format!("WebP holds at most {MAX_SIDE} pixels a side")))
}

/// `pixels` are RGB or RGBA, here and below.
pub fn lossless(pixels: &[u8], size: [usize; 2]) -> io::Result<Vec<u8>> {
    check(size).and_then(|()| encode(pixels, size, false))
}

/// Alpha stays exact.
pub fn lossy(pixels: &[u8], size @ [width, height]: [usize; 2]) -> io::Result<Vec<u8>> {
    check(size)?;
    let stride = pixels.len() / (width * height);
    // The encoder makes the last row and column of an odd size green, and fills its blocks up with black, which rings.
    // So it gets whole blocks in which the edge repeats, and the frame's header then gets the true size.
    let whole = size.map(|side| side.next_multiple_of(BLOCK));
    let pixel = |x: usize, y: usize| &pixels[(y.min(height - 1) * width + x.min(width - 1)) * stride..][..3];
    let padded: Vec<u8> = (0..whole[1]).flat_map(|y| (0..whole[0]).flat_map(move |x| pixel(x, y))).copied().collect();
    let mut file = encode(&padded, whole, true)?;
    // It follows the frame's tag and start code: RFC 6386, section 9.1.
    file[DATA + 6..DATA + 10].copy_from_slice(size.map(|side| (side as u16).to_le_bytes()).as_flattened());
    if stride == 3 {
        return Ok(file);
    }
    let alpha: Vec<u8> = pixels.iter().skip(3).step_by(4).copied().collect();
    // A byte that says "lossless" takes the place of that image's header of five.
    let alpha = [&[1], &encode(&alpha, size, false)?[DATA + 5..]].concat();
    let [last_x, last_y] = size.map(|side| (side as u32 - 1).to_le_bytes());
    let canvas = [&[0x10, 0, 0, 0], &last_x[..3], &last_y[..3]].concat();
    Ok(chunk(b"RIFF", &[&b"WEBP"[..], &chunk(b"VP8X", &canvas), &chunk(b"ALPH", &alpha), &file[DATA - 8..]].concat()))
}

fn chunk(name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [&name[..], &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
}
