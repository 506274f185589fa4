//! The scene file that is written for a look reads back as the scene that the look gives.

use glam::Vec3;
use tsuya_look::{Axis, Finish, Lighting, Look, Quality};
use tsuya_scene::{Method, Named};

use crate::{Loaded, Request};

/// A coloured triangle, twice, with a camera of each kind and a spot light.
const GLTF: &str = r#"{
    "asset": { "version": "2.0" },
    "nodes": [
        { "mesh": 0, "name": "first" }, { "mesh": 0, "translation": [0.1, -2, 0.3], "rotation": [0, 0.6, 0, 0.8] },
        { "camera": 0, "translation": [0, 1, 7] }, { "camera": 1, "translation": [0, 0, 7] },
        { "translation": [1, 2, 3], "extensions": { "KHR_lights_punctual": { "light": 0 } } }
    ],
    "cameras": [{ "perspective": { "yfov": 0.7, "aspectRatio": 2 } }, { "orthographic": { "xmag": 3, "ymag": 2 } }],
    "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 70 }] } },
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "COLOR_0": 0 } }] }],
    "accessors": [{ "bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 3 }],
    "bufferViews": [{ "byteLength": 9 }],
    "buffers": [{ "uri": "data:,%00%00%00%01%00%00%00%01%01" }]
}"#;

fn looks(environment: std::path::PathBuf) -> Vec<Look> {
    let (plain, phong) = (Look::default, || Look { method: Method::Phong, ..Look::default() });
    let mut looks = vec![
        plain(),
        Look { size: Some([300, 700]), angles: Some([-130.0, -40.0]), zoom: Some(1.3), ..plain() },
        Look { orthographic: true, all_around: true, transparent: true, ..plain() },
        Look { color: Some(Vec3::new(0.1, -0.0, 0.7)), backdrop: Some(Vec3::splat(0.3)), no_floor: true, ..plain() },
        Look { environment: Some(environment.clone()), ..plain() },
        Look { environment: Some(environment), ..phong() },
        Look { occlusion: true, outlines: true, ..phong() },
    ];
    looks.extend(Finish::ALL.iter().map(|&finish| Look { finish: Some(finish), ..plain() }));
    looks.extend(Axis::ALL.iter().map(|&up| Look { up: Some(up), ..plain() }));
    looks.extend(Lighting::ALL.iter().map(|&lighting| Look { lighting, ..plain() }));
    looks.extend(Quality::ALL.iter().flat_map(|&quality| [plain(), phong()].map(|look| Look { quality, ..look })));
    looks
}

/// The debug form has every number, and the sign of each zero. The poses of groups are rounded otherwise.
fn described(Loaded { mut scene, camera, settings, .. }: Loaded) -> String {
    scene.groups.iter_mut().for_each(|group| group.to_part = Default::default());
    format!("{scene:?}\n{camera:?}\n{settings:?}")
}

#[test]
fn the_written_look_is_the_typed_look() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    let (gltf, molecule) =
        (write("a.gltf", GLTF.as_bytes()), write("a.xyz", b"3\n\nO 0 0 0.1\nH 0.7 0.5 0\nH -0.7 0.6 0.3\n"));
    let looks = looks(write("sky.ppm", b"P3 2 1 255 9 9 9 200 200 200\n"));
    for (model, camera) in [(&gltf, None), (&gltf, Some("2".to_owned())), (&molecule, None)] {
        for look in &looks {
            let request = Request { look: look.clone(), camera: camera.clone(), ..Request::default() };
            let text = super::scene_file(model, &request, folder.path()).unwrap();
            let read_back = crate::load(&write("a.toml", text.as_bytes()), &Request::default()).unwrap();
            assert_eq!(described(read_back), described(crate::load(model, &request).unwrap()), "{text}");
        }
    }
}
