//! Writes rows to standard output or to a file, in the format that its name asks for.

mod lines;
mod parquet;
mod rows;
mod workbook;

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use lines::{csv_line, json_line};
pub(crate) use parquet::ParquetWriter;
use polars::prelude::{DataType, Series};
use rows::{ByCell, ByRecord};
use serde::Serialize;

use super::Table;
use super::frame::TableColumn;
use super::spelling::MOST_HEX_BYTES;
use crate::base::error::{Error, Location, Result};
use crate::base::output::{self, StagedFile};
use crate::base::progress::Progress;
use crate::dataset::row::{AnyCell, Cell, Kind, Name};

/// Fewer and larger writes take the system less time.
const WRITE_BUFFER: usize = 1 << 18;

/// Where rows go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Output {
    /// JSON Lines on standard output. A closed pipe ends the job without an error.
    Stdout,
    /// A `.jsonl`, `.json`, `.csv`, `.tsv`, `.xlsx` or `.parquet` file, which appears only once it is whole.
    File(PathBuf),
    /// Parquet, in memory.
    Buffer(ParquetBuffer),
}

/// Receives the bytes of a Parquet file. Its clones share them, so give a clone to [`Output::Buffer`].
#[derive(Clone, Debug, Default)]
pub struct ParquetBuffer(Arc<Mutex<Vec<u8>>>);

impl ParquetBuffer {
    /// What was last written, which leaves the buffer empty.
    pub fn take(&self) -> Vec<u8> {
        self.replace(Vec::new())
    }

    fn replace(&self, bytes: Vec<u8>) -> Vec<u8> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), bytes)
    }
}

type Sink<'a> = dyn Write + Send + 'a;

#[derive(Clone, Copy)]
enum Format {
    JsonLines,
    JsonArray,
    Csv,
    Tsv,
    Workbook,
    Parquet,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        Ok(match extension(path).as_str() {
            "jsonl" | "ndjson" => Self::JsonLines,
            "json" => Self::JsonArray,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xlsx" => Self::Workbook,
            "parquet" => Self::Parquet,
            _ => {
                let hint = "end it in .jsonl, .csv or .parquet, or else in .json, .tsv or .xlsx";
                return Err(Location::new(path.display()).error("the name does not say which format to write", hint));
            }
        })
    }
}

impl Output {
    /// The file, if it is one.
    pub(crate) fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Stdout | Self::Buffer(_) => None,
            Self::File(path) => Some(path),
        }
    }
}

/// Writes `row(0)` to `row(count - 1)` in order, making them on all threads. Like the other writers, it never replaces
/// one of `inputs`.
pub(crate) fn write_rows<R: Cell + Serialize + Send>(
    output: &Output,
    inputs: &[PathBuf],
    count: u64,
    row: impl Fn(u64) -> R + Sync,
    progress: &dyn Progress,
) -> Result<()> {
    deliver(output, inputs, |format, sink, name| rows::write(&ByRecord(row), count, format, sink, name, progress))
}

/// The same where the `columns` are chosen at run time. `cells` passes on each cell of a row, in their order.
pub(crate) fn write_cells(
    output: &Output,
    inputs: &[PathBuf],
    count: u64,
    columns: &[(Name, Kind)],
    cells: impl Fn(u64, &mut dyn FnMut(&dyn AnyCell)) + Sync,
    progress: &dyn Progress,
) -> Result<()> {
    let rows = ByCell::new(columns, cells);
    deliver(output, inputs, |format, sink, name| rows::write(&rows, count, format, sink, name, progress))
}

pub(crate) fn write_table(output: &Output, inputs: &[PathBuf], table: &Table) -> Result<()> {
    deliver(output, inputs, |format, sink, name| encode(table, format, sink, name))
}

/// The same for a file that is to appear together with others.
pub(crate) fn stage_table(path: &Path, inputs: &[PathBuf], table: &Table) -> Result<StagedFile> {
    stage(path, inputs, |format, sink, name| encode(table, format, sink, name))
}

