//! What surfaces are made of.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Body, Bsdf, Glow, Material as Inner, Microfacets, Relief};

use crate::ignored::Ignored;
use crate::{Fresnel, Input, Scatter, Texture};

/// How a surface treats light. Every material works under both methods, and clones share their data.
///
/// A `with_` method does nothing to a material of a kind that lacks the property, and a scene that gets the material
/// has a [warning](crate::Scene::warnings) about that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Material(pub(crate) Arc<Inner>, pub(crate) Ignored);

const TO_PARTS: &str = "give it to the parts";

pub(crate) fn inner(input: impl Into<Input>) -> tsuya_scene::Input {
    input.into().0
}

fn rough(roughness: impl Into<Input>) -> Microfacets {
    Microfacets { roughness: inner(roughness), ..Microfacets::default() }
}

/// What messages call it.
pub(crate) fn kind(material: &Inner) -> &'static str {
    match material.bsdf {
        Bsdf::None if material.glow == Glow::Unlit => "an `unlit` material",
        Bsdf::None => "an `emissive` material",
        Bsdf::Phong { .. } => "a `phong` material",
        Bsdf::Diffuse(_) => "a `diffuse` material",
        Bsdf::Metal { .. } => "a `metal` material",
        Bsdf::Glass { .. } => "a `glass` material",
        Bsdf::Conductor { .. } => "a `conductor` material",
        Bsdf::Principled(_) => "a `principled` material",
        Bsdf::Subsurface(_) => "a `subsurface` material",
        Bsdf::Boundary(_) => "a `boundary`",
        Bsdf::Mix { .. } => "a `mix` material",
    }
}

impl Material {
    pub(crate) fn shared(inner: Arc<Inner>) -> Self {
        Self(inner, Ignored::default())
    }

    pub(crate) fn of(bsdf: Bsdf, color: impl Into<Input>) -> Self {
        Self::shared(Arc::new(Inner::new(bsdf, inner(color))))
    }

    /// Phong's model: a diffuse `color`, and a `specular` highlight that narrows as `shininess` grows.
    pub fn phong(color: impl Into<Input>, specular: impl Into<Input>, shininess: impl Into<Input>) -> Self {
        Self::of(Bsdf::Phong { specular: inner(specular), shininess: inner(shininess) }, color)
    }

    /// A matte surface that follows Lambert's law.
    pub fn diffuse(color: impl Into<Input>) -> Self {
        Self::of(Bsdf::Diffuse(Scatter::default()), color)
    }

    /// A mirror, blurred by a `fuzz` from 0 to 1.
    pub fn metal(color: impl Into<Input>, fuzz: impl Into<Input>) -> Self {
        Self::of(Bsdf::Metal { fuzz: inner(fuzz) }, color)
    }

    /// Clear, smooth glass with the index of refraction `ior`.
    pub fn glass(ior: impl Into<Input>) -> Self {
        let body = Body { ior: inner(ior), ..Body::default() };
        Self::of(Bsdf::Glass { body, fresnel: Fresnel::default(), microfacets: Microfacets::default() }, 1.0)
    }

    /// A metal that reflects `color` head-on, with a GGX `roughness` from 0 to 1.
    pub fn conductor(color: impl Into<Input>, roughness: impl Into<Input>) -> Self {
        Self::of(Bsdf::Conductor { index: None, microfacets: rough(roughness) }, color)
    }

    /// A metal with the complex index of refraction `eta` + i `k`.
    pub fn complex_conductor(eta: impl Into<Input>, k: impl Into<Input>, roughness: impl Into<Input>) -> Self {
        Self::of(Bsdf::Conductor { index: Some([inner(eta), inner(k)]), microfacets: rough(roughness) }, 1.0)
    }

    /// glTF's material. It starts as a plastic with a roughness of 0.5.
    pub fn principled(color: impl Into<Input>) -> Self {
        Self::of(Bsdf::Principled(Box::default()), color)
    }

    /// A lamp that shines from its front and reflects nothing.
    pub fn emissive(radiance: impl Into<Input>) -> Self {
        Self::shared(Arc::new(Inner::emissive(inner(radiance))))
    }

    /// Shows `color` whatever the light, and lights nothing.
    pub fn unlit(color: impl Into<Input>) -> Self {
        Self::shared(Arc::new(Inner::new(Bsdf::None, inner(color)).unlit()))
    }

    /// `amount` is the share of `second`, from 0 to 1. Emission, relief and alpha belong to the parts.
    pub fn mix(first: Self, second: Self, amount: impl Into<Input>) -> Self {
        let mix = Inner::new(Bsdf::Mix { parts: [first.0, second.0], amount: inner(amount) }, 0.0);
        Self(Arc::new(mix), first.1.join(second.1))
    }

