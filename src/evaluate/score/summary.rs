//! The one table that goes into a paper: the headline with its controls, a crossed table, a pivot or a comparison.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::Scores;
use super::figures::Figure;
use super::groups::LANGUAGE;
use super::tables::{Count, Table, by_row, markdown_text};
use crate::base::error::{Location, Result, suggest};
use crate::base::output;
use crate::base::text::squeeze;
use crate::dataset::row::Kind;
use crate::dataset::table::{self, Output};
use crate::evaluate::metric::{Metric, Unit};

/// How [`Scores::write_summary_with`] lays its table out.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SummaryOptions {
    /// A column of the items whose levels become the table's columns. It must be in the scores' `by`, or be one of the
    /// benchmark's own factors.
    pub pivot: Option<String>,
    /// The metrics to show, which may be controls or `<metric>_difference`; by default all. A pivot shows one, by
    /// default the first that has a value.
    pub metrics: Vec<String>,
    /// Leave the intervals out of Markdown and LaTeX.
    pub no_intervals: bool,
}

/// Whether a table is for programs, with three numbers for each figure, or for people.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Exact,
    Readable,
}

const DIFFERENCE: &str = "_difference";

/// The metrics that a table is to show.
#[derive(Default)]
struct Chosen {
    /// Those of the benchmark's own tables.
    own: Vec<Metric>,
    /// Controls, and other figures that are no plain means.
    further: Vec<String>,
    /// Those whose differences between models are wanted.
    differences: Vec<Metric>,
}

impl Scores {
    /// Writes the comparison, or else the crossed table, or else the headline, as `.csv`, `.md` or `.tex`.
    ///
    /// # Errors
    ///
    /// As [`Self::write_items`].
    pub fn write_summary(&self, path: &Path) -> Result<()> {
        self.write_summary_with(path, &SummaryOptions::default())
    }

    /// The same, or a pivot.
    ///
    /// # Errors
    ///
    /// As [`Self::write_items`], or if the pivot's column or metric is not known.
    pub fn write_summary_with(&self, path: &Path, options: &SummaryOptions) -> Result<()> {
        let mut bytes = Vec::new();
        let caption = self.caption(options)?;
        match table::extension(path).as_str() {
            "csv" => {
                self.summary(options, Style::Exact)?.rows.iter().try_for_each(|row| table::csv_line(row, &mut bytes))?
            }
            "md" | "markdown" => {
                let caption =
                    options.pivot.as_ref().map(|_| format!("\n{}\n", markdown_text(&caption))).unwrap_or_default();
                bytes = (self.summary(options, Style::Readable)?.markdown() + &caption).into_bytes();
            }
            "tex" | "latex" => {
                let caption = if caption.is_empty() { caption } else { format!("% {caption}\n") };
                bytes = (caption + &self.summary(options, Style::Readable)?.latex()).into_bytes();
            }
            _ => {
                let location = Location::new(path.display());
                return Err(
                    location.error("the name does not say which format to write", "end it in .csv, .md or .tex")
                );
            }
        }
        output::write(path, &self.inputs, &bytes)
    }

    /// Writes what a `.csv` summary holds, in any format of table.
    ///
    /// # Errors
    ///
    /// As [`Self::write_summary_with`].
    pub fn write_summary_table(&self, options: &SummaryOptions, output: &Output) -> Result<()> {
        let Table { labels, rows } = self.summary(options, Style::Exact)?;
        let column = |(at, header): (usize, &Value)| {
            let is_count = rows[1..].iter().any(|row| row[at].is_u64());
            let number = if is_count { Kind::Int } else { Kind::Float };
            (header.as_str().unwrap_or("").to_owned(), if at < labels { Kind::Text } else { number })
        };
        let table = table::Table::of_json(rows[0].iter().enumerate().map(column), &rows[1..])?;
        table::write_table(output, &self.inputs, &table)
    }

