//! Stands a model upright and finds the camera that shows all of it as large as can be.

use glam::{Affine3A, Mat3, Vec3};
use tsuya_scene::{Annotations, Camera, CameraMotion, Legend, Material, Particles, Projection, Scene, Shape};

use crate::bulk::{Bulk, faces_away};
use crate::{Axis, Look};

const THREE_QUARTERS: [f32; 2] = [32.0, 20.0];
/// Across the image's shorter side, in degrees: a portrait lens, which doesn't distort.
const FOV: f32 = 26.0;
/// The share of the frame that the model spans. The rest is margin, and room for its shadow.
const FILL: f32 = 0.86;
/// The same for the ball around it, which it seldom fills.
const BALL_FILL: f32 = 0.92;

/// A camera that a model's file holds.
#[derive(Clone)]
pub struct ModelCamera {
    pub name: String,
    pub camera: Camera,
    /// Its width over its height.
    pub aspect: Option<f32>,
}

/// What is to be shown.
pub struct Subject<'a> {
    pub scene: &'a Scene,
    /// Its own, if that is to be looked through.
    pub camera: Option<&'a ModelCamera>,
    /// Turns it so that y is up, unless the look says otherwise.
    pub upright: Mat3,
    /// Whether that only shows it from its broadest side.
    pub has_no_up: bool,
}

impl Subject<'_> {
    fn turn(&self, look: &Look) -> Mat3 {
        // An angle that the user gives is measured from the file's own axes.
        let usual = if self.has_no_up && look.angles.is_some() { Mat3::IDENTITY } else { self.upright };
        look.up.map_or(usual, Axis::upright)
    }

    /// The box around it once it stands upright, as [`Look::bounds`] takes it.
    pub fn bounds(&self, look: &Look) -> Option<[Vec3; 2]> {
        let (mut scene, placement) = (Bulk::of(self.scene).scene, placement(self.turn(look)));
        scene.objects.iter_mut().for_each(|object| object.transform = placement * object.transform);
        scene.bounds()
    }
}

/// Adding zero turns -0 into 0, as a scene file has it.
pub(crate) fn placement(upright: Mat3) -> Affine3A {
    Affine3A::from_mat3(upright + Mat3::ZERO)
}

/// Everything here is in the upright world.
pub struct Framing {
    pub upright: Mat3,
    pub min: Vec3,
    pub max: Vec3,
    pub camera: Camera,
    pub warnings: Vec<String>,
}

impl Axis {
    pub(crate) fn upright(self) -> Mat3 {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        match self {
            Self::X => Mat3::from_cols(y, -x, z),
            Self::Y => Mat3::IDENTITY,
            Self::Z => Mat3::from_cols(x, -z, y),
            Self::NegativeX => Mat3::from_cols(-y, x, z),
            Self::NegativeY => Mat3::from_cols(x, -y, -z),
            Self::NegativeZ => Mat3::from_cols(x, z, -y),
        }
    }
}

