//! `tsuya compare`.

use crate::support::*;

/// 16x8 and grey, with the value that `at` gives each column.
fn pfm(at: impl Fn(usize) -> f32) -> Vec<u8> {
    b"Pf\n16 8\n1.0\n".iter().copied().chain((0..128).flat_map(|index| at(index % 16).to_be_bytes())).collect()
}

#[test]
fn it_tells_bias_from_noise_and_fails_on_a_threshold() {
    let folder = Folder::new();
    folder.write("reference.pfm", pfm(|_| 0.3));
    folder.write("bright.pfm", pfm(|_| 0.33));
    folder.write("noisy.pfm", pfm(|x| [0.2, 0.4][x % 2]));
    for (name, wanted) in [("bright", [1.1, 0.009, 0.094_87]), ("noisy", [1.0, 0.1, 0.0])] {
        let told = folder.json(&format!("compare {name}.pfm reference.pfm --map {name}.png"));
        for (key, wanted) in ["mean_ratio", "relative_mse", "block_error"].into_iter().zip(wanted) {
            assert_near(told[key].as_f64().unwrap() as f32, wanted, 1e-5);
        }
    }
    let map = image::open(folder.path("noisy.png")).unwrap().into_rgb8();
    assert!(map[(0, 0)][2] > map[(0, 0)][0] && map[(1, 0)][0] > map[(1, 0)][2]);
    folder.run("compare noisy.pfm reference.pfm --max-mean-error 0.01 --max-block-error 0.01", 0);
    folder.fails("compare noisy.pfm reference.pfm --max-mse 0.05", 1, &["relative MSE", "above 0.05"]);
    folder.fails("compare bright.pfm reference.pfm --max-mean-error 0.05", 1, &["mean"]);
    folder.write("broken.pfm", pfm(|x| if x == 0 { f32::NAN } else { 0.3 }));
    folder.fails("compare broken.pfm reference.pfm --max-mse 9", 1, &["8 values are NaN"]);
}

#[test]
fn formats_agree_and_inputs_are_kept() {
    let folder = Folder::with_scene(&SMALL_SCENE.replace("color = 0.5", "color = 0.5\ntransparent = true"));
    folder.run("render scene.toml -o a.exr -o a.png", 0);
    folder.run("compare a.png a.exr --max-mean-error 0.01 --max-mse 0.0001", 0);
    folder.fails("compare a.png a.exr --map a.png", 1, &["one of the input files"]);
    folder.write("other.pfm", pfm(|_| 1.0));
    folder.write("ended.pfm", [pfm(|_| 1.0), b"\n".to_vec()].concat());
    folder.run("compare ended.pfm other.pfm --max-mse 0", 0);
    let row = |last: f32| [&b"Pf 9 1 1\n"[..], &[0; 32], &last.to_be_bytes()].concat();
    folder.write("dark.pfm", row(0.0));
    folder.write("edged.pfm", row(1.0));
    folder.fails("compare edged.pfm dark.pfm --max-block-error 1", 1, &["block error"]);
    folder.fails("compare a.png other.pfm", 1, &["24x16", "16x8"]);
    folder.write("other.pfm", &pfm(|_| 1.0)[..99]);
    folder.fails("compare a.png other.pfm", 1, &["cut off"]);
}
