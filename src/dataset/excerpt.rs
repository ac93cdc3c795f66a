//! Some rows of one table of a stored dataset.

use std::ops::Range;
use std::sync::Arc;

use super::table::{self, ReadOptions, Request, Table};
use super::{FileEntry, SplitEntry, StoredDataset};
use crate::base::error::Result;

/// Changes a stretch of an excerpt's rows, given which stretch it is.
type Edit = Arc<dyn Fn(Table, Range<usize>) -> Result<Table> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Excerpt {
    pub dataset: Arc<StoredDataset>,
    /// The first of the splits that the rows are from.
    pub split: SplitEntry,
    /// In order, counting from 0 through all `files`.
    pub rows: Vec<usize>,
    files: Vec<FileEntry>,
    edit: Option<Edit>,
}

impl Excerpt {
    /// `splits` are of one table, and there is at least one.
    pub fn new(dataset: &Arc<StoredDataset>, splits: &[SplitEntry], rows: Vec<usize>) -> Self {
        let files = splits.iter().flat_map(|split| dataset.files(&split.table, Some(&split.split))).cloned().collect();
        Self { dataset: Arc::clone(dataset), split: splits[0].clone(), rows, files, edit: None }
    }

    /// All the rows of a split.
    pub fn whole(dataset: &Arc<StoredDataset>, split: &SplitEntry) -> Self {
        Self::new(dataset, std::slice::from_ref(split), (0..split.rows as usize).collect())
    }

    pub fn edited(self, edit: impl Fn(Table, Range<usize>) -> Result<Table> + Send + Sync + 'static) -> Self {
        Self { edit: Some(Arc::new(edit)), ..self }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn bytes_per_row(&self) -> u64 {
        let rows: u64 = self.files.iter().filter_map(|file| file.rows).sum();
        self.files.iter().map(|file| file.bytes).sum::<u64>() / rows.max(1)
    }

    /// Each file, and the rows that it holds.
    fn spans(&self) -> impl Iterator<Item = (&FileEntry, Range<usize>)> {
        self.files.iter().scan(0, |first, entry| {
            let held = *first..*first + entry.rows.unwrap_or(0) as usize;
            *first = held.end;
            Some((entry, held))
        })
    }

    /// A stretch of the rows. An empty one still has the columns.
    pub fn table(&self, stretch: Range<usize>) -> Result<Table> {
        let mut parts = Vec::new();
        for (entry, held) in self.spans() {
            let here = self.rows[stretch.clone()].iter().filter(|row| held.contains(row));
            let here: Vec<usize> = here.map(|row| row - held.start).collect();
            if !here.is_empty() || (stretch.is_empty() && parts.is_empty()) {
                let whole = table::open(&self.dataset.read(entry)?, Request::everything(ReadOptions::DEFAULT))?;
                parts.push(whole.readable()?.take(&here));
            }
        }
        self.dataset.location().require(!parts.is_empty(), "a split has no files", "get an undamaged copy")?;
        let table = Table::concat(parts)?;
        match &self.edit {
            Some(edit) => edit(table, stretch),
            None => Ok(table),
        }
    }

    /// The image in one of [`Self::rows`]. Its file is not checked.
    pub fn image(&self, row: usize) -> Result<Vec<u8>> {
        let read = |(entry, held): (&FileEntry, Range<usize>)| {
            table::image_at(&self.dataset.folder.join(&entry.path), row - held.start)
        };
        let image = self.spans().find(|(_, held)| held.contains(&row)).map(read).transpose()?.flatten();
        image.ok_or_else(|| self.dataset.location().error("a page has no image", "get an undamaged copy"))
    }
}
