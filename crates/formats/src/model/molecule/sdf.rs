//! MOL files of both versions, and SD files, which are several of them.

use rustc_hash::FxHashMap;

use tsuya_figure::molecule::{Atom, Bond, Molecule};

use super::super::text::{Text, Words, columns};
use super::{Dimensions, Parser};
use crate::Error;

const CUT_OFF: &str = "the file is cut off, or the counts are wrong";

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (text, record) =
        (parser.text, Vec::from_iter(parser.text.lines().take_while(|line| line.trim_ascii() != "$$$$")));
    if record.iter().all(|line| line.trim().is_empty()) {
        return Ok(());
    }
    // The counts are on the fourth line, but a blank title is easily lost.
    let start = record
        .iter()
        .take(8)
        .position(|line| ["V2000", "V3000"].contains(&Words(line).last().unwrap_or_default().to_uppercase().as_str()))
        .unwrap_or(3);
    let counts =
        record.get(start).ok_or_else(|| text.error(record[0], "this record has no line of counts", CUT_OFF))?;
    let mut molecule = if counts.to_uppercase().contains("V3000") {
        third(parser, &record[start..])?
    } else {
        second(parser, counts, &record[start + 1..])?
    };
    let bonded = !molecule.bonds.is_empty();
    molecule.atoms.iter_mut().for_each(|atom| atom.bonded = bonded);
    (parser.molecule.atoms, parser.molecule.bonds) = (molecule.atoms, molecule.bonds);
    parser.dimensions = match start.checked_sub(2).map(|line| record[line]).unwrap_or_default() {
        line if columns(line, 21, 22) == "2D" || line.trim_end().ends_with("2D") => Dimensions::Two,
        line if columns(line, 21, 22) == "3D" || line.trim_end().ends_with("3D") => Dimensions::Three,
        _ => Dimensions::Unknown,
    };
    Ok(())
}

/// The bonds of a query are drawn single.
fn order(text: Text, word: &str) -> Result<u8, Error> {
    text.whole(word).map(|order: u8| if order <= Bond::AROMATIC { order } else { 1 })
}

/// Fixed columns, which touch from 100 atoms up.
fn second<'a>(parser: &mut Parser<'a>, counts: &str, lines: &[&'a str]) -> Result<Molecule, Error> {
    let text = parser.text;
    let (atoms, bonds): (usize, usize) = (text.whole(columns(counts, 1, 3))?, text.whole(columns(counts, 4, 6))?);
    if lines.len() < atoms + bonds {
        return Err(text.error(
            counts,
            format!("this claims {atoms} atoms and {bonds} bonds, but {} lines follow", lines.len()),
            CUT_OFF,
        ));
    }
    let atom = |line: &&'a str| {
        let position = parser.coordinates.read([1, 11, 21].map(|first| columns(line, first, first + 9)))?;
        Ok(Atom::new(position, parser.labels.element(columns(line, 32, 34), true)))
    };
    let end = |field: &str| match text.whole::<u32>(field)? {
        number if (1..=atoms as u32).contains(&number) => Ok(number - 1),
        _ => Err(text.error(field, format!("there is no such atom among the {atoms}"), "count atoms from 1")),
    };
    let bond = |line: &&str| {
        Ok(Bond::new(end(columns(line, 1, 3))?, end(columns(line, 4, 6))?, order(text, columns(line, 7, 9))?))
    };
    let (atoms, bonds) = (lines[..atoms].iter().map(atom), lines[atoms..][..bonds].iter().map(bond));
    Ok(Molecule {
        atoms: atoms.collect::<Result<_, Error>>()?,
        bonds: bonds.collect::<Result<_, Error>>()?,
        ..Molecule::default()
    })
}

fn third<'a>(parser: &mut Parser<'a>, lines: &[&'a str]) -> Result<Molecule, Error> {
    let text = parser.text;
    let (mut molecule, mut numbers, mut block, mut continued) =
        (Molecule::default(), FxHashMap::default(), None, false);
    for line in lines {
        let mut words = Words(line);
        // What runs over into the next line is only ever properties.
        if std::mem::replace(&mut continued, line.trim_end().ends_with('-')) || words.nth(1) != Some("V30") {
            continue;
        }
        match (words.word(), block) {
            ("BEGIN", _) => block = Some(words.word()),
            ("END", _) if words.word() == "CTAB" => return Ok(molecule),
            ("END", _) => block = None,
            (number, Some("ATOM")) => {
                let element = parser.labels.element(words.word(), true);
                numbers.insert(number, molecule.atoms.len() as u32);
                molecule.atoms.push(Atom::new(parser.coordinates.read([(); 3].map(|()| words.word()))?, element));
            }
            (_, Some("BOND")) => {
                let order = order(text, words.word())?;
                let end = |word: &str| {
                    numbers
                        .get(word)
                        .copied()
                        .ok_or_else(|| text.error(word, "there is no such atom", "give the number of one above"))
                };
                molecule.bonds.push(Bond::new(end(words.word())?, end(words.word())?, order));
            }
            _ => {}
        }
    }
    Err(text.error(lines[0], "this table has no `END CTAB`", CUT_OFF))
}
