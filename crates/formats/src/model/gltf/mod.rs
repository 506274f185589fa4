//! glTF 2.0 and GLB.

mod animation;
mod data;
mod json;
mod material;
mod nodes;
mod primitive;

use std::borrow::Cow;
use std::sync::OnceLock;

use super::text::Text;
use super::{Model, Reading};
use crate::Error;
use crate::message::quoted;

const EXTENSIONS: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

const MEND: &str = "this is not valid glTF: export it again";

/// A failure is a clause about the file.
type Outcome<T> = Result<T, String>;

/// A file with its bulk data, each piece of which is read when it is first needed.
struct Gltf<'a> {
    reading: &'a Reading<'a>,
    root: json::Root,
    /// A GLB's own buffer.
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Outcome<Cow<'a, [u8]>>>>,
    /// By buffer view.
    unpacked: Vec<OnceLock<Outcome<Vec<u8>>>>,
}

fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Outcome<&'a T> {
    list.get(index).ok_or_else(|| format!("it refers to {what} {index}, but has {}", list.len()))
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        chunks(&bytes).map_err(|problem| reading.error(problem))?
    } else {
        (&bytes[..], None)
    };
    // Each bracket may open an object, and the largest of those take a kilobyte however little they say.
    let brackets = json.iter().filter(|byte| b"{[".contains(byte)).count() as u64;
    reading.afford(brackets * size_of::<json::Material>() as u64).map_err(|problem| reading.error(problem))?;
    let json = encoding_rs::UTF_8.decode(json).0;
    let text = Text { path: reading.path, all: json.trim_end_matches('\0') };
    // Other versions are laid out differently, so the version is the first thing to complain of.
    let root = text.json::<json::Root>(MEND).or_else(|error| {
        check_version(&text.json::<json::Preamble>(MEND)?.asset)
            .map_or_else(|problem| Err(reading.error(problem)), |()| Err(error))
    })?;
    check_version(&root.asset).map_err(|problem| reading.error(problem))?;
    if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(reading.error(format!("it requires the extension {}, which tsuya doesn't have", quoted(name))));
    }
    for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
        reading.warn(format!("the extension {} is left out", quoted(name)));
    }
    let (buffers, unpacked) = (
        root.buffers.iter().map(|_| OnceLock::new()).collect(),
        root.buffer_views.iter().map(|_| OnceLock::new()).collect(),
    );
    let scene = match root.scene.filter(|_| reading.options.frame.is_none()) {
        Some(scene) => scene,
        None => reading.frame(root.scenes.len().max(1), "scene")?,
    };
    for uri in root.images.iter().filter_map(|image| image.uri.as_ref()).filter(|uri| !uri.starts_with("data:")) {
        reading.mention(reading.folder(), &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    }
    Gltf { reading, root, binary, buffers, unpacked }.model(scene).map_err(|problem| reading.error(problem))
}

fn check_version(asset: &json::Asset) -> Outcome<()> {
    match (asset.version.as_str(), asset.min_version.as_deref()) {
        ("", _) => Err("it has no `asset.version`, so it is not glTF".to_owned()),
        (_, Some(least)) if least != "2.0" => Err(format!("it needs glTF {}, and tsuya reads 2.0", quoted(least))),
        (version, _) if version.split('.').next() != Some("2") => {
            Err(format!("it is glTF {}, and tsuya reads 2.0", quoted(version)))
        }
        _ => Ok(()),
    }
}

/// A GLB's JSON and its buffer.
fn chunks(bytes: &[u8]) -> Outcome<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word) as usize);
    if let Some(version) = word(4).filter(|&version| version != 2) {
        return Err(format!("it is GLB version {version}, and tsuya reads 2"));
    }
    let cut_off = || format!("its headers claim more than its {} bytes: it is cut off", bytes.len());
    let chunk = |at: usize| word(at).and_then(|length| bytes.get(at + 8..)?.get(..length)).ok_or_else(cut_off);
    let json = chunk(12)?;
    let next = 20 + json.len();
    let binary = (bytes.get(next + 4..next + 8) == Some(b"BIN\0")).then(|| chunk(next)).transpose()?;
    Ok((json, binary))
}
