//! An object of the type `model`: all that a model or molecule file holds.

use std::sync::Arc;

use toml::de::DeValue;
use tsuya_figure::{Figure, Takes};
use tsuya_look::placed_lights;
use tsuya_scene::{Material, Object, check};

use super::builder::Builder;
use super::form::Form;
use super::placement::Course;
use super::table::Table;
use super::value::{FromValue, Value};
use crate::Error;
use crate::model::{AtomTypes, Model, Options};

/// As the flag has them, or as a list.
impl FromValue<'_> for AtomTypes {
    const EXAMPLE: &'static str = "[\"Si\", \"O\"]";
    const FORM: Form = Form::Own;

    fn read(value: Value) -> Result<Self, Error> {
        let items = value.toml.get_ref().as_array().map_or(std::slice::from_ref(value.toml), |items| items);
        let words: Option<Vec<&str>> = items.iter().map(|item| item.get_ref().as_str()).collect();
        let words = words.ok_or_else(|| value.mismatch("a list of elements", Self::EXAMPLE))?;
        words.join(",").parse().map_err(|mend| value.error("`atom_types` can't be used", mend))
    }
}

/// As its flag would have it. A list has commas between its items.
fn as_text(value: Value) -> Result<String, Error> {
    Ok(match value.toml.get_ref() {
        DeValue::String(text) => text.to_string(),
        DeValue::Array(items) => {
            items.iter().map(|item| as_text(value.part(item))).collect::<Result<Vec<_>, _>>()?.join(",")
        }
        _ => f64::read(value).map_err(|_| value.mismatch("text", "its flag's value, in quotes"))?.to_string(),
    })
}

fn figure(table: &mut Table) -> Result<Figure, Error> {
    let mut figure = Figure::default();
    for key in &Figure::KEYS {
        let Some(value) =
            table.value(key.name, if key.takes == Takes::Switch { bool::FORM } else { Form::Defined("flag") })
        else {
            continue;
        };
        let items = value.toml.get_ref().as_array().filter(|_| key.takes == Takes::Many);
        for value in items.map_or(vec![value], |items| items.iter().map(|item| value.part(item)).collect()) {
            let text = if key.takes == Takes::Switch { bool::read(value)?.to_string() } else { as_text(value)? };
            let mistake = |mend: String| {
                value.error(format!("`{}` can't be used", key.name), mend.lines().next().unwrap_or_default())
            };
            figure.set(key.name, &text).map_err(mistake)?;
        }
    }
    Ok(figure)
}

impl<'a> Builder<'a> {
    /// With what its lights are multiplied by.
    pub(super) fn model(&mut self, table: &mut Table<'a>) -> Result<(Arc<Model>, f32), Error> {
        let own_root = table.value("root", <&str>::FORM).map(|root| self.assets.path(root)).transpose()?;
        let options = Options {
            root: own_root.or_else(|| self.root.clone()),
            time: table.optional("time")?,
            shutter: table.optional("shutter")?,
            animation: table.optional::<&str>("animation")?.map(str::to_owned),
            variant: table.optional::<&str>("variant")?.map(str::to_owned),
            frame: table.optional("frame")?,
            smooth: table.optional("smooth")?,
            style: table.choice("style")?,
            figure: figure(table)?,
            trajectory: table.value("trajectory", <&str>::FORM).map(|file| self.assets.path(file)).transpose()?,
            frames: None,
            water: table.or("water", false)?,
            atom_types: table.optional("atom_types")?,
            normalize: table.or("normalize", false)?,
            radius: table.optional("radius")?,
            uncolored: !table.or("colors", true)?,
            keeps_animation: false,
            limits: self.assets.limits,
        };
        let lights = table.or("lights", 1.0)?;
        table.check_now(options.radius.map_or(Ok(()), |radius| check::positive("radius", radius)))?;
        table.check_now(check::non_negative("shutter", options.shutter.unwrap_or(0.0)))?;
        let file = table
            .file(check::non_negative("lights", lights).and(check::number("time", options.time.unwrap_or(0.0))))?;
        Ok((self.assets.model_file(file, options)?, lights))
    }

    /// `material` takes the place of all the model's own.
    pub(super) fn place_model(
        &mut self,
        table: &Table,
        ((model, lights), name): (&(Arc<Model>, f32), Option<&str>),
        material: Option<&Arc<Material>>,
        course: Course,
    ) -> Result<(), Error> {
        let transform = course.placement.between(model.scene.anchor, self.scene.anchor);
        let ids_before = self.scene.next_id() - 1;
        for object in &model.scene.objects {
            let (material, id) = (material.unwrap_or(&object.material).clone(), ids_before + object.id);
            let parts: Vec<&str> =
                name.into_iter().chain(model.scene.names.get(&object.id).map(String::as_str)).collect();
            self.scene.names.extend((!parts.is_empty()).then(|| (id, parts.join("/"))));
            let object = Object { material, id, ..object.clone() };
            self.place(table, course.place(object, [model.scene.anchor, self.scene.anchor]))?;
        }
        self.scene.annotations.add(&model.scene.annotations, transform);
        self.scene.lights.extend(placed_lights(&model.scene.lights, transform, *lights));
        Ok(())
    }
}
