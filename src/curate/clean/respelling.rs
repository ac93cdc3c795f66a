//! Changes labels in the rows that are written, and finds the most common spelling of each.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::curate::audit::{AuditedTable, factors, quoted, spellings};
use crate::dataset::table::{LabelRule, Table};

/// One spelling of a label that [`clean`](crate::clean) replaces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Respelling {
    /// The column that it is in.
    pub column: String,
    /// The spelling that goes.
    pub from: String,
    /// The one that takes its place.
    pub to: String,
    /// How many rows had it.
    pub rows: usize,
}

/// The changes in one column of labels. Even with none, the spaces around its labels go.
#[derive(Clone)]
pub(super) struct LabelChanges {
    pub column: String,
    pub rule: LabelRule,
    /// By the spelling that goes.
    pub changes: BTreeMap<String, Respelling>,
    /// Whether the user named them, so that one that cannot be made is an error.
    pub are_required: bool,
}

/// For every column of labels, the changes that give each label its most common spelling among the `kept` rows.
pub(super) fn to_common_spellings(table: &AuditedTable, kept: &[usize]) -> Vec<LabelChanges> {
    let mut columns = Vec::new();
    for factor in factors::all(table) {
        let mut counts = vec![0; factor.levels.len()];
        for row in kept.iter().filter(|row| !table.is_copy(**row)) {
            factor.combinations[factor.codes[*row] as usize].iter().for_each(|level| counts[*level as usize] += 1);
        }
        let mut levels: Vec<(&str, usize)> = factor.levels.iter().map(String::as_str).zip(counts).collect();
        levels.retain(|(_, count)| *count > 0);
        levels.sort_by_key(|(_, count)| Reverse(*count));
        let rows: BTreeMap<&str, usize> = levels.iter().copied().collect();
        let mut changes = BTreeMap::new();
        for group in spellings::groups(levels.iter().map(|(level, _)| *level)) {
            for from in &group[1..] {
                let (column, to) = (factor.name.clone(), group[0].to_owned());
                changes
                    .insert((*from).to_owned(), Respelling { column, from: (*from).to_owned(), to, rows: rows[from] });
            }
        }
        columns.push(LabelChanges { column: factor.name.clone(), rule: factor.rule, changes, are_required: false });
    }
    columns
}

/// `table` with each of `changes` made in turn.
pub(super) fn apply(changes: &[LabelChanges], mut table: Table) -> Result<Table> {
    for own in changes {
        own.apply(&mut table)?;
    }
    Ok(table)
}

impl LabelChanges {
    fn new_label(&self, label: &str) -> Option<&str> {
        self.changes.get(label).map(|change| change.to.as_str())
    }

    pub fn in_cell(&self, cell: &str) -> String {
        self.rule.renamed(cell, |label| self.new_label(label))
    }

    fn apply(&self, table: &mut Table) -> Result<()> {
        let name = &self.column;
        table.expand(|header| name.starts_with(&format!("{header}.")));
        let column = table.names().find(|(_, own)| own == name).map_or_else(|| table.named(name), |(at, _)| Ok(at))?;
        let has_outer_spaces = |row: usize| table.untrimmed(row, column) != table.cell(row, column);
        if self.changes.is_empty() && !(0..table.len()).any(has_outer_spaces) {
            return Ok(());
        }
        let changes_cell = |cell: &&str| self.in_cell(cell) != *cell;
        let required = if self.are_required { table.cells(column).filter(changes_cell).count() } else { 0 };
        let made = Cell::new(0);
        table.edit_texts(column, |text, is_entry| {
            let edited = if is_entry { self.new_label(text).unwrap_or(text).to_owned() } else { self.in_cell(text) };
            made.set(made.get() + usize::from(edited != text.trim()));
            edited
        })?;
        table.location.require(
            made.get() >= required,
            format_args!("{} holds numbers or flags, and only text can be relabelled", quoted(name)),
            "save the column as text first",
        )
    }
}
