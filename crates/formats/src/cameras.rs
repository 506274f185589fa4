//! Cameras as NeRF's `transforms.json`, with OpenCV's K, R and t beside them. `docs/data-sets.md` has the conventions.

use std::path::Path;

use glam::{DMat3, DVec2, DVec3, Mat3};
use serde::Deserialize;
use serde_json::{Value, json};
use tsuya_scene::{Camera, Projection, Settings};

use crate::message::quoted;
use crate::model::Text;
use crate::{Error, printable};

const MAX_BYTES: u64 = 256 << 20;
const ORTHOGRAPHIC: &str = "ORTHOGRAPHIC";

pub struct Cameras {
    pub cameras: Vec<Camera>,
    pub size: Option<[u32; 2]>,
    pub warnings: Vec<String>,
}

/// The file, or one of its frames. A frame takes what it lacks from the file.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Keys {
    frames: Vec<Keys>,
    transform_matrix: Option<Vec<[f64; 4]>>,
    #[serde(rename = "K")]
    intrinsics: Option<[[f64; 3]; 3]>,
    #[serde(rename = "R")]
    rotation: Option<[[f64; 3]; 3]>,
    t: Option<[f64; 3]>,
    camera_model: Option<String>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    w: Option<f64>,
    h: Option<f64>,
    aperture: Option<f32>,
    focus: Option<f32>,
    k1: f64,
    k2: f64,
    k3: f64,
    k4: f64,
    p1: f64,
    p2: f64,
}

/// `upright` turns the file's space into the scene's. `size` serves where the file gives none.
pub fn read(path: &Path, upright: Mat3, size: [u32; 2]) -> Result<Cameras, Error> {
    let bytes = crate::read_input(path, MAX_BYTES)?;
    let file: Keys =
        Text { path, all: &encoding_rs::UTF_8.decode(&bytes).0 }.json("write it as NeRF's transforms.json")?;
    let size_of =
        |frame: &Keys| frame.w.or(file.w).zip(frame.h.or(file.h)).map(|(width, height)| [width as u32, height as u32]);
    let own_size = size_of(file.frames.first().ok_or_else(|| Error::in_file(path, "has no `frames`"))?);
    let camera = |(index, frame): (usize, &Keys)| {
        let [width, height] = own_size.unwrap_or(size);
        let sized = Settings { width, height, ..Settings::default() }.validate().map_err(|invalid| invalid.to_string());
        let alike = if size_of(frame) == own_size {
            Ok(())
        } else {
            Err("its size is not the first frame's: give each size a file of its own".to_owned())
        };
        let camera = sized
            .and(alike)
            .and_then(|()| frame.camera(&file, upright.as_dmat3(), DVec2::new(width.into(), height.into())));
        camera.map_err(|problem| Error::in_file(path, format!("can't be used: in frame {}, {problem}", index + 1)))
    };
    let is_distorted = |keys: &Keys| {
        [keys.k1, keys.k2, keys.k3, keys.k4, keys.p1, keys.p2, keys.intrinsics.map_or(0.0, |rows| rows[0][1])]
            != [0.0; 7]
    };
    let distorted = file.frames.iter().chain([&file]).any(is_distorted);
    let warnings = Vec::from_iter(
        distorted.then(|| printable(format!("{}: lens distortion and skew are left out", path.display()))),
    );
    Ok(Cameras {
        cameras: file.frames.iter().enumerate().map(camera).collect::<Result<_, _>>()?,
        size: own_size,
        warnings,
    })
}

