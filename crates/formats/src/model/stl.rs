//! STL, as text or binary. Its normals are often zero or wrong, so they are worked out from the corners.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::check::MAX_MAGNITUDE;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Mesh, Shape};

use super::text::{Text, Words};
use super::{Model, Reading, UNPAINTED, Z_UP};
use crate::{Error, polygon};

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
    let claimed = claimed(&bytes);
    // Binary files may start with `solid` too. Their size tells, or else bytes that no text has.
    let fits = claimed.is_some_and(|count| bytes.len() as u64 == binary_size(count));
    let is_wide_text = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
    let mut mesh = match claimed.filter(|_| fits || (!is_wide_text && bytes.iter().take(4096).any(|&byte| byte == 0))) {
        Some(claimed) => binary(reading, &bytes, claimed)?,
        None => text(Text { path: reading.path, all: &encoding_rs::UTF_8.decode(&bytes).0 })?,
    };
    drop(bytes);
    mesh.shade(reading.options.smooth);
    Ok(Model::of([Shape::Mesh(Arc::new(mesh))], &UNPAINTED, Z_UP))
}

fn binary(reading: &Reading, bytes: &[u8], claimed: usize) -> Result<Mesh, Error> {
    let facets = bytes[HEADER..].as_chunks::<FACET>().0;
    if claimed > facets.len() {
        return Err(reading.error(format!(
            "its header claims {claimed} triangles, but it holds {}: it is cut off, or not STL",
            facets.len()
        )));
    }
    // Programs that write as they go may never come back to fill in the count.
    let facets = if claimed == 0 { facets } else { &facets[..claimed] };
    if bytes.len() as u64 >= binary_size(facets.len() + 1) {
        reading.warn(format!("the data after the {claimed} triangles that its header claims is left out"));
    }
    let mut welder = Welder::default();
    welder.mesh.triangles.reserve(facets.len());
    welder.numbers.reserve(facets.len() / 2);
    for (index, facet) in facets.iter().enumerate() {
        let number = |word: usize| f32::from_le_bytes(facet.as_chunks().0[word]);
        let corners = [3, 6, 9].map(|first| Vec3::new(number(first), number(first + 1), number(first + 2)));
        if !corners.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()) {
            return Err(reading.error(format!("a corner of triangle {} is NaN or too large", index + 1)));
        }
        welder.add(corners);
    }
    Ok(Mesh { face_colors: colors(&bytes[..HEADER], facets), ..welder.mesh })
}

/// Five bits a channel. Materialise marks its files in the header, and clears the top bit of a facet with a colour of
/// its own; others set that bit, and put blue first.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Vec<Vec4> {
    let overall = header.windows(9).find_map(|window| window.strip_prefix(b"COLOR="));
    let own = |facet: &[u8; FACET]| {
        let bits = u16::from_le_bytes([facet[48], facet[49]]);
        let shifts = if overall.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        ((bits >> 15 == 0) == overall.is_some())
            .then(|| Vec3::from(shifts.map(|shift| srgb_to_linear(f32::from(bits >> shift & 31) / 31.0))))
    };
    // Some programs leave one meaningless value in all facets.
    let is_overall = overall.is_some() && facets.iter().all(|facet| own(facet).is_none());
    if !is_overall && facets.iter().all(|facet| own(facet).is_none_or(|color| color == Vec3::ZERO)) {
        return Vec::new();
    }
    let fallback = overall.map_or(UNPAINTED.color.value, |bytes| {
        Vec3::from([0, 1, 2].map(|at| srgb_to_linear(f32::from(bytes[at]) / 255.0)))
    });
    facets.iter().map(|facet| own(facet).unwrap_or(fallback).extend(1.0)).collect()
}

fn text(text: Text) -> Result<Mesh, Error> {
    let (mut welder, mut corners, mut words) = (Welder::default(), Vec::new(), Words(text.all));
    let first = words.clone().word();
    if !first.to_ascii_lowercase().starts_with("solid") && !first.eq_ignore_ascii_case("facet") {
        return Err(text.error(
            first,
            "this is not an STL file",
            "as text it starts with `solid`, and binary it has at least 84 bytes",
        ));
    }
    let mut open = None;
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if is("vertex") && open.is_some() {
            corners.push(text.point(&mut words)?);
        } else if is("loop") {
            open = Some(word);
        } else if is("endloop") {
            if !(3..=polygon::MAX_CORNERS).contains(&corners.len()) {
                return Err(text.error(
                    word,
                    format!("this facet has {} corners", corners.len()),
                    "give it three `vertex` lines",
                ));
            }
            polygon::triangulate(&corners, |triangle| welder.add(triangle.map(|corner| corners[corner])));
            corners.clear();
            open = None;
        } else if is("solid") || is("endsolid") {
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
    match open {
        Some(word) => Err(text.error(word, "this facet never ends", "the file is cut off: copy or export it again")),
        None => Ok(welder.mesh),
    }
}
