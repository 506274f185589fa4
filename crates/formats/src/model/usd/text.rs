//! USD as text, `.usda`.

use std::sync::Arc;

use super::super::text::Text;
use super::layer::{Blend, Edits, Fields, Item, MAX_DEPTH, Spec, Specs, Value};
use crate::Error;

const MEND: &str = "this is not valid USD: export it again";
const EDITS: [&str; 5] = ["prepend", "append", "add", "delete", "reorder"];

struct Parser<'a> {
    text: Text<'a>,
    /// The next token. It is empty at the end.
    next: &'a str,
    rest: &'a str,
    specs: Specs,
    depth: usize,
    /// The bytes of all paths so far.
    spent: usize,
    room: usize,
}

/// All that a value holds, however it is nested.
#[derive(Default)]
struct Flat {
    numbers: Vec<f64>,
    words: Vec<String>,
    items: Vec<Item>,
    is_none: bool,
}

fn without_comments(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start();
        let end = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']),
            [b'/', b'*', ..] => rest.find("*/").map(|end| end + 2),
            _ => return rest,
        };
        rest = &rest[end.unwrap_or(rest.len())..];
    }
}

/// Of the token that `rest` starts with. `None` if a quote is never closed.
fn token_length(rest: &str) -> Option<usize> {
    let closed = |mark: &str| {
        let (bytes, mut at) = (rest.as_bytes(), mark.len());
        while !bytes.get(at..).filter(|own| !own.is_empty())?.starts_with(mark.as_bytes()) {
            at += if bytes[at] == b'\\' && mark != "@" { 2 } else { 1 };
        }
        Some(at + mark.len())
    };
    match rest.as_bytes() {
        [] => Some(0),
        [b'"' | b'\'' | b'@', ..] => {
            closed(["\"\"\"", "'''", "@@@"].into_iter().find(|mark| rest.starts_with(mark)).unwrap_or(&rest[..1]))
        }
        [b'<', ..] => rest.find('>').map(|end| end + 1),
        [first, ..] => {
            // A colon joins the parts of a name, but ends the time of a sample.
            let ends = |byte: u8| {
                byte.is_ascii_whitespace()
                    || b"()[]{}=,;<\"'@#".contains(&byte)
                    || (byte == b':' && !first.is_ascii_alphabetic() && *first != b'_')
            };
            Some(rest.bytes().position(ends).unwrap_or(rest.len()).max(1))
        }
    }
}

fn unquoted(token: &str) -> String {
    let marks = if token.len() >= 6 && token.as_bytes()[..3] == [token.as_bytes()[0]; 3] { 3 } else { 1 };
    token[marks..token.len() - marks].to_owned()
}

