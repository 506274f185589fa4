//! The words of a text, line by line, with their places.

use std::ops::Range;
use std::str::FromStr;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl Word<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    pub fn is(&self, name: &str) -> bool {
        self.bytes.eq_ignore_ascii_case(name.as_bytes())
    }

    pub fn lower_case(&self) -> String {
        String::from_utf8_lossy(self.bytes).to_lowercase()
    }

    pub fn parse<T: FromStr>(&self) -> Option<T> {
        str::from_utf8(self.bytes).ok()?.parse().ok()
    }
}

/// Yields the words up to the end of the current line.
#[derive(Clone)]
pub struct Words<'a> {
    bytes: &'a [u8],
    place: usize,
}

impl<'a> Words<'a> {
    pub fn new(bytes: &'a [u8], place: usize) -> Self {
        Self { bytes, place }
    }

    pub fn place(&self) -> usize {
        self.place
    }

    fn skip(&mut self, skipped: impl Fn(u8) -> bool) {
        self.place += self.bytes[self.place..].iter().take_while(|&&byte| skipped(byte)).count();
    }

    pub fn skip_blank_lines(&mut self) {
        self.skip(|byte| byte.is_ascii_whitespace());
    }

    /// Moves to the start of the next line, and not a byte further: binary data may follow.
    pub fn end_line(&mut self) {
        self.skip(|byte| !ends_line(byte));
        let length = if self.bytes[self.place..].starts_with(b"\r\n") { 2 } else { 1 };
        self.place = self.bytes.len().min(self.place + length);
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        self.skip(|byte| !ends_line(byte) && byte.is_ascii_whitespace());
        let start = self.place;
        self.skip(|byte| !byte.is_ascii_whitespace());
        (self.place > start).then(|| Word { bytes: &self.bytes[start..self.place], start })
    }
}

fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
