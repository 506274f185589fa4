//! Secondary structure from hydrogen bonds (Kabsch and Sander 1983, "Dictionary of protein secondary structure").

use glam::Vec3;

use super::{Kind, Molecule, Structure};
use crate::kd_tree::KdTree;

/// In kcal/mol: a hydrogen bond has less.
const MAX_ENERGY: f32 = -0.5;
/// In ångströms, between the alpha carbons of residues that may have one.
const REACH: f32 = 9.0;
const MAX_PEPTIDE_BOND: f32 = 2.5;
const MAX_NEIGHBOURS: usize = 100;

struct Peptide {
    residue: usize,
    nitrogen: Vec3,
    alpha: Vec3,
    carbon: Vec3,
    oxygen: Vec3,
    /// Proline has none.
    hydrogen: Option<Vec3>,
    /// Counts the breaks in the backbone before it.
    stretch: usize,
}

/// Two residues that face each other across a sheet.
#[derive(Clone, Copy)]
struct Bridge {
    ends: [usize; 2],
    is_parallel: bool,
}

struct Backbone {
    peptides: Vec<Peptide>,
    /// For each NH, the two CO that bind it best.
    acceptors: Vec<[Option<usize>; 2]>,
}

fn energy(hydrogen: Vec3, donor: &Peptide, acceptor: &Peptide) -> f32 {
    let across = |atom: Vec3| atom.distance(acceptor.oxygen).recip() - atom.distance(acceptor.carbon).recip();
    0.42 * 0.2 * 332.0 * (across(donor.nitrogen) - across(hydrogen))
}

impl Backbone {
    fn of(molecule: &Molecule) -> Self {
        let mut peptides = Vec::<Peptide>::new();
        for run in molecule.runs() {
            let residue = molecule.atoms[run.start].residue as usize;
            if molecule.residues[residue].kind != Kind::Protein {
                continue;
            }
            let names: [&[&str]; 4] = [&["N"], &["CA"], &["C"], &["O", "OC1", "OT1", "O1"]];
            let atoms = names.map(|names| molecule.find(&run, names).map(|at| molecule.atoms[at].center()));
            let [Some(nitrogen), Some(alpha), Some(carbon), Some(oxygen)] = atoms else { continue };
            let before = peptides.last().filter(|last| last.carbon.distance(nitrogen) < MAX_PEPTIDE_BOND);
            let stretch = peptides.last().map_or(0, |last| last.stretch + usize::from(before.is_none()));
            let donor = before.filter(|_| &*molecule.residues[residue].name != "PRO");
            let hydrogen = donor.map(|last| nitrogen + (last.carbon - last.oxygen).normalize_or_zero());
            peptides.push(Peptide { residue, nitrogen, alpha, carbon, oxygen, hydrogen, stretch });
        }
        let (tree, mut near) = (KdTree::new(peptides.iter().map(|own| own.alpha).zip(0..)), Vec::new());
        let acceptors = |(at, donor): (usize, &Peptide)| {
            let (Some(hydrogen), mut best) = (donor.hydrogen, [(MAX_ENERGY, None); 2]) else { return [None; 2] };
            tree.collect(donor.alpha, REACH, MAX_NEIGHBOURS, &mut near);
            for other in near.iter().map(|&other| other as usize).filter(|&other| other != at && other + 1 != at) {
                let own = (energy(hydrogen, donor, &peptides[other]), Some(other));
                if own.0 < best[1].0 {
                    best = if own.0 < best[0].0 { [own, best[0]] } else { [best[0], own] };
                }
            }
            best.map(|(_, acceptor)| acceptor)
        };
        Self { acceptors: peptides.iter().enumerate().map(acceptors).collect(), peptides }
    }

    /// From the CO of one to the NH of another.
    fn binds(&self, acceptor: usize, donor: usize) -> bool {
        self.acceptors[donor].contains(&Some(acceptor))
    }

    fn is_unbroken(&self, first: usize, last: usize) -> bool {
        self.peptides.get(first).zip(self.peptides.get(last)).is_some_and(|(one, other)| one.stretch == other.stretch)
    }

    fn bridge(&self, ends @ [i, j]: [usize; 2]) -> Option<Bridge> {
        if j < i + 3 || !ends.iter().all(|&at| self.is_unbroken(at.wrapping_sub(1), at + 1)) {
            return None;
        }
        let spans = |one: usize, other: usize| self.binds(one - 1, other) && self.binds(other, one + 1);
        let is_parallel = spans(i, j) || spans(j, i);
        let faces = (self.binds(i, j) && self.binds(j, i)) || (self.binds(i - 1, j + 1) && self.binds(j - 1, i + 1));
        (is_parallel || faces).then_some(Bridge { ends, is_parallel })
    }

    /// In the order of their first ends. Each lies beside a hydrogen bond.
    fn bridges(&self) -> Vec<Bridge> {
        let bonds =
            (0..).zip(&self.acceptors).flat_map(|(donor, own)| own.iter().flatten().map(move |&own| [own, donor]));
        // The first residue has no hydrogen, so no donor is 0.
        let beside =
            |[acceptor, donor]: [usize; 2]| [[acceptor, donor], [acceptor + 1, donor], [acceptor + 1, donor - 1]];
        let mut pairs = Vec::from_iter(bonds.flat_map(beside).map(|[i, j]| [i.min(j), i.max(j)]));
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().filter_map(|ends| self.bridge(ends)).collect()
    }

    /// Two bridges make a ladder if they follow each other, or have only a bulge between them. A lone one is left a loop.
    fn mark_strands(&self, structures: &mut [Structure]) {
        let bridges = self.bridges();
        for (at, one) in bridges.iter().enumerate() {
            for next in bridges[at + 1..].iter().take_while(|next| next.ends[0] < one.ends[0] + 6) {
                let far = if one.is_parallel { [one.ends[1], next.ends[1]] } else { [next.ends[1], one.ends[1]] };
                let sides = [[one.ends[0], next.ends[0]], far];
                let steps = sides.map(|[first, last]| last.saturating_sub(first));
                let is_near = steps.iter().all(|step| (1..6).contains(step)) && steps.iter().any(|&step| step < 3);
                if one.is_parallel == next.is_parallel && is_near && sides.iter().all(|&[a, b]| self.is_unbroken(a, b))
                {
                    sides.into_iter().for_each(|[first, last]| structures[first..=last].fill(Structure::Strand));
                }
            }
        }
    }

    /// Two turns in a row make a helix. An alpha helix comes before a strand, and the others only fill what is left.
    fn mark_helices(&self, structures: &mut [Structure]) {
        for length in [4, 3, 5] {
            let turns = |at: usize| self.is_unbroken(at, at + length) && self.binds(at, at + length);
            let before = structures.to_vec();
            for at in (1..structures.len()).filter(|&at| turns(at - 1) && turns(at)) {
                let is_free = |own: &Structure| *own == Structure::Loop || (length == 5 && *own == Structure::Helix);
                if length == 4 || before[at..at + length].iter().all(is_free) {
                    structures[at..at + length].fill(Structure::Helix);
                }
            }
        }
    }
}

impl Molecule {
    /// Unless the file gives it.
    pub(crate) fn find_structure(&mut self) {
        if std::mem::replace(&mut self.has_structure, true) {
            return;
        }
        let backbone = Backbone::of(self);
        let mut structures = vec![Structure::Loop; backbone.peptides.len()];
        backbone.mark_strands(&mut structures);
        backbone.mark_helices(&mut structures);
        backbone
            .peptides
            .iter()
            .zip(structures)
            .for_each(|(peptide, own)| self.residues[peptide.residue].structure = own);
    }
}
