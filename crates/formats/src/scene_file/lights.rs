//! `[[lights]]` and `[background]`.

use glam::DVec3;
use tsuya_scene::{Background, Color, Cone, Daylight, DepthCue, Environment, Floor, Light, Sky, Studio, named_enum};

use super::assets::Assets;
use super::form::Form;
use super::table::Table;
use super::value::{FromValue, Rgb};
use crate::Error;

named_enum! {
    pub enum Kind {
        Ambient = "ambient",
        Directional = "directional",
        Point = "point",
        Spot = "spot",
    }
}

pub fn light(mut table: Table, anchor: DVec3) -> Result<Light, Error> {
    let kind = table.kind()?;
    let Rgb(intensity) = table.required("intensity")?;
    let position = |table: &mut Table| table.required::<DVec3>("position").map(|point| (point - anchor).as_vec3());
    let light = match kind {
        Kind::Ambient => Light::Ambient { intensity },
        Kind::Directional => {
            Light::Directional { direction: table.required("direction")?, intensity, angle: table.or("angle", 0.0)? }
        }
        Kind::Point => Light::Point { position: position(&mut table)?, intensity, cone: None },
        Kind::Spot => {
            let (position, direction) = (position(&mut table)?, table.required("direction")?);
            let cone = Cone {
                direction,
                inner_angle: table.or("inner_angle", 0.0)?,
                outer_angle: table.or("outer_angle", 45.0)?,
                falloff: Default::default(),
            };
            Light::Point { position, intensity, cone: Some(cone) }
        }
    };
    table.check(light.validate()).map(|()| light)
}

pub fn background(mut table: Table, assets: &mut Assets, anchor: DVec3) -> Result<Background, Error> {
    let color = table.optional("color")?.map(|Rgb(color)| Sky::Color(color));
    let gradient = table.optional("gradient")?.map(gradient).transpose()?;
    let image = table
        .value("image", Form::Defined("text"))
        .map(|name| environment(Environment::new(assets.image(name)?), &mut table))
        .transpose()?;
    let style = match table.value("studio", Form::Own) {
        Some(value) if value.toml.get_ref().is_str() => table.choice("studio")?,
        value => value.map(bool::read).transpose()?.filter(|&is_on| is_on).map(|_| Studio::default()),
    };
    let studio =
        |style| brightness_and_turn(&mut table).map(|(intensity, rotation)| Sky::Studio { style, intensity, rotation });
    let studio = style.map(studio).transpose()?;
    let daylight = table.optional("daylight")?.map(daylight).transpose()?;
    let (backdrop, floor) = (
        table.optional("backdrop")?.map(|Rgb(color)| color),
        table.optional("floor")?.map(|table| floor(table, anchor)).transpose()?,
    );
    let mut skies = [color, gradient, image, studio, daylight].into_iter().flatten();
    let background = Background {
        sky: skies.next().unwrap_or_default(),
        transparent: table.or("transparent", false)?,
        backdrop,
        floor,
        depth_cue: table.optional("depth_cue")?.map(|table| depth_cue(table, anchor)).transpose()?,
    };
    if skies.next().is_some() {
        return Err(table.error(
            "the background is given twice",
            "keep one of `color`, `gradient`, `image`, `studio` and `daylight`",
        ));
    }
    table.check(background.validate()).map(|()| background)
}

fn gradient(mut table: Table) -> Result<Sky, Error> {
    let (Rgb(bottom), Rgb(top)) = (table.required("bottom")?, table.required("top")?);
    table.finish().map(|()| Sky::Gradient { bottom, top })
}

fn daylight(mut table: Table) -> Result<Sky, Error> {
    let default = Daylight::default();
    let daylight = Daylight {
        elevation: table.or("elevation", default.elevation)?,
        azimuth: table.or("azimuth", default.azimuth)?,
        turbidity: table.or("turbidity", default.turbidity)?,
        albedo: table.or("albedo", Rgb(default.albedo))?.0,
        intensity: table.or("intensity", Rgb(default.intensity))?.0,
        sun: table.or("sun", default.sun)?,
    };
    table.check(daylight.validate()).map(|()| Sky::Daylight(daylight))
}

fn environment(map: Environment, table: &mut Table) -> Result<Sky, Error> {
    let (intensity, rotation) = brightness_and_turn(table)?;
    Ok(Sky::Image(Environment { intensity, rotation, nearest: table.or("nearest", false)?, ..map }))
}

fn brightness_and_turn(table: &mut Table) -> Result<(Color, f32), Error> {
    Ok((table.or("intensity", Rgb(Color::ONE))?.0, table.or("rotation", 0.0)?))
}

fn floor(mut table: Table, anchor: DVec3) -> Result<Floor, Error> {
    let height = (table.or("height", 0.0)? - anchor.y) as f32;
    let floor = Floor { height, reach: table.or("reach", 1e12)?, fade: table.or("fade", 0.0)? };
    table.check(floor.validate()).map(|()| floor)
}

fn depth_cue(mut table: Table, anchor: DVec3) -> Result<DepthCue, Error> {
    let cue =
        DepthCue { center: (table.or("center", DVec3::ZERO)? - anchor).as_vec3(), length: table.required("length")? };
    table.check(cue.validate()).map(|()| cue)
}
