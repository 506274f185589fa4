//! Tells the bulk of some points from the few that lie far from it.

use glam::Vec3;

/// Strays are left out of a size only if that makes it this many times smaller.
pub const GAIN: f32 = 3.0;
/// So many points are a sample large enough to find a [`Core`].
pub const SAMPLES: usize = 4096;
const TRIMMED: f32 = 0.05;

/// The box that leaves out a twentieth of the points at each end of each axis.
pub struct Core([Vec3; 2]);

impl Core {
    /// `None` if it has no size.
    pub fn of(mut points: Vec<Vec3>) -> Option<Self> {
        let (trimmed, last) = ((points.len() as f32 * TRIMMED) as usize, points.len().checked_sub(1)?);
        let mut quantile = |rank: usize| {
            let along = |axis: usize| points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
            Vec3::from([0, 1, 2].map(along))
        };
        Some(Self([quantile(trimmed), quantile(last - trimmed)])).filter(|core| core.size() > 0.0)
    }

    pub fn size(&self) -> f32 {
        self.0[0].distance(self.0[1])
    }

    /// A stray is further from the box than that is large.
    pub fn is_stray(&self, point: Vec3) -> bool {
        point.max(self.0[0]).min(self.0[1]).distance(point) > self.size()
    }
}
