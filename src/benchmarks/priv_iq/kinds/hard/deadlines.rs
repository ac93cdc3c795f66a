//! Logs in which every entry is near its deadline. The rules for counting are printed above them.

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, TimeDelta, Weekday};

use super::{ask_which, numbered_grid, own_headers, rules_sheet};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Case, Draft};

const ENTRIES: usize = 24;
/// In minutes from UTC.
const ZONES: [i64; 10] = [-480, -300, -210, -180, 0, 60, 180, 330, 345, 570];
/// In minutes.
const BREACH_LIMIT: i64 = 72 * 60;

fn log(
    case: &Case<'_>,
    key: &str,
    values: &[(&str, &str)],
    columns: &[&str],
    entries: Vec<(Vec<String>, bool)>,
) -> Draft {
    let (rows, are_late): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    let grid = numbered_grid(case, own_headers(case, &format!("{key}.headers"), columns), rows, 1);
    ask_which(case, key, &[], rules_sheet(case, key, values, [grid]), are_late)
}

/// The first of January of the last whole year.
fn new_year(case: &Case<'_>) -> NaiveDate {
    let today = case.people.today;
    NaiveDate::from_ymd_opt(today.year() - 1, 1, 1).unwrap_or(today)
}

/// `utc` on the clocks of any zone.
fn local_time(utc: NaiveDateTime, random: &mut Stream) -> String {
    let zone = *random.pick(&ZONES);
    let (sign, clock) = (if zone < 0 { '-' } else { '+' }, utc + TimeDelta::minutes(zone));
    format!("{} UTC{sign}{:02}:{:02}", clock.format("%Y-%m-%d %H:%M"), zone.abs() / 60, zone.abs() % 60)
}

pub(in super::super) fn breach_log(case: &Case<'_>) -> Draft {
    let mut random = case.own("log").stream("entries");
    let entry = |_| {
        let found = NaiveDateTime::from(new_year(case)) + TimeDelta::minutes(5 * random.int(0, 360 * 288));
        // The clock starts when the company hears, which for a supplier's breach is hours later.
        let told = random.chance(0.35).then(|| found + TimeDelta::minutes(5 * random.int(12, 100)));
        let overrun = 5 * random.int(1, 18) * random.pick(&[-1, 1]);
        let notified = told.unwrap_or(found) + TimeDelta::minutes(BREACH_LIMIT + overrun);
        let is_encrypted = random.chance(0.15);
        let row = vec![
            local_time(found, &mut random),
            told.map_or("-".to_owned(), |told| local_time(told, &mut random)),
            local_time(notified, &mut random),
            case.shown.word(if is_encrypted { "words.yes" } else { "words.no" }),
        ];
        (row, overrun > 0 && !is_encrypted)
    };
    log(case, "breach-log", &[], &["found", "told", "notified", "encrypted"], (0..ENTRIES).map(entry).collect())
}

pub(in super::super) fn request_log(case: &Case<'_>) -> Draft {
    let (mut random, start) = (case.own("log").stream("entries"), new_year(case));
    let day = |after: i64| start + TimeDelta::days(after);
    let monday = day(i64::from((7 - start.weekday().num_days_from_monday()) % 7));
    let mut holidays: Vec<NaiveDate> = (0..5)
        .map(|at| monday + TimeDelta::days(7 * (8 + 8 * at + random.int(0, 6)) + random.pick(&[0, 0, 4])))
        .collect();
    holidays.sort_unstable();
    let is_working =
        |date: &NaiveDate| !matches!(date.weekday(), Weekday::Sat | Weekday::Sun) && !holidays.contains(date);
    // Adding months to the 31st gives the last day of a shorter month, as the rule says.
    let due =
        |received: NaiveDate, months| (received + Months::new(months)).iter_days().find(is_working).unwrap_or(received);
    let entry = |_| {
        let is_extended = random.chance(0.4);
        // Most periods would end on a day that is no working day.
        let mut candidates = [(); 4].map(|()| day(random.int(0, 265)));
        candidates.sort_by_key(|received| is_working(&(*received + Months::new(if is_extended { 3 } else { 1 }))));
        let received = candidates[0];
        let notice = is_extended.then(|| due(received, 1) + TimeDelta::days(*random.pick(&[-9, -1, 0, 0, 1])));
        let answered =
            due(received, if is_extended { 3 } else { 1 }) + TimeDelta::days(*random.pick(&[-1, 0, 0, 1, 1]));
        let months = if notice.is_some_and(|notice| notice <= due(received, 1)) { 3 } else { 1 };
        let row = vec![
            received.to_string(),
            notice.map_or("-".to_owned(), |notice| notice.to_string()),
            answered.to_string(),
        ];
        (row, answered > due(received, months))
    };
    let entries = (0..ENTRIES).map(entry).collect();
    // Marks of direction keep each date whole in a right-to-left sentence.
    let isolated = |date: &NaiveDate| {
        if case.shown.is_right_to_left() { format!("\u{2066}{date}\u{2069}") } else { date.to_string() }
    };
    let listed = Vec::from_iter(holidays.iter().map(isolated)).join(", ");
    log(
        case,
        "request-log",
        &[("date", &isolated(&monday)), ("dates", &listed)],
        &["received", "extended", "answered"],
        entries,
    )
}
