//! The Protein Data Bank's older format, whose fields are fixed columns that may touch.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::super::text::{Text, columns};
use super::elements::Element;
use super::{ASSEMBLY_WARNING, Atom, Bond, Molecule, Reading, Site, Structure};
use crate::Error;

const CHARMM_IONS: [(&str, &str); 8] = [
    ("LIT", "Li"),
    ("SOD", "Na"),
    ("POT", "K"),
    ("RUB", "Rb"),
    ("CES", "Cs"),
    ("CAL", "Ca"),
    ("BAR", "Ba"),
    ("CLA", "Cl"),
];

fn is_record(line: &str, name: &str) -> bool {
    line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
}

fn is_atom(line: &str) -> bool {
    is_record(line, "ATOM") || is_record(line, "HETATM")
}

pub fn parse(reading: &Reading, text: Text) -> Result<Molecule, Error> {
    let wanted = reading.options.frame.map_or(1, |frame| frame as usize);
    let (mut structure, mut serials, mut connections) = (Structure::default(), FxHashMap::default(), Vec::new());
    let (mut model, mut ended) = (0, true);
    for line in text.lines() {
        if is_atom(line) {
            model += usize::from(std::mem::take(&mut ended));
            if model == wanted {
                serials.extend(serial(columns(line, 7, 11)).map(|serial| (serial, structure.sites.len())));
                structure.sites.push(site(reading, text, line)?);
            }
        } else if is_record(line, "END") || is_record(line, "MODEL") {
            // Trajectories may end each frame with a plain `END`.
            ended = true;
        } else if is_record(line, "CONECT") {
            connections.push(line);
        } else if is_record(line, "REMARK 350   BIOMT1") && columns(line, 20, 23) != "1" {
            reading.warn(ASSEMBLY_WARNING);
        } else if line.starts_with([' ', '\t']) && is_atom(line.trim_start()) {
            return Err(text.error(
                line,
                "this atom's line is indented",
                "PDB has fixed columns: start the line with ATOM or HETATM",
            ));
        }
    }
    reading.frame(model.max(1), "model")?;
    let (mut molecule, indices) = structure.finish(reading);
    for line in connections {
        let atom = |first: usize| indices[*serials.get(&serial(columns(line, first, first + 4))?)?];
        let Some(one) = atom(7) else { continue };
        // In a polymer these records give only the unusual bonds.
        molecule.atoms[one as usize].bonded = molecule.atoms[one as usize].chain.is_none();
        molecule.bonds.extend(
            [12, 17, 22, 27]
                .into_iter()
                .filter_map(atom)
                .filter(|&other| other != one)
                .map(|other| Bond::new(one, other, 1)),
        );
    }
    Ok(molecule)
}

/// Decimal, and past 99999 hybrid-36: base 36 from `A0000`, and then again in lower case.
fn serial(field: &str) -> Option<u32> {
    const BLOCK: u32 = 36_u32.pow(4);
    match field.bytes().next()? {
        b'A'..=b'Z' if field.len() == 5 => Some(u32::from_str_radix(field, 36).ok()? - 10 * BLOCK + 100_000),
        b'a'..=b'z' if field.len() == 5 => Some(u32::from_str_radix(field, 36).ok()? + 16 * BLOCK + 100_000),
        _ => field.parse().ok(),
    }
}

fn site<'a>(reading: &Reading, text: Text, line: &'a str) -> Result<Site<'a>, Error> {
    let coordinate = |first: usize| {
        let field = columns(line, first, first + 7);
        let aligned = line.len() >= first + 7 && !line.contains('\t') && field.contains('.');
        let misplaced = || {
            text.error(
                field,
                format!("columns {first} to {} hold no coordinate", first + 7),
                "PDB has fixed columns: x, y and z take eight each, from column 31",
            )
        };
        text.number(field).ok().filter(|_| aligned).ok_or_else(misplaced)
    };
    let (position, residue) = (Vec3::new(coordinate(31)?, coordinate(39)?, coordinate(47)?), columns(line, 18, 21));
    let is_polymer = is_record(line, "ATOM");
    let element =
        Element::from_symbol(columns(line, 77, 78)).unwrap_or_else(|| element_of_name(reading, line, is_polymer));
    // Simulation programs tell chains apart by their segment's name.
    let chain =
        [columns(line, 22, 22), columns(line, 73, 76)].into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    Ok(Site {
        atom: Atom::new(position, element),
        is_polymer,
        residue,
        place: [chain, columns(line, 23, 27)],
        alternative: columns(line, 17, 17),
    })
}

/// A symbol ends in column 14, so ` CA ` is a carbon and `CA  ` is calcium. A name of four letters starts in column 13
/// whatever its element, as do all names from some programs; in a polymer those have symbols of one letter.
fn element_of_name(reading: &Reading, line: &str, is_polymer: bool) -> Element {
    let (name, symbol) = (columns(line, 13, 16), columns(line, 13, 14));
    let is_ion = name == columns(line, 18, 21);
    let is_long_hydrogen = name.len() == 4 && name.starts_with('H');
    let ion = CHARMM_IONS
        .iter()
        .find(|(own, _)| *own == name)
        .map_or(name.trim_end_matches(['+', '-', '2', '3']), |ion| ion.1);
    let two_letters =
        Element::from_symbol(if is_ion { ion } else { symbol }).filter(|_| is_ion || !(is_polymer || is_long_hydrogen));
    let first_letter = name.matches(|letter: char| letter.is_ascii_alphabetic()).next();
    two_letters.unwrap_or_else(|| Element::from_label(reading, first_letter.unwrap_or(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serials_go_on_past_five_digits() {
        let expected = [Some(99_999), Some(100_000), Some(43_770_015), Some(43_770_016), None];
        assert_eq!(["99999", "A0000", "ZZZZZ", "a0000", "*****"].map(serial), expected);
    }
}
