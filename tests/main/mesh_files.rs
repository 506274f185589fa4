//! Meshes from PLY files, and placing them in a scene file.

use tsuya::Pass;

use crate::support::*;

const SCENE: &str = r#"version = 1
image = { width = 8, height = 8, filter = "box" }
render = { method = "phong", samples = 1 }
camera = { from = [0, 0, 5], at = [0, 0, 0], projection = "orthographic", height = 2 }
lights = [{ type = "ambient", intensity = 1 }]

[[objects]]
type = "mesh"
file = "model.ply"
"#;

const SQUARE: &str = "ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
property uchar red
property uchar green
property uchar blue
end_header
-1 -1 0
1 -1 0
1 1 0
-1 1 0
4 0 1 2 3 255 128 0
";

fn with_model(more: &str, model: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with_scene(&format!("{SCENE}{more}"));
    folder.write("model.ply", model);
    folder
}

fn binary(order: &str, word: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = SQUARE[..SQUARE.find("-1 -1").unwrap()].replace("ascii", order).into_bytes();
    bytes.extend([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0].into_iter().flat_map(|value| word((value as f32).to_bits())));
    bytes.extend([4].into_iter().chain((0..4).flat_map(word)).chain([255, 128, 0]));
    bytes
}

#[test]
fn every_variant_of_a_coloured_square_is_the_same_square() {
    let strip = SQUARE
        .replace("element face", "element tristrips")
        .replace("uchar int", "int int")
        .replace("4 0 1 2 3", "7 0 1 3 -1 1 2 3");
    for model in [
        SQUARE.into(),
        SQUARE.replace("vertex_indices", "vertex_index").into_bytes(),
        SQUARE.replace("blue\n", "blue\nproperty uchar alpha\n").replace("128 0", "128 0 255").into_bytes(),
        SQUARE.replace('\n', "\r\n").into_bytes(),
        SQUARE.replace("face 1", "face 3").replace("4 0 1", "3 0 0 1 0 0 0\n2 0 1 0 0 0\n4 0 1").into_bytes(),
        strip.into_bytes(),
        binary("binary_big_endian", u32::to_be_bytes),
        binary("binary_little_endian", u32::to_le_bytes),
    ] {
        let image = with_model("", &model).render();
        [("R", 1.0), ("G", 0.2159), ("B", 0.0)]
            .into_iter()
            .for_each(|(name, value)| assert_all_near(channel(&image, name), value, 1e-4));
    }
}

#[test]
fn a_file_without_faces_is_a_point_cloud() {
    let points = SQUARE
        .replace("face 1", "face 0")
        .replace("4 0 1 2 3 255 128 0\n", "")
        .replace("1 1 0\n-1", "0.125 0.125 0\n-1");
    let folder = with_model("", points);
    assert!(folder.load().warnings()[0].contains("no faces"));
    assert_eq!((folder.render().pixel(4, 3)[0], folder.render().pixel(2, 3)[0]), (0.8, 0.0));
}

#[test]
fn texture_coordinates_come_from_vertices_or_from_corners() {
    let bare =
        SQUARE.replace("property uchar red\nproperty uchar green\nproperty uchar blue\n", "").replace(" 255 128 0", "");
    let at_corners = bare
        .replace("indices\n", "indices\nproperty list uchar float texcoord\n")
        .replace("2 3\n", "2 3 8 0 0 1 0 1 1 0 1\n");
    let at_vertices = bare.replace("float z\n", "float z\nproperty float s\nproperty float t\n");
    let at_vertices =
        at_vertices.replace("-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0", "-1 -1 0 0 0\n1 -1 0 1 0\n1 1 0 1 1\n-1 1 0 0 1");
    let material = "material = { type = \"diffuse\", color = { checker = [0.25, 0.75] } }";
    for model in [at_corners, at_vertices] {
        let image = with_model(material, model).render();
        assert_eq!([(0, 7), (7, 7), (7, 0), (0, 0)].map(|(x, y)| image.pixel(x, y)[0]), [0.25, 0.75, 0.25, 0.75]);
    }
    assert!(with_model(material, bare).load().warnings()[0].contains("no texture coordinates"));
}

#[test]
fn instances_and_matrices_place_a_mesh() {
    let instances = "scale = 0.25\ninstances = [{ translate = [-0.75, 0.75, 0] }, { translate = [0.5, 0, 0], scale = [2, 1, 1], rotate = [0, 0, 90] },
        { matrix = [[1, 0, 0, -0.25], [0, 1, 0, -0.75], [0, 0, 1, 0], [0, 0, 0, 1]], material = { type = \"emissive\", radiance = 3 } }]";
    let scene = with_model(instances, SQUARE).load();
    let image = render(&scene, &scene.settings().clone().with_pass(Pass::Id));
    let covered = |id: f32| (0..64).filter(|&at| channel(&image, "id")[at] == id).collect::<Vec<_>>();
    assert_eq!(
        [1.0, 2.0, 3.0].map(covered),
        [vec![0, 1, 8, 9], vec![21, 22, 29, 30, 37, 38, 45, 46], vec![50, 51, 58, 59]]
    );
    assert_eq!(image.pixel(2, 7)[0], 3.0);
}

#[test]
fn a_bad_mesh_is_named_with_the_cause() {
    let whole = binary("binary_little_endian", u32::to_le_bytes);
    for (model, phrases) in [
        (
            SQUARE.replace("2 3 255", "2 4 255").into_bytes(),
            ["model.ply:17:", "has the index 4, but there are 4 vertices"],
        ),
        (SQUARE.replace("2 3 255", "2 -1 255").into_bytes(), ["model.ply:17:", "has the index -1"]),
        (SQUARE.replace("vertex_indices", "corners").into_bytes(), ["model.ply:7:", "no list of vertices"]),
        (SQUARE.replace("face 1", "face 99999999").into_bytes(), ["model.ply:7:", "cut off"]),
        (whole[..whole.len() - 9].to_vec(), ["model.ply", "cut off"]),
    ] {
        with_model("", model).fails("render scene.toml", 1, &phrases);
    }
    Folder::with_scene(SCENE).fails("render scene.toml", 1, &["scene.toml:9:8", "model.ply can't be read"]);
}

#[test]
fn a_bad_placement_is_pointed_at() {
    for (keys, phrase) in [
        ("scale = [1, 0, 1]", "`scale` flattens the object"),
        ("scale = 1e12\ntranslate = [1e12, 0, 0]", "too large"),
        ("rotate = [nan, 0, 0]", "`rotate` is not a number"),
        ("matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [5, 0, 0, 1]]", "translation in the last column"),
        ("matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]\nscale = 2", "placed twice"),
        ("instances = [{ translation = [1, 0, 0] }]", "did you mean `translate`?"),
    ] {
        with_model(keys, SQUARE).fails("render scene.toml", 1, &["scene.toml:10:", phrase]);
    }
}
