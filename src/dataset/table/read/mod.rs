//! Reads any table. The format is told by the file's content, not by its name.

mod arrays;
mod budget;
mod bytes;
mod columnar;
mod delimited;
mod header;
mod headless;
mod ipc;
mod json;
mod options;
mod parquet;
mod workbook;

use budget::Budget;
pub(crate) use columnar::{Shape, image_at, image_lists, images};
pub(crate) use headless::Layout;
pub(super) use json::fields_of_objects;
pub use options::{DateOrder, DecimalMark, ReadOptions};

use super::{Column, Row, Table};
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::text::regex;

/// What a command needs of a table.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(super) options: &'a ReadOptions,
    /// The columns that it knows by name.
    named: &'a [Column<'a>],
    /// The bulkiest shape of the other columns that it reads. With none, the header is found by `named`.
    others: Option<Shape>,
}

impl<'a> Request<'a> {
    /// Only these columns.
    pub fn columns(named: &'a [Column<'a>], options: &'a ReadOptions) -> Self {
        Self { options, named, others: None }
    }

    /// Every column. In Parquet and Arrow, those bulkier than `shape` are left empty unless they are `named`.
    pub fn up_to(shape: Shape, named: &'a [Column<'a>], options: &'a ReadOptions) -> Self {
        Self { options, named, others: Some(shape) }
    }

    /// Every column, images and all.
    pub fn everything(options: &'a ReadOptions) -> Self {
        Self::up_to(Shape::Bytes, &[], options)
    }

    fn wants(&self, header: &str, shape: Shape) -> bool {
        Some(shape) <= self.others || self.names(header) || self.names_inside(header)
    }

    fn names(&self, header: &str) -> bool {
        self.named.iter().any(|column| column.rank(header).is_some())
    }

    fn names_inside(&self, header: &str) -> bool {
        self.named.iter().any(|column| column.is_inside(header))
    }
}

/// Only rows that hold nothing at all are left out.
pub(crate) fn open(file: &File, request: Request<'_>) -> Result<Table> {
    open_with(file, request, |_, _| Ok(None))
}

/// As [`open`], where one JSON object may also give the first named column by id: `{"v1_0": "text", ...}`.
pub(crate) fn open_by_id(file: &File, request: Request<'_>) -> Result<Table> {
    open_with(file, request, |text, budget| json::by_id(text, request, &file.location(), budget))
}

/// Each row with one trimmed cell for each of `columns`, in that order.
pub(crate) fn read(file: &File, columns: &[Column<'_>]) -> Result<Vec<Row>> {
    open(file, Request::columns(columns, ReadOptions::DEFAULT))?.rows(columns)
}

/// The plain columns of a table whose headers are not known.
pub(crate) fn read_whole(file: &File, options: &ReadOptions) -> Result<Table> {
    open(file, Request::up_to(Shape::Plain, &[], options))
}

/// `own_reader` may take a file of text before the usual readers see it.
fn open_with(
    file: &File,
    request: Request<'_>,
    own_reader: impl FnOnce(&str, &Budget) -> Result<Option<Table>>,
) -> Result<Table> {
    let location = file.location();
    let budget = Budget::new(&location, file.bytes.len());
    let unpacked = bytes::unpacked(file, &budget)?;
    let file = unpacked.as_ref().unwrap_or(file);
    let mut table = match &file.bytes[..] {
        [b'P', b'A', b'R', b'1', ..] => parquet::read(file, request, &budget)?,
        bytes if ipc::is_ipc(bytes) => ipc::read(file, request, &budget)?,
        [b'P', b'K', 3, 4, ..] => workbook::read(file, request, &budget)?,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            let problem = "this is an .xls workbook, or one with a password";
            return Err(location.error(problem, "save it as .xlsx with no password, or as CSV"));
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            return Err(location.error("it is compressed with bzip2 or xz", "unpack it, or use gzip or zstd"));
        }
        _ => {
            let text = bytes::text(file, request.options)?;
            location.require(!text.trim().is_empty(), "the file is empty", "give a table with a header and rows")?;
            // Files that were joined end to end each bring their byte-order mark.
            let text = regex!("\n\u{feff}").replace_all(&text, "\n");
            match (own_reader(&text, &budget)?, json::start(&text).filter(|_| request.options.separator.is_none())) {
                (Some(table), _) => table,
                (None, Some(start)) => json::read(&text, start, request, &location, &budget)?,
                (None, None) => delimited::read(&text, request, &location, &budget)?,
            }
        }
    };
    (table.dialect.decimal, table.dialect.date_order) = (request.options.decimal, request.options.date_order);
    table.expand(|header| request.names_inside(header));
    Ok(table)
}
