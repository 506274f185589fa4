//! A material's numbers and colours, any of which may be a texture.

use glam::{Vec2, Vec3};
use tsuya_scene::{Input, Texture, Wrap};

use super::builder::Builder;
use super::form::Form;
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

    fn texture(&mut self, mut table: Table) -> Result<Input, Error> {
        let (file, checker) = (table.value("file", Form::Defined("text")), table.optional::<Pair<Rgb>>("checker")?);
        let (range, nearest) = (table.optional::<Pair<Rgb>>("range")?, table.optional("nearest")?);
        let scale = table
            .value("scale", Form::Defined("texture-scale"))
            .map_or(Ok([1.0; 2]), |scale| one_or_two(scale, f32::read))?;
        let (rotate, Pair(offset)) = (table.or("rotate", 0.0)?, table.or("offset", Pair([0.0; 2]))?);
        let wrap = table
            .value("wrap", Form::Defined("wrap"))
            .map_or(Ok([Wrap::Repeat; 2]), |wrap| one_or_two(wrap, choice))?;
        let (srgb, channel, uv_set) = (table.optional("srgb")?, table.choice("channel")?, table.or("uv_set", 0)?);
        let Rgb(strength) = table.or("strength", Rgb(Vec3::ONE))?;
        table.finish()?;
        let base = match (file, checker, range) {
            (Some(file), None, None) => Texture::new(self.assets.image(file)?),
            (Some(file), None, Some(Pair([low, high]))) => {
                Texture { range: [low.0, high.0], ..Texture::new(self.assets.image(file)?) }
            }
            (None, Some(Pair([first, second])), None) => Texture::checker(first.0, second.0),
            (None, None, _) => {
                return Err(
                    table.error("the texture has no image", "add `file = \"name.png\"`, or `checker = [0.2, 0.8]`")
                );
            }
            _ => return Err(table.error("a checker has no `file` or `range`", "keep either `checker` or those")),
        };
        let nearest = nearest.unwrap_or(base.nearest);
        let texture =
            Texture { srgb, channel, wrap, nearest, uv_set, ..base }.placed(scale.into(), rotate, Vec2::from(offset));
        table.check(texture.validate())?;
        Ok(Input::from(texture).scaled(strength))
    }
}
