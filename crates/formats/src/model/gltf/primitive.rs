//! A mesh's primitive as a shape: its attributes read, morphed and skinned.

use std::sync::Arc;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use tsuya_scene::{Mesh, Particles, Rods, Shape};

use super::data::{Component, Floats, width};
use super::{Gltf, Outcome, get, json};
use crate::flaws::{Flaw, drop_lost_points, is_in_range};
use crate::tangents;

#[derive(Clone, Default, PartialEq)]
pub struct Deformation {
    /// Of the morph targets.
    pub weights: Vec<f32>,
    pub joints: Vec<Mat4>,
    /// Applies to every vertex.
    pub squash: Option<Mat4>,
}

/// A primitive's attributes, from accessors or from Draco's stream.
struct Source<'a, 'b> {
    gltf: &'a Gltf<'b>,
    primitive: &'a json::Primitive,
    unpacked: Option<draco_core::Mesh>,
    /// Of vertices, once it is known.
    count: Option<usize>,
}

impl<'a, 'b> Source<'a, 'b> {
    fn new(gltf: &'a Gltf<'b>, primitive: &'a json::Primitive) -> Outcome<Self> {
        let unpack = |draco: &json::Draco| {
            let (bytes, mut mesh) = (gltf.view(draco.buffer_view)?, draco_core::Mesh::new());
            let limit = super::super::inflation::inflation_limit(4 * bytes.len() as u64);
            let limits = DecodeLimits::default()
                .with_max_decoded_bytes(limit)
                .with_max_faces(limit / 12)
                .with_max_points(limit / 12);
            let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
            decoded.map_err(|error| format!("the Draco data is damaged or too large ({error})"))?;
            gltf.reading.expand(4 * (mesh.num_points() + mesh.faces().len())).map(|()| mesh)
        };
        Ok(Self {
            gltf,
            primitive,
            unpacked: primitive.extensions.draco.as_ref().map(unpack).transpose()?,
            count: None,
        })
    }

    fn attribute(&self, name: &str) -> Outcome<Option<Floats>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let packed = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let floats = match self.unpacked.as_ref().zip(packed) {
            Some((mesh, &id)) => {
                let attribute =
                    mesh.attribute_by_unique_id(id).ok_or_else(|| format!("the Draco data lacks `{name}`"))?;
                let accessor = get(&self.gltf.root.accessors, index, "accessor")?;
                let (width, component) = (width(accessor)?, Component::new(accessor.component_type)?);
                let normalized = accessor.normalized && attribute.data_type() != draco_core::DataType::Float32;
                Floats {
                    values: attribute
                        .read_f32s(mesh.num_points(), width)
                        .into_iter()
                        .map(|value| component.normalize(value, normalized))
                        .collect(),
                    width,
                }
            }
            None => self.gltf.floats(index, self.count.unwrap_or(0))?,
        };
        let found = floats.vectors().len();
        match self.count {
            Some(count) if found != count => Err(format!("`{name}` has {found} elements for {count} vertices")),
            _ => Ok(Some(floats)),
        }
    }

    /// Empty if there is no such attribute.
    fn morphed(&self, name: &str, weights: &[f32]) -> Outcome<Vec<Vec4>> {
        let mut values: Vec<Vec4> = self.attribute(name)?.unwrap_or_default().vectors().collect();
        for (target, &weight) in self.primitive.targets.iter().zip(weights) {
            let Some(&index) = target.get(name).filter(|_| weight != 0.0 && !values.is_empty()) else { continue };
            let changes = self.gltf.floats(index, values.len())?;
            let alpha = if changes.width == 4 { 1.0 } else { 0.0 };
            values
                .iter_mut()
                .zip(changes.vectors())
                .for_each(|(value, change)| *value += change.with_w(change.w * alpha) * weight);
        }
        Ok(values)
    }

    fn indices(&self, count: usize) -> Outcome<Vec<u32>> {
        let indices = match (&self.unpacked, self.primitive.indices) {
            (Some(mesh), _) => mesh.faces().iter().flatten().map(|point| point.0).collect(),
            (None, Some(accessor)) => self.gltf.indices(accessor)?,
            (None, None) => (0..count as u32).collect(),
        };
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("there is the index {index}, but there are {count} vertices")),
            None => Ok(indices),
        }
    }

    /// Each vertex's transform. Weights are made to sum to 1, which quantised ones seldom quite do.
    fn skinning(&self, joints: &[Mat4], count: usize) -> Outcome<Vec<Mat4>> {
        let mut sums = vec![Mat4::ZERO; count];
        for set in 0.. {
            let (Some(numbers), Some(weights)) =
                (self.attribute(&format!("JOINTS_{set}"))?, self.attribute(&format!("WEIGHTS_{set}"))?)
            else {
                break;
            };
            for (sum, (numbers, weights)) in sums.iter_mut().zip(numbers.vectors().zip(weights.vectors())) {
                for place in (0..4).filter(|&place| weights[place] > 0.0) {
                    *sum += *get(joints, numbers[place] as usize, "joint")? * weights[place];
                }
            }
        }
        Ok(sums.into_iter().map(|sum| if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { Mat4::IDENTITY }).collect())
    }
}

