//! Residues, and what kind each is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Atom, Element, Molecule, Name};

const AMINO_ACIDS: &str = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL UNK ASX GLX MSE SEC \
    PYL HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH CYX CYM CYS2 ASH GLH ASPH GLUH LYN LYSH ACE NME NH2";
const NUCLEOTIDES: &str = "A C G T U I N DA DC DG DT DU DI DN RA RC RG RU ADE CYT GUA THY URA";
/// In ångströms: further apart than this, two residues are not joined.
const LINK: f64 = 2.1;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    Protein,
    Nucleic,
    Water,
    /// A single atom.
    Ion,
    #[default]
    Ligand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Structure {
    #[default]
    Loop,
    Helix,
    Strand,
}

#[derive(Clone, Copy, Default)]
pub struct Residue {
    pub name: Name,
    pub chain: Name,
    /// In mmCIF, its `label_asym_id`.
    pub segment: Name,
    pub number: i32,
    /// A letter, or 0.
    pub insertion: u8,
    /// Which model of an assembly, or which data block. No bond is inferred between two.
    pub part: u32,
    /// Whether the file has it among the `HETATM`.
    pub is_hetero: bool,
    pub structure: Structure,
    /// These two are for [`Molecule::classify`] to set.
    pub kind: Kind,
    /// Of its chain, from 0 in the order of the file. `None` for what is no part of one.
    pub chain_index: Option<u32>,
}

pub fn is_water(residue: &str) -> bool {
    ["HOH", "WAT", "DOD", "H2O", "SOL", "TIP", "TIP3", "TIP4", "TIP5", "T3P", "T4P", "SPC", "W"].contains(&residue)
}

impl Residue {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let key = |own: &Self| (own.name, own.chain, own.segment, own.number, own.insertion, own.part);
        key(self) == key(other)
    }

    pub fn is_polymer(&self) -> bool {
        matches!(self.kind, Kind::Protein | Kind::Nucleic)
    }

    /// Simulation programs tell chains apart by their segment's name.
    pub(crate) fn chain_name(&self) -> Name {
        if self.chain.is_empty() { self.segment } else { self.chain }
    }

    /// Like `60A`.
    pub(crate) fn place(&self) -> String {
        self.number.to_string() + char::from(self.insertion).to_string().trim_matches('\0')
    }
}

impl Molecule {
    /// Finds each residue's kind and chain, once all atoms are in.
    pub fn classify(&mut self) {
        if self.residues.is_empty() {
            return self.residues.push(Residue { is_hetero: true, ..Residue::default() });
        }
        let names = |list: &'static str, kind| list.split_whitespace().map(move |name| (Name::new(name), kind));
        let known = FxHashMap::from_iter(names(AMINO_ACIDS, Kind::Protein).chain(names(NUCLEOTIDES, Kind::Nucleic)));
        let (runs, mut chains) = (Vec::from_iter(self.runs()), FxHashMap::default());
        for (at, run) in runs.iter().enumerate() {
            let index = self.atoms[run.start].residue as usize;
            let beside = [at.checked_sub(1), Some(at + 1)].map(|at| runs.get(at?));
            let kind = self.kind_of(run, beside, known.get(&self.residues[index].name).copied());
            let own = &mut self.residues[index];
            own.kind = kind;
            let (key, next) = ((own.part, own.chain_name()), chains.len() as u32);
            let is_in_chain = own.is_polymer() || (kind == Kind::Ligand && !own.is_hetero && !own.chain.is_empty());
            own.chain_index = is_in_chain.then(|| *chains.entry(key).or_insert(next));
        }
    }

    fn kind_of(&self, run: &Range<usize>, [before, after]: [Option<&Range<usize>>; 2], by_name: Option<Kind>) -> Kind {
        let (lone, residue) = (&self.atoms[run.start], self.residue_of(&self.atoms[run.start]));
        if is_water(&residue.name) && !(residue.is_hetero && lone.element.is_metal()) {
            return Kind::Water;
        } else if let Some(kind) = by_name.filter(|_| !residue.is_hetero) {
            return kind;
        }
        for (kind, [first, middle, last]) in [(Kind::Protein, ["N", "CA", "C"]), (Kind::Nucleic, ["P", "C4'", "O3'"])] {
            let place = |run: Option<&Range<usize>>, name| Some(self.atoms[self.find(run?, &[name])?].position);
            let joins = |one, next| place(one, last).zip(place(next, first)).is_some_and(|(a, b)| a.distance(b) < LINK);
            let has_middle = place(Some(run), middle).is_some();
            if (has_middle || by_name == Some(kind)) && (joins(before, Some(run)) || joins(Some(run), after)) {
                return kind;
            }
        }
        match () {
            () if ["CA", "BB"].contains(&&*lone.name) && by_name == Some(Kind::Protein) => Kind::Protein,
            () if run.len() == 1 && lone.element != Element::CARBON && !residue.name.is_empty() => Kind::Ion,
            () => Kind::Ligand,
        }
    }

    /// Whether each atom is in the first of its residue's alternative places, or has only one.
    pub(crate) fn first_places(&self) -> Vec<bool> {
        let mut chosen = FxHashMap::default();
        let is_first = |atom: &Atom| {
            let Residue { part, chain, number, insertion, .. } = *self.residue_of(atom);
            atom.alternative == 0
                || *chosen.entry((part, chain, number, insertion)).or_insert(atom.alternative) == atom.alternative
        };
        self.atoms.iter().map(is_first).collect()
    }
}
