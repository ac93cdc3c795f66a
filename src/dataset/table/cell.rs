//! What a cell's text means, however a spreadsheet, R or pandas spelt it.

use std::borrow::Cow;

use super::DecimalMark;
use crate::base::error::{Error, Location};
use crate::base::text::{self, regex};

/// Whether a cell that should hold a number, a date, a flag or a status holds none. For a column that may hold
/// anything, [`LabelRule`](super::LabelRule) decides.
pub(crate) fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 9] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"];
    cell.len() < 5 && WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A yes or a no, as people and their spreadsheets write one.
pub(crate) fn flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "yes" | "y" | "x" | "1" | "1.0" | "1,0" | "true" | "wahr" | "vrai" | "verdadero" | "verdadeiro" => Some(true),
        "no" | "n" | "0" | "0.0" | "0,0" | "false" | "falsch" | "faux" | "falso" => Some(false),
        _ => None,
    }
}

/// Whether `cell`, taken alone, is a finite number written in digits: `-3`, `1e5`, `0,5`, `1,200` or `50%`.
pub(crate) fn is_number(cell: &str) -> bool {
    let cell = cell.trim();
    cell.contains(char::is_numeric) && Notation::of([cell].into_iter()).number(cell).is_some()
}

/// How a column writes its numbers. The default has a decimal point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notation {
    pub(super) decimal_comma: bool,
}

impl From<DecimalMark> for Notation {
    fn from(mark: DecimalMark) -> Self {
        Self { decimal_comma: mark == DecimalMark::Comma }
    }
}

impl Notation {
    /// A comma is decimal if any of `cells` has one that cannot part thousands.
    pub fn of<'a>(mut cells: impl Iterator<Item = &'a str>) -> Self {
        let decimal =
            regex!(r"^[-−+]?(?:(?:0?|\d{4,}|\d+(?:[.'\s]\d{3})+),\d+|\d+,(?:\d\d?|\d{4,}))(?:[eE][-+]?\d+)?\s?%?$");
        Self { decimal_comma: cells.any(|cell| cell.contains(',') && decimal.is_match(cell)) }
    }

    /// The same where a wrong guess would change a figure. Commas that could be either are as `table` says: decimal
    /// or not. The error is a cell that nothing settles.
    pub fn settled<'a>(
        mut cells: impl Iterator<Item = &'a str> + Clone,
        table: impl FnOnce() -> Option<bool>,
    ) -> Result<Self, &'a str> {
        let own = Self::of(cells.clone());
        if own.decimal_comma {
            return cells.find(|cell| regex!(r"^[-+]?[1-9]\d{0,2}\.\d{3}$").is_match(cell)).map_or(Ok(own), Err);
        }
        let doubtful = cells.clone().find(|cell| cell.contains(',') && regex!(r"^[-+]?\d+,\d{3}\s?%?$").is_match(cell));
        match doubtful.filter(|_| !cells.any(|cell| regex!(r"\d\.\d|,\d{3},").is_match(cell))) {
            Some(cell) => table().map(|decimal_comma| Self { decimal_comma }).ok_or(cell),
            None => Ok(own),
        }
    }

    /// Why [`Self::settled`] failed on `cell`, which stands at `location`.
    pub fn doubt(cell: &str, location: &Location) -> Error {
        let problem = format_args!("`{cell}` could have a decimal mark or a thousands separator");
        location
            .error(problem, "write numbers with a decimal point and no thousands separator, or give <option decimal>")
    }

    /// A finite number. `50%` is 0.5, and `true` is 1.
    pub fn number(self, cell: &str) -> Option<f64> {
        let spelt = || {
            let cell = if cell.is_ascii() { cell.to_ascii_lowercase() } else { text::plain(cell) };
            let (digits, unit) =
                cell.strip_suffix('%').map_or((cell.as_str(), 1.0), |digits| (digits.trim_end(), 100.0));
            let (grouped, thousands) = match self.decimal_comma {
                true => (regex!(r"^[-+]?[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d+)?$"), ['.', '\'', ' ']),
                false => (regex!(r"^[-+]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?$"), [',', '\'', ' ']),
            };
            let digits = if grouped.is_match(digits) { digits.replace(thousands, "") } else { digits.to_owned() };
            digits
                .parse::<bool>()
                .map(f64::from)
                .ok()
                .or_else(|| Some(digits.replace(',', ".").parse::<f64>().ok()? / unit))
        };
        cell.parse().ok().filter(|_| !self.decimal_comma).or_else(spelt).filter(|number| number.is_finite())
    }
}

/// Whether a spreadsheet would run `text` once its leading apostrophes are gone. A negative number is no formula.
pub(super) fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !regex!(r"^-[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$").is_match(text)
}

/// Text that a spreadsheet would run gets a leading apostrophe.
pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// `cell` without what keeps a spreadsheet from running or retyping it: `'=1+1` and `="007"`.
pub(super) fn unguarded(cell: &str) -> &str {
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|text| !text.contains('"'));
    quoted.or(cell.strip_prefix('\'').filter(|text| is_formula(text))).unwrap_or(cell)
}
