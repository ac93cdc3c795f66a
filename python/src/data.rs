//! People, pages and datasets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use privforge::{Destination, ExportOptions, PeopleOptions, Recipe};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Map, Value};

use crate::convert::{detached, exception, from_json, parquet, to_json};
use crate::job;

/// `keys` is a JSON object of dotted keys.
fn recipe(name: &str, keys: &str) -> PyResult<Recipe> {
    let keys: Map<String, Value> = from_json(keys)?;
    let mut recipe = Recipe::load(name).map_err(exception)?;
    keys.iter().try_for_each(|(key, value)| recipe.set_value(key, value)).map_err(exception)?;
    Ok(recipe)
}

#[pyfunction]
pub fn people(py: Python<'_>, count: u64, columns: Vec<String>, options: &str, bar: Py<PyAny>) -> PyResult<Vec<u8>> {
    let options: PeopleOptions = from_json(options)?;
    job::run(py, Some(bar), move |progress| {
        parquet(|output| privforge::write_people_columns(&options, count, &columns, output, progress))
    })
}

/// Gives the dataset's folder, the notes and the warnings.
#[pyfunction]
pub fn build(
    py: Python<'_>,
    name: &str,
    keys: &str,
    out: Option<PathBuf>,
    bar: Py<PyAny>,
) -> PyResult<(PathBuf, Vec<String>, Vec<String>)> {
    let (recipe, destination) = (recipe(name, keys)?, out.map(Destination::Exactly).unwrap_or_default());
    let built = job::run(py, Some(bar), move |progress| privforge::build(&recipe, &destination, progress))?;
    Ok((built.path, built.notes, built.warnings))
}

/// Gives the notes.
#[pyfunction]
pub fn export(py: Python<'_>, options: &str, bar: Py<PyAny>) -> PyResult<Vec<String>> {
    let options: ExportOptions = from_json(options)?;
    Ok(job::run(py, Some(bar), move |progress| privforge::export(&options, progress))?.notes)
}

#[pyclass(frozen)]
pub struct Pages(privforge::Pages);

#[pymethods]
impl Pages {
    #[new]
    fn new(py: Python<'_>, keys: &str) -> PyResult<Self> {
        let recipe = recipe("forms", keys)?;
        job::run(py, None, move |_| privforge::Pages::new(&recipe)).map(Self)
    }

    fn count(&self) -> u64 {
        self.0.count()
    }

    fn get(&self, py: Python<'_>, index: u64) -> PyResult<Page> {
        detached(py, || self.0.get_raw(index)).map(Page)
    }
}

#[pyclass(frozen)]
pub struct Page(privforge::RawPage);

#[pymethods]
impl Page {
    /// All but its pixels.
    fn json(&self) -> PyResult<String> {
        to_json(&self.0)
    }

    /// So many rows from `top` on, as RGBA. Those below the page are zeros.
    fn band<'py>(&self, py: Python<'py>, top: u32, rows: usize) -> PyResult<Bound<'py, PyBytes>> {
        PyBytes::new_with(py, 4 * self.0.width as usize * rows, |bytes| {
            self.0.write_rgba(top, bytes);
            Ok(())
        })
    }
}

#[pyclass(frozen)]
pub struct Dataset(pub Arc<privforge::Dataset>);

#[pymethods]
impl Dataset {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || privforge::Dataset::open(path)).map(|dataset| Self(dataset.into()))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn benchmark(&self) -> &str {
        self.0.benchmark()
    }

    fn fingerprint(&self) -> &str {
        self.0.fingerprint()
    }

    fn splits(&self) -> Vec<(String, String, u64)> {
        self.0.splits().into_iter().map(|size| (size.table, size.split, size.rows)).collect()
    }

    fn table(&self, py: Python<'_>, name: String, split: Option<String>) -> PyResult<Vec<u8>> {
        let dataset = Arc::clone(&self.0);
        job::run(py, None, move |_| parquet(|output| dataset.write_table(&name, split.as_deref(), output)))
    }

    fn image(&self, py: Python<'_>, page_id: &str) -> PyResult<Vec<u8>> {
        detached(py, || self.0.image(page_id))
    }
}
