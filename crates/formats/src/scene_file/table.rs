//! Reads a TOML table key by key. The keys that are asked for are the known ones, so each is defined in one place.

use std::ops::Range;

use toml::Spanned;
use toml::de::DeTable;
use tsuya_scene::{Invalid, Named};

use super::form::{Form, KNOWN, Key};
use super::value::{FromValue, Value, choice};
use super::vocabulary;
use crate::Error;
use crate::message::{Source, quoted};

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
        let mut unknown = self.entries.keys().filter(|key| self.known.iter().all(|known| known.name != key.get_ref()));
        if let Some(key) = unknown.next() {
            let (word, names): (_, Vec<&str>) = (key.get_ref(), self.known.iter().map(|known| known.name).collect());
            KNOWN.set(self.known.clone());
            let translate =
                |word: &str| Some(format!("{} is `{}`", quoted(word), vocabulary::translate(word, &names)?.0));
            let others: Vec<String> = unknown.take(8).filter_map(|key| translate(key.get_ref())).collect();
            let others = if others.is_empty() { String::new() } else { format!(" (Also, {}.)", others.join(", ")) };
            let mend = vocabulary::mend(word, &names) + &others;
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

    /// The `file`, as the last key: faults in the others are reported before a large file is read.
    pub fn file(&mut self, checked: Result<(), Invalid>) -> Result<Value<'a>, Error> {
        let file = self.value("file", Form::Defined("text"));
        self.check(checked)?;
        file.ok_or_else(|| self.error("`file` is missing", "add it, like `file = \"model.ply\"`"))
    }

    /// For a table that has keys left to read.
    pub fn check_now(&self, checked: Result<(), Invalid>) -> Result<(), Error> {
        checked.map_err(|Invalid { key, problem, mend, .. }| {
            let span = self.entries.get(key).map_or(self.span.clone(), Spanned::span);
            self.source.error(span, format!("`{key}` {problem}"), mend)
        })
    }
}

impl<'a> FromValue<'a> for Table<'a> {
    const EXAMPLE: &'static str = "{ ... }";
    const FORM: Form = Form::Own;

    fn read(value: Value<'a>) -> Result<Self, Error> {
        let example = match value.key {
            "floor" => "`floor = { height = 0 }`".to_owned(),
            "motion" => "`motion = { translate = [1, 0, 0] }`".to_owned(),
            "daylight" => "`daylight = { elevation = 30 }`".to_owned(),
            "gradient" => "`gradient = { bottom = 1, top = [0.5, 0.7, 1] }`".to_owned(),
            key => format!("`[{key}]` on a line of its own, or `{key} = {{ ... }}`"),
        };
        let entries = value.toml.get_ref().as_table().ok_or_else(|| value.mismatch("a table", &example))?;
        Ok(Table::new(value.source, value.toml.span(), entries))
    }
}

/// The tables of a `[[list]]`.
#[derive(Default)]
pub struct Tables<'a>(pub Vec<Table<'a>>);

impl<'a> FromValue<'a> for Tables<'a> {
    const EXAMPLE: &'static str = "[{ ... }]";
    const FORM: Form = Form::Own;

    fn read(value: Value<'a>) -> Result<Self, Error> {
        let example = format!("`[[{}]]`, with double brackets, above each one", value.key);
        let items = value.toml.get_ref().as_array().ok_or_else(|| value.mismatch("a list of tables", &example))?;
        items.iter().map(|item| Table::read(value.part(item))).collect::<Result<_, _>>().map(Tables)
    }
}
