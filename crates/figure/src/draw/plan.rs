//! Which atoms are drawn, where, and in what style.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, IVec3, Vec3, Vec4};
use tsuya_scene::words::{listed, quoted};

use super::{Part, defaults, members, paint};
use crate::colormap::{NO_RANGE, widened};
use crate::hull::Hull;
use crate::molecule::crystal::cells;
use crate::molecule::motion::superposition;
use crate::molecule::{Copies, Element, Molecule, Periodicity, Role};
use crate::selection::Selection;
use crate::values::Values;
use crate::{Figure, Style};

/// A crystal of more atoms fills space unless it is told otherwise, and so needs no bonds.
pub(super) const FEW_IN_CRYSTAL: usize = 5000;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub figure: &'a Figure,
    /// For all atoms, where the figure draws none of its own.
    pub style: Option<Style>,
    pub water: bool,
}

/// What stays the same through a trajectory's frames.
#[derive(Clone, Default)]
pub struct Held {
    pub(super) anchor: DVec3,
    /// Numbered types have no sizes, and their lengths may be in any unit.
    pub(super) type_radius: Option<f32>,
    /// The atoms that frames are aligned by, and where those go.
    reference: Option<(Vec<usize>, Vec<DVec3>)>,
    /// Of the columns that give colours.
    pub(super) ranges: BTreeMap<String, [f32; 2]>,
    /// Around all the frames that are to be framed.
    pub(super) hull: Option<Hull>,
}

pub struct Plan<'a> {
    pub(super) request: Request<'a>,
    pub(super) molecule: Molecule,
    pub(super) parts: Vec<Part>,
    /// The atoms of any part.
    pub(super) shown: Vec<bool>,
    pub(super) copies: Vec<Copies>,
    /// For each of the figure's.
    pub(super) paints: Vec<Vec<bool>>,
    pub(super) labels: Vec<Vec<bool>>,
    pub(super) focus: Option<Vec<bool>>,
    pub(super) polyhedra: Option<Vec<bool>>,
    pub(super) warnings: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl Held {
    /// From the first frame. Shapes are measured from the `anchor`.
    pub fn new(first: &Molecule, anchor: DVec3) -> Self {
        let are_types = first.bonds.is_empty() && first.atoms.iter().all(|atom| atom.element.type_index().is_some());
        Self {
            anchor,
            type_radius: are_types.then(|| defaults::spacing(first).map_or(1.7, |own| 0.5 * own)),
            ..Self::default()
        }
    }

    pub(super) fn radius(&self, element: Element) -> f32 {
        if element.type_index().is_some() { self.type_radius.unwrap_or(1.7) } else { element.outer_radius() }
    }

    /// Widens its ranges to hold a frame, and if it `is_one_of_many` its hull too.
    pub fn include(&mut self, plan: &Plan, is_one_of_many: bool) -> Result<(), String> {
        for (part, name) in
            plan.parts.iter().map(|part| (part, plan.coloring(part))).filter(|own| paint::is_column(own.1))
        {
            let (values, range) =
                (Values::of(&plan.molecule, name)?, self.ranges.entry(name.to_owned()).or_insert(NO_RANGE));
            *range = members(&part.mask).map(|at| values.at(at)).fold(*range, widened);
        }
        if is_one_of_many {
            let mut hull = self.hull.take().unwrap_or_default();
            hull.add(plan.framed_balls(self));
            self.hull = Some(hull);
        }
        Ok(())
    }
}

