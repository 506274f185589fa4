//! From a pose and a lens in pixels to a [`Camera`].

use glam::{DMat3, DVec2, DVec3};
use tsuya_scene::{Camera, Projection};

pub struct Pose {
    pub eye: DVec3,
    /// As columns: the directions right, up and back.
    axes: DMat3,
}

impl Pose {
    /// A matrix may scale its axes.
    pub(super) fn new(eye: DVec3, axes: DMat3) -> Result<Self, String> {
        let axes = DMat3::from_cols_array_2d(&[0, 1, 2].map(|axis| axes.col(axis).normalize_or_zero().to_array()));
        let is_rigid = (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-2);
        if is_rigid { Ok(Self { eye, axes }) } else { Err("the camera's axes are not at right angles".to_owned()) }
    }

    /// From the world to a frame with y down and z forward.
    pub fn from_opencv(rotation: DMat3, shift: DVec3) -> Result<Self, String> {
        let back = rotation.transpose();
        let pose = Self::new(DVec3::ZERO, back * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)))?;
        // A rotation that was rounded is not quite undone by its transpose, which shows far from the origin.
        Ok(Self { eye: rotation.inverse() * -shift + 0.0, ..pose })
    }

    pub(super) fn turned(&self, turn: DMat3) -> Self {
        Self { eye: turn * self.eye, axes: turn * self.axes }
    }
}

/// In pixels whose centres are at halves.
#[derive(Clone)]
pub struct Intrinsics {
    pub projection: Projection,
    pub size: DVec2,
    pub focal: DVec2,
    pub center: DVec2,
    /// As a [`Camera`] has it.
    pub distortion: Vec<f64>,
}

impl Intrinsics {
    /// It is yet to be validated.
    pub fn camera(&self, Pose { eye, axes }: &Pose, anchor: DVec3) -> Result<Camera, String> {
        let (&Self { projection, size, focal, center, .. }, eye) = (self, *eye - anchor);
        let placed = Camera {
            anchor,
            projection,
            up: axes.y_axis.as_vec3(),
            mirrored: axes.determinant() < 0.0,
            // The target is far enough for rounding not to turn the camera.
            ..Camera::look_at(eye.as_vec3(), (eye - axes.z_axis * 4.0 * eye.length().max(1.0)).as_vec3())
        };
        if projection == Projection::Equirectangular {
            return Ok(placed);
        } else if !focal.cmpgt(DVec2::ZERO).all() {
            return Err("a focal length is not above 0".to_owned());
        }
        let span = size.y / focal.y;
        let (fov, height) = match projection {
            Projection::Orthographic => (placed.fov, Some(span as f32)),
            Projection::Fisheye => (span.to_degrees() as f32, None),
            _ => ((2.0 * (0.5 * span).atan()).to_degrees() as f32, None),
        };
        Ok(Camera {
            fov,
            height,
            distortion: self.distortion.iter().map(|&term| term as f32).collect(),
            shift: ((center - 0.5 * size) / size.y).as_vec2(),
            pixel_aspect: (focal.y / focal.x) as f32,
            ..placed
        })
    }
}
