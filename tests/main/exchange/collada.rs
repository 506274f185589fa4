//! Collada.

use super::*;

/// In half metres. One square is placed twice, and once more on a joint.
pub const TEXT: &str = r##"<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>Y_UP</up_axis></asset>
<library_images><image id="image"><init_from>a.png</init_from></image></library_images>
<library_effects>
  <effect id="plain"><profile_COMMON><technique sid="t"><phong><diffuse><color>0 1 0 1</color></diffuse></phong></technique></profile_COMMON></effect>
  <effect id="painted"><profile_COMMON>
    <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
    <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
    <technique sid="t"><lambert><diffuse><texture texture="sampler" texcoord="uv"/></diffuse></lambert></technique>
  </profile_COMMON></effect>
</library_effects>
<library_materials>
  <material id="green"><instance_effect url="#plain"/></material><material id="paint"><instance_effect url="#painted"/></material>
</library_materials>
<library_geometries><geometry id="square"><mesh>
  <source id="xyz"><float_array id="xyz-a">0 0 0 2 0 0 2 2 0 0 2 0</float_array><technique_common><accessor source="#xyz-a" stride="3"/></technique_common></source>
  <source id="uv"><float_array id="uv-a">0 0 1 0</float_array><technique_common><accessor source="#uv-a" stride="2"/></technique_common></source>
  <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>
  <polylist material="m"><input semantic="VERTEX" source="#corners" offset="0"/><input semantic="TEXCOORD" source="#uv" offset="1"/>
    <vcount>4</vcount><p>0 0 1 1 2 1 3 0</p></polylist>
</mesh></geometry></library_geometries>
<library_controllers><controller id="skin"><skin source="#square">
  <source id="names"><Name_array>bone</Name_array></source>
  <source id="binds"><float_array>1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1</float_array></source>
  <source id="weights"><float_array>1</float_array></source>
  <joints><input semantic="JOINT" source="#names"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
  <vertex_weights><input semantic="JOINT" source="#names" offset="0"/><input semantic="WEIGHT" source="#weights" offset="1"/>
    <vcount>1 1 1 1</vcount><v>0 0 0 0 0 0 0 0</v></vertex_weights>
</skin></controller></library_controllers>
<library_nodes><node id="tile"><instance_geometry url="#square">
  <bind_material><technique_common><instance_material symbol="m" target="#green"/></technique_common></bind_material>
</instance_geometry></node></library_nodes>
<library_visual_scenes><visual_scene id="scene">
  <node><translate>-1 0 0</translate><rotate>0 0 1 180</rotate><instance_node url="#tile"/></node>
  <node><instance_geometry url="#square">
    <bind_material><technique_common><instance_material symbol="m" target="#paint"/></technique_common></bind_material>
  </instance_geometry></node>
  <node sid="bone" type="JOINT"><matrix>1 0 0 0 0 1 0 -3 0 0 1 3 0 0 0 1</matrix></node>
  <node><instance_controller url="#skin"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"##;

#[test]
fn it_has_its_units_nodes_materials_and_skins_loose_or_packed() {
    let texture = png_file(&[[255, 0, 0], [255, 0, 0], [0, 0, 255], [0, 0, 255]]);
    let folder = with("a.dae", TEXT);
    folder.write("a.png", &texture);
    let manifest = b"<?xml version=\"1.0\"?><dae_root>./the%20main.dae#scene</dae_root>";
    let package = zip(&[
        ("a.dae", b"<COLLADA/>"),
        ("the main.dae", TEXT.as_bytes()),
        ("a.png", &texture),
        ("manifest.xml", manifest),
    ]);
    for shown in [Shown::new(&folder, "a.dae", ""), Shown::of("a.zae", package)] {
        assert_eq!([shown.albedo(-1.0, -0.5), shown.albedo(0.25, 0.5), shown.albedo(0.75, 0.5)], [GREEN, RED, BLUE]);
        assert_eq!((shown.area(), shown.at("Z", 0.5, -1.0), shown.1.len()), (3.0, 4.0, 0));
    }
}

#[test]
fn mistakes_cycles_and_files_that_are_cut_off_are_refused() {
    with("a.dae", TEXT.replace("2 1 3 0</p>", "2 1 9 0</p>")).fails("render a.dae", 1, &["a.dae:20:3", "index 9"]);
    with("a.dae", TEXT.replace("id=\"tile\">", "id=\"tile\"><instance_node url=\"#tile\"/>")).fails(
        "render a.dae",
        1,
        &["holds itself"],
    );
    assert_refused_if_cut("a.dae", TEXT.as_bytes(), TEXT.len() - 2);
}

#[test]
fn a_texture_takes_the_set_of_coordinates_that_it_is_bound_to() {
    let text =
        TEXT.replace("<vcount>4<", "<input semantic=\"TEXCOORD\" source=\"#xyz\" offset=\"0\" set=\"1\"/><vcount>4<");
    let bound = "target=\"#paint\"><bind_vertex_input semantic=\"uv\" input_semantic=\"TEXCOORD\" input_set=\"1\"/></instance_material>";
    let folder =
        with("a.dae", text.replace("target=\"#paint\"/>", bound).replace("<instance_node url=\"#tile\"/>", ""));
    folder.write("a.png", png_file(&[[[255, 0, 0]; 4], [[0, 0, 255]; 4]].concat()));
    let shown = Shown::new(&folder, "a.dae", "");
    assert_eq!([shown.albedo(0.35, 0.5), shown.albedo(0.65, 0.5)], [BLUE, RED]);
}
