//! The materials under test, across their parameters.

use glam::Vec3;
use tsuya_scene::{Body, Bsdf, Fresnel, Material, Microfacets, Principled, Scatter, Subsurface};

/// What a material must do beside never gaining energy and sampling as it says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    /// The book's and Phong's, which are not reciprocal.
    None,
    Reciprocal,
    /// Reciprocal, and when it is white it returns at least this much.
    Keeps(f32),
}

const LOSSLESS: Law = Law::Keeps(0.985);
/// Under a coat or sheen.
const COVERED: Law = Law::Keeps(0.98);

pub fn microfacets(roughness: f32, anisotropy: f32, compensate: bool) -> Microfacets {
    Microfacets { roughness: roughness.into(), anisotropy: anisotropy.into(), rotation: 25.0.into(), compensate }
}

pub fn body(ior: f32, thin: bool) -> Body {
    Body { ior: ior.into(), thin, ..Body::default() }
}

fn principled(roughness: f32) -> Vec<(Principled, Law)> {
    let base = Principled { roughness: roughness.into(), ..Principled::default() };
    let coated =
        Principled { clearcoat: 1.0.into(), clearcoat_roughness: (0.6 * roughness + 0.15).into(), ..base.clone() };
    let cloth = Principled { sheen_color: 1.0.into(), sheen_roughness: roughness.into(), ..base.clone() };
    let brushed = Principled { anisotropy: 0.8.into(), rotation: 25.0.into(), ..base.clone() };
    let filmed = Principled { iridescence: 1.0.into(), iridescence_ior: 1.8.into(), ..base.clone() };
    let leaf = Principled { diffuse_transmission: 0.4.into(), body: body(1.5, true), ..base.clone() };
    vec![
        (base.clone(), LOSSLESS),
        (Principled { metallic: 0.5.into(), ..base.clone() }, LOSSLESS),
        (Principled { metallic: 1.0.into(), ..base.clone() }, LOSSLESS),
        (Principled { specular: 0.0.into(), ..base.clone() }, LOSSLESS),
        (
            Principled { specular: 0.6.into(), specular_color: 8.0.into(), body: body(2.4, false), ..base.clone() },
            LOSSLESS,
        ),
        (Principled { specular_color: Vec3::new(1.0, 0.5, 0.1).into(), ..base.clone() }, Law::Reciprocal),
        (Principled { transmission: 1.0.into(), ..base.clone() }, LOSSLESS),
        (Principled { transmission: 0.6.into(), metallic: 0.3.into(), specular: 0.5.into(), ..base.clone() }, LOSSLESS),
        (Principled { transmission: 1.0.into(), body: body(1.5, true), ..base.clone() }, LOSSLESS),
        (Principled { transmission: 0.5.into(), body: body(1.3, true), ..base.clone() }, LOSSLESS),
        (Principled { clearcoat_roughness: 0.0.into(), ..coated.clone() }, COVERED),
        (coated.clone(), COVERED),
        (Principled { metallic: 1.0.into(), ..coated.clone() }, COVERED),
        (Principled { metallic: 1.0.into(), clearcoat_roughness: 0.0.into(), ..coated.clone() }, COVERED),
        (Principled { transmission: 1.0.into(), clearcoat_roughness: 0.0.into(), ..coated.clone() }, COVERED),
        (Principled { transmission: 1.0.into(), body: body(1.5, true), ..coated.clone() }, COVERED),
        (cloth.clone(), COVERED),
        (Principled { metallic: 1.0.into(), ..cloth.clone() }, COVERED),
        (Principled { transmission: 1.0.into(), ..cloth.clone() }, COVERED),
        (Principled { clearcoat: 1.0.into(), ..cloth.clone() }, COVERED),
        (
            Principled { sheen_color: 0.5.into(), transmission: 0.5.into(), metallic: 0.2.into(), ..coated.clone() },
            COVERED,
        ),
        (Principled { metallic: 1.0.into(), ..brushed.clone() }, LOSSLESS),
        (Principled { anisotropy: 0.45.into(), specular_color: 6.0.into(), ..brushed.clone() }, LOSSLESS),
        (Principled { transmission: 1.0.into(), ..brushed.clone() }, LOSSLESS),
        (Principled { metallic: 0.7.into(), clearcoat: 1.0.into(), iridescence: 0.5.into(), ..brushed }, COVERED),
        (filmed.clone(), Law::Keeps(0.98)),
        (Principled { metallic: 1.0.into(), ..filmed.clone() }, LOSSLESS),
        (Principled { transmission: 1.0.into(), ..filmed.clone() }, Law::Keeps(0.98)),
        (
            Principled { transmission: 1.0.into(), body: body(1.0, true), iridescence_ior: 1.33.into(), ..filmed },
            Law::Keeps(0.98),
        ),
        (Principled { diffuse_transmission: 1.0.into(), ..base.clone() }, LOSSLESS),
        (Principled { transmission: 0.3.into(), ..leaf.clone() }, LOSSLESS),
        (Principled { diffuse_transmission_color: Vec3::new(0.2, 1.0, 0.5).into(), ..leaf.clone() }, LOSSLESS),
        (Principled { clearcoat: 1.0.into(), sheen_color: 0.5.into(), ..leaf }, COVERED),
    ]
}

