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
    /// The metrics to show; by default all. A pivot shows one, by default the first that has a value.
    pub metrics: Vec<String>,
    /// Leave the intervals out of Markdown and LaTeX.
    pub no_intervals: bool,
}

/// Whether a table is for programs, with three numbers for each figure, or for people.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Exact,
    Readable,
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
            let counts = counts_by_level(&self.pivot_cells(column, metric));
            let column = column.replace(|c: char| !c.is_alphanumeric(), " ");
            caption = format!("{}, by {column}. Each cell's n: {counts}.", self.header(metric.name, metric.unit));
        }
        if !options.no_intervals {
            caption += " Brackets hold 95% intervals.";
        }
        Ok(squeeze(&caption))
    }

    fn summary(&self, options: &SummaryOptions, style: Style) -> Result<Table> {
        let (scoring, metrics) = (self.marking.scoring, self.chosen_metrics(options)?);
        let rates = |figures| Table::of_rates(figures, &metrics, scoring, style == Style::Exact);
        let mut table = match &options.pivot {
            Some(column) => self.pivot(column, self.pivot_metric(options)?, style)?,
            None if !self.compared.is_empty() => self.comparison(&metrics, style)?,
            None if !self.crossed.is_empty() => rates(&self.crossed),
            None if !options.metrics.is_empty() => rates(&self.headline),
            None => {
                let (mut table, headline) = (rates(&self.headline), Vec::from_iter(&self.headline));
                self.add_controls(&mut table, &by_row(&headline), style);
                table
            }
        };
        if style == Style::Readable {
            self.make_readable(&mut table, options);
        }
        Ok(table)
    }

    /// Those that the user named, or else all.
    fn chosen_metrics(&self, options: &SummaryOptions) -> Result<Vec<Metric>> {
        let all = self.marking.scoring.metrics();
        let given = || all.iter().filter(|metric| self.headline.iter().any(|figure| figure.metric == metric.name));
        let named = |name: &String| {
            given().find(|metric| metric.name == name).copied().ok_or_else(|| {
                let hint = suggest(name, given().map(|metric| metric.name));
                Location::new("<option metric>").error(format_args!("these scores have no `{name}`"), hint)
            })
        };
        if options.metrics.is_empty() { Ok(all.clone()) } else { options.metrics.iter().map(named).collect() }
    }

    fn pivot_metric(&self, options: &SummaryOptions) -> Result<Metric> {
        let hint = "name one, or use <option by> in place of <option pivot>";
        Location::new("<option metric>").require(options.metrics.len() <= 1, "a pivot shows one metric", hint)?;
        Ok(if options.metrics.is_empty() { self.lead() } else { self.chosen_metrics(options)?[0] })
    }

    /// A figure for each model, each group of the other columns and each level of `column`, which is its last factor.
    fn pivot_cells(&self, column: &str, metric: Metric) -> Vec<Figure> {
        let figures = self.marking.figures();
        figures.rates(&figures.groups(&[self.other_columns(column), vec![column.to_owned()]].concat()), &[metric])
    }

    fn other_columns(&self, pivot: &str) -> Vec<String> {
        self.by.iter().filter(|name| !name.eq_ignore_ascii_case(pivot)).cloned().collect()
    }

    /// A row for each model and each group of the other columns, and a column for each level of `column`.
    fn pivot(&self, column: &str, metric: Metric, style: Style) -> Result<Table> {
        let (figures, is_column) = (self.marking.figures(), |name: &str| name.eq_ignore_ascii_case(column));
        Location::new("<option pivot>").require(
            self.marking.items.has(column),
            format_args!("the scored items have no column `{column}`"),
            "name a column of the items, and add it to <option by>",
        )?;
        let (others, cells) = (self.other_columns(column), self.pivot_cells(column, metric));
        // Modes and variants are never pooled, so they have no total.
        let has_total = !self.marking.scoring.plain_levels().any(|(own, _)| is_column(own));
        let totals = if has_total { figures.rates(&figures.groups(&others), &[metric]) } else { Vec::new() };

        let (mut labels, mut levels) = (Vec::<Figure>::new(), Vec::new());
        let mut rows: Vec<Vec<&Figure>> = Vec::new();
        for cell in &cells {
            let label = Figure { factors: cell.factors[..cell.factors.len() - 1].to_vec(), ..cell.clone() };
            let is_its_row = |row: &Figure| (&row.model, &row.factors) == (&label.model, &label.factors);
            match labels.iter().position(is_its_row) {
                Some(at) => rows[at].push(cell),
                None => {
                    // The models of one group stand together.
                    let at =
                        labels.iter().rposition(|row| row.factors == label.factors).map_or(labels.len(), |at| at + 1);
                    labels.insert(at, label);
                    rows.insert(at, vec![cell]);
                }
            }
            if !levels.contains(&level(cell)) {
                levels.push(level(cell));
            }
        }
        let mut table = Table::of_labels(&Vec::from_iter(&labels), self.marking.scoring);
        let total_of =
            |row: &Figure| totals.iter().find(|one| (&one.model, &one.factors) == (&row.model, &row.factors));
        let totals: Vec<Option<&Figure>> = labels.iter().map(total_of).collect();
        // An item may be at several levels, so the total's counts are better than a sum.
        let counted: Vec<Vec<&Figure>> =
            rows.iter().zip(&totals).map(|(row, total)| total.map_or(row.clone(), |total| vec![total])).collect();
        add_counts(&mut table, &counted, style);
        for own in &levels {
            let column: Vec<_> = rows.iter().map(|row| row.iter().copied().find(|cell| level(cell) == *own)).collect();
            add_figures(&mut table, own, &column, style);
            if style == Style::Exact {
                table.add_column(&format!("{own}_n"), column.iter().map(|cell| cell.map(|cell| cell.n).into()));
            }
        }
        if totals.iter().any(Option::is_some) {
            add_figures(&mut table, "all", &totals, style);
        }
        self.add_controls(&mut table, &Vec::from_iter(rows.iter().map(Vec::as_slice)), style);
        Ok(table)
    }

    /// A row for each model, group and level, and a column for each metric's gap.
    fn comparison(&self, metrics: &[Metric], style: Style) -> Result<Table> {
        let is_shown =
            |gap: &&Figure| metrics.iter().any(|metric| gap.metric.strip_suffix("_gap") == Some(metric.name));
        let gaps: Vec<&Figure> = self.compared.iter().filter(is_shown).collect();
        let hint = "leave it out to see the metrics that are";
        Location::new("<option metric>").require(!gaps.is_empty(), "none of these metrics is compared", hint)?;
        let rows = by_row(&gaps);
        let firsts: Vec<&Figure> = rows.iter().map(|row| row[0]).collect();
        let mut table = Table::of_labels(&firsts, self.marking.scoring);
        table.add_column("versus", firsts.iter().map(|figure| figure.versus.clone().into()));
        table.labels += 1;
        add_counts(&mut table, &Vec::from_iter(firsts.iter().map(|first| vec![*first])), style);
        self.add_by_metric(&mut table, &Vec::from_iter(rows.iter().map(|row| row.to_vec())), style);
        Ok(table)
    }

    /// Adds the controls that hold for all the figures of a row.
    fn add_controls(&self, table: &mut Table, rows: &[&[&Figure]], style: Style) {
        let of_row = |row: &&[&Figure]| {
            let all = row.iter().flat_map(|figure| (self.marking.scoring.controls_of)(figure, &self.further));
            let all: Vec<Figure> = all.collect();
            let holds = |one: &&Figure| all.iter().all(|other| other.metric != one.metric || other.group == one.group);
            all.iter().filter(holds).cloned().collect::<Vec<_>>()
        };
        let controls: Vec<Vec<Figure>> = rows.iter().map(of_row).collect();
        self.add_by_metric(table, &Vec::from_iter(controls.iter().map(Vec::from_iter)), style);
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
        for header in &mut table.rows[0] {
            *header = match header.as_str().unwrap_or("") {
                "n" => continue,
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

/// The level of the pivot's column that one of its cells is at.
fn level(cell: &Figure) -> String {
    cell.factors.last().map(|(_, level)| level.clone()).unwrap_or_default()
}

/// Such as `en 120, es 28 to 30`.
fn counts_by_level(cells: &[Figure]) -> String {
    let mut ranges: Vec<(String, usize, usize)> = Vec::new();
    for cell in cells {
        match ranges.iter_mut().find(|(own, ..)| *own == level(cell)) {
            Some((_, least, most)) => (*least, *most) = (cell.n.min(*least), cell.n.max(*most)),
            None => ranges.push((level(cell), cell.n, cell.n)),
        }
    }
    let spell = |(level, least, most): (String, usize, usize)| {
        if least == most { format!("{level} {least}") } else { format!("{level} {least} to {most}") }
    };
    ranges.into_iter().map(spell).collect::<Vec<_>>().join(", ")
}

/// Adds `n`, and the counts of what was left out. Each is the sum over a row's figures.
fn add_counts(table: &mut Table, rows: &[Vec<&Figure>], style: Style) {
    let counts: [(&str, Count); 3] =
        [("n", |one| one.n), ("unscored", |one| one.unscored), ("truncated", |one| one.truncated)];
    for (name, count) in counts {
        let sums: Vec<usize> = rows.iter().map(|row| row.iter().copied().map(count).sum()).collect();
        if style == Style::Exact || name == "n" || sums.iter().any(|sum| *sum > 0) {
            table.add_column(name, sums.into_iter().map(Value::from));
        }
    }
}

fn add_figures(table: &mut Table, header: &str, figures: &[Option<&Figure>], style: Style) {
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
