//! Colour by value, and the text over a picture.

use super::*;

/// The ends of viridis.
const LOW: u32 = 0x440154;
const HIGH: u32 = 0xfde725;

fn ply(faces: &str) -> String {
    let properties = ["x", "y", "z", "heat"].map(|own| format!("property float {own}\n")).concat();
    let count = faces.lines().count();
    format!("ply\nformat ascii 1.0\nelement vertex 4\n{properties}element face {count}\nproperty list uchar int vertex_indices
end_header\n-1 -1 0 5\n-1 1 0 5\n1 1 0 9\n1 -1 0 9\n{faces}")
}

#[test]
fn atoms_points_and_vertices_take_the_colours_of_a_column() {
    let atoms = "2\nProperties=species:S:1:pos:R:3:heat:R:1\nC -1 1 0 5\nC 1 1 0 9\n";
    let cases =
        [("a.xyz", atoms, ""), ("a.ply", &ply(""), "radius = 0.5"), ("a.ply", &ply("4 3 2 1 0\n"), "scale = 1.01")];
    for (file, text, keys) in cases {
        let folder = with(file, text);
        for (range, wanted) in
            [("", [0.06, 0.0, 0.09, 0.98, 0.8, 0.02]), ("range = [9, 20]", [0.06, 0.0, 0.09, 0.06, 0.0, 0.09])]
        {
            let shown = Shown::new(&folder, file, &format!("color_by = 'heat'\n{range}\n{keys}"));
            let own = [shown.albedo(-0.95, 0.95), shown.albedo(0.95, 0.95)].concat();
            assert!(own.iter().zip(wanted).all(|(own, wanted)| (own - wanted).abs() < 0.08), "{file} {range}: {own:?}");
        }
        folder.fails(&format!("render {file} --color-by haet"), 1, &["`haet`", "`heat`"]);
    }
}

#[test]
fn a_legend_has_the_maps_own_colours_whatever_the_tone_mapping() {
    let folder = with("a.ply", ply("4 3 2 1 0\n"));
    let legend = |flags: &str| {
        let own = picture(&folder, &format!("a.ply --color-by heat --legend --size 600 --backdrop white {flags}"));
        Vec::from_iter(own.enumerate_pixels().filter(|own| own.0 > 470).map(|own| own.2.0))
    };
    let own = legend("");
    let has =
        |color: u32| own.iter().any(|own| own.iter().zip(&color.to_be_bytes()[1..]).all(|(a, b)| a.abs_diff(*b) <= 2));
    assert!(has(LOW) && has(0x21918c) && has(HIGH));
    let colored = |pixels: Vec<[u8; 4]>| Vec::from_iter(pixels.into_iter().filter(|own| own[0].abs_diff(own[2]) > 14));
    assert!(colored(own) == colored(legend("--exposure 2 --tone-mapping agx")));
}

#[test]
fn confidence_has_its_usual_colours() {
    let own = picture(&with("a.pdb", proteins::helix()), "a.pdb --color-by plddt --legend --size 300");
    assert!([0x0053d6, 0x65cbf3, 0xffdb13, 0xff7d45].into_iter().all(|color| count(&own, color) > 20));
}

#[test]
fn a_scale_bar_is_as_long_as_it_says() {
    let folder = with("a.xyz", "1\n\nC 0 0 0\n");
    let flags = "a.xyz --style space-filling --orthographic --size 400 --backdrop transparent --zoom 0.8";
    let (bare, own) = (picture(&folder, flags), picture(&folder, &format!("{flags} --scale-bar")));
    let diameter = (0..400).filter(|&x| bare[(x, 200)].0[3] > 127).count() as f32;
    let added = |y: u32| {
        (0..400).filter(|&x| own[(x, y)].0[3] > 200 && own[(x, y)].0[0] < 100 && bare[(x, y)].0[3] == 0).count()
    };
    let length = (0..400).map(added).max().unwrap() as f32 / diameter * 3.4;
    assert!([0.5, 1.0].iter().any(|round| (length / round - 1.0).abs() < 0.03), "{length}");
}

#[test]
fn a_figure_takes_its_printed_size() {
    let folder = with("a.xyz", "1\n\nC 0 0 0\n");
    assert_eq!(picture(&folder, "a.xyz --width 10mm --height 0.1in --dpi 254").dimensions(), (100, 25));
    assert_eq!(picture(&folder, "a.xyz --width 0.2in").dimensions(), (60, 60));
    folder.fails("render a.xyz --width 3furlongs", 2, &["85mm"]);
}
