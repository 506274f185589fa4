//! What the tests share.

use std::collections::HashMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Output;

use exr::prelude::read_first_flat_layer_from_file;
use tsuya::{Background, Camera, Filter, Format, Image, Material, Pass, Renderer, Scene, Settings, Shape, SimdLevel};

pub const WHITE: [f32; 3] = [1.0; 3];
pub const ORIGIN: [f32; 3] = [0.0; 3];
pub const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// A scene file that renders at once. Tests append to it, or replace parts of it.
pub const SMALL_SCENE: &str = r#"version = 1

[image]
width = 24
height = 16

[render]
samples = 4

[camera]
from = [0, 0, 5]
at = [0, 0, 0]

[background]
color = 0.5

[materials.clay]
type = "diffuse"
color = [0.8, 0.4, 0.2]

[[objects]]
type = "sphere"
center = [0, 0, 0]
radius = 1
material = "clay"
"#;

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn sized(width: u32, height: u32, samples: u32) -> Settings {
    Settings::default().with_size(width, height).with_samples(samples).with_filter(Filter::Box)
}

/// An empty scene under a uniform background of radiance 1.
pub fn furnace(camera: Camera) -> Scene {
    let mut scene = Scene::new(camera);
    scene.set_background(Background::color(WHITE));
    scene
}

/// Looks down -z at the square from -1 to 1, which fills a square image.
pub fn head_on() -> Camera {
    Camera::look_at([0.0, 0.0, 5.0], ORIGIN).with_orthographic(2.0)
}

/// That square, facing the camera, at the height `z`.
pub fn square(z: f32) -> Shape {
    Shape::quad([-1.0, -1.0, z], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0])
}

/// A floor of albedo 0.5 at y = 0, and a camera that sees only a speck of it, at the origin.
pub fn floor_speck() -> Scene {
    let mut scene = Scene::new(Camera::look_at([0.0, 0.01, 0.0], ORIGIN).with_orthographic(1e-3));
    scene.add(Shape::plane(ORIGIN, UP), Material::diffuse(0.5));
    scene
}

/// The mean of the red channel, over 256 pixels.
pub fn brightness(scene: &Scene, samples: u32) -> f32 {
    mean(channel(&render(scene, &sized(16, 16, samples)), "R"))
}

/// A scene file with these `tables`, whose camera looks down -z at a speck around the point (`x`, `y`).
pub fn speck([x, y]: [f32; 2], tables: &str) -> Folder {
    let camera = format!("from = [{x}, {y}, 6], at = [{x}, {y}, 0], projection = 'orthographic', height = 0.002");
    Folder::with_scene(&format!("version = 1\ncamera = {{ {camera} }}\n{tables}"))
}

/// The mean red, green and blue of a scene file, over 256 pixels and with hardly a limit on depth.
pub fn mean_color(folder: &Folder, samples: u32) -> [f32; 3] {
    let image = render(&folder.load(), &sized(16, 16, samples).with_max_depth(2000));
    ["R", "G", "B"].map(|name| mean(channel(&image, name)))
}

#[track_caller]
pub fn assert_color(actual: [f32; 3], expected: [f32; 3], tolerance: f32) {
    let is_near = actual.iter().zip(expected).all(|(own, other)| (own - other).abs() <= tolerance);
    assert!(is_near, "{actual:?} is not within {tolerance} of {expected:?}");
}

/// A NumPy file of 32-bit floats with this `shape`, such as "2, 3, 4".
pub fn npy_file(shape: &str, values: &[f32]) -> Vec<u8> {
    let header = format!("{:117}\n", format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}"));
    let values = values.iter().flat_map(|value| value.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(values).collect()
}

pub fn png(image: &Image) -> image::RgbaImage {
    image::load_from_memory(&image.encode(Format::Png).unwrap()).unwrap().into_rgba8()
}

/// Requires every sample to be finite.
pub fn render(scene: &Scene, settings: &Settings) -> Image {
    let image = Renderer::new(scene, settings).unwrap().render(scene.camera()).unwrap();
    assert_eq!(image.invalid_samples(), 0);
    image
}

pub fn at_every_level(scene: &Scene, settings: &Settings, check: impl Fn(&Image)) {
    for level in SimdLevel::available() {
        println!("at level {level}");
        check(&render(scene, &settings.clone().with_simd(level)));
    }
}

/// A development build has only one.
pub fn slowest_level() -> String {
    SimdLevel::available().last().unwrap().to_string()
}

pub fn channel<'a>(image: &'a Image, name: &str) -> &'a [f32] {
    image.channel(name).unwrap()
}

