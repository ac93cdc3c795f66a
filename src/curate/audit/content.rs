//! What each row says, as hashes, and the rows that say the same or nearly so.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;

use super::near::{self, Words, mixed};
use super::roles::PERSON;
use super::spellings;
use super::table::{AuditedTable, TextColumn};
use crate::dataset::table::counts;
use crate::dataset::{PAGE_COLUMNS, page_ids};

/// A hash of a row's content, label or image; `None` if the row has none.
pub(in crate::curate) type Key = Option<u64>;

/// Rows with no text are compared only if they have more columns than this, or a person's.
const FEW_COLUMNS: usize = 5;

pub(super) fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Columns, each with a hash of its name.
struct ContextColumns<'a>(Vec<(u64, &'a TextColumn)>);

impl<'a> ContextColumns<'a> {
    fn new(columns: impl Iterator<Item = &'a TextColumn>) -> Self {
        Self(columns.map(|column| (hash(column.name.to_lowercase()), column)).collect())
    }

    /// A sum over a row's cells, so that the order of the columns does not matter and some can be taken off again.
    fn hash(&self, row: usize) -> u64 {
        let filled = self.0.iter().filter_map(|(name, column)| Some(hash((name, column.text.get(row)?))));
        filled.fold(0, u64::wrapping_add)
    }
}

/// Each field has an entry for each row.
pub(in crate::curate) struct Content<'a> {
    pub table: &'a AuditedTable,
    /// Its text, context and image together.
    pub keys: Vec<Key>,
    pub labels: Vec<Key>,
    pub(super) words: Vec<Words>,
    /// Its context and image. Only rows with equal ones can be near duplicates.
    pub(super) contexts: Vec<u64>,
    pub(super) images: Vec<Key>,
    /// Each row and an identifier in it.
    pub(super) identifiers: Vec<(usize, u64)>,
}

impl<'a> Content<'a> {
    /// `pages` has the content of each page that a row may name.
    pub(super) fn new(
        table: &'a AuditedTable,
        images: Vec<Key>,
        pages: &HashMap<&str, u64>,
        identifiers: Vec<(usize, u64)>,
    ) -> Self {
        let (roles, text, page) = (&table.roles, table.main_text(), table.filled(&PAGE_COLUMNS));
        let columns = |positions: &[usize]| ContextColumns::new(positions.iter().map(|at| &table.columns[*at]));
        let is_known_by_image = text.is_none() && images.iter().any(Option::is_some);
        let context = columns(if is_known_by_image { &[] } else { &roles.context });
        let other_prose = columns(&roles.other_prose);
        let placeholder =
            roles.placeholders.iter().find(|(at, _)| Some(*at) == roles.text).map(|(_, own)| own.as_str());
        // Rows of only a few labels and numbers are often equal by chance, and may differ in a column that was not
        // read.
        let is_telling = (context.0.len() > FEW_COLUMNS && !table.lacks_columns)
            || context.0.iter().any(|(_, column)| column.is(&PERSON));
        let (is_page, labels) = (table.is_of_pages(), table.labels());
        let one = |row: usize| {
            let words = text.map(|text| Words::of(text.cell(row))).unwrap_or_default();
            // Two pages with the same field values count as duplicates, however they look.
            let image = page
                .and_then(|page| page.text.get(row))
                .and_then(|cell| {
                    page_ids(cell).iter().map(|id| pages.get(&**id).copied().unwrap_or(hash(&**id))).reduce(mixed)
                })
                .or(images[row].filter(|_| !is_page || words.all == 0));
            let is_placeholder = placeholder.is_some() && text.map(|text| text.cell(row)) == placeholder;
            let stand_in = if is_placeholder { other_prose.hash(row) } else { 0 };
            let setting = mixed(image.unwrap_or(0), stand_in).wrapping_add(context.hash(row));
            let says_anything = words.all != 0 || image.is_some() || (text.is_none() && is_telling);
            let label = labels.and_then(|labels| labels.text.get(row)).map(|label| hash(spellings::key(label)));
            ((says_anything.then(|| mixed(setting, words.all)), label), (words, setting))
        };
        let ((keys, labels), (words, contexts)) = (0..table.len()).into_par_iter().map(one).unzip();
        Self { table, keys, labels, words, contexts, images, identifiers }
    }

