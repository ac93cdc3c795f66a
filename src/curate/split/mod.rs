//! Parts a table into train, validation and test: stratified, and with related rows on one side.

mod assignment;
mod groups;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::audit::{AuditedTable, Choices, Corpus, contents, factors, percent, quoted};
use super::coreset::{CellFormat, Factor};
use super::rewriting;
use crate::base::choice::choice;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::option_names::spelt;
use crate::base::output::check_outputs;
use crate::base::seed::Seed;
use crate::base::text::{self, number, regex};
use crate::dataset::Excerpt;
use crate::dataset::table::{ReadOptions, Selection, is_table_name, stage_table};

/// A part whose rows are further than this from its share, relatively, earns a warning.
const FAR_FROM_SHARE: f64 = 0.2;

choice! {
    /// The format of the files that [`Parts::write_rows`] writes.
    pub enum TableFormat {
        /// It keeps every type, and images.
        Parquet,
        /// JSON Lines.
        Jsonl,
        /// Comma-separated values.
        Csv,
        /// Tab-separated values.
        Tsv,
        /// An Excel workbook.
        Xlsx,
    }
}

/// What [`split`] should do.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SplitOptions {
    /// A table, a folder of its files, or a dataset.
    pub input: PathBuf,
    /// The table to split, of a folder that holds several.
    pub table: Option<String>,
    /// Only this split of the input; by default all its splits together.
    pub split: Option<String>,
    /// Each part's name, and its share in any unit.
    pub shares: Vec<(String, f64)>,
    /// The columns whose mix each part should have; by default the labels. `none` for no strata.
    pub strata: Vec<String>,
    /// Rows with one value in any of these columns stay together, as do those of one person, case or image. With `none`
    /// in the list, a person's or a case's rows may be separated, but duplicates and rows with one image may not.
    pub group: Vec<String>,
    /// The column of text, then any others that must be equal in two duplicates; by default those that are found.
    pub content: Vec<String>,
    /// Another seed gives other parts.
    #[serde(skip)]
    pub seed: u64,
    /// How to read a table.
    #[serde(skip)]
    pub reading: ReadOptions,
}

impl SplitOptions {
    /// Eight rows in ten for training, one for validation and one for the test.
    pub fn new(input: impl Into<PathBuf>) -> Self {
        let shares = [("train", 8.0), ("validation", 1.0), ("test", 1.0)].map(|(name, share)| (name.to_owned(), share));
        let (table, split, strata, group, content, reading) = Default::default();
        Self { input: input.into(), table, split, shares: shares.into(), strata, group, content, seed: 0, reading }
    }

    /// The shares as fractions.
    fn checked_shares(&self) -> Result<Vec<f64>> {
        let has_input = !self.input.as_os_str().is_empty();
        Location::new("split").require(has_input, "there is no input", "set `split.input` to a dataset")?;
        let location = Location::new("<option shares>");
        location.require(
            self.shares.len() > 1,
            "there are fewer than two parts",
            "name at least two, such as train=4,test=1",
        )?;
        for (at, (name, share)) in self.shares.iter().enumerate() {
            let is_plain = regex!("^[A-Za-z0-9_]{1,60}$").is_match(name);
            location.require(is_plain, format_args!("{name:?} cannot name a split"), "use letters, digits and _")?;
            let is_new = self.shares[..at].iter().all(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
            location.require(is_new, format_args!("`{name}` is named twice"), "name each part once")?;
            let problem = format_args!("the share of `{name}` is not a number above 0");
            location.require(*share > 0.0 && *share < 1e15, problem, "leave the part out, or give it a share")?;
        }
        let total: f64 = self.shares.iter().map(|(_, share)| share).sum();
        Ok(self.shares.iter().map(|(_, share)| share / total).collect())
    }
}

/// One of the parts that [`split`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitPart {
    /// Such as `train`.
    pub name: String,
    /// The share that was asked for, from 0 to 1.
    pub share: f64,
    /// The positions of its rows in the input, from 0 and in order.
    pub rows: Vec<usize>,
}

