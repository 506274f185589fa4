//! What a user may ask of a figure. Flags, scene files and Python all give these keys as text.

use tsuya_scene::words::{quoted, suggest};
use tsuya_scene::{Named, named_enum};

use crate::colormap::Colormap;
use crate::colors;
use crate::field::{Level, Preset};
use crate::selection::Selection;

named_enum! {
    /// How a molecule is drawn.
    #[non_exhaustive]
    pub enum Style {
        /// Each atom as large as it is.
        SpaceFilling = "space-filling",
        /// Small atoms, joined by their bonds.
        BallAndStick = "ball-and-stick",
        /// Bonds alone.
        Sticks = "sticks",
        /// A polymer's helices, strands, loops and bases.
        Cartoon = "cartoon",
        /// A tube along a polymer's backbone.
        Trace = "trace",
        /// The solvent-excluded surface.
        Surface = "surface",
    }
}

named_enum! {
    /// What gives an atom its colour.
    #[non_exhaustive]
    pub enum Coloring {
        /// Its element.
        Element = "element",
        /// Its polymer's chain. Other atoms go by element.
        Chain = "chain",
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Text,
    /// Each value is added to the earlier ones.
    Many,
    /// `true` or `false`.
    Switch,
}

/// What a key is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Anything,
    Atoms,
    Fields,
}

pub struct Key {
    pub name: &'static str,
    pub takes: Takes,
    pub topic: Topic,
}

impl Key {
    pub fn flag(&self) -> String {
        format!("--{}", self.name.replace('_', "-"))
    }
}

/// Some atoms in one style.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Drawing {
    pub style: Style,
    /// A colour, or what to colour by.
    pub color: Option<String>,
    pub alpha: f32,
    /// Multiplies its radii and widths.
    pub scale: f32,
    pub selection: Selection,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// As they were given, by their places among the keys.
    entries: Vec<(usize, String)>,
    pub(crate) drawings: Vec<Drawing>,
    /// In sRGB.
    pub(crate) paints: Vec<(u32, Selection)>,
    pub(crate) labels: Vec<(String, Selection)>,
    pub(crate) focus: Option<Selection>,
    pub(crate) align: Option<Selection>,
    pub(crate) polyhedra: Option<Selection>,
    pub color_by: Option<String>,
    pub(crate) colormap: Option<Colormap>,
    pub(crate) range: Option<[f32; 2]>,
    pub legend: bool,
    pub(crate) scale_bar: bool,
    pub(crate) axes: bool,
    pub(crate) cell: Option<bool>,
    pub assembly: Option<String>,
    pub(crate) supercell: Option<[i32; 3]>,
    pub(crate) along: Option<[f32; 3]>,
    pub(crate) levels: Vec<Level>,
    pub(crate) volume: Option<Preset>,
}

const MAX_ENTRIES: usize = 1000;
const MAX_LEVELS: usize = 16;

impl Figure {
    pub const KEYS: [Key; 18] = {
        const fn key(name: &'static str, takes: Takes, topic: Topic) -> Key {
            Key { name, takes, topic }
        }
        use Takes::{Many, Switch, Text};
        use Topic::{Anything, Atoms, Fields};
        [
            key("draw", Many, Atoms),
            key("paint", Many, Atoms),
            key("label", Many, Atoms),
            key("focus", Text, Atoms),
            key("color_by", Text, Anything),
            key("colormap", Text, Anything),
            key("range", Text, Anything),
            key("legend", Switch, Anything),
            key("scale_bar", Switch, Anything),
            key("axes", Switch, Anything),
            key("assembly", Text, Atoms),
            key("supercell", Text, Atoms),
            key("cell", Switch, Atoms),
            key("polyhedra", Text, Atoms),
            key("along", Text, Atoms),
            key("align", Text, Atoms),
            key("iso", Text, Fields),
            key("volume", Text, Fields),
        ]
    };

