//! Slicers' projects, beam lattices and slices in 3MF.

use super::*;

const BAMBU_COLORS: (&str, &[u8]) =
    ("Metadata/project_settings.config", br##"{ "filament_colour": ["#FF0000", "#00FF00", "#0000FFFF"] }"##);

/// Its triangles run from (0, 0) to (1, 0) to (0, 1), and then the same at x = -2 and at y = -2.
fn mesh(id: u32, attributes: &[&str]) -> String {
    let vertices = [[0, 0], [-2, 0], [0, -2]].map(|[x, y]| [[x, y], [x + 1, y], [x, y + 1]]);
    let vertices: String =
        vertices.as_flattened().iter().map(|[x, y]| format!(r#"<vertex x="{x}" y="{y}" z="0"/>"#)).collect();
    let triangle = |(at, own): (usize, &&str)| {
        format!(r#"<triangle v1="{}" v2="{}" v3="{}" {own}/>"#, 3 * at, 3 * at + 1, 3 * at + 2)
    };
    let triangles: String = attributes.iter().enumerate().map(triangle).collect();
    format!(
        r#"<object id="{id}"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

fn project(resources: &str, build: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    let model = format!("<model><resources>{resources}</resources><build>{build}</build></model>");
    zip(&[&[("_rels/.rels", &b"<Relationships/>"[..]), ("3D/3dmodel.model", model.as_bytes())], others].concat())
}

fn moved(tag: &str, id: u32, [x, y]: [i32; 2]) -> String {
    format!(r#"<{tag} objectid="{id}" transform="1 0 0 0 1 0 0 0 1 {x} {y} 0"/>"#)
}

#[test]
fn bambu_studios_objects_and_parts_have_their_filaments_and_its_modifiers_are_left_out() {
    let parts =
        [moved("component", 1, [0, 0]), moved("component", 1, [0, -2]), moved("component", 3, [0, -1])].concat();
    let resources = [1, 3].map(|id| mesh(id, &[""])).concat()
        + &format!(
            r#"<object id="4"><components>{parts}</components></object><object id="5"><components><component objectid="1"/></components></object>"#
        );
    let settings = br#"<config><object id="4"><metadata key="extruder" value="2"/><part id="1" subtype="normal_part"/>
        <part id="1" subtype="normal_part"><metadata key="extruder" value="3"/></part><part id="3" subtype="negative_part"/></object>
        <object id="5"><part id="1" subtype="normal_part"/></object><plate><metadata key="extruder" value="3"/></plate></config>"#;
    let build = moved("item", 4, [0, 0]) + &moved("item", 5, [-2, 0]);
    let shown =
        Shown::of("a.3mf", project(&resources, &build, &[BAMBU_COLORS, ("Metadata/model_settings.config", settings)]));
    assert_eq!(
        [[0.25, 0.25], [0.25, -1.75], [-1.75, 0.25], [0.25, -0.75]].map(|[x, y]| shown.albedo(x, y)),
        [GREEN, BLUE, RED, [0.0; 3]]
    );
    shown.warns("cut no holes");
}

#[test]
fn prusa_slicers_volumes_have_their_extruders_and_its_modifiers_are_left_out() {
    let settings = br#"<config><object id="1"><metadata type="object" key="extruder" value="2"/>
        <volume firstid="0" lastid="0"><metadata type="volume" key="volume_type" value="ModelPart"/></volume>
        <volume firstid="1" lastid="1"><metadata type="volume" key="extruder" value="1"/></volume>
        <volume firstid="2" lastid="2"><metadata type="volume" key="volume_type" value="ParameterModifier"/></volume></object></config>"#;
    let colors = b"; extruder_colour = \"\";#00FF00\n; filament_colour = #FF0000;#FFFFFF\n";
    let others = [("Metadata/Slic3r_PE_model.config", &settings[..]), ("Metadata/Slic3r_PE.config", colors)];
    // This is how it writes a second instance.
    let resources = mesh(1, &[""; 3]) + r#"<object id="2"><components><component objectid="1"/></components></object>"#;
    let shown = Shown::of("a.3mf", project(&resources, r#"<item objectid="2"/>"#, &others));
    assert_eq!([[0.25, 0.25], [-1.75, 0.25], [0.25, -1.75]].map(|[x, y]| shown.albedo(x, y)), [GREEN, RED, [0.0; 3]]);
}

#[test]
fn painted_faces_are_split_as_the_slicer_split_them() {
    // In four: the first corner is green, the second blue, and the rest as it was. Then one is all blue, and one is damaged.
    let paints = [r#"paint_color="80C003""#, r#"slic3rpe:mmu_segmentation="0C""#, r#"paint_color="3""#];
    let shown = Shown::of("a.3mf", project(&mesh(1, &paints), r#"<item objectid="1"/>"#, &[BAMBU_COLORS]));
    let places = [[0.15, 0.15], [0.65, 0.15], [0.15, 0.65], [-1.75, 0.25], [0.25, -1.75]];
    assert_eq!(places.map(|[x, y]| shown.albedo(x, y)), [GREEN, BLUE, RED, BLUE, RED]);
    shown.warns("painted");
}

#[test]
fn beams_have_their_radii_and_caps() {
    let lattice = r#"<b:beamlattice radius="0.2" minlength="0.1" cap="butt"><b:beams><b:beam v1="0" v2="1"/>
        <b:beam v1="3" v2="5" r1="0.1" r2="0.5" cap2="sphere"/></b:beams></b:beamlattice></mesh>"#;
    let shown = Shown::of("a.3mf", project(&mesh(1, &[]).replace("</mesh>", lattice), r#"<item objectid="1"/>"#, &[]));
    let places = [[0.5, 0.15], [0.5, 0.25], [1.05, 0.05], [-1.75, 0.05], [-1.65, 0.95], [-1.95, 1.45]];
    assert_eq!((places.map(|[x, y]| shown.covers(x, y)), shown.1.len()), ([true, false, false, false, true, true], 0));
}

#[test]
fn a_sliced_file_says_so() {
    let sliced = format!(r#"<s:slicestack id="2"><s:slice ztop="1"/></s:slicestack>{}"#, mesh(1, &[""]));
    Shown::of("a.3mf", project(&sliced, r#"<item objectid="1"/>"#, &[])).warns("slices are left out");
    with("a.3mf", project("", "", &[("Metadata/plate_1.gcode", b"G28")])).fails(
        "render a.3mf",
        1,
        &["G-code", "save the project"],
    );
}

#[test]
fn each_slicer_has_its_own_digits_for_the_eighteenth_filament() {
    let colors = format!("; filament_colour = {}#00FF00", "#FF0000;".repeat(17));
    for paint in [r#"paint_color="0FC""#, r#"slic3rpe:mmu_segmentation="01EC""#] {
        let file =
            project(&mesh(1, &[paint]), r#"<item objectid="1"/>"#, &[("Metadata/Slic3r_PE.config", colors.as_bytes())]);
        assert_eq!(Shown::of("a.3mf", file).albedo(0.25, 0.25), GREEN);
    }
}