/// What [`split`] decided. It displays as a short table.
#[non_exhaustive]
pub struct Parts {
    /// In the order of their shares.
    pub parts: Vec<SplitPart>,
    /// The strata and the groups, and what the reader had to assume.
    pub notes: Vec<String>,
    /// The parts that are far from their shares, and why.
    pub warnings: Vec<String>,
    pub(crate) options: SplitOptions,
    pub(crate) inputs: Inputs,
    corpus: Corpus,
}

/// Decides which part each row goes to, so that an audit finds nothing shared between them. Nothing is written yet.
///
/// # Errors
///
/// If the input cannot be read, a named column is not there, or the groups are too few to fill every part.
pub fn split(options: &SplitOptions) -> Result<Parts> {
    let shares = options.checked_shares()?;
    let selection = Selection { table: options.table.as_deref(), split: options.split.as_deref() };
    let named = &[&options.strata[..], &options.group].concat();
    let choices = Choices { selection, reading: &options.reading, content: &options.content, label: None, named };
    let corpus = Corpus::open(std::slice::from_ref(&options.input), choices)?;
    corpus.require_rewritable(selection.table)?;
    let (table, mut notes) = (&corpus.tables[0], corpus.notes.clone());
    if table.has_several_splits() {
        let names: Vec<String> = table.splits.iter().map(|split| quoted(&split.split)).collect();
        // The option chooses among files, so it cannot choose by a single file's `split` column.
        let advice = if options.input.is_dir() {
            spelt("; to use only one, name it with <option split>")
        } else {
            String::new()
        };
        notes.push(format!("the input's own splits are pooled: {}{advice}", names.join(", ")));
    }
    let strata = strata(table, options, &mut notes)?;
    let groups = groups::find(&contents(&corpus)?[0], &options.group)?;
    notes.push(rewriting::compared_by(table));
    notes.extend(groups.note());
    notes.extend(rewriting::repeated_ids(table, &table.own_rows()));

    // Rows are shuffled by a hash of their ids, so that the order of the file does not matter.
    let seed = Seed::new(options.seed).named("split");
    let lot = |row: usize| table.id(row).map_or(seed.at(row as u64), |id| seed.named(id)).stream("order").bits();
    let assigned = assignment::assign(&groups.members, &strata, &shares, lot);
    let part = |((name, _), (share, rows)): (&(String, f64), _)| SplitPart { name: name.clone(), share, rows };
    let parts: Vec<SplitPart> = options.shares.iter().zip(shares.into_iter().zip(assigned)).map(part).collect();

    let (total, mut warnings) = (parts.iter().map(|part| part.rows.len()).sum::<usize>() as f64, Vec::new());
    for SplitPart { name, share, rows } in &parts {
        let problem = format_args!("`{name}` would be empty: {}", groups.largest());
        let hint = "give it a larger share, or keep only duplicates together with <option group> none";
        Location::new(&corpus.name).require(!rows.is_empty(), problem, hint)?;
        if (rows.len() as f64 - share * total).abs() > 1.0 + FAR_FROM_SHARE * total * share.min(1.0 - share) {
            let (got, asked) = (percent(rows.len() as f64 / total), percent(*share));
            warnings.push(format!("`{name}` has {got} of the rows, and not {asked}: {}", groups.largest()));
        }
    }
    let inputs = rewriting::inputs([&corpus].into_iter())?;
    Ok(Parts { parts, notes, warnings, options: options.clone(), inputs, corpus })
}

