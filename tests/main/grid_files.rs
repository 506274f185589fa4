//! Grids in `.npy` and `.vdb` files, as a scene's media use them.

use std::fs::File;
use std::io::Read;

use crate::support::{Folder, assert_near, center, project_file};

/// Looks along -z through (x, y) at a white background.
fn folder([x, y]: [f32; 2], density: &str) -> Folder {
    let folder = Folder::with_scene(&format!(
        "version = 1\nimage = {{ width = 1, height = 1 }}\nrender.samples = 4096\nbackground.color = 1
        camera = {{ from = [{x}, {y}, 50], at = [{x}, {y}, 0], projection = 'orthographic', height = 0.001 }}
        [[objects]]\ntype = 'sphere'\ncenter = [0, 0, 0]\nradius = 45
        material = {{ type = 'boundary', medium = {{ absorption = 0.02, density = {{ {density} }} }} }}"
    ));
    let open = |name: &str| File::open(project_file(&format!("tests/grids/{name}"))).unwrap();
    let write = |name: &str, file: &mut dyn Read| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        folder.write(name, bytes);
    };
    write("puff.vdb", &mut flate2::read::GzDecoder::new(open("zip.vdb.gz")));
    write("odd.vdb", &mut flate2::read::GzDecoder::new(open("odd.vdb.gz")));
    write("ramp.npy", &mut zip::ZipArchive::new(open("arrays.zip")).unwrap().by_name("good/f2-big-fortran").unwrap());
    folder
}

#[test]
fn an_array_is_indexed_by_z_then_y_then_x() {
    // The cells at x = 3 and y = 1 hold 7 and 19, and each is 2 deep.
    let image = folder([3.5, 1.5], "file = 'ramp.npy', min = [0, 0, 0], max = [4, 3, 4]").render();
    assert_near(center(&image)[0], (-0.02_f32 * 2.0 * (7.0 + 19.0)).exp(), 0.02);
}

#[test]
fn a_volume_lies_where_its_file_puts_it() {
    // The voxels at the indices (28, 12) are a tile of eight that hold 2.5, and each is 2 deep.
    let image = folder([28.0 * 0.5 + 1.5, 12.0 * 0.25 - 2.0], "file = 'puff.vdb'").render();
    assert_near(center(&image)[0], (-0.02_f32 * 2.0 * 8.0 * 2.5).exp(), 0.02);
}

#[test]
fn faults_and_warnings_name_the_file() {
    let scene = folder([0.0; 2], "file = 'odd.vdb', name = 'overshoot'").load();
    assert!(
        matches!(scene.warnings(), [only] if only.contains("odd.vdb has negative values")),
        "{:?}",
        scene.warnings()
    );
    folder([0.0; 2], "file = 'puff.vdb', name = 'heat'").fails(
        "check scene.toml",
        1,
        &["puff.vdb", "`heat`", "`density`"],
    );
    let cut = folder([0.0; 2], "file = 'ramp.npy', min = [0, 0, 0], max = [1, 1, 1]");
    cut.write("ramp.npy", &cut.read("ramp.npy")[..150]);
    cut.fails("check scene.toml", 1, &["ramp.npy", "cut off"]);
}
