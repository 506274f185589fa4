//! What the lengths of listed bonds tell: that a molecule was wrapped into a periodic cell, or drawn to another scale.

use glam::{DAffine3, DMat3, DVec3};
use tsuya_figure::molecule::bonds::TOLERANCE;
use tsuya_figure::molecule::{Bond, Element, Molecule};

use super::Reading;

/// In ångströms, between those of single and double bonds of carbon.
const DRAWN_BOND: f64 = 1.45;

/// What a file says of its coordinates.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dimensions {
    Two,
    Unknown,
    #[default]
    Three,
}

/// From a, b, c, α, β and γ. The first edge lies along x, and the second in the plane of x and y.
pub fn cell([a, b, c, alpha, beta, gamma]: [f64; 6]) -> DMat3 {
    let cosine = |angle: f64| if angle == 90.0 { 0.0 } else { angle.to_radians().cos() };
    let ([cos_alpha, cos_beta, cos], sin) = ([alpha, beta, gamma].map(cosine), gamma.to_radians().sin());
    let y = (cos_alpha - cos_beta * cos) / sin;
    let third = DVec3::new(cos_beta, y, (1.0 - cos_beta * cos_beta - y * y).sqrt());
    DMat3::from_cols(a * DVec3::X, b * DVec3::new(cos, sin, 0.0), c * third)
}

/// `None` unless these `edges` span a space. A structure that is no crystal has a unit cube, or zeros.
pub fn periodic(edges: DMat3) -> Option<DAffine3> {
    let lengths = DVec3::from([0, 1, 2].map(|axis| edges.col(axis).length()));
    let spans = edges.determinant().abs() > (1e-4 * lengths.element_product()).max(1e-9) && lengths.max_element() < 1e9;
    (spans && !edges.abs_diff_eq(DMat3::IDENTITY, 1e-6)).then(|| DAffine3::from_mat3(edges))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn span(molecule: &Molecule, bond: &Bond) -> DVec3 {
    molecule.atoms[bond.atoms[1] as usize].position - molecule.atoms[bond.atoms[0] as usize].position
}

fn elements(molecule: &Molecule, bond: &Bond) -> [Element; 2] {
    bond.atoms.map(|atom| molecule.atoms[atom as usize].element)
}

fn covalent_length(molecule: &Molecule, bond: &Bond) -> f64 {
    elements(molecule, bond).map(Element::covalent_radius).iter().sum::<f32>().into()
}

/// Such a bond leaves by one face of the cell and comes back by the opposite one.
pub fn drop_wrapped_bonds(molecule: &mut Molecule, reading: &Reading) {
    let Some(usual) = median(molecule.bonds.iter().map(|bond| span(molecule, bond).length())) else { return };
    let corner = |pick: fn(DVec3, DVec3) -> DVec3| {
        molecule.atoms.iter().map(|atom| atom.position).filter(|own| !own.is_nan()).reduce(pick)
    };
    let size = corner(DVec3::max).unwrap_or_default() - corner(DVec3::min).unwrap_or_default();
    let to_fractions = molecule.cell.map(|cell| cell.matrix3.inverse());
    let is_wrapped = |bond: &Bond| {
        let span = span(molecule, bond);
        match to_fractions {
            _ if span.length() < covalent_length(molecule, bond) + f64::from(TOLERANCE) => false,
            Some(to_fractions) => (to_fractions * span).abs().max_element() > 0.5,
            // With no cell, the box around the atoms stands in.
            None => (span.abs().cmpgt(0.75 * size) & span.abs().cmpgt(DVec3::splat((5.0 * usual).max(6.0)))).any(),
        }
    };
    let (wrapped, kept): (Vec<Bond>, _) = molecule.bonds.iter().copied().partition(is_wrapped);
    if !wrapped.is_empty() {
        reading.warn(format!("bonds that cross the faces of its periodic cell are left out: {}", wrapped.len()));
    }
    molecule.bonds = kept;
}

/// A structural formula is flat, and its bonds have whatever length its editor likes.
pub fn scale_drawing(molecule: &mut Molecule, dimensions: Dimensions, reading: &Reading) {
    if !molecule.atoms.iter().all(|atom| atom.bonded && (atom.position.z.abs() < 1e-3 || atom.position.is_nan())) {
        return;
    }
    // Bonds to hydrogen are drawn as long as the others by some editors, and shorter by others.
    let is_heavy = |bond: &&Bond| !elements(molecule, bond).contains(&Element::HYDROGEN);
    let has_heavy = molecule.bonds.iter().any(|bond| is_heavy(&bond));
    let bonds = || molecule.bonds.iter().filter(|bond| is_heavy(bond) || !has_heavy);
    let share = median(bonds().map(|bond| span(molecule, bond).length() / covalent_length(molecule, bond)));
    // A triple bond has three quarters of the covalent length, and coarse-grained beads have several times that.
    let true_shares = match dimensions {
        Dimensions::Two => 0.85..1.15,
        Dimensions::Unknown => 0.74..1.3,
        Dimensions::Three => 0.7..f64::INFINITY,
    };
    let length = median(bonds().map(|bond| span(molecule, bond).length())).filter(|&length| length > 1e-6);
    if let Some(length) = length.filter(|_| share.is_some_and(|share| !true_shares.contains(&share))) {
        molecule.atoms.iter_mut().for_each(|atom| atom.position *= DRAWN_BOND / length);
        reading.note(format!("it is a flat drawing, so its bonds are scaled from {length:.3} to {DRAWN_BOND} Å"));
    }
}
