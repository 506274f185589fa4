//! Cartoons, surfaces, assemblies and selections.

use glam::Vec3;

use super::*;

/// Sixteen residues with these angles φ and ψ, then a ligand of two atoms, an ion and a water.
fn peptide([phi, psi]: [f32; 2]) -> String {
    let next = |[a, b, c]: [Vec3; 3], length: f32, angle: f32, torsion: f32| {
        let along = (c - b).normalize();
        let normal = (b - a).cross(along).normalize();
        c + (-along * length).rotate_axis(normal, -angle.to_radians()).rotate_axis(along, torsion.to_radians())
    };
    let (mut lines, mut own) = (Vec::new(), [Vec3::ZERO, Vec3::X * 1.46, Vec3::new(2.0, 1.42, 0.0)]);
    for number in 1..=16 {
        let [n, ca, c] = own;
        let places = [("N", n), ("CA", ca), ("C", c), ("O", next(own, 1.23, 120.5, psi + 180.0))];
        lines.extend(places.map(|(name, at)| ("ATOM", name, "GLY", number, at)));
        let n = next(own, 1.33, 116.2, psi);
        let after = next([ca, c, n], 1.46, 121.7, 180.0);
        own = [n, after, next([c, n, after], 1.52, 111.0, phi)];
    }
    let others = [("C1", "LIG", 20, -6.0), ("O1", "LIG", 20, -7.3), ("ZN", "ZN", 21, -12.0), ("O", "HOH", 22, -16.0)];
    lines.extend(others.map(|(name, residue, number, x)| ("HETATM", name, residue, number, Vec3::X * x)));
    let line = |(serial, (record, name, residue, number, at)): (usize, (&str, &str, &str, i32, Vec3))| {
        let name = if name == "ZN" { "ZN  ".to_owned() } else { format!(" {name:3}") };
        format!(
            "{record:6}{serial:5} {name} {residue:>3} A{number:4}    {:8.3}{:8.3}{:8.3}  1.00{:6.2}\n",
            at.x,
            at.y,
            at.z,
            6.0 * number as f32
        )
    };
    (1..).zip(lines).map(line).collect::<String>() + "END\n"
}

pub fn helix() -> String {
    peptide([-57.0, -47.0])
}

fn selected(folder: &Folder, selection: &str) -> u64 {
    checked(folder, "a.pdb --draw", &format!("space-filling:{selection}"))["atoms"].as_u64().unwrap_or(0)
}

#[test]
fn selections_pick_what_they_name() {
    let folder = with("a.pdb", helix());
    let cases = [
        ("all", 68),
        ("polymer", 64),
        ("ligand", 2),
        ("ion", 1),
        ("water", 1),
        ("resi 2-4+9 and name CA+O", 8),
        ("not (polymer or water)", 3),
        ("not polymer or name N", 20),
        ("name C*", 33),
        ("b > 90 and polymer", 4),
        ("byres polymer within 6.1 of resn LIG", 4),
        ("neighbor A/5/CA", 2),
        ("Elem zn", 1),
    ];
    cases.iter().for_each(|(selection, count)| assert_eq!(selected(&folder, selection), *count, "{selection}"));
}

