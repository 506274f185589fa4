//! Files just past a limit are refused by what they claim. Were they read first, these tests would take gigabytes.

use crate::support::{BRICK, Folder, SMALL_SCENE};

/// The file takes no room on the disk beyond `head`.
#[cfg(unix)]
fn write_sparse(folder: &Folder, name: &str, head: &[u8], size: u64) {
    folder.write(name, head);
    std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_len(size).unwrap();
}

#[test]
#[cfg(unix)]
fn a_mesh_with_too_many_primitives_is_refused_by_its_header() {
    const COUNT: u32 = 125_000_001;
    let folder = Folder::with_scene(&format!("{SMALL_SCENE}[[objects]]\ntype = 'mesh'\nfile = 'a.ply'"));
    let columns = "property float x\nproperty float y\nproperty float z";
    let header = format!("ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n{columns}\nend_header\n");
    write_sparse(&folder, "a.ply", header.as_bytes(), header.len() as u64 + 12 * u64::from(COUNT));
    write_sparse(&folder, "a.stl", &[&[0; 80][..], &COUNT.to_le_bytes()].concat(), 84 + 50 * u64::from(COUNT));
    for name in ["a.ply", "a.stl", "scene.toml"] {
        folder.fails(&format!("render {name}"), 1, &["125000001 faces or vertices", "the limit is 125000000"]);
    }
}

#[test]
fn textures_are_counted_before_any_is_decoded() {
    let folder = Folder::new();
    let tga = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0, 0x40, 24, 0];
    for (extension, header) in [("ppm", &b"P6 16384 16384 255\n"[..]), ("tga", &tga)] {
        let (mut model, mut library) = (format!("mtllib a.mtl\nvt 0 0\n{BRICK}"), String::new());
        for number in 1..=9 {
            folder.write(&format!("{number}.{extension}"), header);
            library += &format!("newmtl m{number}\nmap_Kd {number}.{extension}\n");
            model += &format!("usemtl m{number}\nf 1/1 2/1 3/1\n");
        }
        folder.write("a.obj", model);
        folder.write("a.mtl", library);
        folder.fails("render a.obj", 1, &["2147483648 pixels in all"]);
    }
}

#[test]
fn instances_are_counted_before_they_are_placed() {
    let instances = "{},".repeat(2829);
    let table = format!("[[objects]]\ntype = 'model'\nfile = 'a.obj'\ninstances = [{instances}]");
    let folder = Folder::with_scene(&format!("{SMALL_SCENE}{table}"));
    let parts: String = (0..2829).map(|number| format!("o part{number}\nf 1 2 3\n")).collect();
    folder.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{parts}"));
    folder.fails("render scene.toml", 1, &["scene.toml:26:1", "too many objects"]);
}

#[test]
fn empty_gltf_objects_count_by_the_memory_that_they_would_take() {
    let folder = Folder::new();
    for empty in ["{},", "[],"] {
        let materials = empty.repeat(1_000_000);
        folder.write("a.gltf", format!(r#"{{"asset":{{"version":"2.0"}},"materials":[{materials}{{}}]}}"#));
        folder.fails("render a.gltf", 1, &["limit for its size"]);
    }
}
