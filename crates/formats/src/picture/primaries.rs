//! From other primaries and whites to those of sRGB.

use exr::math::Vec2;
use exr::meta::attribute::Chromaticities;
use glam::{DMat3, DVec3, Mat3};

/// ITU-R BT.709.
const SRGB: Chromaticities =
    Chromaticities { red: Vec2(0.64, 0.33), green: Vec2(0.3, 0.6), blue: Vec2(0.15, 0.06), white: Vec2(0.3127, 0.329) };

/// From CIE XYZ to the responses of the cones (Lam 1985), by columns.
const BRADFORD: DMat3 =
    DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

fn xyz(Vec2(x, y): Vec2<f32>) -> DVec3 {
    DVec3::new(x.into(), y.into(), 1.0 - f64::from(x) - f64::from(y))
}

/// At a luminance of 1.
fn white(chromaticity: Vec2<f32>) -> DVec3 {
    xyz(chromaticity) / f64::from(chromaticity.1)
}

fn primaries(space: Chromaticities) -> DMat3 {
    DMat3::from_cols(xyz(space.red), xyz(space.green), xyz(space.blue))
}

fn to_xyz(space: Chromaticities) -> Option<DMat3> {
    let primaries = Some(primaries(space)).filter(|primaries| primaries.determinant().abs() > 1e-6)?;
    Some(primaries * DMat3::from_diagonal(primaries.inverse() * white(space.white)))
}

/// `None` if the colours are sRGB's already, or if the chromaticities span no space. `neutral` is to look white.
pub fn to_srgb(space: Option<Chromaticities>, neutral: Option<Vec2<f32>>) -> Option<Mat3> {
    let space = space.unwrap_or(SRGB);
    // A file of X, Y and Z names the white of equal energy only to set their scale.
    let is_xyz = primaries(space).abs_diff_eq(DMat3::IDENTITY, 1e-4);
    let neutral = neutral.unwrap_or(if is_xyz { SRGB.white } else { space.white });
    let gains = (BRADFORD * white(SRGB.white)) / (BRADFORD * white(neutral));
    let adapt = BRADFORD.inverse() * DMat3::from_diagonal(gains) * BRADFORD;
    let matrix = (to_xyz(SRGB)?.inverse() * adapt * to_xyz(space)?).as_mat3();
    (matrix.is_finite() && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3)).then_some(matrix)
}
