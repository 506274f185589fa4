//! Reads NeRF's `transforms.json`, which may have OpenCV's K, R and t in place of its own keys.

use std::path::Path;

use glam::{DMat3, DVec2, DVec3};
use serde::Deserialize;
use tsuya_scene::{Camera, Projection};

use super::{Cameras, Intrinsics, ORTHOGRAPHIC, ORTHOPHOTO, Pose, RATIONAL, check_size, colmap};
use crate::message::quoted;
use crate::model::Text;
use crate::{Error, printable};

const MAX_BYTES: u64 = 256 << 20;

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
    near: Option<f32>,
    far: Option<f32>,
    k1: Option<f64>,
    k2: Option<f64>,
    k3: Option<f64>,
    k4: Option<f64>,
    k5: Option<f64>,
    k6: Option<f64>,
    p1: Option<f64>,
    p2: Option<f64>,
    /// Nerfstudio's: k1, k2, k3, k4, p1 and p2.
    distortion_params: Option<Vec<f64>>,
    /// Instant NGP's.
    is_fisheye: bool,
}

pub(super) fn read(path: &Path, upright: DMat3, anchor: DVec3, size: [u32; 2]) -> Result<Cameras, Error> {
    let bytes = crate::read_input(path, MAX_BYTES)?;
    let file: Keys =
        Text::new(path, &encoding_rs::UTF_8.decode(&bytes).0).json("write it as NeRF's transforms.json")?;
    let size_of =
        |frame: &Keys| frame.w.or(file.w).zip(frame.h.or(file.h)).map(|(width, height)| [width as u32, height as u32]);
    let own_size = size_of(file.frames.first().ok_or_else(|| Error::in_file(path, "has no `frames`"))?);
    let (size, mut is_whole) = (DVec2::from(own_size.unwrap_or(size).map(f64::from)), true);
    let mut camera = |frame: &Keys| {
        check_size(size_of(frame), own_size)?;
        let (pose, (intrinsics, has_all)) = (frame.pose()?, frame.intrinsics(&file, size)?);
        is_whole &= has_all;
        let camera = Camera {
            aperture: frame.aperture.or(file.aperture).unwrap_or(0.0),
            focus: frame.focus.or(file.focus),
            near: frame.near.or(file.near).unwrap_or(0.0),
            far: frame.far.or(file.far),
            ..intrinsics.camera(&pose.turned(upright), anchor)?
        };
        camera.validate().map(|()| camera).map_err(|invalid| invalid.to_string())
    };
    let numbered = |(number, frame): (usize, &Keys)| {
        camera(frame).map_err(|problem| Error::in_file(path, format!("can't be used: in frame {number}, {problem}")))
    };
    let cameras = (1..).zip(&file.frames).map(numbered).collect::<Result<_, _>>()?;
    let remark = "skew, and terms of distortion that the camera model doesn't have, are left out";
    let warnings = Vec::from_iter((!is_whole).then(|| printable(format!("{}: {remark}", path.display()))));
    Ok(Cameras { cameras, size: own_size, warnings })
}

impl Keys {
    fn pose(&self) -> Result<Pose, String> {
        let from_rows = |rows: [[f64; 3]; 3]| DMat3::from_cols_array_2d(&rows).transpose();
        match (self.transform_matrix.as_deref(), self.rotation, self.t) {
            (Some(&[x, y, z] | &[x, y, z, [0.0, 0.0, 0.0, _]]), ..) => {
                Pose::new(DVec3::new(x[3], y[3], z[3]), from_rows([x, y, z].map(|[x, y, z, _]| [x, y, z])))
            }
            (Some(_), ..) => {
                Err("`transform_matrix` is not three or four rows with the position in the last column".to_owned())
            }
            (None, Some(rows), Some(shift)) => Pose::from_opencv(from_rows(rows), shift.into()),
            _ => Err("there is neither a `transform_matrix` nor `R` and `t`".to_owned()),
        }
    }

