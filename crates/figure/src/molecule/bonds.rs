//! Bonds from distances.

use glam::Vec3;
use tsuya_scene::parallel;

use super::{Atom, Bond, Element, Molecule};
use crate::kd_tree::KdTree;

/// Atoms are bonded up to this far past the sum of their covalent radii.
pub const TOLERANCE: f32 = 0.4;
/// No matter is denser than this, in atoms per cubic ångström.
const MAX_DENSITY: f32 = 0.5;
pub(crate) const CROWDED: &str = "atoms that lie far too close together get no bonds; lengths should be in ångströms";

impl Molecule {
    fn are_bonded(&self, [one, other]: [&Atom; 2], distance_squared: f32) -> bool {
        let reach = one.element.covalent_radius() + other.element.covalent_radius() + TOLERANCE;
        let both_hydrogen = one.element == Element::HYDROGEN && other.element == Element::HYDROGEN;
        distance_squared > 0.16
            && distance_squared < if both_hydrogen { 0.64 } else { reach * reach }
            && !(one.bonded && other.bonded)
            && !one.rivals(other)
            && [one, other].iter().all(|atom| atom.element.type_index().is_none())
            && self.residue_of(one).part == self.residue_of(other).part
    }

    /// The furthest that a bond may reach.
    pub(super) fn longest_bond(&self) -> f32 {
        2.0 * self.atoms.iter().map(|atom| atom.element.covalent_radius()).fold(0.0, f32::max) + TOLERANCE
    }

    /// Among `sites`, each a place and its atom: the bonded pairs of which the lower is among the first `count`. With them
    /// comes whether some were too crowded to tell.
    pub(super) fn bonded_sites(&self, sites: &[(Vec3, u32)], count: usize) -> (Vec<[u32; 2]>, bool) {
        const BATCH: usize = 4096;
        let (tree, half) =
            (KdTree::new(sites.iter().map(|own| own.0).zip(0..)), (self.longest_bond() + TOLERANCE) / 2.0);
        let batches = parallel::map((0..count).step_by(BATCH), |first| {
            let (mut pairs, mut near, mut is_crowded) = (Vec::new(), Vec::new(), false);
            for (one, &(place, atom)) in (first as u32..).zip(&sites[first..count.min(first + BATCH)]) {
                let atom = &self.atoms[atom as usize];
                let reach = atom.element.covalent_radius() + half;
                is_crowded |=
                    !tree.collect(place, reach, (MAX_DENSITY * 4.2 * reach.powi(3)).max(32.0) as usize, &mut near);
                let is_bonded = |&&other: &&u32| {
                    let (own, index) = sites[other as usize];
                    one < other && self.are_bonded([atom, &self.atoms[index as usize]], own.distance_squared(place))
                };
                pairs.extend(near.iter().filter(is_bonded).map(|&other| [one, other]));
            }
            (pairs, is_crowded)
        });
        let is_crowded = batches.iter().any(|batch| batch.1);
        (batches.into_iter().flat_map(|batch| batch.0).collect(), is_crowded)
    }

    /// Adds those that the file leaves open among the `wanted` atoms. Returns a warning.
    pub(crate) fn complete_bonds(&mut self, wanted: impl Fn(usize) -> bool) -> Option<String> {
        let mut warning = None;
        if self.atoms.iter().any(|atom| !atom.bonded && atom.element.type_index().is_none()) {
            let sites =
                Vec::from_iter(self.atoms.iter().map(Atom::center).zip(0..).filter(|&(_, at)| wanted(at as usize)));
            let (pairs, is_crowded) = self.bonded_sites(&sites, sites.len());
            let atoms = pairs.iter().map(|pair| pair.map(|site| sites[site as usize].1));
            self.bonds.extend(atoms.map(|[one, other]| Bond::new(one, other, 1)));
            warning = is_crowded.then(|| CROWDED.to_owned());
        }
        self.sort_bonds();
        self.alternate_aromatic_bonds();
        warning
    }
}
