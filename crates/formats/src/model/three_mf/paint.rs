//! Faces that were painted in a slicer. Each has a tree of smaller triangles, as hexadecimal digits from the last to the first.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_scene::Mesh;

/// Slicers stop splitting long before.
const MAX_DEPTH: u32 = 32;

/// Its position and its normal.
type Corner = [Vec3; 2];

/// Shows `leaf` each piece of a triangle, with its filament or 0. `None` if the digits are wrong.
fn split(
    corners: [Corner; 3],
    (digits, is_prusa): (&mut dyn Iterator<Item = u32>, bool),
    depth: u32,
    leaf: &mut dyn FnMut([Corner; 3], u32),
) -> Option<()> {
    let code = digits.next().filter(|_| depth < MAX_DEPTH)?;
    let (sides, mut rest) = (code & 3, code >> 2);
    if sides == 0 {
        // Filaments from the third on take further digits, and in PrusaSlicer those from the 17th two more.
        let mut has_more = rest == 3;
        while has_more {
            let digit = digits.next()?;
            (rest, has_more) = (rest.saturating_add(digit), digit == 15);
            if is_prusa && digit == 14 {
                rest = rest.saturating_add(digits.next()? | digits.next()? << 4);
            }
        }
        leaf(corners, rest);
        return Some(());
    }
    let [a, b, c] = [0, 1, 2].map(|step| corners[(rest as usize + step) % 3]);
    let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(|[from, to]| [0, 1].map(|part| from[part].midpoint(to[part])));
    let pieces: &[[Corner; 3]] = match sides {
        1 => &[[a, b, bc], [bc, c, a]],
        2 => &[[a, ab, ca], [ab, b, ca], [b, c, ca]],
        _ => &[[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]],
    };
    pieces.iter().rev().try_for_each(|&piece| split(piece, (digits, is_prusa), depth + 1, leaf))
}

/// A mesh for each filament, and whether all paint could be read. `face` gives a triangle's filament and paint, unless it is left out.
pub fn by_filament<'a>(
    mesh: &Mesh,
    is_prusa: bool,
    face: impl Fn(usize) -> Option<(u32, &'a str)>,
) -> (Vec<(u32, Mesh)>, bool) {
    let (mut parts, mut is_sound) = (BTreeMap::<u32, (Mesh, FxHashMap<[u32; 6], u32>)>::new(), true);
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let Some((own, paint)) = face(index) else { continue };
        let corners = triangle
            .map(|at| [mesh.positions[at as usize], mesh.normals.get(at as usize).copied().unwrap_or_default()]);
        let (mut pieces, mut digits) = (Vec::new(), paint.chars().rev().map_while(|digit| digit.to_digit(16)));
        if paint.is_empty()
            || split(corners, (&mut digits, is_prusa), 0, &mut |piece, filament| pieces.push((piece, filament)))
                .is_none()
        {
            (pieces, is_sound) = (vec![(corners, 0)], is_sound && paint.is_empty());
        }
        for (piece, filament) in pieces {
            let (part, numbers) = parts.entry(if filament == 0 { own } else { filament.min(256) }).or_default();
            let triangle = piece.map(|corner| {
                *numbers.entry(bytemuck::cast(corner)).or_insert_with(|| {
                    part.positions.push(corner[0]);
                    part.normals.extend(mesh.normals.first().map(|_| corner[1]));
                    part.positions.len() as u32 - 1
                })
            });
            part.triangles.push(triangle);
        }
    }
    (
        parts
            .into_iter()
            .map(|(filament, (part, _))| (filament, Mesh { anchor: mesh.anchor, smooth: mesh.smooth, ..part }))
            .collect(),
        is_sound,
    )
}
