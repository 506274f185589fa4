//! Scenes that are put together from models, materials that are set by key, and images from a program's own values.

use tsuya::{Background, Camera, Format, Image, Look, Material, Pass, Renderer, Scene, Settings, Shape, Texture};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn empty() -> Scene {
    let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
    scene.set_background(Background::gradient([1.0; 3], [0.0, 0.2, 0.5]));
    scene
}

fn picture(scene: &Scene) -> Image {
    let settings = Settings::default().with_size(21, 18).with_samples(2).with_pass(Pass::Id);
    Renderer::new(scene, &settings).unwrap().render(scene.camera()).unwrap()
}

fn ball(material: Material) -> Vec<u8> {
    let mut scene = empty();
    scene.add(Shape::sphere([0.0; 3], 1.0), material);
    assert_eq!(scene.warnings(), [""; 0]);
    picture(&scene).encode(Format::Npy).unwrap()
}

#[test]
fn a_model_in_map_coordinates_is_inserted_without_loss_and_each_copy_has_its_own_materials() {
    let far = "v 5000000.1 0 0\nv 5000001.1 0 0\nv 5000000.1 1 0\nf 1 2 3\n";
    let (model, mut scene) = (Scene::load_bytes("a.obj", far, &Look::default()).unwrap(), empty());
    let [left, right] = [-5_000_001.1, -5_000_000.1]
        .map(|x| scene.insert_objects_of(&model, [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]));
    let [min, max] = scene.bounds().unwrap();
    assert!((min[0] + 1.0).abs() < 1e-6 && (max[0] - 1.0).abs() < 1e-6, "{min:?} to {max:?}");

    scene.edit_materials(&right, |material| material.with_input("emission", [9.0, 0.0, 0.0])).unwrap();
    scene.set_name(left[0], "left").unwrap();
    let image = picture(&scene);
    assert!(image.pixel(5, 7)[0] < 1.0 && image.pixel(12, 7)[0] > 4.0);
    assert_eq!(scene.names().next(), Some((1, "left")));
    scene.remove(left[0]).unwrap();
    assert!(scene.set_name(left[0], "gone").is_err() && scene.edit_materials(&left, |material| material).is_err());
}

#[test]
fn a_look_tells_how_it_turned_a_model() {
    let scene = Scene::load_bytes("a.obj", TRIANGLE, &Look::default().with_up(tsuya::Axis::Z)).unwrap();
    assert_eq!(scene.upright(), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]]);
}

#[test]
fn a_key_sets_one_input_and_a_mix_hands_it_on() {
    let varnished = || Material::principled(0.5).with_clearcoat(1.0, 0.0);
    let rough = || varnished().with_clearcoat(1.0, 0.6);
    assert!(
        ball(varnished().with_input("clearcoat_roughness", 0.6)) == ball(rough()) && ball(varnished()) != ball(rough())
    );
    let mix = |first| Material::mix(first, Material::diffuse(0.2), 0.3);
    assert!(ball(mix(varnished()).with_input("clearcoat_roughness", 0.6)) == ball(mix(rough())));

    let mut scene = empty();
    scene.add(Shape::sphere([0.0; 3], 1.0), Material::diffuse(0.5).with_input("fuzz", 0.1));
    assert!(scene.warnings()[0].starts_with("`fuzz` does nothing to a `diffuse` material"));
}

#[test]
fn a_texture_of_bytes_is_srgb_and_one_of_the_wrong_length_is_refused() {
    let mut scene = empty();
    let ball =
        scene.insert(Shape::sphere([0.0; 3], 1.0), Material::emissive(Texture::from_u8(1, 1, vec![226, 99, 77])));
    assert_eq!(picture(&scene).to_rgba8()[4 * (9 * 21 + 10)..][..3], [226, 99, 77]);
    for (width, length) in [(0, 3), (2, 3), (1, 5), (1, 0)] {
        scene.set_material(ball, Material::diffuse(Texture::from_u8(width, 1, vec![0; length]))).unwrap();
        assert!(Renderer::new(&scene, scene.settings()).is_err());
    }
}

#[test]
fn an_image_comes_back_from_its_channels() {
    let mut scene = empty();
    scene.add(Shape::points([[0.0; 3], [1.0, 0.5, 0.0]]), Material::emissive(2.0));
    let image = picture(&scene);
    let values = ["R", "G", "B", "A", "id"].map(|name| image.channel(name).unwrap()).concat();
    let copy = Image::from_channels(21, 18, &[Pass::Id], &values).unwrap();
    assert!(copy.to_rgba8() == image.to_rgba8() && copy.channel("id") == image.channel("id"));
    assert!(Image::from_channels(21, 18, &[], &values).is_err() && Image::from_channels(0, 0, &[], &[]).is_err());
}
