//! USD's meshes and points, with their primvars and subsets.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};
use tsuya_scene::Shape;

use super::super::inputs::within;
use super::super::nodes::Piece;
use super::super::polygons::{Corner, Points, Polygons};
use super::layer::Value;
use super::material::Look;
use super::skeleton::Skeleton;
use super::stage::Prim;
use super::{Made, Walk};

/// Values over a mesh.
#[derive(Default)]
struct Primvar {
    values: Value,
    indices: Value,
    /// Which of a corner's numbers picks a value: none, its face's, its point's or its own.
    by: usize,
    /// How many numbers make one value.
    width: usize,
}

impl Primvar {
    fn at<const N: usize>(&self, numbers: [usize; 4]) -> Option<[f64; N]> {
        let (at, indices) = (numbers[self.by], self.indices.numbers());
        let at = if indices.is_empty() { at } else { *indices.get(at)? as usize };
        self.values.numbers().chunks(self.width.max(1)).nth(at)?.first_chunk().copied()
    }
}

impl<'a> Walk<'a> {
    /// One that is constant may be an ancestor's.
    fn primvar(&self, prim: &'a Prim, name: &str) -> Option<Primvar> {
        let (values, owner) = self.stage.lineage(prim).find_map(|own| Some((own.resolve(name, self.time)?.0, own)))?;
        let by = match owner.about(name, "interpolation").text() {
            "uniform" => 1,
            "vertex" | "varying" => 2,
            "faceVarying" => 3,
            "" if ["normals", "widths"].contains(&name) => 2,
            _ => 0,
        };
        // A type is like `color4f[]`.
        let width =
            owner.about(name, "typeName").text().chars().find_map(|letter| letter.to_digit(5)).unwrap_or(1) as usize;
        Some(Primvar { values, indices: owner.value(&format!("{name}:indices"), self.time), by, width })
            .filter(|_| by == 0 || std::ptr::eq(owner, prim))
    }

    /// Its colours, and two sets of texture coordinates.
    fn wanted(&self, prim: &'a Prim, look: &Look) -> [Primvar; 3] {
        let named = |name: &str| self.primvar(prim, &format!("primvars:{name}"));
        let uvs =
            |set: usize| look.uvs.get(set).and_then(|name| [name, "st", "st0", "UVMap"].into_iter().find_map(named));
        [look.colors.as_deref().and_then(named), uvs(0), uvs(1)].map(Option::unwrap_or_default)
    }

    pub(super) fn points(&mut self, prim: &'a Prim, world: DAffine3) -> Result<(), String> {
        let (look, values) = (self.look(prim), prim.value("points", self.time));
        self.reading.expand(32 * values.numbers().len())?;
        let ([colors, ..], points) =
            (self.wanted(prim, &look), Points::new(values.rows().iter().map(|&own| own.into()), self.flaws));
        let mut cloud = points.cloud(|at| Some(within(DVec3::from(colors.at([0, 0, at, at])?).as_vec3(), 1.0)));
        let widths = self
            .primvar(prim, "primvars:widths")
            .or(self.primvar(prim, "widths"))
            .filter(|_| cloud.spheres.len() == values.rows::<3>().len());
        for (at, sphere) in cloud.spheres.iter_mut().enumerate() {
            let width = widths.as_ref().and_then(|own| own.at([0, 0, at, at]).or(own.at([0; 4])));
            sphere.w = width.map_or(sphere.w, |[own]| within(Vec3::splat(own as f32 / 2.0), 1e9).x);
        }
        self.nodes.add(&Piece { shape: Shape::Particles(cloud.into()), anchor: points.anchor() }, &look.material, world)
    }

