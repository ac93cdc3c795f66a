//! Reads the table or dataset that rows are chosen from, and finds its id, group, text and weight columns.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::content::WordSets;
use super::factor::Factor;
use super::units::Units;
use super::{Chosen, CoresetOptions};
use crate::base::content::{Inputs, sha256};
use crate::base::error::Result;
use crate::base::option_names::spelt;
use crate::base::seed::Seed;
use crate::base::text::number;
use crate::dataset::table::{self, Column, Loaded, Loader, Output, ReadOptions, Request, Selection, Shape, Table};
use crate::dataset::{Excerpt, MANIFEST, PAGE_COLUMNS, SplitEntry, StoredDataset};

const WEIGHT: &str = "weight";
/// What a plain table's own column of that name is renamed to, since it may mean anything.
const OWN_WEIGHT: &str = "input_weight";
const TEXT_COLUMNS: [&str; 8] =
    ["prompt", "question", "claim", "claimReviewed", "statement", "text", "instruction", "caption"];
/// Rows that differ in one of these show different things, whatever their text.
static IMAGE_COLUMNS: LazyLock<Vec<&str>> = LazyLock::new(|| [&PAGE_COLUMNS, table::IMAGES.headers].concat());
/// A column with more letters than this in a cell, on average, is prose.
const MIN_PROSE_LETTERS: usize = 20;

enum Origin {
    Files(Box<Loaded>),
    Dataset(Arc<StoredDataset>, SplitEntry),
}

pub(super) struct Input {
    origin: Origin,
    pub table: Table,
    pub id: Option<usize>,
    group: Option<usize>,
}

impl Input {
    pub fn open(options: &CoresetOptions, inputs: &mut Inputs) -> Result<Self> {
        let single = [&options.id, &options.group, &options.variable].into_iter().flatten();
        let mut named: Vec<&str> =
            options.strata.iter().chain(&options.content).chain(single).map(String::as_str).collect();
        let (origin, table) = if StoredDataset::is_meant_by(&options.input) {
            let dataset = StoredDataset::open(&options.input)?;
            inputs.note(&dataset.folder.join(MANIFEST))?;
            let first = dataset.manifest.splits.first().map_or("items", |split| &split.table);
            let table_name = options.table.as_deref().unwrap_or(first);
            let split = dataset.split_to_evaluate(table_name, options.split.as_deref())?.clone();
            let has_others = dataset.manifest.splits.iter().filter(|other| other.table == table_name).count() > 1;
            let named = [Column { headers: &named, required: false }];
            let mut table = dataset.table(&split, Request::up_to(Shape::Plain, &named, ReadOptions::DEFAULT))?;
            if has_others && options.split.is_none() {
                table.notes.push(table::note_on_split(&split.split));
            }
            (Origin::Dataset(dataset.into(), split), table)
        } else {
            named.extend(IMAGE_COLUMNS.iter().chain(&table::IDS));
            let named = [Column { headers: &named, required: false }];
            let loader = Loader {
                selection: Selection { table: options.table.as_deref(), split: options.split.as_deref() },
                request: Request::up_to(Shape::Plain, &named, &options.reading),
                drops_summary: true,
                inputs: Some(inputs),
            };
            let loaded = loader.one_split(&options.input)?;
            let table = loaded.table.clone();
            (Origin::Files(loaded.into()), table)
        };
        table.location.require(table.len() > 0, "there are no rows", "give a table with a header and rows")?;
        let id = options.id.as_ref().map_or_else(|| table.optional(&table::IDS), |name| table.named(name).map(Some))?;
        // Separated values with no header would lose their first row to it. `50%` is how pandas names a percentile.
        let is_datum = |header: &&String| id.is_none() && table::is_number(header) && !header.contains('%');
        if let Some(datum) =
            table.headers.iter().find(is_datum).filter(|_| table.is_untyped() && options.reading.skip_rows.is_none())
        {
            let problem = format_args!("the first row holds the number {datum}, so it does not look like a header");
            return Err(table.location.error(
                problem,
                "add a header row, or name the columns with <option names>, or name the id column with <option id>",
            ));
        }
        let group = match (options.group.as_deref(), &origin) {
            (Some("none"), _) => None,
            (Some(name), _) => Some(table.named(name)?),
            (None, Origin::Dataset(..)) => table.optional(&["case_id", "document_id"])?,
            (None, _) => table.optional(&["case_id"])?,
        };
        Ok(Self { origin, table, id, group })
    }

    /// Each row's id, if there are ids.
    pub fn ids(&self) -> Result<Option<Vec<&str>>> {
        let Some(column) = self.id else { return Ok(None) };
        let (table, mut seen) = (&self.table, HashMap::with_capacity(self.table.len()));
        for (row, id) in table.cells(column).enumerate() {
            let location = || table.location.line(table.line(row));
            if id.is_empty() {
                return Err(location().error("the id is empty", "fill it in, or remove the row"));
            }
            if let Some(first) = seen.insert(id, row) {
                let problem = format_args!("duplicate id: `{id}` is on line {} too", table.line(first));
                return Err(location()
                    .error(problem, "give each row an id of its own, or name another column with <option id>"));
            }
        }
        Ok(Some(table.cells(column).collect()))
    }

