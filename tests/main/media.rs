//! Media and subsurface scattering, against closed forms.

use std::f32::consts::PI;

use tsuya::{Camera, Check, Grid, Material, Medium, Mesh, Pass, ProblemKind, Renderer, Shape, Texture};

use crate::support::*;

/// Media, nested bodies, dispersion, motion and solid textures in one scene.
pub const MEDLEY: &str = "version = 1
camera = { from = [0, 2, 7], at = [0, 0.5, 0], aperture = 0.05, motion = { from = [0.1, 2, 7], fov = 41 } }
background.color = 0.6
lights = [{ type = 'directional', direction = [1, -2, -1], intensity = 1 }]
objects = [
  { type = 'box', min = [-9, -1, -9], max = [9, 4, 9], material = { type = 'boundary', medium = { scattering = [0.05, 0.03, 0.02], anisotropy = 0.5, emission = 0.01 } } },
  { type = 'plane', point = [0, 0, 0], normal = [0, 1, 0], material = { type = 'diffuse', color = { marble = [0.2, 0.8], octaves = 2 } } },
  { type = 'sphere', center = [-2, 1, 0], radius = 0.8, material = { type = 'glass', abbe = 20, medium = { scattering = 0.5 } } },
  { type = 'sphere', center = [-1.5, 1, 0.2], radius = 0.6, material = { type = 'glass', ior = 1.3, priority = 1 } },
  { type = 'sphere', center = [0, 1, 0], radius = 0.6, material = { type = 'subsurface', color = { cubes = [0.3, 0.8] }, mean_free_path = 0.3 } },
  { type = 'box', min = [0, 0, 0], max = [1, 1, 1], translate = [1.5, 0.2, 0], motion = { rotate = [0, 40, 9] }, material = { type = 'diffuse', color = { checker = [0.1, 0.9], mapping = 'spherical' } } },
  { type = 'sphere', center = [0, 2.5, 0], radius = 0.3, motion = { translate = [1, 0, 0] }, material = { type = 'emissive', radiance = 9 } }]";

const CUBE: &str = "type = 'box', min = [-1, -1, -1], max = [1, 1, 1]";
/// Along z it is 0, 1, 3 and 0, whose integral over the cube is 2.
const RIDGE: &str = "{ file = 'ridge.npy', min = [-1, -1, -1], max = [1, 1, 1] }";

fn cube_of(medium: &str, background: f32) -> Folder {
    let cube = format!("{{ {CUBE}, material = {{ type = 'boundary', medium = {{ {medium} }} }} }}");
    let folder = speck([0.1, 0.2], &format!("background.color = {background}\nobjects = [{cube}]"));
    folder.write("ridge.npy", npy_file("4, 1, 1", &[0.0, 1.0, 3.0, 0.0]));
    folder
}

fn beer(depths: [f32; 3]) -> [f32; 3] {
    depths.map(|depth| (-depth).exp())
}

#[test]
fn light_falls_off_by_beers_law_in_even_and_gridded_media() {
    assert_color(mean_color(&cube_of("absorption = [0.1, 0.5, 1]", 1.0), 1), beer([0.2, 1.0, 2.0]), 1e-4);
    assert_color(
        mean_color(&cube_of("absorption = [0.1, 0.5, 1], density = 0.5", 1.0), 1),
        beer([0.1, 0.5, 1.0]),
        1e-4,
    );
    let gridded = cube_of(&format!("absorption = [0.1, 0.5, 1], density = {RIDGE}"), 1.0);
    assert_color(mean_color(&gridded, 256), beer([0.2, 1.0, 2.0]), 0.004);
}

#[test]
fn a_boundary_costs_no_segment_and_scattering_ends_one() {
    for density in ["1", RIDGE] {
        let scene = cube_of(&format!("scattering = [0.1, 0.5, 1], density = {density}"), 1.0).load();
        let image = render(&scene, &sized(16, 16, 256).with_max_depth(1).with_pass(Pass::Id));
        assert_color(["R", "G", "B"].map(|name| mean(channel(&image, name))), beer([0.2, 1.0, 2.0]), 0.008);
        assert_all_near(channel(&image, "id"), 0.0, 0.0);
    }
}

