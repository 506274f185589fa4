//! A frame of a LAMMPS dump.

use glam::{DAffine3, DMat3, DVec3};
use tsuya_figure::molecule::{Atom, Name, Periodicity};

use super::super::text::{Text, Words};
use super::{Parser, lengths, value};
use crate::Error;

/// Wrapped and unwrapped, and each also as fractions of the box.
const POSITIONS: [([&str; 3], bool); 4] =
    [(["x", "y", "z"], false), (["xu", "yu", "zu"], false), (["xs", "ys", "zs"], true), (["xsu", "ysu", "zsu"], true)];

/// From three `lines`. A tilted box is given by the upright one around it, or by its edges.
fn cell<'a>(text: Text<'a>, head: &str, lines: &mut impl Iterator<Item = &'a str>) -> Result<Option<DAffine3>, Error> {
    let (mut rows, has_edges) = ([[0.0; 4]; 3], head.contains("abc"));
    for row in &mut rows {
        let (mut words, count) = (
            Words(lines.next().unwrap_or(&text.all[text.all.len()..])),
            if has_edges { 4 } else { 2 + usize::from(head.contains("xy")) },
        );
        row[..count].iter_mut().try_for_each(|number| text.real(words.word()).map(|own| *number = own))?;
    }
    let [low, high, tilts @ DVec3 { x: xy, y: xz, z: yz }, last] =
        [0, 1, 2, 3].map(|at| DVec3::from(rows.map(|row| row[at])));
    let (edges, origin) = if has_edges {
        (DMat3::from_cols(low, high, tilts).transpose(), last)
    } else {
        let overhang = |pick: fn(f64, f64) -> f64| DVec3::new(pick(0.0, xy) + pick(0.0, xz), pick(0.0, yz), 0.0);
        let (low, high) = (low - overhang(f64::min), high - overhang(f64::max));
        (DMat3::from_cols_array(&[high.x - low.x, 0.0, 0.0, xy, high.y - low.y, 0.0, xz, yz, high.z - low.z]), low)
    };
    // A unit cube is a real box here.
    Ok(lengths::periodic(edges * 1.5)
        .filter(|_| origin.abs().cmplt(DVec3::splat(1e9)).all())
        .map(|_| DAffine3::from_mat3_translation(edges, origin)))
}

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let Parser { reading, text, molecule, coordinates, labels, .. } = parser;
    let (text, mut lines, mut counted) = (*text, text.lines().filter(|line| !line.trim_ascii().is_empty()), None);
    let head = loop {
        let line = lines
            .next()
            .ok_or_else(|| reading.error("it has no `ITEM: ATOMS`: it is cut off, or is no dump of atoms"))?;
        match line.trim_ascii().strip_prefix("ITEM:").unwrap_or_default().trim_ascii() {
            item if item.starts_with("NUMBER OF ATOMS") => counted = lines.next().map(str::trim_ascii),
            item if item.starts_with("BOX BOUNDS") => molecule.cell = cell(text, item, &mut lines)?,
            item if item.starts_with("ATOMS") => break &item[5..],
            _ => {}
        }
    };
    let counted = counted
        .ok_or_else(|| text.error(head, "the number of atoms is missing", "put `ITEM: NUMBER OF ATOMS` before this"))?;
    let (count, names) = (text.whole::<usize>(counted)?, Vec::from_iter(Words(head).take(1000)));
    let find = |name: &str| names.iter().position(|own| *own == name);
    let position = POSITIONS
        .iter()
        .find_map(|&([x, y, z], is_scaled)| Some(([Some(find(x)?), Some(find(y)?), find(z)], is_scaled)));
    let (position, is_scaled) =
        position.ok_or_else(|| text.error(head, "these columns have no position", "dump x, y and z too"))?;
    if position[2].is_none() {
        reading.warn_at(text, head, "these columns have no z, so its atoms lie in one plane");
    }
    let placement = if is_scaled {
        molecule.cell.ok_or_else(|| reading.error("its positions are scaled, but it has no box"))?
    } else {
        DAffine3::IDENTITY
    };
    let (label, id) = (["element", "typelabel", "type"].into_iter().find_map(find), find("id"));
    let kept =
        Vec::from_iter(names.iter().enumerate().filter_map(|(at, name)| Some((molecule.columns.offer(name)?, at))));
    let (mut words, mut ids) = (Vec::new(), Vec::new());
    molecule.atoms.reserve(count.min(text.all.len() / 6));
    for line in lines.take(count) {
        words.clear();
        words.extend(Words(line));
        if words.len() < names.len() {
            return Err(text.error(
                line,
                format!("this line has {} of the {} columns", words.len(), names.len()),
                "the file may be cut off",
            ));
        }
        let (label, place) =
            (label.map_or("1", |at| words[at]), coordinates.read(position.map(|at| at.map_or("0", |at| words[at])))?);
        molecule.atoms.push(Atom {
            name: Name::new(label),
            ..Atom::new(placement.transform_point3(place), labels.element(label, true))
        });
        ids.extend(id.map(|at| text.whole::<u64>(words[at])).transpose()?);
        kept.iter().for_each(|&(slot, at)| molecule.columns.push(Some(slot), || value(words[at])));
    }
    if molecule.atoms.len() < count {
        return Err(text.error(
            counted,
            format!("this claims {count} atoms, but {} follow", molecule.atoms.len()),
            "the file is cut off",
        ));
    }
    // Each processor writes its own atoms, so their order changes from frame to frame.
    if !ids.is_sorted() {
        let mut order = Vec::from_iter(0..count as u32);
        order.sort_unstable_by_key(|&at| ids[at as usize]);
        molecule.atoms = order.iter().map(|&at| molecule.atoms[at as usize]).collect();
        molecule.columns.pick(&order);
    }
    molecule.periodicity = Periodicity::Boxed;
    Ok(())
}
