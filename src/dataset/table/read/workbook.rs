//! Reads one worksheet of an .xlsx file. Its cells go through the reader of separated values, which knows title rows.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveTime;

use super::budget::Budget;
use super::{DecimalMark, ReadOptions, Request, delimited};
use crate::base::content::File;
use crate::base::error::{Error, Location, Result, suggest};
use crate::base::limit;
use crate::dataset::table::Table;
use crate::dataset::table::cell::guarded;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Rows and columns count from 0.
struct FilledCell {
    row: u32,
    column: u32,
    text: String,
}

pub(super) fn read(file: &File, request: Request<'_>, budget: &Budget) -> Result<Table> {
    let location = file.location();
    measure(file, budget)?;
    let mut workbook = Xlsx::new(Cursor::new(&file.bytes[..])).map_err(unreadable(&location))?;
    let worksheet = choose(&mut workbook, request.options.worksheet.as_deref(), &location)?;
    let mut cells = filled_cells(&mut workbook, &worksheet, usize::MAX, request.options, &location, budget)?;
    cells.sort_by_key(|cell| (cell.row, cell.column));
    let skipped = request.options.skip_rows.unwrap_or(0);
    cells.retain(|cell| cell.row as usize >= skipped);
    let columns = || cells.iter().map(|cell| cell.column as usize);
    let Some((left, right)) = columns().min().zip(columns().max()) else {
        return Err(location.error("the worksheet is empty", "give a table with a header and rows"));
    };
    limit::COLUMNS.check(right - left + 1, &location)?;

    // For each row, the line of the text that it starts on, and its number in the worksheet.
    let (mut lines, mut next_line) = (Vec::new(), 1);
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in cells.chunk_by(|a, b| a.row == b.row) {
        budget.spend_cells(right - left + 1)?;
        let mut record = vec![String::new(); right - left + 1];
        row.iter().for_each(|cell| record[cell.column as usize - left] = guarded(&cell.text).into_owned());
        lines.push((next_line, row[0].row + 1));
        next_line += 1 + record.iter().map(|cell| cell.matches('\n').count() as u32).sum::<u32>();
        writer.write_record(record).map_err(unreadable(&location))?;
    }
    let text = writer.into_inner().map_err(unreadable(&location))?;
    let skip_rows = request.options.skip_rows.map(|_| 0);
    let options = &ReadOptions { separator: Some(','), skip_rows, ..request.options.clone() };
    let mut table =
        delimited::read(&String::from_utf8_lossy(&text), Request { options, ..request }, &location, budget)?;
    for line in &mut table.lines {
        *line = lines[lines.partition_point(|(start, _)| start <= line) - 1].1;
    }
    Ok(table)
}

fn unreadable<E: Display>(location: &Location) -> impl Fn(E) -> Error {
    move |error| {
        let problem = format_args!("this is a zip archive, but not a readable .xlsx workbook: {error}");
        location.error(problem, "unpack it, or save the table as .xlsx or CSV")
    }
}

/// Spends what the archive unpacks to, which its own directory may understate.
fn measure(file: &File, budget: &Budget) -> Result<()> {
    let location = file.location();
    let mut archive = zip::ZipArchive::new(Cursor::new(&file.bytes[..])).map_err(unreadable(&location))?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable(&location))?;
        let size = io::copy(&mut entry.take(budget.left() as u64 + 1), &mut io::sink());
        budget.spend_bytes(size.map_err(unreadable(&location))? as usize)?;
    }
    Ok(())
}

/// The worksheet that is `named`, or else the one that is shown and holds anything.
fn choose(workbook: &mut Workbook<'_>, named: Option<&str>, location: &Location) -> Result<String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(name) = named {
        let found = sheets.iter().find(|sheet| sheet.name.to_lowercase() == name.to_lowercase());
        return found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
            let hint = suggest(name, sheets.iter().map(|sheet| &sheet.name));
            location.error(format_args!("there is no worksheet `{name}`"), hint)
        });
    }
    let mut filled = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        if !filled_cells(workbook, &sheet.name, 1, ReadOptions::DEFAULT, location, &Budget::new(location, 0))?
            .is_empty()
        {
            filled.push(sheet.name);
        }
    }
    let problem = format!("the workbook has several worksheets: {}", filled.join(", "));
    location.require(filled.len() < 2, problem, "name one with <option worksheet>, or save it alone")?;
    filled.pop().ok_or_else(|| location.error("the workbook is empty", "give a table with a header and rows"))
}

/// The first `most` of them.
fn filled_cells(
    workbook: &mut Workbook<'_>,
    worksheet: &str,
    most: usize,
    options: &ReadOptions,
    location: &Location,
    budget: &Budget,
) -> Result<Vec<FilledCell>> {
    let mut reader = workbook.worksheet_cells_reader(worksheet).map_err(unreadable(location))?;
    let mut cells = Vec::new();
    while let Some(cell) = reader.next_cell_with_formula().map_err(unreadable(location))? {
        let text = match (spelt(cell.value, options.decimal), cell.formula) {
            // A program that writes a workbook takes any text that starts with `=` for a formula, and gives it no
            // value.
            (None, Some(formula)) => format!("={formula}"),
            (text, _) => text.unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n"),
        };
        budget.spend_bytes(text.len())?;
        if !text.trim().is_empty() {
            cells.push(FilledCell { row: cell.pos.0, column: cell.pos.1, text });
        }
        if cells.len() == most {
            break;
        }
    }
    Ok(cells)
}

/// A date is spelt as ISO 8601 has it, whatever format the cell shows it in. A number is spelt as the user said that
/// those typed as text are.
fn spelt(value: DataRef<'_>, decimal: Option<DecimalMark>) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        DataRef::SharedString(text) => text.to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if decimal == Some(DecimalMark::Comma) => number.to_string().replace('.', ","),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(serial) => match serial.as_datetime().filter(|_| serial.is_datetime()) {
            Some(moment) if serial.as_f64() < 1.0 => moment.time().to_string(),
            Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
            Some(moment) => moment.to_string(),
            None => serial.as_f64().to_string(),
        },
    })
}