/// A `path` as it is written at a `prim`.
fn absolute(prim: &str, path: &str) -> String {
    if path.starts_with('/') || path.is_empty() {
        return path.to_owned();
    }
    let mut parts = Vec::from_iter(prim.split('/').map(|part| part.split('{').next().unwrap_or(part)));
    for part in path.split('/').filter(|part| *part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/").replace("/.", ".")
}

/// Paths may take up `room` bytes.
pub fn parse(text: Text, room: usize) -> Result<Specs, Error> {
    let mut parser = Parser { text, next: "", rest: text.all, specs: Specs::default(), depth: 0, spent: 0, room };
    parser.take()?;
    parser.spec(String::new(), Spec::default(), false)?;
    Ok(parser.specs)
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Result<&'a str, Error> {
        let rest = without_comments(self.rest);
        let length = token_length(rest)
            .ok_or_else(|| self.text.error(&rest[..1], "this is never closed", "the file may be cut off"))?;
        self.rest = &rest[length..];
        Ok(std::mem::replace(&mut self.next, &rest[..length]))
    }

    fn mistake(&self, wanted: &str) -> Error {
        if self.next.is_empty() {
            return self.text.error(
                self.next,
                format!("{wanted} is missing at the end"),
                "the file is cut off: copy or export it again",
            );
        }
        self.text.error(self.next, format!("{wanted} should be here"), MEND)
    }

    fn takes(&mut self, token: &str) -> Result<bool, Error> {
        if self.next == token { self.take().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.takes(token)? { Ok(()) } else { Err(self.mistake(&format!("`{token}`"))) }
    }

    fn is_at_string(&self) -> bool {
        self.next.starts_with(['"', '\''])
    }

    fn string(&mut self) -> Result<String, Error> {
        if self.is_at_string() { self.take().map(unquoted) } else { Err(self.mistake("a name in quotes")) }
    }

    fn name(&mut self) -> Result<&'a str, Error> {
        if self.next.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') {
            self.take()
        } else {
            Err(self.mistake("a name"))
        }
    }

    /// Calls `each` for every entry up to the `end`. Commas and semicolons may part them.
    fn until(&mut self, end: &str, mut each: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.text.error(self.next, format!("this lies more than {MAX_DEPTH} deep"), MEND));
        }
        while !self.takes(end)? {
            if self.next.is_empty() {
                return Err(self.mistake(&format!("`{end}`")));
            } else if !self.takes(",")? && !self.takes(";")? {
                each(self)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Of a dictionary, the keys and the strings are its words.
    fn flat(&mut self, prim: &str, own: &mut Flat) -> Result<(), Error> {
        match self.next.as_bytes().first() {
            Some(b'(' | b'[') => {
                let end = if self.take()? == "(" { ")" } else { "]" };
                self.until(end, |parser| parser.flat(prim, own))?;
            }
            Some(b'{') => {
                self.take()?;
                self.until("}", |parser| {
                    if parser.next.starts_with('{') {
                        return parser.flat(prim, &mut Flat::default());
                    }
                    let (is_string, token) = (parser.is_at_string(), parser.take()?);
                    own.words.extend(
                        (is_string || parser.next == "=")
                            .then(|| if is_string { unquoted(token) } else { token.to_owned() }),
                    );
                    Ok(())
                })?;
            }
            Some(b'"' | b'\'') => own.words.push(self.string()?),
            Some(b'@') => {
                let asset = unquoted(self.take()?);
                own.words.push(asset.clone());
                let path = if self.next.starts_with('<') { unquoted(self.take()?) } else { String::new() };
                own.items.push(Item { asset, ..Item::of(path) });
            }
            Some(b'<') => {
                let path = absolute(prim, &unquoted(self.take()?));
                self.spend(path.len())?;
                own.items.push(Item::of(path));
            }
            _ => {
                match (self.next, self.next.parse()) {
                    (_, Ok(number)) => own.numbers.push(number),
                    ("None" | "AnimationBlock", _) => own.is_none = true,
                    ("true" | "false" | "True" | "False", _) => {
                        own.numbers.push(self.next.eq_ignore_ascii_case("true").into())
                    }

                    _ => return Err(self.mistake("a value")),
                }
                self.take()?;
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.spent += bytes;
        let too_long =
            || self.text.error(self.next, "its paths are too long for its size", MEND).because(crate::Reason::TooLarge);
        if self.spent > self.room { Err(too_long()) } else { Ok(()) }
    }

    /// `kind` is the name of its type.
    fn value(&mut self, kind: &str) -> Result<Value, Error> {
        let mut own = Flat::default();
        self.flat("", &mut own)?;
        let is = |starts: &[&str]| starts.iter().any(|start| kind.starts_with(start));
        let blend = if is(&["quat"]) {
            Blend::Quaternions
        } else if is(&["int", "uint", "bool", "uchar"]) {
            Blend::Held
        } else {
            Blend::Linear
        };
        if blend == Blend::Quaternions {
            own.numbers.chunks_mut(4).for_each(|own| own.rotate_left(1));
        }
        Ok(match own {
            Flat { is_none: true, .. } => Value::None,
            Flat { words, .. } if !words.is_empty() => Value::Words(words.into()),
            Flat { numbers, .. } => Value::Numbers(numbers.into(), blend),
        })
    }

    /// Each may have its timing in brackets after it.
    fn items(&mut self, prim: &str, are_timed: bool) -> Result<Vec<Item>, Error> {
        let mut items = Vec::new();
        let mut item = |parser: &mut Self| {
            let mut own = Flat::default();
            parser.flat(prim, &mut own)?;
            let Some(mut item) = own.items.pop().or(own.words.pop().map(Item::of)) else { return Ok(()) };
            if are_timed && parser.takes("(")? {
                parser.until(")", |parser| {
                    let (key, value) = (parser.name()?, parser.expect("=").and_then(|()| parser.value(""))?);
                    let place = ["offset", "scale"].iter().position(|own| *own == key);
                    place.zip(value.number()).into_iter().for_each(|(place, number)| item.timing[place] = number);
                    Ok(())
                })?;
            }
            items.push(item);
            Ok(())
        };
        if self.takes("[")? {
            self.until("]", item)?
        } else {
            item(self)?
        }
        Ok(items)
    }

    fn edit(&mut self, fields: &mut Fields, name: &str, how: &str, items: Vec<Item>) {
        let mut edits = if let Value::Edits(own) = fields.get(name) { (**own).clone() } else { Edits::default() };
        match how {
            "" => edits.explicit = Some(items),
            "prepend" => edits.prepended = items,
            "append" | "add" => edits.appended = items,
            "delete" => edits.deleted = items,
            _ => {}
        }
        fields.set(name, Value::Edits(Arc::new(edits)));
    }

    fn how(&mut self) -> Result<&'a str, Error> {
        if EDITS.contains(&self.next) { self.take() } else { Ok("") }
    }

    fn metadata(&mut self, prim: &str, fields: &mut Fields) -> Result<(), Error> {
        if !self.takes("(")? {
            return Ok(());
        }
        self.until(")", |parser| {
            if parser.is_at_string() {
                return parser.take().map(drop);
            }
            let (how, key) = (parser.how()?, parser.name()?);
            parser.expect("=")?;
            match key {
                "subLayers" => {
                    let items = parser.items(prim, true)?;
                    fields.set(
                        "subLayerOffsets",
                        Value::Numbers(items.iter().flat_map(|own| own.timing).collect(), Blend::Held),
                    );
                    fields.set(key, Value::Words(items.into_iter().map(|own| own.asset).collect()));
                }
                "references" | "payload" | "inherits" | "specializes" | "variantSets" => {
                    let items = parser.items(prim, true)?;
                    parser.edit(
                        fields,
                        &key.replace("inherits", "inheritPaths").replace("variantSets", "variantSetNames"),
                        how,
                        items,
                    );
                }
                "permission" | "displayUnit" | "symmetryFunction" => _ = parser.name()?,
                "inactiveIds" if how == "delete" => _ = parser.value("")?,
                _ => fields.set(if key == "variants" { "variantSelection" } else { key }, parser.value("")?),
            }
            Ok(())
        })
    }

    fn property(&mut self, prim: &str, spec: &mut Spec) -> Result<(), Error> {
        let how = self.how()?;
        while ["custom", "uniform", "varying", "config"].contains(&self.next) {
            self.take()?;
        }
        let kind = self.name()?;
        if how == "reorder" && self.takes("=")? {
            return self.value("").map(drop);
        } else if self.takes("[")? {
            self.expect("]")?;
        }
        let whole = self.name()?;
        let (name, suffix) = whole.split_once('.').unwrap_or((whole, ""));
        let fields = spec.properties.entry(name.to_owned()).or_default();
        fields.set("typeName", Value::word(kind));
        match (self.takes("=")?, kind, suffix) {
            (false, ..) => {}
            (_, "rel", _) | (_, _, "connect") => {
                let items = self.items(prim, false)?;
                self.edit(fields, if kind == "rel" { "targetPaths" } else { "connectionPaths" }, how, items);
            }
            (_, _, "timeSamples") => {
                let mut samples = Vec::new();
                self.expect("{")?;
                self.until("}", |parser| {
                    let time = parser
                        .next
                        .parse()
                        .ok()
                        .filter(|own: &f64| own.is_finite())
                        .ok_or_else(|| parser.mistake("a time"))?;
                    parser
                        .take()
                        .and_then(|_| parser.expect(":"))
                        .and_then(|()| parser.value(kind))
                        .map(|value| samples.push((time, value)))
                })?;
                samples.sort_by(|one, other| one.0.total_cmp(&other.0));
                fields.set("timeSamples", Value::Samples(samples.into()));
            }
            (_, _, "") => fields.set("default", self.value(kind)?),
            _ => fields.set(suffix, self.value(kind)?),
        }
        self.metadata(prim, fields)
    }

    /// Its metadata and its body. That of the root `has_braces` no more than it has a name.
    fn spec(&mut self, path: String, mut spec: Spec, has_braces: bool) -> Result<(), Error> {
        let mut children = Vec::new();
        self.spend(path.len())?;
        self.metadata(&path, &mut spec.fields)?;
        has_braces.then(|| self.expect("{")).transpose()?;
        self.until(if has_braces { "}" } else { "" }, |parser| {
            if let Some(specifier) = ["def", "over", "class"].iter().position(|own| *own == parser.next) {
                let mut own = Spec::default();
                own.fields.set("specifier", Value::Numbers([specifier as f64].into(), Blend::Held));
                parser.take()?;
                if !parser.is_at_string() {
                    own.fields.set("typeName", Value::word(parser.name()?));
                }
                let name = parser.string()?;
                children.push(name.clone());
                parser.spec(format!("{path}/{name}"), own, true)
            } else if parser.takes("variantSet")? {
                let set = parser.string()?;
                parser.expect("=").and_then(|()| parser.expect("{"))?;
                parser.until("}", |parser| {
                    parser
                        .string()
                        .and_then(|name| parser.spec(format!("{path}{{{set}={name}}}"), Spec::default(), true))
                })
            } else {
                parser.property(&path, &mut spec)
            }
        })?;
        spec.fields.set("primChildren", Value::Words(children.into()));
        self.specs.insert(path, spec);
        Ok(())
    }
}
