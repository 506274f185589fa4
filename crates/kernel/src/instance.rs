//! Between the world and the space of an instance's prototype.

use tsuya_compile::primitive::{Instance, Primitives, id};

use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Contact, ROUNDING};
use tsuya_lanes::*;

/// An instance for each lane. Lanes that have none pass through every method with their bits unchanged.
pub struct Placed<'a, L: Lanes> {
    rows: Gather<'a, L, Instance>,
    instances: Uint<L>,
    used: Mask<L>,
    /// The rows of M⁻¹.
    inverse: Frame<L>,
    translation: Vector<L>,
}

impl<'a, L: Lanes> Placed<'a, L> {
    /// `None` if no lane of `mask` has an instance.
    #[inline(always)]
    pub fn new(primitives: &'a Primitives, instances: Uint<L>, mask: Mask<L>) -> Option<Self> {
        let used = instances.ne(0);
        if !primitives.instances.is_empty() && used.any() && (mask & used).any() {
            Some(Self::all(&primitives.instances, instances))
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn all(table: &'a [Instance], instances: Uint<L>) -> Self {
        let rows = Gather::new(table, instances);
        let (x, y, z) = (rows.group(0), rows.group(1), rows.group(2));
        let (inverse, translation) = (Frame { x: x.0, y: y.0, z: z.0 }, Vector::new(x.1, y.1, z.1));
        Self { rows, instances, used: instances.ne(0), inverse, translation }
    }

    #[inline(always)]
    fn forward(&self) -> Frame<L> {
        Frame { x: self.rows.group(3).0, y: self.rows.group(4).0, z: self.rows.group(5).0 }
    }

    #[inline(always)]
    pub fn local_point(&self, point: Vector<L>) -> Vector<L> {
        self.used.select(self.inverse.local(point - self.translation), point)
    }

    /// With how many times longer distances along it have become.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray<L>) -> (Ray<L>, Float<L>) {
        let (direction, lanes) = (self.inverse.local(ray.direction), ray.origin.lanes());
        let stretch = direction.length_squared().sqrt();
        let local = Ray {
            origin: self.local_point(ray.origin),
            direction: self.used.select(direction / stretch, ray.direction),
            left: ray.left_instance.eq(self.instances).select(ray.left, uint(lanes, id::NONE)),
            left_instance: uint(lanes, 0),
        };
        (local, self.used.select(stretch, float(lanes, 1.0)))
    }

    #[inline(always)]
    pub fn local_hit(&self, traced: &Traced<L>) -> (Ray<L>, Hit<L>) {
        let (ray, stretch) = self.local_ray(&traced.ray);
        (ray, Hit { distance: traced.hit.distance * stretch, id: traced.hit.id })
    }

    #[inline(always)]
    pub fn world_vector(&self, vector: Vector<L>) -> Vector<L> {
        self.used.select(self.forward().local(vector), vector)
    }

    #[inline(always)]
    pub fn world_direction(&self, direction: Vector<L>) -> Vector<L> {
        self.used.select(self.forward().local(direction).normalize(), direction)
    }

    /// Not of unit length.
    #[inline(always)]
    pub fn world_normal(&self, normal: Vector<L>) -> Vector<L> {
        self.used.select(self.inverse.world(normal), normal)
    }

    /// The most that a length grows on its way into the world, roughly.
    #[inline(always)]
    pub fn world_length(&self, length: Float<L>) -> Float<L> {
        let Frame { x, y, z } = self.forward();
        self.used.select(length * x.length_squared().max(y.length_squared()).max(z.length_squared()).sqrt(), length)
    }

    #[inline(always)]
    pub fn world_contact(&self, contact: Contact<L>) -> Contact<L> {
        let (forward, normal) = (self.forward(), self.inverse.world(contact.normal));
        let per_length = normal.length_squared().sqrt().recip();
        let (point, normal) = (forward.local(contact.point) + self.translation, normal * per_length);
        // The point is rounded on its way out, and the new ray's origin on its way back in.
        let terms = Frame { x: forward.x.abs(), y: forward.y.abs(), z: forward.z.abs() }.local(contact.point.abs());
        let rounding = (terms * 2.0 + point.abs()).dot(normal.abs()) * ROUNDING;
        Contact {
            point: self.used.select(point, contact.point),
            normal: self.used.select(normal, contact.normal),
            clearance: self.used.select(contact.clearance.mul_add(per_length, rounding), contact.clearance),
            ..contact
        }
    }

    /// From a pdf per solid angle in the prototype's space to one about the world's `direction`.
    #[inline(always)]
    pub fn world_pdf(&self, pdf: Float<L>, direction: Vector<L>) -> Float<L> {
        let per_stretch = self.inverse.local(direction).length_squared().sqrt().recip();
        let Frame { x, y, z } = self.inverse;
        let crowding = (x * per_stretch).cross(y * per_stretch).dot(z * per_stretch).abs();
        self.used.select(pdf * crowding, pdf)
    }
}