impl Framing {
    pub fn new(subject: &Subject, look: &Look) -> Result<Self, String> {
        let (upright, Annotations { legend, focus, is_head_on, .. }) = (subject.turn(look), &subject.scene.annotations);
        // As a share of the height, what is left free at the right.
        let margin = if legend.is_some() { Legend::WIDTH * look.aspect().min(1.0) } else { 0.0 };
        let aspect = look.aspect() - margin;
        let stand_in = look.bounds.map(|[min, max]| {
            let mut scene = Scene::default();
            scene.add(Shape::Box { min, max }, Material::default(), Affine3A::from_mat3(upright.transpose()));
            scene
        });
        let stand_in = stand_in.or_else(|| {
            let (mut scene, balls) = (Scene::default(), Particles { spheres: focus.clone(), ..Default::default() });
            scene.add(Shape::Particles(balls.into()), Material::default(), Affine3A::IDENTITY);
            (!focus.is_empty()).then_some(scene)
        });
        let bulk = (subject.camera.is_none() && focus.is_empty()).then(|| Bulk::of(subject.scene));
        let scene = stand_in.as_ref().or(bulk.as_ref().map(|bulk| &bulk.scene)).unwrap_or(subject.scene);
        let mut warnings = Vec::from_iter(bulk.as_ref().and_then(|bulk| bulk.warning.clone()));
        let is_hidden = |&angles: &[f32; 2]| faces_away(subject.scene, upright.transpose() * turn(angles).z_axis);
        let [azimuth, elevation] = THREE_QUARTERS;
        let sides = [THREE_QUARTERS, [azimuth + 180.0, elevation], [azimuth + 180.0, -elevation]];
        let angles = look
            .angles
            .or(is_head_on.then_some([0.0; 2]))
            .or_else(|| sides.into_iter().find(|angles| look.all_around || !is_hidden(angles)));
        if subject.camera.is_none() && !look.all_around && look.angles.as_ref().is_some_and(is_hidden) {
            warnings.push("its one-sided faces are turned away, so they don't show: choose another --view".to_owned());
        }
        let turn = turn(angles.unwrap_or(THREE_QUARTERS));
        let (right, up, back) = (turn.x_axis, turn.y_axis, turn.z_axis);

        let half_tan = |fov: f32| (fov / 2.0).to_radians().tan();
        let own_fov = look.fov.filter(|_| !look.orthographic);
        let slope = own_fov.map_or(half_tan(FOV), |fov| half_tan(fov) * aspect.min(1.0));
        let slopes = [slope * aspect.max(1.0), slope / aspect.min(1.0)];
        let [across, upward] = slopes.map(|slope| if look.orthographic { 0.0 } else { slope * FILL });
        // The outward normals of the sides of the view, then the axes.
        let sides = [right + back * across, -right + back * across, up + back * upward, -up + back * upward, back];
        let ways =
            [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z, sides[0], sides[1], sides[2], sides[3], sides[4]];
        let [x, y, z, minus_x, minus_y, minus_z, to_right, to_left, to_top, to_bottom, nearest] =
            scene.reach(ways.map(|way| upright.transpose() * way));
        let (min, max) = (-Vec3::new(minus_x, minus_y, minus_z), Vec3::new(x, y, z));
        let size = min.distance(max);
        if x == f32::NEG_INFINITY {
            return Err("it has no bounded object to frame".to_owned());
        } else if !(1e-9..=1e11).contains(&size) {
            return Err("all that it draws lies at one point, or is too large to frame".to_owned());
        }

        let (zoom, halves) = (look.zoom.unwrap_or(1.0), [(to_right + to_left) / 2.0, (to_top + to_bottom) / 2.0]);
        let mut camera = subject.camera.map(|own| fitted(own, upright, look)).unwrap_or_else(|| {
            if look.all_around {
                let (center, slope) = (min.midpoint(max), slope * BALL_FILL);
                let radius = radius(scene, upright.transpose() * center);
                let base = Camera::look_at(center + back * radius * (1.0 + slope.powi(-2)).sqrt(), center);
                return if look.orthographic {
                    Camera {
                        projection: Projection::Orthographic,
                        height: Some(2.0 * radius / (aspect.min(1.0) * BALL_FILL * zoom)),
                        ..base
                    }
                } else {
                    Camera { fov: 2.0 * (slopes[1] / zoom).atan().to_degrees(), ..base }
                };
            }
            let mut axis = right * (to_right - to_left) / 2.0 + up * (to_top - to_bottom) / 2.0;
            let place = if look.orthographic {
                nearest + size
            } else {
                (halves[0] / across).max(halves[1] / upward).max(nearest + 0.05 * size)
            };
            if !look.orthographic {
                let (side, slope) =
                    if halves[0] / across < halves[1] / upward { (right, across) } else { (up, upward) };
                let reach = |ways: [Vec3; 2]| scene.reach(ways.map(|way| upright.transpose() * way));
                axis += side
                    * (centered(reach, [side, back], slope, [place, back.dot(min.midpoint(max))]) - side.dot(axis));
            }
            let camera =
                Camera { up, ..Camera::look_at(axis + back * place, axis + back * back.dot(min.midpoint(max))) };
            if look.orthographic {
                let height = 2.0 * halves[1].max(halves[0] / aspect).max(1e-3 * size) / (FILL * zoom);
                Camera { projection: Projection::Orthographic, height: Some(height), ..camera }
            } else {
                Camera { fov: 2.0 * (slopes[1] / zoom).atan().to_degrees(), ..camera }
            }
        });
        if subject.camera.is_none() {
            camera.shift.x -= margin / 2.0;
            camera.fov = own_fov.filter(|_| look.zoom.is_none()).unwrap_or(camera.fov);
            if let Some(distance) = look.distance {
                camera.at = if look.orthographic { camera.at } else { min.midpoint(max) };
                camera.from = camera.at + back * distance;
            }
        }
        Ok(Self { upright, min, max, camera, warnings })
    }

