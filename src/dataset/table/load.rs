//! Loads the tables in files and folders, each from all its files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::folder::{self, FoundFile};
use super::{ReadOptions, Request, Table, header_letters, is_same_header};
use crate::base::content::Inputs;
use crate::base::error::{Location, Result, suggest};
use crate::base::option_names::spelt;

/// Which table of several, and which split of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    pub table: Option<&'a str>,
    pub split: Option<&'a str>,
}

/// A table, and the files that its rows are from.
pub(crate) struct Loaded {
    pub name: String,
    pub table: Table,
    pub files: Vec<LoadedFile>,
}

#[derive(Clone)]
pub(crate) struct LoadedFile {
    pub source: FoundFile,
    /// Its rows in the whole table.
    pub rows: Range<usize>,
    /// Whether it is Parquet or Arrow, which may hold images.
    pub is_columnar: bool,
}

/// Reads tables and folders of them.
pub(crate) struct Loader<'a> {
    pub selection: Selection<'a>,
    pub request: Request<'a>,
    /// Whether rows of totals or means at the foot of a file are left out.
    pub drops_summary: bool,
    /// Where to note each file's hash, if that is wanted.
    pub inputs: Option<&'a mut Inputs>,
}

impl Loader<'_> {
    /// Every table at `paths`, the selected one first. Files are one table if they share most of their columns.
    pub fn all(self, paths: &[PathBuf]) -> Result<Vec<Loaded>> {
        let sources = folder::sources(paths, self.request.options)?;
        self.load(sources, &Location::new(paths[0].display()))
    }

    /// One split of the selected table. With none selected it takes `test` if there is also a `train`, and otherwise
    /// fails if there are several.
    pub fn one_split(mut self, path: &Path) -> Result<Loaded> {
        let location = Location::new(path.display());
        location.require(
            path.is_dir() || !path.exists() || self.selection.table.or(self.selection.split).is_none(),
            "this is a single file, and a table or a split can be chosen only in a dataset or a folder",
            "leave that option out; to use only one split, save its rows as a separate file",
        )?;
        let is_named = self.selection.table.is_some();
        let path = folder::json_beside_images(path).filter(|_| !is_named).unwrap_or(path.to_owned());
        let sources = folder::sources(&[path], self.request.options)?;
        let wanted = self.selection.table.unwrap_or("items");
        let has_split =
            |name: &str| sources.iter().any(|file| file.split == name && ["", wanted].contains(&&*file.table));
        let takes_test = self.selection.split.is_none() && has_split("train") && has_split("test");
        if takes_test {
            self.selection.split = Some("test");
        }
        let mut tables = self.load(sources, &location)?;
        let names: Vec<&str> = tables.iter().map(|table| table.name.as_str()).collect();
        let problem = format!("the folder holds several tables: {}", names.join(", "));
        location.require(
            is_named || names.len() == 1 || names[0] == "items",
            problem,
            "give the path of one table's file, or use <option table> if the command has it",
        )?;
        let mut loaded = tables.swap_remove(0);
        if takes_test {
            loaded.table.notes.push(note_on_split("test"));
        }
        let problem = format!("the folder holds several splits: {}", loaded.splits().join(", "));
        location.require(loaded.splits().len() == 1, problem, "name one with <option split>")?;
        Ok(loaded)
    }

    fn load(mut self, mut sources: Vec<FoundFile>, location: &Location) -> Result<Vec<Loaded>> {
        if let Some(only) = self.selection.split {
            let hint = suggest(only, sources.iter().map(|source| &source.split));
            sources.retain(|source| source.split == only);
            location.require(!sources.is_empty(), format_args!("no file belongs to the split `{only}`"), hint)?;
        }
        let mut groups: Vec<(String, Vec<(FoundFile, Table)>)> = Vec::new();
        for source in sources {
            let table = self.read(&source)?;
            let is_alike = |(name, parts): &(String, Vec<(FoundFile, Table)>)| {
                (source.table.is_empty() || *name == source.table) && share_most_columns(&parts[0].1, &table)
            };
            match groups.iter().position(is_alike) {
                Some(at) => groups[at].1.push((source, table)),
                None => {
                    let is_taken = source.table.is_empty() || groups.iter().any(|(name, _)| *name == source.table);
                    groups.push((if is_taken { source.name() } else { source.table.clone() }, vec![(source, table)]));
                }
            }
        }
        let named = |name: &str| groups.iter().position(|(known, _)| known == name);
        let first = match self.selection.table {
            None => named("items").unwrap_or(0),
            Some(name) => named(name).ok_or_else(|| {
                let hint = suggest(name, groups.iter().map(|(known, _)| known));
                location.error(format_args!("there is no table `{name}`"), hint)
            })?,
        };
        groups[..=first].rotate_right(1);
        groups.into_iter().map(|(name, parts)| Loaded::of(name, parts, location)).collect()
    }

    fn read(&mut self, source: &FoundFile) -> Result<Table> {
        let file = source.read()?;
        if let Some(inputs) = &mut self.inputs {
            inputs.add(&file);
        }
        let mut table = super::open(&file, self.request)?;
        if self.drops_summary {
            let notes = table.drop_summary();
            table.notes.extend(notes);
        }
        for (key, value) in &source.partitions {
            if !table.headers.iter().any(|header| is_same_header(header, key)) {
                table = table.with_constant(key, value.as_deref());
            }
        }
        Ok(table)
    }
}

