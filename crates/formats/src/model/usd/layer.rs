//! One USD file: opinions about prims, by their paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// How deep prims may lie within prims.
pub const MAX_DEPTH: usize = 200;

/// How numbers change between two samples in time.
#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Held,
    Linear,
    /// Each four are x, y, z and w.
    Quaternions,
}

#[derive(Clone, Default)]
pub enum Value {
    /// Also what blocks a weaker opinion, and what is of a kind that no picture needs.
    #[default]
    None,
    /// Of any shape, in a row.
    Numbers(Arc<[f64]>, Blend),
    /// Tokens, strings or assets.
    Words(Arc<[String]>),
    /// By their times, which rise.
    Samples(Arc<[(f64, Value)]>),
    Edits(Arc<Edits>),
}

/// What a list may name: a file, a prim or property, a prim in a file, or in `path` a plain word.
#[derive(Clone, PartialEq)]
pub struct Item {
    pub asset: String,
    pub path: String,
    /// The offset and the scale of its times.
    pub timing: [f64; 2],
}

/// Changes to the list that weaker opinions give.
#[derive(Clone, Default)]
pub struct Edits {
    pub explicit: Option<Vec<Item>>,
    pub prepended: Vec<Item>,
    pub appended: Vec<Item>,
    pub deleted: Vec<Item>,
}

/// With USD's own names, such as `default` and `timeSamples`.
#[derive(Default)]
pub struct Fields(pub Vec<(String, Value)>);

#[derive(Default)]
pub struct Spec {
    pub fields: Fields,
    pub properties: BTreeMap<String, Fields>,
}

/// The root's path is empty. A variant's is like `/Chair{wood=oak}`, and a slash follows that too.
pub type Specs = FxHashMap<String, Spec>;

impl Item {
    pub fn of(path: String) -> Self {
        Self { asset: String::new(), path, timing: [0.0, 1.0] }
    }
}

impl Value {
    pub fn word(word: impl Into<String>) -> Self {
        Self::Words([word.into()].into())
    }

    pub fn numbers(&self) -> &[f64] {
        if let Self::Numbers(numbers, _) = self { numbers } else { &[] }
    }

    pub fn words(&self) -> &[String] {
        if let Self::Words(words) = self { words } else { &[] }
    }

    pub fn number(&self) -> Option<f64> {
        self.numbers().first().copied().filter(|own| own.is_finite())
    }

    /// Empty if it has none.
    pub fn text(&self) -> &str {
        self.words().first().map_or("", |word| word)
    }

    pub fn rows<const N: usize>(&self) -> &[[f64; N]] {
        self.numbers().as_chunks().0
    }

    /// Tells those that are one and the same.
    pub fn address(&self) -> usize {
        if let Self::Numbers(numbers, _) = self { Arc::as_ptr(numbers).addr() } else { 0 }
    }

    /// Samples hold still before the first and after the last.
    pub fn at(&self, time: f64) -> Self {
        let Self::Samples(samples) = self else { return self.clone() };
        let next = samples.partition_point(|sample| sample.0 <= time);
        let Some((start, before)) = samples.get(next.saturating_sub(1)) else { return Self::None };
        let (Self::Numbers(from, blend), Some((end, Self::Numbers(to, _)))) = (before, samples.get(next)) else {
            return before.clone();
        };
        if time <= *start || *blend == Blend::Held || from.len() != to.len() || from == to {
            return before.clone();
        }
        let share = (time - start) / (end - start);
        let numbers = if *blend == Blend::Quaternions {
            let unit = |own: &[f64; 4]| glam::DQuat::from_vec4(glam::DVec4::from(*own).normalize_or(glam::DVec4::W));
            from.as_chunks()
                .0
                .iter()
                .zip(to.as_chunks().0)
                .flat_map(|(from, to)| unit(from).slerp(unit(to), share).to_array())
                .collect()
        } else {
            from.iter().zip(to.iter()).map(|(from, to)| from + (to - from) * share).collect()
        };
        Self::Numbers(numbers, *blend)
    }
}

impl Fields {
    pub fn find(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|own| own.0 == name).map(|own| &own.1)
    }

    pub fn get(&self, name: &str) -> &Value {
        self.find(name).unwrap_or(&Value::None)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        if WANTED.contains(&name) {
            self.0.retain(|own| own.0 != name);
            self.0.push((name.to_owned(), value));
        }
    }
}

/// The fields that a picture may depend on.
pub const WANTED: [&str; 31] = [
    "default",
    "timeSamples",
    "connectionPaths",
    "targetPaths",
    "interpolation",
    "elementSize",
    "bindMaterialAs",
    "specifier",
    "typeName",
    "primChildren",
    "active",
    "instanceable",
    "clips",
    "relocates",
    "layerRelocates",
    "spline",
    "inactiveIds",
    "references",
    "payload",
    "inheritPaths",
    "specializes",
    "variantSetNames",
    "variantSelection",
    "subLayers",
    "subLayerOffsets",
    "defaultPrim",
    "upAxis",
    "metersPerUnit",
    "startTimeCode",
    "timeCodesPerSecond",
    "framesPerSecond",
];
