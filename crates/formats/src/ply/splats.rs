//! Gaussian splats in PLY: as training writes them, and as SuperSplat compresses them.

use std::f32::consts::SQRT_2;

use glam::{DVec3, Vec3, Vec4};
use tsuya_scene::{Gaussian, Splats};

use super::body::{Body, Row};
use super::columns::check_count;
use super::header::{self, Element, Header};
use crate::message::Source;
use crate::{Error, anchor};

/// The harmonic of degree 0.
pub const C0: f32 = 0.282_094_8;
/// So many compressed splats share their ranges.
const CHUNK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Compressed,
}

fn element<'a>(header: &'a Header, name: &str) -> Option<&'a Element> {
    header.elements.iter().find(|element| element.name == name)
}

/// `None` for any other PLY file. The source needs only the header.
pub fn kind(source: Source) -> Option<Kind> {
    let header =
        header::parse(source).ok().filter(|header| element(header, "face").is_none_or(|own| own.count == 0))?;
    let vertices = element(&header, "vertex")?;
    let plain = vertices.find_all(["f_dc_0", "opacity", "scale_0", "rot_0"]).map(|_| Kind::Plain);
    plain.or(vertices.find(&["packed_position"]).map(|_| Kind::Compressed))
}

fn columns<const N: usize>(source: Source, element: &Element, names: [&str; N]) -> Result<[usize; N], Error> {
    element.find_all(names).ok_or_else(|| {
        let missing = names.into_iter().find(|&name| element.find(&[name]).is_none()).unwrap_or_default();
        source.error(element.span.clone(), format!("the splats have no `{missing}`"), "export them again")
    })
}

fn vector(row: &Row, columns: &[usize]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| row.number(columns[axis]) as f32))
}

/// For each harmonic up to degree 3, the places of its red, green and blue. A file has all the reds first.
fn harmonics(element: &Element) -> Vec<[usize; 3]> {
    let all = Vec::from_iter((0..72).map_while(|number| element.find(&[&format!("f_rest_{number}")])));
    let width = all.len() / 3;
    (0..width.min(15)).map(|at| [0, 1, 2].map(|channel| all[channel * width + at])).collect()
}

/// Fields of so many bits, from the highest on, each from 0 to 1.
fn unpack<const N: usize>(word: f64, widths: [u32; N]) -> [f32; N] {
    let mut shift: u32 = widths.iter().sum();
    widths.map(|width| {
        shift -= width;
        (word as u32 >> shift & ((1 << width) - 1)) as f32 / ((1 << width) - 1) as f32
    })
}

/// The unit quaternion whose `largest` part is left out of these three.
pub fn completed(three: [f32; 3], largest: usize) -> [f32; 4] {
    let mut parts = [three[0], three[1], three[2], (1.0 - Vec3::from(three).length_squared()).max(0.0).sqrt()];
    parts[largest..].rotate_right(1);
    parts
}

/// From w, x, y and z of any length.
pub fn rotation([w, x, y, z]: [f32; 4]) -> [f32; 4] {
    Vec4::new(x, y, z, w).normalize_or(Vec4::W).into()
}

