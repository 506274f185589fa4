//! The definition of a chemical component, as the Protein Data Bank and refinement programs write it.

use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Atom, Bond, Molecule, Name, Residue};

use super::super::{Parser, value};
use super::Block;
use crate::Error;

/// Those of an experiment, ideal ones, and those of a library of restraints.
const COORDINATES: [[&str; 3]; 3] = [
    ["model_cartn_x", "model_cartn_y", "model_cartn_z"],
    ["pdbx_model_cartn_x_ideal", "pdbx_model_cartn_y_ideal", "pdbx_model_cartn_z_ideal"],
    ["x", "y", "z"],
];
const BOND_COLUMNS: [&str; 4] = ["atom_id_1", "atom_id_2", "value_order|type", "comp_id"];
/// No residue has more.
const MAX_MULTIPLE_BONDS: usize = 200;

pub fn is_one(block: &Block) -> bool {
    COORDINATES.iter().any(|[x, ..]| block.has("chem_comp_atom_", x))
}

pub fn order(word: &str) -> u8 {
    match &*word.get(..4).unwrap_or_default().to_ascii_lowercase() {
        "doub" => 2,
        "trip" => 3,
        "arom" | "delo" => Bond::AROMATIC,
        _ => 1,
    }
}

pub fn parse<'a>(parser: &mut Parser<'a>, block: &Block<'a>) -> Result<(), Error> {
    let Parser { molecule, coordinates, labels, text, .. } = parser;
    let known = |names: &&[&str; 3]| block.rows("chem_comp_atom_", **names).filter(|[x, ..]| !x.is_empty()).count();
    let [x, y, z] = *COORDINATES.iter().rev().max_by_key(known).expect("there are some");
    let (slot, mut numbers) = (molecule.columns.offer("charge"), FxHashMap::default());
    for [x, y, z, name, symbol, residue, charge] in
        block.rows("chem_comp_atom_", [x, y, z, "atom_id", "type_symbol", "comp_id", "partial_charge|charge"])
    {
        let position = coordinates.read_with(
            [x, y, z],
            |_| true,
            |_, word| text.error(word, "this is not a coordinate", "write it like -1.5"),
        );
        let atom = Atom::new(position, labels.element(if symbol.is_empty() { name } else { symbol }, true));
        numbers.insert(name, molecule.atoms.len() as u32);
        molecule.push(
            Atom { name: Name::of_atom(name), ..atom },
            Residue { name: Name::new(residue), number: 1, is_hetero: true, ..Residue::default() },
        );
        molecule.columns.push(slot, || value(charge));
    }
    let end = |name: &str| {
        numbers
            .get(name)
            .copied()
            .ok_or_else(|| text.error(name, "there is no such atom", "name one of `_chem_comp_atom`"))
    };
    for [one, other, kind, _] in block.rows("chem_comp_bond_", BOND_COLUMNS) {
        molecule.bonds.push(Bond::new(end(one)?, end(other)?, order(kind)));
    }
    let bonded = !molecule.bonds.is_empty();
    molecule.atoms.iter_mut().for_each(|atom| atom.bonded = bonded);
    Ok(())
}

/// A macromolecule's file may define its residues too. Their single bonds follow from distances.
pub fn add_multiple_bonds(molecule: &mut Molecule, block: &Block) {
    let mut defined = FxHashMap::<Name, Vec<_>>::default();
    for [one, other, kind, residue] in block.rows("chem_comp_bond_", BOND_COLUMNS).filter(|row| order(row[2]) > 1) {
        defined.entry(Name::new(residue)).or_default().push(([one, other], order(kind)));
    }
    for run in Vec::from_iter(molecule.runs().filter(|_| !defined.is_empty())) {
        for (names, order) in defined
            .get(&molecule.residue_of(&molecule.atoms[run.start]).name)
            .into_iter()
            .flatten()
            .take(MAX_MULTIPLE_BONDS)
        {
            if let [Some(one), Some(other)] = names.map(|name| molecule.find(&run, &[name])) {
                molecule.bonds.push(Bond::new(one as u32, other as u32, *order));
            }
        }
    }
}
