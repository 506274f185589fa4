//! Lifts what can be seen through off the face that it lies on, as a sticker stands off a wall.
//!
//! Of two surfaces in one plane, rounding decides which a ray meets, and a ray that goes through that one starts again
//! beyond both. So the overlay would be hidden in places, and make a hole in others.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tsuya_scene::{Mesh, Object, Shape};

use crate::Bounds;
use crate::bvh::{Bvh, Node, PARALLEL_SIZE};
use crate::material::{Handle, Materials};

/// The most triangles that are looked at as overlays, smallest objects first. The larger are foliage and hair.
const MAX_OVERLAYS: usize = 1 << 16;
/// The most triangles of further instances that overlays are looked for on.
const MAX_INSTANCED: usize = 1 << 21;
/// The most nodes that one triangle visits, which bounds the work on a heap of copies.
const MAX_VISITS: usize = 4096;
/// An overlay is lifted by these shares of the two objects' size and of their coordinates: well clear of rounding.
const GAP: [f32; 2] = [2e-5, 2e-6];

/// A shape's flat faces as triangles, in its own space. A disk or a cap counts as a square within it.
fn faces(shape: &Shape) -> Option<Cow<'_, Mesh>> {
    let square = |corner: Vec3, u: Vec3, v: Vec3| {
        (vec![corner, corner + u, corner + u + v, corner + v], vec![[0, 1, 2], [0, 2, 3]])
    };
    let disk = |center: Vec3, normal: Vec3, radius: f32| {
        let u = normal.normalize().any_orthonormal_vector() * radius;
        let v = normal.normalize().cross(u);
        square(center - u, u - v, u + v)
    };
    let (positions, triangles) = match *shape {
        Shape::Mesh(ref mesh) => return Some(Cow::Borrowed(mesh)),
        Shape::Quad { corner, u, v } => square(corner, u, v),
        Shape::Disk { center, normal, radius } => disk(center, normal, radius),
        Shape::Cylinder { from, to, radius, caps: true } if from != to => {
            let ((first, triangles), (second, _)) = (disk(from, from - to, radius), disk(to, to - from, radius));
            let others = triangles.iter().map(|triangle| triangle.map(|vertex| vertex + 4));
            ([first, second].concat(), triangles.iter().copied().chain(others).collect())
        }
        Shape::Box { min, max } => {
            let corner = |bits: u32| Vec3::select([1, 2, 4].map(|bit| bits & bit == 0).into(), min, max);
            let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
            ((0..8).map(corner).collect(), sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
        }
        _ => return None,
    };
    Some(Cow::Owned(Mesh { positions, triangles, ..Mesh::default() }))
}

/// The part of a plane that may be within `bounds`.
fn patch(shape: &Shape, transform: &Affine3A, bounds: Bounds) -> Option<Cow<'static, Mesh>> {
    let &Shape::Plane { point, normal } = shape else { return None };
    let (Bounds { min, max }, normal) = (bounds.transformed(&transform.inverse()), normal.normalize());
    let center = point + (Vec3::from(min.midpoint(max)) - point).reject_from_normalized(normal);
    Some(Cow::Owned(faces(&Shape::Disk { center, normal, radius: min.distance(max) })?.into_owned()))
}

/// A triangle in the world, with its corners anticlockwise from the front.
#[derive(Clone, Copy)]
struct Face {
    corners: [Vec3A; 3],
    /// What its object asks for.
    gap: f32,
}

/// An object's triangles in the world.
struct Surface<'a> {
    mesh: Cow<'a, Mesh>,
    transform: &'a Affine3A,
    is_mirrored: bool,
    bounds: Bounds,
    gap: f32,
}

