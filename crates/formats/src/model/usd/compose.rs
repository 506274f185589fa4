//! Composition: which opinions of which layers make each prim. Arcs count in USD's order: local, inherits, variants,
//! references, payloads, specializes.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Reading;
use super::super::confines::folder_of;
use super::layer::{Fields, Item, MAX_DEPTH, Spec, Specs, Value};
use super::stage::{Mapping, Opinion, Prim, Stage, Timing, edited};
use crate::message::quoted;

/// How deep arcs may lie within arcs, and sublayers within sublayers.
const MAX_ARCS: usize = 48;
const MAX_NODES: usize = 1000;
const ARCS: [(&str, u8); 4] = [("inheritPaths", 1), ("references", 3), ("payload", 4), ("specializes", 5)];
const VARIANT: u8 = 2;

struct Layer {
    specs: FxHashMap<String, Arc<Spec>>,
    folder: Arc<Path>,
}

/// A layer and its sublayers, the strongest first.
type Stack = Rc<[(Rc<Layer>, Timing)]>;

/// One path in one stack.
#[derive(Clone)]
struct Node {
    stack: Stack,
    path: String,
    mapping: Mapping,
    timing: Timing,
    /// The arcs that lead to it. Each has its kind, how far above the prim it was written, and its place in its list.
    strength: Vec<(u8, usize, usize)>,
}

struct Composer<'a> {
    reading: &'a Reading<'a>,
    root: Stack,
    /// By their files.
    layers: FxHashMap<PathBuf, Rc<Layer>>,
    /// By a folder and a name in it. `None` if that file can't be read.
    stacks: FxHashMap<(Arc<Path>, String), Option<Stack>>,
}

impl Layer {
    fn new(specs: Specs, path: &Path) -> Rc<Self> {
        Rc::new(Self {
            specs: specs.into_iter().map(|(path, spec)| (path, spec.into())).collect(),
            folder: folder_of(path).into(),
        })
    }

    fn field(&self, name: &str) -> &Value {
        self.specs.get("").map_or(&Value::None, |root| root.fields.get(name))
    }

    /// Its time codes in a second.
    fn rate(&self) -> f64 {
        ["timeCodesPerSecond", "framesPerSecond"]
            .into_iter()
            .find_map(|name| self.field(name).number().filter(|own| *own > 0.0))
            .unwrap_or(24.0)
    }

    /// From the times of an `inner` one that an `item` of its own names.
    fn timing(&self, [offset, scale]: [f64; 2], inner: &Self) -> Timing {
        Timing { offset, scale: scale * self.rate() / inner.rate() }
    }
}

impl Node {
    fn specs(&self) -> impl DoubleEndedIterator<Item = (&Rc<Layer>, Timing, &Arc<Spec>)> {
        self.stack.iter().filter_map(|(layer, timing)| Some((layer, *timing, layer.specs.get(&self.path)?)))
    }

    fn child(&self, name: &str) -> Self {
        let strength = self.strength.iter().map(|&(kind, above, place)| (kind, above + 1, place)).collect();
        Self { path: format!("{}/{name}", self.path), strength, ..self.clone() }
    }

    fn root(stack: &Stack) -> Self {
        Self {
            stack: stack.clone(),
            path: String::new(),
            mapping: Mapping::default(),
            timing: Timing::SAME,
            strength: Vec::new(),
        }
    }

    fn has_opinions(&self) -> bool {
        self.specs().next().is_some()
    }

    /// Without the variants in it, as relationships write it.
    fn plain_path(&self) -> String {
        self.path.split('{').map(|part| part.split_once('}').map_or(part, |own| own.1)).collect()
    }
}

pub fn stage(reading: &Reading, specs: Specs) -> Result<Stage, String> {
    let mut composer =
        Composer { reading, root: Stack::default(), layers: FxHashMap::default(), stacks: FxHashMap::default() };
    let root = Layer::new(specs, reading.path);
    let mut stage = Stage::new(root.specs.get("").cloned().unwrap_or_default(), root.rate());
    let stack = composer.stack(&root)?;
    composer.root = stack.clone();
    composer.add(&mut stage, None, "", vec![Node::root(&stack)], 0)?;
    Ok(stage)
}

