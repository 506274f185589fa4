//! pbrt scenes: their conventions, against values that follow from the format's definition.

mod cases;
mod media;
mod motion;
mod textures;

use std::f32::consts::PI;
use std::io::Write;

use tsuya::{Image, Pass, Scene};
use tsuya_scene::Bsdf;

use crate::support::*;

/// Looks down on the square from -1 to 1 at z = 0, with +x to the right and +y up.
const ABOVE: &str = r#"Scale -1 1 1 LookAt 0 0 5 0 0 0 0 1 0 Camera "orthographic" PixelFilter "box""#;
const V3: &str = r#"Film "image" "integer xresolution" 20 "integer yresolution" 20"#;
const V4: &str = r#"Film "rgb" "integer xresolution" 20 "integer yresolution" 20"#;
const SQUARE: &str = r#"Shape "trianglemesh" "point P" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] "integer indices" [0 1 2 0 2 3]
"float uv" [0 0 1 0 1 1 0 1]"#;

fn load_in(folder: &Folder, text: &str) -> Scene {
    folder.write("a.pbrt", text);
    Scene::load(folder.path("a.pbrt")).unwrap_or_else(|error| panic!("{error}"))
}

fn load(text: &str) -> Scene {
    load_in(&Folder::new(), text)
}

/// As the reader gives it, for what no picture shows.
fn read_in(folder: &Folder, text: &str) -> tsuya_formats::Loaded {
    folder.write("a.pbrt", text);
    tsuya_formats::load(&folder.path("a.pbrt"), &Default::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn picture(scene: &Scene) -> Image {
    render(scene, &scene.settings().clone().with_pass(Pass::Id).with_pass(Pass::Albedo).with_pass(Pass::Z))
}

fn from_above(film: &str, world: &str) -> Image {
    picture(&load(&format!("{ABOVE} {film} WorldBegin {world}")))
}

fn at(image: &Image, name: &str, x: f32, y: f32) -> f32 {
    channel(image, name)[((1.0 - y) * 10.0) as usize * 20 + ((x + 1.0) * 10.0) as usize]
}

#[test]
fn it_is_left_handed_and_its_field_of_view_spans_the_shorter_side() {
    for (before, size, is_left) in [("", [200, 100], true), ("", [100, 200], true), ("Scale -1 1 1", [200, 100], false)]
    {
        let film = format!(r#"Film "rgb" "integer xresolution" {} "integer yresolution" {}"#, size[0], size[1]);
        let camera = format!(r#"{before} LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" "float fov" 53.1301"#);
        let text = format!(r#"{camera} {film} WorldBegin Translate 1 0 0 Shape "sphere" "float radius" 0.2"#);
        let [left, right, ..] = extent(channel(&picture(&load(&text)), "id"), size[0]);
        // The tangent of half the angle is a half, so a fifth is 20 of the 50 pixels.
        assert_near((left + right + 1) as f32 / 2.0 - size[0] as f32 / 2.0, if is_left { -20.0 } else { 20.0 }, 0.6);
    }
}

#[test]
fn a_crop_is_that_part_of_the_whole() {
    let scene = |crop| {
        format!(
            r#"LookAt 1 2 4 0 0 0 0 1 0 Camera "perspective" {V4} {crop} WorldBegin Shape "sphere" "float radius" 3"#
        )
    };
    let whole = picture(&load(&scene("")));
    for crop in [r#""float cropwindow" [0.5 1 0.25 0.5]"#, r#""integer pixelbounds" [10 20 5 10]"#] {
        let part = picture(&load(&scene(crop)));
        assert_eq!(part.size(), [10, 5]);
        for (at, &z) in channel(&part, "Z").iter().enumerate() {
            assert_near(z.min(99.0), channel(&whole, "Z")[(at / 10 + 5) * 20 + at % 10 + 10].min(99.0), 1e-3);
        }
    }
}

#[test]
fn each_version_has_its_own_roughness() {
    for (material, alpha) in [
        (r#""conductor" "float roughness" 0.25"#, 0.5),
        (r#""conductor" "float roughness" 0.25 "bool remaproughness" false"#, 0.25),
        (r#""metal" "float roughness" 0.25 "bool remaproughness" "false""#, 0.25),
        (r#""metal" "float roughness" 0.01"#, 0.139),
    ] {
        let read = read_in(&Folder::new(), &format!("WorldBegin Material {material} Shape \"sphere\""));
        let Bsdf::Conductor { microfacets, .. } = &read.scene.objects[0].material.bsdf else { panic!() };
        assert_near(microfacets.roughness.value.x.powi(2), alpha, 1e-3);
        assert!(!microfacets.compensate && !read.settings.terminator_fix);
    }
}

#[test]
fn lights_have_pbrts_units() {
    let (fade, spot) = (
        (0.8 - 0.5_f32) / 0.5,
        r#""spot" "point from" [-3 0 4] "point to" [-3 0 0] "float coneangle" 60 "float conedeltaangle" 60"#,
    );
    for (film, light, irradiance) in [
        (V4, r#""point" "point from" [0 0 4] "rgb I" [32 32 32]"#, 2.0),
        (V4, r#""point" "point from" [0 0 4] "float power" 64"#, 1.0 / PI),
        (V4, r#""distant" "point from" [0 3 4] "point to" [0 0 0] "float scale" 2"#, 1.6),
        (V4, r#""infinite" "float illuminance" 3"#, 3.0),
        (V4, r#""infinite" "blackbody L" 6500"#, PI * 0.98),
        (V4, r#""infinite" "spectrum L" "stdillum-D65""#, PI),
        (V3, r#""infinite" "spectrum L" [300 2 900 2]"#, 2.0 * PI * 0.948),
        (V3, spot, 0.8 / 25.0 * fade.powi(4)),
        (V4, spot, 0.8 / 25.0 * fade * fade * (3.0 - 2.0 * fade)),
    ] {
        let image = from_above(film, &format!("LightSource {light} {SQUARE}"));
        let middle = [-0.05, 0.05].map(|x| at(&image, "G", x, 0.05));
        assert_near(mean(&middle), 0.5 * irradiance / PI, 0.002 * irradiance);
    }
}

#[test]
fn depth_counts_bounces_and_the_film_scales_the_light() {
    let lit = |options: &str| {
        let text = format!("{ABOVE} {options} WorldBegin LightSource \"infinite\" {SQUARE}");
        center(&picture(&load(&text)))[0]
    };
    assert_eq!(lit(&format!(r#"{V4} Integrator "path" "integer maxdepth" 0"#)), 0.0);
    assert_near(lit(&format!(r#"{V4} "float iso" 300 Integrator "path" "integer maxdepth" 1"#)), 1.5, 1e-4);
    assert_near(lit(&format!(r#"{V3} "float scale" 4"#)), 2.0, 1e-4);
}

#[test]
fn a_lamp_shines_to_the_side_that_its_winding_normals_and_orientation_give() {
    let down = r#""normal N" [0 0 -1 0 0 -1 0 0 -1 0 0 -1]"#;
    for (shape, radiance) in [
        (SQUARE.to_owned(), 2.0),
        (format!("ReverseOrientation {SQUARE}"), 0.0),
        (format!("Scale -1 1 1 {SQUARE}"), 2.0),
        (format!("{SQUARE} {down}"), 0.0),
        (format!("ReverseOrientation {SQUARE} {down}"), 2.0),
        (r#"Shape "disk""#.to_owned(), 2.0),
        (r#"Shape "disk" "float innerradius" 0.01"#.to_owned(), 2.0),
        (r#"Shape "sphere" "float zmin" 0"#.to_owned(), 2.0),
        (r#"ReverseOrientation Shape "sphere""#.to_owned(), 0.0),
        (r#"Shape "cone""#.to_owned(), 2.0),
        (r#"Shape "bilinearmesh" "point3 P" [-1 -1 0 1 -1 0 -1 1 0 1 1 1]"#.to_owned(), 2.0),
        (format!(r#"AreaLightSource "diffuse" "float power" {} "bool twosided" true {SQUARE}"#, 4.0 * PI), 1.0),
    ] {
        let image = from_above(
            V4,
            &format!(
                r#"Material "diffuse" "rgb reflectance" [0 0 0] AreaLightSource "diffuse" "rgb L" [2 2 2] {shape}"#
            ),
        );
        assert!((at(&image, "R", 0.35, 0.35) - radiance).abs() < 1e-4, "{shape}");
    }
}

#[test]
fn each_triangle_has_the_whole_power() {
    let mesh = r#"Shape "trianglemesh" "point3 P" [0 -1 0 0 1 0 -1 0 0 2 0 0] "integer indices" [0 1 2 1 0 3]"#;
    let image = from_above(V4, &format!(r#"AreaLightSource "diffuse" "float power" {PI} Scale 1 2 1 {mesh}"#));
    assert_near(at(&image, "G", -0.25, 0.05), 0.5, 1e-5);
    assert_near(at(&image, "G", 0.25, 0.05), 0.25, 1e-5);
}

#[test]
fn a_panorama_starts_at_x_and_goes_by_way_of_z() {
    let film = r#"Film "image" "integer xresolution" 40 "integer yresolution" 20"#;
    for (before, column) in [("", 10), ("Scale 1 1 -1", 30)] {
        let text = format!(r#"{before} Camera "environment" {film} WorldBegin Translate 0 4 4 Shape "sphere""#);
        let [left, right, top, bottom] = extent(channel(&picture(&load(&text)), "id"), 40);
        assert_eq!([left + right + 1, top + bottom + 1], [2 * column, 10]);
    }
}

#[test]
fn version_3_goes_on_without_what_it_lacks() {
    let green = r#"Texture "a" "spectrum" "constant" "rgb value" [0 1 0]"#;
    for (world, name) in [
        (format!(r#"AttributeBegin {green} AttributeEnd {SQUARE} "texture Kd" "a""#), "`a`"),
        (format!(r#"{SQUARE} "texture Kd" "a" {green}"#), "`a`"),
        (format!(r#"ObjectInstance "b" {SQUARE}"#), "`b`"),
        (format!(r#"MediumInterface "c" "" {SQUARE}"#), "`c`"),
        (format!(r#"Shape "teapot" {SQUARE}"#), "`teapot`"),
        (format!(r#"LightSource "sun" {SQUARE}"#), "`sun`"),
        (format!(r#"Texture "a" "float" "wood" {SQUARE}"#), "`wood`"),
    ] {
        let scene = load(&format!("{ABOVE} {V3} WorldBegin {world} WorldEnd"));
        assert!(matches!(scene.warnings(), [only] if only.contains(name)), "{:?}", scene.warnings());
        assert_near(at(&picture(&scene), "albedo.G", 0.0, 0.0), 0.5, 1e-5);
    }
}

#[test]
fn shapes_lie_where_their_parameters_say() {
    let tetrahedron = r#""point P" [1 1 1 1 -1 -1 -1 1 -1 -1 -1 1] "integer indices" [0 1 2 0 3 1 0 2 3 1 3 2]"#;
    for (shape, [x, y], height) in [
        (r#""cone" "float height" 2"#, [0.45, 0.05], Some(1.0945)),
        (r#""paraboloid" "float zmax" 2"#, [0.45, 0.05], Some(0.41)),
        (r#""hyperboloid" "point p1" [0.5 0 0] "point p2" [0.5 1 1]"#, [0.95, 0.05], Some(0.8093)),
        (r#""sphere" "float phimax" 90"#, [0.45, 0.05], Some(0.8916)),
        (r#""sphere" "float phimax" 90"#, [0.45, -0.05], None),
        (r#""sphere" "float zmax" 0"#, [0.45, 0.05], Some(-0.8916)),
        (r#""curve" "point P" [-1 0.05 0 -0.3 0.05 0 0.3 0.05 0 1 0.05 0] "float width" 0.4"#, [0.45, 0.05], Some(0.2)),
        (r#""heightfield" "integer nu" 2 "integer nv" 2 "float Pz" [0 1 0 1]"#, [0.45, 0.05], Some(0.45)),
    ] {
        let z = 5.0 - at(&from_above(V3, &format!("Shape {shape}")), "Z", x, y);
        assert!(height.map_or(z.is_infinite(), |height| (z - height).abs() < 5e-3), "{shape}: {z}");
    }
    // A corner of three edges ends at 2/5 of itself and 1/5 of each neighbour, at any level.
    for levels in [0, 3] {
        let read = read_in(
            &Folder::new(),
            &format!(r#"WorldBegin Shape "loopsubdiv" "integer levels" {levels} {tetrahedron}"#),
        );
        let tsuya_scene::Shape::Mesh(mesh) = &read.scene.objects[0].shape else { panic!() };
        assert!(
            mesh.positions[0].abs_diff_eq(glam::Vec3::splat(0.2), 1e-5) && mesh.triangles.len() == 4 << (2 * levels)
        );
    }
}

#[test]
fn textures_are_placed_and_combined() {
    let folder = Folder::new();
    folder.write("maps/two.png", png_file(&[[255, 0, 0], [0, 255, 0]]));
    let textures = r#"Texture "board" "float" "checkerboard" "float uscale" 2 "float vscale" 2
        Texture "image" "spectrum" "imagemap" "string filename" "maps\two.png" "string filter" "point"
        Texture "half" "spectrum" "scale" "texture tex" "image" "float scale" 0.5
        Texture "both" "spectrum" "mix" "texture tex1" "half" "rgb tex2" [0 0 1] "texture amount" "board""#;
    let shown = |name: &str, shape: &str| {
        let material = format!(r#"Material "diffuse" "texture reflectance" "{name}""#);
        picture(&load_in(&folder, &format!("{ABOVE} {V4} WorldBegin {textures} {material} {shape}")))
    };
    let albedo = |image: &Image, x, y| {
        ["albedo.R", "albedo.G", "albedo.B"].map(|name| (at(image, name, x, y) * 20.0).round() / 20.0)
    };
    let both = shown("both", SQUARE);
    assert_eq!(
        [albedo(&both, -0.5, -0.5), albedo(&both, 0.5, -0.5), albedo(&both, -0.5, 0.5)],
        [[0.0, 0.0, 1.0], [0.0, 0.5, 0.0], [0.5, 0.0, 0.0]]
    );
    // On a quadric, u runs from +x toward +y.
    for shape in [r#"Shape "sphere""#, r#"Shape "disk""#] {
        let round = shown("image", shape);
        assert_eq!([albedo(&round, 0.0, 0.5), albedo(&round, 0.0, -0.5)], [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    }
    let cut = shown("image", &format!(r#"{SQUARE} "texture alpha" "board""#));
    assert_eq!([at(&cut, "id", -0.5, -0.5), at(&cut, "id", 0.5, -0.5)], [1.0, 0.0]);
}

#[test]
fn both_kinds_of_environment_map_face_the_right_way() {
    let folder = Folder::new();
    // Each texel holds its own column and row.
    let texels = (0..64 * 64).flat_map(|at| [(at % 64) as f32 + 0.5, 63.5 - (at / 64) as f32, 0.0]);
    folder.write(
        "sky.pfm",
        b"PF\n64 64\n-1.0\n".iter().copied().chain(texels.flat_map(f32::to_le_bytes)).collect::<Vec<_>>(),
    );
    for (key, toward, place) in [
        ("mapname", "0 1 0", [16.0, 32.0]),
        ("mapname", "-1 0 1", [32.0, 16.0]),
        ("filename", "1 1 0", [48.0, 48.0]),
        ("filename", "0 -0.6614 0.75", [32.0, 16.0]),
    ] {
        let camera = format!(r#"LookAt 0 0 0 {toward} 1 2 3 Camera "orthographic" {V4}"#);
        let [x, y, ..] = center(&picture(&load_in(
            &folder,
            &format!(r#"{camera} WorldBegin LightSource "infinite" "string {key}" "sky.pfm""#),
        )));
        assert!((x - place[0]).abs() < 0.2 && (y - place[1]).abs() < 0.2, "{key} toward {toward}: {x} {y}");
    }
}

#[test]
fn blocks_imports_instances_and_late_definitions_keep_their_scopes() {
    let (folder, mut packed) = (Folder::new(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    packed.write_all(br#"Translate 9 0 0 Material "diffuse" "rgb reflectance" [0 0 0]"#).unwrap();
    folder.write("parts/lost.pbrt.gz", packed.finish().unwrap());
    let world = r#"NamedMaterial "late" Import "parts/lost.pbrt.gz" Attribute "shape" "float radius" 0.2
        AttributeBegin Include "parts/lost.pbrt.gz" AttributeEnd
        ObjectBegin "pair" Translate 0.5 0 0 Shape "sphere" ObjectEnd
        TransformBegin Translate 0 0.5 0 CoordinateSystem "up" TransformEnd ObjectInstance "pair"
        CoordSysTransform "up" Rotate 180 0 0 1 ObjectInstance "pair"
        MakeNamedMaterial "late" "string type" "diffuse" "rgb reflectance" [0.25 0 0]"#;
    let image = picture(&load_in(&folder, &format!("{ABOVE} {V4} WorldBegin {world}")));
    assert_eq!([(0.5, 0.0), (-0.5, 0.5), (0.0, 0.0)].map(|(x, y)| at(&image, "id", x, y)), [1.0, 2.0, 0.0]);
    assert_near(at(&image, "albedo.R", 0.5, 0.0), 0.25, 1e-5);

    let overridden =
        load(&format!(r#"{ABOVE} {V3} WorldBegin Material "matte" {SQUARE} "rgb Kd" [0.75 0 0] WorldEnd"#));
    assert_near(at(&picture(&overridden), "albedo.R", 0.0, 0.0), 0.75, 1e-5);
    assert_eq!(overridden.warnings(), [""; 0]);
}

#[test]
fn what_is_left_out_is_named_once() {
    let world = r#"MakeNamedMedium "fog" "string type" "cloud" Material "hair" Shape "sphere" "float radus" 2
        Material "hair" Shape "sphere" "float radus" 3"#;
    let scene = load(&format!(r#"Integrator "lightpath" WorldBegin {world}"#));
    assert_eq!(scene.warnings().len(), 4, "{:?}", scene.warnings());
    for name in ["media are left out", "`hair`", "`radus`", "`lightpath`"] {
        assert!(scene.warnings().iter().any(|warning| warning.contains(name)), "{name}");
    }
}

#[test]
fn faults_are_told_with_their_places() {
    let folder = Folder::new();
    folder.write("in/loop.pbrt", "\n  Include \"./a.pbrt\"");
    folder.write("in/bomb.pbrt", "Include \"more.pbrt\"\n".repeat(9999));
    folder.write("in/more.pbrt", format!("Accelerator \"bvh\" \"string a\" \"{}\"\n", "a".repeat(99_999)));
    for (world, phrases) in [
        ("Include \"loop.pbrt\"", ["loop.pbrt:2:11", "includes itself"]),
        ("Include \"bomb.pbrt\"", ["a.pbrt", "limit"]),
        ("Shape \"loopsubdiv\" \"integer levels\" 12 \"point P\" [0 0 0 1 0 0 0 1 0]", ["a.pbrt", "limit"]),
        ("Include \"none.pbrt\"", ["a.pbrt:2:9", "is missing"]),
        ("attributebegin", ["a.pbrt:2:1", "`AttributeBegin`"]),
        ("Shape \"sphre\"", ["a.pbrt:2:7", "`sphere`"]),
        ("Shape \"sphere\" \"float radius\" [1,5]", ["a.pbrt:2:32", "not a number"]),
        ("Shape \"sphere\" \"float radius\" [1", ["a.pbrt:2:31", "not closed"]),
        ("Shape \"trianglemesh\" \"point P\" [0 0 0] \"integer indices\" [0 0 1]", ["a.pbrt:2:63", "only 1 vertices"]),
        ("Translate 1 2", ["a.pbrt:2:1", "give it 3"]),
        ("NamedMaterial \"a\"", ["a.pbrt:2:15", "not defined"]),
        ("MakeNamedMedium \"a\" \"string type\" \"uniformgrid\" \"float density\" [1 2]", ["a.pbrt:2:49", "give it 1"]),
    ] {
        folder.write("in/a.pbrt", format!("WorldBegin\n{world}"));
        folder.fails("check in/a.pbrt", 1, &phrases);
    }
    folder.write("outside.pbrt", "Shape \"sphere\"");
    folder.write("in/a.pbrt", "WorldBegin Include \"../outside.pbrt\"");
    assert_eq!(folder.json("check in/a.pbrt")["objects"], 1);
    folder.fails("check in/a.pbrt --root in", 1, &["is outside"]);
}

#[test]
fn what_many_statements_share_is_made_once() {
    let folder = Folder::new();
    folder.write("a.png", png_file(&[[128; 3]; 3]));
    let lamp = r#"AreaLightSource "diffuse" "string filename" "a.png" Material "coateddiffuse" "texture reflectance" "a" Shape "sphere" "#;
    let read = read_in(
        &folder,
        &format!(r#"WorldBegin Texture "a" "spectrum" "imagemap" "string filename" "a.png" {lamp} {lamp}"#),
    );
    let images = |at: usize| {
        let material = &read.scene.objects[at].material;
        [&material.color, &material.emission]
            .map(|input| std::sync::Arc::as_ptr(&input.texture.as_ref().unwrap().image))
    };
    assert_eq!(images(0), images(1));
}

#[test]
fn surfaces_have_the_colours_that_their_spellings_mean() {
    let folder = Folder::new();
    folder.write("grey.png", png_file(&[[128; 3]]));
    folder.write("green.png", png_file(&[[0, 255, 0]]));
    let textured =
        |kind: &str, rest: &str| format!(r#"Texture "a" "{kind}" {rest} Material "matte" "texture Kd" "a" "#);
    let (grey, triangle) =
        (r#""imagemap" "string filename" "grey.png""#, r#"Shape "trianglemesh" "point P" [-1 -1 0 1 -1 0 1 1 0]"#);
    let constant = |value: f32| format!(r#"Texture "a" "spectrum" "constant" "float value" {value} "#);
    for (film, world, green) in [
        (V4, textured("spectrum", &format!(r#"{grey} "string encoding" "gamma 2""#)) + SQUARE, 0.252),
        (V3, textured("spectrum", &format!(r#"{grey} "bool gamma" "false" "float scale" 0.5"#)) + SQUARE, 0.251),
        (V3, textured("float", r#""imagemap" "string filename" "green.png""#) + SQUARE, 0.715),
        (V4, textured("spectrum", r#""uv" ReverseOrientation"#) + triangle, 0.225),
        (V4, format!(r#"Material "diffuse" "spectrum reflectance" [650 1 700 1] {SQUARE}"#), 0.0),
        (V3, format!(r#"{SQUARE} "spectrum Kd" [650 0.3 700 0.3] AttributeEnd"#), 0.3),
        (
            V3,
            format!(
                r#"{} AttributeBegin TransformBegin {} TransformEnd AttributeEnd {SQUARE} "texture Kd" "a""#,
                constant(0.1),
                constant(0.9)
            ),
            0.1,
        ),
    ] {
        let image = picture(&load_in(
            &folder,
            &format!(r#"{ABOVE} {film} "float maxcomponentvalue" [1e30] WorldBegin {world}"#),
        ));
        assert!((at(&image, "albedo.G", 0.55, -0.55) - green).abs() < 0.005, "{world}");
    }
}

#[test]
fn diffuse_transmission_has_a_colour_for_each_side() {
    let sheet = r#"Material "diffusetransmission" "rgb reflectance" [0.5 0.2 0.1] "rgb transmittance" [0.1 0.4 0.3]"#;
    for (height, expected) in [(1, [0.5, 0.2, 0.1]), (-1, [0.1, 0.4, 0.3])] {
        let sun = format!(r#"LightSource "distant" "point3 from" [0 0 {height}] "point3 to" [0 0 0] "rgb L" [1 1 1]"#);
        let image = from_above(V4, &format!("{sun} {sheet} {SQUARE}"));
        assert_color(["R", "G", "B"].map(|name| PI * at(&image, name, 0.0, 0.0)), expected, 0.005);
    }
}
