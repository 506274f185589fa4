//! OBJ's material libraries, as the nearest principled materials.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use tsuya_scene::{Body, Bsdf, Channel, Glow, Image, Input, Material, Principled, Relief, Texture, Wrap};

use super::super::Reading;
use super::super::inputs::{is_normal_map, roughness_of_phong};
use super::super::text::{Text, Words};
use super::uncommented;
use crate::flaws::spells_nan;
use crate::legacy;
use crate::message::{listed, quoted};

const NUMBERS: [&str; 15] =
    ["kd", "ks", "ke", "ka", "tf", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr"];
const MAPS: [&str; 10] =
    ["map_kd", "map_ks", "map_ke", "map_d", "map_pr", "map_pm", "map_ps", "map_bump", "bump", "norm"];
/// These stand in for ambient light and its occlusion, which are traced.
const HARMLESS: [&str; 2] = ["map_ka", "map_ao"];

struct Map {
    /// The library's folder, and the name that it gives.
    file: (PathBuf, String),
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
    channel: Option<Channel>,
    bump: f32,
    /// What black is, and what white adds to that.
    levels: Vec2,
}

#[derive(Default)]
struct Entry {
    numbers: HashMap<String, Vec3>,
    maps: HashMap<String, Map>,
}

type Images<'a> = BTreeMap<&'a (PathBuf, String), Option<Arc<Image>>>;

/// The rest of a line. It may hold spaces and `#`, but ends before a comment.
pub fn name(words: Words<'_>) -> &str {
    let rest = words.rest();
    rest.split(" #").next().unwrap_or(rest).trim().trim_matches('"')
}

/// The materials of `names` that the libraries define. `size` is the model's.
pub fn read(reading: &Reading, libraries: &[&str], names: BTreeSet<&str>, size: f32) -> HashMap<String, Arc<Material>> {
    let (mut entries, mut complete) = (HashMap::new(), true);
    for library in libraries.iter().collect::<BTreeSet<_>>() {
        // A line names several files, or one with spaces in its name.
        let each = |problem| {
            library
                .split_whitespace()
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(|name| reading.read(reading.folder(), name))
                .collect::<Result<Vec<_>, _>>()
                .or(Err(problem))
        };
        match reading.read(reading.folder(), library).map(|file| vec![file]).or_else(each) {
            Ok(files) => files
                .iter()
                .for_each(|(path, bytes)| parse(reading, Text::new(path, &legacy::decode(bytes)), &mut entries)),
            Err(problem) => {
                reading.warn(format!("its materials are plain, because {problem}"));
                complete = false;
            }
        }
    }
    entries.retain(|name, _| names.contains(name.as_str()));
    for name in names.iter().filter(|name| complete && !name.is_empty() && !entries.contains_key(**name)) {
        reading.warn(format!("a plain material stands in for {}, which no library defines", quoted(name)));
    }
    let files: BTreeSet<_> = entries.values().flat_map(|entry| entry.maps.values().map(|map| &map.file)).collect();
    let decoded = reading.images(files.iter().map(|(folder, name)| reading.encoded(folder, name)).collect());
    let images: Images = files.into_iter().zip(decoded).collect();
    entries.iter().map(|(name, entry)| (name.clone(), Arc::new(entry.material(reading, name, &images, size)))).collect()
}

fn parse(reading: &Reading, text: Text, entries: &mut HashMap<String, Entry>) {
    let (mut current, mut unusable) = ("", Vec::new());
    for line in text.lines() {
        let mut words = Words(line);
        let keyword = words.word().to_ascii_lowercase();
        let mut values = uncommented(words.0);
        if keyword == "newmtl" {
            current = name(words);
            entries.insert(current.to_owned(), Entry::default());
        } else if let (Some(entry), false) =
            (entries.get_mut(current), keyword.starts_with('#') || words.rest().is_empty())
        {
            if crate::picture::has_extension(words.rest()) {
                let (folder, name) = map(text, words).0.file;
                reading.mention(&folder, &name);
            }
            if MAPS.contains(&keyword.as_str()) {
                let (map, is_whole) = map(text, words);
                unusable.extend((!is_whole).then_some(line.trim()));
                entry.maps.insert(keyword, map);
            } else if NUMBERS.contains(&keyword.as_str())
                && !["spectral", "xyz", "-halo"].contains(&values.clone().word())
            {
                let value = match values.map(number).take(3).collect::<Vec<_>>()[..] {
                    [Some(red), Some(green), Some(blue)] => Some(Vec3::new(red, green, blue)),
                    [Some(_), Some(_)] if keyword.starts_with('k') => None,
                    [Some(grey)] | [Some(grey), _] => Some(Vec3::splat(grey)),
                    _ => None,
                };
                unusable.extend(value.is_none().then_some(line.trim()));
                entry.numbers.extend(value.map(|value| (keyword, value.max(Vec3::ZERO))));
            } else if values.any(|value| value.parse() != Ok(0.0)) {
                let remark = format!("{} is left out of its materials", quoted(Words(line).word()));
                if HARMLESS.contains(&keyword.as_str()) { reading.note(remark) } else { reading.warn(remark) }
            }
        }
    }
    if let Some(lines) = listed(unusable.into_iter()) {
        reading.warn(format!(
            "in {}, defaults stand in for the numbers that can't be used: {lines}",
            text.path.file_name().unwrap_or_default().display()
        ));
    }
}

fn number(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.abs() <= tsuya_scene::check::MAX_MAGNITUDE)
}

