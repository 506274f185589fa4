//! COLMAP's cameras.

use tsuya::{Camera, Projection, Views};

use crate::support::*;

const CAMERAS: &str =
    "# Two of them\n1 SIMPLE_RADIAL 24 16 30 12 8.5 -0.25\n7 OPENCV_FISHEYE 24 16 9 10 12 8 0.5 0 0 0.25\n";
/// The first has no features, and looks down -z from z = 5.
const IMAGES: &str = "# Number of images: 2, mean observations per image: 1\n\
                      3 0 1 0 0 0 0 5 7 b 2.jpg\n\n\
                      4 0.5 0.5 0.5 0.5 1 2 3 1 a.jpg\n1.5 2.5 -1 3 4 17\n";

fn text(cameras: &str, images: &str) -> Folder {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("sparse/0/cameras.txt", cameras);
    folder.write("sparse/0/images.txt", images);
    folder
}

fn cameras(folder: &Folder, name: &str) -> Vec<Camera> {
    Views::load(folder.path(name), &folder.load(), [1, 1]).unwrap().cameras().to_vec()
}

fn binary() -> [Vec<u8>; 2] {
    let word = |value: u32| value.to_le_bytes().to_vec();
    let long = |value: u64| value.to_le_bytes().to_vec();
    let reals = |values: &[f64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let lens = |number, model, values| [word(number), word(model), long(24), long(16), reals(values)].concat();
    let image = |pose, camera, name: &str, features: u64| {
        [word(9), reals(pose), word(camera), name.into(), vec![0], long(features), vec![7; 24 * features as usize]]
            .concat()
    };
    let lenses = [lens(1, 2, &[30.0, 12.0, 8.5, -0.25]), lens(7, 5, &[9.0, 10.0, 12.0, 8.0, 0.5, 0.0, 0.0, 0.25])];
    let images = [
        image(&[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 5.0], 7, "b 2.jpg", 0),
        image(&[0.5, 0.5, 0.5, 0.5, 1.0, 2.0, 3.0], 1, "a.jpg", 2),
    ];
    [lenses, images].map(|entries| [long(2), entries.concat()].concat())
}

#[test]
fn text_and_binary_give_the_same_cameras_in_the_order_of_their_names() {
    let folder = text(CAMERAS, IMAGES);
    let read = cameras(&folder, "sparse");
    let [radial, fisheye] = &read[..] else { panic!("{read:?}") };
    assert_eq!((radial.distortion(), radial.position()), (&[-0.25, 0.0, 0.0, 0.0][..], [-2.0, -3.0, -1.0]));
    // The point is (0.4, 0, 2) in the camera's frame.
    let [x, y] = radial.pixel_of([-2.0, -1.0, -0.6], [24, 16]).unwrap();
    assert_near(x, 30.0 * 0.2 * (1.0 - 0.25 * 0.04) + 11.5, 1e-4);
    assert_near(y, 8.0, 1e-4);
    assert_eq!((fisheye.projection(), fisheye.position()), (Projection::Fisheye, [0.0, 0.0, 5.0]));
    assert_near(fisheye.intrinsics([24, 16])[1][1] as f32, 10.0, 1e-4);

    let by_hand = IMAGES.replace("\n\n", "\n").replace('\n', "\r\n");
    assert_eq!(cameras(&text(CAMERAS, &by_hand), "sparse/0/images.txt"), read);
    ["cameras.bin", "images.bin"].into_iter().zip(binary()).for_each(|(name, bytes)| folder.write(name, bytes));
    assert_eq!(cameras(&folder, "cameras.bin"), read);
    folder.run("render scene.toml --cameras sparse/0", 0);
    assert!(folder.path("scene-0002.png").is_file());
}

#[test]
fn a_flawed_model_is_refused_with_its_cause() {
    for (cameras, images, status, phrase) in [
        (&*CAMERAS.replace("SIMPLE_RADIAL", "FOV"), IMAGES, 1, "cameras.txt:2:3"),
        (&CAMERAS.replace(" -0.25", ""), IMAGES, 1, "takes 4"),
        (&CAMERAS.replace("7 OPENCV", "8 OPENCV"), IMAGES, 1, "no camera 7"),
        (&CAMERAS.replace("E 24", "E 25"), IMAGES, 1, "its size"),
        (CAMERAS, &IMAGES.replace("3 0 1", "3 0 0"), 1, "quaternion"),
        (CAMERAS, &IMAGES[..IMAGES.find(" a.jpg").unwrap()], 1, "cut off"),
        (CAMERAS, &IMAGES[..IMAGES.find("4 0.5").unwrap()], 0, "1 of the 2 images"),
    ] {
        text(cameras, images).fails("render scene.toml --cameras sparse", status, &[phrase]);
    }
    let (folder, [cameras, images]) = (Folder::with_scene(SMALL_SCENE), binary());
    folder.fails("render scene.toml --cameras .", 1, &["without COLMAP's"]);
    folder.write("cameras.bin", cameras);
    for length in 0..images.len() {
        folder.write("images.bin", &images[..length]);
        assert!(Views::load(folder.path(""), &folder.load(), [1, 1]).unwrap_err().to_string().contains("cut off"));
    }
}
