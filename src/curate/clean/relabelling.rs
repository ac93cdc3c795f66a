//! Replaces the labels that the user names, such as a typo or a synonym.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::respelling::{LabelChanges, Respelling};
use crate::base::error::{Location, Result, suggest};
use crate::base::text::{clipped, counts};
use crate::curate::audit::{AuditedTable, quoted, spellings};
use crate::dataset::table::LabelRule;

/// In characters. A column that is named by mistake may have a label for every row.
const LONGEST_HINT: usize = 300;

/// A label that [`clean`](crate::clean) is to replace.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Relabel {
    /// The column that it is in.
    pub column: String,
    /// The label, in any of its spellings.
    pub from: String,
    /// What takes its place. An empty text leaves the cell empty.
    pub to: String,
}

impl Relabel {
    /// Replaces `from` with `to` in `column`.
    pub fn new(column: impl Into<String>, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { column: column.into(), from: from.into(), to: to.into() }
    }
}

/// The changes that `wanted` make in each column of `table`. Each must find its column and its label.
pub(super) fn changes(table: &AuditedTable, wanted: &[Relabel]) -> Result<Vec<LabelChanges>> {
    let location = Location::new("<option relabel>");
    let mut by_column = BTreeMap::<usize, Vec<&Relabel>>::new();
    for relabel in wanted {
        by_column.entry(table.position_named(&relabel.column, &location)?).or_default().push(relabel);
    }
    let of_column = |(at, wanted): (usize, Vec<&Relabel>)| {
        let column = &table.columns[at];
        let rule = LabelRule::of(column.cells());
        let rows = counts(table.own_rows().into_iter().flat_map(|row| rule.labels(column.cell(row))));
        let mut changes = BTreeMap::new();
        for Relabel { from, to, .. } in wanted {
            let key = spellings::key(from.trim());
            let found: Vec<_> = rows.iter().filter(|(label, _)| spellings::key(label) == key).collect();
            if found.is_empty() {
                let problem = format_args!("{} has no label {}", quoted(&column.name), quoted(from));
                return Err(location.error(problem, clipped(&suggest(from, rows.keys()), LONGEST_HINT)));
            }
            for (label, rows) in found.into_iter().filter(|(label, _)| *label != to.trim()) {
                let change =
                    Respelling { column: column.name.clone(), from: label.clone(), to: to.trim().into(), rows: *rows };
                let agrees = changes.entry(label.clone()).or_insert(change).to == to.trim();
                location.require(agrees, format_args!("{} is given two new labels", quoted(label)), "keep one")?;
            }
        }
        Ok(LabelChanges { column: column.name.clone(), rule, changes, are_required: true })
    };
    by_column.into_iter().map(of_column).collect()
}

/// Makes `changes` in those of their columns that `table` has, so that rows are compared by their new labels.
pub(super) fn apply(changes: &[LabelChanges], table: &mut AuditedTable) {
    for own in changes {
        if let Some(at) = table.position(&[&own.column], |_| true) {
            let column = &mut table.columns[at];
            let cells = column.cells().map(|cell| Some(own.in_cell(cell)).filter(|cell| !cell.is_empty()));
            column.text = cells.collect();
        }
    }
}