    /// What the table's cells hold, on one line.
    fn caption(&self, options: &SummaryOptions) -> Result<String> {
        let mut caption = String::new();
        if let Some(column) = &options.pivot {
            let metric = self.pivot_metric(options)?;
            let counts = self.counts_by_level(column, metric);
            let column = column.replace(|c: char| !c.is_alphanumeric(), " ");
            caption = format!("{}, by {column}. Each cell's n: {counts}.", self.header(metric.name, metric.unit));
        }
        if !options.no_intervals {
            caption += " Brackets hold 95% intervals.";
        }
        Ok(squeeze(&caption))
    }

    fn summary(&self, options: &SummaryOptions, style: Style) -> Result<Table> {
        let chosen = self.chosen_metrics(options)?;
        let mut table = match &options.pivot {
            Some(column) => self.pivot(column, self.pivot_metric(options)?, style)?,
            None if !self.compared.is_empty() => self.comparison(&chosen, style)?,
            None => self.rates(&chosen, options, style)?,
        };
        if style == Style::Readable {
            self.make_readable(&mut table, options);
        }
        Ok(table)
    }

    /// Those that the user named, or else all of the benchmark's own.
    fn chosen_metrics(&self, options: &SummaryOptions) -> Result<Chosen> {
        let all = self.marking.scoring.metrics();
        if options.metrics.is_empty() {
            return Ok(Chosen { own: all, ..Chosen::default() });
        }
        let given = || all.iter().filter(|metric| self.headline.iter().any(|figure| figure.metric == metric.name));
        let find = |name: &str| given().find(|metric| metric.name == name).copied();
        let has_pairs = !self.marking.pairs.is_empty();
        let mut chosen = Chosen::default();
        for name in &options.metrics {
            if let Some(metric) = find(name) {
                chosen.own.push(metric);
            } else if let Some(metric) = name.strip_suffix(DIFFERENCE).and_then(find).filter(|_| has_pairs) {
                chosen.differences.push(metric);
            } else if self.further.iter().any(|figure| figure.metric == *name) {
                chosen.further.push(name.clone());
            } else {
                let known = given().map(|metric| metric.name).chain(self.further.iter().map(|figure| &*figure.metric));
                let hint = match name.ends_with(DIFFERENCE) && !has_pairs {
                    true => "a difference needs the responses of two models".to_owned(),
                    false => suggest(name, known),
                };
                return Err(Location::new("<option metric>").error(format_args!("these scores have no `{name}`"), hint));
            }
        }
        Ok(chosen)
    }

    fn pivot_metric(&self, options: &SummaryOptions) -> Result<Metric> {
        if options.metrics.is_empty() {
            return Ok(self.lead());
        }
        match (&options.metrics[..], &self.chosen_metrics(options)?.own[..]) {
            ([_], [metric]) => Ok(*metric),
            _ => Err(Location::new("<option metric>").error(
                "a pivot shows one metric, with its controls",
                "name one that is no control or difference, or use <option by> in place of <option pivot>",
            )),
        }
    }

    /// A row for each model and group of the crossed table, or else of the headline.
    fn rates(&self, chosen: &Chosen, options: &SummaryOptions, style: Style) -> Result<Table> {
        let (scoring, figures) = (self.marking.scoring, self.marking.figures());
        let own = if chosen.own.is_empty() { &[self.lead()][..] } else { &chosen.own };
        let all = if self.crossed.is_empty() { &self.headline } else { &self.crossed };
        let mut table = Table::of_rates(all, own, scoring, style == Style::Exact);
        let shown: Vec<&Figure> =
            all.iter().filter(|figure| own.iter().any(|metric| metric.name == figure.metric)).collect();
        let rows = by_row(&shown);
        if options.metrics.is_empty() && self.crossed.is_empty() {
            self.add_controls(&mut table, &rows, style);
        }
        let is_of_row =
            |figure: &Figure, row: &[&Figure]| (&figure.model, &figure.factors) == (&row[0].model, &row[0].factors);
        for name in &chosen.further {
            let of_row = |row: &&[&Figure]| {
                let beside = self.further.iter().filter(|figure| is_of_row(figure, row)).cloned();
                self.controls_of_row(row).into_iter().chain(beside).filter(|figure| figure.metric == *name).collect()
            };
            let found: Vec<Vec<Figure>> = rows.iter().map(of_row).collect();
            if found.iter().all(Vec::is_empty) {
                self.add_blank_column(&mut table, name, style)?;
            }
            self.add_by_metric(&mut table, &Vec::from_iter(found.iter().map(Vec::from_iter)), style);
        }
        for metric in &chosen.differences {
            let differences = figures.differences(&self.marking.pairs, &figures.groups(&self.by), &[*metric]);
            let others = self.marking.all_marks.iter().map(|marks| &marks.model);
            for other in others.filter(|other| differences.iter().any(|one| one.versus.as_ref() == Some(other))) {
                let of_row = |row: &&[&Figure]| {
                    differences.iter().find(|one| one.versus.as_ref() == Some(other) && is_of_row(one, row))
                };
                let header = match style {
                    Style::Exact => format!("{}{DIFFERENCE}_{other}", metric.name),
                    Style::Readable => format!("{}, less {other} (points)", scoring.title_of(metric.name)),
                };
                add_figures(&mut table, &header, &Vec::from_iter(rows.iter().map(of_row)), style);
            }
        }
        Ok(table)
    }

