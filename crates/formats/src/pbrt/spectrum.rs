//! Spectra, as linear RGB.

use glam::{Mat3, Vec3};
use tsuya_scene::Body;

use super::context::Context;
use super::files::{self, PATH_MEND};
use super::parameters::{Parameter, Parameters, grouped};
use super::statement::Tokens;
use super::version::Version;
use crate::Error;
use crate::model::Text;

/// By columns, as are those below.
const FROM_XYZ: Mat3 =
    Mat3::from_cols_array(&[3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0573]);
pub const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

pub fn primaries(given: &Parameters) -> Result<Mat3, Error> {
    Ok(Mat3::from_cols_array(&match given.kind() {
        "srgb" => Mat3::IDENTITY.to_cols_array(),
        "dci-p3" => [1.2249, -0.0421, -0.0196, -0.2249, 1.0421, -0.0786, 0.0, 0.0, 1.0982],
        "rec2020" => [1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0729, -0.0083, 1.1188],
        "aces2065-1" => [2.5217, -0.2765, -0.0154, -1.1341, 1.3727, -0.153, -0.3876, -0.0962, 1.1684],
        _ => return Err(given.unknown_kind(&["srgb", "dci-p3", "rec2020", "aces2065-1"])),
    }))
}

/// The CIE 1931 observer, as fitted by Wyman et al. 2013, "Simple analytic approximations to the CIE XYZ color matching
/// functions".
fn observer(nanometres: f32) -> Vec3 {
    let bell = |peak: f32, below: f32, above: f32| {
        (-0.5 * ((nanometres - peak) / if nanometres < peak { below } else { above }).powi(2)).exp()
    };
    Vec3::new(
        1.056 * bell(599.8, 37.9, 31.0) + 0.362 * bell(442.0, 16.0, 26.7) - 0.065 * bell(501.1, 20.4, 26.2),
        0.821 * bell(568.8, 46.9, 40.5) + 0.286 * bell(530.9, 16.3, 31.1),
        1.217 * bell(437.0, 11.8, 36.0) + 0.681 * bell(459.0, 26.0, 13.8),
    )
}

/// A spectrum of 1 throughout has a luminance of 1.
fn to_rgb(spectrum: impl Fn(f32) -> f32) -> Vec3 {
    let wavelengths = (380..=780).step_by(2).map(|nanometres| nanometres as f32);
    let area: f32 = wavelengths.clone().map(|at| observer(at).y).sum();
    FROM_XYZ * wavelengths.map(|at| observer(at) * spectrum(at)).sum::<Vec3>() / area
}

/// Planck's law, scaled to 1 at its peak.
pub fn blackbody(kelvin: f32) -> Vec3 {
    let kelvin = f64::from(kelvin).max(1.0);
    let planck = |nanometres: f64| 1.0 / (nanometres.powi(5) * (1.438_777e7 / (nanometres * kelvin)).exp_m1());
    to_rgb(|nanometres| (planck(nanometres.into()) / planck(2.897_772e6 / kelvin)) as f32)
}

/// Pairs of a wavelength and a value. Beyond them, version 3 goes on with the last value, and version 4 with 0.
fn interpolated(pairs: &[[f32; 2]], version: Version) -> impl Fn(f32) -> f32 + use<> {
    let mut pairs = pairs.to_vec();
    pairs.sort_by(|one, other| one[0].total_cmp(&other[0]));
    move |nanometres| {
        let next = pairs.partition_point(|&[at, _]| at < nanometres);
        match (pairs[..next].last(), pairs.get(next)) {
            (Some(&[from, low]), Some(&[to, high])) => low + (high - low) * (nanometres - from) / (to - from),
            (one, other) => one.or(other).filter(|_| version == Version::V3).map_or(0.0, |&[_, value]| value),
        }
    }
}

/// The index at 587.6 nm and Abbe's number, from Schott's catalogue. pbrt's F5, F10 and F11 are Schott's SF glasses.
fn glass(name: &str) -> Option<[f32; 2]> {
    Some(match name {
        "glass-BK7" => [1.5168, 64.17],
        "glass-BAF10" => [1.67, 47.11],
        "glass-FK51A" => [1.4866, 84.47],
        "glass-LASF9" => [1.8503, 32.17],
        "glass-F5" => [1.6727, 32.25],
        "glass-F10" => [1.7283, 28.53],
        "glass-F11" => [1.7847, 25.68],
        _ => return None,
    })
}