pub fn mean(values: &[f32]) -> f32 {
    (values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64) as f32
}

/// The mean squared difference between the green of two seeds.
pub fn noise(scene: &Scene, settings: &Settings) -> f32 {
    let [one, other] = [1, 2].map(|seed| render(scene, &settings.clone().with_seed(seed)));
    mean(&Vec::from_iter(channel(&one, "G").iter().zip(channel(&other, "G")).map(|(a, b)| (a - b).powi(2))))
}

/// Of the 4x4 blocks of two square pictures, clipped at 2, the share that are within 10% of each other.
pub fn share_of_like_blocks(one: &[f32], other: &[f32], side: usize) -> f32 {
    let sum = |values: &[f32], block: usize| {
        let corner = block / (side / 4) * 4 * side + block % (side / 4) * 4;
        (0..16).map(|at| values[corner + at / 4 * side + at % 4].min(2.0)).sum::<f32>()
    };
    let blocks = side * side / 16;
    (0..blocks).filter(|&block| (sum(one, block) / sum(other, block) - 1.0).abs() < 0.1).count() as f32 / blocks as f32
}

pub fn center(image: &Image) -> [f32; 4] {
    image.pixel(image.size()[0] / 2, image.size()[1] / 2)
}

pub fn bits(image: &Image) -> Vec<u32> {
    let channels = ["R", "G", "B", "A", "distance", "Z", "normal.X", "albedo.G", "id"]
        .into_iter()
        .filter_map(|name| image.channel(name));
    channels.flatten().map(|value| value.to_bits()).collect()
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_all_near(values: &[f32], expected: f32, tolerance: f32) {
    for &value in values {
        assert_near(value, expected, tolerance);
    }
}

pub fn read_exr(path: impl AsRef<Path>) -> HashMap<String, Vec<f32>> {
    let path = path.as_ref();
    let file = read_first_flat_layer_from_file(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let channels = file.layer_data.channel_data.list.iter();
    channels.map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect())).collect()
}

/// A scratch folder to run the command in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `text` in `scene.toml`.
    pub fn with_scene(text: &str) -> Self {
        let folder = Self::new();
        folder.write("scene.toml", text);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), &contents).unwrap();
        // The fuzzers start from what the tests write.
        if let Some(seeds) = std::env::var_os("TSUYA_SEEDS").filter(|_| contents.as_ref().len() < 20_000) {
            let own = format!("{:x}", xxhash_rust::xxh3::xxh3_64(contents.as_ref()));
            let extension = self.path(name).extension().unwrap_or_default().to_ascii_lowercase();
            fs::write(Path::new(&seeds).join(own).with_extension(extension), contents).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn load(&self) -> Scene {
        Scene::load(self.path("scene.toml")).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Renders `scene.toml` as it stands.
    pub fn render(&self) -> Image {
        let scene = self.load();
        render(&scene, scene.settings())
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tsuya"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// The command, in a shell that first runs `setup`.
    #[cfg(unix)]
    pub fn in_shell(&self, setup: &str, arguments: &str) -> std::process::Command {
        let (mut command, script) = (std::process::Command::new("sh"), format!("{setup}; exec \"$0\" {arguments}"));
        command.current_dir(&self.0).args(["-c", &script, env!("CARGO_BIN_EXE_tsuya")]);
        command
    }

    pub fn wait_for(&self, name: &str) {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(5));
        assert!((0..6000).any(|_| self.path(name).exists() || (pause(), false).1), "{name} never appeared");
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "tsuya {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    /// Requires the exit status, and each of `phrases` in the message.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let message = String::from_utf8(self.run(arguments, status).stderr).unwrap();
        for phrase in phrases {
            assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}");
        }
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_slice(&self.run(&format!("{arguments} --json"), 0).stdout).unwrap()
    }
}

