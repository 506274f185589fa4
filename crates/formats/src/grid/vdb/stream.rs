//! The numbers and strings of a .vdb file, which has the lowest byte first.

use std::io::{Read, Seek};

use crate::Clause;
use crate::grid::damaged;

/// No name is near this long, so a damaged length is caught before it takes memory.
const MAX_STRING: u32 = 1 << 16;

pub(super) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub(super) struct Stream<'a> {
    file: &'a mut dyn Source,
    position: u64,
    length: u64,
}

impl<'a> Stream<'a> {
    /// `file` is at its start.
    pub fn new(file: &'a mut dyn Source, length: u64) -> Self {
        Self { file, position: 0, length }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    fn within(&self, position: u64) -> Result<u64, Clause> {
        if position <= self.length { Ok(position) } else { Err(damaged("it is cut off")) }
    }

    pub fn seek(&mut self, position: u64) -> Result<(), Clause> {
        self.file.seek_relative(self.within(position)? as i64 - self.position as i64)?;
        self.position = position;
        Ok(())
    }

    pub fn skip(&mut self, bytes: usize) -> Result<(), Clause> {
        self.seek(self.position + bytes as u64)
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Clause> {
        self.position = self.within(self.position + bytes.len() as u64)?;
        Ok(self.file.read_exact(bytes)?)
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Clause> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    pub fn flag(&mut self) -> Result<bool, Clause> {
        self.bytes().map(|[byte]| byte != 0)
    }

    pub fn u32(&mut self) -> Result<u32, Clause> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Clause> {
        self.bytes().map(u64::from_le_bytes)
    }

    pub fn doubles<const N: usize>(&mut self) -> Result<[f64; N], Clause> {
        let mut bytes = [[0; 8]; N];
        self.fill(bytes.as_flattened_mut()).map(|()| bytes.map(f64::from_le_bytes))
    }

    pub fn string(&mut self) -> Result<String, Clause> {
        let length = self.u32()?;
        if length > MAX_STRING {
            return Err(damaged(format!("a name in it claims to be {length} bytes long")));
        }
        let mut bytes = vec![0; length as usize];
        self.fill(&mut bytes).map(|()| String::from_utf8_lossy(&bytes).into_owned())
    }
}
