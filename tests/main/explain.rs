//! `tsuya explain`, `render --show` and `tsuya generate`.

use serde_json::{Value, json};

use crate::support::*;

fn three(value: &Value) -> [f32; 3] {
    serde_json::from_value::<[f64; 3]>(value.clone()).unwrap().map(|number| number as f32)
}

fn text(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(folder.run(arguments, 0).stdout).unwrap()
}

#[test]
fn it_gives_the_bits_of_the_rendered_pixel_and_accounts_for_its_light() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(6));
    folder.write("brick.obj", BRICK);
    ["lights", "lamps", "textures", "glass"].iter().for_each(|name| drop(folder.run(&format!("new {name}"), 0)));
    let inputs = ["lights.toml", "lamps.toml --clamp 2", "textures.toml", "glass.toml", "brick.obj"];
    for (input, method) in inputs.into_iter().flat_map(|input| [(input, "path"), (input, "phong")]) {
        let flags = format!("{input} --size 50x28 --samples 21 --seed 5 --exposure 0 --method {method}");
        folder.run(&format!("render {flags} -o a.exr -o a.png"), 0);
        let (linear, bytes) = (read_exr(folder.path("a.exr")), image::open(folder.path("a.png")).unwrap().into_rgba8());
        for (x, y) in (0..5).map(|_| (random.u32(..50), random.u32(..28))) {
            let (told, at) = (folder.json(&format!("explain {flags} {x} {y}")), (y * 50 + x) as usize);
            assert_eq!(
                three(&told["color"]).map(f32::to_bits),
                ["R", "G", "B"].map(|name| linear[name][at].to_bits()),
                "{flags} {x} {y}"
            );
            assert_eq!(told["bytes"], json!(bytes.get_pixel(x, y).0));
            let green =
                |items: &Value| items.as_array().unwrap().iter().map(|item| three(&item["light"])[1]).sum::<f32>();
            if input != "brick.obj" {
                assert_near(green(&told["sources"]), linear["G"][at], 1e-4 * linear["G"][at].max(1.0));
            }
            for path in told["paths"].as_array().unwrap() {
                let gathered: f32 = path["steps"].as_array().unwrap().iter().map(|step| green(&step["lights"])).sum();
                assert_near(gathered, three(&path["color"])[1], 1e-4 * gathered.max(1.0));
            }
        }
    }
}

const LESSON: &str = r#"version = 1
image = { width = 9, height = 9 }
render = { method = "phong", samples = 1 }
camera = { from = [0, 0, 5], at = [0, 0, 0] }
lights = [
  { type = "ambient", intensity = 0.2 },
  { type = "directional", direction = [0, -0.6, -0.8], intensity = 1 },
  { type = "point", position = [4, 0, 5], intensity = 9 },
  { type = "directional", direction = [0, 0, 1], intensity = 1 },
]
objects = [
  { type = "sphere", name = "<b>&\u001b", center = [0, 0, 0], radius = 1, material = { type = "phong", color = 0.5, specular = 0.5, shininess = 2 } },
  { type = "sphere", center = [2, 0, 3], radius = 0.1 },
  { type = "sphere", center = [0, 0, 9], radius = 1 },
  { type = "sphere", center = [0, 0, 5], radius = 0.5 },
]"#;

#[test]
fn the_ray_caster_shows_its_quadratics_and_terms() {
    let folder = Folder::with_scene(LESSON);
    let told = text(&folder, "explain scene.toml 4 4");
    for phrase in [
        "t² - 10 t + 24 = 0, b² - 4ac = 4",
        "t = 4 or 6",
        "no real roots",
        "behind the ray",
        "starts inside",
        "N = (0, 0, 1)",
        "Kd Ia = (0.1, 0.1, 0.1)",
        "N·L = 0.8",
        "R = (0, -0.6, 0.8)",
        "blocked by object 2",
        "faces away",
        "+ diffuse  (0.4, 0.4, 0.4)",
        "+ specular (0.32, 0.32, 0.32)",
        "(234, 234, 234)",
    ] {
        assert!(told.contains(phrase), "`{phrase}` is not in:\n{told}");
    }
    folder.run("explain scene.toml 4 4 --svg a.svg", 0);
    let drawing = String::from_utf8(folder.read("a.svg")).unwrap();
    assert!(
        drawing.contains("&lt;b&gt;&amp;")
            && drawing.contains(">N<")
            && !drawing.contains('\x1b')
            && !told.contains('\x1b')
    );
    folder.fails("explain scene.toml 9 0", 2, &["(8, 8)"]);
}

