//! Numbers that a file gives for each atom.

use tsuya_scene::words::{listed, quoted};

/// Of all that a file offers, it keeps only those that a figure names.
#[derive(Clone, Default)]
pub struct Columns {
    wanted: Vec<String>,
    offered: Vec<String>,
    kept: Vec<(String, Vec<f32>)>,
}

fn canonical(name: &str) -> String {
    match &*name.to_lowercase() {
        "b" | "plddt" | "b-factor" => "bfactor".to_owned(),
        "partial_charge" | "pc." => "charge".to_owned(),
        other => other.to_owned(),
    }
}

impl Columns {
    pub fn new(wanted: &[String]) -> Self {
        Self { wanted: wanted.iter().map(|name| canonical(name)).collect(), ..Self::default() }
    }

    /// If it is wanted, gives the place to [`Self::push`] its values to.
    pub fn offer(&mut self, name: &str) -> Option<usize> {
        let own = canonical(name);
        self.offered.push(name.to_owned());
        // PyMOL calls the occupancy q, and LAMMPS the charge.
        let is_wanted = self.wanted.iter().any(|wanted| *wanted == own || (wanted == "q" && own == "occupancy"));
        (is_wanted && self.kept.iter().all(|(kept, _)| *kept != own)).then(|| {
            self.kept.push((own, Vec::new()));
            self.kept.len() - 1
        })
    }

    #[inline]
    pub fn push(&mut self, place: Option<usize>, value: impl FnOnce() -> f32) {
        if let Some(place) = place {
            self.kept[place].1.push(value());
        }
    }

    /// Takes those of a trajectory's frame.
    pub fn update(&mut self, frame: Self) {
        self.kept.retain(|(name, _)| frame.kept.iter().all(|(other, _)| other != name));
        self.kept.extend(frame.kept);
        self.offered.extend(frame.offered);
    }

    /// Keeps the values of these atoms, in this order.
    pub fn pick(&mut self, atoms: &[u32]) {
        for (_, values) in &mut self.kept {
            *values = atoms.iter().map(|&atom| values[atom as usize]).collect();
        }
    }

    pub(crate) fn get(&self, name: &str) -> Result<&[f32], String> {
        let find = |name: &str| self.kept.iter().find(|(kept, _)| kept == name).map(|(_, values)| &values[..]);
        find(&canonical(name)).or_else(|| find("occupancy").filter(|_| name == "q")).ok_or_else(|| {
            let names = self.offered.iter().map(|name| &**name).filter(|name| !["x", "y", "z"].contains(name));
            let names = listed(names.chain(["x", "y", "z"])).unwrap_or_default();
            format!("it has no column {}, only {names}", quoted(name))
        })
    }
}