    fn edit(mut self, change: impl FnOnce(&mut Inner)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// `change` gives `None` if `setter` doesn't apply, and then `mend` tells the user what would.
    pub(crate) fn try_edit(mut self, setter: &str, mend: &str, change: impl FnOnce(&mut Inner) -> Option<()>) -> Self {
        if change(Arc::make_mut(&mut self.0)).is_none() {
            self.1.note(setter, kind(&self.0), mend);
        }
        self
    }

    pub(crate) fn edit_microfacets(self, setter: &str, change: impl FnOnce(&mut Microfacets)) -> Self {
        self.try_edit(setter, "it is for `glass` and `conductor`", |material| {
            let (Bsdf::Glass { microfacets, .. } | Bsdf::Conductor { microfacets, .. }) = &mut material.bsdf else {
                return None;
            };
            change(microfacets);
            Some(())
        })
    }

    /// Sets the colour, which tints glass and a complex conductor. An emissive material and a mix have none.
    pub fn with_color(self, color: impl Into<Input>) -> Self {
        let is_mix = !self.0.parts().is_empty();
        self.try_edit("with_color", if is_mix { TO_PARTS } else { "use `with_emission`" }, |material| {
            let is_lamp = matches!(material.bsdf, Bsdf::None) && material.glow != Glow::Unlit;
            (!is_mix && !is_lamp).then(|| material.color = inner(color))
        })
    }

    /// Sets how a diffuse material scatters.
    pub fn with_scatter(self, choice: Scatter) -> Self {
        self.try_edit("with_scatter", "it is for `diffuse`", |material| {
            let Bsdf::Diffuse(scatter) = &mut material.bsdf else { return None };
            *scatter = choice;
            Some(())
        })
    }

    /// Sets how much glass reflects.
    pub fn with_fresnel(self, choice: Fresnel) -> Self {
        self.try_edit("with_fresnel", "it is for `glass`", |material| {
            let Bsdf::Glass { fresnel, .. } = &mut material.bsdf else { return None };
            *fresnel = choice;
            Some(())
        })
    }

    /// Sets the roughness of glass, a conductor, or a principled or subsurface material, from 0 to 1. GGX's alpha is its square.
    pub fn with_roughness(self, roughness: impl Into<Input>) -> Self {
        self.try_edit("with_roughness", "it is for `glass`, `conductor` and `principled`", |material| {
            match &mut material.bsdf {
                Bsdf::Glass { microfacets, .. } | Bsdf::Conductor { microfacets, .. } => {
                    microfacets.roughness = inner(roughness)
                }
                Bsdf::Principled(principled) => principled.roughness = inner(roughness),
                Bsdf::Subsurface(own) => own.roughness = inner(roughness),
                _ => return None,
            }
            Some(())
        })
    }

    /// Whether rough glass or a conductor puts back the light that bounces between facets, as it does by default.
    pub fn with_compensation(self, compensate: bool) -> Self {
        self.edit_microfacets("with_compensation", |microfacets| microfacets.compensate = compensate)
    }

    /// Makes it a lamp as well.
    pub fn with_emission(self, radiance: impl Into<Input>) -> Self {
        self.try_edit("with_emission", "use `with_color`", |material| {
            (material.glow != Glow::Unlit).then(|| material.emission = inner(radiance))
        })
    }

    /// Whether it shines from its back as well as its front.
    pub fn with_two_sided(self, two_sided: bool) -> Self {
        let glow = if two_sided { Glow::BothSides } else { Glow::Front };
        let is_mix = !self.0.parts().is_empty();
        self.try_edit(
            "with_two_sided",
            if is_mix { TO_PARTS } else { "that is always seen from both sides" },
            |material| (!is_mix && material.glow != Glow::Unlit).then(|| material.glow = glow),
        )
    }

    /// Sets how much of the surface is there, from 0 to 1. The alpha of a mesh's colours multiplies this.
    pub fn with_alpha(self, alpha: impl Into<Input>) -> Self {
        self.edit(|material| (material.alpha, material.alpha_cutoff) = (Some(inner(alpha)), None))
    }

    /// Cuts the surface away where `alpha` is below `cutoff`, and leaves the rest whole.
    pub fn with_alpha_mask(self, alpha: impl Into<Input>, cutoff: f32) -> Self {
        self.edit(|material| (material.alpha, material.alpha_cutoff) = (Some(inner(alpha)), Some(cutoff)))
    }

    /// Tilts the normal by a tangent-space map with green up, in place of any bump map. `strength` scales the tilt.
    pub fn with_normal_map(self, map: Texture, strength: f32) -> Self {
        self.edit(|material| material.relief = Some(Relief::Normal(inner(map).scaled(Vec3::splat(strength)))))
    }

    /// Tilts the normal as if white stood `height` above black, in place of any normal map.
    pub fn with_bump_map(self, map: Texture, height: f32) -> Self {
        self.edit(|material| material.relief = Some(Relief::Bump(inner(map).scaled(Vec3::splat(height)))))
    }
}
