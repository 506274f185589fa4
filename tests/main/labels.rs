//! The passes that describe surfaces, and the labels of objects.

use glam::{DMat4, Mat3, Vec3};
use tsuya::{Camera, ErrorKind, Format, Image, Label, Material, Mesh, Method, Pass, Scene, Settings, Shape};

use crate::support::*;

pub const PASSES: [Pass; 7] =
    [Pass::Z, Pass::Id, Pass::Object, Pass::Position, Pass::SurfaceNormal, Pass::CameraNormal, Pass::Uv];

pub fn with_passes(width: u32, height: u32) -> Settings {
    PASSES.into_iter().fold(sized(width, height, 1), Settings::with_pass)
}

pub fn vector(image: &Image, pass: Pass, at: usize) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| pass.channels().get(axis).map_or(0.0, |name| channel(image, name)[at])))
}

pub fn grey() -> Material {
    Material::diffuse(0.5)
}

fn labels(scene: &Scene, settings: &Settings) -> (Image, Vec<Label>) {
    let image = render(scene, settings);
    let labels = scene.labels(scene.camera(), settings, &image).unwrap();
    (image, labels)
}

#[test]
fn a_surfaces_passes_come_from_the_ray_of_its_depth() {
    let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 5.0], ORIGIN).with_near(1.0).with_aperture(0.5));
    scene.add(Shape::sphere([0.5, 0.0, 0.0], 1.0), grey());
    scene.add(square(2.0), grey().with_alpha(0.2));
    for method in [Method::Path, Method::Phong] {
        let image = render(&scene, &with_passes(33, 21).with_method(method));
        assert!(channel(&image, "object").iter().filter(|&&number| number == 1.0).count() > 90);
        for (at, &z) in channel(&image, "Z").iter().enumerate() {
            let [point, normal, seen, uv] = [3, 4, 5, 6].map(|pass| vector(&image, PASSES[pass], at));
            if z.is_infinite() {
                assert_eq!([point, normal, seen, uv], [Vec3::ZERO; 4]);
                continue;
            }
            let span = z * 2.0 * 20_f32.to_radians().tan() / 21.0;
            let wanted = Vec3::new(((at % 33) as f32 - 16.0) * span, (10.0 - (at / 33) as f32) * span, 5.0 - z);
            assert!(point.abs_diff_eq(wanted, 1e-4), "{point} is not {wanted}");
            assert!(normal.abs_diff_eq(point - Vec3::X * 0.5, 1e-4));
            assert!(seen.abs_diff_eq(normal * Vec3::new(1.0, -1.0, -1.0), 1e-6));
            assert_near(uv.y, normal.y.asin() / std::f32::consts::PI + 0.5, 1e-3);
        }
    }
}

#[test]
fn normals_face_the_eye_and_uvs_need_no_texture() {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let mesh = Mesh::new(corners, [[0, 2, 1], [0, 3, 2]]).with_uvs([[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]]);
    let shape =
        Shape::mesh(mesh.with_normals([[-1.0, 0.0, -0.2], [1.0, 0.0, -0.2], [1.0, 0.0, -0.2], [-1.0, 0.0, -0.2]]));
    for copies in [1, 2] {
        let mut scene = Scene::new(Camera::look_at([3.0, 0.0, 4.0], ORIGIN));
        (0..copies).for_each(|copy| scene.add(shape.clone().translated([0.0, 9.0 * copy as f32, 0.0]), grey()));
        let image = render(&scene, &with_passes(24, 24));
        let hits: Vec<usize> = (0..24 * 24).filter(|&at| channel(&image, "id")[at] > 0.0).collect();
        assert!(hits.iter().any(|&at| vector(&image, Pass::SurfaceNormal, at).x > 0.9));
        for at in hits {
            let [point, normal, uv] =
                [Pass::Position, Pass::SurfaceNormal, Pass::Uv].map(|pass| vector(&image, pass, at));
            assert!(normal.is_normalized() && normal.dot(Vec3::new(3.0, 0.0, 4.0) - point) > 0.0);
            assert!(uv.abs_diff_eq(Vec3::new(point.x + 1.0, point.y * 0.5 + 0.5, 0.0), 1e-4));
        }
    }
}

