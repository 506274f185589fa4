//! Files of atoms. Each is read into a [`Molecule`] one frame at a time, and `tsuya-figure` draws that.

mod cif;
mod coordinates;
mod dcd;
mod endings;
mod frames;
mod gro;
mod labels;
mod lammps;
mod lengths;
mod mol2;
mod pdb;
mod poscar;
mod scan;
mod sdf;
mod structure;
mod trajectory;
mod xtc;
mod xyz;

use coordinates::Coordinates;
pub(crate) use frames::is_read_in_parts;
pub use labels::AtomTypes;
use labels::Labels;
use lengths::Dimensions;
pub(super) use lengths::cell;
pub(crate) use pdb::is_assembly;
pub use trajectory::{Span, Trajectory};
pub(super) use trajectory::{draw_alone, read};
use tsuya_figure::molecule::{Columns, Element, Molecule};
pub(crate) use {dcd::is_one as is_dcd, xtc::is_one as is_xtc};

use super::Reading;
use super::text::Text;
use crate::Error;
use crate::format::Format;

/// A frame while it is read.
struct Parser<'a> {
    reading: &'a Reading<'a>,
    text: Text<'a>,
    /// The parts of the file that hold for all its frames, unless they are in this one.
    shared: &'a [Text<'a>],
    coordinates: Coordinates<'a>,
    labels: Labels<'a>,
    molecule: Molecule,
    dimensions: Dimensions,
    /// Atoms that are another element if they have a short bond. `CL` may be a carbon.
    lighter: Vec<(usize, Element)>,
    /// For a format that finds its own frames, how many it has.
    frames: usize,
}

/// With the number of frames in the `text`.
fn parse(reading: &Reading, format: Format, text: Text, shared: &[Text]) -> Result<(Molecule, usize), Error> {
    let (labels, coordinates) = (Labels::new(reading.options.atom_types.as_ref()), Coordinates::new(text));
    let molecule = Molecule { columns: Columns::new(&reading.options.figure.columns()), ..Molecule::default() };
    let (dimensions, lighter) = Default::default();
    let mut parser = Parser { reading, text, shared, coordinates, labels, molecule, dimensions, lighter, frames: 1 };
    match format {
        Format::Pdb => pdb::parse(&mut parser),
        Format::Cif => cif::parse(&mut parser),
        Format::Sdf => sdf::parse(&mut parser),
        Format::Mol2 => mol2::parse(&mut parser),
        Format::Gro => gro::parse(&mut parser),
        Format::Lammps => lammps::parse(&mut parser),
        Format::Poscar => poscar::parse(&mut parser),
        _ => xyz::parse(&mut parser),
    }?;
    let Parser { coordinates, labels, mut molecule, dimensions, lighter, frames, .. } = parser;
    coordinates.finish(reading)?;
    labels.finish(reading);
    structure::settle(&mut molecule, &lighter);
    molecule.sort_bonds();
    lengths::drop_wrapped_bonds(&mut molecule, reading);
    lengths::scale_drawing(&mut molecule, dimensions, reading);
    Ok((molecule, frames))
}

/// The value of a column. What is no number is missing.
fn value(word: &str) -> f32 {
    coordinates::number(word).map_or(f32::NAN, |number| number as f32)
}
