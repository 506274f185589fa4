//! Reads a selection. Operators bind as PyMOL's do.

use tsuya_scene::words::{quoted, suggest};

use super::{Change, Class, Join, Patterns, Property, Selection, Step};

const MAX_DEPTH: u32 = 64;
const MAX_WORDS: usize = 10_000;

#[derive(Clone, Copy)]
enum Word {
    Class(Class),
    Property(Property),
    Column,
    /// These two have how tightly they bind.
    Prefix(Change, u8),
    Infix(Join, u8),
    /// These two take a distance.
    Postfix(fn(f32) -> Change),
    Near(fn(f32) -> Join),
}

/// How tightly those with a distance bind, and two selections side by side, which are joined as by `or`.
const BY_DISTANCE: u8 = 3;
const SIDE_BY_SIDE: u8 = 1;

const WORDS: [(&str, Word); 46] = [
    ("all *", Word::Class(Class::All)),
    ("none", Word::Class(Class::None)),
    ("polymer pol.", Word::Class(Class::Polymer)),
    ("protein polymer.protein", Word::Class(Class::Protein)),
    ("nucleic polymer.nucleic", Word::Class(Class::Nucleic)),
    ("backbone bb.", Word::Class(Class::Backbone)),
    ("sidechain sc.", Word::Class(Class::Sidechain)),
    ("guide", Word::Class(Class::Guide)),
    ("water solvent sol.", Word::Class(Class::Water)),
    ("ligand", Word::Class(Class::Ligand)),
    ("ion", Word::Class(Class::Ion)),
    ("organic org.", Word::Class(Class::Organic)),
    ("inorganic ino.", Word::Class(Class::Inorganic)),
    ("metals", Word::Class(Class::Metal)),
    ("hetatm het", Word::Class(Class::Hetero)),
    ("hydrogens hydro h.", Word::Class(Class::Hydrogen)),
    ("name n.", Word::Property(Property::Name)),
    ("elem element symbol e.", Word::Property(Property::Element)),
    ("alt altloc", Word::Property(Property::Alternative)),
    ("resn resname r.", Word::Property(Property::ResidueName)),
    ("resi resid residue i.", Word::Property(Property::ResidueNumber)),
    ("chain c.", Word::Property(Property::Chain)),
    ("segi segid segment s.", Word::Property(Property::Segment)),
    ("ss", Word::Property(Property::Structure)),
    ("index idx.", Word::Property(Property::Index)),
    ("rank", Word::Property(Property::Rank)),
    ("id type", Word::Column),
    ("not !", Word::Prefix(Change::Not, 7)),
    ("bound_to bto.", Word::Prefix(Change::BoundTo, 5)),
    ("first", Word::Prefix(Change::First, 3)),
    ("last", Word::Prefix(Change::Last, 3)),
    ("bycalpha byca bca.", Word::Prefix(Change::ByAlphaCarbon, 3)),
    ("byres byresidue br.", Word::Prefix(Change::ByResidue, 2)),
    ("bychain bc.", Word::Prefix(Change::ByChain, 2)),
    ("bysegi bysegment bs.", Word::Prefix(Change::BySegment, 2)),
    ("bymolecule bymol bm.", Word::Prefix(Change::ByMolecule, 2)),
    ("neighbor nbr.", Word::Prefix(Change::Neighbors, 2)),
    ("and &", Word::Infix(Join::And, 6)),
    ("-", Word::Infix(Join::Without, 6)),
    ("or | +", Word::Infix(Join::Or, 4)),
    ("around a.", Word::Postfix(Change::Around)),
    ("expand x.", Word::Postfix(Change::Expand)),
    ("extend xt.", Word::Postfix(|bonds| Change::Extend(bonds as u32))),
    ("within w.", Word::Near(Join::Within)),
    ("near_to nto.", Word::Near(Join::NearTo)),
    ("beyond be.", Word::Near(Join::Beyond)),
];

fn meaning(word: &str) -> Option<Word> {
    WORDS.iter().find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word))).map(|own| own.1)
}

