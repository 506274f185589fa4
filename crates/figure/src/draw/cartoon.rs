//! Ribbons along the backbones of polymers (after Carson and Bugg 1986, "Algorithm for ribbon models of proteins").

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use tsuya_scene::{Color, Mesh, Shape};

use super::{Held, Painter, Part, Plan, bases};
use crate::Style;
use crate::molecule::{Kind, Molecule, Structure};

/// Cross-sections in ångströms: half the width, half the thickness, and the radius of the corners.
const LOOP: Vec3 = Vec3::splat(0.26);
const TRACE: Vec3 = Vec3::splat(0.45);
const NUCLEIC: Vec3 = Vec3::splat(0.7);
const HELIX: Vec3 = Vec3::new(1.25, 0.24, 0.24);
const STRAND: Vec3 = Vec3::new(1.0, 0.24, 0.07);
const ARROW: Vec3 = Vec3::new(1.7, 0.24, 0.07);
/// Past this many residues, each is a few pixels wide, and gets fewer triangles.
const MANY_RESIDUES: usize = 20_000;

/// The atom of a residue that its ribbon goes through.
pub(super) struct Guide {
    pub atom: usize,
    pub run: Range<usize>,
}

/// The unbroken runs of two or more residues whose guides are in the `mask`.
pub(super) fn stretches(molecule: &Molecule, mask: &[bool]) -> Vec<Vec<Guide>> {
    let (mut stretches, mut is_open) = (Vec::<Vec<Guide>>::new(), false);
    for run in molecule.runs() {
        let residue = molecule.residue_of(&molecule.atoms[run.start]);
        let (names, reach): (&[&str], _) = match residue.kind {
            Kind::Protein => (&["CA", "BB"], 4.8),
            Kind::Nucleic => (&["C3'", "P", "C4'", "BB1"], 9.0),
            _ => continue,
        };
        // A selection may hold only one of a nucleotide's guides.
        let is_picked = names.iter().any(|name| molecule.find(&run, &[name]).is_some_and(|at| mask[at]));
        let Some(atom) = molecule.find(&run, names).filter(|_| is_picked) else {
            is_open = false;
            continue;
        };
        let last = stretches.last().and_then(|own| own.last()).map(|guide| &molecule.atoms[guide.atom]);
        let step = last.filter(|last| {
            (molecule.residue_of(last).chain_index, molecule.residue_of(last).kind)
                == (residue.chain_index, residue.kind)
        });
        match (step.map(|last| last.position.distance(molecule.atoms[atom].position)), stretches.last_mut()) {
            // Another kind of residue in the same place.
            (Some(..1.0), _) => {}
            (Some(length), Some(stretch)) if is_open && length < reach => stretch.push(Guide { atom, run }),
            _ => stretches.push(vec![Guide { atom, run }]),
        }
        is_open = true;
    }
    stretches.retain(|stretch| stretch.len() > 1);
    stretches
}

/// A residue's place on the spline.
#[derive(Clone, Copy)]
struct Knot {
    point: Vec3,
    tangent: Vec3,
    /// Along the ribbon's width.
    side: Vec3,
    structure: Structure,
    color: Color,
}

