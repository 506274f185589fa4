//! An object of the type `model`: all that a model or molecule file holds.

use std::sync::Arc;

use glam::Affine3A;
use tsuya_scene::{Material, Object, check};

use super::Builder;
use super::assets::resolve;
use super::table::Table;
use crate::Error;
use crate::model::{Model, Options};

impl<'a> Builder<'a> {
    /// With what its lights are multiplied by.
    pub(super) fn model(&mut self, table: &mut Table<'a>) -> Result<(Arc<Model>, f32), Error> {
        let own_root = table.optional::<&str>("root")?.map(|root| resolve(table.place().0.path, root));
        let options = Options {
            root: own_root.or_else(|| self.root.clone()),
            time: table.optional("time")?,
            animation: table.optional::<&str>("animation")?.map(str::to_owned),
            variant: table.optional::<&str>("variant")?.map(str::to_owned),
            frame: table.optional("frame")?,
            smooth: table.optional("smooth")?,
            style: table.choice("style")?,
            coloring: table.choice("color_by")?,
            water: table.or("water", false)?,
            uncolored: !table.or("colors", true)?,
        };
        let lights = table.or("lights", 1.0)?;
        let file = super::objects::file(
            table,
            check::non_negative("lights", lights).and(check::number("time", options.time.unwrap_or(0.0))),
        )?;
        Ok((self.model_file(file, options)?, lights))
    }

    /// `material` takes the place of all the model's own.
    pub(super) fn place_model(
        &mut self,
        table: &Table,
        ((model, lights), name): (&(Arc<Model>, f32), Option<&str>),
        material: Option<&Arc<Material>>,
        transform: Affine3A,
    ) -> Result<(), Error> {
        let ids_before = self.scene.next_id() - 1;
        for object in &model.scene.objects {
            let (material, id) = (material.unwrap_or(&object.material).clone(), ids_before + object.id);
            let parts: Vec<&str> =
                name.into_iter().chain(model.scene.names.get(&object.id).map(String::as_str)).collect();
            self.scene.names.extend((!parts.is_empty()).then(|| (id, parts.join("/"))));
            self.place(
                table,
                Object { shape: object.shape.clone(), material, transform: transform * object.transform, id },
            )?;
        }
        self.scene.lights.extend(model.lights(transform, *lights));
        Ok(())
    }
}
