//! Against files that NumPy and OpenVDB wrote. `tests/grids/README.md` says how.

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::time::Instant;

use glam::{UVec3, Vec3};
use tsuya_scene::CellType;

use super::*;

fn stored(name: &str) -> File {
    File::open(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/grids").join(name)).unwrap()
}

fn all_of(mut file: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).unwrap();
    bytes
}

fn array(name: &str) -> Vec<u8> {
    all_of(zip::ZipArchive::new(stored("arrays.zip")).unwrap().by_name(name).unwrap())
}

fn volume(name: &str) -> Vec<u8> {
    all_of(flate2::read::GzDecoder::new(stored(&format!("{name}.gz"))))
}

fn with_header(text: &str, values: &[u8]) -> Vec<u8> {
    [npy::MAGIC, &[1, 0], &(text.len() as u16).to_le_bytes(), text.as_bytes(), values].concat()
}

fn limited(bytes: &[u8], name: Option<&str>, limits: Limits) -> Result<GridFile, Clause> {
    read(Cursor::new(bytes), bytes.len() as u64, name, &limits)
}

fn parse(bytes: &[u8], name: Option<&str>) -> Result<GridFile, Clause> {
    limited(bytes, name, Limits::default())
}

fn values(grid: &Grid) -> Vec<f32> {
    let [_, height, depth] = grid.size();
    (0..depth).flat_map(|z| (0..height).flat_map(move |y| grid.row(y, z))).collect()
}

#[track_caller]
fn assert_refused(result: Result<GridFile, Clause>, reason: Reason, phrase: &str) {
    let Clause(found, message) = result.err().expect(phrase);
    assert!(found == reason && message.contains(phrase), "{found:?}: {message}");
}

#[track_caller]
fn assert_warns(file: &GridFile, phrase: &str) {
    assert!(matches!(&file.warnings[..], [only] if only.contains(phrase)), "{:?}", file.warnings);
}

#[test]
fn arrays_of_every_type_and_order_give_the_same_grid() {
    let archive = zip::ZipArchive::new(stored("arrays.zip")).unwrap();
    let names: Vec<_> = archive.file_names().flatten().filter(|name| name.starts_with("good/")).collect();
    assert_eq!(names.len(), 26);
    for name in names {
        let GridFile { grid, placement, warnings } = parse(&array(&name), None).unwrap();
        let cell_type = match &name[5..7] {
            "u1" => CellType::Byte,
            "u2" => CellType::Short,
            "f2" => CellType::Half,
            _ => CellType::Float,
        };
        assert_eq!(
            (grid.size(), grid.cell_type(), placement, warnings),
            ([4, 3, 2], cell_type, None, vec![]),
            "{name}"
        );
        assert_eq!(values(&grid), (0..24).map(|value| value as f32).collect::<Vec<_>>(), "{name}");
    }
    assert_eq!(values(&parse(&array("bool"), None).unwrap().grid), [0.0, 1.0].repeat(12));
}

#[test]
fn a_wide_fortran_array_is_transposed_in_batches() {
    let [width, height, depth] = [101, 5, 70];
    let place = |index: u32| index % depth * height * width + index / depth % height * width + index / depth / height;
    let bytes: Vec<u8> = (0..width * height * depth).flat_map(|index| (place(index) as u16).to_le_bytes()).collect();
    let file = with_header("{\"shape\":(70L,5L,101L),\"fortran_order\":True,\"descr\":\"<u2\"}", &bytes);
    let grid = parse(&file, None).unwrap().grid;
    assert_eq!(grid.size(), [width, height, depth]);
    assert!(values(&grid).iter().enumerate().all(|(index, &value)| value == index as f32));
}

