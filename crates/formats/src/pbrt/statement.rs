//! pbrt's grammar: a keyword, some strings or numbers, and parameters.

use crate::Error;
use crate::model::Text;

/// Strings with their quotes, brackets, and bare words. A string that is not closed ends with its line.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let mut rest = self.0.trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..].trim_ascii_start();
        }
        let ends_word = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'"' | b'[' | b']' | b'#');
        let length = match rest.as_bytes().first()? {
            b'[' | b']' => 1,
            b'"' => string_length(rest).unwrap_or_else(|line| line),
            _ => rest.bytes().position(ends_word).unwrap_or(rest.len()),
        };
        self.0 = &rest[length..];
        Some(&rest[..length])
    }
}

/// With both quotes. If it is not closed, the length of the rest of the line.
fn string_length(text: &str) -> Result<usize, usize> {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return Err(at),
            b'"' if !is_escaped => return Ok(at + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    Err(text.len())
}

/// `None` if it is no string. Other backslashes stay, as they are far more often a Windows path's than an escape's.
pub fn unquoted(token: &str) -> Option<String> {
    Some(token.strip_prefix('"')?.strip_suffix('"')?.replace("\\\"", "\"").replace("\\\\", "\\"))
}

/// From the start of `first` to the end of `last`, which are slices of `whole`.
pub fn spanning<'a>(whole: &'a str, first: &str, last: &str) -> &'a str {
    let offset = |part: &str| part.as_ptr().addr() - whole.as_ptr().addr();
    &whole[offset(first)..offset(last) + last.len()]
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub text: Text<'a>,
    pub keyword: &'a str,
    /// What has not been taken yet. Its strings and brackets are closed.
    pub rest: &'a str,
}

pub fn split(text: Text<'_>) -> Result<Vec<Statement<'_>>, Error> {
    let (mut statements, mut open) = (Vec::<Statement>::new(), None);
    let unclosed = |bracket| text.error(bracket, "this `[` is not closed", "add a `]`; the file may be cut off");
    for token in Tokens(text.all) {
        match (token, open) {
            ("[", Some(bracket)) => return Err(unclosed(bracket)),
            ("[", None) => open = Some(token),
            ("]", None) => return Err(text.error(token, "this `]` closes nothing", "remove it, or add its `[`")),
            ("]", _) => open = None,
            _ if token.starts_with('"') && string_length(token).is_err() => {
                return Err(text.error(token, "this string is not closed", "end it with a `\"` on the same line"));
            }
            (_, Some(_)) => continue,
            ("true" | "false" | "All" | "StartTime" | "EndTime", _) => {}
            _ if token.starts_with(|letter: char| letter.is_ascii_alphabetic()) => {
                statements.push(Statement { text, keyword: token, rest: &token[token.len()..] });
                continue;
            }
            _ => {}
        }
        let Some(last) = statements.last_mut() else {
            return Err(text.error(token, "this is not a pbrt statement", "start with a keyword, such as `LookAt`"));
        };
        last.rest = spanning(text.all, last.rest, token);
    }
    open.map_or(Ok(statements), |bracket| Err(unclosed(bracket)))
}

impl<'a> Statement<'a> {
    pub fn error(&self, problem: impl std::fmt::Display, mend: impl std::fmt::Display) -> Error {
        self.text.error(self.keyword, problem, mend)
    }

    pub fn token(&mut self) -> Option<&'a str> {
        let mut tokens = Tokens(self.rest);
        tokens.next().inspect(|_| self.rest = tokens.0)
    }

    /// With its token, for messages.
    pub fn string(&mut self) -> Result<(String, &'a str), Error> {
        let token = self.token().unwrap_or(self.keyword);
        let fault =
            || self.text.error(token, format!("`{}` needs a string here", self.keyword), "put it in double quotes");
        Ok((unquoted(token).ok_or_else(fault)?, token))
    }

    /// All that is left, with or without brackets.
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Error> {
        let tokens = Tokens(std::mem::take(&mut self.rest)).filter(|token| !matches!(*token, "[" | "]"));
        let numbers: Vec<f64> = tokens.map(|token| self.text.number(token).map(f64::from)).collect::<Result<_, _>>()?;
        numbers.try_into().map_err(|numbers: Vec<f64>| {
            self.error(format!("`{}` has {} numbers", self.keyword, numbers.len()), format!("give it {N}"))
        })
    }

    pub fn end(mut self) -> Result<(), Error> {
        let problem = format!("this is more than `{}` takes", self.keyword);
        self.token().map_or(Ok(()), |token| Err(self.text.error(token, problem, "remove it, or start a new statement")))
    }
}
