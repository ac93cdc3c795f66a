//! Tells which columns are factors, and codes their cells.

use std::collections::HashMap;

use rayon::prelude::*;

use super::table::{AuditedTable, TextColumn};
use crate::base::error::{Location, Result};
use crate::dataset::table::{IMAGES, LabelRule, Text, counts, is_number};

/// A column is taken for a factor if it has at most `FEW_LEVELS` distinct values, or at most `MANY_LEVELS` with an
/// average of `ROWS_A_LEVEL` rows each.
const FEW_LEVELS: usize = 30;
const MANY_LEVELS: usize = 200;
const ROWS_A_LEVEL: usize = 20;
/// A numeric column with more distinct values than this is a measurement, and no factor.
const MOST_NUMBERS: usize = 10;
const LONGEST_LEVEL: usize = 80;
/// A column is first tried on so many rows, which is enough to tell that it is no factor.
const TRIED_ROWS: usize = 2000;
const MOST_FACTORS: usize = 12;
/// The most different cells in a column that the user names.
const MOST_CELLS: usize = 50_000;
/// Columns that are factors only if the user names them.
const NOT_FACTORS: [&str; 12] = [
    "id",
    "split",
    "answer",
    "answer_key",
    "distractors",
    "weight",
    "messages",
    "fields",
    "width",
    "height",
    "url",
    "verdict_text",
];

/// A categorical column, with its cells encoded as integers.
pub(in crate::curate) struct Coded {
    pub name: String,
    pub rule: LabelRule,
    pub is_list: bool,
    pub levels: Vec<String>,
    /// The levels of each different cell, in order. A missing value has none.
    pub combinations: Vec<Vec<u32>>,
    /// For each row, its combination.
    pub codes: Vec<u32>,
}

impl Coded {
    /// `None` with more than `most` different cells.
    fn new(name: &str, column: &Text, most: usize) -> Option<Self> {
        let (mut codes, firsts) = counts::factorize(&column.series());
        if firsts.len() > most {
            return None;
        }
        let cells: Vec<&str> = firsts.into_iter().map(|row| column.cell(row)).collect();
        let rule = LabelRule::of(cells.iter().copied());
        let (mut levels, mut level_codes, mut combinations, mut combination_codes) =
            (Vec::new(), HashMap::new(), Vec::new(), HashMap::new());
        let mut combine = |cell: &&str| {
            let mut code = |label: String| {
                *level_codes.entry(label).or_insert_with_key(|label| {
                    levels.push(label.clone());
                    levels.len() as u32 - 1
                })
            };
            let mut own: Vec<u32> = rule.labels(cell).into_iter().map(&mut code).collect();
            own.sort_unstable();
            own.dedup();
            *combination_codes.entry(own).or_insert_with_key(|own| {
                combinations.push(own.clone());
                combinations.len() as u32 - 1
            })
        };
        let merged: Vec<u32> = cells.iter().map(&mut combine).collect();
        codes.iter_mut().for_each(|code| *code = merged[*code as usize]);
        Some(Self {
            name: name.to_owned(),
            rule,
            is_list: combinations.iter().any(|own| own.len() > 1),
            levels,
            combinations,
            codes,
        })
    }

    pub fn named(table: &AuditedTable, name: &str, asked_at: &Location) -> Result<Self> {
        let hint = "name a column of labels";
        let column = table.named(name, asked_at)?;
        Self::new(&column.name, &column.text, MOST_CELLS).ok_or_else(|| {
            asked_at.error(format_args!("`{name}` has more than the limit of 50,000 different values"), hint)
        })
    }

    /// Such as `math+ocr`.
    pub fn combination(&self, code: usize) -> String {
        let mut labels: Vec<&str> =
            self.combinations[code].iter().map(|level| self.levels[*level as usize].as_str()).collect();
        labels.sort_unstable();
        labels.join("+")
    }

    fn is_factor(&self) -> bool {
        let (count, rows) = (self.levels.len(), self.codes.len());
        let is_measure = self.levels.iter().all(|level| is_number(level))
            && (count > MOST_NUMBERS || self.levels.iter().any(|level| level.contains('.') && !level.ends_with(".0")));
        let is_few =
            (count <= FEW_LEVELS && 2 * count <= rows) || (count <= MANY_LEVELS && ROWS_A_LEVEL * count <= rows);
        let is_prose = self.levels.iter().filter(|level| level.len() > LONGEST_LEVEL).count() * 4 > count;
        count > 1 && is_few && !is_measure && !is_prose && !self.levels[0].starts_with('{')
    }
}

/// Every column that is a factor.
pub(in crate::curate) fn all(table: &AuditedTable) -> Vec<Coded> {
    let text = table.main_text().map(|text| &text.name);
    let may_be = |column: &&TextColumn| {
        let is_id = column.name.ends_with("_id") || column.name.ends_with(".id");
        !column.is(&NOT_FACTORS) && !column.is(IMAGES.headers) && !is_id && Some(&column.name) != text
    };
    let code = |column: &TextColumn| {
        Coded::new("", &column.text.head(TRIED_ROWS), TRIED_ROWS).filter(|start| start.levels.len() <= MANY_LEVELS)?;
        Coded::new(&column.name, &column.text, (table.len() / 2).min(MOST_CELLS)).filter(Coded::is_factor)
    };
    table.columns.par_iter().filter(may_be).filter_map(code).collect()
}

/// The first [`MOST_FACTORS`] of them, and the names of any others.
pub(super) fn find(table: &AuditedTable) -> (Vec<Coded>, Vec<String>) {
    let mut factors = all(table);
    let surplus = factors.drain(MOST_FACTORS.min(factors.len())..).map(|factor| factor.name).collect();
    (factors, surplus)
}
