//! Writes Parquet, through Polars.

use std::io::Write;
use std::sync::PoisonError;

use base64::prelude::{BASE64_STANDARD, Engine};
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::*;
use polars_arrow::array::StructArray;
use polars_arrow::datatypes::{ExtensionType, IntegerType, Metadata};
use polars_arrow::io::ipc::write as ipc;
use polars_arrow::record_batch::RecordBatchT;
use polars_compute::cast::{CastOptionsImpl, cast};
use polars_parquet::write as parquet;
use serde_json::{Map, json};

use crate::base::error::{Error, Result};
use crate::base::text::regex;
use crate::dataset::row::Cell;
use crate::dataset::table::Table;
use crate::dataset::table::frame::TableColumn;

/// Writes rows of one kind, a row group at a time. The bytes depend on nothing but the rows.
pub(crate) struct ParquetWriter<W: Write>(BatchedWriter<W>);

impl<W: Write> ParquetWriter<W> {
    pub fn new<R: Cell>(sink: W) -> Result<Self> {
        Self::of(sink, &Table::of_rows::<R>(&[])?)
    }

    /// A writer of rows like `table`'s.
    pub(super) fn of(sink: W, table: &Table) -> Result<Self> {
        // Images are compressed already.
        let has_images = table.kind().has_images();
        let writer = polars::prelude::ParquetWriter::new(sink)
            .with_compression(if has_images { ParquetCompression::Snappy } else { ParquetCompression::Zstd(None) })
            .with_statistics(StatisticsOptions::empty())
            .set_parallel(false);
        writer.batched(named_frame(table)?.schema()).map(Self).map_err(Error::encode("Parquet"))
    }

    pub fn write<R: Cell>(&mut self, rows: &[R]) -> Result<()> {
        self.write_table(&Table::of_rows(rows)?)
    }

    pub(super) fn write_table(&mut self, table: &Table) -> Result<()> {
        self.0.write_batch(named_frame(table)?.rechunk_mut()).map_err(Error::encode("Parquet"))
    }

    /// The footer has no Arrow schema. Polars' would ask for string views, and pandas cannot read a list of those.
    pub fn finish(self) -> Result<()> {
        let mut file = self.0.get_writer().lock().unwrap_or_else(PoisonError::into_inner);
        file.end(Some(Vec::new())).map(drop).map_err(Error::encode("Parquet"))
    }
}

fn named_frame(table: &Table) -> Result<DataFrame> {
    let columns = table.own_columns().into_iter().map(|one| one.series.with_name(one.header.into()).into_column());
    DataFrame::new(table.len(), columns.collect()).map_err(Error::encode("Parquet"))
}

impl Table {
    /// Writes a file of one of our datasets, or an export of one.
    pub fn write_dataset_file(&self, sink: impl Write, rows_per_group: usize) -> Result<()> {
        let mut writer = ParquetWriter::of(sink, self)?;
        for start in (0..self.len()).step_by(rows_per_group) {
            writer.write_table(&self.slice(start, rows_per_group.min(self.len() - start)))?;
        }
        writer.finish()
    }

    /// The same where several rows hold one image. It is stored once in each row group, in the column's dictionary, and
    /// readers see a copy in every row.
    pub fn write_with_shared_images(&self, sink: impl Write, rows_per_group: usize) -> Result<()> {
        let batch = |start: usize| {
            let columns = self.slice(start, rows_per_group.min(self.len() - start)).own_columns();
            let arrays = columns.iter().map(|column| with_bytes_in_dictionary(in_file_type(column)));
            let arrays = arrays.collect::<PolarsResult<Vec<_>>>()?;
            RecordBatchT::try_new(arrays[0].len(), schema_of(&columns, &arrays).into(), arrays)
        };
        let write = || {
            let mut writer = parquet::FileWriter::try_new(sink, batch(0)?.schema().clone(), options())?;
            (0..self.len()).step_by(rows_per_group).try_for_each(|start| write_group(&mut writer, batch(start)?))?;
            writer.end(Some(Vec::new())).map(drop)
        };
        write().map_err(Error::encode("Parquet"))
    }
}

