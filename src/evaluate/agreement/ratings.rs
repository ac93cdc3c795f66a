//! Finds the judge's and the people's ratings in a table, or in a filled sheet and its key.

use super::AgreementOptions;
use crate::base::content::File;
use crate::base::error::{Location, Result};
use crate::base::text::words;
use crate::dataset::table::{
    self, Column, LabelRule, Notation, ReadOptions, Request, Shape, Table, Text, counts, is_missing,
};

const JUDGE: [&str; 4] = ["judge", "llm", "auto", "automatic"];
const HUMAN: [&str; 6] = ["human", "rater", "annotator", "expert", "person", "manual"];

/// One thing that was rated, such as accuracy.
pub(super) struct Rating {
    pub name: String,
    /// For each row of the table.
    pub judge: Vec<Option<f64>>,
    /// For each person, then each row.
    pub humans: Vec<Vec<Option<f64>>>,
}

pub(super) struct RatingTable {
    sheet: Table,
    /// A rating sheet's key, and the key's row for each row of `sheet`.
    key: Option<(Table, Vec<usize>)>,
}

/// A column's position in one of the two tables.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RatingColumn {
    InSheet(usize),
    InKey(usize),
}

impl RatingColumn {
    fn index(self) -> usize {
        match self {
            Self::InSheet(index) | Self::InKey(index) => index,
        }
    }
}

impl RatingTable {
    pub fn read(options: &AgreementOptions, notes: &mut Vec<String>) -> Result<Self> {
        let named = options.by.iter().chain(&options.human).chain(&options.judge);
        let named = [Column { headers: &named.map(String::as_str).collect::<Vec<_>>(), required: false }];
        let open = |path, reading| table::open(&File::read(path)?, Request::up_to(Shape::Plain, &named, reading));
        let mut sheet = open(&options.table, &options.reading)?;
        notes.append(&mut sheet.notes);
        notes.extend(sheet.drop_summary());
        let Some(key_file) = options.key_file() else { return Ok(Self { sheet, key: None }) };
        // The key is as `sheet` wrote it, however the raters saved theirs.
        let key = open(&key_file, ReadOptions::DEFAULT)?;
        let codes = |table: &Table| -> Result<Text> {
            Ok(table.cells(table.named("row")?).map(|code| Some(code.to_lowercase())).collect())
        };
        let (in_key, in_sheet) = (codes(&key)?, codes(&sheet)?);
        let require = |(row, found): (usize, Option<usize>)| {
            found.ok_or_else(|| {
                let problem = format_args!("{} has no row `{}`", key.location, in_sheet.cell(row));
                sheet.location.line(sheet.line(row)).error(problem, "give the key that was written with this sheet")
            })
        };
        let joined = counts::lookup(&in_sheet.series(), &in_key.series());
        let joined = joined.into_iter().enumerate().map(require).collect::<Result<_>>()?;
        Ok(Self { sheet, key: Some((key, joined)) })
    }

    pub fn location(&self) -> &Location {
        &self.sheet.location
    }

    pub fn len(&self) -> usize {
        self.sheet.len()
    }

    pub fn named(&self, name: &str) -> Result<RatingColumn> {
        let in_key = self.key.as_ref().and_then(|(key, _)| key.named(name).ok()).map(RatingColumn::InKey);
        self.sheet.named(name).map(RatingColumn::InSheet).or_else(|error| in_key.ok_or(error))
    }

    /// The table that `column` is in, and its row there.
    fn locate(&self, column: RatingColumn, row: usize) -> (&Table, usize) {
        match (column, &self.key) {
            (RatingColumn::InKey(_), Some((key, rows))) => (key, rows.get(row).copied().unwrap_or(0)),
            _ => (&self.sheet, row),
        }
    }

    pub fn cell(&self, row: usize, column: RatingColumn) -> &str {
        let (sheet, row) = self.locate(column, row);
        sheet.cell(row, column.index())
    }

    pub fn label_rule(&self, column: RatingColumn) -> LabelRule {
        LabelRule::of((0..self.len()).map(|row| self.cell(row, column)))
    }

    fn header(&self, column: RatingColumn) -> &str {
        self.locate(column, 0).0.headers[column.index()].trim()
    }

