//! Cells, symmetry and the files of small molecules.

use super::*;

fn crystal(symmetry: &str, sites: &str) -> String {
    let cell = ["a", "b", "c"].map(|side| format!("_cell_length_{side} 5.640(2)\n")).concat();
    let angles = ["alpha", "beta", "gamma"].map(|angle| format!("_cell_angle_{angle} 90\n")).concat();
    let columns = ["label", "fract_x", "fract_y", "fract_z"].map(|own| format!("_atom_site_{own}\n")).concat();
    format!("data_salt\n{cell}{angles}{symmetry}\nloop_\n{columns}{sites}\n")
}

fn salt() -> String {
    crystal("_symmetry_space_group_name_H-M 'F m -3 m'", "Na1 0 0 0\nCl1 0.5 0.5 0.5")
}

#[test]
fn a_crystal_is_its_filled_cell() {
    let folder = with("a.cif", salt());
    assert_eq!([atoms(&folder, "a.cif"), atoms(&folder, "a.cif --supercell 2x3x1")], [8, 48]);
    // Sodium's radius beyond each face.
    assert_bounds(
        &folder,
        "a.cif --style space-filling --supercell 2x1x1",
        [-2.27, -2.27, -2.27, 13.55, 7.91, 7.91],
        0.01,
    );
    let listed = "loop_\n_space_group_symop_operation_xyz\nx,y,z\n'-x, y+1/2, -z'";
    assert_eq!(atoms(&with("a.cif", crystal(listed, "C1 0.1 0.2 0.3")), "a.cif"), 2);
}

#[test]
fn the_box_can_be_left_out() {
    let folder = with("a.cif", crystal("_symmetry_space_group_name_H-M 'P 1'", "Ar 0.5 0.5 0.5"));
    assert_bounds(&folder, "a.cif", [0.0, 0.0, 0.0, 5.64, 5.64, 5.64], 0.03);
    assert!(bounds(&folder, "a.cif --no-cell")[0] > 2.0);
}

#[test]
fn an_unknown_space_group_is_named() {
    let folder = with("a.cif", crystal("_symmetry_space_group_name_H-M 'Q 7'", "C1 0 0 0"));
    folder.fails("render a.cif", 1, &["`Q 7` is not a known space group"]);
}

#[test]
fn all_formats_draw_one_crystal_alike() {
    let sites = [[0.0, 0.0, 0.0], [0.0, 0.5, 0.5], [0.5, 0.0, 0.5], [0.5, 0.5, 0.0]];
    let lines = |symbol: &str, shift: f32, scale: f32| {
        sites.map(|[x, y, z]| format!("{symbol} {} {} {}\n", (x + shift) % 1.0 * scale, y * scale, z * scale)).concat()
    };
    let poscar = |mode: &str| {
        format!("salt\n5.64\n1 0 0\n0 1 0\n0 0 1\nNa Cl\n4 4\n{mode}\n{}{}", lines("", 0.0, 1.0), lines("", 0.5, 1.0))
    };
    let xyz =
        format!("8\nLattice=\"5.64 0 0 0 5.64 0 0 0 5.64\"\n{}{}", lines("Na", 0.0, 5.64), lines("Cl", 0.5, 5.64));
    let wanted = picture(&with("a.cif", salt()), "a.cif --size 48");
    for (file, text) in
        [("POSCAR", poscar("Direct")), ("a.poscar", poscar("Selective dynamics\nCartesian")), ("a.xyz", xyz)]
    {
        let own = picture(&with(file, text), &format!("{file} --size 48"));
        assert!(own.iter().zip(wanted.iter()).all(|(own, wanted)| own.abs_diff(*wanted) <= 2), "{file}");
    }
}

#[test]
fn each_polyhedron_has_its_faces() {
    // Four chlorides in the cell are drawn at 13 places, each in an octahedron.
    assert_eq!(checked(&with("a.cif", salt()), "a.cif --polyhedra", "elem Cl")["primitives"]["triangles"], 13 * 8);
}

#[test]
fn along_a_lattice_direction_rows_of_atoms_hide_each_other() {
    let folder = with("a.cif", salt());
    let view = |supercell: &str| {
        picture(&folder, &format!("a.cif --along c --supercell {supercell} --size 48 --backdrop transparent --no-cell"))
    };
    let (one, many) = (view("1x1x1"), view("1x1x4"));
    assert!(one.pixels().zip(many.pixels()).filter(|(one, many)| one.0[3].abs_diff(many.0[3]) > 8).count() < 10);
}

#[test]
fn a_ligands_definition_and_mol2_have_their_double_bonds() {
    let columns = ["comp_id", "atom_id", "type_symbol", "model_Cartn_x", "model_Cartn_y", "model_Cartn_z"];
    let bonds =
        ["comp_id", "atom_id_1", "atom_id_2", "value_order"].map(|own| format!("_chem_comp_bond.{own}\n")).concat();
    let columns = columns.map(|own| format!("_chem_comp_atom.{own}\n")).concat();
    let cif = format!(
        "data_X\nloop_\n{columns}X C C -0.6 0 0\nX O O 0.6 0 0\nX H H -1.2 0.9 0\nloop_\n{bonds}X C O DOUB\nX C H SING\n"
    );
    let mol2 = "@<TRIPOS>MOLECULE\nX\n3 2\nSMALL\n\n@<TRIPOS>ATOM\n1 C -0.6 0 0 C.2\n2 O 0.6 0 0 O.2\n3 H -1.2 0.9 0 H
@<TRIPOS>BOND\n1 1 2 2\n2 1 3 1\n";
    for (file, text) in [("a.cif", &*cif), ("a.mol2", mol2)] {
        let folder = with(file, text);
        let shown = Shown::new(&folder, file, "style = 'sticks'\nscale = 4\ntranslate = [0, 0.05, 0]");
        assert!(
            atoms(&folder, file) == 3
                && shown.covers(0.05, 0.5)
                && shown.covers(0.05, -0.4)
                && !shown.covers(0.05, 0.05),
            "{file}"
        );
    }
}
