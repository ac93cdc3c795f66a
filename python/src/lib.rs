//! `privforge._native`: the library's functions for the Python package in `python/privforge/`.
//!
//! Nothing is decided here. Options arrive as JSON, tables arrive as Arrow or JSON and leave as Parquet, and long jobs
//! run without the GIL. `_native.pyi` gives the types.

mod convert;
mod curate;
mod data;
mod evaluate;
mod job;

use std::ffi::OsString;

use pyo3::prelude::*;

/// It keeps the memory of one page for the next, where the system's would hand it back and fault it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `privforge` command, and gives its exit status.
#[pyfunction]
fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| privforge::run_command_line(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::curate::{Audit, audit, coreset};
    #[pymodule_export]
    use super::data::{Dataset, Page, Pages, build, export, people};
    #[pymodule_export]
    use super::evaluate::{
        Scorer, Scores, ask, ask_function, needs_judge, read_responses, score, takes_judge, write_batch,
    };
    #[pymodule_export]
    use super::run_command_line;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
