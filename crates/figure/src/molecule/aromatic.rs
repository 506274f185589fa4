//! Aromatic rings as Kekulé drew them.

use super::{Bond, Element, Graph, Molecule};

/// How many atoms are looked at to make room for one more double bond.
const MAX_SEARCH: usize = 64;

struct Matching<'a> {
    molecule: &'a Molecule,
    graph: Graph,
    /// The other end of each atom's double bond.
    partners: Vec<Option<usize>>,
}

impl Matching<'_> {
    /// The nitrogen of pyrrole, the oxygen of furan and the carbon of a carbonyl have no room.
    fn has_room(&self, atom: usize) -> bool {
        let Molecule { atoms, bonds, .. } = self.molecule;
        let most = match atoms[atom].element.0 {
            6 => 3,
            7 => 2,
            8 => 1,
            _ => 0,
        };
        self.graph.bonds(atom).len() <= most
            && self.graph.bonds(atom).all(|[_, bond]| !matches!(bonds[bond].order, 2 | 3))
    }

    /// Finds it a partner along an augmenting path.
    fn pair(&mut self, atom: usize, seen: &mut Vec<usize>) -> bool {
        let is_aromatic = |&[_, bond]: &[usize; 2]| self.molecule.bonds[bond].order == Bond::AROMATIC;
        let others = self.graph.bonds(atom).filter(is_aromatic).map(|[other, _]| other);
        let mut others = Vec::from_iter(others.filter(|&other| self.has_room(other)));
        others.sort_by_key(|&other| (self.partners[other].is_some(), self.molecule.atoms[other].element.0));
        seen.push(atom);
        for other in others {
            if !seen.contains(&other) && seen.len() < MAX_SEARCH {
                seen.push(other);
                if self.partners[other].is_none_or(|left| self.pair(left, seen)) {
                    (self.partners[atom], self.partners[other]) = (Some(other), Some(atom));
                    return true;
                }
            }
        }
        false
    }
}

impl Molecule {
    /// Makes each aromatic bond single or double, so that every carbon has one double bond if it can.
    pub(super) fn alternate_aromatic_bonds(&mut self) {
        if self.bonds.iter().all(|bond| bond.order != Bond::AROMATIC) {
            return;
        }
        let mut matching = Matching { molecule: self, graph: Graph::of(self), partners: vec![None; self.atoms.len()] };
        for (at, atom) in self.atoms.iter().enumerate() {
            if atom.element == Element::CARBON && matching.partners[at].is_none() && matching.has_room(at) {
                matching.pair(at, &mut Vec::new());
            }
        }
        let partners = matching.partners;
        for Bond { atoms: [one, other], order } in self.bonds.iter_mut().filter(|bond| bond.order == Bond::AROMATIC) {
            *order = 1 + u8::from(partners[*one as usize] == Some(*other as usize));
        }
    }
}
