//! Distorted, fisheye and equirectangular cameras, and far clipping.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3};
use tsuya::{Background, Camera, Image, Material, Method, Pass, Projection, Renderer, Scene, Shape, Visibility};

use crate::support::*;

const SIZE: [u32; 2] = [64, 48];
const K: [[f64; 3]; 3] = [[30.0, 0.0, 30.2], [0.0, 31.0, 24.9], [0.0, 0.0, 1.0]];
const BARREL: [f64; 5] = [-0.28, 0.07, 0.002, -0.001, -0.002];
const RATIONAL: [f64; 8] = [0.53, -2.65, 5e-4, -1e-4, 1.56, 0.41, -2.47, 1.49];
const FISHEYE: [f64; 4] = [-0.04, 0.01, -0.003, 0.0002];

fn pose() -> (DMat3, DVec3) {
    (DMat3::from_axis_angle(DVec3::new(1.0, 2.0, 2.0) / 3.0, 0.7), DVec3::new(0.2, -0.1, 0.3))
}

fn calibrated(is_fisheye: bool, terms: &[f64]) -> Camera {
    let ((r, t), make) = (pose(), if is_fisheye { Camera::from_opencv_fisheye } else { Camera::from_opencv });
    make(K, r.transpose().to_cols_array_2d(), t.into(), SIZE, terms).unwrap()
}

/// The formulas in OpenCV's manual.
fn projected(point: DVec3, is_fisheye: bool, terms: &[f64]) -> DVec2 {
    let (local, k) = (pose().0 * point + pose().1, |at: usize| terms.get(at).copied().unwrap_or(0.0));
    let bent = if is_fisheye {
        let angle = local.truncate().length().atan2(local.z);
        local.truncate().normalize() * (angle + (0..4).map(|at| k(at) * angle.powi(2 * at as i32 + 3)).sum::<f64>())
    } else {
        let (x, y) = (local.x / local.z, local.y / local.z);
        let s = x * x + y * y;
        let radial = (1.0 + s * (k(0) + s * (k(1) + s * k(4)))) / (1.0 + s * (k(5) + s * (k(6) + s * k(7))));
        DVec2::new(
            x * radial + 2.0 * k(2) * x * y + k(3) * (s + 2.0 * x * x),
            y * radial + k(2) * (s + 2.0 * y * y) + 2.0 * k(3) * x * y,
        )
    };
    bent * DVec2::new(K[0][0], K[1][1]) + DVec2::new(K[0][2], K[1][2])
}

/// The direction of each pixel's ray, from how far it goes to planes on either side of the eye along each axis.
fn directions(camera: &Camera, [width, height]: [u32; 2]) -> Vec<(DVec2, DVec3)> {
    let settings = sized(width, height, 1).with_method(Method::Phong).with_pass(Pass::Distance).with_pass(Pass::Id);
    let [x, y, z] = [DVec3::X, DVec3::Y, DVec3::Z].map(|axis| {
        let mut scene = furnace(camera.clone());
        for side in [axis, -axis] {
            let point = (DVec3::from(camera.position_f64()) + side).as_vec3();
            scene.add(Shape::plane(point.into(), side.as_vec3().into()), Material::diffuse(WHITE));
        }
        let image = render(&scene, &settings);
        let hits = channel(&image, "distance").iter().zip(channel(&image, "id"));
        hits.map(|(&distance, &id)| if id == 1.0 { 1.0 } else { -1.0 } / f64::from(distance)).collect::<Vec<_>>()
    });
    let pixel = |at: usize| DVec2::new((at % width as usize) as f64, (at / width as usize) as f64);
    (0..x.len()).map(|at| (pixel(at), DVec3::new(x[at], y[at], z[at]))).collect()
}

#[test]
fn opencvs_formulas_put_each_pixels_hit_on_that_pixel() {
    for (is_fisheye, terms) in [(false, &[][..]), (false, &BARREL), (false, &RATIONAL), (true, &[]), (true, &FISHEYE)] {
        let camera = calibrated(is_fisheye, terms);
        for (pixel, direction) in directions(&camera, SIZE) {
            let point = DVec3::from(camera.position_f64()) + direction;
            assert!(projected(point, is_fisheye, terms).distance(pixel) < 0.003, "{pixel} under {terms:?}");
            let own = camera.pixel_of(point.into(), SIZE).unwrap().map(f64::from);
            assert!(pixel.distance(own.into()) < 0.003, "{pixel} under {terms:?}");
        }
    }
}

