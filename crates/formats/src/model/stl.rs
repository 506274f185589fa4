//! STL, as text or binary. Its normals are often zero or wrong, so they are worked out from the corners.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Mesh, Shape};

use super::text::{Text, Words};
use super::{Model, Reading, UNPAINTED, Z_UP};
use crate::flaws::{Flaw, Flaws, is_in_range};
use crate::{Error, anchor, legacy, polygon};

const HEADER: usize = 84;
const FACET: usize = 50;

/// Joins the corners that lie at one point.
#[derive(Default)]
struct Welder {
    mesh: Mesh,
    numbers: FxHashMap<[u32; 3], u32>,
}

impl Welder {
    #[inline]
    fn add(&mut self, corners: [Vec3; 3]) {
        let positions = &mut self.mesh.positions;
        self.mesh.triangles.push(corners.map(|corner| {
            *self.numbers.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                positions.push(corner);
                positions.len() as u32 - 1
            })
        }));
    }
}

/// The count of triangles, if these are the first bytes of a binary file.
pub fn claimed(bytes: &[u8]) -> Option<usize> {
    bytes.get(HEADER - 4..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count) as usize)
}

pub fn binary_size(triangles: usize) -> u64 {
    HEADER as u64 + FACET as u64 * triangles as u64
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let (claimed, flaws) = (claimed(&bytes), Flaws::default());
    // Binary files may start with `solid` too. Their size tells, or else bytes that no text has.
    let fits = claimed.is_some_and(|count| bytes.len() as u64 == binary_size(count));
    let is_wide_text = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
    let mut mesh = match claimed.filter(|_| fits || (!is_wide_text && bytes.iter().take(4096).any(|&byte| byte == 0))) {
        Some(claimed) => binary(reading, &bytes, claimed, &flaws)?,
        None => text(reading, Text::new(reading.path, &legacy::decode(&bytes)), &flaws)?,
    };
    drop(bytes);
    mesh.shade(reading.options.smooth);
    flaws.remark().into_iter().for_each(|remark| reading.warn(remark));
    let (anchor, mut model) = (mesh.anchor, Model::of([Shape::Mesh(Arc::new(mesh))], &UNPAINTED, Z_UP));
    model.scene.anchor = anchor;
    Ok(model)
}

fn binary(reading: &Reading, bytes: &[u8], claimed: usize, flaws: &Flaws) -> Result<Mesh, Error> {
    let microfacets = bytes[HEADER..].as_chunks::<FACET>().0;
    if claimed > microfacets.len() {
        return Err(reading.error(format!(
            "its header claims {claimed} triangles, but it holds {}: it is cut off, or not STL",
            microfacets.len()
        )));
    }
    // Programs that write as they go may never come back to fill in the count.
    let microfacets = if claimed == 0 { microfacets } else { &microfacets[..claimed] };
    if bytes.len() as u64 >= binary_size(microfacets.len() + 1) {
        reading.warn(format!("the data after the {claimed} triangles that its header claims is left out"));
    } else if claimed == 0 && bytes.len() as u64 != binary_size(microfacets.len()) {
        reading.warn("it ends within a triangle: the file may be cut off");
    }
    let mut welder = Welder::default();
    welder.mesh.triangles.reserve(microfacets.len());
    welder.numbers.reserve(microfacets.len() / 2);
    let corner = |facet: &[u8; FACET], corner: usize| {
        Vec3::from([3, 4, 5].map(|word| f32::from_le_bytes(facet.as_chunks().0[3 * corner + word]))).as_dvec3()
    };
    let anchor = anchor::of(3 * microfacets.len(), &|index| corner(&microfacets[index / 3], index % 3));
    let is_usable = |facet: &[u8; FACET]| (0..3).all(|own| is_in_range(corner(facet, own)));
    for facet in microfacets {
        if is_usable(facet) {
            welder.add([0, 1, 2].map(|own| (corner(facet, own) - anchor).as_vec3()));
        } else {
            flaws.note(Flaw::Facet);
        }
    }
    let (mut face_colors, mut kept) = (colors(&bytes[..HEADER], microfacets), microfacets.iter().map(is_usable));
    face_colors.retain(|_| kept.next().unwrap_or(false));
    Ok(Mesh { face_colors, anchor, ..welder.mesh })
}

