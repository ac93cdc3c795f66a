//! Takes duplicates, conflicting labels and shared rows out of a table, and keeps each with its reason.

mod relabelling;
mod removals;
mod respelling;

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

pub use relabelling::Relabel;
pub use removals::{Removal, RemovalReason};
use respelling::LabelChanges;
pub use respelling::Respelling;
use serde::{Deserialize, Serialize};

use super::audit::{Choices, Corpus, contents, quoted};
use super::rewriting;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::option_names::spelt;
use crate::base::output::check_outputs;
use crate::base::text::{number, tally};
use crate::dataset::table::{ReadOptions, Selection, Table, extension, stage_table};
use crate::dataset::{Excerpt, SplitEntry};

/// Near duplicates get a note if they are at least this many, and at least this percentage of the rows.
const MANY_NEAR_DUPLICATES: usize = 20;
const MANY_NEAR_DUPLICATES_PERCENT: usize = 5;

/// What [`clean`] should do.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CleanOptions {
    /// A table, a folder of its files, or a dataset.
    pub input: PathBuf,
    /// The table to clean, of a folder that holds several.
    pub table: Option<String>,
    /// Another input. The rows that share anything with it are removed.
    pub against: Vec<PathBuf>,
    /// The column of text, then any others that must be equal in two duplicates; by default those that are found.
    pub content: Vec<String>,
    /// The column of labels; by default `answer`, `label` or the like.
    pub label: Option<String>,
    /// Labels to replace before rows are compared, such as typos and synonyms.
    #[serde(default)]
    pub relabel: Vec<Relabel>,
    /// Whether to give each label the most common of its spellings.
    pub merge_spellings: bool,
    /// Whether near duplicates within a split stay, as prompts from one template should.
    #[serde(default)]
    pub keep_near_duplicates: bool,
    /// Columns that must have a value. A row that is empty in one of them is removed.
    #[serde(default)]
    pub drop_missing: Vec<String>,
    /// How to read a table.
    #[serde(skip)]
    pub reading: ReadOptions,
}

impl CleanOptions {
    /// Finds the columns itself, and changes no label.
    pub fn new(input: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }
}

/// What [`clean`] decided. It displays as a short summary.
#[non_exhaustive]
pub struct Cleaned {
    /// The rows that go, in the input's order.
    pub removed: Vec<Removal>,
    /// The labels that are replaced, or spelt another way.
    pub respelt: Vec<Respelling>,
    /// What was compared, and what the reader had to assume.
    pub notes: Vec<String>,
    pub(crate) options: CleanOptions,
    pub(crate) inputs: Inputs,
    corpus: Corpus,
    /// In order, with those that a subset split repeats.
    kept: Vec<usize>,
    /// The user's own first, and then those of spelling.
    label_changes: Vec<LabelChanges>,
}

