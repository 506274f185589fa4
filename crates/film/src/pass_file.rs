//! Passes as files of their own, for programs that don't read EXR.

use std::io;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::{Image, Pass};

fn interleaved(image: &Image, names: &[&str]) -> Vec<f32> {
    let planes: Vec<&[f32]> =
        image.channels().filter(|(name, _)| names.contains(name)).map(|(_, values)| values).collect();
    (0..image.width * image.height).flat_map(|at| planes.iter().map(move |plane| plane[at])).collect()
}

/// NumPy's format 1.0: rows, columns and, if there are several, channels. Ids are whole numbers.
pub fn npy(image: &Image, names: &[&str]) -> Vec<u8> {
    let (is_whole, depth) =
        (names == Pass::Id.channels(), if names.len() > 1 { format!(", {}", names.len()) } else { String::new() });
    let kind = if is_whole { "<u4" } else { "<f4" };
    let header =
        format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({}, {}{depth}), }}", image.height, image.width);
    // The data starts at a multiple of 64 bytes.
    let mut file = [b"\x93NUMPY\x01\x00", &118_u16.to_le_bytes()[..], format!("{header:117}\n").as_bytes()].concat();
    file.extend(
        interleaved(image, names)
            .into_iter()
            .flat_map(|value| if is_whole { value as u32 } else { value.to_bits() }.to_le_bytes()),
    );
    file
}

/// 16 bits a channel. `depth_scale` is the steps in a unit of length. What doesn't fit is 0, as a miss is.
pub fn png(image: &Image, pass: Pass, depth_scale: f32) -> io::Result<Vec<u8>> {
    let short = |value: f32| {
        let steps = match pass {
            Pass::Distance | Pass::Z => (value * depth_scale).max(1.0),
            Pass::Normal => value.midpoint(1.0).clamp(0.0, 1.0) * 65_535.0,
            Pass::Albedo => value.clamp(0.0, 1.0) * 65_535.0,
            Pass::Id => value,
        };
        u16::try_from(steps.round() as u32).unwrap_or(0)
    };
    let (shorts, mut file): (Vec<u16>, _) =
        (interleaved(image, pass.channels()).into_iter().map(short).collect(), Vec::new());
    let layout = if pass.channels().len() == 1 { ExtendedColorType::L16 } else { ExtendedColorType::Rgb16 };
    let written = PngEncoder::new(&mut file).write_image(
        bytemuck::cast_slice(&shorts),
        image.width as u32,
        image.height as u32,
        layout,
    );
    written.map(|()| file).map_err(io::Error::other)
}
