//! The head of an .npy file: a Python dictionary, as text.

use std::io::{self, Read};

use super::MAGIC;
use crate::Clause;
use crate::grid::{damaged, unsupported};

/// NumPy itself refuses more than 10,000 bytes, unless it is told otherwise.
const MAX_TEXT: u32 = 1 << 20;

#[derive(Debug, PartialEq)]
pub(super) struct Header {
    /// Such as `<f4`: a byte order, a kind and a number of bytes.
    pub dtype: String,
    pub is_fortran: bool,
    pub shape: Vec<u64>,
}

impl Header {
    /// Also gives its length in bytes.
    pub fn read(file: &mut impl Read) -> Result<(Self, u64), Clause> {
        let mut fill = |bytes: &mut [u8]| {
            file.read_exact(bytes).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => damaged("it is cut off in its header"),
                _ => error.into(),
            })
        };
        let (mut start, mut length) = ([0; MAGIC.len() + 2], [0; 4]);
        fill(&mut start)?;
        let width = match start {
            [.., 1, 0] => 2,
            [.., 2 | 3, 0] => 4,
            [.., major, minor] => {
                return Err(unsupported(format!("it has version {major}.{minor} of .npy, and tsuya reads 1.0 to 3.0")));
            }
        };
        fill(&mut length[..width])?;
        let length = u32::from_le_bytes(length);
        if length > MAX_TEXT {
            return Err(damaged(format!("its header claims to be {length} bytes long")));
        }
        let mut text = vec![0; length as usize];
        fill(&mut text)?;
        let mut rest = Text(&String::from_utf8_lossy(&text));
        match rest.dictionary() {
            Some(header) => Ok((header, (start.len() + width + text.len()) as u64)),
            None if rest.eat("[") => Err(unsupported("its array has named fields; save the one that you need")),
            None => Err(damaged("its header is not a dictionary of `descr`, `fortran_order` and `shape`")),
        }
    }
}

/// What is yet to be read.
struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    fn eat(&mut self, mark: &str) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, mark: &str) -> Option<&'a str> {
        let before;
        (before, self.0) = self.0.split_once(mark)?;
        Some(before)
    }

    fn string(&mut self) -> Option<&'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.eat(quote))?;
        self.until(quote)
    }

    fn tuple(&mut self) -> Option<Vec<u64>> {
        self.eat("(").then_some(())?;
        // Python 2 put an L after long integers.
        self.until(")")?
            .trim()
            .split_terminator(',')
            .map(|side| side.trim().trim_end_matches('L').parse().ok())
            .collect()
    }

    fn dictionary(&mut self) -> Option<Header> {
        let (mut dtype, mut is_fortran, mut shape) = (None, None, None);
        self.eat("{").then_some(())?;
        while !self.eat("}") {
            match self.string().filter(|_| self.eat(":"))? {
                "descr" => dtype = Some(self.string()?.to_owned()),
                "fortran_order" if self.eat("True") => is_fortran = Some(true),
                "fortran_order" if self.eat("False") => is_fortran = Some(false),
                "shape" => shape = Some(self.tuple()?),
                _ => return None,
            }
            self.eat(",");
        }
        // Anything but padding here means that the header's length is wrong, and so is the start of the values.
        self.0.trim().is_empty().then_some(Header { dtype: dtype?, is_fortran: is_fortran?, shape: shape? })
    }
}
