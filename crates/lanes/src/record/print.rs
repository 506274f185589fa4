//! From a tape to the text of a function.

use std::fmt::Write;

use super::schedule::{Item, Opening, Schedule};
use super::tape::{Kind, Node, Tape};

struct Printer<'a> {
    tape: &'a Tape,
    schedule: Schedule,
    /// By step: whether it is used outside its block, and so is a variable of the whole function.
    escapes: Vec<bool>,
    text: String,
}

pub fn function(signature: &str, tape: &Tape) -> String {
    let (schedule, mut escapes) = (Schedule::new(tape), vec![false; tape.steps.len()]);
    for (number, block) in schedule.blocks.iter().enumerate() {
        for item in &block.items {
            let used = match item {
                Item::Step(node) => &tape.steps[node.0].operands[..],
                Item::Block(inner) => match &schedule.blocks[*inner].opening {
                    Opening::If(guard) => std::slice::from_ref(guard),
                    _ => &[],
                },
            };
            for node in used {
                escapes[node.0] |= schedule.homes[node.0].is_some_and(|home| !schedule.is_within(number, home));
            }
        }
    }
    let mut printer = Printer { tape, schedule, escapes, text: format!("{signature} {{\n") };
    for (at, step) in tape.steps.iter().enumerate().filter(|&(at, _)| printer.escapes[at]) {
        if let Kind::Pure(kind) | Kind::Read(kind) = step.kind {
            _ = writeln!(printer.text, "    var v{at}: {kind};");
        }
    }
    printer.block(0, 1);
    printer.text + "}\n"
}

impl Printer<'_> {
    fn name(&self, node: Node) -> String {
        let step = &self.tape.steps[node.0];
        if matches!(step.kind, Kind::Constant(_) | Kind::Uniform) {
            step.template.to_string()
        } else {
            format!("v{}", node.0)
        }
    }

    fn line(&self, node: Node) -> String {
        let (step, at) = (&self.tape.steps[node.0], node.0);
        let mut parts = step.template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            text += &self.name(step.operands[usize::from(part.as_bytes()[0] - b'0')]);
            text += &part[1..];
        }
        match step.kind {
            Kind::Statement(_) => text,
            Kind::Variable => format!("var v{at} = {text}"),
            _ if self.escapes[at] => format!("v{at} = {text}"),
            _ => format!("let v{at} = {text}"),
        }
    }

    fn block(&mut self, number: usize, depth: usize) {
        let indent = "    ".repeat(depth);
        for item in std::mem::take(&mut self.schedule.blocks[number].items) {
            match item {
                Item::Step(node) => self.text += &format!("{indent}{};\n", self.line(node)),
                Item::Block(inner) => {
                    self.text += &match self.schedule.blocks[inner].opening {
                        Opening::If(guard) => format!("{indent}if {} {{\n", self.name(guard)),
                        _ => format!("{indent}loop {{\n"),
                    };
                    self.block(inner, depth + 1);
                    self.text += &format!("{indent}}}\n");
                }
            }
        }
    }
}
