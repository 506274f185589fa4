//! NIfTI-1 and NIfTI-2, in one file.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use tsuya_figure::field::{Field, Subject};

use super::super::Reading;
use super::super::binary::{Binary, Scalar};
use super::{checked, values};
use crate::{Error, Reason};

/// Where a version has its fields. Each of the first four has its type too.
struct Layout {
    sides: (Scalar, usize),
    start: (Scalar, usize),
    units: (Scalar, usize),
    /// Whether there is a quaternion, and whether a matrix.
    codes: (Scalar, usize),
    real: Scalar,
    kind: usize,
    /// What the values mean.
    intent: (Scalar, usize),
    steps: usize,
    slope: usize,
    /// The offset follows it, and then the rows of the matrix.
    quaternion: usize,
}

const FIRST: Layout = Layout {
    sides: (Scalar::I16, 40),
    start: (Scalar::F32, 108),
    units: (Scalar::U8, 123),
    codes: (Scalar::I16, 252),
    real: Scalar::F32,
    kind: 70,
    intent: (Scalar::I16, 68),
    steps: 76,
    slope: 112,
    quaternion: 256,
};
const SECOND: Layout = Layout {
    sides: (Scalar::I64, 16),
    start: (Scalar::I64, 168),
    units: (Scalar::I32, 500),
    codes: (Scalar::I32, 344),
    real: Scalar::F64,
    kind: 12,
    intent: (Scalar::I32, 504),
    steps: 104,
    slope: 176,
    quaternion: 352,
};
/// The intent of plain numbers, which are no picture of a body.
const DIMENSIONLESS: f64 = 1011.0;
const KINDS: [(i32, Scalar); 10] = [
    (2, Scalar::U8),
    (4, Scalar::I16),
    (8, Scalar::I32),
    (16, Scalar::F32),
    (64, Scalar::F64),
    (256, Scalar::I8),
    (512, Scalar::U16),
    (768, Scalar::U32),
    (1024, Scalar::I64),
    (1280, Scalar::U64),
];

/// With the size of its header.
fn version(head: &[u8]) -> Option<(&'static Layout, i32)> {
    let has = |at: usize, magic: &[u8]| head.get(at..at + 4) == Some(magic);
    has(344, b"n+1\0").then_some((&FIRST, 348)).or(has(4, b"n+2\0").then_some((&SECOND, 540)))
}

pub fn is_one(head: &[u8]) -> bool {
    version(head).is_some()
}

fn placement(file: Binary, layout: &Layout) -> DAffine3 {
    let [handedness, steps @ ..] = file.numbers::<4>(layout.real, layout.steps);
    let [b, c, d, x, y, z, rows @ ..] = file.numbers::<18>(layout.real, layout.quaternion);
    let steps = DVec3::from(steps.map(|step| if step == 0.0 { 1.0 } else { step.abs() }));
    match file.numbers(layout.codes.0, layout.codes.1) {
        [_, (1.0..)] => {
            let mut all = DMat4::IDENTITY.to_cols_array();
            all[..12].copy_from_slice(&rows);
            DAffine3::from_mat4(DMat4::from_cols_array(&all).transpose())
        }
        [(1.0..), _] => {
            let turn = DQuat::from_xyzw(b, c, d, (1.0 - b * b - c * c - d * d).max(0.0).sqrt()).normalize();
            DAffine3::from_scale_rotation_translation(
                steps.with_z(steps.z.copysign(handedness + 0.0)),
                turn,
                DVec3::new(x, y, z),
            )
        }
        _ => DAffine3::from_mat3(DMat3::from_diagonal(steps)),
    }
}

pub fn read(reading: &Reading, bytes: &[u8]) -> Result<Field, Error> {
    let (layout, length) = version(bytes).ok_or_else(|| {
        reading.error("it has no whole header of NIfTI; a pair of .hdr and .img must be saved as one .nii")
    })?;
    let file = Binary { bytes, is_big_endian: Binary { bytes, is_big_endian: false }.whole(0) != length };
    let [rank, sides @ ..] = file.numbers::<8>(layout.sides.0, layout.sides.1);
    let side = |axis: usize| if (axis as f64) < rank { sides[axis] } else { 1.0 };
    let (size, kind) = (checked(reading, [0, 1, 2].map(side))?, file.number(Scalar::I16, layout.kind) as i32);
    let unknown = || {
        reading
            .error(format!("its values have the type {kind}, and only real numbers are read"))
            .because(Reason::Unsupported)
    };
    let (_, scalar) = *KINDS.iter().find(|own| own.0 == kind).ok_or_else(unknown)?;
    let volume = reading.frame((3..7).map(|axis| side(axis).max(1.0)).product::<f64>() as usize, "volume")?;
    let start = file.number(layout.start.0, layout.start.1).max(f64::from(length + 4));
    let mut values = values(
        reading,
        file,
        scalar,
        start + volume as f64 * scalar.size() as f64 * size.as_dvec3().element_product(),
        size,
    )?;
    let [slope, intercept] = file.numbers(layout.real, layout.slope).map(|own| own as f32);
    if slope.is_normal() && intercept.is_finite() {
        values.iter_mut().for_each(|value| *value = *value * slope + intercept);
    }
    let unit = ["", "m", "mm", "µm"].get(file.number(layout.units.0, layout.units.1) as usize & 7).unwrap_or(&"");
    let is_plain = file.number(layout.intent.0, layout.intent.1) == DIMENSIONLESS;
    let subject = if is_plain { Subject::Unknown } else { Subject::Scan };
    Ok(Field { size, values, placement: placement(file, layout), unit, subject })
}
