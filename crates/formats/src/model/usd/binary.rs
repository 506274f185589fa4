//! USD's binary "crate" files, `.usdc`: tables of tokens, paths and fields, and values that those point at.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::super::Reading;
use super::super::binary::Scalar;
use super::cursor::{Cursor, DAMAGED};
use super::layer::{Blend, Edits, Item, MAX_DEPTH, Specs, Value, WANTED};
use crate::{Clause, Reason};

pub const MAGIC: &[u8] = b"PXR-USDC";

// A value's word has these flags, its type in the next byte, and in 48 bits where it lies, or else itself.
const ARRAY: u64 = 1 << 63;
const INLINE: u64 = 1 << 62;
const PACKED: u64 = 1 << 61;

struct Crate<'a> {
    file: Cursor<'a>,
    /// After its major version, 0.
    minor: u8,
    tokens: Vec<String>,
    strings: Vec<i64>,
    paths: Vec<String>,
    /// Equal values are stored once.
    values: FxHashMap<u64, Value>,
}

fn entry<T>(list: &[T], index: i64) -> Result<&T, String> {
    list.get(index as usize).ok_or_else(|| DAMAGED.to_owned())
}

/// For each type of numbers: what they are, and how many make one value.
fn layout(kind: u64) -> Option<(Scalar, usize)> {
    use Scalar::{F16, F32, F64, I32, I64, U8, U32, U64};
    Some(match kind as usize {
        kind @ 1..=9 => ([U8, U8, I32, U32, I64, U64, F16, F32, F64][kind - 1], 1),
        kind @ 13..=15 => (F64, (kind - 11).pow(2)),
        kind @ 16..=18 => ([F64, F32, F16][kind - 16], 4),
        kind @ 19..=30 => ([F64, F32, F16, I32][(kind - 19) % 4], (kind - 19) / 4 + 2),
        42 => (I32, 1),
        56 => (F64, 1),
        _ => return None,
    })
}

fn section<'a>(file: Cursor<'a>, name: &str) -> Result<Cursor<'a>, String> {
    let mut table = file.at(file.at(16).word()?);
    for _ in 0..table.word()?.min(64) {
        let (own, start, _) = (table.take(16)?, table.word()?, table.word()?);
        if own.split(|&byte| byte == 0).next() == Some(name.as_bytes()) {
            return Ok(file.at(start));
        }
    }
    Err(DAMAGED.to_owned())
}

/// All its names, those of other files among them.
pub fn tokens(reading: &Reading, bytes: &[u8]) -> Result<Vec<String>, String> {
    let mut own = section(Cursor::new(reading, bytes), "TOKENS")?;
    let (count, size) = (own.word()?, own.word()?);
    let text = own.unpacked(size)?;
    reading.expand(size_of::<String>() * text.len().min(count as usize))?;
    Ok(text
        .split(|&byte| byte == 0)
        .take(count as usize)
        .map(|own| String::from_utf8_lossy(own).into_owned())
        .collect())
}

/// A failure is a clause.
pub fn parse(reading: &Reading, bytes: &[u8]) -> Result<Specs, String> {
    let file = Cursor::new(reading, bytes);
    let [major, minor] = [file.at(8).take(1)?[0], file.at(9).take(1)?[0]];
    if major > 0 || minor < 4 {
        let problem =
            format!("it has version {major}.{minor} of binary USD, and tsuya reads from 0.4 on: export it again");
        return Err(reading.fail(Clause(Reason::Unsupported, problem)));
    }
    let (tokens, mut own) = (tokens(reading, bytes)?, section(file, "STRINGS")?);
    let strings =
        own.word().and_then(|count| own.numbers(Scalar::U32, count))?.into_iter().map(|own| own as i64).collect();
    let mut own = Crate { file, minor, tokens, strings, paths: Vec::new(), values: FxHashMap::default() };
    own.read_paths(section(file, "PATHS")?)?;
    let (mut fields, mut sets, mut table) =
        (section(file, "FIELDS")?, section(file, "FIELDSETS")?, section(file, "SPECS")?);
    let [names] = fields.columns()?;
    let (words, [sets], [paths, firsts, kinds]) =
        (fields.unpacked(8 * names.len() as u64)?, sets.columns()?, table.columns()?);
    let mut specs = Specs::default();
    for ((path, first), kind) in paths.into_iter().zip(firsts).zip(kinds) {
        let path = entry(&own.paths, path)?.clone();
        reading.expand(256 + path.len())?;
        let fields = match (kind, path.rsplit_once('.')) {
            // An attribute or a relationship; a prim, the root or a variant.
            (1 | 8, Some((prim, name))) => {
                specs.entry(prim.to_owned()).or_default().properties.entry(name.to_owned()).or_default()
            }
            (6 | 7 | 10, _) => &mut specs.entry(path).or_default().fields,
            _ => continue,
        };
        for &field in sets.iter().skip(first as usize).take_while(|&&field| field != -1).take(1000) {
            let name = entry(&own.tokens, *entry(&names, field)?)?;
            if let Some(name) = WANTED.into_iter().find(|own| own == name) {
                fields.set(name, own.value(u64::from_le_bytes(*entry(words.as_chunks().0, field)?), 0)?);
            }
        }
    }
    Ok(specs)
}

