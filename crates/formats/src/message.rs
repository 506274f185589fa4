//! Messages about files: the place, the offending text and the mend.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(crate) use tsuya_scene::words::{listed, quoted, suggest};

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

/// A file that is text, at least as far as messages point into it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
}

impl Source<'_> {
    /// Shows the line on which `span` starts.
    pub fn error(&self, span: Range<usize>, problem: impl Display, mend: impl Display) -> Error {
        self.error_after(0, span, problem, mend)
    }

    /// The same in a part of a file that so many `lines` come before.
    pub fn error_after(&self, lines: usize, span: Range<usize>, problem: impl Display, mend: impl Display) -> Error {
        /// Bytes shown on either side of the start.
        const CONTEXT: usize = 100;
        let start = span.start.min(self.bytes.len());
        let (line, column, line_start) = self.locate(lines, start);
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
        self.warning_after(0, at, remark)
    }

    pub fn warning_after(&self, lines: usize, at: usize, remark: impl Display) -> String {
        let (line, column, _) = self.locate(lines, at);
        printable(format!("{}:{line}:{column}: {remark}", self.path.display()))
    }

    /// The line and column, from 1, and where the line starts.
    fn locate(&self, lines: usize, at: usize) -> (usize, usize, usize) {
        let before = &self.bytes[..at];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = lines + before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        (line, String::from_utf8_lossy(&before[line_start..]).chars().count() + 1, line_start)
    }
}
