//! Finds how bodies lie among each other and among the lights, so that a path tracks only those that it must.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;
use tsuya_scene::closure::{self, Closure};
use tsuya_scene::{Body, Bsdf, Light, Material, Object, Shape};

use super::Bodies;
use crate::Bounds;

/// After this many comparisons for each body, all count as overlapping.
const MAX_COMPARISONS: usize = 256;

/// What an object's place and shape do to the body that it bounds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Role {
    pub closure: Closure,
    /// It may overlap another.
    pub is_nested: bool,
    /// A light or a boundary may be within it.
    pub is_lit: bool,
    pub is_inward_sphere: bool,
    /// The index of the smallest object that seems to hold it.
    pub host: Option<u32>,
    /// Its own index, if its medium lies in its coordinates.
    pub place: Option<u32>,
}

pub struct Survey<'a> {
    pub objects: &'a [&'a Object],
    /// For each object that has a solid body.
    pub roles: Vec<Option<Role>>,
    bounds: Vec<Bounds>,
}

fn emits(material: &Material) -> bool {
    !material.emission.is_zero() || material.parts().iter().any(|part| emits(part))
}

/// Its centre and radius, if it is a sphere that holds still.
fn ball(object: &Object) -> Option<(Vec3, f32)> {
    let Shape::Sphere { center, radius } = object.shape else { return None };
    let is_plain = object.motion.is_none() && object.transform.matrix3 == glam::Mat3A::IDENTITY;
    is_plain.then(|| (object.transform.transform_point3(center), radius.abs()))
}

/// Whether the two are a ball and a hollow within it, of one index. A path needs no memory to get through those.
fn is_shell(one: &Object, other: &Object) -> bool {
    let index = |object: &Object| {
        let body = object.material.body().filter(|_| matches!(object.material.bsdf, Bsdf::Glass { .. }))?;
        let is_clear = body.medium.is_none() && body.absorption() == Vec3::ZERO && body.abbe.is_none();
        body.ior.constant().filter(|ior| is_clear && ior.x >= 1.0).map(|ior| (ior, body.priority))
    };
    let is_hollow = |object: &Object| matches!(object.shape, Shape::Sphere { radius, .. } if radius < 0.0);
    let [outer, inner] = if is_hollow(one) { [other, one] } else { [one, other] };
    let Some(((center, radius), (inner_center, inner_radius))) = ball(outer).zip(ball(inner)) else { return false };
    let is_within = center.distance(inner_center) + inner_radius < radius;
    is_within && is_hollow(inner) && !is_hollow(outer) && index(outer).is_some() && index(outer) == index(inner)
}

fn world_bounds(object: &Object, known: &mut FxHashMap<usize, Bounds>) -> Bounds {
    let own = || match &object.shape {
        Shape::Mesh(mesh) => Bounds::of_points(&mesh.positions),
        shape => {
            let mut bounds = Bounds::EMPTY;
            shape.for_balls(|center, radius| bounds = bounds.union(Bounds::around(center, Vec3::splat(radius))));
            bounds
        }
    };
    if matches!(object.shape, Shape::Plane { .. }) {
        return Bounds::around(Vec3::ZERO, Vec3::splat(1e18));
    }
    let local = object.shape.address().map_or_else(own, |address| *known.entry(address).or_insert_with(own));
    let all = object.poses().map(|pose| local.transformed(&pose)).fold(Bounds::EMPTY, Bounds::union);
    // Faces that touch must count as overlapping.
    let margin = Vec3A::splat(1e-4 * all.min.distance(all.max));
    if local.min.x <= local.max.x { Bounds { min: all.min - margin, max: all.max + margin }.padded() } else { local }
}

