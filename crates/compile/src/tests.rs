//! What an update keeps.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Vec3, Vec4};
use tsuya_scene::{Floor, Light, Material, Mesh, Scene, Shape, Sky};

use super::*;

fn triangle() -> Shape {
    Shape::Mesh(Arc::new(Mesh { positions: Vec3::AXES.into(), triangles: vec![[0, 1, 2]], ..Mesh::default() }))
}

fn scene() -> Scene {
    let mut scene = Scene::default();
    scene.background.sky = Sky::Studio { style: Default::default(), intensity: Vec3::ONE, rotation: 0.0 };
    scene.background.floor = Some(Floor { height: 0.0, reach: 1.0, fade: 0.0 });
    scene.add(triangle(), Material::emissive(1.0), Affine3A::IDENTITY);
    (0..3).for_each(|_| scene.add(triangle(), Material::default(), Affine3A::IDENTITY));
    scene
}

#[test]
fn a_new_material_or_light_keeps_the_rows_and_what_the_lights_have_measured() {
    let (mut scene, addresses) = (scene(), |Tables { lights, .. }: &Tables| {
        let (map, floor) = (lights.environment.as_ref().unwrap(), lights.floor.as_ref().unwrap());
        (map.levels.as_ptr(), floor.directions.as_ptr(), lights.lamps.rows.as_ptr())
    });
    let mut tables = Tables::new(&scene);
    let before = addresses(&tables);
    scene.objects[2].material = Material::new(tsuya_scene::Bsdf::Metal { fuzz: 0.1.into() }, 0.5).into();
    scene.lights.push(Light::Point { position: Vec3::Y, intensity: Vec3::ONE, cone: None });
    let changes = tables.update(&scene);
    assert!(changes.triangles.is_empty() && changes.flats.is_empty());
    assert_eq!(addresses(&tables), before);
    assert_eq!(tables.primitives.triangles.materials, Tables::new(&scene).primitives.triangles.materials);
}

#[test]
fn a_move_makes_only_its_own_rows_and_a_removal_none() {
    let mut scene = scene();
    let mut tables = Tables::new(&scene);
    scene.objects[2].transform = Affine3A::from_translation(Vec3::X);
    let moved = tables.update(&scene).triangles;
    assert_eq!((0..4).map(|row| moved.renumber(row)).collect::<Vec<_>>(), [Some(0), Some(1), None, Some(3)]);
    assert!(moved.added.into_iter().flatten().eq([2]) && !moved.is_shifted);
    scene.objects.remove(1);
    let removed = tables.update(&scene).triangles;
    assert_eq!((0..4).map(|row| removed.renumber(row)).collect::<Vec<_>>(), [Some(0), None, Some(1), Some(2)]);
    assert!(removed.added.is_empty() && removed.is_shifted);
}

/// With any number of faces and vertices, and any of the lists.
fn any_mesh(random: &mut Rng) -> Shape {
    let (vertices, faces) = (random.usize(1..9), random.usize(..6));
    let positions = (0..vertices).map(|_| Vec3::new(random.f32(), random.f32(), 0.0)).collect();
    let triangles = (0..faces).map(|_| [0; 3].map(|_| random.u32(..vertices as u32))).collect();
    let [tangents, colors, face_colors] = [vertices, vertices, faces]
        .map(|count| vec![Vec4::splat(random.f32()); count * usize::from(random.u8(..3) == 0)]);
    Shape::Mesh(Arc::new(Mesh { positions, triangles, tangents, colors, face_colors, ..Mesh::default() }))
}

fn contents(Tables { primitives, lights, .. }: &Tables) -> String {
    let (table, vertices) = (&primitives.triangles, &primitives.triangles.shared);
    let faces =
        (&table.rows, &table.materials, &table.tints, &table.objects, &primitives.prototypes, &primitives.instances);
    format!(
        "{faces:?} {:?}",
        (&vertices.rows, &vertices.tangents, &vertices.colors, &lights.lamps.rows, &lights.lamps.forks)
    )
}

#[test]
fn updated_tables_are_those_of_a_fresh_build() {
    let (random, mut scene) = (&mut Rng::with_seed(0), Scene::default());
    let (mut tables, materials) =
        (Tables::new(&scene), [0.0, 0.0, 1.0, 2.0].map(|glow| Arc::new(Material::emissive(glow))));
    for _ in 0..3000 {
        let (count, material) = (scene.objects.len(), materials[random.usize(..4)].clone());
        let [one, other] = [0; 2].map(|_| random.usize(..count.max(1)));
        match random.u8(..6) {
            _ if count < 12 => scene.add(any_mesh(random), material, Affine3A::IDENTITY),
            0 => _ = scene.objects.remove(one),
            1 => scene.objects[one].shape = any_mesh(random),
            2 => scene.objects[one].shape = scene.objects[other].shape.clone(),
            3 => scene.objects[one].transform.translation.x = random.f32(),
            4 => scene.objects[one].material = material,
            _ => scene.objects.swap(one, other),
        }
        if random.bool() {
            tables.update(&scene);
            assert_eq!(contents(&tables), contents(&Tables::new(&scene)));
        }
    }
}

#[test]
fn tables_keep_no_mesh_alive() {
    let scene = scene();
    let (_tables, mesh) = (Tables::new(&scene), scene.objects[0].shape.reservation().unwrap());
    drop(scene);
    assert!(mesh.upgrade().is_none());
}