    /// Groups the rows into units. Without `ids`, a row is identified by a hash of its cells.
    pub fn units(&self, ids: Option<&[&str]>, notes: &mut Vec<String>) -> Result<Units> {
        let (table, count) = (&self.table, self.table.len());
        let digest = |row| {
            sha256((0..table.headers.len()).flat_map(|at| [table.cell(row, at), "\0"]).collect::<String>().as_bytes())
        };
        let digests: Vec<String> = (0..count).filter(|_| ids.is_none()).map(digest).collect();
        if ids.is_none() {
            notes.push(format!("there is no `id` column among: {}", table.headers.join(", ")));
        }
        let key = |row: usize| {
            (self.group.map_or("", |at| table.cell(row, at)), ids.map_or_else(|| digests[row].as_str(), |ids| ids[row]))
        };
        let input_weights = match (table.optional(&[WEIGHT])?, &self.origin) {
            (Some(at), Origin::Dataset(..)) => table.cells(at).map(|cell| cell.parse().unwrap_or(1.0)).collect(),
            (own, _) => {
                let taken = own.is_some() && table.optional(&[OWN_WEIGHT])?.is_some();
                table.location.require(
                    !taken,
                    format_args!("`{WEIGHT}` and `{OWN_WEIGHT}` are both taken"),
                    "rename one",
                )?;
                if own.is_some() {
                    notes.push(format!("the input's own `{WEIGHT}` is not used, and is kept as `{OWN_WEIGHT}`"));
                }
                vec![1.0; count]
            }
        };
        let units = Units::new(&(0..count).map(key).collect::<Vec<_>>(), input_weights);
        if let Some(group) = self.group.filter(|_| units.len() < count) {
            let (name, groups) = (&table.headers[group], number(units.len()));
            let option = spelt("<option group>");
            notes.push(format!(
                "rows with the same `{name}` stay together, in {groups} groups; set {option} to none to choose rows \
                 one by one"
            ));
        }
        Ok(units)
    }

    pub fn factors(&self, options: &CoresetOptions) -> Result<Vec<Factor>> {
        let mut columns = options.strata.iter().map(|name| self.table.named(name)).collect::<Result<Vec<_>>>()?;
        columns.dedup();
        let factor = |at: usize| Factor::of_column(&self.table, at, options.bins);
        Ok(columns.into_iter().map(factor).collect())
    }

    /// Each unit's words, and its cluster of near duplicates. With no text column, a unit's words are its labels in
    /// every column, and there are no clusters.
    pub fn content(
        &self,
        options: &CoresetOptions,
        units: &Units,
        notes: &mut Vec<String>,
    ) -> Result<(WordSets, Vec<usize>)> {
        let table = &self.table;
        let free = (0..table.headers.len()).filter(|at| ![self.id, self.group].contains(&Some(*at)));
        let mut columns = options.content.iter().map(|name| table.named(name)).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() {
            let length = |at: usize| table.cells(at).flat_map(str::chars).filter(|c| c.is_alphabetic()).count();
            let longest =
                || free.clone().max_by_key(|at| length(*at)).filter(|at| length(*at) > MIN_PROSE_LETTERS * table.len());
            columns.extend(table.optional(&TEXT_COLUMNS)?.or_else(longest));
        }
        if columns.is_empty() {
            let factors: Vec<Factor> = free.map(|at| Factor::of_column(table, at, options.bins)).collect();
            let labels =
                |row: usize| factors.iter().enumerate().map(|(at, one)| format!("{at}_{} ", one.rows[row])).collect();
            return Ok((WordSets::new(units, labels), Vec::new()));
        }
        let names: Vec<&str> = columns.iter().map(|at| table.headers[*at].trim()).collect();
        notes
            .push(format!("with no scores, rows are chosen to cover the variety of words in `{}`", names.join("`, `")));
        let content = WordSets::new(units, |row| columns.iter().flat_map(|at| [table.cell(row, *at), " "]).collect());
        let shown = table.optional(&IMAGE_COLUMNS)?;
        let families =
            content.families(|unit| Seed::new(0).named(shown.map_or("", |at| table.cell(units.rows_of(unit)[0], at))));
        Ok((content, families))
    }

    /// The chosen rows of a dataset; `None` for a plain table.
    pub fn excerpt(&self, chosen: &[Chosen]) -> Option<Excerpt> {
        let Origin::Dataset(dataset, split) = &self.origin else { return None };
        let (rows, weights): (_, Vec<f64>) = chosen.iter().map(|one| (one.row, one.weight)).unzip();
        let excerpt = Excerpt::new(dataset, std::slice::from_ref(split), rows);
        Some(excerpt.edited(move |table, stretch| table.with_cells(WEIGHT, &weights[stretch])))
    }

    /// The chosen rows with all their columns, and their weights.
    pub fn write(&self, chosen: &[Chosen], reading: &ReadOptions, output: &Output, inputs: &[PathBuf]) -> Result<()> {
        let (rows, weights): (Vec<usize>, Vec<f64>) = chosen.iter().map(|one| (one.row, one.weight)).unzip();
        let table = match &self.origin {
            Origin::Files(loaded) => loaded.whole(reading)?.take(&rows).with_added(WEIGHT, &weights)?,
            Origin::Dataset(dataset, split) => {
                let excerpt = Excerpt::new(dataset, std::slice::from_ref(split), rows);
                excerpt.table(0..excerpt.len())?.with_cells(WEIGHT, &weights)?
            }
        };
        output.path().map_or(Ok(()), |path| table.require_lossless(path))?;
        table::write_table(output, inputs, &table)
    }
}