/// With whether all of its numbers can be used.
fn map(text: Text, mut words: Words) -> (Map, bool) {
    let (mut scale, mut offset, mut clamp, mut channel, mut bump, mut levels) =
        (Vec2::ONE, Vec2::ZERO, false, None, Some(1.0), Vec2::Y);
    let mut is_whole = true;
    let mut numbers = |words: &mut Words, places: &mut [f32]| {
        for axis in 0..3 {
            let mut ahead = *words;
            let word = ahead.word();
            if ahead.rest().is_empty() || (word.parse::<f32>().is_err() && !spells_nan(word)) {
                break;
            }
            *words = ahead;
            is_whole &= number(word).is_some();
            places.get_mut(axis).into_iter().zip(number(word)).for_each(|(place, number)| *place = number);
        }
    };
    loop {
        let mut ahead = words;
        match ahead.word() {
            "-s" => numbers(&mut ahead, scale.as_mut()),
            "-o" => numbers(&mut ahead, offset.as_mut()),
            "-mm" => numbers(&mut ahead, levels.as_mut()),
            "-t" => numbers(&mut ahead, &mut []),
            "-bm" => bump = number(ahead.word()),
            "-clamp" => clamp = ahead.word() == "on",
            "-imfchan" => channel = tsuya_scene::Named::from_name(&ahead.word().replace('m', "a")),
            "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-type" => _ = ahead.word(),
            _ => break,
        }
        words = ahead;
    }
    let file = (text.path.parent().unwrap_or(Path::new(".")).to_owned(), name(words).to_owned());
    (Map { file, scale, offset, clamp, channel, bump: bump.unwrap_or(1.0), levels }, is_whole && bump.is_some())
}

impl Entry {
    fn color(&self, key: &str) -> Option<Vec3> {
        self.numbers.get(key).map(|color| color.min(Vec3::ONE))
    }

    fn number(&self, key: &str) -> Option<f32> {
        self.numbers.get(key).map(|value| value.x)
    }

