//! Molecules, as true spheres and cylinders. Lengths are in ångströms.

mod bonds;
mod cif;
mod elements;
mod pdb;
mod sdf;
mod style;
mod xyz;

use elements::Element;
use glam::Vec3;
pub use style::{Coloring, Style};

use super::text::Text;
use super::{Model, Reading};
use crate::Error;

#[derive(Clone, Copy)]
struct Atom {
    position: Vec3,
    element: Element,
    /// From 0 in the order of the file. `None` for what is no part of a polymer.
    chain: Option<u16>,
    /// Whether the file gives its bonds, so that none is inferred between two such atoms.
    bonded: bool,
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
}

impl Atom {
    fn new(position: Vec3, element: Element) -> Self {
        Self { position, element, chain: None, bonded: false }
    }
}

impl Bond {
    fn new(first: u32, second: u32, order: u8) -> Self {
        Self { atoms: [first.min(second), first.max(second)], order }
    }
}

fn read(
    reading: &Reading,
    bytes: Vec<u8>,
    parse: fn(&Reading, Text) -> Result<Molecule, Error>,
) -> Result<Model, Error> {
    let molecule = parse(reading, Text { path: reading.path, all: &encoding_rs::UTF_8.decode(&bytes).0 })?;
    drop(bytes);
    Ok(style::model(reading, molecule))
}

pub fn read_pdb(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, pdb::parse)
}

pub fn read_cif(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, cif::parse)
}

pub fn read_xyz(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, xyz::parse)
}

pub fn read_sdf(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    read(reading, bytes, sdf::parse)
}

/// An atom as the Protein Data Bank describes it, in either of its formats.
struct Site<'a> {
    atom: Atom,
    is_polymer: bool,
    residue: &'a str,
    /// The residue's chain and number.
    place: [&'a str; 2],
    /// Empty unless it is one of several places that the atom may be in.
    alternative: &'a str,
}

/// Chooses which of a structure's atoms to draw.
#[derive(Default)]
struct Structure<'a> {
    sites: Vec<Site<'a>>,
}

impl<'a> Structure<'a> {
    /// With the index that each site's atom gets, if it is kept.
    fn finish(self, reading: &Reading) -> (Molecule, Vec<Option<u32>>) {
        let hides_water =
            !reading.options.water && self.sites.iter().any(|site| site.is_polymer && !is_water(site.residue));
        let (mut molecule, mut chains, mut chosen) =
            (Molecule::default(), rustc_hash::FxHashMap::default(), rustc_hash::FxHashMap::default());
        let (mut waters, mut alternatives) = (0, 0);
        let keep = |site: Site<'a>| {
            if hides_water && is_water(site.residue) {
                waters += 1;
                return None;
            } else if !site.alternative.is_empty()
                && *chosen.entry(site.place).or_insert(site.alternative) != site.alternative
            {
                alternatives += 1;
                return None;
            }
            let next = chains.len() as u16;
            let chain =
                (site.is_polymer && !is_water(site.residue)).then(|| *chains.entry(site.place[0]).or_insert(next));
            molecule.atoms.push(Atom { chain, ..site.atom });
            Some(molecule.atoms.len() as u32 - 1)
        };
        let indices = self.sites.into_iter().map(keep).collect();
        if waters > 0 {
            reading.warn(format!("{waters} atoms of water are left out; --water draws them"));
        }
        if alternatives > 0 {
            reading.warn(format!("{alternatives} alternative places of atoms are left out"));
        }
        (molecule, indices)
    }
}

fn is_water(residue: &str) -> bool {
    ["HOH", "WAT", "DOD", "H2O", "SOL", "TIP", "TIP3"].contains(&residue)
}

const ASSEMBLY_WARNING: &str =
    "only the atoms in the file are drawn, and not the copies of them that make up its biological assembly";
