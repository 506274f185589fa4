//! `[[lights]]` and `[background]`.

use tsuya_scene::{Background, Light, Sky, named_enum};

use super::table::Table;
use super::value::Rgb;
use crate::Error;

named_enum! {
    pub enum Kind {
        Ambient = "ambient",
        Directional = "directional",
        Point = "point",
    }
}

pub fn light(mut table: Table) -> Result<Light, Error> {
    let kind = table.kind()?;
    let Rgb(intensity) = table.required("intensity")?;
    let light = match kind {
        Kind::Ambient => Light::Ambient { intensity },
        Kind::Directional => Light::Directional { direction: table.required("direction")?, intensity },
        Kind::Point => Light::Point { position: table.required("position")?, intensity },
    };
    table.check(light.validate()).map(|()| light)
}

pub fn background(mut table: Table) -> Result<Background, Error> {
    let color = table.optional("color")?.map(|Rgb(color)| Sky::Color(color));
    let gradient = table.optional("gradient")?.map(gradient).transpose()?;
    let mut skies = [color, gradient].into_iter().flatten();
    let background = Background { sky: skies.next().unwrap_or_default(), transparent: table.or("transparent", false)? };
    if skies.next().is_some() {
        return Err(table.error("the background is given twice", "keep one of `color` and `gradient`"));
    }
    table.check(background.validate()).map(|()| background)
}

fn gradient(mut table: Table) -> Result<Sky, Error> {
    let (Rgb(bottom), Rgb(top)) = (table.required("bottom")?, table.required("top")?);
    table.finish().map(|()| Sky::Gradient { bottom, top })
}