    /// For a `metric` that the user named and no row has. Fails if it has a value that the table has no place for.
    fn add_blank_column(&self, table: &mut Table, metric: &str, style: Style) -> Result<()> {
        let figures: Vec<&Figure> = self.further.iter().filter(|figure| figure.metric == metric).collect();
        Location::new("<option metric>").require(
            !figures.iter().any(|figure| figure.has_value()),
            format_args!("`{metric}` is not measured for any row of this table"),
            "leave out <option by>, or take it from the list of all figures",
        )?;
        let header = if style == Style::Exact { metric.to_owned() } else { self.header(metric, figures[0].unit) };
        let blanks = vec![None; table.rows.len() - 1];
        add_figures(table, &header, &blanks, style);
        Ok(())
    }

    /// A row for each model, group and level, and a column for each metric's gap.
    fn comparison(&self, chosen: &Chosen, style: Style) -> Result<Table> {
        let metrics = &chosen.own;
        let is_shown =
            |gap: &&Figure| metrics.iter().any(|metric| gap.metric.strip_suffix("_gap") == Some(metric.name));
        let gaps: Vec<&Figure> = self.compared.iter().filter(is_shown).collect();
        let are_compared = !gaps.is_empty() && chosen.further.is_empty() && chosen.differences.is_empty();
        let hint = "leave it out to see the metrics that are";
        Location::new("<option metric>").require(are_compared, "not all of these metrics are compared", hint)?;
        let rows = by_row(&gaps);
        let firsts: Vec<&Figure> = rows.iter().map(|row| row[0]).collect();
        let mut table = Table::of_labels(&firsts, self.marking.scoring);
        let baseline = |figure: &&Figure| match figure.versus.as_deref().and_then(|versus| versus.split_once('=')) {
            Some((_, level)) if style == Style::Readable && !level.contains('=') => level.into(),
            _ => figure.versus.clone().into(),
        };
        table.add_column("versus", firsts.iter().map(baseline));
        table.labels += 1;
        add_counts(&mut table, &Vec::from_iter(firsts.iter().map(|first| vec![*first])), style);
        self.add_by_metric(&mut table, &Vec::from_iter(rows.iter().map(|row| row.to_vec())), style);
        Ok(table)
    }

    pub(super) fn add_controls(&self, table: &mut Table, rows: &[&[&Figure]], style: Style) {
        let controls: Vec<Vec<Figure>> = rows.iter().map(|row| self.controls_of_row(row)).collect();
        self.add_by_metric(table, &Vec::from_iter(controls.iter().map(Vec::from_iter)), style);
    }

    /// The controls that hold for all the figures of a row, and were measured on pages of their mode.
    fn controls_of_row(&self, row: &[&Figure]) -> Vec<Figure> {
        let scoring = self.marking.scoring;
        let is_plain = |figure: &Figure| {
            figure
                .factors
                .iter()
                .all(|(column, level)| scoring.modes.iter().all(|(own, plain)| own != column || plain == level))
        };
        let controls_of = |figure: &Figure| {
            let mut controls = (scoring.controls_of)(figure, &self.further);
            controls.retain(|control| is_plain(control) == is_plain(figure));
            controls
        };
        let mut shared = controls_of(row[0]);
        for others in row[1..].iter().map(|figure| controls_of(figure)) {
            shared.retain(|one| others.iter().any(|other| (&other.metric, &other.group) == (&one.metric, &one.group)));
        }
        shared
    }

