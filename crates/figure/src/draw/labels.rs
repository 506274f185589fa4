//! Text at atoms and residues.

use glam::Vec3;

use super::{Held, Plan, members};
use crate::Drawn;
use crate::molecule::Role;

const MAX_LABELS: usize = 500;
const MAX_LETTERS: usize = 80;

impl Plan<'_> {
    /// Atoms in a row that get the same text share one label. So `{resn}{resi}` gives one for each residue.
    pub(super) fn label(&self, held: &Held, drawn: &mut Drawn) {
        let labels = &mut drawn.scene.annotations.labels;
        for ((pattern, _), mask) in self.request.figure.labels.iter().zip(&self.labels) {
            let pattern: String = pattern.chars().take(MAX_LETTERS).collect();
            let of_atoms = ["{name}", "{elem}"].iter().any(|field| pattern.contains(field));
            let (mut last, mut count) = (None, 0.0);
            for at in members(mask).filter(|&at| self.molecule.atoms[at].role != Role::Ghost) {
                let (atom, residue) = (&self.molecule.atoms[at], self.molecule.residue_of(&self.molecule.atoms[at]));
                let fields = [
                    ("{name}", &*atom.name),
                    ("{elem}", atom.element.symbol()),
                    ("{resn}", &residue.name),
                    ("{resi}", &residue.place()),
                    ("{chain}", &residue.chain),
                ];
                let text = fields.iter().fold(pattern.clone(), |text, (field, value)| text.replace(field, value));
                let key =
                    Some((text.clone(), of_atoms.then_some(at), pattern.contains("{res").then_some(atom.residue)));
                if std::mem::replace(&mut last, key.clone()) != key {
                    if labels.len() == MAX_LABELS {
                        return drawn.warnings.push(format!("only its first {MAX_LABELS} labels are drawn"));
                    }
                    labels.push((text, Vec3::ZERO));
                    count = 0.0;
                }
                count += 1.0;
                labels
                    .last_mut()
                    .into_iter()
                    .for_each(|(_, middle)| *middle += (self.center(at, held) - *middle) / count);
            }
        }
    }
}