#[test]
fn arrays_that_are_no_grids_are_refused_with_the_cause() {
    for (name, reason, phrase) in [
        ("flat", Reason::Damaged, "the shape (3, 4)"),
        ("colors", Reason::Damaged, "the shape (2, 2, 2, 3)"),
        ("scalar", Reason::Damaged, "the shape ()"),
        ("nothing", Reason::Damaged, "4x3x0 cells"),
        ("complex", Reason::Unsupported, "`<c8`"),
        ("objects", Reason::Unsupported, "pickled"),
        ("fields", Reason::Unsupported, "named fields"),
        ("negative", Reason::Damaged, "-2 at [1, 2, 3]"),
        ("nan", Reason::Damaged, "NaN at [0, 1, 2]"),
    ] {
        assert_refused(parse(&array(name), None), reason, phrase);
    }
    let claiming = |shape| with_header(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"), &[]);
    assert_refused(parse(&claiming("(1024, 1024, 1024)"), None), Reason::Damaged, "cut off");
    assert_refused(parse(&claiming("(4294967296, 4294967296, 1)"), None), Reason::TooLarge, "4096");
    assert_refused(parse(&claiming("(-1, 2, 2)"), None), Reason::Damaged, "header");
}

#[test]
fn other_formats_are_named() {
    assert_refused(parse(&all_of(stored("arrays.zip")), None), Reason::Unsupported, ".npz");
    assert_refused(parse(&all_of(stored("zip.vdb.gz")), None), Reason::Unsupported, "gzip");
    assert_refused(parse(b"\x80\x04\x95", None), Reason::Unsupported, "pickle");
    assert_refused(parse(b"NanoVDB2", None), Reason::Unsupported, "NanoVDB");
    assert_refused(parse(b"1 2 3", None), Reason::Unsupported, "neither");
    assert_refused(parse(&[vdb::MAGIC, &221_u32.to_le_bytes()].concat(), None), Reason::Unsupported, "version 221");
}

#[test]
fn what_an_array_ignores_is_warned_about() {
    assert_warns(&parse(&array("bool"), Some("heat")).unwrap(), "`heat` is ignored");
    assert_warns(&parse(&array("bool").repeat(2), None).unwrap(), "after its first array");
}

#[test]
fn limits_are_heeded() {
    for bytes in [array("good/f4"), volume("blosc.vdb")] {
        let (little, late) = (Limits { max_memory: Some(95), deadline: None }, Some(Instant::now()));
        assert_refused(limited(&bytes, None, little), Reason::TooLarge, "memory");
        assert_refused(limited(&bytes, None, Limits { deadline: late, max_memory: None }), Reason::Timeout, "deadline");
    }
}

/// Trilinear, at a point of the world that is at least half a cell inside the grid.
fn value_at(file: &GridFile, point: Vec3) -> f32 {
    let size = UVec3::from(file.grid.size());
    let place = file.placement.unwrap().inverse().transform_point3(point) * size.as_vec3() - 0.5;
    let corner = |index: u32| {
        let cell = place.as_uvec3().min(size - 2) + UVec3::new(index & 1, index >> 1 & 1, index >> 2);
        file.grid.row(cell.y, cell.z)[cell.x as usize] * (1.0 - (place - cell.as_vec3()).abs()).element_product()
    };
    (0..8).map(corner).sum()
}

#[test]
fn volumes_have_the_values_and_places_that_openvdb_reads() {
    let lines = String::from_utf8(all_of(stored("vdb.txt"))).unwrap();
    assert_eq!(lines.lines().count(), 22);
    for line in lines.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let (case, numbers) = (&words[..2], words[2..].iter().map(|word| word.parse().unwrap()).collect::<Vec<f32>>());
        let file = parse(&volume(case[0]), Some(case[1])).unwrap_or_else(|cause| panic!("{case:?}: {cause}"));
        assert_eq!(file.grid.size().map(|side| side as f32), numbers[..3], "{case:?}");
        let is_half = matches!(case, ["masks.vdb" | "plain.vdb", _] | [_, "astride" | "half"]);
        assert_eq!(file.grid.cell_type(), if is_half { CellType::Half } else { CellType::Float }, "{case:?}");
        let sum = values(&file.grid).into_iter().map(f64::from).sum::<f64>() as f32;
        assert!((sum / numbers[3] - 1.0).abs() < 1e-6, "{case:?}: {sum}");
        for &[x, y, z, expected] in numbers[4..].as_chunks().0 {
            let found = value_at(&file, Vec3::new(x, y, z));
            assert!((found - expected).abs() < 2e-3, "{case:?} at {x}, {y}, {z}: {found} for {expected}");
        }
        match case[1] {
            "warm" => assert_warns(&file, "background value 0.5"),
            "ball" => assert_warns(&file, "level set"),
            _ => assert_eq!(file.warnings, [""; 0], "{case:?}"),
        }
    }
}

