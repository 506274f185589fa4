//! A model's size, and that of its points, where the user sets them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use tsuya_look::placed_lights;
use tsuya_scene::{Bsdf, Material, Object, Scene, Shape, check};

use super::{Model, Options};

/// It is found for the pose that is read first, and holds for all others.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// What is moved to the origin, and what lengths are then multiplied by.
    normalization: Option<(Vec3, f32)>,
    radius: Option<f32>,
}

/// A molecule's spheres are atoms.
pub(super) fn has_points(model: &Model) -> bool {
    !model.has_no_up && model.scene.objects.iter().any(|object| matches!(object.shape, Shape::Particles(_)))
}

impl Fit {
    /// `None` if the options ask for nothing. The model must be valid.
    pub(super) fn new(model: &Model, options: &Options) -> Result<Option<Self>, String> {
        let radius = options.radius.filter(|_| has_points(model));
        radius.map_or(Ok(()), |radius| check::positive("radius", radius)).map_err(|invalid| invalid.to_string())?;
        if !options.normalize {
            return Ok(radius.map(|_| Self { normalization: None, radius }));
        }
        let mut bare = Scene { objects: model.scene.objects.clone(), ..Scene::default() };
        if has_points(model) {
            set_radius(&mut bare.objects, 0.0);
        }
        let sized = bare.bounds().map(|[min, max]| (min.midpoint(max), (max - min).max_element()));
        let (center, side) = sized
            .filter(|&(_, side)| side >= check::MIN_LENGTH)
            .ok_or("it can't be normalized, as all that it draws lies at one point")?;
        Ok(Some(Self { normalization: Some((center, side.recip())), radius }))
    }

    pub(super) fn apply(&self, Model { scene, cameras, .. }: &mut Model) {
        if let Some((center, scale)) = self.normalization {
            let placement = Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(-center);
            let mut scaled = HashMap::new();
            for Object { transform, material, .. } in &mut scene.objects {
                *transform = placement * *transform;
                // The old material is kept, so that no new one takes its address.
                let (new, _) =
                    scaled.entry(Arc::as_ptr(material)).or_insert_with(|| (denser(material, scale), material.clone()));
                *material = new.clone();
            }
            (scene.lights, scene.anchor) = (placed_lights(&scene.lights, placement, 1.0).collect(), DVec3::ZERO);
            scene.annotations = scene.annotations.placed(placement);
            for camera in cameras.iter_mut().map(|own| &mut own.camera) {
                [camera.from, camera.at] = [camera.from, camera.at].map(|point| placement.transform_point3(point));
                (camera.near, camera.height) = (camera.near * scale, camera.height.map(|height| height * scale));
                (camera.motion.from, camera.motion.at) = (camera.motion.from * scale, camera.motion.at * scale);
            }
        }
        if let Some(radius) = self.radius {
            set_radius(&mut scene.objects, radius);
        }
    }
}

/// Tinted glass keeps its colour at another size.
fn denser(material: &Arc<Material>, scale: f32) -> Arc<Material> {
    let mut material = material.clone();
    if matches!(&material.bsdf, Bsdf::Principled(own) if own.body.attenuation_color != Vec3::ONE)
        && let Bsdf::Principled(own) = &mut Arc::make_mut(&mut material).bsdf
    {
        let distance = &mut own.body.attenuation_distance;
        *distance = (*distance * scale).clamp(check::MIN_LENGTH, check::MAX_MAGNITUDE);
    }
    material
}

/// In the model's units, whatever a node's scale. Instances of about one scale go on sharing their points.
fn set_radius(objects: &mut [Object], radius: f32) {
    let mut resized = HashMap::new();
    for Object { shape, transform, .. } in objects {
        let Shape::Particles(points) = shape else { continue };
        let own = (f64::from(radius) / transform.matrix3.as_dmat3().determinant().abs().cbrt()) as f32;
        let (new, _) = resized.entry((Arc::as_ptr(points), own.to_bits() >> 16)).or_insert_with(|| {
            let mut new = (**points).clone();
            new.spheres.iter_mut().for_each(|sphere| sphere.w = own);
            (Arc::new(new), points.clone())
        });
        *points = new.clone();
    }
}