    pub fn size(&self) -> f32 {
        self.min.distance(self.max)
    }

    /// Degrees about y from +z to where the camera looks from.
    pub fn azimuth(&self) -> f32 {
        let right = (self.camera.at - self.camera.from).cross(self.camera.up);
        (-right.z).atan2(right.x).to_degrees()
    }
}

/// From a view of the front to one that is so many degrees to the right and above.
pub(crate) fn turn([azimuth, elevation]: [f32; 2]) -> Mat3 {
    Mat3::from_rotation_y(azimuth.to_radians()) * Mat3::from_rotation_x(-elevation.to_radians())
}

/// Of a ball about `center` that holds the scene. From so few directions it may be short by 5%.
fn radius(scene: &Scene, center: Vec3) -> f32 {
    const COUNT: usize = 96;
    let ways: [Vec3; COUNT] = std::array::from_fn(|index| {
        let (height, (sin, cos)) = (1.0 - (2 * index + 1) as f32 / COUNT as f32, (2.399_963 * index as f32).sin_cos());
        Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height
    });
    scene.reach(ways).into_iter().zip(ways).map(|(reach, way)| reach - way.dot(center)).fold(0.0, f32::max)
}

/// Where along `side` the eye must be for equal margins, when the model doesn't fill the frame that way. The view is
/// narrowed until it nearly touches. `eye` and `middle` are the depths of the camera and of the model along `back`.
fn centered(
    reach: impl Fn([Vec3; 2]) -> [f32; 2],
    [side, back]: [Vec3; 2],
    mut slope: f32,
    [eye, middle]: [f32; 2],
) -> f32 {
    let mut offset = 0.0;
    for _ in 0..3 {
        let [high, low] = reach([side + back * slope, -side + back * slope]);
        (offset, slope) = ((high - low) / 2.0, ((high + low) / 2.0 - slope * middle) / (eye - middle));
    }
    offset
}

/// A file's camera, widened if the image would cut off its sides.
pub(crate) fn fitted(ModelCamera { camera, aspect: own, .. }: &ModelCamera, upright: Mat3, look: &Look) -> Camera {
    let growth = own.map_or(1.0, |own| (own / look.aspect()).max(1.0)) / look.zoom.unwrap_or(1.0);
    let [from, at, up] = [camera.motion.from, camera.motion.at, camera.motion.up].map(|step| upright * step);
    Camera {
        from: upright * camera.from,
        at: upright * camera.at,
        up: upright * camera.up,
        fov: 2.0 * ((camera.fov / 2.0).to_radians().tan() * growth).atan().to_degrees(),
        height: camera.height.map(|height| height * growth),
        motion: CameraMotion { from, at, up, ..camera.motion },
        ..camera.clone()
    }
}