/// Decides which rows to remove, so that an audit finds no duplicates, no conflicting labels and nothing shared with
/// `against`. Nothing is written yet.
///
/// # Errors
///
/// If an input cannot be read, a named column is not there, rows have nothing to be compared by, or none would be left.
pub fn clean(options: &CleanOptions) -> Result<Cleaned> {
    let location = Location::new(options.input.display());
    let has_input = !options.input.as_os_str().is_empty();
    Location::new("clean").require(has_input, "there is no input", "set `clean.input` to a dataset")?;
    let selection = Selection { table: options.table.as_deref(), split: None };
    let relabelled = options.relabel.iter().map(|relabel| &relabel.column);
    let named: Vec<String> = options.drop_missing.iter().chain(relabelled).cloned().collect();
    let choices = Choices {
        selection,
        reading: &options.reading,
        content: &options.content,
        label: options.label.as_deref(),
        named: &named,
    };
    let mut corpus = Corpus::open(std::slice::from_ref(&options.input), choices)?;
    corpus.require_rewritable(selection.table)?;
    let mut other = Corpus::open_other(&options.against, choices)?;
    let mut label_changes = relabelling::changes(&corpus.tables[0], &options.relabel)?;
    for table in corpus.tables[..1].iter_mut().chain(other.iter_mut().flat_map(|other| &mut other.tables)) {
        relabelling::apply(&label_changes, table);
    }
    let (table, own) = (&corpus.tables[0], contents(&corpus)?);
    let theirs = other.as_ref().map(contents).transpose()?.unwrap_or_default();
    let problem = "no column holds text or images to compare rows by";
    location.require(own[0].is_comparable(), problem, "name the columns with <option content>")?;
    if let Some(other) = &other {
        let hint = "name columns that both tables have with <option content>";
        Location::new(&other.name).require(theirs.iter().any(|one| one.is_comparable()), problem, hint)?;
    }

    let other_name = other.as_ref().map_or("", |other| &other.name);
    let required = options.drop_missing.iter().map(|name| table.named(name, &Location::new("<option drop_missing>")));
    let required = required.collect::<Result<Vec<_>>>()?;
    let mut incomplete = table.own_rows();
    incomplete.retain(|row| required.iter().any(|column| is_empty(column.cell(*row))));
    let removed = removals::decide(&own[0], &incomplete, &theirs, other_name, options.keep_near_duplicates);
    let gone: HashSet<usize> = removed.iter().map(|removal| removal.row).collect();
    let gone_ids: HashSet<&str> = gone.iter().filter_map(|row| table.id(*row)).collect();
    let is_gone = |row: usize| {
        gone.contains(&row) || (table.is_copy(row) && table.id(row).is_some_and(|id| gone_ids.contains(id)))
    };
    let kept: Vec<usize> = (0..table.len()).filter(|row| !is_gone(*row)).collect();
    let problem = format_args!("no row would be left: {}", tally(removed.iter().map(|removal| removal.reason)));
    location.require(
        !kept.is_empty(),
        problem,
        "to see what the rows repeat, run `privforge audit` on the same input, with the same <option against>",
    )?;

    if options.merge_spellings {
        label_changes.extend(respelling::to_common_spellings(table, &kept));
    }
    let mut notes: Vec<String> = [&corpus].into_iter().chain(&other).flat_map(|one| one.notes.clone()).collect();
    notes.push(rewriting::compared_by(table));
    notes.extend(table.labels().map(|labels| format!("the labels are in {}", quoted(&labels.name))));
    for column in table.main_text().into_iter().chain(table.labels()) {
        let count = kept.iter().filter(|row| is_empty(column.cell(**row))).count();
        if count > 0 {
            let (name, count, option) = (quoted(&column.name), number(count), spelt("<option drop_missing>"));
            notes.push(format!(
                "{name} is empty in {count} of the rows that stay; name it with {option} to remove them"
            ));
        }
    }
    notes.extend(rewriting::repeated_ids(table, &kept));
    let near = removed.iter().filter(|removal| removal.reason == RemovalReason::NearDuplicate).count();
    if near >= MANY_NEAR_DUPLICATES.max(table.len() * MANY_NEAR_DUPLICATES_PERCENT / 100) {
        notes.push(spelt(
            "many rows were removed as near duplicates; if they are prompts that share a template on purpose, use \
             <option keep_near_duplicates>",
        ));
    }
    let inputs = rewriting::inputs([&corpus].into_iter().chain(&other))?;
    drop((own, theirs));
    Ok(Cleaned {
        removed,
        respelt: label_changes.iter().flat_map(|column| column.changes.values().cloned()).collect(),
        notes,
        options: options.clone(),
        inputs,
        corpus,
        kept,
        label_changes,
    })
}

fn is_empty(cell: &str) -> bool {
    ["", "[]"].contains(&cell.trim())
}

impl Cleaned {
    /// How many rows stay.
    pub fn kept(&self) -> usize {
        self.own_kept().len()
    }

    /// Whether the input is a dataset, of which [`build_cleaned`](crate::build_cleaned) makes a new version.
    pub fn is_of_dataset(&self) -> bool {
        self.corpus.dataset().is_some()
    }

