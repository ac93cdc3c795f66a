//! Options, tables and errors on their way between Python and the library.

use std::error::Error as _;

use privforge::{Error, Output, ParquetBuffer, ReadOptions};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(privforge._errors, InputError);
pyo3::import_exception!(privforge._errors, FileError);

/// Tables in memory, each with the name that stands for it in the options.
pub type Tables = Vec<(String, Vec<u8>)>;

pub fn add_tables(reading: &mut ReadOptions, tables: Tables) {
    for (name, bytes) in tables {
        reading.add_table(&name, bytes);
    }
}

/// Every call that takes options starts here, so from now on errors name an option as Python does.
pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    privforge::spell_options_with(argument_for);
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.inner().to_string());
        let name = path.rsplit('.').next().unwrap_or_default();
        InputError::new_err(format!("`{name}`: {}", message.split(" at line ").next().unwrap_or_default()))
    })
}

/// The keyword argument that sets one of the library's options.
fn argument_for(option: &str) -> String {
    match option {
        "overrides" => "the arguments".to_owned(),
        "encoding" | "separator" | "skip_rows" | "names" | "decimal" | "date_order" | "worksheet" => {
            format!("`reading={{\"{option}\": ...}}`")
        }
        _ => format!("`{}`", option.replace('.', "_")),
    }
}

pub fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// What `write` writes, as Parquet.
pub fn parquet(write: impl FnOnce(&Output) -> privforge::Result<()>) -> privforge::Result<Vec<u8>> {
    let buffer = ParquetBuffer::default();
    write(&Output::Buffer(buffer.clone())).map(|()| buffer.take())
}

pub fn exception(error: Error) -> PyErr {
    match &error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::Io { .. } => {
            FileError::new_err(format!("{error}: {}", error.source().map_or(String::new(), ToString::to_string)))
        }
        _ => InputError::new_err(error.to_string()),
    }
}

/// Does a short piece of work without the GIL.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> privforge::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(exception)
}
