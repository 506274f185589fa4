//! A material's numbers and colours, by the scene file's keys.

use std::sync::Arc;

use tsuya_scene::{Bsdf, Glow, Material as Inner, Relief};

use crate::body::refracting as body;
use crate::{Input, Material};

impl Material {
    /// Sets one number, colour or map by its key in a scene file, such as `"clearcoat_roughness"`, and keeps the rest.
    /// `"emission_strength"` multiplies the emission that it has. A mix hands all but `"amount"` on to its parts.
    ///
    /// ```
    /// let varnished = tsuya::Material::principled(0.5).with_input("clearcoat", 1.0);
    /// ```
    pub fn with_input(mut self, key: &str, input: impl Into<Input>) -> Self {
        if set(Arc::make_mut(&mut self.0), key, input.into().0).is_none() {
            let mend = "it lacks that key, or takes another kind of value there";
            self.1.note(&crate::printable(key), crate::material::kind(&self.0), mend);
        }
        self
    }
}

/// `None` if it doesn't apply.
fn set(material: &mut Inner, key: &str, input: tsuya_scene::Input) -> Option<()> {
    let is_lamp = matches!(material.bsdf, Bsdf::None) && material.glow != Glow::Unlit;
    match (key, &mut material.bsdf) {
        ("amount", Bsdf::Mix { amount, .. }) => *amount = input,
        (_, Bsdf::Mix { parts, .. }) => {
            let [first, second] = parts.each_mut().map(|part| set(Arc::make_mut(part), key, input.clone()));
            first.or(second)?;
        }
        ("color", _) if !is_lamp => material.color = input,
        ("radiance", _) if is_lamp => material.emission = input,
        ("emission", _) if material.glow != Glow::Unlit => material.emission = input,
        ("emission_strength", _) => material.emission = material.emission.scaled(input.constant()?),
        ("alpha", _) => material.alpha = Some(input),
        ("alpha_cutoff", _) => material.alpha_cutoff = Some(input.constant()?.x),
        ("normal", _) => material.relief = Some(Relief::Normal(input)),
        ("bump", _) => material.relief = Some(Relief::Bump(input)),
        ("clearcoat_normal", Bsdf::Principled(own)) => own.clearcoat_normal = Some(input),
        ("attenuation_color", bsdf) => body(bsdf)?.attenuation_color = input.constant()?,
        ("attenuation_distance", bsdf) => body(bsdf)?.attenuation_distance = input.constant()?.x,
        ("abbe", bsdf) => body(bsdf)?.abbe = Some(input.constant()?.x),
        ("mean_free_path", Bsdf::Subsurface(own)) => own.mean_free_path = input.constant()?,
        (_, bsdf) => *slot(bsdf, key)? = input,
    }
    Some(())
}

fn slot<'a>(bsdf: &'a mut Bsdf, key: &str) -> Option<&'a mut tsuya_scene::Input> {
    Some(match (key, bsdf) {
        ("ior", Bsdf::Subsurface(own)) => &mut own.body.ior,
        ("ior", bsdf) => &mut body(bsdf)?.ior,
        ("specular", Bsdf::Phong { specular, .. }) => specular,
        ("shininess", Bsdf::Phong { shininess, .. }) => shininess,
        ("fuzz", Bsdf::Metal { fuzz }) => fuzz,
        ("eta", Bsdf::Conductor { index: Some([eta, _]), .. }) => eta,
        ("k", Bsdf::Conductor { index: Some([_, k]), .. }) => k,
        (_, Bsdf::Glass { microfacets, .. } | Bsdf::Conductor { microfacets, .. }) => match key {
            "roughness" => &mut microfacets.roughness,
            "anisotropy" => &mut microfacets.anisotropy,
            "rotation" => &mut microfacets.rotation,
            _ => return None,
        },
        (_, Bsdf::Principled(own)) => crate::principled::slot(own, key)?,
        ("roughness", Bsdf::Subsurface(own)) => &mut own.roughness,
        _ => return None,
    })
}
