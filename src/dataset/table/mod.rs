//! The one in-memory table, a Polars frame, with its readers and writers.

mod cell;
pub(crate) mod counts;
mod date;
mod edit;
mod folder;
mod frame;
mod image;
mod labels;
mod load;
mod nested;
mod read;
mod series;
mod spelling;
mod summary;
mod text;
mod values;
mod write;

pub(crate) use cell::{Notation, flag, is_missing, is_number};
pub(crate) use date::{find_date, read_dates};
pub(crate) use folder::{FoundFile, is_table_name, json_beside_images, name_of};
pub(crate) use frame::Table;
pub(crate) use image::{IMAGES, ImageAt, find_image};
pub(crate) use labels::{LabelRule, entries};
pub(crate) use load::{Loaded, LoadedFile, Loader, Selection, note_on_split};
pub use read::{DateOrder, DecimalMark, ReadOptions};
pub(crate) use read::{Layout, Request, Shape, image_at, image_lists, images, open, open_by_id, read, read_whole};
pub(crate) use text::Text;
use unicode_normalization::UnicodeNormalization;
pub use write::{Output, ParquetBuffer};
pub(crate) use write::{
    ParquetWriter, csv_line, extension, json_line, split, stage_table, write_cells, write_rows, write_table,
};

use crate::base::error::{Error, Location};

/// The headers of an item's id, best first.
pub(crate) const IDS: [&str; 3] = ["id", "item_id", "question_id"];

/// The headers of the policy or regulation that a row is about.
pub(crate) const DOCUMENTS: [&str; 4] = ["document", "regulation", "policy", "company"];

/// Headers that are so common that a row with one of them is taken for the header.
const USUAL: Column<'static> = Column { headers: &["id", "prompt", "question", "text"], required: false };

/// A column that the caller looks for, and the headers that may stand for it, best first. A row's
/// cell comes from the best of them that is not empty in that row.
pub(crate) struct Column<'a> {
    pub headers: &'a [&'a str],
    pub required: bool,
}

impl Column<'_> {
    /// How good a name `header` is for this column; lower is better.
    fn rank(&self, header: &str) -> Option<usize> {
        self.headers.iter().position(|known| is_same_header(known, header))
    }

    /// Whether this is a value nested in the column `header`, as `meta.topic` is in `meta`.
    fn is_inside(&self, header: &str) -> bool {
        let is_inside = |known: &&str| known.match_indices('.').any(|(dot, _)| is_same_header(&known[..dot], header));
        self.headers.iter().any(is_inside)
    }
}

/// Whether two headers differ only in letter case, spaces, punctuation and the accents of Latin letters.
pub(crate) fn is_same_header(a: &str, b: &str) -> bool {
    header_letters(a).eq(header_letters(b))
}

fn header_letters(header: &str) -> impl Iterator<Item = char> {
    // In other scripts a mark makes another letter, as in Russian й or Japanese が.
    let without_accent = |letter: char| letter.nfd().next().filter(char::is_ascii).unwrap_or(letter);
    header.nfc().filter(|c| c.is_alphanumeric()).map(without_accent).flat_map(char::to_lowercase)
}

/// A row as text, so that an id such as `007` is never retyped. A missing value is empty, and a list
/// or record is its JSON.
#[derive(Debug, PartialEq)]
pub(crate) struct Row {
    /// The line that the row starts on; in a JSON array or Parquet, its number from 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// The cells that hold an empty text and not a null, in a format that tells the two apart.
    pub blank: Vec<usize>,
    /// The cells that are a list or record in the file. `None` in separated values, which have no types.
    pub nested: Option<Vec<usize>>,
}

fn missing(column: &Column<'_>, found: &str, location: &Location) -> Error {
    let found: String = found.chars().take(120).map(|c| if c.is_control() { ' ' } else { c }).collect();
    location.error(
        format_args!("no `{}` column among: {found}", column.headers[0]),
        format_args!("the table needs a header row that calls it one of: {}", column.headers.join(", ")),
    )
}

#[cfg(test)]
mod tests;
