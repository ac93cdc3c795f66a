//! Stratification: sorts units into classes, within which swapping one unit for another changes no stratum's count.

use super::factor::{Factor, factorize};
use super::units::Units;
use crate::base::text;

/// A count of rows that the coreset should keep in proportion: that of a cell, of a label, or of the whole input.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub rows: usize,
    /// Whole units change it only by multiples of this.
    pub step: usize,
}

/// Units that have the same mass, and the same number of rows in each cell.
pub(super) struct Class {
    pub members: Vec<usize>,
    /// Each tally that a member adds to, and how many rows it adds, in the tallies' order.
    pub counts: Vec<(usize, usize)>,
    /// The number of rows in each member.
    pub size: usize,
}

pub(super) struct Strata {
    pub units: Units,
    /// The number of cells (combinations of labels that occur), and the cell of each row.
    pub cells: usize,
    pub cell_of: Vec<usize>,
    /// One for each cell, then one for each of `labels`, then one for the whole input.
    pub tallies: Vec<Tally>,
    /// Each is a column's name and one of its labels.
    pub labels: Vec<(String, String)>,
    /// For each cell, its positions among `labels`.
    labels_of_cell: Vec<Vec<usize>>,
    pub classes: Vec<Class>,
    pub class_of: Vec<usize>,
}

impl Strata {
    pub fn new(units: Units, factors: &[Factor]) -> Self {
        let crossed = |row: usize| factors.iter().map(|factor| factor.rows[row]).collect::<Vec<_>>();
        let (cell_of, cells) = factorize((0..units.rows.len()).map(crossed));
        let mut labels = Vec::new();
        let mut first_labels = Vec::new();
        for factor in factors {
            first_labels.push(labels.len());
            labels.extend(factor.labels.iter().map(|label| (factor.name.clone(), label.clone())));
        }
        let whole = cells.len() + labels.len();
        let labels_of = |cell: &Vec<usize>| {
            let sets = factors.iter().zip(cell).map(|(factor, set)| &factor.sets[*set]);
            sets.zip(&first_labels).flat_map(|(set, first)| set.iter().map(move |label| first + label)).collect()
        };
        let labels_of_cell: Vec<Vec<usize>> = cells.iter().map(labels_of).collect();
        let tallies_of =
            |cell: &usize| labels_of_cell[*cell].iter().map(|label| cells.len() + label).chain([*cell, whole]);

        let (class_of, kinds) = factorize((0..units.len()).map(|unit| {
            let mut cells: Vec<usize> = units.rows_of(unit).iter().map(|row| cell_of[*row]).collect();
            cells.sort_unstable();
            (cells.len(), cells, units.masses[unit].to_bits())
        }));
        let class = |(size, cells, _): &(usize, Vec<usize>, u64)| {
            let counts = text::counts(cells.iter().flat_map(tallies_of)).into_iter().collect();
            Class { members: Vec::new(), counts, size: *size }
        };
        let mut classes: Vec<Class> = kinds.iter().map(class).collect();
        class_of.iter().enumerate().for_each(|(unit, class)| classes[*class].members.push(unit));
        let mut tallies = vec![Tally::default(); whole + 1];
        for class in &classes {
            for (at, count) in &class.counts {
                tallies[*at].rows += count * class.members.len();
                tallies[*at].step = greatest_common_divisor(tallies[*at].step, *count);
            }
        }
        Self { units, cells: cells.len(), cell_of, tallies, labels, labels_of_cell, classes, class_of }
    }

    /// Such as `topic=law, verdict=false`.
    pub fn name_of_cell(&self, cell: usize) -> String {
        let labels = self.labels_of_cell[cell].iter().map(|at| &self.labels[*at]);
        labels.map(|(column, label)| format!("{column}={label}")).collect::<Vec<_>>().join(", ")
    }

    pub fn rows(&self) -> usize {
        self.units.rows.len()
    }

    /// Each tally's rows, given how many units each class gives.
    pub fn tally(&self, units: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.tallies.len()];
        for (class, units) in self.classes.iter().zip(units) {
            class.counts.iter().for_each(|(at, count)| sums[*at] += units * *count as f64);
        }
        sums
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
