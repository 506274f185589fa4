//! What makes a checkpoint's scene the same, or another.

use serde_json::{Value, json};
use tsuya::{Background, Error, Light, Material, Mesh, Renderer, Scene, Shape, Texture};

use crate::support::*;

/// Changes the first object of a checkpoint's header, and keeps the file sound.
pub fn rewrite_header(folder: &Folder, name: &str, change: impl FnOnce(&mut Value)) {
    let old = folder.read(name);
    let end = 16 + u32::from_le_bytes(*old[12..].first_chunk().unwrap()) as usize;
    let mut header: Value = serde_json::from_slice(&old[16..end]).unwrap();
    change(&mut header[0]);
    let text = header.to_string();
    let new = [&old[..12], &(text.len() as u32).to_le_bytes(), text.as_bytes(), &old[end..old.len() - 8]].concat();
    folder.write(name, [&new[..], &xxhash_rust::xxh3::xxh3_64(&new).to_le_bytes()].concat());
}

pub fn save(folder: &Folder, scene: &Scene) {
    let renderer = Renderer::new(scene, &sized(4, 4, 1)).unwrap();
    renderer.start(scene.camera()).unwrap().save(folder.path("a.ckpt")).unwrap();
}

/// Gives the warnings.
pub fn resume(folder: &Folder, scene: &Scene) -> Result<Vec<String>, Error> {
    Ok(Renderer::new(scene, &sized(4, 4, 1))?.resume(scene.camera(), folder.path("a.ckpt"))?.warnings().to_vec())
}

fn triangle(height: f32) -> Shape {
    Shape::mesh(Mesh::new([ORIGIN, [1.0, 0.0, 0.0], [0.0, height, 0.0]], [[0, 1, 2]]).with_smooth(false))
}

fn checkered(dark: f32) -> Material {
    Material::diffuse(Texture::checker([dark; 3], WHITE))
}

fn pair(first: (Shape, Material), second: (Shape, Material)) -> Scene {
    let mut scene = furnace(head_on());
    scene.add(first.0, first.1);
    scene.add(second.0.translated([-1.0, 0.0, 0.0]), second.1);
    scene
}

#[test]
fn a_scene_in_code_is_known_by_its_values_and_not_by_what_it_shares() {
    let (folder, shared) = (Folder::new(), (triangle(1.0), checkered(0.25)));
    let with = |second| pair((triangle(1.0), checkered(0.25)), second);
    save(&folder, &pair(shared.clone(), shared.clone()));
    assert_eq!(resume(&folder, &with(shared.clone())).unwrap(), [""; 0]);

    let (mut lit, mut dark) = (with(shared.clone()), with(shared.clone()));
    lit.add_light(Light::ambient([0.1; 3]));
    dark.set_background(Background::default());
    let (shape, material) = shared;
    let others = [
        with((triangle(1.001), material.clone())),
        with((shape.clone().scaled([1.001; 3]), material.clone())),
        with((shape.clone(), checkered(0.26))),
        with((shape, material.with_alpha(0.9))),
    ];
    for scene in others.iter().chain([&lit, &dark]) {
        assert!(resume(&folder, scene).unwrap_err().to_string().contains("it is of another scene"));
    }
}

/// If this fails, every user's checkpoint of a scene in code would be refused.
#[test]
fn the_digest_of_a_scene_never_changes() {
    let (folder, mut scene) =
        (Folder::new(), pair((triangle(1.0), checkered(0.25)), (square(0.0), Material::glass(1.5))));
    let materials = [
        Material::phong(0.5, 0.25, 8.0),
        Material::metal(0.5, 0.25),
        Material::conductor(0.5, 0.25),
        Material::principled(0.5),
        Material::emissive(2.0),
        Material::unlit(0.5).with_alpha(0.5),
    ];
    let shapes = [
        Shape::sphere(UP, 0.5),
        Shape::plane(ORIGIN, UP),
        Shape::tube(ORIGIN, UP, 0.5),
        Shape::disk(ORIGIN, UP, 2.0),
        Shape::cuboid(ORIGIN, WHITE),
        Shape::particles([(UP, 0.25)]),
    ];
    shapes.into_iter().zip(materials).for_each(|(shape, material)| scene.add(shape, material));
    [Light::ambient(WHITE), Light::sun(UP, WHITE, 1.0), Light::point(UP, WHITE)]
        .into_iter()
        .for_each(|light| scene.add_light(light));
    scene.set_background(Background::gradient(WHITE, UP).with_backdrop(UP).with_floor(-1.0, 2.0));
    save(&folder, &scene);
    rewrite_header(&folder, "a.ckpt", |header| {
        assert_eq!(header["subject"]["scene"], "7fc42249fd6bf90eeb7e4b6e09356d4d")
    });
}

#[test]
fn a_model_goes_on_with_a_warning_when_the_default_look_has_changed() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    let command = "render brick.obj --size 8 --checkpoint a.ckpt --material gold --samples";
    folder.run(&format!("{command} 1"), 0);
    let today = folder.read("a.ckpt");
    let changes: [(&str, Value, &str); 4] = [
        ("/subject/scene", json!("0"), "default look"),
        ("/subject/studio", json!(0), "default look"),
        ("/settings/max_depth", json!(3), "default look"),
        ("/camera/0", json!(4.5), "keeps its camera"),
    ];
    for (place, value, phrase) in changes {
        folder.write("a.ckpt", &today);
        rewrite_header(&folder, "a.ckpt", |header| *header.pointer_mut(place).unwrap() = value.clone());
        let report = folder.json(&format!("{command} 2"));
        assert!(report["resumed_samples"] == 1 && report["warnings"].to_string().contains(phrase), "{report}");
    }
    rewrite_header(&folder, "a.ckpt", |header| assert_eq!(header["camera"][0], 4.5));
    // What the user changes is still refused.
    folder.fails(&format!("{command} 3 --clamp 3"), 1, &["`clamp`"]);
    folder.fails(&format!("{command} 3 --quality final"), 1, &["`max_depth`"]);
    folder.fails(&format!("{command} 3 --zoom 1.5"), 1, &["another camera"]);
}
