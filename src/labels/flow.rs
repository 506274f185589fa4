//! Optical flow: where the surface in each pixel goes by the next frame.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use tsuya_compile::View;
use tsuya_compile::primitive::Origin;
use tsuya_film::{Layer, Layout};
use tsuya_scene::check::MIN_LENGTH;
use tsuya_scene::{Mesh, Object, Shape};

use super::{centers, invalid};
use crate::{Camera, Error, Image, Pass, Renderer, Scene};

/// In pixels: a point that lies deeper than this behind the surface in its pixel is hidden. One on that surface is up to
/// 0.7 to the side of the pixel's centre, where a crease may have taken it off the tangent plane.
const DEPTH_OF_HIDING: f32 = 1.5;

/// What a camera sees in one frame, and where the objects are then. [`Image::set_flow`] compares two of them.
#[derive(Clone)]
pub struct Snapshot {
    view: View,
    size: [u32; 2],
    objects: Vec<Object>,
    /// Row by row from the top.
    spots: Vec<Option<Spot>>,
}

/// The surface at a pixel's centre.
#[derive(Clone, Copy)]
struct Spot {
    point: Vec3,
    normal: Vec3,
    origin: Origin,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Snapshot").field("size", &self.size).finish_non_exhaustive()
    }
}

impl Renderer {
    /// Notes what `camera` sees of `scene`, which must be the one that it renders now. It takes one ray for each pixel,
    /// on the CPU, and shares the scene's meshes.
    pub fn snapshot(&self, scene: &Scene, camera: &Camera) -> Result<Snapshot, Error> {
        let camera = Camera(camera.0.anchored_at(self.anchor));
        camera.validate().and(self.memory())?;
        if !self.provenance.is_of(scene) {
            return Err(invalid("the scene is not the renderer's: update the renderer first"));
        } else if scene.inner.clip.is_some() {
            return Err(invalid("flow can't follow the cuts of a clipping plane: leave out one of the two"));
        }
        let size @ [width, height] = self.settings.size();
        let (view, pixels) = (View::new(&camera.0, width, height), width as usize * height as usize);
        let passes = vec![Pass::Position, Pass::SurfaceNormal];
        let layout = Layout { size, passes, layers: vec![Layer::Hits], shard: [1, 1] };
        let bytes = crate::memory::of_film(&layout) + pixels * size_of::<Option<Spot>>();
        self.settings.limits.allow("the flow can't be found", bytes)?;
        let (cpu, tables, mut spots) = (self.backends.cpu(&self.settings), &self.backends.tables, vec![None; pixels]);
        let floors = u32::from(scene.inner.background.floor.is_some());
        self.backends.pool.install(|| {
            centers::trace(cpu, view, layout, |[x, y], planes, at| {
                let [point, normal] = [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| planes[first + axis][at])));
                let origin = tables.primitives.origin(planes[6][at].to_bits(), planes[7][at].to_bits());
                let origin = origin.and_then(|own| Some(Origin { object: own.object.checked_sub(floors)?, ..own }));
                spots[y as usize * width as usize + x as usize] = origin.map(|origin| Spot { point, normal, origin });
            })
        })?;
        Ok(Snapshot { view, size, objects: scene.inner.objects.clone(), spots })
    }
}

/// How one part of an object gets from one frame to the next.
struct Motion<'a> {
    parts: [&'a Object; 2],
    to_local: DAffine3,
    /// Where particles move, the indices of those that are drawn.
    particles: Vec<usize>,
}

impl<'a> Motion<'a> {
    fn new(parts @ [now, next]: [&'a Object; 2]) -> Self {
        let particles = match (&now.shape, &next.shape) {
            (Shape::Particles(now), Shape::Particles(next))
                if !Arc::ptr_eq(now, next) && now.spheres.len() == next.spheres.len() =>
            {
                (0..now.spheres.len()).filter(|&index| now.spheres[index].w >= MIN_LENGTH).collect()
            }
            _ => Vec::new(),
        };
        Self { parts, to_local: now.transform.as_daffine3().inverse(), particles }
    }

    fn follow(&self, Spot { point, origin: Origin { indices, .. }, .. }: Spot) -> Vec3 {
        let [now, next] = self.parts;
        let is_reshaped = now.shape.address() != next.shape.address();
        if !is_reshaped && now.transform == next.transform {
            return point;
        }
        let local = self.to_local.transform_point3(point.as_dvec3());
        let shift = match (&now.shape, &next.shape) {
            (Shape::Mesh(now), Shape::Mesh(next)) if is_reshaped => deformation([now, next], indices, local),
            (Shape::Particles(now), Shape::Particles(next)) if !self.particles.is_empty() => {
                let [now, next] = [now, next].map(|own| own.spheres[self.particles[indices[0] as usize]].as_dvec4());
                (next - now).truncate() + (local - now.truncate()) * (next.w / now.w - 1.0)
            }
            _ => DVec3::ZERO,
        };
        next.transform.as_daffine3().transform_point3(local + shift).as_vec3()
    }
}

/// How far a `point` of the triangle with these `corners` moves, if the next mesh has the same vertices.
fn deformation([now, next]: [&Mesh; 2], corners: [u32; 3], point: DVec3) -> DVec3 {
    if now.original_count() != next.original_count() {
        return DVec3::ZERO;
    }
    let corners = corners.map(|corner| now.original_of(corner) as usize);
    let [[a, b, c], moved] = [now, next].map(|mesh| corners.map(|corner| mesh.positions[corner].as_dvec3()));
    let across = (b - a).cross(c - a);
    let areas = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - point).cross(to - point).dot(across)));
    // Rounding may leave the point well outside a sliver.
    let weights = areas.max(DVec3::splat(f64::MIN_POSITIVE));
    let weights = weights / weights.element_sum();
    (moved[0] - a) * weights.x + (moved[1] - b) * weights.y + (moved[2] - c) * weights.z
}

