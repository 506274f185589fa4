//! Gathers what the nodes of a scene graph show into a model.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use tsuya_scene::object::check_transform;
use tsuya_scene::{Camera, Material, Object, Projection, Scene, Shape};

use super::{Model, ModelCamera, Reading};
use crate::flaws::Flaws;
use crate::{Clause, Reason, anchor};

/// A shape, and what its points are measured from.
#[derive(Clone)]
pub struct Piece {
    pub shape: Shape,
    pub anchor: DVec3,
}

impl From<Shape> for Piece {
    fn from(shape: Shape) -> Self {
        Self { anchor: if let Shape::Mesh(mesh) = &shape { mesh.anchor } else { DVec3::ZERO }, shape }
    }
}

/// Of a camera that looks along -z, with y up.
pub struct Lens {
    /// Vertical, in degrees.
    pub fov: f64,
    /// Where its rays are parallel.
    pub height: Option<f64>,
    pub aspect: f64,
    pub near: f64,
}

pub struct Nodes<'a> {
    reading: &'a Reading<'a>,
    model: Model,
    exact: Vec<DAffine3>,
    cameras: Vec<(String, DAffine3, Lens)>,
    /// The id of the last node.
    count: u32,
    /// From the file's units to metres.
    scale: DAffine3,
}

impl<'a> Nodes<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        Self {
            reading,
            model: Model::default(),
            exact: Vec::new(),
            cameras: Vec::new(),
            count: 0,
            scale: DAffine3::IDENTITY,
        }
    }

    pub fn in_units_of(self, meters: f64) -> Self {
        Self { scale: DAffine3::from_scale(DVec3::splat(meters)), ..self }
    }

    /// The pieces that follow are this node's. One that is hidden must be named too, so that ids are the same in all poses.
    pub fn begin(&mut self, name: &str) -> Result<(), String> {
        self.reading.expand(size_of::<Object>() + name.len())?;
        self.count += 1;
        self.model.scene.names.insert(self.count, name.to_owned());
        Ok(())
    }

    pub fn add(&mut self, piece: &Piece, material: &Arc<Material>, world: DAffine3) -> Result<(), String> {
        if self.exact.len() >= Scene::MAX_OBJECTS {
            let problem = format!("it has more than the limit of {} objects", Scene::MAX_OBJECTS);
            return Err(self.reading.fail(Clause(Reason::TooLarge, problem)));
        }
        self.reading.expand(size_of::<Object>())?;
        let exact = self.scale * world * DAffine3::from_translation(piece.anchor);
        if check_transform("transform", &exact.as_affine3a()).is_ok() {
            self.model.add(piece.shape.clone(), material, exact.as_affine3a(), self.count);
            self.exact.push(exact);
        } else if world.matrix3 != glam::DMat3::ZERO {
            // A scale of 0 is how animators hide things.
            self.reading.warn("objects whose transform is flat, NaN or too large are left out");
        }
        Ok(())
    }

    pub fn add_camera(&mut self, name: &str, world: DAffine3, lens: Lens) {
        self.cameras.push((name.to_owned(), self.scale * world, lens));
    }

    /// `anchor` is that of an earlier pose, if there was one.
    pub fn finish(mut self, anchor: Option<DVec3>, flaws: &Flaws) -> Model {
        let anchor = anchor.unwrap_or_else(|| anchor::of_objects(&self.model.scene, &self.exact));
        anchor::settle(&mut self.model.scene, &self.exact, anchor);
        flaws.remark().into_iter().for_each(|remark| self.reading.warn(remark));
        for (name, world, Lens { fov, height, aspect, near }) in self.cameras {
            let (from, axes) = ((world.translation - anchor).as_vec3(), world.matrix3.as_mat3());
            let (forward, scale) = (-axes.z_axis).normalize_and_length();
            let mut camera = Camera::look_at(from, from + forward * from.length().max(1.0));
            (camera.up, camera.near) = ((axes * Vec3::Y).normalize_or_zero(), (near as f32 * scale).max(0.0));
            match height {
                Some(own) => (camera.projection, camera.height) = (Projection::Orthographic, Some(own as f32 * scale)),
                None => camera.fov = fov as f32,
            }
            let aspect = Some(aspect as f32).filter(|aspect| aspect.is_normal() && *aspect > 0.0);
            match camera.validate() {
                Ok(()) => self.model.cameras.push(ModelCamera { name, camera, aspect }),
                Err(invalid) => self.reading.warn(format!("a camera is left out: {invalid}")),
            }
        }
        self.model
    }
}
