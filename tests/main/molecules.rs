//! PDB, mmCIF, XYZ and SDF.

use crate::support::*;

/// With no element column.
fn atom(record: &str, serial: &str, name: &str, residue: &str, [x, y]: [f32; 2]) -> String {
    format!("{record:6}{serial:>5} {name} {residue:>3} A   1    {x:8.3}{y:8.3}   0.000  1.00  0.00\n")
}

fn drawn(file: &str, text: &str, keys: &str) -> Shown {
    let folder = Folder::new();
    folder.write(file, text);
    Shown::new(&folder, file, keys)
}

const FILLING: &str = "style = 'space-filling'\ncolor_by = 'element'";

#[test]
fn an_atom_is_a_sphere_of_its_van_der_waals_radius() {
    let radius =
        |symbol: &str| (drawn("a.xyz", &format!("1\n\n{symbol} 0 0 0"), FILLING).area() / std::f32::consts::PI).sqrt();
    assert_near(radius("C"), 1.7, 0.02);
    assert_near(radius("8"), 1.52, 0.02);
}

#[test]
fn the_columns_of_a_name_tell_carbon_from_calcium() {
    let color = |file, text: &str| drawn(file, text, FILLING).albedo(0.0, 0.0);
    let (carbon, calcium) = (color("a.xyz", "1\n\nC 0 0 0"), color("a.xyz", "1\n\nCa 0 0 0"));
    assert_ne!(carbon, calcium);
    assert_eq!(color("a.pdb", &atom("ATOM", "1", " CA ", "ALA", [0.0; 2])), carbon);
    assert_eq!(color("a.pdb", &atom("HETATM", "1", "CA  ", "CA", [0.0; 2])), calcium);
    assert_eq!(color("a.pdb", &atom("ATOM", "1", " CAL", "CAL", [0.0; 2])), calcium);
    assert_eq!(color("a.xyz", "1\n\nCa 0 0 0\n1341.3 2204.1\nInChI=1S/Ca"), calcium);
}

#[test]
fn bonds_come_from_serials_that_run_together_or_are_hybrid_36() {
    // All are too far apart to be bonded by distance.
    let ends = [("9991", [3.0, 0.0]), ("10002", [0.0, 3.0]), ("10003", [-3.0, 0.0]), ("10020", [0.0, -3.0])];
    let others = [("9990", [0.0, 0.0]), ("A0000", [3.0, 3.0]), ("7", [-3.0, -3.0])];
    let atoms: String =
        ends.iter().chain(&others).map(|&(serial, at)| atom("HETATM", serial, " C  ", "LIG", at)).collect();
    let text = format!("{atoms}CONECT 9990 9991100021000310020\nCONECTA0000 9990\nEND\n");
    let shown = drawn("a.pdb", &text, "style = 'sticks'\nscale = 0.5\ntranslate = [0.05, -0.05, 0]");
    assert!(ends.iter().all(|(_, [x, y])| shown.covers(x / 4.0, y / 4.0)));
    assert!(shown.covers(0.85, 0.75) && !shown.covers(-0.75, -0.85));
}

#[test]
fn all_formats_draw_one_molecule_alike() {
    let pdb = atom("HETATM", "1", " C  ", "LIG", [-0.6, 0.0]) + &atom("HETATM", "2", " O  ", "LIG", [0.8, 0.0]);
    let fields = ["type_symbol", "label_atom_id", "label_comp_id", "label_asym_id", "Cartn_x", "Cartn_y", "Cartn_z"];
    let fields = fields.map(|field| format!("_atom_site.{field}\n")).concat();
    let cif = format!("data_a\nloop_\n{fields}C \"C1'\" LIG A -0.6 0 0\nO 'O 1' LIG A\n0.8 0 0\n#\n");
    let sdf = "\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n   -0.6000    0.0000    0.0000 C   0  0
    0.8000    0.0000    0.0000 O   0  0\n  1  2  1  0\nM  END\n$$$$\n";
    let expected = drawn("a.xyz", "2\nCO\nC -0.6 0 0\nO 0.8 0 0\n", "");
    assert!(expected.covers(0.1, 0.0) && expected.albedo(0.8, 0.0)[0] > 3.0 * expected.albedo(0.8, 0.0)[2]);
    for (file, text) in [("a.pdb", &*pdb), ("a.cif", &cif), ("a.sdf", sdf)] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert!(bits(&drawn(file, &text, "").0) == bits(&expected.0), "{file}");
        }
    }
}

#[test]
fn a_frame_is_chosen_and_the_others_are_warned_of() {
    let text = "1\n\nH -1 0 0\n1\n\nH 1 0 0\n";
    let (first, second) = (drawn("a.xyz", text, ""), drawn("a.xyz", text, "frame = 2"));
    first.warns("--frame");
    assert!(first.covers(-1.0, 0.0) && second.covers(1.0, 0.0) && !second.covers(-1.0, 0.0));
}

#[test]
fn chains_can_have_colours_of_their_own() {
    let text = atom("ATOM", "1", " C  ", "GLY", [-1.5, 0.0])
        + &atom("ATOM", "2", " C  ", "GLY", [1.5, 0.0]).replace(" A ", " B ");
    for (coloring, alike) in [("element", true), ("chain", false)] {
        let shown = drawn("a.pdb", &text, &format!("style = 'space-filling'\ncolor_by = '{coloring}'"));
        assert_eq!(shown.albedo(-1.5, 0.0) == shown.albedo(1.5, 0.0), alike);
    }
}
