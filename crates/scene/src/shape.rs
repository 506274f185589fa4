//! Geometry.

use std::any::Any;
use std::sync::{Arc, Weak};

use glam::{Vec3, Vec4};

use crate::check::{self, Checked};
use crate::color::srgb_to_linear;
use crate::strays::{Core, GAIN, SAMPLES};
use crate::{Color, Mesh, Splats};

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
    Rods(Arc<Rods>),
    Mesh(Arc<Mesh>),
    Splats(Arc<Splats>),
}

/// Keeps the address of a shape's bulk data from being given to other data, but lets the data be freed.
pub type Reservation = Weak<dyn Any + Send + Sync>;

/// Many spheres that count as one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    /// The centre in `xyz` and the radius in `w`. A particle of radius 0 is not drawn.
    pub spheres: Vec<Vec4>,
    /// One for each sphere, or none. They take the place of the material's colour.
    pub colors: Vec<Color>,
    /// The same in sRGB, for a huge cloud. It has these or those.
    pub bytes: Vec<[u8; 3]>,
}

/// Many capped cylinders that count as one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rods {
    pub ends: Vec<[Vec3; 2]>,
    pub radius: f32,
    /// One for each rod, or none.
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
            Self::Rods(ref rods) => rods.validate(),
            Self::Mesh(ref mesh) => mesh.validate(),
            Self::Splats(ref splats) => splats.validate(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Plane { .. } => "plane",
            Self::Cylinder { .. } => "cylinder",
            Self::Quad { .. } => "quad",
            Self::Disk { .. } => "disk",
            Self::Box { .. } => "box",
            Self::Particles(_) => "particles",
            Self::Rods(_) => "rods",
            Self::Mesh(_) => "mesh",
            Self::Splats(_) => "splats",
        }
    }

    pub fn primitive_count(&self) -> usize {
        match self {
            Self::Particles(particles) => particles.spheres.len(),
            Self::Rods(rods) => rods.ends.len(),
            Self::Mesh(mesh) => mesh.triangles.len(),
            Self::Splats(splats) => splats.gaussians.len(),
            Self::Box { .. } => 6,
            _ => 1,
        }
    }

    pub fn has_colors(&self) -> bool {
        match self {
            Self::Particles(particles) => !particles.colors.is_empty() || !particles.bytes.is_empty(),
            Self::Rods(rods) => !rods.colors.is_empty(),
            Self::Mesh(mesh) => !mesh.colors.is_empty() || !mesh.face_colors.is_empty(),
            _ => false,
        }
    }

    /// Where its bulk data lies, which tells the objects that share it.
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::Particles(particles) => Some(Arc::as_ptr(particles).addr()),
            Self::Rods(rods) => Some(Arc::as_ptr(rods).addr()),
            Self::Mesh(mesh) => Some(Arc::as_ptr(mesh).addr()),
            Self::Splats(splats) => Some(Arc::as_ptr(splats).addr()),
            _ => None,
        }
    }

    pub fn reservation(&self) -> Option<Reservation> {
        match self {
            Self::Particles(particles) => Some(Arc::downgrade(particles) as _),
            Self::Rods(rods) => Some(Arc::downgrade(rods) as _),
            Self::Mesh(mesh) => Some(Arc::downgrade(mesh) as _),
            Self::Splats(splats) => Some(Arc::downgrade(splats) as _),
            _ => None,
        }
    }

    /// A bound on its coordinates along each axis; for a plane, on those of its point.
    pub fn extent(&self) -> Vec3 {
        match *self {
            Self::Sphere { center, radius } | Self::Disk { center, radius, .. } => center.abs() + radius.abs(),
            Self::Plane { point, .. } => point.abs(),
            Self::Cylinder { from, to, radius, .. } => from.abs().max(to.abs()) + radius,
            Self::Quad { corner, u, v } => corner.abs() + u.abs() + v.abs(),
            Self::Box { min, max } => min.abs().max(max.abs()),
            Self::Particles(ref particles) => {
                particles.spheres.iter().map(|sphere| sphere.abs() + sphere.w).fold(Vec4::ZERO, Vec4::max).truncate()
            }
            Self::Rods(ref rods) => {
                rods.ends.as_flattened().iter().map(|end| end.abs()).fold(Vec3::ZERO, Vec3::max) + rods.radius
            }
            Self::Mesh(ref mesh) => mesh.positions.iter().map(|position| position.abs()).fold(Vec3::ZERO, Vec3::max),
            Self::Splats(ref splats) => splats
                .gaussians
                .iter()
                .map(|own| own.center.abs() + 4.0 * own.scale.max_element())
                .fold(Vec3::ZERO, Vec3::max),
        }
    }
}

