//! Names and numbers as messages have them.

use std::fmt::Display;

use glam::{DVec3, Vec3};

/// `text` with anything that a terminal would act on spelt out. The library's own messages are like that already.
pub fn printable(text: impl Display) -> String {
    tsuya_formats::printable(text)
}

pub(crate) fn object_label(id: u32, name: &str) -> String {
    if name.is_empty() { format!("object {id}") } else { printable(format!("object {id} ({name})")) }
}

/// To four significant digits.
pub(crate) fn number(value: f32) -> String {
    let rounded: f32 = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// What is only rounding beside the largest component shows as 0.
pub(crate) fn three(vector: Vec3) -> String {
    let least = 1e-5 * vector.abs().max_element();
    format!("({})", vector.to_array().map(|value| number(if value.abs() < least { 0.0 } else { value })).join(", "))
}

/// A point that is measured from `anchor`, as measured from the origin. It has the decimals that `three` would give it.
pub(crate) fn place(anchor: DVec3, point: Vec3) -> String {
    if anchor == DVec3::ZERO {
        return three(point);
    }
    let decimals = (3.0 - point.abs().max_element().log10().floor()).clamp(0.0, 9.0) as usize;
    let written = (anchor + point.as_dvec3())
        .to_array()
        .map(|value| (format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0).to_string());
    format!("({})", written.join(", "))
}