#[test]
fn positions_are_in_the_files_own_coordinates_and_survive_shards() {
    let folder = Folder::new();
    for offset in [0.0, 30_000.0] {
        let moved = |line: &str| match line.strip_prefix("v ").and_then(|rest| rest.split_once(' ')) {
            Some((x, rest)) => format!("v {} {rest}\n", x.parse::<f64>().unwrap() + offset),
            None => format!("{line}\n"),
        };
        folder.write("brick.obj", BRICK.lines().map(moved).collect::<String>());
        let flags = "brick.obj --up z --method phong --size 32x32 --passes z,object,position,surface-normal";
        folder.run(&format!("render {flags} -o a.exr --write-cameras cameras.json"), 0);
        let (image, cameras) = (read_exr(folder.path("a.exr")), crate::labelled_sets::json(&folder, "cameras.json"));
        let [k, r] = ["K", "R"].map(|key| {
            Mat3::from_cols_array_2d(&serde_json::from_value(cameras["frames"][0][key].clone()).unwrap()).transpose()
        });
        let t = glam::DVec3::from_array(serde_json::from_value(cameras["frames"][0]["t"].clone()).unwrap());
        let eye = (0..3).map(|axis| cameras["frames"][0]["transform_matrix"][axis][3].as_f64().unwrap());
        let eye = glam::DVec3::from_slice(&eye.collect::<Vec<_>>());
        assert!((r.as_dmat3() * eye + t).length() < 0.1 && image["object"].contains(&1.0));
        for at in (0..32 * 32).filter(|&at| image["object"][at] == 1.0) {
            let get = |pass: &str| Vec3::from(["X", "Y", "Z"].map(|axis| image[&format!("{pass}.{axis}")][at]));
            let ray = r.transpose() * (k.inverse() * Vec3::new((at % 32) as f32, (at / 32) as f32, 1.0));
            let wanted = eye + (ray * image["Z"][at]).as_dvec3();
            assert!(get("position").as_dvec3().abs_diff_eq(wanted, 1e-4 + offset * 1e-7), "{wanted}");
            assert!(get("surface-normal").dot(ray) < 0.0 && get("surface-normal").abs().max_element() > 0.999);
        }
        for shard in [1, 2] {
            folder.run(&format!("render {flags} --shard {shard}/2 --checkpoint {offset}-{shard}.part"), 0);
        }
        folder.run(&format!("merge {offset}-1.part {offset}-2.part -o merged.exr"), 0);
        assert!(read_exr(folder.path("merged.exr")) == image);
    }
}

#[test]
fn each_entry_and_instance_of_a_scene_file_is_one_object() {
    let folder = crate::posing::moving().folder();
    let keys = "scale = 0.1\ninstances = [{ translate = [-1, 0, 0] }, { translate = [1, 0, 0], name = 'twin' }]
[[objects]]\ntype = 'sphere'\ncenter = [0, -1, 0]\nradius = 0.3";
    Shown::new(&folder, "a.glb", keys);
    let scene = folder.load();
    assert_eq!(scene.object_names().collect::<Vec<_>>(), [(1, "a"), (2, "twin"), (3, "sphere")]);
    let (image, labels) = labels(&scene, &with_passes(80, 80));
    let pairs: std::collections::BTreeSet<_> = channel(&image, "id")
        .iter()
        .zip(channel(&image, "object"))
        .map(|(&id, &own)| (id as u32, own as u32))
        .collect();
    assert!(pairs.len() > 6 && pairs.iter().all(|&(id, own)| own == id.div_ceil(4)), "{pairs:?}");
    let wanted = [[0.1, 0.0, 0.0, 1.0], [0.0, -0.1, 0.0, 0.0], [0.0, 0.0, -0.1, 5.0], [0.0, 0.0, 0.0, 1.0]];
    let [pose, wanted] = [labels[1].pose_in_camera(), wanted].map(|rows| DMat4::from_cols_array_2d(&rows));
    assert!(pose.abs_diff_eq(wanted, 1e-6), "{pose}");
    assert!(image.encode_pass(Pass::Object, Format::Npy, 1.0).unwrap()[10..].starts_with(b"{'descr': '<u4'"));

    let model = Scene::load(folder.path("a.glb")).unwrap();
    assert!(model.names().count() == 4 && model.object_names().eq([(1, "a")]));
}

