//! The default look of a model, and batches of models.

use serde_json::json;
use tsuya::{Axis, ErrorKind, Finish, Look, Material, Mesh, Method, Quality, Scene, Shape};

use crate::identity::{resume, rewrite_header, save};
use crate::support::*;

fn brick() -> Folder {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder
}

fn picture(folder: &Folder, flags: &str) -> image::RgbaImage {
    folder.run(&format!("render brick.obj --size 48x48 --quality draft {flags}"), 0);
    image::open(folder.path("brick.png")).unwrap().into_rgba8()
}

#[test]
fn a_model_is_framed_from_any_side_in_any_shape_of_image() {
    let folder = brick();
    for flags in ["", "--view top", "--view -120,-30", "--orthographic", "--up -x --view iso"] {
        for size in [[64, 64], [96, 40], [40, 96]] {
            assert_framed(&folder, &format!("brick.obj {flags}"), size);
        }
    }
    assert_eq!(folder.json("render brick.obj --method phong --samples 1")["size"], json!([1024, 1024]));
}

#[test]
fn edges_stay_sharp_and_stl_has_z_up() {
    let folder = Folder::new();
    let corners = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 0 3";
    folder.write("a.stl", format!("solid\nfacet normal 0 0 0\nouter loop\n{corners}\nendloop\nendfacet\nendsolid\n"));
    folder.run("render a.stl --size 64x64 --view front --passes id -o a.exr", 0);
    let [left, right, top, bottom] = extent(&read_exr(folder.path("a.exr"))["id"], 64);
    assert!(bottom - top > 2 * (right - left));
    assert_eq!(Shown::of("a.obj", BRICK).at("normal.Z", 0.05, 0.05), 1.0);
}

#[test]
fn the_backdrop_is_exact_and_the_shadow_stays_in_alpha() {
    let folder = brick();
    assert_eq!(picture(&folder, "--backdrop 336699").get_pixel(0, 0).0, [0x33, 0x66, 0x99, 255]);
    let (shadowed, bare) =
        (picture(&folder, "--backdrop transparent"), picture(&folder, "--backdrop transparent --no-floor"));
    assert_eq!([shadowed.get_pixel(0, 0)[3], shadowed.get_pixel(24, 24)[3]], [0, 255]);
    let shadow = shadowed.pixels().zip(bare.pixels()).filter(|(with, without)| without[3] == 0 && with[3] > 40);
    assert!(shadow.filter(|(with, _)| with.0[..3] == [0; 3]).count() > 20);
}

#[test]
fn each_flag_changes_the_picture() {
    let folder = brick();
    folder.write("sky.png", png_file(&[[255, 0, 0], [255, 128, 0]]));
    let flags = ["", "--zoom 2", "--material gold", "--color e2634d", "--environment sky.png", "--smooth"];
    let flags = flags.into_iter().chain(["--method phong", "--occlusion", "--outlines", "--denoise none"]);
    let pictures: Vec<Vec<u8>> = flags.map(|flags| picture(&folder, flags).into_raw()).collect();
    assert_eq!(pictures.iter().collect::<std::collections::HashSet<_>>().len(), pictures.len());
}

#[test]
fn the_scene_file_of_a_look_gives_the_same_picture() {
    let folder = Folder::new();
    let model = if cfg!(windows) { "it's a brick.obj" } else { "it's \"a\" brick.obj" };
    folder.write(model, BRICK);
    std::fs::create_dir(folder.path("scenes")).unwrap();
    for (name, flags) in [
        ("a", "--material gold --view 10,50"),
        ("b", "--outlines --up z --backdrop transparent"),
        ("c", "--quality draft"),
    ] {
        let run = |arguments: String| folder.command(&arguments).arg(model).output().unwrap();
        assert!(run(format!("new --size 32x24 {flags} -o scenes/{name}.toml --from")).status.success());
        let direct = run(format!("render --size 32x24 {flags} -o -")).stdout;
        assert_eq!(direct, folder.run(&format!("render scenes/{name}.toml -o -"), 0).stdout);
    }
}

#[test]
fn a_batch_gives_each_input_an_output_of_its_own() {
    let folder = Folder::new();
    let files = [("a/part.obj", BRICK), ("b/part.obj", BRICK), ("part.xyz", "1\n\nH 0 0 0"), ("bad.obj", "f 1 2 3")];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder.fails("render bad.obj a/part.obj b/part.obj part.xyz --size 8x8 -o out/{stem}.png", 1, &["bad.obj"]);
    assert!(["part-obj", "part-obj-2", "part-xyz"].iter().all(|stem| folder.path(&format!("out/{stem}.png")).exists()));
}

