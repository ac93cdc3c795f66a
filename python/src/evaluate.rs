//! Asking and scoring.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use privforge::{AskOptions, Reply, Request, ScoreOptions, SummaryOptions};
use pyo3::prelude::*;

use crate::convert::{Tables, add_tables, detached, exception, from_json, parquet, to_json};
use crate::data::Dataset;
use crate::job::{self, Reporter};

fn ask_options(json: &str, tables: Tables) -> PyResult<AskOptions> {
    let mut options: AskOptions = from_json(json)?;
    add_tables(&mut options.source.reading, tables);
    Ok(options)
}

/// Gives the counts as JSON.
#[pyfunction]
pub fn ask(py: Python<'_>, options: &str, tables: Tables, bar: Py<PyAny>) -> PyResult<String> {
    let options = ask_options(options, tables)?;
    to_json(&job::run(py, Some(bar), move |progress| privforge::ask(&options, progress))?)
}

/// An exception, from either side.
struct Raised(PyErr);

impl From<privforge::Error> for Raised {
    fn from(error: privforge::Error) -> Self {
        Self(exception(error))
    }
}

/// The same for a `function` from requests, each as JSON with its images, to a JSON list of replies. It is called on this
/// thread, where the caller's CUDA device and `torch.no_grad` hold.
#[pyfunction]
pub fn ask_function(
    py: Python<'_>,
    options: &str,
    tables: Tables,
    batch_size: usize,
    function: Py<PyAny>,
    bar: Py<PyAny>,
) -> PyResult<String> {
    let (options, reporter) = (ask_options(options, tables)?, Reporter::new(Some(bar)));
    let call = |requests: Vec<Request>| -> PyResult<Vec<Reply>> {
        let with_images = |request: Request| Ok((to_json(&request)?, request.images));
        let requests = requests.into_iter().map(with_images).collect::<PyResult<Vec<_>>>()?;
        from_json(&Python::attach(|py| function.call1(py, (requests,))?.extract::<String>(py))?)
    };
    let asked = py.detach(|| privforge::ask_function(&options, batch_size, |all| call(all).map_err(Raised), &reporter));
    reporter.check()?;
    to_json(&asked.map_err(|Raised(error)| error)?)
}

#[pyfunction]
pub fn write_batch(
    py: Python<'_>,
    options: &str,
    tables: Tables,
    path: PathBuf,
    bar: Py<PyAny>,
) -> PyResult<Vec<PathBuf>> {
    let options = ask_options(options, tables)?;
    Ok(job::run(py, Some(bar), move |progress| privforge::write_batch(&options, &path, progress))?.paths)
}

#[pyfunction]
pub fn read_responses(py: Python<'_>, path: PathBuf) -> PyResult<Vec<u8>> {
    job::run(py, None, move |_| parquet(|output| privforge::write_responses(&path, output)))
}

#[pyfunction]
pub fn needs_judge(benchmark: &str) -> bool {
    privforge::needs_judge(benchmark)
}

#[pyfunction]
pub fn takes_judge(benchmark: &str) -> bool {
    privforge::takes_judge(benchmark)
}

#[pyfunction]
pub fn score(py: Python<'_>, options: &str, tables: Tables, bar: Py<PyAny>) -> PyResult<Scores> {
    let mut options: ScoreOptions = from_json(options)?;
    add_tables(&mut options.source.reading, tables);
    let bar = options.judge.is_some().then_some(bar);
    job::run(py, bar, move |progress| privforge::score(&options, progress)).map(|scores| Scores(scores.into()))
}

#[pyclass(frozen)]
pub struct Scores(Arc<privforge::Scores>);

impl Scores {
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&privforge::Scores) -> privforge::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let scores = Arc::clone(&self.0);
        job::run(py, None, move |_| work(&scores))
    }
}

#[pymethods]
impl Scores {
    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    /// Each figure's model, name and value.
    fn headline(&self) -> Vec<(&str, String, f64)> {
        self.0.headline().map(|(name, figure)| (figure.model.as_str(), name, figure.value)).collect()
    }

    fn figures(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.run(py, |scores| parquet(|output| scores.write_figures(output)))
    }

    fn marks(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.run(py, |scores| parquet(|output| scores.write_items(output)))
    }

    fn marks_with_texts(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.run(py, |scores| parquet(|output| scores.write_items_with_texts(output)))
    }

    fn summary(&self, py: Python<'_>, options: &str) -> PyResult<Vec<u8>> {
        let options: SummaryOptions = from_json(options)?;
        self.run(py, move |scores| parquet(|output| scores.write_summary_table(&options, output)))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, privforge::Scores::html)
    }

    fn charts(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        self.run(py, privforge::Scores::charts)
    }

    fn write_summary(&self, py: Python<'_>, path: PathBuf, options: &str) -> PyResult<()> {
        let options: SummaryOptions = from_json(options)?;
        detached(py, || self.0.write_summary_with(&path, &options))
    }

    fn write_html(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.write_html(&path))
    }

    fn write_charts(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Vec<PathBuf>> {
        detached(py, || self.0.write_charts(&folder))
    }
}

#[pyclass(frozen)]
pub struct Scorer(privforge::Scorer);

#[pymethods]
impl Scorer {
    #[new]
    fn new(py: Python<'_>, dataset: &Dataset, split: Option<String>) -> PyResult<Self> {
        let dataset = Arc::clone(&dataset.0);
        job::run(py, None, move |_| dataset.scorer_of(split.as_deref())).map(Self)
    }

    /// `reply` is JSON.
    fn mark(&self, py: Python<'_>, item_id: &str, reply: &str) -> PyResult<BTreeMap<&'static str, f64>> {
        let reply: Reply = from_json(reply)?;
        detached(py, || self.0.mark_reply(item_id, &reply))
    }
}