#[test]
fn a_path_tells_refraction_from_total_internal_reflection() {
    let cube = "{ type = 'box', min = [-1, -1, -1], max = [1, 1, 1], material = { type = 'glass', fresnel = 'none' } }";
    let camera = "camera = { from = [-1.5, 0, 3], at = [0.5, 0, 1], fov = 0.1 }";
    let folder = Folder::with_scene(&format!("version = 1\n{camera}\nbackground.color = 1\nobjects = [{cube}]"));
    let told = folder.json("explain scene.toml 0 0 --size 1x1");
    let events: Vec<&Value> = told["paths"][0]["steps"].as_array().unwrap().iter().map(|step| &step["event"]).collect();
    assert_eq!(json!(events), json!(["refraction", "total-reflection", "refraction", null]));
    assert_eq!(told["sources"], json!([{ "source": "the background", "light": [1.0, 1.0, 1.0] }]));
    assert!(text(&folder, "explain scene.toml 0 0 --size 1x1 --max-depth 2").contains("the depth limit ends the path"));
}

#[test]
fn a_terminal_gets_the_picture_in_its_own_way() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let folder = Folder::with_scene(SMALL_SCENE);
    let with = |name: &str, value: &str, size: &str| {
        let output = folder
            .command(&format!("render scene.toml --show --size {size}"))
            .env_clear()
            .env(name, value)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let kitty = with("TERM", "xterm-kitty", "300x200");
    let chunks: Vec<(&str, &str)> =
        kitty.trim_end().split_terminator("\x1b\\").map(|chunk| chunk.split_once(';').unwrap()).collect();
    assert!(
        chunks[0].0.starts_with("\x1b_Ga=T,f=100")
            && chunks[0].0.ends_with("m=1")
            && chunks[chunks.len() - 1].0 == "\x1b_Gm=0"
    );
    assert!(
        BASE64_STANDARD.decode(chunks.iter().map(|chunk| chunk.1).collect::<String>()).unwrap()
            == folder.read("scene.png")
    );
    assert!(
        with("LC_TERMINAL", "iTerm2", "24x16")
            .ends_with(&format!(":{}\x07\n", BASE64_STANDARD.encode(folder.read("scene.png"))))
    );
    let blocks = with("TERM", "xterm", "24x15");
    assert!(blocks.starts_with("\x1b[38;2;188;188;188;48;2;188;188;188m▀") && blocks.matches('▀').count() == 24 * 8);
}

#[test]
fn the_schema_takes_every_example_and_refuses_mistakes() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("urn:scene", serde_json::from_str(&text(&Folder::new(), "generate schema")).unwrap())
        .unwrap();
    let schema = compiler.compile("urn:scene", &mut schemas).unwrap();
    let fault =
        |text: &str| schemas.validate(&toml::from_str(text).unwrap(), schema).err().map(|error| format!("{error:#}"));
    let files = ["scenes", "tests/reference"]
        .into_iter()
        .flat_map(|folder| project_file(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().unwrap() == "toml")
        .for_each(|path| assert_eq!(fault(&std::fs::read_to_string(path).unwrap()), None));
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    assert_eq!(fault(&text(&folder, "new --from brick.obj --up z --material gold -o -")), None);
    for (right, wrong) in [
        ("radius = 1", "radios = 1"),
        ("radius = 1", ""),
        ("\"diffuse\"", "\"matte\""),
        ("samples = 4", "method = 'fong'"),
        ("[0, 0, 5]", "[0, 5]"),
        ("color = [", "fuzz = ["),
    ] {
        assert!(fault(&SMALL_SCENE.replace(right, wrong)).is_some(), "{wrong}");
    }
}

#[test]
fn the_man_page_and_completions_know_the_flags() {
    assert!(text(&Folder::new(), "generate man").contains("checkpoint\\-every"));
    assert!(
        ["bash", "zsh", "fish"]
            .iter()
            .all(|shell| text(&Folder::new(), &format!("generate {shell}")).contains("checkpoint-every"))
    );
}
