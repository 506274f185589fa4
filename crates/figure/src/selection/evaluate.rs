//! Finds the atoms that a selection picks.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Class, Join, Patterns, Property, Selection, Step};
use crate::kd_tree::KdTree;
use crate::molecule::{Atom, Element, Graph, Kind, Molecule, Name, Residue, Structure};
use crate::values::Values;

const BACKBONE: &str = "N CA C O OXT H P OP1 OP2 OP3 O1P O2P O3P C1' C2' O2' C3' O3' C4' O4' C5' O5' H1' H3' H4' H2' H2'' H12' \
    H22' H5' H5'' H15' H25' HO2' HO3' HO5'";

type Mask = Vec<bool>;

impl Selection {
    /// For each atom, whether it is picked. It must have the bonds and the structure that the selection needs.
    pub fn evaluate(&self, molecule: &Molecule) -> Result<Mask, String> {
        let mut stack = Vec::<Mask>::new();
        for step in &self.steps {
            let mut pop = || stack.pop().expect("each step has its operands");
            let by_value = |name: &str, test: &dyn Fn(f32) -> bool| {
                Values::of(molecule, name)
                    .map(|values| (0..molecule.atoms.len()).map(|at| test(values.at(at))).collect())
            };
            let mask = match step {
                Step::Class(class) => of_class(molecule, *class),
                Step::Match(property, patterns) => matching(molecule, *property, patterns),
                Step::Among(name, numbers) => {
                    by_value(name, &|own| numbers.has_number(own as i64, || own.to_string()))?
                }
                &Step::Compare(ref name, bound, [less, equal, greater]) => {
                    by_value(name, &|own| (less && own < bound) || (equal && own == bound) || (greater && own > bound))?
                }
                Step::Change(change) => changed(molecule, *change, pop()),
                Step::Join(join) => {
                    let second = pop();
                    joined(molecule, *join, pop(), &second)
                }
            };
            stack.push(mask);
        }
        Ok(stack.pop().expect("a selection is not empty"))
    }
}

fn by_residue(molecule: &Molecule, test: impl FnMut(&Residue) -> bool) -> Mask {
    let picked = Vec::from_iter(molecule.residues.iter().map(test));
    molecule.atoms.iter().map(|atom| picked[atom.residue as usize]).collect()
}

fn by_atom(molecule: &Molecule, mut test: impl FnMut(&Atom, &Residue) -> bool) -> Mask {
    molecule.atoms.iter().map(|atom| test(atom, molecule.residue_of(atom))).collect()
}

fn of_class(molecule: &Molecule, class: Class) -> Mask {
    let of_kind = |kind: Kind| by_residue(molecule, |residue| residue.kind == kind);
    match class {
        Class::All | Class::None => vec![class == Class::All; molecule.atoms.len()],
        Class::Polymer => by_residue(molecule, Residue::is_polymer),
        Class::Protein => of_kind(Kind::Protein),
        Class::Nucleic => of_kind(Kind::Nucleic),
        Class::Water => of_kind(Kind::Water),
        Class::Ligand => of_kind(Kind::Ligand),
        Class::Ion => of_kind(Kind::Ion),
        Class::Hetero => by_residue(molecule, |residue| residue.is_hetero),
        Class::Metal => by_atom(molecule, |atom, _| atom.element.is_metal()),
        Class::Hydrogen => by_atom(molecule, |atom, _| atom.element == Element::HYDROGEN),
        Class::Backbone | Class::Sidechain => {
            let names = FxHashSet::from_iter(BACKBONE.split_whitespace().map(Name::new));
            by_atom(molecule, |atom, own| own.is_polymer() && names.contains(&atom.name) == (class == Class::Backbone))
        }
        Class::Guide => by_atom(molecule, |atom, own| {
            own.is_polymer() && &*atom.name == if own.kind == Kind::Protein { "CA" } else { "C4'" }
        }),
        Class::Organic | Class::Inorganic => {
            let carbons = by_atom(molecule, |atom, _| atom.element == Element::CARBON);
            let mut with_carbon = sharing(molecule, &carbons, |atom, _| atom.residue).into_iter();
            by_atom(molecule, |_, own| {
                with_carbon.next() == Some(class == Class::Organic) && matches!(own.kind, Kind::Ligand | Kind::Ion)
            })
        }
    }
}

