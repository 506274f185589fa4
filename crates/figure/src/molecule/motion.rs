//! What keeps a trajectory's frames whole and still.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use super::Molecule;

impl Molecule {
    /// Undoes a simulation's wrapping: within a chain or a residue, each atom takes its image nearest to the one before.
    pub(crate) fn unwrap(&mut self) {
        let Some(DAffine3 { matrix3: edges, .. }) = self.cell else { return };
        let to_fractions = edges.inverse();
        for at in 1..self.atoms.len() {
            let [last, atom] = [&self.atoms[at - 1], &self.atoms[at]];
            let [before, own] = [last, atom].map(|atom| self.residue_of(atom));
            let is_chained = before.is_polymer() && own.is_polymer() && before.chain_index == own.chain_index;
            if is_chained || (last.residue == atom.residue && !own.name.is_empty()) {
                let cells = (to_fractions * (atom.position - last.position)).round();
                self.atoms[at].position -= edges * cells;
            }
        }
    }

    pub(crate) fn transform(&mut self, transform: DAffine3) {
        self.atoms.iter_mut().for_each(|atom| atom.position = transform.transform_point3(atom.position));
        self.cell = self.cell.map(|cell| transform * cell);
    }
}

/// The rigid motion that brings `points` nearest to their `targets` (Horn 1987, "Closed-form solution of absolute
/// orientation using unit quaternions").
pub fn superposition(points: &[DVec3], targets: &[DVec3]) -> DAffine3 {
    let [from, to] = [points, targets].map(|own| own.iter().sum::<DVec3>() / own.len().max(1) as f64);
    let outer = |a: DVec3, b: DVec3| DMat3::from_cols(b * a.x, b * a.y, b * a.z);
    let sum =
        points.iter().zip(targets).fold(DMat3::ZERO, |sum, (point, target)| sum + outer(point - from, target - to));
    let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, trace) = (sum, sum.x_axis.x + sum.y_axis.y + sum.z_axis.z);
    let (twist, spread) =
        (DVec3::new(y.z - z.y, z.x - x.z, x.y - y.x), sum + sum.transpose() - DMat3::IDENTITY * trace);
    let columns = [0, 1, 2].map(|axis| spread.col(axis).extend(twist[axis]));
    let size = |matrix: DMat4| matrix.to_cols_array().iter().map(|entry| entry.abs()).sum::<f64>().max(1e-300);
    let mut matrix = DMat4::from_cols(columns[0], columns[1], columns[2], twist.extend(trace));
    // The quaternion is its leading eigenvector, which is all that is left once it is made positive and squared often.
    matrix += DMat4::IDENTITY * size(matrix);
    for _ in 0..40 {
        matrix *= size(matrix).recip();
        matrix *= matrix;
    }
    let longest = (0..4).map(|axis| matrix.col(axis)).max_by(|one, other| one.length().total_cmp(&other.length()));
    let turn = DQuat::from_vec4(longest.and_then(DVec4::try_normalize).unwrap_or(DVec4::W));
    DAffine3::from_rotation_translation(turn, to - turn * from)
}
