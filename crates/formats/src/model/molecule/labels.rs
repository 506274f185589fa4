//! What a file calls its atoms, and what the user says that they are.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use tsuya_figure::molecule::Element;

use super::Reading;
use crate::message::{listed, quoted};

/// The element of each of some labels.
#[derive(Clone, Debug, PartialEq)]
pub struct AtomTypes(Vec<(String, Element)>);

/// From `Si,O`, which names the types 1 and 2, or from `3=Si,OW=O`.
impl FromStr for AtomTypes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mend = "give elements in the order of their types, like Si,O, or by label, like 3=Si,OW=O";
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let entries =
            text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
        let entry = |(number, entry): (u32, &str)| {
            let (label, symbol) =
                entry.split_once('=').map_or((number.to_string(), entry), |(label, symbol)| (label.into(), symbol));
            let element = Element::from_symbol(symbol).filter(|_| !label.is_empty());
            element.map(|element| (label, element)).ok_or_else(|| format!("{} names no element: {mend}", quoted(entry)))
        };
        let types: Vec<_> = (1..).zip(entries).map(entry).collect::<Result<_, _>>()?;
        let mut labels = BTreeSet::new();
        match types.iter().find(|(label, _)| !labels.insert(label)) {
            Some((label, _)) => Err(format!("the type {} is named twice: {mend}", quoted(label))),
            None if types.is_empty() => Err(format!("no type is named: {mend}")),
            None => Ok(Self(types)),
        }
    }
}

impl fmt::Display for AtomTypes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.0.iter().map(|(label, element)| format!("{label}={}", element.symbol())).collect();
        formatter.write_str(&entries.join(","))
    }
}

/// Whether the numbers among these labels are a simulation's types, and not atomic numbers. Types count from 1 or 0, and
/// helium seldom has company.
pub fn are_types<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    let mut numbers = BTreeSet::<u32>::new();
    numbers.extend(labels.filter_map(|label| label.parse::<u32>().ok()));
    numbers.len() > 1 && (numbers.contains(&2) || numbers.last() == Some(&1))
}

pub struct Labels<'a> {
    named: FxHashMap<&'a str, Element>,
    has_named: bool,
    types: BTreeSet<&'a str>,
    unknown: BTreeSet<&'a str>,
}

impl<'a> Labels<'a> {
    pub fn new(types: Option<&'a AtomTypes>) -> Self {
        let named = types.into_iter().flat_map(|types| &types.0).map(|(label, element)| (&**label, *element)).collect();
        Self { named, has_named: false, types: BTreeSet::new(), unknown: BTreeSet::new() }
    }

    /// What the user has said that it is.
    pub fn named(&mut self, label: &str) -> Option<Element> {
        self.named.get(label).copied().inspect(|_| self.has_named = true)
    }

    /// From a number, a symbol, or a symbol with a number or charge after it.
    pub fn element(&mut self, label: &'a str, numbers_are_types: bool) -> Element {
        let letters = label.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        match (self.named(label).or_else(|| Element::from_symbol(letters)), label.parse::<u32>()) {
            (Some(element), _) => element,
            (None, Ok(number @ 1..=118)) if !numbers_are_types => Element(number as u8),
            (None, Ok(number)) => {
                self.types.insert(label);
                Element::of_type(number)
            }
            (None, Err(_)) => {
                self.unknown.insert(label);
                Element(0)
            }
        }
    }

    pub fn finish(self, reading: &Reading) {
        if let Some(types) = listed(self.types.into_iter()) {
            reading.warn(format!(
                "atoms of the numbered types {types} get colours of their own and no bonds; name their elements, as in --atom-types Si,O"
            ));
        }
        if let Some(labels) = listed(self.unknown.into_iter()) {
            reading.warn(format!(
                "atoms of {labels}, which is no element, are drawn pink; name them, as in --atom-types OW=O"
            ));
        }
        if !self.named.is_empty() && !self.has_named {
            reading.warn("no atom has a type that --atom-types names");
        }
    }
}
