//! What of a subject is worth framing: not what can't be seen, and not a few strays far from the rest.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tsuya_scene::strays::{Core, GAIN, SAMPLES};
use tsuya_scene::{Gaussian, Material, Object, Particles, Scene, Shape, Splats};

/// A surface of less than this share of its box's diagonal squared covers hardly a pixel in a thousand.
const SPARSE: f32 = 1e-3;
/// With more primitives than this, instances included, all of a scene is framed.
const MAX_PRIMITIVES: usize = 50_000_000;

pub struct Bulk {
    /// Stands in for the subject.
    pub scene: Scene,
    pub warning: Option<String>,
}

fn typical_radius(Splats { gaussians, .. }: &Splats) -> f32 {
    let mut radii =
        Vec::from_iter(gaussians.iter().step_by((gaussians.len() / SAMPLES) | 1).filter_map(Gaussian::radius));
    radii.sort_unstable_by(f32::total_cmp);
    radii.get(radii.len() * 3 / 4).copied().unwrap_or(0.0)
}

/// Calls `visit` with the middle and the size of every `step`th primitive, in the world.
fn for_primitives(objects: &[Object], step: usize, mut visit: impl FnMut(Vec3, f32)) {
    let mut next = 0;
    for Object { shape, transform, .. } in objects {
        let (count, scale) = (shape.primitive_count(), transform.matrix3.determinant().abs().cbrt());
        let placed = |point: Vec3| transform.transform_point3(point);
        let mut typical = None;
        while next < count {
            match shape {
                Shape::Mesh(mesh) => {
                    let corners @ [a, b, c] = mesh.triangles[next].map(|at| placed(mesh.positions[at as usize]));
                    let area = (b - a).cross(c - a).length() / 2.0;
                    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
                    // A sliver that runs out to a stray vertex counts by its width.
                    let size = area * (200.0 * area / longest).min(1.0);
                    corners.into_iter().filter(|_| area > 0.0).for_each(|corner| visit(corner, size / 3.0));
                }
                Shape::Particles(particles) => {
                    let sphere = particles.spheres[next];
                    visit(placed(sphere.truncate()), 12.0 * (sphere.w * scale).powi(2));
                }
                Shape::Rods(rods) => {
                    let [from, to] = rods.ends[next].map(placed);
                    [from, to].into_iter().for_each(|end| visit(end, 3.0 * rods.radius * scale * from.distance(to)));
                }
                Shape::Splats(splats) => {
                    // Each counts alike, or the few huge ones of a sky would outweigh the subject.
                    let own = &splats.gaussians[next];
                    own.radius().into_iter().for_each(|_| {
                        visit(
                            placed(own.center),
                            *typical.get_or_insert_with(|| 12.0 * (typical_radius(splats) * scale).powi(2)),
                        )
                    });
                }
                _ => {}
            }
            next += step;
        }
        next -= count;
    }
}

/// The area of the surface and its core, from every `step`th primitive.
fn survey(objects: &[Object], step: usize) -> (f32, Option<Core>) {
    let (mut total, mut passed, mut points) = (0.0, 0.0, Vec::new());
    for_primitives(objects, step, |_, size| total += f64::from(size));
    for_primitives(objects, step, |point, size| {
        passed += f64::from(size);
        points.resize(((passed / total * SAMPLES as f64) as usize).clamp(points.len(), SAMPLES), point);
    });
    (total as f32 * step as f32, Core::of(points))
}

fn size(scene: &Scene) -> Option<f32> {
    scene.bounds().map(|[min, max]| min.distance(max))
}

/// Balls around all but the strays, and how many those are.
fn without_strays(objects: &[Object], core: &Core) -> (Scene, usize) {
    let (mut kept, mut balls, mut strays) = (Scene::default(), Particles::default(), 0);
    for Object { shape, transform, .. } in objects {
        let scale = transform.matrix3.determinant().abs().cbrt();
        shape.for_balls(|center, radius| match transform.transform_point3(center) {
            center if core.is_stray(center) => strays += 1,
            center => balls.spheres.push(center.extend(radius * scale)),
        });
    }
    kept.add(Shape::Particles(Arc::new(balls)), Material::default(), Affine3A::IDENTITY);
    (kept, strays)
}

impl Bulk {
    pub fn of(subject: &Scene) -> Self {
        let shows = |object: &&Object| !object.material.alpha.as_ref().is_some_and(|alpha| alpha.is_zero());
        let mut objects: Vec<Object> = subject.objects.iter().filter(shows).cloned().collect();
        if objects.is_empty() {
            objects.clone_from(&subject.objects);
        }
        let scene = Scene { objects, ..Scene::default() };
        Self::of_scattered(&scene).unwrap_or(Self { scene, warning: None })
    }

    /// `None` for a scene that fills a fair part of its box.
    fn of_scattered(scene: &Scene) -> Option<Self> {
        let (objects, whole) = (&scene.objects, size(scene)?);
        let count: usize = objects.iter().map(|object| object.shape.primitive_count()).sum();
        if count > MAX_PRIMITIVES || objects.iter().any(|object| object.shape.address().is_none()) {
            return None;
        }
        let is_sparse = |area: f32| area < SPARSE * whole * whole;
        // A sample clears most subjects. It may miss a few large triangles, so it condemns none.
        let (area, core) = survey(objects, (count / SAMPLES) | 1);
        if !is_sparse(area) && core?.size() * GAIN > whole {
            return None;
        }
        let (area, core) = survey(objects, 1);
        let (kept, strays) = without_strays(objects, &core?);
        let gain = whole / size(&kept)?;
        if gain > GAIN {
            let warning = format!(
                "{strays} of its points lie far from the rest, and are left out of the framing: with them it is \
                 {gain:.0} times as large"
            );
            return Some(Self { scene: kept, warning: Some(warning) });
        }
        let warning = "its parts are so small for how far apart they lie that they show as specks: try --zoom";
        is_sparse(area).then(|| Self { scene: scene.clone(), warning: Some(warning.to_owned()) })
    }
}

/// Whether next to nothing of `scene` shows to an eye that lies far off along `toward_eye`, for it all faces away.
pub fn faces_away(scene: &Scene, toward_eye: Vec3) -> bool {
    let count: usize = scene.objects.iter().map(|object| object.shape.primitive_count()).sum();
    let (step, mut next, mut shown, mut hidden) = ((count / SAMPLES) | 1, 0, 0.0, 0.0);
    for Object { shape, material, transform, .. } in &scene.objects {
        let Shape::Mesh(mesh) = shape else { return false };
        while let Some(triangle) = mesh.triangles.get(next) {
            let [a, b, c] = triangle.map(|at| transform.transform_vector3(mesh.positions[at as usize]));
            let area = (b - a).cross(c - a).dot(toward_eye) * transform.matrix3.determinant().signum();
            *(if area < 0.0 && material.hides_back { &mut hidden } else { &mut shown }) += area.abs();
            next += step;
        }
        next -= mesh.triangles.len();
    }
    shown < 0.1 * hidden
}