impl<'a> Survey<'a> {
    pub fn new(objects: &'a [&'a Object], lights: &[Light]) -> Self {
        if objects.iter().all(|object| object.material.solid_body().is_none()) {
            return Self { objects, roles: Vec::new(), bounds: Vec::new() };
        }
        let role = |((index, object), closure): ((u32, &&Object), Option<Closure>)| {
            let body = object.material.solid_body()?;
            let has_fields = body.medium.as_ref().is_some_and(|medium| medium.fields().next().is_some());
            Some(Role {
                closure: closure?,
                is_nested: matches!(object.shape, Shape::Particles(_) | Shape::Rods(_)) && !body.is_relative,
                is_lit: false,
                is_inward_sphere: matches!(object.shape, Shape::Sphere { radius, .. } if radius < 0.0),
                host: None,
                place: (has_fields || !object.material.parts().is_empty()).then_some(index),
            })
        };
        let roles: Vec<Option<Role>> = (0..).zip(objects).zip(closure::of(objects)).map(role).collect();
        let is_filled = |object: &&Object| {
            matches!(object.material.bsdf, Bsdf::Subsurface(_))
                || object.material.solid_body().is_some_and(|body| body.medium.is_some())
        };
        let (minds_lights, mut known) = (objects.iter().any(is_filled), FxHashMap::default());
        let measure = |(object, role): (&&Object, &Option<Role>)| {
            let matters = role.is_some() || (minds_lights && emits(&object.material));
            if matters { world_bounds(object, &mut known) } else { Bounds::EMPTY }
        };
        let bounds = objects.iter().zip(&roles).map(measure).collect();
        let mut survey = Self { objects, roles, bounds };
        let points = lights.iter().filter(|_| minds_lights).filter_map(|light| match *light {
            Light::Point { position, .. } => Some(Bounds::around(position, Vec3::ZERO)),
            _ => None,
        });
        survey.bounds.extend(points);
        survey.compare_all();
        survey
    }

    pub fn role(&self, index: usize) -> Option<Role> {
        self.roles.get(index).copied().flatten()
    }

    /// Sweeps along the axis on which the boxes are most spread.
    fn compare_all(&mut self) {
        let mut order: Vec<usize> =
            (0..self.bounds.len()).filter(|&at| self.bounds[at].min.x <= self.bounds[at].max.x).collect();
        let centers: Vec<Vec3> =
            order.iter().map(|&at| self.bounds[at].min.midpoint(self.bounds[at].max).into()).collect();
        let spread = Bounds::of_points(&centers);
        let (axis, mut budget) = ((spread.max - spread.min).max_position(), MAX_COMPARISONS * order.len());
        order.sort_by(|&one, &other| self.bounds[one].min[axis].total_cmp(&self.bounds[other].min[axis]));
        for (place, &one) in order.iter().enumerate() {
            for &other in &order[place + 1..] {
                if self.bounds[other].min[axis] > self.bounds[one].max[axis] {
                    break;
                } else if budget == 0 {
                    return self
                        .roles
                        .iter_mut()
                        .flatten()
                        .for_each(|role| (role.is_nested, role.is_lit) = (true, true));
                }
                budget -= 1;
                if self.bounds[one].overlaps(self.bounds[other]) {
                    self.compare(one, other);
                    self.compare(other, one);
                }
            }
        }
    }

    /// Notes what `other`, whose box overlaps that of `own`, means to `own`.
    fn compare(&mut self, own: usize, other: usize) {
        let Some(mut role) = self.role(own) else { return };
        let neighbour = self.objects.get(other);
        if let Some(((center, radius), (other_center, other_radius))) =
            ball(self.objects[own]).zip(neighbour.and_then(|other| ball(other)))
            && center.distance(other_center) > radius + other_radius
        {
            return;
        }
        role.is_lit |=
            neighbour.is_none_or(|other| emits(&other.material) || matches!(other.material.bsdf, Bsdf::Boundary(_)));
        if let Some(Role { closure, .. }) = self.role(other) {
            let (inner, outer) = (self.bounds[own], self.bounds[other]);
            let holds = (outer.min.cmplt(inner.min) & inner.max.cmplt(outer.max)).all() && closure == Closure::Closed;
            // A hollow is of the body that is like it, though a liquid may reach into the wall between them.
            let makeup = |at: usize| self.objects[at].material.body().map(|body| (body.ior.value, body.priority));
            let rank =
                |at: usize| (role.closure == Closure::Hollow && makeup(at) != makeup(own), self.bounds[at].area());
            if holds && role.host.is_none_or(|host| rank(other) < rank(host as usize)) {
                role.host = Some(other as u32);
            }
            role.is_nested |= !is_shell(self.objects[own], self.objects[other]);
        }
        self.roles[own] = Some(role);
    }

    /// Tells `bodies` where those lie that are `tracked`, and how many of them a path can be in.
    pub fn finish(&self, bodies: &mut Bodies, is_tracked: impl Fn(usize) -> bool) {
        let mut layers = 0;
        for (index, role) in self.roles.iter().enumerate().filter(|&(index, _)| is_tracked(index)) {
            let (Some(Role { closure, is_nested, .. }), object) = (*role, self.objects[index]) else { continue };
            match (closure, &object.shape) {
                (Closure::Closed | Closure::Piece, _) => bodies.extents.push(self.bounds[index]),
                (_, &Shape::Plane { point, normal }) => {
                    let normal = object.transform.matrix3.inverse().transpose() * normal.normalize();
                    bodies.planes.push([object.transform.transform_point3(point), normal.normalize()]);
                }
                _ => {}
            }
            if let Shape::Box { min, max } = object.shape {
                bodies.boxes.push(Bounds::of_points(&[min, max]).transformed(&object.transform));
            }
            // The parts of one mesh may overlap each other.
            let has_medium = object.material.solid_body().is_none_or(|body| body.medium.is_some());
            let is_simple = object.shape.address().is_none() && closure == Closure::Closed;
            layers += if is_simple {
                usize::from(is_nested)
            } else {
                Body::MAX_NESTING * usize::from(is_nested || has_medium)
            };
        }
        bodies.nesting = bodies.nesting.max(layers.min(Body::MAX_NESTING));
    }
}
