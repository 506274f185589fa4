//! Reading the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tsuya::{Choice, Settings};

pub const MAX_SHARDS: u32 = 100_000;

/// Applies `with` if there is a value.
pub fn maybe<B, T>(builder: B, value: Option<T>, with: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => with(builder, value),
        None => builder,
    }
}

pub fn names<T: Choice>() -> impl Iterator<Item = &'static str> {
    T::ALL.iter().map(|choice| choice.name())
}

pub fn named<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names::<T>())
        .map(|name| T::from_name(&name.to_lowercase()).expect("clap passes only the listed names"))
}

pub fn within(text: &str, least: f32, greatest: f32) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number| (least..=greatest).contains(number));
    number.ok_or_else(|| format!("write a number from {least} to {greatest}"))
}

pub fn finite(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.abs() <= 1e12)
        .ok_or_else(|| "write a number, like 1.5".to_owned())
}

/// A number that is valid in the settings that `with` puts it in.
pub fn setting(text: &str, with: fn(Settings, f32) -> Settings) -> Result<f32, String> {
    let number = text.trim().parse().map_err(|_| "write a number, like 1.5")?;
    with(Settings::default(), number).validate().map(|()| number).map_err(|invalid| invalid.to_string())
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .or(Some((text, text)))
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height) = sides.ok_or_else(|| {
        format!("write it like 1920x1080, or 512 for a square, with sides up to {}", Settings::MAX_SIDE)
    })?;
    Settings::default()
        .with_size(width, height)
        .validate()
        .map(|()| [width, height])
        .map_err(|invalid| invalid.to_string())
}

pub fn shard(text: &str) -> Result<[u32; 2], String> {
    let pair =
        text.split_once('/').and_then(|(shard, count)| Some([shard.trim().parse().ok()?, count.trim().parse().ok()?]));
    let pair = pair.filter(|&[shard, count]| (1..=count).contains(&shard) && count <= MAX_SHARDS);
    pair.ok_or_else(|| format!("write it like 3/16, counting from 1, with up to {MAX_SHARDS} shards"))
}
