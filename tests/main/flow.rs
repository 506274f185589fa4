//! Optical flow.

use glam::{Vec2, Vec3};
use tsuya::{Camera, Image, Mesh, Pass, Renderer, Scene, Shape};

use crate::labels::{grey, vector, with_passes};
use crate::support::*;

const SIDE: usize = 64;

/// The pictures before and after a `change`, the first with its flow.
fn frames(mut scene: Scene, next_camera: &Camera, change: impl FnOnce(&mut Scene)) -> [Image; 2] {
    let mut renderer = Renderer::new(&scene, &with_passes(SIDE as u32, SIDE as u32)).unwrap();
    let (mut image, own) =
        (renderer.render(scene.camera()).unwrap(), renderer.snapshot(&scene, scene.camera()).unwrap());
    change(&mut scene);
    renderer.update(&scene).unwrap();
    image.set_flow(&own, &renderer.snapshot(&scene, next_camera).unwrap()).unwrap();
    [image, renderer.render(next_camera).unwrap()]
}

/// The pixel that another flows to, if that is in the image.
fn landing(at: usize, flow: [f32; 2]) -> Option<usize> {
    let to = Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) + 0.5 + Vec2::from(flow);
    (to.min_element() >= 0.0 && to.max_element() < SIDE as f32).then(|| to.y as usize * SIDE + to.x as usize)
}

fn moved(x: f32, y: f32) -> [[f32; 4]; 3] {
    [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, 0.0]]
}

/// Its first triangle has no area, and so no row.
fn sheet(bend: f32) -> (Vec<[f32; 3]>, Mesh) {
    let point = |at: u32| [(at % 5) as f32 * 0.25, (at / 5) as f32 * 0.25].map(|along| along * 1.5);
    let points: Vec<_> = (0..25).map(point).map(|[x, y]| [x + bend * y * y, y, bend * (x - 0.75).abs()]).collect();
    let cells = (0..19).filter(|at| at % 5 < 4).flat_map(|at| [[at, at + 1, at + 6], [at, at + 6, at + 5]]);
    let mesh = Mesh::new(points.clone(), [[0, 0, 1]].into_iter().chain(cells));
    (points, mesh.with_uvs((0..25).map(point)))
}

#[test]
fn warping_by_flow_gives_the_next_frames_objects_and_the_same_spots_on_them() {
    let mut scene = Scene::new(Camera::look_at([0.0, 0.5, 6.0], ORIGIN));
    let shared = Shape::mesh(sheet(0.0).1);
    scene.add(Shape::quad([-3.0, -3.0, -2.0], [6.0, 0.0, 0.0], [0.0, 5.0, 0.0]), grey());
    let cloth = scene.insert(Shape::mesh(sheet(0.0).1).translated([-1.8, 0.0, 0.0]), grey());
    scene.add(shared.clone().translated([0.3, 0.3, -1.0]), grey());
    let twin = scene.insert(shared.translated([-1.5, -1.8, 0.0]), grey());
    let gone = scene.insert(Shape::sphere([1.2, -1.0, 0.0], 0.4), grey());
    let [now, next] = frames(scene, &Camera::look_at([0.8, 0.8, 5.5], ORIGIN), |scene| {
        scene.set_vertices(cloth, sheet(0.4).0).and(scene.remove(gone)).unwrap();
        scene.set_pose(twin, [[0.96, -0.28, 0.0, 0.3], [0.28, 0.96, 0.0, 0.4], [0.0, 0.0, 1.0, 0.5]]).unwrap();
    });
    // For each object: its pixels that stay in sight, and those that don't.
    let (mut counts, mut missed) = ([[0; 2]; 6], 0);
    for (at, &object) in channel(&now, "object").iter().enumerate() {
        let Vec3 { x, y, z: visible } = vector(&now, Pass::Flow, at);
        counts[object as usize][usize::from(visible == 0.0)] += 1;
        let same = landing(at, [x, y]).filter(|&to| channel(&next, "object")[to] == object);
        if visible == 1.0 {
            let (own, found) =
                (vector(&now, Pass::Uv, at), vector(&next, Pass::Uv, same.expect("it shows the object")));
            assert!(own.distance(found) < if object == 1.0 { 0.02 } else { 0.09 }, "{own} is at {found} on {object}");
        } else {
            missed += usize::from(object > 0.0 && same.is_some());
        }
    }
    assert!(counts[1..5].iter().all(|[seen, hidden]| *seen > 200 && seen > hidden), "{counts:?}");
    assert!(counts[0][0] == 0 && counts[5][0] == 0 && counts[5][1] > 50 && counts[1][1] > 100 && missed == 0);
}

