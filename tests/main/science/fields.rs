//! Numbers on grids. Each file has a ball of radius 3 around (10, 20, 30), in its own layout.

use glam::Vec3;

use super::*;

const BALL: [f32; 6] = [7.0, 17.0, 27.0, 13.0, 23.0, 33.0];
const SIDES: [usize; 3] = [18, 20, 22];

/// With the first index the fastest. The ball's surface is at 1.
fn samples(place: impl Fn(Vec3) -> Vec3) -> Vec<f32> {
    let [width, height, depth] = SIDES;
    let index = |at: usize| Vec3::new((at % width) as f32, (at / width % height) as f32, (at / width / height) as f32);
    (0..width * height * depth)
        .map(|at| (1.0 - place(index(at)).distance_squared(Vec3::new(10.0, 20.0, 30.0)) / 9.0).exp())
        .collect()
}

fn put<const N: usize>(file: &mut [u8], at: usize, words: &[[u8; N]]) {
    file[at..][..N * words.len()].copy_from_slice(words.as_flattened());
}

fn cube(sign: impl Fn(usize) -> f32) -> String {
    let (step, origin) = (0.5 / 0.529_177, Vec3::new(5.0, 15.0, 26.0) / 0.529_177);
    let values = samples(|index| Vec3::new(5.0, 15.0, 26.0) + 0.5 * Vec3::new(index.z, index.y, index.x));
    let values = String::from_iter(
        values
            .iter()
            .enumerate()
            .map(|(at, own)| format!("{:13.5e}{}", own * sign(at), if at % 6 == 5 { "\n" } else { "" })),
    );
    let atom = Vec3::new(10.0, 20.0, 30.0) / 0.529_177;
    format!(
        "ball\n\n1 {} {} {}\n22 {step} 0 0\n20 0 {step} 0\n18 0 0 {step}\n6 6.0 {} {} {}\n{values}\n",
        origin.x, origin.y, origin.z, atom.x, atom.y, atom.z
    )
}

/// Its columns run along z, its rows along x and its sections along y.
fn mrc() -> Vec<u8> {
    let mut file = vec![0; 1024];
    put(&mut file, 0, &[18, 20, 22, 2, 52, 10, 30, 100, 100, 100].map(i32::to_be_bytes));
    put(&mut file, 40, &[50.0, 50.0, 50.0, 90.0, 90.0, 90.0].map(f32::to_be_bytes));
    put(&mut file, 64, &[3, 1, 2].map(i32::to_be_bytes));
    put(&mut file, 208, &[*b"MAP "]);
    let values = samples(|index| 0.5 * Vec3::new(index.y + 10.0, index.z + 30.0, index.x + 52.0));
    file.into_iter().chain(values.into_iter().flat_map(f32::to_be_bytes)).collect()
}

/// Mirrored along x, as scanners have it, in scaled whole numbers.
fn nifti() -> Vec<u8> {
    let mut file = vec![0; 352];
    put(&mut file, 0, &[348_i32.to_le_bytes()]);
    put(&mut file, 40, &[3, 18, 20, 22].map(i16::to_le_bytes));
    put(&mut file, 70, &[4, 16].map(i16::to_le_bytes));
    put(&mut file, 108, &[352.0, 1e-3, -2.0].map(f32::to_le_bytes));
    put(&mut file, 254, &[1_i16.to_le_bytes()]);
    put(&mut file, 280, &[-0.5, 0.0, 0.0, 14.0, 0.0, 0.5, 0.0, 15.0, 0.0, 0.0, 0.5, 25.0].map(f32::to_le_bytes));
    put(&mut file, 344, &[*b"n+1\0"]);
    let values = samples(|index| Vec3::new(14.0, 15.0, 25.0) + index * Vec3::new(-0.5, 0.5, 0.5));
    file.into_iter().chain(values.into_iter().flat_map(|own| (((own + 2.0) * 1e3) as i16).to_le_bytes())).collect()
}

