//! From a molecule to shapes. A [`Plan`] says which atoms get which style, and [`Plan::draw`] makes them.

mod balls;
mod bases;
mod cartoon;
mod defaults;
mod labels;
mod paint;
mod plan;
mod polyhedra;
mod probe;
mod surface;
mod view;

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use paint::Painter;
pub use plan::{Held, Plan, Request};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Legend, Material, Object, Particles, Rods, Shape};

use crate::molecule::{Copies, Periodicity, Role};
use crate::{Drawn, Style, material, values};

/// Some atoms in one style.
struct Part {
    style: Style,
    mask: Vec<bool>,
    /// A colour, or what to colour by.
    color: Option<String>,
    alpha: f32,
    scale: f32,
}

impl Part {
    fn new(style: Style, mask: Vec<bool>) -> Self {
        Self { style, mask, color: None, alpha: 1.0, scale: 1.0 }
    }

    fn has_bonds(&self) -> bool {
        matches!(self.style, Style::BallAndStick | Style::Sticks)
    }

    fn is_ribbon(&self) -> bool {
        matches!(self.style, Style::Cartoon | Style::Trace)
    }
}

fn members(mask: &[bool]) -> impl Iterator<Item = usize> + Clone {
    (0..mask.len()).filter(|&at| mask[at])
}

impl Plan<'_> {
    /// `held` must have seen this frame, or those that stand for it.
    pub fn draw(mut self, held: &Held) -> Result<Drawn, String> {
        let figure = self.request.figure;
        let mut drawn = Drawn {
            warnings: std::mem::take(&mut self.warnings),
            notes: std::mem::take(&mut self.notes),
            ..Drawn::default()
        };
        if self.parts.iter().any(Part::has_bonds) || self.polyhedra.is_some() {
            let wanted =
                |at: usize| self.polyhedra.is_some() || self.parts.iter().any(|part| part.has_bonds() && part.mask[at]);
            drawn.warnings.extend(self.molecule.complete_bonds(wanted));
        }
        if self.parts.iter().any(|part| part.style == Style::Cartoon || self.coloring(part) == "structure") {
            self.molecule.find_structure();
        }
        drawn.scene.anchor = held.anchor;
        let painters: Vec<_> =
            self.parts.iter().map(|part| Painter::new(&self, part, held)).collect::<Result<_, _>>()?;
        for copies in &self.copies {
            let within = self.molecule.residues.iter().map(|residue| {
                copies.chains.is_empty()
                    || copies.chains.contains(if copies.are_segments { &residue.segment } else { &residue.chain })
            });
            let within = Vec::from_iter(within);
            let only = |mask: &[bool]| {
                Vec::from_iter(
                    mask.iter().zip(&self.molecule.atoms).map(|(&own, atom)| own && within[atom.residue as usize]),
                )
            };
            let mut shapes = Vec::new();
            for (part, painter) in self.parts.iter().zip(&painters) {
                let (mask, material) = (only(&part.mask), material(part.alpha));
                let own = match part.style {
                    Style::Cartoon | Style::Trace => cartoon::shapes(&self, part, &mask, painter, held),
                    Style::Surface => surface::shapes(&self, part, &mask, painter, held)?,
                    _ => balls::shapes(&self, part, &mask, painter, held),
                };
                shapes.extend(own.into_iter().map(|shape| (shape, material.clone())));
            }
            if let Some((centers, painter)) = self.polyhedra.as_ref().zip(painters.first()) {
                shapes.extend(polyhedra::shapes(&self, &only(centers), painter, held, &mut drawn.warnings));
            }
            let count = members(&only(&self.shown)).filter(|&at| self.molecule.atoms[at].role == Role::Own).count();
            drawn.scene.annotations.atoms += (count * copies.placements.len()) as u64;
            place(&mut drawn, shapes, copies);
        }
        drawn.scene.annotations.legend = figure.legend.then(|| self.legend(&painters)).flatten();
        if let Some(cell) = self.shown_cell() {
            let size = (cell.matrix3 * DVec3::ONE).length().max(cell.matrix3.x_axis.length()) as f32;
            let mut dark = material(1.0);
            Arc::make_mut(&mut dark).color = from_hexadecimal(0x55585e).into();
            let own = Copies { placements: vec![DAffine3::IDENTITY], ..Copies::default() };
            place(&mut drawn, edges(cell, held.anchor, 0.0022 * size).map(|shape| (shape, dark.clone())).into(), &own);
        }
        self.label(held, &mut drawn);
        self.choose_view(held, &mut drawn)?;
        if let Some(cell) =
            self.molecule.cell.filter(|_| figure.axes && self.molecule.periodicity == Periodicity::Crystal)
        {
            let axis = |(name, at): (&str, usize)| (name.to_owned(), cell.matrix3.col(at).normalize().as_vec3());
            drawn.scene.annotations.axes = [("a", 0), ("b", 1), ("c", 2)].map(axis).into();
        }
        values::annotate(figure, if held.type_radius.is_some() { "" } else { "Å" }, &mut drawn.scene.annotations);
        Ok(drawn)
    }

    /// That of the first part whose colours were asked for, with the swatches of others that are coloured alike.
    fn legend(&self, painters: &[Painter]) -> Option<Legend> {
        let legends =
            || self.parts.iter().zip(painters).filter_map(|(part, own)| Some((part, own.legend(&part.mask)?)));
        let (first, mut legend) =
            legends().min_by_key(|(part, _)| part.color.is_none() && self.request.figure.color_by.is_none())?;
        for (_, other) in
            legends().filter(|(part, own)| own.range.is_none() && self.coloring(part) == self.coloring(first))
        {
            for (name, color) in other.names.into_iter().zip(other.colors) {
                if !legend.names.contains(&name) && legend.names.len() < paint::MAX_SWATCHES {
                    legend.names.push(name);
                    legend.colors.push(color);
                }
            }
        }
        Some(legend)
    }

    /// With all its repeats.
    fn shown_cell(&self) -> Option<DAffine3> {
        let figure = self.request.figure;
        let is_usual = matches!(self.molecule.periodicity, Periodicity::Boxed | Periodicity::Crystal)
            || figure.supercell.is_some();
        let counts = glam::IVec3::from(figure.supercell.unwrap_or([1; 3])).as_dvec3();
        self.molecule.cell.filter(|_| figure.cell.unwrap_or(is_usual)).map(|cell| cell * DAffine3::from_scale(counts))
    }
}