fn words(mut rest: &str) -> Vec<&str> {
    let (mut words, is_sign) = (Vec::new(), |letter: char| "()&|!<>=".contains(letter));
    while let Some(start) = rest.find(|letter: char| letter != ' ') {
        rest = &rest[start..];
        let length = match rest.find(|letter: char| letter == ' ' || is_sign(letter)) {
            Some(0) => 1 + usize::from(["<=", ">=", "==", "!="].iter().any(|sign| rest.starts_with(sign))),
            end => end.unwrap_or(rest.len()),
        };
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a [&'a str],
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    /// Empty at the end.
    fn peek(&self) -> &'a str {
        self.rest.first().copied().unwrap_or(&self.text[self.text.len()..])
    }

    fn take(&mut self) -> &'a str {
        let word = self.peek();
        self.rest = self.rest.get(1..).unwrap_or_default();
        word
    }

    /// With a line of the text, and one that points at the `word`.
    fn mistake(&self, word: &str, problem: impl std::fmt::Display) -> String {
        let start = word.as_ptr().addr() - self.text.as_ptr().addr();
        let shown = self.text.floor_char_boundary(start.saturating_sub(60))..self.text.floor_char_boundary(start + 60);
        let (before, marks) = (self.text[shown.start..start].chars().count(), word.chars().count().clamp(1, 60));
        format!("{problem}\n  {}\n  {}{}", &self.text[shown], " ".repeat(before), "^".repeat(marks))
    }

    /// Takes a word, and the number after it.
    fn number(&mut self, least: f32) -> Result<f32, String> {
        let (before, word) = (self.take(), self.take());
        let number = word.parse().ok().filter(|number| (least..f32::MAX).contains(number));
        number.ok_or_else(|| self.mistake(word, format!("{} needs a number after it", quoted(before))))
    }

    /// All that binds more tightly than `floor`.
    fn selection(&mut self, floor: u8, depth: u32) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(self.mistake(self.peek(), format!("it is nested more than {MAX_DEPTH} deep")));
        }
        self.operand(depth)?;
        loop {
            let word = self.peek();
            let (join, binding) = match meaning(word) {
                _ if word.is_empty() || word == ")" => return Ok(()),
                Some(Word::Infix(join, binding)) if binding > floor => {
                    self.take();
                    (join, binding)
                }
                Some(Word::Postfix(change)) if BY_DISTANCE > floor => {
                    let distance = self.number(0.0)?;
                    self.steps.push(Step::Change(change(distance)));
                    continue;
                }
                Some(Word::Near(join)) if BY_DISTANCE > floor => {
                    let (distance, of) = (self.number(0.0)?, self.take());
                    if !of.eq_ignore_ascii_case("of") {
                        return Err(self.mistake(of, format!("`of` is missing, as in `all {word} 5 of ligand`")));
                    }
                    (join(distance), BY_DISTANCE)
                }
                _ if SIDE_BY_SIDE > floor => (Join::Or, SIDE_BY_SIDE),
                _ => return Ok(()),
            };
            self.selection(binding, depth + 1)?;
            self.steps.push(Step::Join(join));
        }
    }

    fn operand(&mut self, depth: u32) -> Result<(), String> {
        let word = self.take();
        let step = match (meaning(word), self.peek()) {
            _ if word == "(" => {
                self.selection(0, depth + 1)?;
                return if self.take() == ")" { Ok(()) } else { Err(self.mistake(word, "this `(` is never closed")) };
            }
            (None | Some(Word::Column), sign @ ("<" | "<=" | ">" | ">=" | "=" | "==" | "!=")) => {
                let allows =
                    if sign == "!=" { [true, false, true] } else { ['<', '=', '>'].map(|own| sign.contains(own)) };
                Step::Compare(word.to_owned(), self.number(f32::MIN)?, allows)
            }
            (Some(Word::Class(class)), _) => Step::Class(class),
            (Some(Word::Property(_) | Word::Column), next @ ("" | "(" | ")" | "and" | "or" | "&" | "|")) => {
                return Err(self.mistake(next, format!("{} needs a value after it", quoted(word))));
            }
            (Some(Word::Property(property)), _) => {
                let list = self.take();
                self.property(property, list)?
            }
            (Some(Word::Column), _) => {
                let list = self.take();
                Step::Among(word.to_lowercase(), self.numbers(list)?)
            }
            (Some(Word::Prefix(change, binding)), _) => {
                self.selection(binding, depth + 1).map(|()| Step::Change(change))?
            }
            (Some(Word::Near(_)), _) => {
                return Err(
                    self.mistake(word, format!("a selection is missing before it, as in `all {word} 5 of ligand`"))
                );
            }
            (None, _) if word.contains('/') => return self.path(word),
            (None, _) if !word.is_empty() && word != ")" => {
                let known = Vec::from_iter(WORDS.iter().filter_map(|(names, _)| names.split(' ').next()));
                let mend = match self.steps.last() {
                    Some(Step::Match(..)) if word.len() < 4 => "join values with `+`, as in `chain A+B`".to_owned(),
                    _ => suggest(word, &known),
                };
                return Err(self.mistake(word, format!("{} is no word of a selection: {mend}", quoted(word))));
            }
            _ => return Err(self.mistake(word, "a selection is missing here, like `polymer` or `chain A`")),
        };
        self.steps.push(step);
        Ok(())
    }

    fn numbers(&self, list: &str) -> Result<Patterns, String> {
        let mistake = || self.mistake(list, format!("{} is not a list of numbers, like `10-20+35`", quoted(list)));
        Patterns::of_numbers(list).ok_or_else(mistake)
    }

    fn property(&self, property: Property, list: &str) -> Result<Step, String> {
        let patterns = match property {
            Property::ResidueNumber | Property::Index | Property::Rank => self.numbers(list)?,
            _ => Patterns::of_words(list, matches!(property, Property::Chain | Property::Segment)),
        };
        if property == Property::Structure && !patterns.words().all(|word| ["H", "S", "L", "", "*"].contains(&word)) {
            return Err(self.mistake(list, "`ss` takes H for helices, S for strands and L for loops"));
        }
        Ok(Step::Match(property, patterns))
    }

    /// Like `/object/segment/chain/residue/name`. Without the first slash, it is the last few of those.
    fn path(&mut self, word: &str) -> Result<(), String> {
        let fields = Vec::from_iter(word.strip_prefix('/').unwrap_or(word).split('/'));
        let missing =
            5_usize.checked_sub(fields.len()).ok_or_else(|| self.mistake(word, "this has too many slashes"))?;
        self.steps.push(Step::Class(Class::All));
        for (place, field) in (if word.starts_with('/') { 0 } else { missing }..).zip(fields) {
            let (first, second) = field.split_once('`').unwrap_or((field, &field[field.len()..]));
            let is_number =
                first.starts_with(|letter: char| letter.is_ascii_digit() || letter == '\\') && !field.contains('`');
            let properties = match place {
                0 => continue,
                1 => [Property::Segment; 2],
                2 => [Property::Chain; 2],
                3 if is_number => [Property::ResidueNumber; 2],
                3 => [Property::ResidueName, Property::ResidueNumber],
                _ => [Property::Name, Property::Alternative],
            };
            for (property, list) in properties.into_iter().zip([first, second]).filter(|(_, list)| !list.is_empty()) {
                self.steps.extend([self.property(property, list)?, Step::Join(Join::And)]);
            }
        }
        Ok(())
    }
}

impl Selection {
    pub fn parse(text: &str) -> Result<Self, String> {
        // Word processors curl quotes and lengthen hyphens.
        let text = text
            .trim()
            .replace(char::is_whitespace, " ")
            .replace(['’', '‘', '′'], "'")
            .replace(['“', '”'], "\"")
            .replace('–', "-");
        let words = words(&text);
        if words.len() > MAX_WORDS {
            return Err(format!("a selection has at most {MAX_WORDS} words"));
        }
        let mut parser = Parser { text: &text, rest: &words, steps: Vec::new() };
        parser.selection(0, 0)?;
        if !parser.rest.is_empty() {
            return Err(parser.mistake(parser.peek(), "this `)` closes nothing"));
        }
        Ok(Self { steps: parser.steps, text })
    }
}