    /// The columns that the user named, or else the numeric ones with one of `keywords` in their header. Each comes
    /// with the name of what it rates: the header's other words, without any scale in brackets.
    fn columns(&self, named: &[String], keywords: &[&str], option: &str) -> Result<Vec<(RatingColumn, String)>> {
        let in_key = self.key.iter().flat_map(|(key, _)| (0..key.headers.len()).map(RatingColumn::InKey));
        let all = (0..self.sheet.headers.len()).map(RatingColumn::InSheet).chain(in_key);
        let parts = |column: RatingColumn| -> (Vec<String>, Vec<String>) {
            let header = words(self.header(column).split('(').next().unwrap_or(""));
            header
                .split(' ')
                .map(str::to_owned)
                .partition(|word| keywords.contains(&word.trim_end_matches(char::is_numeric)))
        };
        let is_rating = |column: &RatingColumn| {
            let (keywords, rest) = parts(*column);
            let mut cells = (0..self.len()).map(|row| self.cell(row, *column));
            let is_name = rest.iter().any(|word| ["id", "name", "model", "run"].contains(&word.as_str()));
            let is_empty = cells.clone().all(is_missing);
            !keywords.is_empty()
                && !is_name
                && (is_empty
                    || cells.any(|cell| {
                        Notation::of([cell].into_iter()).number(cell).is_some() || table::flag(cell).is_some()
                    }))
        };
        let found: Vec<RatingColumn> = match named {
            [] => all.filter(is_rating).collect(),
            named => named.iter().map(|name| self.named(name)).collect::<Result<_>>()?,
        };
        let problem = format_args!(
            "no column of numbers has `{}` in its name, among: {}",
            keywords[0],
            self.sheet.headers.join(", ")
        );
        self.location().require(!found.is_empty(), problem, format_args!("name it with {option}"))?;
        Ok(found.into_iter().map(|column| (column, parts(column).1.join("_"))).collect())
    }

    fn numbers(&self, column: RatingColumn) -> Result<Vec<Option<f64>>> {
        let cells = (0..self.len()).map(|row| self.cell(row, column));
        let notation = self.locate(column, 0).0.notation(column.index())?;
        let read = |(row, cell): (usize, &str)| {
            let (sheet, row) = self.locate(column, row);
            let problem = format!("`{cell}` in `{}` is not a number", self.header(column));
            let number = notation.number(cell).filter(|number| number.abs() < 1e12);
            let number = || {
                number.ok_or_else(|| {
                    sheet.location.line(sheet.line(row)).error(problem, "write a number, or leave it empty")
                })
            };
            (!is_missing(cell)).then(number).transpose()
        };
        cells.enumerate().map(read).collect()
    }

    /// With one judge's column, all the people's are of the same thing. With several, `judge_x` goes with `human_x`.
    pub fn ratings(&self, options: &AgreementOptions) -> Result<Vec<Rating>> {
        let mut humans = self.columns(&options.human, &HUMAN, "<option human>")?;
        // Beside a column of ratings, one called just `rater` says who gave them.
        if options.human.is_empty() && humans.len() > 1 {
            humans.retain(|(column, _)| {
                !["rater", "annotator", "person"].contains(&words(self.header(*column)).as_str())
            });
        }
        let mut judges = self.columns(options.judge.as_slice(), &JUDGE, "<option judge>")?;
        judges.retain(|(judge, _)| options.judge.is_some() || humans.iter().all(|(human, _)| human != judge));
        humans.retain(|(human, _)| judges.iter().all(|(judge, _)| human != judge));
        let rating = |(judge, name): &(RatingColumn, String)| {
            let is_of = |own: &str| own.trim_matches(|c: char| c.is_numeric() || c == '_') == name;
            let any = judges.len() == 1 && (!options.human.is_empty() || !humans.iter().any(|(_, own)| is_of(own)));
            let own: Vec<RatingColumn> =
                humans.iter().filter(|(_, own)| any || is_of(own)).map(|(column, _)| *column).collect();
            let problem = format_args!("no column of human ratings matches `{}`", self.header(*judge));
            self.location().require(
                !own.is_empty(),
                problem,
                "name the columns with <option judge> and <option human>",
            )?;
            Ok(Rating {
                name: if name.is_empty() { "score".to_owned() } else { name.clone() },
                judge: self.numbers(*judge)?,
                humans: own.into_iter().map(|column| self.numbers(column)).collect::<Result<_>>()?,
            })
        };
        self.location().require(
            !judges.is_empty(),
            "the same column is used for the judge's ratings and for the human ratings",
            "name them with <option judge> and <option human>",
        )?;
        judges.iter().map(rating).collect()
    }
}
