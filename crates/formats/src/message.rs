//! Messages about files: the place, the offending text and the mend.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{Clause, Reason};

/// A file that can't be used. Its text is safe to print on a terminal.
#[derive(Clone, Debug)]
pub struct Error(String, Reason);

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// `problem` goes on from the file's name. The file counts as damaged, unless [`Self::because`] says otherwise.
    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self(printable(format!("{} {problem}", path.display())), Reason::Damaged)
    }

    pub(crate) fn unusable(path: &Path, Clause(reason, problem): Clause) -> Self {
        Self::in_file(path, format!("can't be used: {problem}")).because(reason)
    }

    pub(crate) fn because(self, reason: Reason) -> Self {
        Self(self.0, reason)
    }

    pub fn reason(&self) -> Reason {
        self.1
    }
}

/// Text from a file or its name, with anything that a terminal would act on spelt out.
pub fn printable(text: impl Display) -> String {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spell = |letter: char| if acts(letter) { letter.escape_default().to_string() } else { letter.to_string() };
    crate::legacy::spelt(&text.to_string()).chars().map(spell).collect()
}

/// A user's word for a message, cut short if it is not really a word.
pub(crate) fn quoted(word: &str) -> String {
    word.char_indices().nth(60).map_or_else(|| format!("`{word}`"), |(end, _)| format!("`{}…`", &word[..end]))
}

/// The first few of some words for a message, unless there are none.
pub(crate) fn listed<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<String> {
    let first: Vec<String> = words.by_ref().take(12).map(quoted).collect();
    (!first.is_empty()).then(|| match words.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    })
}

/// How to mend a word that is none of `known`.
pub(crate) fn suggest(word: &str, known: &[&str]) -> String {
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

/// A file that is text, at least as far as messages point into it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
}

impl Source<'_> {
    /// Shows the line on which `span` starts.
    pub fn error(&self, span: Range<usize>, problem: impl Display, mend: impl Display) -> Error {
        /// Bytes shown on either side of the start.
        const CONTEXT: usize = 100;
        let start = span.start.min(self.bytes.len());
        let (line, column, line_start) = self.locate(start);
        let rest = self.bytes[start..].iter().take(CONTEXT).take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
        let end = span.end.clamp(start, start + rest);
        let show = |range: Range<usize>| printable(String::from_utf8_lossy(&self.bytes[range]).replace('\t', "    "));
        let (before, marked) = (show(line_start.max(start.saturating_sub(CONTEXT))..start), show(start..end));
        let text = format!("{before}{marked}{} ", show(end..start + rest));
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let report = Level::ERROR
            .no_name()
            .primary_title(printable(format!("{}:{line}:{column}: {problem}", self.path.display())))
            .element(Snippet::source(text).line_start(line).annotation(mark))
            .element(Level::HELP.message(printable(mend)));
        Error(Renderer::plain().render(&[report]), Reason::Damaged)
    }

    /// One line that starts with the place.
    pub fn warning(&self, at: usize, remark: impl Display) -> String {
        let (line, column, _) = self.locate(at);
        printable(format!("{}:{line}:{column}: {remark}", self.path.display()))
    }

    /// The line and column, from 1, and where the line starts.
    fn locate(&self, at: usize) -> (usize, usize, usize) {
        let before = &self.bytes[..at];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        (line, String::from_utf8_lossy(&before[line_start..]).chars().count() + 1, line_start)
    }
}
