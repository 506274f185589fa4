//! Motion blur.

use glam::{DAffine3, DVec3, Vec3};
use tsuya_scene::{CameraMotion, Movement};

use crate::shape::affine;
use crate::{Camera, Error, ObjectId, Scene};

/// A pose that changes while the shutter is open. Each pair of values is for its opening and its closing, and each
/// number moves evenly between them. It scales, then turns, then moves.
///
/// ```
/// use tsuya::{Camera, Material, Motion, Scene, Shape};
///
/// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
/// let blade = scene.insert(Shape::cuboid([0.0, -0.1, -0.1], [1.0, 0.1, 0.1]), Material::diffuse(0.5));
/// scene.set_motion(blade, &Motion::default().with_rotation([0.0; 3], [0.0, 0.0, 90.0]))?;
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Motion(Movement);

impl Default for Motion {
    fn default() -> Self {
        Self(Movement::Numbers { scale: [DVec3::ONE; 2], rotate: [DVec3::ZERO; 2], translate: [DVec3::ZERO; 2] })
    }
}

impl Motion {
    /// From one pose to another, each as the first three rows of a 4x4 matrix. It turns the short way. A `with_` method
    /// starts afresh from that of [`Motion::default`].
    pub fn between(opening: [[f32; 4]; 3], closing: [[f32; 4]; 3]) -> Self {
        Self(Movement::Matrices([opening, closing].map(|rows| affine(rows).as_daffine3())))
    }

    fn with_key(mut self, key: usize, values: [[f32; 3]; 2]) -> Self {
        let Movement::Numbers { scale, rotate, translate } = &mut self.0 else {
            return Self::default().with_key(key, values);
        };
        *[scale, rotate, translate][key] = values.map(|value| Vec3::from(value).as_dvec3());
        self
    }

    /// Sets the factors along x, y and z.
    pub fn with_scale(self, opening: [f32; 3], closing: [f32; 3]) -> Self {
        self.with_key(0, [opening, closing])
    }

    /// Sets the degrees about x, y and z, in that order. A change of 720 goes around twice.
    pub fn with_rotation(self, opening: [f32; 3], closing: [f32; 3]) -> Self {
        self.with_key(1, [opening, closing])
    }

    /// Sets the offset.
    pub fn with_translation(self, opening: [f32; 3], closing: [f32; 3]) -> Self {
        self.with_key(2, [opening, closing])
    }
}

impl Scene {
    /// Gives an object the motion's first [pose](Scene::set_pose), and blurs it along the rest, in place of any blur that
    /// it had. A later pose takes the blur along with it. [`Motion::default`] puts it back at rest.
    pub fn set_motion(&mut self, object: ObjectId, Motion(movement): &Motion) -> Result<(), Error> {
        let (parts, opening) = (self.parts(object)?, movement.at(0.0));
        let checked =
            tsuya_scene::object::check_transform("motion", &opening.as_affine3a()).and_then(|()| movement.validate());
        checked.map_err(|fault| Error::invalid(fault.within(format!("object {}", object.0))))?;
        self.set_pose(object, tsuya_compile::motion::key(opening.as_affine3a()).map(Into::into))?;
        let back = opening.inverse() * DAffine3::from_translation(self.inner.anchor);
        for part in &mut self.edit().objects[parts] {
            // The meshes of an animation that take turns keep their times.
            part.motion.take_if(|own| own.window == [0.0, 1.0]);
            part.motion = part.carried(movement.steps(), |time| movement.at(time) * back);
        }
        Ok(())
    }
}

impl Camera {
    /// Makes its eye, the point that it looks at, its `up` and its field of view move evenly to those of `closing` while
    /// the shutter is open.
    pub fn with_motion(mut self, closing: &Self) -> Self {
        let (own, last) = (&self.0, closing.0.anchored_at(self.0.anchor));
        self.0.motion = CameraMotion {
            from: last.from - own.from,
            at: last.at - own.at,
            up: last.up - own.up,
            fov: last.fov - own.fov,
        };
        self
    }
}
