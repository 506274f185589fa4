//! Files of many frames, and movies.

use std::io::Cursor;

use image::AnimationDecoder;

use super::*;

/// In ångströms, as `tests/frames/make.py` has them.
fn ramp(frame: u32) -> impl Iterator<Item = (u32, [f32; 3])> {
    (0..30).map(move |atom| (atom + 1, [atom / 3 * 5 + frame, atom % 3, atom / 3 % 2 * 3].map(|own| own as f32)))
}

fn frame(extension: &str, number: u32) -> String {
    let lines =
        |line: &dyn Fn(u32, [f32; 3]) -> String| String::from_iter(ramp(number).map(|(id, at)| line(id, at) + "\n"));
    match extension {
        "xyz" => format!(
            "30\nProperties=species:S:1:pos:R:3:heat:R:1\n{}",
            lines(&|_, [x, y, z]| format!("C {x} {y} {z} {number}"))
        ),
        "pdb" => {
            let atoms = lines(&|id, [x, y, z]| format!("HETATM{id:5}  C   LIG A   1    {x:8.3}{y:8.3}{z:8.3}"));
            format!("MODEL {:8}\n{atoms}ENDMDL\n", number + 1)
        }
        "gro" => {
            let atoms = lines(&|id, at| {
                format!("    1LIG      C{id:5}{}", at.map(|own| format!("{:8.3}", own / 10.0)).concat())
            });
            format!("ramp\n30\n{atoms}   6.0 6.0 6.0\n")
        }
        _ => {
            let atoms = lines(&|id, [x, y, z]| format!("{} C {} {} {}", 31 - id, x / 60.0, y / 60.0, z / 60.0));
            let sides = "0 60\n".repeat(3);
            format!(
                "ITEM: TIMESTEP\n{number}\nITEM: NUMBER OF ATOMS\n30\nITEM: BOX BOUNDS pp pp pp\n{sides}ITEM: ATOMS id element xs ys zs\n{atoms}"
            )
        }
    }
}

/// With `start.gro`, and three frames in `run.` and each extension.
fn runs() -> Folder {
    let folder = with("start.gro", frame("gro", 0));
    for extension in EXTENSIONS {
        let stored = std::fs::read(project_file(&format!("tests/frames/ramp.{extension}")));
        let text = || String::from_iter((0..3).map(|number| frame(extension, number))).into_bytes();
        folder.write(&format!("run.{extension}"), stored.unwrap_or_else(|_| text()));
    }
    folder
}

const EXTENSIONS: [&str; 6] = ["xyz", "pdb", "gro", "lammpstrj", "xtc", "dcd"];
const PLAIN: &str = "--style space-filling --no-cell";

#[test]
fn every_format_has_its_frames_where_they_are() {
    let folder = runs();
    for extension in EXTENSIONS {
        let wanted = [2.0 - 1.7, -1.7, -1.7, 47.0 + 1.7, 3.7, 4.7];
        assert_bounds(&folder, &format!("start.gro --trajectory run.{extension} --frame 3 {PLAIN}"), wanted, 2e-3);
        if !["xtc", "dcd"].contains(&extension) {
            assert_bounds(&folder, &format!("run.{extension} --frame 3 {PLAIN}"), wanted, 2e-3);
        }
    }
    assert_near(bounds(&folder, &format!("run.xyz --frame 3 --align all {PLAIN}"))[0], -1.7, 1e-3);
}

#[test]
fn a_last_frame_that_is_cut_off_is_left_out() {
    let folder = runs();
    for extension in EXTENSIONS {
        let (name, whole) = (format!("cut.{extension}"), folder.read(&format!("run.{extension}")));
        folder.write(&name, &whole[..whole.len() - 50]);
        let arguments = format!(
            "render start.gro --trajectory {name} --frames 1: --size 8 --method phong -o {extension}/{{view}}.png"
        );
        folder.fails(&arguments, 0, &["number 3, is cut off"]);
        assert_eq!(folder.path(extension).read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_trajectory_needs_its_own_topology() {
    let folder = runs();
    folder.write("other.xyz", "1\n\nC 0 0 0\n");
    folder.fails("render other.xyz --trajectory run.xtc", 1, &["30 atoms", "other.xyz has 1"]);
    folder.fails("render run.dcd", 1, &["only positions", "--trajectory run.dcd"]);
}

#[test]
fn one_camera_and_one_range_serve_all_frames() {
    let folder = runs();
    let flags = "--color-by heat --method phong --size 200x50 --passes id,albedo --view front --orthographic";
    folder.run(&format!("render run.xyz --frames 1:3 {flags} -o {{view}}.exr"), 0);
    let frames = [1, 2, 3].map(|number| read_exr(folder.path(&format!("{number:04}.exr"))));
    let lefts = frames.each_ref().map(|own| extent(&own["id"], 200)[0]);
    assert!(lefts[0] > 0 && lefts[1] >= lefts[0] + 3 && lefts[2] >= lefts[1] + 3, "{lefts:?}");
    // Viridis gets greener all the way.
    let green = |own: &std::collections::HashMap<_, Vec<f32>>| {
        let mut greens =
            Vec::from_iter(own["albedo.G"].iter().zip(&own["id"]).filter(|own| *own.1 > 0.0).map(|own| *own.0));
        greens.sort_by(f32::total_cmp);
        greens[greens.len() / 2]
    };
    let greens = frames.each_ref().map(green);
    assert!(greens[0] < 0.1 && greens[1] > 0.2 && greens[2] > greens[1] + 0.2, "{greens:?}");
}

#[test]
fn a_movie_has_every_frame() {
    let folder = runs();
    folder.run("render run.xyz --size 32 --method phong -o a.gif -o a.apng", 0);
    let gif = image::codecs::gif::GifDecoder::new(Cursor::new(folder.read("a.gif")));
    let apng = image::codecs::png::PngDecoder::new(Cursor::new(folder.read("a.apng"))).unwrap().apng().unwrap();
    let frames = apng.into_frames().collect_frames().unwrap();
    assert!(frames.len() == 3 && frames[0].buffer() != frames[2].buffer());
    assert_eq!(gif.unwrap().into_frames().count(), 3);
}

#[test]
fn without_ffmpeg_an_mp4_is_refused_before_the_render() {
    let folder = runs();
    folder.write("a.mp4", "earlier");
    let output = folder.command("render run.xyz -o a.mp4").env("PATH", folder.path("nothing")).output().unwrap();
    assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains("MP4 needs `ffmpeg`"));
    assert_eq!(folder.read("a.mp4"), b"earlier");
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_its_frames_and_their_colours() {
    let folder = runs();
    folder.run("render run.xyz --size 65x49 --method phong --backdrop #3070c0 -o ./-a:b.mp4", 0);
    let mut decoder = std::process::Command::new("ffmpeg");
    let bytes = decoder
        .arg("-i")
        .arg(folder.path("-a:b.mp4"))
        .args("-f rawvideo -pix_fmt rgb24 -".split(' '))
        .output()
        .unwrap()
        .stdout;
    assert_eq!(bytes.len(), 3 * 64 * 48 * 3);
    assert!(bytes.iter().zip([0x30, 0x70, 0xc0]).all(|(own, wanted)| own.abs_diff(wanted) <= 3), "{:?}", &bytes[..3]);
}
