//! The findings about rows that repeat others of their table.

use super::content::{Content, hash};
use super::finding::{Log, Severity, quoted};
use super::near::mixed;
use super::skipped::Skipped;
use super::table::{AuditedTable, TextColumn};
use crate::dataset::table::IDS;

/// A row, and the earlier row that it repeats.
type Repeat = (usize, usize);

/// Each row of `groups` but the first, with that first.
pub(super) fn later_rows(groups: &[Vec<usize>]) -> impl Iterator<Item = Repeat> {
    groups.iter().flat_map(|group| group[1..].iter().map(|row| (*row, group[0])))
}

/// The column of ids, and those of `rows` that have the id of an earlier one in their split.
pub(in crate::curate) fn rows_with_repeated_id<'a>(
    table: &'a AuditedTable,
    rows: &[usize],
) -> Option<(&'a TextColumn, Vec<usize>)> {
    let ids = table.filled(&IDS[..1])?;
    let groups = Content::groups_by(rows, |row| Some(mixed(hash(ids.text.get(row)?), table.split_of[row].into())));
    Some((ids, later_rows(&groups).map(|(row, _)| row).collect()))
}

pub(super) fn check(content: &Content<'_>, log: &mut Log<'_>) {
    let (table, rows) = (content.table, content.table.own_rows());
    let in_split = |row: usize, key: u64| mixed(key, table.split_of[row].into());
    if let Some((ids, twice)) = rows_with_repeated_id(table, &rows) {
        log.rows(Severity::Error, "duplicate-ids", &twice, "have the id of an earlier row").about(ids);
    }
    for (at, text) in &table.roles.placeholders {
        let (column, is_text) = (&table.columns[*at], table.roles.text == Some(*at));
        let what = format!("have the placeholder {} as their {}", quoted(text), quoted(&column.name));
        let severity = if is_text { Severity::Warning } else { Severity::Note };
        log.rows(severity, "placeholder", &column.rows(|cell| cell == text), &what).about(column);
    }
    if !content.is_comparable() {
        return log.skip(Skipped::NoTextOrImages);
    }

    let text = table.main_text();
    let subject = text.map_or(String::new(), |text| format!("the {} of ", quoted(&text.name)));
    let mut report = |severity, check, mut repeats: Vec<Repeat>, what: &str, column: Option<&TextColumn>| {
        repeats.sort_unstable();
        let Some((_, first)) = repeats.first() else { return };
        let what = format!("{what} (the first with {})", table.label(*first));
        let rows: Vec<usize> = repeats.iter().map(|(row, _)| *row).collect();
        let finding = log.rows(severity, check, &rows, &what);
        if let Some(column) = column {
            finding.showing(column);
        }
    };
    let (mut same, mut conflicts) = (Vec::new(), Vec::new());
    let exact = Content::groups_by(&rows, |row| content.keys[row]);
    for group in Content::groups_by(&exact.concat(), |row| Some(in_split(row, content.keys[row]?))) {
        let labelled = group.iter().copied().find(|row| content.labels[*row].is_some()).unwrap_or(group[0]);
        for row in group[1..].iter().copied() {
            match content.labels[row].is_some() && content.labels[row] != content.labels[labelled] {
                true => conflicts.push((row, labelled)),
                false => same.push((row, group[0])),
            }
        }
    }
    report(Severity::Warning, "duplicates", same, &format!("repeat {subject}an earlier row"), text);
    let label = table.labels().map_or(String::new(), |labels| quoted(&labels.name));
    let what = format!("repeat {subject}an earlier row with another {label}");
    report(Severity::Error, "conflicting-answers", conflicts, &what, text);

    let mut is_exact = vec![false; table.len()];
    later_rows(&exact).for_each(|(row, _)| is_exact[row] = true);
    let are_of_one_case = content.are_of_one_case();
    let is_new = |(row, first): &Repeat| !is_exact[*row] && !are_of_one_case(*row, *first);
    let clusters = content.clusters_across_splits(&rows);
    let mut clustered = clusters.concat();
    clustered.sort_unstable();
    let within =
        later_rows(&content.near_clusters(&clustered, |row| content.split_and_label(row))).filter(is_new).collect();
    let what = format!("share at least 80% of their words with {subject}an earlier row");
    report(Severity::Warning, "near-duplicates", within, &what, text);
    let across =
        later_rows(&clusters).filter(is_new).filter(|(row, first)| table.split_of[*row] != table.split_of[*first]);
    report(Severity::Error, "shared", across.collect(), "are near duplicates of a row in another split", text);
}
