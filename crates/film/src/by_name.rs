//! Choices in JSON, under the names that users know them by.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};
use tsuya_scene::Named;

fn parse<T: Named, E: Error>(name: &str) -> Result<T, E> {
    T::from_name(name).ok_or_else(|| E::custom(format!("`{name}` is unknown")))
}

pub fn serialize<T: Named, S: Serializer>(choice: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(choice.name())
}

pub fn deserialize<'a, T: Named, D: Deserializer<'a>>(deserializer: D) -> Result<T, D::Error> {
    parse(&String::deserialize(deserializer)?)
}

pub mod list {
    use super::*;

    pub fn serialize<T: Named, S: Serializer>(choices: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(choices.iter().map(|choice| choice.name()))
    }

    pub fn deserialize<'a, T: Named, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        Vec::<String>::deserialize(deserializer)?.iter().map(|name| parse(name)).collect()
    }
}
