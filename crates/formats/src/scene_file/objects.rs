//! `[[objects]]`.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, DVec3};
use tsuya_scene::{Material, Object, Shape, check, named_enum};

use super::assets::Shapes;
use super::builder::Builder;
use super::form::Form;
use super::media;
use super::placement::{self, Course};
use super::table::{Table, Tables};
use super::value::FromValue;
use crate::Error;
use crate::flaws::is_in_range;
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
    Shapes(Shapes),
    /// With what its lights are multiplied by.
    Model((Arc<Model>, f32)),
}

/// What labels call an object.
#[derive(Clone)]
struct Title<'a> {
    name: Option<&'a str>,
    /// Its file's name without the extension.
    stem: Option<Arc<str>>,
    category: Option<u32>,
}

impl<'a> Builder<'a> {
    pub(super) fn object(&mut self, mut table: Table<'a>) -> Result<(), Error> {
        let (kind, material, name) =
            (table.kind()?, table.value("material", Form::Defined("material")), table.optional("name")?);
        let (course, instances) = (placement::course(&mut table)?, table.optional("instances")?);
        let file = table.entries().find(|value| value.key == "file").and_then(|file| <&str>::read(file).ok());
        let stem = file.and_then(|file| Path::new(file).file_stem()?.to_str()).map(Arc::from);
        let title = Title { name, stem, category: table.optional("category")? };
        let names_model =
            kind == Kind::Mesh && table.entries().any(|value| value.key == "file" && self.assets.is_other_model(value));
        let content = self.content(if names_model { Kind::Model } else { kind }, &mut table)?;
        let mut material = material.map(|material| self.material_reference(material, 0)).transpose()?;
        for shape in if let Content::Shapes(own) = &content { &own.parts[..] } else { &[] } {
            // A reader has checked its own shape, which many objects may share.
            table.check(if shape.address().is_some() { Ok(()) } else { shape.validate() })?;
            remark(shape, material.get_or_insert_default())
                .into_iter()
                .for_each(|remark| self.warn_about(&table, remark));
        }
        let Some(Tables(instances)) = instances else {
            return self.place_content(&table, (&content, title), material, course);
        };
        let parts = if let Content::Model((model, _)) = &content { model.scene.objects.len() } else { 1 };
        self.make_room(&table, instances.len() * parts)?;
        if instances.is_empty() {
            self.warn_about(&table, "this object has no instances, so it is not drawn");
        }
        instances.into_iter().try_for_each(|mut instance| {
            let (own, outer) =
                (instance.value("material", Form::Defined("material")), placement::course(&mut instance)?);
            let own = own.map(|own| self.material_reference(own, 0)).transpose()?;
            let name = instance.optional("name")?.or(name);
            let title = Title { name, category: instance.optional("category")?.or(title.category), ..title.clone() };
            self.place_content(&instance, (&content, title), own.or_else(|| material.clone()), course.within(outer))
        })
    }

    fn place_content(
        &mut self,
        table: &Table,
        (content, Title { name, stem, category }): (&Content, Title),
        material: Option<Arc<Material>>,
        course: Course,
    ) -> Result<(), Error> {
        table.finish()?;
        let id = self.scene.next_id();
        self.scene.names.extend(name.map(|name| (id, name.to_owned())));
        match content {
            Content::Model(model) => self.place_model(table, (model, name), material.as_ref(), course),
            Content::Shapes(Shapes { parts, anchor }) => {
                let material = media::anchored(material.unwrap_or_default(), *anchor);
                parts.iter().try_for_each(|shape| {
                    let object = Object::new(shape.clone(), material.clone(), Affine3A::IDENTITY, id);
                    self.place(table, course.place(object, [*anchor, self.scene.anchor]))
                })
            }
        }?;
        // A bare shape is a group as it is, unless an anchor hides where its origin lies.
        if stem.is_some() || category.is_some() || self.scene.anchor != DVec3::ZERO {
            let kind = self.scene.objects.last().map_or("", |object| object.shape.kind());
            let name = name.map(Arc::from).or(stem).unwrap_or_else(|| kind.into());
            self.scene.group([id, self.scene.next_id() - 1], name, category, course.placement.exact);
        }
        Ok(())
    }

    fn content(&mut self, kind: Kind, table: &mut Table<'a>) -> Result<Content, Error> {
        // In a scene that has an anchor, a shape's first point is its own.
        let (mut anchor, is_anchored) = (None, self.scene.anchor != DVec3::ZERO);
        let mut point = |table: &mut Table, key| {
            let point: DVec3 = table.required(key)?;
            let own = if is_anchored && is_in_range(point) { point } else { DVec3::ZERO };
            Ok::<_, Error>((point - *anchor.get_or_insert(own)).as_vec3())
        };
        let shape = match kind {
            Kind::Sphere => Shape::Sphere { center: point(table, "center")?, radius: table.required("radius")? },
            Kind::Plane => Shape::Plane { point: point(table, "point")?, normal: table.required("normal")? },
            Kind::Cylinder => Shape::Cylinder {
                from: point(table, "from")?,
                to: point(table, "to")?,
                radius: table.required("radius")?,
                caps: table.or("caps", true)?,
            },
            Kind::Quad => {
                Shape::Quad { corner: point(table, "corner")?, u: table.required("u")?, v: table.required("v")? }
            }
            Kind::Disk => Shape::Disk {
                center: point(table, "center")?,
                normal: table.required("normal")?,
                radius: table.required("radius")?,
            },
            Kind::Box => Shape::Box { min: point(table, "min")?, max: point(table, "max")? },
            Kind::Particles => return self.particles(table).map(Content::Shapes),
            Kind::Mesh => return self.mesh(table).map(Content::Shapes),
            Kind::Model => return self.model(table).map(Content::Model),
        };
        Ok(Content::Shapes(Shapes { parts: vec![shape], anchor: anchor.unwrap_or_default() }))
    }

    fn particles(&mut self, table: &mut Table<'a>) -> Result<Shapes, Error> {
        let radius = table.optional("radius")?;
        let file = table.file(radius.map_or(Ok(()), |radius| check::positive("radius", radius)))?;
        let shapes = self.assets.particles_file(file, radius)?;
        if shapes.parts.is_empty() {
            return Err(file.error("the points in this file have no radius", "add one, like `radius = 0.01`"));
        }
        Ok(shapes)
    }

    fn mesh(&mut self, table: &mut Table<'a>) -> Result<Shapes, Error> {
        let smooth = table.optional("smooth")?;
        let shapes = self.assets.mesh_file(table.file(Ok(()))?, smooth)?;
        if let [Shape::Particles(_)] = shapes.parts[..] {
            self.warn_about(
                table,
                "this file has no faces, so its points are drawn; `type = \"particles\"` lets you size them",
            );
        }
        Ok(shapes)
    }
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
        Shape::Mesh(mesh)
            if mesh.uvs[0].is_empty() && material.color.texture.as_ref().is_some_and(|own| !own.is_spatial()) =>
        {
            Some(
                "this mesh has no texture coordinates, so the texture repeats on every triangle; give the texture a `mapping`",
            )
        }
        _ => None,
    }
}
