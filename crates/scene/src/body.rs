//! What lies behind a surface that light can enter.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::check::{self, Checked};
use crate::material::{number, share};
use crate::{Color, Input, Medium};

#[derive(Clone, Debug)]
pub struct Body {
    pub ior: Input,
    /// A sheet with air on both sides, which doesn't bend light.
    pub thin: bool,
    /// What white light turns into over `attenuation_distance`.
    pub attenuation_color: Color,
    pub attenuation_distance: f32,
    pub medium: Option<Arc<Medium>>,
    /// Where bodies overlap, the one of the highest fills the space.
    pub priority: i32,
    /// Abbe's number: the lower it is, the more the index differs between red and blue.
    pub abbe: Option<f32>,
    /// Whether `ior` is the ratio at its surface, whatever is around it, as in pbrt.
    pub is_relative: bool,
}

/// A glossy skin over a dense medium, whose albedo follows from the material's colour.
#[derive(Clone, Debug)]
pub struct Subsurface {
    /// How far red, green and blue light get between two scatterings.
    pub mean_free_path: Color,
    pub roughness: Input,
    /// Only its index and its priority count.
    pub body: Body,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            ior: 1.5.into(),
            thin: false,
            attenuation_color: Color::ONE,
            attenuation_distance: 1.0,
            medium: None,
            priority: 0,
            abbe: None,
            is_relative: false,
        }
    }
}

impl Body {
    pub const IORS: RangeInclusive<f32> = 0.01..=100.0;
    pub const PRIORITIES: RangeInclusive<i32> = -255..=255;
    pub const ABBE_NUMBERS: RangeInclusive<f32> = 1.0..=1e6;
    /// A path keeps track of this many bodies at once. Within more, it forgets the one that counts least.
    pub const MAX_NESTING: usize = 6;

    /// Per unit of length, beside that of its medium: light falls off as exp(-absorption × distance).
    pub fn absorption(&self) -> Color {
        let density = self.attenuation_color.map(|left| -left.max(1e-6).ln()) / self.attenuation_distance;
        if self.thin { Color::ZERO } else { density }
    }

    pub(crate) fn validate(&self) -> Checked {
        number("ior", &self.ior, Self::IORS)?;
        check::reflectance("attenuation_color", self.attenuation_color)?;
        check::positive("attenuation_distance", self.attenuation_distance)?;
        check::within("priority", self.priority, Self::PRIORITIES)?;
        self.abbe.map_or(Ok(()), |abbe| check::within("abbe", abbe, Self::ABBE_NUMBERS))?;
        let Some(medium) = &self.medium else { return Ok(()) };
        check::require(!self.thin, "medium", "has no room in a thin sheet", "leave out `thin`").and(medium.validate())
    }
}

impl Subsurface {
    pub const DEFAULT_IOR: f32 = 1.4;
    pub const DEFAULT_ROUGHNESS: f32 = 0.3;

    pub fn new(mean_free_path: Color) -> Self {
        let body = Body { ior: Self::DEFAULT_IOR.into(), ..Body::default() };
        Self { mean_free_path, roughness: Self::DEFAULT_ROUGHNESS.into(), body }
    }

    pub(crate) fn validate(&self) -> Checked {
        self.mean_free_path.to_array().into_iter().try_for_each(|length| check::positive("mean_free_path", length))?;
        share("roughness", &self.roughness).and(self.body.validate())
    }
}