    /// Where the removed rows go by default: `clean.removed.csv` beside `clean.csv`.
    pub fn removed_beside(out: &Path) -> PathBuf {
        out.with_extension(format!("removed.{}", extension(out)))
    }

    /// Writes the rows that stay to `out`, and the others to `removed` with `reason`, `repeats` and `repeats_in`. The
    /// two appear together. Gives what the user should know about them.
    ///
    /// # Errors
    ///
    /// If either would replace an input, or has a format that cannot hold the table.
    pub fn write_rows(&self, out: &Path, removed: &Path) -> Result<Vec<String>> {
        let inputs = self.inputs.paths();
        check_outputs(&[out, removed], &inputs)?;
        let (audited, mut whole) = (&self.corpus.tables[0], self.corpus.whole_table(&self.options.reading)?);
        if audited.has_several_splits() && audited.column(&["split"]).is_none() {
            let splits: Vec<String> = (0..audited.len()).map(|row| audited.split(row).split.clone()).collect();
            whole = whole.with_cells("split", &splits)?;
        }
        // Labels are changed first, since a column of text may become one of numbers when it is typed.
        let relabelled = respelling::apply(&self.label_changes, whole.clone())?;
        let kept = rewriting::typed_for(&relabelled, out)?.take(&self.own_kept());
        let rows: Vec<usize> = self.removed.iter().map(|removal| removal.row).collect();
        let gone = with_reasons(rewriting::typed_for(&whole, removed)?.take(&rows), &self.removed)?;
        let staged = [stage_table(removed, &inputs, &gone)?, stage_table(out, &inputs, &kept)?];
        staged.into_iter().try_for_each(|file| file.finish().map(drop))?;
        Ok(rewriting::notes(audited, &kept, out))
    }

    fn own_kept(&self) -> Vec<usize> {
        self.kept.iter().copied().filter(|row| !self.corpus.tables[0].is_copy(*row)).collect()
    }

    /// For each split of a dataset's table: the rows that stay, and those that go. None for a plain table.
    pub(crate) fn excerpts(&self) -> Vec<(&SplitEntry, Excerpt, Excerpt)> {
        let table = &self.corpus.tables[0];
        let of_split = |(at, split)| {
            let is_here = |row: usize| table.split_of[row] as usize == at;
            let label_changes = self.label_changes.clone();
            let kept = self.corpus.excerpt(self.kept.iter().copied().filter(|row| is_here(*row)).collect())?;
            let removals: Vec<Removal> = self.removed.iter().filter(|removal| is_here(removal.row)).cloned().collect();
            let gone = self.corpus.excerpt(removals.iter().map(|removal| removal.row).collect())?;
            let gone = gone.edited(move |rows, stretch| with_reasons(rows, &removals[stretch]));
            Some((split, kept.edited(move |rows, _| respelling::apply(&label_changes, rows)), gone))
        };
        table.splits.iter().enumerate().filter_map(of_split).collect()
    }
}

/// `rows` are those of the `removals`.
fn with_reasons(rows: Table, removals: &[Removal]) -> Result<Table> {
    let cells = |cell: fn(&Removal) -> String| removals.iter().map(cell).collect::<Vec<_>>();
    rows.with_added("reason", &cells(|removal| removal.reason.to_string()))?
        .with_added("repeats", &cells(|removal| removal.repeats.clone()))?
        .with_added("repeats_in", &cells(|removal| removal.repeats_in.clone()))
}

impl fmt::Display for Cleaned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kept, removed) = (self.kept(), self.removed.len());
        write!(f, "Kept {} of {} rows.", number(kept), number(kept + removed))?;
        if removed > 0 {
            write!(f, " Removed {}: {}.", number(removed), tally(self.removed.iter().map(|removal| removal.reason)))?;
        }
        self.respelt.iter().try_for_each(|Respelling { column, from, to, rows }| {
            let to = if to.is_empty() { "empty".to_owned() } else { quoted(to) };
            write!(f, "\nIn {}, {} became {to}. Rows: {}.", quoted(column), quoted(from), number(*rows))
        })
    }
}
