//! A renderer that follows a scene's edits gives the bits of one built afresh.

use std::ops::ControlFlow;

use fastrand::Rng;
use tsuya::{
    Background, Camera, ErrorKind, Light, Material, Mesh, Method, Pass, Renderer, Scene, Settings, Shape, Texture,
};

use crate::solids::Solid;
use crate::support::*;

fn point(random: &mut Rng) -> [f32; 3] {
    [0; 3].map(|_| random.f32() * 2.0 - 1.0)
}

fn color(random: &mut Rng) -> [f32; 3] {
    point(random).map(f32::abs)
}

fn shift([x, y, z]: [f32; 3]) -> [[f32; 4]; 3] {
    [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]]
}

const SIDE: u32 = 13;

fn sheet_vertices(random: &mut Rng) -> Vec<[f32; 3]> {
    // Vertices that fall together leave triangles with no area, which have no rows.
    let folded = random.u32(..3) * SIDE;
    let vertex = |index: u32| [(index % SIDE) as f32 / 12.0, (index / SIDE) as f32 / 12.0, 0.1 * random.f32()];
    std::iter::repeat_n([0.0; 3], folded as usize).chain((folded..SIDE * SIDE).map(vertex)).collect()
}

/// Rough enough to have creases, with any of the lists that a mesh may have.
fn sheet(vertices: Vec<[f32; 3]>, random: &mut Rng) -> Mesh {
    let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        corners.flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]]).collect();
    let mut list = |count: usize| -> Vec<[f32; 4]> {
        (0..count * usize::from(random.u8(..3) == 0)).map(|_| [random.f32(), random.f32(), random.f32(), 1.0]).collect()
    };
    let (colors, uvs, face_colors) = (list(vertices.len()), list(vertices.len()), list(triangles.len()));
    let mesh = Mesh::new(vertices, triangles).with_colors(colors).with_face_colors(face_colors);
    mesh.with_uvs(uvs.iter().map(|&[u, v, ..]| [u, v]))
}

fn new_shape(random: &mut Rng) -> Shape {
    match random.u8(..12) {
        0 => Shape::sphere(ORIGIN, 0.3),
        1 => Shape::sphere(ORIGIN, 0.3).scaled([1.0, 0.5, 1.5]),
        2 => Shape::cylinder(ORIGIN, point(random), 0.1),
        3 => Shape::cuboid([-0.2; 3], [0.3; 3]),
        4 => Shape::plane([0.0, -3.0, 0.0], UP),
        5 => Shape::particles((0..300).map(|_| (point(random), 0.03)).collect::<Vec<_>>()),
        6 => Shape::particles((0..20).map(|_| (point(random), 0.1)).collect::<Vec<_>>())
            .with_particle_colors((0..20).map(|_| color(random))),
        7 => Shape::mesh(Solid::icosphere().mesh().with_tangents([[1.0, 0.0, 0.0, 1.0]; 42])).scaled([0.3, 0.3, -0.3]),
        _ => Shape::mesh(sheet(sheet_vertices(random), random)),
    }
}

/// What several objects may share.
struct Stock {
    shapes: Vec<Shape>,
    textures: Vec<Texture>,
}

impl Stock {
    fn new(random: &mut Rng) -> Self {
        let texture = |random: &mut Rng| {
            Texture::from_pixels(8, 4, (0..32).map(|_| [random.f32().powi(4), random.f32(), 0.2, 1.0]))
        };
        Self {
            shapes: (0..6).map(|_| new_shape(random)).collect(),
            textures: (0..3).map(|_| texture(random)).collect(),
        }
    }

    fn shape(&self, random: &mut Rng) -> Shape {
        let shape = if random.u8(..3) == 0 { self.shapes[random.usize(..6)].clone() } else { new_shape(random) };
        // Shapes that coincide show whether ties fall the same way.
        if random.u8(..4) == 0 {
            shape
        } else {
            shape.rotated(point(random).map(|turn| turn * 40.0)).translated(point(random))
        }
    }

    fn material(&self, random: &mut Rng) -> Material {
        let texture = self.textures[random.usize(..3)].clone();
        match random.u8(..9) {
            0 => Material::emissive(color(random)),
            1 => Material::emissive(texture),
            2 => Material::diffuse(texture),
            3 => Material::diffuse(0.5).with_normal_map(texture, 1.0),
            4 => Material::conductor(color(random), texture),
            5 => Material::glass([1.3, 1.6][random.usize(..2)]).with_roughness(0.3),
            6 => Material::diffuse(color(random)).with_alpha(0.5),
            _ => Material::diffuse(color(random)),
        }
    }

