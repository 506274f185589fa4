//! The steps of one function, in the order in which they were taken.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

/// A step's place on the tape, which stands for its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// With its bits. Its text is written at each use.
    Constant(u32),
    /// So is this one's.
    Uniform,
    /// These two have their types.
    Pure(&'static str),
    Read(&'static str),
    /// With its mask.
    Statement(Node),
    /// A word that a loop assigns to.
    Variable,
    LoopStart,
    /// With the start, and the mask without which the loop has no turn.
    LoopEnd(Node, Node),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub kind: Kind,
    pub template: Cow<'static, str>,
    pub operands: Vec<Node>,
}

#[derive(Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    /// By step: whether it is a mask that was asked for `any`.
    pub is_guard: Vec<bool>,
    /// By step: the name of its operation in [`Lanes`](crate::Lanes), if it is one.
    pub operations: Vec<&'static str>,
    /// The steps that a later one may reuse.
    known: FxHashMap<Step, Node>,
}

impl Tape {
    pub fn push(&mut self, kind: Kind, template: impl Into<Cow<'static, str>>, operands: &[Node]) -> Node {
        let (step, node) =
            (Step { kind, template: template.into(), operands: operands.to_vec() }, Node(self.steps.len()));
        match kind {
            Kind::Constant(_) | Kind::Uniform | Kind::Pure(_) => {
                let known = *self.known.entry(step.clone()).or_insert(node);
                if known != node {
                    return known;
                }
            }
            Kind::LoopEnd(start, _) => {
                self.known.retain(|step, node| *node < start || !matches!(step.kind, Kind::Pure(_)))
            }
            _ => {}
        }
        self.steps.push(step);
        self.is_guard.push(false);
        self.operations.push("");
        node
    }

    pub fn bits(&self, node: Node) -> Option<u32> {
        if let Kind::Constant(bits) = self.steps[node.0].kind { Some(bits) } else { None }
    }

    /// The step that already has an operation's value, if an identity gives one.
    pub fn identity(&self, operation: &str, operands: &[Node]) -> Option<Node> {
        let is = |node: Node, bits: u32| self.bits(node) == Some(bits);
        let undone = |node: Node, inverse| (self.operations[node.0] == inverse).then(|| self.steps[node.0].operands[0]);
        let commuting = |a: Node, b: Node, neutral: u32, absorbing: Option<u32>| {
            let absorbs = |node: Node| absorbing.is_some_and(|bits| is(node, bits));
            [(a, b), (b, a)].into_iter().find_map(|(one, other)| (is(other, neutral) || absorbs(one)).then_some(one))
        };
        match (operation, operands) {
            ("select" | "select_uint", &[mask, a, b]) => {
                (is(mask, 1) || a == b).then_some(a).or(is(mask, 0).then_some(b))
            }
            ("and" | "or", &[a, b]) if a == b => Some(a),
            ("and" | "mul_uint", &[a, b]) => commuting(a, b, 1, Some(0)),
            ("or", &[a, b]) => commuting(a, b, 0, Some(1)),
            ("add" | "add_uint" | "or_uint" | "xor_uint" | "xor", &[a, b]) => commuting(a, b, 0, None),
            ("and_uint", &[a, b]) => commuting(a, b, u32::MAX, Some(0)),
            // A GPU promises nothing of infinity times zero either.
            ("mul", &[a, b]) => commuting(a, b, 1.0_f32.to_bits(), Some(0)),
            ("mul_add", &[a, b, c]) => (is(a, 0) || is(b, 0)).then_some(c),
            ("not", &[a]) => undone(a, "not"),
            ("bits_of", &[a]) => undone(a, "with_bits"),
            ("with_bits", &[a]) => undone(a, "bits_of"),
            _ => None,
        }
    }
}
