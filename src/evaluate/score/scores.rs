//! The figures of a scoring, and the ways to write them.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use serde_json::json;

use super::compare::Comparison;
use super::figures::{Figure, FigureList, Figures};
use super::marks::ModelMarks;
use super::replies::ModelReplies;
use super::tables::Table;
use super::{ScoreOptions, warnings};
use crate::base::error::{Error, Location, Result};
use crate::base::option_names::spelt;
use crate::base::text;
use crate::dataset::row::{Cell, Kind};
use crate::dataset::table::{self, Output};
use crate::evaluate::items::Items;
use crate::evaluate::metric::Metric;
use crate::evaluate::response::Status;
use crate::evaluate::scorer::{ItemTable, Marks, Mistake, Scoring};
use crate::evaluate::stats::Point;

/// All that figures are made from.
pub(super) struct Marking {
    pub scoring: &'static Scoring,
    pub items: Items,
    pub design: Vec<Point>,
    /// For each item, the marks that apply to it.
    pub applicable: Vec<Marks>,
    /// The models that are compared, by position.
    pub pairs: Vec<[usize; 2]>,
    /// In the order of `all_marks`.
    pub models: Vec<ModelReplies>,
    pub all_marks: Vec<ModelMarks>,
    pub item_table: Option<ItemTable>,
}

impl Marking {
    pub fn figures(&self) -> Figures<'_> {
        Figures {
            scoring: self.scoring,
            items: &self.items,
            design: &self.design,
            applicable: &self.applicable,
            all_marks: &self.all_marks,
        }
    }
}

/// What [`score`](crate::score) found. It displays as tables for a terminal.
#[non_exhaustive]
pub struct Scores {
    /// How responses were counted, and which were left out.
    pub notes: Vec<String>,
    /// Reasons not to take a headline figure at its word.
    pub warnings: Vec<String>,
    pub(super) marking: Marking,
    /// Every metric of the benchmark.
    pub(super) headline: Vec<Figure>,
    /// Each has a title: the benchmark's own factors, then the user's.
    factors: Vec<(String, Vec<Figure>)>,
    pub(super) crossed: Vec<Figure>,
    /// The columns that those are crossed by.
    pub(super) by: Vec<String>,
    /// The benchmark's figures that are no plain means, such as its controls.
    pub(super) further: Vec<Figure>,
    /// The gaps between the levels of the factor that the user named.
    pub(super) compared: Vec<Figure>,
    /// Each has a title: controls, gaps and differences.
    pub(super) lists: Vec<FigureList>,
    crossed_differences: Vec<Figure>,
    /// Who gave the marks, as a sentence.
    pub(super) method: String,
    pub(super) inputs: Vec<PathBuf>,
}