    fn background(&self, random: &mut Rng) -> Background {
        let (intensity, degrees) = (random.u8(1..3).into(), f32::from(random.u8(..2)) * 90.0);
        let background = match random.u8(..4) {
            0 => Background::color(color(random)),
            1 => Background::studio(intensity, degrees),
            _ => Background::image(self.textures[random.usize(..2)].clone(), intensity, degrees),
        };
        if random.bool() { background.with_floor(-1.0, 3.0) } else { background }
    }

    fn edit(&self, scene: &mut Scene, random: &mut Rng) {
        let object = random.choice(scene.objects().collect::<Vec<_>>());
        let (light, new_light) = (
            random.choice(scene.lights().collect::<Vec<_>>()),
            match random.u8(..5) {
                0 => Light::directional(point(random), color(random)),
                _ => Light::point(point(random).map(|place| place * 3.0), color(random)),
            },
        );
        match (random.u8(..16), object, light) {
            (0..3, Some(object), _) => scene.set_pose(object, shift(point(random))).unwrap(),
            (3..5, Some(object), _) => scene.remove(object).unwrap(),
            (5, Some(object), _) => scene.set_shape(object, self.shape(random)).unwrap(),
            (6..8, Some(object), _) => scene.set_material(object, self.material(random)).unwrap(),
            // Not every object is such a sheet.
            (8..10, Some(object), _) => _ = scene.set_vertices(object, sheet_vertices(random)),
            (10, _, Some(light)) => scene.set_light(light, new_light).unwrap(),
            (11, _, Some(light)) => scene.remove_light(light).unwrap(),
            (12, ..) => scene.add_light(new_light),
            (13, ..) => scene.set_background(self.background(random)),
            _ => scene.add(self.shape(random), self.material(random)),
        }
    }
}

fn empty() -> Scene {
    furnace(Camera::look_at([0.5, 1.0, 4.0], ORIGIN))
}

fn small(method: Method) -> Settings {
    sized(32, 32, 2).with_method(method).with_max_depth(4).with_pass(Pass::Id).with_pass(Pass::Distance).with_threads(1)
}

#[track_caller]
fn assert_same(renderer: &Renderer, scene: &Scene, settings: &Settings) {
    assert!(bits(&renderer.render(scene.camera()).unwrap()) == bits(&render(scene, settings)));
}

#[test]
fn any_history_of_edits_gives_the_bits_of_a_fresh_build() {
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let (stock, mut scene) = (Stock::new(random), empty());
        (0..seed * 5).for_each(|_| scene.add(stock.shape(random), stock.material(random)));
        (0..seed * 2).for_each(|_| scene.add_light(Light::point(point(random), color(random))));
        let settings = small([Method::Path, Method::Phong, Method::Path][seed as usize % 3]).with_shadows(seed != 1);
        let mut renderer = Renderer::new(&scene, &settings).unwrap();
        for step in 0..50 {
            println!("seed {seed}, step {step}");
            (0..[0, 1, 1, 1, 2, 6][random.usize(..6)]).for_each(|_| stock.edit(&mut scene, random));
            renderer.update(&scene).unwrap();
            assert_same(&renderer, &scene, &settings);
        }
    }
}

#[test]
fn an_edited_object_is_the_one_that_could_have_been_added() {
    let (random, settings) = (&mut Rng::with_seed(0), small(Method::Path));
    let (pose, gold) =
        ([[0.0, 2.0, 0.0, -1.0], [2.0, 0.0, 0.0, -1.0], [0.0, 0.0, 1.0, 0.0]], Material::metal(0.7, 0.1));
    for smooth in [None, Some(true), Some(false)].into_iter().cycle().take(9) {
        let (first, last) = (sheet_vertices(random), sheet_vertices(random));
        let shape = |vertices| {
            let mesh = sheet(vertices, &mut random.clone());
            Shape::mesh(smooth.into_iter().fold(mesh, Mesh::with_smooth)).rotated([10.0, 0.0, 0.0])
        };
        let (mut edited, mut wanted) = (empty(), empty());
        let object = edited.insert(Shape::sphere(ORIGIN, 1.0).translated(UP), Material::default());
        edited.set_pose(object, shift(UP)).unwrap();
        edited.set_shape(object, shape(first)).unwrap();
        edited.set_pose(object, pose).unwrap();
        edited.set_vertices(object, last.clone()).unwrap();
        edited.set_material(object, gold.clone()).unwrap();
        wanted.add(shape(last).transformed(pose), gold.clone());
        for scene in [&mut edited, &mut wanted] {
            scene.add_light(Light::point(UP, WHITE));
            scene.set_background(Background::gradient(ORIGIN, WHITE));
        }
        assert!(bits(&render(&edited, &settings)) == bits(&render(&wanted, &settings)));
    }
}

