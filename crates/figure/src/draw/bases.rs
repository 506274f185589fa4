//! A nucleic acid's bases in a cartoon: each a plate in the shape of its rings, on a stalk from the backbone.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Color, Mesh, Particles, Rods, Shape};

use super::cartoon::Guide;
use super::{Held, Plan};

/// The outlines of purines and pyrimidines, from the atom that holds the sugar.
const OUTLINES: [&[&str]; 2] =
    [&["N9", "C8", "N7", "C5", "C6", "N1", "C2", "N3", "C4"], &["N1", "C2", "N3", "C4", "C5", "C6"]];
/// In ångströms.
const HALF_THICKNESS: f32 = 0.26;

pub(super) struct Bases {
    faces: Mesh,
    rims: Rods,
    joints: Particles,
}

impl Bases {
    pub fn new(scale: f32) -> Self {
        Self {
            faces: Mesh::default(),
            rims: Rods { radius: HALF_THICKNESS * scale, ..Rods::default() },
            joints: Particles::default(),
        }
    }

    pub fn add(&mut self, plan: &Plan, guide: &Guide, color: Color, held: &Held) {
        let place = |name: &&str| Some(plan.center(plan.molecule.find(&guide.run, &[name])?, held));
        let Some(outline) = OUTLINES.iter().find_map(|names| names.iter().map(place).collect::<Option<Vec<_>>>())
        else {
            return;
        };
        let (middle, radius) = (outline.iter().sum::<Vec3>() / outline.len() as f32, self.rims.radius);
        let sides = Vec::from_iter((0..outline.len()).map(|at| [outline[at], outline[(at + 1) % outline.len()]]));
        let normal =
            sides.iter().map(|[from, to]| (from - middle).cross(to - middle)).sum::<Vec3>().normalize_or_zero();
        for &[from, to] in &sides {
            for (corners, lift) in [([middle, from, to], radius), ([middle, to, from], -radius)] {
                self.faces.triangles.push([0, 1, 2].map(|at| self.faces.positions.len() as u32 + at));
                self.faces.positions.extend(corners.map(|corner| corner + normal * lift));
                self.faces.colors.extend([color.extend(1.0); 3]);
            }
        }
        self.rims.ends.extend(sides.into_iter().chain([[plan.center(guide.atom, held), outline[0]]]));
        self.joints.spheres.extend(outline.iter().map(|corner| corner.extend(radius * 1.002)));
        self.rims.colors.resize(self.rims.ends.len(), color);
        self.joints.colors.resize(self.joints.spheres.len(), color);
    }

    pub fn shapes(self) -> [Shape; 3] {
        [Shape::Mesh(Arc::new(self.faces)), Shape::Rods(Arc::new(self.rims)), Shape::Particles(Arc::new(self.joints))]
    }
}
