//! A frame of XYZ or extended XYZ: a count, a comment, and a line for each atom.

use glam::DMat3;
use tsuya_figure::molecule::{Atom, Name, Periodicity};

use super::super::text::Words;
use super::{Parser, labels, lengths, value};
use crate::Error;
use crate::message::listed;

pub const MEND: &str = "each frame starts with the number of its atoms, then a line of comment; a cloud of points has x, y and z on each line";
/// More than any line has.
const MAX_COLUMNS: usize = 1000;
const ELEMENTS: [&str; 4] = ["species", "element", "z", "numbers"];

/// Of `key=value` in a comment, without its quotes.
fn setting<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    let lower = comment.to_ascii_lowercase();
    let starts_word =
        |&(at, _): &(usize, &str)| !lower[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let after = |(at, _): (usize, &str)| comment[at + key.len()..].trim_ascii_start().strip_prefix('=');
    let rest = lower.match_indices(key).filter(starts_word).find_map(after)?.trim_ascii_start();
    Some(match rest.chars().next() {
        Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next().unwrap_or_default(),
        _ => Words(rest).word(),
    })
}

fn numbers<const N: usize>(words: &str) -> Option<[f64; N]> {
    let words = words.split([' ', '\t', ',', '[', ']']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn set_lattice(parser: &mut Parser, comment: &str) {
    let Some(words) = setting(comment, "lattice") else { return };
    let (edges, molecule) = (numbers(words), &mut parser.molecule);
    molecule.cell = edges.and_then(|edges| lengths::periodic(DMat3::from_cols_array(&edges)));
    let origin = setting(comment, "origin").and_then(numbers::<3>).filter(|own| own.iter().all(|own| own.abs() < 1e9));
    molecule.cell.iter_mut().for_each(|cell| cell.translation = origin.unwrap_or_default().into());
    let repeats = setting(comment, "pbc").map_or(3, |flags| flags.matches(['T', 't', '1']).count());
    molecule.periodicity = match repeats {
        _ if molecule.cell.is_none() => Periodicity::None,
        0 => Periodicity::None,
        3 if setting(comment, "timestep").or(setting(comment, "time")).is_none() => Periodicity::Crystal,
        _ => Periodicity::Boxed,
    };
    if edges.is_none() {
        parser.reading.warn_at(parser.text, words, "its lattice is left out, as this is not nine numbers");
    }
}

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (text, mut lines) = (parser.text, parser.text.lines().skip_while(|line| line.trim().is_empty()));
    let Some(first) = lines.next() else { return Ok(()) };
    let count: usize = first.trim().parse().map_err(|_| text.error(first, "this is not a number of atoms", MEND))?;
    let comment = lines.next().unwrap_or_default();
    let (lines, layout) = (lines.filter(|line| !line.trim_ascii().is_empty()).take(count), Layout::of(comment));
    set_lattice(parser, comment);
    let Parser { reading, molecule, coordinates, labels, .. } = parser;
    // Each has its place, its first column and how many. The length of a vector goes by its name, and its parts are numbered.
    let (mut kept, mut unused) = (Vec::new(), Vec::new());
    for &(name, first, width) in &layout.others {
        let parts =
            (0..width).filter(|_| width > 1 && width <= 9).map(|at| (format!("{name}[{}]", at + 1), first + at, 1));
        let offers = [(name.to_owned(), first, width)].into_iter().chain(parts);
        let slots = Vec::from_iter(
            offers.filter_map(|(name, first, width)| Some((molecule.columns.offer(&name)?, first, width))),
        );
        unused.extend(slots.is_empty().then_some(name));
        kept.extend(slots);
    }
    let are_types = layout.are_types.unwrap_or_else(|| labels::are_types(lines.clone().map(|line| layout.label(line))));
    molecule.atoms.reserve(count.min(text.all.len() / 6));
    let (mut has_more, numbered) =
        (false, if layout.is_named { [None; 6] } else { ["5", "6", "7", "8", "9", "10"].map(Some) });
    let more = lines.clone().next().map_or(0, |line| Words(line).count().saturating_sub(4));
    kept.extend(
        (4..)
            .zip(numbered.into_iter().flatten().take(more))
            .filter_map(|(at, name)| Some((molecule.columns.offer(name)?, at, 1))),
    );
    for line in lines {
        let (mut words, label) = (from(line, layout.position), layout.label(line));
        let atom = Atom::new(coordinates.read([(); 3].map(|()| words.word()))?, labels.element(label, are_types));
        molecule.atoms.push(Atom { name: Name::new(label), ..atom });
        has_more |= !layout.is_named && words.next().is_some_and(|word| !word.starts_with(['#', '!']));
        for &(slot, first, width) in &kept {
            let length = || from(line, first).take(width).map(|word| value(word).powi(2)).sum::<f32>().sqrt();
            molecule.columns.push(Some(slot), || if width == 1 { value(from(line, first).word()) } else { length() });
        }
    }
    if let Some(unused) = listed(unused.into_iter()).filter(|_| kept.is_empty()) {
        reading.warn(format!("these columns are not used: {unused}; --color-by shows one"));
    } else if has_more && kept.is_empty() {
        reading.warn("the columns after x, y and z are not used; --color-by 5 shows the first");
    }
    match molecule.atoms.len() {
        found if found < count => Err(text.error(
            first,
            format!("this claims {count} atoms, but {found} follow"),
            "the file is cut off, or lacks the line of comment",
        )),
        _ => Ok(()),
    }
}

/// The words from a column on.
fn from(line: &str, column: usize) -> Words<'_> {
    (0..column).fold(Words(line), |mut words, _| (words.word(), words).1)
}

