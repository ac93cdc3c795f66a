//! Tells separated values that have no header row.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::config::{self, Expression};
use crate::base::content::LAYOUTS;
use crate::base::error::{Location, Result};
use crate::dataset::table::{Table, USUAL, is_missing, is_number};

/// The first row is compared with at most this many below it.
const SAMPLED_ROWS: usize = 2000;
/// A cell with so many words is a sentence.
const WORDS_OF_PROSE: usize = 5;

/// A published dataset whose files have no header. Each is a file in content/layouts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layout {
    /// A pattern for the start of its files.
    start: Expression,
    pub(super) columns: Vec<String>,
    /// The site that all its rows are from, if it is a table of claims.
    pub publisher: Option<String>,
    /// Whether it spells people's names as a web address does: `ida-quill`.
    #[serde(default)]
    pub names_are_slugs: bool,
}

impl Layout {
    /// The known layout that `text` starts as.
    pub(super) fn of(text: &str) -> Option<&'static Self> {
        static ALL: LazyLock<Vec<Layout>> = LazyLock::new(|| {
            let load = |name: &str| -> Layout {
                let file = LAYOUTS.builtin(name, &Location::new(name));
                file.and_then(|file| config::read(&file, "")).expect("a built-in layout is valid")
            };
            LAYOUTS.names().map(load).collect()
        });
        let start = &text[..text.floor_char_boundary(200)];
        ALL.iter().find(|layout| layout.start.0.is_match(start))
    }
}

/// How a cell of the first row compares with the cells below it.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// It can only be the column's name.
    Name,
    /// It stands in its column again.
    Recurs,
    /// It is a number above numbers.
    Number,
    /// It is a sentence above sentences.
    Sentence,
    Unknown,
}

fn likeness(table: &Table, column: usize) -> Likeness {
    let first = table.headers[column].trim();
    let below: Vec<&str> = table.cells(column).take(SAMPLED_ROWS).filter(|cell| !is_missing(cell)).collect();
    if first.is_empty() || below.is_empty() {
        return Likeness::Unknown;
    }
    let words = |cell: &str| cell.split_whitespace().count();
    let are_numbers = || below.iter().all(|cell| is_number(cell));
    let is_prose = 2 * below.iter().filter(|cell| words(cell) >= WORDS_OF_PROSE).count() > below.len();
    // pandas numbers the columns of a frame that has no names.
    let is_position = table.headers.len() > 1 && (0..).zip(&table.headers).all(|(at, own)| own.parse() == Ok(at));
    match first {
        _ if is_position => Likeness::Name,
        _ if below.iter().filter(|cell| **cell == first).count() > 1 => Likeness::Recurs,
        _ if USUAL.rank(first).is_some() || (is_prose && words(first) == 1) => Likeness::Name,
        _ if is_prose && words(first) >= WORDS_OF_PROSE => Likeness::Sentence,
        _ if is_missing(first) || !are_numbers() => Likeness::Unknown,
        _ if is_number(first) => Likeness::Number,
        _ => Likeness::Name,
    }
}

/// Whether what `table` has for a header is its first row. Fails if that could be either.
pub(super) fn lacks_header(table: &Table) -> Result<bool> {
    let signs: Vec<Likeness> = (0..table.headers.len()).map(|column| likeness(table, column)).collect();
    let count = |wanted: Likeness| signs.iter().filter(|sign| **sign == wanted).count();
    let [recurring, numbers, sentences] = [Likeness::Recurs, Likeness::Number, Likeness::Sentence].map(count);
    let recurs = recurring >= signs.len().div_ceil(4).max(1);
    if count(Likeness::Name) > 0 || !(recurs || numbers > 0 && sentences > 0) {
        return Ok(false);
    }
    let doubtful = signs.iter().position(|sign| *sign == Likeness::Recurs).map_or("", |at| table.headers[at].trim());
    table.location.require(
        recurring + numbers + sentences > 1,
        format_args!("the first row could be a header or data, since `{doubtful}` is also a value of its column"),
        "if it is the header, give <option skip_rows> 0; if there is none, name the columns with <option names>",
    )?;
    Ok(true)
}

/// Names for `count` columns that have none.
pub(super) fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("column_{number}")).collect()
}

pub(super) fn note(location: &Location, names: &[String]) -> String {
    format!("{location} has no header, so its columns are called {}", names.join(", "))
}