impl Keys {
    /// The eye, and as columns the directions right, up and back.
    fn pose(&self) -> Result<(DVec3, DMat3), String> {
        let from_rows = |rows: [[f64; 3]; 3]| DMat3::from_cols_array_2d(&rows).transpose();
        let (eye, axes) = match (self.transform_matrix.as_deref(), self.rotation, self.t) {
            (Some(&[x, y, z] | &[x, y, z, [0.0, 0.0, 0.0, _]]), ..) => {
                (DVec3::new(x[3], y[3], z[3]), from_rows([x, y, z].map(|[x, y, z, _]| [x, y, z])))
            }
            (Some(_), ..) => {
                return Err(
                    "`transform_matrix` is not three or four rows with the position in the last column".to_owned()
                );
            }
            (None, Some(rows), Some(shift)) => {
                let back = from_rows(rows).transpose();
                (back * -DVec3::from(shift), back * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)))
            }
            _ => return Err("there is neither a `transform_matrix` nor `R` and `t`".to_owned()),
        };
        let axes = DMat3::from_cols_array_2d(&[0, 1, 2].map(|axis| axes.col(axis).normalize_or_zero().to_array()));
        let is_rigid = (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-2);
        if is_rigid { Ok((eye, axes)) } else { Err("the camera's axes are not at right angles".to_owned()) }
    }

    /// The focal lengths and the principal point, in pixels whose centres are at halves.
    fn lens(&self, size: DVec2) -> ([Option<f64>; 2], [Option<f64>; 2]) {
        let by_angle = |angle: Option<f64>, side: f64| angle.map(|angle| 0.5 * side / (0.5 * angle).tan());
        let entry = |row: usize, column: usize, offset: f64| self.intrinsics.map(|rows| rows[row][column] + offset);
        let across = self.fl_x.or(entry(0, 0, 0.0)).or(by_angle(self.camera_angle_x, size.x));
        let down = self.fl_y.or(entry(1, 1, 0.0)).or(by_angle(self.camera_angle_y, size.y));
        ([across.or(down), down.or(across)], [self.cx.or(entry(0, 2, 0.5)), self.cy.or(entry(1, 2, 0.5))])
    }

    fn camera(&self, file: &Self, upright: DMat3, size: DVec2) -> Result<Camera, String> {
        let ((eye, axes), own, shared) = (self.pose()?, self.lens(size), file.lens(size));
        let [Some(across), Some(down)] =
            [0, 1].map(|axis| own.0[axis].or(shared.0[axis]).filter(|&length| length > 0.0))
        else {
            return Err("there is no focal length above 0: give `fl_x`, `K`, or `camera_angle_x` in radians".to_owned());
        };
        let angles = [self, file].into_iter().flat_map(|keys| [keys.camera_angle_x, keys.camera_angle_y]).flatten();
        if let Some(angle) = angles.into_iter().find(|&angle| angle >= std::f64::consts::PI) {
            return Err(format!("the camera's angle is {angle}: give it in radians"));
        }
        let center = DVec2::from([0, 1].map(|axis| own.1[axis].or(shared.1[axis]).unwrap_or(0.5 * size[axis])));
        let (eye, axes) = (upright * eye, upright * axes);
        let mut camera = Camera {
            up: axes.y_axis.as_vec3(),
            fov: (2.0 * (0.5 * size.y / down).atan()).to_degrees() as f32,
            shift: ((center - 0.5 * size) / size.y).as_vec2(),
            pixel_aspect: (down / across) as f32,
            mirrored: axes.determinant() < 0.0,
            aperture: self.aperture.or(file.aperture).unwrap_or(0.0),
            focus: self.focus.or(file.focus),
            // The target is far enough for rounding not to turn the camera.
            ..Camera::look_at(eye.as_vec3(), (eye - axes.z_axis * 4.0 * eye.length().max(1.0)).as_vec3())
        };
        match self.camera_model.as_deref().or(file.camera_model.as_deref()) {
            None | Some("OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL" | "SIMPLE_RADIAL") => {}
            Some(ORTHOGRAPHIC) => {
                (camera.projection, camera.height, camera.fov) =
                    (Projection::Orthographic, Some((size.y / down) as f32), 40.0)
            }
            Some(model) => {
                return Err(format!("the camera model {} is neither a pinhole nor orthographic", quoted(model)));
            }
        }
        camera.validate().map(|()| camera).map_err(|invalid| invalid.to_string())
    }
}

/// The cameras must be valid. Each comes with the path of its image.
pub fn write<'a>(cameras: impl Iterator<Item = (&'a Camera, String)>, upright: Mat3, size: [u32; 2]) -> String {
    let frames: Vec<Value> =
        cameras.map(|(camera, path)| frame(camera, path, upright.as_dmat3().transpose(), size)).collect();
    // Most readers look for the lens only at the top.
    let shared = ["camera_model", "camera_angle_x", "fl_x", "fl_y", "cx", "cy", "w", "h"];
    let top = shared.into_iter().filter_map(|key| Some(format!("  \"{key}\": {},\n", frames.first()?.get(key)?)));
    let lines: Vec<String> = frames.iter().map(|frame| format!("    {frame}")).collect();
    format!("{{\n{}  \"frames\": [\n{}\n  ]\n}}\n", top.collect::<String>(), lines.join(",\n"))
}

fn frame(camera: &Camera, path: String, to_file: DMat3, [width, height]: [u32; 2]) -> Value {
    let (size, eye) = (DVec2::new(width.into(), height.into()), to_file * camera.from.as_dvec3());
    let [right, down, forward] = camera.axes().map(|axis| to_file * axis);
    let (focal, center) = (camera.pixel_size(height).recip(), camera.principal(width, height));
    let rows = [0, 1, 2].map(|axis| [right[axis], -down[axis], -forward[axis], eye[axis]].map(|entry| entry + 0.0));
    let mut frame = json!({
        "file_path": path,
        "transform_matrix": [rows[0], rows[1], rows[2], [0, 0, 0, 1]],
        "camera_model": if camera.projection == Projection::Orthographic { ORTHOGRAPHIC } else { "OPENCV" },
        "fl_x": focal.x, "fl_y": focal.y, "cx": center.x, "cy": center.y, "w": width, "h": height,
        "K": [[focal.x, 0.0, center.x - 0.5], [0.0, focal.y, center.y - 0.5], [0.0, 0.0, 1.0]],
        "R": ([right, down, forward].map(|axis| (axis + 0.0).to_array())),
        "t": ([right, down, forward].map(|axis| -axis.dot(eye) + 0.0)),
    });
    if camera.projection == Projection::Perspective {
        frame["camera_angle_x"] = json!(2.0 * (0.5 * size.x / focal.x).atan());
    }
    if camera.aperture > 0.0 {
        (frame["aperture"], frame["focus"]) = (json!(camera.aperture), json!(camera.focus_distance()));
    }
    frame
}
