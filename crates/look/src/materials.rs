//! The default material, and those that take the place of a subject's own.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use tsuya_scene::{Body, Bsdf, Color, Fresnel, Input, Material, Microfacets, Principled, Scatter, Shape};

use crate::Finish;

/// For what has no material of its own: a satin slate blue, which shows form and stands out from a pale backdrop.
pub static UNPAINTED: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Finish::Plastic.material(None)));

fn dielectric(roughness: f32, clearcoat: f32) -> Bsdf {
    let (roughness, clearcoat) = (roughness.into(), clearcoat.into());
    Bsdf::Principled(Box::new(Principled { roughness, clearcoat, ..Principled::default() }))
}

pub fn plastic(color: impl Into<Input>, roughness: f32) -> Material {
    Material::new(dielectric(roughness, 0.0), color)
}

impl Finish {
    pub(crate) fn material(self, color: Option<Color>) -> Material {
        let conductor = |roughness: f32| Bsdf::Conductor {
            index: None,
            microfacets: Microfacets { roughness: roughness.into(), ..Microfacets::default() },
        };
        let glass =
            || Bsdf::Glass { body: Body::default(), fresnel: Fresnel::Exact, microfacets: Microfacets::default() };
        let (bsdf, own) = match self {
            Self::Clay => (Bsdf::Diffuse(Scatter::Lambert), Color::new(0.62, 0.55, 0.48)),
            Self::Plastic => (dielectric(0.4, 0.0), Color::new(0.26, 0.38, 0.55)),
            Self::Ceramic => (dielectric(0.5, 1.0), Color::splat(0.75)),
            Self::Metal => (conductor(0.35), Color::new(0.62, 0.63, 0.65)),
            Self::Gold => (conductor(0.22), Color::new(1.0, 0.73, 0.3)),
            Self::Glass => (glass(), Color::new(0.85, 0.95, 0.93)),
        };
        Material::new(bsdf, color.unwrap_or(own) + 0.0)
    }
}

/// Takes away the colours of vertices, points and atoms. Shapes that are shared stay so.
pub fn uncolor<'a>(shapes: impl Iterator<Item = &'a mut Shape>) {
    let mut plain = HashMap::new();
    for shape in shapes.filter(|shape| shape.has_colors()) {
        // The old shape is kept, so that no new one takes its address.
        let (new, _) = plain.entry(shape.address()).or_insert_with(|| {
            let mut new = shape.clone();
            match &mut new {
                Shape::Mesh(mesh) if !mesh.colors.is_empty() => Arc::make_mut(mesh).colors = Vec::new(),
                Shape::Particles(particles) => Arc::make_mut(particles).colors = Vec::new(),
                Shape::Rods(rods) => Arc::make_mut(rods).colors = Vec::new(),
                _ => {}
            }
            (new, shape.clone())
        });
        *shape = new.clone();
    }
}
