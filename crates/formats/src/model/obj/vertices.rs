//! An OBJ file's vertices, and the shapes that are made of them.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Mesh, Particles, Rods, Shape};

use super::super::Reading;
use super::super::text::{Text, Words};
use super::{Corner, NONE, Part, UNSAID, uncommented};
use crate::flaws::Flaws;
use crate::{Error, anchor};

#[derive(Default)]
pub struct Vertices {
    pub anchor: DVec3,
    /// NaN where they can't be used.
    pub positions: Vec<Vec3>,
    colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// By position and smoothing group.
    pub smoothed: FxHashMap<[u32; 2], Vec3>,
    pub flaws: Flaws,
}

impl Vertices {
    /// The positions and colours. They come before all else, as no face can be cut up until the anchor is known.
    pub fn read(reading: &Reading, text: Text) -> Result<Self, Error> {
        let (mut positions, mut colors, flaws, mut is_clear) = (Vec::new(), Vec::new(), Flaws::default(), false);
        for line in text.lines().filter(|line| line.trim_ascii_start().starts_with(['v', 'V'])) {
            let mut words = uncommented(line);
            if words.word().len() > 1 {
                continue;
            }
            positions.push(flaws.point(text.reals(&mut words)?));
            // One more number is a weight, and three more are a colour.
            if words.clone().nth(2).is_some() {
                let color = text.reals(&mut words)?.as_vec3();
                let is_usable = color.abs().cmple(Vec3::splat(256.0)).all();
                colors.resize(positions.len() - 1, None);
                colors.push(Some(if is_usable { color } else { Vec3::NAN }));
                is_clear |= words.word().parse().is_ok_and(|alpha: f32| alpha < 1.0);
            }
        }
        if is_clear {
            reading.warn("the alpha of its vertices is left out");
        }
        let mut given: Vec<Vec4> = colors.iter().flatten().map(|color| color.extend(0.0)).collect();
        flaws.fill_colors(&mut given);
        let white = if given.iter().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
        for (color, given) in colors.iter_mut().flatten().zip(given) {
            *color = (given.truncate() / white).clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear);
        }
        let (anchor, positions) = anchor::recentre(&positions);
        Ok(Self { anchor, positions, colors, flaws, ..Self::default() })
    }

    pub fn add_normal(&mut self, text: Text, mut words: Words) -> Result<(), Error> {
        self.normals.push(self.flaws.normal(text.reals(&mut words)?.as_vec3()));
        Ok(())
    }

    pub fn add_uv(&mut self, text: Text, mut words: Words) -> Result<(), Error> {
        let uv = [text.real(words.word())?, words.next().map_or(Ok(0.0), |v| text.real(v))?];
        self.uvs.push(self.flaws.uv(uv.map(|value| value as f32).into()));
        Ok(())
    }

    /// The diagonal of the box around them.
    pub fn size(&self) -> f32 {
        let usable = self.positions.iter().filter(|point| point.is_finite());
        let (min, max) = usable.fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        (max - min).max(Vec3::ZERO).length()
    }

    pub fn shapes(
        &self,
        Part { triangles, mut lines, mut points }: Part,
        smooth: Option<bool>,
        size: f32,
    ) -> Vec<Shape> {
        let (position, mut shapes) = (|index: u32| self.positions[index as usize], Vec::new());
        lines.retain(|line| line.iter().all(|&end| position(end).is_finite()));
        points.retain(|&point| position(point).is_finite());
        if !triangles.is_empty() {
            shapes.push(Shape::Mesh(Arc::new(self.mesh(&triangles, smooth))));
        }
        if !lines.is_empty() {
            let colored = lines.as_flattened().iter().any(|&end| self.color(end).is_some());
            let mean = |line: &[u32; 2]| line.iter().map(|&end| self.color(end).unwrap_or(Vec3::ONE) / 2.0).sum();
            let colors = lines.iter().filter(|_| colored).map(mean).collect();
            let ends = lines.into_iter().map(|line| line.map(position)).collect();
            shapes.push(Shape::Rods(Arc::new(Rods { ends, radius: Rods::HAIRLINE * size, colors })));
        }
        if !points.is_empty() {
            let colored = points.iter().any(|&point| self.color(point).is_some());
            let colors =
                points.iter().filter(|_| colored).map(|&point| self.color(point).unwrap_or(Vec3::ONE)).collect();
            shapes.push(Shape::Particles(Arc::new(Particles::cloud(points.into_iter().map(position), colors))));
        }
        shapes
    }

    fn color(&self, position: u32) -> Option<Vec3> {
        *self.colors.get(position as usize)?
    }

    fn mesh(&self, triangles: &[[Corner; 3]], smooth: Option<bool>) -> Mesh {
        let (mut mesh, mut numbers, corners) =
            (Mesh { anchor: self.anchor, ..Mesh::default() }, FxHashMap::default(), triangles.as_flattened());
        let (mapped, unsaid) =
            (corners.iter().any(|corner| corner[1] != NONE), corners.iter().all(|corner| corner[2] == UNSAID));
        let colored = corners.iter().any(|corner| self.color(corner[0]).is_some());
        let mut vertex = |corner @ [position, uv, normal]: Corner| {
            *numbers.entry(corner).or_insert_with(|| {
                mesh.positions.push(self.positions[position as usize]);
                mesh.uvs[0].extend(mapped.then(|| self.uvs.get(uv as usize).copied().unwrap_or_default()));
                let smoothed = || {
                    self.smoothed
                        .get(&[position, normal])
                        .map(|sum| (sum / sum.abs().max_element()).normalize_or_zero())
                };
                mesh.normals.push(self.normals.get(normal as usize).copied().or_else(smoothed).unwrap_or_default());
                mesh.colors.extend(colored.then(|| self.color(position).map_or(Vec4::ONE, |color| color.extend(1.0))));
                mesh.positions.len() as u32 - 1
            })
        };
        mesh.triangles = triangles.iter().map(|triangle| triangle.map(&mut vertex)).collect();
        if unsaid || smooth.is_some() {
            mesh.shade(smooth);
        }
        mesh
    }
}