impl Rods {
    /// The radius of a line that has no width of its own, as a share of the size of what it draws.
    pub const HAIRLINE: f32 = 0.004;

    fn validate(&self) -> Checked {
        self.ends.as_flattened().iter().try_for_each(|&end| check::vector("ends", end))?;
        check::non_negative("radius", self.radius).and(check_colors(&self.colors, self.ends.len()))
    }
}

fn check_colors(colors: &[Color], count: usize) -> Checked {
    let matched = colors.is_empty() || colors.len() == count;
    check::require(matched, "colors", "are not as many as the particles", "give one colour for each, or none")?;
    colors.iter().try_for_each(|&color| check::reflectance("colors", color))
}

impl Particles {
    /// Points that have no size of their own.
    pub fn cloud(points: impl Iterator<Item = Vec3>, colors: Vec<Color>) -> Self {
        let mut cloud = Self { spheres: points.map(|point| point.extend(0.0)).collect(), colors, bytes: Vec::new() };
        let radius = cloud.touching_radius();
        cloud.spheres.iter_mut().for_each(|sphere| sphere.w = radius);
        cloud
    }

    /// From whichever list has them.
    pub fn all_colors(&self) -> impl Iterator<Item = Color> {
        let linear = Vec::from_iter(
            self.bytes.first().into_iter().flat_map(|_| 0..=255_u8).map(|own| srgb_to_linear(f32::from(own) / 255.0)),
        );
        self.colors
            .iter()
            .copied()
            .chain(self.bytes.iter().map(move |own| own.map(|own| linear[usize::from(own)]).into()))
    }

    pub fn set_colors(&mut self, colors: Vec<Color>) {
        (self.colors, self.bytes) = (colors, Vec::new());
    }

    /// The diagonal of the box around their centres.
    pub fn size(&self) -> f32 {
        let corners =
            |(min, max): (Vec3, Vec3), sphere: &Vec4| (min.min(sphere.truncate()), max.max(sphere.truncate()));
        let (min, max) = self.spheres.iter().fold((Vec3::MAX, Vec3::MIN), corners);
        (max - min).max(Vec3::ZERO).length()
    }

    /// A radius at which the points would about touch if they lay on a surface, as a scan's do.
    pub fn touching_radius(&self) -> f32 {
        let centers = self.spheres.iter().map(|sphere| sphere.truncate());
        let bulk = Core::of(centers.clone().step_by((self.spheres.len() / SAMPLES) | 1).collect()).map(|core| {
            let kept = centers.filter(|&center| !core.is_stray(center));
            let (min, max) = kept.fold((Vec3::MAX, Vec3::MIN), |(min, max), center| (min.min(center), max.max(center)));
            min.distance(max)
        });
        let whole = self.size();
        let radius = bulk.filter(|bulk| GAIN * bulk < whole).unwrap_or(whole)
            * (0.4 / (self.spheres.len() as f32).sqrt()).min(0.02);
        if radius.is_normal() { radius } else { 0.01 }
    }

    fn validate(&self) -> Checked {
        let usable = |sphere: &Vec4| sphere.abs().cmple(Vec4::splat(check::MAX_MAGNITUDE)).all() && sphere.w >= 0.0;
        if let Some(sphere) = self.spheres.iter().find(|sphere| !usable(sphere)) {
            check::vector("center", sphere.truncate()).and(check::non_negative("radius", sphere.w))?;
        }
        check_colors(&self.colors, self.spheres.len())
    }
}
