//! Many views, their cameras, and passes as files.

use glam::{DMat3, DVec3};
use image::AnimationDecoder;
use serde_json::{Value, json};

use crate::support::*;

fn json_file(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

/// The header, and the words of the data.
fn npy(folder: &Folder, name: &str) -> (String, Vec<u32>) {
    let bytes = folder.read(name);
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert!(bytes.starts_with(b"\x93NUMPY\x01\0") && start % 64 == 0 && bytes[start - 1] == b'\n');
    (
        String::from_utf8(bytes[10..start].to_vec()).unwrap(),
        bytes[start..].as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(),
    )
}

fn matrix(rows: &Value) -> DMat3 {
    DMat3::from_cols_array_2d(&serde_json::from_value(rows.clone()).unwrap()).transpose()
}

/// Requires each pixel of each view's depth to lie on the brick, and its normal to be the brick's own.
fn assert_on_brick(folder: &Folder, count: usize) {
    let frames = json_file(folder, "set/transforms.json")["frames"].as_array().unwrap().clone();
    assert_eq!(frames.len(), count);
    for (view, frame) in (1..).zip(frames) {
        assert_eq!(frame["file_path"], format!("{view:04}.png"));
        let (intrinsics, rotation, width) =
            (matrix(&frame["K"]), matrix(&frame["R"]), frame["w"].as_u64().unwrap() as usize);
        let (shift, mut hits) = (DVec3::from_array(serde_json::from_value(frame["t"].clone()).unwrap()), 0);
        let [depths, normals] = ["z", "normal"].map(|pass| npy(folder, &format!("set/{view:04}-{pass}.npy")).1);
        for (at, depth) in depths
            .into_iter()
            .map(|bits| f64::from(f32::from_bits(bits)))
            .enumerate()
            .filter(|(_, depth)| depth.is_finite())
        {
            let ray = intrinsics.inverse() * DVec3::new((at % width) as f64, (at / width) as f64, 1.0);
            let seen = if frame["camera_model"] == "ORTHOGRAPHIC" { ray.with_z(depth) } else { ray * depth };
            let offset = rotation.transpose() * (seen - shift) - DVec3::new(1.0, 0.5, 0.5);
            let outside = offset.abs() - DVec3::new(1.0, 0.5, 0.5);
            assert!(outside.max_element().abs() < 2e-4, "{outside} in view {view}");
            let axis = outside.max_position();
            assert_eq!(f64::from(f32::from_bits(normals[3 * at + axis])).round(), offset[axis].signum());
            hits += 1;
        }
        assert!(hits > 50);
    }
}

const SET: &str = "render brick.obj --method phong --samples 1 --passes z,normal -o set/{view}.png -o set/{view}-{pass}.npy --write-cameras set/transforms.json";

#[test]
fn depth_lands_on_the_model_and_cameras_read_back_give_the_same_view() {
    for (views, look) in
        [("--orbit 5", ""), ("--sphere 5 --seed 3", "--up z"), ("--hemisphere 5 --orthographic", "--up -x")]
    {
        let folder = Folder::new();
        folder.write("brick.obj", BRICK);
        folder.run(&format!("{SET} --size 48x36 {views} {look}"), 0);
        assert_on_brick(&folder, 5);
        folder.run(&format!("render brick.obj --method phong --samples 1 --cameras set/transforms.json {look}"), 0);
        for view in 1..=5 {
            let [first, again] = [format!("set/000{view}.png"), format!("brick-000{view}.png")]
                .map(|name| image::open(folder.path(&name)).unwrap().into_rgb8());
            assert!(
                first.dimensions() == again.dimensions()
                    && first.iter().zip(&*again).all(|(first, again)| first.abs_diff(*again) <= 1)
            );
            let mut border = first.enumerate_pixels().filter(|(x, y, _)| [0, 47].contains(x) || [0, 35].contains(y));
            assert!(border.all(|(.., pixel)| pixel == first.get_pixel(0, 0)), "{views} clips view {view}");
        }
    }
}

#[test]
fn a_camera_may_be_off_centre_stretched_and_given_in_either_convention() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    let intrinsics = json!([[50.0, 0.0, 12.5], [0.0, 70.0, 30.25], [0.0, 0.0, 1.0]]);
    let opencv = json!({ "K": intrinsics, "R": [[1, 0, 0], [0, -1, 0], [0, 0, -1]], "t": [-0.25, 0.125, 5] });
    let nerf = json!({ "transform_matrix": [[1, 0, 0, 0.25], [0, 1, 0, 0.125], [0, 0, 1, 5], [0, 0, 0, 1]] });
    let file = json!({ "w": 48.0, "h": 36, "fl_x": 50, "fl_y": 70, "cx": 13, "cy": 30.75, "frames": [opencv, nerf] });
    folder.write("in.json", format!("\u{feff}{file:#}").replace('\n', "\r\n"));
    folder.run(&format!("{SET} --cameras in.json"), 0);
    assert_on_brick(&folder, 2);
    for frame in json_file(&folder, "set/transforms.json")["frames"].as_array().unwrap() {
        assert!(matrix(&frame["K"]).abs_diff_eq(matrix(&intrinsics), 1e-4), "{frame}");
    }
}

