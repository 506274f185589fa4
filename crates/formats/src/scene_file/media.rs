//! `[media.NAME]`, a material's `medium`, and the other keys of what light can enter.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use tsuya_scene::{Body, Field, Material, Medium, Subsurface, check};

use super::builder::Builder;
use super::form::Form;
use super::table::Table;
use super::value::{FromValue, Rgb, Value};
use crate::Error;
use crate::message::{quoted, suggest};

impl<'a> Builder<'a> {
    pub(super) fn medium(&mut self, value: Value<'a>) -> Result<Arc<Medium>, Error> {
        let example = "`[media.NAME]` above its keys, or `{ scattering = 0.5 }`";
        let mut table = Table::read(value).map_err(|_| value.mismatch("a medium's table", example))?;
        let mut color = |key| table.or(key, Rgb::default()).map(|Rgb(color)| color);
        let (absorption, scattering, emission) = (color("absorption")?, color("scattering")?, color("emission")?);
        let (anisotropy, temperature) = (table.or("anisotropy", 0.0)?, table.optional("temperature")?);
        let [density, flame] = ["density", "flame"].map(|key| table.value(key, Form::Defined("field")));
        // Faults in these are reported before a large file is read.
        let plain = Medium { absorption, scattering, anisotropy, emission, temperature, ..Medium::default() };
        table.check(plain.validate())?;
        let [density, flame] = [density, flame].map(|field| field.map(|field| self.field(field)).transpose());
        let medium = Medium { density: density?, flame: flame?, ..plain };
        if emission == Vec3::ZERO && (medium.flame.is_some() || temperature.is_some()) {
            self.warn_about(&table, "this medium has no `emission`, so it doesn't glow");
        }
        table.check(medium.validate()).map(|()| Arc::new(medium))
    }

    fn field(&mut self, value: Value<'a>) -> Result<Field, Error> {
        if let Ok(number) = f32::read(value) {
            return Ok(Field::Solid(number.into()));
        }
        let example = "`{ file = \"smoke.npy\", min = [0, 0, 0], max = [1, 1, 1] }`, or `{ noise = [0, 1] }`";
        let mut table =
            Table::read(value).map_err(|_| value.mismatch("a number, a grid or a solid texture", example))?;
        if table.entries().all(|entry| entry.key != "file") {
            return self.texture(table).map(Field::Solid);
        }
        let (name, min, max) = (table.optional("name")?, table.optional("min")?, table.optional::<Vec3>("max")?);
        let is_solid =
            min.zip(max).is_none_or(|(min, max): (Vec3, Vec3)| (max - min).min_element() >= check::MIN_LENGTH);
        let file = table.file(check::require(
            is_solid,
            "max",
            "is not above `min` on every axis",
            "put the larger coordinates in `max`",
        ))?;
        match (self.assets.grid(file, name)?, min, max) {
            ((grid, _), Some(min), Some(max)) => Ok(Field::boxed(grid, min, max)),
            ((grid, Some(placement)), None, None) => Ok(Field::Grid { grid, placement }),
            _ => Err(table
                .error("the grid has no box to fill", "give both corners, like `min = [0, 0, 0], max = [1, 1, 1]`")),
        }
    }

    /// A medium that is given by name or in place.
    fn medium_reference(&mut self, value: Value<'a>) -> Result<Arc<Medium>, Error> {
        let Some(name) = value.toml.get_ref().as_str() else { return self.medium(value) };
        self.named_media.get(name).cloned().ok_or_else(|| {
            let names: Vec<&str> = self.named_media.keys().copied().collect();
            let define = "define it in a `[media.NAME]` table, or in place like `{ scattering = 0.5 }`";
            let mend = if names.is_empty() { define.to_owned() } else { suggest(name, &names) };
            value.error(format!("there is no medium named {}", quoted(name)), mend)
        })
    }

    /// The keys of a `boundary`.
    pub(super) fn filling(&mut self, table: &mut Table<'a>) -> Result<Body, Error> {
        let medium =
            table.value("medium", Form::Defined("medium")).map(|own| self.medium_reference(own)).transpose()?;
        Ok(Body { medium, priority: table.or("priority", 0)?, ..Body::default() })
    }

    pub(super) fn body(&mut self, table: &mut Table<'a>) -> Result<Body, Error> {
        Ok(Body {
            ior: self.number(table, "ior", 1.5)?,
            thin: table.or("thin", false)?,
            attenuation_color: table.or("attenuation_color", Rgb(Vec3::ONE))?.0,
            attenuation_distance: table.or("attenuation_distance", 1.0)?,
            abbe: table.optional("abbe")?,
            ..self.filling(table)?
        })
    }

    pub(super) fn subsurface(&mut self, table: &mut Table) -> Result<Subsurface, Error> {
        let (ior, priority) = (self.number(table, "ior", Subsurface::DEFAULT_IOR)?, table.or("priority", 0)?);
        Ok(Subsurface {
            mean_free_path: table.required::<Rgb>("mean_free_path")?.0,
            roughness: self.number(table, "roughness", Subsurface::DEFAULT_ROUGHNESS)?,
            body: Body { ior, priority, ..Body::default() },
        })
    }
}

/// The material for a shape whose coordinates are measured from `anchor`.
pub fn anchored(material: Arc<Material>, anchor: DVec3) -> Arc<Material> {
    let medium = material.body().and_then(|body| body.medium.as_deref());
    let Some(mut medium) = medium.filter(|own| anchor != DVec3::ZERO && own.fields().next().is_some()).cloned() else {
        return material;
    };
    for field in medium.density.iter_mut().chain(&mut medium.flame) {
        if let Field::Grid { placement, .. } = field {
            *placement = Affine3A { translation: (placement.translation.as_dvec3() - anchor).as_vec3a(), ..*placement };
        }
    }
    let mut material = Material::clone(&material);
    material.bsdf.body_mut().into_iter().for_each(|body| body.medium = Some(Arc::new(medium.clone())));
    Arc::new(material)
}
