//! Scientific figures. `crates/formats/tests/science.rs` holds them to other programs' answers.

mod crystals;
mod fields;
mod proteins;
mod trajectories;
mod values;

use crate::support::*;

/// What `check` tells, where a flag's value may have spaces.
#[track_caller]
fn checked(folder: &Folder, arguments: &str, value: &str) -> serde_json::Value {
    let output = folder
        .command(&format!("check --json {arguments}"))
        .args((!value.is_empty()).then_some(value))
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

#[track_caller]
fn atoms(folder: &Folder, arguments: &str) -> u64 {
    checked(folder, arguments, "")["atoms"].as_u64().unwrap()
}

/// The least corner, and then the greatest.
#[track_caller]
fn bounds(folder: &Folder, arguments: &str) -> [f32; 6] {
    let own = &checked(folder, arguments, "")["bounds"];
    std::array::from_fn(|at| own[at / 3][at % 3].as_f64().unwrap() as f32)
}

#[track_caller]
fn assert_bounds(folder: &Folder, arguments: &str, wanted: [f32; 6], tolerance: f32) {
    let own = bounds(folder, arguments);
    assert!(own.iter().zip(wanted).all(|(own, wanted)| (own - wanted).abs() <= tolerance), "{own:?} is not {wanted:?}");
}

#[track_caller]
fn picture(folder: &Folder, arguments: &str) -> image::RgbaImage {
    folder.run(&format!("render {arguments} --method phong -o picture.png"), 0);
    image::load_from_memory(&folder.read("picture.png")).unwrap().into_rgba8()
}

fn count(picture: &image::RgbaImage, color: u32) -> usize {
    picture.pixels().filter(|own| own.0[..3] == color.to_be_bytes()[1..]).count()
}
