//! Geometry.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use tsuya_scene::object::placement;
use tsuya_scene::{Particles, Shape as Inner};

use crate::Mesh;
use crate::ignored::Ignored;

/// The geometry of an object, and its place. Clones of a mesh or of particles are instances, and cost no copy.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    pub(crate) inner: Inner,
    pub(crate) transform: Affine3A,
    pub(crate) ignored: Ignored,
}

pub(crate) fn affine([x, y, z]: [[f32; 4]; 3]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}

impl Shape {
    fn of(inner: Inner) -> Self {
        Self { inner, transform: Affine3A::IDENTITY, ignored: Ignored::default() }
    }

    fn then(self, transform: Affine3A) -> Self {
        Self { transform: transform * self.transform, ..self }
    }

    /// A sphere. A negative radius turns its normal inward, which makes a hollow in glass.
    pub fn sphere(center: [f32; 3], radius: f32) -> Self {
        Self::of(Inner::Sphere { center: center.into(), radius })
    }

    /// An endless plane.
    pub fn plane(point: [f32; 3], normal: [f32; 3]) -> Self {
        Self::of(Inner::Plane { point: point.into(), normal: normal.into() })
    }

    /// A cylinder with flat caps.
    pub fn cylinder(from: [f32; 3], to: [f32; 3], radius: f32) -> Self {
        Self::of(Inner::Cylinder { from: from.into(), to: to.into(), radius, caps: true })
    }

    /// A cylinder with open ends.
    pub fn tube(from: [f32; 3], to: [f32; 3], radius: f32) -> Self {
        Self::of(Inner::Cylinder { from: from.into(), to: to.into(), radius, caps: false })
    }

    /// A parallelogram with the edges `u` and `v`. Its front is the side of u × v.
    pub fn quad(corner: [f32; 3], u: [f32; 3], v: [f32; 3]) -> Self {
        Self::of(Inner::Quad { corner: corner.into(), u: u.into(), v: v.into() })
    }

    /// A flat disk.
    pub fn disk(center: [f32; 3], normal: [f32; 3], radius: f32) -> Self {
        Self::of(Inner::Disk { center: center.into(), normal: normal.into(), radius })
    }

    /// A box along the axes.
    pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Self {
        Self::of(Inner::Box { min: min.into(), max: max.into() })
    }

    /// Many spheres as one object, from their centres and radii.
    pub fn particles(spheres: impl IntoIterator<Item = ([f32; 3], f32)>) -> Self {
        let spheres = spheres.into_iter().map(|(center, radius)| Vec3::from(center).extend(radius)).collect();
        Self::of(Inner::Particles(Arc::new(Particles { spheres, ..Default::default() })))
    }

    /// Particles with the radius that the points of a file get: they about touch if they lie on a surface.
    pub fn points(centers: impl IntoIterator<Item = [f32; 3]>) -> Self {
        Self::of(Inner::Particles(Arc::new(Particles::cloud(centers.into_iter().map(Vec3::from), Vec::new()))))
    }

    /// Triangles.
    pub fn mesh(mesh: Mesh) -> Self {
        Self::of(Inner::Mesh(Arc::new(mesh.finish())))
    }

    /// Stretches it about the origin. A negative factor mirrors it.
    pub fn scaled(self, factors: [f32; 3]) -> Self {
        self.then(Affine3A::from_scale(factors.into()))
    }

    /// Turns it about the x, y and z axes, in that order.
    pub fn rotated(self, degrees: [f32; 3]) -> Self {
        self.then(placement(Vec3::ONE, degrees.into(), Vec3::ZERO))
    }

    /// Moves it.
    pub fn translated(self, offset: [f32; 3]) -> Self {
        self.then(Affine3A::from_translation(offset.into()))
    }

    /// Applies the first three rows of a 4x4 matrix, whose last column is a translation.
    pub fn transformed(self, rows: [[f32; 4]; 3]) -> Self {
        self.then(affine(rows))
    }

    /// Gives each particle a colour that takes the place of the material's. Other shapes are unchanged, and a
    /// scene that gets one has a [warning](crate::Scene::warnings).
    pub fn with_particle_colors(mut self, colors: impl IntoIterator<Item = [f32; 3]>) -> Self {
        if let Inner::Particles(particles) = &mut self.inner {
            Arc::make_mut(particles).colors = colors.into_iter().map(Vec3::from).collect();
        } else {
            self.ignored.note(
                "with_particle_colors",
                format_args!("a `{}` shape", self.inner.kind()),
                "it is for `particles`",
            );
        }
        self
    }
}
