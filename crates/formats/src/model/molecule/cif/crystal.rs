//! A crystal's CIF: the sites of its asymmetric unit, and its symmetry.

use glam::DAffine3;
use tsuya_figure::molecule::symmetry::{self, MAX_OPERATIONS};
use tsuya_figure::molecule::{Atom, Element, Name, Periodicity};

use super::super::{Parser, value};
use super::{Block, bare, cell};
use crate::message::quoted;
use crate::{Error, Reason};

fn operations(Parser { reading, text, .. }: &Parser, block: &Block, cell: DAffine3) -> Result<Vec<DAffine3>, Error> {
    let listed = block.rows("", ["space_group_symop_operation_xyz|symmetry_equiv_pos_as_xyz"]).take(MAX_OPERATIONS + 1);
    let operation = |[word]: [&str; 1]| {
        symmetry::operation(word)
            .ok_or_else(|| text.error(word, "this is no symmetry operation", "write it like '-x, y+1/2, -z'"))
    };
    let listed: Vec<_> = listed.map(operation).collect::<Result<_, _>>()?;
    if listed.len() > MAX_OPERATIONS {
        return Err(
            reading.error(format!("it lists more than {MAX_OPERATIONS} symmetry operations, which no space group has"))
        );
    } else if !listed.is_empty() {
        return Ok(listed);
    }
    let hall = block.item("", "space_group_name_hall|symmetry_space_group_name_hall");
    let symbol = block.item("", "space_group_name_h-m_alt|symmetry_space_group_name_h-m");
    // A number leaves the setting open, so it never stands in for a symbol.
    let name = if symbol.is_empty() && hall.is_empty() {
        block.item("", "space_group_it_number|symmetry_int_tables_number")
    } else {
        symbol
    };
    if name.is_empty() && hall.is_empty() {
        reading.warn("it names no space group, so its cell holds only the atoms that it lists");
        return Ok(Vec::new());
    }
    let found = symmetry::group(hall, true, cell.matrix3).or_else(|| symmetry::group(name, false, cell.matrix3));
    let (word, mend) = (
        if name.is_empty() { hall } else { name },
        "write it like 'P 21/c', or list its operations in `_space_group_symop_operation_xyz`",
    );
    let unknown =
        || text.error(word, format!("{} is not a known space group", quoted(word)), mend).because(Reason::Unsupported);
    let (operations, is_guess) = found.ok_or_else(unknown)?;
    if is_guess {
        reading.warn(format!(
            "{} has two choices of origin, and the second is taken; end it in `:1` for the first",
            quoted(name)
        ));
    }
    Ok(operations)
}

pub fn parse<'a>(parser: &mut Parser<'a>, block: &Block<'a>) -> Result<(), Error> {
    let cell = cell(block).ok_or_else(|| {
        parser.reading.error("it has fractional coordinates, but no cell: give `_cell_length_a` and the rest")
    })?;
    let (symmetry, text) = (operations(parser, block, cell)?, parser.text);
    let Parser { molecule, coordinates, labels, .. } = parser;
    (molecule.cell, molecule.symmetry, molecule.periodicity) = (Some(cell), symmetry, Periodicity::Crystal);
    let slots = ["occupancy", "uiso"].map(|name| molecule.columns.offer(name));
    let columns = [
        "fract_x",
        "fract_y",
        "fract_z",
        "label",
        "type_symbol",
        "disorder_group",
        "calc_flag",
        "occupancy",
        "u_iso_or_equiv",
    ];
    for [x, y, z, label, symbol, group, _, values @ ..] in
        block.rows("atom_site_", columns).filter(|row| row[6] != "dum")
    {
        let fault = |_, word: &str| text.error(word, "this is not a coordinate", "write it like 0.25");
        let position = cell.transform_point3(coordinates.read_with([x, y, z].map(bare), |_| true, fault));
        // A label starts with its element, as in `Ca1` and `OW2`, and minerals call water `Wat`.
        let word = if symbol.is_empty() { label } else { symbol };
        let start = |length: usize| Element::from_symbol(word.get(..length)?);
        let known = labels.named(label).or(labels.named(word)).or(word.starts_with("Wat").then_some(Element::OXYGEN));
        let element = known.or_else(|| start(2)).or_else(|| start(1)).unwrap_or_else(|| labels.element(word, true));
        let alternative = group.bytes().last().filter(|&letter| letter != b'0').unwrap_or(0);
        molecule.atoms.push(Atom { name: Name::new(label), alternative, ..Atom::new(position, element) });
        slots.into_iter().zip(values).for_each(|(slot, word)| molecule.columns.push(slot, || value(bare(word))));
    }
    Ok(())
}
