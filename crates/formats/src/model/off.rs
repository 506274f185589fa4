//! Geomview's OFF: counts, vertices and faces, which may all have colours.

use glam::{DAffine3, Vec4};
use tsuya_scene::Shape;
use tsuya_scene::color::srgb_to_linear;

use super::nodes::{Nodes, Piece};
use super::polygons::{Corner, Points, Polygons};
use super::text::{Text, Words};
use super::{Model, Reading, UNPAINTED};
use crate::flaws::Flaws;
use crate::{Error, Reason};

/// What comes before `OFF` in its first word, and what after. Some programs leave out the line's end there.
pub fn heading(line: &str) -> Option<(&str, &str)> {
    line.trim_ascii().split_once("OFF").filter(|(flags, _)| flags.chars().all(|letter| "STCN4n".contains(letter)))
}

/// Three or four numbers, in sRGB. A single one would be an index into Geomview's own map.
fn color(text: Text, words: impl Iterator<Item: AsRef<str>>) -> Result<Option<Vec4>, Error> {
    let numbers: Vec<_> = words.take(4).map(|word| text.real(word.as_ref())).collect::<Result<_, _>>()?;
    Ok(numbers.first_chunk().map(|&[red, green, blue]| glam::DVec4::new(red, green, blue, 0.0).as_vec4()))
}

/// They are bytes if any is above 1.
fn to_linear(colors: &mut [&mut Option<Vec4>]) {
    let white = if colors.iter().any(|own| own.is_some_and(|own| own.max_element() > 1.0)) { 255.0 } else { 1.0 };
    colors
        .iter_mut()
        .for_each(|color| **color = color.map(|own| (own.truncate() / white).map(srgb_to_linear).extend(1.0)));
}

pub fn read(reading: &Reading, bytes: &[u8]) -> Result<Model, Error> {
    let (all, flaws) = (encoding_rs::UTF_8.decode(bytes).0, Flaws::default());
    let (text, end) = (Text::new(reading.path, &all), &all[all.len()..]);
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line));
    let mut lines = lines.filter(|line| !line.trim_ascii().is_empty());
    let first = lines.next().unwrap_or(end);
    let (flags, rest) = heading(first).unwrap_or(("", first));
    if flags.contains(['4', 'n']) || rest.contains("BINARY") {
        let problem = "only OFF as text, and in three dimensions, is read";
        return Err(text.error(first, problem, "export it as PLY or OBJ").because(Reason::Unsupported));
    }
    let mut counts = Words(if rest.trim_ascii().is_empty() { lines.next().unwrap_or(end) } else { rest });
    let mut take = |what: &str| {
        let (word, mend) = (counts.word(), "the file is cut off, or the count is wrong");
        let (count, own) = text.whole(word).map(|count: usize| (count, Vec::from_iter(lines.by_ref().take(count))))?;
        let short = format!("this claims {count} {what}, but {} follow", own.len());
        if own.len() < count { Err(text.error(word, short, mend)) } else { Ok(own) }
    };
    let (vertices, faces, mut places, mut corners) = (take("vertices")?, take("faces")?, Vec::new(), Vec::new());
    lines
        .next()
        .iter()
        .for_each(|line| reading.warn_at(text, line, "the text from here on is left out, as the counts end before it"));
    for (point, line) in vertices.into_iter().enumerate() {
        let mut words = Words(line);
        places.push(text.reals(&mut words)?);
        let normal = flags.contains('N').then(|| text.reals(&mut words)).transpose()?.map(|own| own.as_vec3());
        let count = words.count().saturating_sub(if flags.contains("ST") { 2 } else { 0 });
        corners.push(Corner { point, normal, uvs: [None; 2], color: color(text, words.take(count))? });
    }
    let (points, mut listed) = (Points::new(places.into_iter(), &flaws), Vec::new());
    to_linear(&mut corners.iter_mut().map(|own| &mut own.color).collect::<Vec<_>>());
    let mut sizes = Vec::with_capacity(faces.len());
    for &line in &faces {
        let (mut words, start) = (Words(line), listed.len());
        for _ in 0..text.whole::<usize>(words.word())? {
            let (word, mend) = (words.word(), "count vertices from 0");
            let missing = || text.error(word, format!("there are only {} vertices", corners.len()), mend);
            listed.push(*corners.get(text.whole::<usize>(word)?).ok_or_else(missing)?);
        }
        sizes.push((start..listed.len(), color(text, words)?));
    }
    to_linear(&mut sizes.iter_mut().map(|own| &mut own.1).collect::<Vec<_>>());
    let (mut polygons, mut nodes) = (Polygons::new(&points, &flaws), Nodes::new(reading));
    for ((range, color), line) in sizes.into_iter().zip(&faces) {
        let own = listed[range].iter().map(|&own| Corner { color: color.or(own.color), ..own });
        polygons.add(own).map_err(|problem| text.error(line, problem, "cut it into smaller ones"))?;
    }
    let cloud =
        || Shape::Particles(points.cloud(|at| Some(super::inputs::within(corners[at].color?.truncate(), 1.0))).into());
    let shape = polygons.finish(reading.options.smooth, &UNPAINTED).unwrap_or_else(cloud);
    let piece = Piece { shape, anchor: points.anchor() };
    nodes
        .begin("")
        .and_then(|()| nodes.add(&piece, &UNPAINTED, DAffine3::IDENTITY))
        .map_err(|limit| reading.error(limit))?;
    Ok(nodes.finish(None, &flaws))
}