/// The complex index of a metal or a glass, for red, green and blue.
pub fn index(name: &str) -> Option<[Vec3; 2]> {
    let parts = match name {
        "metal-Ag" => [[0.155, 0.117, 0.138], [4.828, 3.122, 2.147]],
        "metal-Al" => [[1.657, 0.880, 0.521], [9.224, 6.270, 4.837]],
        "metal-Au" => [[0.143, 0.375, 1.442], [3.983, 2.386, 1.603]],
        "metal-Cu" => [[0.200, 0.924, 1.102], [3.913, 2.453, 2.142]],
        "metal-CuZn" => [[0.444, 0.527, 1.094], [3.695, 2.765, 1.829]],
        "metal-MgO" => [[1.735, 1.741, 1.751], [0.0; 3]],
        "metal-TiO2" => [[2.59, 2.65, 2.79], [0.0; 3]],
        _ => [[glass(name)?[0]; 3], [0.0; 3]],
    };
    Some(parts.map(Vec3::from))
}

/// An illuminant is taken as a black body of its colour temperature.
fn named(name: &str) -> Option<Vec3> {
    const FLUORESCENT: [f32; 12] =
        [6430.0, 4230.0, 3450.0, 2940.0, 6350.0, 4150.0, 6500.0, 5000.0, 4150.0, 5000.0, 4000.0, 3000.0];
    let kelvin = match name {
        "stdillum-D65" => return Some(Vec3::ONE),
        "stdillum-A" => 2856.0,
        "stdillum-D50" => 5003.0,
        "illum-acesD60" => 6000.0,
        _ if name.ends_with("-k") => return Some(index(name.strip_suffix("-k")?)?[1]),
        _ if !name.starts_with("stdillum-F") => return Some(index(name.trim_end_matches("-eta"))?[0]),
        _ => *FLUORESCENT.get(name["stdillum-F".len()..].parse::<usize>().ok()?.checked_sub(1)?)?,
    };
    Some(of_unit_luminance(blackbody(kelvin)))
}

fn of_unit_luminance(color: Vec3) -> Vec3 {
    color / color.dot(LUMINANCE).max(1e-30)
}

impl Context<'_> {
    /// Version 4 gives the spectrum of a light a luminance of 1. That of a surface is grey if it is flat.
    pub fn color(&self, parameter: &Parameter, is_light: bool) -> Result<Vec3, Error> {
        let spectral = |color: Vec3| match (is_light, self.version) {
            (true, Version::V4) => of_unit_luminance(color),
            (true, Version::V3) => color,
            (false, _) => color / to_rgb(|_| 1.0),
        };
        let color = match (parameter.kind, parameter.string()) {
            ("float" | "integer", _) => return Ok(Vec3::splat(parameter.exactly::<1>()?[0])),
            ("rgb" | "color", _) => self.inherited.primaries * Vec3::from(parameter.exactly()?),
            ("xyz", _) => FROM_XYZ * Vec3::from(parameter.exactly()?),
            ("blackbody", _) => match parameter.numbers()?[..] {
                [kelvin, scale] => blackbody(kelvin) * scale,
                _ => spectral(blackbody(parameter.exactly::<1>()?[0])),
            },
            ("spectrum", name) => match name.ok().and_then(|name| named(&name)) {
                Some(color) => color,
                None => spectral(to_rgb(self.sampled(parameter)?)),
            },
            _ => return Err(parameter.error("has the wrong type", "give it as `rgb`, `spectrum` or `float`")),
        };
        Ok(color.max(Vec3::ZERO))
    }

    /// From pairs in the parameter, or in the file that it names.
    fn sampled(&self, parameter: &Parameter) -> Result<impl Fn(f32) -> f32 + use<>, Error> {
        let numbers =
            parameter.string().map_or_else(|_| parameter.numbers(), |name| self.spectrum_file(parameter, &name))?;
        Ok(interpolated(grouped(parameter, &numbers)?, self.version))
    }

    /// The index and Abbe's number of a spectrum, if it bends blue more than red.
    pub fn dispersion(&self, parameter: &Parameter) -> Result<Option<[f32; 2]>, Error> {
        match parameter.string() {
            _ if parameter.kind != "spectrum" => Ok(None),
            Ok(name) if named(&name).is_some() => Ok(glass(&name)),
            _ => {
                let [blue, yellow, red] = [486.1, 587.6, 656.3].map(self.sampled(parameter)?);
                let abbe = (yellow - 1.0) / (blue - red);
                Ok((red > 0.0 && Body::ABBE_NUMBERS.contains(&abbe)).then_some([yellow, abbe]))
            }
        }
    }

    fn spectrum_file(&self, parameter: &Parameter, name: &str) -> Result<Vec<f32>, Error> {
        let unknown = |problem| parameter.error(&format!("is no spectrum that pbrt names, and {problem}"), PATH_MEND);
        let (path, bytes) = files::read(self.reading, name).map_err(unknown)?;
        let all = encoding_rs::UTF_8.decode(&bytes).0;
        let text = Text::new(&path, &all);
        Tokens(text.all).map(|token| text.number(token)).collect()
    }

    pub fn light_color(&self, given: &Parameters, name: &str) -> Result<Vec3, Error> {
        let color = |name| given.find(name).map_or(Ok(Vec3::ONE), |parameter| self.color(parameter, true));
        Ok(color(name)? * color("scale")?)
    }
}
