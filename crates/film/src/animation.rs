//! Many images of one size as a file that plays them in a loop.

use std::io;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};

/// Each frame is 8-bit RGBA. APNG holds it exactly.
pub fn apng(frames: &[Vec<u8>], [width, height]: [u32; 2], per_second: f32) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(frames.len() as u32, 0)?;
    encoder.set_frame_delay(100, (100.0 * per_second).round() as u16)?;
    let mut writer = encoder.write_header()?;
    frames.iter().try_for_each(|frame| writer.write_image_data(frame))?;
    writer.finish()?;
    Ok(file)
}

/// GIF has 256 colours a frame, no partial alpha, and times in hundredths of a second.
pub fn gif(frames: &[Vec<u8>], [width, height]: [u32; 2], per_second: f32) -> io::Result<Vec<u8>> {
    // Browsers slow down any frame of less than two hundredths.
    let start = |frame: usize| (frame as f32 * (100.0 / per_second).max(2.0)).round() as u32;
    let frame = |(index, bytes): (usize, &Vec<u8>)| {
        let mut image = RgbaImage::from_raw(width, height, bytes.clone()).expect("the frames have this size");
        image.chunks_mut(4).filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.fill(0));
        Frame::from_parts(image, 0, 0, Delay::from_numer_denom_ms(10 * (start(index + 1) - start(index)), 1))
    };
    let mut file = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut file, 5);
    encoder
        .set_repeat(Repeat::Infinite)
        .and_then(|()| encoder.encode_frames(frames.iter().enumerate().map(frame)))
        .map_err(io::Error::other)?;
    drop(encoder);
    Ok(file)
}
