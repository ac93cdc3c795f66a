//! Opens what is audited: one of our datasets, or anybody's files and folders.

use std::path::PathBuf;
use std::sync::Arc;

use super::roles::Roles;
use super::table::{AuditedTable, FIELDS, TableBuilder};
use crate::base::content::{File, sha256};
use crate::base::error::{Location, Result};
use crate::base::text::number;
use crate::dataset::table::{self, Column, FoundFile, Loaded, Loader, ReadOptions, Request, Selection, Shape};
use crate::dataset::{Excerpt, MANIFEST, Manifest, SplitEntry, StoredDataset};

/// What a build's own report reads of each split.
const SAMPLED_ROWS: u64 = 20_000;
const SAMPLED_BYTES: u64 = 64 << 20;
/// The tables of our datasets that hold the rows that were left out, each with its reason.
const SET_ASIDE: [&str; 2] = ["rejects", "removed"];
/// The bulky columns that the checks need.
const BULKY: [&str; 11] = [
    "id",
    "page_ids",
    FIELDS,
    "polygon",
    "messages",
    "conversation",
    "conversations",
    "context",
    "choices",
    "options",
    "answers",
];

/// What the user said about an input.
#[derive(Clone, Copy)]
pub(in crate::curate) struct Choices<'a> {
    /// The selected table is put first, and only the selected split of it is read.
    pub selection: Selection<'a>,
    pub reading: &'a ReadOptions,
    /// The columns that hold what a row says, and its label.
    pub content: &'a [String],
    pub label: Option<&'a str>,
    /// Any other columns that the user named.
    pub named: &'a [String],
}

impl Choices<'_> {
    pub const NONE: Choices<'static> = Choices {
        selection: Selection { table: None, split: None },
        reading: ReadOptions::DEFAULT,
        content: &[],
        label: None,
        named: &[],
    };

    /// The columns that are read whatever their shape.
    fn needed(&self) -> Vec<&str> {
        self.content.iter().chain(self.named).map(String::as_str).chain(self.label).chain(BULKY).collect()
    }
}

pub(in crate::curate) struct Corpus {
    pub name: String,
    /// The first is the one whose balance is judged.
    pub tables: Vec<AuditedTable>,
    pub origin: Origin,
    /// What the reader had to assume or leave out.
    pub notes: Vec<String>,
    /// The files that differ from the manifest.
    pub changed: Vec<String>,
}

pub(in crate::curate) enum Origin {
    Dataset(Arc<StoredDataset>),
    /// Holds the first table as it was read, so that it can be written back.
    Files(Box<Loaded>),
}

impl Corpus {
    pub fn open(paths: &[PathBuf], choices: Choices<'_>) -> Result<Self> {
        let mut corpus = Self::read(paths, choices)?;
        corpus.tables[0].roles = Roles::chosen(&corpus.tables[0], choices.content, choices.label)?;
        Ok(corpus)
    }

    /// An input to compare with, if `paths` name one. It has the first input's columns of content if it can.
    pub fn open_other(paths: &[PathBuf], first: Choices<'_>) -> Result<Option<Self>> {
        if paths.is_empty() {
            return Ok(None);
        }
        let reading = &first.reading.for_other_tables();
        let mut corpus =
            Self::read(paths, Choices { reading, content: first.content, named: first.named, ..Choices::NONE })?;
        if corpus.manifest().is_some() {
            corpus.tables.retain(|table| !SET_ASIDE.contains(&table.name.as_str()));
        }
        for table in &mut corpus.tables {
            if let Ok(roles) = Roles::chosen(table, first.content, None) {
                table.roles = roles;
            }
        }
        Ok(Some(corpus))
    }

    fn read(paths: &[PathBuf], choices: Choices<'_>) -> Result<Self> {
        let mut corpus = match paths {
            [path] if StoredDataset::is_at(path) => {
                let (dataset, intact) = StoredDataset::open_as_it_is(path)?;
                let mut corpus = Self::of_dataset(dataset, choices, false)?;
                if !intact {
                    corpus.changed.push(MANIFEST.to_owned());
                }
                corpus
            }
            _ => Self::of_files(paths, choices)?,
        };
        let name =
            |path: &PathBuf| if path.as_os_str() == "-" { "standard input".into() } else { path.display().to_string() };
        corpus.name = paths.iter().map(name).collect::<Vec<_>>().join(", ");
        Location::new(&corpus.name).require(
            corpus.tables[0].len() > 0,
            "there are no rows",
            "give a table with rows",
        )?;
        Ok(corpus)
    }

