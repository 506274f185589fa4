//! `[[objects]]`.

use std::sync::Arc;

use tsuya_scene::{Material, Object, Shape, check, named_enum};

use super::Builder;
use super::table::Table;
use crate::message::Source;
use crate::{Error, ply};

named_enum! {
    pub enum Kind {
        Sphere = "sphere",
        Plane = "plane",
        Cylinder = "cylinder",
        Quad = "quad",
        Disk = "disk",
        Box = "box",
        Particles = "particles",
    }
}

impl Builder<'_> {
    pub(super) fn object(&mut self, mut table: Table) -> Result<(), Error> {
        let (kind, material) = (table.kind()?, table.value("material"));
        let shape = match kind {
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
            Kind::Particles => self.particles(&mut table)?,
        };
        table.check(shape.validate())?;
        if matches!(shape, Shape::Cylinder { from, to, .. } if from.distance(to) < check::MIN_LENGTH) {
            self.warn(&table, "this cylinder has no length, so it is not drawn");
        }
        let material = match material {
            Some(material) => self.material_reference(material)?,
            None => self.scene.add_material(Material::default()),
        };
        self.scene.objects.push(Object { shape, material });
        Ok(())
    }

    fn particles(&mut self, table: &mut Table) -> Result<Shape, Error> {
        let (file, radius) = (table.value("file"), table.optional("radius")?);
        table.check(radius.map_or(Ok(()), |radius| check::positive("radius", radius)))?;
        let file = file.ok_or_else(|| table.error("`file` is missing", "add it, like `file = \"points.ply\"`"))?;
        let (path, bytes) = self.read(file, ply::MAX_BYTES)?;
        let Some(particles) = ply::particles(Source { path: &path, bytes: &bytes }, radius)? else {
            return Err(table
                .error(format!("the points in {} have no radius", path.display()), "add one, like `radius = 0.01`"));
        };
        if particles.spheres.iter().all(|sphere| sphere.w == 0.0) {
            self.warn(table, "these particles are not drawn: the file has no point with a radius above 0");
        }
        Ok(Shape::Particles(Arc::new(particles)))
    }

    /// Finding a line takes a pass over the file, so only the first few warnings are kept.
    fn warn(&mut self, table: &Table, remark: &str) {
        const MAX_WARNINGS: usize = 20;
        match self.warnings.len() {
            ..MAX_WARNINGS => self.warnings.push(table.warning(remark)),
            MAX_WARNINGS => self.warnings.push(table.warning("further warnings are left out")),
            _ => {}
        }
    }
}
