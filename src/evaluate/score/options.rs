//! What to score, and how.

use std::path::{Path, PathBuf};

use super::groups::LANGUAGE;
use crate::base::error::{Location, Result};
use crate::evaluate::items::Source;
use crate::evaluate::judge::JudgeOptions;
use crate::evaluate::scorer::{DEFAULT_VOCABULARY, Scoring};

/// What [`score`](crate::score) should do.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// The items that were asked. If its path is one of `grades`, they are those that the grades name.
    pub source: Source,
    /// Tables of `id, model, response`, such as [`ask`](crate::ask) writes, or JSON objects of `{id: response}`.
    pub responses: Vec<PathBuf>,
    /// A name for the model in each file of responses, in place of the file's own. The twin's files come last.
    pub labels: Vec<String>,
    /// The model that judges them.
    pub judge: Option<JudgeOptions>,
    /// Grades that were given already, in place of a judge.
    pub grades: Vec<PathBuf>,
    /// The benchmark's name, for a table whose columns do not show which.
    pub benchmark: Option<String>,
    /// Columns of the items to cross.
    pub by: Vec<String>,
    /// A factor whose levels are compared in pairs: a column of the items, a setting or column of the responses, or
    /// with a `twin` a key of the recipes.
    pub compare: Option<String>,
    /// Another build of the same items, to compare with.
    pub twin: Option<Twin>,
    /// The level of `compare`, or else the language, that others are compared with; by default the plain one, English,
    /// or else the first.
    pub baseline: Option<String>,
    /// The model that others are compared with. By default up to five are compared in pairs, and more with the first.
    pub versus: Option<String>,
    /// Files that will be written from the scores. They are checked before a judge is paid.
    pub outputs: Vec<PathBuf>,
    /// The built-in `responses`, or the path of a file like it: the words for refusing and spelling. For a benchmark
    /// that reads answers in a language that was added, the path of that pack's answers.toml.
    pub vocabulary: String,
}

/// A dataset whose items have the same ids as those that are scored, such as one with other identifiers.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Twin {
    /// Its folder.
    pub dataset: PathBuf,
    /// The same models' responses to it.
    pub responses: Vec<PathBuf>,
}

impl Twin {
    /// The dataset and its responses.
    pub fn new(dataset: impl Into<PathBuf>, responses: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { dataset: dataset.into(), responses: responses.into_iter().map(Into::into).collect() }
    }
}

impl ScoreOptions {
    /// The benchmark's own figures, with no judge.
    pub fn new(source: Source, responses: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let responses = responses.into_iter().map(Into::into).collect();
        let (judge, grades, benchmark, by, baseline, versus, outputs) = Default::default();
        let (labels, compare, twin) = Default::default();
        let vocabulary = DEFAULT_VOCABULARY.to_owned();
        Self {
            source,
            responses,
            labels,
            judge,
            grades,
            benchmark,
            by,
            compare,
            twin,
            baseline,
            versus,
            outputs,
            vocabulary,
        }
    }

    /// Each file of responses with its label, the twin's last.
    pub(super) fn labelled_responses(&self) -> Result<Vec<(&Path, Option<&str>)>> {
        let files: Vec<&PathBuf> =
            self.responses.iter().chain(self.twin.iter().flat_map(|twin| &twin.responses)).collect();
        Location::new("<option labels>").require(
            self.labels.is_empty() || self.labels.len() == files.len(),
            format_args!("there are {} labels for {} files of responses", self.labels.len(), files.len()),
            "give one for each file, in their order",
        )?;
        if let Some(dataset) = files.iter().find(|path| path.is_dir()) {
            let hint = "name one dataset, and then the files that hold the responses to it";
            return Err(Location::new(dataset.display()).error("this is a folder, and no file of responses", hint));
        }
        let label = |at: usize| self.labels.get(at).map(|label| label.trim());
        Ok(files.into_iter().enumerate().map(|(at, path)| (path.as_path(), label(at))).collect())
    }

    /// Whether responses get verdicts, from a judge or from files of grades.
    pub(super) fn is_graded(&self) -> bool {
        self.judge.is_some() || !self.grades.is_empty()
    }

    /// The factor to compare. Models are compared in any case.
    pub(super) fn compared_factor(&self) -> Option<&str> {
        self.compare.as_deref().map(str::trim).filter(|factor| !factor.eq_ignore_ascii_case("model"))
    }

    /// The language that others are compared with, if the user named one.
    pub(super) fn baseline_language(&self) -> Option<&str> {
        self.baseline.as_deref().filter(|_| self.compared_factor().is_none_or(|factor| LANGUAGE.contains(&factor)))
    }

    /// The files that scoring reads, or keeps verdicts in.
    pub(super) fn inputs(&self, scoring: &Scoring) -> Vec<PathBuf> {
        let verdicts = self.judge.iter().map(|judge| judge.file(scoring.name));
        let of_twin = self.twin.iter().flat_map(|twin| twin.responses.iter().chain([&twin.dataset]));
        let read = self.responses.iter().chain(&self.grades).chain([&self.source.path]).chain(of_twin);
        read.cloned().chain(verdicts).collect()
    }
}
