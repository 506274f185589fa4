//! XYZ and extended XYZ: frames of a count, a comment, and a line for each atom.

use super::super::text::{Text, Words};
use super::elements::Element;
use super::{Atom, Molecule, Reading};
use crate::Error;

pub fn parse(reading: &Reading, text: Text) -> Result<Molecule, Error> {
    let (mut lines, mut molecule, mut frames) = (text.lines(), Molecule::default(), 0);
    let wanted = reading.options.frame.unwrap_or(1) as usize;
    while let Some(first) = lines.find(|line| !line.trim().is_empty()) {
        let mend = "each frame starts with the number of its atoms, then a line of comment; a cloud of points belongs in a PLY file";
        let count = match first.trim().parse::<usize>() {
            Ok(count) => count,
            // A further atom means that the count was wrong. Data sets put other things here, which start with a number.
            Err(_) if frames >= wanted && Words(first).word().contains('.') => {
                reading.warn(format!("the text after frame {frames} is left out"));
                break;
            }
            Err(_) => return Err(text.error(first, "this is not a number of atoms", mend)),
        };
        let ([species, position], mut found) = (layout(lines.next().unwrap_or_default()), 0);
        frames += 1;
        for line in lines.by_ref().filter(|line| !line.trim_ascii().is_empty()).take(count) {
            found += 1;
            if frames == wanted {
                let from = |column: usize| (0..column).fold(Words(line), |mut words, _| (words.word(), words).1);
                let position = text.point(&mut from(position))?;
                molecule.atoms.push(Atom::new(position, Element::from_label(reading, from(species).word())));
            }
        }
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

/// The columns of the element and of x, by a comment like `Properties=species:S:1:pos:R:3`.
fn layout(comment: &str) -> [usize; 2] {
    /// More than any line has.
    const MAX_COLUMNS: usize = 1000;
    let comment = comment.to_ascii_lowercase();
    let listed =
        comment.split_once("properties=").and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or_default();
    let (fields, mut columns, mut column) = (listed.trim_matches('"').split(':').collect::<Vec<_>>(), [0, 1], 0);
    for &[name, _, width] in fields.as_chunks().0 {
        match name {
            "species" | "z" => columns[0] = column,
            "pos" => columns[1] = column,
            _ => {}
        }
        column = (column + width.parse().unwrap_or(1).min(MAX_COLUMNS)).min(MAX_COLUMNS);
    }
    columns
}
