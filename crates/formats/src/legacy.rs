//! Names in an encoding that the file doesn't tell. They match as bytes: each byte that is not UTF-8 is kept as a
//! private character of its own.

use std::borrow::Cow;
use std::path::PathBuf;

/// The last block of Unicode's private use.
const STRAY: u32 = 0x10_ff00;

/// The byte that a character stands for.
pub fn stray_byte(letter: char) -> Option<u8> {
    u8::try_from(u32::from(letter).checked_sub(STRAY)?).ok().filter(|byte| !byte.is_ascii())
}

/// UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => encoding.decode(bytes).0,
        mark => decode_part(&bytes[mark.map_or(0, |(_, length)| length)..]),
    }
}

/// For bytes that don't start a file, and so have no such mark.
pub fn decode_part(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes).unwrap_or_else(|| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STRAY + u32::from(byte))));
        }
        text.into()
    })
}

/// A URI's path, without its escapes.
pub fn unescape(uri: &str) -> String {
    decode_part(&Cow::from(percent_encoding::percent_decode_str(uri))).into_owned()
}

/// For people: stray bytes are written like `\xc4`.
pub fn spelt(name: &str) -> String {
    name.chars().map(|letter| stray_byte(letter).map_or(letter.into(), |byte| format!("\\x{byte:02x}"))).collect()
}

/// With the bytes that the file had, where names of files are bytes.
pub fn path(name: &str) -> PathBuf {
    #[cfg(unix)]
    let name = {
        let bytes = |letter: char| stray_byte(letter).map_or(letter.to_string().into_bytes(), |byte| vec![byte]);
        <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name.chars().flat_map(bytes).collect())
    };
    name.into()
}

/// A file's name in lower case, as far as its letters are known.
pub fn folded(name: &std::ffi::OsStr) -> String {
    decode_part(name.as_encoded_bytes()).to_lowercase()
}
