//! Two factors against each other: empty and thin cells, and whether they are confounded.

use serde::Serialize;

use super::balance::{SIGNIFICANT, p_value};
use super::factors::Coded;
use super::finding::{Log, Severity, percent, quoted};
use super::joint::Joint;
use crate::base::text::{number, rounded};

/// A cell with fewer rows is thin.
pub(super) const THIN: usize = 5;
/// The values of Cramér's V that Cohen calls a large and a medium effect.
const CONFOUNDED: f64 = 0.5;
const ASSOCIATED: f64 = 0.3;
/// A factor with more values, or combinations of them, is not crossed.
pub(super) const MOST_VALUES: usize = 250;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Cross {
    pub columns: [String; 2],
    /// With Bergsma's (2013) correction for bias.
    pub cramers_v: f64,
    pub chi_square: f64,
    pub p: f64,
    pub empty_cells: usize,
    pub thin_cells: usize,
    /// Of each column, the largest first. A list counts as its combination, and rows that lack either are left out.
    pub levels: [Vec<String>; 2],
    pub counts: Vec<Vec<usize>>,
}

impl Cross {
    /// `None` if the rows that have both show only one value of either.
    pub fn new(a: &Coded, b: &Coded, joint: &Joint<'_>) -> Option<Self> {
        let all = joint.cross(a, b);
        let has = |factor: &Coded, at: usize| !factor.combinations[at].is_empty();
        let ordered = |own: &Coded, other: &Coded, cell: &dyn Fn(usize, usize) -> usize| {
            let total = |at: usize| {
                (0..other.combinations.len()).filter(|to| has(other, *to)).map(|to| cell(at, to)).sum::<usize>()
            };
            let mut totals: Vec<(usize, usize)> =
                (0..own.combinations.len()).filter(|at| has(own, *at)).map(|at| (at, total(at))).collect();
            totals.retain(|(_, total)| *total > 0);
            totals.sort_by_key(|(_, total)| std::cmp::Reverse(*total));
            totals
        };
        let (down, across) = (ordered(a, b, &|at, to| all[at][to]), ordered(b, a, &|at, to| all[to][at]));
        if down.len() < 2 || across.len() < 2 {
            return None;
        }
        let counts: Vec<Vec<usize>> =
            down.iter().map(|(at, _)| across.iter().map(|(to, _)| all[*at][*to]).collect()).collect();
        let (n, mut chi_square) = (down.iter().map(|(_, total)| total).sum::<usize>() as f64, 0.0);
        for (row, (_, own)) in counts.iter().zip(&down) {
            for (count, (_, other)) in row.iter().zip(&across) {
                let expected = *own as f64 * *other as f64 / n;
                chi_square += (*count as f64 - expected).powi(2) / expected;
            }
        }
        let [rows, columns] = [down.len(), across.len()].map(|size| size as f64 - 1.0);
        let room = [rows, columns].map(|size| size - size * size / (n - 1.0)).into_iter().fold(f64::MAX, f64::min);
        let excess = (chi_square / n - rows * columns / (n - 1.0)).max(0.0);
        let cells = |test: fn(usize) -> bool| counts.iter().flatten().filter(|count| test(**count)).count();
        Some(Self {
            columns: [a.name.clone(), b.name.clone()],
            cramers_v: if room > 0.0 { (excess / room).sqrt().min(1.0) } else { 0.0 },
            chi_square,
            p: p_value(chi_square, (down.len() - 1) * (across.len() - 1)),
            empty_cells: cells(|count| count == 0),
            thin_cells: cells(|count| (1..THIN).contains(&count)),
            levels: [(a, &down), (b, &across)]
                .map(|(factor, totals)| totals.iter().map(|(at, _)| factor.combination(*at)).collect()),
            counts,
        })
    }