fn options() -> parquet::WriteOptions {
    parquet::WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: parquet::Version::V1,
        compression: parquet::CompressionOptions::Zstd(None),
        data_page_size: None,
    }
}

fn schema_of(columns: &[TableColumn], arrays: &[ArrayRef]) -> ArrowSchema {
    let field = |(column, array): (&TableColumn, &ArrayRef)| {
        ArrowField::new(column.header.as_str().into(), array.dtype().clone(), true)
    };
    columns.iter().zip(arrays).map(field).collect()
}

fn write_group(writer: &mut parquet::FileWriter<impl Write>, batch: RecordBatchT<ArrayRef>) -> PolarsResult<()> {
    let encodings = batch.schema().iter_values().map(|field| parquet::get_dtype_encoding(&field.dtype)).collect();
    let types = writer.parquet_schema().fields().to_vec();
    writer.write(batch.height() as u64, parquet::row_group_iter(batch, encodings, types, options()))
}

/// Polars makes a dictionary by itself only for a column that is not nested.
fn with_bytes_in_dictionary(array: ArrayRef) -> PolarsResult<ArrayRef> {
    let Some(record) = array.as_any().downcast_ref::<StructArray>() else { return Ok(array) };
    let (mut fields, mut values) = (record.fields().to_vec(), record.values().to_vec());
    for (field, value) in
        fields.iter_mut().zip(&mut values).filter(|(field, _)| field.dtype == ArrowDataType::LargeBinary)
    {
        field.dtype = ArrowDataType::Dictionary(IntegerType::UInt32, ArrowDataType::LargeBinary.into(), false);
        *value = cast(&**value, &field.dtype, CastOptionsImpl::default())?;
    }
    StructArray::try_new(ArrowDataType::Struct(fields), record.len(), values, record.validity().cloned())
        .map(StructArray::boxed)
}

/// Writes a table of the user's. Each column gets back the type that its file gave it, and Hugging Face's features are
/// carried over, so that classes keep their names and images stay images.
pub(super) fn write(columns: &[TableColumn], rows: usize, sink: impl Write) -> PolarsResult<()> {
    const ROWS_PER_GROUP: usize = 20_000;
    const ROWS_PER_GROUP_WITH_BYTES: usize = 100;
    let arrays: Vec<ArrayRef> = columns.iter().map(in_file_type).collect();
    let schema = schema_of(columns, &arrays);
    let mut writer = parquet::FileWriter::try_new(sink, schema.clone(), options())?;
    let has_bytes = columns.iter().any(|column| super::holds_long_bytes(&column.series));
    let rows_per_group = if has_bytes { ROWS_PER_GROUP_WITH_BYTES } else { ROWS_PER_GROUP };
    for start in (0..rows).step_by(rows_per_group) {
        let height = rows_per_group.min(rows - start);
        let slices = arrays.iter().map(|array| array.sliced(start, height)).collect();
        write_group(&mut writer, RecordBatchT::try_new(height, schema.clone().into(), slices)?)?;
    }
    let declared = |(column, field): (&TableColumn, &ArrowField)| {
        ArrowField::new(field.name.clone(), declared_type(column, &field.dtype), true)
    };
    let declared: ArrowSchema = columns.iter().zip(schema.iter_values()).map(declared).collect();
    let feature = |column: &TableColumn| Some((column.header.clone(), column.info.feature.as_deref()?.clone()));
    let features: Map<_, _> = columns.iter().filter_map(feature).collect();
    let mut notes = Metadata::new();
    if !features.is_empty() {
        notes.insert("huggingface".into(), json!({"info": {"features": features}}).to_string().into());
    }
    let mut footer: Vec<_> = notes.iter().map(|(key, value)| key_value(key, value.to_string())).collect();
    footer.push(key_value("ARROW:schema", encoded_schema(&declared, &notes)));
    writer.end(Some(footer)).map(drop)
}

fn key_value(key: &str, value: String) -> parquet::KeyValue {
    parquet::KeyValue { key: key.to_owned(), value: Some(value) }
}

