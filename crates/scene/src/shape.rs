//! Geometry.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::Color;
use crate::check::{self, Checked};

#[derive(Clone, Debug)]
pub enum Shape {
    /// A negative radius turns the normal inward.
    Sphere {
        center: Vec3,
        radius: f32,
    },
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    /// One of no length is valid, and is not drawn.
    Cylinder {
        from: Vec3,
        to: Vec3,
        radius: f32,
        caps: bool,
    },
    /// Its front is the side of u × v.
    Quad {
        corner: Vec3,
        u: Vec3,
        v: Vec3,
    },
    Disk {
        center: Vec3,
        normal: Vec3,
        radius: f32,
    },
    Box {
        min: Vec3,
        max: Vec3,
    },
    Particles(Arc<Particles>),
}

/// Many spheres that count as one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    /// The centre in `xyz` and the radius in `w`. A particle of radius 0 is not drawn.
    pub spheres: Vec<Vec4>,
    /// One for each sphere, or none. They take the place of the material's colour.
    pub colors: Vec<Color>,
}

impl Shape {
    pub fn validate(&self) -> Checked {
        match *self {
            Self::Sphere { center, radius } => {
                check::vector("center", center).and(check::positive("radius", radius.abs()))
            }
            Self::Plane { point, normal } => check::vector("point", point).and(check::direction("normal", normal)),
            Self::Cylinder { from, to, radius, .. } => {
                check::vector("from", from).and(check::vector("to", to)).and(check::positive("radius", radius))
            }
            Self::Quad { corner, u, v } => {
                check::vector("corner", corner).and(check::direction("u", u)).and(check::direction("v", v))?;
                let spans = u.normalize().cross(v.normalize()).length() > 1e-6;
                check::require(spans, "v", "is parallel to `u`", "give two edges that span an area")
            }
            Self::Disk { center, normal, radius } => {
                check::vector("center", center).and(check::direction("normal", normal))?;
                check::positive("radius", radius)
            }
            Self::Box { min, max } => {
                check::vector("min", min).and(check::vector("max", max))?;
                let solid = (max - min).min_element() >= check::MIN_LENGTH;
                let mend = "put the larger coordinates in `max`; for a flat rectangle, use a quad";
                check::require(solid, "max", "is not above `min` on every axis", mend)
            }
            Self::Particles(ref particles) => particles.validate(),
        }
    }

    pub fn primitive_count(&self) -> usize {
        match self {
            Self::Particles(particles) => particles.spheres.len(),
            Self::Box { .. } => 6,
            _ => 1,
        }
    }

    pub fn has_colors(&self) -> bool {
        matches!(self, Self::Particles(particles) if !particles.colors.is_empty())
    }
}

impl Particles {
    fn validate(&self) -> Checked {
        let usable = |sphere: &Vec4| sphere.abs().cmple(Vec4::splat(check::MAX_MAGNITUDE)).all() && sphere.w >= 0.0;
        if let Some(sphere) = self.spheres.iter().find(|sphere| !usable(sphere)) {
            check::vector("center", sphere.truncate()).and(check::non_negative("radius", sphere.w))?;
        }
        let matched = self.colors.is_empty() || self.colors.len() == self.spheres.len();
        check::require(matched, "colors", "are not as many as the particles", "give one colour for each, or none")?;
        self.colors.iter().try_for_each(|&color| check::reflectance("colors", color))
    }
}
