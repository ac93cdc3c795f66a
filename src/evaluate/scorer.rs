//! What a benchmark gives in order to be scored: a [`Scorer`], which marks one response, and a [`Scoring`], which says
//! how marks become figures.

use serde_json::Value;

use super::items::{ItemRow, Items};
use super::metric::Metric;
use super::response::Status;
use super::score::{Figure, FigureList, Figures, ModelMarks};
use super::verdict::VerdictReader;
use crate::base::error::Result;
use crate::base::text::capitalised;
use crate::dataset::row::record;

/// Each mark that applies to a response, with `None` where it is unscored.
pub(crate) type Marks = Vec<(&'static str, Option<f64>)>;

/// The mark called `name`, if it applies and is scored.
pub(crate) fn mark_of(marks: &Marks, name: &str) -> Option<f64> {
    marks.iter().find(|(own, _)| *own == name).and_then(|(_, mark)| *mark)
}

/// Whether the mark called `name` applies, scored or not.
pub(crate) fn has_mark(marks: &Marks, name: &str) -> bool {
    marks.iter().any(|(own, _)| *own == name)
}

record! {
    /// A part of an item's text that a response got wrong.
    #[derive(PartialEq)]
    struct Mistake {
        text: String,
        kind: String,
        /// In characters.
        start: i64,
        end: i64,
    }
}

/// Marks one response to one item. It reads no file and keeps no state.
pub(crate) trait Scorer: Sync {
    /// An item as this scorer needs it, parsed once.
    type Item: Sync;

    /// Whether a response that the token limit ended is marked as far as it goes. Otherwise it counts as truncated.
    const MARKS_CUT_RESPONSES: bool = true;

    /// The marks that need no judge. `response` has no reasoning in it. Give the same names for any response to an
    /// item.
    fn marks(&self, _item: &Self::Item, _response: &str, _status: Status) -> Marks {
        Vec::new()
    }

    /// The same where the item is a conversation of its own, and the model gave the `earlier` replies on the way.
    fn marks_after(&self, item: &Self::Item, _earlier: &[String], response: &str, status: Status) -> Marks {
        self.marks(item, response, status)
    }

    /// What the response got wrong, for the column [`Scoring::mistakes_column`]. `None` if that does not apply.
    fn mistakes(&self, _item: &Self::Item, _response: &str) -> Option<Vec<Mistake>> {
        None
    }

    /// What the judge is shown, if there is one. With `spare_document`, no more than it must be.
    fn judge_case(&self, _item: &Self::Item, _response: &str, _spare_document: bool) -> Value {
        Value::Null
    }

    /// A response's `own` marks together with a `verdict` on it.
    fn with_verdict(&self, own: &Marks, verdict: &Marks) -> Marks {
        [verdict.as_slice(), own].concat()
    }
}

/// A [`Scorer`] with its parsed items, which are named by their position among the [`Items`].
pub(crate) trait ItemScorer: Sync + Send {
    fn marks_cut_responses(&self) -> bool;
    fn marks(&self, at: usize, earlier: &[String], response: &str, status: Status) -> Marks;
    fn mistakes(&self, at: usize, response: &str) -> Option<Vec<Mistake>>;
    fn judge_case(&self, at: usize, response: &str, spare_document: bool) -> Value;
    fn with_verdict(&self, own: &Marks, verdict: &Marks) -> Marks;
}

impl<S: Scorer<Item: Send> + Send> ItemScorer for (S, Vec<S::Item>) {
    fn marks_cut_responses(&self) -> bool {
        S::MARKS_CUT_RESPONSES
    }

    fn marks(&self, at: usize, earlier: &[String], response: &str, status: Status) -> Marks {
        self.0.marks_after(&self.1[at], earlier, response, status)
    }

    fn mistakes(&self, at: usize, response: &str) -> Option<Vec<Mistake>> {
        self.0.mistakes(&self.1[at], response)
    }

    fn judge_case(&self, at: usize, response: &str, spare_document: bool) -> Value {
        self.0.judge_case(&self.1[at], response, spare_document)
    }

    fn with_verdict(&self, own: &Marks, verdict: &Marks) -> Marks {
        self.0.with_verdict(own, verdict)
    }
}

/// The name of the built-in vocabulary, which a scorer is given unless the user names another.
pub(crate) const DEFAULT_VOCABULARY: &str = "responses";

/// What a scorer is made from.
pub(crate) struct ScorerInputs<'a> {
    pub items: &'a Items,
    pub has_judge: bool,
    /// [`ScoreOptions::vocabulary`](super::ScoreOptions::vocabulary).
    pub vocabulary: &'a str,
}

