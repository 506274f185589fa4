//! What the formats with residues share: elements from atoms' names, secondary structure, and assemblies.

use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Atom, Copies, Element, Molecule, Name, Residue, Structure, is_water, symmetry};

use super::labels::Labels;
use super::{Parser, Reading};
use crate::message::{listed, quoted};
use crate::{Error, Reason};

const CHARMM_IONS: [(&str, &str); 8] = [
    ("LIT", "Li"),
    ("SOD", "Na"),
    ("POT", "K"),
    ("RUB", "Rb"),
    ("CES", "Cs"),
    ("CAL", "Ca"),
    ("BAR", "Ba"),
    ("CLA", "Cl"),
];
/// Of the symbols that start as H, C, N, O, S or P do, those that are no usual name of such an atom, as CA and NE are.
const UNUSUAL_NAMES: [&str; 10] = ["CL", "CO", "CR", "CU", "NI", "PT", "SE", "SI", "SN", "SR"];
/// In ångströms: only the elements up to fluorine have so short a bond to carbon.
const SHORT_BOND: f64 = 1.58;
/// An atom's neighbours are looked for this many lines before and after it.
const NEARBY_SITES: usize = 100;

/// No helix or strand has more residues.
const MAX_ELEMENT: usize = 2000;

fn letters(name: &str) -> &str {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).find(|run| !run.is_empty()).unwrap_or_default()
}

/// For a file that gives no element: the likeliest one, and what it is if it has a short bond. `is_wide` says that the name's place in
/// its columns is that of a symbol of two letters.
fn element_of_name<'a>(
    labels: &mut Labels<'a>,
    name: &'a str,
    residue: &str,
    is_wide: bool,
) -> (Element, Option<Element>) {
    let own = letters(name);
    let is_ion = (name == residue && name != "W")
        || (own.eq_ignore_ascii_case(letters(residue)) && own.len() == 2 && name.len() <= residue.len());
    let charmm = CHARMM_IONS.iter().find(|(ion, _)| *ion == name).map(|(_, symbol)| *symbol);
    if let Some(ion) = Element::from_symbol(charmm.unwrap_or(own)).filter(|_| is_ion) {
        return (ion, None);
    }
    // A coarse-grained bead, and the massless site of a model of water.
    if name == "BB" || (own == "SC" && name.len() == 3) || (name.starts_with(['M', 'E', 'L']) && is_water(residue)) {
        return (if is_water(residue) { Element::HYDROGEN } else { Element::CARBON }, None);
    } else if name == "W" && residue == "W" {
        return (Element::OXYGEN, None);
    }
    let (first, pair) = (own.get(..1).unwrap_or(name), own.get(..2).unwrap_or_default());
    let single = Element::from_symbol(first);
    let is_organic = matches!(single, Some(Element(1 | 6..=8 | 15 | 16)));
    let is_spelt_as_symbol = matches!(own.as_bytes(), [b'A'..=b'Z', b'a'..=b'z']);
    let is_unusual = !is_organic || UNUSUAL_NAMES.iter().any(|symbol| symbol.eq_ignore_ascii_case(pair));
    let is_halogen = ["CL", "BR"].contains(&pair) && own.len() == 3;
    let is_pair = is_wide || is_spelt_as_symbol || is_halogen || (is_unusual && own.len() == 2);
    match Element::from_symbol(pair).filter(|element| is_pair && element.0 <= 96) {
        Some(element) => (element, single.filter(|single| single.0 <= 9 && element.0 > 9 && !is_spelt_as_symbol)),
        None => (single.unwrap_or_else(|| labels.element(name, true)), None),
    }
}

/// The first byte of an insertion code or of an alternative place, or 0.
pub fn letter(word: &str) -> u8 {
    word.bytes().next().unwrap_or(0)
}

