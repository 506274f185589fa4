//! Meshes of triangles and patches, and pbrt's rules for which side of one is its front.

use std::sync::Arc;

use glam::{DMat3, UVec2, Vec2, Vec3};
use tsuya_scene::{Mesh, Shape};

use super::relief::{self, Maps};
use crate::Error;
use crate::pbrt::parameters::Parameters;

/// The cells along each side of a patch that is not flat.
const PATCH_CELLS: u32 = 8;
/// What one costs that shares no vertex.
pub const LOOSE_TRIANGLE_BYTES: usize = 180;

/// Counts bytes that are about to be made, and fails past the limit.
pub type Charge<'a> = &'a dyn Fn(usize) -> Result<(), Error>;

/// What a shape's geometry depends on, beside its parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Needs {
    pub is_reversed: bool,
    /// Of its transform, if it has `maps`.
    pub is_mirrored: bool,
    pub coordinates: bool,
    /// Whether it must be a mesh.
    pub triangles: bool,
    pub emits: bool,
    pub maps: Maps,
    /// Whether it is triangles to pbrt, which makes its own shading frame for those that have normals.
    pub has_own_frame: bool,
}

impl Needs {
    pub fn bumps_by_frame(&self, mesh: &Mesh) -> bool {
        self.maps.bumps && self.has_own_frame && !mesh.normals.is_empty()
    }
}

pub fn grid_bytes(cells: UVec2) -> usize {
    (cells + 1).element_product() as usize * 56
}

/// `vertex` gives the point, normal and coordinates at a place in the unit square. The front is that of ∂u × ∂v.
pub fn add_grid(mesh: &mut Mesh, cells: UVec2, vertex: impl Fn(Vec2) -> (Vec3, Vec3, Vec2)) {
    let (first, row) = (mesh.positions.len() as u32, cells.x + 1);
    for (index, corner) in (first..).zip((0..=cells.y).flat_map(|v| (0..row).map(move |u| UVec2::new(u, v)))) {
        let (position, normal, uv) = vertex(corner.as_vec2() / cells.as_vec2());
        mesh.positions.push(position);
        mesh.normals.push(normal.normalize_or_zero());
        mesh.uvs[0].push(uv);
        if corner.cmplt(cells).all() {
            mesh.triangles.extend([[index, index + 1, index + row + 1], [index, index + row + 1, index + row]]);
        }
    }
}

fn vertices(given: &Parameters) -> Result<Mesh, Error> {
    given.find("P").ok_or_else(|| given.missing("point3 P"))?;
    let (positions, normals, uvs) = (given.groups("P")?, given.groups("N")?, [given.groups("uv|st")?, Vec::new()]);
    let tangents = given.groups("S")?.into_iter().map(|tangent: Vec3| tangent.extend(1.0)).collect();
    let mut mesh = Mesh { positions, normals, uvs, tangents, ..Mesh::default() };
    mesh.uvs[0].truncate(mesh.positions.len());
    given.check(mesh.validate()).map(|()| mesh)
}

pub fn triangles(given: &Parameters) -> Result<Mesh, Error> {
    let mesh = vertices(given)?;
    Ok(Mesh { triangles: given.indices(mesh.positions.len())?, ..mesh })
}

pub fn patches(given: &Parameters, charge: Charge) -> Result<Mesh, Error> {
    let (source, mut mesh) = (vertices(given)?, Mesh::default());
    for patch in given.indices::<4>(source.positions.len())? {
        let corners = |list: &[Vec3]| patch.map(|index| list.get(index as usize).copied().unwrap_or_default());
        let within = |[a, b, c, d]: [Vec3; 4], at: Vec2| a.lerp(b, at.x).lerp(c.lerp(d, at.x), at.y);
        let (points @ [a, b, c, d], normals) = (corners(&source.positions), corners(&source.normals));
        let uvs = patch.map(|index| source.uvs[0].get(index as usize).map_or(Vec3::ZERO, |uv| uv.extend(0.0)));
        let is_parallelogram = (a + d - b - c).length() <= 1e-5 * a.distance(d);
        let cells = UVec2::splat(if is_parallelogram { 1 } else { PATCH_CELLS });
        charge(grid_bytes(cells))?;
        add_grid(&mut mesh, cells, |at| {
            let own = (b - a).lerp(d - c, at.y).cross((c - a).lerp(d - b, at.x));
            let normal = if source.normals.is_empty() { own } else { within(normals, at) };
            (within(points, at), normal, if source.uvs[0].is_empty() { at } else { within(uvs, at).truncate() })
        });
    }
    Ok(mesh)
}

