//! The digest of glTF's material.

use tsuya_scene::{Input, Principled};

use super::{Record, Walk};

fn changed<'a>(input: &'a Input, default: &Input) -> Option<&'a Input> {
    (input.constant() != default.constant()).then_some(input)
}

impl Walk<'_> {
    pub(super) fn principled(&mut self, principled: &Principled) -> Record {
        let Principled {
            metallic,
            roughness,
            body,
            transmission,
            specular,
            specular_color,
            clearcoat,
            clearcoat_roughness,
            clearcoat_normal,
            sheen_color,
            sheen_roughness,
            anisotropy,
            rotation,
            anisotropy_direction,
            iridescence,
            iridescence_ior,
            iridescence_thickness,
            diffuse_transmission,
            diffuse_transmission_color,
        } = principled;
        let inputs = [
            ("metallic", metallic),
            ("roughness", roughness),
            ("transmission", transmission),
            ("specular", specular),
            ("specular_color", specular_color),
            ("clearcoat", clearcoat),
            ("clearcoat_roughness", clearcoat_roughness),
            ("sheen_color", sheen_color),
            ("sheen_roughness", sheen_roughness),
            ("anisotropy", anisotropy),
            ("rotation", rotation),
            ("iridescence", iridescence),
            ("diffuse_transmission", diffuse_transmission),
        ];
        let record = self.body(Record::new("principled"), body);
        let default = Principled::default();
        let optional = [
            ("clearcoat_normal", clearcoat_normal.as_ref()),
            ("anisotropy_direction", anisotropy_direction.as_ref()),
            ("iridescence_ior", changed(iridescence_ior, &default.iridescence_ior)),
            ("iridescence_thickness", changed(iridescence_thickness, &default.iridescence_thickness)),
            ("diffuse_transmission_color", changed(diffuse_transmission_color, &default.diffuse_transmission_color)),
        ];
        let record = self.inputs(record, &inputs);
        optional.into_iter().fold(record, |record, (name, input)| record.part(name, self.optional(input)))
    }
}
