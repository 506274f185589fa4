//! Atoms, and what joins them. Lengths are in ångströms.

mod aromatic;
pub mod bonds;
mod columns;
pub(crate) mod crystal;
mod dssp;
mod elements;
mod graph;
pub(crate) mod motion;
mod name;
mod residue;
pub mod symmetry;

use std::ops::Range;

pub use columns::Columns;
pub use elements::Element;
use glam::{DAffine3, DVec3, Vec3};
pub(crate) use graph::Graph;
pub use name::Name;
pub use residue::{Kind, Residue, Structure, is_water};

#[derive(Clone, Copy)]
pub struct Atom {
    /// NaN if the file's can't be read.
    pub position: DVec3,
    pub residue: u32,
    pub name: Name,
    pub element: Element,
    /// The letter of one of several places that the atom may be in, or 0.
    pub alternative: u8,
    /// Whether the file gives its bonds, so that none is inferred between two such atoms.
    pub bonded: bool,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Own,
    /// It lies on a face of a crystal's cell, and the one on the opposite face is the same atom.
    Repeat,
    /// It lies beyond a face, and is only the far end of a bond.
    Ghost,
}

#[derive(Clone, Copy)]
pub struct Bond {
    pub atoms: [u32; 2],
    pub order: u8,
}

/// Some chains of a biological assembly, and where their copies go.
#[derive(Clone, Default)]
pub struct Copies {
    /// None stands for all.
    pub chains: Vec<Name>,
    /// Whether those are the names of segments, as in mmCIF.
    pub are_segments: bool,
    pub placements: Vec<DAffine3>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Periodicity {
    /// Its cell, if it has one, only says where it came from.
    #[default]
    None,
    /// A simulation, which may have cut molecules at the faces of its cell.
    Wrapped,
    /// A simulation whose box belongs in the picture.
    Boxed,
    Crystal,
}

#[derive(Clone, Default)]
pub struct Molecule {
    /// Those of one residue lie together.
    pub atoms: Vec<Atom>,
    /// A file that has none gets one for all its atoms.
    pub residues: Vec<Residue>,
    pub bonds: Vec<Bond>,
    pub columns: Columns,
    /// From fractional coordinates.
    pub cell: Option<DAffine3>,
    pub periodicity: Periodicity,
    /// Of its space group, in fractional coordinates.
    pub symmetry: Vec<DAffine3>,
    /// The one that was asked for.
    pub assembly: Vec<Copies>,
    /// Whether the residues' secondary structure is known.
    pub has_structure: bool,
}

impl Atom {
    pub fn new(position: DVec3, element: Element) -> Self {
        Self { position, residue: 0, name: Name::default(), element, alternative: 0, bonded: false, role: Role::Own }
    }

    pub(crate) fn center(&self) -> Vec3 {
        self.position.as_vec3()
    }

    /// Whether the two are never there at once.
    pub fn rivals(&self, other: &Self) -> bool {
        self.alternative != other.alternative && self.alternative != 0 && other.alternative != 0
    }
}

impl Bond {
    pub const AROMATIC: u8 = 4;

    pub fn new(first: u32, second: u32, order: u8) -> Self {
        Self { atoms: [first.min(second), first.max(second)], order }
    }
}

impl Molecule {
    pub const MAX_COPIES: usize = 100_000;

    /// Adds an atom, which starts a residue unless it is in the last one.
    pub fn push(&mut self, atom: Atom, residue: Residue) {
        if self.residues.last().is_none_or(|last| !last.is_same(&residue)) {
            self.residues.push(residue);
        }
        self.atoms.push(Atom { residue: self.residues.len() as u32 - 1, ..atom });
    }

    pub fn residue_of(&self, atom: &Atom) -> &Residue {
        &self.residues[atom.residue as usize]
    }

    /// The atoms of each residue that has any.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.atoms.chunk_by(|one, next| one.residue == next.residue).map(move |run| {
            end += run.len();
            end - run.len()..end
        })
    }

    /// The first atom of a `run` with the first of these names that any has.
    pub fn find(&self, run: &Range<usize>, names: &[&str]) -> Option<usize> {
        names.iter().map(|name| Name::new(name)).find_map(|name| run.clone().find(|&at| self.atoms[at].name == name))
    }

    /// Leaves each bond listed once, with its highest order.
    pub fn sort_bonds(&mut self) {
        self.bonds.sort_unstable_by_key(|bond| (bond.atoms, u8::MAX - bond.order));
        self.bonds.dedup_by_key(|bond| bond.atoms);
    }

    /// With their bonds.
    pub(crate) fn drop_lost_atoms(&mut self) {
        if !self.atoms.iter().any(|atom| atom.position.is_nan()) {
            return;
        }
        let kept: Vec<u32> =
            (0..).zip(&self.atoms).filter(|(_, atom)| !atom.position.is_nan()).map(|own| own.0).collect();
        self.atoms.retain(|atom| !atom.position.is_nan());
        self.columns.pick(&kept);
        let moved = |&Bond { atoms, order }: &Bond| {
            let [one, other] = atoms.map(|atom| kept.binary_search(&atom).ok());
            Some(Bond::new(one? as u32, other? as u32, order))
        };
        self.bonds = self.bonds.iter().filter_map(moved).collect();
    }
}
