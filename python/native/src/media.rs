//! Media and their grids, from the keys of a scene file.

use std::path::PathBuf;

use pyo3::prelude::*;
use tsuya::{Field, Input};

use crate::keys::{Keys, Maybe};
use crate::parts::Given;
use crate::work::pooled;

#[pyclass(frozen, module = "tsuya._native")]
pub struct Grid(tsuya::Grid);

#[pymethods]
impl Grid {
    /// Only the cells.
    #[new]
    fn new(py: Python, keys: Keys) -> PyResult<Self> {
        if let Some(file) = keys.get::<PathBuf>("file")? {
            let name = keys.get::<String>("name")?;
            return pooled(py, 0, || tsuya::Grid::load(file, name.as_deref())).map(Self);
        }
        let (size, values) = (keys.need("size")?, keys.array("values")?.unwrap_or_default());
        pooled(py, 0, || tsuya::Grid::new(size, values)).map(Self)
    }

    fn boxed(&self, min: [f32; 3], max: [f32; 3]) -> Self {
        Self(self.0.clone().with_bounds(min, max))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }
}

#[derive(FromPyObject)]
enum GivenField<'py> {
    Grid(Bound<'py, Grid>),
    Input(Given<'py>),
}

impl From<GivenField<'_>> for Field {
    fn from(given: GivenField) -> Self {
        match given {
            GivenField::Grid(grid) => grid.get().0.clone().into(),
            GivenField::Input(input) => Input::from(input).into(),
        }
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Medium(pub tsuya::Medium);

#[pymethods]
impl Medium {
    #[new]
    fn new(keys: Keys) -> PyResult<Self> {
        Ok(Self(
            tsuya::Medium::new(keys.need("absorption")?, keys.need("scattering")?)
                .with_anisotropy(keys.need("anisotropy")?)
                .with_emission(keys.need("emission")?)
                .maybe(keys.get::<GivenField>("density")?, tsuya::Medium::with_density)
                .maybe(keys.get::<GivenField>("flame")?, tsuya::Medium::with_flame)
                .maybe(keys.get("temperature")?, tsuya::Medium::with_temperature),
        ))
    }
}
