//! What Bambu Studio, OrcaSlicer and PrusaSlicer keep beside a model: filaments, and which parts are printed.

use std::collections::HashMap;
use std::sync::Arc;

use quick_xml::events::BytesStart;
use tsuya_scene::Material;
use tsuya_scene::color::parse_hexadecimal;

use super::super::{UNPAINTED, plastic};
use super::part::attribute;

/// Of an object, or of one of its parts.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// From 1. 0 stands for that of what it belongs to.
    pub filament: u32,
    /// A modifier, a negative part, or a guide for supports.
    pub is_helper: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Object(u32),
    /// Bambu Studio's parts are an object's components, by their places. Several may share a mesh.
    Part(u32, usize),
    /// PrusaSlicer's are runs of its triangles, by their places in its list.
    Volume(u32, usize),
}

#[derive(Default)]
pub struct Project {
    filaments: Vec<Arc<Material>>,
    settings: HashMap<Key, Settings>,
    names: HashMap<Key, String>,
    /// For each object, the ids of its parts.
    parts: HashMap<u32, Vec<u32>>,
    /// For each object, the first and last triangles of its volumes.
    volumes: HashMap<u32, Vec<[u32; 2]>>,
    /// The object that is being read, and what of it.
    current: Option<(u32, Key)>,
}

impl Project {
    /// For each tag of `model_settings.config` or `Slic3r_PE_model.config`.
    pub fn take(&mut self, tag: &BytesStart) {
        let number = |name| attribute(tag, name).and_then(|own| own.trim().parse::<u32>().ok());
        match (tag.local_name().as_ref(), self.current) {
            ("object", _) => self.current = number("id").map(|id| (id, Key::Object(id))),
            ("plate" | "assemble", _) => self.current = None,
            ("part", Some((object, _))) => {
                let parts = self.parts.entry(object).or_default();
                let key = Key::Part(object, parts.len());
                parts.push(number("id").unwrap_or(u32::MAX));
                self.settings.entry(key).or_default().is_helper =
                    attribute(tag, "subtype").is_some_and(|kind| kind != "normal_part");
                self.current = Some((object, key));
            }
            ("volume", Some((object, _))) => {
                let volumes = self.volumes.entry(object).or_default();
                self.current = Some((object, Key::Volume(object, volumes.len())));
                volumes.push(["firstid", "lastid"].map(|name| number(name).unwrap_or(u32::MAX)));
            }
            ("metadata", Some((_, key))) => {
                let (own, value) = (self.settings.entry(key).or_default(), attribute(tag, "value").unwrap_or_default());
                match &*attribute(tag, "key").unwrap_or_default() {
                    "name" => _ = self.names.insert(key, value.into_owned()),
                    "extruder" => own.filament = number("value").unwrap_or(0),
                    "volume_type" => own.is_helper |= value != "ModelPart",
                    "modifier" => own.is_helper |= value == "1",
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// From Bambu Studio's `project_settings.config`, which is JSON, or else from PrusaSlicer's `Slic3r_PE.config`.
    pub fn set_filaments(&mut self, json: &str, lines: &str) {
        let json: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
        let listed = json["filament_colour"]
            .as_array()
            .map(|all| Vec::from_iter(all.iter().map(|own| own.as_str().unwrap_or_default())));
        let line = |key: &str| {
            let value = lines
                .lines()
                .find_map(|line| line.trim_start_matches([';', ' ']).strip_prefix(key)?.trim_start().strip_prefix('='));
            value
                .into_iter()
                .flat_map(|value| value.split(';'))
                .map(|own| own.trim().trim_matches('"'))
                .collect::<Vec<_>>()
        };
        // An extruder's colour, where it has one, is what the slicer shows.
        let (extruders, filaments) = (line("extruder_colour"), listed.unwrap_or_else(|| line("filament_colour")));
        let color = |list: &[&str], at: usize| parse_hexadecimal(list.get(at)?.get(..7)?);
        let material = |at| {
            color(&extruders, at).or(color(&filaments, at)).map_or(UNPAINTED.clone(), |own| Arc::new(plastic(own, 0.5)))
        };
        self.filaments = (0..extruders.len().max(filaments.len()).min(256)).map(material).collect();
    }

    /// Slicers print with the first where one is missing.
    pub fn material(&self, filament: u32) -> &Arc<Material> {
        self.filaments.get(filament.saturating_sub(1) as usize).or(self.filaments.first()).unwrap_or(&UNPAINTED)
    }

    /// Clauses about what can't be shown as the slicer does.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        let has = |test: fn(&Settings) -> bool| self.settings.values().any(test);
        [
            (has(|own| own.is_helper), "its slicer's modifiers and negative parts are left out, so those cut no holes"),
            (has(|own| own.filament > 1) && self.filaments.is_empty(), "it names filaments, but not their colours"),
        ]
        .into_iter()
        .filter_map(|(applies, remark)| applies.then_some(remark))
    }

    fn get(&self, key: Key) -> Settings {
        self.settings.get(&key).copied().unwrap_or_default()
    }

    /// Of an object that is the component at some `place` of a `parent`, or else an item of the build.
    pub fn of_component(&self, parent: Option<u32>, place: usize, id: u32) -> Settings {
        // PrusaSlicer's further instances are objects with the first as their one component.
        let Some(parent) = parent.filter(|_| !self.has_volumes(id)) else { return self.get(Key::Object(id)) };
        let parts = self.parts.get(&parent).map_or(&[][..], Vec::as_slice);
        let place = Some(place)
            .filter(|&own| parts.get(own) == Some(&id))
            .or_else(|| parts.iter().take(1000).position(|&own| own == id));
        place.map_or_else(Settings::default, |place| self.get(Key::Part(parent, place)))
    }

    pub fn name(&self, object: u32) -> String {
        self.names.get(&Key::Object(object)).cloned().unwrap_or_default()
    }

    pub fn has_volumes(&self, object: u32) -> bool {
        self.volumes.contains_key(&object)
    }

    pub fn of_triangle(&self, object: u32, index: u32) -> Settings {
        let volumes = self.volumes.get(&object).map_or(&[][..], Vec::as_slice);
        let place = volumes.partition_point(|&[_, last]| last < index);
        volumes
            .get(place)
            .filter(|&&[first, _]| first <= index)
            .map_or_else(Settings::default, |_| self.get(Key::Volume(object, place)))
    }
}
