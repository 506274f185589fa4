//! `tsuya view`. The ignored test needs an X display, xdotool and ImageMagick's `import`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::*;

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_points_to_the_terminal() {
    let output = Folder::with_scene(SMALL_SCENE).command("view scene.toml").env_clear().output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("render --show"));
}

struct Session {
    child: Child,
    log: Receiver<String>,
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

impl Session {
    #[track_caller]
    fn wait_for(&self, phrase: &str) {
        assert!(
            std::iter::from_fn(|| self.log.recv_timeout(Duration::from_secs(30)).ok())
                .any(|line| line.contains(phrase)),
            "no `{phrase}`"
        );
    }

    /// Once the picture is finished. `TSUYA_SCREENSHOTS` names a folder to keep them in.
    #[track_caller]
    fn finished(&self, name: &str) -> image::RgbImage {
        self.wait_for("frame 800x480 8");
        screenshot(name)
    }
}

fn screenshot(name: &str) -> image::RgbImage {
    let png = Command::new("import")
        .args(["-silent", "-window", "root", "-crop", "800x480+0+0", "png24:-"])
        .output()
        .unwrap()
        .stdout;
    std::env::var_os("TSUYA_SCREENSHOTS").into_iter().for_each(|folder| {
        std::fs::write(std::path::Path::new(&folder).join(name).with_extension("png"), &png).unwrap()
    });
    image::load_from_memory(&png).unwrap().into_rgb8()
}

fn xdotool(commands: &str) {
    assert!(Command::new("xdotool").args(commands.split(' ')).status().unwrap().success());
}

/// The mean column of the pixels in which one channel stands out.
fn place(picture: &image::RgbImage, channel: usize) -> Option<u32> {
    let stands_out = |pixel: &image::Rgb<u8>| {
        (0..3).all(|other| other == channel || pixel[channel] > pixel[other].saturating_add(90))
    };
    let columns: Vec<u32> = picture
        .enumerate_pixels()
        .filter(|(_, y, pixel)| (170..400).contains(y) && stands_out(pixel))
        .map(|(x, ..)| x)
        .collect();
    columns.iter().sum::<u32>().checked_div(columns.len() as u32)
}

#[test]
#[ignore = "needs a display"]
fn the_window_orbits_reloads_survives_a_broken_edit_and_saves() {
    let scene = SMALL_SCENE
        .replace("center = [0, 0, 0]", "center = [1.5, 0, 0]")
        .replace("[0.8, 0.4, 0.2]", "[0.9, 0.02, 0.02]");
    let (folder, (sender, log)) = (Folder::with_scene(&scene), channel());
    let mut child = folder
        .command("view scene.toml --size 800x480 --samples 8 --trace")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut session = Session { child, log };
    assert!(place(&session.finished("start"), 0).unwrap() > 550);

    xdotool(
        "search --name tsuya windowfocus mousemove 100 240 mousedown 1 mousemove 300 240 mousemove 580 240 mouseup 1",
    );
    assert!(place(&session.finished("orbited"), 0).unwrap() < 250);

    folder.write("scene.toml", scene.replace("[0.9, 0.02, 0.02]", "[0.02, 0.02, 0.9]"));
    session.wait_for("reloaded");
    let reloaded = session.finished("reloaded");
    assert!(place(&reloaded, 0).is_none() && place(&reloaded, 2).unwrap() < 250);

    folder.write("scene.toml", scene.replace("radius", "radios"));
    session.wait_for("scene.toml:");
    session.wait_for("failed");
    let broken = screenshot("broken");
    assert!(place(&broken, 2) == place(&reloaded, 2) && broken.get_pixel(2, 45) != reloaded.get_pixel(2, 45));

    xdotool("key s");
    session.wait_for("saved");
    assert_eq!(place(&image::open(folder.path("scene-1.png")).unwrap().into_rgb8(), 2), place(&reloaded, 2));

    folder.write("scene.toml", &scene);
    session.wait_for("reloaded");
    session.finished("mended");
    xdotool("key bracketright mousemove 230 220 click 1");
    session.wait_for("explained");
    session.finished("explained");
    xdotool("key p key p key p");
    assert_ne!(session.finished("normals"), reloaded);

    xdotool("key c key q");
    let mut printed = String::new();
    session.child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert!(
        session.child.wait().unwrap().success()
            && printed.contains("Pixel (230, 220)")
            && printed.contains("focus = 4."),
        "{printed}"
    );
    folder.write("scene.toml", format!("version = 1\n{}", &printed[printed.find("[camera]").unwrap()..]));
    assert_near(folder.load().camera().position()[2], -5.0, 1e-3);
}
