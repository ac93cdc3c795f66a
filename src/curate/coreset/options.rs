//! The options of `coreset`, and the checks that they agree with each other.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::choice::choice;
use crate::base::error::{Location, Result};
use crate::dataset::table::ReadOptions;

choice! {
    /// How the rows of a coreset are shared among the strata.
    pub enum Allocation {
        /// By each stratum's rows.
        Proportional,
        /// The same for each, as far as it has rows.
        Equal,
        /// By each stratum's rows times its standard deviation.
        Neyman,
    }
}

/// What [`coreset`](crate::coreset) should do. Exactly one of `size` and `max_error` must be set.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CoresetOptions {
    /// A table, a folder of its files, a dataset, or a benchmark in Priv-IQ's JSON format.
    pub input: PathBuf,
    /// The table of a dataset; by default its first.
    pub table: Option<String>,
    /// The split of that table; by default its first, or `test` if the first is `train`.
    pub split: Option<String>,
    /// The column of ids; by default `id`, `item_id` or `question_id`.
    pub id: Option<String>,
    /// How many rows to choose.
    pub size: Option<usize>,
    /// Choose the fewest rows whose cross-validated error is at most this on every metric.
    pub max_error: Option<f64>,
    /// The columns to cross: categories, lists of labels, numbers or dates.
    pub strata: Vec<String>,
    /// Into how many quantiles numbers and dates are cut; 0 keeps each value apart. By default 5, if there are
    /// more than 20 values.
    pub bins: Option<usize>,
    /// How the rows are shared among the strata.
    pub allocation: Allocation,
    /// The fewest rows for a stratum that has as many.
    pub min: usize,
    /// The column whose spread Neyman allocation follows; by default it follows the scores'.
    pub variable: Option<String>,
    /// Rows with one value in this column stay together. By default `case_id`, or else a dataset's `document_id`;
    /// `none` for no groups.
    pub group: Option<String>,
    /// The columns of text to spread the choice over when there are no scores; by default the prompt.
    pub content: Vec<String>,
    /// Tables of models' scores on the rows: wide, long, or one for each model.
    pub scores: Vec<PathBuf>,
    /// The metrics to use; by default all.
    pub metrics: Vec<String>,
    /// Whether rows that the scores lack are missing values and not an error.
    pub allow_unscored: bool,
    /// Another seed gives other rows.
    #[serde(skip)]
    pub seed: u64,
    /// How to read a table.
    #[serde(skip)]
    pub reading: ReadOptions,
}

impl CoresetOptions {
    /// `size` rows of `input`, with no strata or scores.
    pub fn new(input: impl Into<PathBuf>, size: usize) -> Self {
        Self {
            input: input.into(),
            table: None,
            split: None,
            id: None,
            size: Some(size),
            max_error: None,
            strata: Vec::new(),
            bins: None,
            allocation: Allocation::Proportional,
            min: 0,
            variable: None,
            group: None,
            content: Vec::new(),
            scores: Vec::new(),
            metrics: Vec::new(),
            allow_unscored: false,
            seed: 0,
            reading: ReadOptions::default(),
        }
    }

    /// Refuses settings that contradict each other or would have no effect.
    pub(super) fn check(&self) -> Result<()> {
        let (scored, stratified) = (!self.scores.is_empty(), !self.strata.is_empty());
        let neyman = self.allocation == Allocation::Neyman;
        let (add_scores, add_strata) = ("give them with <option scores>", "name their columns with <option strata>");
        let faults = [
            (self.input.as_os_str().is_empty(), "there is no input", "set `coreset.input` to a dataset"),
            (
                self.size.is_some() == self.max_error.is_some(),
                "exactly one of a size and a maximum error is needed",
                "give <option size> or <option max_error>, not both",
            ),
            (self.size == Some(0), "there would be no rows", "ask for at least 1"),
            (
                self.max_error.is_some_and(|most| !(f64::MIN_POSITIVE..1e12).contains(&most)),
                "<option max_error> is not above 0",
                "give it in points, such as 2.5",
            ),
            (self.max_error.is_some() && !scored, "<option max_error> needs models' scores", add_scores),
            (!self.metrics.is_empty() && !scored, "<option metrics> needs models' scores", add_scores),
            (!self.content.is_empty() && scored, "with scores, the content is not used", "leave out <option content>"),
            (
                self.allocation != Allocation::Proportional && !stratified,
                "<option allocation> needs strata",
                add_strata,
            ),
            (self.min > 0 && !stratified, "<option min> needs strata", add_strata),
            (
                self.variable.is_some() && !neyman,
                "only Neyman allocation uses <option variable>",
                "add <option allocation> neyman",
            ),
            (
                neyman && !scored && self.variable.is_none(),
                "Neyman allocation needs values whose variance it can measure in each stratum",
                "give <option scores>, or a column of numbers with <option variable>",
            ),
        ];
        faults
            .into_iter()
            .try_for_each(|(fault, problem, hint)| Location::new("coreset").require(!fault, problem, hint))
    }
}