    /// Each cell's row and column.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.levels[0].len()).flat_map(|down| (0..self.levels[1].len()).map(move |across| (down, across)))
    }

    /// The counts that independent factors would give.
    pub fn expected(&self) -> Vec<Vec<f64>> {
        let of_column: Vec<usize> = (0..self.levels[1].len()).map(|at| self.column_total(at)).collect();
        let total = of_column.iter().sum::<usize>() as f64;
        let of_row = |own: usize| of_column.iter().map(|other| own as f64 * *other as f64 / total).collect();
        self.counts.iter().map(|row| of_row(row.iter().sum())).collect()
    }

    fn column_total(&self, across: usize) -> usize {
        self.counts.iter().map(|row| row[across]).sum()
    }

    /// Whether each value of one factor goes with exactly one of the other, as a code goes with its name.
    pub fn is_one_to_one(&self) -> bool {
        let [down, across] = self.levels.each_ref().map(Vec::len);
        down == across && self.empty_cells == down * across - down && self.p < SIGNIFICANT
    }

    pub fn is_confounded(&self) -> bool {
        self.cramers_v >= CONFOUNDED && self.p < SIGNIFICANT
    }

    /// Adds its findings to `log`. Confounded factors have gaps too, so those are reported only of factors that are
    /// not.
    pub fn describe(&self, log: &mut Log<'_>) {
        if self.cramers_v >= ASSOCIATED && self.p < SIGNIFICANT {
            self.describe_association(log);
        }
        if !self.is_confounded() {
            self.describe_gaps(log);
        }
    }

    fn describe_association(&self, log: &mut Log<'_>) {
        let ([a, b], expected) = (self.columns.each_ref().map(|name| quoted(name)), self.expected());
        let excess = |(down, across): (usize, usize)| self.counts[down][across] as f64 - expected[down][across];
        let (down, across) = self.cells().max_by(|x, y| excess(*x).total_cmp(&excess(*y))).unwrap_or_default();
        let (severity, verb) = match self.is_confounded() {
            true => (Severity::Warning, "are confounded"),
            false => (Severity::Note, "go together"),
        };
        let (of_row, total) = (self.counts[down].iter().sum::<usize>(), self.counts.iter().flatten().sum::<usize>());
        let consequence = match self.is_one_to_one() {
            true => format!("They are one factor under two names, so only {a} is reported."),
            false => format!("A score difference by {a} may really be caused by {b}."),
        };
        let message = format!(
            "{a} and {b} {verb} (Cramér's V {}): {} of the {} rows are {}, against {} of all. {consequence}",
            rounded(self.cramers_v, 2),
            percent(self.counts[down][across] as f64 / of_row as f64),
            quoted(&self.levels[0][down]),
            quoted(&self.levels[1][across]),
            percent(self.column_total(across) as f64 / total as f64)
        );
        log.say(severity, "confounded", self.cramers_v * 0.5, message)
            .naming(&self.columns[0], Some(&self.levels[0][down]));
    }

    fn describe_gaps(&self, log: &mut Log<'_>) {
        let (cells, rows) = (self.cells().count(), self.counts.iter().flatten().sum::<usize>());
        // Empty cells are expected in a cross-table that has too few rows to fill it.
        if self.empty_cells + self.thin_cells == 0 || rows < 2 * THIN * cells || cells > 100 {
            return;
        }
        let [a, b] = self.columns.each_ref().map(|name| quoted(name));
        let (down, across) = self.cells().min_by_key(|(down, across)| self.counts[*down][*across]).unwrap_or_default();
        let needed: usize = self.counts.iter().flatten().map(|count| THIN.saturating_sub(*count)).sum();
        let message = format!(
            "The {cells} cells of {a} by {b} have gaps ({} empty, {} with under {THIN} rows), such as {} with {}. \
             Rows needed to fill them: {}.",
            self.empty_cells,
            self.thin_cells,
            quoted(&self.levels[0][down]),
            quoted(&self.levels[1][across]),
            number(needed)
        );
        let is_gap = self.counts[down][across] == 0 && self.expected()[down][across] >= 2.0 * THIN as f64;
        let severity = if is_gap { Severity::Warning } else { Severity::Note };
        let extent = (self.empty_cells + self.thin_cells) as f64 / cells as f64 * 0.2;
        log.say(severity, "thin-cells", extent, message).naming(&self.columns[0], Some(&self.levels[0][down]));
    }
}
