//! Writes NeRF's `transforms.json`, with OpenCV's K, R and t beside its own keys.

use glam::{DMat3, DVec2, Mat3};
use serde_json::{Value, json};
use tsuya_scene::{Camera, Projection};

use super::{CameraFormat, ORTHOGRAPHIC, ORTHOPHOTO, RATIONAL};
use crate::message::quoted;

/// In OpenCV's order.
const TERMS: [&str; 8] = ["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"];
const FISHEYE_TERMS: [&str; 4] = ["k1", "k2", "k3", "k4"];

/// The cameras must be valid. Each comes with the path of its image. It fails if the format's loaders would misread it.
pub fn write<'a>(
    cameras: impl Iterator<Item = (&'a Camera, String)>,
    upright: Mat3,
    size: [u32; 2],
    format: CameraFormat,
) -> Result<String, String> {
    let mut frames: Vec<Value> =
        cameras.map(|(camera, path)| frame(camera, path, upright.as_dmat3().transpose(), size)).collect();
    frames.iter_mut().try_for_each(|frame| adapt(frame, format))?;
    // Most readers look for the lens only at the top, and nerfstudio lets what stands there override every frame.
    let shared =
        |key: &str| frames.first()?.get(key).filter(|first| frames.iter().all(|frame| agree(first, &frame[key])));
    let needed = match format {
        CameraFormat::Tsuya => None,
        CameraFormat::Nerf => Some("camera_angle_x"),
        CameraFormat::Nerfstudio => Some("camera_model"),
    };
    if let Some(key) = needed.filter(|key| !frames.is_empty() && shared(key).is_none()) {
        return Err(format!("the format `{format}` has one `{key}` for all views, and these differ"));
    }
    let lens = ["camera_model", "camera_angle_x", "fl_x", "fl_y", "cx", "cy", "w", "h", "near", "far"];
    // With one term of distortion at the top, nerfstudio looks for none in the frames.
    let is_alike = |key: &&str| shared(key).is_some() || frames.iter().all(|frame| frame.get(key).is_none());
    let terms = if TERMS.iter().all(is_alike) { &TERMS[..] } else { &[] };
    let top = lens.iter().chain(terms).filter_map(|key| Some(format!("  \"{key}\": {},\n", shared(key)?)));
    let lines: Vec<String> = frames.iter().map(|frame| format!("    {frame}")).collect();
    Ok(format!("{{\n{}  \"frames\": [\n{}\n  ]\n}}\n", top.collect::<String>(), lines.join(",\n")))
}

/// Up to the rounding of a camera's floats.
fn agree(one: &Value, other: &Value) -> bool {
    one.as_f64().zip(other.as_f64()).map_or(one == other, |(one, other)| (one - other).abs() <= 2e-6 * one.abs())
}

fn adapt(frame: &mut Value, format: CameraFormat) -> Result<(), String> {
    let is_orthographic = frame["camera_model"] == ORTHOGRAPHIC;
    if format == CameraFormat::Nerfstudio && is_orthographic {
        frame["camera_model"] = ORTHOPHOTO.into();
    } else if format == CameraFormat::Nerfstudio && frame["camera_model"] == RATIONAL {
        return Err("the format `nerfstudio` has no place for OpenCV's k4, k5 and k6: use `tsuya`".to_owned());
    } else if format == CameraFormat::Nerf {
        let is_centred =
            |[center, side]: [&str; 2]| agree(&json!(frame[center].as_f64().map(|at| 2.0 * at)), &frame[side]);
        if frame["camera_model"] != "OPENCV"
            || frame.get("k1").is_some()
            || !agree(&frame["fl_x"], &frame["fl_y"])
            || ![["cx", "w"], ["cy", "h"]].into_iter().all(is_centred)
        {
            return Err(
                "the format `nerf` knows only a centred perspective lens with square pixels and no distortion: \
                        use `nerfstudio`"
                    .to_owned(),
            );
        }
        let path = frame["file_path"].as_str().unwrap_or_default();
        let no_png =
            || format!("the format `nerf` is for images whose names end in .png, and {} doesn't", quoted(path));
        frame["file_path"] = path.strip_suffix(".png").ok_or_else(no_png)?.to_owned().into();
    }
    Ok(())
}

fn frame(camera: &Camera, path: String, to_file: DMat3, [width, height]: [u32; 2]) -> Value {
    // A turn in single precision is not quite undone by its transpose, which shows far from the origin.
    let eye = to_file.transpose().inverse() * camera.anchor + to_file * camera.from.as_dvec3();
    let size = DVec2::new(width.into(), height.into());
    let [right, down, forward] = camera.axes().map(|axis| to_file * axis);
    let (focal, center) = (camera.pixel_size_in(width, height).recip(), camera.principal(width, height));
    let (model, terms) = match camera.projection {
        Projection::Orthographic => (ORTHOGRAPHIC, &[][..]),
        Projection::Fisheye => ("OPENCV_FISHEYE", &FISHEYE_TERMS[..]),
        Projection::Equirectangular => ("EQUIRECTANGULAR", &[][..]),
        _ if camera.distortion.iter().skip(5).any(|&term| term != 0.0) => (RATIONAL, &TERMS[..]),
        _ => ("OPENCV", &TERMS[..if camera.bends_lines() { 5 } else { 0 }]),
    };
    let rows = [0, 1, 2].map(|axis| [right[axis], -down[axis], -forward[axis], eye[axis]].map(|entry| entry + 0.0));
    let mut frame = json!({
        "file_path": path,
        "transform_matrix": [rows[0], rows[1], rows[2], [0, 0, 0, 1]],
        "camera_model": model,
        "fl_x": focal.x, "fl_y": focal.y, "cx": center.x, "cy": center.y, "w": width, "h": height,
        "K": [[focal.x, 0.0, center.x - 0.5], [0.0, focal.y, center.y - 0.5], [0.0, 0.0, 1.0]],
        "R": ([right, down, forward].map(|axis| (axis + 0.0).to_array())),
        "t": ([right, down, forward].map(|axis| -axis.dot(eye) + 0.0)),
    });
    if camera.projection == Projection::Perspective {
        frame["camera_angle_x"] = json!(2.0 * (0.5 * size.x / focal.x).atan());
    } else if camera.projection == Projection::Equirectangular {
        // Nerfstudio's focal lengths are pixels per half turn.
        (frame["fl_x"], frame["fl_y"]) = (json!(0.5 * size.x), json!(size.y));
    }
    for (at, &key) in terms.iter().enumerate() {
        frame[key] = json!(camera.distortion.get(at).unwrap_or(&0.0));
    }
    for (key, depth) in [("near", Some(camera.near).filter(|&near| near > 0.0)), ("far", camera.far)] {
        depth.into_iter().for_each(|depth| frame[key] = json!(depth));
    }
    if camera.aperture > 0.0 {
        (frame["aperture"], frame["focus"]) = (json!(camera.aperture), json!(camera.focus_distance()));
    }
    frame
}
