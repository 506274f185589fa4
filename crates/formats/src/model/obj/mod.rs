//! Wavefront OBJ. The reader is ours for the sake of smoothing groups, concave faces and messages with a place.

mod loss;
pub(super) mod mtl;
mod vertices;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use tsuya_scene::Shape;
use vertices::Vertices;

use super::text::{Text, Words};
use super::{Model, Reading, UNPAINTED};
use crate::message::quoted;
use crate::{Error, legacy, parallel, polygon};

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
struct Parser<'a> {
    vertices: Vertices,
    /// For each position so far, whether a face, line or point has it.
    is_used: Vec<bool>,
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
    let mut all = legacy::decode(&bytes);
    if all.contains("\\\n") || all.contains("\\\r\n") {
        all = all.split_inclusive('\n').flat_map(join_onward).collect::<String>().into();
    }
    let text = Text::new(reading.path, &all);
    let mut parser = Parser { vertices: Vertices::read(reading, text)?, ..Parser::default() };
    text.lines().try_for_each(|line| parser.line(reading, text, line))?;
    parser.loss(text).into_iter().chain(parser.vertices.flaws.remark()).for_each(|remark| reading.warn(remark));
    let Parser { vertices, mut parts, libraries, names: object_names, .. } = parser;
    if parts.is_empty() {
        parts.insert((1, ""), Part { points: (0..vertices.positions.len() as u32).collect(), ..Part::default() });
    }
    let (size, names) = (vertices.size(), parts.keys().map(|&(_, name)| name).collect());
    let (materials, shapes) = parallel::join(
        || mtl::read(reading, &libraries, names, size),
        || parallel::map(parts, |(key, part)| (key, vertices.shapes(part, reading.options.smooth, size))),
    );
    let mut model = Model::default();
    (model.scene.names, model.scene.anchor) = (object_names, vertices.anchor);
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

/// A backslash at the end of a line joins the next to it, unless it is part of a comment, or may be the second byte of
/// a letter.
fn join_onward(line: &str) -> [&str; 2] {
    let goes_on = |start: &&str| !start.contains('#') && !start.ends_with(|last| legacy::stray_byte(last).is_some());
    line.trim_end_matches(['\r', '\n']).strip_suffix('\\').filter(goes_on).map_or([line, ""], |start| [start, " "])
}

/// The words before any comment. One starts with `#`, but so does the tail of `1.#QNAN`.
#[inline]
fn uncommented(line: &str) -> Words<'_> {
    let is_comment = |&at: &usize| !(line[..at].ends_with("1.") && line[at + 1..].starts_with(['I', 'J', 'Q', 'S']));
    Words(&line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())])
}

impl<'a> Parser<'a> {
    fn line(&mut self, reading: &Reading, text: Text, line: &'a str) -> Result<(), Error> {
        let (mut named, mut words) = (Words(line), uncommented(line));
        let (keyword, _) = (words.word(), named.word());
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        match () {
            () if is("v") => self.is_used.push(false),
            // Older Blender writes a loose edge as a face.
            () if (is("f") || is("fo")) && words.clone().nth(2).is_some() => self.face(text, words)?,
            () if is("vn") => self.vertices.add_normal(text, words)?,
            () if is("vt") => self.vertices.add_uv(text, words)?,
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
            () if line.starts_with("#MRGB ") => reading.warn("the colours that ZBrush painted on it are left out"),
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

    fn part(&mut self) -> &mut Part {
        self.id += u32::from(!std::mem::replace(&mut self.started, true));
        self.parts.entry((self.id, self.material)).or_default()
    }

    #[inline]
    fn corner(&mut self, text: Text, word: &str) -> Result<Corner, Error> {
        let (mut corner, Vertices { uvs, normals, .. }) = ([NONE; 3], &self.vertices);
        for (place, (written, count)) in word.split('/').zip([self.is_used.len(), uvs.len(), normals.len()]).enumerate()
        {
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
        self.is_used[corner[0] as usize] = true;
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
        if (SMOOTHED..UNSAID).contains(&corners[0][2]) && points.iter().all(|point| point.is_finite()) {
            let across: Vec3 = points.array_windows().map(|[a, b]| (a - points[0]).cross(b - points[0])).sum();
            corners.iter().for_each(|&[position, _, group]| {
                *self.vertices.smoothed.entry([position, group]).or_default() += across
            });
        }
        self.corners = corners;
        Ok(())
    }
}
