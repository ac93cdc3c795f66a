//! Decides which rows go, and why.

use std::collections::BTreeMap;

use crate::base::choice::choice;
use crate::curate::audit::{Content, Match, Shared};

choice! {
    /// Why a row was removed.
    pub enum RemovalReason {
        /// It says what another row of its split says.
        Duplicate,
        /// It shares four in five words with another row of its split, which has its label.
        NearDuplicate,
        /// It says what another row says, and their labels differ. Nothing tells which is right, so both go.
        ConflictingLabel,
        /// It says the same, or nearly, as a row of another split or of the other input.
        SharedContent,
        /// Its image is in the other input.
        SharedImage,
        /// Its person, e-mail address, phone or other identifier is in the other input.
        SharedPerson,
        /// It has no value in a column that must have one.
        MissingValue,
    }
}

/// A row that [`clean`](crate::clean) removes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removal {
    /// Its position in the input, from 0.
    pub row: usize,
    /// Why it goes.
    pub reason: RemovalReason,
    /// The id of the row that it repeats, or else where that stands, such as `line 12`. Empty for a missing value.
    pub repeats: String,
    /// That row's split, or the other input.
    pub repeats_in: String,
}

/// The row that a removed one repeats.
enum Original {
    Own(usize),
    /// In the other input, by its id or place.
    Other(String),
    /// It was not removed as a repeat.
    None,
}

struct Cleaner<'a> {
    content: &'a Content<'a>,
    /// The rows that are still there. Of two that say the same, the earlier here stays.
    rows: Vec<usize>,
    removed: BTreeMap<usize, (RemovalReason, Original)>,
}

/// `theirs` are the tables of the other input, which is called `name`. The rows that are `incomplete` go first.
pub(super) fn decide(
    content: &Content<'_>,
    incomplete: &[usize],
    theirs: &[Content<'_>],
    name: &str,
    keep_near: bool,
) -> Vec<Removal> {
    let table = content.table;
    let mut rows = table.own_rows();
    rows.sort_by_cached_key(|row| (precedence(&table.split(*row).split), table.split_of[*row]));
    let mut cleaner = Cleaner { content, rows, removed: BTreeMap::new() };
    incomplete.iter().for_each(|row| cleaner.remove(*row, RemovalReason::MissingValue, Original::None));
    cleaner.sweep();
    cleaner.remove_shared(theirs);
    cleaner.remove_exact();
    // A text is compared with only a few like it, so removing those may bring others to light.
    loop {
        let near = if keep_near { 0 } else { cleaner.remove_near() };
        if near + cleaner.remove_shared(theirs) == 0 {
            break;
        }
    }
    let removal = |(row, (reason, original)): (&usize, &(RemovalReason, Original))| {
        let (repeats, repeats_in) = match original {
            Original::None => Default::default(),
            Original::Other(other) => (other.clone(), name.to_owned()),
            Original::Own(own) => {
                let own = if *reason == RemovalReason::ConflictingLabel { *own } else { cleaner.survivor(*own) };
                (table.id_or_place(own), table.split(own).split.clone())
            }
        };
        Removal { row: *row, reason: *reason, repeats, repeats_in }
    };
    cleaner.removed.iter().map(removal).collect()
}

/// Where two splits have a row, the one that models are tested on keeps it, so that published scores stay comparable.
fn precedence(split: &str) -> u8 {
    match split.to_lowercase().as_str() {
        "test" | "testing" | "eval" | "evaluation" => 0,
        "valid" | "validation" | "val" | "dev" => 1,
        "train" | "training" | "tuning" => 3,
        _ => 2,
    }
}

impl Cleaner<'_> {
    fn remove(&mut self, row: usize, reason: RemovalReason, original: Original) {
        self.removed.entry(row).or_insert((reason, original));
    }

    /// Forgets the rows that were removed, and gives their number.
    fn sweep(&mut self) -> usize {
        let before = self.rows.len();
        self.rows.retain(|row| !self.removed.contains_key(row));
        before - self.rows.len()
    }

    /// The row that stays in the place of `row`: itself, unless it went as a repeat of another.
    fn survivor(&self, mut row: usize) -> usize {
        while let Some((reason, Original::Own(original))) = self.removed.get(&row)
            && *reason != RemovalReason::ConflictingLabel
        {
            row = *original;
        }
        row
    }

    fn remove_shared(&mut self, theirs: &[Content<'_>]) -> usize {
        if theirs.is_empty() {
            return 0;
        }
        let mut rows = self.rows.clone();
        rows.sort_unstable();
        for (what, matches) in self.content.matches(&rows, theirs) {
            let reason = match what {
                Shared::Content | Shared::NearContent => RemovalReason::SharedContent,
                Shared::Image => RemovalReason::SharedImage,
                Shared::Column(_) | Shared::Identifier => RemovalReason::SharedPerson,
            };
            for Match { row, other: (table, other) } in matches {
                self.remove(row, reason, Original::Other(table.id_or_place(other)));
            }
        }
        self.sweep()
    }

    /// Removes the rows of `group` that are not in the split of its first, and gives the others. `may_stay` spares one.
    fn remove_from_other_splits(&mut self, group: &[usize], may_stay: impl Fn(usize) -> bool) -> Vec<usize> {
        let split_of = &self.content.table.split_of;
        let (here, elsewhere): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|row| split_of[**row] == split_of[group[0]] || may_stay(**row));
        elsewhere.into_iter().for_each(|row| self.remove(row, RemovalReason::SharedContent, Original::Own(group[0])));
        here
    }

    fn remove_exact(&mut self) {
        let (keys, labels) = (&self.content.keys, &self.content.labels);
        for group in Content::groups_by(&self.rows, |row| keys[row]) {
            let group = self.remove_from_other_splits(&group, |_| false);
            let first = group.iter().copied().find(|row| labels[*row].is_some()).unwrap_or(group[0]);
            let rival = group.iter().copied().find(|row| labels[*row].is_some() && labels[*row] != labels[first]);
            for row in group {
                match rival {
                    Some(rival) => {
                        let other = if labels[row] == labels[first] { rival } else { first };
                        self.remove(row, RemovalReason::ConflictingLabel, Original::Own(other));
                    }
                    None if row != first => self.remove(row, RemovalReason::Duplicate, Original::Own(first)),
                    None => {}
                }
            }
        }
        self.sweep();
    }

    /// Within a split, a row goes only if it is itself near one that is still there. Gives how many went.
    fn remove_near(&mut self) -> usize {
        let content = self.content;
        let (are_of_one_case, mut clustered) = (content.are_of_one_case(), Vec::new());
        for cluster in content.clusters_across_splits(&self.rows) {
            clustered.extend(self.remove_from_other_splits(&cluster, |row| are_of_one_case(row, cluster[0])));
        }
        clustered.sort_unstable();
        loop {
            let mut pairs = content.near_pairs(&clustered, |row| content.split_and_label(row));
            pairs.sort_unstable();
            for [row, earlier] in pairs {
                let original = self.survivor(earlier);
                if (original == earlier || content.are_near(row, original)) && !are_of_one_case(row, original) {
                    self.remove(row, RemovalReason::NearDuplicate, Original::Own(original));
                }
            }
            let before = clustered.len();
            clustered.retain(|row| !self.removed.contains_key(row));
            if clustered.len() == before {
                return self.sweep();
            }
        }
    }
}