impl Snapshot {
    /// For each of its parts, unless that is gone by then.
    fn motions<'a>(&'a self, next: &'a Self) -> Vec<Option<Motion<'a>>> {
        let of_object = |parts: &'a [Object]| {
            let later = &next.objects[next.objects.partition_point(|part| part.id < parts[0].id)..];
            parts.iter().enumerate().map(move |(index, part)| {
                later.get(index).filter(|later| later.id == part.id).map(|later| Motion::new([part, later]))
            })
        };
        self.objects.chunk_by(|one, next| one.id == next.id).flat_map(of_object).collect()
    }

    /// Whether the pixel with these coordinates shows a `point` of the object with this `id`.
    fn shows(&self, pixel: Vec2, point: Vec3, id: u32) -> bool {
        let [width, height] = self.size;
        if !(pixel.cmpge(Vec2::ZERO).all() && pixel.x < width as f32 && pixel.y < height as f32) {
            return false;
        }
        let spot = self.spots[pixel.y as usize * width as usize + pixel.x as usize];
        let Some(spot) = spot.filter(|spot| self.objects[spot.origin.object as usize].id == id) else { return false };
        let distance = if self.view.orthographic { 1.0 } else { point.distance(self.view.eye) };
        (spot.point - point).dot(spot.normal).abs() <= DEPTH_OF_HIDING * distance * self.view.pixel_size.max_element()
    }

    fn flow(&self, next: &Self, spot: Spot, motion: &Motion) -> Option<[f32; 3]> {
        let point = motion.follow(spot);
        // The difference of two projections is exactly 0 where nothing moves.
        let (from, to) = (self.view.pixel_of(spot.point)?, next.view.pixel_of(point)?);
        let (step, landing) = (to - from, from.floor() + 0.5 + (to - from));
        step.is_finite().then(|| [step.x, step.y, next.shows(landing, point, motion.parts[0].id).into()])
    }
}

impl Image {
    /// Gives it [`Pass::Flow`], from the snapshot of its own frame to that of the `next`. Both have its size.
    ///
    /// It follows the camera, the poses of objects, and the vertices of meshes and particles that keep their number.
    ///
    /// ```
    /// use tsuya::{Camera, Material, Renderer, Scene, Settings, Shape};
    ///
    /// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]).with_orthographic(4.0));
    /// let ball = scene.insert(Shape::sphere([0.0; 3], 1.0), Material::emissive(1.0));
    /// let mut renderer = Renderer::new(&scene, &Settings::default().with_size(32, 32).with_samples(1))?;
    /// let (mut image, now) = (renderer.render(scene.camera())?, renderer.snapshot(&scene, scene.camera())?);
    ///
    /// scene.set_pose(ball, [[1.0, 0.0, 0.0, 0.5], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]])?;
    /// renderer.update(&scene)?;
    /// image.set_flow(&now, &renderer.snapshot(&scene, scene.camera())?)?;
    /// assert_eq!(image.channel("flow.X").unwrap()[16 * 32 + 16], 4.0);
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn set_flow(&mut self, own: &Snapshot, next: &Snapshot) -> Result<(), Error> {
        if own.size != self.size() || next.size != self.size() {
            return Err(invalid("flow needs two snapshots of the image's size"));
        }
        let motions = own.motions(next);
        let flow = |spot: Spot| own.flow(next, spot, motions[spot.origin.object as usize].as_ref()?);
        let pixels: Vec<[f32; 3]> = own.spots.par_iter().map(|spot| spot.and_then(flow).unwrap_or_default()).collect();
        let planes: Vec<f32> = (0..3).flat_map(|channel| pixels.iter().map(move |pixel| pixel[channel])).collect();
        self.inner.set_pass(Pass::Flow, &planes);
        Ok(())
    }
}
