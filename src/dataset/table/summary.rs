//! Finds the rows of totals or means that a spreadsheet has at its foot.

use super::Table;
use crate::base::text::regex;

impl Table {
    /// Takes those rows off, and gives a note on each.
    pub fn drop_summary(&mut self) -> Vec<String> {
        if !self.is_untyped() {
            return Vec::new();
        }
        let sure = regex!(
            r"(?i)^((grand |sub)?(totals?|sum|mean|average|avg|median)( score| rating)?|summe|mittelwert|moyenne|promedio)\W*$"
        );
        // These may be names or states, unless they stand under one of those.
        let likely = regex!(r"(?i)^(sd|std|st\.? ?dev|standard deviation|variance|min|max|count|n)\W*$");
        let label = |row: usize| {
            let (column, label) =
                (0..self.headers.len()).map(|at| (at, self.cell(row, at))).find(|(_, cell)| !cell.is_empty())?;
            let is_summary = sure.is_match(label) || likely.is_match(label);
            (is_summary && self.cells(column).filter(|cell| *cell == label).count() == 1).then_some((row, label))
        };
        let foot: Vec<(usize, &str)> = (1..self.len()).rev().map_while(label).collect();
        let Some(top) = foot.iter().rposition(|(_, label)| sure.is_match(label)) else { return Vec::new() };
        let note = |(row, label): &(usize, &str)| {
            format!(
                "{}: the row `{label}` looks like a summary row, and is left out",
                self.location.line(self.line(*row))
            )
        };
        let (notes, kept) = (foot[..=top].iter().rev().map(note).collect(), foot[top].0);
        *self = self.slice(0, kept);
        notes
    }
}