/// An Arrow schema as a Parquet footer holds one. Polars' own encoding leaves out the `notes`, which pyarrow reads only
/// from there.
fn encoded_schema(schema: &ArrowSchema, notes: &Metadata) -> String {
    let message = ipc::schema_to_bytes(schema, &ipc::default_ipc_fields(schema.iter_values()), Some(notes));
    BASE64_STANDARD.encode([&[0xFF; 4], &(message.len() as u32).to_le_bytes(), &message[..]].concat())
}

/// A column in its file's type. One that cannot be cast back, as a UUID cannot, stays as the table has it.
fn in_file_type(column: &TableColumn) -> ArrayRef {
    let series = column.series.rechunk();
    let array = series.to_arrow(0, CompatLevel::newest());
    let as_in_file = |dtype| cast(&*array, &portable(dtype), CastOptionsImpl::default()).ok();
    let restored = column.info.file_type.as_ref().and_then(as_in_file);
    let is_whole = |restored: &ArrayRef| restored.null_count() == array.null_count();
    restored.filter(is_whole).unwrap_or_else(|| series.to_arrow(0, CompatLevel::oldest()))
}

/// `dtype` in the layouts that Polars writes and every reader knows.
fn portable(dtype: &ArrowDataType) -> ArrowDataType {
    use ArrowDataType as Arrow;
    let field = |field: &ArrowField| ArrowField::new(field.name.clone(), portable(&field.dtype), true);
    match dtype {
        Arrow::Utf8 | Arrow::Utf8View => Arrow::LargeUtf8,
        Arrow::Binary | Arrow::BinaryView => Arrow::LargeBinary,
        Arrow::List(entry) | Arrow::LargeList(entry) | Arrow::Map(entry, _) => Arrow::LargeList(field(entry).into()),
        Arrow::FixedSizeList(entry, size) => Arrow::FixedSizeList(field(entry).into(), *size),
        Arrow::Struct(fields) => Arrow::Struct(fields.iter().map(field).collect()),
        // The categories are found again from the rows, so their order is not kept.
        Arrow::Dictionary(key, values, _) if portable(values) == Arrow::LargeUtf8 => {
            Arrow::Dictionary(*key, Arrow::LargeUtf8.into(), false)
        }
        Arrow::Dictionary(_, values, _) => portable(values),
        // Parquet has no unit as coarse as a second.
        Arrow::Time32(_) => Arrow::Time32(ArrowTimeUnit::Millisecond),
        Arrow::Timestamp(ArrowTimeUnit::Second, zone) => Arrow::Timestamp(ArrowTimeUnit::Millisecond, zone.clone()),
        Arrow::Extension(extension) => portable(&extension.inner),
        other => other.clone(),
    }
}

/// The type that the footer gives a column that is `written` in another. Parquet stores the two alike. `datasets` drops
/// a feature whose type is not exactly its own, and that is seldom one of the large types that Polars writes.
fn declared_type(column: &TableColumn, written: &ArrowDataType) -> ArrowDataType {
    use ArrowDataType as Arrow;
    fn usual(dtype: &Arrow) -> Arrow {
        let field = |field: &ArrowField| ArrowField::new(field.name.clone(), usual(&field.dtype), true);
        match dtype {
            Arrow::LargeUtf8 => Arrow::Utf8,
            Arrow::LargeBinary => Arrow::Binary,
            Arrow::LargeList(entry) => Arrow::List(field(entry).into()),
            Arrow::FixedSizeList(entry, size) => Arrow::FixedSizeList(field(entry).into(), *size),
            Arrow::Struct(fields) => Arrow::Struct(fields.iter().map(field).collect()),
            other => other.clone(),
        }
    }
    let is_large = |feature: &serde_json::Value| regex!(r#""(large_\w+|LargeList)""#).is_match(&feature.to_string());
    let declared = if column.info.feature.as_deref().is_none_or(is_large) { written.clone() } else { usual(written) };
    match &column.info.file_type {
        Some(Arrow::Extension(extension)) if portable(&extension.inner) == *written => {
            Arrow::Extension(ExtensionType { inner: declared, ..(**extension).clone() }.into())
        }
        _ => declared,
    }
}