/// Each row's stratum. Strata that share their first columns' values have neighbouring numbers.
fn strata(table: &AuditedTable, options: &SplitOptions, notes: &mut Vec<String>) -> Result<Vec<usize>> {
    let names = match &options.strata[..] {
        [only] if only == "none" && table.column(&["none"]).is_none() => Vec::new(),
        [] => {
            let found: Vec<String> = factors::all(table).into_iter().map(|factor| factor.name).collect();
            let labels = table.labels().map(|labels| &labels.name).filter(|name| found.contains(name));
            let chosen = labels.or(found.first());
            if let Some(name) = chosen {
                let (name, option) = (quoted(name), spelt("<option strata>"));
                notes.push(format!("each part has the same mix of {name}; choose other columns with {option}"));
            }
            chosen.cloned().into_iter().collect()
        }
        named => named.to_vec(),
    };
    let mut strata = vec![0; table.len()];
    for name in &names {
        let column = table.named(name, &Location::new("<option strata>"))?;
        let factor = Factor::of_cells(name, column.cells(), None, CellFormat::of(&options.reading));
        strata = super::coreset::factorize(strata.into_iter().zip(factor.rows)).0;
    }
    Ok(strata)
}

impl Parts {
    /// Whether the input is a dataset, of which [`build_split`](crate::build_split) makes a new version.
    pub fn is_of_dataset(&self) -> bool {
        self.corpus.dataset().is_some()
    }

    /// The file that each part is written to.
    pub fn paths(&self, folder: &Path, format: TableFormat) -> Vec<PathBuf> {
        self.parts.iter().map(|part| folder.join(format!("{}.{format}", part.name))).collect()
    }

    /// Writes a file for each part into `folder`, such as `train.parquet`. They appear together. Gives what the user
    /// should know about them.
    ///
    /// # Errors
    ///
    /// If one would replace an input, the format cannot hold the table, or the folder holds another table, which would
    /// then pass for a part.
    pub fn write_rows(&self, folder: &Path, format: TableFormat) -> Result<Vec<String>> {
        let (paths, inputs) = (self.paths(folder, format), self.inputs.paths());
        check_outputs(&paths, &inputs)?;
        let mut present = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if let Some(other) = present.find(|path| is_table_name(path) && !paths.contains(path)) {
            let problem =
                format_args!("the folder holds {}, which could be mistaken for one of the parts", other.display());
            return Err(Location::new(folder.display()).error(problem, "give a new folder, or remove that file"));
        }
        let audited = &self.corpus.tables[0];
        let whole = rewriting::typed_for(&self.corpus.whole_table(&self.options.reading)?, &paths[0])?;
        let (mut staged, mut notes) = (Vec::new(), Vec::new());
        for (part, path) in self.parts.iter().zip(&paths) {
            let mut rows = whole.take(&part.rows);
            // A column of that name would overrule the file's name.
            if audited.column(&["split"]).is_some() {
                rows = rows.with_added("split", &vec![part.name.clone(); part.rows.len()])?;
            }
            staged.push(stage_table(path, &inputs, &rows)?);
            notes.extend(rewriting::notes(audited, &rows, path));
        }
        staged.into_iter().try_for_each(|file| file.finish().map(drop))?;
        Ok(notes)
    }

    /// The rows of each part of a dataset. None for a plain table.
    pub(crate) fn excerpts(&self) -> Vec<(&str, Excerpt)> {
        self.parts
            .iter()
            .filter_map(|part| Some((part.name.as_str(), self.corpus.excerpt(part.rows.clone())?)))
            .collect()
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: usize = self.parts.iter().map(|part| part.rows.len()).sum();
        let row = |SplitPart { name, share, rows }: &SplitPart| {
            vec![name.clone(), number(rows.len()), percent(rows.len() as f64 / total as f64), percent(*share)]
        };
        let header = ["split", "rows", "share", "asked"].map(str::to_owned).to_vec();
        let rows: Vec<Vec<String>> = [header].into_iter().chain(self.parts.iter().map(row)).collect();
        f.write_str(&text::aligned(&rows, 1, "  ").join("\n"))
    }
}
