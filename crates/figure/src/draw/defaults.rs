//! What is drawn of a molecule where the user names nothing.

use super::plan::FEW_IN_CRYSTAL;
use super::{Held, Part, Plan, cartoon};
use crate::Style;
use crate::kd_tree::KdTree;
use crate::molecule::{Atom, Kind, Molecule, Periodicity, Residue, Role};

/// Up to this many atoms, bonds can be told apart.
const FEW_ATOMS: usize = 500;
/// A shorter peptide is a small molecule.
const MIN_RESIDUES: usize = 8;
/// In ångströms: an ion this near to a molecule is bound to it.
const BOUND: f32 = 2.8;

/// The usual distance to the nearest neighbour, from a few of the atoms.
pub(super) fn spacing(Molecule { atoms, .. }: &Molecule) -> Option<f32> {
    let nearest = |atom: &Atom| {
        let squares = atoms.iter().map(|other| other.position.distance_squared(atom.position));
        squares.filter(|&square| square > 1e-20).min_by(f64::total_cmp)
    };
    let mut squares = Vec::from_iter(atoms.iter().step_by(atoms.len().div_ceil(25).max(1)).filter_map(nearest));
    squares.sort_by(f64::total_cmp);
    Some(squares[squares.len().checked_sub(1)? / 2].sqrt() as f32)
}

/// Those that only salt a simulation's water.
fn free_ions(molecule: &Molecule) -> Vec<usize> {
    let (atoms, kind) = (&molecule.atoms, |atom: &Atom| molecule.residue_of(atom).kind);
    let solute = atoms.iter().filter(|atom| !matches!(kind(atom), Kind::Water | Kind::Ion));
    let tree = KdTree::new(solute.map(|atom| (atom.center(), 0)));
    (0..atoms.len())
        .filter(|&at| kind(&atoms[at]) == Kind::Ion && !tree.has_within(atoms[at].center(), BOUND))
        .collect()
}

impl Plan<'_> {
    pub(super) fn choose_parts(&mut self, held: &Held) {
        let (molecule, is_crystal) = (&self.molecule, self.molecule.periodicity == Periodicity::Crystal);
        let hides_water = !self.request.water && molecule.residues.iter().any(|residue| residue.chain_index.is_some());
        let mut mask = if is_crystal { vec![true; molecule.atoms.len()] } else { molecule.first_places() };
        let (alternatives, mut waters) = (mask.iter().filter(|own| !**own).count(), 0);
        for (own, atom) in mask.iter_mut().zip(&molecule.atoms).filter(|_| hides_water) {
            let is_hidden = molecule.residue_of(atom).kind == Kind::Water;
            (*own, waters) = (*own && !is_hidden, waters + usize::from(is_hidden));
        }
        let salt =
            if waters > 0 && molecule.periodicity == Periodicity::Wrapped { free_ions(molecule) } else { Vec::new() };
        salt.iter().for_each(|&at| mask[at] = false);
        self.notes.extend((!salt.is_empty()).then(|| format!("{} ions in the water are left out with it", salt.len())));
        self.notes.extend((waters > 0).then(|| format!("{waters} atoms of water are left out; --water draws them")));
        self.notes
            .extend((alternatives > 0).then(|| format!("{alternatives} alternative places of atoms are left out")));

        let (mut is_traced, count) = (
            vec![false; molecule.residues.len()],
            super::members(&mask).filter(|&at| molecule.atoms[at].role == Role::Own).count(),
        );
        for guide in cartoon::stretches(molecule, &mask).iter().flatten() {
            is_traced[molecule.atoms[guide.atom].residue as usize] = true;
        }
        let style = self.request.style.unwrap_or(match () {
            () if is_traced.iter().filter(|own| **own).count() >= MIN_RESIDUES => Style::Cartoon,
            () if count <= if is_crystal { FEW_IN_CRYSTAL } else { FEW_ATOMS } && held.type_radius.is_none() => {
                Style::BallAndStick
            }
            () => Style::SpaceFilling,
        });
        let has_polymer = is_traced.contains(&true);
        let style_of = |atom: &Atom, residue: &Residue| match style {
            Style::SpaceFilling | Style::BallAndStick | Style::Sticks => style,
            Style::Surface if !has_polymer || residue.is_polymer() => style,
            _ if is_traced[atom.residue as usize] => style,
            _ if matches!(residue.kind, Kind::Ion) => Style::SpaceFilling,
            _ if matches!(residue.kind, Kind::Water) => Style::BallAndStick,
            _ => Style::Sticks,
        };
        let others = [Style::Sticks, Style::SpaceFilling, Style::BallAndStick].into_iter().filter(|&own| own != style);
        for own in [style].into_iter().chain(others) {
            let picked = mask
                .iter()
                .zip(&molecule.atoms)
                .map(|(&shown, atom)| shown && style_of(atom, molecule.residue_of(atom)) == own);
            let part = Part::new(own, picked.collect());
            // An ion is far smaller than its atom, and a ligand must be seen beside a whole protein.
            let scale = match own {
                Style::SpaceFilling if own != style => 0.6,
                Style::Sticks if own != style && has_polymer => 1.35,
                _ => 1.0,
            };
            if part.mask.contains(&true) {
                self.parts.push(Part { scale, ..part });
            } else if own == style && part.is_ribbon() {
                self.warnings
                    .push(format!("it has no protein or nucleic acid for a {style}, so it is drawn as sticks"));
            }
        }
    }
}
