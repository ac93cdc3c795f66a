//! What Parquet and Arrow files share: typed columns that are read one at a time, and images held as bytes.

use std::fs;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use polars::prelude::*;
use polars_arrow::datatypes::ArrowDataType as Arrow;
use serde_json::Value;

use super::budget::Budget;
use super::{ReadOptions, Request, arrays, parquet};
use crate::base::content::File;
use crate::base::error::{Error, Location, Result};
use crate::base::limit;
use crate::dataset::table::frame::{Storage, TableColumn};
use crate::dataset::table::{IMAGES, Table};

/// What a column holds, from the least bulky.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    Plain,
    /// Lists of texts, flags or whole numbers.
    List,
    Record,
    ListOfRecords,
    /// Lists of floats, such as embeddings.
    Vector,
    /// Bytes, at any depth.
    Bytes,
}

fn shape(dtype: &Arrow) -> Shape {
    match dtype.to_storage() {
        Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => Shape::Bytes,
        Arrow::List(entry) | Arrow::LargeList(entry) | Arrow::FixedSizeList(entry, _) | Arrow::Map(entry, _) => {
            match shape(&entry.dtype) {
                _ if matches!(entry.dtype, Arrow::Float16 | Arrow::Float32 | Arrow::Float64) => Shape::Vector,
                Shape::Record => Shape::ListOfRecords,
                inner => inner.max(Shape::List),
            }
        }
        Arrow::Struct(fields) if fields.iter().any(|field| shape(&field.dtype) == Shape::Bytes) => Shape::Bytes,
        Arrow::Struct(_) => Shape::Record,
        _ => Shape::Plain,
    }
}

/// An open Parquet or Arrow file.
pub(super) trait ColumnarFile {
    fn fields(&self) -> Vec<ArrowField>;

    fn rows(&self) -> usize;

    /// What Hugging Face's `datasets` noted in the file, as JSON.
    fn hugging_face_note(&self) -> Option<&str>;

    /// Spends what the file says that a column takes, before it is decoded.
    fn reserve(&self, column: usize, budget: &Budget) -> Result<()>;

    /// A column's values, in pieces.
    fn decode(&mut self, column: usize) -> PolarsResult<Vec<ArrayRef>>;
}

/// A column that cannot be read stops only the command that uses it.
pub(super) fn table(
    mut file: impl ColumnarFile,
    request: Request<'_>,
    location: &Location,
    budget: &Budget,
) -> Result<Table> {
    let (fields, rows) = (file.fields(), file.rows());
    limit::COLUMNS.check(fields.len(), location)?;
    budget.spend_rows(rows)?;
    let note: Value = file.hugging_face_note().and_then(|json| json.parse().ok()).unwrap_or_default();
    let mut columns = Vec::new();
    for (at, field) in fields.into_iter().enumerate() {
        let header = field.name.as_str();
        if !request.wants(header, shape(&field.dtype)) {
            columns.push(TableColumn::nulls(header, rows, Storage::Skipped));
            continue;
        }
        file.reserve(at, budget)?;
        let pieces = catch_panic(|| file.decode(at)?.iter().map(|piece| arrays::normalised(&**piece)).collect());
        budget.spend_bytes(pieces.iter().flatten().map(|piece: &ArrayRef| arrays::spelt_size(&**piece)).sum())?;
        let mut column = match pieces.and_then(|pieces| catch_panic(|| series(pieces, &field, rows))) {
            Ok(series) => TableColumn::new(header, series, Storage::Values),
            Err(error) => TableColumn::nulls(header, rows, Storage::Unreadable(error.to_string())),
        };
        column.info.feature = note["info"]["features"].get(header).cloned().map(Arc::new);
        column.info.file_type = Some(field.dtype);
        columns.push(column);
    }
    let mut table = Table::new(location, columns, (1..=rows as u32).collect());
    table.dialect.is_columnar = true;
    Ok(table)
}

