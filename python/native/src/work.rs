//! Running the library without the GIL, on threads that belong to this process, and turning its failures into exceptions.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tsuya::Reason;

/// A `tsuya.Error` of one of the kinds that `--json-errors` prints.
pub fn exception(kind: impl Display, message: impl Display) -> PyErr {
    Python::attach(|py| {
        let arguments = (kind.to_string(), message.to_string());
        let error = py.import("tsuya._errors").and_then(|errors| errors.call_method1("error", arguments));
        error.map_or_else(|failure| failure, PyErr::from_value)
    })
}

pub fn failure(error: tsuya::Error) -> PyErr {
    exception(error.reason(), error)
}

/// Stands in for rayon's global pool, whose threads a forked child lacks. 0 threads is one for each core.
///
/// The map is locked only with the GIL held, and so never during a fork.
pub fn pool(_: Python, threads: usize) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let key = (std::process::id(), threads);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new);
    pools.extend(pool.iter().map(|pool| (key, pool.clone())));
    drop(pools);
    pool.map_err(|error| exception(Reason::Machine, format!("the threads can't be started ({error}): ask for fewer")))
}

/// What some work gave, unless it panicked.
pub type Outcome<T> = std::thread::Result<Result<T, tsuya::Error>>;

pub fn conclude<T>(outcome: Outcome<T>) -> PyResult<T> {
    let crash = |panic: Box<dyn std::any::Any + Send>| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        exception("crash", format!("tsuya itself failed: {}", cause.unwrap_or("it panicked")))
    };
    outcome.map_err(crash)?.map_err(failure)
}

/// For work that starts no threads, or only a renderer's own.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T, tsuya::Error> + Send) -> PyResult<T> {
    conclude(py.detach(|| catch_unwind(AssertUnwindSafe(work))))
}

/// For work that would use rayon's global pool.
pub fn pooled<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> Result<T, tsuya::Error> + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    detached(py, || pool.install(work))
}
