//! Selections of atoms, in PyMOL's language.

mod evaluate;
mod parse;
mod pattern;

use pattern::Patterns;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub text: String,
    /// In postfix order, so that no length of a selection takes a deep recursion.
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    All,
    None,
    Polymer,
    Protein,
    Nucleic,
    Backbone,
    Sidechain,
    Guide,
    Water,
    Ligand,
    Ion,
    Organic,
    Inorganic,
    Metal,
    Hetero,
    Hydrogen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Property {
    Name,
    Element,
    Alternative,
    ResidueName,
    ResidueNumber,
    Chain,
    Segment,
    Structure,
    /// From 1, and from 0.
    Index,
    Rank,
}

/// These take one selection.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Not,
    ByResidue,
    ByChain,
    BySegment,
    ByMolecule,
    ByAlphaCarbon,
    Neighbors,
    BoundTo,
    First,
    Last,
    /// In ångströms.
    Around(f32),
    Expand(f32),
    /// In bonds.
    Extend(u32),
}

/// These take two.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Join {
    And,
    Or,
    Without,
    Within(f32),
    NearTo(f32),
    Beyond(f32),
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Class(Class),
    Match(Property, Patterns),
    /// A column whose value is one of some whole numbers.
    Among(String, Patterns),
    /// A column, a number, and whether it may be less, equal and greater.
    Compare(String, f32, [bool; 3]),
    Change(Change),
    Join(Join),
}

impl Selection {
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().filter_map(|step| match step {
            Step::Among(name, _) | Step::Compare(name, ..) => Some(name),
            _ => None,
        })
    }

    pub fn needs_bonds(&self) -> bool {
        use Change::{BoundTo, ByMolecule, Extend, Neighbors};
        self.steps.iter().any(|step| matches!(step, Step::Change(ByMolecule | Neighbors | BoundTo | Extend(_))))
    }

    pub fn needs_structure(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Match(Property::Structure, _)))
    }
}
