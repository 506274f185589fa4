//! glTF 2.0 and GLB.

mod animation;
mod data;
mod json;
mod material;
mod meshopt;
mod nodes;
mod primitive;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use super::text::Text;
use super::{Model, Reading};
use crate::flaws::Flaws;
use crate::message::{listed, quoted};
use crate::{Clause, Error, Reason, legacy};

const EXTENSIONS: [&str; 25] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// These hold only what is said about a model, or coarser copies of it.
const HARMLESS_EXTENSIONS: [&str; 5] =
    ["EXT_instance_features", "EXT_mesh_features", "EXT_structural_metadata", "KHR_xmp", "MSFT_lod"];

const UPGRADE: &str = "export it as glTF 2.0, or convert it with gltf-pipeline";
const MEND: &str = "this is not valid glTF: export it again";

/// A failure is a clause about the file.
type Outcome<T> = Result<T, String>;

/// A file with its bulk data, each piece of which is read when it is first needed.
struct Document {
    root: json::Root,
    /// Which of its scenes is drawn.
    scene: usize,
    /// All of a GLB, and where its own buffer lies in that.
    binary: Option<(Vec<u8>, Range<usize>)>,
    buffers: Vec<OnceLock<Outcome<Vec<u8>>>>,
    /// By buffer view.
    unpacked: Vec<OnceLock<Outcome<Vec<u8>>>>,
}

/// A document while it is made into a model.
struct Gltf<'a> {
    reading: &'a Reading<'a>,
    document: &'a Document,
    root: &'a json::Root,
    flaws: Flaws,
}

impl<'a> Gltf<'a> {
    fn new(reading: &'a Reading<'a>, document: &'a Document) -> Self {
        Self { reading, document, root: &document.root, flaws: Flaws::default() }
    }
}

fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Outcome<&'a T> {
    list.get(index).ok_or_else(|| format!("it refers to {what} {index}, but has {}", list.len()))
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let unusable = |clause| Error::unusable(reading.path, clause);
    let (json, binary) =
        if bytes.starts_with(b"glTF") { chunks(&bytes).map_err(unusable)? } else { (&bytes[..], None) };
    // Each bracket may open an object, and the largest of those take a kilobyte however little they say.
    let brackets = json.iter().filter(|byte| b"{[".contains(byte)).count() as u64;
    reading.afford(brackets * size_of::<json::Material>() as u64).map_err(|problem| reading.error(problem))?;
    let json = legacy::decode(json);
    let text = Text::new(reading.path, json.trim_end_matches('\0'));
    // Other versions are laid out differently, so the version is the first thing to complain of.
    let root = text.json::<json::Root>(MEND).or_else(|error| {
        check_version(&text.json::<json::Preamble>(MEND)?.asset)
            .map_or_else(|clause| Err(unusable(clause)), |()| Err(error))
    })?;
    check_version(&root.asset).map_err(unusable)?;
    if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(reading
            .error(format!("it requires the extension {}, which tsuya doesn't have", quoted(name)))
            .because(Reason::Unsupported));
    }
    for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
        let remark = format!("the extension {} is left out", quoted(name));
        if HARMLESS_EXTENSIONS.contains(&name.as_str()) { reading.note(remark) } else { reading.warn(remark) }
    }
    let attributes = (root.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.attributes))
        .chain(root.nodes.iter().map(|node| &node.extensions.instancing.attributes));
    // An underscore starts the name of a program's own data, such as a temperature.
    let own: BTreeSet<&String> = attributes.flat_map(|all| all.keys()).filter(|name| name.starts_with('_')).collect();
    if let Some(names) = listed(own.into_iter().map(String::as_str)) {
        reading.warn(format!("these attributes are left out: {names}"));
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
        reading.mention(reading.folder(), &legacy::unescape(uri));
    }
    drop(json);
    let document = Document { root, scene, binary: binary.map(|range| (bytes, range)), buffers, unpacked };
    let (options, moves) = (reading.options, !document.root.animations.is_empty());
    if moves && (options.keeps_animation || options.shutter.is_some()) {
        // Curves and morph targets may lie in files that the first pose has no need of. A failure keeps until one has.
        let gltf = Gltf::new(reading, &document);
        for view in &document.root.buffer_views {
            _ = gltf.buffer(view.meshopt().map_or(view.buffer, |packed| packed.buffer));
        }
    }
    super::animation::pose(reading, document, moves)
}

impl super::animation::Document for Document {
    type Parts = nodes::Parts;

    fn model(&self, reading: &Reading, last: &mut nodes::Parts) -> Outcome<Model> {
        Gltf::new(reading, self).model(last)
    }
}

fn check_version(asset: &json::Asset) -> Result<(), Clause> {
    let unsupported = |problem| Err(Clause(Reason::Unsupported, problem));
    match (asset.version.as_str(), asset.min_version.as_deref()) {
        ("", _) => Err(Clause(Reason::Damaged, "it has no `asset.version`, so it is not glTF".to_owned())),
        (_, Some(least)) if least != "2.0" => {
            unsupported(format!("it needs glTF {}, and tsuya reads 2.0", quoted(least)))
        }
        (version, _) if version.split('.').next() != Some("2") => {
            unsupported(format!("it is glTF {}, and tsuya reads 2.0: {UPGRADE}", quoted(version)))
        }
        _ => Ok(()),
    }
}

/// A GLB's JSON, and where its buffer lies.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<Range<usize>>), Clause> {
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word) as usize);
    if let Some(version) = word(4).filter(|&version| version != 2) {
        return Err(Clause(Reason::Unsupported, format!("it is GLB version {version}, and tsuya reads 2: {UPGRADE}")));
    }
    let cut_off =
        || Clause(Reason::Damaged, format!("its headers claim more than its {} bytes: it is cut off", bytes.len()));
    let chunk = |at: usize| word(at).and_then(|length| bytes.get(at + 8..)?.get(..length)).ok_or_else(cut_off);
    let json = chunk(12)?;
    let next = 20 + json.len();
    let binary = (bytes.get(next + 4..next + 8) == Some(b"BIN\0")).then(|| chunk(next)).transpose()?;
    Ok((json, binary.map(|binary| next + 8..next + 8 + binary.len())))
}
