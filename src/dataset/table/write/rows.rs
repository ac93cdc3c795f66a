//! Writes rows as they are made, on all threads and in order.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::{Format, ParquetWriter, Sink, csv_line, encode, split};
use crate::base::error::{Error, Result};
use crate::base::progress::{Progress, advance_unless_cancelled};
use crate::dataset::row::{AnyCell, Cell, Kind, Name, Value};
use crate::dataset::table::Table;
use crate::dataset::table::cell::guarded;

/// Rows that one thread makes and encodes at a time.
const CHUNK: u64 = 128;
const CHUNKS_A_THREAD: usize = 6;
/// The size of a Parquet row group, which is held in memory.
const BATCH: u64 = 20_000;

/// Makes any row from its index, in the form that a format needs.
pub(super) trait Rows: Sync {
    fn json(&self, index: u64, bytes: &mut Vec<u8>);
    fn csv(&self, indices: Range<u64>, bytes: &mut Vec<u8>) -> Result<()>;
    fn table(&self, indices: Range<u64>) -> Result<Table>;
}

/// Rows that a function makes whole.
pub(super) struct ByRecord<F>(pub F);

impl<R: Cell + Serialize + Send, F: Fn(u64) -> R + Sync> Rows for ByRecord<F> {
    fn json(&self, index: u64, bytes: &mut Vec<u8>) {
        self.0(index).json(bytes);
    }

    fn csv(&self, mut indices: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        indices.try_for_each(|index| csv_line(&self.0(index), bytes))
    }

    fn table(&self, indices: Range<u64>) -> Result<Table> {
        Table::of_rows(&indices.into_par_iter().map(&self.0).collect::<Vec<R>>())
    }
}

/// Rows that a function makes a cell at a time.
pub(super) struct ByCell<'a, F> {
    columns: &'a [(Name, Kind)],
    /// What stands before each cell in JSON, such as `,"name":`.
    keys: Vec<String>,
    cells: F,
}

impl<'a, F> ByCell<'a, F> {
    pub fn new(columns: &'a [(Name, Kind)], cells: F) -> Self {
        let key = |(at, (name, _)): (usize, &(Name, Kind))| format!("{}\"{name}\":", if at == 0 { '{' } else { ',' });
        Self { columns, keys: columns.iter().enumerate().map(key).collect(), cells }
    }
}

impl<F: Fn(u64, &mut dyn FnMut(&dyn AnyCell)) + Sync> Rows for ByCell<'_, F> {
    fn json(&self, index: u64, bytes: &mut Vec<u8>) {
        let mut keys = self.keys.iter();
        (self.cells)(index, &mut |cell| {
            bytes.extend_from_slice(keys.next().map_or(&[], String::as_bytes));
            cell.add_json(bytes);
        });
        bytes.push(b'}');
    }

    fn csv(&self, indices: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        let (mut writer, mut record, mut json) = (csv::Writer::from_writer(bytes), csv::ByteRecord::new(), Vec::new());
        for index in indices {
            record.clear();
            (self.cells)(index, &mut |cell| match cell.as_value() {
                Value::Null => record.push_field(b""),
                Value::Text(text) => record.push_field(guarded(text).as_bytes()),
                other => {
                    json.clear();
                    cell.add_json(&mut json);
                    let quotes = usize::from(matches!(other, Value::Date(_)));
                    record.push_field(&json[quotes..json.len() - quotes]);
                }
            });
            writer.write_byte_record(&record).map_err(Error::encode("CSV"))?;
        }
        writer.flush().map_err(Error::encode("CSV"))
    }

    fn table(&self, indices: Range<u64>) -> Result<Table> {
        let row = |index: u64| {
            let mut cells = Vec::with_capacity(self.columns.len());
            (self.cells)(index, &mut |cell| cells.push(cell.boxed()));
            cells
        };
        let rows: Vec<Vec<Box<dyn AnyCell>>> = indices.into_par_iter().map(row).collect();
        let values = rows.iter().map(|cells| Value::Many(cells.iter().map(|cell| cell.as_value()).collect()));
        Table::of_values(self.columns, &values.collect::<Vec<_>>())
    }
}

/// Writes the first `count` of `rows` to `sink`, which errors call `name`.
pub(super) fn write(
    rows: &dyn Rows,
    count: u64,
    format: Format,
    sink: &mut Sink<'_>,
    name: &Path,
    progress: &dyn Progress,
) -> Result<()> {
    progress.start(count);
    match format {
        Format::JsonLines => write_lines(count, sink, name, progress, &|indices, bytes| {
            for index in indices {
                rows.json(index, bytes);
                bytes.push(b'\n');
            }
            Ok(())
        }),
        Format::Csv => {
            encode(&rows.table(0..0)?, format, sink, name)?;
            write_lines(count, sink, name, progress, &|indices, bytes| rows.csv(indices, bytes))
        }
        Format::Parquet => {
            let mut writer = ParquetWriter::of(sink, &rows.table(0..0)?)?;
            for batch in split(0..count, BATCH) {
                writer.write_table(&rows.table(batch.clone())?)?;
                advance_unless_cancelled(progress, batch.end - batch.start)?;
            }
            writer.finish()
        }
        Format::JsonArray | Format::Tsv | Format::Workbook => {
            encode(&rows.table(0..count)?, format, sink, name)?;
            progress.advance(count);
            Ok(())
        }
    }
}

/// Adds the lines of some rows to a buffer.
type AddLines<'a> = dyn Fn(Range<u64>, &mut Vec<u8>) -> Result<()> + Sync + 'a;

fn write_lines(
    count: u64,
    sink: &mut Sink<'_>,
    name: &Path,
    progress: &dyn Progress,
    lines: &AddLines<'_>,
) -> Result<()> {
    // Few enough rows to stay in the cache, in buffers that are used again.
    let mut buffers = vec![Vec::new(); CHUNKS_A_THREAD * rayon::current_num_threads()];
    let mut ready = buffers.clone();
    // On the pool, so that no batch has to wake its threads.
    rayon::scope(|_| {
        for batch in split(0..count, CHUNK * buffers.len() as u64).chain(std::iter::once(0..0)) {
            let make = |(at, bytes): (usize, &mut Vec<u8>)| {
                bytes.clear();
                let start = batch.start + at as u64 * CHUNK;
                lines(start..batch.end.min(start + CHUNK), bytes)
            };
            // One batch is written while the next is made.
            let (written, made) = rayon::join(
                || ready.iter().try_for_each(|bytes| sink.write_all(bytes)),
                || buffers.par_iter_mut().enumerate().try_for_each(make),
            );
            written.map_err(Error::io("write", name)).and(made)?;
            std::mem::swap(&mut buffers, &mut ready);
            advance_unless_cancelled(progress, batch.end - batch.start)?;
        }
        Ok(())
    })
}
