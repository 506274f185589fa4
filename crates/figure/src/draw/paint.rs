//! The colour of each atom in a part.

use std::collections::BTreeMap;

use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Color, Legend};

use super::{Held, Part, Plan, members};
use crate::Style;
use crate::colormap::{Colormap, NO_RANGE, Scale};
use crate::colors::{self, PALETTE};
use crate::molecule::{Atom, Element, Kind, Residue, Structure};
use crate::values::Values;

const SCHEMES: [&str; 4] = ["element", "chain", "rainbow", "structure"];
/// The AlphaFold database's bands of confidence: the least of each, its colour and its name.
const CONFIDENCES: [(f32, u32, &str); 4] =
    [(90.0, 0x0053d6, "> 90"), (70.0, 0x65cbf3, "70–90"), (50.0, 0xffdb13, "50–70"), (f32::MIN, 0xff7d45, "< 50")];
const STRUCTURES: [(u32, &str); 4] =
    [(0xe8616f, "helix"), (0xf0c84a, "strand"), (0xb9bec7, "loop"), (0xa78bd6, "nucleic")];
/// Beside a cartoon or a surface, a ligand's carbons stand out: green, or dark where that has green in it.
const LIGAND_CARBONS: [u32; 2] = [0x4fc46a, 0x4a4d55];
const SURFACE_CARBON: u32 = 0xd4d6da;
pub(super) const MAX_SWATCHES: usize = 20;

pub(super) fn is_column(name: &str) -> bool {
    !SCHEMES.contains(&name) && colors::parse(name).is_none()
}

enum Scheme<'a> {
    Plain(u32),
    Element,
    Chain,
    /// With each residue's place along its chain, from 0 to 1.
    Rainbow(Vec<f32>, Scale),
    Structure,
    /// With what takes its values to percent.
    Confidence(Values<'a>, f32),
    Column(Values<'a>, Scale),
}

pub(super) struct Painter<'a> {
    plan: &'a Plan<'a>,
    part: &'a Part,
    scheme: Scheme<'a>,
    /// Linear, for each element and each of the palette.
    elements: Vec<Color>,
    chains: [Color; PALETTE.len()],
    /// Whether something larger is drawn, which carbons must stand out from.
    has_backbone: bool,
    ligand_carbon: Color,
}

impl Plan<'_> {
    /// A colour, a scheme or a column.
    pub(super) fn coloring<'a>(&'a self, part: &'a Part) -> &'a str {
        let has_chains = |least| self.molecule.residues.iter().any(|residue| residue.chain_index >= Some(least));
        part.color.as_deref().or(self.request.figure.color_by.as_deref()).unwrap_or_else(|| match part.style {
            Style::Cartoon | Style::Trace if !has_chains(1) => "rainbow",
            Style::Cartoon | Style::Trace => "chain",
            Style::Surface if has_chains(0) => "chain",
            Style::SpaceFilling if has_chains(1) => "chain",
            _ => "element",
        })
    }
}

fn along_chains(residues: &[Residue]) -> Vec<f32> {
    let mut counts = BTreeMap::<Option<u32>, u32>::new();
    let mut next = |residue: &Residue| {
        let count = counts.entry(residue.chain_index.filter(|_| residue.is_polymer())).or_default();
        std::mem::replace(count, *count + 1)
    };
    let places = Vec::from_iter(residues.iter().map(&mut next));
    let share = |(place, own): (u32, &Residue)| {
        place as f32 / (counts[&own.chain_index.filter(|_| own.is_polymer())].max(2) - 1) as f32
    };
    places.into_iter().zip(residues).map(share).collect()
}

fn of_element(element: Element) -> u32 {
    let Some(index) = element.type_index() else { return element.color() };
    let darkness = [1.0, 0.7, 0.48][index / PALETTE.len() % 3];
    u32::from_be_bytes(PALETTE[index % PALETTE.len()].to_be_bytes().map(|byte| (f32::from(byte) * darkness) as u8))
}

fn structure(residue: &Residue) -> usize {
    match residue.structure {
        _ if residue.kind == Kind::Nucleic => 3,
        Structure::Helix => 0,
        Structure::Strand => 1,
        Structure::Loop => 2,
    }
}

impl<'a> Painter<'a> {
    pub fn new(plan: &'a Plan, part: &'a Part, held: &Held) -> Result<Self, String> {
        let (name, figure) = (plan.coloring(part), plan.request.figure);
        let range = held.ranges.get(name).copied().unwrap_or(NO_RANGE);
        let scheme = match (name, colors::parse(name)) {
            (_, Some(color)) => Scheme::Plain(color),
            ("element", _) => Scheme::Element,
            ("chain", _) => Scheme::Chain,
            ("structure", _) => Scheme::Structure,
            ("rainbow", _) => {
                // Turbo's ends are nearly black.
                let color =
                    |share: f32| figure.colormap.map_or(Colormap::TURBO.at(0.1 + 0.8 * share), |map| map.at(share));
                Scheme::Rainbow(along_chains(&plan.molecule.residues), Scale::new([0.0, 1.0], color))
            }
            ("plddt", _) if figure.colormap.is_none() && figure.range.is_none() => {
                Scheme::Confidence(Values::of(&plan.molecule, name)?, if range[1] <= 1.0 { 100.0 } else { 1.0 })
            }
            _ => Scheme::Column(Values::of(&plan.molecule, name)?, Scale::of(figure, range)),
        };
        let elements = (0..=u8::MAX).map(|number| from_hexadecimal(of_element(Element(number)))).collect();
        let is_polymer =
            |part: &Part| members(&part.mask).any(|at| plan.molecule.residue_of(&plan.molecule.atoms[at]).is_polymer());
        let has_backbone =
            plan.parts.iter().any(|own| (own.is_ribbon() || own.style == Style::Surface) && is_polymer(own));
        let has_green = plan.parts.iter().any(|own| match plan.coloring(own) {
            "chain" => plan.molecule.residues.iter().any(|residue| residue.chain_index >= Some(2)),
            name => name == "rainbow",
        });
        let ligand_carbon = from_hexadecimal(LIGAND_CARBONS[usize::from(has_green)]);
        Ok(Self { plan, part, scheme, elements, chains: PALETTE.map(from_hexadecimal), has_backbone, ligand_carbon })
    }

