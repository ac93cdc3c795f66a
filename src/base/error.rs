//! The library's error type.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use super::option_names::spelt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user gave is wrong.
    #[error("{place}: {problem}\n  hint: {hint}")]
    #[non_exhaustive]
    Invalid {
        /// The file, and the line or key in it.
        place: String,
        /// What is wrong there.
        problem: String,
        /// What to do about it.
        hint: String,
    },
    /// The operating system refused a read or a write.
    #[error("cannot {action} {}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was tried, such as `read`.
        action: &'static str,
        /// What it was tried on.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A library could not encode what it was given.
    #[error("cannot encode {format}: {reason}")]
    #[non_exhaustive]
    Encode {
        /// The format, such as `PNG`.
        format: &'static str,
        /// The library's reason.
        reason: String,
    },
    /// The job stopped because its [`Progress`](crate::Progress) was cancelled.
    #[error("the job was cancelled")]
    Cancelled,
}

impl Error {
    /// What is wrong, without where or what to do.
    pub(crate) fn problem(&self) -> String {
        if let Self::Invalid { problem, .. } = self { problem.clone() } else { self.to_string() }
    }

    /// For `map_err` on a file operation.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }

    /// For `map_err` on an encoder.
    pub(crate) fn encode<E: Display>(format: &'static str) -> impl Fn(E) -> Self {
        move |reason| Self::Encode { format, reason: reason.to_string() }
    }
}

/// Where in the user's input something stands: a file, and perhaps a line or a key.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    file: String,
    line: Option<usize>,
    key: String,
}

impl Location {
    pub fn new(file: impl Display) -> Self {
        Self { file: file.to_string(), line: None, key: String::new() }
    }

    pub fn line(&self, line: usize) -> Self {
        Self { line: Some(line), ..self.clone() }
    }

    /// The key `key` inside this place.
    pub fn key(&self, key: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { key: format!("{}{dot}{key}", self.key), ..self.clone() }
    }

    /// The entry `index` of the list `key` inside this place.
    pub fn entry(&self, key: &str, index: usize) -> Self {
        self.key(format_args!("{key}[{index}]"))
    }

    /// Any of the texts may name an option, as `<option max_tokens>`.
    pub fn error(&self, problem: impl Display, hint: impl Display) -> Error {
        let [place, problem, hint] = [self.to_string(), problem.to_string(), hint.to_string()].map(|text| spelt(&text));
        Error::Invalid { place, problem, hint }
    }

    /// Fails here unless `holds`.
    pub fn require(&self, holds: bool, problem: impl Display, hint: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(problem, hint)) }
    }

    /// Fails here if `list` is empty.
    pub fn filled<T>(&self, list: &[T]) -> Result<()> {
        self.require(!list.is_empty(), "the list is empty", "give at least one entry")
    }

    /// Fails here unless `value` lies in `low..=high`. NaN never does.
    pub fn within<T: PartialOrd + Display>(&self, value: T, low: T, high: T) -> Result<()> {
        self.require(
            value >= low && value <= high,
            format_args!("{value} is out of range"),
            format_args!("use a value from {low} to {high}"),
        )
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if !self.key.is_empty() {
            write!(f, ", key `{}`", self.key)?;
        }
        Ok(())
    }
}

/// A hint for an unknown name: the nearest known one if any is near, else all of them.
pub(crate) fn suggest(unknown: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let mut seen = HashSet::new();
    known.retain(|name| seen.insert(name.clone()));
    let parts: Vec<&str> = unknown.split(',').map(str::trim).collect();
    if parts.len() > 1 && parts.iter().all(|part| known.iter().any(|name| name == part)) {
        return format!("if a list is allowed here, write it as {parts:?}");
    }
    let unknown = unknown.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase()), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, name)) if likeness >= 0.6 => format!("did you mean `{name}`?"),
        Some(_) => format!("use one of: {}", known.join(", ")),
        None => "none is allowed here".to_owned(),
    }
}
