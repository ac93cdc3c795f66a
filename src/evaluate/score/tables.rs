//! Lays figures out as a table: for a terminal, or as CSV, Markdown or LaTeX.

use serde_json::Value;

use super::figures::Figure;
use crate::dataset::report::Grid;
use crate::evaluate::metric::{Metric, Unit};
use crate::evaluate::scorer::Scoring;

pub(crate) fn percent(value: f64) -> String {
    Unit::Fraction.spelt(value)
}

/// `text` with no character that Markdown would act on.
pub(super) fn markdown_text(text: &str) -> String {
    text.chars().map(|c| if "\\`*_[]<>|&~$".contains(c) { format!("\\{c}") } else { c.into() }).collect()
}

/// Reads one of a figure's counts of items, such as `n`.
pub(super) type Count = fn(&Figure) -> usize;

/// Text in its first `labels` columns, and numbers in the rest. The first row is the header.
pub(super) struct Table {
    pub labels: usize,
    pub rows: Vec<Vec<Value>>,
}

/// The figures of each model and group, which must stand together.
pub(super) fn by_row<'a, 'b>(figures: &'a [&'b Figure]) -> Vec<&'a [&'b Figure]> {
    figures.chunk_by(|a, b| (&a.model, &a.factors) == (&b.model, &b.factors)).collect()
}

impl Table {
    /// A row for each of `figures`, with only its model and its group's levels.
    pub fn of_labels(figures: &[&Figure], scoring: &Scoring) -> Self {
        let mut longest_first = figures.to_vec();
        longest_first.sort_by_key(|figure| usize::MAX - figure.factors.len());
        let mut factors: Vec<&str> = Vec::new();
        for (column, _) in longest_first.iter().flat_map(|figure| &figure.factors) {
            if !factors.contains(&column.as_str()) {
                factors.push(column);
            }
        }
        let header = ["model"].iter().chain(&factors).map(|name| Value::from(*name)).collect();
        let row = |figure: &&Figure| {
            let levels = factors.iter().map(|column| level(figure, column, scoring));
            [figure.model.as_str()].into_iter().chain(levels).map(Value::from).collect()
        };
        Self { labels: 1 + factors.len(), rows: [header].into_iter().chain(figures.iter().map(row)).collect() }
    }

    pub fn add_column(&mut self, header: &str, cells: impl Iterator<Item = Value>) {
        let column = [header.into()].into_iter().chain(cells);
        self.rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
    }

    /// A row for each model and group, and for each metric a column or, if `exact`, three. A metric's counts
    /// stand before it, unless they are those of the one before. Only an `exact` table has a count that is always 0.
    pub fn of_rates(figures: &[Figure], metrics: &[Metric], scoring: &Scoring, exact: bool) -> Self {
        let figures: Vec<&Figure> =
            figures.iter().filter(|figure| metrics.iter().any(|metric| metric.name == figure.metric)).collect();
        let cells = by_row(&figures);
        let mut table = Self::of_labels(&cells.iter().map(|cell| cell[0]).collect::<Vec<_>>(), scoring);
        if figures.iter().any(|figure| figure.condition.is_some()) {
            table.add_column("condition", cells.iter().map(|cell| cell[0].condition.clone().into()));
            table.labels += 1;
        }
        let mut before = Vec::<Option<&Figure>>::new();
        for Metric { name, unit, .. } in metrics {
            let own: Vec<_> =
                cells.iter().map(|cell| cell.iter().copied().find(|figure| figure.metric == *name)).collect();
            if !own.iter().flatten().any(|figure| exact || *name != "blocked" || figure.value > 0.0) {
                continue;
            }
            let mut add = |header: String, cell: &dyn Fn(&Figure) -> Value| {
                table.add_column(&header, own.iter().map(|figure| figure.map_or(Value::Null, cell)));
            };
            let counts = |figure: &Option<&Figure>| figure.map(|figure| (figure.n, figure.unscored, figure.truncated));
            if before.is_empty()
                || own.iter().zip(&before).any(|(own, other)| own.is_some() && counts(own) != counts(other))
            {
                let of = if before.is_empty() || !exact { String::new() } else { format!("{name}_") };
                add(format!("{of}n"), &|figure| figure.n.into());
                if *unit != Unit::Fraction || own.iter().flatten().any(|figure| figure.unscored > 0) {
                    add(format!("{of}unscored"), &|figure| figure.unscored.into());
                }
                if exact || own.iter().flatten().any(|figure| figure.truncated > 0) {
                    add(format!("{of}truncated"), &|figure| figure.truncated.into());
                }
                before.clone_from(&own);
            }
            if exact {
                add((*name).to_owned(), &|figure| figure.value.into());
                add(format!("{name}_low"), &|figure| figure.low.into());
                add(format!("{name}_high"), &|figure| figure.high.into());
            } else {
                add(format!("{name}{}", if *unit == Unit::Points { "" } else { " %" }), &|figure| {
                    figure.interval().into()
                });
            }
            if own.iter().flatten().any(|figure| figure.sd > Some(0.0)) {
                let spelt = |sd: f64| if exact { sd.into() } else { Value::from(unit.spelt(sd)) };
                add(format!("{name}_sd"), &|figure| figure.sd.map_or(Value::Null, spelt));
            }
        }
        table
    }

