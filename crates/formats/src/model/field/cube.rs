//! Gaussian's cube files: a molecule, and one or more grids whose last axis runs fastest.

use glam::{DAffine3, DMat3, DVec3};
use tsuya_figure::Drawn;
use tsuya_figure::field::{Field, Subject};
use tsuya_figure::molecule::{Atom, Element, Molecule, Name};

use super::super::text::{Text, Words};
use super::super::{Reading, molecule};
use super::checked;
use crate::Error;

/// In ångströms.
const BOHR: f64 = 0.529_177_210_5;

/// Two lines of comment, and then four that have a count and a vector.
pub fn is_one(lines: &[&str]) -> bool {
    let is_axis = |line: &&str| {
        Words(line).word().parse::<i32>().is_ok()
            && (4..=5).contains(&Words(line).count())
            && Words(line).all(|word| word.parse::<f64>().is_ok())
    };
    let is_atom = |line: &&str| Words(line).count() >= 5;
    lines.get(2..6).is_some_and(|own| own.iter().all(is_axis))
        && lines.get(6).is_some_and(is_atom)
        && lines[0].trim().parse::<u32>().is_err()
}

/// Fortran leaves the E out of an exponent of three digits, which is far below what an `f32` holds.
fn value(text: Text, word: &str) -> Result<f32, Error> {
    let is_tiny = || {
        word.rsplit_once('-').is_some_and(|(front, power)| {
            front.parse::<f32>().is_ok() && power.len() == 3 && power.parse::<u32>().is_ok()
        })
    };
    word.parse().or_else(|_| if is_tiny() { Ok(0.0) } else { text.real(word).map(|own| own as f32) })
}

pub fn read(reading: &Reading, bytes: &[u8]) -> Result<(Field, Drawn), Error> {
    let all = encoding_rs::UTF_8.decode(bytes).0;
    let (text, end) = (Text::new(reading.path, &all), &all[all.len()..]);
    let mut lines = text.lines().skip(2);
    let mut row = || {
        let mut words = Words(lines.next().unwrap_or(end));
        Ok::<_, Error>((text.whole::<i32>(words.word())?, text.reals(&mut words)?, words.word()))
    };
    let ((atoms, origin, per_point), axes) = (row()?, [row()?, row()?, row()?]);
    // A count below zero stands for ångströms.
    let (unit, mut molecule) = (if axes[0].0 < 0 { 1.0 } else { BOHR }, Molecule::default());
    let size = checked(reading, [2, 1, 0].map(|axis| axes[axis].0.unsigned_abs().into()))?;
    for _ in 0..atoms.unsigned_abs() {
        let mut words = Words(lines.next().unwrap_or(end));
        let (number, _, position) = (text.whole::<i32>(words.word())?, words.word(), text.reals(&mut words)?);
        let element = Element(if (1..=118).contains(&number) { number as u8 } else { 0 });
        let is_real = number > 0 && position.abs().cmplt(DVec3::splat(1e9)).all();
        molecule
            .atoms
            .extend(is_real.then(|| Atom { name: Name::new(element.symbol()), ..Atom::new(position * unit, element) }));
    }
    let mut words = lines.flat_map(Words);
    // Then a list of the orbitals comes first.
    let grids =
        if atoms < 0 { text.whole(words.next().unwrap_or(end))? } else { per_point.parse().unwrap_or(1_usize) }.max(1);
    words.by_ref().take(if atoms < 0 { grids } else { 0 }).for_each(drop);
    let (count, chosen) = (size.as_u64vec3().element_product() as usize, reading.frame(grids, "grid")?);
    let values: Vec<f32> =
        words.skip(chosen).step_by(grids).take(count).map(|word| value(text, word)).collect::<Result<_, _>>()?;
    if values.len() < count {
        return Err(reading.error(format!(
            "it is cut off: its grid of {}x{}x{} has {count} values, and only {} are there",
            size.z,
            size.y,
            size.x,
            values.len()
        )));
    }
    molecule.classify();
    let drawn = if molecule.atoms.is_empty() { Drawn::default() } else { molecule::draw_alone(reading, molecule)? };
    let placement =
        DAffine3::from_mat3_translation(DMat3::from_cols(axes[2].1, axes[1].1, axes[0].1) * unit, origin * unit);
    Ok((Field { size, values, placement, unit: "Å", subject: Subject::Electrons }, drawn))
}
