//! How atoms and bonds are drawn.

use std::sync::Arc;

use glam::{DMat3, DVec3, Mat3, Vec3};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Particles, Rods, Shape, named_enum};

use super::super::{Model, Reading, plastic};
use super::elements::Element;
use super::lengths::median;
use super::{Atom, Molecule, bonds};
use crate::anchor;

named_enum! {
    /// How a molecule is drawn.
    #[non_exhaustive]
    pub enum Style {
        /// Each atom as large as it is.
        SpaceFilling = "space-filling",
        /// Small atoms, joined by their bonds.
        BallAndStick = "ball-and-stick",
        /// Bonds alone.
        Sticks = "sticks",
    }
}

named_enum! {
    /// What gives an atom its colour.
    #[non_exhaustive]
    pub enum Coloring {
        /// Its element.
        Element = "element",
        /// Its polymer's chain. Other atoms go by element.
        Chain = "chain",
    }
}

/// Up to this many atoms, bonds can be told apart.
const FEW_ATOMS: usize = 500;
const CHAIN_COLORS: [u32; 10] =
    [0x5b9bd5, 0xf2a65a, 0x66bf8c, 0xe8716f, 0xa78bd6, 0xe9cf5f, 0x54c0c9, 0xee95c0, 0x9db85c, 0xc29a7a];

pub fn model(reading: &Reading, mut molecule: Molecule) -> Model {
    let anchor = anchor::of(molecule.atoms.len(), &|index| molecule.atoms[index].position);
    molecule.atoms.iter_mut().for_each(|atom| atom.position -= anchor);
    // Numbered types have no sizes, and their lengths may be in any unit.
    let are_types = molecule.bonds.is_empty() && molecule.atoms.iter().all(|atom| atom.element.type_index().is_some());
    let type_radius = are_types.then(|| spacing(&molecule.atoms)).flatten().map_or(1.7, |spacing| 0.5 * spacing);
    let style = reading.options.style.unwrap_or(if molecule.atoms.len() <= FEW_ATOMS && !are_types {
        Style::BallAndStick
    } else {
        Style::SpaceFilling
    });
    let has_chains = style == Style::SpaceFilling && molecule.atoms.iter().any(|atom| atom.chain > Some(0));
    let by_chain = reading.options.coloring.map_or(has_chains, |coloring| coloring == Coloring::Chain);
    let chains = CHAIN_COLORS.map(from_hexadecimal);
    let look = |element: Element| match element.type_index() {
        Some(index) => (chains[index % chains.len()] * [1.0, 0.45, 0.2][index / chains.len() % 3], type_radius),
        None => (element.color(), element.outer_radius()),
    };
    let elements: Vec<_> = (0..=u8::MAX).map(Element).map(look).collect();
    let color = |atom: &Atom| match atom.chain.filter(|_| by_chain) {
        // Darker nitrogen and oxygen give a chain's surface some grain.
        Some(chain) => {
            chains[usize::from(chain) % chains.len()]
                * if [Element::CARBON, Element::HYDROGEN].contains(&atom.element) { 1.0 } else { 0.7 }
        }
        None => elements[usize::from(atom.element.0)].0,
    };
    let (stick, ball) = match style {
        Style::SpaceFilling => (0.0, 1.0),
        Style::BallAndStick => (0.12, 0.24),
        Style::Sticks => (0.2_f32, 0.0),
    };
    let mut shapes = Vec::new();
    if style != Style::SpaceFilling {
        bonds::complete(reading, &mut molecule);
        shapes = rods(&molecule, stick, style == Style::BallAndStick, color);
    }
    let sphere =
        |atom: &Atom| atom.center().extend((ball * elements[usize::from(atom.element.0)].1).max(stick * 1.002));
    let balls = Particles {
        spheres: molecule.atoms.iter().map(sphere).collect(),
        colors: molecule.atoms.iter().map(color).collect(),
    };
    shapes.push(Shape::Particles(Arc::new(balls)));
    let mut model = Model::of(shapes, &Arc::new(plastic(1.0, 0.38)), broadside(&molecule.atoms));
    (model.has_no_up, model.scene.anchor) = (true, anchor);
    model
}