#[test]
fn a_calibration_comes_back_and_a_wrong_one_is_named() {
    for (is_fisheye, terms) in [(false, &BARREL[..]), (true, &FISHEYE)] {
        let (camera, rows) = (calibrated(is_fisheye, terms), |rows| DMat3::from_cols_array_2d(&rows).transpose());
        let (r, t) = camera.extrinsics();
        assert!(rows(camera.intrinsics(SIZE)).abs_diff_eq(rows(K), 1e-4));
        assert!(rows(r).abs_diff_eq(pose().0, 1e-6) && pose().1.abs_diff_eq(t.into(), 1e-6));
        assert!(camera.distortion().iter().zip(terms).all(|(&own, &given)| own == given as f32));
        let again = Folder::with_scene(&format!("version = 1\n{}", camera.clone().with_far(9.0).to_toml())).load();
        let again = again.camera();
        assert_eq!((again.distortion(), again.far()), (camera.distortion(), Some(9.0)));
        assert_eq!(again.intrinsics(SIZE), camera.intrinsics(SIZE));
    }
    let level = DMat3::IDENTITY.to_cols_array_2d();
    let by_columns = DMat3::from_cols_array_2d(&K).transpose().to_cols_array_2d();
    for (k, r, terms, phrase) in [
        (by_columns, level, &[][..], "by rows"),
        (K, K, &[], "not a rotation"),
        (K, level, &[0.1, 0.2, 0.3], "has 3 numbers"),
        (K, level, &[f64::NAN; 4], "distortion"),
        (K, level, &[0.1; 12], "thin prism"),
    ] {
        let message = Camera::from_opencv(k, r, [0.0; 3], SIZE, terms).unwrap_err().to_string();
        assert!(message.contains(phrase), "{message}");
    }
    let scene = SMALL_SCENE.replace("[camera]", "[camera]\nprojection = 'fisheye'\ndistortion = [0, 0, 0, 0, 0]");
    Folder::with_scene(&scene).fails("render scene.toml", 1, &["scene.toml:12:14", "k1, k2, k3 and k4"]);
}

#[test]
fn an_equirectangular_image_holds_the_whole_sphere_as_a_background_does() {
    let camera = Camera::look_at(ORIGIN, [0.0, 0.0, -1.0]).with_projection(Projection::Equirectangular);
    for (pixel, direction) in directions(&camera, [20, 14]) {
        let (longitude, latitude) = (((pixel.x + 0.5) / 20.0 - 0.5) * TAU, (0.5 - (pixel.y + 0.5) / 14.0) * PI);
        let wanted = DVec3::new(longitude.sin() * latitude.cos(), latitude.sin(), -longitude.cos() * latitude.cos());
        assert!(direction.abs_diff_eq(wanted, 1e-5), "{pixel}");
        assert!(pixel.distance(camera.pixel_of(wanted.into(), [20, 14]).unwrap().map(f64::from).into()) < 1e-3);
    }
}

#[test]
fn pixels_outside_the_field_see_nothing() {
    // r - r³/3 is greatest at r = 1, where it is 2/3.
    let camera = Camera::look_at([0.0, 0.0, 1.0], ORIGIN).with_fov(90.0).with_distortion(&[-1.0 / 3.0, 0.0, 0.0, 0.0]);
    assert_eq!(camera.pixel_of([1.1, 0.0, 0.0], [30, 30]), None);
    for (method, is_transparent) in [(Method::Path, false), (Method::Phong, false), (Method::Path, true)] {
        let mut scene = Scene::new(camera.clone());
        scene.set_background(Background::color(WHITE).with_transparent(is_transparent));
        scene.add(Shape::plane(ORIGIN, [0.0, 0.0, 1.0]), Material::emissive([0.5; 3]));
        let image = render(&scene, &sized(30, 30, 1).with_method(method).with_pass(Pass::Id));
        for (at, &id) in channel(&image, "id").iter().enumerate() {
            let (x, y) = (at as u32 % 30, at as u32 / 30);
            let radius = (x as f32 - 14.5).hypot(y as f32 - 14.5);
            assert_eq!(id > 0.0, radius < 10.0);
            let wanted = if radius < 10.0 { [0.5, 0.5, 0.5, 1.0] } else { [0.0, 0.0, 0.0, f32::from(!is_transparent)] };
            assert!((radius - 10.0).abs() < 1.0 || image.pixel(x, y) == wanted, "{x}, {y} under {method}");
        }
    }
}

fn ids(scene: &Scene, camera: Camera, method: Method) -> (f32, [f32; 4]) {
    let settings = sized(5, 5, 4).with_method(method).with_pass(Pass::Id);
    let image = Renderer::new(scene, &settings).unwrap().render(&camera).unwrap();
    (channel(&image, "id")[12], image.pixel(2, 2))
}

#[test]
fn what_is_beyond_far_gives_way_to_the_background_even_behind_a_clear_surface() {
    let camera = Camera::look_at([0.0, 0.0, 5.0], ORIGIN).with_fov(5.0);
    for (method, has_veil) in
        [(Method::Path, false), (Method::Path, true), (Method::Phong, false), (Method::Phong, true)]
    {
        let mut scene = furnace(camera.clone());
        scene.add(square(0.0), Material::emissive([0.25; 3]));
        if has_veil {
            scene.add(square(2.0), Material::diffuse(WHITE).with_alpha(0.0));
        }
        assert_eq!(ids(&scene, camera.clone().with_far(5.01), method), (1.0, [0.25, 0.25, 0.25, 1.0]));
        assert_eq!(ids(&scene, camera.clone().with_near(1.0).with_far(4.99), method), (0.0, [1.0; 4]));
    }
    assert!(camera.with_near(2.0).with_far(1.0).validate().unwrap_err().to_string().contains("`far` is not beyond"));
}