#[test]
fn a_white_scattering_body_vanishes_in_a_furnace() {
    let media = ["", &format!(", density = {RIDGE}"), ", density = { turbulence = [0, 2], scale = 3, octaves = 2 }"];
    let mut materials = Vec::from(
        media.map(|own| format!("type = 'boundary', medium = {{ scattering = [1, 2, 4], anisotropy = 0.6{own} }}")),
    );
    materials.push("type = 'glass', medium = { scattering = [0, 2, 3], anisotropy = -0.4 }".into());
    materials
        .push("type = 'principled', color = 1, transmission = 1, roughness = 0.3, medium = { scattering = 2 }".into());
    materials.push("type = 'subsurface', color = 1, mean_free_path = [0.3, 0.2, 0.1]".into());
    for material in materials {
        let folder = speck(
            [0.3, 0.5],
            &format!(
                "background.color = 1\nobjects = [{{ type = 'sphere', center = [0, 0, 0], radius = 1, material = {{ {material} }} }}]"
            ),
        );
        folder.write("ridge.npy", npy_file("4, 1, 1", &[0.0, 1.0, 3.0, 0.0]));
        println!("{material}");
        assert_color(mean_color(&folder, 256), WHITE, 0.015);
    }
}

#[test]
fn sunlight_is_scattered_once_by_the_phase_function() {
    let sun = "lights = [{ type = 'directional', direction = [0, 0, -1], intensity = 1 }]";
    let cube = format!(
        "{{ {CUBE}, material = {{ type = 'boundary', medium = {{ scattering = 0.3, absorption = 0.2, anisotropy = -0.5 }} }} }}"
    );
    let scene = speck([0.0; 2], &format!("{sun}\nobjects = [{cube}]")).load();
    let phase = 0.75 / (4.0 * PI * 0.125);
    let image = render(&scene, &sized(16, 16, 64).with_max_depth(2));
    assert_near(mean(channel(&image, "R")), PI * phase * 0.3 * (1.0 - (-2.0_f32).exp()), 0.002);
}

#[test]
fn a_medium_glows_and_hides_its_own_light() {
    let expected = [2.0, (1.0 - (-1.0_f32).exp()) / 0.5, (1.0 - (-4.0_f32).exp()) / 2.0];
    assert_color(mean_color(&cube_of("emission = 1, absorption = [0, 0.5, 2]", 0.0), 1), expected, 1e-4);
    let gridded = cube_of(&format!("emission = 1, absorption = [0, 0.5, 2], density = {RIDGE}"), 0.0);
    assert_color(mean_color(&gridded, 64), expected, 0.01);
    assert_color(
        mean_color(&cube_of(&format!("emission = [1, 2, 0], flame = {RIDGE}"), 0.0), 16),
        [2.0, 4.0, 0.0],
        0.01,
    );
    assert_color(mean_color(&cube_of("emission = 0.5, temperature = 6504", 0.0), 1), WHITE, 1e-3);
    let [red, green, blue] =
        mean_color(&cube_of(&format!("emission = 1, temperature = 1500, flame = {RIDGE}"), 0.0), 16);
    assert!(red > 2.0 * green && green > 5.0 * blue && blue > 0.0);
}

#[test]
fn a_camera_knows_the_medium_that_it_starts_in() {
    let water = Material::boundary(Medium::new([0.25; 3], [0.0; 3]));
    let inside = Camera::look_at([0.0, 0.0, 2.0], ORIGIN).with_fov(0.1);
    let outside = Camera::look_at([0.0, 0.0, 9.0], ORIGIN).with_fov(0.1);
    for shape in
        [Shape::cuboid([-3.0; 3], [3.0; 3]), Shape::sphere(ORIGIN, 3.0), Shape::plane([0.0, 0.0, 3.0], [0.0, 0.0, 1.0])]
    {
        let cameras = [
            (inside.clone(), 2.0),
            (inside.clone().with_orthographic(0.01), 2.0),
            (outside.clone(), 3.0),
            (outside.clone().with_near(8.0), 1.0),
        ];
        for (camera, length) in cameras {
            let mut scene = tsuya::Scene::new(camera);
            scene.add(square(0.0), Material::emissive(1.0));
            scene.add(shape.clone(), water.clone());
            assert_near(brightness(&scene, 1), (-0.25_f32 * length).exp(), 1e-3);
        }
    }
}

