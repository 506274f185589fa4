//! Many images of one size as a file that plays them in a loop. Each frame is 8-bit RGBA, and is encoded as it comes.

use std::io::{self, Write};

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};

pub enum Encoder<W: Write> {
    /// It holds each frame exactly.
    Apng(Box<png::Writer<W>>),
    /// It has 256 colours a frame, no partial alpha, and times in hundredths of a second.
    Gif { encoder: GifEncoder<W>, size: [u32; 2], per_second: f32, count: usize },
}

impl<W: Write> Encoder<W> {
    pub fn apng(file: W, [width, height]: [u32; 2], per_second: f32, frames: u32) -> io::Result<Self> {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(frames, 0)?;
        encoder.set_frame_delay(100, (100.0 * per_second).round() as u16)?;
        Ok(Self::Apng(Box::new(encoder.write_header()?)))
    }

    pub fn gif(file: W, size: [u32; 2], per_second: f32) -> io::Result<Self> {
        let mut encoder = GifEncoder::new_with_speed(file, 5);
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self::Gif { encoder, size, per_second, count: 0 })
    }

    pub fn push(&mut self, frame: &[u8]) -> io::Result<()> {
        match self {
            Self::Apng(writer) => Ok(writer.write_image_data(frame)?),
            Self::Gif { encoder, size: [width, height], per_second, count } => {
                // Browsers slow down any frame of less than two hundredths.
                let start = |frame: usize| (frame as f32 * (100.0 / *per_second).max(2.0)).round() as u32;
                let mut image =
                    RgbaImage::from_raw(*width, *height, frame.to_vec()).expect("the frames have this size");
                image.chunks_mut(4).filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.fill(0));
                let delay = Delay::from_numer_denom_ms(10 * (start(*count + 1) - start(*count)), 1);
                *count += 1;
                encoder.encode_frame(Frame::from_parts(image, 0, 0, delay)).map_err(io::Error::other)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        if let Self::Apng(writer) = self { Ok(writer.finish()?) } else { Ok(()) }
    }
}
