//! The Protein Data Bank's older format, whose fields are fixed columns that may touch.

use glam::{DAffine3, DMat4};
use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Atom, Bond, Copies, Element, Name, Periodicity, Residue, Structure};

use super::super::text::{Text, Words, columns};
use super::structure::{self, letter};
use super::{Parser, lengths, value};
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

/// Its text is one model, or all of an assembly's.
pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (reading, text) = (parser.reading, parser.text);
    let shared = parser.shared;
    let lines = || shared.iter().chain([&text]).flat_map(|text| text.lines());
    let (others, mut serials) =
        (Vec::from_iter(lines().filter(|line| !is_atom(line) && !is_record(line, "ANISOU"))), FxHashMap::default());
    let has_connections = others.iter().any(|line| is_record(line, "CONECT"));
    let slots = ["bfactor", "occupancy", "id"].map(|name| parser.molecule.columns.offer(name));
    let (mut model, mut ended, mut connections) = (0, true, Vec::new());
    for line in text.lines() {
        if is_atom(line) {
            model += u32::from(std::mem::take(&mut ended));
            let (serial, kept) = (serial(columns(line, 7, 11)), &mut parser.molecule.columns);
            serials.extend(
                serial.filter(|_| has_connections).map(|serial| ((model, serial), parser.molecule.atoms.len() as u32)),
            );
            kept.push(slots[0], || value(columns(line, 61, 66)));
            kept.push(slots[1], || value(columns(line, 55, 60)));
            kept.push(slots[2], || serial.map_or(f32::NAN, |serial| serial as f32));
            add_atom(parser, line, model)?;
        } else if is_record(line, "END") || is_record(line, "MODEL") {
            ended = true;
        } else if is_record(line, "CONECT") {
            connections.push((model, line));
        } else if line.starts_with([' ', '\t']) && is_atom(line.trim_start()) {
            return Err(text.error(
                line,
                "this atom's line is indented",
                "PDB has fixed columns: start the line with ATOM or HETATM",
            ));
        }
    }
    if connections.is_empty() {
        connections.extend(others.iter().filter(|line| is_record(line, "CONECT")).map(|&line| (0, line)));
    }
    connect(parser, &connections, model, &serials)?;
    structure::distrust_partial_bonds(&mut parser.molecule);
    structure::set_structure(&mut parser.molecule, others.iter().filter_map(|line| element(line)));
    if let Some(line) = others.iter().rfind(|line| is_record(line, "CRYST1")) {
        let fields = [(7, 15), (16, 24), (25, 33), (34, 40), (41, 47), (48, 54)];
        parser.molecule.cell = lengths::periodic(lengths::cell(
            fields.map(|(first, last)| columns(line, first, last).parse().unwrap_or(f64::NAN)),
        ));
        parser.set_space_group(columns(line, 56, 66));
    }
    // The archive's entries have a header, and what a simulation writes has only a box.
    let is_deposited =
        others.iter().any(|line| ["HEADER", "SEQRES", "SCALE1"].iter().any(|name| is_record(line, name)));
    if !is_deposited
        && others.iter().any(|line| is_record(line, "CRYST1") && ["", "P 1"].contains(&columns(line, 56, 66)))
    {
        parser.molecule.periodicity = if has_connections { Periodicity::None } else { Periodicity::Wrapped };
    }
    if !is_assembly(&super::super::extension(reading.path).0) || reading.options.figure.assembly.is_some() {
        let lacks_copies = others
            .iter()
            .any(|line| is_record(line, "MTRIX1") && columns(line, 8, 10) != "1" && columns(line, 60, 60).is_empty());
        let (header, is_asked) =
            (parser.shared.first().copied().unwrap_or(text), reading.options.figure.assembly.is_some());
        let all = assemblies(header).or_else(|error| if is_asked { Err(error) } else { Ok(Vec::new()) })?;
        parser.molecule.assembly = structure::choose_assembly(reading, all, lacks_copies)?;
    }
    Ok(())
}

