//! Wavefront OBJ. The reader is ours for the sake of smoothing groups, concave faces and messages with a place.

mod mtl;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Mesh, Particles, Rods, Shape};

use super::text::{Text, Words};
use super::{Model, Reading, UNPAINTED};
use crate::message::quoted;
use crate::{Error, polygon};

const NONE: u32 = u32::MAX;
/// In place of a normal's index: this and a smoothing group's number.
const SMOOTHED: u32 = 1 << 31;
/// In place of a normal's index, where the file says nothing of smoothing.
const UNSAID: u32 = NONE - 1;

/// The indices of a position, of texture coordinates and of a normal.
type Corner = [u32; 3];

/// What one group has in one material.
#[derive(Default)]
struct Part {
    triangles: Vec<[Corner; 3]>,
    lines: Vec<[u32; 2]>,
    points: Vec<u32>,
}

#[derive(Default)]
struct Vertices {
    positions: Vec<Vec3>,
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// By position and smoothing group.
    smoothed: FxHashMap<[u32; 2], Vec3>,
}

#[derive(Default)]
struct Parser<'a> {
    vertices: Vertices,
    /// By id and material.
    parts: BTreeMap<(u32, &'a str), Part>,
    libraries: Vec<&'a str>,
    material: &'a str,
    id: u32,
    /// Whether the current object or group has anything yet.
    started: bool,
    /// By id.
    names: BTreeMap<u32, String>,
    groups: HashMap<&'a str, u32>,
    smoothing: Option<u32>,
    corners: Vec<Corner>,
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let mut all = encoding_rs::UTF_8.decode(&bytes).0;
    if all.contains("\\\n") || all.contains("\\\r\n") {
        all = all.split_inclusive('\n').flat_map(join_onward).collect::<String>().into();
    }
    let (text, mut parser) = (Text { path: reading.path, all: &all }, Parser::default());
    text.lines().try_for_each(|line| parser.line(reading, text, line))?;
    let Parser { mut vertices, mut parts, libraries, names: object_names, .. } = parser;
    if parts.is_empty() {
        parts.insert((1, ""), Part { points: (0..vertices.positions.len() as u32).collect(), ..Part::default() });
    }
    let white = if vertices.colors.iter().flatten().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
    vertices
        .colors
        .iter_mut()
        .flatten()
        .for_each(|color| *color = (*color / white).clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear));

    let (min, max) =
        vertices.positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    let (size, names) = (min.distance(max), parts.keys().map(|&(_, name)| name).collect());
    let parts: Vec<_> = parts.into_iter().collect();
    let (materials, shapes) = rayon::join(
        || mtl::read(reading, &libraries, names, size),
        || {
            parts
                .into_par_iter()
                .map(|(key, part)| (key, vertices.shapes(part, reading.options.smooth, size)))
                .collect::<Vec<_>>()
        },
    );
    let (materials, mut model) = (materials?, Model::default());
    model.scene.names = object_names;
    for ((id, name), shapes) in shapes {
        for mut shape in shapes {
            let material = materials.get(name).unwrap_or(&UNPAINTED);
            if let Shape::Mesh(mesh) = &mut shape
                && mesh.uvs[0].is_empty()
                && material.color.texture.is_some()
            {
                reading.warn(format!(
                    "faces of the material {} have no texture coordinates, and get one colour",
                    quoted(name)
                ));
                Arc::make_mut(mesh).uvs[0] = vec![Vec2::ZERO; mesh.positions.len()];
            }
            model.add(shape, material, Affine3A::IDENTITY, id);
        }
    }
    Ok(model)
}

/// A backslash at the end of a line joins the next to it, unless it is part of a comment.
fn join_onward(line: &str) -> [&str; 2] {
    let joined = line.trim_end_matches(['\r', '\n']).strip_suffix('\\').filter(|start| !start.contains('#'));
    joined.map_or([line, ""], |start| [start, " "])
}

