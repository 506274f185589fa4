//! The files that an input names, so that nothing overwrites them.
//!
//! The readers can't tell: they stop at the first fault, and pass over what isn't drawn. This takes any text however
//! damaged, a piece at a time, and keeps only the names.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::format::{Format, HEAD_BYTES};
use crate::model::confines::{Confines, as_named, everywhere, folder_of, is_remote};
use crate::model::{self, Words};
use crate::{Request, input, pbrt};

/// Longer pieces of text are cut into several.
const MAX_PIECE: usize = 1 << 20;
/// Longer strings are data. In bytes.
const MAX_NAME: usize = 4096;
/// So many names are remembered, so that one that is repeated is not looked up again.
const MAX_RECENT: usize = 10_000;

/// How a file that is named is searched in its turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// A model or a scene, with confines of its own.
    Input,
    /// Its names start from the folder of the main file.
    PbrtInclude,
    Materials,
    Other,
}

/// Those that exist. One that is outside the input's confines is listed, but not opened.
pub fn files(path: &Path, request: &Request) -> Vec<PathBuf> {
    let mut found = BTreeSet::from_iter(
        [path.to_owned()].into_iter().chain(request.look.environment.clone()).chain(request.model.trajectory.clone()),
    );
    let mut waiting = vec![(path.to_owned(), Role::Input, request.model.root.clone(), None)];
    let mut seen = HashSet::new();
    while let Some((file, role, mut root, outer)) = waiting.pop() {
        let Ok((head, text)) = open(&file) else { continue };
        let format = Format::of(&file, &head, crate::size(&file).unwrap_or_default()).filter(|_| role == Role::Input);
        if format.is_some_and(|format| !format.is_model()) && format == Format::of_name(&file) {
            root = everywhere(&file);
        }
        let own = || Rc::new((folder_of(&file).to_owned(), Confines::new(folder_of(&file), root.as_deref())));
        let place = outer.filter(|_| role != Role::Input).unwrap_or_else(own);
        let (home, confines) = &*place;
        let folder = if role == Role::Materials { folder_of(&file) } else { home };
        let mut recent = HashSet::new();
        names(role, format, &head, text, &mut |name, role| {
            if recent.len() > MAX_RECENT {
                recent.clear();
            }
            if name.len() > MAX_NAME || !recent.insert((name.to_owned(), role)) {
                return;
            }
            let named = as_named(folder, name);
            // A look at a path like //host/share would go out on the network.
            let is_local = !is_remote(name) && !name.replace('\\', "/").trim_start_matches("file://").starts_with("//");
            found.extend((is_local && !confines.allow(&named) && named.is_file()).then_some(named.clone()));
            let Ok(real) = confines.find(folder, name) else { return };
            found.insert(real.clone());
            // A link has its own name and folder.
            let next = if role == Role::Input && confines.allow(&named) && named.is_file() { named } else { real };
            if role != Role::Other && seen.insert((next.clone(), role)) {
                waiting.push((next, role, root.clone(), Some(place.clone())));
            }
        });
    }
    found.into_iter().filter(|file| file.is_file()).collect()
}

/// A file's first bytes, and all of it, both inflated.
fn open(path: &Path) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let ((head, size), file) = (input::head(path)?, File::open(path)?);
    if !model::is_gzip(&head) {
        return Ok((head, Box::new(file.take(model::MAX_BYTES))));
    }
    let (mut inflated, mut head) = (flate2::read::MultiGzDecoder::new(file).take(model::inflation_limit(size)), vec![]);
    // What comes before a fault counts.
    _ = inflated.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head);
    Ok((head.clone(), Box::new(io::Cursor::new(head).chain(inflated))))
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

