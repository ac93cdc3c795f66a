//! Gathers JSON values into columns.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use polars_arrow::array::MutableBinaryViewArray;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::dataset::table::frame::{Storage, TableColumn};
use crate::dataset::table::read::budget::Budget;
use crate::dataset::table::{Table, Text, is_same_header};

/// An object's keys in their order, with their values still unparsed. Unlike a map, it keeps a repeated key.
pub(super) struct Object<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Object<'a> {
    /// `None` unless `json` is one object.
    pub fn parse(json: &'a str) -> Option<Self> {
        json.trim_start().starts_with('{').then(|| serde_json::from_str(json).ok())?
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &'a RawValue)> + Clone {
        self.0.iter().map(|(key, value)| (&*key.0, *value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.pairs().map(|(key, _)| key)
    }

    pub fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.pairs().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// For an object whose keys are the ids of rows.
    pub fn require_distinct_ids(&self, location: &Location) -> Result<()> {
        let mut seen = HashSet::new();
        match self.keys().find(|id| !seen.insert(*id)) {
            Some(id) => Err(location.error(format_args!("the id `{id}` is used twice"), "give each row its own")),
            None => Ok(()),
        }
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Pairs;
        impl<'de> Visitor<'de> for Pairs {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| object.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        deserializer.deserialize_map(Pairs)
    }
}

/// The entries of an array; `None` for any other value.
pub(super) fn entries(json: &RawValue) -> Option<Vec<&RawValue>> {
    json.get().starts_with('[').then(|| serde_json::from_str(json.get()).ok())?
}

/// A column whose rows are still being read.
struct ColumnBuilder {
    header: String,
    cells: MutableBinaryViewArray<str>,
    /// Whether `cells` hold JSON. They hold plain texts until the first value that is no string.
    is_json: bool,
}

impl ColumnBuilder {
    fn make_json(&mut self) {
        if !std::mem::replace(&mut self.is_json, true) {
            let texts = Text::from(std::mem::take(&mut self.cells));
            self.cells.extend(texts.iter().map(|text| text.map(|text| Value::from(text).to_string())));
        }
    }
}

pub(super) struct Builder<'a> {
    pub location: &'a Location,
    pub notes: Vec<String>,
    budget: &'a Budget,
    columns: Vec<ColumnBuilder>,
    positions: HashMap<String, usize>,
    /// The column after the one that was last filled, since rows mostly have their keys in one order.
    likely_next: usize,
    lines: Vec<u32>,
}

impl<'a> Builder<'a> {
    pub fn new(location: &'a Location, budget: &'a Budget) -> Self {
        let (notes, columns, positions, lines) = Default::default();
        Self { location, notes, budget, columns, positions, likely_next: 0, lines }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The column called `header`, ready for its cell in the row that is being read.
    fn column(&mut self, header: &str) -> Result<&mut ColumnBuilder> {
        let likely = Some(self.likely_next).filter(|at| self.columns.get(*at).is_some_and(|own| own.header == header));
        let at = likely.or_else(|| self.positions.get(header).copied()).unwrap_or(self.columns.len());
        let rows = self.lines.len();
        if at == self.columns.len() {
            limit::COLUMNS.check(at + 1, self.location)?;
            self.budget.spend_cells(rows)?;
            self.positions.insert(header.to_owned(), at);
            self.columns.push(ColumnBuilder { header: header.to_owned(), cells: Default::default(), is_json: false });
        }
        self.likely_next = at + 1;
        let column = &mut self.columns[at];
        let Some(lacking) = rows.checked_sub(column.cells.len()) else {
            let problem = format_args!("row {} has the key `{header}` twice", rows + 1);
            return Err(self.location.error(problem, "rename or remove one"));
        };
        column.cells.extend_null(lacking);
        Ok(column)
    }

    pub fn push_text(&mut self, header: &str, text: &str) -> Result<()> {
        self.budget.spend_bytes(text.len())?;
        let column = self.column(header)?;
        match column.is_json {
            true => column.cells.push_value(Value::from(text).to_string()),
            false => column.cells.push_value(text),
        }
        Ok(())
    }

    pub fn push_json(&mut self, header: &str, value: &RawValue, line: usize) -> Result<()> {
        let (json, location) = (value.get(), self.location);
        let invalid =
            |error| location.line(line).error(format_args!("not valid JSON: {error}"), "fix or remove this row");
        if json == "null" {
            return self.column(header).map(|column| column.cells.push_null());
        }
        if json.starts_with('"') {
            return self.push_text(header, &serde_json::from_str::<Key<'_>>(json).map_err(invalid)?.0);
        }
        self.budget.spend_bytes(json.len())?;
        let column = self.column(header)?;
        column.make_json();
        // A whole number is kept as it is written, however long. Any other value gets one spelling.
        match json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            true => column.cells.push_value(json),
            false => column.cells.push_value(json.parse::<Value>().map_err(invalid)?.to_string()),
        }
        Ok(())
    }

    pub fn end_row(&mut self, line: usize) -> Result<()> {
        self.lines.push(line as u32);
        self.likely_next = 0;
        self.budget.spend_rows(1)?;
        self.budget.spend_cells(self.columns.len())
    }

    /// Adds an object as a row. `given` is a column and its text, for a row that has no such key of its own.
    pub fn push_record(&mut self, line: usize, record: &RawValue, given: Option<(&str, &str)>) -> Result<()> {
        let Some(object) = Object::parse(record.get()) else {
            let hint = "write each row as {\"column\": value}";
            return Err(self.location.line(line).error("this row is not a JSON object", hint));
        };
        let is_given = |key: &str| given.is_some_and(|(header, _)| is_same_header(key, header));
        for (key, value) in object.pairs().filter(|(key, value)| !(is_given(key) && value.get() == "null")) {
            self.push_json(key, value, line)?;
        }
        if let Some((header, text)) = given
            && !object.pairs().any(|(key, value)| is_given(key) && value.get() != "null")
        {
            self.push_text(header, text)?;
        }
        self.end_row(line)
    }

    /// The same for each entry of an array.
    pub fn push_records(&mut self, array: &RawValue, given: Option<(&str, &str)>) -> Result<()> {
        let records = entries(array).unwrap_or_default();
        records.into_iter().try_for_each(|record| self.push_record(self.next_number(), record, given))
    }

    /// The number, from 1, of the row that is read next.
    fn next_number(&self) -> usize {
        self.lines.len() + 1
    }

    /// Keys that differ only in letter case become one column, unless some row has both.
    pub fn finish(self) -> Table {
        let (mut columns, mut spellings) = (Vec::<ColumnBuilder>::new(), HashMap::new());
        for mut column in self.columns {
            column.cells.extend_null(self.lines.len() - column.cells.len());
            let at = *spellings.entry(column.header.to_lowercase()).or_insert(columns.len());
            let Some(first) = columns.get_mut(at) else {
                columns.push(column);
                continue;
            };
            let both = [&*first, &column].map(|one| Text::from(one.cells.clone()));
            if both[0].iter().zip(both[1].iter()).any(|(a, b)| a.is_some() && b.is_some()) {
                columns.push(column);
                continue;
            }
            let [a, b] = [&mut *first, &mut column].map(|one| {
                one.make_json();
                Text::from(std::mem::take(&mut one.cells))
            });
            first.cells.extend(a.iter().zip(b.iter()).map(|(a, b)| a.or(b)));
        }
        let finished = |column: ColumnBuilder| {
            let storage = if column.is_json { Storage::Json } else { Storage::Values };
            TableColumn::new(column.header, Text::from(column.cells).series(), storage)
        };
        let mut table = Table::new(self.location, columns.into_iter().map(finished).collect(), self.lines);
        table.notes = self.notes;
        table
    }
}