#[test]
fn a_grid_is_chosen_by_its_name() {
    for several in ["several.vdb", "stream.vdb"].map(volume) {
        let [default, density] = [None, Some("density")].map(|name| parse(&several, name).unwrap());
        assert_eq!((default.placement, default.warnings), (density.placement, vec![]));
        assert_refused(
            parse(&several, Some("heat")),
            Reason::Invalid,
            "`heat`, but has `velocity`, `double`, `density`",
        );
    }
    let odd = volume("odd.vdb");
    assert!(parse(&odd, None).unwrap().warnings[0].contains("so `overshoot` is used"));
    assert_eq!(
        ["twin", "twin[0]", "twin[1]"].map(|name| parse(&odd, Some(name)).unwrap().grid.greatest()),
        [1.0, 1.0, 2.0]
    );
}

#[test]
fn odd_volumes_are_mended_or_refused() {
    let odd = volume("odd.vdb");
    let [overshoot, empty] = ["overshoot", "empty"].map(|name| parse(&odd, Some(name)).unwrap());
    assert_eq!(overshoot.grid.row(1, 1), [0.0, 1.0, 0.0, 2.0, 0.0]);
    assert_warns(&overshoot, "down to -0.01");
    assert_eq!(values(&empty.grid), [0.0]);
    assert_warns(&empty, "no active voxels");
    for (name, reason, phrase) in [
        ("velocity", Reason::Unsupported, "holds vectors"),
        ("flags", Reason::Unsupported, "`Tree_bool_5_4_3`"),
        ("frustum", Reason::Unsupported, "frustum transform"),
        ("signed", Reason::Damaged, "from -1 to 1"),
        ("nan", Reason::Damaged, "NaN at the voxel [1, 0, 0]"),
        ("vast", Reason::TooLarge, "4098x4098x4098"),
    ] {
        assert_refused(parse(&odd, Some(name)), reason, phrase);
    }
}

#[test]
fn cut_files_are_refused_and_corrupted_ones_never_panic() {
    let (mut random, limits) = (fastrand::Rng::with_seed(1), Limits { max_memory: Some(1 << 20), deadline: None });
    let volumes = ["blosc.vdb", "zip.vdb", "masks.vdb", "plain.vdb", "unmasked.vdb", "stream.vdb"].map(volume);
    for (index, whole) in [array("good/f4"), array("good/i8-big-fortran")].iter().chain(&volumes).enumerate() {
        let name = (index == 7).then_some("tiled");
        // Most of a .vdb is empty masks, in which one change is like another.
        let places: Vec<usize> =
            (0..whole.len()).filter(|&at| whole[at..].iter().take(4).any(|&byte| byte != 0)).collect();
        for _ in 0..250 {
            let cut = limited(&whole[..random.usize(..whole.len())], name, limits).err().unwrap();
            assert!(cut.1.contains("cut off") || cut.1.contains("empty") || name.is_some(), "{index}: {cut}");
            let mut changed = whole.clone();
            for _ in 0..random.u8(1..4) {
                changed[places[random.usize(..places.len())]] = [0, 1, 128, 255, random.u8(..)][random.usize(..5)];
            }
            if let Ok(file) = limited(&changed, name, limits) {
                assert!(file.grid.greatest().is_finite() && file.placement.is_none_or(|own| own.is_finite()));
            }
        }
    }
}
