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
    Fbx,
    Usd,
    Collada,
    Off,
    Splat,
    Spz,
    Las,
    E57,
    Pdb,
    Cif,
    Xyz,
    Sdf,
    Mol2,
    Gro,
    Lammps,
    Poscar,
    Xtc,
    Dcd,
    Cube,
    Mrc,
    Nifti,
    Npy,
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
            "fbx" => Self::Fbx,
            "usd" | "usda" | "usdc" => Self::Usd,
            "dae" => Self::Collada,
            "off" | "coff" | "noff" => Self::Off,
            "splat" => Self::Splat,
            "spz" => Self::Spz,
            "las" | "laz" => Self::Las,
            "e57" => Self::E57,
            "pdb" | "ent" => Self::Pdb,
            other if model::is_assembly(other) => Self::Pdb,
            "cif" | "mmcif" => Self::Cif,
            "xyz" | "extxyz" => Self::Xyz,
            "sdf" | "sd" | "mol" => Self::Sdf,
            "mol2" => Self::Mol2,
            "gro" => Self::Gro,
            "lammpstrj" | "lammpsdump" | "dump" => Self::Lammps,
            "poscar" | "contcar" | "vasp" => Self::Poscar,
            "xtc" => Self::Xtc,
            "dcd" => Self::Dcd,
            "cube" | "cub" => Self::Cube,
            "mrc" | "ccp4" | "map" | "rec" => Self::Mrc,
            "nii" => Self::Nifti,
            "npy" => Self::Npy,
            "zip" | "usdz" | "zae" | "kmz" => Self::Zip,
            "pbrt" => Self::Pbrt,
            "toml" => Self::SceneFile,
            "" if ["POSCAR", "CONTCAR"].iter().any(|start| {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
            }) =>
            {
                Self::Poscar
            }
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
            Self::Npy,
            Self::Las,
            Self::E57,
            Self::Spz,
            Self::Usd,
            Self::Fbx,
            Self::Collada,
            Self::Dcd,
            Self::Xtc,
            Self::Nifti,
            Self::Mrc,
            Self::Ply,
            Self::Off,
            Self::Lammps,
            Self::Mol2,
            Self::Gro,
            Self::Poscar,
            Self::Cube,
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

    /// Whether the first `bytes` of `size` have its marks, as against only its name.
    pub fn is_borne_out(self, bytes: &[u8], size: u64) -> bool {
        let bytes = &bytes[..bytes.len().min(HEAD_BYTES)];
        Head::new(bytes, size, &encoding_rs::UTF_8.decode(bytes).0).is(self)
    }

    /// As against a scene, which has its own camera and lights.
    pub fn is_model(self) -> bool {
        !matches!(self, Self::Pbrt | Self::SceneFile)
    }

    pub fn is_molecule(self) -> bool {
        use Format::{Cif, Dcd, Gro, Lammps, Mol2, Pdb, Poscar, Sdf, Xtc, Xyz};
        matches!(self, Pdb | Cif | Xyz | Sdf | Mol2 | Gro | Lammps | Poscar | Xtc | Dcd)
    }

    pub fn is_field(self) -> bool {
        matches!(self, Self::Cube | Self::Mrc | Self::Nifti | Self::Npy)
    }

    /// Whether files of other kinds have its extensions too, or often lie beside a model.
    pub fn is_often_a_bystander(self) -> bool {
        self.is_field() || matches!(self, Self::Lammps | Self::Xtc | Self::Dcd)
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
        let mut lines: Vec<_> = model::Text::new(Path::new(""), text).lines().collect();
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
            Format::Fbx => model::is_fbx(self.bytes),
            Format::Usd => model::is_usd(self.bytes, self.text),
            Format::Collada => model::is_collada(self.text),
            Format::Off => self
                .statements()
                .next()
                .and_then(model::off_heading)
                .is_some_and(|(_, rest)| Words(rest).take(3).all(is_number)),
            // It has no marks at all.
            Format::Splat => false,
            Format::Spz => self.bytes.starts_with(b"NGSP"),
            Format::Las => self.bytes.starts_with(b"LASF"),
            Format::E57 => self.bytes.starts_with(b"ASTM-E57"),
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
            Format::Mol2 => self.has("@<TRIPOS>MOLECULE"),
            Format::Lammps => self.opens_with("ITEM:"),
            Format::Gro => self.is_gro(),
            Format::Poscar => self.is_poscar(),
            Format::Cube => model::is_cube(&self.lines),
            Format::Xtc => model::is_xtc(self.bytes),
            Format::Dcd => model::is_dcd(self.bytes),
            Format::Mrc => model::is_mrc(self.bytes),
            Format::Nifti => model::is_nifti(self.bytes),
            Format::Npy => self.bytes.starts_with(crate::grid::NPY_MAGIC),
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

    /// A title, a count, and an atom in its columns.
    fn is_gro(&self) -> bool {
        let [_, count, atom, ..] = self.lines[..] else { return false };
        let is_whole = |word: &str| word.parse::<u32>().is_ok();
        is_whole(count.trim())
            && is_whole(columns(atom, 1, 5))
            && is_whole(columns(atom, 16, 20))
            && !is_number(columns(atom, 11, 15))
            && columns(atom, 21, 28).contains('.')
    }

    /// A title, a factor and three edges, and soon the word for its coordinates.
    fn is_poscar(&self) -> bool {
        let is_mode = |line: &&str| ["direct", "cartesian"].iter().any(|word| keyword(line).eq_ignore_ascii_case(word));
        self.lines.get(1..5).is_some_and(|lines| lines.iter().all(|line| is_number(keyword(line))))
            && self.lines.iter().take(9).any(is_mode)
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
