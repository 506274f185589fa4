//! The materials that light can enter, and their properties.

use std::sync::Arc;

use tsuya_scene::{Body, Bsdf, Subsurface};

use crate::material::inner;
use crate::{Input, Material, Medium};

/// That of glass or a principled material.
pub(crate) fn refracting(bsdf: &mut Bsdf) -> Option<&mut Body> {
    matches!(bsdf, Bsdf::Glass { .. } | Bsdf::Principled(_)).then(|| bsdf.body_mut()).flatten()
}

impl Material {
    /// No surface at all: the edge of a `medium`, such as smoke, that fills a closed shape.
    pub fn boundary(medium: Medium) -> Self {
        Self::of(Bsdf::Boundary(Body::default()), 0.0).with_medium(medium)
    }

    /// Wax, skin or marble. A thick piece has this `color`, and red, green and blue light get as far as
    /// `mean_free_path` between two scatterings within it.
    pub fn subsurface(color: impl Into<Input>, mean_free_path: [f32; 3]) -> Self {
        Self::of(Bsdf::Subsurface(Subsurface::new(mean_free_path.into())), color)
    }

    fn edit_body(self, setter: &str, change: impl FnOnce(&mut Body)) -> Self {
        self.try_edit(setter, "it is for `glass` and `principled`", |material| {
            refracting(&mut material.bsdf).map(change)
        })
    }

    /// Sets the index of refraction of glass, or of a principled or subsurface material.
    pub fn with_ior(self, ior: impl Into<Input>) -> Self {
        self.try_edit("with_ior", "it is for `glass` and `principled`", |material| {
            let has_surface = !matches!(material.bsdf, Bsdf::Boundary(_));
            material.bsdf.body_mut().filter(|_| has_surface).map(|body| body.ior = inner(ior))
        })
    }

    /// Whether glass or a principled material is a sheet, which doesn't bend light and lets shadow rays through.
    pub fn with_thin(self, thin: bool) -> Self {
        self.edit_body("with_thin", |body| body.thin = thin)
    }

    /// Makes the inside of glass or a principled material turn white light into `color` over `distance`.
    pub fn with_attenuation(self, color: [f32; 3], distance: f32) -> Self {
        self.edit_body("with_attenuation", |body| {
            (body.attenuation_color, body.attenuation_distance) = (color.into(), distance)
        })
    }

    /// Makes glass or a principled material bend blue light more than red, by Abbe's number: about 60 for crown glass,
    /// and 30 for flint.
    pub fn with_abbe(self, abbe: f32) -> Self {
        self.edit_body("with_abbe", |body| body.abbe = Some(abbe))
    }

    /// Fills glass, a boundary, or a principled material that has transmission.
    pub fn with_medium(self, Medium(medium): Medium) -> Self {
        self.try_edit("with_medium", "it is for `glass`, `principled` and `boundary`", |material| {
            let has_room = !matches!(material.bsdf, Bsdf::Subsurface(_));
            material.bsdf.body_mut().filter(|_| has_room).map(|body| body.medium = Some(Arc::clone(&medium)))
        })
    }

    /// Where bodies overlap, the one of the highest priority fills the space. It runs from -255 to 255, and is 0 at first.
    pub fn with_priority(self, priority: i32) -> Self {
        self.try_edit("with_priority", "it is for `glass`, `principled`, `subsurface` and `boundary`", |material| {
            material.bsdf.body_mut().map(|body| body.priority = priority)
        })
    }
}
