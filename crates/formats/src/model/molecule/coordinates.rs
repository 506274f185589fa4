//! Atoms' coordinates. One that is no number costs its atom, unless the whole file is at fault.

use glam::DVec3;
use tsuya_scene::check::MAX_MAGNITUDE;

use super::super::text::Text;
use super::Reading;
use crate::Error;
use crate::flaws::spells_nan;
use crate::message::quoted;

pub struct Coordinates<'a> {
    text: Text<'a>,
    good: usize,
    /// Atoms with a coordinate that a program gave up on, and with one that is some other text.
    lost: usize,
    garbled: usize,
    /// The first of either, and what is wrong if they are too many.
    first: Option<(&'a str, Error)>,
}

/// Fortran writes its exponents with a D, and Mathematica with `*^`.
pub fn number(word: &str) -> Option<f64> {
    let number: f64 = word.parse().or_else(|_| word.replace(['D', 'd'], "e").replace("*^", "e").parse()).ok()?;
    (number.abs() <= MAX_MAGNITUDE.into()).then_some(number)
}

/// An unknown value of a CIF file is empty.
fn is_lost(word: &str) -> bool {
    word.is_empty() || spells_nan(word) || word.parse().is_ok_and(|number: f64| number.abs() > MAX_MAGNITUDE.into())
}

impl<'a> Coordinates<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, good: 0, lost: 0, garbled: 0, first: None }
    }

    /// NaN if one of them is no number. An empty word means that the line is cut off.
    pub fn read(&mut self, words: [&'a str; 3]) -> Result<DVec3, Error> {
        let text = self.text;
        words.iter().filter(|word| word.is_empty()).try_for_each(|word| text.number(word).map(drop))?;
        Ok(self.read_with(
            words,
            |_| true,
            |_, word| text.error(word, "this is not a coordinate", "write it like -1.5"),
        ))
    }

    /// A number must also `fit`. `fault` gives the error about an axis and its word.
    pub fn read_with(
        &mut self,
        words: [&'a str; 3],
        fits: impl Fn(&str) -> bool,
        fault: impl FnOnce(usize, &str) -> Error,
    ) -> DVec3 {
        let numbers = words.map(|word| number(word).filter(|_| fits(word)));
        let Some(axis) = numbers.iter().position(Option::is_none) else {
            self.good += 1;
            return numbers.map(Option::unwrap_or_default).into();
        };
        *(if is_lost(words[axis]) { &mut self.lost } else { &mut self.garbled }) += 1;
        self.first.get_or_insert_with(|| (words[axis], fault(axis, words[axis])));
        DVec3::NAN
    }

    pub fn finish(self, reading: &Reading) -> Result<(), Error> {
        let Some((word, error)) = self.first else { return Ok(()) };
        if self.garbled >= self.good {
            return Err(error);
        }
        let (count, what) = (self.lost + self.garbled, if word.is_empty() { "this".to_owned() } else { quoted(word) });
        reading.warn_at(self.text, word, format!("{what} is not a coordinate; atoms left out for that: {count}"));
        Ok(())
    }
}
