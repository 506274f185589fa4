//! A cloud of points as text: a line for each, with its position and perhaps its colour.

mod colors;
mod row;

use std::sync::Arc;

use colors::Extras;
use glam::{DVec3, Mat3, Vec3};
use row::Separator;
use tsuya_figure::values;
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Annotations, Particles, Shape};

use super::text::Text;
use super::{Model, Reading, UNPAINTED};
use crate::flaws::Flaws;
use crate::format::Format;
use crate::message::{listed, quoted};
use crate::{Error, Reason, anchor};

/// The most lines before the first point.
const MAX_PREAMBLE: usize = 50;
/// A colour is looked for in this many columns after the position.
const MAX_EXTRAS: usize = 10;
const POSITION: [&[&str]; 3] =
    [&["x", "easting", "east"], &["y", "northing", "north"], &["z", "elevation", "elev", "height", "altitude"]];
const COLOR: [&[&str]; 3] = [&["r", "red", "rf"], &["g", "green", "gf"], &["b", "blue", "bf"]];
const NORMAL: [&[&str]; 3] = [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]];

fn is_count(line: &str) -> bool {
    line.trim_ascii().parse::<u64>().is_ok()
}

/// As against a molecule, which starts with a count and a comment, and has a label before each position.
pub fn is_one(text: Text) -> bool {
    let head: Vec<&str> = text.lines().skip_while(|line| line.trim_ascii().is_empty()).take(MAX_PREAMBLE).collect();
    let first = |line: &str| Separator::of(line).fields(line).next().and_then(row::number);
    let Some(start) = head.iter().position(|line| is_count(line) || row::width(line).is_some()) else { return false };
    if !is_count(head[start]) {
        return first(head[start]).is_some() || columns(head[..start].iter().copied(), head[start]).is_some();
    }
    let [_, comment, rest @ ..] = &head[start..] else { return false };
    let Some(line) = rest.iter().find(|line| !line.trim_ascii().is_empty()) else { return false };
    let (Some(width), Some(first)) = (row::width(line), first(line)) else { return false };
    let has_no_comment = row::width(comment) == Some(width) && (width > 4 || is_fraction(line));
    !comment.to_ascii_lowercase().contains("properties") && (width == 3 || first.fract() != 0.0 || has_no_comment)
}

fn is_fraction(line: &str) -> bool {
    Separator::of(line).fields(line).next().is_some_and(|field| field.contains(['.', ',']))
}

fn find(names: &[&str], wanted: [&[&str]; 3]) -> Option<[usize; 3]> {
    // A unit may follow, as in `X[m]`.
    let is =
        |name: &str, word: &str| name.split(['[', '(', ' ']).next().is_some_and(|own| own.eq_ignore_ascii_case(word));
    let [x, y, z] = wanted.map(|words| words.iter().find_map(|word| names.iter().position(|name| is(name, word))));
    Some([x?, y?, z?])
}

/// The names of the columns, if a line of the preamble gives them for such a `row`.
fn columns<'a>(preamble: impl DoubleEndedIterator<Item = &'a str>, row: &str) -> Option<Vec<&'a str>> {
    let header = |line: &'a str| {
        let line = line.trim_ascii_start().trim_start_matches(['#', '/']);
        let separator = [Separator::of(row), Separator::of(line)].into_iter();
        let mut splits = separator.map(|separator| separator.fields(line).collect::<Vec<_>>());
        splits.find(|names| Some(names.len()) >= row::width(row) && find(names, POSITION).is_some())
    };
    let names = preamble.rev().find_map(header)?;
    // A sentence may hold the names too.
    let is_number = |column: usize| Separator::of(row).fields(row).nth(column).and_then(row::number).is_some();
    (Some(names.len()) == row::width(row) || find(&names, POSITION)? == [0, 1, 2] && is_number(2)).then_some(names)
}

