//! What the Protein Data Bank's two formats share: elements from atoms' names, and which atoms to draw.

use rustc_hash::FxHashMap;

use super::elements::Element;
use super::labels::Labels;
use super::{Atom, Molecule, Reading};

pub const ASSEMBLY_WARNING: &str =
    "only the atoms in the file are drawn, and not the copies of them that make up its biological assembly";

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

pub struct Site<'a> {
    pub atom: Atom,
    /// What it is if it has a short bond. `CL` may be a carbon.
    pub lighter: Option<Element>,
    pub is_polymer: bool,
    pub residue: &'a str,
    /// Which model of an assembly, or which data block.
    pub part: usize,
    /// The residue's chain and number.
    pub place: [&'a str; 2],
    /// Empty unless it is one of several places that the atom may be in.
    pub alternative: &'a str,
}

fn letters(name: &str) -> &str {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).find(|run| !run.is_empty()).unwrap_or_default()
}

/// For a file that gives no element: the likeliest one, and [`Site::lighter`]. `is_wide` says that the name's place in
/// its columns is that of a symbol of two letters.
pub fn element_of_name<'a>(
    labels: &mut Labels<'a>,
    name: &'a str,
    residue: &str,
    is_wide: bool,
) -> (Element, Option<Element>) {
    let own = letters(name);
    let is_ion = name == residue
        || (own.eq_ignore_ascii_case(letters(residue)) && own.len() == 2 && name.len() <= residue.len());
    let charmm = CHARMM_IONS.iter().find(|(ion, _)| *ion == name).map(|(_, symbol)| *symbol);
    if let Some(ion) = Element::from_symbol(charmm.unwrap_or(own)).filter(|_| is_ion) {
        return (ion, None);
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

fn is_water(residue: &str) -> bool {
    ["HOH", "WAT", "DOD", "H2O", "SOL", "TIP", "TIP3"].contains(&residue)
}

impl Site<'_> {
    fn is_in_chain(&self) -> bool {
        self.is_polymer && !is_water(self.residue)
    }

    fn shares_residue(&self, other: &Self) -> bool {
        (self.part, self.place) == (other.part, other.place)
    }
}

fn settle_elements(sites: &mut [Site]) {
    for at in 0..sites.len() {
        let (site, Some(lighter)) = (&sites[at], sites[at].lighter) else { continue };
        let is_close = |other: &Site| {
            let is_rival = !other.alternative.is_empty() && other.alternative != site.alternative;
            site.shares_residue(other)
                && !is_rival
                && (0.5..SHORT_BOND).contains(&site.atom.position.distance(other.atom.position))
        };
        if sites[at.saturating_sub(NEARBY_SITES)..].iter().take(2 * NEARBY_SITES).any(is_close) {
            sites[at].atom.element = lighter;
        }
    }
}

/// The atoms to draw, and the index that each site's atom gets, if it is kept.
pub fn choose<'a>(reading: &Reading, mut sites: Vec<Site<'a>>) -> (Molecule, Vec<Option<u32>>) {
    settle_elements(&mut sites);
    // Of a polymer, files list either all bonds or only the unusual ones.
    for residue in sites.chunk_by_mut(Site::shares_residue) {
        if residue.iter().any(|site| site.is_in_chain() && !site.atom.bonded) {
            residue.iter_mut().filter(|site| site.is_in_chain()).for_each(|site| site.atom.bonded = false);
        }
    }
    let hides_water = !reading.options.water && sites.iter().any(Site::is_in_chain);
    let (mut molecule, mut chains, mut chosen) = (Molecule::default(), FxHashMap::default(), FxHashMap::default());
    let (mut waters, mut alternatives) = (0, 0);
    let keep = |site: Site<'a>| {
        if hides_water && is_water(site.residue) {
            waters += 1;
            return None;
        } else if !site.alternative.is_empty()
            && *chosen.entry((site.part, site.place)).or_insert(site.alternative) != site.alternative
        {
            alternatives += 1;
            return None;
        }
        let next = chains.len() as u16;
        let chain = site.is_in_chain().then(|| *chains.entry((site.part, site.place[0])).or_insert(next));
        molecule.atoms.push(Atom { chain, ..site.atom });
        Some(molecule.atoms.len() as u32 - 1)
    };
    let indices = sites.into_iter().map(keep).collect();
    if waters > 0 {
        reading.note(format!("{waters} atoms of water are left out; --water draws them"));
    }
    if alternatives > 0 {
        reading.note(format!("{alternatives} alternative places of atoms are left out"));
    }
    (molecule, indices)
}