impl Composer<'_> {
    /// A package stands for its first layer, unless another follows its name in square brackets.
    fn file(&self, folder: &Path, name: &str, depth: usize) -> Result<(PathBuf, Vec<u8>), String> {
        let (outer, inner) = name.strip_suffix(']').and_then(|own| own.split_once('[')).unzip();
        let (path, bytes) = self.reading.read(folder, outer.unwrap_or(name))?;
        if !bytes.starts_with(b"PK") || depth > 4 {
            return Ok((path, bytes));
        }
        let first = self.reading.open_package(&path, bytes)?;
        self.file(&path, inner.unwrap_or(&first), depth + 1)
    }

    fn layer(&mut self, folder: &Path, name: &str) -> Option<Rc<Layer>> {
        let read = self.file(folder, name, 0).and_then(|(path, bytes)| match self.layers.get(&path) {
            Some(known) => Ok(known.clone()),
            None => {
                let first_line = |error: crate::Error| error.to_string().lines().next().unwrap_or_default().to_owned();
                let layer = Layer::new(super::parse(self.reading, &path, &bytes).map_err(first_line)?, &path);
                Ok(self.layers.entry(path).or_insert(layer).clone())
            }
        });
        read.inspect_err(|problem| self.reading.warn(format!("the layer {} is left out: {problem}", quoted(name)))).ok()
    }

    fn stack(&mut self, root: &Rc<Layer>) -> Result<Stack, String> {
        let (mut stack, mut waiting) = (Vec::<(Rc<Layer>, Timing)>::new(), vec![(root.clone(), Timing::SAME)]);
        while let Some((layer, timing)) = waiting.pop() {
            if stack.len() > MAX_NODES {
                return Err(format!("it has more than the limit of {MAX_NODES} sublayers"));
            } else if stack.iter().any(|own| Rc::ptr_eq(&own.0, &layer)) {
                continue;
            }
            let offsets = layer.field("subLayerOffsets").rows();
            for (at, name) in layer.field("subLayers").words().iter().enumerate().take(MAX_NODES).rev() {
                let offset = offsets.get(at).copied().unwrap_or([0.0, 1.0]);
                waiting.extend(
                    self.layer(&layer.folder, name).map(|own| (own.clone(), timing.after(layer.timing(offset, &own)))),
                );
            }
            stack.push((layer, timing));
        }
        Ok(stack.into())
    }

    /// The nodes that an `item` of a `layer` in a `node` leads to. Their own arcs are still to be followed.
    fn targets(
        &mut self,
        node: &Node,
        (layer, timing): &(Rc<Layer>, Timing),
        item: &Item,
        depth: usize,
    ) -> Result<Vec<Node>, String> {
        let key = (layer.folder.clone(), item.asset.clone());
        if !item.asset.is_empty() && !self.stacks.contains_key(&key) {
            let stack = self.layer(&layer.folder, &item.asset).map(|root| self.stack(&root)).transpose()?;
            self.stacks.insert(key.clone(), stack);
        }
        let Some(stack) = (if item.asset.is_empty() { Some(node.stack.clone()) } else { self.stacks[&key].clone() })
        else {
            return Ok(Vec::new());
        };
        let usual = [stack[0].0.field("defaultPrim"), stack[0].0.field("primChildren")].map(Value::text);
        let target = [&*item.path, usual[0], usual[1]]
            .into_iter()
            .find(|own| !own.is_empty())
            .unwrap_or_default()
            .trim_start_matches('/');
        let mut nodes = vec![Node::root(&stack)];
        for (at, name) in target.split('/').take(MAX_DEPTH).enumerate() {
            nodes = if at == 0 { nodes } else { self.followed(nodes, depth + 1)? }
                .iter()
                .map(|own| own.child(name))
                .filter(Node::has_opinions)
                .collect();
        }
        let (mapping, timing) = (
            node.mapping.within(format!("/{target}"), node.plain_path()),
            node.timing.after(*timing).after(layer.timing(item.timing, &stack[0].0)),
        );
        Ok(nodes
            .into_iter()
            .map(|own| Node { mapping: own.mapping.then(&mapping), timing: timing.after(own.timing), ..own })
            .collect())
    }

    fn arcs(&mut self, node: &Node, depth: usize) -> Result<Vec<Node>, String> {
        let mut all = Vec::new();
        for (field, kind) in ARCS {
            let lists = node.specs().map(|(layer, timing, spec)| (&spec.fields, (layer.clone(), timing)));
            for (place, (item, home)) in edited(lists, field).into_iter().enumerate() {
                let targets = self.targets(node, &home, item, depth)?;
                if kind == 1 && !Rc::ptr_eq(&node.stack, &self.root) {
                    // The stage's own layers may override a class of a file that they refer to.
                    let [path, own] = [&item.path, &node.plain_path()].map(|path| node.mapping.apply(path));
                    let mapping = Mapping::default().within(path.clone(), own);
                    all.extend(
                        Some(Node { path, mapping, strength: vec![(kind, 0, place)], ..Node::root(&self.root) })
                            .filter(Node::has_opinions),
                    );
                }
                let is_read =
                    || item.asset.is_empty() || self.stacks[&(home.0.folder.clone(), item.asset.clone())].is_some();
                if targets.is_empty() && [3, 4].contains(&kind) && is_read() {
                    self.reading.warn(format!("a reference is left out, as there is no prim {}", quoted(&item.path)));
                }
                all.extend(targets.into_iter().map(|own| Node {
                    strength: [&node.strength[..], &[(kind, 0, place)], &own.strength].concat(),
                    ..own
                }));
            }
        }
        Ok(all)
    }

    /// The variant in a `node`'s `set` that the strongest of `all` opinions selects. The set has a `place` among the node's.
    fn variant(&self, (node, place, set): &(Node, usize, String), all: &[Node]) -> Option<Node> {
        let choice = |fields: &Fields| {
            fields
                .get("variantSelection")
                .words()
                .as_chunks()
                .0
                .iter()
                .find(|[own, _]| own == set)
                .map(|[_, own]| own.clone())
        };
        let named = |name: &String| {
            let strength = [&node.strength[..], &[(VARIANT, 0, *place)]].concat();
            Some(Node { path: format!("{}{{{set}={name}}}", node.path), strength, ..node.clone() })
                .filter(Node::has_opinions)
        };
        let asked = self.reading.options.variant.as_ref().and_then(named);
        asked.or_else(|| named(&all.iter().flat_map(Node::specs).find_map(|own| choice(&own.2.fields))?))
    }

    /// With all that their arcs lead to, the strongest first. Variants come last, as any other arc may select them.
    fn followed(&mut self, mut waiting: Vec<Node>, depth: usize) -> Result<Vec<Node>, String> {
        let (mut all, mut undecided) = (Vec::<Node>::new(), Vec::<(Node, usize, String)>::new());
        loop {
            while let Some(node) = waiting.pop() {
                if depth + node.strength.len() > MAX_ARCS || all.len() > MAX_NODES {
                    return Err(format!(
                        "the prim {} refers to itself, or through more than {MAX_ARCS} others",
                        quoted(&node.plain_path())
                    ));
                }
                self.reading.expand(256 + node.path.len() + 16 * node.stack.len())?;
                waiting.extend(self.arcs(&node, depth)?);
                let sets = edited(node.specs().map(|own| (&own.2.fields, ())), "variantSetNames");
                undecided.extend(
                    sets.into_iter()
                        .take(MAX_NODES)
                        .enumerate()
                        .map(|(place, own)| (node.clone(), place, own.0.path.clone())),
                );
                all.push(node);
            }
            all.sort_by(|one, other| one.strength.cmp(&other.strength));
            undecided.sort_by(|one, other| (&other.0.strength, other.1).cmp(&(&one.0.strength, one.1)));
            self.reading.expand(64 * (all.len() + undecided.len()))?;
            let Some(set) = undecided.pop() else { return Ok(all) };
            waiting.extend(self.variant(&set, &all));
        }
    }

    fn add(
        &mut self,
        stage: &mut Stage,
        parent: Option<usize>,
        name: &str,
        nodes: Vec<Node>,
        depth: usize,
    ) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("its prims hold themselves, or lie more than {MAX_DEPTH} deep"));
        }
        let nodes = self.followed(nodes, 0)?;
        let opinions = nodes.iter().flat_map(|node| {
            node.specs().map(|(layer, timing, spec)| Opinion {
                spec: spec.clone(),
                folder: layer.folder.clone(),
                mapping: node.mapping.clone(),
                timing: node.timing.after(timing),
            })
        });
        let prim = Prim::new(stage, parent, name, opinions.collect());
        self.reading.expand(2 * prim.path.len())?;
        if prim.field("active").number() == Some(0.0) {
            return Ok(());
        }
        // What lies within an instance takes no opinions from outside it.
        let is_instance = prim.field("instanceable").number() == Some(1.0) && nodes.len() > 1;
        let nodes =
            Vec::from_iter(nodes.iter().filter(|node| !is_instance || node.strength.iter().any(|arc| arc.1 == 0)));
        let (place, mut seen) = (stage.push(prim), FxHashSet::default());
        for name in nodes
            .iter()
            .rev()
            .flat_map(|node| node.specs().rev())
            .flat_map(|own| own.2.fields.get("primChildren").words())
        {
            if seen.insert(name) {
                self.add(
                    stage,
                    Some(place),
                    name,
                    nodes.iter().map(|own| own.child(name)).filter(Node::has_opinions).collect(),
                    depth + 1,
                )?;
            }
        }
        Ok(())
    }
}