#[test]
fn the_parts_of_a_loaded_object_move_and_go_together() {
    let folder = Folder::new();
    folder.write("two.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    let faces = "o pair\nusemtl red\nf 1 2 3\nusemtl blue\nf 1 3 4\no other\nf 1 2 5\n";
    folder.write("two.obj", format!("mtllib two.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 -1 0\n{faces}"));
    let mut scene = Scene::load(folder.path("two.obj")).unwrap();
    let [pair, other] = scene.objects().collect::<Vec<_>>()[..] else { panic!("there are two objects") };
    assert!(scene.set_vertices(pair, [ORIGIN; 3]).unwrap_err().to_string().contains("not one mesh"));
    scene.remove(other).unwrap();
    scene.set_pose(pair, shift([5.0, 0.0, 0.0])).unwrap();
    assert_eq!(scene.bounds(), Some([[5.0, 0.0, 0.0], [6.0, 1.0, 0.0]]));
    assert_eq!(scene.names().collect::<Vec<_>>(), [(pair.number(), "pair")]);
    scene.remove(pair).unwrap();
    assert_eq!(scene.bounds(), None);
}

#[test]
fn a_stale_handle_is_an_error_and_no_id_is_used_twice() {
    let (mut scene, ball, lamp) = (empty(), Shape::sphere(ORIGIN, 1.0), Light::ambient(WHITE));
    let (object, lights) =
        (scene.insert(ball.clone(), Material::default()), [0; 3].map(|_| scene.insert_light(lamp.clone())));
    scene.remove(object).unwrap();
    scene.remove_light(lights[0]).and(scene.remove_light(lights[2])).unwrap();
    let (next, next_light) = (scene.insert(ball.clone(), Material::default()), scene.insert_light(lamp.clone()));
    for outcome in [
        scene.remove(object),
        scene.set_pose(object, shift(UP)),
        scene.set_shape(object, ball),
        scene.set_vertices(object, []),
        scene.set_material(object, Material::default()),
        scene.remove_light(lights[0]),
        scene.set_light(lights[2], lamp),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Invalid);
    }
    assert_eq!(scene.objects().collect::<Vec<_>>(), [next]);
    assert_eq!(scene.lights().collect::<Vec<_>>(), [lights[1], next_light]);
    assert_eq!(channel(&render(&scene, &small(Method::Phong)), "id")[16 * 32 + 16], 2.0);
}

#[test]
fn a_failed_update_changes_nothing_and_a_good_one_ends_the_old_films() {
    let (mut scene, settings, folder) = (empty(), small(Method::Path), Folder::new());
    let cube = scene.insert(Shape::mesh(Solid::cube().mesh()), Material::default());
    let (mut renderer, go_on) = (Renderer::new(&scene, &settings).unwrap(), |_| ControlFlow::Continue(()));
    let mut film = renderer.start(scene.camera()).unwrap();
    assert!(scene.set_vertices(cube, [ORIGIN; 7]).unwrap_err().to_string().contains("give 8"));
    assert!(scene.set_vertices(cube, [[f32::NAN; 3]; 8]).unwrap_err().to_string().contains("positions"));
    let mut bad = [scene.clone(), scene.clone(), scene.clone()];
    bad[0].set_pose(cube, [[0.0; 4]; 3]).unwrap();
    bad[1].set_shape(cube, Shape::mesh(Mesh::new([ORIGIN], [[0, 1, 2]]))).unwrap();
    bad[2].set_material(cube, Material::diffuse(-1.0)).unwrap();
    for bad in &bad {
        assert!(renderer.update(bad).unwrap_err().to_string().contains("object 1"));
    }
    assert_same(&renderer, &scene, &settings);
    renderer.refine(&mut film, go_on).unwrap();
    film.save(folder.path("before.ckpt")).unwrap();

    scene.set_pose(cube, shift(UP)).unwrap();
    renderer.update(&scene).unwrap();
    assert_eq!(renderer.refine(&mut film, go_on).unwrap_err().kind(), ErrorKind::Invalid);
    assert!(renderer.resume(scene.camera(), folder.path("before.ckpt")).is_err());
    renderer.start(scene.camera()).unwrap().save(folder.path("after.ckpt")).unwrap();
    Renderer::new(&scene, &settings).unwrap().resume(scene.camera(), folder.path("after.ckpt")).unwrap();
}
