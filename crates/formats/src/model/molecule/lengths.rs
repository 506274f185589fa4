//! What the lengths of listed bonds tell: that a molecule was wrapped into a periodic cell, or drawn to another scale.

use glam::{DMat3, DVec3};

use super::bonds::TOLERANCE;
use super::elements::Element;
use super::{Bond, Molecule, Reading};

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

/// The edges of a cell as columns, from a, b, c, α, β and γ. A structure that is no crystal has a unit cube, or zeros.
pub fn cell(words: [&str; 6]) -> Option<DMat3> {
    let [a, b, c, alpha, beta, gamma] = words.map(|word| word.parse().unwrap_or(f64::NAN));
    let ([cos_alpha, cos_beta], (sin, cos)) =
        ([alpha, beta].map(|angle| angle.to_radians().cos()), gamma.to_radians().sin_cos());
    let y = (cos_alpha - cos_beta * cos) / sin;
    let third = DVec3::new(cos_beta, y, (1.0 - cos_beta * cos_beta - y * y).sqrt());
    Some(DMat3::from_cols(a * DVec3::X, b * DVec3::new(cos, sin, 0.0), c * third))
        .filter(|edges| edges.determinant() > 1.5)
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

impl Molecule {
    fn span(&self, bond: &Bond) -> DVec3 {
        self.atoms[bond.atoms[1] as usize].position - self.atoms[bond.atoms[0] as usize].position
    }

    fn elements(&self, bond: &Bond) -> [Element; 2] {
        bond.atoms.map(|atom| self.atoms[atom as usize].element)
    }

    fn covalent_length(&self, bond: &Bond) -> f64 {
        self.elements(bond).map(Element::covalent_radius).iter().sum::<f32>().into()
    }

    /// Such a bond leaves by one face of the cell and comes back by the opposite one.
    pub fn drop_wrapped_bonds(&mut self, reading: &Reading) {
        let Some(usual) = median(self.bonds.iter().map(|bond| self.span(bond).length())) else { return };
        let corner = |pick: fn(DVec3, DVec3) -> DVec3| self.atoms.iter().map(|atom| atom.position).reduce(pick);
        let size = corner(DVec3::max).unwrap_or_default() - corner(DVec3::min).unwrap_or_default();
        let to_fractions = self.cell.map(|edges| edges.inverse());
        let is_wrapped = |bond: &Bond| {
            let span = self.span(bond);
            match to_fractions {
                _ if span.length() < self.covalent_length(bond) + f64::from(TOLERANCE) => false,
                Some(to_fractions) => (to_fractions * span).abs().max_element() > 0.5,
                // With no cell, the box around the atoms stands in.
                None => (span.abs().cmpgt(0.75 * size) & span.abs().cmpgt(DVec3::splat((5.0 * usual).max(6.0)))).any(),
            }
        };
        let (wrapped, kept): (Vec<Bond>, _) = self.bonds.iter().copied().partition(is_wrapped);
        if !wrapped.is_empty() {
            reading.warn(format!("bonds that cross the faces of its periodic cell are left out: {}", wrapped.len()));
        }
        self.bonds = kept;
    }

    /// A structural formula is flat, and its bonds have whatever length its editor likes.
    pub fn scale_drawing(&mut self, reading: &Reading) {
        if !self.atoms.iter().all(|atom| atom.bonded && atom.position.z.abs() < 1e-3) {
            return;
        }
        // Bonds to hydrogen are drawn as long as the others by some editors, and shorter by others.
        let is_heavy = |bond: &&Bond| !self.elements(bond).contains(&Element::HYDROGEN);
        let has_heavy = self.bonds.iter().any(|bond| is_heavy(&bond));
        let bonds = || self.bonds.iter().filter(|bond| is_heavy(bond) || !has_heavy);
        let share = median(bonds().map(|bond| self.span(bond).length() / self.covalent_length(bond)));
        // A triple bond has three quarters of the covalent length, and coarse-grained beads have several times that.
        let true_shares = match self.dimensions {
            Dimensions::Two => 0.85..1.15,
            Dimensions::Unknown => 0.74..1.3,
            Dimensions::Three => 0.7..f64::INFINITY,
        };
        let length = median(bonds().map(|bond| self.span(bond).length())).filter(|&length| length > 1e-6);
        if let Some(length) = length.filter(|_| share.is_some_and(|share| !true_shares.contains(&share))) {
            self.atoms.iter_mut().for_each(|atom| atom.position *= DRAWN_BOND / length);
            reading.note(format!("it is a flat drawing, so its bonds are scaled from {length:.3} to {DRAWN_BOND} Å"));
        }
    }
}
