//! What the usual properties mean.

use glam::{Vec3, Vec4};
use tsuya_scene::Scene;
use tsuya_scene::color::srgb_to_linear;

use super::body::{Fault, Row};
use super::header::Element;
use crate::Error;
use crate::flaws::{Flaw, Flaws};
use crate::message::Source;
use crate::model::binary::Scalar;

const CHANNEL_NAMES: [[&str; 3]; 3] =
    [["red", "diffuse_red", "r"], ["green", "diffuse_green", "g"], ["blue", "diffuse_blue", "b"]];

pub fn check_count(source: Source, element: &Element, what: &str) -> Result<(), Error> {
    if element.count <= Scene::MAX_PRIMITIVES {
        return Ok(());
    }
    let mend = format!("the limit is {}", Scene::MAX_PRIMITIVES);
    Err(source.error(element.span.clone(), format!("there are too many {what}"), mend).because(crate::Reason::TooLarge))
}

/// Of one of `count` vertices.
#[inline]
pub fn index(value: f64, count: usize, column: usize) -> Result<u32, Fault> {
    let fault =
        || Fault(column, format!("has the index {value}, but there are {count} vertices"), "count vertices from 0");
    (f64::from(value as u32) == value && (value as usize) < count).then_some(value as u32).ok_or_else(fault)
}

/// Gathers an element's colours, if it has any. They are sRGB, as scanners and viewers take them to be.
pub struct Colors<'a> {
    /// The places of red, green and blue, and their type.
    columns: Option<([usize; 3], Scalar)>,
    alpha_column: Option<(usize, Scalar)>,
    /// NaN where they can't be used.
    encoded: Vec<Vec4>,
    flaws: &'a Flaws,
}

impl<'a> Colors<'a> {
    pub fn new(source: Source, element: &Element, flaws: &'a Flaws) -> Result<Self, Error> {
        let has = |names: &[&str; 3]| element.properties.iter().any(|own| names.contains(&own.name.as_str()));
        let found = CHANNEL_NAMES.iter().all(has).then(|| CHANNEL_NAMES.map(|names| element.find(&names)));
        let columns = match found {
            Some([Some(red), Some(green), Some(blue)]) => Some(([red, green, blue], element.properties[red].scalar)),
            // A lone `r` or `b` is some other quantity.
            _ if element.find(&["red", "green", "blue"]).is_none() => None,
            _ => {
                return Err(source.error(
                    element.span.clone(),
                    "the colour is incomplete",
                    "give `red`, `green` and `blue`",
                ));
            }
        };
        let alpha_column = columns.and_then(|_| element.find(&["alpha", "diffuse_alpha", "a"]));
        let alpha_column = alpha_column.map(|column| (column, element.properties[column].scalar));
        Ok(Self { columns, alpha_column, encoded: Vec::new(), flaws })
    }

    #[inline]
    pub fn take(&mut self, row: &Row) {
        let Some((columns, scalar)) = self.columns else { return };
        let limit = if scalar == Scalar::U16 { 65_535.0 } else { 255.0 };
        // Some programs write the bytes 128 to 255 under the name `char`.
        let unsigned = |value: f64| if scalar == Scalar::I8 && value < 0.0 { value + 256.0 } else { value };
        let channel = |column: usize| unsigned(row.number(column)) as f32;
        let (color, alpha) = (Vec3::from(columns.map(channel)), self.alpha_column.map_or(1.0, |(own, _)| channel(own)));
        let is_usable = color.abs().cmple(Vec3::splat(limit)).all() && alpha.is_finite();
        if is_usable && color.min_element() < 0.0 {
            self.flaws.note(Flaw::Color);
        }
        self.encoded.push(if is_usable { color.extend(alpha).max(Vec4::ZERO) } else { Vec4::NAN });
    }

    pub fn into_linear(mut self) -> Vec<Vec4> {
        self.flaws.fill_colors(&mut self.encoded);
        let largest = self.encoded.iter().copied().fold(Vec4::ZERO, Vec4::max);
        let white = self.columns.map_or(1.0, |(_, scalar)| full_scale(scalar, largest.truncate().max_element()));
        let opaque = self.alpha_column.map_or(1.0, |(_, scalar)| full_scale(scalar, largest.w));
        let linear = |color: Vec4| {
            (color.truncate() / white).min(Vec3::ONE).map(srgb_to_linear).extend((color.w / opaque).min(1.0))
        };
        self.encoded.into_iter().map(linear).collect()
    }
}

/// Floats and 16-bit integers often hold plain bytes, which shows in their largest value.
fn full_scale(scalar: Scalar, largest: f32) -> f32 {
    match scalar {
        Scalar::F32 | Scalar::F64 if largest < 2.0 => 1.0,
        _ if largest > 255.0 => 65_535.0,
        _ => 255.0,
    }
}
