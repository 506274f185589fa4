//! Media and subsurface scattering.

use std::f32::consts::PI;

use super::*;

/// Two sheets that enclose the space from z = -1 to 1.
const SLAB: &str = r#"AttributeBegin MediumInterface "m" "" Shape "disk" "float radius" 99 "float height" 1
    ReverseOrientation Shape "disk" "float radius" 99 "float height" -1 AttributeEnd"#;
const SKY: &str = r#"LightSource "infinite""#;
const VOLUMES: &str = r#"Integrator "volpath""#;
const CLEAR: &str = r#""rgb sigma_s" [0 0 0]"#;
/// Its samples are even within the slab, and fade beyond it.
const EIGHT: &str = r#""integer nx" 2 "integer ny" 2 "integer nz" 2 "point3 p0" [-2 -2 -2] "point3 p1" [2 2 2]"#;

/// The mean colour along the z axis.
fn on_axis(options: &str, world: &str) -> [f32; 3] {
    let camera = r#"LookAt 0 0 5 0 0 0 0 1 0 Camera "orthographic" "float screenwindow" [-0.001 0.001 -0.001 0.001]"#;
    let scene = load(&format!("{options} {camera} WorldBegin {world}"));
    let image = render(&scene, &scene.settings().clone().with_size(16, 16).with_samples(256));
    ["R", "G", "B"].map(|name| mean(channel(&image, name)))
}

fn through(options: &str, before: &str, medium: &str) -> [f32; 3] {
    on_axis(
        options,
        &format!(
            r#"TransformBegin {before} MakeNamedMedium "m" "string type" {medium} TransformEnd Material "" {SLAB}"#
        ),
    )
}

fn beer(depths: [f32; 3]) -> [f32; 3] {
    depths.map(|depth| (-depth).exp())
}

