//! The keys of a `principled` material.

use tsuya_scene::Principled;

use super::builder::Builder;
use super::table::Table;
use crate::Error;

impl<'a> Builder<'a> {
    pub(super) fn principled(&mut self, table: &mut Table<'a>) -> Result<Principled, Error> {
        let default = Principled::default();
        Ok(Principled {
            metallic: self.number(table, "metallic", default.metallic.value.x)?,
            roughness: self.number(table, "roughness", default.roughness.value.x)?,
            body: self.body(table)?,
            transmission: self.number(table, "transmission", default.transmission.value.x)?,
            specular: self.number(table, "specular", default.specular.value.x)?,
            specular_color: self.color(table, "specular_color", default.specular_color.value.x)?,
            clearcoat: self.number(table, "clearcoat", default.clearcoat.value.x)?,
            clearcoat_roughness: self.number(table, "clearcoat_roughness", default.clearcoat_roughness.value.x)?,
            clearcoat_normal: self.optional_color(table, "clearcoat_normal")?,
            sheen_color: self.color(table, "sheen_color", default.sheen_color.value.x)?,
            sheen_roughness: self.number(table, "sheen_roughness", default.sheen_roughness.value.x)?,
            anisotropy: self.number(table, "anisotropy", default.anisotropy.value.x)?,
            rotation: self.number(table, "rotation", default.rotation.value.x)?,
            anisotropy_direction: self.optional_color(table, "anisotropy_direction")?,
            iridescence: self.number(table, "iridescence", default.iridescence.value.x)?,
            iridescence_ior: self.number(table, "iridescence_ior", default.iridescence_ior.value.x)?,
            iridescence_thickness: self.number(
                table,
                "iridescence_thickness",
                default.iridescence_thickness.value.x,
            )?,
            diffuse_transmission: self.number(table, "diffuse_transmission", default.diffuse_transmission.value.x)?,
            diffuse_transmission_color: self.color(
                table,
                "diffuse_transmission_color",
                default.diffuse_transmission_color.value.x,
            )?,
        })
    }
}
