//! Holds figures to what PyMOL, MDTraj and gemmi find. `TSUYA_ANSWERS` names the folder that `tests/science_answers.py` wrote.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use glam::{DMat3, DVec3, I64Vec3};
use tsuya_formats::model::{Options, load};
use tsuya_scene::{Scene, Shape};

/// In ångströms. Files have three decimals.
const NEAR: f64 = 2e-3;

#[derive(serde::Deserialize)]
struct Case {
    kind: String,
    file: PathBuf,
    keys: BTreeMap<String, String>,
    trajectory: Option<PathBuf>,
    frame: Option<u32>,
    #[serde(default)]
    points: Vec<[f64; 3]>,
    area: Option<f32>,
    edges: Option<[[f64; 3]; 3]>,
}

fn cases(kind: &str) -> Vec<Case> {
    let folder = PathBuf::from(std::env::var_os("TSUYA_ANSWERS").expect("TSUYA_ANSWERS names a folder"));
    let mut all: Vec<Case> = serde_json::from_slice(&std::fs::read(folder.join("answers.json")).unwrap()).unwrap();
    all.retain(|case| case.kind == kind);
    assert!(!all.is_empty());
    all
}

/// It is empty if nothing is selected.
fn drawn(case: &Case) -> Scene {
    let mut options = Options { trajectory: case.trajectory.clone(), frame: case.frame, ..Options::default() };
    case.keys.iter().for_each(|(key, value)| options.figure.set(key, value).unwrap());
    match load(&case.file, &options) {
        Err(error) if error.to_string().contains("selects no atom") => Scene::default(),
        model => model.unwrap().scene,
    }
}

fn centers(scene: &Scene) -> Vec<DVec3> {
    let mut centers = Vec::new();
    for object in &scene.objects {
        let Shape::Particles(balls) = &object.shape else { panic!("it has more than balls") };
        centers.extend(
            balls.spheres.iter().map(|own| object.transform.transform_point3(own.truncate()).as_dvec3() + scene.anchor),
        );
    }
    centers
}

/// How many of the `wanted` points have none of the `others` near them.
fn missing(wanted: &[DVec3], others: &[DVec3]) -> usize {
    let mut cells = HashMap::<I64Vec3, Vec<DVec3>>::new();
    others.iter().for_each(|&point| cells.entry(point.floor().as_i64vec3()).or_default().push(point));
    let is_found = |point: DVec3| {
        let corner = |bits: u8| point + DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -NEAR } else { NEAR }));
        let near = (0..8).filter_map(|bits| cells.get(&corner(bits).floor().as_i64vec3()));
        near.flatten().any(|other| other.abs_diff_eq(point, NEAR))
    };
    wanted.iter().filter(|&&point| !is_found(point)).count()
}

impl Case {
    fn points(&self) -> Vec<DVec3> {
        self.points.iter().map(|&point| point.into()).collect()
    }

    fn name(&self) -> String {
        format!("{} {:?} {:?}", self.file.display(), self.keys, self.frame)
    }
}

fn assert_same_atoms(kind: &str) {
    let difference = |case: Case| {
        let (ours, theirs) = (centers(&drawn(&case)), case.points());
        let counts = [ours.len(), theirs.len(), missing(&ours, &theirs), missing(&theirs, &ours)];
        (counts != [theirs.len(), ours.len(), 0, 0] || ours.is_empty()).then(|| format!("{}: {counts:?}", case.name()))
    };
    let differences = Vec::from_iter(cases(kind).into_iter().filter_map(difference));
    assert!(differences.is_empty(), "ours, theirs, only ours and only theirs:\n{}", differences.join("\n"));
}

#[test]
#[ignore = "needs the answers"]
fn selections_pick_pymols_atoms() {
    assert!(cases("selection").len() >= 30);
    assert_same_atoms("selection");
}

#[test]
#[ignore = "needs the answers"]
fn frames_have_mdtrajs_coordinates() {
    assert_same_atoms("frame");
}

#[test]
#[ignore = "needs the answers"]
fn assemblies_have_gemmis_atoms() {
    assert_same_atoms("assembly");
}

/// An atom on a face is drawn on the opposite one too, and counted once.
#[test]
#[ignore = "needs the answers"]
fn filled_cells_have_gemmis_atoms() {
    for case in cases("cell") {
        let (scene, edges) = (drawn(&case), DMat3::from_cols_array_2d(&case.edges.unwrap()));
        let wrapped = |point: DVec3| edges * (edges.inverse() * point + 0.012_345).fract_gl();
        let [ours, theirs] = [centers(&scene), case.points()].map(|own| Vec::from_iter(own.into_iter().map(wrapped)));
        let counts = [scene.annotations.atoms as usize, missing(&ours, &theirs), missing(&theirs, &ours)];
        assert_eq!(counts, [theirs.len(), 0, 0], "{}", case.name());
    }
}

#[test]
#[ignore = "needs the answers"]
fn secondary_structure_is_mdtrajs() {
    for kinds in cases("structure").chunks(3) {
        let wrong: usize = kinds.iter().map(|case| missing(&case.points(), &centers(&drawn(case)))).sum();
        let all: usize = kinds.iter().map(|case| case.points.len()).sum();
        println!("{}: {wrong} of {all} residues differ", kinds[0].file.display());
        assert!(all > 10 && 20 * wrong <= all);
    }
}

#[test]
#[ignore = "needs the answers"]
fn a_surface_has_pymols_area() {
    let ratio = |case: Case| {
        let Shape::Mesh(mesh) = &drawn(&case).objects[0].shape else { panic!("it is no mesh") };
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]));
        corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>() / case.area.unwrap()
    };
    let ratios = Vec::from_iter(cases("surface").into_iter().map(ratio));
    println!("{ratios:?}");
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.03));
}
