//! XYZ and extended XYZ: frames of a count, a comment, and a line for each atom.

use super::super::text::Words;
use super::{Atom, Molecule, Parser, labels};
use crate::Error;
use crate::message::listed;

pub fn parse(parser: &mut Parser) -> Result<Molecule, Error> {
    let (reading, text) = (parser.reading, parser.text);
    let (mut lines, mut molecule, mut frames) = (text.lines(), Molecule::default(), 0);
    let wanted = reading.options.frame.unwrap_or(1) as usize;
    while let Some(first) = lines.find(|line| !line.trim().is_empty()) {
        let mend = "each frame starts with the number of its atoms, then a line of comment; a cloud of points has x, y and z on each line";
        let count = match first.trim().parse::<usize>() {
            Ok(count) => count,
            // A further atom means that the count was wrong. Data sets put other things here, which start with a number.
            Err(_) if frames >= wanted && Words(first).word().contains('.') => {
                reading.warn(format!("the text after frame {frames} is left out"));
                break;
            }
            Err(_) => return Err(text.error(first, "this is not a number of atoms", mend)),
        };
        let comment = lines.next().unwrap_or_default();
        let atoms = lines.by_ref().filter(|line| !line.trim_ascii().is_empty()).take(count);
        frames += 1;
        let found = if frames == wanted {
            molecule.atoms = frame(parser, comment, atoms)?;
            molecule.atoms.len()
        } else {
            atoms.count()
        };
        match found {
            _ if found == count => {}
            _ if frames > wanted => reading.warn(format!("its last frame, number {frames}, is cut off")),
            _ => {
                return Err(text.error(
                    first,
                    format!("this claims {count} atoms, but {found} follow"),
                    "the file is cut off, or lacks the line of comment",
                ));
            }
        }
    }
    reading.frame(frames.max(1), "frame").map(|_| molecule)
}

fn frame<'a>(parser: &mut Parser<'a>, comment: &str, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Atom>, Error> {
    let (layout, mut positions, mut labels, mut has_more) = (Layout::of(comment), Vec::new(), Vec::new(), false);
    for line in lines {
        let from = |column: usize| (0..column).fold(Words(line), |mut words, _| (words.word(), words).1);
        let mut words = from(layout.position);
        positions.push(parser.coordinates.read([(); 3].map(|()| words.word()))?);
        labels.push(layout.label.map_or("1", |column| from(column).word()));
        has_more |= layout.unused.is_none() && words.next().is_some_and(|word| !word.starts_with(['#', '!']));
    }
    if let Some(unused) = listed(layout.unused.into_iter().flatten()) {
        parser.reading.warn(format!("these columns are not used: {unused}"));
    } else if has_more {
        parser.reading.warn("the columns after x, y and z are not used");
    }
    let are_types = layout.are_types.unwrap_or_else(|| labels::are_types(&labels));
    let atom = |(position, label)| Atom::new(position, parser.labels.element(label, are_types));
    Ok(positions.into_iter().zip(labels).map(atom).collect())
}

/// The columns of a frame, from 0.
struct Layout<'a> {
    label: Option<usize>,
    position: usize,
    /// Whether a label that is a number is a type, if the comment tells.
    are_types: Option<bool>,
    /// The names of the others, if they have any.
    unused: Option<Vec<&'a str>>,
}

impl<'a> Layout<'a> {
    /// By a comment like `Properties=species:S:1:pos:R:3`, or LAMMPS's `Atoms. Timestep: 0`.
    fn of(comment: &'a str) -> Self {
        /// More than any line has.
        const MAX_COLUMNS: usize = 1000;
        const ELEMENTS: [&str; 4] = ["species", "element", "z", "numbers"];
        let lower = comment.to_ascii_lowercase();
        let value = |(at, key): (usize, &str)| comment[at + key.len()..].trim_ascii_start().strip_prefix('=');
        let listed = lower.match_indices("properties").find_map(value).map_or("", |rest| Words(rest).word());
        let (fields, mut column) = (listed.trim_matches(['"', '\'']).split(':').collect::<Vec<_>>(), 0);
        let start = |&[name, _, width]: &[&'a str; 3]| {
            let next = (column + width.parse().unwrap_or(1).min(MAX_COLUMNS)).min(MAX_COLUMNS);
            (name, std::mem::replace(&mut column, next))
        };
        let columns: Vec<(&str, usize)> = fields.as_chunks().0.iter().map(start).collect();
        let find = |names: &[&str]| {
            names.iter().find_map(|name| columns.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).copied())
        };
        let is_lammps = lower.contains("atoms. timestep").then_some(true);
        let Some((_, position)) = find(&["pos", "positions"]) else {
            return Self { label: Some(0), position: 1, are_types: is_lammps, unused: None };
        };
        let label = find(&ELEMENTS).or_else(|| find(&["type", "types", "atom_types"]));
        let are_types = match label.map(|(name, _)| name.to_ascii_lowercase()).as_deref() {
            Some("z" | "numbers") => Some(false),
            // LAMMPS writes its types as the species, along with the step.
            Some("species" | "element") => lower.contains("timestep=").then_some(true),
            _ => Some(true),
        };
        let is_used = |&(name, column): &(&str, usize)| {
            column == position
                || label == Some((name, column))
                || ELEMENTS.iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let unused = columns.iter().filter(|column| !is_used(column)).map(|&(name, _)| name).collect();
        Self { label: label.map(|(_, column)| column), position, are_types, unused: Some(unused) }
    }
}
