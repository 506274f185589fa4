//! The time and memory that one input may take.

use std::time::Instant;

use crate::{Clause, Reason};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub deadline: Option<Instant>,
    /// In bytes.
    pub max_memory: Option<u64>,
}

impl Limits {
    /// Fails if time is up, or if `bytes` can't all be held at once.
    pub fn allow(&self, bytes: u64) -> Result<(), Clause> {
        if let Some(most) = self.max_memory.filter(|&most| bytes > most) {
            let (needed, most) = (bytes.div_ceil(1 << 20), most >> 20);
            let problem = format!("it needs at least {needed} MiB of memory, and the limit is {most} MiB");
            return Err(Clause(Reason::TooLarge, problem));
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Clause(Reason::Timeout, "the deadline has passed".to_owned()));
        }
        Ok(())
    }
}
