//! `[materials.NAME]`, and an object's `material`.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Bsdf, Glow, Material, Microfacets, Relief, check, named_enum};

use super::builder::{Builder, Named};
use super::table::Table;
use super::value::{FromValue, Pair, Rgb, Value};
use super::vocabulary;
use crate::Error;
use crate::message::{quoted, suggest};

named_enum! {
    pub enum Kind {
        Phong = "phong",
        Diffuse = "diffuse",
        Metal = "metal",
        Glass = "glass",
        Conductor = "conductor",
        Emissive = "emissive",
        Principled = "principled",
        Subsurface = "subsurface",
        Boundary = "boundary",
        Mix = "mix",
    }
}

impl<'a> Builder<'a> {
    /// A material that is given by name or in place, within `depth` mixes.
    pub(super) fn material_reference(&mut self, value: Value<'a>, depth: usize) -> Result<Arc<Material>, Error> {
        if depth > Material::MAX_NESTING {
            let mend = format!("mixes nest at most {} deep, and none may be a part of itself", Material::MAX_NESTING);
            return Err(value.error("this material lies too deep within mixes", mend));
        }
        let Some(name) = value.toml.get_ref().as_str() else { return self.material(value, depth) };
        self.named_material(name, depth)?.ok_or_else(|| {
            let names: Vec<&str> = self.named_materials.keys().copied().collect();
            let define =
                "define it in a `[materials.NAME]` table, or in place like `{ type = \"diffuse\", color = 0.5 }`";
            let kinds = <Kind as tsuya_scene::Named>::names();
            let translated = vocabulary::translate(name, &kinds).filter(|_| names.is_empty()).map(|(kind, _)| kind);
            let mend = match kinds.iter().copied().find(|&kind| kind == name).or(translated) {
                Some(kind) => format!("that is a type: write `{{ type = \"{kind}\" }}`"),
                None if names.is_empty() => define.to_owned(),
                None => suggest(name, &names),
            };
            value.error(format!("there is no material named {}", quoted(name)), mend)
        })
    }

    pub(super) fn named_material(&mut self, name: &'a str, depth: usize) -> Result<Option<Arc<Material>>, Error> {
        let material = match self.named_materials.get(name) {
            None => return Ok(None),
            Some(Named::Read(material)) => material.clone(),
            Some(&Named::Unread(value)) => self.material(value, depth)?,
        };
        self.named_materials.insert(name, Named::Read(material.clone()));
        Ok(Some(material))
    }

    fn material(&mut self, value: Value<'a>, depth: usize) -> Result<Arc<Material>, Error> {
        let example = "`[materials.NAME]` above its keys, or `{ type = \"diffuse\", color = 0.5 }`";
        let table = &mut Table::read(value).map_err(|_| value.mismatch("a material's table", example))?;
        let material = match table.kind()? {
            Kind::Mix => self.mix(table, depth)?,
            Kind::Boundary => Material::new(Bsdf::Boundary(self.filling(table)?), 0.0),
            Kind::Emissive => {
                let radiance = self.optional_color(table, "radiance")?;
                let radiance = table.demand("radiance", radiance, Rgb::EXAMPLE).unwrap_or_default();
                self.finish(table, Material::emissive(radiance))?
            }
            kind => self.reflecting(table, kind)?,
        };
        table.check(material.validate()).map(|()| Arc::new(material))
    }

    fn mix(&mut self, table: &mut Table<'a>, depth: usize) -> Result<Material, Error> {
        let (parts, amount) = (table.optional::<Pair<Value>>("materials")?, self.number(table, "amount", 0.5)?);
        let Some(Pair([first, second])) = table.demand("materials", parts, "[\"paint\", \"rust\"]") else {
            return Ok(Material::default());
        };
        let parts = [self.material_reference(first, depth + 1)?, self.material_reference(second, depth + 1)?];
        Ok(Material::new(Bsdf::Mix { parts, amount }, 0.0))
    }

    fn reflecting(&mut self, table: &mut Table<'a>, kind: Kind) -> Result<Material, Error> {
        let bsdf = match kind {
            Kind::Phong => Bsdf::Phong {
                specular: self.color(table, "specular", 0.0)?,
                shininess: self.number(table, "shininess", 32.0)?,
            },
            Kind::Metal => Bsdf::Metal { fuzz: self.number(table, "fuzz", 0.0)? },
            Kind::Glass => Bsdf::Glass {
                body: self.body(table)?,
                fresnel: table.choice("fresnel")?.unwrap_or_default(),
                microfacets: self.microfacets(table)?,
            },
            Kind::Subsurface => Bsdf::Subsurface(self.subsurface(table)?),
            Kind::Conductor => self.conductor(table)?,
            Kind::Principled => Bsdf::Principled(Box::new(self.principled(table)?)),
            _ => Bsdf::Diffuse(table.choice("scatter")?.unwrap_or_default()),
        };
        let only_tints = matches!(bsdf, Bsdf::Glass { .. } | Bsdf::Conductor { index: Some(_), .. });
        let color = self.color(table, "color", if only_tints { 1.0 } else { Material::DEFAULT_COLOR.x })?;
        let (emission, strength) = (self.color(table, "emission", 0.0)?, table.or("emission_strength", 1.0)?);
        table.check_now(check::non_negative("emission_strength", strength))?;
        let unlit = kind == Kind::Principled && table.or("unlit", false)?;
        let material = self.finish(
            table,
            Material { emission: emission.scaled(Vec3::splat(strength)), ..Material::new(bsdf, color) },
        )?;
        Ok(if unlit { material.unlit() } else { material })
    }

    /// The keys that every surface has.
    fn finish(&mut self, table: &mut Table, material: Material) -> Result<Material, Error> {
        let glow = if table.or("two_sided", false)? { Glow::BothSides } else { Glow::Front };
        let (alpha, alpha_cutoff) = (self.optional_number(table, "alpha")?, table.optional("alpha_cutoff")?);
        if alpha.is_none() && alpha_cutoff.is_some() {
            return Err(table.error("`alpha_cutoff` has no `alpha` to cut", "add one, like `alpha = \"leaf.png\"`"));
        }
        let relief = match (self.optional_color(table, "normal")?, self.optional_color(table, "bump")?) {
            (Some(_), Some(_)) => {
                return Err(table.error("the material has two kinds of relief", "keep one of `normal` and `bump`"));
            }
            (normal, bump) => normal.map(Relief::Normal).or(bump.map(Relief::Bump)),
        };
        Ok(Material { glow, alpha, alpha_cutoff, relief, ..material })
    }

    fn microfacets(&mut self, table: &mut Table) -> Result<Microfacets, Error> {
        Ok(Microfacets {
            roughness: self.number(table, "roughness", 0.0)?,
            anisotropy: self.number(table, "anisotropy", 0.0)?,
            rotation: self.number(table, "rotation", 0.0)?,
            compensate: table.or("compensate", true)?,
        })
    }

    fn conductor(&mut self, table: &mut Table) -> Result<Bsdf, Error> {
        let index = match (self.optional_color(table, "eta")?, self.optional_color(table, "k")?) {
            (None, None) => None,
            (eta, k) => table
                .demand("eta", eta, "[0.14, 0.37, 1.44]")
                .zip(table.demand("k", k, "[3.98, 2.39, 1.6]"))
                .map(Into::into),
        };
        Ok(Bsdf::Conductor { index, microfacets: self.microfacets(table)? })
    }
}
