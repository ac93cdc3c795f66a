//! Audits and coresets.

use std::path::PathBuf;

use privforge::{AuditOptions, AuditTable, CoresetOptions};
use pyo3::prelude::*;

use crate::convert::{Tables, add_tables, detached, from_json, parquet};
use crate::job;

#[pyfunction]
pub fn audit(py: Python<'_>, options: &str, tables: Tables) -> PyResult<Audit> {
    let mut options: AuditOptions = from_json(options)?;
    add_tables(&mut options.reading, tables);
    job::run(py, None, move |_| privforge::audit(&options)).map(Audit)
}

#[pyclass(frozen)]
pub struct Audit(privforge::Audit);

#[pymethods]
impl Audit {
    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }

    fn failures(&self) -> Vec<String> {
        self.0.failures.clone()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    /// `which` is JSON.
    fn table(&self, py: Python<'_>, which: &str) -> PyResult<Vec<u8>> {
        let which: AuditTable = from_json(which)?;
        detached(py, || parquet(|output| self.0.write_table(which, output)))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || self.0.html())
    }

    fn write_html(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.write_html(&path))
    }
}

/// Gives the chosen rows, the report and notes, and the warnings.
#[pyfunction]
pub fn coreset(
    py: Python<'_>,
    options: &str,
    seed: u64,
    reading: &str,
    tables: Tables,
) -> PyResult<(Vec<u8>, Vec<String>, Vec<String>)> {
    let mut options: CoresetOptions = from_json(options)?;
    (options.seed, options.reading) = (seed, from_json(reading)?);
    add_tables(&mut options.reading, tables);
    job::run(py, None, move |_| {
        let coreset = privforge::coreset(&options)?;
        let (rows, report) = (parquet(|output| coreset.write_rows(output))?, coreset.to_string());
        Ok((rows, [vec![report], coreset.notes].concat(), coreset.warnings))
    })
}