#[test]
fn a_group_keeps_its_number_and_its_pose_through_edits() {
    let mut scene = Scene::new(head_on());
    let ids =
        [-0.6, -0.2, 0.2, 0.6].map(|x| scene.insert(Shape::sphere(ORIGIN, 0.15).translated([x, 0.0, 0.0]), grey()));
    assert_eq!(scene.group(ids[1], ids[2], "pair").unwrap(), 2);
    for (first, last) in [(2, 3), (0, 1), (3, 0), (1, 1)] {
        assert_eq!(scene.group(ids[first], ids[last], "").unwrap_err().kind(), ErrorKind::Invalid);
    }
    for id in &ids[1..3] {
        scene.set_pose(*id, [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 1.0, 0.0]]).unwrap();
    }
    scene.remove(ids[0]).and(scene.remove(ids[1])).unwrap();
    assert_eq!(scene.object_number(ids[3]).unwrap(), 3);
    let labels = labels(&scene, &with_passes(20, 20)).1;
    let origins =
        labels.iter().map(|label| (label.number(), label.pose_in_camera().map(|row| (row[3] * 10.0).round())));
    assert!(origins.eq([(2, [0.0, -5.0, 50.0, 10.0]), (3, [6.0, 0.0, 50.0, 10.0])]));
}

#[test]
fn an_amodal_mask_is_the_object_on_its_own() {
    let sheet = Shape::mesh(Mesh::new([[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [0.0, 1.5, 0.3]], [[0, 1, 2]]));
    let holes = grey().with_alpha(tsuya::Texture::checker(ORIGIN, WHITE));
    let things = [
        (Shape::plane([0.0, -1.0, 0.0], UP), grey()),
        (Shape::sphere([0.0, 0.0, -1.0], 1.2), Material::glass(1.5)),
        (sheet.clone().translated([-1.0, -0.5, 1.0]), grey()),
        (sheet.translated([1.5, 0.0, 0.0]), grey()),
        (Shape::quad([-2.0, -0.5, 0.5], [1.5, 0.0, 0.0], [0.0, 1.5, 0.0]), holes),
        (Shape::cuboid([0.4, -0.9, -3.0], [0.6, -0.7, 9.0]), grey()),
        (Shape::sphere([0.0, 0.0, -1.0], 0.3), grey()),
        (Shape::sphere([0.0, 0.0, 9.0], 0.3), grey()),
    ];
    let empty = || Scene::new(Camera::look_at([0.1, 0.3, 5.0], ORIGIN).with_shift(0.1, 0.0));
    let (mut scene, settings) = (empty(), with_passes(50, 37));
    things.iter().cloned().for_each(|(shape, material)| scene.add(shape, material));
    let (image, labels) = labels(&scene, &settings);
    for ((shape, material), label) in things.into_iter().zip(&labels) {
        let mut alone = empty();
        alone.add(shape, material);
        let alone = render(&alone, &settings);
        assert!(label.mask().into_iter().eq(channel(&image, "object").iter().map(|&own| own == label.number() as f32)));
        assert!(
            label.amodal_mask().into_iter().eq(channel(&alone, "id").iter().map(|&id| id > 0.0)),
            "{}",
            label.number()
        );
        if let Some(found) = label.amodal_box() {
            let [left, right, top, bottom] = extent(channel(&alone, "id"), 50).map(|side| side as u32);
            assert_eq!(found, [left, top, right - left + 1, bottom - top + 1]);
        }
    }
    assert!((0.3..0.95).contains(&labels[1].visible_fraction()) && labels[2].visible_fraction() == 1.0);
    assert!(labels[6].bounding_box().is_none() && labels[6].amodal_box().is_some());
    assert!(labels[7].amodal_box().is_none() && labels[7].visible_fraction() == 0.0);
    let error = scene.labels(scene.camera(), &settings, &render(&scene, &sized(50, 37, 1))).unwrap_err();
    assert!(error.to_string().contains("`object` pass"));
}
