//! Builds a scene in code, compiles it once, and renders it from three sides: `cargo run --release --example rings`.

use std::f32::consts::TAU;

use tsuya::{Background, Camera, Light, Material, Renderer, Scene, Settings, Shape};

fn camera(turns: f32) -> Camera {
    let (sin, cos) = (turns * TAU).sin_cos();
    Camera::look_at([8.0 * sin, 3.5, 8.0 * cos], [0.0, 0.5, 0.0]).with_fov(28.0).with_aperture(0.1)
}

fn main() -> Result<(), tsuya::Error> {
    let mut scene = Scene::new(camera(0.0));
    scene.set_background(Background::gradient([0.7; 3], [0.3, 0.45, 0.7]));
    scene.add_light(Light::directional([1.0, -1.5, -0.5], [0.6, 0.55, 0.45]));
    scene.add(Shape::plane([0.0; 3], [0.0, 1.0, 0.0]), Material::diffuse([0.5; 3]));
    scene.add(Shape::sphere([0.0, 1.0, 0.0], 1.0), Material::metal([0.9, 0.75, 0.5], 0.0));
    for (beads, ring, size) in [(14, 1.6, 0.3), (36, 2.4, 0.17)] {
        for bead in 0..beads {
            let (sin, cos) = (bead as f32 / beads as f32 * TAU).sin_cos();
            let color = [0.45 + 0.4 * sin, 0.3 + 0.2 * cos, 0.45 - 0.4 * sin];
            scene.add(Shape::sphere([ring * sin, size, ring * cos], size), Material::diffuse(color));
        }
    }

    let renderer = Renderer::new(&scene, &Settings::default().with_size(640, 360))?;
    for view in 0..3 {
        let name = format!("rings-{view}.png");
        renderer.render(&camera(view as f32 / 3.0))?.save(&name)?;
        println!("wrote {name}");
    }
    Ok(())
}
