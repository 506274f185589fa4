//! Setters that didn't apply. A builder has no way to fail, so it carries them to the scene.

use std::fmt::Display;

/// A warning for each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ignored(Vec<String>);

impl Ignored {
    pub fn note(&mut self, setter: &str, target: impl Display, mend: &str) {
        Self(vec![format!("`{setter}` does nothing to {target}: {mend}")]).tell(&mut self.0);
    }

    pub fn join(mut self, other: Self) -> Self {
        other.tell(&mut self.0);
        self
    }

    /// Each once, however many objects have the same fault.
    pub fn tell(self, warnings: &mut Vec<String>) {
        for warning in self.0 {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
}
