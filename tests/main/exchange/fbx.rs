//! FBX as text. ufbx gives the same scene for a binary file.

use super::*;

/// In decimetres. One square is used by two nodes, of which one is turned about a pivot, and one moves.
pub const TEXT: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "",1
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",2
        P: "FrontAxisSign", "int", "Integer", "",1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",10
    }
}
Objects: {
    Geometry: 1, "Geometry::Square", "Mesh" {
        Vertices: *12 { a: 0,0,0,10,0,0,10,10,0,0,10,0 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 { a: 0,0,1,0,1,1,0,1 }
        }
    }
    Model: 2, "Model::Turned", "Mesh" {
        Properties70: {
            P: "RotationPivot", "Vector3D", "Vector", "",-2,0,0
            P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,180
        }
    }
    Model: 3, "Model::Moving", "Mesh" {
    }
    Material: 4, "Material::Green", "" {
        ShadingModel: "phong"
        Properties70: {
            P: "DiffuseColor", "Color", "", "A",0,1,0
        }
    }
    Material: 5, "Material::Textured", "" {
        ShadingModel: "lambert"
    }
    Texture: 6, "Texture::Paint", "" {
        RelativeFilename: "a.png"
    }
    AnimationStack: 7, "AnimStack::Rise", "" {
    }
    AnimationLayer: 8, "AnimLayer::Base", "" {
    }
    AnimationCurveNode: 9, "AnimCurveNode::T", "" {
    }
    AnimationCurve: 10, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,20 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",1,2
    C: "OO",1,3
    C: "OO",4,2
    C: "OO",5,3
    C: "OP",6,5, "DiffuseColor"
    C: "OO",8,7
    C: "OO",9,8
    C: "OP",9,3, "Lcl Translation"
    C: "OP",10,9, "d|Z"
}
"#;

#[test]
fn it_has_its_units_pivots_instances_materials_and_animation() {
    let folder = with("a.fbx", TEXT);
    folder.write("a.png", png_file(&[[255, 0, 0], [255, 0, 0], [0, 0, 255], [0, 0, 255]]));
    let shown = Shown::new(&folder, "a.fbx", "");
    assert_eq!((shown.area(), shown.covers(-1.35, -0.5), shown.covers(-0.35, -0.5)), (2.0, true, false));
    assert_eq!([shown.albedo(-1.0, -0.5), shown.albedo(0.25, 0.5), shown.albedo(0.75, 0.5)], [GREEN, RED, BLUE]);
    assert_eq!((shown.at("Z", 0.5, 0.5), shown.1.len()), (5.0, 0));
    assert_near(Shown::new(&folder, "a.fbx", "time = 0.5").at("Z", 0.5, 0.5), 4.0, 1e-5);
    folder.fails("render a.fbx --animation Fall", 1, &["choose from `Rise`"]);
}

#[test]
fn a_texture_may_be_embedded_and_one_that_is_missing_is_named() {
    use base64::Engine;
    let content = base64::engine::general_purpose::STANDARD.encode(png_file(&[[0, 0, 255]]));
    let video = format!(
        "Video: 11, \"Video::Paint\", \"Clip\" {{\nRelativeFilename: \"a.png\"\nContent: , \"{content}\"\n}}\nAnimationStack:"
    );
    let embedded = TEXT.replace("AnimationStack:", &video).replace("C: \"OO\",8,7", "C: \"OO\",8,7\nC: \"OO\",11,6");
    assert_eq!(Shown::of("a.fbx", embedded).albedo(0.5, 0.5), BLUE);
    Shown::of("a.fbx", TEXT).warns("`a.png` is missing");
}

#[test]
fn one_with_z_up_is_stood_up() {
    let text = TEXT.replace("\"\",1\n        P: \"UpAxisSign", "\"\",2\nP: \"UpAxisSign");
    let text = text.replace(
        "\"\",2\n        P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",1",
        "\"\",1\nP: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1",
    );
    let [min, max] = load("a.fbx", text.as_bytes()).unwrap().bounds().unwrap();
    assert_color([0, 1, 2].map(|axis| max[axis] - min[axis]), [2.4, 0.0, 2.0], 1e-5);
}

#[test]
fn one_that_is_cut_off_is_refused() {
    assert_refused_if_cut("a.fbx", TEXT.as_bytes(), TEXT.len() - 2);
}

#[test]
fn lines_may_end_in_any_way() {
    let bounds = |end| load("a.fbx", TEXT.replace('\n', end).as_bytes()).unwrap().bounds().unwrap();
    assert_eq!([bounds("\r"), bounds("\r\n")], [bounds("\n"); 2]);
}
