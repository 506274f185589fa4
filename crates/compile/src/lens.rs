//! Lenses that bend straight lines, from a direction to the image. The kernel goes the other way.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};
use tsuya_scene::{Camera, Projection};

/// The widest slope that a distorted perspective lens sees, which is 89.4° from its axis.
const MAX_SLOPE: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub enum Lens {
    /// Perspective or orthographic.
    Straight,
    /// It distorts a ray's slope.
    Distorted(Distortion),
    /// It distorts a ray's angle from the axis.
    Fisheye(Distortion),
    Equirectangular,
}

/// The union of OpenCV's two models: Brown and Conrady's with a divisor, and Kannala and Brandt's.
#[derive(Clone, Copy, Debug)]
pub struct Distortion {
    /// The factors of r², r⁴ and so on, above and below the line.
    pub radial: [f32; 4],
    pub divisor: [f32; 3],
    pub tangential: [f32; 2],
    /// The undistorted radius at which the lens's field ends. Beyond it the polynomial folds back over the image.
    pub limit: f32,
}

impl Lens {
    /// How many numbers [`Lens::to_array`] gives.
    pub(crate) const NUMBERS: usize = 9;

    /// `camera` must be valid.
    pub(crate) fn new(camera: &Camera) -> Self {
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|at| camera.distortion.get(at).copied().unwrap_or(0.0));
        Self::from_array(match camera.projection {
            Projection::Fisheye => [2.0, a, b, c, d, 0.0, 0.0, 0.0, 0.0],
            Projection::Equirectangular => [3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            _ => [f32::from(camera.bends_lines()), a, b, c, d, e, f, g, h],
        })
    }

    /// Its kind, and its coefficients in OpenCV's order. Checkpoints hold these.
    pub(crate) fn to_array(self) -> [f32; Self::NUMBERS] {
        match self {
            Self::Straight => [0.0; Self::NUMBERS],
            Self::Distorted(Distortion { radial: [k1, k2, k3, _], divisor: [k4, k5, k6], tangential, .. }) => {
                [1.0, k1, k2, tangential[0], tangential[1], k3, k4, k5, k6]
            }
            Self::Fisheye(Distortion { radial: [k1, k2, k3, k4], .. }) => [2.0, k1, k2, k3, k4, 0.0, 0.0, 0.0, 0.0],
            Self::Equirectangular => [3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        }
    }

    pub(crate) fn from_array([kind, a, b, c, d, e, f, g, h]: [f32; Self::NUMBERS]) -> Self {
        match kind as u32 {
            1 => Self::Distorted(Distortion::new([a, b, e, 0.0], [f, g, h], [c, d], MAX_SLOPE)),
            2 => Self::Fisheye(Distortion::new([a, b, c, d], [0.0; 3], [0.0; 2], PI)),
            3 => Self::Equirectangular,
            _ => Self::Straight,
        }
    }

    pub fn is_straight(&self) -> bool {
        matches!(self, Self::Straight)
    }

    /// Whether it may look sideways or back, so that `near` and `far` are distances and not depths.
    pub fn is_panoramic(&self) -> bool {
        matches!(self, Self::Fisheye(_) | Self::Equirectangular)
    }

    /// Whether some pixels may lie outside its field.
    pub fn has_rim(&self) -> bool {
        matches!(self, Self::Distorted(_) | Self::Fisheye(_))
    }

    /// From a direction in the camera's frame to the image, in focal lengths from the principal point.
    pub(crate) fn project(&self, direction: DVec3) -> Option<DVec2> {
        let (across, slope) = (direction.truncate(), (direction.z > 0.0).then(|| direction.truncate() / direction.z));
        match self {
            Self::Straight => slope,
            Self::Distorted(distortion) => distortion.apply(slope?),
            Self::Fisheye(distortion) => {
                distortion.apply(across.normalize_or(DVec2::X) * across.length().atan2(direction.z))
            }
            Self::Equirectangular => {
                Some(DVec2::new(direction.x.atan2(direction.z), direction.y.atan2(direction.x.hypot(direction.z))))
            }
        }
    }
}

/// 1 + c₁s + c₂s² + …, and its derivative.
fn series(factors: &[f32], square: f64) -> (f64, f64) {
    let terms = factors.iter().rev().map(|&factor| f64::from(factor)).chain([1.0]);
    terms.fold((0.0, 0.0), |(sum, slope), factor| (sum * square + factor, slope * square + sum))
}

impl Distortion {
    fn new(radial: [f32; 4], divisor: [f32; 3], tangential: [f32; 2], widest: f64) -> Self {
        const STEPS: u32 = 4096;
        let unlimited = Self { radial, divisor, tangential, limit: widest as f32 };
        let grows = |radius: f64| {
            let (scale, slope) = unlimited.scale(radius * radius);
            series(&divisor, radius * radius).0 > 0.0 && scale + 2.0 * radius * radius * slope > 0.0
        };
        let radius = |step: u32| widest * (f64::from(step) / f64::from(STEPS)).powi(2);
        let Some(end) = (1..=STEPS).find(|&step| !grows(radius(step))) else { return unlimited };
        let (within, _) = (0..24).fold((radius(end - 1), radius(end)), |(within, beyond), _| {
            let middle = within.midpoint(beyond);
            if grows(middle) { (middle, beyond) } else { (within, middle) }
        });
        Self { limit: within as f32, ..unlimited }
    }

    /// The radial factor at the square of a radius, and its derivative by that square.
    fn scale(&self, square: f64) -> (f64, f64) {
        let ((above, above_slope), (below, below_slope)) =
            (series(&self.radial, square), series(&self.divisor, square));
        (above / below, (above_slope - above / below * below_slope) / below)
    }

    /// `None` outside the field, which tangential terms may fold a little before its limit.
    fn apply(&self, point: DVec2) -> Option<DVec2> {
        let (square, [p1, p2]) = (point.length_squared(), self.tangential.map(f64::from));
        let ((scale, slope), lean) = (self.scale(square), DVec2::new(p2, p1));
        let scale = scale + 2.0 * lean.dot(point);
        let diagonal = scale + (2.0 * slope * point + 4.0 * lean) * point;
        let mixed = 2.0 * (slope * point.x * point.y + p1 * point.x + p2 * point.y);
        (square < f64::from(self.limit).powi(2) && diagonal.element_product() > mixed * mixed)
            .then(|| point * scale + lean * square)
    }
}
