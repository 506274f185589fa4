//! `Camera`.

use glam::{DAffine3, Vec2, Vec3};
use tsuya_scene::{Camera, CameraMotion, Projection, Scene};

use super::context::Context;
use super::motion::Animated;
use super::parameters::Parameters;
use crate::Error;

/// In degrees. Our camera's axes move in straight lines, which up to here stay within a quarter of a degree of a turn.
const EVEN_TURN: f32 = 30.0;

/// The whole image's size, and the corners of the part that is rendered, in pixels.
pub struct Frame {
    pub size: Vec2,
    pub corners: [Vec2; 2],
}

pub struct Rig<'a, 'b> {
    pub context: &'a Context<'b>,
    pub scene: &'a Scene,
    pub given: &'a Parameters<'b>,
    pub frame: Frame,
}

/// Where a camera is at one time, with its unit axes and their lengths in the file.
struct Pose {
    from: Vec3,
    axes: [Vec3; 3],
    scale: Vec3,
}

impl Rig<'_, '_> {
    /// `placement` leads from the camera to the world.
    pub fn camera(&self, placement: &Animated) -> Result<Camera, Error> {
        let [opening, closing] = [0.0, 1.0].map(|time| self.pose(self.context.times.at(placement, time)));
        let (opening, closing) = (opening?, closing?);
        // The target is where a user would orbit, and far enough for rounding not to turn the camera.
        let middle =
            self.scene.bounds().map_or(0.0, |[min, max]| (min.midpoint(max) - opening.from).dot(opening.axes[2]));
        let reach = middle.max(opening.from.length()).max(1e-3);
        let (camera, last) = (self.posed(&opening, reach)?, self.posed(&closing, reach)?);
        let motion = CameraMotion {
            from: last.from - camera.from,
            at: last.at - camera.at,
            up: last.up - camera.up,
            fov: last.fov - camera.fov,
        };
        let camera = Camera { motion, ..camera };
        let turns_far =
            opening.axes.iter().zip(closing.axes).any(|(one, other)| one.dot(other) < EVEN_TURN.to_radians().cos());
        if turns_far || (camera.moves() && self.context.times.has_pauses()) {
            self.context.reading.warn("its camera goes straight from where the shutter opens to where it closes");
        }
        self.given.check(camera.validate()).map(|()| camera)
    }

    fn pose(&self, placement: DAffine3) -> Result<Pose, Error> {
        if !placement.is_finite() {
            return Err(self.given.statement.error("the transform before it flattens space", "give every axis a size"));
        }
        let axes = [0, 1, 2].map(|axis| placement.matrix3.col(axis).as_vec3());
        let ([x, y, z], scale) = (axes.map(Vec3::normalize), Vec3::from(axes.map(Vec3::length)));
        if x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) > 1e-2 {
            self.context.reading.warn("the shear of its camera is left out");
        }
        Ok(Pose { from: (placement.translation - self.scene.anchor).as_vec3(), axes: [x, y, z], scale })
    }

    fn posed(&self, pose: &Pose, reach: f32) -> Result<Camera, Error> {
        let camera = match self.given.kind() {
            "perspective" | "orthographic" => self.flat(pose, reach)?,
            "spherical" | "environment" => self.panorama(pose, reach)?,
            "realistic" => {
                self.context.reading.warn("a perspective camera stands in for the `realistic` one");
                self.flat(pose, reach)?
            }
            _ => return Err(self.given.unknown_kind(&["perspective", "orthographic", "spherical"])),
        };
        Ok(Camera { anchor: self.scene.anchor, ..camera })
    }

    /// Longitude starts at +x and goes by way of +z, so -x is in the middle.
    fn panorama(&self, &Pose { from, axes: [x, y, z], .. }: &Pose, reach: f32) -> Result<Camera, Error> {
        if self.given.kind() == "spherical"
            && self.given.choice("mapping", &["equalarea", "equirectangular"])? == "equalarea"
        {
            self.context.reading.warn("an equirectangular picture stands in for the `equalarea` one");
        }
        if self.frame.corners != [Vec2::ZERO, self.frame.size] {
            self.context.reading.warn("a panorama is not cropped: all of it fills the crop's pixels");
        }
        let (projection, mirrored) = (Projection::Equirectangular, x.dot(y.cross(z)) < 0.0);
        Ok(Camera { up: y, projection, mirrored, ..Camera::look_at(from, from - x * reach) })
    }

    fn flat(&self, &Pose { from, axes: [x, y, z], scale }: &Pose, reach: f32) -> Result<Camera, Error> {
        let (given, frame) = (self.given, &self.frame);
        // The screen runs from -1 to 1 along the image's shorter side, with y up.
        let aspect = given.number("frameaspectratio", frame.size.x / frame.size.y)?;
        let (across, down) = (aspect.max(1.0), aspect.recip().max(1.0));
        let [left, right, bottom, top] = given.array("screenwindow")?.unwrap_or([-across, across, -down, down]);
        let pixel = Vec2::new(right - left, top - bottom) / frame.size;
        let ([first, last], axis) = (frame.corners, Vec2::new(-left, top) / pixel);
        let (aperture, span) = (2.0 * given.number("lensradius", 0.0)?, pixel.y.abs() * (last - first).y * scale.y);
        let mut camera = Camera {
            up: y * pixel.y.signum(),
            aperture: aperture * scale.y,
            focus: Some(given.limit("focaldistance")?.unwrap_or(1e6) * scale.z).filter(|_| aperture > 0.0),
            shift: (axis - first.midpoint(last)) / (last - first).y,
            pixel_aspect: (pixel.x * scale.x / (pixel.y * scale.y)).abs(),
            mirrored: x.dot(z.cross(y)) * pixel.x * pixel.y < 0.0,
            ..Camera::look_at(from, from + z * reach)
        };
        if given.kind() == "orthographic" {
            (camera.projection, camera.height) = (Projection::Orthographic, Some(span));
        } else {
            let fov = given.number("fov", 2.0 * given.number("halffov", 45.0)?)?;
            given.check(Camera { fov, ..Camera::look_at(Vec3::ZERO, Vec3::Z) }.validate())?;
            camera.fov = 2.0 * ((fov / 2.0).to_radians().tan() * span / (2.0 * scale.z)).atan().to_degrees();
        }
        Ok(camera)
    }
}