/// With the anchor that they are measured from.
pub fn read(source: Source, kind: Kind) -> Result<(Splats, DVec3), Error> {
    let (header, mut splats, mut chunks, mut centers) =
        (header::parse(source)?, Splats::default(), Vec::new(), Vec::new());
    let mut body = Body::new(source, &header)?;
    for element in &header.elements {
        check_count(source, element, "splats")?;
        let rest = harmonics(element);
        splats.harmonics.reserve(element.count * rest.len());
        match (element.name.as_str(), kind) {
            ("vertex", Kind::Plain) => {
                let xyz = columns(source, element, ["x", "y", "z"])?;
                let [opacity, own @ ..] = columns(source, element, ["opacity", "f_dc_0", "f_dc_1", "f_dc_2"])?;
                let (turn, [first, second]) = (
                    columns(source, element, ["rot_0", "rot_1", "rot_2", "rot_3"])?,
                    columns(source, element, ["scale_0", "scale_1"])?,
                );
                // Those of 2D Gaussian splatting are flat.
                let scales = [Some(first), Some(second), element.find(&["scale_2"])];
                splats.gaussians.reserve(element.count);
                body.read(element, &mut |row| {
                    centers.push(DVec3::from(xyz.map(|column| row.number(column))));
                    splats.gaussians.push(Gaussian {
                        center: Vec3::ZERO,
                        opacity: (1.0 + (-row.number(opacity) as f32).exp()).recip(),
                        scale: scales.map(|column| column.map_or(0.0, |own| (row.number(own) as f32).exp())).into(),
                        rotation: rotation(turn.map(|column| row.number(column) as f32)),
                        color: 0.5 + C0 * vector(row, &own),
                    });
                    splats.harmonics.extend(rest.iter().map(|columns| vector(row, columns)));
                    Ok(())
                })?;
            }
            ("chunk", Kind::Compressed) => {
                let places = columns(source, element, ["min_x", "min_y", "min_z", "max_x", "max_y", "max_z"])?;
                let scales = columns(
                    source,
                    element,
                    ["min_scale_x", "min_scale_y", "min_scale_z", "max_scale_x", "max_scale_y", "max_scale_z"],
                )?;
                let colors = element.find_all(["min_r", "min_g", "min_b", "max_r", "max_g", "max_b"]);
                body.read(element, &mut |row| {
                    let range = |own: Option<[usize; 6]>| {
                        own.map_or([Vec3::ZERO, Vec3::ONE], |own| [vector(row, &own), vector(row, &own[3..])])
                    };
                    chunks.push([Some(places), Some(scales), colors].map(range));
                    Ok(())
                })?;
            }
            ("vertex", Kind::Compressed) => {
                let words =
                    columns(source, element, ["packed_position", "packed_rotation", "packed_scale", "packed_color"])?;
                if chunks.len() * CHUNK < splats.gaussians.len() + element.count {
                    return Err(source.error(
                        element.span.clone(),
                        "the chunks before these splats are too few",
                        "export them again",
                    ));
                }
                body.read(element, &mut |row| {
                    let [places, scales, colors]: [[Vec3; 2]; 3] = chunks[splats.gaussians.len() / CHUNK];
                    let within = |[min, max]: [Vec3; 2], shares: [f32; 3]| min + (max - min) * Vec3::from(shares);
                    let [place, turn, scale, color] = words.map(|column| row.number(column));
                    let ([largest, three @ ..], [color @ .., opacity]) =
                        (unpack(turn, [2, 10, 10, 10]), unpack(color, [8; 4]));
                    centers.push(within(places, unpack(place, [11, 10, 11])).as_dvec3());
                    splats.gaussians.push(Gaussian {
                        center: Vec3::ZERO,
                        opacity,
                        scale: within(scales, unpack(scale, [11, 10, 11])).exp(),
                        rotation: rotation(completed(
                            three.map(|own| (own - 0.5) * SQRT_2),
                            (largest * 3.0).round() as usize,
                        )),
                        color: within(colors, color),
                    });
                    Ok(())
                })?;
            }
            ("sh", Kind::Compressed) if element.count == splats.gaussians.len() && splats.harmonics.is_empty() => body
                .read(element, &mut |row| {
                    splats.harmonics.extend(rest.iter().map(|columns| vector(row, columns) * (8.0 / 255.0) - 4.0));
                    Ok(())
                })?,
            _ => body.read(element, &mut |_| Ok(()))?,
        }
    }
    body.finish()?;
    let (anchor, centers) = anchor::recentre(&centers);
    splats.gaussians.iter_mut().zip(centers).for_each(|(own, center)| own.center = center);
    Ok((splats, anchor))
}
