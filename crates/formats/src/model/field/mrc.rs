//! MRC and CCP4 maps (Cheng et al. 2015, "MRC2014").

use glam::{DAffine3, DMat3, DVec3};
use tsuya_figure::field::{Field, Subject};

use super::super::binary::{Binary, Scalar};
use super::super::{Reading, molecule};
use super::{checked, values};
use crate::{Error, Reason};

const HEADER: usize = 1024;
/// IMOD's mark. Its bytes are unsigned unless a flag says otherwise.
const IMOD: i32 = 1_146_047_817;

pub fn is_one(head: &[u8]) -> bool {
    head.get(208..212) == Some(b"MAP ") && head[..16].contains(&0)
}

pub fn read(reading: &Reading, bytes: &[u8]) -> Result<Field, Error> {
    if bytes.len() < HEADER {
        return Err(reading.error("it is cut off in its header"));
    }
    // Old files have no stamp for their byte order, but no side is this long.
    let is_big_endian = (0..3).any(|axis| Binary { bytes, is_big_endian: false }.whole(4 * axis) as u32 > 0xffff);
    let file = Binary { bytes, is_big_endian };
    let [counts, starts, samples, order] = [0, 16, 28, 64].map(|at| file.numbers::<3>(Scalar::I32, at));
    let scalar = match file.whole(12) {
        0 if file.whole(152) == IMOD && file.whole(156) & 1 == 0 => Scalar::U8,
        0 if file.number(Scalar::F32, 80) > 127.0 => Scalar::U8,
        0 => Scalar::I8,
        1 => Scalar::I16,
        2 => Scalar::F32,
        6 => Scalar::U16,
        12 => Scalar::F16,
        mode => {
            return Err(reading
                .error(format!("it has the mode {mode}, and only real values are read: 0, 1, 2, 6 and 12"))
                .because(Reason::Unsupported));
        }
    };
    let size = checked(reading, counts)?;
    // Which of the cell's edges its columns, rows and sections run along.
    let axes = if order == [0.0; 3] { [0, 1, 2] } else { order.map(|axis| (axis as usize).wrapping_sub(1)) };
    if !(0..3).all(|axis| axes.contains(&axis)) {
        return Err(reading.error(format!("its axes are {order:?}, and should be 1, 2 and 3 in some order")));
    }
    let [a, b, c, alpha, beta, gamma] = file.numbers(Scalar::F32, 40);
    let (has_cell, [alpha, beta, gamma]) = (
        a * b * c > 0.0 && samples.iter().all(|&own| own > 0.0),
        [alpha, beta, gamma].map(|own| if own == 0.0 { 90.0 } else { own }),
    );
    let steps = if has_cell {
        molecule::cell([a / samples[0], b / samples[1], c / samples[2], alpha, beta, gamma])
    } else {
        DMat3::IDENTITY
    };
    let (steps, origin) = (
        DMat3::from_cols(steps.col(axes[0]), steps.col(axes[1]), steps.col(axes[2])),
        DVec3::from(file.numbers(Scalar::F32, 196)),
    );
    // Microscopists give an origin, and crystallographers the indices of the first point.
    let origin = if origin != DVec3::ZERO && origin.abs().cmplt(DVec3::splat(1e9)).all() {
        origin
    } else {
        steps * DVec3::from(starts)
    };
    let values = values(reading, file, scalar, HEADER as f64 + file.number(Scalar::U32, 92), size)?;
    Ok(Field {
        size,
        values,
        placement: DAffine3::from_mat3_translation(steps, origin),
        unit: if has_cell { "Å" } else { "" },
        subject: Subject::Map,
    })
}