    /// Those that were set, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&'static Key, &str)> {
        self.entries.iter().map(|(key, value)| (&Self::KEYS[*key], &**value))
    }

    /// The first line of a failure says what is wrong. Two more may point at the place.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        let unknown =
            || format!("there is no key {}: {}", quoted(name), suggest(name, &Self::KEYS.map(|key| key.name)));
        let key = Self::KEYS.iter().position(|key| key.name == name).ok_or_else(unknown)?;
        if self.entries.len() >= MAX_ENTRIES {
            return Err(format!("a figure has at most {MAX_ENTRIES} values"));
        }
        let (text, switch) =
            (text.trim(), || text.trim().parse::<bool>().map_err(|_| "write true or false".to_owned()));
        match name {
            "draw" => self.drawings.push(drawing(text)?),
            "paint" => {
                let (name, selection) = with_selection(text)?;
                let unknown = || format!("{} is no colour: {}", quoted(name), suggest(name, &colors::names()));
                self.paints.push((colors::parse(name).ok_or_else(unknown)?, selection));
            }
            "label" => self.labels.push(with_selection(text).map(|(text, own)| (text.to_owned(), own))?),
            "focus" => self.focus = Some(Selection::parse(text)?),
            "align" => self.align = Some(Selection::parse(text)?),
            "polyhedra" => self.polyhedra = Some(Selection::parse(text)?),
            "color_by" if text.is_empty() => return Err("name a column, or one like `element` or `chain`".to_owned()),
            "color_by" => self.color_by = Some(text.to_owned()),
            "colormap" => self.colormap = Some(Colormap::parse(text)?),
            "range" => {
                let ends = numbers(text).filter(|[low, high]| low < high);
                self.range = Some(ends.ok_or("write two rising numbers, like 0,1.5")?);
            }
            "legend" => self.legend = switch()?,
            "scale_bar" => self.scale_bar = switch()?,
            "axes" => self.axes = switch()?,
            "cell" => self.cell = Some(switch()?),
            "assembly" => self.assembly = Some(text.to_owned()),
            "supercell" => self.supercell = Some(supercell(text).ok_or("write three counts up to 1000, like 2x2x1")?),
            "along" => self.along = Some(direction(text).ok_or("write a, b, c, or indices like 110 or 1,-1,0")?),
            "iso" if text.split(',').count() > MAX_LEVELS => return Err(format!("give at most {MAX_LEVELS} levels")),
            "iso" => self.levels = text.split(',').map(Level::parse).collect::<Result<_, _>>()?,
            _ => {
                let mend = || format!("use one of {}", Preset::names().join(", "));
                self.volume = Some(Preset::from_name(&text.to_lowercase()).ok_or_else(mend)?);
            }
        }
        self.entries.retain(|(own, _)| *own != key || Self::KEYS[key].takes == Takes::Many);
        self.entries.push((key, text.to_owned()));
        Ok(())
    }

    pub fn has_supercell(&self) -> bool {
        self.supercell.is_some()
    }

    pub fn aligns(&self) -> bool {
        self.align.is_some()
    }

    /// Sets all that the `other` has.
    pub fn extend(&mut self, other: &Self) {
        other.entries().for_each(|(key, text)| _ = self.set(key.name, text));
    }

    pub(crate) fn selections(&self) -> impl Iterator<Item = &Selection> {
        let listed = self.drawings.iter().map(|own| &own.selection).chain(self.paints.iter().map(|own| &own.1));
        listed.chain(self.labels.iter().map(|own| &own.1)).chain(&self.focus).chain(&self.align).chain(&self.polyhedra)
    }

    /// The names that may be those of a file's columns. A reader need keep no others.
    pub fn columns(&self) -> Vec<String> {
        let colors = self.color_by.iter().chain(self.drawings.iter().filter_map(|own| own.color.as_ref()));
        colors.chain(self.selections().flat_map(Selection::columns)).cloned().collect()
    }
}

/// Without a colon, it is about all atoms.
fn with_selection(text: &str) -> Result<(&str, Selection), String> {
    let (head, selection) = text.split_once(':').unwrap_or((text, "all"));
    Ok((head.trim(), Selection::parse(selection)?))
}

fn drawing(text: &str) -> Result<Drawing, String> {
    let (head, selection) = with_selection(text)?;
    let mut words = head.split(',').map(str::trim);
    let name = words.next().unwrap_or_default().to_lowercase().replace('_', "-");
    let style = match &*name {
        "spheres" => Some(Style::SpaceFilling),
        "ribbon" => Some(Style::Trace),
        other => Style::from_name(other),
    };
    let style =
        style.ok_or_else(|| format!("there is no style {}: {}", quoted(&name), suggest(&name, &Style::names())))?;
    let mut own = Drawing { style, color: None, alpha: 1.0, scale: 1.0, selection };
    for word in words {
        let (key, value) = word.split_once('=').map_or((word, ""), |(key, value)| (key.trim(), value.trim()));
        let within = |low: f32, high: f32| {
            let number = value.parse().ok().filter(|number| (low..=high).contains(number));
            number.ok_or_else(|| format!("`{key}` takes a number from {low} to {high}, as in `{key}=0.5`"))
        };
        match key {
            "alpha" => own.alpha = within(0.0, 1.0)?,
            "scale" => own.scale = within(0.01, 10.0)?,
            "color" | "colour" if !value.is_empty() => own.color = Some(value.to_owned()),
            _ => return Err(format!("{} is not like `color=red`, `alpha=0.4` or `scale=0.5`", quoted(word))),
        }
    }
    Ok(own)
}

fn numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok().filter(|own: &f32| own.is_finite())).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn supercell(text: &str) -> Option<[i32; 3]> {
    let text = text.replace(['x', 'X', '×'], ",");
    let counts = numbers(&text).or_else(|| numbers(&text).map(|[count]| [count; 3]))?;
    counts.iter().all(|own| (1.0..=1000.0).contains(own) && own.fract() == 0.0).then(|| counts.map(|own| own as i32))
}

fn direction(text: &str) -> Option<[f32; 3]> {
    let text = match text.trim_matches(['[', ']']) {
        "a" => "100",
        "b" => "010",
        "c" => "001",
        other => other,
    };
    let digits: String =
        text.chars().flat_map(|letter| [letter].into_iter().chain((letter != '-').then_some(','))).collect();
    numbers(text)
        .or_else(|| numbers(&digits))
        .filter(|indices| indices.iter().any(|own| own.abs() > 1e-3) && indices.iter().all(|own| own.abs() < 1e6))
}
