//! Chooses items by the values of their columns.

use std::collections::BTreeSet;

use super::ItemRow;
use crate::base::error::{Location, Result, suggest};

/// How many of a column's values a hint may list.
const LISTED: usize = 30;

pub(super) struct Filter {
    pub column: String,
    /// In lower case.
    values: Vec<String>,
    wanted: bool,
}

impl Filter {
    pub fn parse(text: &str) -> Result<Self> {
        let (column, values) = text.split_once('=').ok_or_else(|| {
            Location::new("<option filters>")
                .error(format_args!("`{text}` has no `=`"), "write it as task=direct,vqa or control!=recall")
        })?;
        let value = |value: &str| match value.trim().to_lowercase() {
            value if value.is_empty() || value == "null" => "none".to_owned(),
            value => value,
        };
        Ok(Self {
            column: column.trim_end_matches('!').trim().to_owned(),
            values: values.split(',').map(value).collect(),
            wanted: !column.ends_with('!'),
        })
    }
}

/// Marks the items that fail a filter. A value that no item has is refused as a likely typo.
pub(super) fn apply(filters: &[Filter], items: &mut [ItemRow], location: &Location) -> Result<()> {
    for Filter { column, values, wanted } in filters {
        let mut known = BTreeSet::new();
        for item in items.iter_mut() {
            let mut levels: Vec<String> = item.levels(column).iter().map(|level| level.to_lowercase()).collect();
            // A cell of several labels may also be named whole.
            levels.extend(Some(item.get(column).to_lowercase()).filter(|cell| values.contains(cell)));
            item.chosen &= levels.iter().any(|level| values.contains(level)) == *wanted;
            known.extend(levels);
        }
        if let Some(value) = values.iter().find(|value| !known.contains(*value)) {
            let hint = suggest(value, known.iter().take(LISTED));
            return Err(location.error(format_args!("no item has `{value}` as its `{column}`"), hint));
        }
    }
    location.require(items.iter().any(|item| item.chosen), "no item passes all the filters", "leave one out")
}