fn series(mut pieces: Vec<ArrayRef>, field: &ArrowField, rows: usize) -> PolarsResult<Series> {
    if pieces.is_empty() {
        let empty = polars_arrow::array::new_empty_array(arrays::as_stored(field, true).dtype);
        pieces.push(arrays::normalised(&*empty)?);
    }
    let nulls: usize = pieces.iter().map(|piece| piece.null_count()).sum();
    let series = Series::from_arrow_chunks("".into(), pieces)?.rechunk();
    polars_ensure!(series.null_count() == nulls, ComputeError: "some values lie outside the range of its type");
    polars_ensure!(series.len() == rows, ComputeError: "it has another number of rows than the file says");
    Ok(series)
}

/// Turns a panic into an error, since Polars panics on some damaged files.
pub(super) fn catch_panic<T>(read: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(polars_err!(ComputeError: "it is damaged, or of a type that Polars lacks")))
}

pub(super) fn unreadable(format: &str, location: &Location) -> impl FnOnce(PolarsError) -> Error {
    move |error| {
        location.error(format_args!("cannot read this {format} file: {error}"), "write it again, or save it as CSV")
    }
}

/// The image that each row of a Parquet or Arrow file holds: as bytes, or as Hugging Face's record of `bytes` and
/// `path`. None if it has no such column.
pub(crate) fn images(file: &File) -> Result<Vec<Option<Vec<u8>>>> {
    let table = super::open(file, Request::columns(&[IMAGES], ReadOptions::DEFAULT))?;
    Ok(table.find(&IMAGES)?.into_iter().find_map(|at| blobs(table.series(at))).unwrap_or_default())
}

/// The same where a row may have a list of images.
pub(crate) fn image_lists(file: &File) -> Result<Vec<Vec<Vec<u8>>>> {
    let table = super::open(file, Request::columns(&[IMAGES], ReadOptions::DEFAULT))?;
    let of_column = |column: &Series| match column.list() {
        Ok(lists) => {
            let of_row = |row| lists.get_as_series(row).map_or(Some(Vec::new()), |entries| blobs(&entries));
            (0..lists.len()).map(|row| Some(of_row(row)?.into_iter().flatten().collect())).collect()
        }
        Err(_) => Some(blobs(column)?.into_iter().map(Vec::from_iter).collect()),
    };
    Ok(table.find(&IMAGES)?.into_iter().find_map(|at| of_column(table.series(at))).unwrap_or_default())
}

/// One row's image, counting from 0. Of a Parquet file, only its row group is read.
pub(crate) fn image_at(path: &Path, row: usize) -> Result<Option<Vec<u8>>> {
    let (mut file, mut start) = (fs::File::open(path).map_err(Error::io("read", path))?, [0; 4]);
    file.read_exact(&mut start).map_err(Error::io("read", path))?;
    if start != *b"PAR1" {
        return Ok(images(&File::read(path)?)?.into_iter().nth(row).flatten());
    }
    let image = || {
        let mut file = parquet::Parquet::open(file)?;
        for (at, field) in file.fields().iter().enumerate() {
            if IMAGES.rank(&field.name).is_some() && shape(&field.dtype) == Shape::Bytes {
                let cell = Series::from_arrow("".into(), arrays::normalised(&*file.decode_cell(at, row)?)?)?;
                return Ok(blobs(&cell).and_then(|mut cells| cells.pop()).flatten());
            }
        }
        Ok(None)
    };
    catch_panic(image).map_err(unreadable("Parquet", &Location::new(path.display())))
}

fn blobs(column: &Series) -> Option<Vec<Option<Vec<u8>>>> {
    let bytes = column.struct_().and_then(|record| record.field_by_name("bytes")).unwrap_or_else(|_| column.clone());
    Some(bytes.binary().ok()?.iter().map(|bytes| bytes.map(<[u8]>::to_vec)).collect())
}