/// Five bits a channel. Materialise marks its files in the header, and clears the top bit of a facet with a colour of
/// its own; others set that bit, and put blue first.
fn colors(header: &[u8], microfacets: &[[u8; FACET]]) -> Vec<Vec4> {
    let overall = header.windows(9).find_map(|window| window.strip_prefix(b"COLOR="));
    let own = |facet: &[u8; FACET]| {
        let bits = u16::from_le_bytes([facet[48], facet[49]]);
        let shifts = if overall.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        ((bits >> 15 == 0) == overall.is_some())
            .then(|| Vec3::from(shifts.map(|shift| srgb_to_linear(f32::from(bits >> shift & 31) / 31.0))))
    };
    // Some programs leave one meaningless value in all facets.
    let is_overall = overall.is_some() && microfacets.iter().all(|facet| own(facet).is_none());
    if !is_overall && microfacets.iter().all(|facet| own(facet).is_none_or(|color| color == Vec3::ZERO)) {
        return Vec::new();
    }
    let fallback = overall.map_or(UNPAINTED.color.value, |bytes| {
        Vec3::from([0, 1, 2].map(|at| srgb_to_linear(f32::from(bytes[at]) / 255.0)))
    });
    microfacets.iter().map(|facet| own(facet).unwrap_or(fallback).extend(1.0)).collect()
}

fn text(reading: &Reading, text: Text, flaws: &Flaws) -> Result<Mesh, Error> {
    // The corners of all facets, and where those of each start.
    let (mut corners, mut starts, mut words) = (Vec::new(), vec![0], Words(text.all));
    let first = words.clone().word();
    if !first.to_ascii_lowercase().starts_with("solid") && !first.eq_ignore_ascii_case("facet") {
        return Err(text.error(
            first,
            "this is not an STL file",
            "as text it starts with `solid`, and binary it has at least 84 bytes",
        ));
    }
    let (mut open, mut is_ended) = (None, true);
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if is("vertex") && open.is_some() {
            corners.push(text.reals(&mut words)?);
        } else if is("loop") {
            (open, is_ended) = (Some(word), false);
        } else if is("endloop") {
            let start = starts[starts.len() - 1];
            if corners.len() - start > polygon::MAX_CORNERS {
                let problem = format!("this facet has {} corners", corners.len() - start);
                return Err(text.error(word, problem, "give it three `vertex` lines"));
            } else if corners.len() - start >= 3 && corners[start..].iter().copied().all(is_in_range) {
                starts.push(corners.len());
            } else {
                flaws.note(Flaw::Facet);
                corners.truncate(start);
            }
            open = None;
        } else if is("solid") || is("endsolid") {
            is_ended = is("endsolid");
            // The name may be any word, but some files are all on one line.
            let end = |&at: &usize| {
                matches!(words.0.as_bytes()[at..], [] | [b'\n' | b'\r', ..])
                    || words.0.as_bytes()[at..].starts_with(b"facet normal")
            };
            words.0 = &words.0[(0..words.0.len()).find(end).unwrap_or(words.0.len())..];
        } else if open.is_some() {
            return Err(text.error(
                word,
                "this doesn't belong in a facet",
                "write `vertex` and three numbers for each corner",
            ));
        }
    }
    if let Some(word) = open {
        return Err(text.error(word, "this facet never ends", "the file is cut off: copy or export it again"));
    } else if !is_ended {
        reading.warn("it has no `endsolid`: the file may be cut off");
    }
    let ((anchor, points), mut welder) = (anchor::recentre(&corners), Welder::default());
    drop(corners);
    for corners in starts.array_windows().map(|&[start, end]| &points[start..end]) {
        polygon::triangulate(corners, |triangle| welder.add(triangle.map(|corner| corners[corner])));
    }
    Ok(Mesh { anchor, ..welder.mesh })
}
