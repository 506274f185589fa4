use glam::{Affine3A, Vec3};
use tsuya_film::{Layout, Pass};
use tsuya_scene::{Bsdf, Camera, Color, Filter, Light, Material, Particles, Projection, Scene, Shape, Sky};

use super::*;

#[test]
fn samples_rendered_in_any_ranges_give_the_same_bits() {
    let mut scene = Scene::default();
    scene.background.sky = Sky::Gradient { bottom: Color::ONE, top: Color::Z };
    scene.lights.push(Light::Point { position: Vec3::new(1.0, 3.0, 2.0), intensity: Color::splat(9.0), cone: None });
    for index in 0..30 {
        let center = Vec3::new(index as f32 * 0.2 - 3.0, (index as f32).sin(), 0.0);
        let materials = [
            Material::default(),
            Material::new(Bsdf::Metal { fuzz: 0.4.into() }, 0.7),
            Material::new(Bsdf::Principled(Box::default()), 0.5),
            Material { alpha: Some(0.5.into()), ..Material::default() },
            Material::emissive(2.0),
        ];
        let stretch = Affine3A::from_scale(Vec3::new(1.0, 1.0, 1.0 + (index % 2) as f32));
        scene.add(Shape::Sphere { center, radius: 0.4 }, materials[index % 5].clone(), stretch);
    }
    let view = View::new(&Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO), 33, 17);
    for (method, level) in SimdLevel::available().flat_map(|level| [(Method::Path, level), (Method::Phong, level)]) {
        let cpu = Cpu::new(
            Tables::new(&scene).into(),
            &Settings { width: 33, height: 17, method, ..Settings::default() },
            level,
        );
        let bits = |stops: &[u32]| {
            let mut film =
                Film::new(Layout { size: [33, 17], passes: vec![Pass::Normal], layers: Vec::new(), shard: [1, 1] })
                    .unwrap();
            for &stop in stops {
                let goal = Goal::of(stop);
                _ = cpu.picture(view).render(&mut film, &goal, &|_| ControlFlow::Continue(()));
                assert!(film.counts().all(|counts| counts.samples == stop && counts.dropped == 0));
            }
            let image = film.gather(false).unwrap();
            image.channels().flat_map(|(_, values)| values).map(|value| value.to_bits()).collect::<Vec<_>>()
        };
        assert!(bits(&[16]) == bits(&[8, 16]) && bits(&[16]) == bits(&[1, 6, 13, 16]), "{method} at {level}");
        assert!(bits(&[16]) != bits(&[15]));
    }
}

#[test]
fn passes_leave_the_ray_casters_colour_as_it_is() {
    let level = SimdLevel::available().next().unwrap();
    for case in 0..32 {
        let [is_faint, has_lens, outlines, has_means, has_more] = [1, 2, 4, 8, 16].map(|bit| case & bit != 0);
        let mut scene = Scene::default();
        scene.lights.push(Light::Point {
            position: Vec3::new(1.0, 3.0, 2.0),
            intensity: Color::splat(9.0),
            cone: None,
        });
        for (center, alpha) in [(Vec3::ZERO, None), (Vec3::ONE, is_faint.then(|| 0.3.into()))] {
            scene.add(
                Shape::Sphere { center, radius: 1.0 },
                Material { alpha, ..Material::default() },
                Affine3A::IDENTITY,
            );
        }
        let camera = Camera { aperture: f32::from(has_lens), ..Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO) };
        let settings = Settings { width: 33, height: 17, method: Method::Phong, outlines, ..Settings::default() };
        let cpu = Cpu::new(Tables::new(&scene).into(), &settings, level);
        let color = |passes| {
            let mut film = Film::new(Layout { size: [33, 17], passes, layers: Vec::new(), shard: [1, 1] }).unwrap();
            let goal = Goal::of(if has_more { 3 } else { 1 });
            _ = cpu.picture(View::new(&camera, 33, 17)).render(&mut film, &goal, &|_| ControlFlow::Continue(()));
            let image = film.gather(false).unwrap();
            (0..33 * 17).map(|pixel| image.rgba(pixel)).collect::<Vec<_>>()
        };
        let plain = color(Vec::new());
        assert!(plain.iter().any(|pixel| pixel != &plain[0]));
        assert!(plain == color(if has_means { vec![Pass::Z, Pass::Normal] } else { vec![Pass::Z] }), "case {case}");
    }
}

#[test]
fn tiles_of_a_plain_backdrop_have_the_bits_that_tracing_gives() {
    let (level, size) = (SimdLevel::available().next().unwrap(), [100, 70]);
    let spheres = (0..900).map(|at| Vec3::new((at as f32).sin(), (at as f32).cos(), 0.0).extend(0.05)).collect();
    let ring = Shape::Particles(Arc::new(Particles { spheres, ..Default::default() }));
    let mut bare = 0;
    for case in 0..32 {
        let [transparent, casts, is_flat, is_near, is_soft] = [1, 2, 4, 8, 16].map(|bit| case & bit != 0);
        let mut scene = Scene::default();
        scene.background.sky = Sky::Gradient { bottom: Color::splat(0.3), top: Color::splat(0.3) };
        scene.background.transparent = transparent;
        let across = Vec3::X * 0.013 * case as f32;
        scene.add(Shape::Sphere { center: across, radius: 0.3 }, Material::default(), Affine3A::IDENTITY);
        for copy in 0..1 + case % 3 * 20 {
            scene.add(
                ring.clone(),
                Material::default(),
                Affine3A::from_translation(across - Vec3::Z * 0.01 * copy as f32),
            );
        }
        let mut camera = Camera::look_at(Vec3::new(0.0, 0.9, if is_near { 0.0 } else { 6.0 }), Vec3::X * 0.5);
        if is_flat {
            camera.projection = Projection::Orthographic;
        }
        let settings = Settings {
            width: size[0],
            height: size[1],
            method: if casts { Method::Phong } else { Method::Path },
            filter: if is_soft { Filter::Gaussian } else { Filter::Box },
            visibility: Some(Visibility::Tree),
            outlines: casts,
            ..Settings::default()
        };
        let cpu = Cpu::new(Tables::new(&scene).into(), &settings, level);
        let bits = |picture: &Picture| {
            let passes = vec![Pass::Z, Pass::Id, Pass::Normal, Pass::Albedo];
            let mut film = Film::new(Layout { size, passes, layers: Vec::new(), shard: [1, 1] }).unwrap();
            for samples in [2, 5] {
                _ = picture.render(&mut film, &Goal::of(samples), &|_| ControlFlow::Continue(()));
            }
            assert!(film.counts().all(|counts| counts.samples == 5));
            let image = film.gather(transparent).unwrap();
            image.channels().flat_map(|(_, values)| values).map(|value| value.to_bits()).collect::<Vec<_>>()
        };
        let picture = cpu.picture(View::new(&camera, size[0], size[1]));
        bare += (0..35).filter(|tile| !picture.coverage.as_ref().unwrap().covers(tile % 7 * 16, tile / 7 * 16)).count();
        assert!(bits(&picture) == bits(&Picture { coverage: None, ..picture }), "case {case}");
    }
    assert!(bare > 200, "{bare}");
}