impl<'a> Surface<'a> {
    fn new(mesh: Cow<'a, Mesh>, object: &'a Object, boxes: &mut FxHashMap<usize, Bounds>) -> Self {
        let (transform, own) = (&object.transform, || Bounds::of_points(&mesh.positions));
        let local = object.shape.address().map_or_else(own, |address| *boxes.entry(address).or_insert_with(own));
        let bounds @ Bounds { min, max } = local.transformed(transform);
        let gap = GAP[0] * min.distance(max) + GAP[1] * min.abs().max(max.abs()).max_element();
        Self { mesh, transform, is_mirrored: transform.matrix3.determinant() < 0.0, bounds, gap }
    }

    fn face(&self, triangle: usize) -> Face {
        let corner = |vertex: u32| self.transform.transform_point3a(self.mesh.positions[vertex as usize].into());
        let [a, b, c] = self.mesh.triangles[triangle].map(corner);
        Face { corners: if self.is_mirrored { [a, c, b] } else { [a, b, c] }, gap: self.gap }
    }
}

impl Face {
    fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners;
        Bounds { min: a.min(b).min(c) - self.gap / 4.0, max: a.max(b).max(c) + self.gap / 4.0 }
    }

    /// Twice the area, along the normal.
    fn across(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// If the two overlap in one plane: the step off the front of `base`.
    fn step_off(&self, base: &Self) -> Option<Vec3A> {
        let (gap, front) = (self.gap.max(base.gap), base.across().try_normalize()?);
        // The larger has the surer plane.
        let is_larger = self.across().length_squared() > base.across().length_squared();
        let (large, small) = if is_larger { (self, base) } else { (base, self) };
        let normal = large.across().try_normalize()?;
        let is_level = small.corners.iter().all(|&corner| (corner - large.corners[0]).dot(normal).abs() <= gap / 4.0);
        let parts = |own: &Self, other: &Self| {
            (0..3).any(|edge| {
                let [from, to, apex] = [0, 1, 2].map(|turn| own.corners[(edge + turn) % 3]);
                let side = normal.cross(to - from).normalize_or_zero();
                let inward = side * side.dot(apex - from).signum();
                other.corners.iter().all(|&corner| (corner - from).dot(inward) <= gap)
            })
        };
        (is_level && normal.dot(front).abs() > 0.9 && !parts(self, base) && !parts(base, self)).then_some(front * gap)
    }
}

/// Calls `visit` with the triangles in the leaves that `bounds` overlaps.
fn near(bvh: &Bvh, node: &Node, bounds: Bounds, budget: &mut usize, visit: &mut impl FnMut(usize)) {
    if *budget == 0 || !node.bounds.overlaps(bounds) {
        return;
    }
    *budget -= 1;
    match node.children.as_deref() {
        Some(children) => children.iter().for_each(|child| near(bvh, child, bounds, budget, visit)),
        None => bvh.order[node.first as usize..][..node.count as usize].iter().for_each(|&face| visit(face as usize)),
    }
}

fn longer(lift: &mut Vec3A, other: Vec3A) {
    if other.length_squared() > lift.length_squared() {
        *lift = other;
    }
}