fn files() -> [(&'static str, Vec<u8>); 3] {
    [("a.cube", cube(|_| 1.0).into_bytes()), ("a.mrc", mrc()), ("a.nii", nifti())]
}

#[test]
fn each_format_has_its_own_cell_and_order_of_axes() {
    for (file, bytes) in files() {
        let folder = with(file, bytes);
        assert_bounds(&folder, &format!("{file} --iso 1 --up y"), BALL, 0.04);
        assert_framed(&folder, file, [64, 64]);
    }
    let folder = with("a.npy", npy_file("22, 20, 18", &samples(|index| index + Vec3::new(2.0, 11.0, 20.0))));
    assert_bounds(&folder, "a.npy --iso 1", [5.0, 6.0, 7.0, 11.0, 12.0, 13.0], 0.12);
}

#[test]
fn a_grid_that_is_cut_short_says_so() {
    for (file, bytes) in files() {
        with(file, &bytes[..bytes.len() - 400]).fails(&format!("render {file}"), 1, &["cut off", "7920 values"]);
    }
}

#[test]
fn a_level_may_be_in_standard_deviations_and_must_be_reached() {
    let (folder, values) =
        (with("a.mrc", mrc()), samples(|index| 0.5 * Vec3::new(index.y + 10.0, index.z + 30.0, index.x + 52.0)));
    let square = mean(&Vec::from_iter(values.iter().map(|own| own * own)));
    let (middle, deviation) = (mean(&values), (square - mean(&values).powi(2)).sqrt());
    assert_bounds(&folder, &format!("a.mrc --iso {}sigma", (1.0 - middle) / deviation), BALL, 0.04);
    folder.fails("render a.mrc --iso 5", 1, &["no surface at 5", "2.718"]);
}

#[test]
fn an_orbital_has_both_signs_and_its_molecule() {
    let folder = with("a.cube", cube(|at| (at / 360) as f32 - 10.0));
    let shown = picture(&folder, "a.cube --view front --size 40");
    let ([left, right], is_blue) = ([12, 28].map(|x| shown[(x, 20)].0), |[red, _, blue, _]: [u8; 4]| blue > red);
    assert!(!is_blue(left) && is_blue(right) && atoms(&folder, "a.cube") == 1, "{left:?} {right:?}");
}

#[test]
fn a_volume_has_the_colours_of_its_transfer_function() {
    let folder = with("a.mrc", mrc());
    let middle = |flags: &str| {
        folder.run(
            &format!(
                "render a.mrc --volume {flags} --size 24 --quality draft --backdrop transparent --no-floor -o a.png"
            ),
            0,
        );
        let image = image::load_from_memory(&folder.read("a.png")).unwrap().into_rgba8();
        assert_eq!(image[(0, 0)].0[3], 0);
        image[(12, 12)].0
    };
    let ([red, _, blue, alpha], other) = (middle("solid --colormap blue-red_r"), middle("solid --colormap blue-red"));
    assert!(alpha > 240 && red > blue + 40 && other[2] > other[0] + 40, "{red} {blue} {alpha} {other:?}");
    folder.fails("render a.mrc --volume bone", 1, &["150 to 1000", "--range"]);
}

#[test]
fn one_sample_above_the_level_makes_a_closed_surface_around_it() {
    let mut values = [0.0_f32; 27];
    values[13] = 2.0;
    let text = String::from_iter(values.map(|own| format!("{own} ")));
    let cube = format!("a\nb\n0 0 0 0\n-3 1 0 0\n3 0 1 0\n3 0 0 1\n{text}\n");
    let mut mrc = mrc()[..1024].to_vec();
    put(&mut mrc, 0, &[3, 3, 3, 2, 0, 0, 0, 50, 50, 50].map(i32::to_be_bytes));
    mrc.extend(values.map(f32::to_be_bytes).as_flattened());
    for (name, bytes) in [("a.cube", cube.into_bytes()), ("a.mrc", mrc)] {
        let own = bounds(&with(name, &bytes), &format!("{name} --iso 1"));
        assert!((0..3).all(|axis| (0.3..1.3).contains(&(own[axis + 3] - own[axis]))), "{name}: {own:?}");
    }
}