#[test]
fn a_colour_takes_the_place_of_the_atoms_own() {
    let folder = Folder::new();
    folder.write("a.xyz", "2\n\nO 0 0 0\nN 1.2 0 0\n");
    folder.run("render a.xyz --size 32 --method phong --color 00ff00 --passes albedo -o a.exr", 0);
    let channels = read_exr(folder.path("a.exr"));
    assert!(channels["albedo.G"].contains(&1.0));
    assert!(channels["albedo.R"].iter().chain(&channels["albedo.B"]).all(|&value| value == 0.0));
}

#[test]
fn a_shadow_on_a_transparent_backdrop_ends_within_the_frame() {
    let image = picture(&brick(), "--backdrop transparent --view 30,60");
    let rim = image.enumerate_pixels().filter(|&(x, y, _)| x.min(y) == 0 || x.max(y) == image.width() - 1);
    assert_eq!(rim.map(|(.., pixel)| pixel[3]).max(), Some(0));
}

#[test]
fn a_flag_that_means_nothing_to_the_format_is_warned_of() {
    let folder = Folder::new();
    folder.write("a.obj", BRICK);
    let warnings = folder.json("render a.obj --size 8 --style sticks --time 1")["warnings"].to_string();
    assert!(warnings.contains("--style changes nothing") && warnings.contains("--time changes nothing"), "{warnings}");
}

#[test]
fn a_draft_follows_light_through_many_faces_of_glass() {
    let face = |number: u32| {
        let (z, corners) = (number as f32 / -32.0, ["-4 -3 -2 -1", "-1 -2 -3 -4"][number as usize % 2]);
        format!("v 0 0 {z}\nv 1 0 {z}\nv 1 1 {z}\nv 0 1 {z}\nf {corners}\n")
    };
    let folder = Folder::new();
    folder.write("brick.obj", format!("mtllib a.mtl\nusemtl glass\n{}", (0..32).map(face).collect::<String>()));
    folder.write("a.mtl", "newmtl glass\nillum 7\nNi 1.01\nNs 1000\n");
    let middle = |flags: &str| picture(&folder, &format!("--view front --orthographic {flags}")).get_pixel(24, 24)[1];
    assert!(middle("") > 80 && middle("--max-depth 24") < 10);
}

fn tetrahedron(top: f32) -> Scene {
    let corners = [ORIGIN, [1.0, 0.0, 0.0], [0.0, top, 0.0], [0.0, 0.0, 1.0]];
    let mut scene = Scene::new(head_on());
    scene.add(Shape::mesh(Mesh::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])), Material::unpainted());
    scene
}

#[test]
fn a_mesh_in_code_gets_the_picture_of_its_file() {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    folder.write("sky.png", png_file(&[[255, 0, 0], [255, 128, 0]]));
    let plain = || Look::default().with_size(24, 16).with_quality(Quality::Draft);
    for look in [
        plain(),
        plain().with_up(Axis::Z).with_finish(Finish::Gold).with_environment(folder.path("sky.png")),
        plain().with_method(Method::Phong).with_occlusion(true).with_transparent(true).with_view(-50.0, 30.0),
    ] {
        let (loaded, mut built) = (Scene::load_with(folder.path("a.obj"), &look).unwrap(), tetrahedron(2.0));
        built.apply_look(&look).unwrap();
        assert!(bits(&render(&built, built.settings())) == bits(&render(&loaded, loaded.settings())));
    }
}

#[test]
fn a_look_that_cannot_be_applied_leaves_the_scene_alone() {
    let (mut empty, mut scene) = (Scene::new(head_on()), tetrahedron(1.0));
    assert!(empty.apply_look(&Look::default()).unwrap_err().to_string().contains("no bounded object"));
    let before = format!("{scene:?}");
    assert_eq!(scene.apply_look(&Look::default().with_zoom(f32::NAN)).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(scene.apply_look(&Look::default().with_environment("none.hdr")).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(format!("{scene:?}"), before);
}

#[test]
fn a_checkpoint_of_a_scene_in_code_outlives_a_change_of_the_default_look() {
    let (folder, look) = (Folder::new(), Look::default().with_floor(false));
    let staged = |top: f32, look: &Look| {
        let mut scene = tetrahedron(top);
        scene.apply_look(look).map(|()| scene).unwrap()
    };
    save(&folder, &staged(1.0, &look));
    rewrite_header(&folder, "a.ckpt", |header| header["subject"]["scene"] = json!("0"));
    assert!(resume(&folder, &staged(1.0, &look)).unwrap()[0].contains("default look"));
    assert!(resume(&folder, &staged(1.1, &look)).unwrap_err().to_string().contains("another scene"));
    assert!(resume(&folder, &staged(1.0, &Look::default())).unwrap_err().to_string().contains("another look"));
}
