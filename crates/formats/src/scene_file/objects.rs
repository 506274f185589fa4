//! `[[objects]]`.

use std::sync::Arc;

use glam::Affine3A;
use tsuya_scene::object::{check_reach, check_transform};
use tsuya_scene::{Material, Object, Scene, Shape, check, named_enum};

use super::assets::is_other_model;
use super::schema::Form;
use super::table::{Table, Value};
use super::value::Tables;
use super::{Builder, placement};
use crate::Error;
use crate::model::Model;

named_enum! {
    pub enum Kind {
        Sphere = "sphere",
        Plane = "plane",
        Cylinder = "cylinder",
        Quad = "quad",
        Disk = "disk",
        Box = "box",
        Particles = "particles",
        Mesh = "mesh",
        Model = "model",
    }
}

/// What an object's table describes.
enum Content {
    Shape(Shape),
    /// With what its lights are multiplied by.
    Model((Arc<Model>, f32)),
}

impl<'a> Builder<'a> {
    pub(super) fn object(&mut self, mut table: Table<'a>) -> Result<(), Error> {
        let (kind, material, name) =
            (table.kind()?, table.value("material", Form::Defined("material")), table.optional("name")?);
        let (transform, instances) = (placement::transform(&mut table)?, table.optional("instances")?);
        let names_model = kind == Kind::Mesh
            && table
                .entries()
                .any(|value| value.key == "file" && value.toml.get_ref().as_str().is_some_and(is_other_model));
        let content = self.content(if names_model { Kind::Model } else { kind }, &mut table)?;
        let mut material = material.map(|material| self.material_reference(material, 0)).transpose()?;
        if let Content::Shape(shape) = &content {
            // A reader has checked its own shape, which many objects may share.
            table.check(if shape.address().is_some() { Ok(()) } else { shape.validate() })?;
            remark(shape, material.get_or_insert_default())
                .into_iter()
                .for_each(|remark| self.warn_about(&table, remark));
        }
        let Some(Tables(instances)) = instances else {
            return self.place_content(&table, (&content, name), material, transform);
        };
        let parts = if let Content::Model((model, _)) = &content { model.scene.objects.len() } else { 1 };
        self.make_room(&table, instances.len() * parts)?;
        if instances.is_empty() {
            self.warn_about(&table, "this object has no instances, so it is not drawn");
        }
        instances.into_iter().try_for_each(|mut instance| {
            let (own, outer) =
                (instance.value("material", Form::Defined("material")), placement::transform(&mut instance)?);
            let own = own.map(|own| self.material_reference(own, 0)).transpose()?;
            let name = instance.optional("name")?.or(name);
            self.place_content(&instance, (&content, name), own.or_else(|| material.clone()), outer * transform)
        })
    }

    fn place_content(
        &mut self,
        table: &Table,
        (content, name): (&Content, Option<&str>),
        material: Option<Arc<Material>>,
        transform: Affine3A,
    ) -> Result<(), Error> {
        table.finish()?;
        self.scene.names.extend(name.map(|name| (self.scene.next_id(), name.to_owned())));
        match content {
            Content::Model(model) => self.place_model(table, (model, name), material.as_ref(), transform),
            Content::Shape(shape) => self.place(
                table,
                Object {
                    shape: shape.clone(),
                    material: material.unwrap_or_default(),
                    transform,
                    id: self.scene.next_id(),
                },
            ),
        }
    }

    pub(super) fn place(&mut self, table: &Table, object: Object) -> Result<(), Error> {
        let extent = match object.shape.address() {
            Some(address) => *self.extents.entry(address).or_insert_with(|| object.shape.extent()),
            None => object.shape.extent(),
        };
        table.check_now(check_transform("scale", &object.transform).and(check_reach(&object.transform, extent)))?;
        self.make_room(table, 1)?;
        self.scene.objects.push(object);
        Ok(())
    }

    fn make_room(&mut self, table: &Table, objects: usize) -> Result<(), Error> {
        if self.scene.objects.len() + objects > Scene::MAX_OBJECTS {
            let mend = format!("a scene holds at most {}", Scene::MAX_OBJECTS);
            return Err(table.error("there are too many objects", mend));
        }
        self.scene.objects.reserve(objects);
        Ok(())
    }

    fn content(&mut self, kind: Kind, table: &mut Table<'a>) -> Result<Content, Error> {
        Ok(Content::Shape(match kind {
            Kind::Sphere => Shape::Sphere { center: table.required("center")?, radius: table.required("radius")? },
            Kind::Plane => Shape::Plane { point: table.required("point")?, normal: table.required("normal")? },
            Kind::Cylinder => Shape::Cylinder {
                from: table.required("from")?,
                to: table.required("to")?,
                radius: table.required("radius")?,
                caps: table.or("caps", true)?,
            },
            Kind::Quad => {
                Shape::Quad { corner: table.required("corner")?, u: table.required("u")?, v: table.required("v")? }
            }
            Kind::Disk => Shape::Disk {
                center: table.required("center")?,
                normal: table.required("normal")?,
                radius: table.required("radius")?,
            },
            Kind::Box => Shape::Box { min: table.required("min")?, max: table.required("max")? },
            Kind::Particles => self.particles(table)?,
            Kind::Mesh => self.mesh(table)?,
            Kind::Model => return self.model(table).map(Content::Model),
        }))
    }

    fn particles(&mut self, table: &mut Table<'a>) -> Result<Shape, Error> {
        let radius = table.optional("radius")?;
        let file = file(table, radius.map_or(Ok(()), |radius| check::positive("radius", radius)))?;
        let particles = self.particles_file(file, radius)?;
        particles
            .map(Shape::Particles)
            .ok_or_else(|| file.error("the points in this file have no radius", "add one, like `radius = 0.01`"))
    }

    fn mesh(&mut self, table: &mut Table<'a>) -> Result<Shape, Error> {
        let smooth = table.optional("smooth")?;
        let file = file(table, Ok(()))?;
        if let Some(mesh) = self.mesh_file(file, smooth)? {
            return Ok(Shape::Mesh(mesh));
        }
        self.warn_about(
            table,
            "this file has no faces, so its points are drawn; `type = \"particles\"` lets you size them",
        );
        let points = self.particles_file(file, Some(0.0))?.unwrap_or_default();
        let sized = self.particles_file(file, Some(points.touching_radius()))?;
        Ok(Shape::Particles(sized.unwrap_or_default()))
    }
}

/// The last key of its table: faults in the others are reported before a large file is read.
pub(super) fn file<'a>(table: &mut Table<'a>, checked: check::Checked) -> Result<Value<'a>, Error> {
    let file = table.value("file", Form::Defined("text"));
    table.check(checked)?;
    file.ok_or_else(|| table.error("`file` is missing", "add it, like `file = \"model.ply\"`"))
}

/// Why an object will not look as its user expects.
fn remark(shape: &Shape, material: &Material) -> Option<&'static str> {
    match shape {
        Shape::Cylinder { from, to, .. } if from.distance(*to) < check::MIN_LENGTH => {
            Some("this cylinder has no length, so it is not drawn")
        }
        Shape::Particles(particles) if particles.spheres.iter().all(|sphere| sphere.w == 0.0) => {
            Some("these particles are not drawn: the file has no point with a radius above 0")
        }
        Shape::Mesh(mesh) if mesh.triangles.is_empty() => {
            Some("this mesh is not drawn: none of its faces has three corners")
        }
        Shape::Mesh(mesh) if mesh.uvs[0].is_empty() && material.color.texture.is_some() => {
            Some("this mesh has no texture coordinates, so the texture repeats on every triangle")
        }
        _ => None,
    }
}