    fn by_element(&self, atom: &Atom, residue: &Residue) -> Color {
        match () {
            () if atom.element != Element::CARBON => self.elements[usize::from(atom.element.0)],
            () if self.part.style == Style::Surface || (self.has_backbone && residue.is_polymer()) => {
                from_hexadecimal(SURFACE_CARBON)
            }
            () if self.has_backbone => self.ligand_carbon,
            () => self.elements[usize::from(atom.element.0)],
        }
    }

    fn confidence(values: &Values, factor: f32, atom: usize) -> usize {
        CONFIDENCES.iter().position(|band| values.at(atom) * factor > band.0).unwrap_or(CONFIDENCES.len() - 1)
    }

    pub fn color(&self, at: usize) -> Color {
        let (atom, paints) = (&self.plan.molecule.atoms[at], &self.plan.request.figure.paints);
        if let Some(paint) = self.plan.paints.iter().rposition(|mask| mask[at]) {
            return from_hexadecimal(paints[paint].0);
        }
        let residue = self.plan.molecule.residue_of(atom);
        let own = match (&self.scheme, residue.chain_index) {
            (Scheme::Plain(color), _) => return from_hexadecimal(*color),
            (Scheme::Confidence(values, factor), _) => {
                return from_hexadecimal(CONFIDENCES[Self::confidence(values, *factor, at)].1);
            }
            (Scheme::Column(values, scale), _) => return scale.color(values.at(at)),
            (Scheme::Chain, Some(chain)) => self.chains[chain as usize % PALETTE.len()],
            (Scheme::Rainbow(shares, scale), _) if residue.is_polymer() => scale.color(shares[atom.residue as usize]),
            (Scheme::Structure, _) if residue.is_polymer() => from_hexadecimal(STRUCTURES[structure(residue)].0),
            _ => return self.by_element(atom, residue),
        };
        match self.part.style {
            // Darker nitrogen and oxygen give a chain some grain.
            Style::SpaceFilling if ![Element::CARBON, Element::HYDROGEN].contains(&atom.element) => own * 0.7,
            Style::BallAndStick | Style::Sticks if atom.element != Element::CARBON => self.by_element(atom, residue),
            _ => own,
        }
    }

    /// For the atoms of a `mask`.
    pub fn legend(&self, mask: &[bool]) -> Option<Legend> {
        let (molecule, name) = (&self.plan.molecule, self.plan.coloring(self.part));
        let swatches = |title: &str,
                        key: &dyn Fn(&Atom, &Residue) -> Option<usize>,
                        swatch: &dyn Fn(usize, usize) -> (u32, String)| {
            let keys = members(mask)
                .filter_map(|at| Some((key(&molecule.atoms[at], molecule.residue_of(&molecule.atoms[at]))?, at)));
            let mut firsts = BTreeMap::new();
            keys.for_each(|(key, at)| _ = firsts.entry(key).or_insert(at));
            let (colors, names): (Vec<_>, _) =
                firsts.into_iter().take(MAX_SWATCHES).map(|(key, at)| swatch(key, at)).unzip();
            (!colors.is_empty()).then(|| Legend { title: title.to_owned(), colors, names, range: None })
        };
        match &self.scheme {
            Scheme::Plain(_) => None,
            Scheme::Element => swatches("", &|atom, _| Some(atom.element.0.into()), &|_, at| {
                let (atom, encoded) = (&molecule.atoms[at], tsuya_scene::color::quantizer(Default::default()));
                let [red, green, blue] = self.by_element(atom, molecule.residue_of(atom)).to_array().map(encoded);
                let name = atom
                    .element
                    .type_index()
                    .map_or(atom.element.symbol().to_owned(), |index| format!("type {}", index + 1));
                (u32::from_be_bytes([0, red, green, blue]), name)
            }),
            Scheme::Chain => {
                swatches("Chain", &|_, residue| residue.chain_index.map(|own| own as usize), &|chain, at| {
                    let name = molecule.residue_of(&molecule.atoms[at]).chain_name();
                    (
                        PALETTE[chain % PALETTE.len()],
                        if name.is_empty() { (chain + 1).to_string() } else { name.to_string() },
                    )
                })
            }
            Scheme::Structure => swatches("", &|_, own| own.is_polymer().then(|| structure(own)), &|kind, _| {
                (STRUCTURES[kind].0, STRUCTURES[kind].1.to_owned())
            }),
            Scheme::Confidence(..) => {
                let (colors, names) = CONFIDENCES.iter().map(|band| (band.1, band.2.to_owned())).unzip();
                Some(Legend { title: "pLDDT".to_owned(), colors, names, range: None })
            }
            Scheme::Rainbow(_, scale) => {
                Some(Legend { names: vec!["start".to_owned(), "end".to_owned()], ..scale.legend("Chain") })
            }
            Scheme::Column(_, scale) => Some(scale.legend(match name {
                "bfactor" => "B-factor",
                "plddt" => "pLDDT",
                other => other,
            })),
        }
    }
}
