//! Decodes Arrow's own formats: the file, also called Feather, and the stream, which `datasets` saves.

use std::io::Cursor;

use polars::prelude::*;
use polars_arrow::io::ipc::read::{self, FileReader, StreamMetadata, StreamReader, StreamState};
use polars_arrow_format::ipc::planus::{self, ReadAsRoot};
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef};

use super::budget::Budget;
use super::columnar::{self, ColumnarFile, catch_panic, unreadable};
use super::{Request, arrays};
use crate::base::content::File;
use crate::base::error::Result;
use crate::dataset::table::Table;

const FILE_START: &[u8] = b"ARROW1";
/// What stands before each message.
const CONTINUATION: &[u8] = &[0xFF; 4];

pub(super) fn is_ipc(bytes: &[u8]) -> bool {
    bytes.starts_with(FILE_START) || bytes.starts_with(CONTINUATION)
}

pub(super) fn read(file: &File, request: Request<'_>, budget: &Budget) -> Result<Table> {
    let location = file.location();
    let opened = catch_panic(|| Ipc::open(&file.bytes)).map_err(unreadable("Arrow", &location))?;
    budget.spend_cells(opened.size.values)?;
    budget.spend_bytes(opened.size.unpacked)?;
    columnar::table(opened, request, &location, budget)
}

struct Ipc<'a> {
    bytes: &'a [u8],
    metadata: Metadata,
    /// With the types that the file gives them.
    fields: Vec<ArrowField>,
    size: Size,
}

/// Its schema has the types as they are stored.
enum Metadata {
    File(read::FileMetadata),
    /// With where the first batch starts.
    Stream(StreamMetadata, u64),
}

/// What the file's messages say of it.
#[derive(Default)]
struct Size {
    rows: usize,
    values: usize,
    /// What its compressed buffers unpack to.
    unpacked: usize,
}

impl<'a> Ipc<'a> {
    fn open(bytes: &'a [u8]) -> PolarsResult<Self> {
        let (mut reader, mut size) = (Cursor::new(bytes), Size::default());
        let as_stored = |fields: &[ArrowField]| fields.iter().map(|field| arrays::as_stored(field, false)).collect();
        if bytes.starts_with(FILE_START) {
            let mut metadata = read::read_file_metadata(&mut reader)?;
            for block in metadata.blocks.iter().chain(metadata.dictionaries.iter().flatten()) {
                size.add(bytes, block.offset as usize)?;
            }
            let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
            metadata.schema = Arc::new(as_stored(&fields));
            return Ok(Self { bytes, metadata: Metadata::File(metadata), fields, size });
        }
        let mut metadata = read::read_stream_metadata(&mut reader)?;
        let mut next = Some(reader.position() as usize);
        while let Some(start) = next.filter(|start| *start < bytes.len()) {
            next = size.add(bytes, start)?;
        }
        let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
        metadata.schema = as_stored(&fields);
        Ok(Self { bytes, metadata: Metadata::Stream(metadata, reader.position()), fields, size })
    }
}

impl Size {
    /// Adds the message at `start`, and gives where the next one starts. `None` at the mark that ends a stream.
    fn add(&mut self, bytes: &[u8], start: usize) -> PolarsResult<Option<usize>> {
        let cut_short = || polars_err!(ComputeError: "it is cut short");
        let damaged = |error: planus::Error| polars_err!(ComputeError: "it is damaged: {error}");
        let rest = bytes.get(start..).ok_or_else(cut_short)?;
        let (length, rest) =
            rest.strip_prefix(CONTINUATION).unwrap_or(rest).split_first_chunk().ok_or_else(cut_short)?;
        let (message, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
        if message.is_empty() {
            return Ok(None);
        }
        let message = MessageRef::read_as_root(message).map_err(damaged)?;
        let (body, rest) =
            rest.split_at_checked(message.body_length().map_err(damaged)? as usize).ok_or_else(cut_short)?;
        let batch = match message.header().map_err(damaged)? {
            Some(MessageHeaderRef::RecordBatch(batch)) => {
                self.rows = self.rows.saturating_add(batch.length().map_err(damaged)? as usize);
                Some(batch)
            }
            Some(MessageHeaderRef::DictionaryBatch(dictionary)) => dictionary.data().map_err(damaged)?,
            _ => None,
        };
        if let Some(batch) = batch {
            let nodes = batch.nodes().map_err(damaged)?.into_iter().flatten();
            self.values = nodes.map(|node| node.length() as usize).fold(self.values, usize::saturating_add);
            if batch.compression().map_err(damaged)?.is_some() {
                // A compressed buffer starts with its unpacked size, or with -1 if it was left as it is.
                let buffers = batch.buffers().map_err(damaged)?.into_iter().flatten().filter(|one| one.length() > 0);
                let sizes = buffers.filter_map(|buffer| body.get(buffer.offset() as usize..)?.first_chunk());
                let sizes = sizes.map(|size| i64::from_le_bytes(*size).max(0) as usize);
                self.unpacked = sizes.fold(self.unpacked, usize::saturating_add);
            }
        }
        Ok(Some(bytes.len() - rest.len()))
    }
}

impl ColumnarFile for Ipc<'_> {
    fn fields(&self) -> Vec<ArrowField> {
        self.fields.clone()
    }

    fn rows(&self) -> usize {
        self.size.rows
    }

    fn hugging_face_note(&self) -> Option<&str> {
        let notes = match &self.metadata {
            Metadata::File(metadata) => metadata.custom_schema_metadata.as_deref(),
            Metadata::Stream(metadata, _) => metadata.custom_schema_metadata.as_ref(),
        };
        notes?.get("huggingface").map(|json| json.as_str())
    }

    /// The messages do not say which column a buffer is of, so all were spent when the file was opened.
    fn reserve(&self, _: usize, _: &Budget) -> Result<()> {
        Ok(())
    }

    fn decode(&mut self, column: usize) -> PolarsResult<Vec<ArrayRef>> {
        let (mut reader, only, mut pieces) = (Cursor::new(self.bytes), Some(vec![column]), Vec::new());
        match &self.metadata {
            Metadata::File(metadata) => {
                for batch in FileReader::new(reader, metadata.clone(), only, None) {
                    pieces.extend(batch?.into_arrays());
                }
            }
            Metadata::Stream(metadata, start) => {
                reader.set_position(*start);
                for state in StreamReader::new(reader, metadata.clone(), only) {
                    let StreamState::Some(batch) = state? else { break };
                    pieces.extend(batch.into_arrays());
                }
            }
        }
        Ok(pieces)
    }
}
