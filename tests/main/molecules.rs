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

#[track_caller]
fn assert_alike(one: &Shown, other: &Shown) {
    assert!(one.area() > 0.0 && bits(&one.0) == bits(&other.0));
}

/// Of spheres and of bonds, each of which is two cylinders.
fn counts(file: &str, text: &str, flags: &str) -> ([u64; 2], String) {
    let folder = Folder::new();
    folder.write(file, text);
    let report = folder.json(&format!("check {file} --size 8 {flags}"));
    let count = |kind: &str| report["primitives"][kind].as_u64().unwrap_or(0);
    ([count("spheres"), count("cylinders") / 2], report["warnings"].to_string())
}

/// A row of carbons along x, each bonded to the next.
fn listed_chain(record: &str, places: &[[f32; 2]]) -> String {
    let atoms = (1..).zip(places).map(|(serial, &at): (u32, _)| atom(record, &serial.to_string(), " C  ", "UNK", at));
    atoms.chain((1..places.len()).map(|serial| format!("CONECT{serial:5}{:5}\n", serial + 1))).collect()
}

/// `rows` have an element, a name, a residue, x and y.
fn cif_block(name: &str, rows: &str) -> String {
    let fields = ["type_symbol", "label_atom_id", "label_comp_id", "Cartn_x", "Cartn_y", "Cartn_z"];
    let fields = fields.map(|field| format!("_atom_site.{field}\n")).concat();
    format!("data_{name}\nloop_\n{fields}{}", rows.lines().map(|row| format!("{row} 0\n")).collect::<String>())
}

/// Each atom is bonded to the next.
fn mol(dimensions: &str, places: &[[f32; 2]]) -> String {
    let atoms: String = places.iter().map(|[x, y]| format!("{x:10.4}{y:10.4}    0.0000 C   0  0\n")).collect();
    let bonds: String = (1..places.len()).map(|atom| format!("{atom:3}{:3}  1  0\n", atom + 1)).collect();
    let counts = format!("{:3}{:3}  0  0  0  0  0  0  0  0999 V2000", places.len(), places.len() - 1);
    format!("\n  Editor  0101261200{dimensions}\n\n{counts}\n{atoms}{bonds}M  END\n")
}

#[test]
fn a_name_gives_its_element_where_no_column_does() {
    let color = |file, text: &str| drawn(file, text, FILLING).albedo(0.0, 0.0);
    for (record, name, residue, symbol) in [
        ("ATOM", " FE ", "HEM", "Fe"),
        ("ATOM", "FE1 ", "SF4", "Fe"),
        ("HETATM", " SE ", "MSE", "Se"),
        ("ATOM", " MG ", "CLA", "Mg"),
        ("ATOM", " ZN ", "ZN2", "Zn"),
        ("HETATM", " CL1", "LIG", "Cl"),
        ("ATOM", " BR2", "LIG", "Br"),
        ("ATOM", " NA ", "NA+", "Na"),
        ("ATOM", " NA ", "HEM", "N"),
        ("ATOM", "CD1 ", "LEU", "C"),
        ("ATOM", " HG ", "SER", "H"),
        ("ATOM", " SG ", "CYS", "S"),
        ("HETATM", " PB ", "ADP", "P"),
        ("HETATM", " F1 ", "LIG", "F"),
    ] {
        let expected = color("a.xyz", &format!("1\n\n{symbol} 0 0 0"));
        assert_eq!(color("a.pdb", &atom(record, "1", name, residue, [0.0; 2])), expected, "{name} of {residue}");
        assert_eq!(
            color("a.cif", &cif_block("a", &format!("? {name} {residue} 0 0"))),
            expected,
            "{name} of {residue}"
        );
    }
    // No chlorine has so short a bond.
    let cap = atom("ATOM", "1", " CL ", "ACE", [0.0; 2]) + &atom("ATOM", "2", " HL1", "ACE", [1.09, 0.0]);
    assert_alike(&drawn("a.pdb", &cap, ""), &drawn("a.xyz", "2\n\nC 0 0 0\nH 1.09 0 0", ""));
}

#[test]
fn atoms_whose_bonds_are_listed_get_no_others() {
    let hook = [[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 3.0], [0.0, 1.3]];
    for record in ["HETATM", "ATOM"] {
        assert_eq!(counts("a.pdb", &listed_chain(record, &hook), "").0, [5, 4], "{record}");
    }
    // In a residue that has other atoms, the listed bonds are only the unusual ones.
    let partly = listed_chain("ATOM", &hook) + &atom("ATOM", "6", " C  ", "UNK", [9.0, 9.0]);
    assert_eq!(counts("a.pdb", &partly, "").0, [6, 5]);
}

