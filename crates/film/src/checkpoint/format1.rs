//! Takes up the header of format 1, which tsuya 0.1.0 wrote. Everything here describes that release, and stays as it is.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Header, Source, Subject};

#[derive(Deserialize)]
struct Fields {
    content: String,
    files: Vec<Source>,
    /// Rust's debug form of the look's options. It is empty unless the scene is a model.
    look: String,
}

/// `text` is the JSON that `header` was read from.
pub fn subject(text: &[u8], header: &Header) -> serde_json::Result<Subject> {
    let (Fields { content, files, look }, IgnoredAny) = serde_json::from_slice(text)?;
    let look = (!look.is_empty()).then(|| options(&look));
    let overrides = look.as_ref().map(|look| overrides(look, header)).unwrap_or_default();
    Ok(Subject { scene: None, tables: Some(content), files, look, overrides, studio: Some(1) })
}

/// The settings that are not what the look chose. Nothing tells whose camera it has, so that counts as the user's.
fn overrides(look: &BTreeMap<String, String>, header: &Header) -> Vec<String> {
    let (max_depth, clamp) = match look.get("quality").map(String::as_str) {
        Some("draft") => (40, "4"),
        Some("final") => (128, "30"),
        _ => (48, "8"),
    };
    let mut chosen = if look.contains_key("method") {
        json!({ "method": "phong", "filter": "box", "max_depth": 16, "shadows": false })
    } else {
        json!({ "method": "path", "filter": "tent", "max_depth": max_depth, "shadows": true, "clamp": clamp })
    };
    (chosen["seed"], chosen["terminator_fix"]) = (json!(0), json!(true));
    let changed = header.settings.iter().filter(|&(name, value)| chosen[name] != *value).map(|(name, _)| name.clone());
    changed.chain(["camera".to_owned()]).collect()
}

/// From `Look { model: Options { time: Some(1.0), .. }, quality: Draft, .. }` to `time = 1` and `quality = draft`.
fn options(debug: &str) -> BTreeMap<String, String> {
    let (mut fields, mut rest) = (Vec::<(&str, Vec<String>)>::new(), debug);
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.-".contains(letter);
    while let Some(start) = rest.find(|letter| letter == '"' || is_in_word(letter)) {
        rest = &rest[start..];
        let value = if let Some(quoted) = rest.strip_prefix('"') {
            let mut letters = quoted.chars();
            let text = unquote(&mut letters);
            rest = letters.as_str();
            Some(text)
        } else {
            let word;
            (word, rest) = rest.split_at(rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()));
            if rest.starts_with(':') {
                fields.push((word, Vec::new()));
                continue;
            }
            (!["Look", "Options", "Some", "None", "Vec3"].contains(&word)).then(|| plain(word))
        };
        fields.last_mut().into_iter().for_each(|(_, values)| values.extend(value.clone()));
    }
    let set = fields.into_iter().filter(|(_, values)| !values.is_empty());
    set.filter_map(|(name, values)| option(name, values.join(",")))
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// `None` for a default, and for what only finds files.
fn option(name: &str, value: String) -> Option<(&str, String)> {
    Some(match (name, value.as_str()) {
        ("root" | "uncolored", _) | ("method", "path") | ("quality", "good") | ("lighting", "both") => return None,
        ("water" | "orthographic" | "transparent" | "no_floor" | "occlusion" | "outlines" | "all_around", "false") => {
            return None;
        }
        ("bounds", _) => ("motion", "true".to_owned()),
        ("environment", path) => (name, Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()),
        ("up", axis) => (name, axis.replace("negative", "")),
        _ => (name, value),
    })
}

/// `32.0` is `32`, and `BallAndStick` is `ball-and-stick`.
fn plain(word: &str) -> String {
    if let Some(number) = word.parse::<f32>().ok().filter(|_| word.contains(['.', 'e'])) {
        return (number + 0.0).to_string();
    }
    let mut name = String::new();
    for letter in word.chars() {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('-'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Reads up to and including the closing quote.
fn unquote(letters: &mut std::str::Chars) -> String {
    let mut text = String::new();
    while let Some(letter) = letters.next().filter(|&letter| letter != '"') {
        text.extend(match (letter == '\\').then(|| letters.next()).flatten() {
            None => Some(letter),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some('u') => {
                let digits: String = letters.skip(1).take_while(|&letter| letter != '}').collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            escaped => escaped,
        });
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_debug_form_of_a_look_gives_the_options_that_were_set() {
        let debug = r#"Look { model: Options { root: Some("/a"), time: Some(1e-7), animation: Some("a: \"b\", None\u{200b}"), variant: None, frame: Some(2), smooth: Some(false), style: Some(BallAndStick), coloring: None, water: false, uncolored: false }, size: Some([32, 24]), method: Path, quality: Draft, angles: Some([-0.0, -20.5]), zoom: None, orthographic: true, camera: None, up: Some(NegativeZ), environment: Some("maps/sky.hdr"), lighting: Both, finish: None, color: Some(Vec3(1.0, 0.5, 0.0)), backdrop: None, transparent: false, no_floor: false, occlusion: false, outlines: false, all_around: false, bounds: Some([Vec3(0.0, 0.0, 0.0), Vec3(1.0, 1.0, 1.0)]) }"#;
        let options: Vec<String> =
            super::options(debug).iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(
            options.join(" "),
            "angles=0,-20.5 animation=a: \"b\", None\u{200b} color=1,0.5,0 environment=sky.hdr frame=2 motion=true \
             orthographic=true quality=draft size=32,24 smooth=false style=ball-and-stick time=0.0000001 up=-z"
        );
    }
}
