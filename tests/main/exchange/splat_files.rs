//! One capture in each format of splats, and its picture by a rasteriser's rules.

use std::f32::consts::SQRT_2;

use glam::{Mat2, Mat3, Quat, Vec2, Vec3, Vec4};

use super::*;

const C0: f32 = 0.282_094_8;
const SIDE: usize = 96;
const EYE: Vec3 = Vec3::new(1.0, 1.5, 3.5);
const FOV: f32 = 45.0;

#[derive(Clone, Copy)]
pub struct Splat {
    pub center: Vec3,
    pub scale: Vec3,
    pub rotation: Quat,
    pub opacity: f32,
    pub color: Vec3,
    pub harmonics: [Vec3; 15],
}

/// A ball of splats, whose colours change with the view by this `much`.
fn capture(much: f32) -> Vec<Splat> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let splat = |_| Splat {
        center: vector(),
        scale: (vector() * 1.5 - 3.7).exp(),
        rotation: Quat::from_scaled_axis(vector() * 3.0),
        opacity: 0.52 + 0.48 * vector().x,
        color: 0.5 + 0.5 * vector(),
        harmonics: [(); 15].map(|()| vector() * much),
    };
    (0..1500).map(splat).collect()
}

fn header(elements: &[(&str, usize, &str, Vec<String>)]) -> Vec<u8> {
    let element = |(name, count, kind, own): &(&str, usize, &str, Vec<String>)| {
        format!("element {name} {count}\n")
            + &own.iter().map(|own| format!("property {kind} {own}\n")).collect::<String>()
    };
    format!("ply\nformat binary_little_endian 1.0\n{}end_header\n", elements.iter().map(element).collect::<String>())
        .into()
}

fn names(list: &str, rest: usize) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).chain((0..rest).map(|at| format!("f_rest_{at}"))).collect()
}

impl Splat {
    fn wxyz(&self) -> [f32; 4] {
        [self.rotation.w, self.rotation.x, self.rotation.y, self.rotation.z]
    }

    fn by_channel(&self) -> impl Iterator<Item = f32> {
        (0..45).map(|at| self.harmonics[at % 15][at / 15])
    }
}

/// The place of the largest, and the others as they are when that is positive.
fn smallest_three(parts: [f32; 4]) -> (u32, impl Iterator<Item = f32>) {
    let largest = Vec4::from(parts).abs().max_position();
    (largest as u32, (0..4).filter(move |&at| at != largest).map(move |at| parts[at] * parts[largest].signum()))
}

pub fn ply(splats: &[Splat]) -> Vec<u8> {
    let own = names("x y z f_dc_0 f_dc_1 f_dc_2 scale_0 scale_1 scale_2 opacity rot_0 rot_1 rot_2 rot_3", 45);
    let row = |own: &Splat| {
        let vectors = [own.center, (own.color - 0.5) / C0, own.scale.ln()].map(<[f32; 3]>::from).concat();
        Vec::from_iter(
            vectors
                .into_iter()
                .chain([-(1.0 / own.opacity - 1.0).ln()])
                .chain(own.wxyz().map(|part| 3.0 * part))
                .chain(own.by_channel()),
        )
    };
    header(&[("vertex", splats.len(), "float", own)])
        .into_iter()
        .chain(splats.iter().flat_map(row).flat_map(f32::to_le_bytes))
        .collect()
}

fn compressed_ply(splats: &[Splat]) -> Vec<u8> {
    let (count, chunks) = (splats.len(), splats.len().div_ceil(256));
    let ranges = names(
        "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z max_scale_x max_scale_y max_scale_z",
        0,
    );
    let words = names("packed_position packed_rotation packed_scale packed_color", 0);
    let mut bytes = header(&[
        ("chunk", chunks, "float", ranges),
        ("vertex", count, "uint", words),
        ("sh", count, "uchar", names("", 45)),
    ]);
    bytes.extend(bytemuck::cast_slice(&[[-1.0_f32; 3], [1.0; 3], [-6.0; 3], [-2.0; 3]].repeat(chunks)));
    let pack = |shares: &[f32], widths: &[u32]| {
        shares
            .iter()
            .zip(widths)
            .fold(0, |word, (share, width)| word << width | (share * ((1 << width) - 1) as f32).round() as u32)
    };
    for own in splats {
        let (largest, three) = smallest_three(own.wxyz());
        let turn = largest << 30 | pack(&Vec::from_iter(three.map(|part| part / SQRT_2 + 0.5)), &[10; 3]);
        let [place, scale] =
            [own.center / 2.0 + 0.5, own.scale.ln() / 4.0 + 1.5].map(|own| pack(&own.to_array(), &[11, 10, 11]));
        bytes.extend(bytemuck::cast_slice(&[
            place,
            turn,
            scale,
            pack(&own.color.extend(own.opacity).to_array(), &[8; 4]),
        ]));
    }
    bytes
        .into_iter()
        .chain(splats.iter().flat_map(Splat::by_channel).map(|own| ((own / 8.0 + 0.5) * 256.0) as u8))
        .collect()
}

