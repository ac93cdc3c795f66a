//! The items to ask or score: from one of our datasets, a published benchmark's JSON, or any table.

mod filter;
mod images;
mod page_texts;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use filter::Filter;
pub(crate) use images::Images;
pub(super) use page_texts::PageTexts;

use crate::base::content::{File, sha256};
use crate::base::error::{Location, Result};
use crate::dataset::table::{
    self, Column, LabelRule, Loaded, LoadedFile, Loader, ReadOptions, Request, Row, Selection,
};
use crate::dataset::{PAGE_COLUMNS, StoredDataset, page_ids};

/// If the items have no such column, it is derived by joining each item's capabilities, as in `Know+Law`.
const COMBINATION: &str = "combination";

/// Where items come from, and which of them count.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// A dataset, a JSON object of items by id beside `images/`, or a table of `id, prompt, answer, image`.
    pub path: PathBuf,
    /// The table of a dataset; by default `items`.
    pub table: Option<String>,
    /// The split of that table; by default its first, or `test` in place of `train`.
    pub split: Option<String>,
    /// Each is `COLUMN=A,B` or `COLUMN!=A,B`, and all must hold. `none` stands for a null.
    pub filters: Vec<String>,
    /// How to read a table of items. Its encoding, decimal mark and order of dates hold for responses and grades too.
    pub reading: ReadOptions,
}

impl Source {
    /// All the items at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), table: None, split: None, filters: Vec::new(), reading: ReadOptions::default() }
    }

    /// How to read responses and grades. Unless `items` were read from a table, all that the user said is about those.
    pub(crate) fn reading_of_others(&self, items: Option<&Items>) -> ReadOptions {
        match items.map(|items| &items.origin) {
            Some(Origin::Table(_)) => self.reading.for_other_tables(),
            _ => self.reading.with_json_as_utf8(),
        }
    }

    pub(crate) fn filter_columns(&self) -> Result<Vec<String>> {
        self.filters.iter().map(|text| Ok(Filter::parse(text)?.column)).collect()
    }
}

pub(crate) struct ItemRow {
    pub id: String,
    pub prompt: String,
    pub answer: String,
    /// Whether it passes the filters.
    pub chosen: bool,
    /// Its row in its table, from 0.
    row: usize,
    line: usize,
    /// The name of each of `cells`, and how its column is read as labels.
    columns: Arc<[(String, LabelRule)]>,
    cells: Vec<String>,
}

impl ItemRow {
    /// Its cell in a column that [`Items::load`] was asked for; empty for a null.
    pub fn get(&self, column: &str) -> &str {
        self.position(column).map_or("", |at| &self.cells[at])
    }

    fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|(name, _)| name == column)
    }

    /// The same for a scorer to parse, where a misspelt name must not pass for an empty cell.
    ///
    /// # Panics
    ///
    /// If no [`Scoring::columns`](super::scorer::Scoring::columns) has `column`.
    pub fn cell(&self, column: &str) -> &str {
        assert!(self.position(column).is_some(), "add `{column}` to the scoring's columns");
        self.get(column)
    }

    /// The pages that it shows, in order. It must have been loaded with the [`PAGE_COLUMNS`].
    pub fn page_ids(&self) -> Vec<String> {
        PAGE_COLUMNS.iter().flat_map(|column| page_ids(self.get(column))).collect()
    }

    /// Each entry of a list, or else the one value. A null is `none`.
    pub fn levels(&self, column: &str) -> Vec<String> {
        let levels = |column: &str| {
            let rule = self.position(column).map(|at| self.columns[at].1);
            rule.unwrap_or_default().levels(self.get(column))
        };
        if column != COMBINATION || !self.get(column).is_empty() {
            return levels(column);
        }
        let mut capabilities = levels("capability");
        capabilities.sort_unstable();
        vec![capabilities.join("+")]
    }

    /// A short hash of what is asked and what is expected, which ties a response to this item in any table.
    pub fn digest(&self) -> String {
        sha256(format!("{}\0{}", self.prompt, self.answer).as_bytes())[..16].to_owned()
    }
}

pub(crate) enum Origin {
    Dataset {
        dataset: Box<StoredDataset>,
        /// Whether the split is a subset of another, here or in a parent dataset.
        is_subset: bool,
    },
    Table(Vec<LoadedFile>),
}

pub(crate) struct Items {
    pub all: Vec<ItemRow>,
    pub origin: Origin,
    pub location: Location,
}

impl Items {
    /// Reads the items with the columns `optional`, which may be absent, and `named`, which the user named.
    pub fn load(source: &Source, optional: &[&str], named: &[String]) -> Result<Self> {
        Self::new(source, optional, named, |columns| read(source, columns))
    }

    /// The items in one split of a dataset that is open already, or else in its first.
    pub fn of_dataset(dataset: StoredDataset, split: Option<&str>, optional: &[&str]) -> Result<Self> {
        let source = Source { split: split.map(str::to_owned), ..Source::new(&dataset.folder) };
        Self::new(&source, optional, &[], |columns| read_dataset(dataset, &source, columns))
    }

    /// As [`Self::load`], with `file` in place of what is at the source's path.
    pub fn of_file(file: File, source: &Source, optional: &[&str], named: &[String]) -> Result<Self> {
        Self::new(source, optional, named, |columns| {
            let (location, table) =
                (file.location(), table::open(&file, Request::columns(columns, ReadOptions::DEFAULT))?);
            let file = table::FoundFile::new(source.path.clone(), "").with_contents(file);
            read_table(Loaded::of(String::new(), vec![(file, table)], &location)?, columns)
        })
    }

