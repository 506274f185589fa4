//! What surfaces are made of.

use tsuya_scene::Material as Inner;

use crate::{Fresnel, Scatter};

/// How a surface treats light. Every material works under both methods.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Material(pub(crate) Inner);

impl Material {
    /// Phong's model: a diffuse `color`, and a `specular` highlight that narrows as `shininess` grows.
    pub fn phong(color: [f32; 3], specular: [f32; 3], shininess: f32) -> Self {
        Self(Inner::Phong { color: color.into(), specular: specular.into(), shininess })
    }

    /// A matte surface that follows Lambert's law.
    pub fn diffuse(color: [f32; 3]) -> Self {
        Self(Inner::Diffuse { color: color.into(), scatter: Scatter::default() })
    }

    /// A mirror, blurred by a `fuzz` from 0 to 1.
    pub fn metal(color: [f32; 3], fuzz: f32) -> Self {
        Self(Inner::Metal { color: color.into(), fuzz })
    }

    /// Clear glass with the index of refraction `ior`.
    pub fn glass(ior: f32) -> Self {
        Self(Inner::Glass { ior, fresnel: Fresnel::default() })
    }

    /// Sets how a diffuse material scatters. Other materials are unchanged.
    pub fn with_scatter(mut self, choice: Scatter) -> Self {
        if let Inner::Diffuse { scatter, .. } = &mut self.0 {
            *scatter = choice;
        }
        self
    }

    /// Sets how much glass reflects. Other materials are unchanged.
    pub fn with_fresnel(mut self, choice: Fresnel) -> Self {
        if let Inner::Glass { fresnel, .. } = &mut self.0 {
            *fresnel = choice;
        }
        self
    }
}
