//! Lists of values, like `CA+C*` or `10-20+35A`.

use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq)]
pub struct Patterns {
    words: Vec<String>,
    ranges: Vec<RangeInclusive<i64>>,
}

/// `*` stands for any letters.
fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

fn without_insertion(word: &str) -> Option<i64> {
    word.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).parse().ok()
}

/// Like `10-20` or `-5:`.
fn range(word: &str) -> Option<RangeInclusive<i64>> {
    let middle = word.find(':').or_else(|| word.get(1..)?.find('-').map(|at| at + 1))?;
    let end = |end: &str, open| if end.is_empty() { Some(open) } else { without_insertion(end) };
    Some(end(&word[..middle], i64::MIN)?..=end(&word[middle + 1..], i64::MAX)?)
}

impl Patterns {
    pub fn of_words(list: &str, heeds_case: bool) -> Self {
        let word = |word: &str| {
            let word = word.trim_matches('"').replace('\\', "");
            let word = word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(&word);
            if heeds_case { word.to_owned() } else { word.to_ascii_uppercase() }
        };
        // An ion's name may end in its charge.
        let whole = list.ends_with('+').then_some(list);
        Self { words: list.split_terminator(['+', ',']).chain(whole).map(word).collect(), ranges: Vec::new() }
    }

    /// `None` if one is neither a number nor a range.
    pub fn of_numbers(list: &str) -> Option<Self> {
        let mut own = Self { words: Vec::new(), ranges: Vec::new() };
        for word in Self::of_words(list.trim_end_matches('+'), false).words {
            match range(&word) {
                Some(range) => own.ranges.push(range),
                None if without_insertion(&word).is_some() || word.contains('*') => own.words.push(word),
                None => return None,
            }
        }
        Some(own)
    }

    pub fn has_word(&self, text: &str) -> bool {
        self.words.iter().any(|pattern| fits(pattern, text))
    }

    /// `text` spells the number, with its insertion code.
    pub fn has_number(&self, number: i64, text: impl FnOnce() -> String) -> bool {
        self.ranges.iter().any(|range| range.contains(&number)) || (!self.words.is_empty() && self.has_word(&text()))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &**word)
    }
}
