//! Reads separated values as people save them: any usual separator, titles above, empty rows between.

use csv::StringRecord;
use polars_arrow::array::MutableBinaryViewArray;
use regex::Regex;

use super::Request;
use super::budget::Budget;
use super::header::{self, reader};
use super::headless::{self, Layout};
use crate::base::error::{Error, Location, Result};
use crate::base::limit;
use crate::base::text::regex;
use crate::dataset::table::cell::unguarded;
use crate::dataset::table::frame::{Storage, TableColumn};
use crate::dataset::table::{Table, Text, missing};

/// Room is made beforehand for at most so many cells, so that the columns need not be copied as they grow.
const MOST_RESERVED_CELLS: usize = 16_000_000;

/// A row and the line that it starts on, or else the line where the quoting breaks.
type Record = Result<(usize, StringRecord), usize>;

/// Why rows could not be gathered.
enum GatherError {
    /// The quoting breaks on this line.
    Quoting(usize),
    Other(Error),
}

impl From<Error> for GatherError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub(super) fn read(text: &str, request: Request<'_>, location: &Location, budget: &Budget) -> Result<Table> {
    let text = regex!("\r\n?").replace_all(text, "\n");
    let (text, options) = (unfenced(&text), request.options);
    let separators = options.separator()?.map_or(header::SEPARATORS.to_vec(), |given| vec![given]);
    let below = |lines: usize| text.splitn(lines.saturating_add(1), '\n').nth(lines).unwrap_or("");
    let layout = Layout::of(below(options.skip_rows.unwrap_or(0)));
    let names = layout.filter(|_| options.names.is_empty()).map_or(&options.names, |layout| &layout.columns);
    let is_found_by_shape = names.is_empty() && options.skip_rows.is_none() && request.others.is_some();
    let (above, separator) = match options.skip_rows {
        _ if is_found_by_shape => header::first_full_row(text, &separators),
        None if names.is_empty() => header::find_header(text, request.named, &separators)
            .ok_or_else(|| missing(&request.named[0], text.trim_start().lines().next().unwrap_or(""), location))?,
        Some(skipped) if names.is_empty() => (skipped, header::first_full_row(below(skipped), &separators).1),
        skipped => (skipped.unwrap_or(0), header::steadiest_separator(below(skipped.unwrap_or(0)), &separators)),
    };

    let body = Body { text: below(above), first_line: above + 1, separator, location, budget };
    let mut table = body.read(names)?;
    if is_found_by_shape && headless::lacks_header(&table)? {
        table = body.read(&headless::numbered(table.headers.len()))?;
        table.notes.push(headless::note(location, &table.headers));
    } else if layout.is_some() && options.names.is_empty() {
        table.notes.push(headless::note(location, names));
    }
    let titles = text.lines().take(above).filter(|line| !line.trim().is_empty()).count();
    if titles > 0 && options.skip_rows.is_none() {
        table.notes.push(format!("{location}: lines above the header that are left out: {titles}"));
    }
    (table.dialect.is_untyped, table.dialect.has_semicolons, table.dialect.layout) = (true, separator == b';', layout);
    Ok(table)
}

/// `text` without a Markdown fence around it, as a table copied from a chat has. Its lines keep their numbers.
fn unfenced(text: &str) -> &str {
    let inside = || {
        let rest = text.strip_prefix("```")?;
        rest[rest.find('\n')?..].trim_end().strip_suffix("\n```")
    };
    inside().unwrap_or(text)
}

/// The text from the header on.
struct Body<'a> {
    text: &'a str,
    first_line: usize,
    separator: u8,
    location: &'a Location,
    budget: &'a Budget,
}

