//! Gives each label the most common of its spellings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::curate::audit::{AuditedTable, factors, spellings};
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

/// For each column of labels: how its cells are read, and its changes by the spelling that goes. Even with none, the
/// spaces around its labels go.
#[derive(Clone, Default)]
pub(super) struct Respeller(Vec<(String, LabelRule, BTreeMap<String, Respelling>)>);

impl Respeller {
    /// Looks at the `kept` rows of every column of labels.
    pub fn new(table: &AuditedTable, kept: &[usize]) -> Self {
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
                    changes.insert(
                        (*from).to_owned(),
                        Respelling { column, from: (*from).to_owned(), to, rows: rows[from] },
                    );
                }
            }
            columns.push((factor.name.clone(), factor.rule, changes));
        }
        Self(columns)
    }

    pub fn changes(&self) -> Vec<Respelling> {
        self.0.iter().flat_map(|(_, _, changes)| changes.values().cloned()).collect()
    }

    pub fn apply(&self, mut table: Table) -> Result<Table> {
        for (name, rule, changes) in &self.0 {
            table.expand(|header| name.starts_with(&format!("{header}.")));
            let column =
                table.names().find(|(_, own)| own == name).map_or_else(|| table.named(name), |(at, _)| Ok(at))?;
            let has_outer_spaces = |row: usize| table.untrimmed(row, column) != table.cell(row, column);
            if changes.is_empty() && !(0..table.len()).any(has_outer_spaces) {
                continue;
            }
            let new_name = |label: &str| changes.get(label).map(|change| change.to.as_str());
            table.edit_texts(column, |text, is_entry| match is_entry {
                true => new_name(text).unwrap_or(text).to_owned(),
                false => rule.renamed(text, new_name),
            })?;
        }
        Ok(table)
    }
}
