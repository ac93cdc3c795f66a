//! Reads JSON Lines, or a table that is one JSON value.

mod builder;
mod orientation;

use builder::{Builder, Object};
use serde_json::value::RawValue;

use super::Request;
use super::budget::Budget;
use crate::base::error::{Location, Result};
use crate::base::text::regex;
use crate::dataset::table::frame::TableColumn;
use crate::dataset::table::nested::MOST_KEYS;
use crate::dataset::table::{Table, Text};

/// How many lines may stand above the JSON.
const START_WITHIN: usize = 50;

/// Where the JSON starts, below any Markdown fence, comment or title. `None` if `text` is no JSON.
pub(super) fn start(text: &str) -> Option<usize> {
    if regex!(r"^\s*(\{|\[\s*\{)").is_match(text) {
        return Some(0);
    }
    let mut start = 0;
    for line in text.split_inclusive('\n').take(START_WITHIN + 1) {
        let rest = &text[start..];
        // A title in brackets is no JSON, nor is a row of separated values whose first cell is.
        if line.trim_start().starts_with(['{', '[']) && regex!(r#"^\s*(\{\s*"|\[\s*[{\[])"#).is_match(rest) {
            let cleaned = without_python_constants(rest);
            let mut values = serde_json::Deserializer::from_str(&cleaned).into_iter::<&RawValue>();
            let is_whole = values.next()?.is_ok();
            return (is_whole && regex!(r"^[ \t\r]*(\n|$)").is_match(&cleaned[values.byte_offset()..]))
                .then_some(start);
        }
        start += line.len();
    }
    None
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. The first becomes a null, and the second a text.
fn without_python_constants(json: &str) -> std::borrow::Cow<'_, str> {
    if !regex!(r"[:,\[]\s*(NaN|-?Infinity)\s*[,\]}]").is_match(json) {
        return json.into();
    }
    let replacement = |found: &regex::Captures<'_>| match &found[0] {
        "NaN" => "null".to_owned(),
        text if text.starts_with('"') => text.to_owned(),
        infinity => format!("\"{infinity}\""),
    };
    regex!(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).replace_all(json, replacement)
}

/// The JSON begins at `start`.
pub(super) fn read(
    text: &str,
    start: usize,
    request: Request<'_>,
    location: &Location,
    budget: &Budget,
) -> Result<Table> {
    let (above, json) = text.split_at(start);
    let json = json.trim_end().strip_suffix("\n```").filter(|_| above.contains("```")).unwrap_or(json);
    let json = without_python_constants(json);
    let mut builder = Builder::new(location, budget);
    let titles = above.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("```")).count();
    if titles > 0 {
        builder.notes.push(format!("{location}: lines above the JSON that are left out: {titles}"));
    }

    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<&RawValue>();
    let (mut line, mut counted) = (1 + above.matches('\n').count(), 0);
    loop {
        let is_first = values.byte_offset() == 0;
        let start = json.len() - json[values.byte_offset()..].trim_start().len();
        line += json[counted..start].matches('\n').count();
        counted = start;
        let Some(value) = values.next() else { return Ok(builder.finish()) };
        let value = value.map_err(|error| {
            location.line(line).error(format_args!("not valid JSON: {error}"), "fix or remove this row")
        })?;
        if is_first && json[values.byte_offset()..].trim_start().is_empty() {
            orientation::read(value, line, request, &mut builder)?;
        } else if value.get().starts_with('[') {
            builder.push_records(value, None)?;
        } else {
            builder.push_record(line, value, None)?;
        }
    }
}

/// `None` unless `text` is one object of plain values, lists or chat messages, none of whose keys is a named column.
pub(super) fn by_id(text: &str, request: Request<'_>, location: &Location, budget: &Budget) -> Result<Option<Table>> {
    let Some(object) = Object::parse(text) else { return Ok(None) };
    let is_value = |value: &RawValue| match Object::parse(value.get()) {
        Some(inner) => ["role", "choices", "candidates"].iter().any(|key| inner.get(key).is_some()),
        None => !orientation::holds_rows(value, request),
    };
    if orientation::is_split(&object) || !object.pairs().all(|(key, value)| !request.names(key) && is_value(value)) {
        return Ok(None);
    }
    object.require_distinct_ids(location)?;
    let mut builder = Builder::new(location, budget);
    for (line, (id, value)) in (1..).zip(object.pairs()) {
        builder.push_text("id", id)?;
        builder.push_json(request.named[0].headers[0], value, line)?;
        builder.end_row(line)?;
    }
    Ok(Some(builder.finish()))
}

/// A column for each key of the objects in `cells`. `None` unless each cell is null or an object, with few keys in all.
pub(in crate::dataset::table) fn fields_of_objects(cells: &Text) -> Option<Vec<TableColumn>> {
    if !cells.iter().flatten().all(|cell| cell.trim_start().starts_with('{')) || cells.bytes() == 0 {
        return None;
    }
    let location = Location::new("");
    let budget = Budget::new(&location, 0);
    let mut builder = Builder::new(&location, &budget);
    for cell in cells.iter() {
        builder.push_record(0, serde_json::from_str(cell.unwrap_or("{}")).ok()?, None).ok()?;
        if builder.width() > MOST_KEYS {
            return None;
        }
    }
    Some(builder.finish().columns())
}