    /// Each row's context for a comparison with `other`: without the columns that only this table has.
    pub(super) fn contexts_beside(&self, other: &AuditedTable) -> Vec<u64> {
        let context = |table: &AuditedTable| {
            table.roles.context.iter().map(|at| table.columns[*at].name.to_lowercase()).collect()
        };
        let (own, theirs): (Vec<String>, Vec<String>) = (context(self.table), context(other));
        let have_texts = self.table.roles.text.is_some() && other.roles.text.is_some();
        let unshared =
            self.table.roles.context.iter().zip(&own).filter(|(_, name)| have_texts && !theirs.contains(name));
        let unshared = ContextColumns::new(unshared.map(|(at, _)| &self.table.columns[*at]));
        self.contexts.iter().enumerate().map(|(row, context)| context.wrapping_sub(unshared.hash(row))).collect()
    }

    /// Whether any row has something to be compared by.
    pub fn is_comparable(&self) -> bool {
        self.keys.iter().any(Option::is_some)
    }

    /// The groups of two or more among `rows` that have one `key`. Both keep the order of `rows`.
    pub fn groups_by(rows: &[usize], key: impl Fn(usize) -> Key) -> Vec<Vec<usize>> {
        let (rows, keys): (Vec<usize>, Vec<u64>) = rows.iter().filter_map(|row| Some((*row, key(*row)?))).unzip();
        let mut repeats = counts::repeated_hashes(&keys);
        repeats.sort_by_key(|(_, first)| *first);
        let group = |pairs: &[(usize, usize)]| {
            [pairs[0].1].into_iter().chain(pairs.iter().map(|(later, _)| *later)).map(|at| rows[at]).collect()
        };
        repeats.chunk_by(|a, b| a.1 == b.1).map(group).collect()
    }

    /// Pairs of near duplicates among `rows`: enough to link each cluster. Rows with different `apart` never pair.
    /// The second of a pair comes before the first in `rows`.
    pub fn near_pairs(&self, rows: &[usize], apart: impl Fn(usize) -> u64) -> Vec<[usize; 2]> {
        // The pages of one template are meant to be alike.
        if self.table.is_of_pages() {
            return Vec::new();
        }
        let texts: Vec<_> =
            rows.iter().map(|row| (&self.words[*row], mixed(self.contexts[*row], apart(*row)))).collect();
        near::pairs(&texts).into_iter().map(|pair| pair.map(|at| rows[at])).collect()
    }

    /// The clusters of two or more near duplicates among `rows`, which [`Self::near_pairs`] links.
    pub fn near_clusters(&self, rows: &[usize], apart: impl Fn(usize) -> u64) -> Vec<Vec<usize>> {
        let firsts = near::firsts(self.table.len(), &self.near_pairs(rows, apart));
        let mut is_linked = vec![false; firsts.len()];
        for (row, first) in firsts.iter().enumerate().filter(|(row, first)| row != *first) {
            (is_linked[row], is_linked[*first]) = (true, true);
        }
        Self::groups_by(rows, |row| is_linked[row].then_some(firsts[row] as u64))
    }

    /// The clusters of near duplicates among `rows`, whatever their splits and labels. Nothing can cross a table's only
    /// split, so there all the rows stand for one cluster, and the search is saved.
    pub fn clusters_across_splits(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        if self.table.has_several_splits() || rows.is_empty() {
            self.near_clusters(rows, |_| 0)
        } else {
            vec![rows.to_vec()]
        }
    }

    /// What keeps two rows from being near duplicates within a split: another split, or another label.
    pub fn split_and_label(&self, row: usize) -> u64 {
        mixed(self.labels[row].unwrap_or(0), self.table.split_of[row].into())
    }

    /// Whether two rows that are near one another in a chain are so directly.
    pub fn are_near(&self, a: usize, b: usize) -> bool {
        self.words[a].is_near(&self.words[b])
    }

    /// Whether two rows are wordings of one case, which are meant to be alike.
    pub fn are_of_one_case(&self) -> impl Fn(usize, usize) -> bool {
        let case = self.table.filled(&["case_id"]);
        move |a, b| case.is_some_and(|case| case.text.get(a).is_some() && case.cell(a) == case.cell(b))
    }
}
