//! Lists like `"float radius" [2]`. Values stay text until they are asked for, so that a message can point at one.

use std::cell::Cell;

use glam::Vec3;
use tsuya_scene::Invalid;
use tsuya_scene::check::MAX_MAGNITUDE;

use super::statement::{Statement, Tokens, spanning, unquoted};
use crate::Error;
use crate::message::{quoted, suggest};
use crate::model::Text;

const NUMBERS: [&str; 10] =
    ["float", "integer", "point", "point2", "point3", "vector", "vector2", "vector3", "normal", "normal3"];
const OTHERS: [&str; 8] = ["bool", "string", "texture", "rgb", "color", "xyz", "spectrum", "blackbody"];

#[derive(Clone)]
pub struct Parameter<'a> {
    text: Text<'a>,
    declaration: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    values: &'a str,
    is_used: Cell<bool>,
}

impl Parameter<'_> {
    pub fn error(&self, problem: &str, mend: impl std::fmt::Display) -> Error {
        self.text.error(self.declaration, format!("{} {problem}", quoted(self.name)), mend)
    }

    pub fn holds_numbers(&self) -> bool {
        NUMBERS.contains(&self.kind)
    }

    pub fn numbers(&self) -> Result<Vec<f32>, Error> {
        Tokens(self.values).map(|token| self.text.number(token)).collect()
    }

    pub fn exactly<const N: usize>(&self) -> Result<[f32; N], Error> {
        let wrong = |numbers: Vec<f32>| self.error(&format!("has {} numbers", numbers.len()), format!("give it {N}"));
        self.numbers()?.try_into().map_err(wrong)
    }

    pub fn strings(&self) -> Result<Vec<String>, Error> {
        let fault = |token| self.text.error(token, "this is not a string", "put it in double quotes");
        Tokens(self.values).map(|token| unquoted(token).ok_or_else(|| fault(token))).collect()
    }

    pub fn string(&self) -> Result<String, Error> {
        let [string] = self.strings()?.try_into().map_err(|_| self.error("is not one string", "give it one"))?;
        Ok(string)
    }
}

#[derive(Clone)]
pub struct Parameters<'a> {
    pub statement: Statement<'a>,
    /// The string that says what they are for, with its quotes.
    kind: &'a str,
    list: Vec<Parameter<'a>>,
}

impl<'a> Statement<'a> {
    /// All that is left. `kind` is the token that says what they are for.
    pub fn parameters(&mut self, kind: &'a str) -> Result<Parameters<'a>, Error> {
        Parameters::parse(Self { rest: std::mem::take(&mut self.rest), ..*self }, kind)
    }

    /// A string that names the kind of thing, and its parameters.
    pub fn thing(&mut self) -> Result<Parameters<'a>, Error> {
        let kind = self.string()?.1;
        self.parameters(kind)
    }
}

impl<'a> Parameters<'a> {
    pub fn parse(statement: Statement<'a>, kind: &'a str) -> Result<Self, Error> {
        let (text, mut tokens, mut list) = (statement.text, Tokens(statement.rest), Vec::new());
        while let Some(declaration) = tokens.next() {
            let words: Vec<&str> = declaration.trim_matches('"').split_whitespace().take(3).collect();
            let (&[kind, name], true) = (&words[..], declaration.starts_with('"')) else {
                let mend = "write it like `\"float radius\" [2]`, with brackets around several values";
                return Err(text.error(declaration, "this is not a parameter's type and name", mend));
            };
            if !NUMBERS.contains(&kind) && !OTHERS.contains(&kind) {
                return Err(text.error(kind, "this is not a type", suggest(kind, &[&NUMBERS[..], &OTHERS].concat())));
            }
            let values = match tokens.next() {
                Some(open @ "[") => {
                    let close = tokens.find(|&token| token == "]").expect("a statement's brackets are closed");
                    spanning(text.all, &open[1..], &close[..0])
                }
                Some(value) => value,
                None => return Err(text.error(declaration, "this parameter has no value", "add one after it")),
            };
            list.push(Parameter { text, declaration, kind, name, values, is_used: Cell::new(false) });
        }
        Ok(Self { statement, kind, list })
    }