/// Says which of several splits was taken by default.
pub(crate) fn note_on_split(name: &str) -> String {
    spelt(&format!("the rows are from the split `{name}`; <option split> chooses another"))
}

fn share_most_columns(a: &Table, b: &Table) -> bool {
    let key = |header: &String| header_letters(header).collect::<String>();
    let known: std::collections::HashSet<String> = a.headers.iter().map(key).collect();
    2 * b.headers.iter().filter(|header| known.contains(&key(header))).count() > a.headers.len().min(b.headers.len())
}

impl Loaded {
    /// `location` names the table if it has several files.
    pub fn of(name: String, parts: Vec<(FoundFile, Table)>, location: &Location) -> Result<Self> {
        let (mut files, mut tables, mut rows) = (Vec::new(), Vec::new(), 0);
        for (source, table) in parts {
            files.push(LoadedFile { source, rows: rows..rows + table.len(), is_columnar: table.dialect.is_columnar });
            rows += table.len();
            tables.push(table);
        }
        let mut table = Table::concat(tables)?;
        if files.len() > 1 {
            table.location = location.clone();
        }
        Ok(Self { name, table, files })
    }

    /// The splits that its files are of, in order.
    pub fn splits(&self) -> Vec<&str> {
        let mut splits = Vec::new();
        for file in &self.files {
            let split = file.source.split.as_str();
            if !splits.contains(&split) {
                splits.push(split);
            }
        }
        splits
    }

    /// The table with the bulky columns that were left empty at first. Its rows of totals must have been dropped.
    pub fn whole(&self, options: &ReadOptions) -> Result<Table> {
        if !self.table.has_skipped_columns() {
            return Ok(self.table.clone());
        }
        let (selection, request) = (Selection::default(), Request::everything(options));
        let mut loader = Loader { selection, request, drops_summary: true, inputs: None };
        let parts = self.files.iter().map(|file| loader.read(&file.source)).collect::<Result<Vec<_>>>()?;
        let table = Table::concat(parts)?;
        table.location.require(table.len() == self.table.len(), "the table changed while it was read", "try again")?;
        Ok(table)
    }
}

impl LoadedFile {
    /// The one of `files` that holds `row`.
    pub fn holding(files: &[Self], row: usize) -> &Self {
        &files[files.partition_point(|file| file.rows.end <= row)]
    }

    /// The image that each of its rows holds as bytes; none if it can hold no images.
    pub fn images(&self) -> Result<Vec<Option<Vec<u8>>>> {
        if self.is_columnar { super::images(&*self.source.read()?) } else { Ok(Vec::new()) }
    }

    /// The same where a row may have several.
    pub fn image_lists(&self) -> Result<Vec<Vec<Vec<u8>>>> {
        if self.is_columnar { super::image_lists(&*self.source.read()?) } else { Ok(Vec::new()) }
    }

    /// The image in one row of the whole table.
    pub fn image_at(&self, row: usize) -> Result<Option<Vec<u8>>> {
        match self.is_columnar && self.source.is_on_disk() {
            true => super::image_at(&self.source.path, row - self.rows.start),
            false => Ok(self.images()?.into_iter().nth(row - self.rows.start).flatten()),
        }
    }
}
