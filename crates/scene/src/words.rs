//! Users' words within messages.

/// A user's word for a message, cut short if it is not really a word.
pub fn quoted(word: &str) -> String {
    format!("`{}`", shortened(word, 60))
}

/// The first few of some words for a message, unless there are none.
pub fn listed<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<String> {
    let first: Vec<String> = words.by_ref().take(12).map(quoted).collect();
    (!first.is_empty()).then(|| match words.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    })
}

/// How to mend a word that is none of `known`.
pub fn suggest(word: &str, known: &[&str]) -> String {
    let lower: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    let likeness = |name: &&str| {
        let name = name.to_lowercase();
        let contains = lower.len().min(name.len()) >= 3 && (lower.contains(&name) || name.contains(&lower));
        strsim::normalized_damerau_levenshtein(&lower, &name).max(if contains { 0.6 } else { 0.0 })
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    if let Some(nearest) = nearest.filter(|nearest| likeness(nearest) >= 0.5) {
        return format!("did you mean {}?", quoted(nearest));
    }
    let names: Vec<String> = known.iter().take(30).map(|name| quoted(name)).collect();
    format!("use one of {}", names.join(", "))
}

/// With an ellipsis in place of what is past so many letters.
pub fn shortened(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
