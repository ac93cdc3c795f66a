//! Chooses the rows to write first, for readers that guess each column's type from the start of a file.
//!
//! Polars looks at 100 lines, and `datasets` at 5 samples of a WebDataset. A column that is null in all of those, or a
//! number in all of those, fails where it later holds text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

pub(super) type Cells = Map<String, Value>;
/// A value's place in a row, and its type.
type Evidence = BTreeSet<String>;

/// Sees each row of a split in turn.
pub(super) struct LeadRows {
    /// How many rows a reader looks at.
    window: usize,
    /// The first rows that are fit to lead, and what each shows.
    first: Vec<(usize, Evidence)>,
    /// For each piece of evidence, the row that shows the most along with it.
    best: BTreeMap<String, (usize, Evidence)>,
}

impl LeadRows {
    pub fn new(window: usize) -> Self {
        Self { window, first: Vec::new(), best: BTreeMap::new() }
    }

    /// Offers the row at `at`.
    pub fn see(&mut self, at: usize, cells: &Cells) {
        let mut shown = Evidence::new();
        cells.iter().for_each(|(column, value)| collect(column, value, &mut shown));
        for piece in &shown {
            if self.best.get(piece).is_none_or(|(_, best)| shown.len() > best.len()) {
                self.best.insert(piece.clone(), (at, shown.clone()));
            }
        }
        if self.first.len() < self.window {
            self.first.push((at, shown));
        }
    }

    /// The rows to write first, in order. They are the first that were offered, unless those leave a type unknown.
    pub fn chosen(self) -> Vec<usize> {
        let mut unknown: BTreeSet<&String> = self.best.keys().collect();
        let mut rows = Vec::new();
        if unknown.iter().any(|piece| self.first.iter().all(|(_, shown)| !shown.contains(*piece))) {
            while !unknown.is_empty() {
                let news = |shown: &Evidence| shown.iter().filter(|piece| unknown.contains(piece)).count();
                let Some((at, shown)) = self.best.values().rev().max_by_key(|(_, shown)| news(shown)) else { break };
                unknown.retain(|piece| !shown.contains(*piece));
                rows.push(*at);
            }
        }
        let rest: Vec<usize> = self.first.iter().map(|(at, _)| *at).filter(|at| !rows.contains(at)).collect();
        [rows, rest].concat()
    }
}

fn collect(place: &str, value: &Value, shown: &mut Evidence) {
    let kind = match value {
        Value::Null => return,
        Value::Array(entries) => return entries.iter().for_each(|entry| collect(&format!("{place}[]"), entry, shown)),
        Value::Object(cells) => {
            return cells.iter().for_each(|(key, cell)| collect(&format!("{place}.{key}"), cell, shown));
        }
        // In CSV, text that reads as a number does not show that its column is text.
        Value::String(text) if !text.is_empty() && text.parse::<f64>().is_err() => "text",
        _ => "",
    };
    shown.extend([place.to_owned(), format!("{place} {kind}")]);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chosen(rows: &[Value]) -> Vec<usize> {
        let mut lead = LeadRows::new(2);
        rows.iter().enumerate().for_each(|(at, row)| lead.see(at, row.as_object().unwrap()));
        lead.chosen()
    }

    #[test]
    fn a_row_moves_up_only_if_the_first_rows_leave_a_type_unknown() {
        let plain = json!({"a": 1, "list": []});
        assert_eq!(chosen(&[plain.clone(), json!({"a": null, "list": []}), plain.clone()]), [0, 1]);
        assert_eq!(chosen(&[plain.clone(), plain.clone(), plain, json!({"a": 2, "list": [{"b": true}]})]), [3, 0, 1]);
        assert_eq!(chosen(&[json!({"zip": "123"}), json!({"zip": "456"}), json!({"zip": "SW1"})]), [0, 2, 1]);
    }
}
