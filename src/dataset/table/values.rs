//! Moves JSON values into a table and out of it, and finds their types.

use polars::prelude::*;
use serde_json::{Map, Value as Json};

use super::frame::{Storage, TableColumn};
use super::nested::MOST_KEYS;
use super::series::{columns, series};
use super::{Table, Text, spelling};
use crate::base::error::{Error, Location, Result};
use crate::base::text::regex;
use crate::dataset::row::{Cell, Kind, Name, Value};

impl Table {
    /// Columns take their types from `R`, never from the values, so every file of a table has one schema.
    pub fn of_rows<R: Cell>(rows: &[R]) -> Result<Self> {
        Self::of_values(R::kind().columns(), &rows.iter().map(R::value).collect::<Vec<_>>())
    }

    /// Each of `rows` is a record with these `kinds` of column.
    pub(super) fn of_values(kinds: &[(Name, Kind)], rows: &[Value<'_>]) -> Result<Self> {
        let series = columns(kinds, &rows.iter().collect::<Vec<_>>()).map_err(Error::encode("a table"))?;
        let columns = series.into_iter().map(|one| TableColumn::new(one.name().to_string(), one, Storage::Values));
        Ok(Self::numbered(columns.collect(), rows.len()))
    }

    /// Rows whose columns are known only at run time. Their cells are of their columns' types.
    pub fn of_json(columns: impl IntoIterator<Item = (impl Into<String>, Kind)>, rows: &[Vec<Json>]) -> Result<Self> {
        let mut all = Vec::new();
        for (at, (name, kind)) in columns.into_iter().enumerate() {
            all.push(TableColumn::new(name, json_series(&kind, rows.iter().map(|row| &row[at]))?, Storage::Values));
        }
        Ok(Self::numbered(all, rows.len()))
    }

    fn numbered(columns: Vec<TableColumn>, rows: usize) -> Self {
        Self::new(&Location::new("the table"), columns, (1..=rows as u32).collect())
    }

    /// Each row by its columns' names.
    pub fn objects(&self) -> Vec<Map<String, Json>> {
        let mut rows = vec![Map::new(); self.len()];
        for column in self.own_columns() {
            for (row, value) in rows.iter_mut().zip(json_values(&column)) {
                row.insert(column.header.clone(), value);
            }
        }
        rows
    }

    /// Its type, as far as our own datasets' types go.
    pub fn kind(&self) -> Kind {
        let columns = self.own_columns().into_iter();
        Kind::Record(columns.map(|column| (column.header.into(), kind(column.series.dtype()))).collect())
    }

    /// The same with a type for each column of JSON whose cells share one. The others become text.
    pub fn with_types(mut self) -> Result<Self> {
        let mut columns = self.own_columns();
        for column in columns.iter_mut().filter(|column| column.info.storage == Storage::Json) {
            let values = json_values(column);
            // A whole number of 19 digits or more may not fit a Parquet integer, and a float would round it.
            let text = spelling::text(&column.series, &column.info);
            let is_too_long = |cell: &str| regex!("^-?[0-9]{19,}$").is_match(cell) && cell.parse::<i64>().is_err();
            column.series = match shared_kind(&values.iter().collect::<Vec<_>>()) {
                Some(kind) if !text.iter().flatten().any(is_too_long) => json_series(&kind, values.iter())?,
                _ => text.series(),
            };
            column.info.storage = Storage::Values;
        }
        self.set_columns(columns);
        Ok(self)
    }

    /// The same with numbers and flags in place of the text of separated values, where that loses nothing: `7` becomes
    /// a number, but a column with `007` or `1.10` stays text.
    pub fn with_numbers_parsed(mut self) -> Self {
        let is_exact = |cell: &str| match cell.parse::<Json>() {
            Ok(value @ (Json::Number(_) | Json::Bool(_))) => value.to_string().as_str() == cell,
            _ => false,
        };
        let mut columns = self.own_columns();
        for column in columns.iter_mut().filter(|_| self.is_untyped()) {
            if Text::of(&column.series).is_some_and(|text| text.bytes() > 0 && text.iter().flatten().all(is_exact)) {
                column.info.storage = Storage::Json;
            }
        }
        self.set_columns(columns);
        self
    }

    /// Replaces each text in a column, and in the lists that it holds, by what `edit` gives for it and for whether it
    /// is an entry of such a list. A cell that is emptied becomes null. The nested columns are gone afterwards.
    pub fn edit_texts(&mut self, column: usize, edit: impl Fn(&str, bool) -> String) -> Result<()> {
        let (root, keys) = self.info(column).nested_in.clone().unwrap_or((column, Vec::new()));
        let mut columns = self.own_columns();
        let edited = &mut columns[root];
        let is_json_in_text = !keys.is_empty() && edited.series.dtype().is_string();
        let mut values = if is_json_in_text { parsed(self.text(root)) } else { json_values(edited) };
        for value in &mut values {
            match keys.iter().try_fold(value, |value, key| value.get_mut(key)) {
                Some(cell @ Json::String(_)) => {
                    let text = cell.as_str().unwrap_or("");
                    let edited = edit(text, false);
                    *cell = if edited.is_empty() && !text.trim().is_empty() { Json::Null } else { edited.into() };
                }
                Some(Json::Array(entries)) => {
                    for entry in entries {
                        if let Json::String(text) = entry {
                            *text = edit(text, true);
                        }
                    }
                }
                _ => {}
            }
        }
        if edited.info.storage == Storage::Json || is_json_in_text {
            edited.series =
                values.iter().map(|one| (!one.is_null()).then(|| one.to_string())).collect::<Text>().series();
        } else {
            // Classes now hold their names, and no longer their numbers.
            let had_classes = edited.info.feature.take_if(|feature| spelling::has_classes(feature)).is_some();
            edited.info.file_type.take_if(|_| had_classes);
            let found = shared_kind(&values.iter().collect::<Vec<_>>()).filter(|_| had_classes);
            edited.series = json_series(&found.unwrap_or(kind(edited.series.dtype())), values.iter())?;
        }
        self.set_columns(columns);
        Ok(())
    }
}

fn json_values(column: &TableColumn) -> Vec<Json> {
    parsed(&spelling::json(&column.series, &column.info))
}

fn parsed(json: &Text) -> Vec<Json> {
    json.iter().map(|cell| cell.and_then(|cell| cell.parse().ok()).unwrap_or_default()).collect()
}

fn kind(dtype: &DataType) -> Kind {
    match dtype {
        DataType::Boolean => Kind::Bool,
        DataType::Binary => Kind::Bytes,
        DataType::List(entry) => Kind::List(kind(entry).into()),
        DataType::Struct(fields) if fields.iter().any(|field| field.name == "bytes") => Kind::Image,
        DataType::Struct(fields) => {
            Kind::Record(fields.iter().map(|field| (field.name.to_string().into(), kind(&field.dtype))).collect())
        }
        other if other.is_integer() => Kind::Int,
        other if other.is_float() => Kind::Float,
        _ => Kind::Text,
    }
}

/// The type that holds all `cells` exactly, if there is one.
fn shared_kind(cells: &[&Json]) -> Option<Kind> {
    let all = |test: fn(&Json) -> bool| cells.iter().all(|cell| cell.is_null() || test(cell));
    let is_float = |cell: &Json| cell.is_f64() || cell.as_i64().is_some_and(|whole| whole.unsigned_abs() < 1 << 53);
    let plain = [
        (all(Json::is_string), Kind::Text),
        (all(Json::is_boolean), Kind::Bool),
        (all(Json::is_i64), Kind::Int),
        (all(is_float), Kind::Float),
    ];
    if let Some((_, kind)) = plain.into_iter().find(|(fits, _)| *fits) {
        return Some(kind);
    }
    if all(Json::is_array) {
        let entries: Vec<&Json> = cells.iter().filter_map(|cell| cell.as_array()).flatten().collect();
        return shared_kind(&entries).map(|kind| Kind::List(kind.into()));
    }
    let mut keys = Vec::new();
    for key in cells.iter().filter_map(|cell| cell.as_object()).flat_map(Map::keys) {
        if keys.len() <= MOST_KEYS && !keys.contains(&key) {
            keys.push(key);
        }
    }
    if !all(Json::is_object) || !(1..=MOST_KEYS).contains(&keys.len()) {
        return None;
    }
    let field = |key: &String| {
        Some((key.clone().into(), shared_kind(&cells.iter().map(|cell| &cell[key]).collect::<Vec<_>>())?))
    };
    keys.into_iter().map(field).collect::<Option<_>>().map(Kind::Record)
}

fn json_series<'a>(kind: &Kind, cells: impl Iterator<Item = &'a Json>) -> Result<Series> {
    let values: Vec<Value<'_>> = cells.map(|cell| typed(cell, kind)).collect();
    let series = series(kind, &values.iter().collect::<Vec<_>>())?;
    if !series.dtype().is_nested() || !values.contains(&Value::Null) {
        return Ok(series);
    }
    // `series` turns a null record into a record of nulls, but a user's table keeps its nulls.
    let present = values.iter().map(|value| *value != Value::Null).collect();
    let array = series.rechunk().to_arrow(0, CompatLevel::newest()).with_validity(Some(present));
    Series::from_arrow("".into(), array).map_err(Error::encode("a table"))
}

fn typed<'a>(cell: &'a Json, kind: &Kind) -> Value<'a> {
    match (cell, kind) {
        (Json::String(text), _) => Value::Text(text),
        (Json::Bool(flag), _) => Value::Bool(*flag),
        (Json::Array(entries), Kind::List(kind)) => Value::Many(entries.iter().map(|one| typed(one, kind)).collect()),
        (Json::Object(_), Kind::Record(fields)) => {
            Value::Many(fields.iter().map(|(key, kind)| typed(&cell[key.as_ref()], kind)).collect())
        }
        (_, Kind::Int) => cell.as_i64().map_or(Value::Null, Value::Int),
        _ => cell.as_f64().map_or(Value::Null, Value::Float),
    }
}
