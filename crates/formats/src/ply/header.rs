//! A PLY file's header: the elements, how many there are of each, and their properties.

use std::cell::Cell;
use std::ops::Range;

use super::words::{Word, Words};
use crate::message::{Source, quoted, suggest};
use crate::model::binary::Scalar;
use crate::{Error, legacy};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

const ENCODINGS: [(&str, Encoding); 3] = [
    ("ascii", Encoding::Ascii),
    ("binary_little_endian", Encoding::LittleEndian),
    ("binary_big_endian", Encoding::BigEndian),
];

const SCALARS: [(&str, Scalar); 18] = [
    ("char", Scalar::I8),
    ("uchar", Scalar::U8),
    ("short", Scalar::I16),
    ("ushort", Scalar::U16),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
    ("int8", Scalar::I8),
    ("uint8", Scalar::U8),
    ("int16", Scalar::I16),
    ("uint16", Scalar::U16),
    ("int32", Scalar::I32),
    ("uint32", Scalar::U32),
    ("int64", Scalar::I64),
    ("uint64", Scalar::U64),
    ("float32", Scalar::F32),
    ("float64", Scalar::F64),
];

pub struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
    /// Whether it has been asked for.
    is_used: Cell<bool>,
}

pub struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    /// Where the count is written.
    pub span: Range<usize>,
    pub properties: Vec<Property>,
}

impl Element {
    fn place(&self, name: &str, is_list: bool) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name && property.length.is_some() == is_list)
    }

    fn used(&self, place: usize) -> usize {
        self.properties[place].is_used.set(true);
        place
    }

    /// The place of the first of `names` that is a single number.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.place(name, false)).map(|place| self.used(place))
    }

    /// The places of all of `names`, if it has them all.
    pub fn find_all<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let places = names.iter().map(|name| self.place(name, false)).collect::<Option<Vec<_>>>()?;
        Some(std::array::from_fn(|index| self.used(places[index])))
    }

    pub fn find_list(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.place(name, true)).map(|place| self.used(place))
    }

    /// The names of the properties that were never asked for, but for those that no picture misses.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let unused = self.properties.iter().filter(|property| !property.is_used.get());
        unused.map(|property| property.name.as_str()).filter(|name| !["nx", "ny", "nz", "flags"].contains(name))
    }
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// What MeshLab's `comment TextureFile` lines name.
    pub textures: Vec<String>,
    /// Where the data starts.
    pub end: usize,
}

pub fn parse(source: Source) -> Result<Header, Error> {
    let mut words = Words::new(source.bytes, if source.bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
    words.skip_blank_lines();
    if !words.next().is_some_and(|word| word.is("ply")) {
        let mend = "a PLY file starts with the line `ply`, and is not compressed or saved as UTF-16";
        return Err(source.error(0..0, "this is not a PLY file", mend));
    }
    let (mut encoding, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
    loop {
        words.end_line();
        words.skip_blank_lines();
        let mut line = Line { source, words: &mut words };
        let keyword = line.word("`end_header`; the file may be cut off")?;
        match keyword.lower_case().as_str() {
            "comment" if line.words.next().is_some_and(|word| word.is("TextureFile")) => {
                let start = words.place();
                let end = words.by_ref().last().map_or(start, |word| word.span().end);
                textures.push(legacy::decode_part(source.bytes[start..end].trim_ascii()).into_owned());
            }
            "comment" | "obj_info" => {}
            "format" => encoding = Some(line.one_of("format", &ENCODINGS)?),
            "element" => elements.push(line.element()?),
            "property" => {
                let orphan =
                    || source.error(keyword.span(), "this property has no element", "put an `element` line above it");
                elements.last_mut().ok_or_else(orphan)?.properties.push(line.property()?);
            }
            "end_header" => {
                let missing =
                    || source.error(keyword.span(), "the header has no format", "add a line like `format ascii 1.0`");
                words.end_line();
                return Ok(Header { encoding: encoding.ok_or_else(missing)?, elements, textures, end: words.place() });
            }
            // Old programs write remarks with no `comment` before them.
            other if is_remark(other) => {}
            other => {
                let mend = suggest(other, &["format", "comment", "element", "property", "end_header"]);
                return Err(source.error(keyword.span(), format!("unknown header line {}", quoted(other)), mend));
            }
        }
    }
}

/// Whether a line that starts with this word is neither data nor a misspelt line that says how to read data.
fn is_remark(word: &str) -> bool {
    let is_like = |keyword: &&str| word.len() < 20 && strsim::osa_distance(word, keyword) <= 2;
    word.parse::<f64>().is_err() && !["element", "property", "end_header"].iter().any(is_like)
}

struct Line<'a, 'b> {
    source: Source<'a>,
    words: &'b mut Words<'a>,
}

impl<'a> Line<'a, '_> {
    fn word(&mut self, expected: &str) -> Result<Word<'a>, Error> {
        let word = self.words.next();
        let place = self.words.place();
        word.ok_or_else(|| self.source.error(place..place, "the header is incomplete", format!("expected {expected}")))
    }

    fn one_of<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, Error> {
        let word = self.word(&format!("a {what}"))?;
        choices.iter().find(|(name, _)| word.is(name)).map(|&(_, choice)| choice).ok_or_else(|| {
            let (text, names) = (word.lower_case(), choices.iter().map(|&(name, _)| name).collect::<Vec<_>>());
            self.source.error(word.span(), format!("unknown {what} {}", quoted(&text)), suggest(&text, &names))
        })
    }

    fn element(&mut self) -> Result<Element, Error> {
        let (name, count) = (self.word("the element's name")?.lower_case(), self.word("how many there are")?);
        let unusable = || self.source.error(count.span(), "this is not a count", "give a whole number, like 100");
        Ok(Element { name, count: count.parse().ok_or_else(unusable)?, span: count.span(), properties: Vec::new() })
    }

    fn property(&mut self) -> Result<Property, Error> {
        let mut length = None;
        if self.words.clone().next().is_some_and(|word| word.is("list")) {
            self.words.next();
            length = Some(self.one_of("type", &SCALARS)?);
        }
        Ok(Property {
            scalar: self.one_of("type", &SCALARS)?,
            name: self.word("the property's name")?.lower_case(),
            length,
            is_used: Cell::new(false),
        })
    }
}
