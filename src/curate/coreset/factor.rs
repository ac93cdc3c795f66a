//! Turns a column into a categorical factor to stratify by. Numbers and dates are binned into quantiles.

use std::collections::BTreeMap;

use chrono::Datelike;

use crate::base::error::Location;
use crate::base::text::{self, regex};
use crate::curate::audit::spellings;
use crate::dataset::table::{self, DateOrder, LabelRule, Notation, ReadOptions, Table};

const BINS: usize = 5;
/// Numbers with no more values than this are taken for categories.
const CATEGORIES: usize = 20;
pub(super) const NONE: &str = "none";

pub(crate) struct Factor {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
    /// Each combination of labels that occurs, in order.
    pub(super) sets: Vec<Vec<usize>>,
    /// For each row, the index in `sets` of its labels.
    pub(in crate::curate) rows: Vec<usize>,
}

/// What the user said about a table's numbers and dates.
#[derive(Clone, Copy, Default)]
pub(in crate::curate) struct CellFormat {
    notation: Option<Notation>,
    date_order: Option<DateOrder>,
}

impl CellFormat {
    pub fn of(reading: &ReadOptions) -> Self {
        Self { notation: reading.decimal.map(Notation::from), date_order: reading.date_order }
    }
}

impl Factor {
    /// From each row's labels, in any of their spellings. A row with none has the label `none`.
    pub fn of_labels(name: &str, rows: impl Iterator<Item = Vec<String>>) -> Self {
        let (rows, mut lists) = factorize(rows);
        // Each label is known by the plain form of its first spelling, which also orders the labels.
        let (mut plain_forms, mut shown) = (BTreeMap::<String, String>::new(), BTreeMap::<String, String>::new());
        for list in &mut lists {
            *list = list.iter().map(|label| text::squeeze(label)).filter(|label| !label.is_empty()).collect();
            if list.is_empty() {
                list.push(NONE.to_owned());
            }
            for label in list {
                let plain = text::plain(label);
                let plain = plain_forms.entry(spellings::key(&plain)).or_insert(plain).clone();
                shown.entry(plain.clone()).or_insert(std::mem::replace(label, plain));
            }
        }
        let (keys, labels): (Vec<String>, Vec<String>) = shown.into_iter().unzip();
        let (of_list, sets) = factorize(lists.iter().map(|list| {
            let set = text::counts(list.iter().map(|label| keys.partition_point(|key| key < label)));
            set.into_keys().collect::<Vec<usize>>()
        }));
        Self { name: name.to_owned(), labels, sets, rows: rows.into_iter().map(|list| of_list[list]).collect() }
    }

    /// From a table's column: numbers and dates in `bins`, or else lists and categories.
    pub(super) fn of_column(table: &Table, column: usize, bins: Option<usize>) -> Self {
        let spelling = CellFormat { notation: table.given_notation(), date_order: table.date_order() };
        Self::of_cells(table.headers[column].trim(), table.cells(column), bins, spelling)
    }

    pub(in crate::curate) fn of_cells<'a>(
        name: &str,
        cells: impl Iterator<Item = &'a str> + Clone,
        bins: Option<usize>,
        spelling: CellFormat,
    ) -> Self {
        let rule = LabelRule::of(cells.clone());
        let (rows, cells) = factorize(cells);
        let factor = Self::binned(name, &rows, &cells, bins, spelling)
            .unwrap_or_else(|| Self::of_labels(name, cells.iter().map(|cell| rule.labels(cell))));
        Self { rows: rows.into_iter().map(|cell| factor.rows[cell]).collect(), ..factor }
    }

    /// Bins the distinct `cells` into quantiles, if they are many numbers or dates. A cell that is neither gets the
    /// label `none`. `rows` holds each row's index in `cells`.
    fn binned(name: &str, rows: &[usize], cells: &[&str], bins: Option<usize>, spelling: CellFormat) -> Option<Self> {
        if bins == Some(0) || cells.len() <= bins.unwrap_or(CATEGORIES) {
            return None;
        }
        let mut valued = numeric_values(cells, spelling)?;
        valued.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut uses = vec![0; cells.len()];
        rows.iter().for_each(|cell| uses[*cell] += 1);
        let size = |run: &[(f64, usize)]| run.iter().map(|(_, at)| uses[*at]).sum::<usize>();
        let total = size(&valued);
        let mut below = 0;
        let mut quantiles = BTreeMap::<usize, Vec<usize>>::new();
        for equal in valued.chunk_by(|a, b| a.0 == b.0) {
            let quantile = (2 * below + size(equal)) * bins.unwrap_or(BINS) / (2 * total);
            quantiles.entry(quantile).or_default().extend(equal.iter().map(|(_, at)| *at));
            below += size(equal);
        }
        let mut of_cell = vec![quantiles.len(); cells.len()];
        let mut labels = Vec::new();
        for members in quantiles.into_values() {
            members.iter().for_each(|at| of_cell[*at] = labels.len());
            labels.push(format!("{} to {}", cells[members[0]], cells[members[members.len() - 1]]));
        }
        if valued.len() < cells.len() {
            labels.push(NONE.to_owned());
        }
        Some(Self {
            name: name.to_owned(),
            sets: (0..labels.len()).map(|at| vec![at]).collect(),
            labels,
            rows: of_cell,
        })
    }
}

