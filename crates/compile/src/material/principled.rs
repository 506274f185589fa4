//! From glTF's material to its cells.

use tsuya_scene::{Fresnel, Input, Principled};

use super::lower::Lowering;
use super::{AlbedoTable, Detail, Handle, Kind, SHARP_ROUGHNESS, Slot};

impl Lowering<'_> {
    pub(super) fn principled(&mut self, principled: &Principled) -> Kind {
        let Principled { roughness, body, transmission, .. } = principled;
        for (slot, input) in [
            (Slot::Metallic, &principled.metallic),
            (Slot::Roughness, roughness),
            (Slot::Transmission, transmission),
            (Slot::Specular, &principled.specular),
            (Slot::SpecularColor, &principled.specular_color),
            (Slot::Clearcoat, &principled.clearcoat),
            (Slot::ClearcoatRoughness, &principled.clearcoat_roughness),
            (Slot::ClearcoatNormal, principled.clearcoat_normal.as_ref().unwrap_or(&Input::default())),
            (Slot::SheenColor, &principled.sheen_color),
            (Slot::SheenRoughness, &principled.sheen_roughness),
            (Slot::Iridescence, &principled.iridescence),
            (Slot::DiffuseTransmission, &principled.diffuse_transmission),
        ] {
            self.set(slot, input);
        }
        self.switch(Detail::COMPENSATE, true);
        self.detail.albedo_table = self.materials.albedo_tables.loss(0.0);
        let (anisotropy, film) = (self.grain(principled), self.film(principled));
        if !principled.sheen_color.is_zero() {
            self.materials.albedo_tables.sheen = self.materials.albedo_tables.first_layer(AlbedoTable::Sheen);
        }
        if !principled.diffuse_transmission.is_zero() {
            self.set(Slot::DiffuseTransmissionColor, &principled.diffuse_transmission_color);
        }
        if !principled.transmits() {
            self.set(Slot::Ior, &body.ior);
            return Kind::Principled;
        }
        let thin = body.thin || self.is_like_air(body);
        self.body(body, thin);
        if transmission.is_zero() {
            // Light that only diffuses through is not refracted, so it keeps its radiance and all its wavelengths.
            self.detail.switches &= !(Detail::SCALES | Detail::DISPERSES);
        } else if thin {
            self.pane(roughness.ends().iter().any(|end| end.x < SHARP_ROUGHNESS));
        } else {
            let (ior, specular) = (self.usual_ratio(body), self.mean(&principled.specular));
            let is_covered = !principled.clearcoat.is_zero() || !principled.sheen_color.is_zero();
            let glass = AlbedoTable::Glass { anisotropy, ior, fresnel: Fresnel::Exact, specular, film, is_covered };
            self.detail.albedo_table = self.materials.albedo_tables.rounded_first_layer(glass);
        }
        Kind::Principled
    }

    /// Returns the mean anisotropy as glass has it: the share by which alpha is less across the tangent.
    fn grain(&mut self, principled: &Principled) -> f32 {
        if principled.anisotropy.is_zero() {
            return 0.0;
        }
        self.set(Slot::Anisotropy, &principled.anisotropy);
        self.set(Slot::Rotation, &principled.rotation);
        self.set(Slot::AnisotropyDirection, principled.anisotropy_direction.as_ref().unwrap_or(&Input::default()));
        self.switch(Detail::ANISOTROPIC, true);
        self.flag(Handle::MAPPED, true);
        self.materials.albedo_tables.brushed = self.materials.albedo_tables.first_layer(AlbedoTable::Brushed);
        let [across, share] =
            [&principled.roughness, &principled.anisotropy].map(|own| self.mean(own).clamp(0.0, 1.0).powi(2));
        (1.0 - across / (across + (1.0 - across) * share).max(1e-12)).max(f32::MIN_POSITIVE)
    }

    /// Returns the means of its amount, index and thickness.
    fn film(&mut self, principled: &Principled) -> Option<[f32; 3]> {
        let Principled { iridescence, iridescence_ior, iridescence_thickness, .. } = principled;
        if iridescence.is_zero() {
            return None;
        }
        self.set(Slot::IridescenceIor, iridescence_ior);
        self.set(Slot::IridescenceThickness, iridescence_thickness);
        self.materials.albedo_tables.facets = self.materials.albedo_tables.first_layer(AlbedoTable::Facets);
        let [amount, ior, thickness] = [iridescence, iridescence_ior, iridescence_thickness].map(|own| self.mean(own));
        Some([amount.clamp(0.0, 1.0), ior.max(1.0), thickness.max(0.0)])
    }
}