/// A model in a scene file, seen head-on from z = 5 with every pass. The picture spans -2 to 2 in 40 pixels.
pub struct Shown(pub Image, pub Vec<String>);

impl Shown {
    /// `keys` go into the model's table, and may be followed by other tables.
    pub fn new(folder: &Folder, file: &str, keys: &str) -> Self {
        let camera = "camera = { from = [0, 0, 5], at = [0, 0, 0], projection = 'orthographic', height = 4 }";
        folder.write(
            "scene.toml",
            format!("version = 1\n{camera}\n[[objects]]\ntype = 'model'\nfile = '{file}'\n{keys}"),
        );
        let (scene, passes) = (folder.load(), [Pass::Albedo, Pass::Normal, Pass::Z, Pass::Id]);
        Self(render(&scene, &passes.into_iter().fold(sized(40, 40, 4), Settings::with_pass)), scene.warnings().to_vec())
    }

    pub fn of(file: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Folder::new();
        folder.write(file, contents);
        Self::new(&folder, file, "")
    }

    pub fn at(&self, name: &str, x: f32, y: f32) -> f32 {
        channel(&self.0, name)[((2.0 - y) * 10.0) as usize * 40 + ((x + 2.0) * 10.0) as usize]
    }

    pub fn albedo(&self, x: f32, y: f32) -> [f32; 3] {
        ["albedo.R", "albedo.G", "albedo.B"].map(|name| (self.at(name, x, y) * 100.0).round() / 100.0)
    }

    pub fn covers(&self, x: f32, y: f32) -> bool {
        self.at("id", x, y) > 0.0
    }

    pub fn area(&self) -> f32 {
        channel(&self.0, "id").iter().filter(|&&id| id > 0.0).count() as f32 / 100.0
    }

    #[track_caller]
    pub fn warns(&self, phrase: &str) {
        assert_eq!(self.1.iter().filter(|warning| warning.contains(phrase)).count(), 1, "{:?}", self.1);
    }
}

/// A PNG of one row.
pub fn png_file(pixels: &[[u8; 3]]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let image = image::RgbImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A box from (0, 0, 0) to (2, 1, 1).
pub const BRICK: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 0 0 1\nv 2 0 1\nv 2 1 1\nv 0 1 1
f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

/// The first and last columns and rows in which the `id` pass has an object.
pub fn extent(ids: &[f32], width: usize) -> [usize; 4] {
    let places = || (0..ids.len()).filter(|&at| ids[at] > 0.0);
    let (columns, rows) = (|| places().map(|at| at % width), || places().map(|at| at / width));
    [columns().min(), columns().max(), rows().min(), rows().max()].map(|side| side.expect("something is in view"))
}

/// Requires the default look to show all of a model, large and in the middle.
#[track_caller]
pub fn assert_framed(folder: &Folder, arguments: &str, [width, height]: [usize; 2]) {
    folder.run(&format!("render {arguments} --size {width}x{height} --method phong --passes id -o framed.exr"), 0);
    let sides @ [left, right, top, bottom] = extent(&read_exr(folder.path("framed.exr"))["id"], width);
    assert!(left > 0 && top > 0 && right < width - 1 && bottom < height - 1, "{sides:?} is clipped");
    assert!((left + right).abs_diff(width) <= 5 && (top + bottom).abs_diff(height) <= 5, "{sides:?} is off centre");
    assert!(5 * (right - left) > 3 * width || 5 * (bottom - top) > 3 * height, "{sides:?} is small");
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// A folder with one file.
pub fn with(file: &str, contents: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write(file, contents);
    folder
}
