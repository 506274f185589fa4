//! The short name of an atom, a residue or a chain.

/// What is past its eighth byte is cut off.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Name([u8; 8]);

impl Name {
    #[inline]
    pub fn new(text: &str) -> Self {
        let mut bytes = [0; 8];
        bytes.iter_mut().zip(text[..text.floor_char_boundary(8)].bytes()).for_each(|(byte, own)| *byte = own);
        Self(bytes)
    }

    /// Older files write a prime as a star.
    pub fn of_atom(text: &str) -> Self {
        Self(Self::new(text).0.map(|byte| if byte == b'*' { b'\'' } else { byte }))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        let length = self.0.iter().position(|&byte| byte == 0).unwrap_or(8);
        std::str::from_utf8(&self.0[..length]).unwrap_or_default()
    }
}
