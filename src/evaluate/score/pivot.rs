//! A summary with a row for each model and a column for each level of one factor.

use super::Scores;
use super::figures::Figure;
use super::groups::{Factors, LANGUAGE, is_english};
use super::summary::{Style, add_counts, add_figures};
use super::tables::Table;
use crate::base::error::{Location, Result};
use crate::evaluate::metric::Metric;

impl Scores {
    /// A row for each model and each group of the other columns, and a column for each level of `column`.
    pub(super) fn pivot(&self, column: &str, metric: Metric, style: Style) -> Result<Table> {
        let (figures, scoring) = (self.marking.figures(), self.marking.scoring);
        Location::new("<option pivot>").require(
            self.marking.items.has(column),
            format_args!("the scored items have no column `{column}`"),
            "name a column of the items, and add it to <option by>",
        )?;
        let cells = self.pivot_cells(column, metric);
        // Modes and variants are never pooled, so they have no total.
        let has_total = !scoring.plain_levels().any(|(own, _)| own.eq_ignore_ascii_case(column));
        let totals =
            if has_total { figures.rates(&figures.groups(&self.other_columns(column)), &[metric]) } else { Vec::new() };

        let (mut labels, mut rows) = (Vec::<Figure>::new(), Vec::<Vec<&Figure>>::new());
        for (cell, factors) in cells.iter().zip(self.row_factors(column, &cells)) {
            match labels.iter().position(|row| (&row.model, &row.factors) == (&cell.model, &factors)) {
                Some(at) => rows[at].push(cell),
                None => {
                    // The models of one group stand together.
                    let at = labels.iter().rposition(|row| row.factors == factors).map_or(labels.len(), |at| at + 1);
                    labels.insert(at, Figure { factors, ..cell.clone() });
                    rows.insert(at, vec![cell]);
                }
            }
        }
        let mut table = Table::of_labels(&Vec::from_iter(&labels), scoring);
        let total_of =
            |row: &Figure| totals.iter().find(|one| (&one.model, &one.factors) == (&row.model, &row.factors));
        let totals: Vec<Option<&Figure>> = labels.iter().map(total_of).collect();
        // An item may be at several levels, so the total's counts are better than a sum.
        let counted: Vec<Vec<&Figure>> =
            rows.iter().zip(&totals).map(|(row, total)| total.map_or(row.clone(), |total| vec![total])).collect();
        add_counts(&mut table, &counted, style);
        for own in levels(column, &cells) {
            let column: Vec<_> = rows.iter().map(|row| row.iter().copied().find(|cell| level(cell) == own)).collect();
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

    /// Such as `en 120, es 28 to 30`.
    pub(super) fn counts_by_level(&self, column: &str, metric: Metric) -> String {
        let cells = self.pivot_cells(column, metric);
        let spell = |own: &str| {
            let counts = || cells.iter().filter(|cell| level(cell) == own).map(|cell| cell.n);
            let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
            if least == most { format!("{own} {least}") } else { format!("{own} {least} to {most}") }
        };
        levels(column, &cells).into_iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    /// A figure for each model, each group of the other columns and each level of `column`, which is its last factor.
    fn pivot_cells(&self, column: &str, metric: Metric) -> Vec<Figure> {
        let figures = self.marking.figures();
        figures.rates(&figures.groups(&[self.other_columns(column), vec![column.to_owned()]].concat()), &[metric])
    }

    fn other_columns(&self, pivot: &str) -> Vec<String> {
        self.by.iter().filter(|name| !name.eq_ignore_ascii_case(pivot)).cloned().collect()
    }

    /// For each of `cells`, the factors that name its row. If every photo is also handwritten, a pivot by capture leaves
    /// the writing out, so that photos stand beside clean pages.
    fn row_factors(&self, column: &str, cells: &[Figure]) -> Vec<Factors> {
        let is_mode = |name: &str| self.marking.scoring.modes.iter().any(|(mode, _)| mode.eq_ignore_ascii_case(name));
        let mut all: Vec<Factors> = cells.iter().map(|cell| cell.factors[..cell.factors.len() - 1].to_vec()).collect();
        let modes =
            |cell: &Figure| -> Factors { cell.factors.iter().filter(|(name, _)| is_mode(name)).cloned().collect() };
        let has_one_mode =
            |cell: &Figure| cells.iter().all(|other| level(other) != level(cell) || modes(other) == modes(cell));
        if is_mode(column) && cells.iter().all(has_one_mode) {
            all.iter_mut().for_each(|factors| factors.retain(|(name, _)| !is_mode(name)));
        }
        all
    }
}

/// The level of the pivot's column that one of its cells is at.
fn level(cell: &Figure) -> &str {
    cell.factors.last().map_or("", |(_, level)| level)
}

/// In the order of the items, but with English before other languages.
fn levels<'a>(column: &str, cells: &'a [Figure]) -> Vec<&'a str> {
    let mut levels = Vec::new();
    for own in cells.iter().map(level) {
        if !levels.contains(&own) {
            levels.push(own);
        }
    }
    levels.sort_by_key(|own| !(LANGUAGE.contains(&column) && is_english(own)));
    levels
}
