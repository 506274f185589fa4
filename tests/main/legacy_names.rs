//! Names that are not UTF-8 match as bytes.

use crate::support::*;

/// `@` and `&` are names of one length in Windows-1251. `$` is a letter of Shift JIS whose second byte is a backslash.
fn encoded(text: &str) -> Vec<u8> {
    let bytes = |letter| match letter {
        b'@' => b"\xc4\xf3\xe1".to_vec(),
        b'&' => b"\xcb\xe8\xf1".to_vec(),
        b'$' => b"\x95\\".to_vec(),
        _ => vec![letter],
    };
    text.bytes().flat_map(bytes).collect()
}

const VERTICES: &str = "v -1 0 0\nv 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 -1 0\nvt 0 0\n";

#[test]
fn materials_and_objects_keep_apart() {
    let folder = Folder::new();
    folder.write("a.mtl", encoded("newmtl @\nKd 1 0 0\nnewmtl &\nKd 0 1 0\nnewmtl $\nKd 0 0 1\n"));
    let faces = "o @\nusemtl @\nf 1 2 3\no &\nusemtl &\nf 2 4 3\no é\nusemtl $\nf 2 5 4\n";
    folder.write("a.obj", encoded(&format!("mtllib a.mtl\n{VERTICES}{faces}")));
    let shown = Shown::new(&folder, "a.obj", "");
    let colors = [[-0.25, 0.25], [0.25, 0.25], [0.25, -0.25]].map(|[x, y]| shown.albedo(x, y));
    assert_eq!((colors, shown.1.len()), ([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], 0));
    assert!(folder.load().names().map(|(_, name)| name).eq([r"\xc4\xf3\xe1", r"\xcb\xe8\xf1", "é"]));
    folder.write("a.mtl", encoded("newmtl @\nnewmtl $\n"));
    Shown::new(&folder, "a.obj", "").warns(r"`\xcb\xe8\xf1`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_found_by_the_bytes_of_its_name() {
    use std::os::unix::ffi::OsStringExt;
    let folder = Folder::new();
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path("").join(std::ffi::OsString::from_vec(encoded(name))), bytes).unwrap()
    };
    write("@.png", &png_file(&[[255, 0, 0]]));
    write("&.PNG", &png_file(&[[0, 255, 0]]));
    write("@.mtl", &encoded("newmtl a\nmap_Kd C:\\maps\\@.png\nnewmtl b\nmap_Kd &.png\n"));
    write("a.obj", &encoded(&format!("mtllib @.mtl\n{VERTICES}usemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 2/1 4/1 3/1\n")));
    let shown = Shown::new(&folder, "a.obj", "");
    assert_eq!([shown.albedo(-0.25, 0.25), shown.albedo(0.25, 0.25)], [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);

    let texture = std::ffi::OsString::from_vec(encoded("@.png"));
    assert!(!folder.command("render a.obj --size 8 -o").arg(&texture).output().unwrap().status.success());
    assert_eq!(std::fs::read(folder.path("").join(texture)).unwrap(), png_file(&[[255, 0, 0]]));

    let mut gltf = crate::gltf::Gltf::new();
    write("@.bin", &gltf.bytes);
    for uri in ["@.bin", "%C4%F3%E1.bin"] {
        gltf.json["buffers"] = serde_json::json!([{ "uri": uri }]);
        write("a.gltf", &encoded(&gltf.json.to_string()));
        assert_eq!(Shown::new(&folder, "a.gltf", "").area(), 1.0);
    }
}
