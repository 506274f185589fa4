//! One line of a table of numbers, as scanners and spreadsheets write it.

use crate::flaws::spells_nan;

/// What stands between a row's fields. Unless it is a comma, a comma may be a decimal point.
#[derive(Clone, Copy)]
pub struct Separator(Option<char>);

/// Without its comment.
fn content(line: &str) -> &str {
    let end = line.match_indices('#').map(|(at, _)| at).find(|&at| !line[..at].ends_with('.'));
    let line = line[..end.unwrap_or(line.len())].trim_ascii();
    if line.starts_with("//") { "" } else { line }
}

impl Separator {
    pub fn of(line: &str) -> Self {
        let line = content(line);
        let words = || line.split_ascii_whitespace();
        let is_spaced = words().count() >= 3 && words().all(|word| !word.starts_with(',') && !word.ends_with(','));
        Self([';', '|'].into_iter().find(|&mark| line.matches(mark).count() >= 2).or(match () {
            () if line.contains(',') && !is_spaced => Some(','),
            () if line.matches('\t').count() >= 2 && !line.contains(' ') && !line.contains("\t\t") => Some('\t'),
            () => None,
        }))
    }

    /// There are none in a blank line or a comment.
    pub fn fields(self, line: &str) -> impl Iterator<Item = &str> {
        let is_separator = move |letter: char| self.0.map_or(letter.is_ascii_whitespace(), |own| letter == own);
        let line = content(line).trim_end_matches(|letter: char| is_separator(letter) || " ,;".contains(letter));
        let fields = line.split_terminator(is_separator).filter(move |field| self.0.is_some() || !field.is_empty());
        fields.map(|field| field.trim_ascii().trim_matches('"'))
    }
}

pub fn number(field: &str) -> Option<f64> {
    let respelt = || field.replace(',', ".").replace('−', "-").replace(['D', 'd'], "e").parse().ok();
    field.parse().ok().or_else(respelt).or_else(|| spells_nan(field).then_some(f64::NAN))
}

/// How many fields a line has, if three or more are numbers and they are most of them.
pub fn width(line: &str) -> Option<usize> {
    let fields = || Separator::of(line).fields(line);
    let (count, numbers) = (fields().count(), fields().filter_map(number).count());
    (numbers >= 3 && 2 * numbers > count).then_some(count)
}