/// Visits the pieces of text between `ends`, which are ASCII.
fn split(mut text: impl Read, ends: impl Fn(char) -> bool + Copy, visit: &mut dyn FnMut(&str) -> ControlFlow<()>) {
    let (mut decoder, mut bytes, mut pending) = (encoding_rs::UTF_8.new_decoder(), vec![0; HEAD_BYTES], String::new());
    let (mut is_wide, mut undecoded) = (None, Vec::new());
    loop {
        let length = text.read(&mut bytes).unwrap_or(0);
        let start = pending.len();
        if *is_wide.get_or_insert_with(|| matches!(bytes[..length], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])) {
            pending.reserve(decoder.max_utf8_buffer_length(length).unwrap_or_default());
            _ = decoder.decode_to_string(&bytes[..length], &mut pending, length == 0);
        } else {
            // No letter goes on past an ASCII byte.
            undecoded.extend_from_slice(&bytes[..length]);
            let end = undecoded.iter().rposition(u8::is_ascii).map_or(undecoded.len(), |last| last + 1);
            pending.push_str(crate::legacy::decode_part(&undecoded[..end]).trim_start_matches('\u{feff}'));
            undecoded.drain(..end);
        }
        let whole = match pending[start..].rfind(ends) {
            _ if length == 0 || pending.len() > MAX_PIECE => pending.len(),
            Some(end) => start + end + 1,
            None => continue,
        };
        if pending[..whole].split_terminator(ends).try_for_each(&mut *visit).is_break() || length == 0 {
            return;
        }
        pending.drain(..whole);
    }
}

fn names(role: Role, format: Option<Format>, head: &[u8], text: Box<dyn Read>, add: &mut dyn FnMut(&str, Role)) {
    match (role, format) {
        (Role::Materials, _) => lines(text, &mut |line| map(line).into_iter().for_each(|name| add(name, Role::Other))),
        (Role::PbrtInclude, _) | (_, Some(Format::Pbrt)) => in_pbrt(text, add),
        (_, Some(Format::Obj)) => lines(text, &mut |line| {
            libraries(line).into_iter().flatten().for_each(|name| add(name, Role::Materials));
        }),
        (_, Some(Format::Gltf)) => in_gltf(head, text, add),
        (_, Some(Format::Ply)) => split(text, is_line_end, &mut |line| {
            let mut words = Words(line);
            let keyword = words.word().to_ascii_lowercase();
            if keyword == "comment" && words.word().eq_ignore_ascii_case("TextureFile") {
                add(words.rest(), Role::Other);
            }
            if keyword == "end_header" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }),
        (_, Some(format @ (Format::Fbx | Format::Collada | Format::Usd))) => in_exchange(format, text, add),
        (_, Some(Format::SceneFile)) => lines(text, &mut |line| in_toml(line, add)),
        _ => {}
    }
}

fn lines(text: impl Read, visit: &mut dyn FnMut(&str)) {
    split(text, is_line_end, &mut |line| {
        visit(line);
        ControlFlow::Continue(())
    });
}

/// What an OBJ file's `mtllib` names: one file with spaces in its name, or several.
fn libraries(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = Words(line);
    // The line before may have ended in `mtllib \`.
    let is_named = || line.trim_ascii_end().rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("mtl"));
    let names = match words.word() {
        "v" | "vt" | "vn" | "f" => return None,
        keyword if keyword.eq_ignore_ascii_case("mtllib") => model::mtl_name(words),
        keyword if !keyword.starts_with('#') && is_named() => line.trim_ascii(),
        _ => return None,
    };
    Some([names].into_iter().chain(Words(names).map(|name| name.trim_matches('"'))))
}

/// What any statement of an MTL file names after its options. Some programs write those after the name.
fn map(line: &str) -> Vec<&str> {
    let mut words = Words(line);
    let keyword = words.word();
    if keyword.starts_with('#') || keyword.eq_ignore_ascii_case("newmtl") {
        return Vec::new();
    }
    let is_value = |word: &str| word.parse::<f32>().is_ok() || ["on", "off"].contains(&word);
    loop {
        let mut ahead = words;
        match ahead.word() {
            "-imfchan" | "-type" | "-colorspace" => _ = ahead.word(),
            word if word.starts_with('-') && !ahead.rest().is_empty() => {
                while is_value({ ahead }.word()) {
                    ahead.word();
                }
            }
            _ => break,
        }
        words = ahead;
    }
    let name = model::mtl_name(words);
    [name, name.split(" -").next().unwrap_or(name)].into_iter().filter(|name| has_extension(name)).collect()
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| end.contains(char::is_alphabetic))
}

