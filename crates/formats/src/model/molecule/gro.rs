//! A frame of GROMACS's coordinates, in nanometres: a title, a count, fixed columns for each atom, and the box.

use glam::{DMat3, Vec3};
use tsuya_figure::molecule::{Atom, Element, Name, Periodicity, Residue};

use super::super::text::{Words, columns};
use super::{Parser, lengths, value};
use crate::Error;

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (text, mut lines) = (parser.text, parser.text.lines());
    let counted = lines.nth(1).unwrap_or(&text.all[text.all.len()..]);
    let count: usize = text.whole(Words(counted).word())?;
    // The fields are as wide as their decimal points are far apart.
    let points = Vec::from_iter(
        lines.clone().next().and_then(|line| line.get(20..)).unwrap_or_default().match_indices('.').map(|own| own.0),
    );
    let width = if let [first, second, ..] = points[..] { second - first } else { 8 };
    let speeds = ["vx", "vy", "vz", "speed"]
        .map(|name| (points.len() >= 6).then(|| parser.molecule.columns.offer(name)).flatten());
    let (serials, mut chain, mut segment, mut last) =
        (parser.molecule.columns.offer("id"), 1, Name::new("1"), i32::MIN);
    for line in lines.by_ref().take(count) {
        let fields = |first: usize| {
            [0, 1, 2].map(|axis| columns(line, 21 + (first + axis) * width, 20 + (first + axis + 1) * width))
        };
        let misplaced = |_, field: &str| {
            text.error(field, "this is not a coordinate", "GRO has fixed columns: x, y and z start at column 21")
        };
        if line.len() < 20 + 3 * width {
            return Err(text.error(
                line,
                format!("this is not one of the {count} atoms that are claimed"),
                "the file is cut off, or its count is wrong",
            ));
        }
        let position = 10.0 * parser.coordinates.read_with(fields(0), |field| field.contains('.'), misplaced);
        let (number, velocity) = (columns(line, 1, 5).parse().unwrap_or(0), || Vec3::from(fields(3).map(value)));
        // It has no chains, but each starts to count anew.
        if number < last && last != 99_999 {
            chain += 1;
            segment = Name::new(&chain.to_string());
        }
        last = number;
        (0..3).for_each(|axis| parser.molecule.columns.push(speeds[axis], || velocity()[axis]));
        parser.molecule.columns.push(speeds[3], || velocity().length());
        parser.molecule.columns.push(serials, || value(columns(line, 16, 20)));
        let residue = Residue { number, segment, ..Residue::default() };
        parser.push_named(
            Atom::new(position, Element(0)),
            residue,
            [columns(line, 11, 15), columns(line, 6, 10)],
            None,
            false,
        );
    }
    let (found, sides) = (parser.molecule.atoms.len(), lines.next().unwrap_or_default());
    if found < count {
        return Err(text.error(
            counted,
            format!("this claims {count} atoms, but {found} follow"),
            "the file is cut off, or its count is wrong",
        ));
    }
    let mut numbers = [0.0; 9];
    numbers
        .iter_mut()
        .zip(Words(sides))
        .try_for_each(|(number, word)| text.real(word).map(|own| *number = 10.0 * own))?;
    if Words(sides).count() < 3 {
        parser.reading.warn("it has no box at its end: the file may be cut off");
    }
    parser.molecule.cell =
        lengths::periodic(DMat3::from_cols_array(&[0, 3, 4, 5, 1, 6, 7, 8, 2].map(|at| numbers[at])));
    parser.molecule.periodicity = Periodicity::Wrapped;
    Ok(())
}
