//! Atoms and bonds, as true spheres and cylinders.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Particles, Rods, Shape};

use super::{Held, Painter, Part, Plan, members};
use crate::Style;
use crate::molecule::{Atom, Element, Graph, Periodicity, Role};

/// In ångströms: the radii of a stick and of a ball's, and a ball's as a share of its atom's.
const STICK: f32 = 0.2;
const THIN_STICK: f32 = 0.12;
pub(super) const BALL: f32 = 0.24;

pub(super) fn shapes(plan: &Plan, part: &Part, mask: &[bool], painter: &Painter, held: &Held) -> Vec<Shape> {
    let (stick, ball) = match part.style {
        Style::BallAndStick => (THIN_STICK, BALL),
        Style::Sticks => (STICK, 0.0),
        _ => (0.0, 1.0),
    };
    // A crystal's metals stand out from their anions.
    let in_crystal = part.has_bonds() && plan.molecule.periodicity == Periodicity::Crystal;
    let size = |element: Element| held.radius(element) * if in_crystal && element.is_metal() { 1.25 } else { 1.0 };
    let radii =
        Vec::from_iter((0..=u8::MAX).map(|number| part.scale * (ball * size(Element(number))).max(stick * 1.002)));
    let radius = |at: usize| radii[usize::from(plan.molecule.atoms[at].element.0)];
    let mut shapes = if part.has_bonds() {
        rods(plan, part, mask, (painter, held), (part.scale * stick, &radius))
    } else {
        Vec::new()
    };
    let count = members(mask).count();
    let mut balls =
        Particles { spheres: Vec::with_capacity(count), colors: Vec::with_capacity(count), bytes: Vec::new() };
    balls.spheres.extend(members(mask).map(|at| plan.center(at, held).extend(radius(at))));
    balls.colors.extend(members(mask).map(|at| painter.color(at)));
    shapes.push(Shape::Particles(Arc::new(balls)));
    shapes
}

/// Each half of a bond has its atom's colour, and ends where it meets its ball. A double or triple bond is thinner rods side
/// by side.
fn rods(
    plan: &Plan,
    part: &Part,
    mask: &[bool],
    (painter, held): (&Painter, &Held),
    (radius, ball): (f32, &dyn Fn(usize) -> f32),
) -> Vec<Shape> {
    // With no balls to end in, they must fit within one stick.
    let (thinning, pitch) = if part.style == Style::Sticks { (0.42, 1.14) } else { (0.62, 1.65) };
    let mut sets = [radius, thinning * radius].map(|radius| Rods { radius, ends: Vec::new(), colors: Vec::new() });
    let (graph, center) = (Graph::of(&plan.molecule), |at: usize| plan.center(at, held));
    // Beyond a cell's faces, bonds lead only to elements that are drawn within it.
    let mut is_drawn = [false; 256];
    members(mask).for_each(|at| is_drawn[usize::from(plan.molecule.atoms[at].element.0)] = true);
    let is_beyond = |atom: &Atom| atom.role == Role::Ghost && is_drawn[usize::from(atom.element.0)];
    for bond in &plan.molecule.bonds {
        let atoms @ [one, other] = bond.atoms.map(|atom| atom as usize);
        let is_center = |at: &usize| {
            plan.polyhedra.as_ref().is_some_and(|own| {
                own[*at] && (graph.around(*at).len() >= 3 || plan.molecule.atoms[*at].role == Role::Ghost)
            })
        };
        if !atoms.iter().all(|&at| mask[at] || is_beyond(&plan.molecule.atoms[at])) || atoms.iter().any(is_center) {
            continue;
        }
        let (axis, middle) = ((center(other) - center(one)).normalize_or(Vec3::X), center(one).midpoint(center(other)));
        // A double bond lies in the plane of the atoms around it.
        let around = atoms.into_iter().flat_map(|at| graph.around(at).take(2));
        let across =
            around.map(|at| (center(at) - middle).reject_from_normalized(axis)).find(|across| across.length() > 0.1);
        let (across, count) = (across.map_or(axis.any_orthonormal_vector(), Vec3::normalize), bond.order.clamp(1, 3));
        let set = &mut sets[usize::from(count > 1)];
        for place in 0..count {
            let shift = match place {
                _ if count == 3 && part.style == Style::Sticks => {
                    across.rotate_axis(axis, f32::from(place) * 2.094_395) * 0.5 * pitch * radius
                }
                _ => across * (f32::from(place) - f32::from(count - 1) / 2.0) * pitch * radius,
            };
            let start = |at: usize| {
                let hidden = (ball(at).powi(2) - (shift.length() + set.radius).powi(2)).max(0.0).sqrt();
                center(at).move_towards(middle, (0.98 * hidden).min(0.99 * center(at).distance(middle))) + shift
            };
            let (starts, colors) = (atoms.map(start), atoms.map(|at| painter.color(at)));
            // Through a translucent bond, the caps in its middle would show.
            if part.alpha < 1.0 && colors[0] == colors[1] && mask[one] && mask[other] {
                set.ends.push(starts);
                set.colors.push(colors[0]);
                continue;
            }
            for end in (0..2).filter(|&end| mask[atoms[end]]) {
                set.ends.push([starts[end], middle + shift]);
                set.colors.push(colors[end]);
            }
        }
    }
    sets.into_iter().map(|set| Shape::Rods(Arc::new(set))).collect()
}
