//! Reads a column of dates however it was spelt, and never guesses between day and month.

use chrono::{Datelike, NaiveDate};

use super::DateOrder;
use crate::base::error::{Location, Result};
use crate::base::text::regex;

/// Spellings with one reading, once separators are spaces. `%B` takes short month names too.
const PLAIN: [&str; 6] = ["%Y %m %d", "%d %B %Y", "%B %d %Y", "%A %d %B %Y", "%A %B %d %Y", "%Y%m%d"];

/// Reads each `(line, cell)`. `03/04/2020` takes the order of day and month from `order`, or else from the
/// rest of the column, and is refused if nothing settles it.
///
/// An empty cell is `None`, and so is a mistyped one, which the caller must report. If more than one cell in ten is
/// mistyped, the column is taken to be in an unknown format, and is refused.
pub(crate) fn read_dates(
    cells: &[(usize, &str)],
    order: Option<DateOrder>,
    location: &Location,
) -> Result<Vec<Option<NaiveDate>>> {
    let readings: Vec<_> = cells.iter().map(|(_, cell)| readings(cell)).collect();
    let day_first = readings.iter().any(|pair| matches!(pair, (Some(_), None)));
    let month_first = readings.iter().any(|pair| matches!(pair, (None, Some(_))));
    let (day_first, month_first) = match order {
        Some(order) => (order == DateOrder::DayFirst, order == DateOrder::MonthFirst),
        None => (day_first, month_first),
    };
    let filled = cells.iter().filter(|(_, cell)| !cell.is_empty()).count();
    let only_typos = 10 * readings.iter().filter(|pair| **pair != (None, None)).count() >= 9 * filled;
    let settle = |(&(line, cell), reading): (&(usize, &str), Readings)| {
        let refuse =
            |problem| Err(location.line(line).error(format_args!("`{cell}` {problem}"), "write dates as YYYY-MM-DD"));
        match reading {
            (None, None) if cell.is_empty() || only_typos => Ok(None),
            (None, None) => refuse("is not a date with a day, a month and a four-digit year"),
            (Some(a), Some(b)) if a != b && day_first == month_first => {
                let problem = format_args!("`{cell}` could have the day or the month first");
                Err(location.line(line).error(problem, "write dates as YYYY-MM-DD, or give <option date_order>"))
            }
            (Some(a), Some(b)) => Ok(Some(if day_first { a } else { b })),
            (a, b) => Ok(a.or(b)),
        }
    };
    cells.iter().zip(readings).map(settle).collect()
}

/// The first date in `text` that has only one reading, as the day where it was written.
pub(crate) fn find_date(text: &str) -> Option<NaiveDate> {
    let date = regex!(concat!(
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"|\d\d?[-/.]\d\d?[-/.]\d{4}",
        r"|[A-Za-z]{3,9}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4}",
        r"|\d{1,2}(?:st|nd|rd|th)? [A-Za-z]{3,9}\.?,? \d{4}",
    ));
    date.find_iter(text).find_map(|found| match readings(found.as_str()) {
        (Some(a), Some(b)) if a != b => None,
        (a, b) => a.or(b),
    })
}

/// A date with the day first, and with the month first.
type Readings = (Option<NaiveDate>, Option<NaiveDate>);

fn readings(cell: &str) -> Readings {
    let time = regex!(r"(?:T|,? +(?:at )?)\d{1,2}:\d\d.*$");
    let ordinal = regex!(r"(\d)(?:st|nd|rd|th)\b");
    let spaced = crate::base::text::words(&time.replace(cell, "")).replace("sept ", "sep ");
    let spaced = ordinal.replace_all(&spaced, "$1");
    let parse =
        |format| NaiveDate::parse_from_str(&spaced, format).ok().filter(|date| (1000..3000).contains(&date.year()));
    // Without separators only eight digits are a date; five are a spreadsheet's day number.
    let plain = PLAIN.into_iter().filter(|_| spaced.contains(' ') || spaced.len() == 8).find_map(parse);
    match plain {
        Some(date) => (Some(date), Some(date)),
        None if spaced.contains(' ') => (parse("%d %m %Y"), parse("%m %d %Y")),
        None => (None, None),
    }
}