#[test]
fn flow_is_in_pixels_right_and_down_and_what_turns_away_is_hidden() {
    let mut scene = Scene::new(head_on());
    let slider = scene.insert(Shape::cuboid([-0.9, 0.5, 0.0], [-0.5, 0.9, 0.1]), grey());
    let spinner = scene.insert(Shape::sphere(ORIGIN, 0.45), grey());
    let beads = |x| Shape::particles([(ORIGIN, 0.0), ([0.7, 0.7, 0.0], 0.2), ([x, -0.7, 0.0], 0.2)]);
    let pair = scene.insert(beads(0.0), grey());
    let [image, _] = frames(scene, &head_on(), |scene| {
        scene.set_pose(slider, moved(0.25, -0.125)).and(scene.set_shape(pair, beads(-0.5))).unwrap();
        scene.set_pose(spinner, [[0.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 0.0], [-1.0, 0.0, 0.0, 0.0]]).unwrap();
    });
    for (at, &object) in channel(&image, "object").iter().enumerate() {
        let (flow, point) = (vector(&image, Pass::Flow, at), vector(&image, Pass::Position, at));
        let wanted = match object as u32 {
            0 => Vec3::ZERO,
            1 => Vec3::new(8.0, 4.0, 1.0),
            2 => Vec3::new(
                (point.z - point.x) * 32.0,
                0.0,
                if point.x.abs() < 0.15 { flow.z } else { f32::from(point.x < 0.0) },
            ),
            _ => Vec3::new(if point.y < 0.0 { -16.0 } else { 0.0 }, 0.0, 1.0),
        };
        assert!(flow.abs_diff_eq(wanted, 1e-3), "{flow} is not {wanted} at {point}");
    }
    let kitti = image.encode_pass(Pass::Flow, tsuya::Format::Png, 1.0).unwrap();
    assert_eq!(image::load_from_memory(&kitti).unwrap().into_rgb16()[(8, 8)].0, [32_768 + 512, 32_768 + 256, 1]);
}

#[test]
fn a_snapshot_is_only_of_the_renderers_own_scene_and_size() {
    let mut scene = Scene::new(head_on());
    let ball = scene.insert(Shape::sphere(ORIGIN, 0.5), grey());
    let renderer = Renderer::new(&scene, &sized(8, 8, 1)).unwrap();
    let snapshot = renderer.snapshot(&scene, &head_on()).unwrap();
    assert!(render(&scene, &sized(9, 8, 1)).set_flow(&snapshot, &snapshot).unwrap_err().to_string().contains("size"));
    scene.set_pose(ball, moved(1.0, 0.0)).unwrap();
    assert!(renderer.snapshot(&scene, &head_on()).unwrap_err().to_string().contains("update the renderer"));
}

#[test]
fn the_command_gives_the_flow_of_an_animation_and_of_a_turntable() {
    let folder = crate::posing::moving().folder();
    let flags = format!("render a.glb --view 10,10 --quality draft --samples 1 --size {SIDE}x{SIDE} --passes id,flow");
    for (series, count) in [("--time-range 0,1.5 --fps 2", 3), ("--orbit 9", 9)] {
        folder.run(&format!("{flags} {series} -o {{view}}.exr"), 0);
        let images: Vec<_> = (1..=count).map(|view| read_exr(folder.path(&format!("{view:04}.exr")))).collect();
        for view in [0, count - 1] {
            let (now, next) = (&images[view], &images[(view + 1) % count]);
            let seen: Vec<usize> = (0..SIDE * SIDE).filter(|&at| now["flow.visible"][at] == 1.0).collect();
            let to = |at: usize| landing(at, [now["flow.X"][at], now["flow.Y"][at]]).unwrap();
            assert!(seen.iter().all(|&at| next["id"][to(at)] == now["id"][at]));
            assert!(seen.iter().filter(|&&at| to(at) != at).count() > 50);
            assert!(2 * seen.len() > now["id"].iter().filter(|&&id| id > 0.0).count());
        }
        // Looking ahead leaves the pictures as they are.
        folder.run(&format!("{} {series} -o plain-{{view}}.exr", flags.replace(",flow", "")), 0);
        assert!(read_exr(folder.path("plain-0002.exr"))["R"] == images[1]["R"]);
    }
    folder.fails(&format!("{flags} -o a.exr"), 2, &["flow leads from one view to the next"]);
}
