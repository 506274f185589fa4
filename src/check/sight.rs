//! Whether a camera looks past everything, found without a ray.

use glam::{DVec2, DVec3};
use tsuya_scene::{Object, Projection, Shape};

use crate::{Camera, Scene, Settings};

/// A few of its points, which are enough to show that most shapes are in view.
fn sample(shape: &Shape) -> Shape {
    let step = (shape.primitive_count() / 64) | 1;
    let spheres = match shape {
        Shape::Particles(particles) => particles.spheres.iter().step_by(step).copied().collect(),
        Shape::Mesh(mesh) => {
            let corners = mesh.triangles.iter().step_by(step).filter_map(|&[a, ..]| mesh.positions.get(a as usize));
            corners.map(|corner| corner.extend(0.0)).collect()
        }
        _ => return shape.clone(),
    };
    Shape::Particles(tsuya_scene::Particles { spheres, ..Default::default() }.into())
}

impl Scene {
    /// Whether it has objects, and each lies wholly behind the camera or beyond an edge of the picture. The picture then
    /// shows only the background, which need not be [blank](crate::Image::is_blank).
    pub fn is_out_of_view(&self, camera: &Camera, settings: &Settings) -> bool {
        let (camera, [width, height]) = (camera.0.anchored_at(self.inner.anchor), settings.size());
        if camera.validate().is_err() || camera.bends_lines() {
            return false;
        }
        let ([right, down, forward], eye) = (camera.axes(), camera.from.as_dvec3());
        let (center, pixel) = (camera.principal(width, height), camera.pixel_size(height));
        // The origin and direction of the ray through each corner, in order around the picture.
        let rays = [[0, 0], [width, 0], [width, height], [0, height]].map(|corner| {
            let offset = (DVec2::from(corner.map(f64::from)) - center) * pixel;
            let offset = right * offset.x + down * offset.y;
            if camera.projection == Projection::Orthographic {
                (eye + offset, forward)
            } else {
                (eye, forward + offset)
            }
        });
        // A point of each plane that bounds the view, and its inward normal.
        let bounds: [(DVec3, DVec3); 5] = std::array::from_fn(|side| {
            let Some(&(origin, direction)) = rays.get(side) else { return (eye, forward) };
            let ahead = |steps: usize| rays[(side + steps) % 4].0 + rays[(side + steps) % 4].1 - origin;
            let normal = direction.cross(ahead(1)).normalize_or_zero();
            (origin, normal * normal.dot(ahead(2)).signum())
        });
        let is_outside = |object: &Object| {
            if let Shape::Plane { point, normal } = object.shape {
                let local = object.transform.as_daffine3().inverse();
                return rays.iter().all(|&(origin, direction)| {
                    let above = (local.transform_point3(origin) - point.as_dvec3()).dot(normal.as_dvec3());
                    above * local.transform_vector3(direction).dot(normal.as_dvec3()) >= 0.0
                });
            }
            let is_beyond = |shape: Shape| {
                let alone =
                    tsuya_scene::Scene { objects: vec![Object { shape, ..object.clone() }], ..Default::default() };
                let reaches = alone.reach(bounds.map(|(_, normal)| normal.as_vec3()));
                bounds.iter().zip(reaches).any(|((point, normal), reach)| f64::from(reach) < point.dot(*normal))
            };
            is_beyond(sample(&object.shape)) && object.shape.validate().is_ok() && is_beyond(object.shape.clone())
        };
        !self.inner.objects.is_empty() && self.inner.objects.iter().all(is_outside)
    }
}
