//! A PLY file's data, row by row, in any of the three encodings.

use std::fmt::Display;
use std::ops::Range;

use super::header::{Element, Encoding, Header};
use super::words::Words;
use crate::Error;
use crate::flaws::spells_nan;
use crate::message::Source;
use crate::model::binary::{Binary, Scalar};

/// The values of one vertex, face or other element.
#[derive(Default)]
pub struct Row {
    values: Vec<f64>,
    /// Where each property starts in `values`, and where the last ends.
    starts: Vec<usize>,
}

impl Row {
    pub fn number(&self, property: usize) -> f64 {
        self.values[self.starts[property]]
    }

    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }
}

/// What is wrong with a row: the property, a problem that goes on from its name, and the mend.
pub struct Fault(pub usize, pub String, pub &'static str);

pub struct Body<'a> {
    source: Source<'a>,
    encoding: Encoding,
    words: Words<'a>,
}

const CUT_OFF: &str = "the file is cut off, or its header is wrong: copy or export it again";

impl<'a> Body<'a> {
    /// Refuses a header that claims more than the file can hold, so that its counts are safe to allocate.
    pub fn new(source: Source<'a>, header: &Header) -> Result<Self, Error> {
        let ascii = header.encoding == Encoding::Ascii;
        // In text, a value takes a digit and a space at least, but the very last needs no space.
        let mut room = source.bytes.len() - header.end + usize::from(ascii);
        for element in &header.elements {
            let sizes = element.properties.iter().map(|property| property.length.unwrap_or(property.scalar).size());
            let row_size = if ascii { 2 * sizes.len() } else { sizes.sum() };
            room = room.checked_sub(row_size.saturating_mul(element.count)).ok_or_else(|| {
                let (name, most) = (&element.name, room / row_size);
                let problem =
                    format!("the header claims {} of `{name}`, but the file holds at most {most}", element.count);
                source.error(element.span.clone(), problem, CUT_OFF)
            })?;
        }
        Ok(Self { source, encoding: header.encoding, words: Words::new(source.bytes, header.end) })
    }

    /// Passes each row of the next element to `take`.
    pub fn read(&mut self, element: &Element, take: &mut impl FnMut(&Row) -> Result<(), Fault>) -> Result<(), Error> {
        let mut row = Row::default();
        for index in 0..if element.properties.is_empty() { 0 } else { element.count } {
            if self.encoding == Encoding::Ascii {
                self.words.skip_blank_lines();
            }
            let start = self.words.clone();
            self.read_row(element, index, &mut row)?;
            take(&row).map_err(|Fault(property, problem, mend)| {
                let lengths =
                    element.properties[..=property].iter().filter(|property| property.length.is_some()).count();
                let span = start.clone().nth(row.starts[property] + lengths).map_or(0..0, |word| word.span());
                let (name, kind) = (&element.properties[property].name, &element.name);
                self.error(span, format!("`{name}` of {kind} {} {problem}", index + 1), mend)
            })?;
        }
        Ok(())
    }

    /// Data that the header doesn't mention means that its counts or properties are wrong.
    pub fn finish(mut self) -> Result<(), Error> {
        self.words.skip_blank_lines();
        let mend = "mend the header's counts and properties, or export the file again";
        self.words
            .next()
            .map_or(Ok(()), |word| Err(self.error(word.span(), "there is more data than the header lists", mend)))
    }

    fn read_row(&mut self, element: &Element, index: usize, row: &mut Row) -> Result<(), Error> {
        row.values.clear();
        row.starts.clear();
        for property in &element.properties {
            row.starts.push(row.values.len());
            let start = self.words.place();
            let length = property.length.map_or(Ok(1.0), |length| self.value(length, element, index))?;
            if length < 0.0 || length != f64::from(length as u32) {
                let problem = format!("a list in {} {} has the length {length}", element.name, index + 1);
                return Err(self.error(start..self.words.place(), problem, CUT_OFF));
            }
            for _ in 0..length as u32 {
                row.values.push(self.value(property.scalar, element, index)?);
            }
        }
        row.starts.push(row.values.len());
        if self.encoding == Encoding::Ascii
            && let Some(extra) = self.words.next()
        {
            let mend = "give each value a `property` line in the header, or remove it";
            return Err(self.error(extra.span(), "this line has more values than the header lists", mend));
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, scalar: Scalar, element: &Element, index: usize) -> Result<f64, Error> {
        let place = self.words.place();
        if self.encoding != Encoding::Ascii {
            let bytes =
                self.source.bytes.get(place..place + scalar.size()).ok_or_else(|| self.ended(element, index))?;
            self.words = Words::new(self.source.bytes, place + scalar.size());
            return Ok(decode(bytes, scalar, self.encoding));
        }
        let word = self.words.next().ok_or_else(|| self.ended(element, index))?;
        word.parse().or_else(|| spells_nan(&word.lower_case()).then_some(f64::NAN)).ok_or_else(|| {
            self.error(word.span(), "this is not a number", "write numbers like -1.5, with spaces between")
        })
    }

    #[cold]
    fn ended(&self, element: &Element, index: usize) -> Error {
        let place = self.words.place();
        if self.encoding == Encoding::Ascii && !self.source.bytes[place..].trim_ascii().is_empty() {
            return self.error(
                place..place,
                "this line has fewer values than the header lists",
                "give one for each property",
            );
        }
        let problem = format!("the header claims {} of `{}`, but the file holds {index}", element.count, element.name);
        self.source.error(element.span.clone(), problem, CUT_OFF)
    }

    fn error(&self, span: Range<usize>, problem: impl Display, mend: &str) -> Error {
        match self.encoding {
            Encoding::Ascii => self.source.error(span, problem, mend),
            _ => Error::in_file(self.source.path, format!("can't be used: {problem}; {mend}")),
        }
    }
}

#[inline]
fn decode(bytes: &[u8], scalar: Scalar, encoding: Encoding) -> f64 {
    Binary { bytes, is_big_endian: encoding == Encoding::BigEndian }.number(scalar, 0)
}