pub fn all(color: Vec3, roughness: f32) -> Vec<(Material, Law)> {
    let conductor = |index, anisotropy, compensate| Bsdf::Conductor {
        index,
        microfacets: microfacets(roughness, anisotropy, compensate),
    };
    let glass = |body, fresnel, anisotropy, compensate| Bsdf::Glass {
        body,
        fresnel,
        microfacets: microfacets(roughness, anisotropy, compensate),
    };
    let gold = [Vec3::new(0.14, 0.37, 1.44).into(), Vec3::new(3.98, 2.39, 1.6).into()];
    let mut cases = vec![
        (Bsdf::Diffuse(Scatter::Lambert), LOSSLESS),
        (Bsdf::Diffuse(Scatter::Ball), Law::None),
        (Bsdf::Subsurface(Subsurface { roughness: roughness.into(), ..Subsurface::new(Vec3::ONE) }), Law::None),
        (Bsdf::Metal { fuzz: roughness.into() }, Law::None),
        (
            Bsdf::Phong { specular: 0.8.into(), shininess: (2.0 / (roughness * roughness + 1e-3) - 1.99).into() },
            Law::None,
        ),
        (conductor(None, 0.0, true), LOSSLESS),
        (conductor(None, 0.6, true), LOSSLESS),
        (conductor(None, 0.0, false), Law::Reciprocal),
        (conductor(Some(gold), 0.3, true), Law::Reciprocal),
        (glass(body(1.5, false), Fresnel::Exact, 0.0, true), LOSSLESS),
        (glass(body(2.4, false), Fresnel::Exact, 0.5, true), LOSSLESS),
        (glass(body(0.6, false), Fresnel::None, 0.0, true), LOSSLESS),
        (glass(body(1.5, false), Fresnel::Schlick, 0.0, true), Law::None),
        (glass(body(1.5, false), Fresnel::Exact, 0.0, false), Law::Reciprocal),
        (glass(body(1.5, true), Fresnel::Exact, 0.0, true), LOSSLESS),
    ];
    cases.extend(
        principled(roughness).into_iter().map(|(principled, law)| (Bsdf::Principled(Box::new(principled)), law)),
    );
    cases.into_iter().map(|(bsdf, law)| (Material::new(bsdf, color), law)).collect()
}

/// The index behind the surface's front.
pub fn index_within(material: &Material) -> f32 {
    let body = match &material.bsdf {
        Bsdf::Glass { body, .. } => body,
        Bsdf::Principled(principled) if !principled.transmission.is_zero() => &principled.body,
        _ => return 1.0,
    };
    if body.thin { 1.0 } else { body.ior.value.x }
}
