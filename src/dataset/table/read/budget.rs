//! Bounds the memory that a file may unpack to, so that a small file cannot take it all.

use std::cell::Cell;

use crate::base::error::{Location, Result};
use crate::base::limit;

/// How many times its own size a file may unpack to, on top of [`limit::UNPACKED`].
const TIMES_ITS_SIZE: usize = 50;
/// What Arrow takes for a cell beside its text, and about what the commands keep for a row.
const BYTES_PER_CELL: usize = 16;
const BYTES_PER_ROW: usize = 100;

pub(super) struct Budget {
    location: Location,
    /// What the file's own size allows.
    allowance: usize,
    spent: Cell<usize>,
}

impl Budget {
    pub fn new(location: &Location, file_size: usize) -> Self {
        Self { location: location.clone(), allowance: file_size.saturating_mul(TIMES_ITS_SIZE), spent: Cell::new(0) }
    }

    /// How many more bytes may be spent.
    pub fn left(&self) -> usize {
        (limit::UNPACKED.most + self.allowance).saturating_sub(self.spent.get())
    }

    pub fn spend_bytes(&self, bytes: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        limit::UNPACKED.check(self.spent.get().saturating_sub(self.allowance), &self.location)
    }

    pub fn spend_cells(&self, cells: usize) -> Result<()> {
        self.spend_bytes(cells.saturating_mul(BYTES_PER_CELL))
    }

    pub fn spend_rows(&self, rows: usize) -> Result<()> {
        self.spend_bytes(rows.saturating_mul(BYTES_PER_ROW))
    }
}
