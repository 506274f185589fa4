//! Particles from PLY files.

use crate::support::*;

const SCENE: &str = r#"version = 1
image = { width = 24, height = 8 }
render = { method = "phong", samples = 1 }
camera = { from = [0, 0, 5], at = [0, 0, 0], projection = "orthographic", height = 2 }
lights = [{ type = "ambient", intensity = 1 }]
objects = [{ type = "particles", file = "points.ply" }]
"#;

const POINTS: &str = "ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property float radius
property uchar red
property uchar green
property uchar blue
end_header
-2 0 0 0.5 255 0 0
0 0 0 1 0 128 0
2 0 0 0.75 0 0 255
";

fn with_points(points: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with_scene(SCENE);
    folder.write("points.ply", points);
    folder
}

fn binary(order: &str, to_bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    let (header, body) = POINTS.split_once("end_header\n").unwrap();
    let mut file = format!("{}end_header\n", header.replace("ascii", &format!("binary_{order}_endian"))).into_bytes();
    for (index, number) in body.split_whitespace().map(|word| word.parse::<f32>().unwrap()).enumerate() {
        if index % 7 < 4 { file.extend(to_bytes(number)) } else { file.push(number as u8) }
    }
    file
}

#[test]
fn points_have_their_own_radius_and_srgb_colour() {
    let image = with_points(POINTS).render();
    assert_eq!([image.pixel(4, 4), image.pixel(20, 4)], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert_near(image.pixel(12, 4)[1], 0.2159, 1e-4);
    let covered = |name| channel(&image, name).iter().filter(|&&value| value > 0.0).count();
    assert_eq!(["R", "G", "B"].map(covered), [12, 52, 32]);
}

#[test]
fn every_encoding_and_way_of_saving_gives_the_same_picture() {
    let clean = bits(&with_points(POINTS).render());
    for saved in [
        binary("little", f32::to_le_bytes),
        binary("big", f32::to_be_bytes),
        format!("\u{feff}{}", POINTS.replace('\n', " \r\n\r\n")).into_bytes(),
        POINTS.replace('\n', "\r").into_bytes(),
        POINTS.to_uppercase().replace(' ', "\t").trim_end().into(),
        POINTS.replace("float", "float64").replace("element", "comment é\nelement").into_bytes(),
        POINTS.replace("end_header", "element face 0\nproperty list uchar int vertex_indices\nend_header").into_bytes(),
    ] {
        assert_eq!(bits(&with_points(saved).render()), clean);
    }
}

#[test]
fn points_with_no_radius_need_one_from_the_scene() {
    let folder = with_points(POINTS.replace("radius", "mass"));
    folder.fails("render scene.toml", 1, &["scene.toml:6:", "have no radius", "radius = "]);
    folder.write("scene.toml", SCENE.replace("file =", "radius = 0.5, file ="));
    assert_eq!(channel(&folder.render(), "G").iter().filter(|&&value| value > 0.0).count(), 12);
}

#[test]
fn a_bad_radius_costs_only_its_point() {
    for radius in ["nan", "-1"] {
        let folder = with_points(POINTS.replace("0.75", radius));
        assert!(matches!(folder.load().warnings(), [only] if only.contains("1 point is left out")));
        assert_eq!([folder.render().pixel(4, 4)[0], folder.render().pixel(20, 4)[2]], [1.0, 0.0]);
    }
}

#[test]
fn a_bad_file_gets_the_place_and_the_cause() {
    let little = binary("little", f32::to_le_bytes);
    for (points, phrases) in [
        (POINTS.replace("vertex 3", "vertex 4000000000").into_bytes(), ["points.ply:3:16", "claims 4000000000"]),
        (POINTS.replace("vertex 3", "vertex 2").into_bytes(), ["points.ply:14:1", "more data than the header lists"]),
        (little[..little.len() - 1].to_vec(), ["points.ply:3:16", "cut off"]),
        (POINTS[..40].into(), ["points.ply:4:", "header"]),
        (POINTS.replace("0.75", "0,75").into_bytes(), ["points.ply:14:7", "not a number"]),
        (POINTS.replace(" 128 0", " 128").into_bytes(), ["points.ply:13:", "fewer values"]),
        (b"solid cube".to_vec(), ["points.ply:1:1", "not a PLY file"]),
    ] {
        with_points(points).fails("render scene.toml", 1, &phrases);
    }
    Folder::with_scene(SCENE).fails("render scene.toml", 1, &["scene.toml:6:41", "points.ply can't be read"]);
}

#[test]
fn a_windows_path_works_in_single_quotes_and_is_explained_in_double_ones() {
    let folder = Folder::with_scene(&SCENE.replace("\"points.ply\"", r"'data\points.ply'"));
    folder.write("data/points.ply", POINTS);
    assert_eq!(bits(&folder.render()), bits(&with_points(POINTS).render()));
    for path in [r#""data\points.ply""#, r#""data\new.ply""#] {
        folder.write("scene.toml", SCENE.replace("\"points.ply\"", path));
        folder.fails("render scene.toml", 1, &["scene.toml:6:", "single quotes"]);
    }
}

#[test]
fn a_file_may_be_packed_and_a_colour_may_be_a_pfm() {
    use std::io::Write;
    let (folder, mut packed) = (Folder::new(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    let properties = "property float x\nproperty float y\nproperty float z";
    write!(packed, "ply\nformat ascii 1.0\nelement vertex 1\n{properties}\nend_header\n0 0 0\n").unwrap();
    folder.write("a.ply.gz", packed.finish().unwrap());
    folder.write("a.pfm", [&b"Pf\n1 1\n-1\n"[..], &0.25_f32.to_le_bytes()].concat());
    folder.write(
        "scene.toml",
        "version = 1\ncamera = { from = [0, 0, 5], at = [0, 0, 0] }
objects = [{ type = 'particles', file = 'a.ply.gz', radius = 9, material = { type = 'diffuse', color = 'a.pfm' } }]",
    );
    assert_all_near(
        channel(&render(&folder.load(), &sized(4, 4, 1).with_pass(tsuya::Pass::Albedo)), "albedo.R"),
        0.25,
        1e-6,
    );
}