#[test]
fn a_panoramic_camera_clips_by_distance() {
    let camera = Camera::look_at(ORIGIN, [0.0, 0.0, -1.0]).with_projection(Projection::Equirectangular);
    let mut scene = furnace(camera.clone().with_near(1.5).with_far(3.0));
    scene.add(Shape::plane([0.0, -1.0, 0.0], UP), Material::diffuse(WHITE));
    let image = render(&scene, &sized(4, 32, 1).with_pass(Pass::Distance));
    for (row, distances) in channel(&image, "distance").chunks(4).enumerate() {
        let distance = 1.0 / ((row as f32 - 15.5) / 32.0 * std::f32::consts::PI).sin();
        if (1.5..3.0).contains(&distance) {
            assert_all_near(distances, distance, 1e-4);
        } else {
            assert_eq!(distances, [f32::INFINITY; 4]);
        }
    }
}

#[test]
fn a_renderer_with_a_depth_buffer_serves_a_bent_lens_too_and_follows_edits() {
    let camera = Camera::look_at([0.0, 0.0, 2.0], ORIGIN).with_projection(Projection::Fisheye).with_fov(170.0);
    let mut scene = furnace(camera.clone());
    let settings = sized(40, 40, 2).with_method(Method::Phong).with_pass(Pass::Id);
    let mut renderer = Renderer::new(&scene, &settings.clone().with_visibility(Visibility::DepthBuffer)).unwrap();
    for x in [0.0, 4.0] {
        scene.add(Shape::sphere([x, 0.0, 0.0], 1.0), Material::diffuse(WHITE));
        renderer.update(&scene).unwrap();
        let image: Image = renderer.render(&camera).unwrap();
        assert!(channel(&image, "id").contains(&(1.0 + x / 4.0)));
        assert_eq!(bits(&image), bits(&render(&scene, &settings.clone().with_visibility(Visibility::Tree))));
    }
    assert_eq!(renderer.visibility_from(&camera), Visibility::Tree);
}

#[test]
fn a_checkpoint_knows_its_lens() {
    let with = |keys: &str| SMALL_SCENE.replace("[camera]", &format!("[camera]\nfar = 4.5\n{keys}"));
    let folder = Folder::with_scene(&with("distortion = [-0.9, 0, 0, 0]"));
    folder.run("render scene.toml --samples 2 --checkpoint a.ckpt", 0);
    assert_eq!(folder.json("render scene.toml --checkpoint a.ckpt -o resumed.npy")["resumed_samples"], 2);
    folder.run("render scene.toml -o direct.npy", 0);
    assert_eq!(folder.read("resumed.npy"), folder.read("direct.npy"));
    folder.write("scene.toml", with("distortion = [-0.8, 0, 0, 0]"));
    folder.fails("render scene.toml --checkpoint a.ckpt", 1, &["another camera"]);
}

#[test]
fn labels_and_flow_go_through_the_lens() {
    let fisheye = Camera::look_at(ORIGIN, [0.0, 0.0, -1.0]).with_projection(Projection::Fisheye).with_fov(300.0);
    let settings = sized(40, 40, 1).with_pass(Pass::Object);
    for camera in [fisheye.clone(), fisheye.with_projection(Projection::Equirectangular)] {
        // It is behind the plane of the eye.
        let mut scene = furnace(camera.clone());
        let ball = scene.insert(Shape::sphere([3.0, 0.0, 1.5], 1.0), Material::diffuse(WHITE));
        let mut renderer = Renderer::new(&scene, &settings).unwrap();
        let (mut image, now) = (renderer.render(&camera).unwrap(), renderer.snapshot(&scene, &camera).unwrap());
        let label = scene.labels(&camera, &settings, &image).unwrap().remove(0);
        assert!(label.mask().contains(&true) && label.mask() == label.amodal_mask());

        // Half a turn about the view axis.
        scene.set_pose(ball, [[-1.0, 0.0, 0.0, 0.0], [0.0, -1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]).unwrap();
        renderer.update(&scene).unwrap();
        image.set_flow(&now, &renderer.snapshot(&scene, &camera).unwrap()).unwrap();
        for (at, _) in label.mask().into_iter().enumerate().filter(|&(_, is_set)| is_set) {
            assert_near(channel(&image, "flow.X")[at], 39.0 - 2.0 * (at % 40) as f32, 0.01);
        }
    }
    let scene = furnace(calibrated(false, &BARREL));
    assert!(tsuya::Bop::new(1.0).check(&scene, scene.camera()).is_err());
}
