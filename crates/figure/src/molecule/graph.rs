//! For each atom, those that it is joined to.

use super::Molecule;

pub struct Graph {
    starts: Vec<u32>,
    /// The other atom, and the number of the bond.
    ends: Vec<[u32; 2]>,
}

impl Graph {
    pub fn new(count: usize, pairs: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().flatten().for_each(|atom| starts[atom as usize] += 1);
        (1..=count).for_each(|at| starts[at] += starts[at - 1]);
        let mut ends = vec![[0; 2]; starts[count] as usize];
        for (number, [one, other]) in (0..).zip(pairs) {
            for (from, to) in [(one, other), (other, one)] {
                starts[from as usize] -= 1;
                ends[starts[from as usize] as usize] = [to, number];
            }
        }
        Self { starts, ends }
    }

    pub fn of(molecule: &Molecule) -> Self {
        Self::new(molecule.atoms.len(), molecule.bonds.iter().map(|bond| bond.atoms))
    }

    /// The latest bond comes first.
    pub fn bonds(&self, atom: usize) -> impl ExactSizeIterator<Item = [usize; 2]> + Clone {
        self.ends[self.starts[atom] as usize..self.starts[atom + 1] as usize]
            .iter()
            .map(|end| end.map(|own| own as usize))
    }

    pub fn around(&self, atom: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.bonds(atom).map(|[other, _]| other)
    }
}