impl<'a> Parser<'a> {
    /// Adds an atom whose file may have given it no `element`. `names` are its own and its residue's.
    pub fn push_named(
        &mut self,
        mut atom: Atom,
        residue: Residue,
        [name, of_residue]: [&'a str; 2],
        element: Option<Element>,
        is_wide: bool,
    ) {
        let known = self.labels.named(name).or(element).map(|element| (element, None));
        let (element, lighter) = known.unwrap_or_else(|| element_of_name(&mut self.labels, name, of_residue, is_wide));
        self.lighter.extend(lighter.map(|lighter| (self.molecule.atoms.len(), lighter)));
        (atom.element, atom.name) = (element, Name::of_atom(name));
        self.molecule.push(atom, Residue { name: Name::new(of_residue), ..residue });
    }

    /// A protein's crystal needs it only to fill a supercell.
    pub fn set_space_group(&mut self, name: &str) {
        let Some(cell) = self.molecule.cell.filter(|_| !name.is_empty() && self.reading.options.figure.has_supercell())
        else {
            return;
        };
        match symmetry::group(name, false, cell.matrix3) {
            Some((operations, _)) if operations.len() > 1 => self.molecule.symmetry = operations,
            Some(_) => {}
            None => self
                .reading
                .warn(format!("its space group {} is not known, so its cells hold only its own atoms", quoted(name))),
        }
    }
}

/// Once all atoms are in.
pub fn settle(molecule: &mut Molecule, lighter: &[(usize, Element)]) {
    for &(at, lighter) in lighter {
        let atom = molecule.atoms[at];
        let is_close = |other: &Atom| {
            atom.residue == other.residue
                && !atom.rivals(other)
                && (0.5..SHORT_BOND).contains(&atom.position.distance(other.position))
        };
        if molecule.atoms[at.saturating_sub(NEARBY_SITES)..].iter().take(2 * NEARBY_SITES).any(is_close) {
            molecule.atoms[at].element = lighter;
        }
    }
    molecule.classify();
}

/// Of a polymer, the Protein Data Bank lists either all bonds or only the unusual ones.
pub fn distrust_partial_bonds(molecule: &mut Molecule) {
    for run in Vec::from_iter(molecule.runs()) {
        let residue = *molecule.residue_of(&molecule.atoms[run.start]);
        if !residue.is_hetero && !is_water(&residue.name) && molecule.atoms[run.clone()].iter().any(|atom| !atom.bonded)
        {
            molecule.atoms[run].iter_mut().for_each(|atom| atom.bonded = false);
        }
    }
}

/// Each of the `elements` has the chain, the number and the insertion code of its first and its last residue.
pub fn set_structure<'a>(molecule: &mut Molecule, elements: impl Iterator<Item = (Structure, [[&'a str; 3]; 2])>) {
    let (elements, mut places) = (Vec::from_iter(elements), FxHashMap::<_, Vec<usize>>::default());
    for (at, own) in molecule.residues.iter().enumerate().filter(|_| !elements.is_empty()) {
        places.entry((own.chain, own.number, own.insertion)).or_default().push(at);
    }
    for (structure, ends) in elements {
        let [first, last] = ends
            .map(|[chain, number, insertion]| Some((Name::new(chain), number.parse::<i32>().ok()?, letter(insertion))));
        // An assembly's file has each place once in every model.
        let [firsts, lasts] = [first, last].map(|end| places.get(&end?));
        let pairs = firsts.into_iter().flatten().zip(lasts.into_iter().flatten()).take(MAX_ELEMENT);
        for (&first, &last) in pairs.filter(|&(&first, last)| (first..first + MAX_ELEMENT).contains(last)) {
            molecule.residues[first..=last].iter_mut().for_each(|own| own.structure = structure);
            molecule.has_structure = true;
        }
    }
}

/// Of `all` the parts of assemblies, each with the name of its own: those of the one that is asked for.
pub fn choose_assembly(reading: &Reading, all: Vec<(&str, Copies)>, lacks_copies: bool) -> Result<Vec<Copies>, Error> {
    let Some(wanted) = &reading.options.figure.assembly else {
        match all.iter().find(|(_, own)| own.placements.iter().any(|own| !own.abs_diff_eq(Default::default(), 1e-4))) {
            Some((name, _)) => reading.warn(format!("only the atoms in the file are drawn; --assembly {name} adds the copies that make up its biological assembly")),
            None if lacks_copies => reading.warn("only the atoms in the file are drawn, and not the copies of them that make up its biological assembly"),
            None => {}
        }
        return Ok(Vec::new());
    };
    let mut names = Vec::from_iter(all.iter().map(|own| own.0));
    names.dedup();
    let chosen = Vec::from_iter(all.into_iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|own| own.1));
    if chosen.iter().map(|own| own.placements.len()).sum::<usize>() > Molecule::MAX_COPIES || chosen.len() > MAX_ELEMENT
    {
        return Err(too_many_copies(reading));
    } else if chosen.is_empty() {
        let mend =
            listed(names.into_iter()).map_or("it describes none".to_owned(), |names| format!("choose from {names}"));
        return Err(reading.error(format!("it has no assembly {}: {mend}", quoted(wanted))).because(Reason::Invalid));
    }
    Ok(chosen)
}

pub fn too_many_copies(reading: &Reading) -> Error {
    reading
        .error(format!("its assembly has more than the limit of {} copies", Molecule::MAX_COPIES))
        .because(Reason::TooLarge)
}