    /// A row for each figure.
    pub fn of_figures(figures: &[Figure]) -> Self {
        let in_papers_units = figures.iter().any(|figure| figure.unit != Unit::Fraction);
        let mut counts: Vec<(&str, Count)> = vec![("n", |figure| figure.n)];
        if in_papers_units || figures.iter().any(|figure| figure.unscored > 0) {
            counts.push(("unscored", |figure| figure.unscored));
        }
        if figures.iter().any(|figure| figure.truncated > 0) {
            counts.push(("truncated", |figure| figure.truncated));
        }
        let row = |figure: &Figure| {
            let (mut model, mut group) = (figure.model.clone(), figure.group.clone());
            let compared = if figure.metric.ends_with("_gap") { &mut group } else { &mut model };
            compared.extend(figure.versus.iter().map(|versus| format!(" less {versus}")));
            group.extend(figure.condition.iter().map(|condition| format!(" ({condition})")));
            let counts = counts.iter().map(|(_, count)| count(figure).to_string());
            let cells = [model, figure.metric.clone(), group].into_iter().chain(counts).chain([figure.interval()]);
            cells.map(Value::from).collect()
        };
        let names = ["model", "metric", "group"].into_iter().chain(counts.iter().map(|(name, _)| *name));
        let header = names.chain([if in_papers_units { "value" } else { "%" }]).map(Value::from).collect();
        Self { labels: 3, rows: [header].into_iter().chain(figures.iter().map(row)).collect() }
    }

    pub fn grid(&self) -> Grid {
        Grid::of_texts(self.texts(str::to_owned), self.labels)
    }

    pub fn has_rows(&self) -> bool {
        self.rows.len() > 1
    }

    pub fn plain(&self) -> String {
        self.lines(str::to_owned, "", "  ", "").iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    pub fn markdown(&self) -> String {
        let mut lines = self.lines(markdown_text, "| ", " | ", " |");
        lines.insert(1, format!("|{}{}", "---|".repeat(self.labels), "---:|".repeat(self.rows[0].len() - self.labels)));
        lines.join("\n") + "\n"
    }

    pub fn latex(&self) -> String {
        let escape = |c: char| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            // After the `\\` that ends a row, these would be read as its options.
            '[' | '*' => format!("{{{c}}}"),
            '\\' => r"\textbackslash{}".to_owned(),
            '~' => r"\textasciitilde{}".to_owned(),
            '^' => r"\textasciicircum{}".to_owned(),
            '<' => r"\textless{}".to_owned(),
            '>' => r"\textgreater{}".to_owned(),
            '|' => r"\textbar{}".to_owned(),
            _ => c.into(),
        };
        let lines = self.lines(|text| text.chars().map(escape).collect(), "", " & ", r" \\");
        let columns = "l".repeat(self.labels) + &"r".repeat(self.rows[0].len() - self.labels);
        format!(
            "% Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\n\\midrule\n{}\n\\bottomrule\n\\end{{tabular}}\n",
            lines[0],
            lines[1..].join("\n")
        )
    }

    /// The rows with their columns lined up.
    fn lines(&self, escape: impl Fn(&str) -> String, start: &str, between: &str, end: &str) -> Vec<String> {
        crate::base::text::aligned(&self.texts(escape), self.labels, between)
            .iter()
            .map(|line| format!("{start}{line}{end}"))
            .collect()
    }

    /// Labels go through `escape`, and the header does too.
    fn texts(&self, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let text = |row: usize, (at, cell): (usize, &Value)| match cell {
            Value::String(text) if row == 0 || at < self.labels => escape(&crate::base::text::squeeze(text)),
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        self.rows
            .iter()
            .enumerate()
            .map(|(at, row)| row.iter().enumerate().map(|cell| text(at, cell)).collect())
            .collect()
    }
}

/// The value of `column` in a figure's group, which does not name the plain mode.
fn level<'a>(figure: &'a Figure, column: &str, scoring: &Scoring) -> &'a str {
    let named = figure.factors.iter().map(|(column, level)| (column.as_str(), level.as_str()));
    named
        .chain(scoring.plain_levels().map(|(column, plain)| (*column, *plain)))
        .find(|(name, _)| *name == column)
        .map_or("", |(_, level)| level)
}