/// Every `uri`, with and without its escapes.
fn in_gltf(head: &[u8], text: impl Read, add: &mut dyn FnMut(&str, Role)) {
    let chunk = head.get(12..).and_then(<[u8]>::first_chunk).filter(|_| head.starts_with(b"glTF"));
    let length = chunk.map_or(u64::MAX, |length| 20 + u64::from(u32::from_le_bytes(*length)));
    let mut since_key = usize::MAX;
    split(text.take(length), |letter| letter == '"', &mut |piece| {
        since_key = if piece == "uri" { 0 } else { since_key.saturating_add(1) };
        if since_key == 2 && !piece.starts_with("data:") {
            let uri = serde_json::from_str(&format!("\"{piece}\"")).unwrap_or_else(|_| piece.to_owned());
            add(&crate::legacy::unescape(&uri), Role::Other);
            add(&uri, Role::Other);
        }
        ControlFlow::Continue(())
    });
}

/// Whatever ends like the name of an image or of a layer of USD. It stands between quotes, tags or bytes that are no text.
fn in_exchange(format: Format, mut text: impl Read, add: &mut dyn FnMut(&str, Role)) {
    let mut take = |piece: &str| {
        let (name, is_layer) = (piece.trim(), Format::of_name(Path::new(piece.trim())) == Some(Format::Usd));
        if is_layer || crate::picture::has_extension(name) {
            add(&name.replace("<UDIM>", "1001"), if is_layer { Role::Input } else { Role::Other });
            add(&crate::legacy::unescape(name).replace("&amp;", "&"), Role::Other);
        }
    };
    let mut bytes = Vec::new();
    if format == Format::Usd {
        _ = text.read_to_end(&mut bytes);
        model::usd_names(Path::new(""), &bytes).into_iter().flatten().for_each(|name| take(&name));
    }
    let marks = match format {
        Format::Collada => "<>",
        Format::Usd => "@",
        _ => "\"",
    };
    split(
        io::Cursor::new(bytes).chain(text),
        |letter| letter.is_ascii_control() || marks.contains(letter),
        &mut |piece| {
            if piece.len() <= MAX_NAME && piece.contains('.') {
                take(piece);
                // In binary FBX the type of the next value follows at once.
                take(&piece[..piece.floor_char_boundary(piece.len() - 1)]);
            }
            ControlFlow::Continue(())
        },
    );
}

/// Every string but the film's, which names the picture.
fn in_pbrt(text: impl Read, add: &mut dyn FnMut(&str, Role)) {
    let mut keyword = String::new();
    lines(text, &mut |line| {
        for token in pbrt::Tokens(line) {
            match (pbrt::unquoted(token), keyword.as_str()) {
                (None, _) if token.starts_with(char::is_uppercase) => token.clone_into(&mut keyword),
                (Some(name), "Include" | "Import") => add(&name, Role::PbrtInclude),
                (Some(name), "Shape") if has_extension(&name) => add(&name, Role::Input),
                (Some(name), _) if keyword != "Film" && has_extension(&name) => add(&name, Role::Other),
                _ => {}
            }
        }
    });
}

/// Every string of a line, with and without its escapes.
fn in_toml(mut line: &str, add: &mut dyn FnMut(&str, Role)) {
    while let Some(start) = line.find(['"', '\'', '#']).filter(|&start| !line[start..].starts_with('#')) {
        let (key, quote, rest) =
            (line[..start].trim_end_matches([' ', '\t', '=']), &line[start..=start], &line[start + 1..]);
        let (text, after) = rest.split_once(quote).unwrap_or((rest, ""));
        if key.ends_with("file") || has_extension(text) {
            add(text, Role::Input);
            let token = format!("{quote}{text}{quote}");
            let value = toml::de::DeValue::parse(&token);
            value.iter().filter_map(|value| value.get_ref().as_str()).for_each(|name| add(name, Role::Input));
        }
        line = after;
    }
}
