//! A table as the checks see it: columns of trimmed text, with a null for each missing value, and the split of each
//! row.

use std::collections::HashMap;
use std::fmt;

use rayon::prelude::*;

use super::outline::Outline;
use super::roles::Roles;
use crate::base::error::{Location, Result, suggest};
use crate::base::text::clipped;
use crate::dataset::SplitEntry;
use crate::dataset::table::{self, IMAGES, Loaded, LoadedFile, Text, is_same_header};

/// The column of a page's fields. It is kept as their values, with their polygons apart.
pub(super) const FIELDS: &str = "fields";
const MOST_SPLITS: usize = 1000;

#[derive(Clone, Default)]
pub(in crate::curate) struct AuditedTable {
    pub name: String,
    pub columns: Vec<TextColumn>,
    pub roles: Roles,
    pub splits: Vec<SplitEntry>,
    pub files: Vec<LoadedFile>,
    /// For each row.
    pub split_of: Vec<u32>,
    pub(super) lines: Vec<u32>,
    /// The position of its column of ids.
    pub(super) ids: Option<usize>,
    /// For each row, or none if the table has no polygons.
    pub(super) outlines: Vec<Outline>,
    /// Whether some of its columns were too bulky to read.
    pub(super) lacks_columns: bool,
    /// Whether some of its files were not read.
    pub is_sample: bool,
}

impl fmt::Debug for AuditedTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the table `{}`", self.name)
    }
}

#[derive(Clone)]
pub(in crate::curate) struct TextColumn {
    pub name: String,
    pub text: Text,
    /// How many of its values had spaces around them.
    pub padded: usize,
    /// Why it could not be read, if it could not. It is then empty.
    fault: Option<String>,
}

impl TextColumn {
    /// Empty for a missing value.
    pub fn cell(&self, row: usize) -> &str {
        self.text.get(row).unwrap_or("")
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.text.len()).map(|row| self.cell(row))
    }

    /// The rows whose cells pass `test`.
    pub fn rows(&self, test: impl Fn(&str) -> bool + Sync) -> Vec<usize> {
        (0..self.text.len()).into_par_iter().filter(|row| test(self.cell(*row))).collect()
    }

    pub fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| is_same_header(name, &self.name))
    }

    /// Whether it, or the last part of a nested one such as `input.text`, has one of `names`.
    pub fn ends_as(&self, names: &[&str]) -> bool {
        let last = self.name.rsplit('.').next().unwrap_or("");
        self.is(names) || names.iter().any(|name| is_same_header(name, last))
    }

    pub fn is_filled(&self) -> bool {
        self.text.null_count() < self.text.len()
    }
}

impl AuditedTable {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The position of the column under the best of `names`, among those that `is_wanted` takes.
    pub fn position(&self, names: &[&str], is_wanted: impl Fn(&TextColumn) -> bool) -> Option<usize> {
        let find = |test: &dyn Fn(&TextColumn) -> bool| self.columns.iter().position(|one| test(one) && is_wanted(one));
        let respelt = |name: &str| find(&|one| one.is(&[name])).filter(|_| name.contains(char::is_alphanumeric));
        names.iter().find_map(|name| find(&|one| one.name == *name).or_else(|| respelt(name)))
    }

    /// The column under the best of `names`, if it is there.
    pub fn column(&self, names: &[&str]) -> Option<&TextColumn> {
        self.position(names, |_| true).map(|at| &self.columns[at])
    }

    /// The same if any row fills it.
    pub fn filled(&self, names: &[&str]) -> Option<&TextColumn> {
        self.position(names, TextColumn::is_filled).map(|at| &self.columns[at])
    }

    /// The position of the column that the user calls `name`, at `asked_at`.
    pub fn position_named(&self, name: &str, asked_at: &Location) -> Result<usize> {
        let known = self.columns.iter().map(|column| &column.name);
        let at = self.position(&[name], |_| true).ok_or_else(|| {
            asked_at.error(format_args!("`{}` has no column `{name}`", self.name), suggest(name, known))
        })?;
        self.columns[at].fault.as_ref().map_or(Ok(at), |fault| Err(asked_at.error(fault, "write the file again")))
    }

    pub fn named(&self, name: &str, asked_at: &Location) -> Result<&TextColumn> {
        self.position_named(name, asked_at).map(|at| &self.columns[at])
    }

    pub fn file(&self, row: usize) -> &LoadedFile {
        LoadedFile::holding(&self.files, row)
    }

    pub fn split(&self, row: usize) -> &SplitEntry {
        &self.splits[self.split_of[row] as usize]
    }

    /// Whether the row is one that another split holds too, as it is or altered, by design.
    pub fn is_copy(&self, row: usize) -> bool {
        self.split(row).subset_of.is_some() || self.split(row).altered
    }

    /// The rows that are no such copies.
    pub fn own_rows(&self) -> Vec<usize> {
        (0..self.len()).filter(|row| !self.is_copy(*row)).collect()
    }

