//! Formats that tsuya knows and doesn't read, and what to export in their place.

use std::path::Path;

const CAD: &str = "export a mesh from your CAD program or from FreeCAD, as glTF, 3MF or STL";
const SCENE: &str = "export it as glTF, FBX or USD";
const CONVERT: &str = "convert it to glTF or OBJ, as with Blender or `assimp export`";
const MESH: &str = "export its surface as PLY or STL, as with ParaView";
const CLOUD: &str = "export it as E57, LAS or PLY";
const SPLATS: &str = "convert it to PLY or SPZ, as with SuperSplat";

/// For each: its name, its extensions, how it starts if that tells it, and the advice.
const FORMATS: [(&str, &[&str], &[u8], &str); 27] = [
    ("an IFC building model", &["ifc", "ifczip"], b"", "convert it to glTF or OBJ, as with IfcConvert"),
    ("a STEP file of CAD surfaces", &["step", "stp", "stpz"], b"ISO-10303-21;", CAD),
    ("an IGES file of CAD surfaces", &["iges", "igs"], b"", CAD),
    ("a CAD kernel's solid", &["brep", "x_t", "x_b", "sat", "sab", "jt"], b"", CAD),
    (
        "a CAD program's own file",
        &["sldprt", "sldasm", "f3d", "fcstd", "ipt", "iam", "catpart", "catproduct"],
        b"",
        CAD,
    ),
    ("an AutoCAD drawing", &["dwg", "dxf"], b"AC10", CAD),
    ("a Rhino model", &["3dm"], b"3D Geometry File Format", "export it from Rhino as glTF or OBJ"),
    ("an OpenSCAD script", &["scad"], b"", "export it from OpenSCAD as 3MF or STL"),
    ("a Revit model", &["rvt", "rfa"], b"", "export it from Revit as FBX"),
    ("a Blender project", &["blend", "blend1"], b"BLENDER", "export it from Blender as glTF"),
    ("a 3ds Max scene", &["max"], b"", SCENE),
    ("a Maya scene", &["ma", "mb"], b"//Maya ASCII", SCENE),
    ("a Cinema 4D project", &["c4d"], b"", SCENE),
    ("a SketchUp model", &["skp"], b"", "export it from SketchUp as glTF or Collada"),
    ("a ZBrush project", &["ztl", "zpr"], b"", "export it from ZBrush as OBJ or FBX"),
    ("an Alembic cache", &["abc"], b"Ogawa", "convert it to USD or glTF, as with Blender"),
    ("a 3D Studio mesh", &["3ds"], b"", CONVERT),
    ("a LightWave object", &["lwo", "lws"], b"", CONVERT),
    ("an X3D or VRML scene", &["x3d", "x3dv", "wrl", "vrml"], b"#VRML", CONVERT),
    ("an AMF model", &["amf"], b"", "export it as 3MF"),
    ("a MagicaVoxel model", &["vox"], b"VOX ", "export it from MagicaVoxel as OBJ or PLY"),
    ("a printer's G-code", &["gcode", "bgcode"], b"GCDE", "save the project as 3MF, or export the model as STL"),
    ("a VTK data set", &["vtk", "vtp", "vtu", "vti"], b"# vtk DataFile", MESH),
    ("a bare Draco mesh", &["drc"], b"DRACO", "export it as glTF, which may hold Draco's compression"),
    ("a PCL point cloud", &["pcd"], b"# .PCD v", "convert it to PLY, as with `pcl_pcd2ply`"),
    ("a scanner's own point cloud", &["rcp", "rcs", "ptx", "fls"], b"", CLOUD),
    ("a viewer's own file of Gaussian splats", &["ksplat", "sog"], b"", SPLATS),
];

/// A clause that goes on from a file's name. Its extension counts only if the file `is_unknown` otherwise.
pub fn verdict(path: &Path, head: &[u8], is_unknown: bool) -> Option<String> {
    let extension = crate::model::extension(path).0;
    let named = FORMATS.iter().find(|own| is_unknown && own.1.contains(&&*extension));
    let (name, .., advice) =
        named.or_else(|| FORMATS.iter().find(|own| !own.2.is_empty() && head.starts_with(own.2)))?;
    Some(format!("is {name}, which tsuya doesn't read: {advice}"))
}
