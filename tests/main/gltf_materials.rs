//! glTF's anisotropy, iridescence, diffuse transmission and dispersion, from files and from the library.

use std::f32::consts::FRAC_PI_4;

use serde_json::{Value, json};
use tsuya::{Material, Texture};

use crate::gltf::Gltf;
use crate::support::*;

const WHITE_SKY: &str = "background.color = 1";
const MODEL: &str = "type = 'model', file = 'a.glb'";
const QUAD: &str = "type = 'quad', corner = [0, 0, 0], u = [1, 0, 0], v = [0, 1, 0]";

/// The unit square with its image upright. It requires its extensions, whose names lack `KHR_materials_` here.
fn sheet(finish: Value, extensions: Value) -> Gltf {
    let mut gltf = Gltf::new();
    let uvs = gltf.floats("VEC2", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    *gltf.primitive() = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": uvs }, "mode": 6, "material": 0 });
    let named = |(name, value): (&String, &Value)| (format!("KHR_materials_{name}"), value.clone());
    let extensions: serde_json::Map<_, _> = extensions.as_object().unwrap().iter().map(named).collect();
    let names = json!(extensions.keys().collect::<Vec<_>>());
    (gltf.json["extensionsUsed"], gltf.json["extensionsRequired"]) = (names.clone(), names);
    gltf.json["materials"] = json!([{ "pbrMetallicRoughness": finish, "extensions": extensions }]);
    (gltf.json["textures"], gltf.json["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "map.png" }]));
    gltf
}

/// The colour at the middle of one `object`, which may be the model. `texel` is all of the model's image.
fn seen(gltf: &Gltf, texel: [u8; 4], object: &str, light: &str) -> [f32; 3] {
    let folder = speck([0.5, 0.4], &format!("{light}\nobjects = [{{ {object} }}]"));
    folder.write("a.glb", gltf.glb());
    image::RgbaImage::from_pixel(1, 1, texel.into()).save(folder.path("map.png")).unwrap();
    assert_eq!(folder.load().warnings(), [""; 0]);
    mean_color(&folder, 64)
}

fn sun([x, y, z]: [f32; 3]) -> String {
    format!("background.color = 0\nlights = [{{ type = 'directional', direction = [{x}, {y}, {z}], intensity = 1 }}]")
}

fn matte(grey: f32) -> Value {
    json!({ "metallicFactor": 0, "baseColorFactor": [grey, grey, grey, 1] })
}

#[test]
fn a_highlight_stretches_anticlockwise_from_the_tangent_and_as_the_texture_points() {
    let brushed = |strength: f32, rotation: f32, is_mapped: bool| {
        let texture = is_mapped.then(|| json!({ "index": 0 }));
        let grain =
            json!({ "anisotropyStrength": strength, "anisotropyRotation": rotation, "anisotropyTexture": texture });
        sheet(json!({ "roughnessFactor": 0.3 }), json!({ "anisotropy": grain }))
    };
    let diagonals =
        |gltf: &Gltf, texel, object: &str| [-0.5, 0.5].map(|y| seen(gltf, texel, object, &sun([-0.5, y, -1.0]))[0]);
    let keys = "type = 'principled', color = 1, metallic = 1, roughness = 0.3, anisotropy = 0.6, rotation = 45";
    let [rising, falling] = diagonals(&Gltf::new(), [0; 4], &format!("{QUAD}, material = {{ {keys} }}"));
    assert!(rising > 10.0 * falling, "{rising} and {falling}");
    // Coordinates that run the other way along y mirror the grain.
    let mut mirrored = brushed(0.6, -FRAC_PI_4, false);
    let uvs = mirrored.floats("VEC2", &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    mirrored.primitive()["attributes"]["TEXCOORD_0"] = json!(uvs);
    for (gltf, texel) in [
        (brushed(0.6, FRAC_PI_4, false), [0; 4]),
        (brushed(1.0, 0.0, true), [218, 218, 153, 255]),
        (brushed(0.6, 2.0 * FRAC_PI_4, true), [218, 37, 255, 255]),
        (mirrored, [0; 4]),
    ] {
        let [one, other] = diagonals(&gltf, texel, MODEL);
        assert_near(one / rising, 1.0, 0.01);
        assert_near(other / falling, 1.0, 0.01);
    }
}

#[test]
fn a_film_takes_its_amount_from_red_and_its_thickness_from_green() {
    let expected = |keys: &str| {
        let material = format!("type = 'principled', color = 0, roughness = 0, {keys}");
        seen(&Gltf::new(), [0; 4], &format!("{QUAD}, material = {{ {material} }}"), WHITE_SKY)
    };
    let filmed = |film: Value| {
        let finish = json!({ "metallicFactor": 0, "roughnessFactor": 0, "baseColorFactor": [0, 0, 0, 1] });
        seen(&sheet(finish, json!({ "iridescence": film })), [204, 51, 0, 255], MODEL, WHITE_SKY)
    };
    let plain = filmed(json!({ "iridescenceFactor": 1 }));
    assert_color(plain, expected("iridescence = 1, iridescence_ior = 1.3, iridescence_thickness = 400"), 1e-4);
    assert!(plain[1] > 1.5 * plain[2], "{plain:?}");
    let mapped = filmed(json!({
        "iridescenceFactor": 0.5, "iridescenceTexture": { "index": 0 }, "iridescenceIor": 2,
        "iridescenceThicknessMaximum": 600, "iridescenceThicknessTexture": { "index": 0 },
    }));
    assert_color(mapped, expected("iridescence = 0.4, iridescence_ior = 2, iridescence_thickness = 200"), 1e-4);
}

#[test]
fn a_leaf_glows_with_the_light_behind_it() {
    let passing = json!({
        "diffuseTransmissionFactor": 0.5, "diffuseTransmissionTexture": { "index": 0 },
        "diffuseTransmissionColorFactor": [1, 0.5, 1], "diffuseTransmissionColorTexture": { "index": 0 },
    });
    let leaf = sheet(matte(0.5), json!({ "diffuse_transmission": passing, "specular": { "specularFactor": 0 } }));
    let lit = |z: f32| seen(&leaf, [255, 255, 188, 204], MODEL, &sun([0.0, 0.0, z]));
    assert_color(lit(1.0), [0.4, 0.2, 0.4 * 0.503], 1e-3);
    assert_color(lit(-1.0), [0.3; 3], 1e-3);
    assert_eq!(leaf.show("rotate = [0, 180, 0]").area(), 0.0);
    let volume =
        json!({ "diffuse_transmission": { "diffuseTransmissionFactor": 1 }, "volume": { "thicknessFactor": 1 } });
    assert_eq!(sheet(matte(0.5), volume).show("rotate = [0, 180, 0]").area(), 1.0);
}

/// Between two points of a unit sphere, a chord along a direction drawn by the cosine has the density length / 2.
#[test]
fn a_volume_absorbs_behind_diffuse_transmission() {
    let keys = "specular = 0, diffuse_transmission = 1, attenuation_color = [1, 0.5, 0.1]";
    let ball =
        format!("type = 'sphere', center = [0.5, 0.4, 0], radius = 1, material = {{ type = 'principled', {keys} }}");
    let left = |share: f32| (1.0 - share * share * (1.0 - 2.0 * share.ln())) / (2.0 * share.ln().powi(2));
    assert_color(seen(&Gltf::new(), [0; 4], &ball, WHITE_SKY), [1.0, left(0.5), left(0.1)], 0.01);
}

#[test]
fn dispersion_is_twenty_over_abbes_number() {
    let (sky, tilt) = ("background.gradient = { bottom = 0, top = 1 }", "rotate = [-60, 0, 0]");
    let prism = |dispersion: f32| {
        let extensions = json!({
            "transmission": { "transmissionFactor": 1 }, "volume": { "thicknessFactor": 1 },
            "dispersion": { "dispersion": dispersion },
        });
        let gltf = sheet(json!({ "metallicFactor": 0, "roughnessFactor": 0 }), extensions);
        seen(&gltf, [0; 4], &format!("{MODEL}, {tilt}"), sky)
    };
    let keys = "type = 'principled', color = 1, roughness = 0, transmission = 1, abbe = 2";
    let (plain, split) = (prism(0.0), prism(10.0));
    assert_color(split, seen(&Gltf::new(), [0; 4], &format!("{QUAD}, {tilt}, material = {{ {keys} }}"), sky), 2e-3);
    assert!(plain[0] == plain[2] && (split[0] - split[2]).abs() > 0.02, "{plain:?} and {split:?}");
}

#[test]
fn numbers_out_of_range_in_a_file_are_brought_within_it() {
    for wild in [-3e38_f32, -1.0, 1e-40, 3e38] {
        let extensions = json!({
            "anisotropy": { "anisotropyStrength": wild, "anisotropyRotation": wild },
            "iridescence": { "iridescenceFactor": 2, "iridescenceIor": wild, "iridescenceThicknessMaximum": wild },
            "diffuse_transmission": { "diffuseTransmissionFactor": wild, "diffuseTransmissionColorFactor": [wild, 1, 1] },
            "dispersion": { "dispersion": wild }, "volume": { "thicknessFactor": 1 },
            "transmission": { "transmissionFactor": 0.5 },
        });
        let color = seen(&sheet(matte(1.0), extensions), [0; 4], MODEL, WHITE_SKY);
        assert!(color.iter().all(|own| (0.0..1.05).contains(own)), "{color:?} for {wild}");
    }
}

#[test]
fn a_scene_file_is_told_of_a_value_out_of_range() {
    for (key, value) in [
        ("anisotropy", "2"),
        ("anisotropy_direction", "0.5"),
        ("iridescence", "-1"),
        ("iridescence_ior", "0.5"),
        ("iridescence_thickness", "-1"),
        ("diffuse_transmission", "2"),
        ("diffuse_transmission_color", "2"),
    ] {
        let folder = speck(
            [0.0; 2],
            &format!("objects = [{{ {QUAD}, material = {{ type = 'principled', {key} = {value} }} }}]"),
        );
        let error = tsuya::Scene::load(folder.path("scene.toml")).err().unwrap().to_string();
        assert!(error.contains(&format!("`{key}`")), "{error}");
    }
}

#[test]
fn the_library_sets_each_key() {
    let picture = |material: Material| {
        let mut scene = furnace(head_on());
        scene.add(square(0.0), material);
        assert_eq!(scene.warnings(), [""; 0]);
        bits(&render(&scene, &sized(8, 8, 4)))
    };
    let mut material = Material::principled(0.5);
    let mut pictures = vec![picture(material.clone())];
    for (key, value) in [
        ("anisotropy", 0.7),
        ("rotation", 30.0),
        ("iridescence", 1.0),
        ("iridescence_ior", 1.8),
        ("iridescence_thickness", 250.0),
        ("diffuse_transmission", 0.5),
        ("diffuse_transmission_color", 0.2),
    ] {
        material = material.with_input(key, value);
        pictures.push(picture(material.clone()));
    }
    pictures
        .push(picture(material.with_input("anisotropy_direction", Texture::checker([0.5, 1.0, 1.0], [0.2, 0.9, 1.0]))));
    assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(picture(Material::principled(0.5).with_anisotropy(0.7, 30.0)) == pictures[2]);
}