fn rows(splats: &[Splat]) -> Vec<u8> {
    let row = |own: &Splat| {
        let bytes = [(own.color.extend(own.opacity) * 255.0).into(), own.wxyz().map(|part| part * 128.0 + 128.0)];
        [
            bytemuck::cast_slice(&[own.center, own.scale]),
            &Vec::from_iter(bytes.concat().iter().map(|own| own.round() as u8))[..],
        ]
        .concat()
    };
    splats.iter().flat_map(row).collect()
}

fn spz(splats: &[Splat], version: u8) -> Vec<u8> {
    let bytes = |own: Vec3| own.round().as_u8vec3().to_array().to_vec();
    let turn = |own: &Splat| {
        let (largest, three) = smallest_three(own.rotation.to_array());
        let word = three.fold(largest, |word, part| {
            word << 10 | u32::from(part < 0.0) << 9 | (part.abs() * SQRT_2 * 511.0).round() as u32
        });
        if version < 3 {
            bytes((own.rotation.xyz() * own.rotation.w.signum() + 1.0) * 127.5)
        } else {
            word.to_le_bytes().to_vec()
        }
    };
    type Column<'a> = &'a dyn Fn(&Splat) -> Vec<u8>;
    let columns: [Column; 6] = [
        &|own| (own.center * 4096.0).round().to_array().map(|own| (own as i32).to_le_bytes()[..3].to_vec()).concat(),
        &|own| vec![(own.opacity * 255.0).round() as u8],
        &|own| bytes(((own.color - 0.5) / C0 * 0.15 + 0.5) * 255.0),
        &|own| bytes((own.scale.ln() + 10.0) * 16.0),
        &turn,
        &|own| own.harmonics.map(|own| bytes((own + 1.0) * 128.0)).concat(),
    ];
    let columns = columns.map(|column| Vec::from_iter(splats.iter().flat_map(column)));
    let head = [&b"NGSP"[..], &[version, 0, 0, 0], &(splats.len() as u32).to_le_bytes(), &[3, 12, 0, 6]].concat();
    if version < 4 {
        return gzip(&[head, columns.concat()].concat());
    }
    // Frames of Zstandard with one block that is not packed.
    let frames = columns
        .each_ref()
        .map(|own| [&b"\x28\xb5\x2f\xfd\0\x50"[..], &(own.len() << 3 | 1).to_le_bytes()[..3], own].concat());
    let table = frames
        .iter()
        .zip(&columns)
        .flat_map(|(frame, own)| [frame.len() as u64, own.len() as u64])
        .flat_map(u64::to_le_bytes);
    [head, 32_u128.to_le_bytes().to_vec(), table.collect(), frames.concat()].concat()
}

/// The real harmonic of degree `l` and order `m`, from the recurrence for Legendre's functions.
fn harmonic(l: i32, m: i32, direction: Vec3) -> f32 {
    let (order, z) = (m.abs(), direction.z);
    let mut pair = [0.0, (1..=order).map(|step| (1 - 2 * step) as f32 * (1.0 - z * z).sqrt()).product()];
    for degree in order + 1..=l {
        pair = [
            pair[1],
            ((2 * degree - 1) as f32 * z * pair[1] - (degree + order - 1) as f32 * pair[0]) / (degree - order) as f32,
        ];
    }
    let norm = C0 * ((2 * l + 1) as f32 / (l - order + 1..=l + order).product::<i32>() as f32).sqrt();
    let (sin, cos) = (order as f32 * direction.y.atan2(direction.x)).sin_cos();
    norm * pair[1] * [SQRT_2 * sin, 1.0, SQRT_2 * cos][(m.signum() + 1) as usize]
}

