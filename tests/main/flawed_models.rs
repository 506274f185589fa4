//! A bad number costs only what it belongs to, and a file that is cut off never passes in silence.

use serde_json::json;

use crate::gltf::Gltf;
use crate::model_files::{binary_stl, package};
use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const FACET: &str = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\nendloop\nendfacet\n";
const NANS: [&str; 7] = ["nan", "-nan(ind)", "NaN", "1.#QNAN", "-1.#IND00", "-inf", "3.4e38"];

#[track_caller]
fn assert_costs(shown: &Shown, clean: &Shown, phrase: &str) {
    assert_eq!((shown.1.len(), &clean.1[..]), (1, &[][..]), "{:?}", shown.1);
    shown.warns(phrase);
    assert!(clean.area() > 0.0 && bits(&shown.0) == bits(&clean.0), "{phrase}");
}

#[test]
fn in_obj_a_bad_point_colour_normal_or_uv_costs_only_itself() {
    let clean = Shown::of("a.obj", format!("{SQUARE}f 1 2 3 4\n"));
    let red = SQUARE.replace('\n', " 1 0 0\n") + "f 1 2 3 4\n";
    for nan in NANS {
        for (text, phrase) in [
            (format!("{SQUARE}v 1 {nan} 0\nf 1 2 3 4\nf 1 2 5 3\nl 1 5\np 5\n"), "1 point is left out"),
            (format!("{SQUARE}vn {nan} 0 1\nf 1//1 2//1 3//1 4//1\n"), "1 normal is left out"),
            (format!("{SQUARE}vt 0 {nan}\nvt {nan} 0\nf 1/1 2/2 3/1 4/1\n"), "2 texture coordinates"),
        ] {
            assert_costs(&Shown::of("a.obj", text), &clean, phrase);
        }
        let flawed = red.replace("v 1 1 0 1", &format!("v 1 1 0 {nan}"));
        assert_costs(&Shown::of("a.obj", flawed), &Shown::of("a.obj", &red), "1 colour is replaced");
    }
}

#[test]
fn a_bad_number_in_a_material_leaves_the_rest_of_it() {
    let painted = |more: &str| {
        let folder = Folder::new();
        folder.write("a.obj", format!("mtllib a.mtl\n{SQUARE}vt 0 0\nusemtl m\nf 1/1 2/1 3/1 4/1\n"));
        folder.write("a.mtl", format!("newmtl m\nKd 1 0 0\n{more}\n"));
        folder.write("red.png", png_file(&[[255, 0, 0]]));
        Shown::new(&folder, "a.obj", "")
    };
    for line in ["Ns -nan(ind)", "d 1.#QNAN", "Ks 0,5 0,5 0,5", "Ke 1 inf 1", "Kd 0 1"] {
        assert_costs(&painted(line), &painted(""), line);
    }
    assert_costs(&painted("map_Kd -s nan 1 -bm x red.png"), &painted("map_Kd red.png"), "-s nan");
}

#[test]
fn a_bad_facet_costs_only_itself() {
    let solid = |facets: &str| Shown::of("a.stl", format!("solid a\n{facets}{FACET}endsolid a\n"));
    let flawed =
        NANS.map(|nan| FACET.replace("2 0 0", &format!("-2 {nan} 0"))).concat() + &FACET.replace("vertex 0 2 0", "");
    assert_costs(&solid(&flawed), &solid(""), "8 facets are left out");
    let mut binary = binary_stl(2);
    binary.extend_from_within(84..);
    binary[100..104].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_costs(&Shown::of("a.stl", binary), &solid(""), "1 facet is left out");
}

#[test]
fn in_ply_a_bad_number_costs_only_its_own_point_or_colour() {
    let file = |rows: &str, faces: &str| {
        let names = ["x", "y", "z", "red", "green", "blue"].map(|name| format!("property float {name}\n")).concat();
        let [rows_count, count] = [rows, faces].map(|text| text.lines().count());
        let face = format!("element face {count}\nproperty list uchar int vertex_indices");
        Shown::of(
            "a.ply",
            format!("ply\nformat ascii 1.0\nelement vertex {rows_count}\n{names}{face}\nend_header\n{rows}{faces}"),
        )
    };
    let rows = "0.05 0.05 0 1 0 0\n1.05 0.05 0 1 0 0\n0.05 1.05 0 1 0 0\n";
    for nan in NANS {
        let (more, flawed) = (format!("{rows}{nan} 0 0 0 1 0\n"), rows.replacen("1 0 0", &format!("0 {nan} 0"), 1));
        assert_costs(&file(&more, ""), &file(rows, ""), "1 point is left out");
        assert_costs(&file(&more, "3 3 1 0\n3 0 1 2\n4 0 1 2 3\n"), &file(rows, "3 0 1 2\n"), "1 point is left out");
        assert_costs(&file(&flawed, "3 0 1 2\n"), &file(rows, "3 0 1 2\n"), "1 colour is replaced");
    }
}

