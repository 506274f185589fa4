//! Tells whether the surfaces of bodies enclose them.
//!
//! By the divergence theorem, the normals of a closed surface cancel, and ∫ n xᵀ dA is its volume times the identity.
//! Unlike a count of edges, that test is not misled by seams, T-junctions or pinholes.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::{Bsdf, Object, Scene, Shape};

/// Holes may take this share of the area.
const OPENING: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Closure {
    Closed,
    /// It is open, but closed together with others of the same material.
    Piece,
    /// It is closed, and faces inward.
    Hollow,
    /// A plane.
    Endless,
    Open,
}

/// Integrals over a surface.
#[derive(Clone, Copy)]
struct Moments {
    area: f64,
    /// Of n, and of n xᵀ.
    facing: DVec3,
    spread: DMat3,
}

fn outer(column: DVec3, row: DVec3) -> DMat3 {
    DMat3::from_cols(column * row.x, column * row.y, column * row.z)
}

impl Moments {
    const ZERO: Self = Self { area: 0.0, facing: DVec3::ZERO, spread: DMat3::ZERO };

    /// `across` is the normal times the area.
    fn flat(across: DVec3, center: DVec3) -> Self {
        Self { area: across.length(), facing: across, spread: outer(across, center) }
    }

    fn join(self, other: Self) -> Self {
        Self { area: self.area + other.area, facing: self.facing + other.facing, spread: self.spread + other.spread }
    }

    /// Of the shapes that may be open. Others count as a unit cube.
    fn of(shape: &Shape) -> Self {
        let disk = |normal: Vec3, radius: f32| {
            normal.as_dvec3().normalize_or_zero() * (std::f64::consts::PI * f64::from(radius).powi(2))
        };
        match *shape {
            Shape::Quad { corner, u, v } => {
                Self::flat(u.as_dvec3().cross(v.as_dvec3()), (corner + (u + v) / 2.0).as_dvec3())
            }
            Shape::Disk { center, normal, radius } => Self::flat(disk(normal, radius), center.as_dvec3()),
            Shape::Cylinder { from, to, radius, caps: false } => {
                let (cap, span) = (disk(to - from, radius), (to - from).as_dvec3());
                let area = 2.0 * cap.dot(span) / f64::from(radius);
                Self { area, facing: DVec3::ZERO, spread: DMat3::IDENTITY * cap.dot(span) - outer(cap, span) }
            }
            Shape::Mesh(ref mesh) => mesh.triangles.iter().fold(Self::ZERO, |sum, triangle| {
                let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
                sum.join(Self::flat((b - a).cross(c - a) / 2.0, (a + b + c) / 3.0))
            }),
            Shape::Sphere { radius, .. } => {
                Self { area: 6.0, facing: DVec3::ZERO, spread: DMat3::IDENTITY * f64::from(radius.signum()) }
            }
            _ => Self { area: 6.0, facing: DVec3::ZERO, spread: DMat3::IDENTITY },
        }
    }

    fn placed(self, object: &Object) -> Self {
        let transform = object.transform.as_daffine3();
        let growth = transform.matrix3.determinant().abs();
        let normals = transform.matrix3.inverse().transpose() * growth;
        let facing = normals * self.facing;
        let spread = normals * self.spread * transform.matrix3.transpose() + outer(facing, transform.translation);
        Self { area: self.area * growth.powf(2.0 / 3.0), facing, spread }
    }

    fn closure(self) -> Closure {
        let volume = self.spread.diagonal().element_sum() / 3.0;
        let is_even = self.spread.abs_diff_eq(DMat3::IDENTITY * volume, OPENING * self.area.powf(1.5));
        match () {
            () if !is_even || self.facing.length() > OPENING * self.area => Closure::Open,
            () if volume < 0.0 => Closure::Hollow,
            () => Closure::Closed,
        }
    }
}

/// For each object that has a [solid body](crate::Material::solid_body). They must be valid.
pub fn of(objects: &[&Object]) -> Vec<Option<Closure>> {
    let (mut known, mut unions) = (FxHashMap::default(), FxHashMap::default());
    let alone = |object: &&Object| {
        let body = object.material.solid_body()?;
        let key = (body.ior.value.x.to_bits(), body.priority, body.medium.as_ref().map(Arc::as_ptr));
        if matches!(object.shape, Shape::Plane { .. }) {
            return Some((Closure::Endless, key));
        }
        let own = || Moments::of(&object.shape);
        let moments = object.shape.address().map_or_else(own, |address| *known.entry(address).or_insert_with(own));
        if moments.closure() == Closure::Open {
            let union = unions.entry(key).or_insert(Moments::ZERO);
            *union = union.join(moments.placed(object));
        }
        Some((moments.closure(), key))
    };
    let closures: Vec<_> = objects.iter().map(alone).collect();
    let together = |(closure, key)| match closure {
        Closure::Open if unions[&key].closure() == Closure::Closed => Closure::Piece,
        _ => closure,
    };
    closures.into_iter().map(|own| own.map(together)).collect()
}

/// A line about each of the first few objects whose medium has no inside to fill. The scene must be valid.
pub fn warnings(scene: &Scene) -> Vec<String> {
    let is_filled = |object: &&Object| {
        let has_medium = object.material.solid_body().is_some_and(|body| body.medium.is_some());
        has_medium || matches!(object.material.bsdf, Bsdf::Subsurface(_))
    };
    let objects: Vec<&Object> = scene.objects.iter().filter(is_filled).collect();
    let warning = |(object, closure): (&&Object, Option<Closure>)| {
        let problem = match (closure?, &object.shape) {
            (Closure::Open, Shape::Mesh(_)) => {
                "is not closed, so its medium leaks out: close its holes, and make its faces agree on the outside"
            }
            (Closure::Open, _) => {
                "is not closed, so it has no inside for its medium: use a `box` or another solid shape"
            }
            (Closure::Hollow, Shape::Mesh(_)) => "is inside out, so its medium is not within it: reverse its faces",
            _ => return None,
        };
        Some(format!("object {} ({}) {problem}", object.id, scene.name(object).escape_debug()))
    };
    objects.iter().zip(of(&objects)).filter_map(warning).take(5).collect()
}