/// The objects that have to move, by index. `handles` are their materials.
pub fn lifted(objects: &[&Object], handles: &[Handle], materials: &Materials) -> BTreeMap<usize, Object> {
    let mut chosen: Vec<usize> = (0..objects.len()).filter(|&index| materials.is_clear(handles[index])).collect();
    if chosen.is_empty() {
        return BTreeMap::new();
    }
    let (mut room, mut boxes, mut moved) = (MAX_OVERLAYS, FxHashMap::default(), widened(objects, &chosen));
    chosen.sort_by_key(|&index| objects[index].shape.primitive_count());
    let mut overlays: Vec<(usize, Surface)> = chosen
        .into_iter()
        .filter_map(|index| Some((index, faces(&objects[index].shape)?)))
        .map_while(|(index, mesh)| {
            room = room.checked_sub(mesh.triangles.len())?;
            Some((index, Surface::new(mesh, objects[index], &mut boxes)))
        })
        .collect();
    // As a rasteriser draws them: what is blended over what is masked, and else the later over the earlier.
    // Bodies come below those, and the one that should fill their common space is entered last or has the priority.
    overlays.sort_by_key(|&(index, ref surface)| {
        let (material, is_filled) = (&objects[index].material, materials.is_filled(handles[index]));
        let body = material.body().filter(|_| is_filled).map(|body| (body.priority, surface.bounds.area().to_bits()));
        (!is_filled, material.alpha_cutoff.is_none(), body, index)
    });
    let (owners, faces_above): (Vec<usize>, Vec<Face>) = overlays
        .iter()
        .flat_map(|(index, surface)| (0..surface.mesh.triangles.len()).map(|triangle| (*index, surface.face(triangle))))
        .unzip();
    if faces_above.is_empty() {
        return moved;
    }
    let bvh = Bvh::new::<4>(0..faces_above.len(), |face| Some(faces_above[face].bounds()));
    let steps_off = |base: &Face, end: usize| {
        let (mut steps, bounds) = (Vec::new(), base.bounds());
        near(&bvh, &bvh.root, bounds, &mut { MAX_VISITS }, &mut |face| {
            if face < end && faces_above[face].bounds().overlaps(bounds) {
                steps.extend(faces_above[face].step_off(base).map(|step| (face, step)));
            }
        });
        steps
    };

    let (mut lifts, mut room, mut is_overlay) =
        (vec![Vec3A::ZERO; faces_above.len()], MAX_INSTANCED, vec![false; objects.len()]);
    overlays.iter().for_each(|&(index, _)| is_overlay[index] = true);
    for (object, _) in objects.iter().zip(is_overlay).filter(|&(object, is_overlay)| !is_overlay && object.id != 0) {
        let is_instance = object.shape.address().is_some_and(|address| boxes.contains_key(&address));
        let mesh = faces(&object.shape).or_else(|| patch(&object.shape, &object.transform, bvh.root.bounds));
        let Some(base) = mesh.map(|mesh| Surface::new(mesh, object, &mut boxes)) else { continue };
        let (count, Bounds { min, max }) = (base.mesh.triangles.len(), base.bounds);
        let is_near = Bounds { min: min - base.gap, max: max + base.gap }.overlaps(bvh.root.bounds);
        if !is_near || (is_instance && count > room) {
            continue;
        }
        room -= if is_instance { count } else { 0 };
        let triangles = (0..count).into_par_iter().with_min_len(PARALLEL_SIZE);
        let farthest = |mut found: FxHashMap<usize, Vec3A>, (face, step)| {
            longer(found.entry(face).or_default(), step);
            found
        };
        let steps = triangles.fold_chunks(PARALLEL_SIZE, FxHashMap::default, |found, triangle| {
            steps_off(&base.face(triangle), usize::MAX).into_iter().fold(found, farthest)
        });
        for (face, step) in steps.collect::<Vec<_>>().into_iter().flatten() {
            // A body sinks into what it stands on, whichever way that faces.
            let sinks = materials.is_filled(handles[owners[face]]) && step.dot(faces_above[face].across()) < 0.0;
            longer(&mut lifts[face], if sinks { -step } else { step });
        }
    }
    for (face, own) in faces_above.iter().enumerate() {
        for (below, step) in steps_off(own, face) {
            // One sheet is often stored twice, once for each side.
            let is_twin = owners[below] == owners[face]
                && faces_above[below].corners.iter().all(|corner| own.corners.contains(corner));
            let way = if lifts[below] == Vec3A::ZERO { faces_above[below].across() } else { lifts[below] };
            // Bodies that touch are made to overlap, as a gap between them would reflect.
            let touches = [below, face].iter().all(|&face| materials.is_filled(handles[owners[face]]))
                && own.across().dot(faces_above[below].across()) < 0.0;
            let lift = match () {
                () if is_twin => lifts[below],
                () if touches => lifts[below] + step,
                () => lifts[below] + step * step.dot(way).signum(),
            };
            longer(&mut lifts[face], lift);
        }
    }

    let mut lifts = &lifts[..];
    for (index, surface) in &overlays {
        let own = lifts.split_off(..surface.mesh.triangles.len()).expect("each triangle has a lift");
        if own.iter().any(|&lift| lift != Vec3A::ZERO) {
            let object = moved.entry(*index).or_insert_with(|| objects[*index].clone());
            object.shape = raised(object, surface, own);
        }
    }
    moved
}

