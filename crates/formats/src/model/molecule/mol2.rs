//! A molecule of Tripos's MOL2.

use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Atom, Bond, Element, Residue};

use super::super::text::Words;
use super::{Parser, value};
use crate::Error;

/// Of a type like `C.ar`. A force field's types are in lower case, and start with their element: `ca` is a carbon.
fn element(kind: &str) -> Option<Element> {
    let symbol = kind.split('.').next().unwrap_or(kind);
    let is_tripos = kind.contains('.')
        || (symbol.starts_with(char::is_uppercase) && symbol.chars().skip(1).all(char::is_lowercase));
    match symbol {
        _ if is_tripos => Element::from_symbol(symbol),
        "cl" | "br" => Element::from_symbol(symbol),
        _ if symbol.starts_with(char::is_lowercase) => Element::from_symbol(symbol.get(..1)?),
        _ => None,
    }
}

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (text, slot) = (parser.text, parser.molecule.columns.offer("charge"));
    let (mut section, mut place, mut counts, mut numbers) = ("", 0, None, FxHashMap::default());
    for line in text.lines().map(str::trim_ascii).filter(|line| !line.starts_with('#')) {
        let mut words = Words(line);
        place += 1;
        match (line.strip_prefix("@<TRIPOS>"), section) {
            (Some(next), _) => (section, place) = (next, 0),
            (_, "MOLECULE") if place == 2 => counts = Some(line),
            _ if line.is_empty() => {}
            (_, "ATOM") => {
                let (id, name) = (words.word(), words.word());
                let (position, kind) = (parser.coordinates.read([(); 3].map(|()| words.word()))?, words.word());
                let (serial, group) = (words.word(), words.word());
                // Its residue is called like `ALA12`.
                let residue = Some(group.trim_end_matches(|letter: char| letter.is_ascii_digit()))
                    .filter(|own| own.len() >= 3)
                    .unwrap_or(group);
                let number = group[residue.len()..].parse().or(serial.parse()).unwrap_or(1);
                numbers.insert(id, parser.molecule.atoms.len() as u32);
                parser.molecule.columns.push(slot, || value(words.word()));
                parser.push_named(
                    Atom::new(position, Element(0)),
                    Residue { number, ..Residue::default() },
                    [name, residue],
                    element(kind),
                    false,
                );
            }
            (_, "BOND") => {
                let end = |word: &str| {
                    numbers
                        .get(word)
                        .copied()
                        .ok_or_else(|| text.error(word, "there is no such atom", "give the number of one above"))
                };
                let (_, one, other) = (words.word(), end(words.word())?, end(words.word())?);
                let order = match words.word() {
                    "ar" => Bond::AROMATIC,
                    kind => kind.parse().unwrap_or(1).clamp(1, 3),
                };
                parser.molecule.bonds.push(Bond::new(one, other, order));
            }
            _ => {}
        }
    }
    let (molecule, counts) = (
        &mut parser.molecule,
        counts.ok_or_else(|| parser.reading.error("it has no `@<TRIPOS>MOLECULE` with its counts"))?,
    );
    for (word, (found, what)) in Words(counts).zip([(molecule.atoms.len(), "atoms"), (molecule.bonds.len(), "bonds")]) {
        if text.whole::<usize>(word)? > found {
            return Err(text.error(
                word,
                format!("this claims {word} {what}, but {found} follow"),
                "the file is cut off, or the counts are wrong",
            ));
        }
    }
    let bonded = !molecule.bonds.is_empty();
    molecule.atoms.iter_mut().for_each(|atom| atom.bonded = bonded);
    Ok(())
}