#[test]
fn a_grid_is_indexed_from_z_to_x_and_goes_along_with_its_object() {
    let grid = Grid::new([2, 2, 1], vec![0.0, 1.0, 2.0, 3.0]).unwrap().with_bounds([-1.0; 3], [1.0; 3]);
    let mut scene = furnace(head_on());
    let smoke = Material::boundary(Medium::new([0.25; 3], [0.0; 3]).with_density(grid));
    scene.add(Shape::cuboid([-1.5; 3], [1.5; 3]).rotated([0.0, 0.0, 180.0]), smoke);
    let image = render(&scene, &sized(4, 4, 4096));
    for (x, y, density) in [(3, 0, 0.0_f32), (0, 0, 1.0), (3, 3, 2.0), (0, 3, 3.0)] {
        assert_near(image.pixel(x, y)[0], (-0.5 * density).exp(), 0.015);
    }
}

#[test]
fn smoke_that_stands_on_a_floor_lets_no_ray_through_that() {
    let floor = "{ type = 'quad', corner = [-3, -3, -1], u = [6, 0, 0], v = [0, 6, 0], material = { type = 'emissive', radiance = 1 } }";
    let cube = format!("{{ {CUBE}, material = {{ type = 'boundary', medium = {{ absorption = 0.5 }} }} }}");
    for objects in [format!("{floor}, {cube}"), format!("{cube}, {floor}")] {
        assert_color(mean_color(&speck([0.1; 2], &format!("objects = [{objects}]")), 4), beer([1.0; 3]), 1e-3);
    }
}

#[test]
fn a_camera_on_a_face_looks_into_the_medium_and_far_cuts_that_off() {
    for (camera, length) in
        [("from = [0, 0, 1]", 2.0), ("from = [-1, 0, 0]", 2.0), ("from = [0, 0, 3], far = 2.5", 0.5)]
    {
        let folder = Folder::with_scene(&format!(
            "version = 1\ncamera = {{ {camera}, at = [0, 0, 0], fov = 0.1 }}\nbackground.color = 1
objects = [{{ {CUBE}, material = {{ type = 'boundary', medium = {{ absorption = 0.5 }} }} }}]"
        ));
        assert_color(mean_color(&folder, 1), beer([0.5 * length; 3]), 1e-3);
    }
}

#[test]
fn the_unseen_floor_neither_cuts_a_medium_nor_loses_its_shadow_in_one() {
    let seen = |objects: &str| {
        let tables = "camera = { from = [0, 3, 4], at = [0, 0, 0], fov = 0.1 }
background = { color = 0, backdrop = 1, floor = {} }
lights = [{ type = 'directional', direction = [1, -1, 0], intensity = 1 }]";
        mean_color(&Folder::with_scene(&format!("version = 1\n{tables}\nobjects = [{objects}]")), 4)[0]
    };
    let smoke = |center: &str, radius: f32, absorption: f32| {
        let material = format!("{{ type = 'boundary', medium = {{ absorption = {absorption} }} }}");
        format!("{{ type = 'sphere', center = [{center}], radius = {radius}, material = {material} }}")
    };
    let ball = "{ type = 'sphere', center = [-2, 2, 0], radius = 0.5 }";
    assert!(seen(ball) < 0.9);
    assert_near(seen(&format!("{ball}, {}", smoke("0, 0, 0", 9.0, 1e-6))), seen(ball), 1e-3);
    // It is met just above the floor, and is mostly below it.
    assert_near(seen(&smoke("0, -0.594, -0.792", 1.0, 0.5)), (-1.0_f32).exp(), 0.01);
}

#[test]
fn dark_smoke_on_a_transparent_background_is_not_blank() {
    let text = format!(
        "background.transparent = true\nobjects = [{{ {CUBE}, material = {{ type = 'boundary', medium = {{ absorption = 9 }} }} }}]"
    );
    let scene = speck([0.0; 2], &text).load();
    let check = Check::new(&scene, scene.camera(), &sized(16, 16, 4)).unwrap();
    assert!(check.problems().iter().all(|own| own.kind() != ProblemKind::Transparent), "{check:?}");
}

#[test]
fn a_thick_translucent_slab_has_the_colour_that_it_is_given() {
    let slab = "type = 'box', min = [-9, -9, -9], max = [9, 9, 0]";
    let material = "type = 'subsurface', color = [0.8, 0.5, 0.1], mean_free_path = [0.03, 0.02, 0.01], ior = 1";
    let folder =
        speck([0.0; 2], &format!("background.color = 1\nobjects = [{{ {slab}, material = {{ {material} }} }}]"));
    // The walk's steps are no segments.
    let image = render(&folder.load(), &sized(16, 16, 256).with_max_depth(3));
    assert_color(["R", "G", "B"].map(|name| mean(channel(&image, name))), [0.8, 0.5, 0.1], 0.012);
}

