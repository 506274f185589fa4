//! Between the world and the space of an instance's prototype.

use tsuya_compile::primitive::{Instance, Instances, Primitives, id};

use crate::motion::{self, Affine};
use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Contact, ROUNDING};
use tsuya_lanes::*;

/// Outside its window of time, an instance is this far away, and askew of every axis.
const ABSENT: [f32; 3] = [1.1e15, 1.7e15, 0.7e15];

/// An instance for each lane. Lanes that have none pass through every method with their bits unchanged.
pub struct Placed<'a, L: Lanes> {
    table: &'a Instances,
    rows: Gather<'a, L, Instance>,
    instances: Uint<L>,
    /// With the time.
    left_instance: Uint<L>,
    used: Mask<L>,
    /// The rows of M⁻¹.
    inverse: Frame<L>,
    translation: Vector<L>,
}

impl<'a, L: Lanes> Placed<'a, L> {
    /// At the time that is in a ray's `left_instance`. `None` if no lane of `mask` has an instance.
    #[inline(always)]
    pub fn new(primitives: &'a Primitives, instances: Uint<L>, left_instance: Uint<L>, mask: Mask<L>) -> Option<Self> {
        let used = instances.ne(0);
        if !primitives.instances.is_empty() && used.any() && (mask & used).any() {
            Some(Self::all(&primitives.instances, instances, left_instance))
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn all(table: &'a Instances, instances: Uint<L>, left_instance: Uint<L>) -> Self {
        let rows = Gather::new(&table.rows, instances);
        let Affine { linear: mut inverse, mut translation } = Affine::load(&rows);
        if table.any_moves() {
            (inverse, translation) =
                moved(instances.lanes(), table, (instances, left_instance), (inverse, translation));
        }
        Self { table, rows, instances, left_instance, used: instances.ne(0), inverse, translation }
    }

    #[inline(always)]
    fn forward(&self) -> Frame<L> {
        let still = Frame { x: self.rows.group(3).0, y: self.rows.group(4).0, z: self.rows.group(5).0 };
        if !self.table.any_moves() {
            return still;
        }
        let (track, time) =
            (Gather::new(&self.table.tracks, self.instances).group(0).0, motion::time(self.table, self.left_instance));
        let moves = track.y.gt(0.0);
        if moves.any() {
            moves.select(motion::pose(time.lanes(), &self.table.keys, track, time).linear, still)
        } else {
            still
        }
    }

    /// The rows of M⁻¹.
    #[inline(always)]
    pub fn inverse(&self) -> Frame<L> {
        self.inverse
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
            left: motion::instance(self.table, ray.left_instance)
                .eq(self.instances)
                .select(ray.left, uint(lanes, id::NONE)),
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

/// M⁻¹ and t at the rays' times, from those at the opening.
#[inline(never)]
#[simd]
fn moved<L: Lanes>(
    lanes: L,
    table: &Instances,
    (instances, left_instance): (Uint<L>, Uint<L>),
    still: (Frame<L>, Vector<L>),
) -> (Frame<L>, Vector<L>) {
    let ((track, until), time) = (Gather::new(&table.tracks, instances).group(0), motion::time(table, left_instance));
    let moves = track.y.gt(0.0);
    if !moves.any() {
        return still;
    }
    let Affine { linear, translation } = motion::pose(lanes, &table.keys, track, time);
    let (inverse, is_there) = (linear.inverse(), time.ge(track.z) & time.lt(until));
    let far = linear.local(Vector::new(float(lanes, ABSENT[0]), float(lanes, ABSENT[1]), float(lanes, ABSENT[2])));
    moves.select((inverse, is_there.select(translation, far)), still)
}
