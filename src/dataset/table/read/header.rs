//! Finds the header of separated values under any titles, and their separator.

use csv::StringRecord;

use crate::base::text::counts;
use crate::dataset::table::{Column, USUAL, is_missing, is_number};

/// The usual separators. Where two fit a table alike, the earlier is taken.
pub(super) const SEPARATORS: [u8; 4] = *b"\t,;|";
/// How many lines may stand above the header.
const HEADER_WITHIN: usize = 50;

/// How well a line fits as the header. Scores are compared field by field, in this order.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct HeaderScore {
    has_required_columns: bool,
    is_outside_quotes: bool,
    named_columns: usize,
    cells: usize,
}

/// How many lines stand above the header, and its separator: the split that names most of `columns`.
pub(super) fn find_header(text: &str, columns: &[Column<'_>], separators: &[u8]) -> Option<(usize, u8)> {
    let (mut best, mut best_score, mut is_quoted) = (None::<(usize, u8)>, HeaderScore::default(), false);
    for (above, line) in text.split('\n').take(HEADER_WITHIN + 1).enumerate() {
        // A cell may quote a table. But a title may have a stray quote, so such a line is the last resort.
        let is_outside_quotes = !is_quoted;
        let mut is_inside = false;
        let masked = line.chars().map(|c| {
            is_inside ^= c == '"';
            if is_inside && u8::try_from(c).is_ok_and(|byte| separators.contains(&byte)) { ' ' } else { c }
        });
        let masked: String = masked.collect();
        is_quoted ^= is_inside;
        // Under a header that will do, another separator is only a row's punctuation.
        let is_settled = best_score.has_required_columns && best_score.cells > 1;
        let settled = best.filter(|_| is_settled).map(|(_, separator)| separator);
        for separator in separators.iter().copied().filter(|one| settled.is_none_or(|settled| settled == *one)) {
            let cells: Vec<&str> = masked.split(char::from(separator)).collect();
            let is_named =
                |column: &Column<'_>| cells.iter().any(|cell| column.rank(cell).is_some() || column.is_inside(cell));
            let named: Vec<bool> = columns.iter().map(is_named).collect();
            let has_required_columns = columns.iter().zip(&named).all(|(column, named)| *named || !column.required);
            let named_columns = named.iter().filter(|named| **named).count();
            let score = HeaderScore { has_required_columns, is_outside_quotes, named_columns, cells: cells.len() };
            if named_columns > 0 && score > best_score {
                (best, best_score) = (Some((above, separator)), score);
            }
        }
    }
    best
}

/// The same where no name is known: the first row as wide as most, under the separator that most agree on.
pub(super) fn first_full_row(text: &str, separators: &[u8]) -> (usize, u8) {
    let filled = |row: &StringRecord| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let under = |separator: u8| {
        let rows = reader(text, separator).into_records().map_while(Result::ok).filter(|row| filled(row) > 0);
        let rows: Vec<StringRecord> = rows.take(2 * HEADER_WITHIN).collect();
        let (width, agreeing) =
            counts(rows.iter().map(StringRecord::len)).into_iter().max_by_key(|(_, count)| *count)?;
        let fullest = rows.iter().map(filled).max()?;
        // pandas leaves the first header empty, and a spreadsheet pads a title with empty cells.
        let is_header = |row: &StringRecord| {
            let is_full = row.len() >= width && 2 * (filled(row) + usize::from(row[0].is_empty())) > fullest;
            is_full || has_usual_name(row)
        };
        let at = (0..rows.len()).find(|at| is_header(&rows[*at]) && !is_title(&rows[*at], &rows[at + 1..]));
        let start = rows[at.filter(|_| width > 1)?].position()?.byte() as usize;
        let before = text.len() - text[start..].trim_start_matches('\n').len();
        // The commas of `law;0,5` under the title `Scores, May` agree too, but leave the real separator in every row.
        let hides_semicolons = separator == b',' && rows.len() > 2 && rows[1..].iter().all(|row| row[0].contains(';'));
        let agreeing = if hides_semicolons && !rows[at?][0].contains(';') { 0 } else { agreeing };
        Some((agreeing, (text[..before].matches('\n').count(), separator)))
    };
    let fallback = if let [only] = separators { *only } else { b',' };
    let found = separators.iter().rev().filter_map(|separator| under(*separator)).max_by_key(|found| found.0);
    found.map_or((0, fallback), |found| found.1)
}

fn has_usual_name(row: &StringRecord) -> bool {
    row.iter().any(|cell| USUAL.rank(cell).is_some())
}

/// Whether `row`, though as wide as those `below`, is a title over the first of them. A header and its first row can
/// show any one of the signs, so it takes two.
fn is_title(row: &StringRecord, below: &[StringRecord]) -> bool {
    let Some((next, body)) = below.split_first() else { return false };
    let is_value = |cell: &str| is_number(cell) || cell.trim().to_lowercase().parse::<bool>().is_ok();
    let is_prose = |row: &StringRecord| row.len() > 1 && row.iter().skip(1).all(|cell| cell.starts_with(' '));
    let heads_numbers = |(at, name): (usize, &str)| {
        let mut cells = body.iter().filter_map(|row| row.get(at)).filter(|cell| !is_missing(cell.trim())).peekable();
        !is_missing(name.trim()) && cells.peek().is_some() && cells.all(is_value)
    };
    let signs = [is_prose(row) && !is_prose(next), has_usual_name(next), next.iter().enumerate().any(heads_numbers)];
    !has_usual_name(row) && !next.iter().any(is_value) && signs.into_iter().filter(|sign| *sign).count() >= 2
}

/// The separator that most of the first lines hold; of several, the one that prose holds least.
pub(super) fn steadiest_separator(text: &str, separators: &[u8]) -> u8 {
    let lines =
        |separator: &u8| text.lines().take(HEADER_WITHIN).filter(|line| line.contains(char::from(*separator))).count();
    let rarity = |separator: &u8| b",;|\t".iter().position(|usual| usual == separator);
    separators.iter().copied().max_by_key(|separator| (lines(separator), rarity(separator))).unwrap_or(b',')
}

pub(super) fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}
