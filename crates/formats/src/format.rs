//! Which format a file is in, by its name and by its first bytes.

use std::path::Path;

use crate::model::{self, Words, columns};

/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Gltf,
    Obj,
    Stl,
    Ply,
    ThreeMf,
    Pdb,
    Cif,
    Xyz,
    Sdf,
    Zip,
    Pbrt,
    SceneFile,
}

const OBJ_KEYWORDS: [&str; 11] = ["v", "vt", "vn", "f", "l", "p", "o", "g", "s", "usemtl", "mtllib"];
/// Any of these may come first, and hold more than the head.
const GLTF_KEYS: [&str; 7] = ["asset", "accessors", "animations", "bufferViews", "buffers", "meshes", "nodes"];

impl Format {
    /// By the extension, in any letter case, which `.gz` may follow.
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(match model::extension(path).0.as_str() {
            "gltf" | "glb" | "vrm" => Self::Gltf,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "3mf" => Self::ThreeMf,
            "pdb" | "ent" => Self::Pdb,
            other if model::is_assembly(other) => Self::Pdb,
            "cif" | "mmcif" => Self::Cif,
            "xyz" | "extxyz" => Self::Xyz,
            "sdf" | "sd" | "mol" => Self::Sdf,
            "zip" => Self::Zip,
            "pbrt" => Self::Pbrt,
            "toml" => Self::SceneFile,
            _ => return None,
        })
    }

    /// The name counts unless the content is plainly of another format. `bytes` are the first of `size`.
    pub fn of(path: &Path, bytes: &[u8], size: u64) -> Option<Self> {
        let bytes = &bytes[..bytes.len().min(HEAD_BYTES)];
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let (head, named) = (Head::new(bytes, size, &text), Self::of_name(path));
        // Signatures come before text, and fixed lines before what may stand anywhere.
        let others = [
            Self::Stl,
            Self::Gltf,
            Self::Zip,
            Self::Ply,
            Self::Xyz,
            Self::Sdf,
            Self::Cif,
            Self::Pdb,
            Self::Obj,
            Self::Pbrt,
            Self::SceneFile,
        ];
        let found = named.into_iter().chain(others).find(|&format| head.is(format));
        found.or(named).or_else(|| head.is_point_list().then_some(Self::Xyz))
    }

    /// As against a scene, which has its own camera and lights.
    pub fn is_model(self) -> bool {
        !matches!(self, Self::Pbrt | Self::SceneFile)
    }

    pub fn is_molecule(self) -> bool {
        matches!(self, Self::Pdb | Self::Cif | Self::Xyz | Self::Sdf)
    }
}

/// The start of a file.
struct Head<'a> {
    bytes: &'a [u8],
    size: u64,
    /// The whole ones. A binary file has none after its header.
    lines: Vec<&'a str>,
    text: &'a str,
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

fn keyword(line: &str) -> &str {
    Words(line).word()
}

impl<'a> Head<'a> {
    fn new(bytes: &'a [u8], size: u64, text: &'a str) -> Self {
        let text = text.split('\0').next().unwrap_or(text);
        let mut lines: Vec<_> = model::Text { path: Path::new(""), all: text }.lines().collect();
        lines.truncate(lines.len().saturating_sub(usize::from(size > bytes.len() as u64 && lines.len() > 1)));
        Self { bytes, size, lines, text }
    }

    /// The lines that are neither blank nor comments.
    fn statements(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().map(|line| line.trim_ascii()).filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    fn opens_with(&self, word: &str) -> bool {
        self.statements().next().is_some_and(|line| keyword(line).eq_ignore_ascii_case(word))
    }

    fn has(&self, word: &str) -> bool {
        self.statements().any(|line| keyword(line).eq_ignore_ascii_case(word))
    }

    /// Whether it has the marks of a format. A damaged file may lack them.
    fn is(&self, format: Format) -> bool {
        match format {
            Format::Gltf => {
                let has_key = |key: &&str| self.text.contains(&format!("\"{key}\""));
                self.bytes.starts_with(b"glTF")
                    || (self.text.trim_start().starts_with('{') && GLTF_KEYS.iter().any(has_key))
            }
            Format::Zip | Format::ThreeMf => self.bytes.starts_with(b"PK\x03\x04"),
            Format::Stl => model::is_binary_stl(self.bytes, self.size) || self.opens_with("solid") && self.has("facet"),
            Format::Ply => self.opens_with("ply") && self.has("format"),
            Format::Obj => self.is_obj(),
            Format::Xyz => self.is_xyz(),
            Format::Sdf => self.lines.iter().take(8).any(|line| {
                is_number(keyword(line)) && ["V2000", "V3000"].iter().any(|end| line.trim_end().ends_with(end))
            }),
            Format::Cif => {
                self.statements().next().is_some_and(|line| line.to_ascii_lowercase().starts_with("data_"))
                    && self.statements().any(|line| line.starts_with('_'))
            }
            Format::Pdb => !self.is(Format::Cif) && self.is_pdb(),
            Format::Pbrt => self.statements().any(|line| match line.split_once('"') {
                Some((keyword, _)) => ["Camera", "Film", "Shape", "Include"].contains(&keyword.trim_ascii()),
                None => line == "WorldBegin",
            }),
            Format::SceneFile => {
                let is_version =
                    |(key, value): (&str, &str)| key.trim_ascii() == "version" && keyword(value).parse::<u32>().is_ok();
                self.statements().filter_map(|line| line.split_once('=')).any(is_version)
                    && ["camera", "objects", "materials"].iter().any(|table| self.text.contains(table))
            }
        }
    }

    fn is_obj(&self) -> bool {
        let is_vertex =
            |line| keyword(line) == "v" && Words(line).skip(1).take(3).filter(|w| is_number(w)).count() == 3;
        let known = self.statements().filter(|line| OBJ_KEYWORDS.contains(&keyword(line))).count();
        self.statements().any(is_vertex) && 2 * known > self.statements().count()
    }

    /// A count, a comment and an atom. Other lists of points start with a count too, but have no comment.
    fn is_xyz(&self) -> bool {
        let mut lines = self.lines.iter().skip_while(|line| line.trim_ascii().is_empty());
        let (Some(count), Some(comment), Some(atom)) = (lines.next(), lines.next(), lines.next()) else { return false };
        let is_point = Words(comment).all(is_number) && Words(comment).count() == Words(atom).count();
        count.trim_ascii().parse::<u32>().is_ok()
            && !is_point
            && Words(atom).count() > 3
            && Words(atom).filter(|word| is_number(word)).count() >= 3
    }

    /// A large structure's remarks fill the head.
    fn is_pdb(&self) -> bool {
        let is_atom = |line: &str| {
            (line.starts_with("ATOM") || line.starts_with("HETATM"))
                && [31, 39, 47].into_iter().all(|first| is_number(columns(line, first, first + 7)))
        };
        self.statements().any(is_atom) || (self.opens_with("HEADER") && (self.has("COMPND") || self.has("REMARK")))
    }

    /// Lines of a position, or of a position and a colour. That is too little to go against a name.
    fn is_point_list(&self) -> bool {
        let has_columns =
            |count| self.statements().all(|line| Words(line).count() == count && Words(line).all(is_number));
        self.statements().nth(2).is_some() && (has_columns(3) || has_columns(6))
    }
}