fn encode(table: &Table, format: Format, sink: &mut Sink<'_>, name: &Path) -> Result<()> {
    let rows = table.len();
    let written = match format {
        Format::Parquet => {
            let columns = columns_to_write(&table.clone().with_types()?)?;
            return parquet::write(&columns, rows, sink).map_err(Error::encode("Parquet"));
        }
        Format::JsonLines => lines::json(&columns_to_write(table)?, rows, false, sink),
        Format::JsonArray => lines::json(&columns_to_write(table)?, rows, true, sink),
        Format::Csv => lines::separated(&columns_to_write(table)?, rows, b',', sink),
        Format::Tsv => lines::separated(&columns_to_write(table)?, rows, b'\t', sink),
        Format::Workbook => {
            sink.write_all(&workbook::bytes(&columns_to_write(table)?, &Location::new(name.display()))?)
        }
    };
    written.map_err(Error::io("write", name))
}

/// Fails if one could not be read, since the file would then lack it.
fn columns_to_write(table: &Table) -> Result<Vec<TableColumn>> {
    let column = |(at, header)| table.require_readable(at).map(|()| TableColumn { header, ..table.column(at) });
    table.own_names()?.into_iter().map(column).collect()
}

impl Table {
    /// Fails if a file called `name` cannot be written, or would lose images or other bytes that the table holds.
    pub fn require_lossless(&self, name: &Path) -> Result<()> {
        let is_parquet = matches!(Format::of(name)?, Format::Parquet);
        match self.own_columns().iter().find(|column| !is_parquet && holds_long_bytes(&column.series)) {
            Some(column) => Err(Location::new(name.display()).error(
                format_args!(
                    "the column `{}` holds images or other bytes, which this format would lose",
                    column.header
                ),
                "write Parquet",
            )),
            None => Ok(()),
        }
    }
}

/// Whether it holds, at any depth, more bytes in a cell than are spelt out as text.
fn holds_long_bytes(series: &Series) -> bool {
    match series.dtype() {
        DataType::Binary => {
            let is_long = |bytes: &[u8]| bytes.len() > MOST_HEX_BYTES && std::str::from_utf8(bytes).is_err();
            series.binary().is_ok_and(|cells| cells.iter().flatten().any(is_long))
        }
        DataType::List(_) => series.list().is_ok_and(|lists| holds_long_bytes(&lists.get_inner())),
        DataType::Struct(_) => series.struct_().is_ok_and(|own| own.fields_as_series().iter().any(holds_long_bytes)),
        _ => false,
    }
}

/// Gives `write` the format that `output` asks for, where to write it, and what errors should call that.
fn deliver(
    output: &Output,
    inputs: &[PathBuf],
    write: impl FnOnce(Format, &mut Sink<'_>, &Path) -> Result<()>,
) -> Result<()> {
    if let Output::File(path) = output {
        return stage(path, inputs, write)?.finish().map(drop);
    }
    if let Output::Buffer(buffer) = output {
        let mut bytes = Vec::new();
        write(Format::Parquet, &mut bytes, Path::new("the table in memory"))?;
        buffer.replace(bytes);
        return Ok(());
    }
    let name = Path::new("standard output");
    let written = write(Format::JsonLines, &mut io::stdout(), name);
    match written.and_then(|()| io::stdout().flush().map_err(Error::io("write", name))) {
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

fn stage(
    path: &Path,
    inputs: &[PathBuf],
    write: impl FnOnce(Format, &mut Sink<'_>, &Path) -> Result<()>,
) -> Result<StagedFile> {
    let format = Format::of(path)?;
    let staged = output::begin(path, inputs)?;
    staged.flushing_during(|| {
        let mut sink = io::BufWriter::with_capacity(WRITE_BUFFER, &staged.file);
        write(format, &mut sink, path)?;
        sink.flush().map_err(Error::io("write", path))
    })?;
    Ok(staged)
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `range` in pieces of `size`.
pub(crate) fn split(range: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    range.clone().step_by(size as usize).map(move |start| start..(start + size).min(range.end))
}