/// Projects each splat to the screen, sorts them by depth, and blends them in sRGB over a `backdrop`.
fn sorted_and_blended(splats: &[Splat], backdrop: f32) -> Vec<Vec3> {
    let forward = -EYE.normalize();
    let right = forward.cross(Vec3::Y).normalize();
    let (to_view, focal) = (
        Mat3::from_cols(right, forward.cross(right), forward).transpose(),
        SIDE as f32 / 2.0 / (FOV / 2.0).to_radians().tan(),
    );
    let (mut splats, mut pixels) = (splats.to_vec(), vec![Vec3::splat(backdrop); SIDE * SIDE]);
    splats.sort_by(|one, other| other.center.dot(forward).total_cmp(&one.center.dot(forward)));
    for own in splats {
        let Vec3 { x, y, z } = to_view * (own.center - EYE);
        let jacobian = Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::new(-x / z, -y / z, 0.0)) * (focal / z);
        let axes = jacobian * to_view * Mat3::from_quat(own.rotation) * Mat3::from_diagonal(own.scale);
        let conic = (Mat2::from_mat3(axes * axes.transpose()) + Mat2::from_diagonal(Vec2::splat(0.3))).inverse();
        let basis = (1..4).flat_map(|l| (-l..=l).map(move |m| harmonic(l, m, (own.center - EYE).normalize())));
        let color = (own.color + own.harmonics.iter().zip(basis).map(|(&own, weight)| own * weight).sum::<Vec3>())
            .max(Vec3::ZERO);
        for (at, pixel) in pixels.iter_mut().enumerate() {
            let offset = Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) + 0.5
                - (Vec2::new(x, y) * focal / z + SIDE as f32 / 2.0);
            let alpha = (own.opacity * (-0.5 * offset.dot(conic * offset)).exp()).min(0.99);
            *pixel = pixel.lerp(color, if alpha < 1.0 / 255.0 { 0.0 } else { alpha });
        }
    }
    pixels
}

/// In decibels.
fn likeness(name: &str, bytes: &[u8], wanted: &[Vec3], (backdrop, method): (f32, &str)) -> f32 {
    let folder = with(name, bytes);
    let setup = format!(
        "image = {{ width = {SIDE}, height = {SIDE}, filter = 'box' }}\nrender = {{ samples = 1, method = '{method}' }}"
    );
    let camera =
        format!("camera = {{ from = {EYE}, at = [0, 0, 0], fov = {FOV} }}\nbackground = {{ color = {backdrop} }}");
    folder.write(
        "scene.toml",
        format!("version = 1\n{setup}\n{camera}\nobjects = [{{ type = 'mesh', file = '{name}' }}]"),
    );
    let squares = png(&folder.render())
        .pixels()
        .zip(wanted)
        .map(|(own, wanted)| {
            wanted.min(Vec3::ONE).distance_squared(Vec4::from(own.0.map(f32::from)).truncate() / 255.0) / 3.0
        })
        .collect::<Vec<_>>();
    -10.0 * mean(&squares).log10()
}

#[test]
fn splats_are_within_35_decibels_of_sorting_and_blending_them() {
    let splats = capture(0.2);
    for how @ (backdrop, _) in [(0.0, "path"), (1.0, "path"), (1.0, "phong")] {
        let own = likeness("a.ply", &ply(&splats), &sorted_and_blended(&splats, backdrop), how);
        println!("{own}");
        assert!(own > 35.0, "{own}");
    }
    assert!(likeness("a.ply", &ply(&capture(0.0)), &sorted_and_blended(&splats, 0.0), (0.0, "path")) < 35.0);
}

#[test]
fn every_packed_format_gives_that_picture_but_for_its_rounding() {
    let (splats, plain) = (capture(0.2), capture(0.0));
    let wanted = sorted_and_blended(&splats, 0.0);
    for (name, bytes) in [
        ("a.ply", compressed_ply(&splats)),
        ("2.spz", spz(&splats, 2)),
        ("3.spz", spz(&splats, 3)),
        ("4.spz", spz(&splats, 4)),
    ] {
        let own = likeness(name, &bytes, &wanted, (0.0, "path"));
        assert!(own > 35.0, "{name}: {own}");
    }
    assert!(likeness("a.splat", &rows(&plain), &sorted_and_blended(&plain, 0.0), (0.0, "path")) > 35.0);
}

#[test]
fn files_that_are_cut_off_are_refused_and_splats_that_are_nan_left_out() {
    let mut splats = capture(0.2)[..20].to_vec();
    for (name, bytes) in [
        ("a.ply", ply(&splats)),
        ("b.ply", compressed_ply(&splats)),
        ("3.spz", spz(&splats, 3)),
        ("4.spz", spz(&splats, 4)),
    ] {
        assert_refused_if_cut(name, &bytes, bytes.len());
        assert_eq!(with(name, bytes).json(&format!("check {name}"))["primitives"]["splats"], 20);
    }
    with("a.splat", &rows(&splats)[..100]).fails("render a.splat", 1, &["cut off"]);
    (splats[3].center.x, splats[5].scale.y) = (f32::NAN, f32::INFINITY);
    Shown::of("a.splat", rows(&splats)).warns("2 of its splats are left out");
}
