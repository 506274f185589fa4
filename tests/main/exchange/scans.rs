//! LAS, LAZ and E57. Each file has a ramp at map coordinates, which rises to the north.

use super::*;

const FILES: [&str; 3] = ["ramp.las", "ramp.laz", "ramp.e57"];

/// From above, with north at the top.
fn shown(name: &str, keys: &str) -> Shown {
    Shown::new(
        &with(name, fixture(name)),
        name,
        &format!("radius = 0.2\ntranslate = [-500001.375, -5000001.375, -100]\n{keys}"),
    )
}

#[test]
fn points_have_their_places_and_colours() {
    for name in FILES {
        let own = shown(name, "");
        assert_eq!([own.albedo(-1.0, 0.0), own.albedo(1.0, 0.0)], [RED, GREEN], "{name}");
        assert_near(own.at("Z", 0.15, -0.85) - own.at("Z", 0.15, 1.15), 1.0, 1e-3);
        let report = with(name, fixture(name)).json(&format!("check {name} --radius 0.2"));
        assert_eq!((&report["primitives"]["spheres"], &report["warnings"]), (&144.into(), &serde_json::json!([])));
        assert_near(report["bounds"][0][1].as_f64().unwrap() as f32, 99.8, 1e-3);
    }
}

#[test]
fn without_colours_they_go_by_height_and_on_request_by_intensity() {
    // Viridis runs from violet to yellow.
    let green = |own: &Shown, x, y| own.albedo(x, y)[1];
    let bare = shown("bare.laz", "");
    assert!(green(&bare, 0.0, -1.3) < 0.05 && green(&bare, 0.0, 1.3) > 0.6);
    for name in FILES {
        let own = shown(name, "color_by = 'intensity'");
        assert!(green(&own, 1.3, 0.0) < 0.05 && green(&own, -1.3, 0.0) > 0.6, "{name}");
        with(name, fixture(name)).fails(
            &format!("render {name} --color-by heat"),
            1,
            &["no column `heat`", "`intensity`"],
        );
    }
}

#[test]
fn files_that_are_cut_off_or_claim_too_much_are_refused() {
    for name in FILES {
        // LAZ ends with a table that is needed only for seeking.
        assert_refused_if_cut(name, &fixture(name), fixture(name).len() - 20);
    }
    let mut layers = fixture("ramp.laz");
    let first = u16::from_le_bytes([layers[96], layers[97]]) as usize + 8 + 36 + 4;
    layers[first..first + 4].fill(0xff);
    assert_eq!(load("a.laz", &layers).unwrap_err().reason(), Reason::Damaged);
    let mut claims = fixture("bare.laz");
    claims[107..111].copy_from_slice(&100_000_000_u32.to_le_bytes());
    assert_eq!(load("a.laz", &claims).unwrap_err().reason(), Reason::TooLarge);
}

#[test]
fn points_that_derail_the_decoder_give_only_a_message() {
    let mut file = fixture("ramp.laz");
    file[728..736].fill(0xff);
    let said = String::from_utf8(with("a.laz", file).run("check a.laz", 1).stderr).unwrap();
    assert_eq!(said, "error: a.laz can't be used: its data is damaged\n");
}
