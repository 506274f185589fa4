//! USD as text, as the same layer in binary, and in a package.

use super::*;

pub const TEXTURED: &str = r#"#usda 1.0
(metersPerUnit = 1)
def Mesh "Square" {
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    texCoord2f[] primvars:st = [(0, 0), (1, 0)] (interpolation = "faceVarying")
    int[] primvars:st:indices = [0, 1, 1, 0]
    rel material:binding = <Paint>
    def Material "Paint" {
        token outputs:surface.connect = <Surface.outputs:surface>
        def Shader "Surface" {
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = <../Image.outputs:rgb>
            float inputs:opacity = 1
        }
        def Shader "Image" {
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @a.png@
            float4 inputs:scale = (1, 1, 0.5, 1)
        }
    }
}
"#;

fn halves() -> Vec<u8> {
    png_file(&[[255, 0, 0], [255, 0, 0], [0, 0, 255], [0, 0, 255]])
}

#[test]
fn a_stage_has_its_instances_subsets_variants_skins_and_times_in_every_encoding() {
    let package = zip(&[("stage.usdc", &fixture("stage.usdc")), ("unused.usda", TEXTURED.as_bytes())]);
    for (name, bytes) in [("a.usda", fixture("stage.usda")), ("a.usd", fixture("stage.usdc")), ("a.usdz", package)] {
        let folder = with(name, bytes);
        let shown = Shown::new(&folder, name, "");
        let colors = [[-1.25, 1.25], [-0.75, 1.25], [1.25, 0.75], [0.75, 0.75]].map(|[x, y]| shown.albedo(x, y));
        assert_eq!(colors, [BLUE, RED, BLUE, RED]);
        assert_near(shown.at("Z", -1.0, -1.0), 4.5, 0.01);
        assert_eq!((shown.at("Z", 1.0, -1.0), shown.1.len()), (5.0, 1));
        shown.warns("`BasisCurves`");
        let later = Shown::new(&folder, name, "time = 0.5\nvariant = 'block'");
        assert_eq!([[1.25, 0.75], [1.0, -1.0], [-1.0, -1.0]].map(|[x, y]| later.at("Z", x, y)), [4.0, 3.5, 4.75]);
        assert_eq!(folder.json(&format!("check {name}"))["cameras"][0], "Eye");
    }
}

#[test]
fn layers_and_textures_are_found_in_the_package_or_the_folder_and_nowhere_else() {
    let root = |path: &str| {
        format!(
            "#usda 1.0\n(metersPerUnit = 1)\ndef \"A\" (references = @{path}@) {{}}\ndef Sphere \"B\" {{ double radius = 0.01 }}\n"
        )
    };
    let inner = root("parts/b.usda");
    let (files, folder) = (
        [("a.usda", inner.as_bytes()), ("parts/b.usda", TEXTURED.as_bytes()), ("parts/a.png", &halves())],
        Folder::new(),
    );
    files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    for shown in [Shown::new(&folder, "a.usda", ""), Shown::of("a.usdz", zip(&files))] {
        assert_eq!([shown.albedo(0.25, 0.5), shown.albedo(0.75, 0.5)], [RED, [0.0, 0.0, 0.5]]);
    }
    folder.write("other/c.usda", root("../parts/b.usda"));
    Shown::new(&folder, "other/c.usda", "").warns("outside the model's folder");
}

#[test]
fn an_opacity_of_zero_is_a_pane_of_glass_unless_it_means_presence() {
    let clear = TEXTURED.replace("opacity = 1", "opacity = 0");
    assert_eq!(Shown::of("a.usda", &clear).area(), 1.0);
    assert_eq!(
        Shown::of("a.usda", clear.replace("opacity = 0", "opacity = 0\ntoken inputs:opacityMode = \"presence\""))
            .area(),
        0.0
    );
}

