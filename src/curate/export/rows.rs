//! Reads the rows to export in batches, each row with the images of its pages.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::lead_rows::{Cells, LeadRows};
use crate::base::error::Result;
use crate::base::option_names::spelt;
use crate::base::progress::{Progress, advance_unless_cancelled};
use crate::dataset::table::{self, ReadOptions, Request, Shape, Table};
use crate::dataset::{FileEntry, PAGE_COLUMNS, SplitEntry, StoredDataset};

/// A batch ends once it has this many bytes of images.
const BATCH_BYTES: usize = 100 << 20;
/// How many Parquet files of page images are cached in memory.
const CACHED_FILES: usize = 4;

type Images = Vec<Option<Arc<[u8]>>>;

#[derive(Clone)]
pub(super) struct PageImage {
    pub id: String,
    pub bytes: Arc<[u8]>,
}

impl PageImage {
    pub fn extension(&self) -> &'static str {
        if self.bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" }
    }
}

pub(super) struct ExportRow {
    /// Without its image.
    pub cells: Cells,
    /// In the order in which they are shown.
    pub pages: Vec<PageImage>,
}

impl ExportRow {
    pub fn get(&self, column: &str) -> &Value {
        self.cells.get(column).unwrap_or(&Value::Null)
    }

    /// Whether its table lists pages for each row, and so gets `images` where any other gets `image`.
    pub fn lists_pages(&self) -> bool {
        self.cells.contains_key("page_ids")
    }

    pub fn text(&self, column: &str) -> &str {
        self.get(column).as_str().unwrap_or("")
    }
}

/// Some rows of one split.
pub(super) struct Batch<'a> {
    pub split: &'a SplitEntry,
    /// The batch's index in its split.
    pub number: usize,
    /// The index of its first row in the split.
    pub first: usize,
    pub rows: Vec<ExportRow>,
    /// The same rows with their types, and without images.
    pub table: Table,
}