impl Body<'_> {
    /// With `names`, the first row is no header.
    fn read(&self, names: &[String]) -> Result<Table> {
        let mut table = self.gather(quoted(self.text, self.separator, self.first_line), names);
        // Tab-separated files are often written with no quoting at all, and then a quote is just text.
        if matches!(table, Err(GatherError::Quoting(_))) && self.separator == b'\t' && has_whole_lines(self.text) {
            table = self.gather(unquoted(self.text, self.first_line), names);
        }
        table.map_err(|fault| match fault {
            GatherError::Other(error) => error,
            GatherError::Quoting(line) => {
                let hint = "put the whole cell in quotes, and double each quote inside it";
                self.location.line(line).error("a quoted cell has a missing or misplaced closing quote", hint)
            }
        })
    }

    fn gather(&self, records: impl Iterator<Item = Record>, names: &[String]) -> Result<Table, GatherError> {
        let (mut headers, mut lines, mut repeats) = (names.to_vec(), Vec::new(), 0);
        let mut columns: Vec<MutableBinaryViewArray<str>> = Vec::new();
        for record in records {
            let (line, cells) = record.map_err(GatherError::Quoting)?;
            let filled_past = |width| cells.iter().skip(width).any(|cell| !cell.chars().all(char::is_whitespace));
            // Markdown has a rule under its header.
            let is_rule = || cells.len() > 1 && cells.iter().all(|cell| regex!(r"^\s*(:?-{3,}:?)?\s*$").is_match(cell));
            if !filled_past(0) || (!columns.is_empty() && lines.is_empty() && is_rule()) {
                continue;
            }
            let is_first = columns.is_empty();
            if is_first {
                let name = |cell: &str| if names.is_empty() { unguarded(cell).to_owned() } else { String::new() };
                headers.extend(cells.iter().skip(names.len()).map(name));
                limit::COLUMNS.check(headers.len(), self.location)?;
                let rows = self.text.bytes().filter(|byte| *byte == b'\n').count();
                let rows = rows.min(MOST_RESERVED_CELLS / headers.len());
                columns.resize_with(headers.len(), || MutableBinaryViewArray::with_capacity(rows));
            }
            if filled_past(headers.len()) {
                let problem = format_args!("the row has {} cells and the header has {}", cells.len(), headers.len());
                let hint = "put quotes around a cell that holds the separator";
                return Err(self.location.line(line).error(problem, hint).into());
            }
            // Files that were joined end to end repeat the header. One word or a few numbers may as well be a row.
            let may_repeat = headers.len() > 1 && headers.iter().any(|header| header.contains(char::is_alphabetic));
            if (is_first || may_repeat) && is_header(&cells, &headers, self.location, line)? {
                repeats += usize::from(!is_first);
                continue;
            }
            self.budget.spend_rows(1)?;
            self.budget.spend_cells(headers.len())?;
            self.budget.spend_bytes(cells.as_slice().len())?;
            for (at, column) in columns.iter_mut().enumerate() {
                column.push(cells.get(at).filter(|cell| !cell.chars().all(char::is_whitespace)).map(unguarded));
            }
            lines.push(line as u32);
        }
        let column = |(header, cells)| TableColumn::new(header, Text::from(cells).series(), Storage::Values);
        let mut table = Table::new(self.location, headers.into_iter().zip(columns).map(column).collect(), lines);
        if repeats > 0 {
            table.notes.push(format!("{}: rows that repeat the header, and are left out: {repeats}", self.location));
        }
        Ok(table)
    }
}

/// Whether `cells` are the `headers`, in any letter case. Fails if they are, in another order.
fn is_header(cells: &StringRecord, headers: &[String], location: &Location, line: usize) -> Result<bool> {
    let same = |cell: &str, header: &String| unguarded(cell).trim().eq_ignore_ascii_case(header.trim());
    if cells.len() != headers.len() || cells.len() == 1 {
        return Ok(cells.iter().map(unguarded).eq(headers));
    }
    if cells.iter().zip(headers).all(|(cell, header)| same(cell, header)) {
        return Ok(true);
    }
    let is_shuffled = headers.iter().all(|header| cells.iter().any(|cell| same(cell, header)));
    if is_shuffled && headers.iter().any(|header| header.contains(char::is_alphabetic)) {
        let hint = "give the joined files separately, or put their columns in one order";
        return Err(location.line(line).error("this row is the header again, in another order", hint));
    }
    Ok(false)
}

/// The rows by RFC 4180. The csv crate never refuses a stray quote: it swallows the rows that follow into
/// one cell. So each record's own text is checked here.
fn quoted(body: &str, separator: u8, first_line: usize) -> impl Iterator<Item = Record> {
    let sep = regex::escape(&char::from(separator).to_string());
    let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"{sep}\n][^{sep}\n]*|)"#);
    let well_formed = Regex::new(&format!("^{cell}(?:{sep}{cell})*$")).expect("the pattern is fixed");
    let (mut records, mut start, mut line, mut width) = (reader(body, separator).into_records(), 0, first_line, None);
    std::iter::from_fn(move || {
        let Ok(record) = records.next()? else { return Some(Err(line)) };
        let end = records.reader().position().byte() as usize;
        let raw = &body[start..end];
        let own_line = line + raw.len() - raw.trim_start_matches('\n').len();
        let own_text = raw.trim_matches('\n');
        (start, line) = (end, line + raw.matches('\n').count());
        // Two stray quotes in a tab-separated file can pair up; then every line is a whole row by itself.
        let width = *width.get_or_insert(record.len());
        let paired_strays = separator == b'\t'
            && width > 1
            && own_text.contains('\n')
            && own_text.lines().all(|line| line.split('\t').count() == width);
        let broken = own_text.contains('"') && (paired_strays || !well_formed.is_match(own_text));
        Some(if broken { Err(own_line) } else { Ok((own_line, record)) })
    })
}

/// Whether every line is as wide as the header. Otherwise some cells do span lines.
fn has_whole_lines(body: &str) -> bool {
    let mut widths = body.split('\n').filter(|line| !line.trim().is_empty()).map(|line| line.split('\t').count());
    widths.next().is_none_or(|header| widths.all(|width| width >= header))
}

fn unquoted(body: &str, first_line: usize) -> impl Iterator<Item = Record> {
    body.split('\n').zip(first_line..).map(|(text, line)| Ok((line, text.split('\t').collect())))
}
