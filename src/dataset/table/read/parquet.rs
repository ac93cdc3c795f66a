//! Decodes Parquet with Polars' decoder, a column at a time.

use std::io::{Cursor, Read, Seek, SeekFrom};

use polars::prelude::*;
use polars_arrow::datatypes::ArrowDataType as Arrow;
use polars_parquet::read::{
    self, BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, ParquetType, PrimitiveConvertedType,
    PrimitiveLogicalType, RowGroupMetadata,
};

use super::budget::Budget;
use super::columnar::{self, ColumnarFile, catch_panic, unreadable};
use super::{Request, arrays};
use crate::base::content::File;
use crate::base::error::Result;
use crate::dataset::table::Table;

pub(super) fn read(file: &File, request: Request<'_>, budget: &Budget) -> Result<Table> {
    let location = file.location();
    let opened =
        catch_panic(|| Parquet::open(Cursor::new(&file.bytes[..]))).map_err(unreadable("Parquet", &location))?;
    columnar::table(opened, request, &location, budget)
}

pub(super) struct Parquet<R> {
    reader: R,
    metadata: read::FileMetadata,
    fields: Vec<ArrowField>,
}

impl<R: Read + Seek> Parquet<R> {
    pub fn open(mut reader: R) -> PolarsResult<Self> {
        let metadata = read::read_metadata(&mut reader)?;
        let stored = metadata.schema().fields();
        // The Arrow schema in the footer may have a type that Polars does not know. Parquet's own then has to do.
        let schema = catch_panic(|| read::infer_schema(&metadata));
        let schema = schema.unwrap_or_else(|_| read::schema::parquet_to_arrow_schema(stored));
        polars_ensure!(schema.len() == stored.len(), ComputeError: "two of its columns have one name");
        let typed = |(field, stored): (&ArrowField, &ParquetType)| match is_text(stored) {
            true if field.dtype == Arrow::BinaryView => ArrowField { dtype: Arrow::Utf8View, ..field.clone() },
            _ => field.clone(),
        };
        let fields = schema.iter_values().zip(stored).map(typed).collect();
        Ok(Self { reader, metadata, fields })
    }

    /// One cell, as an array of one row.
    pub fn decode_cell(&mut self, column: usize, mut row: usize) -> PolarsResult<ArrayRef> {
        for group in &self.metadata.row_groups {
            if row < group.num_rows() {
                let rows = Filter::new_ranged(row, row + 1);
                let pieces = decode(&mut self.reader, group, &self.fields[column], rows)?;
                let cell = pieces.into_iter().find(|piece| piece.len() == 1);
                return cell.ok_or_else(|| polars_err!(ComputeError: "it is damaged"));
            }
            row -= group.num_rows();
        }
        polars_bail!(ComputeError: "it has too few rows")
    }
}

/// Whether a column is JSON or an enum, which Polars takes for bytes.
fn is_text(stored: &ParquetType) -> bool {
    let ParquetType::PrimitiveType(plain) = stored else { return false };
    matches!(plain.logical_type, Some(PrimitiveLogicalType::Json | PrimitiveLogicalType::Enum))
        || matches!(plain.converted_type, Some(PrimitiveConvertedType::Json | PrimitiveConvertedType::Enum))
}

/// A column's parts in a row group: one, or one for each field of its records.
fn chunks<'a>(group: &'a RowGroupMetadata, field: &ArrowField) -> Vec<&'a ColumnChunkMetadata> {
    let places = group.columns_idxs_under_root_iter(&field.name).unwrap_or_default();
    places.iter().map(|at| &group.parquet_columns()[*at]).collect()
}

fn decode(
    reader: &mut (impl Read + Seek),
    group: &RowGroupMetadata,
    field: &ArrowField,
    rows: Filter,
) -> PolarsResult<Vec<ArrayRef>> {
    let (mut pages, mut types) = (Vec::new(), Vec::new());
    let size = reader.seek(SeekFrom::End(0))?;
    for chunk in chunks(group, field) {
        let range = chunk.byte_range();
        polars_ensure!(range.start <= range.end && range.end <= size, ComputeError: "the file is cut short");
        let mut bytes = vec![0; (range.end - range.start) as usize];
        reader.seek(SeekFrom::Start(range.start))?;
        reader.read_exact(&mut bytes)?;
        let compressed = PageReader::new(Cursor::new(bytes.into()), chunk, Vec::new(), usize::MAX);
        pages.push(BasicDecompressor::new(compressed, Vec::new()));
        types.push(&chunk.descriptor().descriptor.primitive_type);
    }
    Ok(read::column_iter_to_arrays(pages, types, arrays::as_stored(field, true), Some(rows))?.0)
}

impl<R: Read + Seek> ColumnarFile for Parquet<R> {
    fn fields(&self) -> Vec<ArrowField> {
        self.fields.clone()
    }

    fn rows(&self) -> usize {
        self.metadata.row_groups.iter().map(RowGroupMetadata::num_rows).fold(0, usize::saturating_add)
    }

    fn hugging_face_note(&self) -> Option<&str> {
        self.metadata.key_value_metadata().iter().flatten().find(|pair| pair.key == "huggingface")?.value.as_deref()
    }

    fn reserve(&self, column: usize, budget: &Budget) -> Result<()> {
        let all = self.metadata.row_groups.iter().flat_map(|group| chunks(group, &self.fields[column]));
        let mut unpacked = 0usize;
        for chunk in all {
            budget.spend_cells(chunk.num_values().unsigned_abs() as usize)?;
            unpacked = unpacked.saturating_add(chunk.uncompressed_size().unsigned_abs() as usize);
        }
        // Its texts are counted once they are decoded, so its pages are spent only if they are too large by themselves.
        if unpacked > budget.left() { budget.spend_bytes(unpacked) } else { Ok(()) }
    }

    fn decode(&mut self, column: usize) -> PolarsResult<Vec<ArrayRef>> {
        let mut pieces = Vec::new();
        for group in self.metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
            let rows = Filter::new_limited(group.num_rows());
            pieces.extend(decode(&mut self.reader, group, &self.fields[column], rows)?);
        }
        Ok(pieces)
    }
}