impl<'a> Plan<'a> {
    /// The first frame that `held` comes with is the one that others are aligned to. A failure is a clause.
    pub fn new(mut molecule: Molecule, request: Request<'a>, held: &mut Held) -> Result<Self, String> {
        let (figure, mut warnings) = (request.figure, Vec::new());
        let styles = Vec::from_iter(figure.drawings.iter().map(|own| own.style).chain(request.style));
        let joins_atoms =
            |is_few| if styles.is_empty() { is_few } else { styles.iter().any(|&own| own != Style::SpaceFilling) };
        let needs_bonds = figure.selections().any(Selection::needs_bonds);
        molecule.drop_lost_atoms();
        if molecule.cell.is_none() && (figure.cell == Some(true) || figure.supercell.is_some()) {
            return Err("it has no periodic cell, for --cell or --supercell".to_owned());
        } else if molecule.periodicity == Periodicity::Wrapped && joins_atoms(true) {
            molecule.unwrap();
        } else if molecule.periodicity == Periodicity::Crystal {
            let has_bonds = |count| joins_atoms(count <= FEW_IN_CRYSTAL) || needs_bonds || figure.polyhedra.is_some();
            if has_bonds(molecule.atoms.len()) || molecule.symmetry.len() > 1 || figure.supercell.is_some() {
                warnings.extend(molecule.fill(figure.supercell.unwrap_or([1; 3]).into(), has_bonds)?);
            }
        }
        if needs_bonds {
            warnings.extend(molecule.complete_bonds(|_| true));
        }
        if figure.selections().any(Selection::needs_structure) {
            molecule.find_structure();
        }
        let (parts, shown, copies, paints, labels, focus, polyhedra, notes) = Default::default();
        let mut plan =
            Self { request, molecule, parts, shown, copies, paints, labels, focus, polyhedra, warnings, notes };
        figure.align.iter().try_for_each(|selection| plan.align(selection, held))?;
        for drawing in &figure.drawings {
            let (part, color) = (Part::new(drawing.style, plan.select(&drawing.selection)?), drawing.color.clone());
            plan.parts.push(Part { color, alpha: drawing.alpha, scale: drawing.scale, ..part });
        }
        if figure.drawings.is_empty() {
            plan.choose_parts(held);
        } else if request.style.is_some() {
            plan.warnings.push("--style changes nothing beside --draw".to_owned());
        }
        plan.keep_what_can_be_drawn();
        plan.paints = figure.paints.iter().map(|own| plan.select(&own.1)).collect::<Result<_, _>>()?;
        plan.labels = figure.labels.iter().map(|own| plan.select(&own.1)).collect::<Result<_, _>>()?;
        plan.focus = figure.focus.as_ref().map(|own| plan.select(own)).transpose()?.filter(|mask| mask.contains(&true));
        plan.polyhedra = figure.polyhedra.as_ref().map(|own| plan.select(own)).transpose()?;
        plan.shown = (0..plan.molecule.atoms.len()).map(|at| plan.parts.iter().any(|part| part.mask[at])).collect();
        plan.copies = plan.copies()?;
        Ok(plan)
    }

    fn select(&mut self, selection: &Selection) -> Result<Vec<bool>, String> {
        let mask = selection.evaluate(&self.molecule)?;
        if !mask.contains(&true) && selection.text != "none" {
            self.warnings.push(format!("{} selects no atom: {}", quoted(&selection.text), self.contents()));
        }
        Ok(mask)
    }

    /// What there is to select.
    fn contents(&self) -> String {
        let Molecule { atoms, residues, .. } = &self.molecule;
        let mut spans = BTreeMap::<&str, [i32; 2]>::new();
        for residue in residues.iter().filter(|residue| !residue.name.is_empty()) {
            let [low, high] = spans.entry(&residue.chain).or_insert([residue.number; 2]);
            (*low, *high) = (residue.number.min(*low), residue.number.max(*high));
        }
        let span = |(chain, [low, high]): (&str, [i32; 2])| format!("{} ({low} to {high})", quoted(chain));
        let chains = Vec::from_iter(spans.into_iter().take(30).map(span)).join(", ");
        let names = BTreeSet::from_iter(residues.iter().map(|own| (own.is_polymer(), &*own.name)));
        let elements = BTreeSet::from_iter(atoms.iter().map(|atom| atom.element.0));
        let elements = listed(elements.into_iter().map(|number| Element(number).symbol())).unwrap_or_default();
        let names = Vec::from_iter(names.into_iter().take(40).map(|own| own.1)).join(" ");
        if chains.is_empty() {
            return format!("it has no chains or residues, and the elements {elements}");
        }
        format!("it has the chains {chains}, and the residues {names}")
    }