    fn new(
        source: &Source,
        optional: &[&str],
        named: &[String],
        read: impl FnOnce(&[Column<'_>]) -> Result<(Origin, Location, Vec<Row>)>,
    ) -> Result<Self> {
        let filters = source.filters.iter().map(|text| Filter::parse(text)).collect::<Result<Vec<_>>>()?;
        let named = named
            .iter()
            .chain(filters.iter().map(|filter| &filter.column))
            .map(|name| (name.as_str(), name != COMBINATION));
        let extra: Vec<_> = optional.iter().chain(&["capability"]).map(|name| (*name, false)).chain(named).collect();
        let mut columns = vec![
            Column { headers: &["prompt", "question"], required: false },
            Column { headers: &table::IDS, required: true },
            Column { headers: &["answer"], required: false },
            table::IMAGES,
        ];
        columns.extend(
            extra.iter().map(|(name, required)| Column { headers: std::slice::from_ref(name), required: *required }),
        );

        let (origin, location, rows) = read(&columns)?;
        let rule = |at: usize| LabelRule::of(rows.iter().map(|row| row.cells[at].as_str()));
        let names: Arc<[_]> = (3..columns.len()).map(|at| (columns[at].headers[0].to_owned(), rule(at))).collect();
        let item = |(row, Row { line, mut cells, .. })| {
            let [prompt, id, answer] = [0, 1, 2].map(|at| std::mem::take(&mut cells[at]));
            ItemRow { id, prompt, answer, chosen: true, row, line, columns: names.clone(), cells: cells.split_off(3) }
        };
        let mut items = Self { all: rows.into_iter().enumerate().map(item).collect(), origin, location };
        items.validate()?;
        filter::apply(&filters, &mut items.all, &items.location)?;
        Ok(items)
    }

    /// The dataset that they are of, unless they are a plain table.
    pub fn dataset(&self) -> Option<&StoredDataset> {
        if let Origin::Dataset { dataset, .. } = &self.origin { Some(dataset) } else { None }
    }

    pub fn chosen(&self) -> impl Iterator<Item = &ItemRow> {
        self.all.iter().filter(|item| item.chosen)
    }

    /// Each item's position in [`Self::all`], by its id.
    pub fn positions(&self) -> HashMap<&str, usize> {
        self.all.iter().enumerate().map(|(at, item)| (item.id.as_str(), at)).collect()
    }

    /// Whether any chosen item has a value in `column`.
    pub fn has(&self, column: &str) -> bool {
        self.chosen().any(|item| item.levels(column) != ["none"])
    }

    /// Grades can be scored without prompts, but nothing can be asked or judged.
    pub fn require_prompts(&self) -> Result<()> {
        let any = self.all.iter().any(|item| !item.prompt.is_empty());
        self.location.require(
            any,
            "there is no `prompt` column",
            "the table needs a header row that calls it prompt or question",
        )?;
        let empty = self.all.iter().find(|item| item.prompt.is_empty());
        empty.map_or(Ok(()), |item| {
            Err(self.location_of(item).error("the prompt is empty", "fill it in, or remove the row"))
        })
    }

    pub fn location_of(&self, item: &ItemRow) -> Location {
        match self.origin {
            Origin::Dataset { .. } => self.location.key(&item.id),
            Origin::Table(ref files) if files.len() > 1 => {
                Location::new(LoadedFile::holding(files, item.row).source.path.display()).line(item.line)
            }
            Origin::Table(_) => self.location.line(item.line),
        }
    }

    fn validate(&self) -> Result<()> {
        self.location.require(!self.all.is_empty(), "there are no items", "give a table with at least one row")?;
        let mut seen = HashMap::new();
        for item in &self.all {
            self.location_of(item).require(!item.id.is_empty(), "the id is empty", "fill it in, or remove the row")?;
            if let Some(first) = seen.insert(&item.id, item.line) {
                let problem = format_args!("the id `{}` is on line {first} too", item.id);
                return Err(self.location_of(item).error(problem, "give each item an id of its own"));
            }
        }
        Ok(())
    }
}

fn read(source: &Source, columns: &[Column<'_>]) -> Result<(Origin, Location, Vec<Row>)> {
    if StoredDataset::is_meant_by(&source.path) {
        return read_dataset(StoredDataset::open(&source.path)?, source, columns);
    }
    let selection = Selection { table: source.table.as_deref(), split: source.split.as_deref() };
    let request = Request::columns(columns, &source.reading);
    read_table(Loader { selection, request, drops_summary: false, inputs: None }.one_split(&source.path)?, columns)
}

fn read_dataset(
    dataset: StoredDataset,
    source: &Source,
    columns: &[Column<'_>],
) -> Result<(Origin, Location, Vec<Row>)> {
    let table = source.table.as_deref().unwrap_or("items");
    let split = dataset.split_to_evaluate(table, source.split.as_deref())?;
    let rows = dataset.rows(&split.table, Some(&split.split), columns)?;
    let (location, is_subset) = (dataset.location(), split.subset_of.is_some() || dataset.manifest.parent.is_some());
    Ok((Origin::Dataset { dataset: dataset.into(), is_subset }, location, rows))
}

fn read_table(Loaded { table, files, .. }: Loaded, columns: &[Column<'_>]) -> Result<(Origin, Location, Vec<Row>)> {
    Ok((Origin::Table(files), table.location.clone(), table.rows(columns)?))
}
