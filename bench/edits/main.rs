//! Times edits against a fresh build, and instances against baked meshes: `cargo bench --bench edits`.
//!
//! It uses one thread and, on Linux, counts the process's CPU time, so a busy machine matters less.

use std::f32::consts::TAU;
use std::sync::LazyLock;
use std::time::Instant;

use tsuya::{Background, Camera, Error, Light, Material, Mesh, Method, ObjectId, Renderer, Scene, Settings, Shape};

fn seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let nanoseconds = |task: std::fs::DirEntry| {
        std::fs::read_to_string(task.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    // The kernel brings a thread's count up to date when it yields.
    std::thread::sleep(std::time::Duration::from_micros(50));
    let tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    tasks.filter_map(nanoseconds).reduce(|sum, own| sum + own).map_or(START.elapsed().as_secs_f64(), |sum| sum / 1e9)
}

/// The seconds that `work` takes, not counting the dropping of its result.
fn timed<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<f64, Error> {
    let start = seconds();
    work().map(|_result| seconds() - start)
}

/// The vertices of a rippled ring, `steps` around its tube and twice as many along it.
fn ring_vertices(steps: u32, phase: f32) -> impl Iterator<Item = [f32; 3]> {
    (0..2 * steps * steps).map(move |index| {
        let (along, around) =
            ((index / steps) as f32 / (2 * steps) as f32 * TAU, (index % steps) as f32 / steps as f32 * TAU);
        let tube = 0.13 + 0.02 * (7.0 * along + phase).sin();
        let radius = 0.3 + tube * around.cos();
        [radius * along.cos(), tube * around.sin(), radius * along.sin()]
    })
}

/// It has 4 `steps`² triangles.
fn ring(steps: u32) -> Shape {
    let vertex = |along: u32, around: u32| along % (2 * steps) * steps + around % steps;
    let quad = |index: u32| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| vertex(index / steps + i, index % steps + j));
        [[a, b, c], [a, c, d]]
    };
    Shape::mesh(Mesh::new(ring_vertices(steps, 0.0), (0..2 * steps * steps).flat_map(quad)).with_smooth(true))
}

/// `side` by `side` shapes, tilted at random, on a floor.
fn field(side: u32, mut shape: impl FnMut() -> Shape) -> (Scene, Vec<ObjectId>) {
    let (size, mut random) = (side as f32, fastrand::Rng::with_seed(0));
    let mut scene = Scene::new(Camera::look_at([0.0, 0.5 * size + 0.5, 0.8 * size + 0.5], [0.0; 3]));
    scene.set_background(Background::gradient([1.0; 3], [0.5, 0.7, 1.0]));
    scene.add_light(Light::directional([-1.0, -2.0, -1.0], [1.0; 3]));
    scene.add(Shape::plane([0.0, -0.45, 0.0], [0.0, 1.0, 0.0]), Material::diffuse(0.5));
    let add = |index: u32| {
        let [x, z] = [index % side, index / side].map(|place| place as f32 + 0.5 - 0.5 * size);
        let placed = shape().rotated([0; 3].map(|_| random.f32() * 360.0)).translated([x, 0.0, z]);
        scene.insert(placed, Material::diffuse([0.8, 0.5, 0.3]))
    };
    let objects = (0..side * side).map(add).collect();
    (scene, objects)
}

/// The best time of each for one picture, as they take turns.
fn race(renderers: [&Renderer; 2], camera: &Camera) -> Result<[f64; 2], Error> {
    let mut best = [f64::INFINITY; 2];
    for turn in 0..10 {
        best[turn % 2] = best[turn % 2].min(timed(|| renderers[turn % 2].render(camera))?);
    }
    Ok(best)
}

fn edits(settings: &Settings) -> Result<(), Error> {
    type Edit = fn(&mut Scene, ObjectId, f32) -> Result<(), Error>;
    let shift: Edit = |scene, object, amount| {
        scene.set_pose(object, [[1.0, 0.0, 0.0, 0.3 * amount], [0.0, 1.0, 0.0, amount], [0.0, 0.0, 1.0, 0.0]])
    };
    let kinds: [(&str, usize, Edit); 5] = [
        ("Moving one, 1,000 times", 1000, shift),
        ("Moving one", 20, shift),
        ("New vertices for one", 20, |scene, object, amount| scene.set_vertices(object, ring_vertices(50, amount))),
        ("A new material", 20, |scene, object, amount| scene.set_material(object, Material::diffuse(amount))),
        ("Removing one", 20, |scene, object, _| scene.remove(object)),
    ];
    let ((original, objects), mut random) = (field(10, || ring(50)), fastrand::Rng::with_seed(1));
    let mut build = f64::INFINITY;
    for _ in 0..3 {
        build = build.min(timed(|| Renderer::new(&original, settings))?);
    }
    println!("Building 100 meshes of 10,000 triangles: {:.0} ms", 1e3 * build);
    for (name, count, edit) in kinds {
        let (mut scene, mut renderer, mut total) = (original.clone(), Renderer::new(&original, settings)?, 0.0);
        for step in 0..count {
            edit(&mut scene, objects[step * 37 % objects.len()], random.f32())?;
            total += timed(|| renderer.update(&scene))?;
        }
        let (mean, [edited, fresh]) =
            (total / count as f64, race([&renderer, &Renderer::new(&scene, settings)?], scene.camera())?);
        let (share, ratio) = (100.0 * mean / build, edited / fresh);
        println!(
            "{name}: {:.2} ms each, {share:.2}% of the build; a picture then takes {ratio:.2}x a fresh one's time",
            1e3 * mean
        );
    }
    Ok(())
}

fn instances(settings: &Settings) -> Result<(), Error> {
    for (side, steps) in [(2, 250), (10, 50), (100, 5)] {
        let shared = ring(steps);
        let (instanced, baked) = (field(side, || shared.clone()).0, field(side, || ring(steps)).0);
        for method in [Method::Path, Method::Phong] {
            let settings = settings.clone().with_method(method);
            let renderers = [&Renderer::new(&instanced, &settings)?, &Renderer::new(&baked, &settings)?];
            let [instanced, baked] = race(renderers, baked.camera())?;
            println!(
                "{} meshes of {} triangles, {method}: instanced {instanced:.3} s, baked {baked:.3} s, {:.2}x",
                side * side,
                4 * steps * steps,
                instanced / baked
            );
        }
    }
    Ok(())
}

/// The argument `edits` or `instances` runs only that half.
fn main() -> Result<(), Error> {
    let settings = Settings::default().with_size(320, 180).with_samples(16).with_threads(1);
    let is_named = |half: &str| std::env::args().any(|argument| argument == half);
    if !is_named("instances") {
        edits(&settings)?;
    }
    if !is_named("edits") {
        instances(&settings)?;
    }
    Ok(())
}
