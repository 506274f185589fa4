//! What the usual properties mean.

use glam::{Vec3, Vec4};
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Color, Scene};

use super::body::{Fault, Row};
use super::header::{Element, Header, Scalar};
use crate::Error;
use crate::message::Source;

/// The vertices, and the places of x, y and z among their properties.
pub fn position_columns<'a>(source: Source, header: &'a Header) -> Result<(&'a Element, [usize; 3]), Error> {
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertices = vertices
        .ok_or_else(|| source.error(0..3, "the file has no vertices", "the header needs an `element vertex`"))?;
    if vertices.count > Scene::MAX_PRIMITIVES {
        let mend = format!("the limit is {}", Scene::MAX_PRIMITIVES);
        return Err(source.error(vertices.span.clone(), "there are too many vertices", mend));
    }
    let column = |name| {
        let mend = format!("the header needs a `property float {name}`");
        vertices
            .find(&[name])
            .ok_or_else(|| source.error(vertices.span.clone(), format!("the vertices have no `{name}`"), mend))
    };
    Ok((vertices, [column("x")?, column("y")?, column("z")?]))
}

#[inline]
pub fn coordinate(row: &Row, column: usize) -> Result<f32, Fault> {
    let value = row.number(column) as f32;
    let fault = || Fault(column, format!("is {value:e}"), "give finite numbers between -1e12 and 1e12");
    (value.abs() <= MAX_MAGNITUDE).then_some(value).ok_or_else(fault)
}

#[inline]
pub fn position(row: &Row, [x, y, z]: [usize; 3]) -> Result<Vec3, Fault> {
    Ok(Vec3::new(coordinate(row, x)?, coordinate(row, y)?, coordinate(row, z)?))
}

#[inline]
pub fn non_negative(value: f32, column: usize) -> Result<f32, Fault> {
    (value >= 0.0).then_some(value).ok_or_else(|| Fault(column, "is negative".to_owned(), "give a positive number"))
}

/// Gathers an element's colours, if it has any. They are sRGB, as scanners and viewers take them to be.
pub struct Colors {
    /// The places of red, green and blue, and their type.
    columns: Option<([usize; 3], Scalar)>,
    encoded: Vec<Color>,
    alpha_column: Option<(usize, Scalar)>,
    alphas: Vec<f32>,
}

impl Colors {
    pub fn new(source: Source, element: &Element) -> Result<Self, Error> {
        let found = [["red", "diffuse_red", "r"], ["green", "diffuse_green", "g"], ["blue", "diffuse_blue", "b"]]
            .map(|names| element.find(&names));
        let columns = match found {
            [Some(red), Some(green), Some(blue)] => Some(([red, green, blue], element.properties[red].scalar)),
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
        Ok(Self { columns, encoded: Vec::new(), alpha_column: None, alphas: Vec::new() })
    }

    pub fn with_alpha(source: Source, element: &Element) -> Result<Self, Error> {
        let alpha_column =
            element.find(&["alpha", "diffuse_alpha", "a"]).map(|column| (column, element.properties[column].scalar));
        Ok(Self { alpha_column, ..Self::new(source, element)? })
    }

    #[inline]
    pub fn take(&mut self, row: &Row) -> Result<(), Fault> {
        let Some((columns, scalar)) = self.columns else { return Ok(()) };
        let limit = if scalar == Scalar::U16 { 65_535.0 } else { 255.0 };
        // Some programs write the bytes 128 to 255 under the name `char`.
        let unsigned = |value: f64| if scalar == Scalar::I8 && value < 0.0 { value + 256.0 } else { value };
        let channels = columns.map(|column| unsigned(row.number(column)) as f32);
        if let Some(bad) = channels.iter().position(|channel| !(0.0..=limit).contains(channel)) {
            return Err(Fault(
                columns[bad],
                format!("is {}", channels[bad]),
                "give colours as bytes, or as floats from 0 to 1",
            ));
        }
        self.encoded.push(Color::from_array(channels));
        self.alphas.extend(self.alpha_column.map(|(column, _)| (unsigned(row.number(column)) as f32).max(0.0)));
        Ok(())
    }

    pub fn into_linear(self) -> Vec<Color> {
        let largest = self.encoded.iter().fold(0.0, |largest, color| color.max_element().max(largest));
        let white = self.columns.map_or(1.0, |(_, scalar)| full_scale(scalar, largest));
        self.encoded.into_iter().map(|color| (color / white).min(Color::ONE).map(srgb_to_linear)).collect()
    }

    pub fn into_linear_with_alpha(mut self) -> Vec<Vec4> {
        let alphas = std::mem::take(&mut self.alphas);
        let opaque =
            self.alpha_column.map_or(1.0, |(_, scalar)| full_scale(scalar, alphas.iter().copied().fold(0.0, f32::max)));
        let alphas = alphas.into_iter().map(|alpha| (alpha / opaque).min(1.0)).chain(std::iter::repeat(1.0));
        self.into_linear().into_iter().zip(alphas).map(|(color, alpha)| color.extend(alpha)).collect()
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
