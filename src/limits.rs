//! The time and memory that one input may take.

use std::time::Instant;

use tsuya_formats::Clause;

use crate::{Error, ErrorKind, Reason};

/// A deadline and a limit on memory for one input, such as an upload. By default there is neither.
///
/// Give them to a [`Look`](crate::Look), and they hold from loading to the picture. They are checked between the steps
/// of the work and against estimates, so one step may overrun them. The `tsuya` command also ends the process then.
///
/// ```no_run
/// # use std::time::{Duration, Instant};
/// # use tsuya::{Limits, Look, Reason, Renderer, Scene};
/// let limits = Limits::default().with_deadline(Instant::now() + Duration::from_secs(5)).with_max_memory(512 << 20);
/// let image = Scene::load_with("upload.glb", &Look::default().with_limits(limits))
///     .and_then(|scene| Renderer::new(&scene, scene.settings())?.render(scene.camera()));
/// match image {
///     Ok(image) => image.save("preview.png")?,
///     Err(error) if error.reason() == Reason::TooLarge => println!("too large for a preview"),
///     Err(error) => println!("{}: {error}", error.reason()),
/// }
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Limits(pub(crate) tsuya_formats::Limits);

impl Limits {
    /// Ends a render early enough to develop and write it by then. It never adds samples. If some pixel has no sample
    /// by then, the error's reason is [`Reason::Timeout`].
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.0.deadline = Some(deadline);
        self
    }

    /// Refuses what would need more than so many bytes before it is rendered, with [`Reason::TooLarge`].
    pub fn with_max_memory(mut self, bytes: u64) -> Self {
        self.0.max_memory = Some(bytes);
        self
    }

    /// Fails if time is up, or if `what` needs too many bytes.
    pub(crate) fn allow(&self, what: &str, bytes: usize) -> Result<(), Error> {
        self.0.allow(bytes as u64).map_err(|Clause(reason, problem)| exceeded(reason, format!("{what}: {problem}")))
    }
}

pub(crate) fn exceeded(reason: Reason, message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Machine, message).because(reason)
}