/// The columns of a frame, from 0.
struct Layout<'a> {
    label: Option<usize>,
    position: usize,
    /// Whether a label that is a number is a type, if the comment tells.
    are_types: Option<bool>,
    is_named: bool,
    /// Each has its name, its first column and how many.
    others: Vec<(&'a str, usize, usize)>,
}

impl<'a> Layout<'a> {
    /// By a comment like `Properties=species:S:1:pos:R:3`, or LAMMPS's `Atoms. Timestep: 0`.
    fn of(comment: &'a str) -> Self {
        let (fields, mut next) = (Vec::from_iter(setting(comment, "properties").unwrap_or_default().split(':')), 0);
        let column = |&[name, _, width]: &[&'a str; 3]| {
            let (first, width) = (next, width.parse().unwrap_or(1).min(MAX_COLUMNS));
            next = (first + width).min(MAX_COLUMNS);
            (name, first, width)
        };
        let mut columns = Vec::from_iter(fields.as_chunks().0.iter().take(MAX_COLUMNS).map(column));
        let find = |names: &[&str]| {
            names.iter().find_map(|name| columns.iter().find(|own| own.0.eq_ignore_ascii_case(name)).copied())
        };
        let Some((_, position, _)) = find(&["pos", "positions"]) else {
            let is_lammps = comment.to_ascii_lowercase().contains("atoms. timestep").then_some(true);
            return Self { label: Some(0), position: 1, are_types: is_lammps, is_named: false, others: Vec::new() };
        };
        let label = find(&ELEMENTS).or_else(|| find(&["type", "types", "atom_types"]));
        let are_types = match label.map(|own| own.0.to_ascii_lowercase()).as_deref() {
            Some("z" | "numbers") => Some(false),
            // LAMMPS writes its types as the species, along with the step.
            Some("species" | "element") => setting(comment, "timestep").map(|_| true),
            _ => Some(true),
        };
        columns.retain(|own| {
            own.1 != position && label != Some(*own) && !ELEMENTS.iter().any(|name| name.eq_ignore_ascii_case(own.0))
        });
        Self { label: label.map(|own| own.1), position, are_types, is_named: true, others: columns }
    }

    fn label<'b>(&self, line: &'b str) -> &'b str {
        self.label.map_or("1", |column| from(line, column).word())
    }
}