/// The usual distance to the nearest neighbour, from a few of the atoms.
fn spacing(atoms: &[Atom]) -> Option<f32> {
    let nearest = |atom: &Atom| {
        let squares = atoms.iter().map(|other| other.center().distance_squared(atom.center()));
        squares.filter(|&square| square > 1e-20).min_by(f32::total_cmp).map(|square| square.sqrt().into())
    };
    median(atoms.iter().step_by(atoms.len().div_ceil(25).max(1)).filter_map(nearest)).map(|spacing| spacing as f32)
}

/// Each half of a bond has its atom's colour. A double or triple bond is thinner rods side by side.
fn rods(
    Molecule { atoms, bonds, .. }: &Molecule,
    radius: f32,
    shows_order: bool,
    color: impl Fn(&Atom) -> Vec3,
) -> Vec<Shape> {
    let mut sets = [radius, 0.62 * radius].map(|radius| Rods { radius, ends: Vec::new(), colors: Vec::new() });
    // A double bond lies in the plane of the atoms around it: these are two neighbours of each.
    let mut neighbours = vec![[u32::MAX; 2]; atoms.len()];
    for [one, other] in bonds.iter().flat_map(|bond| [bond.atoms, [bond.atoms[1], bond.atoms[0]]]) {
        neighbours[one as usize] = [other, neighbours[one as usize][0]];
    }
    for bond in bonds {
        let ([one, other], count) =
            (bond.atoms.map(|atom| &atoms[atom as usize]), if shows_order { bond.order.clamp(1, 3) } else { 1 });
        let (axis, middle) =
            ((other.center() - one.center()).normalize_or(Vec3::X), one.center().midpoint(other.center()));
        let around = bond
            .atoms
            .into_iter()
            .flat_map(|atom| neighbours[atom as usize])
            .filter_map(|atom| atoms.get(atom as usize));
        let across = around
            .map(|atom| (atom.center() - middle).reject_from_normalized(axis))
            .find(|across| across.length() > 0.1);
        let (across, set) =
            (across.map_or(axis.any_orthonormal_vector(), Vec3::normalize), &mut sets[usize::from(count > 1)]);
        for place in 0..count {
            let shift = across * (f32::from(place) - f32::from(count - 1) / 2.0) * 1.65 * radius;
            set.ends.extend([one, other].map(|atom| [atom.center() + shift, middle + shift]));
            set.colors.extend([one, other].map(&color));
        }
    }
    sets.into_iter().filter(|set| !set.ends.is_empty()).map(|set| Shape::Rods(Arc::new(set))).collect()
}

/// A molecule has no up. This turns its longest axis along x and its shortest along z.
fn broadside(atoms: &[Atom]) -> Mat3 {
    let positions = || atoms.iter().map(|atom| atom.center().as_dvec3());
    let center = positions().sum::<DVec3>() / atoms.len().max(1) as f64;
    let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let spread = positions().fold(DMat3::ZERO, |sum, position| sum + outer(position - center));
    // Power iteration. Where axes are equally long it stays at the file's own.
    let longest = |start: DVec3, known: DVec3| {
        let across = |axis: DVec3| (axis - known * known.dot(axis)).try_normalize();
        let step = |axis: DVec3, _| across(spread * axis + axis * 1e-3).unwrap_or(axis);
        (0..50).fold(across(start).unwrap_or(DVec3::Z), step)
    };
    let first = longest(DVec3::new(1.0, 1e-3, 1e-4), DVec3::ZERO);
    let second = longest(DVec3::new(1e-4, 1.0, 1e-3), first);
    DMat3::from_cols(first, second, first.cross(second)).transpose().as_mat3()
}