fn deform(mesh: &mut Mesh, matrices: impl Iterator<Item = Mat4>) {
    let mut mirrored = 0;
    for (vertex, matrix) in matrices.enumerate().take(mesh.positions.len()) {
        let linear = Mat3::from_mat4(matrix);
        let (Mat3 { x_axis: x, y_axis: y, z_axis: z }, sign) =
            (linear, if linear.determinant() < 0.0 { -1.0 } else { 1.0 });
        mesh.positions[vertex] = matrix.transform_point3(mesh.positions[vertex]);
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal * sign).normalize_or_zero();
        }
        if let Some(tangent) = mesh.tangents.get_mut(vertex) {
            *tangent = (linear * tangent.xyz()).normalize_or_zero().extend(tangent.w * sign);
        }
        mirrored += usize::from(sign < 0.0);
    }
    if 2 * mirrored > mesh.positions.len() {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

impl Gltf<'_> {
    /// `None` for a primitive with no positions, which the specification says to skip.
    pub fn shape(
        &self,
        primitive: &json::Primitive,
        material: Option<&json::Material>,
        deformation: &Deformation,
    ) -> Outcome<Option<Shape>> {
        let (mut source, weights) = (Source::new(self, primitive)?, &deformation.weights);
        let positions: Vec<Vec3> = source.morphed("POSITION", weights)?.into_iter().map(Vec4::truncate).collect();
        let count = *source.count.insert(positions.len());
        if count == 0 {
            self.reading.warn("a primitive with no positions is left out");
            return Ok(None);
        }
        let needs_tangents = material.is_some_and(|material| {
            material.normal_texture.is_some()
                || material.extensions.clearcoat.clearcoat_normal_texture.is_some()
                || material.extensions.anisotropy.anisotropy_strength > 0.0
        });
        let mut mesh = Mesh { positions, ..Mesh::default() };
        mesh.normals =
            source.morphed("NORMAL", weights)?.into_iter().map(|normal| self.flaws.normal(normal.xyz())).collect();
        mesh.colors = source.morphed("COLOR_0", weights)?;
        self.flaws.fill_colors(&mut mesh.colors);
        mesh.colors.iter_mut().for_each(|color| *color = color.saturate());
        if needs_tangents && !mesh.normals.is_empty() {
            let usable = |tangent| self.flaws.or(Flaw::Normal, tangent, Vec4::ZERO);
            mesh.tangents = source.morphed("TANGENT", weights)?.into_iter().map(usable).collect();
        }
        for (uvs, set) in mesh.uvs.iter_mut().zip(material.map(json::Material::sets).unwrap_or_default()) {
            // glTF's v runs down the image.
            *uvs = source
                .morphed(&format!("TEXCOORD_{set}"), weights)?
                .into_iter()
                .map(|uv| self.flaws.uv(uv.xy()))
                .map(|uv| Vec2::new(uv.x, 1.0 - uv.y))
                .collect();
            if uvs.is_empty() {
                self.reading.warn(format!("a primitive lacks `TEXCOORD_{set}`, so its textures give it one colour"));
                uvs.resize(count, Vec2::Y);
            }
        }
        let indices = source.indices(count)?;
        let mode = if source.unpacked.is_some() { 4 } else { primitive.mode };
        mesh.triangles = match mode {
            0..=3 => Vec::new(),
            4 => indices.as_chunks().0.to_vec(),
            5 => indices
                .array_windows()
                .enumerate()
                .map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            6 => indices.array_windows().skip(1).map(|&[a, b]| [a, b, indices[0]]).collect(),
            mode => return Err(format!("a primitive has the unknown mode {mode}")),
        };
        if !deformation.joints.is_empty() {
            deform(&mut mesh, source.skinning(&deformation.joints, count)?.into_iter());
        }
        deform(&mut mesh, deformation.squash.into_iter().cycle());
        for position in mesh.positions.iter_mut().filter(|position| !is_in_range(position.as_dvec3())) {
            *position = self.flaws.point(position.as_dvec3()).as_vec3();
        }
        if mode < 4 {
            return Ok(Some(strokes(&mesh, mode, &indices)));
        }
        drop_lost_points(&mut mesh);
        mesh.validate().map_err(|invalid| invalid.to_string())?;
        if let smooth @ Some(_) = self.reading.options.smooth {
            mesh.shade(smooth);
        }
        if needs_tangents && mesh.tangents.is_empty() {
            let normal_set = material.and_then(|material| {
                material
                    .sets()
                    .iter()
                    .position(|&set| material.normal_texture.as_ref().is_some_and(|map| map.set() == set))
            });
            tangents::add(&mut mesh, normal_set.unwrap_or(0).min(1));
        }
        Ok(Some(Shape::Mesh(Arc::new(mesh))))
    }
}

/// Points and lines have no size in glTF, so they get one that shows.
fn strokes(mesh: &Mesh, mode: u32, indices: &[u32]) -> Shape {
    let (position, color) = (
        |&index: &u32| mesh.positions[index as usize],
        |&index: &u32| mesh.colors.get(index as usize).map(|color| color.xyz()),
    );
    let is_usable = |index: &u32| position(index).is_finite();
    let usable = || indices.iter().filter(|index| is_usable(index));
    let points = Particles::cloud(usable().map(position), usable().filter_map(color).collect());
    let closing = indices.last().zip(indices.first()).filter(|_| mode == 2).map(|(&last, &first)| [last, first]);
    let mut lines: Vec<[u32; 2]> = match mode {
        0 => return Shape::Particles(Arc::new(points)),
        1 => indices.as_chunks().0.to_vec(),
        _ => indices.array_windows().copied().chain(closing).collect(),
    };
    lines.retain(|line| line.iter().all(is_usable));
    let colors = lines.iter().filter_map(|[from, to]| Some(color(from)?.midpoint(color(to)?))).collect();
    Shape::Rods(Arc::new(Rods {
        ends: lines.iter().map(|line| line.each_ref().map(position)).collect(),
        radius: Rods::HAIRLINE * points.size(),
        colors,
    }))
}