impl Scores {
    pub(super) fn new(
        marking: Marking,
        comparison: Option<&Comparison>,
        options: &ScoreOptions,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        let (Marking { scoring, items, all_marks, pairs, .. }, figures) = (&marking, marking.figures());
        let (parts, compared) = (figures.groups(&[]), &scoring.headline()[..scoring.compared]);
        let cells = if options.by.is_empty() { Vec::new() } else { figures.groups(&options.by) };
        let headline = figures.rates(&parts, &scoring.metrics());
        let mut lists = (scoring.further_figures)(&figures, &headline);
        let further: Vec<Figure> = lists.iter().flat_map(|(_, figures)| figures.clone()).collect();
        let why = notes.join("\n  ");
        items.location.require(
            headline.iter().chain(&further).any(|figure| figure.n + figure.unscored + figure.truncated > 0),
            if options.is_graded() {
                "none of these items has a mark that can be read"
            } else {
                "none of these items has an answer to score"
            },
            why,
        )?;
        let varied = scoring.factors_if_varied.iter().filter(|column| figures.groups_by(column).len() > 1);
        let own = scoring.factors.iter().chain(varied).filter(|column| options.by != [**column]);
        let factor =
            |column: &&str| (format!("By {column}"), figures.rates(&figures.groups_by(column), scoring.headline()));
        let mut language_gaps = Vec::new();
        if scoring.factors.contains(&"locale") || (scoring.never_pooled.is_empty() && figures.items.has("locale")) {
            language_gaps = figures.language_gaps(compared, options.baseline_language())?;
        }
        if options.baseline.is_some() && comparison.is_none() && language_gaps.is_empty() {
            notes.push(spelt(
                "<option baseline> changes nothing here: gaps are paired by question, and no question is paired \
                 across languages. For a figure in each language, use <option by>",
            ));
        }
        if options.compare.is_some() && options.compared_factor().is_none() {
            notes.push(spelt(&format!(
                "models are always compared. To put that in a summary, give <option metric> {0},{0}_difference",
                compared[0].name
            )));
        }
        let within = if cells.is_empty() { &parts } else { &cells };
        let gaps = comparison.map(|comparison| comparison.gaps(&figures, within, compared)).unwrap_or_default();
        if let Some(factor) = options.compared_factor().filter(|_| comparison.is_some() && gaps.is_empty()) {
            let problem = format_args!("no question has a scored response at two levels of `{factor}`");
            let hint = "run the same `ask` again with a higher limit or none, to ask the remaining items";
            return Err(Location::new("<option compare>").error(problem, hint));
        }
        let is_new = |gap: &&Figure| !language_gaps.iter().any(|other| identity(other) == identity(gap));
        let other_gaps = gaps.iter().filter(is_new).cloned().collect();
        lists.push(("Gaps between languages, paired by case", language_gaps));
        lists.push(("Gaps from the baseline, paired by question", other_gaps));
        lists.push(("Differences, paired by item", figures.differences(pairs, &parts, compared)));
        let method = match (&options.judge, options.grades.is_empty()) {
            (Some(judge), _) => format!("Judged by {}. ", judge.model),
            (None, false) => "The grades were read from files. ".to_owned(),
            (None, true) => String::new(),
        };
        let clusters =
            if scoring.clusters.0.iter().any(|column| items.has(column)) { scoring.clusters.1 } else { "item" };
        notes.extend(warnings::on_extreme_rates(&headline, compared));
        let crossed = figures.rates(&cells, &scoring.metrics());
        let of_model = |model_marks| warnings::warnings(model_marks, scoring, &headline, &further);
        let mut warnings: Vec<String> = all_marks.iter().flat_map(of_model).collect();
        warnings.extend(warnings::rough_groups(&crossed, &headline));
        Ok(Self {
            notes,
            warnings,
            factors: own.map(factor).collect(),
            crossed,
            crossed_differences: figures.differences(pairs, &cells, compared),
            method: format!("{method}Brackets hold 95% intervals, clustered by {clusters}."),
            inputs: options.inputs(scoring),
            by: options.by.clone(),
            compared: gaps,
            further,
            headline,
            lists,
            marking,
        })
    }

