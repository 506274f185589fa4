//! Geometry.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Particles, Shape as Inner};

/// The geometry of an object. Clones share their bulk data.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape(pub(crate) Inner);

impl Shape {
    /// A sphere. A negative radius turns its normal inward, which makes a hollow in glass.
    pub fn sphere(center: [f32; 3], radius: f32) -> Self {
        Self(Inner::Sphere { center: center.into(), radius })
    }

    /// An endless plane.
    pub fn plane(point: [f32; 3], normal: [f32; 3]) -> Self {
        Self(Inner::Plane { point: point.into(), normal: normal.into() })
    }

    /// A cylinder with flat caps.
    pub fn cylinder(from: [f32; 3], to: [f32; 3], radius: f32) -> Self {
        Self(Inner::Cylinder { from: from.into(), to: to.into(), radius, caps: true })
    }

    /// A cylinder with open ends.
    pub fn tube(from: [f32; 3], to: [f32; 3], radius: f32) -> Self {
        Self(Inner::Cylinder { from: from.into(), to: to.into(), radius, caps: false })
    }

    /// A parallelogram with the edges `u` and `v`. Its front is the side of u × v.
    pub fn quad(corner: [f32; 3], u: [f32; 3], v: [f32; 3]) -> Self {
        Self(Inner::Quad { corner: corner.into(), u: u.into(), v: v.into() })
    }

    /// A flat disk.
    pub fn disk(center: [f32; 3], normal: [f32; 3], radius: f32) -> Self {
        Self(Inner::Disk { center: center.into(), normal: normal.into(), radius })
    }

    /// A box along the axes.
    pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Self {
        Self(Inner::Box { min: min.into(), max: max.into() })
    }

    /// Many spheres as one object, from their centres and radii.
    pub fn particles(spheres: impl IntoIterator<Item = ([f32; 3], f32)>) -> Self {
        let spheres = spheres.into_iter().map(|(center, radius)| Vec3::from(center).extend(radius)).collect();
        Self(Inner::Particles(Arc::new(Particles { spheres, colors: Vec::new() })))
    }

    /// Gives each particle a colour that takes the place of the material's. Other shapes are unchanged.
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = [f32; 3]>) -> Self {
        if let Inner::Particles(particles) = &mut self.0 {
            Arc::make_mut(particles).colors = colors.into_iter().map(Vec3::from).collect();
        }
        self
    }
}