#[test]
fn faults_are_named() {
    for (medium, phrases) in [
        ("scattering = -1", &["scene.toml:4:", "`scattering` is negative"][..]),
        ("absorption = [0, nan, 0]", &["`absorption` is not a number"]),
        ("emission = inf", &["`emission` is too large"]),
        ("anisotropy = 1", &["`anisotropy` is 1"]),
        ("density = { checker = [0, 1] }", &["`density` is a flat texture"]),
        ("density = { file = 'ridge.npy' }", &["the grid has no box"]),
        ("density = { file = 'ridge.npy', min = [0, 0, 0], max = [1, 0, 1] }", &["`max` is not above `min`"]),
        ("density = { file = 'lost.npy', min = [0, 0, 0], max = [1, 1, 1] }", &["lost.npy can't be read"]),
    ] {
        cube_of(medium, 1.0).fails("render scene.toml", 1, phrases);
    }
    let misnamed = speck(
        [0.0; 2],
        &format!("media.fog.scattering = 1\nobjects = [{{ {CUBE}, material = {{ type = 'glass', medium = 'fgo' }} }}]"),
    );
    misnamed.fails("render scene.toml", 1, &["no medium named `fgo`", "`fog`"]);
    assert!(Grid::new([2, 1, 1], vec![1.0]).unwrap_err().to_string().contains("wrong number of values"));
    assert!(Grid::new([2, 1, 1], vec![1.0, -2.0]).unwrap_err().to_string().contains("-2 at [0, 0, 1]"));
}

#[test]
fn a_mesh_that_is_open_or_inside_out_is_named() {
    let corners = vec![ORIGIN, [1.0, 0.0, 0.0], UP, [0.0, 0.0, 1.0]];
    let faces = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let reversed = faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
    for (faces, problem) in
        [(faces[1..].to_vec(), Some("is not closed")), (reversed, Some("is inside out")), (faces, None)]
    {
        let mut scene = furnace(head_on());
        let id =
            scene.insert(Shape::mesh(Mesh::new(corners.clone(), faces)), Material::boundary(Medium::new(WHITE, WHITE)));
        scene.set_name(id, "cloud").unwrap();
        let film = Renderer::new(&scene, &sized(8, 8, 1)).unwrap().start(scene.camera()).unwrap();
        let check = Check::new(&scene, scene.camera(), &sized(8, 8, 1)).unwrap();
        assert_eq!(check.problems().iter().any(|own| own.kind() == ProblemKind::Leak), problem.is_some());
        assert_eq!(film.warnings().len(), usize::from(problem.is_some()));
        assert!(
            film.warnings()
                .iter()
                .zip(problem)
                .all(|(own, problem)| own.contains(&format!("object 1 (cloud) {problem}")))
        );
    }
}

#[test]
fn check_and_explain_tell_of_media() {
    let mut scene = furnace(head_on());
    let medium =
        Medium::new([0.0; 3], [20.0; 3]).with_density(Texture::noise([0.5; 3], WHITE)).with_emission([1e-3; 3]);
    scene.add(Shape::sphere(ORIGIN, 0.9), Material::boundary(medium));
    let check = Check::new(&scene, scene.camera(), &sized(16, 16, 4)).unwrap();
    assert!(check.problems().iter().any(|own| own.message().contains("too small for the medium")), "{check:?}");
    let renderer = Renderer::new(&scene, &sized(16, 16, 16)).unwrap();
    let explanation = renderer.explain(&scene, scene.camera(), [8, 8]).unwrap();
    let text = explanation.to_text();
    assert!(
        text.contains("object 1 (sphere): scattering in its medium") && text.contains("a glowing medium"),
        "{text}"
    );
    let json: serde_json::Value = serde_json::from_str(&explanation.to_json()).unwrap();
    let sum: f64 = json["sources"].as_array().unwrap().iter().map(|source| source["light"][0].as_f64().unwrap()).sum();
    assert_near(sum as f32, center(&renderer.render(scene.camera()).unwrap())[0], 1e-4);
}