    /// With `sampled`, only the start of each split is read.
    pub fn of_dataset(dataset: StoredDataset, choices: Choices<'_>, sampled: bool) -> Result<Self> {
        let selection = choices.selection;
        let (splits, only) = (&dataset.manifest.splits, selection.split);
        let first = selection.table.or(splits.first().map(|split| split.table.as_str())).unwrap_or("");
        let first = &dataset.split(first, only)?.table;
        let bulky = [Column { headers: &choices.needed(), required: false }];
        let request = Request::up_to(Shape::List, &bulky, ReadOptions::DEFAULT);
        let (mut tables, mut changed, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for own in splits.chunk_by(|a, b| a.table == b.table) {
            let (mut builder, mut is_sample) = (TableBuilder::new(&own[0].table), false);
            for split in own.iter().filter(|split| split.table != *first || only.is_none_or(|only| only == split.split))
            {
                let subset_of = split.subset_of.clone().filter(|_| only.is_none());
                builder.declare(SplitEntry { subset_of, ..split.clone() });
                let (mut rows, mut bytes) = (0, 0);
                for entry in dataset.files(&split.table, Some(&split.split)) {
                    if sampled && (rows >= SAMPLED_ROWS || bytes >= SAMPLED_BYTES) {
                        is_sample = true;
                        break;
                    }
                    let source = FoundFile::new(dataset.folder.join(&entry.path), &split.split);
                    let file = File::read(&source.path)?;
                    if !sampled && sha256(&file.bytes) != entry.sha256 {
                        changed.push(entry.path.clone());
                    }
                    let part = vec![(source, table::open(&file, request)?)];
                    builder.add(&Loaded::of(String::new(), part, &file.location())?, &mut notes)?;
                    (rows, bytes) = (rows + entry.rows.unwrap_or(0), bytes + entry.bytes);
                }
            }
            let table = AuditedTable { is_sample, ..builder.finish() };
            if is_sample {
                let (rows, name) = (number(table.len()), &table.name);
                notes.push(format!("only the first {rows} rows of `{name}` were read; `privforge audit` reads all"));
            }
            tables.insert(if table.name == *first { 0 } else { tables.len() }, table);
        }
        Ok(Self {
            name: dataset.manifest.name.clone(),
            tables,
            origin: Origin::Dataset(dataset.into()),
            notes,
            changed,
        })
    }

    fn of_files(paths: &[PathBuf], choices: Choices<'_>) -> Result<Self> {
        let named = [Column { headers: &choices.needed(), required: false }];
        let request = Request::up_to(Shape::Record, &named, choices.reading);
        let loader = Loader { selection: choices.selection, request, drops_summary: true, inputs: None };
        let (mut loaded, mut tables, mut notes) = (loader.all(paths)?, Vec::new(), Vec::new());
        for one in &mut loaded {
            notes.append(&mut one.table.notes);
            let mut builder = TableBuilder::new(&one.name);
            builder.add(one, &mut notes)?;
            tables.push(builder.finish());
        }
        let origin = Origin::Files(loaded.swap_remove(0).into());
        Ok(Self { name: String::new(), tables, origin, notes, changed: Vec::new() })
    }

    pub fn dataset(&self) -> Option<&Arc<StoredDataset>> {
        if let Origin::Dataset(dataset) = &self.origin { Some(dataset) } else { None }
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.dataset().map(|dataset| &dataset.manifest)
    }

    /// Whether `table` holds the rows that one of our datasets left out.
    pub fn sets_aside(&self, table: &AuditedTable) -> bool {
        self.manifest().is_some() && SET_ASIDE.contains(&table.name.as_str())
    }

    /// The files of all its tables.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.tables.iter().flat_map(|table| &table.files).map(|file| file.source.path.clone())
    }

    /// These rows of the first table, if it is a dataset's.
    pub fn excerpt(&self, rows: Vec<usize>) -> Option<Excerpt> {
        Some(Excerpt::new(self.dataset()?, &self.tables[0].splits, rows))
    }

    /// The first table with all its columns, in their own types.
    pub fn whole_table(&self, reading: &ReadOptions) -> Result<table::Table> {
        let rows = self.tables[0].len();
        match &self.origin {
            Origin::Files(loaded) => loaded.whole(reading),
            Origin::Dataset(dataset) => {
                Excerpt::new(dataset, &self.tables[0].splits, (0..rows).collect()).table(0..rows)
            }
        }
    }

    /// Fails unless the first table can be rewritten. `named` is the table that the user named.
    pub fn require_rewritable(&self, named: Option<&str>) -> Result<()> {
        let location = Location::new(&self.name);
        let Some(manifest) = self.manifest() else {
            let names: Vec<&str> = self.tables.iter().map(|table| table.name.as_str()).collect();
            let problem = format_args!("the folder holds several tables: {}", names.join(", "));
            return location.require(named.is_some() || names.len() == 1, problem, "name one with <option table>");
        };
        let problem = format_args!("these files were changed after the build: {}", self.changed.join(", "));
        location.require(self.changed.is_empty(), problem, "get an undamaged copy of the dataset")?;
        let (own, first) = (&self.tables[0].name, &manifest.splits[0].table);
        let problem = format_args!("the rows of `{first}` refer to those of `{own}`, which must stay as they are");
        location.require(own == first, problem, "leave out <option table>, or name the table's own folder")
    }
}
