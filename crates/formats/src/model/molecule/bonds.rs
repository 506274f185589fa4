//! Bonds from distances, in linear time: atoms are binned in a grid, and each looks only into the cells around it.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::elements::Element;
use super::{Atom, Bond, Molecule, Reading};

/// Atoms are bonded up to this far past the sum of their covalent radii.
pub const TOLERANCE: f32 = 0.4;
/// No matter is denser than this, in atoms per cubic ångström.
const MAX_DENSITY: f32 = 0.5;

fn are_bonded(one: &Atom, other: &Atom) -> bool {
    let reach = one.element.covalent_radius() + other.element.covalent_radius() + TOLERANCE;
    let distance_squared = one.center().distance_squared(other.center());
    let both_hydrogen = one.element == Element::HYDROGEN && other.element == Element::HYDROGEN;
    !(one.bonded && other.bonded)
        && one.block == other.block
        && [one, other].iter().all(|atom| atom.element.type_index().is_none())
        && distance_squared > 0.16
        && distance_squared < if both_hydrogen { 0.64 } else { reach * reach }
}

/// Adds those that the file leaves open, and leaves each bond listed once.
pub fn complete(reading: &Reading, molecule: &mut Molecule) {
    let Molecule { atoms, bonds, .. } = molecule;
    if atoms.iter().any(|atom| !atom.bonded && atom.element.type_index().is_none()) {
        let side = 2.0 * atoms.iter().map(|atom| atom.element.covalent_radius()).fold(0.0, f32::max) + TOLERANCE;
        let cell = |atom: &Atom| (atom.center() / side).floor().as_ivec3();
        let mut cells = FxHashMap::<IVec3, Vec<u32>>::default();
        (0..).zip(atoms.iter()).for_each(|(index, atom)| cells.entry(cell(atom)).or_default().push(index));
        let count = cells.len();
        cells.retain(|_, members| members.len() as f32 <= (MAX_DENSITY * side.powi(3)).max(32.0));
        if cells.len() < count {
            reading.warn("atoms that lie far too close together get no bonds; lengths should be in ångströms");
        }
        let atoms = &*atoms;
        let within = |(place, members): (&IVec3, &Vec<u32>)| {
            let steps = (0..27).map(|step| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1);
            let near = steps.filter_map(|step| cells.get(&place.wrapping_add(step))).flatten();
            let pairs = near.flat_map(|&other| members.iter().map(move |&one| (one, other)));
            let bonded =
                pairs.filter(|&(one, other)| one < other && are_bonded(&atoms[one as usize], &atoms[other as usize]));
            bonded.map(|(one, other)| Bond::new(one, other, 1)).collect::<Vec<_>>()
        };
        bonds.par_extend(cells.par_iter().flat_map_iter(within));
    }
    molecule.sort_bonds();
}