    fn align(&mut self, selection: &Selection, held: &mut Held) -> Result<(), String> {
        if held.reference.is_none() {
            let atoms = Vec::from_iter(members(&self.select(selection)?));
            held.reference = Some((atoms.clone(), atoms.iter().map(|&at| self.molecule.atoms[at].position).collect()));
        }
        let Some((atoms, targets)) = &held.reference else { return Ok(()) };
        let points: Option<Vec<_>> = atoms.iter().map(|&at| Some(self.molecule.atoms.get(at)?.position)).collect();
        self.molecule.transform(superposition(
            &points.ok_or("its frames have different atoms, so they can't be aligned")?,
            targets,
        ));
        Ok(())
    }

    /// A cartoon has only polymers, and a surface of all there is leaves out the water.
    fn keep_what_can_be_drawn(&mut self) {
        let molecule = &self.molecule;
        for part in &mut self.parts {
            let (had_any, is_ribbon) = (part.mask.contains(&true), part.is_ribbon());
            let kinds = || members(&part.mask).map(|at| molecule.residue_of(&molecule.atoms[at]));
            let is_dry = part.style == Style::Surface && !self.request.water && kinds().any(|own| own.is_polymer());
            for (own, atom) in part.mask.iter_mut().zip(&molecule.atoms) {
                let residue = molecule.residue_of(atom);
                *own &= atom.role != Role::Ghost
                    && (!is_ribbon || residue.is_polymer())
                    && !(is_dry && residue.kind == crate::molecule::Kind::Water);
            }
            if had_any && !part.mask.contains(&true) {
                self.warnings
                    .push(format!("a {} shows only proteins and nucleic acids, and has none to show", part.style));
            }
        }
    }

    /// Of an assembly, or of a cell's contents that are not filled in as a crystal's are.
    fn copies(&self) -> Result<Vec<Copies>, String> {
        let (molecule, mut placements) = (&self.molecule, vec![DAffine3::IDENTITY]);
        let block =
            molecule.cell.zip(self.request.figure.supercell).filter(|_| molecule.periodicity != Periodicity::Crystal);
        if let Some((cell, counts)) = block {
            if counts.iter().map(|&count| count as usize).product::<usize>() * molecule.symmetry.len().max(1)
                > Molecule::MAX_COPIES
            {
                return Err(format!("its supercell has more than the limit of {} copies", Molecule::MAX_COPIES));
            }
            let middle =
                molecule.atoms.iter().map(|atom| atom.position).sum::<DVec3>() / molecule.atoms.len().max(1) as f64;
            let middle = cell.inverse().transform_point3(middle);
            let homed = |own: &DAffine3| DAffine3::from_translation(-own.transform_point3(middle).floor()) * *own;
            let mates =
                if molecule.symmetry.is_empty() { placements } else { molecule.symmetry.iter().map(homed).collect() };
            let shifts =
                cells(IVec3::ZERO, IVec3::from(counts) - 1).map(|shift| DAffine3::from_translation(shift.as_dvec3()));
            placements =
                shifts.flat_map(|shift| mates.iter().map(move |&mate| cell * shift * mate * cell.inverse())).collect();
        } else if !molecule.assembly.is_empty() {
            return Ok(molecule.assembly.clone());
        }
        Ok(vec![Copies { placements, ..Copies::default() }])
    }

    pub(super) fn center(&self, atom: usize, held: &Held) -> Vec3 {
        (self.molecule.atoms[atom].position - held.anchor).as_vec3()
    }

    /// An atom as large as it is.
    pub(super) fn ball(&self, atom: usize, held: &Held) -> Vec4 {
        self.center(atom, held).extend(held.radius(self.molecule.atoms[atom].element))
    }
}