#[test]
fn a_camera_file_that_is_unclear_is_refused() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let frame = |rows: &str| format!("\"frames\": [{{ \"transform_matrix\": [[1, 0, 0, 0], [0, 1, 0, 0], {rows}] }}]");
    let good = frame("[0, 0, 1, 5]");
    for (keys, phrase) in [
        (good.clone(), "focal length"),
        (format!("\"camera_angle_x\": 40, {good}"), "radians"),
        (format!("\"fl_x\": 9, \"camera_model\": \"FISHEYE624\", {good}"), "FISHEYE624"),
        (format!("\"fl_x\": 9, {}", frame("[0, 0, 1, 0], [0, 0, 5, 1]")), "last column"),
        (format!("\"fl_x\": 9, {}", frame("[0, 1, 1, 0]")), "right angles"),
        (format!("\"fl_x\": 9 {good}"), "in.json:1:"),
    ] {
        folder.write("in.json", format!("{{{keys}}}"));
        folder.fails("render scene.toml --cameras in.json", 1, &[phrase]);
    }
    folder.write("in.json", format!("{{\"fl_x\": 9, \"k4\": 0.1, {good}}}"));
    folder.fails("render scene.toml --cameras in.json", 0, &["distortion"]);
    folder.fails("render scene.toml --cameras in.json --write-cameras in.json", 1, &["one of the input files"]);
}

#[test]
fn passes_are_written_as_arrays_and_16_bit_images_with_a_table_of_names() {
    let model = "[[objects]]\ntype = 'model'\nfile = 'brick.obj'\nname = 'wall'\ntranslate = [9, 9, 0]";
    let folder = Folder::with_scene(&format!("{SMALL_SCENE}{model}"));
    folder.write("brick.obj", format!("o a \"brick\" 1\n{BRICK}"));
    folder.run("render scene.toml --size 25x17 --passes z,id,normal -o {pass}.png -o {pass}.npy -o color.npy --write-ids ids.json", 0);
    assert_eq!(json_file(&folder, "ids.json"), json!({ "1": "sphere", "2": "wall/a \"brick\" 1" }));
    let short = |name: &str, x, y| image::open(folder.path(name)).unwrap().into_rgb16().get_pixel(x, y).0;
    assert_eq!([short("z.png", 12, 8)[0], short("z.png", 0, 0)[0], short("id.png", 12, 8)[0]], [4000, 0, 1]);
    assert!(short("normal.png", 12, 8)[2] > 65_000 && short("normal.png", 0, 0) == [32_768; 3]);
    let ((id_header, ids), (color_header, colors)) = (npy(&folder, "id.npy"), npy(&folder, "color.npy"));
    assert!(id_header.contains("'<u4'") && id_header.contains("(17, 25)") && color_header.contains("(17, 25, 4)"));
    assert_eq!([ids[8 * 25 + 12], colors[0], colors[3]], [1, 0.5_f32.to_bits(), 1.0_f32.to_bits()]);
    folder.fails("render scene.toml --passes z -o {pass}.png --depth-scale 20000", 0, &["don't fit 16 bits"]);
}

#[test]
fn a_turntable_is_one_animated_image() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder.run("render brick.obj --size 32x32 --method phong --orbit 6 --fps 10 -o a.gif -o a.apng -o {view}.png", 0);
    let open = |name: &str| std::io::Cursor::new(folder.read(name));
    let gif = image::codecs::gif::GifDecoder::new(open("a.gif")).unwrap().into_frames().collect_frames().unwrap();
    let apng = image::codecs::png::PngDecoder::new(open("a.apng"))
        .unwrap()
        .apng()
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    for frames in [&gif, &apng] {
        assert_eq!((frames.len(), std::time::Duration::from(frames[1].delay()).as_millis()), (6, 100));
    }
    assert!(
        *apng[4].buffer() == image::open(folder.path("0005.png")).unwrap().into_rgba8()
            && apng[4].buffer() != apng[3].buffer()
    );
    folder.fails("render brick.obj --orbit 6 -o a.png", 2, &["{view}"]);
}

#[test]
fn a_rerun_renders_only_what_is_missing() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.run("render scene.toml --orbit 3", 0);
    let second = folder.read("scene-0002.png");
    std::fs::remove_file(folder.path("scene-0002.png")).unwrap();
    assert_eq!(folder.json("render scene.toml --orbit 3 --skip-existing")["view"], 2);
    assert_eq!(folder.read("scene-0002.png"), second);
}