fn matching(molecule: &Molecule, property: Property, patterns: &Patterns) -> Mask {
    let mut known = FxHashMap::<Name, bool>::default();
    let mut fits = |name: Name| *known.entry(name).or_insert_with(|| patterns.has_word(&name.to_ascii_uppercase()));
    match property {
        Property::Name => by_atom(molecule, |atom, _| fits(atom.name)),
        Property::Element => {
            let picked = Vec::from_iter((0..=u8::MAX).map(|number| fits(Name::new(Element(number).symbol()))));
            by_atom(molecule, |atom, _| picked[usize::from(atom.element.0)])
        }
        Property::Alternative => {
            by_atom(molecule, |atom, _| fits(Name::new(char::from(atom.alternative).encode_utf8(&mut [0; 2]))))
        }
        Property::ResidueName => by_residue(molecule, |own| fits(own.name)),
        Property::ResidueNumber => by_residue(molecule, |own| patterns.has_number(own.number.into(), || own.place())),
        Property::Chain => by_residue(molecule, |own| patterns.has_word(&own.chain)),
        Property::Segment => by_residue(molecule, |own| patterns.has_word(&own.segment)),
        Property::Structure => by_residue(molecule, |own| {
            patterns.has_word(match own.structure {
                Structure::Helix => "H",
                Structure::Strand => "S",
                Structure::Loop if own.kind == Kind::Protein => "L",
                Structure::Loop => "",
            })
        }),
        Property::Index | Property::Rank => {
            let numbers = (i64::from(property == Property::Index)..).take(molecule.atoms.len());
            numbers.map(|number| patterns.has_number(number, || number.to_string())).collect()
        }
    }
}

fn picked<'a>(molecule: &'a Molecule, mask: &'a [bool]) -> impl Iterator<Item = &'a Atom> {
    molecule.atoms.iter().zip(mask).filter(|own| *own.1).map(|own| own.0)
}

/// The atoms that have the `key` of a picked one.
fn sharing<K: Eq + Hash>(molecule: &Molecule, mask: &[bool], key: impl Fn(&Atom, &Residue) -> K) -> Mask {
    let keys = FxHashSet::from_iter(picked(molecule, mask).map(|atom| key(atom, molecule.residue_of(atom))));
    by_atom(molecule, |atom, residue| keys.contains(&key(atom, residue)))
}

fn near(molecule: &Molecule, mask: &[bool], distance: f32) -> Mask {
    let tree = KdTree::new(picked(molecule, mask).map(|atom| (atom.center(), 0)));
    by_atom(molecule, |atom, _| tree.has_within(atom.center(), distance))
}

/// Adds those that are up to so many `bonds` away.
fn extended(molecule: &Molecule, mut mask: Mask, bonds: u32) -> Mask {
    let (graph, mut front) = (Graph::of(molecule), Vec::from_iter((0..mask.len()).filter(|&at| mask[at])));
    for _ in 0..bonds {
        let around = front.iter().flat_map(|&atom| graph.around(atom));
        front = around.filter(|&other| !std::mem::replace(&mut mask[other], true)).collect();
        if front.is_empty() {
            break;
        }
    }
    mask
}

fn changed(molecule: &Molecule, change: Change, mask: Mask) -> Mask {
    let only = |wanted: Option<usize>| (0..molecule.atoms.len()).map(|at| Some(at) == wanted).collect();
    match change {
        Change::Not => mask.into_iter().map(|own| !own).collect(),
        Change::ByResidue => sharing(molecule, &mask, |atom, _| atom.residue),
        Change::ByChain => sharing(molecule, &mask, |_, own| (own.part, own.chain, own.segment)),
        Change::BySegment => sharing(molecule, &mask, |_, own| (own.part, own.segment)),
        Change::ByMolecule => extended(molecule, mask, u32::MAX),
        Change::ByAlphaCarbon => {
            let alphas = by_atom(molecule, |atom, _| &*atom.name == "CA" && atom.element == Element::CARBON);
            joined(molecule, Join::And, changed(molecule, Change::ByResidue, mask), &alphas)
        }
        Change::Neighbors => joined(molecule, Join::Without, extended(molecule, mask.clone(), 1), &mask),
        Change::BoundTo => {
            let graph = Graph::of(molecule);
            (0..mask.len()).map(|at| graph.around(at).any(|other| mask[other])).collect()
        }
        Change::First => only(mask.iter().position(|&own| own)),
        Change::Last => only(mask.iter().rposition(|&own| own)),
        Change::Around(distance) => joined(molecule, Join::Without, near(molecule, &mask, distance), &mask),
        Change::Expand(distance) => near(molecule, &mask, distance),
        Change::Extend(bonds) => extended(molecule, mask, bonds),
    }
}

fn joined(molecule: &Molecule, join: Join, first: Mask, second: &[bool]) -> Mask {
    let both =
        |first: Mask, keep: fn(bool, bool) -> bool| first.into_iter().zip(second).map(|(a, &b)| keep(a, b)).collect();
    match join {
        Join::And => both(first, |one, other| one && other),
        Join::Or => both(first, |one, other| one || other),
        Join::Without => both(first, |one, other| one && !other),
        Join::Within(distance) => joined(molecule, Join::And, first, &near(molecule, second, distance)),
        Join::NearTo(distance) => {
            joined(molecule, Join::Without, joined(molecule, Join::Within(distance), first, second), second)
        }
        Join::Beyond(distance) => joined(molecule, Join::Without, first, &near(molecule, second, distance)),
    }
}
