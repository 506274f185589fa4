//! Clouds of points in `.xyz` files.

use crate::support::*;

/// Each with its colour's bytes.
fn points() -> impl Iterator<Item = ([f64; 3], [u32; 3])> {
    (0..64)
        .map(|at| ([f64::from(at % 8) / 4.0 - 0.875, f64::from(at / 8) / 4.0 - 0.875, 0.5], [204, 51 * (at % 2), 102]))
}

/// `row` has `X`, `Y`, `Z`, `R`, `G` and `B` for the numbers. Colours are multiplied by `scale`.
fn table(header: &str, row: &str, scale: f64) -> String {
    let line = |(point, color): ([f64; 3], [u32; 3])| {
        let values = point.into_iter().chain(color.map(|byte| f64::from(byte) * scale));
        "XYZRGB"
            .chars()
            .zip(values)
            .fold(format!("{row}\n"), |row, (name, value)| row.replace(name, &value.to_string()))
    };
    header.to_owned() + &points().map(line).collect::<String>()
}

fn shown(file: &str, text: &str) -> Shown {
    let folder = Folder::new();
    folder.write(file, text);
    Shown::new(&folder, file, "scale = 2")
}

fn as_ply(colored: bool) -> Shown {
    let (colors, row) = if colored {
        ("property uchar red\nproperty uchar green\nproperty uchar blue\n", "X Y Z R G B")
    } else {
        ("", "X Y Z")
    };
    let position = "property float x\nproperty float y\nproperty float z\n";
    shown(
        "a.ply",
        &table(&format!("ply\nformat ascii 1.0\nelement vertex 64\n{position}{colors}end_header\n"), row, 1.0),
    )
}

#[test]
fn every_layout_gives_the_picture_of_the_ply_file() {
    let (plain, colored) = (as_ply(false), as_ply(true));
    assert!(plain.area() > 0.0 && bits(&plain.0) != bits(&colored.0));
    for (header, row, scale, unused) in [
        ("", "X Y Z", 1.0, ""),
        ("64\n", "X\tY\tZ", 1.0, ""),
        ("64\nA scan\n", "X Y Z", 1.0, ""),
        ("", "X Y Z 0.6 0 -0.8", 1.0, ""),
        ("", "X Y Z 17", 1.0, "`4`"),
        ("", "X Y Z R G B", 1.0, ""),
        ("", "X Y Z R G B", 1.0 / 255.0, ""),
        ("", "X Y Z R G B", 257.0, ""),
        ("", "X Y Z R G B 255", 1.0, ""),
        ("", "X Y Z R G B 0.25", 1.0, "`7`"),
        ("64\n", "X Y Z -1200 R G B", 1.0, "`4`"),
        ("", "X Y Z 90 R G B", 1.0, "`4`"),
        ("", "X Y Z 0.6 0 -0.8 R G B", 1.0, ""),
        ("# A scan of 2024\n\n", "X, Y, Z, R, G, B,", 1.0, ""),
        ("\u{feff}//X Y Z Rf Gf Bf\n64\n", "X Y Z R G B", 1.0 / 255.0, ""),
        ("name,Blue,Green,Red,x,y,z\r\n", "post,B,G,R,X,Y,Z\r", 1.0, "`name`"),
    ] {
        let (cloud, expected) =
            (shown("a.xyz", &table(header, row, scale)), if row.contains('R') { &colored } else { &plain });
        assert!(bits(&cloud.0) == bits(&expected.0), "{header}{row} times {scale}");
        assert_eq!(cloud.1.len(), usize::from(!unused.is_empty()), "{row}: {:?}", cloud.1);
        assert!(cloud.1.iter().all(|warning| warning.contains(&format!("not used: {unused}"))), "{:?}", cloud.1);
    }
    let european = table("x;y;z;r;g;b\n", "X;Y;Z;R;G;B", 1.0).replace('.', ",");
    assert!(bits(&shown("a.xyz", &european).0) == bits(&colored.0));
}

#[test]
fn a_bad_point_or_colour_costs_only_itself() {
    let cloud = shown("a.xyz", &(table("nan nan nan 0 0 0\n", "X Y Z R G B", 1.0) + "0.5 0."));
    cloud.warns("2 points are left out");
    assert!(bits(&cloud.0) == bits(&as_ply(true).0));
    let cloud = shown("a.xyz", &table("", "X Y Z R G B", 1.0).replacen("204", "nan", 1));
    cloud.warns("1 colour");
    assert_eq!(cloud.area(), as_ply(true).area());
}

#[test]
fn map_coordinates_keep_their_digits() {
    let folder = Folder::new();
    for (name, [east, north]) in [("near", [0.0, 0.0]), ("far", [500_000.0, 5_400_000.0])] {
        let rows = points().map(|([x, y, z], _)| format!("{} {} {z}\n", x + east, y + north));
        folder.write(&format!("{name}.xyz"), rows.collect::<String>());
        folder.run(&format!("render {name}.xyz --size 96 --view front --method phong --passes id -o {name}.exr"), 0);
    }
    let [near, far] = ["near.exr", "far.exr"].map(|name| read_exr(folder.path(name)).remove("id").unwrap());
    let covered = near.iter().filter(|&&id| id > 0.0).count();
    assert!(covered > 100 && 50 * near.iter().zip(&far).filter(|(near, far)| near != far).count() < covered);
    assert_near((folder.json("check far.xyz")["bounds"][0][1].as_f64().unwrap() - 5_400_000.0) as f32, -0.925, 0.01);
}
