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
    let is_whole = names == Pass::Id.channels() || names == Pass::Object.channels();
    let depth = if names.len() > 1 { format!(", {}", names.len()) } else { String::new() };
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

/// 16 bits a channel. `depth_scale` is the steps in a unit of length. A pixel that doesn't fit is 0, as a miss is.
pub fn png(image: &Image, pass: Pass, depth_scale: f32) -> io::Result<Vec<u8>> {
    let short = |channel: usize, value: &f32| {
        let steps = match pass {
            Pass::Distance | Pass::Z => (value * depth_scale).max(1.0),
            Pass::Normal | Pass::SurfaceNormal | Pass::CameraNormal => value.midpoint(1.0).clamp(0.0, 1.0) * 65_535.0,
            Pass::Albedo => value.clamp(0.0, 1.0) * 65_535.0,
            Pass::Uv => {
                65_535.0 * if (-1e-4..=1.0001).contains(value) { value.clamp(0.0, 1.0) } else { value.rem_euclid(1.0) }
            }
            Pass::Position => value * depth_scale + 32_768.0,
            // As KITTI has it.
            Pass::Flow if channel < 2 => value * 64.0 + 32_768.0,
            Pass::Id | Pass::Object | Pass::Flow => *value,
        };
        u16::try_from(steps.round() as i64).ok()
    };
    let (channels, mut file) = (pass.channels().len(), Vec::new());
    let (layout, stride) = if channels == 1 { (ExtendedColorType::L16, 1) } else { (ExtendedColorType::Rgb16, 3) };
    let mut shorts = vec![0; image.width * image.height * stride];
    for (shorts, values) in shorts.chunks_mut(stride).zip(interleaved(image, pass.channels()).chunks(channels)) {
        for (channel, value) in values.iter().enumerate() {
            let Some(short) = short(channel, value) else {
                shorts.fill(0);
                break;
            };
            shorts[channel] = short;
        }
    }
    let written = PngEncoder::new(&mut file).write_image(
        bytemuck::cast_slice(&shorts),
        image.width as u32,
        image.height as u32,
        layout,
    );
    written.map(|()| file).map_err(io::Error::other)
}

/// 8-bit grey, from a byte for each pixel.
pub fn mask_png(bytes: &[u8], [width, height]: [u32; 2]) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let written = PngEncoder::new(&mut file).write_image(bytes, width, height, ExtendedColorType::L8);
    written.map(|()| file).map_err(io::Error::other)
}
