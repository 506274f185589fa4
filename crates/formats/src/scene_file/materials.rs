//! `[materials.NAME]`, and an object's `material`.

use tsuya_scene::{Color, Material, named_enum};

use super::Builder;
use super::table::{Table, Value};
use super::value::{FromValue, Rgb};
use crate::Error;
use crate::message::{quoted, suggest};

named_enum! {
    pub enum Kind {
        Phong = "phong",
        Diffuse = "diffuse",
        Metal = "metal",
        Glass = "glass",
    }
}

impl Builder<'_> {
    /// Adds the material in a table, and returns its index.
    pub(super) fn material(&mut self, value: Value) -> Result<usize, Error> {
        let example = "`[materials.NAME]` above its keys, or `{ type = \"diffuse\", color = 0.5 }`";
        let mut table = Table::read(value).map_err(|_| value.mismatch("a material's table", example))?;
        let color = |table: &mut Table| table.or("color", Rgb(Material::DEFAULT_COLOR)).map(|Rgb(color)| color);
        let material = match table.kind()? {
            Kind::Phong => Material::Phong {
                color: color(&mut table)?,
                specular: table.or("specular", Rgb(Color::ZERO))?.0,
                shininess: table.or("shininess", 32.0)?,
            },
            Kind::Diffuse => {
                Material::Diffuse { color: color(&mut table)?, scatter: table.choice("scatter")?.unwrap_or_default() }
            }
            Kind::Metal => Material::Metal { color: color(&mut table)?, fuzz: table.or("fuzz", 0.0)? },
            Kind::Glass => {
                Material::Glass { ior: table.or("ior", 1.5)?, fresnel: table.choice("fresnel")?.unwrap_or_default() }
            }
        };
        table.check(material.validate())?;
        Ok(self.scene.add_material(material))
    }

    /// The index of a material that is given by name or in place.
    pub(super) fn material_reference(&mut self, value: Value) -> Result<usize, Error> {
        let Some(name) = value.toml.get_ref().as_str() else { return self.material(value) };
        self.named_materials.get(name).copied().ok_or_else(|| {
            let names: Vec<&str> = self.named_materials.keys().copied().collect();
            let define =
                "define it in a `[materials.NAME]` table, or in place like `{ type = \"diffuse\", color = 0.5 }`";
            let mend = if names.is_empty() { define.to_owned() } else { suggest(name, &names) };
            value.error(format!("there is no material named {}", quoted(name)), mend)
        })
    }
}