fn knots(points: &[Vec3], structures: &[Structure], colors: impl Iterator<Item = Color>) -> Vec<Knot> {
    let last = points.len() - 1;
    let near = |points: &[Vec3], at: usize| (points[at.saturating_sub(1)], points[at], points[(at + 1).min(last)]);
    let bend = |at: usize| {
        let (before, own, after) = near(points, at.clamp(1.min(last - 1), last - 1));
        (before + after - 2.0 * own).normalize_or_zero()
    };
    // A strand's pleats are ironed out.
    let flat = Vec::from_iter((0..=last).map(|at| {
        let (before, own, after) = near(points, at);
        if structures[at] == Structure::Strand && at > 0 && at < last {
            own.midpoint(before.midpoint(after))
        } else {
            own
        }
    }));
    let mut knots = Vec::<Knot>::new();
    for (at, color) in (0..=last).zip(colors) {
        let ((before, point, after), structure) = (near(&flat, at), structures[at]);
        let mut tangent = (after - before) * if at == 0 || at == last { 1.0 } else { 0.5 };
        let along = tangent.normalize_or(Vec3::X);
        let previous = knots.last().map_or(along.any_orthonormal_vector(), |knot| knot.side);
        let alike =
            || [at.wrapping_sub(1), at + 1].into_iter().filter(|&other| structures.get(other) == Some(&structure));
        let side = match structure {
            Structure::Helix => {
                let inner = |own: usize| {
                    [own.wrapping_sub(1), own + 1].iter().all(|&other| structures.get(other) == Some(&structure))
                };
                let turn = |own: usize| bend(own).cross(bend(own + 1));
                let pairs = (at.saturating_sub(2)..(at + 2).min(last)).filter(|&own| inner(own) && inner(own + 1));
                let axis = pairs
                    .map(turn)
                    .sum::<Vec3>()
                    .try_normalize()
                    .unwrap_or(along.cross(bend(at)).normalize_or(previous));
                // Its turns are a hundred degrees a residue, which a plain spline would cut square.
                if alike().count() == 2 {
                    tangent += tangent.reject_from_normalized(axis) * 0.85;
                }
                axis
            }
            // Its bends point to alternate faces of the sheet.
            Structure::Strand => along.cross(2.0 * bend(at) - alike().map(bend).sum::<Vec3>()),
            Structure::Loop => previous,
        };
        let side =
            side.reject_from_normalized(tangent.normalize_or(along)).normalize_or(along.any_orthonormal_vector());
        knots.push(Knot {
            point,
            tangent,
            side: if side.dot(previous) < 0.0 { -side } else { side },
            structure,
            color,
        });
    }
    knots
}

/// Sweeps a rounded rectangle along splines.
struct Sweep {
    mesh: Mesh,
    /// Between two knots, and around one corner.
    steps: u32,
    arcs: u32,
    scale: f32,
    round: Vec3,
}

impl Sweep {
    /// Adds a ring at `along` from one knot to the next, and joins it to the last if it `continues`. A ring with a `facing` of
    /// 1 or -1 is the rim of a flat face that looks forward or back.
    fn ring(&mut self, [from, to]: [&Knot; 2], along: f32, section: Vec3, facing: f32, continues: bool) {
        let (step, rest) = (to.point - from.point, 1.0 - along);
        let [early, late] = [from.tangent - step, step - to.tangent];
        let point = from.point + step * along + (early * rest + late * along) * (along * rest);
        let tangent =
            (step + early * rest * (1.0 - 3.0 * along) + late * along * (2.0 - 3.0 * along)).normalize_or(Vec3::X);
        let side = from
            .side
            .lerp(to.side, along)
            .reject_from_normalized(tangent)
            .normalize_or(tangent.any_orthonormal_vector());
        let (up, section, count) = (tangent.cross(side), section * self.scale, 4 * self.arcs);
        let (first, color) =
            (self.mesh.positions.len() as u32, from.color.lerp(to.color, (4.0 * along - 1.5).clamp(0.0, 1.0)));
        for (corner, arc) in (0..4).flat_map(|corner| (0..self.arcs).map(move |arc| (corner, arc))) {
            let signs = [Vec2::ONE, Vec2::new(-1.0, 1.0), -Vec2::ONE, Vec2::new(1.0, -1.0)][corner];
            let outward = Vec2::from_angle(FRAC_PI_2 * (corner as f32 + arc as f32 / (self.arcs - 1) as f32));
            let offset = signs * (section.truncate() - section.z) + outward * section.z;
            self.mesh.positions.push(point + side * offset.x + up * offset.y);
            self.mesh.normals.push(if facing == 0.0 { side * outward.x + up * outward.y } else { tangent * facing });
            self.mesh.colors.push(color.extend(1.0));
        }
        for at in (0..count).filter(|_| continues) {
            let [c, d] = [first + (at + 1) % count, first + at];
            for triangle in [[d - count, c - count, c], [d - count, c, d]] {
                let [a, b, c] = triangle.map(|vertex| self.mesh.positions[vertex as usize]);
                self.mesh.triangles.extend(((b - a).cross(c - a).length_squared() > 1e-11).then_some(triangle));
            }
        }
    }

