//! The Protein Data Bank's older format, whose fields are fixed columns that may touch.

use rustc_hash::FxHashMap;

use super::super::extension;
use super::super::text::columns;
use super::elements::Element;
use super::structure::{self, ASSEMBLY_WARNING, Site};
use super::{Atom, Bond, Molecule, Parser, lengths};
use crate::Error;

fn is_record(line: &str, name: &str) -> bool {
    line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
}

fn is_atom(line: &str) -> bool {
    is_record(line, "ATOM") || is_record(line, "HETATM")
}

/// The archive names the files of an entry's assemblies `.pdb1`, `.pdb2` and so on. Their models are its copies.
pub fn is_assembly(extension: &str) -> bool {
    extension.strip_prefix("pdb").is_some_and(|number| number.parse::<u16>().is_ok())
}

/// Whether it is the first row of an operation that makes a copy which the file lacks.
fn makes_copy(line: &str) -> bool {
    (is_record(line, "REMARK 350   BIOMT1") && columns(line, 20, 23) != "1")
        || (is_record(line, "MTRIX1") && columns(line, 8, 10) != "1" && columns(line, 60, 60).is_empty())
}

pub fn parse(parser: &mut Parser) -> Result<Molecule, Error> {
    let (reading, text) = (parser.reading, parser.text);
    let is_assembly = is_assembly(&extension(reading.path).0);
    // The models of an NMR entry are alternatives, whatever its file is called.
    let is_ensemble = || text.lines().any(|line| is_record(line, "EXPDTA") && line.contains("NMR"));
    let draws_all = is_assembly && reading.options.frame.is_none() && !is_ensemble();
    let wanted = reading.options.frame.map_or(1, |frame| frame as usize);
    let (mut sites, mut serials, mut connections) = (Vec::new(), FxHashMap::default(), Vec::new());
    let (mut model, mut ended, mut cell) = (0, true, None);
    for line in text.lines() {
        if is_atom(line) {
            model += usize::from(std::mem::take(&mut ended));
            if draws_all || model == wanted {
                serials.extend(serial(columns(line, 7, 11)).map(|serial| ((model, serial), sites.len())));
                sites.push(site(parser, line, model)?);
            }
        } else if is_record(line, "END") || is_record(line, "MODEL") {
            // Trajectories may end each frame with a plain `END`.
            ended = true;
        } else if is_record(line, "CONECT") {
            connections.push((model, line));
        } else if is_record(line, "CRYST1") && sites.is_empty() {
            let fields = [(7, 15), (16, 24), (25, 33), (34, 40), (41, 47), (48, 54)];
            cell = lengths::cell(fields.map(|(first, last)| columns(line, first, last)));
        } else if makes_copy(line) && !is_assembly {
            reading.warn(ASSEMBLY_WARNING);
        } else if line.starts_with([' ', '\t']) && is_atom(line.trim_start()) {
            return Err(text.error(
                line,
                "this atom's line is indented",
                "PDB has fixed columns: start the line with ATOM or HETATM",
            ));
        }
    }
    if !draws_all {
        reading.frame(model.max(1), "model")?;
    }
    // One run of these records serves all models. Where there are several, each belongs to the model before it.
    let is_shared = connections.iter().all(|(model, _)| *model == connections[0].0);
    let (drawn, mut pairs) = (if draws_all { 1..=model } else { wanted..=wanted }, Vec::new());
    if is_shared {
        let count = (connections.len() as u64).saturating_mul(drawn.clone().count() as u64);
        reading
            .afford(count.saturating_mul(size_of::<[[usize; 2]; 4]>() as u64))
            .map_err(|limit| reading.error(limit))?;
    }
    for (own, line) in connections {
        for model in if is_shared { drawn.clone() } else { own..=own } {
            let site = |first: usize| serials.get(&(model, serial(columns(line, first, first + 4))?)).copied();
            let Some(one) = site(7) else { continue };
            sites[one].atom.bonded = true;
            for other in [12, 17, 22, 27].into_iter().filter_map(site).filter(|&other| other != one) {
                sites[other].atom.bonded = true;
                pairs.push([one, other]);
            }
        }
    }
    let (molecule, indices) = structure::choose(reading, sites);
    let bonds = pairs.into_iter().filter_map(|[one, other]| Some(Bond::new(indices[one]?, indices[other]?, 1)));
    Ok(Molecule { bonds: bonds.collect(), cell, ..molecule })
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

fn site<'a>(parser: &mut Parser<'a>, line: &'a str, part: usize) -> Result<Site<'a>, Error> {
    let (text, fields) = (parser.text, [31, 39, 47].map(|first| columns(line, first, first + 7)));
    let misplaced = |axis: usize, field: &str| {
        text.error(
            field,
            format!("columns {} to {} hold no coordinate", 31 + 8 * axis, 38 + 8 * axis),
            "PDB has fixed columns: x, y and z take eight each, from column 31",
        )
    };
    if line.len() < 54 || line.contains('\t') {
        let axis = if line.contains('\t') { 0 } else { line.len().saturating_sub(30) / 8 };
        return Err(misplaced(axis, fields[axis]));
    }
    let position = parser.coordinates.read_with(fields, |field| field.contains('.'), misplaced);
    let (name, residue, is_polymer) = (columns(line, 13, 16), columns(line, 18, 21), is_record(line, "ATOM"));
    // A symbol ends in column 14, so ` CA ` is a carbon and `CA  ` is calcium. A name of four letters starts in column 13
    // whatever its element, as do all names from some programs.
    let is_long_hydrogen = name.len() == 4 && name.starts_with('H');
    let is_wide = line.as_bytes()[12].is_ascii_alphabetic() && !is_polymer && !is_long_hydrogen;
    let (element, lighter) = match parser.labels.named(name).or_else(|| Element::from_symbol(columns(line, 77, 78))) {
        Some(element) => (element, None),
        None => structure::element_of_name(&mut parser.labels, name, residue, is_wide),
    };
    // Simulation programs tell chains apart by their segment's name.
    let chain =
        [columns(line, 22, 22), columns(line, 73, 76)].into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    Ok(Site {
        atom: Atom::new(position, element),
        lighter,
        is_polymer,
        residue,
        part,
        place: [chain, columns(line, 23, 27)],
        alternative: columns(line, 17, 17),
    })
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
