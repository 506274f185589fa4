//! TOML values as the scene's types.

use glam::{DVec3, Vec3};
use toml::Spanned;
use toml::de::DeValue;
use tsuya_scene::color::parse_hexadecimal;
use tsuya_scene::{Color, Named};

use super::form::Form;
use super::vocabulary;
use crate::Error;
use crate::message::{Source, quoted};

/// A value and where it stands.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub source: Source<'a>,
    pub key: &'a str,
    pub toml: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn error(&self, problem: impl std::fmt::Display, mend: impl std::fmt::Display) -> Error {
        self.source.error(self.toml.span(), problem, mend)
    }

    pub fn mismatch(&self, expected: &str, example: &str) -> Error {
        self.error(format!("{} must be {expected}", quoted(self.key)), format!("write it like {example}"))
    }

    /// A part of this value.
    pub fn part(&self, toml: &'a Spanned<DeValue<'a>>) -> Self {
        Self { toml, ..*self }
    }
}

pub trait FromValue<'a>: Sized {
    /// A value of this type as a user would write it.
    const EXAMPLE: &'static str;
    const FORM: Form;

    fn read(value: Value<'a>) -> Result<Self, Error>;
}

fn number(value: Value) -> Option<f64> {
    match value.toml.get_ref() {
        DeValue::Float(float) => float.as_str().parse().ok(),
        DeValue::Integer(integer) if integer.radix() == 10 => integer.as_str().parse().ok(),
        DeValue::Integer(integer) => {
            u64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|whole| whole as f64)
        }
        _ => None,
    }
}

impl FromValue<'_> for f64 {
    const EXAMPLE: &'static str = "1.5";
    const FORM: Form = Form::Defined("number");

    fn read(value: Value) -> Result<Self, Error> {
        number(value).ok_or_else(|| value.mismatch("a number", "1.5, without quotes"))
    }
}

impl FromValue<'_> for f32 {
    const EXAMPLE: &'static str = "1.5";
    const FORM: Form = Form::Defined("number");

    fn read(value: Value) -> Result<Self, Error> {
        f64::read(value).map(|number| number as f32)
    }
}

impl FromValue<'_> for u32 {
    const EXAMPLE: &'static str = "16";
    const FORM: Form = Form::Defined("count");

    fn read(value: Value) -> Result<Self, Error> {
        match number(value).filter(|number| number.fract() == 0.0 && *number >= 0.0) {
            Some(whole) if whole <= f64::from(u32::MAX) => Ok(whole as u32),
            Some(_) => Err(value.error(format!("{} is far too large", quoted(value.key)), "give a smaller number")),
            None => Err(value.mismatch("a positive whole number", "16, without quotes")),
        }
    }
}

impl FromValue<'_> for i32 {
    const EXAMPLE: &'static str = "1";
    const FORM: Form = Form::Defined("integer");

    /// What is too large is left for a check of its range.
    fn read(value: Value) -> Result<Self, Error> {
        let whole = number(value).filter(|number| number.fract() == 0.0);
        whole.map(|whole| whole as i32).ok_or_else(|| value.mismatch("a whole number", "1, without quotes"))
    }
}

impl FromValue<'_> for bool {
    const EXAMPLE: &'static str = "true";
    const FORM: Form = Form::Defined("switch");

    fn read(value: Value) -> Result<Self, Error> {
        value.toml.get_ref().as_bool().ok_or_else(|| value.mismatch("true or false", "true, without quotes"))
    }
}

impl<'a> FromValue<'a> for &'a str {
    const EXAMPLE: &'static str = "\"name\"";
    const FORM: Form = Form::Defined("text");

    fn read(value: Value<'a>) -> Result<Self, Error> {
        value.toml.get_ref().as_str().ok_or_else(|| value.mismatch("text in quotes", Self::EXAMPLE))
    }
}

/// A point or direction. A colour is an [`Rgb`].
impl FromValue<'_> for DVec3 {
    const EXAMPLE: &'static str = "[0, 1, 0]";
    const FORM: Form = Form::Defined("vector");

    fn read(value: Value) -> Result<Self, Error> {
        let example = if value.key == "rotate" { "[0, 90, 0], in degrees about x, y and z" } else { Self::EXAMPLE };
        three_numbers(value).ok_or_else(|| value.mismatch("three numbers", example))
    }
}

impl FromValue<'_> for Vec3 {
    const EXAMPLE: &'static str = DVec3::EXAMPLE;
    const FORM: Form = DVec3::FORM;

    fn read(value: Value) -> Result<Self, Error> {
        DVec3::read(value).map(DVec3::as_vec3)
    }
}

fn three_numbers(value: Value) -> Option<DVec3> {
    let [x, y, z] = &value.toml.get_ref().as_array()?[..] else { return None };
    Some(DVec3::new(number(value.part(x))?, number(value.part(y))?, number(value.part(z))?))
}

#[derive(Default)]
pub struct Rgb(pub Color);

impl FromValue<'_> for Rgb {
    const EXAMPLE: &'static str = "[0.8, 0.4, 0.1]";
    const FORM: Form = Form::Defined("color");

    fn read(value: Value) -> Result<Self, Error> {
        let grey = || number(value).map(|grey| Color::splat(grey as f32));
        let color = three_numbers(value)
            .map(DVec3::as_vec3)
            .or_else(grey)
            .or_else(|| parse_hexadecimal(value.toml.get_ref().as_str()?));
        color.map(Rgb).ok_or_else(|| value.mismatch("a colour", "[0.8, 0.4, 0.1], 0.5 for grey, or \"#e7aa59\""))
    }
}

/// One of an enum's names.
pub fn choice<T: Named>(value: Value) -> Result<T, Error> {
    let word = <&str>::read(value)?;
    T::from_name(word).ok_or_else(|| {
        let names = T::names();
        value.error(format!("unknown {} {}", value.key, quoted(word)), vocabulary::mend(word, &names))
    })
}

/// A material, to be read later.
impl<'a> FromValue<'a> for Value<'a> {
    const EXAMPLE: &'static str = "...";
    const FORM: Form = Form::Defined("material");

    fn read(value: Self) -> Result<Self, Error> {
        Ok(value)
    }
}

pub struct Pair<T>(pub [T; 2]);

impl<'a, T: FromValue<'a>> FromValue<'a> for Pair<T> {
    const EXAMPLE: &'static str = "[..., ...]";
    const FORM: Form = Form::Pair(&T::FORM);

    fn read(value: Value<'a>) -> Result<Self, Error> {
        match value.toml.get_ref().as_array().map(|items| &items[..]) {
            Some([first, second]) => Ok(Self([T::read(value.part(first))?, T::read(value.part(second))?])),
            _ => Err(value.mismatch("a list of two", &format!("[{0}, {0}]", T::EXAMPLE))),
        }
    }
}

/// One value for both of a texture's axes, or one for each.
pub fn one_or_two<'a, T: Copy>(value: Value<'a>, read: fn(Value<'a>) -> Result<T, Error>) -> Result<[T; 2], Error> {
    let Pair([first, second]) = if value.toml.get_ref().is_array() { Pair::read(value)? } else { Pair([value; 2]) };
    Ok([read(first)?, read(second)?])
}