    pub(super) fn mesh(&mut self, prim: &'a Prim, world: DAffine3) -> Result<(), String> {
        let value = |name: &str| prim.value(name, self.time);
        let is_for_material =
            |own: &&Prim| own.kind() == "GeomSubset" && own.names().any(|name| name.starts_with("material:binding"));
        let subsets = self
            .stage
            .children(prim)
            .filter(is_for_material)
            .map(|own| (own.value("indices", self.time), self.look(own)));
        let parts = Vec::from_iter(
            [(Value::None, self.look(prim))]
                .into_iter()
                .chain(subsets)
                .map(|(faces, look)| (faces, self.wanted(prim, &look), look)),
        );
        let normals = self.primvar(prim, "primvars:normals").or(self.primvar(prim, "normals")).unwrap_or_default();
        let arrays = ["points", "faceVertexCounts", "faceVertexIndices", "holeIndices"].map(value);
        let primvars =
            parts.iter().flat_map(|own| &own.1).chain([&normals]).flat_map(|own| [&own.values, &own.indices]);
        let sources = Vec::from_iter(arrays.iter().chain(primvars).chain(parts.iter().map(|own| &own.0)).cloned());
        let (is_flipped, is_smooth) = (
            value("orientation").text() == "leftHanded",
            !["none", "bilinear"].contains(&value("subdivisionScheme").text()),
        );
        let key = Vec::from_iter(sources.iter().map(Value::address).chain([is_flipped, is_smooth].map(usize::from)));
        let skeleton = Skeleton::of(self.stage, prim, self.time);
        let known = self.made.get(&key).or(self.last.get(&key)).filter(|_| skeleton.is_none()).cloned();
        let (mut world, [points, counts, indices, holes]) = (world, arrays.each_ref().map(Value::numbers));
        let made = match known {
            Some(made) => made,
            None => {
                self.reading.expand(
                    48 * (points.len() + indices.len())
                        + 8 * sources.iter().map(|own| own.numbers().len()).sum::<usize>(),
                )?;
                let mut points = Vec::from_iter(points.as_chunks().0.iter().map(|&own| DVec3::from(own)));
                skeleton.iter().for_each(|own| own.morph(&mut points));
                let moves = skeleton.as_ref().and_then(|own| own.skin(points.len()));
                world = if moves.is_some() { DAffine3::IDENTITY } else { world };
                let moves = moves.unwrap_or_default();
                let moved = |at: usize| moves.get(at).copied().unwrap_or_default();
                let points = Points::new(
                    points.iter().enumerate().map(|(at, &own)| moved(at).transform_point3(own)),
                    self.flaws,
                );
                let mut owners = vec![Some(0); counts.len()];
                let marks =
                    parts.iter().enumerate().map(|(part, own)| (own.0.numbers(), Some(part))).chain([(holes, None)]);
                for (face, owner) in
                    marks.flat_map(|(faces, owner)| faces.iter().map(move |&face| (face as usize, owner)))
                {
                    owners.get_mut(face).into_iter().for_each(|own| *own = owner);
                }
                let (mut builders, mut start) =
                    (Vec::from_iter(parts.iter().map(|_| Polygons::new(&points, self.flaws))), 0_usize);
                for (face, (&count, owner)) in counts.iter().zip(owners).enumerate() {
                    let short = || {
                        format!(
                            "the mesh {} has fewer indices than its faces have corners",
                            crate::message::quoted(prim.name())
                        )
                    };
                    let end =
                        start.checked_add(count as usize).filter(|&end| end <= indices.len()).ok_or_else(short)?;
                    let (first, Some(owner)) = (std::mem::replace(&mut start, end), owner) else { continue };
                    let corner = |at: usize| {
                        let (at, [colors, uvs @ ..]) =
                            (if is_flipped { first + end - 1 - at } else { at }, &parts[owner].1);
                        let point = indices[at] as isize as usize;
                        let numbers = [0, face, point, at];
                        Corner {
                            point,
                            normal: normals
                                .at(numbers)
                                .map(|own| moved(point).transform_vector3(own.into()).normalize_or_zero().as_vec3()),
                            uvs: uvs.each_ref().map(|set| Some(DVec2::from(set.at(numbers)?).as_vec2())),
                            color: colors.at(numbers).map(|own| DVec3::from(own).as_vec3().extend(1.0)),
                        }
                    };
                    builders[owner].add((first..end).map(corner))?;
                }
                if is_smooth && normals.values.numbers().is_empty() {
                    self.reading.note("its subdivision surfaces are drawn as their control meshes");
                }
                let pieces = builders
                    .into_iter()
                    .zip(&parts)
                    .map(|(own, part)| own.finish(self.reading.options.smooth, &part.2.material).map(Piece::from));
                Arc::new(Made { pieces: pieces.collect(), _sources: sources })
            }
        };
        for (piece, (.., look)) in made.pieces.iter().zip(&parts) {
            piece.iter().try_for_each(|piece| self.nodes.add(piece, &look.material, world))?;
        }
        self.made.extend(skeleton.is_none().then_some((key, made)));
        Ok(())
    }
}
