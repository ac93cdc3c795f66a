//! Which items a figure is taken over.

use std::collections::HashMap;

use super::figures::Figures;
use crate::dataset::table::is_missing;
use crate::evaluate::items::ItemRow;

/// The columns that may name a question's language, best first.
pub(super) const LANGUAGE: [&str; 2] = ["locale", "language"];

/// Whether a value in one of those columns is English, such as `en_US` or `English`.
pub(super) fn is_english(language: &str) -> bool {
    language.to_lowercase().starts_with("en")
}

/// Columns and their values.
pub(crate) type Factors = Vec<(String, String)>;

pub(crate) struct Group {
    pub factors: Factors,
    /// Positions among the items.
    pub members: Vec<usize>,
}

impl Group {
    /// Whether it is all the items in one language.
    pub fn is_language(&self) -> bool {
        matches!(&self.factors[..], [(column, _)] if LANGUAGE.contains(&column.as_str()))
    }
}

/// `all`, or such as `test=disclosure,task=vqa`.
pub(crate) fn label(factors: &Factors) -> String {
    let pairs: Vec<String> = factors.iter().map(|(column, value)| format!("{column}={value}")).collect();
    if pairs.is_empty() { "all".to_owned() } else { pairs.join(",") }
}

/// An item's value, or its list's entries as one.
pub(super) fn joined(item: &ItemRow, column: &str) -> String {
    item.levels(column).join("+")
}

impl Figures<'_> {
    /// The chosen items, crossed `by` these columns and by those that are never pooled. Controls are among them only if
    /// `by` tells them apart.
    pub fn groups(&self, by: &[String]) -> Vec<Group> {
        let is_named = |column: &str| by.iter().any(|name| name.eq_ignore_ascii_case(column));
        self.group(|item| {
            if self.scoring.control_column.is_some_and(|column| !is_missing(item.get(column)) && !is_named(column)) {
                return Vec::new();
            }
            let filled = self.scoring.never_pooled.iter().filter(|column| !item.get(column).is_empty());
            let apart = filled.map(|column| ((*column).to_owned(), item.get(column).to_lowercase()));
            let apart: Factors = apart.chain(self.mode(item)).filter(|(column, _)| !is_named(column)).collect();
            by.iter().fold(vec![apart], |keys, column| {
                let levels = item.levels(column);
                let with =
                    |key: &Factors, level: &String| [key.clone(), vec![(column.clone(), level.clone())]].concat();
                keys.iter().flat_map(|key| levels.iter().map(|level| with(key, level))).collect()
            })
        })
    }

    /// The groups by one column; none if no item has it.
    pub fn groups_by(&self, column: &str) -> Vec<Group> {
        if self.items.has(column) { self.groups(&[column.to_owned()]) } else { Vec::new() }
    }

    /// The chosen items of the control called `name`, by their pages' mode.
    pub fn control_groups(&self, name: &str) -> Vec<Group> {
        let is_member = |item: &ItemRow| {
            self.scoring.control_column.is_some_and(|column| item.get(column).eq_ignore_ascii_case(name))
        };
        self.group(|item| if is_member(item) { vec![self.mode(item)] } else { Vec::new() })
    }

    /// Its page's mode and its variants. Empty where all are plain.
    fn mode(&self, item: &ItemRow) -> Factors {
        let is_plain = |(column, plain): &&(&str, &str)| is_missing(item.get(column)) || item.get(column) == *plain;
        let modes = self.scoring.modes.iter().filter(|_| !self.scoring.modes.iter().all(|mode| is_plain(&mode)));
        let named = modes.chain(self.scoring.variants.iter().filter(|variant| !is_plain(variant)));
        named.map(|(column, _)| ((*column).to_owned(), item.get(column).to_owned())).collect()
    }

    /// Groups are in the order of their first values' first items, then of their second's, and so on.
    fn group(&self, keys: impl Fn(&ItemRow) -> Vec<Factors>) -> Vec<Group> {
        let (mut groups, mut ranks) = (HashMap::<Factors, Vec<usize>>::new(), HashMap::new());
        for (at, item) in self.items.all.iter().enumerate().filter(|(_, item)| item.chosen) {
            for key in keys(item) {
                for factor in &key {
                    let next = ranks.len();
                    ranks.entry(factor.clone()).or_insert(next);
                }
                groups.entry(key).or_default().push(at);
            }
        }
        let mut groups: Vec<Group> = groups.into_iter().map(|(factors, members)| Group { factors, members }).collect();
        groups.sort_by_cached_key(|group| group.factors.iter().map(|factor| ranks[factor]).collect::<Vec<_>>());
        groups
    }
}
