//! A material's numbers and colours, any of which may be a texture.

use glam::{DVec3, Vec2, Vec3};
use tsuya_scene::object::placement;
use tsuya_scene::{Figure, Input, Mapping, Pattern, Texture, Wrap, check};

use super::builder::Builder;
use super::form::Form;
use super::placement::factors;
use super::table::Table;
use super::value::{FromValue, Pair, Rgb, Value, choice, one_or_two};
use crate::{Error, picture};

impl Builder<'_> {
    pub(super) fn number(&mut self, table: &mut Table, key: &'static str, default: f32) -> Result<Input, Error> {
        Ok(self.optional_number(table, key)?.unwrap_or(default.into()))
    }

    pub(super) fn optional_number(&mut self, table: &mut Table, key: &'static str) -> Result<Option<Input>, Error> {
        self.input(table.value(key, Form::Defined("number-input")), |value| f32::read(value).map(Vec3::splat))
    }

    pub(super) fn color(&mut self, table: &mut Table, key: &'static str, default: f32) -> Result<Input, Error> {
        Ok(self.optional_color(table, key)?.unwrap_or(default.into()))
    }

    pub(super) fn optional_color(&mut self, table: &mut Table, key: &'static str) -> Result<Option<Input>, Error> {
        self.input(table.value(key, Form::Defined("color-input")), |value| Rgb::read(value).map(|Rgb(color)| color))
    }

    /// `constant` reads the value if it is no texture.
    fn input(
        &mut self,
        value: Option<Value>,
        constant: fn(Value) -> Result<Vec3, Error>,
    ) -> Result<Option<Input>, Error> {
        let Some(value) = value else { return Ok(None) };
        Ok(Some(match value.toml.get_ref() {
            toml if toml.as_str().is_some_and(picture::has_extension) => Texture::new(self.assets.image(value)?).into(),
            toml if toml.is_table() => self.texture(Table::read(value)?)?,
            _ => constant(value)?.into(),
        }))
    }

    pub(super) fn texture(&mut self, mut table: Table) -> Result<Input, Error> {
        let Rgb(strength) = table.or("strength", Rgb(Vec3::ONE))?;
        let (is_in_world, mut solids) = (table.or("world", false)?, Vec::new());
        for (key, pattern) in SOLIDS {
            solids.extend(
                table.optional::<Pair<Rgb>>(key)?.map(|Pair([low, high])| Texture::solid(pattern, [low.0, high.0])),
            );
        }
        let texture = match solids.pop() {
            Some(_) if !solids.is_empty() => {
                return Err(table.error("the texture has two patterns", "keep one of them"));
            }
            Some(texture) => solid(&mut table, texture)?,
            None => self.flat(&mut table)?,
        };
        let texture = Texture { is_in_world, ..texture };
        table.check(texture.validate())?;
        Ok(Input::from(texture).scaled(strength))
    }

    fn flat(&mut self, table: &mut Table) -> Result<Texture, Error> {
        let (file, checker) = (table.value("file", Form::Defined("text")), table.optional::<Pair<Rgb>>("checker")?);
        let (range, nearest) = (table.optional::<Pair<Rgb>>("range")?, table.optional("nearest")?);
        let scale = table
            .value("scale", Form::Defined("texture-scale"))
            .map_or(Ok([1.0; 2]), |scale| one_or_two(scale, f32::read))?;
        let rotate = table.value("rotate", Form::Defined("texture-scale")).map_or(Ok(0.0), f32::read)?;
        let Pair(offset) =
            table.value("offset", Form::Defined("texture-scale")).map_or(Ok(Pair([0.0; 2])), Pair::read)?;
        let wrap = table
            .value("wrap", Form::Defined("wrap"))
            .map_or(Ok([Wrap::Repeat; 2]), |wrap| one_or_two(wrap, choice))?;
        let (srgb, channel, uv_set) = (table.optional("srgb")?, table.choice("channel")?, table.or("uv_set", 0)?);
        let mapping = table.choice("mapping")?.unwrap_or_default();
        let (center, axis) = (table.optional("center")?, table.optional("axis")?);
        table.check(axis.map_or(Ok(()), |axis| check::direction("axis", axis)))?;
        if mapping == Mapping::Uv && center.or(axis).is_some() {
            return Err(
                table.error("`center` and `axis` have no `mapping` to place", "add one, like `mapping = \"planar\"`")
            );
        }
        let base = match (file, checker, range) {
            (Some(file), None, None) => Texture::new(self.assets.image(file)?),
            (Some(file), None, Some(Pair([low, high]))) => {
                Texture { range: [low.0, high.0], ..Texture::new(self.assets.image(file)?) }
            }
            (None, Some(Pair([first, second])), None) => Texture::checker(first.0, second.0),
            (None, None, _) => {
                let mend = "add `file = \"name.png\"`, or a pattern like `checker = [0.2, 0.8]` or `noise = [0, 1]`";
                return Err(table.error("the texture has no image", mend));
            }
            _ => return Err(table.error("a checker has no `file` or `range`", "keep either `checker` or those")),
        };
        let nearest = nearest.unwrap_or(base.nearest);
        let texture =
            Texture { srgb, channel, wrap, nearest, uv_set, ..base }.placed(scale.into(), rotate, Vec2::from(offset));
        Ok(texture.mapped(mapping, center.unwrap_or_default(), axis.unwrap_or(Vec3::Y)))
    }
}

/// Each key gives its pattern's two colours.
const SOLIDS: [(&str, Pattern); 4] = [
    ("cubes", Pattern::CHECKER),
    ("noise", Pattern::NOISE),
    ("turbulence", Pattern::TURBULENCE),
    ("marble", Pattern::MARBLE),
];

fn solid(table: &mut Table, mut texture: Texture) -> Result<Texture, Error> {
    for pattern in texture.pattern.iter_mut().filter(|pattern| pattern.figure != Figure::Checker) {
        (pattern.octaves, pattern.gain) = (table.or("octaves", pattern.octaves)?, table.or("gain", pattern.gain)?);
        pattern.levels = table.or("levels", Pair(pattern.levels))?.0;
        if pattern.figure == Figure::Marble {
            pattern.distortion = table.or("distortion", pattern.distortion)?;
        }
    }
    let scale = table.value("scale", Form::Defined("texture-scale")).map_or(Ok(DVec3::ONE), factors)?.as_vec3();
    let mut vector = |key| table.value(key, Form::Defined("texture-scale")).map_or(Ok(Vec3::ZERO), Vec3::read);
    Ok(Texture { space: placement(scale, vector("rotate")?, vector("offset")?), ..texture })
}
