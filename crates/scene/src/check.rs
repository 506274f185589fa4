//! The checks that scene values share, and the fault that they report.

use std::ops::RangeInclusive;

use glam::Vec3;

/// The largest coordinate, length or brightness. A product of three still fits an `f32`.
pub const MAX_MAGNITUDE: f32 = 1e12;
/// The smallest length. Its square is still a normal `f32`.
pub const MIN_LENGTH: f32 = 1e-12;

/// A value that can't be rendered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}`{key}` {problem}: {mend}", owner.as_ref().map_or(String::new(), |owner| format!("in {owner}, ")))]
pub struct Invalid {
    /// The value's key in a scene file.
    pub key: &'static str,
    /// Goes on from the key: "is zero".
    pub problem: String,
    pub mend: String,
    owner: Option<String>,
}

impl Invalid {
    pub fn new(key: &'static str, problem: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { key, problem: problem.into(), mend: mend.into(), owner: None }
    }

    /// Names the light or object, for scenes that have no file to point into.
    pub fn within(self, owner: impl Into<String>) -> Self {
        Self { owner: Some(owner.into()), ..self }
    }
}

pub type Checked = Result<(), Invalid>;

#[inline]
pub fn require(holds: bool, key: &'static str, problem: &str, mend: &str) -> Checked {
    if holds { Ok(()) } else { Err(refusal(key, problem, mend)) }
}

#[cold]
fn refusal(key: &'static str, problem: &str, mend: &str) -> Invalid {
    Invalid::new(key, problem, mend)
}

pub fn number(key: &'static str, value: f32) -> Checked {
    require(!value.is_nan(), key, "is not a number (NaN)", "give a finite number")?;
    require(value.abs() <= MAX_MAGNITUDE, key, "is too large", "keep numbers between -1e12 and 1e12")
}

pub fn vector(key: &'static str, value: Vec3) -> Checked {
    value.to_array().into_iter().try_for_each(|component| number(key, component))
}

pub fn direction(key: &'static str, value: Vec3) -> Checked {
    vector(key, value)?;
    require(value.abs().max_element() >= MIN_LENGTH, key, "has no length", "give a direction, such as [0, 1, 0]")
}

pub fn positive(key: &'static str, value: f32) -> Checked {
    non_negative(key, value)?;
    require(value >= MIN_LENGTH, key, "is zero, or too near it", "give a number of at least 1e-12")
}

pub fn non_negative(key: &'static str, value: f32) -> Checked {
    number(key, value)?;
    require(value >= 0.0, key, "is negative", "give a positive number")
}

pub fn within<T: PartialOrd + std::fmt::Display>(key: &'static str, value: T, range: RangeInclusive<T>) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    let mend = format!("give a number from {} to {}", range.start(), range.end());
    Err(Invalid::new(key, format!("is {value}, which is out of range"), mend))
}

/// A colour of light, which may be brighter than 1.
pub fn radiance(key: &'static str, value: Vec3) -> Checked {
    value.to_array().into_iter().try_for_each(|component| non_negative(key, component))
}

/// The share of light that a surface sends back.
pub fn reflectance(key: &'static str, value: Vec3) -> Checked {
    radiance(key, value)?;
    let mend = "a surface can't return more light than it gets: use 0 to 1, or \"#rrggbb\" for bytes";
    require(value.max_element() <= 1.0, key, "is above 1", mend)
}
