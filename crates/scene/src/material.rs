//! What surfaces are made of.

use crate::Color;
use crate::check::{self, Checked};

crate::named_enum! {
    /// How a diffuse surface spreads light.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Scatter {
        /// Lambert's law: a density of cos.
        #[default]
        Lambert = "lambert",
        /// Along the normal plus a point in the unit ball: a density of cos³.
        Ball = "ball",
    }
}

crate::named_enum! {
    /// How much light glass reflects.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Fresnel {
        /// Fresnel's equations for unpolarised light.
        #[default]
        Exact = "exact",
        /// Schlick's approximation, as in *Ray Tracing in One Weekend*.
        Schlick = "schlick",
        /// None, except where light can't refract.
        None = "none",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    Phong { color: Color, specular: Color, shininess: f32 },
    Diffuse { color: Color, scatter: Scatter },
    Metal { color: Color, fuzz: f32 },
    Glass { ior: f32, fresnel: Fresnel },
}

impl Default for Material {
    fn default() -> Self {
        Self::Diffuse { color: Self::DEFAULT_COLOR, scatter: Scatter::Lambert }
    }
}

impl Material {
    pub const DEFAULT_COLOR: Color = Color::splat(0.8);

    pub fn validate(&self) -> Checked {
        match *self {
            Self::Phong { color, specular, shininess } => {
                check::reflectance("color", color)?;
                check::radiance("specular", specular)?;
                check::within("shininess", shininess, 0.0..=1e6)
            }
            Self::Diffuse { color, .. } => check::reflectance("color", color),
            Self::Metal { color, fuzz } => check::reflectance("color", color).and(check::non_negative("fuzz", fuzz)),
            Self::Glass { ior, .. } => check::within("ior", ior, 0.01..=100.0),
        }
    }

    /// This material for a shape that brings its own colours, which multiply the white put here.
    pub fn whitened(&self) -> Self {
        let mut material = self.clone();
        if let Self::Phong { color, .. } | Self::Diffuse { color, .. } | Self::Metal { color, .. } = &mut material {
            *color = Color::ONE;
        }
        material
    }
}