    /// How many rows each of its `splits` has.
    pub(super) fn split_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.splits.len()];
        self.split_of.iter().for_each(|at| sizes[*at as usize] += 1);
        sizes
    }

    pub fn has_several_splits(&self) -> bool {
        self.splits.iter().filter(|split| split.subset_of.is_none() && !split.altered).count() > 1
    }

    pub fn id(&self, row: usize) -> Option<&str> {
        self.columns[self.ids?].text.get(row)
    }

    /// Its id, or else where it stands.
    pub fn id_or_place(&self, row: usize) -> String {
        let file = self.file(row);
        let place = || format!("{} {}", if file.is_columnar { "row" } else { "line" }, self.lines[row]);
        match self.id(row) {
            Some(id) => id.to_owned(),
            None if self.files.len() > 1 => format!("{} of {}", place(), file.source.short_name()),
            None => place(),
        }
    }

    /// The same for a sentence, with its split if ids may repeat between splits.
    pub fn label(&self, row: usize) -> String {
        match self.id(row).map(|id| clipped(id, 60)) {
            Some(id) if self.splits.len() > 1 => format!("{id} ({})", self.split(row).split),
            id => id.unwrap_or_else(|| self.id_or_place(row)),
        }
    }

    /// A copy with only what names its rows.
    pub(super) fn row_names(&self) -> Self {
        Self {
            name: self.name.clone(),
            columns: self.ids.map(|at| self.columns[at].clone()).into_iter().collect(),
            ids: self.ids.map(|_| 0),
            splits: self.splits.clone(),
            files: self.files.clone(),
            split_of: self.split_of.clone(),
            lines: self.lines.clone(),
            ..Self::default()
        }
    }
}

/// Gathers a table from its files.
pub(super) struct TableBuilder {
    table: AuditedTable,
    /// Each column's name, and its pieces with the row that each starts at.
    pieces: Vec<(String, Vec<(usize, Text)>)>,
    /// Why a column could not be read, by its name.
    faults: HashMap<String, String>,
    /// How many of a column's values had spaces around them, by its name.
    padded: HashMap<String, usize>,
}

impl TableBuilder {
    pub fn new(name: &str) -> Self {
        Self {
            table: AuditedTable { name: name.to_owned(), ..AuditedTable::default() },
            pieces: Vec::new(),
            faults: HashMap::new(),
            padded: HashMap::new(),
        }
    }

    /// Makes a split known before its rows, with what a manifest says of it.
    pub fn declare(&mut self, split: SplitEntry) {
        self.table.splits.push(split);
    }

    /// The columns that could not be read go to `notes`.
    pub fn add(&mut self, loaded: &Loaded, notes: &mut Vec<String>) -> Result<()> {
        let (mut source, first) = (loaded.table.clone(), self.table.len());
        source.own_names()?;
        self.table.lacks_columns |= source.has_skipped_columns();
        source.expand(|header| !IMAGES.headers.iter().any(|image| is_same_header(image, header)));
        let columns: Vec<(usize, String)> = source.names().filter(|(at, _)| !source.is_expanded(*at)).collect();
        let tidied = |text: &Text| (text.tidied(), text.iter().flatten().filter(|cell| is_padded(cell)).count());
        let texts: Vec<(Text, usize)> = columns.par_iter().map(|(at, _)| tidied(source.text(*at))).collect();
        for ((at, name), (mut text, padded)) in columns.into_iter().zip(texts) {
            *self.padded.entry(name.clone()).or_default() += padded;
            if let Some(fault) = source.fault(at) {
                notes.push(fault.clone());
                self.faults.insert(name.clone(), fault);
            }
            let is_polygons = [FIELDS, "polygon"].iter().any(|known| is_same_header(known, &name));
            if is_polygons && text.iter().flatten().all(|cell| cell.starts_with('[')) {
                text = self.take_outlines(&text);
            }
            let at = self.pieces.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                self.pieces.push((name, Vec::new()));
                self.pieces.len() - 1
            });
            self.pieces[at].1.push((first, text));
        }
        // A column called `split` overrules the file's.
        let own_splits = source.optional(&["split"])?;
        for file in &loaded.files {
            for row in file.rows.clone() {
                let own = own_splits.map(|at| source.cell(row, at)).filter(|name| !name.is_empty());
                let split = self.split_called(own.unwrap_or(&file.source.split), &source.location)?;
                self.table.split_of.push(split);
                self.table.lines.push(source.line(row) as u32);
            }
            self.table.files.push(LoadedFile { rows: first + file.rows.start..first + file.rows.end, ..file.clone() });
        }
        Ok(())
    }

    /// Keeps the polygons in `cells`, and gives the values that come with them.
    fn take_outlines(&mut self, cells: &Text) -> Text {
        let first = self.table.len();
        let read = |row: usize| Outline::read(cells.cell(row), first + row);
        let (outlines, texts): (Vec<Outline>, Vec<String>) = (0..cells.len()).into_par_iter().map(read).unzip();
        self.table.outlines.resize_with(first, Outline::default);
        self.table.outlines.extend(outlines);
        texts.iter().map(|text| Some(text).filter(|text| !text.is_empty())).collect()
    }

    fn split_called(&mut self, name: &str, location: &Location) -> Result<u32> {
        let splits = &mut self.table.splits;
        let at = splits.iter().position(|known| known.split.eq_ignore_ascii_case(name)).unwrap_or(splits.len());
        if at == splits.len() {
            let problem = "there are more than the limit of 1,000 splits";
            location.require(at < MOST_SPLITS, problem, "rename the column `split`")?;
            splits.push(SplitEntry { table: self.table.name.clone(), split: name.to_owned(), ..SplitEntry::default() });
        }
        Ok(at as u32)
    }

    pub fn finish(self) -> AuditedTable {
        let Self { mut table, pieces, mut faults, padded } = self;
        let rows = table.len();
        table.columns = pieces
            .into_iter()
            .map(|(name, pieces)| TextColumn {
                fault: faults.remove(&name),
                padded: padded[&name],
                name,
                text: Text::placed(pieces, rows),
            })
            .collect();
        table.ids = table.position(&[&table::IDS[..], &["file_name"]].concat(), TextColumn::is_filled);
        table.roles = Roles::found(&table);
        table
    }
}

/// Whether `cell` has a value with spaces around it.
fn is_padded(cell: &str) -> bool {
    (1..cell.len()).contains(&cell.trim().len())
}
