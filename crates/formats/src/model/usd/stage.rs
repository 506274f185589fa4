//! The composed scene: prims, and the values that their strongest opinions give.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layer::{Fields, Item, Spec, Value};

/// From a layer's time codes to those of one that names it.
#[derive(Clone, Copy)]
pub struct Timing {
    pub offset: f64,
    pub scale: f64,
}

/// From a layer's paths to the stage's. Each step replaces a start, if the path has it.
#[derive(Clone, Default)]
pub struct Mapping(Arc<[Arc<[String; 2]>]>);

pub struct Opinion {
    pub spec: Arc<Spec>,
    /// Where its layer's names of files start from.
    pub folder: Arc<Path>,
    pub mapping: Mapping,
    pub timing: Timing,
}

pub struct Prim {
    pub path: String,
    parent: Option<usize>,
    children: Vec<usize>,
    /// The strongest first.
    pub opinions: Vec<Opinion>,
}

pub struct Stage {
    /// The first is the root.
    pub prims: Vec<Prim>,
    by_path: FxHashMap<String, usize>,
    /// Of its first layer.
    pub header: Arc<Spec>,
    /// Time codes in a second.
    pub rate: f64,
}

impl Timing {
    pub const SAME: Self = Self { offset: 0.0, scale: 1.0 };

    pub fn after(self, inner: Self) -> Self {
        Self { offset: self.offset + self.scale * inner.offset, scale: self.scale * inner.scale }
    }
}

impl Mapping {
    /// With one more step before its own.
    pub fn within(&self, from: String, to: String) -> Self {
        Self([Arc::new([from, to])].into()).then(self)
    }

    pub fn then(&self, outer: &Self) -> Self {
        Self(self.0.iter().chain(outer.0.iter()).cloned().collect())
    }

    pub fn apply(&self, path: &str) -> String {
        self.0.iter().fold(path.to_owned(), |path, step| {
            let rest = path.strip_prefix(&step[0]).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']));
            rest.map(|rest| format!("{}{rest}", step[1])).unwrap_or(path)
        })
    }
}

/// The list that some opinions about a `field` give, the strongest of which is first. Each item keeps its opinion's tag.
pub fn edited<'a, T: Clone>(
    opinions: impl DoubleEndedIterator<Item = (&'a Fields, T)>,
    field: &str,
) -> Vec<(&'a Item, T)> {
    const MAX_EDITS: usize = 1000;
    let mut list = Vec::<(&Item, T)>::new();
    for (fields, tag) in opinions.rev() {
        let Value::Edits(edits) = fields.get(field) else { continue };
        let tagged = |items: &'a [Item]| Vec::from_iter(items.iter().map(|item| (item, tag.clone())));
        let changed = || edits.deleted.iter().chain(&edits.prepended).chain(&edits.appended).take(MAX_EDITS);
        list.retain(|own| !changed().any(|item| item == own.0));
        list = edits
            .explicit
            .as_deref()
            .map_or_else(|| [tagged(&edits.prepended), list, tagged(&edits.appended)].concat(), tagged);
    }
    list
}

impl Prim {
    pub fn new(stage: &Stage, parent: Option<usize>, name: &str, opinions: Vec<Opinion>) -> Self {
        let path = parent.map(|parent| format!("{}/{name}", stage.prims[parent].path)).unwrap_or_default();
        Self { path, parent, children: Vec::new(), opinions }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn field(&self, name: &str) -> &Value {
        self.opinions.iter().find_map(|own| own.spec.fields.find(name)).unwrap_or(&Value::None)
    }

    pub fn kind(&self) -> &str {
        self.opinions
            .iter()
            .map(|own| own.spec.fields.get("typeName").text())
            .find(|own| !own.is_empty())
            .unwrap_or_default()
    }

    /// As against one that is only overridden, or a class.
    pub fn is_defined(&self) -> bool {
        let mut specifiers = self.opinions.iter().map(|own| own.spec.fields.get("specifier").number().unwrap_or(1.0));
        specifiers.clone().next() != Some(2.0) && specifiers.any(|own| own == 0.0)
    }

    fn property(&self, name: &str) -> impl DoubleEndedIterator<Item = (&Fields, &Opinion)> {
        self.opinions.iter().filter_map(move |own| Some((own.spec.properties.get(name)?, own)))
    }

    /// Of all its properties, some of them twice.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.opinions.iter().flat_map(|own| own.spec.properties.keys())
    }

    pub fn has_property(&self, test: impl Fn(&Fields) -> bool) -> bool {
        self.opinions.iter().flat_map(|own| own.spec.properties.values()).any(test)
    }

    pub fn moves(&self) -> bool {
        self.has_property(|fields| matches!(fields.get("timeSamples"), Value::Samples(all) if all.len() > 1))
    }

    /// A `field` of a property, such as its interpolation.
    pub fn about(&self, name: &str, field: &str) -> &Value {
        self.property(name).find_map(|own| own.0.find(field)).unwrap_or(&Value::None)
    }

    /// An attribute's value at a time code, with the opinion that gives it.
    pub fn resolve(&self, name: &str, time: f64) -> Option<(Value, &Opinion)> {
        let own = |fields: &'_ Fields| {
            fields
                .find("timeSamples")
                .filter(|own| matches!(own, Value::Samples(all) if !all.is_empty()))
                .or(fields.find("default"))
                .cloned()
        };
        let (value, opinion) = self.property(name).find_map(|(fields, opinion)| Some((own(fields)?, opinion)))?;
        Some((value.at((time - opinion.timing.offset) / opinion.timing.scale), opinion))
            .filter(|own| !matches!(own.0, Value::None))
    }

    pub fn value(&self, name: &str, time: f64) -> Value {
        self.resolve(name, time).map(|own| own.0).unwrap_or_default()
    }

    /// The paths that a relationship or a connection leads to.
    pub fn targets(&self, name: &str) -> Vec<String> {
        let lists = ["targetPaths", "connectionPaths"].into_iter().flat_map(|field| edited(self.property(name), field));
        lists.map(|(item, opinion)| opinion.mapping.apply(&item.path)).collect()
    }
}

impl Stage {
    pub fn new(header: Arc<Spec>, rate: f64) -> Self {
        Self { prims: Vec::new(), by_path: FxHashMap::default(), header, rate }
    }

    pub fn push(&mut self, prim: Prim) -> usize {
        let place = self.prims.len();
        prim.parent.into_iter().for_each(|parent| self.prims[parent].children.push(place));
        self.by_path.insert(prim.path.clone(), place);
        self.prims.push(prim);
        place
    }

    pub fn find(&self, path: &str) -> Option<&Prim> {
        self.by_path.get(path).map(|&place| &self.prims[place])
    }

    pub fn children<'a>(&'a self, prim: &'a Prim) -> impl Iterator<Item = &'a Prim> {
        prim.children.iter().map(|&place| &self.prims[place])
    }

    /// From itself to the root.
    pub fn lineage<'a>(&'a self, prim: &'a Prim) -> impl Iterator<Item = &'a Prim> {
        std::iter::successors(Some(prim), |prim| prim.parent.map(|place| &self.prims[place]))
    }

    /// What a relationship of it or of its nearest ancestor with one leads to.
    pub fn inherited<'a>(&'a self, prim: &'a Prim, name: &str) -> Option<&'a Prim> {
        self.find(&self.lineage(prim).find_map(|own| own.targets(name).into_iter().next())?)
    }

    pub fn moves(&self) -> bool {
        self.prims.iter().any(Prim::moves)
    }
}