impl Crate<'_> {
    /// They are a tree, in the order of a walk. A jump above 0 leads to a sibling, -1 and that mean a child, and 0 a sibling next.
    fn read_paths(&mut self, mut section: Cursor) -> Result<(), String> {
        let (count, [places, names, jumps]) = (section.word()? as usize, section.columns()?);
        self.file.reading.expand(count.saturating_mul(size_of::<String>()))?;
        self.paths.resize(count, String::new());
        let (mut waiting, mut steps) = (Vec::from_iter(places.first().map(|_| (0, None, 0))), 0);
        while let Some((at, parent, depth)) = waiting.pop() {
            let (place, name, jump) = (*entry(&places, at)?, *entry(&names, at)?, *entry(&jumps, at)?);
            steps += 1;
            if steps > places.len() || depth > MAX_DEPTH || place as usize >= count {
                return Err(DAMAGED.to_owned());
            } else if let Some(parent) = parent {
                let (parent, token): (&String, _) = (entry(&self.paths, parent)?, entry(&self.tokens, name.abs())?);
                let joint = if name < 0 {
                    "."
                } else if token.starts_with(['{', '[']) {
                    ""
                } else {
                    "/"
                };
                self.file.reading.expand(parent.len() + token.len())?;
                self.paths[place as usize] = format!("{parent}{joint}{token}");
            }
            waiting.extend((jump >= 0).then_some((at + jump.max(1), parent, depth)));
            waiting.extend((jump > 0 || jump == -1).then_some((at + 1, Some(place), depth + 1)));
        }
        Ok(())
    }

    fn copy(&self, text: &str) -> Result<String, String> {
        self.file.reading.expand(size_of::<Item>() + text.len()).map(|()| text.to_owned())
    }

    fn token(&self, index: i64) -> Result<String, String> {
        self.copy(entry(&self.tokens, index)?)
    }

    fn string(&self, index: i64) -> Result<String, String> {
        self.token(*entry(&self.strings, index)?)
    }

    fn path(&self, index: i64) -> Result<String, String> {
        self.copy(entry(&self.paths, index)?)
    }

    fn count(&self, own: &mut Cursor) -> Result<u64, String> {
        own.take(if self.minor < 5 { 4 } else { 0 })?;
        if self.minor < 7 { own.index().map(|count| count as u64) } else { own.word() }
    }

    fn numbers(&self, word: u64, (scalar, width): (Scalar, usize), mut own: Cursor) -> Result<Vec<f64>, String> {
        let (bytes, kind) = (word.to_le_bytes(), word >> 48 & 0xff);
        let inline = |scalar, count: usize| Cursor::new(own.reading, &bytes).numbers(scalar, count as u64);
        if word & INLINE != 0 {
            // A matrix is its diagonal. What doesn't fit in four bytes is narrower there.
            let side = width.isqrt();
            return match (kind, scalar) {
                (13..=15, _) => inline(Scalar::I8, side)
                    .map(|own| (0..width).map(|at| if at % (side + 1) == 0 { own[at / side] } else { 0.0 }).collect()),
                _ if scalar.size() * width <= 4 => inline(scalar, width),
                _ if width > 1 => inline(Scalar::I8, width),
                (_, Scalar::F64) => inline(Scalar::F32, 1),
                (_, Scalar::I64) => inline(Scalar::I32, 1),
                _ => inline(Scalar::U32, 1),
            };
        }
        let count = if word & ARRAY == 0 {
            1
        } else if word << 16 == 0 {
            0
        } else {
            self.count(&mut own)?
        };
        if word & PACKED == 0 || count == 0 {
            return own.numbers(scalar, count.saturating_mul(width as u64));
        }
        // Floats are packed as whole numbers, or as places in a table.
        let is_real = matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64);
        let table = (is_real && own.take(1)? == b"t")
            .then(|| own.index().and_then(|count| own.numbers(scalar, count as u64)))
            .transpose()?;
        let whole = own.integers(count, !is_real && scalar.size() == 8)?.into_iter();
        whole.map(|own| table.as_ref().map_or(Ok(own as f64), |table| entry(table, own).copied())).collect()
    }

    fn item(&self, kind: u64, own: &mut Cursor) -> Result<Item, String> {
        let (first, mut item) = (own.index()?, Item::of(String::new()));
        item.path = match kind {
            32 => self.token(first)?,
            33 => self.string(first)?,
            34 => self.path(first)?,
            _ => (item.asset = self.string(first)?, self.path(own.index()?)?).1,
        };
        if kind == 35 || (kind > 35 && self.minor >= 8) {
            item.timing.copy_from_slice(&own.numbers(Scalar::F64, 2)?);
        }
        // A reference has a dictionary: keys, and the words of their values.
        for _ in 0..if kind == 35 { own.word()? } else { 0 } {
            own.index().and_then(|_| own.jump()).and_then(|()| own.word())?;
        }
        Ok(item)
    }

    fn edits(&self, kind: u64, mut own: Cursor) -> Result<Edits, String> {
        let flags = own.take(1)?[0];
        let mut list = |bit: u8| {
            (0..if flags >> bit & 1 == 0 { 0 } else { own.word()? })
                .map(|_| self.item(kind, &mut own))
                .collect::<Result<Vec<_>, _>>()
        };
        let (explicit, added, prepended, appended, deleted) = (list(1)?, list(2)?, list(5)?, list(6)?, list(3)?);
        Ok(Edits {
            explicit: (flags & 1 != 0).then_some(explicit),
            prepended,
            appended: [added, appended].concat(),
            deleted,
        })
    }

    fn value(&mut self, word: u64, depth: u32) -> Result<Value, String> {
        if let Some(known) = self.values.get(&word) {
            return Ok(known.clone());
        }
        let (kind, place, is_array) = (word >> 48 & 0xff, word << 16 >> 16, word & ARRAY != 0);
        let mut own = self.file.at(place);
        let text = |index: i64| {
            if kind == 11 || kind == 41 || (kind == 12 && !is_array) { self.token(index) } else { self.string(index) }
        };
        let value = match (kind, layout(kind)) {
            (_, Some(layout)) => {
                let is_real = matches!(layout.0, Scalar::F16 | Scalar::F32 | Scalar::F64);
                let blend = if (16..=18).contains(&kind) {
                    Blend::Quaternions
                } else if is_real {
                    Blend::Linear
                } else {
                    Blend::Held
                };
                Value::Numbers(self.numbers(word, layout, own)?.into(), blend)
            }
            (10..=12, _) if !is_array => {
                Value::word(text(if word & INLINE != 0 { place as i64 } else { own.index()? })?)
            }
            (10..=12 | 41 | 45 | 50, _) => {
                let count = if place == 0 {
                    0
                } else if is_array {
                    self.count(&mut own)?
                } else {
                    own.word()?.saturating_mul(1 + u64::from(kind == 45))
                };
                Value::Words((0..count).map(|_| text(own.index()?)).collect::<Result<_, _>>()?)
            }
            (48 | 49, _) => Value::Numbers(
                own.word().and_then(|count| own.numbers(Scalar::F64, count.saturating_mul(kind - 47)))?.into(),
                Blend::Held,
            ),
            (37, _) => {
                // A list of edits to whole numbers. All count but the last two kinds, which delete and reorder.
                let (flags, mut all) = (own.take(1)?[0], Vec::new());
                for _ in [1, 2, 5, 6].into_iter().filter(|bit| flags >> bit & 1 == 1) {
                    all.extend(own.word().and_then(|count| own.numbers(Scalar::I64, count))?);
                }
                Value::Numbers(all.into(), Blend::Held)
            }
            (32..=35 | 55, _) => Value::Edits(Arc::new(self.edits(kind, own)?)),
            (47, _) => {
                Value::Edits(Arc::new(Edits { explicit: Some(vec![self.item(kind, &mut own)?]), ..Edits::default() }))
            }
            (46, _) if depth == 0 => {
                let times = own.jump().and_then(|()| own.word()).and_then(|word| self.value(word, 1))?;
                own.jump().and_then(|()| own.word())?;
                self.file.reading.expand(32 * times.numbers().len())?;
                let sample = |&time: &f64| Ok((time, self.value(own.word()?, 1)?));
                Value::Samples(times.numbers().iter().map(sample).collect::<Result<_, String>>()?)
            }
            _ => Value::None,
        };
        self.values.insert(word, value.clone());
        Ok(value)
    }
}
