//! Colours by name.

/// Softer than pure ones, which would show no shading.
const NAMED: [(&str, u32); 26] = [
    ("white", 0xffffff),
    ("black", 0x000000),
    ("grey", 0x999999),
    ("gray", 0x999999),
    ("red", 0xe23d35),
    ("green", 0x43c455),
    ("blue", 0x3f6ce0),
    ("yellow", 0xf0cf3c),
    ("orange", 0xf58f2a),
    ("cyan", 0x4fd3dc),
    ("magenta", 0xdb4bcf),
    ("purple", 0x8a3bb0),
    ("pink", 0xf5a3c7),
    ("brown", 0x9c6b43),
    ("teal", 0x2aa39a),
    ("lime", 0x9ede6a),
    ("gold", 0xf0c23e),
    ("salmon", 0xf5928a),
    ("violet", 0xc98ae8),
    ("wheat", 0xecd3a5),
    ("slate", 0x8288e0),
    ("marine", 0x2f86e8),
    ("forest", 0x35913f),
    ("skyblue", 0x7db8e8),
    ("lightblue", 0xb9c6f0),
    ("palegreen", 0xb0e8b0),
];

/// For chains, and for numbered types of atom.
pub const PALETTE: [u32; 10] =
    [0x5b9bd5, 0xf2a65a, 0x66bf8c, 0xe8716f, 0xa78bd6, 0xe9cf5f, 0x54c0c9, 0xee95c0, 0x9db85c, 0xc29a7a];

pub fn names() -> Vec<&'static str> {
    NAMED.map(|(name, _)| name).to_vec()
}

/// A name, or six hexadecimal digits, which `#` or `0x` may come before. The result is in sRGB.
pub fn parse(text: &str) -> Option<u32> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.strip_prefix("0x").or(text.strip_prefix('#')).unwrap_or(&text);
    let is_number = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let named = NAMED.iter().find(|(name, _)| *name == text).map(|&(_, color)| color);
    named.or_else(|| u32::from_str_radix(digits, 16).ok().filter(|_| is_number))
}