/// Each cell's value as a number or a count of days, with its position. `None` unless at least 90% of the cells that
/// are not missing can be read so.
fn numeric_values(cells: &[&str], spelling: CellFormat) -> Option<Vec<(f64, usize)>> {
    let present: Vec<(usize, &str)> =
        cells.iter().copied().enumerate().filter(|(_, cell)| !table::is_missing(cell)).collect();
    let if_nearly_all =
        |found: Vec<(f64, usize)>| (!found.is_empty() && 10 * found.len() >= 9 * present.len()).then_some(found);
    let notation = spelling.notation.unwrap_or_else(|| Notation::of(cells.iter().copied()));
    if_nearly_all(present.iter().filter_map(|(at, cell)| Some((notation.number(cell)?, *at))).collect()).or_else(|| {
        // Reading dates is slow, so a few cells are tried first.
        let read = |cells: &[(usize, &str)]| table::read_dates(cells, spelling.date_order, &Location::new("")).ok();
        read(&present.iter().copied().step_by(present.len().div_ceil(100).max(1)).collect::<Vec<_>>())?;
        let days = read(&present)?.into_iter().zip(&present);
        if_nearly_all(
            days.filter_map(|(day, (at, cell))| Some((f64::from(day?.num_days_from_ce()) + time_of_day(cell), *at)))
                .collect(),
        )
    })
}

/// As a part of a day, by the 24-hour clock; 0 if `cell` has no time.
fn time_of_day(cell: &str) -> f64 {
    let parts = regex!(r"\d\d?:\d\d(?::[\d.]+)?").find(cell).into_iter().flat_map(|time| time.as_str().split(':'));
    parts.zip([24.0, 1440.0, 86_400.0]).map(|(part, in_a_day)| part.parse().unwrap_or(0.0) / in_a_day).sum()
}

/// Encodes `keys` as integers, as pandas' `factorize(sort=True)` does. Returns each key's code, and the sorted distinct
/// keys that the codes index.
pub(in crate::curate) fn factorize<T: Ord>(keys: impl Iterator<Item = T>) -> (Vec<usize>, Vec<T>) {
    let mut seen = BTreeMap::new();
    let arrival = |key| {
        let next = seen.len();
        *seen.entry(key).or_insert(next)
    };
    let arrivals: Vec<usize> = keys.map(arrival).collect();
    let mut rank = vec![0; seen.len()];
    seen.values().enumerate().for_each(|(at, arrival)| rank[*arrival] = at);
    (arrivals.into_iter().map(|arrival| rank[arrival]).collect(), seen.into_keys().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str], bins: Option<usize>) -> Vec<String> {
        let factor = Factor::of_cells("column", cells.iter().copied(), bins, CellFormat::default());
        let names = |set: &usize| factor.sets[*set].iter().map(|at| factor.labels[*at].as_str()).collect::<Vec<_>>();
        factor.rows.iter().map(|set| names(set).join("+")).collect()
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_spelt() {
        let spellings = [r#"["Law","tax"]"#, "['tax', 'Law']", "law; Tax", "tax|law|tax", "law,tax"];
        let read_back = read(&spellings, None);
        assert!(read_back.iter().all(|labels| labels.to_lowercase() == "law+tax" && *labels == read_back[0]));
        assert_eq!(read(&["Quill, Ida", "1,000", "", "[]"], None), ["Quill, Ida", "1,000", "none", "none"]);
    }

    #[test]
    fn spellings_of_a_label_are_one_stratum() {
        let cells = ["health", "Health.", "half-true", "Half True", "A", "A-"];
        assert_eq!(read(&cells, None), ["Health.", "Health.", "Half True", "Half True", "A", "A-"]);
    }

    #[test]
    fn numbers_and_dates_are_cut_into_quantiles_and_equal_ones_stay_together() {
        assert_eq!(
            read(&["10", "9", "NA", "2,5", "1"], Some(2)),
            ["9 to 10", "9 to 10", "none", "1 to 2,5", "1 to 2,5"]
        );
        assert_eq!(read(&["1", "1.0", "1", "2", "3"], Some(2))[..3], ["1 to 1.0"; 3]);
        assert_eq!(
            read(&["05/01/2021", "31/03/2019", "01/01/2020", "01/01/2022"], Some(2))[1],
            "31/03/2019 to 01/01/2020"
        );
        assert_eq!(read(&["3", "1", "2"], None), ["3", "1", "2"]);
    }
}
