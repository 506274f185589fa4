//! 3MF's beam lattices: struts between a mesh's vertices, and balls on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use quick_xml::events::BytesStart;
use tsuya_scene::{Mesh, Particles, Rods, Shape};

use super::super::lathe::lathe;
use super::part::{attribute, optional, required};

/// Of a beam that is no cylinder of the lattice's own radius.
const SIDES: u32 = 16;

struct Beam {
    ends: [usize; 2],
    radii: [f32; 2],
    are_round: [bool; 2],
}

pub struct Lattice {
    radius: f32,
    min_length: f32,
    is_round: bool,
    ball_radius: f32,
    has_balls_everywhere: bool,
    beams: Vec<Beam>,
    /// Their radii, by their vertices.
    balls: BTreeMap<usize, f32>,
}

fn length(tag: &BytesStart, name: &str) -> Result<Option<f32>, String> {
    match optional(tag, name)? {
        Some(own) if !(0.0..1e9).contains(&own) => Err(format!("`{name}` is out of range")),
        own => Ok(own),
    }
}

fn vertex(tag: &BytesStart, name: &str, count: usize) -> Result<usize, String> {
    Some(required(tag, name)?)
        .filter(|&own| own < count)
        .ok_or_else(|| format!("`{name}` is out of range: there are {count} vertices"))
}

impl Lattice {
    pub fn new(tag: &BytesStart) -> Result<Self, String> {
        Ok(Self {
            radius: length(tag, "radius")?.ok_or("`radius` is missing")?,
            min_length: length(tag, "minlength")?.unwrap_or(0.0),
            is_round: attribute(tag, "cap").is_none_or(|own| own != "butt"),
            ball_radius: length(tag, "ballradius")?.unwrap_or(0.0),
            has_balls_everywhere: attribute(tag, "ballmode").is_some_and(|own| own == "all"),
            beams: Vec::new(),
            balls: BTreeMap::new(),
        })
    }

    /// A beam or a ball, among so many vertices.
    pub fn add(&mut self, tag: &BytesStart, count: usize) -> Result<(), String> {
        if tag.local_name().as_ref() == "ball" {
            self.balls.insert(vertex(tag, "vindex", count)?, length(tag, "r")?.unwrap_or(self.ball_radius));
            return Ok(());
        }
        let first = length(tag, "r1")?.unwrap_or(self.radius);
        self.beams.push(Beam {
            ends: [vertex(tag, "v1", count)?, vertex(tag, "v2", count)?],
            radii: [first, length(tag, "r2")?.unwrap_or(first)],
            are_round: ["cap1", "cap2"].map(|name| attribute(tag, name).map_or(self.is_round, |own| own != "butt")),
        });
        Ok(())
    }

    /// The most bytes that its shapes take.
    pub fn bytes(&self) -> usize {
        self.beams.iter().map(|beam| if beam.radii == [self.radius; 2] { 64 } else { 200 * SIDES as usize }).sum()
    }

    pub fn shapes(mut self, positions: &[Vec3]) -> Vec<Shape> {
        let (mut rods, mut cones, mut caps) =
            (Rods { radius: self.radius, ..Rods::default() }, Mesh::default(), Vec::new());
        for Beam { ends, radii, are_round } in self.beams {
            let [from, to] = ends.map(|at| positions[at]);
            let (axis, length) = (to - from).normalize_and_length();
            if length < self.min_length || length == 0.0 {
                continue;
            } else if radii == [self.radius; 2] {
                rods.ends.push([from, to]);
            } else {
                lathe(
                    &mut cones,
                    (from, axis),
                    &[[0.0, 0.0], [0.0, radii[0]], [length, radii[1]], [length, 0.0]].map(Vec2::from),
                    SIDES,
                );
            }
            caps.extend((0..2).filter(|&end| are_round[end]).map(|end| (ends[end], radii[end])));
            ends.into_iter()
                .filter(|_| self.has_balls_everywhere)
                .for_each(|at| _ = self.balls.entry(at).or_insert(self.ball_radius));
        }
        caps.into_iter().for_each(|(at, radius)| {
            _ = self.balls.entry(at).and_modify(|own| *own = own.max(radius)).or_insert(radius)
        });
        cones.shade(None);
        let spheres = self
            .balls
            .into_iter()
            .map(|(at, radius)| positions[at].extend(radius))
            .filter(|own| own.is_finite())
            .collect();
        let all = [
            Shape::Rods(Arc::new(rods)),
            Shape::Mesh(Arc::new(cones)),
            Shape::Particles(Arc::new(Particles { spheres, ..Default::default() })),
        ];
        all.into_iter().filter(|shape| shape.primitive_count() > 0).collect()
    }
}