    pub fn kind(&self) -> &'a str {
        self.kind.trim_matches('"')
    }

    /// Where the kind is given as `"string type"`.
    pub fn take_kind(&mut self) -> Result<(), Error> {
        let kind = self.find("type").and_then(|parameter| Tokens(parameter.values).next());
        self.kind = kind.ok_or_else(|| self.missing("string type"))?;
        Ok(())
    }

    /// Adds `others`, which count where it has none of their name and need not be used.
    pub fn or(mut self, others: &Self) -> Self {
        self.list.extend(others.list.iter().map(|other| Parameter { is_used: Cell::new(true), ..other.clone() }));
        self
    }

    /// Those of a shape in front of those of its `material`, as the parameters of that. The default one is matte.
    pub fn overriding(&self, material: Option<&Self>) -> Self {
        let own = Self { kind: "matte", list: self.unused().cloned().collect(), statement: self.statement };
        material.iter().fold(own, |own, material| Self { kind: material.kind, ..own }.or(material))
    }

    /// That a copy of them takes, and that reading them goes through.
    pub fn bytes(&self) -> usize {
        self.list.iter().map(|parameter| size_of::<Parameter>() + parameter.values.len()).sum()
    }

    pub fn unknown_kind(&self, known: &[&str]) -> Error {
        let problem = format!("this is not a kind of `{}`", self.statement.keyword);
        self.statement.text.error(self.kind, problem, suggest(self.kind(), known))
    }

    pub fn missing(&self, declaration: &str) -> Error {
        self.statement.error(format!("this has no `\"{declaration}\"`"), "add it")
    }

    pub fn check(&self, checked: Result<(), Invalid>) -> Result<(), Error> {
        checked.map_err(|fault| self.invalid(fault))
    }

    pub fn invalid(&self, fault: Invalid) -> Error {
        self.statement.error(format!("its `{}` {}", fault.key, fault.problem), fault.mend)
    }

    pub fn unused(&self) -> impl Iterator<Item = &Parameter<'a>> {
        self.list.iter().filter(|parameter| !parameter.is_used.get())
    }

    /// For what changes only how pbrt itself works.
    pub fn ignore(&self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.find(name));
    }

    pub fn ignore_rest(&self) {
        self.list.iter().for_each(|parameter| parameter.is_used.set(true));
    }

    /// `names` are separated by `|`, for what the versions spell differently.
    pub fn find(&self, names: &str) -> Option<&Parameter<'a>> {
        let found = names.split('|').find_map(|name| self.list.iter().find(|parameter| parameter.name == name));
        found.inspect(|parameter| parameter.is_used.set(true))
    }

    fn numeric(&self, names: &str) -> Result<Option<&Parameter<'a>>, Error> {
        match self.find(names) {
            Some(other) if !other.holds_numbers() => Err(other.error("has the wrong type", "give it numbers")),
            found => Ok(found),
        }
    }

    pub fn array<const N: usize>(&self, names: &str) -> Result<Option<[f32; N]>, Error> {
        self.numeric(names)?.map(Parameter::exactly).transpose()
    }

    pub fn number(&self, names: &str, default: f32) -> Result<f32, Error> {
        Ok(self.array(names)?.map_or(default, |[number]| number))
    }

    /// For one where a huge number, such as 1e30, is the way to say that there is no limit.
    pub fn limit(&self, names: &str) -> Result<Option<f32>, Error> {
        let is_huge = |own: &Parameter| own.values.trim().parse().is_ok_and(|number: f32| number > MAX_MAGNITUDE);
        if self.find(names).is_some_and(is_huge) { Ok(None) } else { Ok(self.array(names)?.map(|[number]| number)) }
    }

    pub fn point(&self, names: &str, default: Vec3) -> Result<Vec3, Error> {
        Ok(self.array(names)?.map_or(default, Vec3::from))
    }

    /// Empty if there is no such parameter.
    pub fn groups<const N: usize, T: From<[f32; N]>>(&self, names: &str) -> Result<Vec<T>, Error> {
        let Some(parameter) = self.numeric(names)? else { return Ok(Vec::new()) };
        Ok(grouped(parameter, &parameter.numbers()?)?.iter().map(|&group| group.into()).collect())
    }

    /// Each is below `count`.
    pub fn indices<const N: usize>(&self, count: usize) -> Result<Vec<[u32; N]>, Error> {
        let Some(parameter) = self.numeric("indices")? else {
            let whole = (count == N).then(|| vec![std::array::from_fn(|index| index as u32)]);
            return whole.ok_or_else(|| self.missing("integer indices"));
        };
        let index = |token| match parameter.text.whole::<u32>(token)? {
            index if (index as usize) < count => Ok(index),
            _ => Err(parameter.text.error(token, format!("there are only {count} vertices"), "count them from 0")),
        };
        Ok(grouped(parameter, &Tokens(parameter.values).map(index).collect::<Result<Vec<_>, _>>()?)?.to_vec())
    }

    pub fn count(&self, names: &str, default: u32) -> Result<u32, Error> {
        let Some(parameter) = self.numeric(names)? else { return Ok(default) };
        let [number] = parameter.exactly()?;
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        is_whole.then_some(number as u32).ok_or_else(|| parameter.error("is not a count", "give a whole number from 0"))
    }

    pub fn string(&self, names: &str) -> Result<Option<String>, Error> {
        self.find(names).map(Parameter::string).transpose()
    }

    /// The first of `choices` is the default.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<&'static str, Error> {
        let Some(parameter) = self.find(name) else { return Ok(choices[0]) };
        let word = parameter.string()?;
        let choice = choices.iter().copied().find(|choice| *choice == word);
        choice.ok_or_else(|| parameter.error(&format!("can't be {}", quoted(&word)), suggest(&word, choices)))
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool, Error> {
        let Some(parameter) = self.find(name) else { return Ok(default) };
        let words: Vec<&str> = Tokens(parameter.values).take(2).map(|word| word.trim_matches('"')).collect();
        match words[..] {
            [word @ ("true" | "false")] => Ok(word == "true"),
            _ => Err(parameter.error("is not a truth value", "write `true` or `false`")),
        }
    }
}

pub fn grouped<'v, const N: usize, T>(parameter: &Parameter, values: &'v [T]) -> Result<&'v [[T; N]], Error> {
    match values.as_chunks() {
        (groups, []) => Ok(groups),
        _ => Err(parameter.error(&format!("has {} numbers", values.len()), format!("give a multiple of {N}"))),
    }
}