/// From the file's coordinates to the same, each measured from the `anchor`.
fn anchored(placement: DAffine3, anchor: DVec3) -> Affine3A {
    (DAffine3::from_translation(-anchor) * placement * DAffine3::from_translation(anchor)).as_affine3a()
}

fn place(drawn: &mut Drawn, mut shapes: Vec<(Shape, Arc<Material>)>, copies: &Copies) {
    shapes.retain(|(shape, _)| shape.primitive_count() > 0);
    for transform in copies.placements.iter().map(|&placement| anchored(placement, drawn.scene.anchor)) {
        drawn
            .scene
            .objects
            .extend(shapes.iter().map(|(shape, material)| Object::new(shape.clone(), material.clone(), transform, 1)));
    }
}

fn corners(cell: DAffine3, anchor: DVec3) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        (cell.transform_point3([1, 2, 4].map(|bit| f64::from(bits & bit != 0)).into()) - anchor).as_vec3()
    })
}

/// Those of a cell, and its corners.
fn edges(cell: DAffine3, anchor: DVec3, radius: f32) -> [Shape; 2] {
    let corners = corners(cell, anchor);
    let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
    let rods = Rods { ends: pairs.map(|pair| pair.map(|at| corners[at])).collect(), radius, colors: Vec::new() };
    let balls = Particles { spheres: corners.map(|corner| corner.extend(radius)).into(), ..Default::default() };
    [Shape::Rods(Arc::new(rods)), Shape::Particles(Arc::new(balls))]
}
