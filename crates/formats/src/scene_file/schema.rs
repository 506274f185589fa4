//! A JSON Schema of the scene file. Its keys come from the reader itself, which is shown each kind of table with a key
//! that it doesn't know, and lists those that it does.

use std::path::Path;

use serde_json::{Map, Value, json};
use tsuya_scene::{Named, Wrap};

use super::assets::Assets;
use super::document::{VERSION, build};
use super::form::{Form, KNOWN, Key};
use super::{lights, materials, objects};

fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn list(items: Value, least: usize, most: usize) -> Value {
    json!({ "type": "array", "items": items, "minItems": least, "maxItems": most })
}

impl Form {
    fn schema(self, key: &str) -> Value {
        match self {
            Self::Defined(name) => defined(name),
            Self::Own => defined(key),
            Self::Pair(form) => list(form.schema(key), 2, 2),
            Self::Choice(names) => json!({ "enum": names() }),
        }
    }
}

/// Of the table that holds the `?` in each text.
fn table(texts: &[&str]) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for text in texts {
        let camera = if text.starts_with("camera") { "" } else { "camera = { from = [0, 0, 1], at = [0, 0, 0] }" };
        drop(build(
            Path::new(""),
            &format!("version = 1\n{camera}\n{}", text.replace('?', "'?' = 0")),
            &Default::default(),
            Some(Assets::blank()),
        ));
        for Key { name, form, required: is_required } in KNOWN.take() {
            properties.insert(name.to_owned(), form.schema(name));
            required.extend(is_required.then_some(name));
        }
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Of a table whose keys depend on its `type`, which takes the place of `KIND`.
fn by_kind<T: Named>(text: &str) -> Value {
    let case = |kind| json!({ "if": { "properties": { "type": { "const": kind } } }, "then": table(&[&text.replace("KIND", kind)]) });
    let cases: Vec<Value> = T::names().into_iter().map(case).collect();
    json!({ "type": "object", "properties": { "type": { "enum": T::names() } }, "required": ["type"], "allOf": cases })
}

pub fn schema() -> String {
    let (any, wrap) = (
        |names: &[&str]| json!({ "anyOf": names.iter().map(|name| defined(name)).collect::<Vec<_>>() }),
        json!({ "enum": Wrap::names() }),
    );
    let mut root = table(&["?"]);
    (root["$schema"], root["title"]) = (json!("http://json-schema.org/draft-07/schema#"), json!("tsuya scene file"));
    root["required"] = json!(["version", "camera"]);
    root["definitions"] = json!({
        "version": { "const": VERSION },
        "number": { "type": "number" },
        "count": { "type": "integer", "minimum": 0 },
        "integer": { "type": "integer" },
        "switch": { "type": "boolean" },
        "text": { "type": "string" },
        "vector": list(defined("number"), 3, 3),
        "color": { "anyOf": [defined("number"), defined("vector"), { "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }] },
        "number-input": any(&["number", "text", "texture"]),
        "color-input": any(&["color", "text", "texture"]),
        "scale": any(&["number", "vector"]),
        "texture-scale": { "anyOf": [defined("number"), list(defined("number"), 2, 3)] },
        "wrap": { "anyOf": [wrap.clone(), list(wrap, 2, 2)] },
        "atom_types": { "anyOf": [defined("text"), { "type": "array", "items": defined("text") }] },
        "flag": { "type": ["string", "number", "array"], "items": { "type": ["string", "number"] } },
        "side": any(&["count", "text"]),
        "distortion": list(defined("number"), 0, 14),
        "matrix": list(list(defined("number"), 4, 4), 3, 4),
    });
    let tables = json!({
        "image": table(&["image = { ? }"]),
        "render": table(&["render = { ? }"]),
        "camera": table(&["camera = { ? }"]),
        "background": table(&["background = { image = 'any.png', ? }"]),
        "clip": table(&["clip = { ? }"]),
        "studio": { "anyOf": [defined("switch"), { "enum": tsuya_scene::Studio::names() }] },
        "depth_cue": table(&["background.depth_cue = { ? }"]),
        "gradient": table(&["background.gradient = { ? }"]),
        "floor": table(&["background.floor = { ? }"]),
        "daylight": table(&["background.daylight = { ? }"]),
        "texture": table(&["materials.any = { type = 'diffuse', color = { ? } }", "materials.any = { type = 'diffuse', color = { marble = [0, 1], ? } }"]),
        "grid": table(&["media.any.density = { file = 'any.npy', ? }"]),
        "field": any(&["number", "grid", "texture"]),
        "medium-table": table(&["media.any = { ? }"]),
        "medium": { "if": { "type": "string" }, "else": defined("medium-table") },
        "media": { "type": "object", "additionalProperties": defined("medium-table") },
        "motion": table(&["objects = [{ type = 'box', motion = { ? } }]"]),
        "camera-motion": table(&["camera = { from = [0, 0, 1], at = [0, 0, 0], motion = { ? } }"]),
        "material-table": by_kind::<materials::Kind>("materials.any = { type = 'KIND', ? }"),
        "material": { "if": { "type": "string" }, "else": defined("material-table") },
        "materials": { "type": "object", "additionalProperties": defined("material-table") },
        "lights": { "type": "array", "items": by_kind::<lights::Kind>("lights = [{ type = 'KIND', ? }]") },
        "objects": { "type": "array", "items": by_kind::<objects::Kind>("objects = [{ type = 'KIND', ? }]") },
        "instances": {
            "type": "array",
            "items": table(&["objects = [{ type = 'sphere', center = [0, 0, 0], radius = 1, instances = [{ ? }] }]"]),
        },
    });
    for (name, table) in tables.as_object().into_iter().flatten() {
        root["definitions"][name] = table.clone();
    }
    format!("{root:#}\n")
}
