//! VASP's POSCAR and CONTCAR.

use glam::{DMat3, DVec3};
use tsuya_figure::molecule::{Atom, Element, Name, Periodicity};

use super::super::text::Words;
use super::{Parser, lengths};
use crate::Error;

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let Parser { reading, text, molecule, coordinates, labels, .. } = parser;
    let (text, mut lines) = (*text, text.lines());
    let mut next =
        || lines.next().map_or(&text.all[text.all.len()..], |line| line.split(['!', '#']).next().unwrap_or(line));
    let (title, mut factors) = (text.lines().next().unwrap_or_default(), Words((next(), next()).1));
    let factor = text.real(factors.clone().word())?;
    let mut edge = || text.reals(&mut Words(next()));
    let edges = DMat3::from_cols(edge()?, edge()?, edge()?);
    // A factor below zero is the cell's volume.
    let even = if factor < 0.0 { (-factor / edges.determinant().abs()).cbrt() } else { factor };
    let scale = DMat3::from_diagonal(text.reals(&mut factors).unwrap_or(DVec3::splat(even)));
    let cell = lengths::periodic(scale * edges).ok_or_else(|| reading.error("its lattice vectors span no cell"))?;

    let sixth = next();
    let has_symbols = Words(sixth).word().parse::<usize>().is_err();
    let counts = Vec::from_iter(Words(if has_symbols { next() } else { sixth }));
    if counts.is_empty() {
        return Err(text.error(
            sixth,
            "the numbers of atoms are missing",
            "give the elements, and then a line with how many each has",
        ));
    }
    // Before version 5 they were at most in the title.
    let titled = Vec::from_iter(Words(title).take_while(|word| Element::from_symbol(word).is_some()));
    let symbols = if has_symbols { Vec::from_iter(Words(sixth)) } else { titled };
    if has_symbols && symbols.len() != counts.len() {
        return Err(text.error(
            sixth,
            format!("there are {} elements, and {} numbers of atoms", symbols.len(), counts.len()),
            "give one number for each",
        ));
    }
    let first_letter = |line: &str| line.trim_start().bytes().next().map(|letter| letter.to_ascii_lowercase());
    let mode = Some(next()).filter(|line| first_letter(line) != Some(b's')).unwrap_or_else(&mut next);
    let placement = if matches!(first_letter(mode), Some(b'c' | b'k')) { scale } else { cell.matrix3 };
    for (kind, count) in counts.iter().enumerate() {
        let symbol = symbols.get(kind).filter(|_| symbols.len() >= counts.len());
        let element = match symbol {
            Some(symbol) => labels.element(symbol, true),
            None => labels.named(&(kind + 1).to_string()).unwrap_or(Element::of_type(kind as u32 + 1)),
        };
        if symbol.is_none() && element.type_index().is_some() {
            reading.warn("it names no elements, so its atoms get no bonds; name them, as in --atom-types Si,O");
        }
        for _ in 0..text.whole::<usize>(count)? {
            let mut words = Words(next());
            let position = placement * coordinates.read([(); 3].map(|()| words.word()))?;
            molecule.atoms.push(Atom { name: Name::new(element.symbol()), ..Atom::new(position, element) });
        }
    }
    (molecule.cell, molecule.periodicity) = (Some(cell), Periodicity::Crystal);
    Ok(())
}
