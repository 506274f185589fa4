//! The digest of a material.

use std::sync::Arc;

use tsuya_scene::{Body, Bsdf, Glow, Input, Material, Microfacets, Named, Principled, Relief, Texture};

use super::{Record, Walk};

impl Walk<'_> {
    fn texture(
        &mut self,
        Texture { image, srgb, channel, wrap, nearest, transform, uv_set, range }: &Texture,
    ) -> Record {
        let record = Record::new("texture").part("image", Some(self.image(image)));
        let record = record.flag("srgb", *srgb == Some(true)).flag("linear", *srgb == Some(false));
        let record = record.word("channel", channel.map_or("", Named::name)).flag("nearest", *nearest);
        let record = record.word("wrap_u", wrap[0].name()).word("wrap_v", wrap[1].name());
        let record = record.numbers("transform", transform.to_cols_array()).numbers("uv_set", [*uv_set as f32]);
        record.numbers("low", range[0].into()).numbers("high", range[1].into())
    }

    /// A plain zero is left out. For a new input with another default, leave out that value instead.
    fn inputs(&mut self, record: Record, inputs: &[(&str, &Input)]) -> Record {
        inputs.iter().fold(record, |record, &(name, Input { value, texture })| {
            let texture = texture.as_ref().map(|texture| self.shared(texture, Self::texture));
            record.numbers(name, value.to_array()).part(name, texture)
        })
    }

    fn optional(&mut self, input: Option<&Input>) -> Option<u128> {
        input.map(|input| self.inputs(Record::new("input"), &[("value", input)]).digest())
    }

    pub(super) fn material(&mut self, material: &Arc<Material>) -> u128 {
        self.shared(material, |walk, material| {
            let Material { bsdf, color, keeps_color, emission, glow, relief, alpha, alpha_cutoff, hides_back } =
                material;
            let glow = match glow {
                Glow::Front => "",
                Glow::BothSides => "both-sides",
                Glow::Unlit => "unlit",
            };
            let (relief, map) = match relief {
                None => ("", None),
                Some(Relief::Normal(map)) => ("normal", Some(map)),
                Some(Relief::Bump(map)) => ("bump", Some(map)),
            };
            let record = walk.bsdf(bsdf);
            let record = walk.inputs(record, &[("color", color), ("emission", emission)]).word("glow", glow);
            let record = record.part(relief, walk.optional(map)).part("alpha", walk.optional(alpha.as_ref()));
            let record = record.flag("masks", alpha_cutoff.is_some()).numbers("cutoff", [alpha_cutoff.unwrap_or(0.0)]);
            record.flag("keeps_color", *keeps_color).flag("hides_back", *hides_back)
        })
    }

    fn bsdf(&mut self, bsdf: &Bsdf) -> Record {
        match bsdf {
            Bsdf::None => Record::new("none"),
            Bsdf::Phong { specular, shininess } => {
                self.inputs(Record::new("phong"), &[("specular", specular), ("shininess", shininess)])
            }
            Bsdf::Diffuse(scatter) => Record::new("diffuse").word("scatter", scatter.name()),
            Bsdf::Metal { fuzz } => self.inputs(Record::new("metal"), &[("fuzz", fuzz)]),
            Bsdf::Glass { body, fresnel, microfacets } => {
                let record = self.body(Record::new("glass").word("fresnel", fresnel.name()), body);
                self.microfacets(record, microfacets)
            }
            Bsdf::Conductor { index, microfacets } => {
                let [eta, k] = [0, 1].map(|part| self.optional(index.as_ref().map(|index| &index[part])));
                self.microfacets(Record::new("conductor").part("eta", eta).part("k", k), microfacets)
            }
            Bsdf::Principled(principled) => self.principled(principled),
            Bsdf::Mix { parts, amount } => {
                let [first, second] = parts.each_ref().map(|part| Some(self.material(part)));
                self.inputs(Record::new("mix").part("first", first).part("second", second), &[("amount", amount)])
            }
        }
    }

    fn microfacets(
        &mut self,
        record: Record,
        Microfacets { roughness, anisotropy, rotation, compensate }: &Microfacets,
    ) -> Record {
        let inputs = [("roughness", roughness), ("anisotropy", anisotropy), ("rotation", rotation)];
        self.inputs(record, &inputs).flag("uncompensated", !compensate)
    }

    fn body(&mut self, record: Record, Body { ior, thin, attenuation_color, attenuation_distance }: &Body) -> Record {
        let record = self.inputs(record, &[("ior", ior)]).flag("thin", *thin);
        record.numbers("attenuation", attenuation_color.extend(*attenuation_distance).to_array())
    }

    fn principled(&mut self, principled: &Principled) -> Record {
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
        ];
        let record = self.body(Record::new("principled"), body);
        self.inputs(record, &inputs).part("clearcoat_normal", self.optional(clearcoat_normal.as_ref()))
    }
}