pub(super) struct Rows<'a> {
    pub dataset: &'a StoredDataset,
    pub splits: Vec<&'a SplitEntry>,
    /// How many rows the format could not hold.
    pub left_out: u64,
    /// The file and row of each page.
    pages: HashMap<String, (&'a FileEntry, usize)>,
    image_cache: VecDeque<(&'a str, Images)>,
    progress: &'a dyn Progress,
}

impl<'a> Rows<'a> {
    pub fn new(
        dataset: &'a StoredDataset,
        tables: &[&str],
        only: Option<&str>,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let is_wanted =
            |split: &&SplitEntry| tables.contains(&split.table.as_str()) && only.is_none_or(|only| only == split.split);
        let splits: Vec<&SplitEntry> = dataset.manifest.splits.iter().filter(is_wanted).collect();
        if splits.is_empty() {
            dataset.split(tables[0], only)?;
        }
        Ok(Self { dataset, splits, left_out: 0, pages: dataset.pages()?, image_cache: VecDeque::new(), progress })
    }

    pub fn total(&self) -> u64 {
        self.splits.iter().map(|split| split.rows).sum()
    }

    /// Whether any row may have an image.
    pub fn has_images(&self) -> bool {
        !self.pages.is_empty()
            && self.splits.iter().any(|split| ["items", "pages", "captions", "facts"].contains(&split.table.as_str()))
    }

    /// Only one split, for a format that has none. A note names any others.
    pub fn keep_one_split(&mut self) -> Vec<String> {
        let kept = SplitEntry::default_among(self.splits.iter().copied());
        self.drop_splits(|split| Some(split.split.as_str()) != kept)
    }

    /// Leaves out each subset whose rows would be written twice: if `are_pooled` holds for its name and its whole's.
    pub fn drop_subsets_beside(&mut self, are_pooled: impl Fn(&str, &str) -> bool) -> Vec<String> {
        let all = self.splits.clone();
        let is_pooled = |subset: &SplitEntry, whole: &String| {
            all.iter().any(|other| other.split == *whole) && are_pooled(&subset.split, whole)
        };
        self.drop_splits(|split| split.subset_of.as_ref().is_some_and(|whole| is_pooled(split, whole)))
    }

    /// Gives a note for each.
    fn drop_splits(&mut self, is_dropped: impl Fn(&SplitEntry) -> bool) -> Vec<String> {
        let option = spelt("<option split>");
        let dropped = self.splits.extract_if(.., |split| is_dropped(split));
        dropped.map(|split| format!("the split `{}` is left out; {option} exports it", split.split)).collect()
    }

    /// Each file of `split`, without its images.
    fn tables(&self, split: &'a SplitEntry) -> impl Iterator<Item = Result<Table>> + use<'a> {
        let (dataset, without_images) = (self.dataset, Request::up_to(Shape::Vector, &[], ReadOptions::DEFAULT));
        let files: Vec<&FileEntry> = dataset.files(&split.table, Some(&split.split)).collect();
        files
            .into_iter()
            .map(move |entry| table::open(&dataset.read(entry)?, without_images)?.without_skipped().readable())
    }

    /// The rows of `split` that should be written first for a reader that guesses types from `window` rows, each with
    /// its position. With `pictured`, they all have as many pages as any row does.
    pub fn lead_rows(
        &mut self,
        split: &'a SplitEntry,
        window: usize,
        pictured: bool,
    ) -> Result<Vec<(usize, ExportRow)>> {
        let mut by_pages = BTreeMap::new();
        self.each_row(split, |at, cells| {
            let pages = if pictured { page_ids(split, &cells).len() } else { 0 };
            by_pages.entry(pages).or_insert_with(|| LeadRows::new(window)).see(at, &cells);
        })?;
        let chosen = by_pages.into_values().next_back().map(LeadRows::chosen).unwrap_or_default();
        let mut found = HashMap::new();
        self.each_row(split, |at, cells| {
            if chosen.contains(&at) {
                found.insert(at, cells);
            }
        })?;
        let lead = chosen.into_iter().filter_map(|at| found.remove_entry(&at));
        lead.map(|(at, cells)| Ok((at, self.with_pages(split, cells)?))).collect()
    }

    /// How many rows pass `test`.
    pub fn count(&self, test: impl Fn(&Cells) -> bool) -> Result<usize> {
        let mut count = 0;
        self.splits.iter().try_for_each(|split| self.each_row(split, |_, cells| count += usize::from(test(&cells))))?;
        Ok(count)
    }

    fn each_row(&self, split: &'a SplitEntry, mut see: impl FnMut(usize, Cells)) -> Result<()> {
        let mut positions = 0..;
        for table in self.tables(split) {
            table?.objects().into_iter().zip(&mut positions).for_each(|(cells, at)| see(at, cells));
        }
        Ok(())
    }

    fn with_pages(&mut self, split: &SplitEntry, cells: Cells) -> Result<ExportRow> {
        Ok(ExportRow {
            pages: page_ids(split, &cells).into_iter().map(|id| self.page(id)).collect::<Result<_>>()?,
            cells,
        })
    }

    pub fn each(&mut self, mut write: impl FnMut(Batch<'a>) -> Result<()>) -> Result<()> {
        self.progress.start(self.total());
        for split in self.splits.clone() {
            let (mut number, mut first) = (0, 0);
            for table in self.tables(split) {
                let table = table?;
                let mut objects = table.objects().into_iter().peekable();
                let mut start = 0;
                while objects.peek().is_some() {
                    let mut rows = Vec::new();
                    let mut bytes = 0;
                    while let Some(cells) = objects.next_if(|_| bytes < BATCH_BYTES) {
                        let row = self.with_pages(split, cells)?;
                        bytes += row.pages.iter().map(|page| page.bytes.len()).sum::<usize>();
                        rows.push(row);
                    }
                    let count = rows.len();
                    write(Batch { split, number, first, rows, table: table.slice(start, count) })?;
                    advance_unless_cancelled(self.progress, count as u64)?;
                    number += 1;
                    first += count;
                    start += count;
                }
            }
        }
        Ok(())
    }

    fn page(&mut self, id: &str) -> Result<PageImage> {
        let no_image =
            || self.dataset.location().error(format_args!("the page `{id}` has no image"), "build the dataset again");
        let (entry, row) = *self.pages.get(id).ok_or_else(no_image)?;
        if self.image_cache.iter().all(|(path, _)| *path != entry.path) {
            let images = table::images(&self.dataset.read(entry)?)?;
            self.image_cache.truncate(CACHED_FILES - 1);
            self.image_cache.push_front((&entry.path, images.into_iter().map(|bytes| bytes.map(Arc::from)).collect()));
        }
        let bytes = self
            .image_cache
            .iter()
            .find(|(path, _)| *path == entry.path)
            .and_then(|(_, images)| images.get(row)?.clone());
        Ok(PageImage { id: id.to_owned(), bytes: bytes.ok_or_else(no_image)? })
    }
}

fn page_ids<'c>(split: &SplitEntry, cells: &'c Cells) -> Vec<&'c str> {
    let columns = if split.table == "pages" { &["id"] } else { PAGE_COLUMNS.as_slice() };
    match columns.iter().find_map(|column| cells.get(*column)) {
        Some(Value::Array(ids)) => ids.iter().filter_map(Value::as_str).collect(),
        other => other.and_then(Value::as_str).into_iter().collect(),
    }
}