    /// A flat face from one section to another, which is then taken up.
    fn face(&mut self, pair: [&Knot; 2], along: f32, [from, to]: [Vec3; 2]) {
        let facing = if to.x > from.x { -1.0 } else { 1.0 };
        self.ring(pair, along, from, facing, false);
        self.ring(pair, along, to, facing, true);
        self.ring(pair, along, to, 0.0, false);
    }

    fn add(&mut self, knots: &[Knot]) {
        let is_strand = |at: usize| knots.get(at).is_some_and(|knot: &Knot| knot.structure == Structure::Strand);
        let mut current = Vec3::ZERO;
        for (at, pair) in knots.windows(2).map(|pair| [&pair[0], &pair[1]]).enumerate() {
            let ends = match [is_strand(at), is_strand(at + 1), is_strand(at + 2)] {
                [true, true, false] => [ARROW, self.round],
                [true, true, true] => [STRAND; 2],
                _ => pair.map(|knot| if knot.structure == Structure::Helix { HELIX } else { self.round }),
            };
            if ends[0] != current {
                self.face(pair, 0.0, [current, ends[0]]);
            }
            for step in 1..=self.steps {
                let along = step as f32 / self.steps as f32;
                let share = if ends[0] == ARROW { along } else { along * along * (3.0 - 2.0 * along) };
                self.ring(pair, along, ends[0].lerp(ends[1], share), 0.0, true);
            }
            current = ends[1];
            if at + 2 == knots.len() {
                self.face(pair, 1.0, [current, Vec3::ZERO]);
            }
        }
    }
}

pub(super) fn shapes(plan: &Plan, part: &Part, mask: &[bool], painter: &Painter, held: &Held) -> Vec<Shape> {
    let (molecule, stretches) = (&plan.molecule, stretches(&plan.molecule, mask));
    let (steps, arcs) = if stretches.iter().map(Vec::len).sum::<usize>() > MANY_RESIDUES { (3, 2) } else { (8, 3) };
    let (mut sweep, mut bases) =
        (Sweep { mesh: Mesh::default(), steps, arcs, scale: part.scale, round: LOOP }, bases::Bases::new(part.scale));
    for stretch in &stretches {
        let residue = |guide: &Guide| molecule.residue_of(&molecule.atoms[guide.atom]);
        let structure =
            |guide: &Guide| if part.style == Style::Cartoon { residue(guide).structure } else { Structure::Loop };
        let structures = Vec::from_iter(stretch.iter().map(structure));
        let is_bare = stretch.iter().all(|guide| guide.run.len() < 3 || &*molecule.atoms[guide.atom].name == "BB");
        sweep.round = match residue(&stretch[0]).kind {
            Kind::Nucleic => NUCLEIC,
            _ if part.style == Style::Trace || (is_bare && structures.iter().all(|&own| own == Structure::Loop)) => {
                TRACE
            }
            _ => LOOP,
        };
        let points = Vec::from_iter(stretch.iter().map(|guide| plan.center(guide.atom, held)));
        sweep.add(&knots(&points, &structures, stretch.iter().map(|guide| painter.color(guide.atom))));
        if part.style == Style::Cartoon && sweep.round == NUCLEIC {
            stretch.iter().for_each(|guide| bases.add(plan, guide, painter.color(guide.atom), held));
        }
    }
    [Shape::Mesh(Arc::new(sweep.mesh))].into_iter().chain(bases.shapes()).collect()
}