#[test]
fn in_gltf_and_3mf_a_bad_point_costs_only_its_triangles() {
    let fan = |last: &[[f32; 3]]| {
        let mut gltf = Gltf::new();
        let corners = [&[[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]], last].concat();
        gltf.primitive()["attributes"] = json!({ "POSITION": gltf.floats("VEC3", &corners) });
        gltf.show("")
    };
    assert_costs(&fan(&[[0.0, f32::NAN, 0.0]]), &fan(&[]), "1 point is left out");
    let part = |y: &str, more: &str| {
        let vertices = format!(
            "<vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='1' y='1' z='0'/><vertex x='0' y='{y}' z='0'/>"
        );
        let mesh =
            format!("<vertices>{vertices}</vertices><triangles><triangle v1='0' v2='1' v3='2'/>{more}</triangles>");
        Shown::of("a.3mf", package(&format!("<object id='1'><mesh>{mesh}</mesh></object>"), "<item objectid='1'/>", ""))
    };
    assert_costs(&part("-nan(ind)", "<triangle v1='0' v2='2' v3='3'/>"), &part("1", ""), "1 point is left out");
}

/// A strip of squares, as a program writes it.
fn long_obj() -> String {
    let vertices = (0..40).map(|at| format!("v {}.25 {}.25 0.25\n", at / 2, at % 2));
    let faces = (0..19).map(|at| format!("f {}\n", [1, 3, 4, 2].map(|step| format!("{}//1", 2 * at + step)).join(" ")));
    vertices.chain(["vn 0 0 1\n".to_owned()]).chain(faces).collect()
}

#[test]
fn a_file_that_is_cut_off_is_refused_or_warned_of() {
    let (stl, obj) = (format!("solid a\n{FACET}{FACET}endsolid"), long_obj());
    let mut uncounted = binary_stl(0);
    uncounted.extend_from_within(84..);
    let is_noticed = |name: &str, bytes: &[u8]| {
        let folder = Folder::new();
        folder.write(name, bytes);
        tsuya::Scene::load(folder.path(name))
            .map_or(true, |scene| scene.warnings().iter().any(|own| own.contains("cut off")))
    };
    // What is cut at the end of a line or a corner may be a whole, smaller model.
    let obj_cuts = (obj.find("v 9").unwrap()..obj.rfind("f ").unwrap()).filter(|&end| !obj[..end].ends_with('\n'));
    for (name, bytes, cuts) in [
        ("a.stl", stl.as_bytes(), (0..stl.len()).collect::<Vec<_>>()),
        ("a.stl", &uncounted, (135..uncounted.len()).collect()),
        ("a.obj", obj.as_bytes(), obj_cuts.step_by(7).chain([obj.len() - 3, obj.find("f 5").unwrap()]).collect()),
    ] {
        assert!(!is_noticed(name, bytes));
        cuts.into_iter().for_each(|end| assert!(is_noticed(name, &bytes[..end]), "{name} up to {end}"));
    }
    assert!(!is_noticed("a.obj", obj.trim_end().as_bytes()));
}

fn is_said_to_be_cut(name: &str, text: &str) -> bool {
    Shown::of(name, text).1.iter().any(|warning| warning.contains("cut off"))
}

#[test]
fn a_closed_obj_that_lacks_only_its_last_faces_is_warned_of() {
    // Two cones on one ring.
    let ring = (0..60).map(|step| (step as f32 * 6.0).to_radians().sin_cos()).map(|(y, x)| format!("v {x} {y} 0\n"));
    let faces =
        [1, 2].into_iter().flat_map(|tip| (0..60).map(move |at| format!("f {tip} {} {}\n", at + 3, (at + 1) % 60 + 3)));
    let text: String = ["v 0 0 1\nv 0 0 -1\n".to_owned()].into_iter().chain(ring).chain(faces).collect();
    assert!(!is_said_to_be_cut("a.obj", text.trim_end()));
    assert!(is_said_to_be_cut("a.obj", &text[..text.find("\nf 2 55").unwrap()]));
}

#[test]
fn a_molecule_that_stops_between_atoms_or_in_a_later_record_is_warned_of() {
    let atom =
        |x: u8| format!("ATOM      {x}  CA  GLY A   {x}       {x}.000   0.000   0.000  1.00 10.00           C\n");
    let atoms = atom(1) + &atom(2);
    let record = "a\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C\nM  END\n$$$$\n";
    let names =
        ["group_PDB", "type_symbol", "Cartn_x", "Cartn_y", "Cartn_z"].map(|name| format!("_atom_site.{name}\n"));
    let cif = format!("data_a\n_audit_conform.dict_name mmcif_pdbx.dic\n#\nloop_\n{}ATOM C 0 0 0\n#\n", names.concat());
    for (name, whole, lost) in [
        ("a.pdb", atoms.clone(), 15),
        ("a.pdb", atoms.clone(), 77),
        ("a.pdb", format!("SEQRES   1 A    2  GLY GLY\n{atoms}END\n"), 4),
        ("a.pdb", format!("MODEL        1\n{atoms}ENDMDL\n"), 7),
        ("a.sdf", record.repeat(2), 20),
        ("a.cif", cif, 2),
    ] {
        assert!(!is_said_to_be_cut(name, &whole) && !is_said_to_be_cut(name, whole.trim_end()), "{whole}");
        assert!(is_said_to_be_cut(name, &whole[..whole.len() - lost]), "{whole}");
    }
}
