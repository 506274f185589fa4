//! Puts the steps of a tape into nested blocks, so that a thread skips what its masks would throw away.
//!
//! A *guard* is a mask that was asked for `any`. A step goes under a guard if everything that uses it is of no account
//! where that guard is false: the chosen side of a `select`, one side of an `and`, or a masked statement.

use super::tape::{Kind, Node, Tape};

pub enum Opening {
    Function,
    Loop,
    If(Node),
}

pub enum Item {
    Step(Node),
    Block(usize),
}

pub struct Block {
    pub opening: Opening,
    pub parent: usize,
    pub items: Vec<Item>,
}

/// The first block is the function's. A block comes after its parent.
pub struct Schedule {
    pub blocks: Vec<Block>,
    /// By step. `None` for one that is left out, or is written at each use.
    pub homes: Vec<Option<usize>>,
}

/// Guards in ascending order.
type Guards = Vec<Node>;

fn union(one: &[Node], other: &[Node]) -> Guards {
    let mut both = [one, other].concat();
    both.sort_unstable();
    both.dedup();
    both
}

/// By step: the guards that are true wherever it is.
fn implied_guards(tape: &Tape) -> Vec<Guards> {
    let mut implied: Vec<Guards> = Vec::new();
    for (at, step) in tape.steps.iter().enumerate() {
        let mut own = match (tape.operations[at], &step.operands[..]) {
            ("and", [a, b]) => union(&implied[a.0], &implied[b.0]),
            _ => Vec::new(),
        };
        own.extend(tape.is_guard[at].then_some(Node(at)));
        implied.push(own);
    }
    implied
}

/// By step: the earlier guards that must all be true for it to be needed, or `None` if it never is.
fn needs(tape: &Tape) -> Vec<Option<Guards>> {
    let (implied, mut needs, mut loops) = (implied_guards(tape), vec![None::<Guards>; tape.steps.len()], Vec::new());
    for (at, step) in tape.steps.iter().enumerate().rev() {
        let mut uses = Vec::new();
        match step.kind {
            Kind::LoopEnd(start, first) => loops.push((start, first)),
            Kind::LoopStart => _ = loops.pop(),
            Kind::Statement(mask) => {
                needs[at] = Some(implied[mask.0].clone());
                uses.push((mask, Vec::new()));
            }
            _ => {}
        }
        let Some(own) = &needs[at] else { continue };
        for (place, &operand) in step.operands.iter().enumerate() {
            let mask = match (tape.operations[at], place) {
                ("select" | "select_uint", 1) => Some(step.operands[0]),
                ("and", _) => Some(step.operands[1 - place]),
                _ => None,
            };
            uses.push((operand, union(own, mask.map_or(&[], |mask| &implied[mask.0]))));
        }
        for (operand, mut guards) in uses {
            for (_, first) in loops.iter().filter(|&&(start, _)| operand < start) {
                guards = union(&guards, &implied[first.0]);
            }
            // A variable is read where its loop has had no turn, too.
            guards.retain(|&guard| guard < operand && tape.steps[operand.0].kind != Kind::Variable);
            needs[operand.0].get_or_insert_with(|| guards.clone()).retain(|guard| guards.contains(guard));
        }
    }
    needs
}

impl Schedule {
    pub fn new(tape: &Tape) -> Self {
        let root = Block { opening: Opening::Function, parent: 0, items: Vec::new() };
        let (mut own, mut open) = (Self { blocks: vec![root], homes: vec![None; tape.steps.len()] }, vec![0]);
        for ((at, step), guards) in tape.steps.iter().enumerate().zip(needs(tape)) {
            let is_if = |&block: &usize| matches!(own.blocks[block].opening, Opening::If(_));
            let first_if = open.len() - open.iter().rev().take_while(|block| is_if(block)).count();
            match (step.kind, guards) {
                (Kind::LoopStart, _) => {
                    own.close(&mut open, first_if);
                    own.open(&mut open, Opening::Loop);
                }
                (Kind::LoopEnd(..), _) => own.close(&mut open, first_if - 1),
                (Kind::Constant(_) | Kind::Uniform, _) | (_, None) => {}
                (kind, Some(guards)) => {
                    let tests = |&(&block, guard): &(&usize, &Node)| matches!(own.blocks[block].opening, Opening::If(own) if own == *guard);
                    let shared = open[first_if..].iter().zip(&guards).take_while(tests).count();
                    // A pure step may go in front of a block that is still open, which keeps that block in one piece.
                    let precedes =
                        |&block: &usize| step.operands.iter().all(|operand| own.homes[operand.0] < Some(block));
                    let depth = first_if + shared;
                    let home = if shared == guards.len()
                        && matches!(kind, Kind::Pure(_))
                        && open.get(depth).is_none_or(precedes)
                    {
                        open[depth - 1]
                    } else {
                        own.close(&mut open, depth);
                        guards[shared..].iter().for_each(|&guard| own.open(&mut open, Opening::If(guard)));
                        open[open.len() - 1]
                    };
                    own.blocks[home].items.push(Item::Step(Node(at)));
                    own.homes[at] = Some(home);
                }
            }
        }
        own.close(&mut open, 1);
        own
    }

    fn open(&mut self, open: &mut Vec<usize>, opening: Opening) {
        self.blocks.push(Block { opening, parent: open[open.len() - 1], items: Vec::new() });
        open.push(self.blocks.len() - 1);
    }

    /// Leaves `depth` blocks open. A block joins its parent only now.
    fn close(&mut self, open: &mut Vec<usize>, depth: usize) {
        for block in open.drain(depth..).rev() {
            let parent = self.blocks[block].parent;
            self.blocks[parent].items.push(Item::Block(block));
        }
    }

    /// Whether what is declared in `outer` can be seen in `block`.
    pub fn is_within(&self, mut block: usize, outer: usize) -> bool {
        while block > outer {
            block = self.blocks[block].parent;
        }
        block == outer
    }
}