#[test]
fn z_is_up_where_the_stage_says_so() {
    let [min, max] =
        load("a.usda", TEXTURED.replace("metersPerUnit = 1", "upAxis = \"Z\"").as_bytes()).unwrap().bounds().unwrap();
    assert_color([0, 1, 2].map(|axis| max[axis] - min[axis]), [0.01, 0.0, 0.01], 1e-7);
}

#[test]
fn cycles_and_files_that_are_cut_off_are_refused() {
    with("a.usda", "#usda 1.0\ndef \"A\" (references = </B>) {}\ndef \"B\" (references = </A>) {}").fails(
        "render a.usda",
        1,
        &["refers to itself"],
    );
    with("a.usda", TEXTURED.replace("[4]", "[4")).fails("render a.usda", 1, &["a.usda:5:5"]);
    let [text, binary] = ["stage.usda", "stage.usdc"].map(fixture);
    assert_refused_if_cut("a.usda", &text, text.len() - 2);
    assert_refused_if_cut("a.usdc", &binary, binary.len());
}

#[test]
fn a_count_of_names_that_is_far_too_large_takes_no_memory() {
    let mut file = fixture("stage.usdc");
    let entry = file.windows(6).rposition(|name| name == b"TOKENS").unwrap();
    let start = u64::from_le_bytes(file[entry + 16..][..8].try_into().unwrap()) as usize;
    let bounds = load("a.usdc", &file).unwrap().bounds();
    file[start..][..16].fill(0xff);
    assert_eq!(load("a.usdc", &file).unwrap().bounds(), bounds);
}

/// Each half width is what Pixar's library gives.
#[test]
fn the_strongest_opinion_gives_a_cube_its_size() {
    let asset =
        "#usda 1.0\n(defaultPrim = \"a\")\nclass \"c\" {}\ndef Cube \"a\" (inherits = </c>) {\ndouble size = 4\n}\n";
    let sets = "variantSet \"x\" = {\n\"on\" (variants = {\nstring y = \"big\"\n}) {}\n}\nvariantSet \"y\" = {\n\"big\" {\ndouble size = 10\n}\n}";
    let instancer = "rel prototypes = </p/c>\nint[] protoIndices = [0, 0]\npoint3f[] positions = [(2, 0, 0), (50, 0, 0)]\ndef Cube \"c\" {}";
    for (text, wanted) in [
        ("def \"a\" (references = @b.usda@) {}".to_owned(), 2.0),
        ("def \"a\" (payload = @b.usdz@) {}".to_owned(), 2.0),
        ("def \"a\" (references = @b.usdz[b.usda]@</a>) {\ndouble size = 6\n}".to_owned(), 3.0),
        ("class \"c\" {\ndouble size = 10\n}\ndef \"a\" (references = @b.usda@) {}".to_owned(), 5.0),
        (
            format!(
                "def Cube \"a\" (variants = {{\nstring x = \"on\"\n}}; variantSets = [\"x\", \"y\"]) {{\n{sets}\n}}"
            ),
            5.0,
        ),
        (format!("def PointInstancer \"p\" (inactiveIds = [1]) {{\n{instancer}\n}}"), 3.0),
        ("def Cube \"a\" (doc = \"\"\"a \\\"b\\\"\"\"\") {\ndouble size = 8 (displayUnit = mm)\n}".to_owned(), 4.0),
    ] {
        let folder = with("a.usda", format!("#usda 1.0\n(metersPerUnit = 1)\n{text}\n"));
        folder.write("b.usda", asset);
        folder.write("b.usdz", zip(&[("b.usda", asset.as_bytes())]));
        assert_eq!(Scene::load(folder.path("a.usda")).unwrap().bounds().unwrap()[1][0], wanted, "{text}");
    }
    with("a.usda", "#usda 1.0\ndef \"a\" (references = @b.usda@) {}").fails(
        "render a.usda",
        1,
        &["nothing to draw", "`b.usda` is missing"],
    );
}
