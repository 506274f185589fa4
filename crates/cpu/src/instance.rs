//! Between the world and the space of an instance's prototype.

use tsuya_compile::primitive::{Instance, Primitives, id};

use crate::lanes::*;
use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Contact, ROUNDING};

/// An instance for each lane. Lanes that have none pass through every method with their bits unchanged.
pub struct Placed<'a, S: Simd> {
    rows: Gather<'a, S, Instance>,
    instances: Uint<S>,
    used: Mask<S>,
    /// The rows of M⁻¹.
    inverse: Frame<S>,
    translation: Vector<S>,
}

impl<'a, S: Simd> Placed<'a, S> {
    /// `None` if no lane of `mask` has an instance.
    #[inline(always)]
    pub fn new(primitives: &'a Primitives, instances: Uint<S>, mask: Mask<S>) -> Option<Self> {
        if !primitives.instances.is_empty() && (mask & instances.simd_ne(0)).any_true() {
            Some(Self::all(&primitives.instances, instances))
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn all(table: &'a [Instance], instances: Uint<S>) -> Self {
        let rows = Gather::new(table, instances);
        let (x, y, z) = (rows.group(0), rows.group(1), rows.group(2));
        let (inverse, translation) = (Frame { x: x.0, y: y.0, z: z.0 }, Vector::new(x.1, y.1, z.1));
        Self { rows, instances, used: instances.simd_ne(0), inverse, translation }
    }

    #[inline(always)]
    fn forward(&self) -> Frame<S> {
        Frame { x: self.rows.group(3).0, y: self.rows.group(4).0, z: self.rows.group(5).0 }
    }

    #[inline(always)]
    pub fn local_point(&self, point: Vector<S>) -> Vector<S> {
        Vector::select(self.used, self.inverse.local(point - self.translation), point)
    }

    /// With how many times longer distances along it have become.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray<S>) -> (Ray<S>, Float<S>) {
        let (direction, simd) = (self.inverse.local(ray.direction), ray.origin.simd());
        let stretch = direction.length_squared().sqrt();
        let local = Ray {
            origin: self.local_point(ray.origin),
            direction: Vector::select(self.used, direction / stretch, ray.direction),
            left: ray.left_instance.simd_eq(self.instances).select(ray.left, uint(simd, id::NONE)),
            left_instance: uint(simd, 0),
        };
        (local, self.used.select(stretch, float(simd, 1.0)))
    }

    #[inline(always)]
    pub fn local_hit(&self, traced: &Traced<S>) -> (Ray<S>, Hit<S>) {
        let (ray, stretch) = self.local_ray(&traced.ray);
        (ray, Hit { distance: traced.hit.distance * stretch, id: traced.hit.id })
    }

    #[inline(always)]
    pub fn world_vector(&self, vector: Vector<S>) -> Vector<S> {
        Vector::select(self.used, self.forward().local(vector), vector)
    }

    #[inline(always)]
    pub fn world_direction(&self, direction: Vector<S>) -> Vector<S> {
        Vector::select(self.used, self.forward().local(direction).normalize(), direction)
    }

    /// Not of unit length.
    #[inline(always)]
    pub fn world_normal(&self, normal: Vector<S>) -> Vector<S> {
        Vector::select(self.used, self.inverse.world(normal), normal)
    }

    /// The most that a length grows on its way into the world, roughly.
    #[inline(always)]
    pub fn world_length(&self, length: Float<S>) -> Float<S> {
        let Frame { x, y, z } = self.forward();
        self.used.select(length * x.length_squared().max(y.length_squared()).max(z.length_squared()).sqrt(), length)
    }

    #[inline(always)]
    pub fn world_contact(&self, contact: Contact<S>) -> Contact<S> {
        let (forward, normal) = (self.forward(), self.inverse.world(contact.normal));
        let per_length = normal.length_squared().sqrt().recip();
        let (point, normal) = (forward.local(contact.point) + self.translation, normal * per_length);
        // The point is rounded on its way out, and the new ray's origin on its way back in.
        let terms = Frame { x: forward.x.abs(), y: forward.y.abs(), z: forward.z.abs() }.local(contact.point.abs());
        let rounding = (terms * 2.0 + point.abs()).dot(normal.abs()) * ROUNDING;
        Contact {
            point: Vector::select(self.used, point, contact.point),
            normal: Vector::select(self.used, normal, contact.normal),
            clearance: self.used.select(contact.clearance.mul_add(per_length, rounding), contact.clearance),
            ..contact
        }
    }

    /// From a density per solid angle in the prototype's space to one about the world's `direction`.
    #[inline(always)]
    pub fn world_density(&self, density: Float<S>, direction: Vector<S>) -> Float<S> {
        let per_stretch = self.inverse.local(direction).length_squared().sqrt().recip();
        let Frame { x, y, z } = self.inverse;
        let crowding = (x * per_stretch).cross(y * per_stretch).dot(z * per_stretch).abs();
        self.used.select(density * crowding, density)
    }
}
