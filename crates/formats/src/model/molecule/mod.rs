//! Molecules, as true spheres and cylinders. Lengths are in ångströms.

mod bonds;
mod cif;
mod coordinates;
mod elements;
mod endings;
mod labels;
mod lengths;
mod pdb;
mod sdf;
mod structure;
mod style;
mod xyz;

use coordinates::Coordinates;
use elements::Element;
use glam::{DMat3, DVec3, Vec3};
pub use labels::AtomTypes;
use labels::Labels;
use lengths::Dimensions;
pub(crate) use pdb::is_assembly;
pub use style::{Coloring, Style};

use super::text::Text;
use super::{Model, Reading, cloud};
use crate::Error;

#[derive(Clone, Copy)]
struct Atom {
    /// NaN, until it is dropped, if the file's can't be read.
    position: DVec3,
    element: Element,
    /// From 0 in the order of the file. `None` for what is no part of a polymer.
    chain: Option<u16>,
    /// Whether the file gives its bonds, so that none is inferred between two such atoms.
    bonded: bool,
    /// No bond is inferred between the atoms of two data blocks.
    block: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bond {
    atoms: [u32; 2],
    order: u8,
}

#[derive(Default)]
struct Molecule {
    atoms: Vec<Atom>,
    bonds: Vec<Bond>,
    /// The edges of its periodic cell.
    cell: Option<DMat3>,
    dimensions: Dimensions,
}

/// A file while it is read.
struct Parser<'a> {
    reading: &'a Reading<'a>,
    text: Text<'a>,
    coordinates: Coordinates<'a>,
    labels: Labels<'a>,
}

impl Atom {
    fn new(position: DVec3, element: Element) -> Self {
        Self { position, element, chain: None, bonded: false, block: 0 }
    }

    fn center(&self) -> Vec3 {
        self.position.as_vec3()
    }
}

impl Bond {
    fn new(first: u32, second: u32, order: u8) -> Self {
        Self { atoms: [first.min(second), first.max(second)], order }
    }
}

impl Molecule {
    /// Leaves each bond listed once.
    fn sort_bonds(&mut self) {
        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut self.bonds[..]);
        self.bonds.dedup_by_key(|bond| bond.atoms);
    }

    /// With their bonds.
    fn drop_lost_atoms(&mut self) {
        let mut count = 0..;
        let indices: Vec<Option<u32>> =
            self.atoms.iter().map(|atom| if atom.position.is_nan() { None } else { count.next() }).collect();
        self.atoms.retain(|atom| !atom.position.is_nan());
        let moved = |&Bond { atoms: [one, other], order }: &Bond| {
            Some(Bond::new(indices[one as usize]?, indices[other as usize]?, order))
        };
        self.bonds = self.bonds.iter().filter_map(moved).collect();
    }
}

type Parse = fn(&mut Parser) -> Result<Molecule, Error>;

fn parse(reading: &Reading, text: Text, parse: Parse) -> Result<Molecule, Error> {
    let labels = Labels::new(reading.options.atom_types.as_ref());
    let mut parser = Parser { reading, text, coordinates: Coordinates::new(text), labels };
    let mut molecule = parse(&mut parser)?;
    parser.coordinates.finish(reading)?;
    parser.labels.finish(reading);
    molecule.drop_lost_atoms();
    molecule.sort_bonds();
    molecule.drop_wrapped_bonds(reading);
    molecule.scale_drawing(reading);
    Ok(molecule)
}

fn read(
    reading: &Reading,
    bytes: Vec<u8>,
    format: Parse,
    cut: fn(Text) -> Option<&'static str>,
) -> Result<Model, Error> {
    let molecule = {
        let text = Text { path: reading.path, all: &encoding_rs::UTF_8.decode(&bytes).0 };
        cut(text).into_iter().for_each(|sign| reading.warn(format!("{sign}: the file may be cut off")));
        parse(reading, text, format)?
    };
    drop(bytes);
    Ok(style::model(reading, molecule))
}

pub fn read_pdb(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, pdb::parse, endings::of_pdb)
}

pub fn read_cif(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, cif::parse, endings::of_cif)
}

/// Clouds of points share the extension.
pub fn read_xyz(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let text = Text { path: reading.path, all: &encoding_rs::UTF_8.decode(&bytes).0 };
    if cloud::is_one(text) { cloud::read(reading, text) } else { read(reading, bytes, xyz::parse, |_| None) }
}

pub fn read_sdf(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, sdf::parse, endings::of_sdf)
}