#[test]
fn no_bond_crosses_a_periodic_cell() {
    let wrapped = [[17.0, 0.0], [18.3, 0.8], [19.6, 0.0], [0.9, 0.8], [2.2, 0.0]];
    let cell = |side: f32, gamma: f32| format!("CRYST1{side:9.3}{side:9.3}{side:9.3}  90.00  90.00{gamma:7.2} P 1\n");
    let pdb = listed_chain("HETATM", &wrapped);
    for (file, text) in [
        ("a.pdb", cell(20.0, 90.0) + &pdb),
        ("a.pdb", cell(20.0, 120.0) + &pdb),
        ("a.pdb", pdb.clone()),
        ("a.mol", mol("3D", &wrapped)),
    ] {
        let (counts, warnings) = counts(file, &text, "");
        assert!(counts == [5, 3] && warnings.contains("periodic cell"), "{text}");
    }
    assert_eq!(counts("a.pdb", &(cell(60.0, 90.0) + &pdb), "").0, [5, 4]);
    assert_eq!(counts("a.pdb", &(cell(1.0, 90.0) + &listed_chain("HETATM", &[[0.0; 2], [9.0; 2]])), "").0, [2, 1]);
}

#[test]
fn every_data_block_is_drawn_unless_one_is_chosen() {
    let text = format!(
        "data_notes\n_entry.id a\n{}{}",
        cif_block("a", "C C1 LIG 0 0\nO O1 LIG 1.2 0"),
        cif_block("b", "N N1 LIG 0 1.4")
    );
    assert_eq!(counts("a.cif", &text, ""), ([3, 1], "[]".to_owned()));
    assert_eq!(counts("a.cif", &text, "--frame 2").0, [1, 0]);
}

#[test]
fn the_models_of_an_assembly_are_all_drawn() {
    let copy = |y: f32| listed_chain("HETATM", &[[0.0, y], [3.0, y]]).replace("CONECT    1    2\n", "");
    let text = format!("MODEL        1\n{}ENDMDL\nMODEL        2\n{}ENDMDL\nCONECT    1    2\n", copy(0.0), copy(5.0));
    for file in ["a.pdb1", "a.PDB12"] {
        assert_eq!(counts(file, &text, ""), ([4, 2], "[]".to_owned()));
    }
    assert_eq!(counts("a.pdb1", &text, "--frame 2").0, [2, 1]);
    for (file, text) in [("a.pdb", text.clone()), ("a.pdb1", format!("EXPDTA    SOLUTION NMR\n{text}"))] {
        let (counts, warnings) = counts(file, &text, "");
        assert!(counts == [2, 1] && warnings.contains("--frame"));
    }
}

#[test]
fn each_model_may_list_bonds_of_its_own() {
    let corner = listed_chain("HETATM", &[[0.0, 0.0], [3.0, 0.0], [3.0, 3.0]]);
    let text = format!("{corner}END\n{}END\n", corner.replace("CONECT    2    3\n", ""));
    assert_eq!([1, 2].map(|frame| counts("a.pdb", &text, &format!("--frame {frame}")).0), [[3, 2], [3, 1]]);
}

#[test]
fn a_drawing_is_scaled_to_real_bonds() {
    let corner = |dimensions, bond: f32| drawn("a.mol", &mol(dimensions, &[[bond, 0.0], [0.0, 0.0], [0.0, bond]]), "");
    for (dimensions, bond) in [("2D", 0.825), ("2D", 1.0), ("2D", 30.0), ("", 0.5), ("3D", 0.825)] {
        assert_alike(&corner(dimensions, bond), &corner("2D", 1.45));
    }
    // These are true lengths.
    assert_alike(
        &corner("3D", 1.2),
        &drawn("a.pdb", &listed_chain("HETATM", &[[1.2, 0.0], [0.0, 0.0], [0.0, 1.2]]), ""),
    );
    assert!(!corner("3D", 1.2).covers(1.75, 0.0) && corner("2D", 1.2).covers(1.75, 0.0));
}