impl<'a> Parser<'a> {
    fn line(&mut self, reading: &Reading, text: Text, line: &'a str) -> Result<(), Error> {
        let (mut named, mut words) = (Words(line), Words(line.split('#').next().unwrap_or(line)));
        let (keyword, _) = (words.word(), named.word());
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        match () {
            () if is("v") => self.vertex(text, words)?,
            // Older Blender writes a loose edge as a face.
            () if (is("f") || is("fo")) && words.clone().nth(2).is_some() => self.face(text, words)?,
            () if is("vn") => self
                .vertices
                .normals
                .push(text.point(&mut words).or_else(|error| if is_nan(line) { Ok(Vec3::ZERO) } else { Err(error) })?),
            () if is("vt") => self
                .vertices
                .uvs
                .push(Vec2::new(text.number(words.word())?, words.next().map_or(Ok(0.0), |v| text.number(v))?)),
            () if is("l") || is("p") || (is("f") && words.count() == 2) => {
                let points = words.map(|word| Ok(self.corner(text, word)?[0])).collect::<Result<Vec<u32>, Error>>()?;
                if is("p") {
                    self.part().points.extend(points)
                } else {
                    self.part().lines.extend(points.array_windows::<2>())
                }
            }
            () if is("f") || is("fo") => self.face(text, words)?,
            () if is("o") || is("g") => {
                // A group takes the name of the object that it begins.
                let is_first = is("o") || self.started || !self.names.contains_key(&(self.id + 1));
                self.names.extend(is_first.then(|| (self.id + 1, mtl::name(named).to_owned())));
                self.started = false;
            }
            () if is("s") => {
                let (name, next) = (words.word(), SMOOTHED + self.groups.len() as u32);
                let is_off = name == "0" || name.eq_ignore_ascii_case("off");
                self.smoothing = Some(if is_off { NONE } else { *self.groups.entry(name).or_insert(next) });
            }
            () if is("usemtl") => self.material = mtl::name(named),
            () if is("mtllib") => self.libraries.push(mtl::name(named)),
            () if keyword.is_empty() => {}
            () if is("curv") || is("curv2") || is("surf") => {
                reading.warn("its free-form curves and surfaces are left out")
            }
            () if keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                reading.warn(format!("lines that start with {} are left out", quoted(keyword)));
            }
            () => {
                return Err(text.error(
                    keyword,
                    "this is not a statement of OBJ",
                    "start the line with a word like `v` or `f` and a plain space, or with `#`",
                ));
            }
        }
        Ok(())
    }

    fn vertex(&mut self, text: Text, mut words: Words) -> Result<(), Error> {
        let Vertices { positions, colors, .. } = &mut self.vertices;
        positions.push(text.point(&mut words)?);
        // One more number is a weight, and three more are a colour.
        if words.clone().nth(2).is_some() {
            colors.resize(positions.len() - 1, None);
            colors.push(Some(text.point(&mut words)?));
        }
        Ok(())
    }

    fn part(&mut self) -> &mut Part {
        self.id += u32::from(!std::mem::replace(&mut self.started, true));
        self.parts.entry((self.id, self.material)).or_default()
    }

    #[inline]
    fn corner(&self, text: Text, word: &str) -> Result<Corner, Error> {
        let (mut corner, Vertices { positions, uvs, normals, .. }) = ([NONE; 3], &self.vertices);
        for (place, (written, count)) in word.split('/').zip([positions.len(), uvs.len(), normals.len()]).enumerate() {
            // Programs that write no coordinates or normals may still write indices for them.
            if place > 0 && (written.is_empty() || count == 0) {
                continue;
            }
            let number: i64 = text.whole(written)?;
            let index = if number < 0 { number + count as i64 } else { number - 1 };
            if !(0..count as i64).contains(&index) {
                let what = ["vertices", "texture coordinates", "normals"][place];
                return Err(text.error(
                    written,
                    format!("this index is out of range: {count} {what} come before it"),
                    "count from 1, or back from -1",
                ));
            }
            corner[place] = index as u32;
        }
        Ok(corner)
    }

    fn face(&mut self, text: Text, words: Words) -> Result<(), Error> {
        let mut corners = std::mem::take(&mut self.corners);
        corners.clear();
        for word in words {
            let [position, uv, normal] = self.corner(text, word)?;
            corners.push([position, uv, if normal == NONE { self.smoothing.unwrap_or(UNSAID) } else { normal }]);
        }
        if !(3..=polygon::MAX_CORNERS).contains(&corners.len()) {
            let mend = format!("give it from 3 to {}; the file may be cut off", polygon::MAX_CORNERS);
            return Err(text.error(words.rest(), format!("this face has {} corners", corners.len()), mend));
        }
        let points: Vec<Vec3> = corners.iter().map(|corner| self.vertices.positions[corner[0] as usize]).collect();
        let triangles = &mut self.part().triangles;
        polygon::triangulate(&points, |triangle| triangles.push(triangle.map(|corner| corners[corner])));
        if (SMOOTHED..UNSAID).contains(&corners[0][2]) {
            let across: Vec3 = points.array_windows().map(|[a, b]| (a - points[0]).cross(b - points[0])).sum();
            corners.iter().for_each(|&[position, _, group]| {
                *self.vertices.smoothed.entry([position, group]).or_default() += across
            });
        }
        self.corners = corners;
        Ok(())
    }
}

/// Programs write NaN, in many spellings, for the normal of a face with no area.
fn is_nan(line: &str) -> bool {
    line.to_ascii_lowercase().contains("nan") || line.contains(".#")
}

impl Vertices {
    fn shapes(&self, Part { triangles, lines, points }: Part, smooth: Option<bool>, size: f32) -> Vec<Shape> {
        let (position, mut shapes) = (|index: u32| self.positions[index as usize], Vec::new());
        if !triangles.is_empty() {
            shapes.push(Shape::Mesh(Arc::new(self.mesh(&triangles, smooth))));
        }
        if !lines.is_empty() {
            let ends = lines.into_iter().map(|line| line.map(position)).collect();
            shapes.push(Shape::Rods(Arc::new(Rods { ends, radius: Rods::HAIRLINE * size, colors: Vec::new() })));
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
        let (mut mesh, mut numbers, corners) = (Mesh::default(), FxHashMap::default(), triangles.as_flattened());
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
