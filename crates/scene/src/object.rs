//! A shape with its material and its place.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, Vec3};

use crate::check::{self, Checked};
use crate::{Material, Motion, Shape};

/// Objects that share a mesh or particles are instances of it, and cost no copy.
#[derive(Clone, Debug)]
pub struct Object {
    pub shape: Shape,
    pub material: Arc<Material>,
    pub transform: Affine3A,
    /// What the `id` pass shows.
    pub id: u32,
    pub motion: Option<Arc<Motion>>,
}

impl Object {
    pub fn new(shape: Shape, material: Arc<Material>, transform: Affine3A, id: u32) -> Self {
        Self { shape, material, transform, id, motion: None }
    }

    /// Its transforms at even steps of time, or its one transform if it holds still.
    pub fn poses(&self) -> impl Iterator<Item = Affine3A> {
        let keys = self.motion.as_ref().map_or(&[][..], |motion| &motion.keys);
        keys.is_empty().then_some(self.transform).into_iter().chain(keys.iter().map(|key| self.transform * *key))
    }

    /// Its motion once it is also moved by a `carrier` that changes over time in so many `steps`.
    pub fn carried(&self, steps: usize, carrier: impl Fn(f64) -> DAffine3) -> Option<Arc<Motion>> {
        let (rest, own) = (self.transform.as_daffine3(), self.motion.as_deref());
        let steps = own.map_or(steps, |own| (own.keys.len() - 1).max(steps).max(16));
        let whole =
            Motion::sampled(steps, |time| carrier(time) * rest * own.map_or(DAffine3::IDENTITY, |own| own.at(time)));
        let Some((whole, own)) = whole.as_ref().zip(own) else { return whole.or(self.motion.clone()) };
        Some(Arc::new(Motion { keys: whole.keys.clone(), window: own.window }))
    }
}

/// Scales, then turns about x, y and z in that order by `degrees`, then moves.
pub fn placement(scale: Vec3, degrees: Vec3, translation: Vec3) -> Affine3A {
    let [x, y, z] = degrees.as_dvec3().to_array().map(f64::to_radians);
    let rotation = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
    let wide = DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation.as_dvec3());
    Affine3A::from_cols_array(&wide.to_cols_array().map(|entry| entry as f32))
}

/// `key` is what to blame for a transform that flattens space.
pub fn check_transform(key: &'static str, transform: &Affine3A) -> Checked {
    transform.to_cols_array().into_iter().try_for_each(|entry| check::number(key, entry))?;
    let linear = transform.as_daffine3().matrix3;
    let lengths = [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.length());
    let solid = lengths.iter().all(|&length| length >= f64::from(check::MIN_LENGTH))
        && linear.determinant().abs() > 1e-9 * lengths.iter().product::<f64>();
    check::require(solid, key, "flattens the object", "give every axis a size other than 0")
}

/// `extent` is the largest coordinate on each axis before `transform`.
pub fn check_reach(transform: &Affine3A, extent: Vec3) -> Checked {
    let linear = transform.matrix3;
    let reach = linear.x_axis.abs() * extent.x + linear.y_axis.abs() * extent.y + linear.z_axis.abs() * extent.z;
    let within =
        *transform == Affine3A::IDENTITY || (reach + transform.translation.abs()).max_element() <= check::MAX_MAGNITUDE;
    check::require(within, "scale", "makes the object too large", "keep coordinates between -1e12 and 1e12")
}
