//! What Windows does in its own way. `.ci/cross` runs these under Wine.

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

#[test]
fn the_command_expands_a_pattern_once() {
    let folder = Folder::new();
    let names = ["a1", "a[1]", "with space"];
    names.iter().for_each(|name| folder.write(&format!("{name}.obj"), TRIANGLE));
    let output = folder.run("render *.obj --size 16 --quality draft --json", 0);
    assert_eq!(String::from_utf8_lossy(&output.stdout).lines().count(), names.len());
    assert!(names.iter().all(|name| folder.path(&format!("{name}.png")).exists()));
}

#[test]
fn a_texture_with_a_drive_is_read_only_within_the_root() {
    let folder = Folder::new();
    folder.write("maps/tiles.png", std::fs::read(project_file("scenes/tiles.png")).unwrap());
    folder.write("model/a.obj", format!("mtllib a.mtl\nusemtl a\n{TRIANGLE}"));
    let path = folder.path("maps/tiles.png").display().to_string();
    let warnings = |look| tsuya::Scene::load_with(folder.path("model/a.obj"), &look).unwrap().warnings().concat();
    for name in [path.replace('/', "\\"), path.replace('\\', "/"), format!("file:///{path}")] {
        folder.write("model/a.mtl", format!("newmtl a\nmap_Kd {name}\n"));
        assert_eq!(warnings(tsuya::Look::default().with_root(folder.path(""))), "", "{name}");
        assert!(warnings(tsuya::Look::default()).contains("outside"), "{name}");
    }
}