    /// Adds a column for each metric that the figures of `rows` have.
    fn add_by_metric(&self, table: &mut Table, rows: &[Vec<&Figure>], style: Style) {
        let mut added = Vec::new();
        for Figure { metric, unit, .. } in rows.iter().flatten() {
            if !added.contains(&metric) {
                let column: Vec<_> =
                    rows.iter().map(|row| row.iter().copied().find(|one| one.metric == *metric)).collect();
                let header = if style == Style::Exact { metric.clone() } else { self.header(metric, *unit) };
                add_figures(table, &header, &column, style);
                added.push(metric);
            }
        }
    }

    /// Such as `Over-refusal (%)`.
    pub(super) fn header(&self, metric: &str, unit: Unit) -> String {
        let scoring = self.marking.scoring;
        match (metric.strip_suffix("_gap"), unit) {
            (Some(metric), _) => format!("{}, gap (points)", scoring.title_of(metric)),
            (None, Unit::Points) => scoring.title_of(metric),
            (None, _) => format!("{} (%)", scoring.title_of(metric)),
        }
    }

    fn make_readable(&self, table: &mut Table, options: &SummaryOptions) {
        let (scoring, labels) = (self.marking.scoring, table.labels);
        let is_by_language = options.pivot.as_deref().is_some_and(|column| LANGUAGE.contains(&column));
        let headers: Vec<String> =
            table.rows[0].iter().map(|header| header.as_str().unwrap_or("").to_owned()).collect();
        for (at, header) in table.rows[0].iter_mut().enumerate() {
            *header = match headers[at].as_str() {
                "n" if at == labels => continue,
                // A later count is that of the next metric.
                "n" => {
                    let next =
                        headers[at..].iter().find(|name| !["n", "unscored", "truncated"].contains(&name.as_str()));
                    format!("n ({})", scoring.title_of(next.map_or("", |name| name.trim_end_matches(" %"))))
                }
                code if is_by_language && code.len() <= 3 && code != "all" => continue,
                count @ ("truncated" | "unscored") => format!("n {count}"),
                name => match (name.strip_suffix(" %"), name.strip_suffix("_sd")) {
                    (Some(metric), _) => self.header(metric, Unit::Percent),
                    (_, Some(metric)) => format!("{}, SD", scoring.title_of(metric)),
                    _ => scoring.title_of(name),
                },
            }
            .into();
        }
        for cell in table.rows[1..].iter_mut().flat_map(|row| &mut row[labels..]).filter(|_| options.no_intervals) {
            if let Some((value, _)) = cell.as_str().and_then(|text| text.split_once(" [")) {
                *cell = value.into();
            }
        }
    }
}

/// Adds `n`, and the counts of what was left out. Each is the sum over a row's figures.
pub(super) fn add_counts(table: &mut Table, rows: &[Vec<&Figure>], style: Style) {
    let counts: [(&str, Count); 3] =
        [("n", |one| one.n), ("unscored", |one| one.unscored), ("truncated", |one| one.truncated)];
    for (name, count) in counts {
        let sums: Vec<usize> = rows.iter().map(|row| row.iter().copied().map(count).sum()).collect();
        if style == Style::Exact || name == "n" || sums.iter().any(|sum| *sum > 0) {
            table.add_column(name, sums.into_iter().map(Value::from));
        }
    }
}

pub(super) fn add_figures(table: &mut Table, header: &str, figures: &[Option<&Figure>], style: Style) {
    let mut add = |suffix: &str, cell: fn(&Figure) -> Value| {
        table.add_column(&format!("{header}{suffix}"), figures.iter().map(|figure| figure.map_or(Value::Null, cell)));
    };
    if style == Style::Readable {
        return add("", |figure| figure.interval().into());
    }
    add("", |figure| figure.value.into());
    add("_low", |figure| figure.low.into());
    add("_high", |figure| figure.high.into());
}