/// One run of these records serves all `models`. Where there are several, each belongs to the model before it. A bond that
/// an atom lists twice is double.
fn connect(
    parser: &mut Parser,
    connections: &[(u32, &str)],
    models: u32,
    serials: &FxHashMap<(u32, u32), u32>,
) -> Result<(), Error> {
    let (is_shared, molecule) = (connections.iter().all(|(model, _)| *model == connections[0].0), &mut parser.molecule);
    let count = connections.len() as u64 * if is_shared { models.into() } else { 1 };
    parser.reading.afford(count * size_of::<[Bond; 4]>() as u64).map_err(|limit| parser.reading.error(limit))?;
    for &(own, line) in connections {
        for model in if is_shared { 1..=models } else { own..=own } {
            let atom = |first: usize| serials.get(&(model, serial(columns(line, first, first + 4))?)).copied();
            let (Some(one), others) = (atom(7), [12, 17, 22, 27].map(atom)) else { continue };
            molecule.atoms[one as usize].bonded = true;
            for other in others.into_iter().flatten().filter(|&other| other != one) {
                molecule.atoms[other as usize].bonded = true;
                molecule.bonds.push(Bond::new(
                    one,
                    other,
                    others.iter().filter(|&&own| own == Some(other)).count().min(3) as u8,
                ));
            }
        }
    }
    Ok(())
}

/// A helix or a strand.
fn element(line: &str) -> Option<(Structure, [[&str; 3]; 2])> {
    let end = |chain: usize, number: usize| {
        [(chain, chain), (number, number + 3), (number + 4, number + 4)].map(|(first, last)| columns(line, first, last))
    };
    match columns(line, 1, 6) {
        "HELIX" => Some((Structure::Helix, [end(20, 22), end(32, 34)])),
        "SHEET" => Some((Structure::Strand, [end(22, 23), end(33, 34)])),
        _ => None,
    }
}

/// From remark 350.
fn assemblies(text: Text<'_>) -> Result<Vec<(&str, Copies)>, Error> {
    let (mut all, mut name, mut rows) = (Vec::<(&str, Copies)>::new(), "1", DMat4::IDENTITY);
    for remark in
        text.lines().take_while(|line| !is_atom(line)).filter_map(|line| line.strip_prefix("REMARK 350")).map(str::trim)
    {
        if let Some(own) = remark.strip_prefix("BIOMOLECULE:") {
            name = own.trim();
        } else if let Some((head, chains)) = remark.split_once("CHAINS:") {
            all.extend((head.starts_with("APPLY") || all.is_empty()).then(|| (name, Copies::default())));
            let chains = chains
                .split([',', ' '])
                .filter(|own| !own.is_empty())
                .map(|own| Name::new(if own == "NULL" { "" } else { own }));
            all.last_mut().expect("one was added").1.chains.extend(chains);
        } else if let Some(row) = ["BIOMT1", "BIOMT2", "BIOMT3"].iter().position(|own| remark.starts_with(own)) {
            let mut words = Words(&remark[6..]);
            words.word();
            *rows.col_mut(row) = text.reals(&mut words)?.extend(text.real(words.word())?);
            all.extend(all.is_empty().then(|| (name, Copies::default())));
            all.last_mut()
                .expect("one was added")
                .1
                .placements
                .extend((row == 2).then(|| DAffine3::from_mat4(rows.transpose())));
        }
    }
    Ok(all)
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

fn add_atom<'a>(parser: &mut Parser<'a>, line: &'a str, part: u32) -> Result<(), Error> {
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
    // Past 9999 a number is in hybrid-36.
    let number = columns(line, 23, 26);
    let number = number.parse().or_else(|_| i32::from_str_radix(number, 36).map(|own| own - 456_560)).unwrap_or(0);
    let [chain, segment] = [columns(line, 22, 22), columns(line, 73, 76)].map(Name::new);
    let own = Residue {
        chain,
        segment,
        number,
        insertion: letter(columns(line, 27, 27)),
        part,
        is_hetero: !is_polymer,
        ..Residue::default()
    };
    let atom = Atom { alternative: letter(columns(line, 17, 17)), ..Atom::new(position, Element(0)) };
    parser.push_named(atom, own, [name, residue], Element::from_symbol(columns(line, 77, 78)), is_wide);
    Ok(())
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
