//! The default material, and those that take the place of a subject's own.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use tsuya_scene::check::MIN_LENGTH;
use tsuya_scene::object::placement;
use tsuya_scene::{
    Body, Bsdf, Color, Fresnel, Input, Material, Microfacets, Pattern, Principled, Scatter, Shape, Subsurface, Texture,
};

use crate::Finish;
use crate::stage::roughly;

/// For what has no material of its own: a satin slate blue, which shows form and stands out from a pale backdrop.
pub static UNPAINTED: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Finish::Plastic.material(None, 1.0)));

fn dielectric(roughness: f32, clearcoat: f32) -> Bsdf {
    let (roughness, clearcoat) = (roughness.into(), clearcoat.into());
    Bsdf::Principled(Box::new(Principled { roughness, clearcoat, ..Principled::default() }))
}

pub fn plastic(color: impl Into<Input>, roughness: f32) -> Material {
    Material::new(dielectric(roughness, 0.0), color)
}

impl Finish {
    /// Whether the colours of vertices and atoms would make it another material.
    pub(crate) fn has_own_color(self) -> bool {
        matches!(self, Self::Gold | Self::Jade | Self::Marble)
    }

    /// For a subject of this `size`.
    pub(crate) fn material(self, color: Option<Color>, size: f32) -> Material {
        let translucent = |shares: [f32; 3], roughness: f32| {
            let lengths = Color::from(shares).map(|share| roughly(share * size).max(MIN_LENGTH));
            Bsdf::Subsurface(Subsurface { roughness: roughness.into(), ..Subsurface::new(lengths) })
        };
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
            Self::Wax => (translucent([0.012, 0.007, 0.004], 0.4), Color::new(0.85, 0.68, 0.42)),
            Self::Jade => (translucent([0.012, 0.025, 0.016], 0.12), Color::new(0.16, 0.55, 0.3)),
            Self::Marble => (translucent([0.004, 0.0035, 0.003], 0.2), Color::new(0.8, 0.79, 0.76)),
        };
        let color = color.unwrap_or(own) + 0.0;
        if self != Self::Marble {
            return Material::new(bsdf, color);
        }
        let veins = Texture::solid(Pattern { levels: [0.0, 0.2], ..Pattern::MARBLE }, [color * 0.3, color]);
        let space = placement(Color::splat(roughly(9.0 / size).min(1.0 / MIN_LENGTH)), Color::ZERO, Color::ZERO);
        Material::new(bsdf, Texture { space, is_in_world: true, ..veins })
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
                Shape::Particles(particles) => Arc::make_mut(particles).set_colors(Vec::new()),
                Shape::Rods(rods) => Arc::make_mut(rods).colors = Vec::new(),
                _ => {}
            }
            (new, shape.clone())
        });
        *shape = new.clone();
    }
}