#[test]
fn each_version_has_its_own_defaults_and_its_own_say_over_a_preset() {
    let v3 = format!("{V3} {VOLUMES}");
    let merlot = r#""string preset" "Merlot" "rgb sigma_a" [0.1 0.2 0.3]"#;
    for (options, medium, depths) in [
        (V4, format!(r#"{CLEAR} "rgb sigma_a" [0.1 0.2 0.3] "float scale" 2"#), [0.4, 0.8, 1.2]),
        (V4, CLEAR.to_owned(), [2.0; 3]),
        (V4, merlot.to_owned(), [0.2326, 0.5038, 0.5887]),
        (&v3, merlot.to_owned(), [0.2, 0.4, 0.6]),
        (&v3, format!(r#"{CLEAR} "float scale" 100"#), [0.22, 0.48, 2.8]),
    ] {
        assert_color(through(options, SKY, &format!(r#""homogeneous" {medium}"#)), beer(depths), 0.003);
    }
}

#[test]
fn a_medium_scatters_by_its_g_and_glows_as_much_as_it_absorbs() {
    let (once, sun) =
        (format!(r#"{V4} {VOLUMES} "integer maxdepth" 1"#), r#"LightSource "distant" "point3 to" [0 0 -1]"#);
    let fog = r#""homogeneous" "rgb sigma_a" [0.2 0.2 0.2] "rgb sigma_s" [0.3 0.3 0.3] "float g" -0.5"#;
    assert_color(through(&once, sun, fog), [6.0 / (4.0 * PI) * 0.3 * (1.0 - (-2.0_f32).exp()); 3], 0.002);
    let lit = format!(r#""homogeneous" {CLEAR} "rgb sigma_a" [0.5 1 0] "rgb Le" [1 1 1] "float Lescale" 2"#);
    assert_color(through(V4, "", &lit), beer([1.0, 2.0, 0.0]).map(|left| 2.0 * (1.0 - left)), 0.01);
}

#[test]
fn the_camera_is_in_the_medium_outside_at_its_statement_or_in_version_3_at_the_end() {
    let medium =
        format!(r#"{VOLUMES} MakeNamedMedium "m" "string type" "homogeneous" {CLEAR} "rgb sigma_a" [0.1 0.1 0.1]"#);
    // A shape with one medium on both sides changes nothing.
    let lamp = r#"AttributeBegin MediumInterface "" Material "" Shape "disk" "float height" 4 AttributeEnd
        Material "matte" "rgb Kd" [0 0 0] AreaLightSource "diffuse" Shape "disk""#;
    for (film, early, late, depth) in [(V4, "m", "", 0.5), (V4, "", "m", 0.0), (V3, "m", "", 0.0), (V3, "", "m", 0.5)] {
        let color = on_axis(
            &format!(r#"{film} {medium} MediumInterface "{early}""#),
            &format!(r#"{lamp} MediumInterface "{late}""#),
        );
        assert_color(color, beer([depth; 3]), 1e-3);
    }
}

#[test]
fn a_grid_fills_its_box_in_the_frame_of_its_definition_and_fades_at_the_faces() {
    let grid = |kind: &str, size: &str, values: &str| {
        format!(
            r#""{kind}" {CLEAR} "rgb sigma_a" [0.5 0.5 0.5] "point3 p0" [-1 -1 -1] {size} "float density" [{values}]"#
        )
    };
    // Each face takes an eighth of its cell.
    let (two, forty) = (
        grid("uniformgrid", r#""integer nz" 2"#, "1 3"),
        grid("uniformgrid", r#""integer nz" 40"#, &format!("20 {}", "0 ".repeat(39))),
    );
    for (before, medium, depth) in [
        ("", &two, 1.75),
        ("Scale 1 1 0.5", &two, 0.875),
        ("Translate 0.5 0 0", &two, 1.75 * 0.75),
        ("Translate 0 0 1", &two, 0.5 * (0.375 + 0.75)),
        ("", &forty, 0.4375),
    ] {
        assert_color(through(V4, &format!("{SKY} {before}"), medium), beer([depth; 3]), 0.006);
    }
    let late = format!(r#"{SKY} Material "interface" {SLAB} Scale 1 1 0.5 MakeNamedMedium "m" "string type" {two}"#);
    assert_color(on_axis(V4, &late), beer([0.875; 3]), 0.006);
    let old = grid("heterogeneous", r#""integer nz" 2"#, "1 3").replace("0.5 0.5 0.5", "0.5 9 9");
    assert_color(through(&format!("{V3} {VOLUMES}"), SKY, &old), beer([1.75; 3]), 0.006);
}

#[test]
fn grids_glow_in_pbrts_units() {
    let eight = |kind: &str, value: &str| format!(r#""{kind}" [{}]"#, format!("{value} ").repeat(8));
    let grid =
        format!(r#""uniformgrid" {EIGHT} {CLEAR} "rgb sigma_a" [0.25 0.25 0.25] {}"#, eight("float density", "1"));
    let (opacity, red) = (1.0 - (-0.5_f32).exp(), r#""rgb Le" [1 0 0]"#);
    assert_color(
        through(V4, "", &format!("{grid} {red} {}", eight("float Lescale", "2"))),
        [2.0 * opacity, 0.0, 0.0],
        0.01,
    );
    // Without a scale it fades from the middle: across the ray to 7/8 and 4/5, and along it to the integral of
    // exp((z - 1) / 4) (1 - |z| / 4) / 4.
    let faded = through(V4, "Translate 0.5 0.8 0", &format!("{grid} {red}"));
    assert_color(faded, [0.875 * 0.8 * 0.344, 0.0, 0.0], 0.003);
    // Version 3's black body has the same peak of 1, over a luminance that is 106.857 times as great.
    let heat =
        format!(r#"{} "float temperatureoffset" 1 "float temperaturescale" 1000"#, eight("float temperature", "4"));
    let body = on_axis(V3, &format!(r#"{SKY} "blackbody L" [3000 1.06857]"#)).map(|own| own * opacity);
    let fire = through(V4, "", &format!("{grid} {heat} {}", eight("float Lescale", "0.01")));
    // Its one colour is a little redder, as the grid cools toward its faces.
    let luminance = |[red, green, blue]: [f32; 3]| 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    assert_near(luminance(fire), luminance(body), 0.002);
    assert!((1.0..1.15).contains(&(fire[0] / body[0])), "{fire:?} {body:?}");

    let colors =
        format!(r#""rgbgrid" {EIGHT} {} {}"#, eight("rgb sigma_a", "0.1 0.2 0.4"), eight("rgb sigma_s", "0 0 0"));
    assert_color(through(V4, SKY, &format!(r#"{colors} "float scale" 2"#)), beer([0.4, 0.8, 1.6]), 0.006);
    let glow = through(V4, "", &format!("{colors} {}", eight("rgb Le", "0.01 0.01 0.01")));
    assert_color(glow, beer([0.2, 0.4, 0.8]).map(|left| 1.06857 * (1.0 - left)), 0.01);
}

#[test]
fn a_cloud_without_billows_thins_evenly_with_height() {
    let cloud = format!(r#""cloud" {CLEAR} "float density" 0"#);
    assert_color(through(V4, &format!("{SKY} Translate -0.5 -0.2 -0.5"), &cloud), beer([0.6; 3]), 0.006);
}

#[test]
fn media_and_textures_stay_in_place_far_from_the_origin() {
    let far = "Translate 65536 0 0";
    let medium =
        format!(r#"MakeNamedMedium "m" "string type" "uniformgrid" {EIGHT} {CLEAR} "float density" [1 1 1 1 1 1 1 1]"#);
    let floor = r#"Texture "a" "spectrum" "checkerboard" "integer dimension" 3
        Material "diffuse" "texture reflectance" "a" Translate 0 0 1.25"#;
    let world =
        format!(r#"{SKY} {far} {medium} Material "" {SLAB} Scale 2 2 2 {floor} Shape "disk" "float radius" 0.25"#);
    let scene = load(&format!(r#"{} {V4} WorldBegin {world}"#, ABOVE.replace("0 0 5 0 0 0", "65536 0 5 65536 0 0")));
    let image = render(&scene, &scene.settings().clone().with_samples(1024).with_pass(Pass::Albedo));
    assert_near(at(&image, "G", 0.85, 0.85), (-2.0_f32).exp(), 0.03);
    assert_eq!([0.25, -0.25].map(|x| at(&image, "albedo.G", x, 0.25)), [0.0, 1.0]);
}

#[test]
fn a_deep_subsurface_material_gives_back_what_pbrts_does() {
    let ball = r#"Translate 0 0 -50 Shape "sphere" "float radius" 50"#;
    let of = |options: &str, material: &str| on_axis(options, &format!("{SKY} Material {material} {ball}"));
    // The skin reflects 2%, and the rest goes in.
    let skinned = |color: [f32; 3]| color.map(|own| 0.02 + 0.98 * own);
    let given = r#""rgb mfp" [0.1 0.1 0.1] "rgb reflectance" [0.2 0.5 0.7]"#;
    assert_color(of(V4, &format!(r#""subsurface" {given}"#)), skinned([0.2, 0.5, 0.7]), 0.04);
    assert_color(
        of(V3, &format!(r#""kdsubsurface" {}"#, given.replace("reflectance", "Kd"))),
        skinned([0.2, 0.5, 0.7]),
        0.04,
    );
    // The integrals of pbrt's profile of beam diffusion, for reduced albedos of 0.6, 0.9 and 0.99.
    let measured = r#""subsurface" "rgb sigma_a" [4 1 0.1] "rgb sigma_s" [12 18 19.8] "float g" 0.5"#;
    assert_color(of(V4, measured), skinned([0.092, 0.295, 0.672]), 0.04);
    assert_color(of(&format!(r#"{V4} Integrator "path""#), measured), WHITE, 0.01);
}

#[test]
fn a_named_or_sampled_glass_has_its_index_and_dispersion_and_a_skin_its_path() {
    let material = |text: &str| {
        read_in(&Folder::new(), &format!(r#"WorldBegin Material {text} Shape "sphere""#)).scene.objects[0]
            .material
            .clone()
    };
    for (eta, ior, abbe) in [(r#""glass-BK7""#, 1.5168, 64.17), ("[387.6 1.6 787.6 1.4]", 1.5, 0.5 / 0.0851)] {
        let glass = material(&format!(r#""dielectric" "spectrum eta" {eta}"#));
        let body = glass.body().unwrap();
        assert_near(body.ior.value.x, ior, 1e-4);
        assert_near(body.abbe.unwrap(), abbe, 0.01);
        assert!(body.is_relative);
    }
    let Bsdf::Subsurface(skin) = &material(r#""subsurface" "string name" "Skin1" "float scale" 10"#).bsdf else {
        panic!()
    };
    assert_color(skin.mean_free_path.recip().into(), [7.72, 10.5, 14.9], 1e-4);
}
