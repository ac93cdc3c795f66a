//! What the user may say about a table, where the reader would otherwise find it out or refuse.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use serde::Deserialize;

use crate::base::choice::choice;
use crate::base::content::File;
use crate::base::error::{Location, Result};

choice! {
    /// What stands before the decimals of a number.
    pub enum DecimalMark {
        /// As in `1,250.5`.
        Point,
        /// As in `1.250,5`.
        Comma,
    }
}

choice! {
    /// How to read a date such as `03/04/2020`.
    pub enum DateOrder {
        /// The 3rd of April.
        DayFirst,
        /// The 4th of March.
        MonthFirst,
    }
}

/// How to read a table. The default finds each of these out from the file, except the encoding.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Such as `windows-1252` or `shift_jis`; by default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// What stands between the cells of a row.
    pub separator: Option<char>,
    /// How many lines stand above the header. With 0, the first line is the header.
    pub skip_rows: Option<usize>,
    /// Names for the first columns of a table that has no header row.
    pub names: Vec<String>,
    /// The decimal mark of its numbers.
    pub decimal: Option<DecimalMark>,
    /// The order of day and month in its dates.
    pub date_order: Option<DateOrder>,
    /// The worksheet to read, if a workbook has several.
    pub worksheet: Option<String>,
    /// Whether JSON is UTF-8 whatever `encoding` says, since a program wrote it and not the user's spreadsheet.
    #[serde(skip)]
    pub(super) json_is_utf8: bool,
    #[serde(skip)]
    pub(super) in_memory: Vec<Arc<File>>,
}

/// Python's names for encodings, where they differ from the web's by more than punctuation.
const PYTHON_NAMES: [(&str, &str); 6] = [
    ("utf-8-sig", "utf-8"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("mac-roman", "macintosh"),
];

impl ReadOptions {
    pub(crate) const DEFAULT: &Self = &Self {
        encoding: None,
        separator: None,
        skip_rows: None,
        names: Vec::new(),
        decimal: None,
        date_order: None,
        worksheet: None,
        json_is_utf8: false,
        in_memory: Vec::new(),
    };

    /// Adds a table that is in memory, and gives the path that stands for it in the options that hold these ones: `name`
    /// in angle brackets. `bytes` are in any format that a file may have, such as Arrow's.
    pub fn add_table(&mut self, name: &str, bytes: Vec<u8>) -> PathBuf {
        let name = format!("<{name}>");
        self.in_memory.retain(|file| file.name != name);
        self.in_memory.push(Arc::new(File { name: name.clone(), bytes: bytes.into() }));
        name.into()
    }

    /// The table that `path` stands for, or else the file there.
    pub(crate) fn file(&self, path: &Path) -> Result<Arc<File>> {
        let added = self.in_memory.iter().find(|file| path == Path::new(&file.name));
        added.cloned().map_or_else(|| File::read(path).map(Arc::new), Ok)
    }

    /// What holds for a command's other tables too: how text, numbers and dates are spelt, but not the layout.
    pub(crate) fn for_other_tables(&self) -> Self {
        let (encoding, decimal, date_order) = (self.encoding.clone(), self.decimal, self.date_order);
        Self { encoding, decimal, date_order, json_is_utf8: true, in_memory: self.in_memory.clone(), ..Self::default() }
    }

    /// The same for tables of which those in JSON are what `ask` or a harness wrote.
    pub(crate) fn with_json_as_utf8(&self) -> Self {
        Self { json_is_utf8: true, ..self.clone() }
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let Some(given) = &self.encoding else { return Ok(None) };
        let name = given.to_lowercase().replace('_', "-");
        let name = PYTHON_NAMES.iter().find(|(python, _)| *python == name).map_or(name.as_str(), |(_, web)| web);
        let spellings = [name.to_owned(), name.replace('-', ""), name.replace("16-", "16")];
        let found = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        found.map(Some).ok_or_else(|| {
            let hint = "name one such as windows-1252, latin-1, shift_jis, gbk or utf-16le";
            Location::new("<option encoding>").error(format_args!("there is no encoding `{given}`"), hint)
        })
    }

    pub(super) fn separator(&self) -> Result<Option<u8>> {
        let is_usable = self.separator.is_none_or(|mark| mark.is_ascii() && !"\"\r\n".contains(mark));
        let hint = "give one ASCII character other than a quote or a line end";
        Location::new("<option separator>").require(is_usable, "this cannot separate cells", hint)?;
        Ok(self.separator.map(|mark| mark as u8))
    }
}