/// The object's shape, with each vertex as high as all of its triangles' `lifts`.
fn raised(object: &Object, Surface { mesh, transform, .. }: &Surface, lifts: &[Vec3A]) -> Shape {
    let (mut steps, to_local) = (vec![Vec3A::ZERO; mesh.positions.len()], transform.matrix3.inverse());
    for (triangle, &lift) in mesh.triangles.iter().zip(lifts).filter(|&(_, &lift)| lift != Vec3A::ZERO) {
        for &vertex in triangle {
            let step = &mut steps[vertex as usize];
            *step += lift * (1.0 - step.dot(lift) / lift.length_squared()).max(0.0);
        }
    }
    let step = |vertex: usize| Vec3::from(to_local * steps[vertex]);
    match object.shape {
        // Both triangles of a square have its first corner.
        Shape::Quad { corner, u, v } => Shape::Quad { corner: corner + step(0), u, v },
        Shape::Disk { center, normal, radius } => Shape::Disk { center: center + step(0), normal, radius },
        Shape::Cylinder { from, to, radius, caps } => {
            Shape::Cylinder { from: from + step(0), to: to + step(4), radius, caps }
        }
        Shape::Box { min, max } => {
            let (min, max) = (min + step(0), max + step(7));
            Shape::Box { min: min.min(max), max: max.max(min) }
        }
        _ => {
            let positions = mesh.positions.iter().enumerate().map(|(vertex, &position)| position + step(vertex));
            Shape::Mesh(Arc::new(Mesh { positions: positions.collect(), ..Mesh::clone(mesh) }))
        }
    }
}

/// The spheres and cylinders among the `clear` objects that are just where another is, made a little wider.
fn widened(objects: &[&Object], clear: &[usize]) -> BTreeMap<usize, Object> {
    let key = |object: &Object| {
        let (from, to, radius) = match object.shape {
            Shape::Sphere { center, radius } => (center, center, radius),
            Shape::Cylinder { from, to, radius, .. } => (from, to, radius),
            _ => return None,
        };
        // A label is shorter than its can, so only the axis counts.
        let [from, to] = [from, to].map(|point| object.transform.transform_point3(point));
        let axis = (to - from).normalize_or_zero();
        let (foot, width) =
            (from - axis * from.dot(axis), radius.abs() * object.transform.matrix3.determinant().abs().cbrt());
        Some([foot, axis.abs(), Vec3::splat(width)].map(|vector| (vector + 0.0).to_array().map(f32::to_bits)))
    };
    let mut layers: FxHashMap<_, f32> = clear.iter().filter_map(|&index| Some((key(objects[index])?, 0.0))).collect();
    for index in (0..objects.len()).filter(|index| clear.binary_search(index).is_err()) {
        key(objects[index]).and_then(|key| layers.get_mut(&key)).into_iter().for_each(|below| *below = 1.0);
    }
    let widen = |&index: &usize| {
        let below = layers.get_mut(&key(objects[index])?)?;
        let (layer, mut object) = (std::mem::replace(below, *below + 1.0), objects[index].clone());
        if let Shape::Sphere { radius, .. } | Shape::Cylinder { radius, .. } = &mut object.shape {
            *radius *= 1.0 + 5.0 * GAP[0] * layer.min(64.0);
        }
        (layer > 0.0).then_some((index, object))
    };
    // What fills a hollow reaches into its wall.
    let is_hollow = |index: &&usize| matches!(objects[**index].shape, Shape::Sphere { radius, .. } if radius < 0.0);
    clear.iter().filter(is_hollow).chain(clear.iter().filter(|index| !is_hollow(index))).filter_map(widen).collect()
}
