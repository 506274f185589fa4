//! Reading a dictionary of keywords, with errors that name the keyword.

use std::fmt::Display;

use bytemuck::Pod;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tsuya::{Choice, Reason, printable};

use crate::work::exception;

/// A key whose value is `None` counts as left out.
#[derive(FromPyObject)]
pub struct Keys<'py>(pub Bound<'py, PyDict>);

pub fn invalid(key: &str, problem: impl Display) -> PyErr {
    exception(Reason::Invalid, printable(format!("`{key}` {problem}")))
}

pub fn choose<T: Choice>(key: &str, name: &str) -> PyResult<T> {
    T::from_name(name).ok_or_else(|| {
        let names: Vec<&str> = T::ALL.iter().map(|choice| choice.name()).collect();
        invalid(key, format!("can't be {name:?}: choose from {}", names.join(", ")))
    })
}

impl<'py> Keys<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<Option<T>> {
        let value = self.0.get_item(key)?.filter(|value| !value.is_none());
        let unusable = |error: PyErr| invalid(key, format!("can't be used: {}", error.value(self.0.py())));
        value.map(|value| value.extract::<T>().map_err(|error| unusable(error.into()))).transpose()
    }

    pub fn need<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<T> {
        self.get(key)?.ok_or_else(|| invalid(key, "is missing"))
    }

    pub fn choice<T: Choice>(&self, key: &str) -> PyResult<Option<T>> {
        self.get::<String>(key)?.map(|name| choose(key, &name)).transpose()
    }

    /// From bytes in this machine's order.
    pub fn array<T: Pod>(&self, key: &str) -> PyResult<Option<Vec<T>>> {
        Ok(self.get::<Bound<PyBytes>>(key)?.map(|bytes| bytemuck::pod_collect_to_vec(bytes.as_bytes())))
    }
}

/// Calls a builder's setter if there is a value.
pub trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, with: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => with(self, value),
            None => self,
        }
    }
}

impl<B> Maybe for B {}
