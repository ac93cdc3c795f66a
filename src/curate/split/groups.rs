//! Finds the rows that must stay on one side: all that an audit would call shared, and what the user names.

use crate::base::disjoint_sets::DisjointSets;
use crate::base::error::{Location, Result};
use crate::base::text::number;
use crate::curate::audit::{Content, Shared, TextColumn, quoted};
use crate::dataset::table::counts;

/// The rows with one value in any of these columns belong together.
const GROUP_COLUMNS: [&str; 3] = ["case_id", "document_id", "namesakes_id"];

pub(super) struct Groups {
    /// Each group's rows, in order. A row that is related to no other is a group of one.
    pub members: Vec<Vec<usize>>,
    /// What joined any rows.
    causes: Vec<String>,
}

/// `named` are the user's columns.
pub(super) fn find(content: &Content<'_>, named: &[String]) -> Result<Groups> {
    let (table, rows) = (content.table, content.table.own_rows());
    let is_none = |name: &String| name == "none" && table.column(&["none"]).is_none();
    let only_duplicates = named.iter().any(is_none);
    let named = named.iter().filter(|name| !is_none(name));
    let mut columns: Vec<&TextColumn> =
        named.map(|name| table.named(name, &Location::new("<option group>"))).collect::<Result<_>>()?;
    if !only_duplicates {
        columns.extend(GROUP_COLUMNS.iter().filter_map(|name| table.filled(&[name])));
        // An item about one person may show another's page, and then pages and people would chain all rows together.
        if table.filled(&["person_id"]).is_none() {
            columns.extend(table.filled(&["page_id"]));
        }
    }
    let (mut sets, mut causes) = (DisjointSets::new(table.len()), Vec::new());
    let mut join = |cause: String, pairs: Vec<(usize, usize)>| {
        let joined = pairs.into_iter().filter(|(a, b)| sets.join(*a, *b)).count();
        if joined > 0 {
            causes.push(cause);
        }
    };
    for column in columns {
        let mut pairs = counts::repeats(&column.text.series());
        pairs.retain(|(row, _)| column.text.get(*row).is_some());
        join(quoted(&column.name), pairs);
    }
    for (what, pairs) in content.links() {
        if !only_duplicates || matches!(what, Shared::Content | Shared::Image) {
            join(what.to_string(), pairs);
        }
    }
    join(Shared::NearContent.to_string(), content.near_pairs(&rows, |_| 0).into_iter().map(Into::into).collect());

    let (firsts, mut rows) = (sets.firsts(), rows);
    rows.sort_by_key(|row| firsts[*row]);
    Ok(Groups { members: rows.chunk_by(|a, b| firsts[*a] == firsts[*b]).map(<[usize]>::to_vec).collect(), causes })
}

impl Groups {
    /// Says what holds rows together, if anything does.
    pub fn note(&self) -> Option<String> {
        let (causes, groups) = (self.causes.join(" or "), number(self.members.len()));
        (!self.causes.is_empty()).then(|| format!("rows with the same {causes} stay together, in {groups} groups"))
    }

    /// Says why the parts cannot have any size.
    pub fn largest(&self) -> String {
        let (rows, largest) = (self.members.iter().map(Vec::len).sum(), self.members.iter().map(Vec::len).max());
        match self.note() {
            Some(note) => {
                format!("{note}, and the largest has {} of the {} rows", number(largest.unwrap_or(0)), number(rows))
            }
            None => format!("there are only {} rows", number(rows)),
        }
    }
}