pub fn height_field(given: &Parameters) -> Result<Mesh, Error> {
    let (size, heights) =
        (UVec2::new(given.count("nu", 0)?, given.count("nv", 0)?), given.groups::<1, [f32; 1]>("Pz")?);
    if size.min_element() < 2 || size.as_u64vec2().element_product() != heights.len() as u64 {
        return Err(given
            .statement
            .error("its heights don't fill its grid", "give `nu` times `nv` of them, at least 2 by 2"));
    }
    let mut mesh = Mesh::default();
    add_grid(&mut mesh, size - 1, |at| {
        let corner = (at * (size - 1).as_vec2()).round().as_uvec2();
        (at.extend(heights[(corner.y * size.x + corner.x) as usize][0]), Vec3::ZERO, at)
    });
    Ok(mesh)
}

/// Some of its `triangles`, each with vertices of its own.
pub fn loose(mesh: &Mesh, triangles: &[[u32; 3]]) -> Mesh {
    fn spread<T: Copy>(list: &[T], corners: &[u32]) -> Vec<T> {
        corners.iter().filter_map(|&index| list.get(index as usize).copied()).collect()
    }
    let corners = triangles.as_flattened();
    Mesh {
        positions: spread(&mesh.positions, corners),
        normals: spread(&mesh.normals, corners),
        uvs: mesh.uvs.each_ref().map(|uvs| spread(uvs, corners)),
        tangents: spread(&mesh.tangents, corners),
        triangles: (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect(),
        anchor: mesh.anchor,
        ..Mesh::default()
    }
}

/// Its second u is each triangle's cosine to the `direction` after the transform `linear`, without the sign.
pub fn with_cosines(mesh: &Mesh, linear: DMat3, direction: Vec3) -> Mesh {
    let cosine = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| linear * mesh.positions[index as usize].as_dvec3());
        [Vec2::X * (b - a).cross(c - a).normalize_or_zero().as_vec3().dot(direction).abs(); 3]
    };
    let mut loose = loose(mesh, &mesh.triangles);
    loose.uvs[1] = mesh.triangles.iter().flat_map(cosine).collect();
    loose
}

/// Where a mesh has normals, its front is their side. The mesh must be valid.
pub fn finish(mut mesh: Mesh, needs: Needs) -> Shape {
    if needs.coordinates && mesh.uvs[0].is_empty() {
        mesh = loose(&mesh, &mesh.triangles);
        mesh.uvs[0] = [Vec2::ZERO, Vec2::X, Vec2::ONE].repeat(mesh.triangles.len());
    }
    for triangle in &mut mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        let normal: Vec3 = triangle.iter().filter_map(|&index| mesh.normals.get(index as usize)).sum();
        if ((b - a).cross(c - a).dot(normal) < 0.0) != needs.is_reversed {
            triangle.swap(1, 2);
        }
    }
    if needs.maps.normals || needs.bumps_by_frame(&mesh) {
        mesh = relief::orient(mesh, needs.is_mirrored);
    }
    as_quad(&mesh).filter(|_| needs.emits && !needs.coordinates).unwrap_or_else(|| Shape::Mesh(Arc::new(mesh)))
}

/// A lamp that is a quad is aimed at with less noise than two triangles are.
fn as_quad(mesh: &Mesh) -> Option<Shape> {
    let [one, other] = <[[u32; 3]; 2]>::try_from(&mesh.triangles[..]).ok()?;
    let [one, other] = [one, other].map(|triangle| triangle.map(|index| mesh.positions[index as usize]));
    let turned = |triangle: [Vec3; 3], by: usize| [0, 1, 2].map(|corner| triangle[(corner + by) % 3]);
    let ([corner, b, c], [far, ..]) = (0..9)
        .map(|turns| (turned(one, turns % 3), turned(other, turns / 3)))
        .find(|([_, b, c], [_, other_c, other_b])| b == other_b && c == other_c)?;
    let (u, v) = (b - corner, c - corner);
    let is_flat = mesh.normals.iter().all(|normal| normal.normalize().dot(u.cross(v).normalize()).abs() > 0.9999);
    let quad = Shape::Quad { corner, u, v };
    (is_flat && far.distance(b + v) <= 1e-4 * u.length().min(v.length()) && quad.validate().is_ok()).then_some(quad)
}