#[test]
fn a_mistake_is_pointed_at_and_an_empty_selection_tells_what_there_is() {
    let folder = with("a.pdb", helix());
    let said = |value: &str| {
        let output =
            folder.command("render a.pdb --size 8 -o a.png --draw cartoon --draw").arg(value).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (status, message) = said("sticks:polymer and chian A");
    assert!(
        status == Some(2)
            && message.contains("polymer and chian A\n              ^^^^^")
            && message.contains("`chain`"),
        "{message}"
    );
    let (status, message) = said("sticks:chain B");
    assert!(status == Some(0) && message.contains("`A` (1 to 22)") && message.contains("LIG"), "{message}");
    assert_eq!(said(&format!("sticks:{}all", "(".repeat(5000))).0, Some(2));
}

#[test]
fn a_helix_is_found_by_its_hydrogen_bonds_unless_the_file_has_its_own() {
    assert_eq!(selected(&with("a.pdb", helix()), "ss H and name CA"), 14);
    assert_eq!(selected(&with("a.pdb", peptide([-120.0, 130.0])), "ss L and name CA"), 16);
    let record = "HELIX    1   1 GLY A    3  GLY A    7  1\n";
    assert_eq!(selected(&with("a.pdb", record.to_owned() + &helix()), "ss H and name CA"), 5);
}

#[test]
fn a_polymer_is_a_cartoon_with_its_ligand_and_ion() {
    let folder = with("a.pdb", helix());
    let (usual, filling) = (checked(&folder, "a.pdb", ""), checked(&folder, "a.pdb --style space-filling", ""));
    assert!(usual["primitives"]["triangles"].as_u64() > Some(1000) && usual["atoms"] == 67, "{usual}");
    assert!(
        filling["primitives"]["triangles"].is_null() && filling["atoms"] == 67 && atoms(&folder, "a.pdb --water") == 68
    );
    assert!(bounds(&folder, "a.pdb")[0] < -12.0);
    for style in ["cartoon", "trace", "surface"] {
        assert_framed(&folder, &format!("a.pdb --draw {style}:polymer"), [64, 64]);
    }
}

#[test]
fn a_surface_fills_the_gap_that_a_probe_cannot_enter() {
    // The probe rests on both atoms, 3.1 Å from their centres, so the neck is √(3.1² - 2²) - 1.4 Å thick.
    let folder = with("a.xyz", "2\n\nC -2 0 0\nC 2 0 0\n");
    let shown = Shown::new(&folder, "a.xyz", "style = 'surface'\ntranslate = [0.05, 0.05, 0]");
    assert_near(5.0 - shown.at("Z", 0.05, 0.05), 0.969, 0.02);
    assert_bounds(&folder, "a.xyz --style surface", [-3.7, -1.7, -1.7, 3.7, 1.7, 1.7], 0.02);
}

#[test]
fn no_stick_shows_inside_a_translucent_ball() {
    let folder = with("a.xyz", "2\n\nC -0.7 0 0\nC 0.7 0 0\n");
    let keys = "draw = 'ball-and-stick,alpha=0.5'\nscale = 2\n[background]\ntransparent = true\ncolor = 1\n[render]\nmethod = 'phong'";
    Shown::new(&folder, "a.xyz", keys);
    let image = render(&folder.load(), &folder.load().settings().clone().with_size(40, 40).with_samples(64));
    let alpha = |x: f32| image.pixel(((x + 2.0) * 10.0) as u32, 20)[3];
    assert!((0.3..0.7).contains(&alpha(1.7)));
    assert_near(alpha(1.1), alpha(1.7), 0.08);
}

#[test]
fn an_assembly_has_its_copies() {
    let rows = |number: u32, x: f32| {
        let row = |(at, own): (usize, [f32; 4])| {
            format!(
                "REMARK 350   BIOMT{} {number:3}{:10.6}{:10.6}{:10.6}{:15.5}\n",
                at + 1,
                own[0],
                own[1],
                own[2],
                own[3]
            )
        };
        [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]
            .into_iter()
            .enumerate()
            .map(row)
            .collect::<String>()
    };
    let head = "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n";
    let folder = with("a.pdb", [head, &rows(1, 0.0), &rows(2, 100.0), &helix()].concat());
    assert_eq!([atoms(&folder, "a.pdb"), atoms(&folder, "a.pdb --assembly 1")], [67, 134]);
    assert_near(bounds(&folder, "a.pdb --assembly 1")[3] - bounds(&folder, "a.pdb")[3], 100.0, 1e-2);
    folder.fails("check a.pdb --assembly 2", 1, &["assembly", "`1`"]);
}

#[test]
fn a_scene_file_from_the_flags_gives_their_picture() {
    let folder = with("a.pdb", helix());
    let flags = "a.pdb --draw cartoon,color=bfactor:polymer --draw sticks:ligand --paint red:ion --legend --scale-bar --axes \
        --label zinc:ion --focus ligand --range 0,50 --colormap magma --size 160x120 --method phong";
    folder.run(&format!("new --from {flags} -o scene.toml"), 0);
    folder.run(&format!("render {flags} -o flags.png"), 0);
    folder.run("render scene.toml -o file.png", 0);
    assert!(folder.read("flags.png") == folder.read("file.png"));
}
