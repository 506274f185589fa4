//! Cameras in OpenCV's terms.

use glam::{DMat3, DVec2, DVec3};
use tsuya_compile::View;
use tsuya_formats::cameras::{Intrinsics, Pose};

use crate::{Camera, Error, ErrorKind, Projection, Settings};

/// By rows.
type Matrix = [[f64; 3]; 3];

impl Camera {
    /// A camera as OpenCV calibrates it, for an image of `size`. Matrices are given by rows.
    ///
    /// A point p of the scene is `r` p + `t` in the camera's frame, which has x right, y down and z forward. In `k`,
    /// the centre of the first pixel is (0, 0). `distortion` is empty, or as [`Camera::with_distortion`] takes it.
    ///
    /// ```
    /// use tsuya::Camera;
    ///
    /// let k = [[500.0, 0.0, 319.5], [0.0, 500.0, 239.5], [0.0, 0.0, 1.0]];
    /// let r = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]];
    /// let camera = Camera::from_opencv(k, r, [0.0, 0.0, 4.0], [640, 480], &[-0.2, 0.05, 0.0, 0.0])?;
    /// assert_eq!(camera.position(), [0.0, 0.0, 4.0]);
    /// assert_eq!(camera.pixel_of([0.0; 3], [640, 480]), Some([319.5, 239.5]));
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn from_opencv(k: Matrix, r: Matrix, t: [f64; 3], size: [u32; 2], distortion: &[f64]) -> Result<Self, Error> {
        Self::calibrated(Projection::Perspective, k, (r, t), size, distortion)
    }

    /// The same for `cv::fisheye`, whose `distortion` is k1 to k4.
    pub fn from_opencv_fisheye(
        k: Matrix,
        r: Matrix,
        t: [f64; 3],
        size: [u32; 2],
        distortion: &[f64],
    ) -> Result<Self, Error> {
        Self::calibrated(Projection::Fisheye, k, (r, t), size, distortion)
    }

    fn calibrated(
        projection: Projection,
        k: Matrix,
        (r, t): (Matrix, [f64; 3]),
        [width, height]: [u32; 2],
        distortion: &[f64],
    ) -> Result<Self, Error> {
        Settings::default().with_size(width, height).validate()?;
        let unusable = |problem: &str| Error::new(ErrorKind::Invalid, format!("in the camera, {problem}"));
        let [[across, 0.0, x], [0.0, down, y], [0.0, 0.0, 1.0]] = k else {
            return Err(unusable("`K` is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]: give it by rows, with no skew"));
        };
        let intrinsics = Intrinsics {
            projection,
            size: DVec2::new(width.into(), height.into()),
            focal: DVec2::new(across, down),
            center: DVec2::new(x, y) + 0.5,
            distortion: distortion.to_vec(),
        };
        if !DVec3::from(t).is_finite() {
            return Err(unusable("`t` is not three finite numbers"));
        }
        let pose = Pose::from_opencv(DMat3::from_cols_array_2d(&r).transpose(), t.into())
            .map_err(|_| unusable("`R` is not a rotation"))?;
        let camera = Self(intrinsics.camera(&pose, DVec3::ZERO).map_err(|problem| unusable(&problem))?);
        // The eye keeps double precision, for a scene in map coordinates.
        let at = camera.0.at - camera.0.from;
        let camera = Self(tsuya_scene::Camera { anchor: pose.eye, from: glam::Vec3::ZERO, at, ..camera.0 });
        camera.validate().map(|()| camera)
    }

    /// OpenCV's K by rows, for an image of `size`. The focal lengths of an orthographic camera are pixels per unit, and
    /// those of a fisheye or equirectangular one pixels per radian.
    pub fn intrinsics(&self, [width, height]: [u32; 2]) -> Matrix {
        let (focal, center) = (self.0.pixel_size_in(width, height).recip(), self.0.principal(width, height) - 0.5);
        [[focal.x, 0.0, center.x], [0.0, focal.y, center.y], [0.0, 0.0, 1.0]]
    }

    /// OpenCV's R by rows, and t: from the scene's coordinates to the camera's frame.
    pub fn extrinsics(&self) -> (Matrix, [f64; 3]) {
        let (axes, [eye, _]) = (self.0.axes(), self.0.points());
        (axes.map(|axis| (axis + 0.0).into()), axes.map(|axis| -axis.dot(eye) + 0.0))
    }

    /// Where a point of the scene is in an image of `size`, as `cv::projectPoints` has it: the centre of the first pixel
    /// is (0, 0). That may be outside the image. It is `None` behind a perspective or orthographic camera, outside the
    /// lens's field, and for a camera that is not valid.
    pub fn pixel_of(&self, point: [f64; 3], [width, height]: [u32; 2]) -> Option<[f32; 2]> {
        self.0.validate().ok()?;
        let view = View { eye: glam::Vec3::ZERO, ..View::new(&self.0, width, height) };
        Some((view.pixel_of((DVec3::from(point) - self.0.points()[0]).as_vec3())? - 0.5).into())
    }
}
