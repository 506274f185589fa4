//! Stands a model upright and finds the camera that shows all of it as large as can be.

use glam::{Affine3A, Mat3, Vec3};
use tsuya_scene::{Camera, Light, Material, Projection, Scene, Shape};

use super::{Axis, Look};
use crate::model::{Model, ModelCamera, choose};

const THREE_QUARTERS: [f32; 2] = [32.0, 20.0];
/// Across the image's shorter side, in degrees: a portrait lens, which doesn't distort.
const FOV: f32 = 26.0;
/// The share of the frame that the model spans. The rest is margin, and room for its shadow.
const FILL: f32 = 0.86;
/// The same for the ball around it, which it seldom fills.
const BALL_FILL: f32 = 0.92;

/// Everything here is in the upright world.
pub struct Framing {
    pub upright: Mat3,
    pub min: Vec3,
    pub max: Vec3,
    pub camera: Camera,
}

impl Axis {
    fn upright(self) -> Mat3 {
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
    /// `aspect` is the image's width over its height.
    pub fn new(model: &Model, look: &Look, aspect: f32) -> Result<Self, String> {
        let wants_own_view = look.angles.is_some() || look.zoom.is_some() || look.orthographic || look.all_around;
        // An angle that the user gives is measured from the file's own axes.
        let usual = if model.has_no_up && look.angles.is_some() { Mat3::IDENTITY } else { model.upright };
        let upright = look.up.map_or(usual, Axis::upright);
        let stand_in = look.bounds.map(|[min, max]| {
            let mut scene = Scene::default();
            scene.add(Shape::Box { min, max }, Material::default(), Affine3A::from_mat3(upright.transpose()));
            scene
        });
        let scene = stand_in.as_ref().unwrap_or(&model.scene);
        let [azimuth, elevation] = look.angles.unwrap_or(THREE_QUARTERS).map(f32::to_radians);
        let turn = Mat3::from_rotation_y(azimuth) * Mat3::from_rotation_x(-elevation);
        let (right, up, back) = (turn.x_axis, turn.y_axis, turn.z_axis);

        let slope = (FOV / 2.0).to_radians().tan();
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
        if !(1e-9..=1e11).contains(&size) {
            return Err("all that it draws lies at one point, or is too large to frame".to_owned());
        }

        let own = match &look.camera {
            Some(name) => {
                Some(&model.cameras[choose(name, model.cameras.iter().map(|camera| &*camera.name), "camera")?])
            }
            None => model.cameras.first().filter(|_| !wants_own_view),
        };
        let (zoom, halves) = (look.zoom.unwrap_or(1.0), [(to_right + to_left) / 2.0, (to_top + to_bottom) / 2.0]);
        let camera = own.map(|own| fitted(own, upright, aspect, zoom)).unwrap_or_else(|| {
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
        Ok(Self { upright, min, max, camera })
    }

    pub fn size(&self) -> f32 {
        self.min.distance(self.max)
    }

    /// Degrees about y from +z to where the camera looks from.
    pub fn azimuth(&self) -> f32 {
        let right = (self.camera.at - self.camera.from).cross(self.camera.up);
        (-right.z).atan2(right.x).to_degrees()
    }

    /// What the file's lights are multiplied by to give the model about `wanted` of white.
    pub fn light_strength(&self, model: &Model, wanted: f32) -> f32 {
        let at_model = |light: Light| match light {
            Light::Point { position, intensity, .. } => {
                intensity.max_element() / position.distance(self.min.midpoint(self.max)).max(0.25 * self.size()).powi(2)
            }
            Light::Ambient { intensity } | Light::Directional { intensity, .. } => intensity.max_element(),
        };
        let total: f32 = model.lights(Affine3A::from_mat3(self.upright), 1.0).map(at_model).sum();
        if total > 0.0 { (wanted / total).min(1e12) } else { 0.0 }
    }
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
fn fitted(ModelCamera { camera, aspect: own, .. }: &ModelCamera, upright: Mat3, aspect: f32, zoom: f32) -> Camera {
    let growth = own.map_or(1.0, |own| (own / aspect).max(1.0)) / zoom;
    Camera {
        from: upright * camera.from,
        at: upright * camera.at,
        up: upright * camera.up,
        fov: 2.0 * ((camera.fov / 2.0).to_radians().tan() * growth).atan().to_degrees(),
        height: camera.height.map(|height| height * growth),
        ..camera.clone()
    }
}