    /// The focal lengths and the principal point, in pixels whose centres are at halves.
    fn lens(&self, size: DVec2) -> ([Option<f64>; 2], [Option<f64>; 2]) {
        let by_angle = |angle: Option<f64>, side: f64| angle.map(|angle| 0.5 * side / (0.5 * angle).tan());
        let entry = |row: usize, column: usize, offset: f64| self.intrinsics.map(|rows| rows[row][column] + offset);
        let across = self.fl_x.or(entry(0, 0, 0.0)).or(by_angle(self.camera_angle_x, size.x));
        let down = self.fl_y.or(entry(1, 1, 0.0)).or(by_angle(self.camera_angle_y, size.y));
        ([across.or(down), down.or(across)], [self.cx.or(entry(0, 2, 0.5)), self.cy.or(entry(1, 2, 0.5))])
    }

    /// In OpenCV's order.
    fn terms(&self) -> [Option<f64>; 8] {
        let listed = |at: usize| self.distortion_params.as_ref()?.get(at).copied();
        let named = [(self.k1, 0), (self.k2, 1), (self.p1, 4), (self.p2, 5), (self.k3, 2), (self.k4, 3)];
        let [k1, k2, p1, p2, k3, k4] = named.map(|(term, at)| listed(at).or(term));
        [k1, k2, p1, p2, k3, k4, self.k5, self.k6]
    }

    /// With whether nothing was left out.
    fn intrinsics(&self, file: &Self, size: DVec2) -> Result<(Intrinsics, bool), String> {
        let model = self.camera_model.as_deref().or(file.camera_model.as_deref()).unwrap_or("OPENCV");
        let projection = match colmap::projection(model) {
            Some(Projection::Perspective) if self.is_fisheye || file.is_fisheye => Projection::Fisheye,
            Some(projection) => projection,
            None if [ORTHOGRAPHIC, ORTHOPHOTO].contains(&model) => Projection::Orthographic,
            None => {
                let known = "OPENCV, FULL_OPENCV, OPENCV_FISHEYE, EQUIRECTANGULAR or ORTHOGRAPHIC";
                return Err(format!("the camera model {} can't be used: give {known}", quoted(model)));
            }
        };
        let (own, shared) = (self.lens(size), file.lens(size));
        let focal = match [0, 1].map(|axis| own.0[axis].or(shared.0[axis]).filter(|&length| length > 0.0)) {
            [Some(across), Some(down)] => DVec2::new(across, down),
            _ if projection == Projection::Equirectangular => DVec2::ZERO,
            _ => {
                return Err("there is no focal length above 0: give `fl_x`, `K`, or `camera_angle_x` in radians".into());
            }
        };
        let angles = [self, file].into_iter().flat_map(|keys| [keys.camera_angle_x, keys.camera_angle_y]).flatten();
        if let Some(angle) = angles.into_iter().find(|&angle| angle >= std::f64::consts::PI) {
            return Err(format!("the camera's angle is {angle}: give it in radians"));
        }
        let center = DVec2::from([0, 1].map(|axis| own.1[axis].or(shared.1[axis]).unwrap_or(0.5 * size[axis])));

        let (own, shared) = (self.terms(), file.terms());
        let mut terms: [f64; 8] = std::array::from_fn(|at| own[at].or(shared[at]).unwrap_or(0.0));
        // In an `OPENCV` camera, nerfstudio's `k4` is not OpenCV's.
        let kept: &[usize] = match projection {
            _ if terms == [0.0; 8] => &[],
            Projection::Perspective if model == RATIONAL => &[0, 1, 2, 3, 4, 5, 6, 7],
            Projection::Perspective => &[0, 1, 2, 3, 4],
            Projection::Fisheye => &[0, 1, 4, 5],
            _ => &[],
        };
        let distortion = kept.iter().map(|&at| std::mem::take(&mut terms[at])).collect();
        let is_plain = |keys: &Self| {
            let skew = keys.intrinsics.map(|rows| rows[0][1]);
            keys.distortion_params.iter().flatten().skip(6).chain(&skew).all(|&term| term == 0.0)
        };
        let is_whole = terms == [0.0; 8] && is_plain(self) && is_plain(file);
        Ok((Intrinsics { projection, size, focal, center, distortion }, is_whole))
    }
}
