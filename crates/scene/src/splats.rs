//! Gaussian splats, after Kerbl et al., "3D Gaussian Splatting for Real-Time Radiance Field Rendering" (2023).

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, Vec3};

use crate::check::{self, Checked};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Gaussian {
    pub center: Vec3,
    /// At its centre.
    pub opacity: f32,
    /// The standard deviation along each of its own axes.
    pub scale: Vec3,
    /// A unit quaternion: x, y, z and w.
    pub rotation: [f32; 4],
    /// The mean over all directions, in sRGB. It may be out of range.
    pub color: Vec3,
}

/// Many Gaussians that count as one object. They show their own colours, whatever its material and the light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Splats {
    pub gaussians: Vec<Gaussian>,
    /// For each Gaussian, the coefficients of its spherical harmonics from degree 1 on: 0, 3, 8 or 15 of them.
    pub harmonics: Vec<Vec3>,
}

impl Gaussian {
    /// Takes the unit sphere to where it is one standard deviation from its centre.
    pub fn axes(&self) -> Mat3 {
        Mat3::from_quat(Quat::from_array(self.rotation)) * Mat3::from_diagonal(self.scale)
    }

    /// Of a ball that stands in for it. `None` if it is too faint to count.
    pub fn radius(&self) -> Option<f32> {
        let middle = self.scale.element_sum() - self.scale.min_element() - self.scale.max_element();
        (self.opacity > 0.1).then_some(2.0 * middle.max(0.0))
    }

    pub fn is_usable(&self) -> bool {
        let is_bounded = |vector: Vec3, limit: f32| vector.abs().cmple(Vec3::splat(limit)).all();
        is_bounded(self.center, check::MAX_MAGNITUDE)
            && is_bounded(self.scale, 1e8)
            && is_bounded(self.color, 1e6)
            && (0.0..=1.0).contains(&self.opacity)
            && Quat::from_array(self.rotation).is_normalized()
    }
}

impl Splats {
    /// How many harmonics each Gaussian has.
    pub fn width(&self) -> usize {
        self.harmonics.len() / self.gaussians.len().max(1)
    }

    pub fn retain(&mut self, keeps: impl Fn(&Gaussian) -> bool) {
        if !self.gaussians.iter().all(&keeps) {
            let width = self.width();
            let mut kept = self.gaussians.iter().flat_map(|own| std::iter::repeat_n(keeps(own), width));
            self.harmonics.retain(|_| kept.next().unwrap_or(false));
            self.gaussians.retain(keeps);
        }
    }

    /// In sRGB, to an eye that looks along a unit `direction`.
    #[inline]
    pub fn color(&self, index: usize, direction: Vec3) -> Vec3 {
        let (Vec3 { x, y, z }, width) = (direction, self.width());
        let (xx, yy, zz) = (x * x, y * y, z * z);
        let basis = [
            -0.488_602_5 * y,
            0.488_602_5 * z,
            -0.488_602_5 * x,
            1.092_548_4 * x * y,
            -1.092_548_4 * y * z,
            0.315_391_57 * (2.0 * zz - xx - yy),
            -1.092_548_4 * x * z,
            0.546_274_2 * (xx - yy),
            -0.590_043_6 * y * (3.0 * xx - yy),
            2.890_611_4 * x * y * z,
            -0.457_045_8 * y * (4.0 * zz - xx - yy),
            0.373_176_33 * z * (2.0 * zz - 3.0 * xx - 3.0 * yy),
            -0.457_045_8 * x * (4.0 * zz - xx - yy),
            1.445_305_7 * z * (xx - yy),
            -0.590_043_6 * x * (xx - 3.0 * yy),
        ];
        let terms = self.harmonics[index * width..][..width].iter().zip(basis).map(|(&own, weight)| own * weight);
        (self.gaussians[index].color + terms.sum::<Vec3>()).max(Vec3::ZERO)
    }

    pub(crate) fn validate(&self) -> Checked {
        let is_whole = self.harmonics.len() == self.width() * self.gaussians.len();
        let is_usable = self.gaussians.iter().all(Gaussian::is_usable)
            && self.harmonics.iter().all(|own| own.abs().cmple(Vec3::splat(1e6)).all());
        check::require(is_whole && is_usable, "splats", "have numbers that are out of range", "export them again")
    }
}
