//! What is worth telling about a scene file that can still be used.

use crate::message::Source;

/// Finding a line takes a pass over the file, so only the first few are kept.
const MAX_WARNINGS: usize = 20;

#[derive(Default)]
pub struct Warnings {
    own: Vec<String>,
    pub of_models: Vec<String>,
}

impl Warnings {
    pub fn add(&mut self, source: Source, at: usize, remark: &str) {
        match self.own.len() {
            ..MAX_WARNINGS => self.own.push(source.warning(at, remark)),
            MAX_WARNINGS => self.own.push(source.warning(at, "further warnings are left out")),
            _ => {}
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        [self.own, self.of_models].concat()
    }
}
