//! Text that is read line by line and word by word, with messages that point at the word.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use glam::DVec3;
use serde_json::Value;
use tsuya_scene::check::MAX_MAGNITUDE;

use crate::Error;
use crate::flaws::spells_nan;
use crate::message::Source;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub path: &'a Path,
    pub all: &'a str,
    /// Of its file, if it is only a part of that.
    pub lines_before: usize,
}

impl<'a> Text<'a> {
    pub fn new(path: &'a Path, all: &'a str) -> Self {
        Self { path, all, lines_before: 0 }
    }

    /// Ended as on Unix, Windows or the old Mac OS.
    pub fn lines(self) -> impl Iterator<Item = &'a str> + Clone {
        self.all
            .split_terminator(if self.all.contains('\n') { '\n' } else { '\r' })
            .map(|line| line.trim_end_matches('\r'))
    }

    /// `part` must be a slice of this text.
    #[cold]
    pub fn error(self, part: &str, problem: impl Display, mend: impl Display) -> Error {
        let start = self.offset(part);
        Source { path: self.path, bytes: self.all.as_bytes() }.error_after(
            self.lines_before,
            start..start + part.len(),
            problem,
            mend,
        )
    }

    pub fn warning(self, part: &str, remark: impl Display) -> String {
        Source { path: self.path, bytes: self.all.as_bytes() }.warning_after(
            self.lines_before,
            self.offset(part),
            remark,
        )
    }

    fn offset(self, part: &str) -> usize {
        part.as_ptr().addr().wrapping_sub(self.all.as_ptr().addr()).min(self.all.len())
    }

    pub fn json<T: serde::de::DeserializeOwned>(self, mend: &str) -> Result<T, Error> {
        let leniently = |error| {
            let mut value = serde_json::from_str(self.all).ok().filter(|_| serde_json::Error::is_data(&error));
            value.iter_mut().for_each(make_whole);
            // Through text again, as `from_value` would compile a second reader for every type.
            value.and_then(|value: Value| serde_json::from_str(&value.to_string()).ok()).ok_or(error)
        };
        serde_json::from_str(self.all).or_else(leniently).map_err(|error| {
            let line = self.all.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(self.all);
            let (at, problem) = (line.floor_char_boundary(error.column().saturating_sub(1)), error.to_string());
            let mend = if error.is_eof() { "the file is cut off: copy or export it again" } else { mend };
            self.error(&line[at..at], problem.rsplit_once(" at line").map_or(&*problem, |(problem, _)| problem), mend)
        })
    }

    #[inline]
    pub fn number(self, word: &str) -> Result<f32, Error> {
        let usable = |number: &f32| number.abs() <= MAX_MAGNITUDE;
        // Fortran writes its exponents with a D.
        let number = word.parse().ok().or_else(|| word.replace(['D', 'd'], "e").parse().ok()).filter(usable);
        number.ok_or_else(|| self.expected(word, "a number", "write it like -1.5, between -1e12 and 1e12"))
    }

    /// In double precision. It may be NaN, or of any size.
    #[inline]
    pub fn real(self, word: &str) -> Result<f64, Error> {
        /// The bits that an `f32` lacks, and their value half way between two.
        const TIE: [u64; 2] = [(1 << 29) - 1, 1 << 28];
        let Ok(real) = word.parse::<f64>() else {
            let other = word.replace(['D', 'd'], "e").parse().ok().or_else(|| spells_nan(word).then_some(f64::NAN));
            return other.ok_or_else(|| self.expected(word, "a number", "write it like -1.5"));
        };
        if real.to_bits() & TIE[0] != TIE[1] {
            return Ok(real);
        }
        // Rounding it once more must give the `f32` that is nearest to the text.
        Ok(if word.parse().is_ok_and(|single: f32| f64::from(single) < real) {
            real.next_down()
        } else {
            real.next_up()
        })
    }

    /// Three of them.
    #[inline]
    pub fn reals(self, words: &mut Words) -> Result<DVec3, Error> {
        Ok(DVec3::new(self.real(words.word())?, self.real(words.word())?, self.real(words.word())?))
    }

    #[inline]
    pub fn whole<T: FromStr>(self, word: &str) -> Result<T, Error> {
        word.parse().map_err(|_| self.expected(word, "a whole number", "write it like 12"))
    }

    #[cold]
    fn expected(self, word: &str, what: &str, mend: &str) -> Error {
        if word.is_empty() {
            return self.error(word, format!("{what} is missing here"), "complete the line; the file may be cut off");
        }
        self.error(word, format!("this is not {what}"), mend)
    }
}

/// In JSON a whole number may be written like 3.0 or 1e2.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(members) => members.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| number == f64::from(number as u32)) {
                *value = (number as u32).into();
            }
        }
    }
}

/// What is left of a line.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    /// Empty at the end of the line.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        let rest = self.0.trim_ascii_start();
        let (word, rest) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len()));
        self.0 = rest;
        word
    }

    pub fn rest(self) -> &'a str {
        self.0.trim_ascii()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        Some(self.word()).filter(|word| !word.is_empty())
    }
}

/// The trimmed text in columns `first` to `last` of a line, counted from 1.
#[inline]
pub fn columns(line: &str, first: usize, last: usize) -> &str {
    line[line.floor_char_boundary(first - 1)..line.floor_char_boundary(last)].trim_ascii()
}
