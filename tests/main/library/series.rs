//! Many views, and files of many images.

use image::AnimationDecoder;
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use tsuya::{FileKind, Look, Method, Movie, Renderer, Series};

use super::*;
use crate::gltf::sliding;

#[test]
fn a_series_gives_the_commands_pictures() {
    let folder = Folder::new();
    folder.write("a.obj", BRICK);
    let look = Look::default().with_size(24, 16).with_method(Method::Phong);
    for (series, flags) in [
        (Series::orbit(3), "--orbit 3"),
        (Series::hemisphere(3, 0), "--hemisphere 3"),
        (Series::sphere(3, 0), "--sphere 3 --write-cameras a.json"),
        (Series::cameras(folder.path("a.json")), "--cameras a.json"),
    ] {
        folder.run(&format!("render a.obj --size 24x16 --method phong -o {{view}}.exr {flags}"), 0);
        let (scene, views) = series.load(folder.path("a.obj"), &look).unwrap();
        assert!(views.cameras().len() == 3 && series.count().is_none_or(|count| count == 3) && views.time(0).is_none());
        let image = Renderer::new(&scene, scene.settings()).unwrap().render(&views.cameras()[2]).unwrap();
        assert!(channel(&image, "G") == read_exr(folder.path("0003.exr"))["G"], "{flags}");
    }
    let (scene, _) = Series::cameras(folder.path("a.json")).load(folder.path("a.obj"), &Look::default()).unwrap();
    assert_eq!(scene.settings().size(), [24, 16]);
}

#[test]
fn an_animation_plays_in_any_order_without_its_file_and_gives_the_bits_of_a_new_renderer() {
    let folder = sliding().folder();
    let look = Look::default().with_size(32, 32).with_quality(tsuya::Quality::Draft).with_view(0.0, 10.0);
    let (mut scene, views) = Series::animation(0.0, 2.0, 2.0).load(folder.path("a.glb"), &look).unwrap();
    std::fs::remove_file(folder.path("a.glb")).unwrap();
    assert_eq!([3, 4].map(|view| views.time(view)), [Some(1.5), None]);
    let mut renderer = Renderer::new(&scene, scene.settings()).unwrap();
    let first = bits(&renderer.render(&views.cameras()[0]).unwrap());
    for view in [1, 3, 2, 0] {
        views.pose(view, &mut scene, &mut renderer).unwrap();
        let frame = bits(&renderer.render(&views.cameras()[view]).unwrap());
        assert!(frame == bits(&render(&scene, scene.settings())) && (frame == first) == (view == 0), "view {view}");
        assert_near(scene.bounds().unwrap()[0][0], view as f32, 1e-5);
    }
}

#[test]
fn a_series_that_makes_no_sense_is_refused() {
    let folder = Folder::with_scene(SMALL_SCENE);
    for (series, kind, phrase) in [
        (Series::orbit(0), ErrorKind::Invalid, "views"),
        (Series::sphere(u32::MAX, 0), ErrorKind::Invalid, "views"),
        (Series::animation(0.0, f32::INFINITY, 25.0), ErrorKind::Invalid, "views"),
        (Series::animation(1.0, 0.0, 25.0), ErrorKind::Invalid, "rising"),
        (Series::animation(f32::NAN, 1.0, 25.0), ErrorKind::Invalid, "NaN"),
        (Series::animation(0.0, 1.0, 0.0), ErrorKind::Invalid, "fps"),
        (Series::animation(0.0, 1.0, 25.0), ErrorKind::Input, "not a model"),
    ] {
        assert_refused(series.load(folder.path("scene.toml"), &Look::default()), kind, phrase);
    }
}

#[test]
fn a_movie_holds_its_frames() {
    let frames = [0.0, 1.0].map(|stops| render(&ball(), &sized(12, 8, 1).with_exposure(stops)));
    let folder = Folder::new();
    assert_refused(Movie::new(folder.path("none.gif"), 10.0).unwrap().finish(), ErrorKind::Invalid, "no frames");
    let [apng, gif] = ["a.apng", "a.gif"].map(|name| {
        let mut movie = Movie::new(folder.path(name), 10.0).unwrap();
        frames.iter().for_each(|frame| movie.push(frame).unwrap());
        assert_refused(movie.push(&render(&ball(), &sized(8, 12, 1))), ErrorKind::Invalid, "12x8");
        movie.finish().unwrap();
        std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap())
    });
    let decoded = PngDecoder::new(apng).unwrap().apng().unwrap().into_frames();
    assert!(decoded.map(|frame| frame.unwrap().into_buffer().into_raw()).eq(frames.map(|frame| frame.to_rgba8())));
    assert_eq!(GifDecoder::new(gif).unwrap().into_frames().count(), 2);
}

#[test]
fn a_file_is_told_by_its_name() {
    let kinds = ["a.GLB", "a.pdb.gz", "a.toml", "a.pbrt", "a.mtl"].map(FileKind::from_path);
    let [model, scene] = [FileKind::Model, FileKind::Scene].map(Some);
    assert_eq!(kinds, [model, model, scene, scene, None]);
}