    /// The headline, the groups, then the controls, gaps and differences. Each figure once.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        let grouped = self.factors.iter().flat_map(|(_, figures)| figures).chain(&self.crossed);
        let listed = self.lists.iter().flat_map(|(_, figures)| figures).chain(&self.crossed_differences);
        let (all, mut seen) = (self.headline.iter().chain(grouped).chain(listed), HashSet::new());
        all.filter(move |figure| seen.insert(identity(figure)))
    }

    /// Writes a row for each model and each item that it has a response to.
    ///
    /// # Errors
    ///
    /// If the file is one of the inputs, has an unknown extension or cannot be written.
    pub fn write_items(&self, output: &Output) -> Result<()> {
        table::write_table(output, &self.inputs, &self.item_rows(false)?)
    }

    /// The same with each item's `prompt` and `answer`, and the `response` of the first run that answered it, without
    /// its reasoning.
    ///
    /// # Errors
    ///
    /// As [`Self::write_items`].
    pub fn write_items_with_texts(&self, output: &Output) -> Result<()> {
        table::write_table(output, &self.inputs, &self.item_rows(true)?)
    }

    fn item_rows(&self, with_texts: bool) -> Result<table::Table> {
        let Marking { scoring, items, models, all_marks, .. } = &self.marking;
        let marks: Vec<&str> =
            scoring.metrics().iter().map(|metric| metric.name).chain(scoring.other_marks.iter().copied()).collect();
        let mut rows = Vec::new();
        for (model_marks, replies) in all_marks.iter().zip(models) {
            for (at, item) in items.all.iter().enumerate() {
                let Some(marked) = &model_marks.marks[at] else { continue };
                let mut row = vec![json!(item.id), json!(model_marks.model)];
                row.extend(marks.iter().map(|name| json!(model_marks.mark(at, name))));
                let truncated = marked.status == Status::Truncated;
                row.extend([json!(marked.status.to_string()), json!(marked.condition), json!(truncated)]);
                row.extend(scoring.mistakes_column.map(|_| json!(marked.mistakes)));
                if with_texts {
                    let response = replies.first_answer(at).and_then(|(_, reply)| reply.shown());
                    row.extend([json!(item.prompt), json!(item.answer), json!(response)]);
                }
                rows.push(row);
            }
        }
        let texts = |names: [&'static str; 2]| names.map(|name| (name, Kind::Text));
        let columns = texts(["id", "model"]).into_iter().chain(marks.iter().map(|name| (*name, Kind::Float)));
        let columns = columns.chain(texts(["status", "condition"])).chain([("truncated", Kind::Bool)]);
        let columns = columns.chain(scoring.mistakes_column.map(|name| (name, Vec::<Mistake>::kind())));
        let added: &[&str] = if with_texts { &["prompt", "answer", "response"] } else { &[] };
        table::Table::of_json(columns.chain(added.iter().map(|name| (*name, Kind::Text))), &rows)
    }

    /// Writes [`Self::figures`] as a table.
    ///
    /// # Errors
    ///
    /// As [`Self::write_items`].
    pub fn write_figures(&self, output: &Output) -> Result<()> {
        let columns = Figure::columns();
        let row = |figure: &Figure| {
            let mut cells = serde_json::to_value(figure).map_err(Error::encode("JSON"))?;
            Ok(columns.iter().map(|(name, _)| cells[name].take()).collect())
        };
        let rows = self.figures().map(row).collect::<Result<Vec<_>>>()?;
        table::write_table(output, &self.inputs, &table::Table::of_json(columns, &rows)?)
    }

    /// The headline and its controls, each under a name that a harness or a log can use: its metric and its group's
    /// levels, such as `leaked_disclosure`.
    pub fn headline(&self) -> impl Iterator<Item = (String, &Figure)> {
        let name = |figure: &Figure| {
            let name = [figure.metric.as_str()].into_iter().chain(figure.levels()).collect::<Vec<_>>().join("_");
            name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        };
        self.headline.iter().chain(&self.further).map(move |figure| (name(figure), figure))
    }
}

/// What tells one figure from another.
fn identity(figure: &Figure) -> (&str, &str, &str, Option<&str>) {
    (&figure.model, &figure.metric, &figure.group, figure.versus.as_deref())
}

impl fmt::Debug for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.figures()).finish()
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Marking { scoring, item_table, .. } = &self.marking;
        let rates = |figures, metrics: &[Metric]| Table::of_rates(figures, metrics, scoring, false);
        let headline = scoring.tables.iter().map(|(title, metrics)| (*title, rates(&self.headline, metrics)));
        let factors = self.factors.iter().map(|(title, figures)| (title.as_str(), rates(figures, scoring.headline())));
        let lists = self.lists.iter().map(|(title, figures)| (*title, Table::of_figures(figures)));
        let sections =
            headline.chain(factors).chain([("By factor", rates(&self.crossed, scoring.headline()))]).chain(lists);
        for (title, table) in sections.filter(|(_, table)| table.has_rows()) {
            writeln!(f, "{title}\n{}", table.plain())?;
        }
        if let Some((title, rows)) = item_table {
            writeln!(f, "{title}\n{}\n", text::aligned(rows, 2, "  ").join("\n"))?;
        }
        writeln!(f, "{}", self.method)
    }
}
