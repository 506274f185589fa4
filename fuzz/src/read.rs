//! Gives each input to the reader of the format that `FORMAT` names. What it accepts must be valid, and must compile.

#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;
use tsuya_formats::Request;
use tsuya_formats::model::Moment;

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT names an extension"));
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool has started");
    tempfile::tempdir().expect("there is room for a folder")
});

const RELATIONSHIPS: &str = r#"<Relationships><Relationship Target="/3D/3dmodel.model"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;

/// A changed zip file would fail its checksum before its XML is read.
fn package(bytes: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let (mut zip, mut parts) = (zip::ZipWriter::new(Cursor::new(Vec::new())), bytes.splitn(2, |&byte| byte == 0));
    for (name, bytes) in [
        ("_rels/.rels", RELATIONSHIPS.as_bytes()),
        ("3D/3dmodel.model", parts.next().unwrap_or_default()),
        ("Metadata/model_settings.config", parts.next().unwrap_or_default()),
        ("Metadata/Slic3r_PE.config", b"; filament_colour = #FF0000;#00FF00"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// It has as many atoms as the trajectories among the seeds.
fn topology() -> String {
    let name = |atom: usize| ["N ", "CA", "C "][atom % 3];
    let line = |atom| format!("ATOM  {atom:5}  {}  GLY A{:4}    {:8.3}   0.000   0.000\n", name(atom), atom / 3, 1.3 * atom as f32);
    (0..30).map(line).collect()
}

fn read_scene(path: &Path) {
    read_with(path, Request::default());
}

fn read_with(path: &Path, mut request: Request) {
    request.model.limits.max_memory = Some(1 << 30);
    request.model.root = Some(FOLDER.path().to_owned());
    let Ok(loaded) = tsuya_formats::load(path, &request) else { return };
    loaded
        .scene
        .validate()
        .and(loaded.camera.validate())
        .and(loaded.settings.validate())
        .expect("what is read is valid");
    let mut scene = loaded.scene;
    if loaded
        .animated
        .is_some_and(|mut animated| [Moment::Time(0.5), Moment::Frame(2)].into_iter().any(|moment| animated.pose(moment, &mut scene).is_err()) || scene.validate().is_err())
    {
        return;
    }
    // The studio takes far longer to compile than any input does.
    scene.background = Default::default();
    tsuya_compile::Tables::new(&scene);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let write = |name: &str, bytes: &[u8]| {
        let path = FOLDER.path().join(name);
        std::fs::write(&path, bytes).map(|()| path).expect("there is room for a file")
    };
    match FORMAT.as_str() {
        "ckpt" => _ = tsuya_film::checkpoint::load(&write("a.ckpt", bytes)).map(|(_, film)| film.counts().count()),
        "json" => {
            _ = tsuya_formats::cameras::read(&write("a.json", bytes), glam::Mat3::IDENTITY, glam::DVec3::ZERO, [64, 48])
        }
        "npy" | "vdb" => {
            let limits = tsuya_formats::Limits { max_memory: Some(1 << 24), deadline: None };
            // A name leads past other grids, and in the seeds to one that shares its tree.
            for name in [None, Some("instance")] {
                _ = tsuya_formats::grid::load(&write("grid", bytes), name, &limits);
            }
            read_scene(&write("a.npy", bytes));
        }
        "xtc" | "dcd" | "draw" => {
            let mut request = Request::default();
            if *FORMAT != "draw" {
                request.model.trajectory = Some(write(&format!("a.{}", *FORMAT), bytes));
            } else if request.model.figure.set("draw", &String::from_utf8_lossy(bytes)).is_err() {
                return;
            }
            read_with(&write("a.pdb", topology().as_bytes()), request);
        }
        "pfm" | "ktx2" => _ = tsuya_formats::load_picture(&write("a.pfm", bytes)),
        "3mf" | "project" => read_scene(&write("a.3mf", &package(bytes).expect("a vector takes any bytes"))),
        "obj" => {
            let mut parts = bytes.splitn(2, |&byte| byte == 0);
            let path = write("a.obj", &[b"mtllib a.mtl\n", parts.next().unwrap_or_default()].concat());
            write("a.mtl", parts.next().unwrap_or_default());
            read_scene(&path);
        }
        other => read_scene(&write(&format!("a.{other}"), bytes)),
    }
});