pub fn read(reading: &Reading, text: Text) -> Result<Model, Error> {
    let is_preamble = |line: &&str| row::width(line).is_none();
    let (preamble, rows) = (text.lines().take_while(is_preamble), text.lines().skip_while(is_preamble));
    let first = rows.clone().next().unwrap_or_default();
    let (separator, names) = (Separator::of(first), columns(preamble.collect::<Vec<_>>().into_iter(), first));
    let width =
        names.as_ref().map_or_else(|| rows.clone().take(20).filter_map(row::width).max().unwrap_or(3), Vec::len);
    let named = |wanted| find(names.as_deref()?, wanted);
    let position = named(POSITION).unwrap_or([0, 1, 2]);
    let kept: Vec<usize> = match &names {
        Some(_) => named(COLOR).into_iter().flatten().collect(),
        None => (3..width).take(MAX_EXTRAS).collect(),
    };

    let name =
        |column: usize| names.as_ref().map_or_else(|| (column + 1).to_string(), |names| names[column].to_owned());
    let shown = reading.options.column().map(|wanted| {
        (0..width).find(|&column| name(column).eq_ignore_ascii_case(wanted)).ok_or_else(|| {
            let all = listed(Vec::from_iter((0..width).map(name)).iter().map(String::as_str)).unwrap_or_default();
            reading.error(format!("it has no column {}, only {all}", quoted(wanted))).because(Reason::Invalid)
        })
    });
    let (shown, mut values) = (shown.transpose()?, Vec::new());
    let (flaws, mut points, mut fields) = (Flaws::default(), Vec::new(), Vec::new());
    let (mut extras, mut garbled) = (Extras { width: kept.len(), values: Vec::new() }, (0, None));
    for line in rows {
        fields.clear();
        fields.extend(separator.fields(line).take(width));
        // Each scan of a file may start with its count.
        if fields.is_empty() || is_count(line) {
            continue;
        }
        let number = |column: usize| fields.get(column).copied().and_then(row::number);
        let [x, y, z] = position.map(number);
        if x.and(y).and(z).is_none() {
            garbled = (garbled.0 + 1, garbled.1.or(Some(line)));
        }
        let point = flaws.point(DVec3::from([x, y, z].map(|value| value.unwrap_or(f64::NAN))));
        if !point.is_nan() {
            points.push(point);
            values.extend(shown.map(|column| number(column).map_or(f32::NAN, |value| value as f32)));
            extras.values.extend(kept.iter().map(|&column| number(column).map_or(f32::NAN, |value| value as f32)));
        }
    }
    if let Some(line) = garbled.1.filter(|_| garbled.0 > points.len()) {
        return Err(text.error(line, "this is not a point", "give x, y and z, with the same separators on every line"));
    }

    let (color, harmless) = match &names {
        Some(_) => ((!kept.is_empty()).then_some([0, 1, 2]), named(NORMAL).into_iter().flatten().collect()),
        None => {
            let (color, harmless) = extras.guess();
            (color, harmless.into_iter().map(|extra| kept[extra]).collect::<Vec<_>>())
        }
    };
    let color = color.and_then(|columns| Some((columns, extras.white(columns)?)));
    let used: Vec<usize> = color.iter().flat_map(|(columns, _)| columns.map(|extra| kept[extra])).collect();
    let is_unused = |column: &usize| ![&position[..], &used, &harmless].iter().any(|known| known.contains(column));
    let unused: Vec<String> = (0..width).filter(is_unused).map(name).collect();
    if let Some(unused) =
        listed(unused.iter().map(String::as_str)).filter(|_| reading.options.figure.color_by.is_none())
    {
        let guess = used.first().filter(|_| names.is_none()).map(|first| {
            format!(
                "; columns {} to {} are taken as the colour, unless a header like `x y z r g b` says otherwise",
                first + 1,
                first + 3
            )
        });
        reading.warn(format!("these columns are not used: {unused}{}", guess.unwrap_or_default()));
    }
    let mut colors = color.map(|(columns, white)| linear(extras.triples(columns), white, &flaws)).unwrap_or_default();
    flaws.remark().into_iter().for_each(|remark| reading.warn(remark));
    // No option for molecules means more to it than to a cloud in that format.
    reading.options.warn_of_idle(Format::Ply, reading);

    let mut annotations = Annotations::default();
    if shown.is_some() {
        let scale = values::scale(&reading.options.figure, values.iter().copied(), &mut annotations);
        colors = values.into_iter().map(|value| scale.color(value)).collect();
    }
    let (anchor, points) = anchor::recentre(&points);
    let cloud = Particles::cloud(points.into_iter(), colors);
    let mut model = Model::of([Shape::Particles(Arc::new(cloud))], &UNPAINTED, Mat3::IDENTITY);
    (model.scene.anchor, model.scene.annotations) = (anchor, annotations);
    Ok(model)
}

/// From sRGB.
fn linear(encoded: impl Iterator<Item = Vec3>, white: f32, flaws: &Flaws) -> Vec<Vec3> {
    let mut colors: Vec<_> = encoded.map(|color| (color / white).extend(1.0)).collect();
    flaws.fill_colors(&mut colors);
    colors.into_iter().map(|color| color.truncate().clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear)).collect()
}
