//! Niantic's SPZ, versions 1 to 4: a column of quantised numbers for each attribute.

use std::borrow::Cow;
use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Read;

use glam::{DVec3, Vec3, Vec4};
use tsuya_scene::{Gaussian, Splats};

use super::super::Reading;
use super::super::binary::{Binary, Scalar};
use crate::ply::splats::{C0, completed};
use crate::{Clause, Reason};

const CUT_OFF: &str = "it is cut off or damaged: copy or export it again";
/// What the colours' coefficients were multiplied by.
const COLOR_SCALE: f32 = 0.15;

/// Up to version 3 they follow the header, all within gzip. Later each is a frame of Zstandard, after a table of their sizes.
fn columns<'a>(file: Binary<'a>, sizes: [usize; 6]) -> Result<Vec<Cow<'a, [u8]>>, String> {
    let (is_packed, table) = (file.whole(4) > 3, file.number(Scalar::U32, 16) as usize);
    let start = if is_packed { table + 16 * file.number(Scalar::U8, 15) as usize } else { 16 };
    let mut rest = file.bytes.get(start..).ok_or(CUT_OFF)?;
    let column = |(index, size): (usize, usize)| {
        if !is_packed || size == 0 {
            return Ok(rest.split_off(..size).ok_or(CUT_OFF)?.into());
        }
        let (packed, mut own) =
            (rest.split_off(..file.number(Scalar::U64, table + 16 * index) as usize).ok_or(CUT_OFF)?, Vec::new());
        let decoder = ruzstd::StreamingDecoder::new(packed).map_err(|_| CUT_OFF)?;
        let is_whole = decoder.take(size as u64).read_to_end(&mut own).is_ok_and(|read| read == size);
        if is_whole { Ok(own.into()) } else { Err(CUT_OFF.to_owned()) }
    };
    crate::guarded(|| sizes.into_iter().enumerate().map(column).collect())
}

fn rotation(bytes: &[u8]) -> [f32; 4] {
    let parts = match *bytes {
        [a, b, c, d] => {
            // Each has nine bits and a sign.
            let word = u32::from_le_bytes([a, b, c, d]);
            let part = |shift: u32| {
                (word >> shift & 511) as f32 / 511.0
                    * if word >> shift & 512 == 0 { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 }
            };
            completed([20, 10, 0].map(part), word as usize >> 30)
        }
        _ => completed([0, 1, 2].map(|axis| f32::from(bytes[axis]) / 127.5 - 1.0), 3),
    };
    Vec4::from(parts).normalize_or(Vec4::W).into()
}

/// A failure is a clause.
pub fn read(reading: &Reading, bytes: &[u8]) -> Result<Splats, String> {
    let file = Binary { bytes, is_big_endian: false };
    let Some(&[b'N', b'G', b'S', b'P', .., degree, fraction_bits, flags, _]) = bytes.first_chunk::<16>() else {
        return Err(CUT_OFF.to_owned());
    };
    let (version, count) = (file.whole(4), file.number(Scalar::U32, 8) as usize);
    if !(1..=4).contains(&version) || degree > 4 {
        let problem = format!(
            "it is SPZ {version} with harmonics of degree {degree}, and tsuya reads up to 4 of each: export it as PLY"
        );
        return Err(reading.fail(Clause(Reason::Unsupported, problem)));
    }
    for (_, remark) in
        [(degree == 4, "its harmonics of degree 4"), (flags & 2 != 0, "its extensions")].into_iter().filter(|own| own.0)
    {
        reading.note(format!("{remark} are left out"));
    }
    let width = usize::from(degree + 1).pow(2) - 1;
    let widths = [if version == 1 { 6 } else { 9 }, 1, 3, 3, if version < 3 { 3 } else { 4 }, 3 * width];
    reading.expect(count as u64, "splats", size_of::<Gaussian>() + size_of::<Vec3>() * width)?;
    let columns = columns(file, widths.map(|width| width * count))?;
    let vector = |bytes: &[u8]| Vec3::from([0, 1, 2].map(|axis| f32::from(bytes[axis])));
    let gaussian = |index: usize| {
        let [place, alpha, color, scale, turn] =
            [0, 1, 2, 3, 4].map(|own| &columns[own][index * widths[own]..][..widths[own]]);
        let fixed = |at: usize| {
            (i32::from_le_bytes([0, place[at], place[at + 1], place[at + 2]]) >> 8) as f32
                / f32::from(fraction_bits).exp2()
        };
        let halves = Binary { bytes: place, ..file };
        Gaussian {
            center: if version == 1 {
                DVec3::from(halves.numbers(Scalar::F16, 0)).as_vec3()
            } else {
                [0, 3, 6].map(fixed).into()
            },
            opacity: f32::from(alpha[0]) / 255.0,
            scale: (vector(scale) / 16.0 - 10.0).exp(),
            rotation: rotation(turn),
            color: 0.5 + (vector(color) / 255.0 - 0.5) * (C0 / COLOR_SCALE),
        }
    };
    let harmonics =
        columns[5].chunks(widths[5].max(1)).flat_map(|own| own.chunks(3).take(15)).map(|own| vector(own) / 128.0 - 1.0);
    Ok(Splats { gaussians: (0..count).map(gaussian).collect(), harmonics: harmonics.collect() })
}
