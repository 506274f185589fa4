//! The properties of glTF's material.

use glam::Vec3;
use tsuya_scene::{Bsdf, Principled};

use crate::material::inner;
use crate::{Input, Material, Texture};

/// An input by its key in a scene file.
pub(crate) fn slot<'a>(own: &'a mut Principled, key: &str) -> Option<&'a mut tsuya_scene::Input> {
    Some(match key {
        "metallic" => &mut own.metallic,
        "roughness" => &mut own.roughness,
        "transmission" => &mut own.transmission,
        "specular" => &mut own.specular,
        "specular_color" => &mut own.specular_color,
        "clearcoat" => &mut own.clearcoat,
        "clearcoat_roughness" => &mut own.clearcoat_roughness,
        "sheen_color" => &mut own.sheen_color,
        "sheen_roughness" => &mut own.sheen_roughness,
        "anisotropy" => &mut own.anisotropy,
        "rotation" => &mut own.rotation,
        "anisotropy_direction" => own.anisotropy_direction.get_or_insert_default(),
        "iridescence" => &mut own.iridescence,
        "iridescence_ior" => &mut own.iridescence_ior,
        "iridescence_thickness" => &mut own.iridescence_thickness,
        "diffuse_transmission" => &mut own.diffuse_transmission,
        "diffuse_transmission_color" => &mut own.diffuse_transmission_color,
        _ => return None,
    })
}

impl Material {
    fn edit_principled(self, setter: &str, change: impl FnOnce(&mut Principled)) -> Self {
        self.try_edit(setter, "it is for `principled`", |material| {
            let Bsdf::Principled(principled) = &mut material.bsdf else { return None };
            change(principled);
            Some(())
        })
    }

    /// Sets how much of a principled material is metal, from 0 to 1.
    pub fn with_metallic(self, metallic: impl Into<Input>) -> Self {
        self.edit_principled("with_metallic", |principled| principled.metallic = inner(metallic))
    }

    /// Sets how much of what is not metal in a principled material is glass, from 0 to 1.
    pub fn with_transmission(self, transmission: impl Into<Input>) -> Self {
        self.edit_principled("with_transmission", |principled| principled.transmission = inner(transmission))
    }

    /// Scales the gloss of what is not metal in a principled material, and tints it head-on.
    pub fn with_specular(self, amount: impl Into<Input>, color: impl Into<Input>) -> Self {
        self.edit_principled("with_specular", |principled| {
            (principled.specular, principled.specular_color) = (inner(amount), inner(color))
        })
    }

    /// Varnishes a principled material.
    pub fn with_clearcoat(self, amount: impl Into<Input>, roughness: impl Into<Input>) -> Self {
        self.edit_principled("with_clearcoat", |principled| {
            (principled.clearcoat, principled.clearcoat_roughness) = (inner(amount), inner(roughness))
        })
    }

    /// Gives the varnish a normal map of its own.
    pub fn with_clearcoat_normal_map(self, map: Texture, strength: f32) -> Self {
        self.edit_principled("with_clearcoat_normal_map", |principled| {
            principled.clearcoat_normal = Some(inner(map).scaled(Vec3::splat(strength)))
        })
    }

    /// Gives a principled material the sheen of cloth.
    pub fn with_sheen(self, color: impl Into<Input>, roughness: impl Into<Input>) -> Self {
        self.edit_principled("with_sheen", |principled| {
            (principled.sheen_color, principled.sheen_roughness) = (inner(color), inner(roughness))
        })
    }

    /// Lays a thin film over a principled material, as on a soap bubble. Its `thickness` is in nanometres.
    pub fn with_iridescence(
        self,
        amount: impl Into<Input>,
        ior: impl Into<Input>,
        thickness: impl Into<Input>,
    ) -> Self {
        self.edit_principled("with_iridescence", |own| {
            (own.iridescence, own.iridescence_ior, own.iridescence_thickness) =
                (inner(amount), inner(ior), inner(thickness))
        })
    }

    /// Sends a share of a principled material's diffuse light out of its other side, in this colour, as a leaf does.
    pub fn with_diffuse_transmission(self, amount: impl Into<Input>, color: impl Into<Input>) -> Self {
        self.edit_principled("with_diffuse_transmission", |own| {
            (own.diffuse_transmission, own.diffuse_transmission_color) = (inner(amount), inner(color))
        })
    }

    /// Makes glass or a conductor smoother across the tangent, by an `amount` from 0 to 1. A principled material
    /// gets rougher along the tangent instead, as in glTF. The tangent runs along u, turned toward v by `degrees`.
    pub fn with_anisotropy(self, amount: impl Into<Input>, degrees: impl Into<Input>) -> Self {
        self.try_edit("with_anisotropy", "it is for `glass`, `conductor` and `principled`", |material| {
            let (anisotropy, rotation) = match &mut material.bsdf {
                Bsdf::Glass { microfacets, .. } | Bsdf::Conductor { microfacets, .. } => {
                    (&mut microfacets.anisotropy, &mut microfacets.rotation)
                }
                Bsdf::Principled(own) => (&mut own.anisotropy, &mut own.rotation),
                _ => return None,
            };
            (*anisotropy, *rotation) = (inner(amount), inner(degrees));
            Some(())
        })
    }
}