#[test]
fn numbered_types_have_colours_of_their_own_until_they_are_named() {
    let pair = |comment: &str, [one, other]: [&str; 2], keys: &str| {
        drawn("a.xyz", &format!("2\n{comment}\n{one} -0.8 0 0\n{other} 0.8 0 0\n"), keys)
    };
    let (types, silica) = (pair("Atoms. Timestep: 0", ["1", "2"], ""), pair("", ["Si", "O"], ""));
    types.warns("--atom-types");
    let (colors, gases) = ([-0.8, 0.8].map(|x| types.albedo(x, 0.0)), pair("", ["H", "He"], ""));
    assert!(colors[0] != colors[1] && [-0.8, 0.8].iter().all(|&x| !colors.contains(&gases.albedo(x, 0.0))));
    for comment in ["", "Properties=type:I:1:pos:R:3"] {
        assert_alike(&pair(comment, ["1", "2"], ""), &types);
    }
    assert_alike(&pair("", ["14", "8"], ""), &silica);
    assert_alike(&pair("", ["1", "2"], "atom_types = ['Si', 'O']"), &silica);
    assert_alike(&pair("", ["7", "OW"], "atom_types = '7 = si, OW=O'"), &silica);
    let pdb = atom("ATOM", "1", " 1  ", "UNK", [-0.8, 0.0]) + &atom("ATOM", "2", " 2  ", "UNK", [0.8, 0.0]);
    assert_alike(&drawn("a.pdb", &pdb, ""), &types);
    pair("", ["C", "O"], "atom_types = 'Si,O'").warns("no atom has a type");
}

#[test]
fn types_are_named_alike_by_the_flag_and_the_library() {
    let folder = Folder::new();
    folder.write("types.xyz", "2\nAtoms. Timestep: 0\n1 0 0 0\n2 1.6 0 0\n");
    folder.write("named.xyz", "2\n\nSi 0 0 0\nO 1.6 0 0\n");
    folder.run("new --from types.xyz --atom-types Si,O --size 24 --method phong -o written.toml", 0);
    folder.run("render types.xyz named.xyz --atom-types Si,O --size 24 --method phong", 0);
    folder.run("render written.toml", 0);
    assert!(
        folder.read("types.png") == folder.read("named.png") && folder.read("written.png") == folder.read("named.png")
    );
    folder.fails("render types.xyz --atom-types Si,Qq", 2, &["`Qq` names no element"]);
    let look = tsuya::Look::default().with_atom_types("Si,O".parse().unwrap());
    assert!(tsuya::Scene::load_with(folder.path("types.xyz"), &look).unwrap().warnings().is_empty());
}

#[test]
fn a_bad_atom_costs_only_itself() {
    let row = [[0.0, 0.0], [1.5, 0.0], [7.25, 0.0]];
    let xyz = "3\n\nC 0 0 0\nC 1.5 0 0\nC 7.25 0 0\n";
    for (file, text, place) in [
        ("a.xyz", xyz.replace("7.25", "-nan(ind)"), "a.xyz:5:3:"),
        ("a.xyz", xyz.replace("7.25", "1e99"), "a.xyz:5:3:"),
        ("a.xyz", xyz.replace("7.25", "seven"), "a.xyz:5:3:"),
        ("a.pdb", listed_chain("HETATM", &row).replace("   7.250", "********"), "a.pdb:3:31:"),
        ("a.pdb", listed_chain("HETATM", &row).replace("7.250", "  nan"), "a.pdb:3:36:"),
        ("a.mol", mol("3D", &row).replace("7.2500", "   NaN"), "a.mol:7:8:"),
        ("a.cif", cif_block("a", "C C1 LIG ? 0\nC C2 LIG 0 0\nC C3 LIG 1.5 0"), "a.cif:9:10:"),
    ] {
        let (counts, warnings) = counts(file, &text, "");
        assert!(counts == [2, 1] && warnings.contains(place), "{text}{counts:?} {warnings}");
    }
    let folder = Folder::new();
    folder.write("commas.xyz", "3\n\nC 0 0 0\nC 1,5 0 0\nC 3,0 0 0\n");
    folder.fails("render commas.xyz", 1, &["commas.xyz:4:3"]);
}

#[test]
fn columns_that_are_not_used_are_named() {
    let extended =
        drawn("a.xyz", "1\nProperties=pos:R:3:Forces:R:3:species:S:1:q:R:1 energy=1\n0 0 0 1 2 3 O 0.5\n", "");
    extended.warns("not used: `Forces`, `q`");
    assert_alike(&extended, &drawn("a.xyz", "1\n\nO 0 0 0", ""));
    drawn("a.xyz", "1\n\nO 0 0 0 -0.8", "").warns("not used");
    assert!(drawn("a.xyz", "1\nProperties=species:S:1:pos:R:3\nO 0 0 0", "").1.is_empty());
}
