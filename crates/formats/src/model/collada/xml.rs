//! Finding one's way in a Collada document.

use std::fmt::Display;

use quick_xml::events::Event;
use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use super::super::Reading;
use super::super::text::{Text, Words};
use crate::{Error, Reason};

const MEND: &str = "the file may be cut off: copy or export it again";
/// The parser goes down one call for each element.
const MAX_NESTING: usize = 300;

pub struct Xml<'a> {
    text: Text<'a>,
    ids: FxHashMap<&'a str, Node<'a, 'a>>,
}

pub fn parse<'a>(reading: &Reading, text: Text<'a>) -> Result<Document<'a>, Error> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text.all), 0_usize);
    while depth <= MAX_NESTING {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                return Err(text.error(
                    &text.all[text.all.floor_char_boundary(reader.error_position() as usize)..][..0],
                    error,
                    MEND,
                ));
            }
        }
    }
    if depth > MAX_NESTING {
        return Err(reading
            .error(format!("its elements are nested more than {MAX_NESTING} deep"))
            .because(Reason::TooLarge));
    }
    // Entities could nest elements that were not counted.
    let options = roxmltree::ParsingOptions { allow_dtd: !text.all.contains("<!ENTITY"), ..Default::default() };
    Document::parse_with_options(text.all.trim_start(), options)
        .map_err(|error| reading.error(format!("it is not whole XML ({error}); {MEND}")))
}

pub fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |own| own.has_tag_name(tag))
}

pub fn child<'a>(node: Node<'a, 'a>, tag: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|own| own.has_tag_name(tag))
}

pub fn descendant<'a>(node: Node<'a, 'a>, tags: &[&str]) -> Option<Node<'a, 'a>> {
    tags.iter().try_fold(node, |node, tag| child(node, tag))
}

pub fn name<'a>(node: Node<'a, 'a>) -> &'a str {
    node.attribute("name").or(node.attribute("id")).unwrap_or_default()
}

pub fn whole(node: Node, key: &str) -> Option<usize> {
    node.attribute(key)?.trim().parse::<u32>().ok().map(|own| own as usize)
}

pub fn number_in(node: Node) -> Option<f64> {
    node.text()?.trim().replace(',', ".").parse().ok().filter(|own: &f64| own.is_finite())
}

impl<'a> Xml<'a> {
    pub fn new(text: Text<'a>, document: &'a Document<'a>) -> Self {
        let ids = document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node)));
        Self { text: Text { all: document.input_text(), ..text }, ids: ids.collect() }
    }

    pub fn find(&self, url: &str) -> Option<Node<'a, 'a>> {
        let id = url.trim().trim_start_matches('#');
        self.ids.get(id).or_else(|| self.ids.get(&*crate::legacy::unescape(id))).copied()
    }

    /// What the attribute `source` names.
    pub fn source(&self, node: Node) -> Result<Node<'a, 'a>, Error> {
        node.attribute("source")
            .and_then(|url| self.find(url))
            .ok_or_else(|| self.error(node, "the source of this is missing"))
    }

    pub fn error(&self, node: Node, problem: impl Display) -> Error {
        self.text.error(&self.text.all[node.range().start..][..1], problem, "export the file again")
    }

    fn list<T>(&self, node: Node, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Error> {
        let mistake =
            |word| self.error(node, format!("{} in this is not a number that fits here", crate::message::quoted(word)));
        let words = node.children().filter(Node::is_text).flat_map(|own| Words(own.text().unwrap_or_default()));
        words.map(|word| parse(word).ok_or_else(|| mistake(word))).collect()
    }

    /// Some exporters write the decimal comma of their user's language.
    pub fn numbers(&self, node: Node) -> Result<Vec<f64>, Error> {
        let is_nan = |word: &str| crate::flaws::spells_nan(word).then_some(f64::NAN);
        self.list(node, |word| word.parse().or_else(|_| word.replace(',', ".").parse()).ok().or_else(|| is_nan(word)))
    }

    /// -1 becomes the largest.
    pub fn indices(&self, node: Node) -> Result<Vec<usize>, Error> {
        self.list(node, |word| word.parse::<i32>().ok().map(|own| own as usize))
    }
}
