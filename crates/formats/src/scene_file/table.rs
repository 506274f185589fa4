//! Reads a TOML table key by key. The keys that are asked for are the known ones, so each is defined in one place.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tsuya_scene::{Invalid, Named};

use super::schema::{self, Form, Key};
use super::value::{FromValue, choice};
use crate::Error;
use crate::message::{Source, quoted, suggest};

/// What other programs call some keys.
const SYNONYMS: [(&str, &str); 9] = [
    ("position", "from"),
    ("position", "center"),
    ("position", "translate"),
    ("eye", "from"),
    ("target", "at"),
    ("look_at", "at"),
    ("color", "intensity"),
    ("color", "radiance"),
    ("spp", "samples"),
];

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

pub struct Table<'a> {
    source: Source<'a>,
    span: Range<usize>,
    entries: &'a DeTable<'a>,
    known: Vec<Key>,
    missing: Option<(&'static str, &'static str)>,
}

impl<'a> Table<'a> {
    pub fn new(source: Source<'a>, span: Range<usize>, entries: &'a DeTable<'a>) -> Self {
        Self { source, span, entries, known: Vec::new(), missing: None }
    }

    pub fn entries(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let source = self.source;
        self.entries.iter().map(move |(key, toml)| Value { source, key: key.get_ref(), toml })
    }

    pub fn value(&mut self, key: &'static str, form: Form) -> Option<Value<'a>> {
        self.known.push(Key { name: key, form, required: false });
        self.entries.get(key).map(|toml| Value { source: self.source, key, toml })
    }

    pub fn optional<T: FromValue<'a>>(&mut self, key: &'static str) -> Result<Option<T>, Error> {
        self.value(key, T::FORM).map(T::read).transpose()
    }

    pub fn or<T: FromValue<'a>>(&mut self, key: &'static str, default: T) -> Result<T, Error> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    /// A missing key gives a stand-in until [`Self::finish`], since the likely cause is a misspelt one further on.
    pub fn required<T: FromValue<'a> + Default>(&mut self, key: &'static str) -> Result<T, Error> {
        let value = self.optional(key)?;
        Ok(self.demand(key, value, T::EXAMPLE).unwrap_or_default())
    }

    /// Makes [`Self::finish`] fail if `value` is missing.
    pub fn demand<T>(&mut self, key: &'static str, value: Option<T>, example: &'static str) -> Option<T> {
        self.known.iter_mut().filter(|known| known.name == key).for_each(|known| known.required = true);
        if value.is_none() {
            self.missing.get_or_insert((key, example));
        }
        value
    }

    pub fn choice<T: Named>(&mut self, key: &'static str) -> Result<Option<T>, Error> {
        self.value(key, Form::Choice(T::names)).map(choice).transpose()
    }

    /// The `type`, which must be known before any other key can be.
    pub fn kind<T: Named>(&mut self) -> Result<T, Error> {
        self.choice("type")?.ok_or_else(|| {
            let misspelt =
                self.entries.keys().find(|key| strsim::osa_distance(&key.get_ref().to_lowercase(), "type") <= 1);
            let names = T::names();
            match misspelt {
                Some(key) => self.source.error(
                    key.span(),
                    format!("unknown key {}", quoted(key.get_ref())),
                    "did you mean `type`?",
                ),
                None => {
                    self.error("`type` is missing", format!("add `type = \"...\"` with one of {}", names.join(", ")))
                }
            }
        })
    }

    pub fn error(&self, problem: impl std::fmt::Display, mend: impl std::fmt::Display) -> Error {
        self.source.error(self.span.clone(), problem, mend)
    }

    pub fn place(&self) -> (Source<'a>, usize) {
        (self.source, self.span.start)
    }

    /// Reports the first unknown key, else the first missing one.
    pub fn finish(&self) -> Result<(), Error> {
        if let Some(key) = self.entries.keys().find(|key| self.known.iter().all(|known| known.name != key.get_ref())) {
            let (word, names): (_, Vec<&str>) = (key.get_ref(), self.known.iter().map(|known| known.name).collect());
            schema::KNOWN.set(self.known.clone());
            let meant = SYNONYMS.iter().find(|(other, own)| word.eq_ignore_ascii_case(other) && names.contains(own));
            let mend = suggest(meant.map_or(word, |(_, own)| own), &names);
            return Err(self.source.error(key.span(), format!("unknown key {}", quoted(word)), mend));
        }
        self.missing.map_or(Ok(()), |(key, example)| {
            Err(self.error(format!("`{key}` is missing"), format!("add it, like `{key} = {example}`")))
        })
    }

    /// Finishes, then points a failed check at the value that it is about.
    pub fn check(&self, checked: Result<(), Invalid>) -> Result<(), Error> {
        self.finish().and_then(|()| self.check_now(checked))
    }

    /// For a table that has keys left to read.
    pub fn check_now(&self, checked: Result<(), Invalid>) -> Result<(), Error> {
        checked.map_err(|Invalid { key, problem, mend, .. }| {
            let span = self.entries.get(key).map_or(self.span.clone(), Spanned::span);
            self.source.error(span, format!("`{key}` {problem}"), mend)
        })
    }
}
