//! The sampling design: the strata and the allocation rule. A sample also needs only a size and a seed.

use serde::Serialize;

use super::allocation::{AllocationRule, Quotas};
use super::factor::NONE;
use super::matching::{Matching, Points};
use super::rounding::bounds;
use super::strata::Strata;
use super::{Allocation, Chosen};
use crate::base::seed::Seed;
use crate::base::text::number;

/// One label of one column of the strata.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Margin {
    /// The column.
    pub column: String,
    /// A category, an entry of a list, or a range.
    pub label: String,
    /// The input's rows with it.
    pub rows: usize,
    /// How many of them the allocation asks for.
    pub share: f64,
    /// How many were chosen.
    pub chosen: usize,
}

impl Margin {
    /// A warning about the rows that have no label in this column.
    fn unlabelled_warning(&self) -> String {
        format!(
            "`{}` is empty or `{NONE}` in {} rows, which count as a label and give {} of the chosen rows. To leave out \
             empty ones, run `privforge clean --drop-missing` first",
            self.column,
            number(self.rows),
            number(self.chosen)
        )
    }
}

pub(super) struct Design {
    pub strata: Strata,
    pub rule: AllocationRule,
}

impl Design {
    /// The fewest rows that a coreset can have.
    pub fn min_size(&self) -> usize {
        self.rule.floors(&self.strata).iter().sum::<usize>().max(1)
    }

    /// The units whose distribution best matches that of all `points`.
    pub fn choose(&self, points: &Points, families: &[usize], quotas: &Quotas, seed: Seed) -> Vec<usize> {
        let (classes, masses) = (&self.strata.class_of, &self.strata.units.masses);
        Matching { points, classes, masses, families, quotas: &quotas.units, weights: &quotas.weights, seed }.choose()
    }

    /// The rows of `units`, with their weights. `weight` gives the sampling weight of a class.
    pub fn rows(&self, units: impl IntoIterator<Item = usize>, weight: impl Fn(usize) -> f64) -> Vec<Chosen> {
        let Strata { units: all, class_of, .. } = &self.strata;
        let rows = |unit: usize| {
            let weight = weight(class_of[unit]);
            all.rows_of(unit).iter().map(move |row| Chosen { row: *row, weight: weight * all.input_weights[*row] })
        };
        units.into_iter().flat_map(rows).collect()
    }

    /// Each label's marginal count, and a warning for each way in which `quotas` miss the allocation rule.
    pub fn margins_and_warnings(&self, quotas: &Quotas) -> (Vec<Margin>, Vec<String>) {
        let Strata { cells, tallies, labels, .. } = &self.strata;
        let shares = self.strata.tally(quotas.shares.iter().copied());
        let chosen = self.strata.tally(quotas.units.iter().map(|units| *units as f64));
        let margin = |(at, (column, label)): (usize, &(String, String))| {
            let (column, label) = (column.clone(), label.clone());
            Margin { column, label, rows: tallies[at].rows, share: shares[at], chosen: chosen[at] as usize }
        };
        let margins: Vec<Margin> = (*cells..).zip(labels).map(margin).collect();

        let is_off = |(at, _): &(usize, &Margin)| {
            let (low, high) = bounds(shares[*at], tallies[*at].step);
            !(low..=high).contains(&(chosen[*at] as i64))
        };
        let off: Vec<&Margin> = (*cells..).zip(&margins).filter(is_off).map(|(_, margin)| margin).collect();
        let gap = |margin: &Margin| (margin.chosen as f64 - margin.share).abs();
        let mut warnings = Vec::new();
        if let Some(Margin { column, label, share, chosen, .. }) = off.iter().max_by(|a, b| gap(a).total_cmp(&gap(b))) {
            let count = number(off.len());
            let has_groups = tallies.iter().any(|tally| tally.step > 1);
            let unit = if has_groups { "one group of rows" } else { "one row" };
            warnings.push(format!(
                "{count} of the labels missed their quota by more than {unit}; the worst of those, {column}={label}, \
                 has {chosen} for a quota of {share:.1}"
            ));
        }
        let floors = self.rule.floors(&self.strata);
        let short = floors.iter().zip(&chosen).filter(|(floor, chosen)| **chosen < **floor as f64).count();
        if short > 0 {
            warnings.push(format!(
                "{} strata have fewer rows than the minimum, because groups that stay together span several strata",
                number(short)
            ));
        }
        if self.rule.allocation == Allocation::Equal {
            warnings.extend(self.too_small_for_equal_shares(&shares[..*cells]));
            warnings.extend(margins.iter().filter(|margin| margin.label == NONE).map(Margin::unlabelled_warning));
        }
        (margins, warnings)
    }

    /// A warning if some cells have too few rows to give as many as the others. `shares` has each cell's.
    fn too_small_for_equal_shares(&self, shares: &[f64]) -> Option<String> {
        let quota = shares.iter().copied().fold(0.0, f64::max);
        let rows = |cell: &usize| self.strata.tallies[*cell].rows;
        let short: Vec<usize> = (0..shares.len()).filter(|cell| rows(cell) < quota.floor() as usize).collect();
        let smallest = short.iter().copied().min_by_key(rows)?;
        Some(format!(
            "the strata are not equal: {} of {} have fewer rows than the others' quota of {quota:.1}. The smallest, {}, \
             has {}, so equal strata allow a size of {}",
            number(short.len()),
            number(shares.len()),
            self.strata.name_of_cell(smallest),
            number(rows(&smallest)),
            number(rows(&smallest) * shares.len())
        ))
    }
}