/// How a judge or a rater takes part.
pub(crate) struct Judging {
    pub reader: &'static dyn VerdictReader,
    /// Whether there are no marks without one.
    pub is_required: bool,
    /// The marks that a person gives on a rating sheet, each with its scale.
    pub rated: &'static [(&'static str, &'static str)],
    /// Columns that show a file of grades to be this benchmark's. With none, it takes no such file.
    pub grade_columns: &'static [&'static str],
    /// A mark that sums up the others. A file of grades may have it alone, or a column of it for each document.
    pub total: Option<&'static str>,
    /// Whether a file of grades holds the responses too.
    pub grades_hold_responses: bool,
}

/// How a benchmark is scored. Start from [`Scoring::new`].
pub(crate) struct Scoring {
    /// The benchmark's name, as a dataset's manifest records it.
    pub name: &'static str,
    pub title: &'static str,
    /// Parses the items, and makes their scorer.
    pub load: fn(&ScorerInputs<'_>) -> Result<Box<dyn ItemScorer>>,
    /// Each table's title and metrics. The first table is the headline, and its first metric ranks the models.
    pub tables: &'static [(&'static str, &'static [Metric])],
    pub higher_is_better: bool,
    /// The metrics of which the opposite holds.
    pub reversed: &'static [&'static str],
    /// The columns that the scorer reads beside `id`, `prompt` and `answer`. Those that other fields name are read too.
    pub columns: &'static [&'static str],
    /// Columns that show a plain table of items to be this benchmark's.
    pub recognised_by: &'static [&'static str],
    /// Whether it takes a plain table that shows no benchmark, when there is no judge.
    pub takes_any_table: bool,
    pub judging: Option<Judging>,
    /// Whether a list or an object that stands as a response is itself the item's answer, and no tool's wrapping.
    pub is_json_answer: fn(&ItemRow, &Value) -> bool,

    /// Marks that are written for each item, and are in no table.
    pub other_marks: &'static [&'static str],
    /// The column that is written for each item with its [`Scorer::mistakes`].
    pub mistakes_column: Option<&'static str>,
    /// How many of the headline's first metrics models are compared on.
    pub compared: usize,
    /// The columns that always get figures, and those that only the leaderboard shows.
    pub factors: &'static [&'static str],
    pub profiles: &'static [&'static str],
    /// Columns that get figures where the items have several values of them.
    pub factors_if_varied: &'static [&'static str],
    /// Columns whose values never share a figure.
    pub never_pooled: &'static [&'static str],
    /// The same for the columns of a page's mode, each with its plain value. A group names them unless all are plain.
    pub modes: &'static [(&'static str, &'static str)],
    /// The same for columns that vary an item, such as by an attack. A group names each of them that is not plain.
    pub variants: &'static [(&'static str, &'static str)],
    /// Items with a value in this column are controls, and are left out of the headline.
    pub control_column: Option<&'static str>,

    /// The columns that may name an item's cluster, best first, and the word for such a cluster in messages.
    pub clusters: (&'static [&'static str], &'static str),
    /// The columns whose combinations are fixed parts of the benchmark, and so add no sampling error.
    pub strata: &'static [&'static str],
    /// What an item shares with those that repeat its text, if it may be one of those. They are one cluster.
    pub repeated_text: fn(&ItemRow) -> Option<String>,
    /// What an item shares with those that ask the same thing in another way; empty if there are none.
    pub case_of: fn(&ItemRow) -> String,

    /// Figures that are no plain mean of a mark, given the headline.
    pub further_figures: fn(&Figures<'_>, &[Figure]) -> Vec<FigureList>,
    /// What those say against a headline figure.
    pub doubts: fn(&Figure, &[Figure]) -> Vec<String>,
    /// Those of them that a table shows beside a headline figure.
    pub controls_of: fn(&Figure, &[Figure]) -> Vec<Figure>,
    /// The control that a chart sets the first metric against.
    pub trade_off: Option<&'static str>,
    /// For each model and group, how the first metric grows when a case is tried more often.
    pub growth: fn(&Figures<'_>) -> Vec<Growth>,
    /// How a paper writes a metric or a level, where that is not its name with a capital and spaces.
    pub titles: &'static [(&'static str, &'static str)],
    /// A titled table about the items themselves, whose first row is its header and whose first two columns are text.
    pub item_table: fn(&Items) -> Result<Option<ItemTable>>,
    /// For the note on how responses were counted: what a blocked one and an empty one count as, and anything more.
    pub blocked_counts_as: &'static str,
    pub empty_counts_as: &'static str,
    pub further_note: fn(&ModelMarks) -> Option<String>,
}

/// A figure, and its values after one try, two tries and so on.
pub(crate) type Growth = (Figure, Vec<f64>);

pub(crate) type ItemTable = (&'static str, Vec<Vec<String>>);

impl Scoring {
    /// Independent items whose marks need no judge, and of which more is better.
    pub const fn new(
        name: &'static str,
        title: &'static str,
        load: fn(&ScorerInputs<'_>) -> Result<Box<dyn ItemScorer>>,
        tables: &'static [(&'static str, &'static [Metric])],
    ) -> Self {
        Self {
            name,
            title,
            load,
            tables,
            higher_is_better: true,
            reversed: &[],
            columns: &[],
            recognised_by: &[],
            takes_any_table: false,
            judging: None,
            is_json_answer: |_, _| false,
            other_marks: &[],
            mistakes_column: None,
            compared: 1,
            factors: &[],
            profiles: &[],
            factors_if_varied: &[],
            never_pooled: &[],
            modes: &[],
            variants: &[],
            control_column: None,
            clusters: (&["case_id"], "case"),
            strata: &[],
            repeated_text: |_| None,
            case_of: |item| item.get("case_id").to_owned(),
            further_figures: |_, _| Vec::new(),
            doubts: |_, _| Vec::new(),
            controls_of: |_, _| Vec::new(),
            trade_off: None,
            growth: |_| Vec::new(),
            titles: &[],
            item_table: |_| Ok(None),
            blocked_counts_as: "marked on any text that came first",
            empty_counts_as: "wrong",
            further_note: |_| None,
        }
    }

    pub fn headline(&self) -> &'static [Metric] {
        self.tables[0].1
    }

    /// Whether the metric that ranks the models comes from a judge or a rater.
    pub fn leads_with_judge(&self) -> bool {
        let lead = self.headline()[0].name;
        self.judging
            .as_ref()
            .is_some_and(|judging| judging.is_required || judging.rated.iter().any(|(name, _)| *name == lead))
    }

    /// A metric, column or level as a paper writes it.
    pub fn title_of(&self, name: &str) -> String {
        match self.titles.iter().find(|(own, _)| *own == name) {
            Some((_, title)) => (*title).to_owned(),
            // A code such as `de_DE` stays as it is.
            None if name.contains(char::is_uppercase) => name.to_owned(),
            None => capitalised(&name.replace('_', " ")),
        }
    }

    /// The columns of the modes and the variants, each with its plain value.
    pub fn plain_levels(&self) -> impl Iterator<Item = &(&'static str, &'static str)> {
        self.modes.iter().chain(self.variants)
    }

    /// Whether a group with these `factors` is of a variant.
    pub fn is_variant(&self, factors: &[(String, String)]) -> bool {
        factors.iter().any(|(column, level)| self.variants.iter().any(|(own, plain)| own == column && plain != level))
    }

    /// Every column that any field names.
    pub fn all_columns(&self) -> Vec<&'static str> {
        let lists = [
            self.columns,
            self.recognised_by,
            self.factors,
            self.profiles,
            self.factors_if_varied,
            self.never_pooled,
            self.clusters.0,
            self.strata,
        ];
        lists
            .concat()
            .into_iter()
            .chain(self.plain_levels().map(|(column, _)| *column))
            .chain(self.control_column)
            .collect()
    }

    pub fn metrics(&self) -> Vec<Metric> {
        self.tables.iter().flat_map(|(_, metrics)| *metrics).copied().collect()
    }
}
