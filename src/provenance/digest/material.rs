//! The digest of a material.

use std::sync::Arc;

use glam::Affine3A;
use tsuya_scene::{
    Body, Bsdf, Figure, Glow, Input, Mapping, Material, Microfacets, Named, Pattern, Relief, Subsurface, Texture,
};

use super::{Record, Walk};

fn of_pattern(Pattern { figure, octaves, gain, is_creased, distortion, levels }: Pattern) -> u128 {
    let record = Record::new(match figure {
        Figure::Checker => "checker",
        Figure::Noise => "noise",
        Figure::Marble => "marble",
    });
    record
        .numbers("shape", [octaves as f32, gain, distortion])
        .flag("creased", is_creased)
        .numbers("levels", levels)
        .digest()
}

impl Walk<'_> {
    fn texture(
        &mut self,
        Texture { image, srgb, channel, wrap, nearest, transform, uv_set, range, mapping, pattern, space, is_in_world }: &Texture,
    ) -> Record {
        let record = Record::new("texture").part("image", Some(self.image(image)));
        let record = record.flag("srgb", *srgb == Some(true)).flag("linear", *srgb == Some(false));
        let record = record.word("channel", channel.map_or("", Named::name)).flag("nearest", *nearest);
        let record = record.word("wrap_u", wrap[0].name()).word("wrap_v", wrap[1].name());
        let record = record.numbers("transform", transform.to_cols_array()).numbers("uv_set", [*uv_set as f32]);
        let record = record.word("mapping", if *mapping == Mapping::Uv { "" } else { mapping.name() });
        let space = if *space == Affine3A::IDENTITY { [0.0; 12] } else { space.to_cols_array() };
        let record =
            record.part("pattern", pattern.map(of_pattern)).numbers("space", space).flag("world", *is_in_world);
        record.numbers("low", range[0].into()).numbers("high", range[1].into())
    }

    /// A plain zero is left out. For a new input with another default, leave out that value instead.
    pub(super) fn inputs(&mut self, record: Record, inputs: &[(&str, &Input)]) -> Record {
        inputs.iter().fold(record, |record, &(name, Input { value, texture })| {
            let texture = texture.as_ref().map(|texture| self.shared(texture, Self::texture));
            record.numbers(name, value.to_array()).part(name, texture)
        })
    }

    pub(super) fn optional(&mut self, input: Option<&Input>) -> Option<u128> {
        input.map(|input| self.inputs(Record::new("input"), &[("value", input)]).digest())
    }

    pub(super) fn material(&mut self, material: &Arc<Material>) -> u128 {
        self.shared(material, |walk, material| {
            let Material { bsdf, color, keeps_color, emission, glow, relief, alpha, alpha_cutoff, hides_back, sides } =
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
            let record = sides.iter().fold(record, |record, [inside, outside]| {
                record.flag("declares", true).part("inside", walk.medium(inside)).part("outside", walk.medium(outside))
            });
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
            Bsdf::Subsurface(Subsurface { mean_free_path, roughness, body }) => {
                let record =
                    self.body(Record::new("subsurface").numbers("mean_free_path", mean_free_path.to_array()), body);
                self.inputs(record, &[("roughness", roughness)])
            }
            Bsdf::Boundary(body) => self.body(Record::new("boundary"), body),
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

    pub(super) fn body(&mut self, record: Record, body: &Body) -> Record {
        let Body { ior, thin, attenuation_color, attenuation_distance, medium, priority, abbe, is_relative } = body;
        let record = self.inputs(record, &[("ior", ior)]).flag("thin", *thin).part("medium", self.medium(medium));
        let record = record
            .numbers("priority", [*priority as f32])
            .numbers("abbe", [abbe.unwrap_or(0.0)])
            .flag("relative", *is_relative);
        record.numbers("attenuation", attenuation_color.extend(*attenuation_distance).to_array())
    }
}
