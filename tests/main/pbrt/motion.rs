//! Animated transforms. Black shapes pass before a white sky, so a pixel is the share of the time that it is free.

use super::*;

const BLACK: &str = r#"LightSource "infinite" Material "diffuse" "rgb reflectance" [0 0 0]"#;

fn blurred(options: &str, world: &str) -> Image {
    let scene = load(&format!("{V4} {options} WorldBegin {BLACK} {world}"));
    render(&scene, &scene.settings().clone().with_samples(256))
}

#[test]
fn the_shutter_sees_its_part_of_the_transform_times() {
    // The square's right edge goes from -1 to 1.
    let slide = "ActiveTransform StartTime Translate -2 0 0 ActiveTransform All";
    let (moving, half) =
        (format!("{slide} {SQUARE}"), ABOVE.replace("PixelFilter", r#""float shutteropen" 0.5 PixelFilter"#));
    for (options, world, free) in [
        (ABOVE.to_owned(), moving.clone(), 0.625),
        (ABOVE.to_owned(), format!(r#"ObjectBegin "a" {SQUARE} ObjectEnd {slide} ObjectInstance "a""#), 0.625),
        (ABOVE.to_owned(), format!(r#"ObjectBegin "a" {moving} ObjectEnd ObjectInstance "a""#), 0.625),
        (format!("TransformTimes 0 0.5 {ABOVE}"), moving.clone(), 0.3125),
        (format!("TransformTimes -1 1 {ABOVE}"), moving.clone(), 0.25),
        // Half the time also lets in half the light.
        (half, moving, 0.125),
        (format!("ActiveTransform StartTime Translate -2 0 0 ActiveTransform All {ABOVE}"), SQUARE.to_owned(), 0.625),
    ] {
        println!("{options} {world}");
        assert_near(at(&blurred(&options, &world), "G", 0.25, 0.05), free, 0.02);
    }
}

#[test]
fn a_turn_keeps_its_radius_and_its_centre() {
    let turn = "ActiveTransform EndTime Rotate 90 0 0 1 ActiveTransform All";
    let corner = |x: u32| format!(r#"Shape "trianglemesh" "point3 P" [{x} 0 0 {} 0 0 {x} 2 0]"#, x + 2);
    let far_camera = ABOVE.replace("0 0 5 0 0 0", "65536 0 5 65536 0 0");
    for shape in [r#"Shape "disk" "float phimax" 90"#.to_owned(), corner(0)] {
        let image = blurred(ABOVE, &format!("{turn} {shape}"));
        let free = [(0.65, 0.65), (-0.65, 0.65), (0.65, -0.65)].map(|(x, y)| at(&image, "G", x, y));
        assert_color(free, [0.5, 0.5, 1.0], 0.03);
    }
    // A mesh that is far from its own origin, about which it turns by as little as moves it by 1.
    let nudge =
        format!("ActiveTransform EndTime Rotate {} 0 0 1 ActiveTransform All", (1.0_f64 / 65536.0).to_degrees());
    assert_near(at(&blurred(&far_camera, &format!("{nudge} {}", corner(65536))), "G", 0.25, 0.25), 0.75, 0.03);
}

#[test]
fn a_moving_shape_gives_no_light() {
    let lamp = format!(
        r#"Material "matte" AreaLightSource "diffuse" ActiveTransform EndTime Translate 0 0 1 {SQUARE} WorldEnd"#
    );
    let scene = load(&format!("{ABOVE} {V3} WorldBegin {lamp}"));
    assert_eq!(center(&picture(&scene))[1], 0.0);
    assert!(scene.warnings()[0].contains("shapes that move give no light"));
}