    fn texture(&self, key: &str, images: &Images) -> Option<Texture> {
        let map = self.maps.get(key)?;
        let wrap = [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        let range = [map.levels.x, map.levels.x + map.levels.y].map(|level| Vec3::splat(level.clamp(0.0, 1.0)));
        Some(
            Texture { wrap, channel: map.channel, range, ..Texture::new(images[&map.file].clone()?) }
                .placed(map.scale, 0.0, map.offset),
        )
    }

    /// `d` is opacity, and wins over its inverse `Tr`.
    fn opacity(&self, reading: &Reading, name: &str) -> f32 {
        match (self.number("d"), self.number("tr")) {
            (Some(opacity), _) => opacity.min(1.0),
            (None, Some(1.0..)) => {
                reading.warn(format!(
                    "the material {} is drawn opaque, although `Tr 1` would make it invisible",
                    quoted(name)
                ));
                1.0
            }
            (None, clarity) => 1.0 - clarity.unwrap_or(0.0),
        }
    }

    fn relief(&self, images: &Images, size: f32) -> Option<Relief> {
        /// MTL gives a bump no unit. This share of the model's size shows, and looks like a surface's grain.
        const HEIGHT: f32 = 1e-3;
        let (key, texture) =
            ["norm", "map_bump", "bump"].into_iter().find_map(|key| Some((key, self.texture(key, images)?)))?;
        let strength = self.maps[key].bump;
        Some(if key == "norm" || is_normal_map(&texture.image) {
            Relief::Normal(Input::from(texture).scaled(Vec3::splat(strength)))
        } else {
            Relief::Bump(Input::from(texture).scaled(Vec3::splat(strength * HEIGHT * size)))
        })
    }

    fn material(&self, reading: &Reading, name: &str, images: &Images, size: f32) -> Material {
        // A map takes its number's place: programs write any number beside one, often 0.
        let input = |key: &str, default: Vec3| {
            self.texture(&format!("map_{key}"), images).map_or(self.color(key).unwrap_or(default).into(), Input::from)
        };
        let share = |key: &str, default: f32| Input {
            value: Vec3::splat(input(key, Vec3::splat(default)).value.x),
            ..input(key, Vec3::ZERO)
        };
        let (illum, gloss, opacity) = (
            self.number("illum").unwrap_or(2.0) as u32,
            self.color("ks").unwrap_or_default(),
            self.opacity(reading, name),
        );
        let ior = self.number("ni").filter(|ior| *ior > 1.0).unwrap_or(1.5).min(*Body::IORS.end());
        let roughness = self.number("ns").map_or(0.5, roughness_of_phong);
        let is_physical = ["pr", "pm"]
            .iter()
            .any(|key| self.numbers.contains_key(*key) || self.maps.contains_key(&format!("map_{key}")));
        let mut color = input("kd", Material::DEFAULT_COLOR);
        let mut principled = Principled {
            roughness: share("pr", roughness),
            metallic: share("pm", 0.0),
            specular: share("ks", 0.0).texture.map_or(
                f32::from(is_physical || (gloss != Vec3::ZERO && illum >= 2)).into(),
                |texture| Input { value: Vec3::ONE, texture: Some(texture) },
            ),
            sheen_color: input("ps", Vec3::ZERO),
            clearcoat: share("pc", 0.0),
            clearcoat_roughness: share("pcr", 0.0),
            body: Body { ior: ior.into(), ..Body::default() },
            ..Principled::default()
        };
        let polish = if roughness < 0.35 { 0.0 } else { roughness };
        let is_glass = !is_physical
            && matches!(illum, 6 | 7)
            && self.number("ni").is_some_and(|ior| ior > 1.0)
            && color.texture.is_none()
            && (opacity == 1.0 || self.color("tf").is_some());
        if is_glass {
            // `Tf` is the light that gets through, but some programs write what doesn't, which is nearly black.
            let tint = self.color("tf").filter(|tint| tint.max_element() > 0.2).unwrap_or(Vec3::ONE);
            (color, principled.transmission, principled.roughness, principled.specular) =
                (tint.into(), 1.0.into(), polish.into(), 1.0.into());
        } else if !is_physical
            && matches!(illum, 3 | 5)
            && color.texture.is_none()
            && gloss.max_element() > 2.0 * color.value.max_element()
        {
            (color, principled.metallic, principled.roughness) = (gloss.into(), 1.0.into(), polish.into());
        }
        let alpha =
            self.texture("map_d", images).map(Input::from).or((opacity < 1.0 && !is_glass).then(|| opacity.into()));
        let emission = self
            .texture("map_ke", images)
            .map_or(self.numbers.get("ke").copied().unwrap_or_default().into(), Input::from);
        let relief = self.relief(images, size);
        Material {
            alpha,
            emission,
            glow: Glow::BothSides,
            relief,
            ..Material::new(Bsdf::Principled(Box::new(principled)), color)
        }
    }
}
