//! Finds the rows in one JSON value: an array of them, any of pandas' orientations, or a list wrapped in an object.

use std::collections::HashSet;

use serde_json::value::RawValue;

use super::builder::{Builder, Object, entries};
use crate::base::error::Result;
use crate::base::text::regex;
use crate::dataset::table::folder::is_split_name;
use crate::dataset::table::read::{Request, headless};
use crate::dataset::table::spelling::unquoted;
use crate::dataset::table::{IDS, IMAGES, USUAL, is_same_header};

const AS_RECORDS: &str = "write a JSON array or JSON Lines with an object for each row; in pandas, orient=\"records\"";

/// `value` starts on `line`.
pub(super) fn read(value: &RawValue, line: usize, request: Request<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let Some(object) = Object::parse(value.get()) else {
        let is_of_arrays = regex!(r"^\[\s*\[").is_match(value.get());
        return if is_of_arrays { read_values(value, request, builder) } else { builder.push_records(value, None) };
    };
    if is_split(&object) {
        return read_split(&object, builder);
    }
    let inner: Option<Vec<Object<'_>>> = object.pairs().map(|(_, value)| Object::parse(value.get())).collect();
    let inner = inner.filter(|inner| !inner.is_empty());
    if let Some(inner) = inner.as_ref().filter(|inner| inner.len() > 1 && share_a_key(inner)) {
        return read_nested(&object, inner, request, builder);
    }
    let mut lists = lists_of_rows(&object, request);
    // A file of JSON Lines may have a single row, which may hold a list of records of its own.
    if regex!(r"(?i)\.(jsonl|ndjson)(\.\w+)?$").is_match(&builder.location.to_string()) {
        lists.retain(|(path, _)| regex!("^(?i)(data|rows|records|items|examples|results)$").is_match(path));
    }
    match &lists[..] {
        [] => {}
        [(path, rows)] => {
            builder.notes.push(format!("{}: the rows are those under `{path}`", builder.location));
            return builder.push_records(rows, None);
        }
        lists if lists.iter().all(|(path, _)| is_split_name(path)) => {
            return lists.iter().try_for_each(|(split, rows)| builder.push_records(rows, Some(("split", split))));
        }
        lists => {
            let paths: Vec<&str> = lists.iter().map(|(path, _)| path.as_str()).collect();
            let problem = format_args!("the object holds several lists of rows: `{}`", paths.join("`, `"));
            return Err(builder.location.error(problem, "save the one that you mean as a file of its own"));
        }
    }
    let lists: Option<Vec<Vec<&RawValue>>> = object.pairs().map(|(_, value)| entries(value)).collect();
    match (inner, lists) {
        (Some(inner), _) => read_nested(&object, &inner, request, builder),
        (_, Some(lists)) if lists.first().is_some_and(|first| first.len() > 1) => read_lists(&object, &lists, builder),
        _ => builder.push_record(line, value, None),
    }
}

fn is_column_name(key: &str, request: Request<'_>) -> bool {
    USUAL.rank(key).is_some() || request.names(key)
}

/// Whether `value` is a list of records, other than the messages of one conversation or the parts of one message.
pub(super) fn holds_rows(value: &RawValue, request: Request<'_>) -> bool {
    let Some(records) = entries(value).filter(|_| regex!(r"^\[\s*\{").is_match(value.get())) else { return false };
    let Some(first) = Object::parse(records[0].get()) else { return false };
    let is_part = ["role", "from", "message", "type"].iter().any(|key| first.get(key).is_some()) && first.len() <= 3;
    let has_id = first.keys().any(|key| IDS.iter().any(|id| is_same_header(id, key)));
    let mut required = request.named.iter().filter(|column| column.required);
    required.all(|column| first.keys().any(|key| column.rank(key).is_some() || column.is_inside(key)))
        && (has_id || !is_part)
}

/// Each list of rows in `object`, or in an object inside it, with its keys joined by dots. None if `object` is a row.
fn lists_of_rows<'a>(object: &Object<'a>, request: Request<'_>) -> Vec<(String, &'a RawValue)> {
    let own = |object: &Object<'a>| {
        let is_text =
            |key: &str| IMAGES.rank(key).is_some() || (USUAL.rank(key).is_some() && !is_same_header(key, "id"));
        let is_row = object.pairs().any(|(key, value)| is_text(key) && value.get().starts_with('"'));
        let lists = object.pairs().filter(|(_, value)| !is_row && holds_rows(value, request));
        (is_row, lists.map(|(key, value)| (key.to_owned(), value)).collect::<Vec<_>>())
    };
    let (is_row, lists) = own(object);
    if is_row || !lists.is_empty() {
        return lists;
    }
    let inner = object.pairs().filter_map(|(key, value)| Some((key, own(&Object::parse(value.get())?).1)));
    inner
        .flat_map(|(outer, lists)| lists.into_iter().map(move |(key, rows)| (format!("{outer}.{key}"), rows)))
        .collect()
}

fn share_a_key(objects: &[Object<'_>]) -> bool {
    let first: HashSet<&str> = objects[0].keys().collect();
    objects[1].keys().any(|key| first.contains(key))
}

/// pandas' `values`: an array for each row, with no header unless the first looks like one.
fn read_values(value: &RawValue, request: Request<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let rows = entries(value).unwrap_or_default();
    let first = texts(rows[0]);
    let is_header =
        first.iter().any(|cell| is_column_name(cell, request) && !texts(rows[rows.len() - 1]).contains(cell));
    let mut names = headless::numbered(first.len());
    match &request.options.names[..] {
        [] if is_header => return push_arrays(&first, &rows[1..], None, builder),
        [] => builder.notes.push(headless::note(builder.location, &names)),
        given => names.iter_mut().zip(given).for_each(|(name, given)| name.clone_from(given)),
    }
    push_arrays(&names, &rows, None, builder)
}

/// Whether it is pandas' `split`: the names of the columns, an array for each row, and perhaps their index.
pub(super) fn is_split(object: &Object<'_>) -> bool {
    let has_arrays = object.get("data").is_some_and(|data| regex!(r"^\[\s*[\[\]]").is_match(data.get()));
    has_arrays && object.get("columns").is_some_and(|names| names.get().starts_with('['))
}

fn read_split(object: &Object<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let names = object.get("columns").map(texts).unwrap_or_default();
    let rows = object.get("data").and_then(entries).unwrap_or_default();
    let index = object.get("index").map(texts).filter(|index| is_an_id(index, &names));
    push_arrays(&names, &rows, index.as_deref(), builder)
}

/// Whether pandas' index is worth a column: it is not the rows' positions, and they have no id of their own.
fn is_an_id(index: &[impl AsRef<str>], names: &[impl AsRef<str>]) -> bool {
    let is_positions = (0usize..).zip(index).all(|(at, label)| label.as_ref().parse() == Ok(at));
    !is_positions && !names.iter().any(|name| is_same_header(name.as_ref(), "id"))
}

fn texts(array: &RawValue) -> Vec<String> {
    entries(array).unwrap_or_default().iter().map(|entry| unquoted(entry.get()).into_owned()).collect()
}

fn push_arrays(names: &[String], rows: &[&RawValue], ids: Option<&[String]>, builder: &mut Builder<'_>) -> Result<()> {
    for (at, row) in rows.iter().enumerate() {
        let Some(cells) = entries(row).filter(|cells| cells.len() == names.len()) else {
            let problem = format_args!("row {} is not an array of {} cells", at + 1, names.len());
            return Err(builder.location.error(problem, AS_RECORDS));
        };
        ids.and_then(|ids| ids.get(at)).map_or(Ok(()), |id| builder.push_text("id", id))?;
        names.iter().zip(cells).try_for_each(|(name, cell)| builder.push_json(name, cell, at + 1))?;
        builder.end_row(at + 1)?;
    }
    Ok(())
}

/// A list for each column, as `datasets` and Polars give a table to Python.
fn read_lists(object: &Object<'_>, lists: &[Vec<&RawValue>], builder: &mut Builder<'_>) -> Result<()> {
    let is_even = lists.iter().all(|list| list.len() == lists[0].len());
    builder.location.require(is_even, "the object's lists differ in length, so they cannot be columns", AS_RECORDS)?;
    for row in 0..lists[0].len() {
        object.keys().zip(lists).try_for_each(|(name, list)| builder.push_json(name, list[row], row + 1))?;
        builder.end_row(row + 1)?;
    }
    Ok(())
}

/// An object of objects: rows by their ids, which pandas calls `index`, or columns by their names, its `columns`.
fn read_nested(
    outer: &Object<'_>,
    inner: &[Object<'_>],
    request: Request<'_>,
    builder: &mut Builder<'_>,
) -> Result<()> {
    if !is_by_column(outer, inner, request, builder)? {
        outer.require_distinct_ids(builder.location)?;
        return (1..)
            .zip(outer.pairs())
            .try_for_each(|(line, (id, row))| builder.push_record(line, row, Some(("id", id))));
    }
    let (index, names): (Vec<&str>, Vec<&str>) = (inner[0].keys().collect(), outer.keys().collect());
    let keeps_index = is_an_id(&index, &names);
    let mut columns: Vec<_> = inner.iter().map(Object::pairs).collect();
    for (line, label) in (1..).zip(index) {
        if keeps_index {
            builder.push_text("id", label)?;
        }
        let cells = columns.iter_mut().filter_map(Iterator::next);
        names.iter().zip(cells).try_for_each(|(name, (_, cell))| builder.push_json(name, cell, line))?;
        builder.end_row(line)?;
    }
    Ok(())
}

/// Whether the outer keys name the columns. The first sign that tells the two apart decides.
fn is_by_column(outer: &Object<'_>, inner: &[Object<'_>], request: Request<'_>, builder: &Builder<'_>) -> Result<bool> {
    if !inner.iter().all(|own| own.keys().eq(inner[0].keys())) {
        return Ok(false);
    }
    // Ids, unlike names, differ only in their numbers.
    let are_ids = |keys: &Object<'_>| {
        let stems: HashSet<String> = keys.keys().map(|key| key.replace(char::is_numeric, "")).collect();
        stems.len() == 1 && keys.keys().all(|key| key.contains(char::is_numeric))
    };
    let has_names = |keys: &Object<'_>| keys.keys().any(|key| is_column_name(key, request));
    // A column has one type, which a value's first character shows.
    let kind = |value: &RawValue| value.get().chars().next().filter(|first| "\"[{".contains(*first));
    let filled = |(_, value): &(&str, &RawValue)| value.get() != "null";
    let kinds = |own: &Object<'_>| own.pairs().filter(filled).map(|(_, value)| kind(value)).collect::<HashSet<_>>();
    let is_each_of_one_type = inner.iter().all(|own| kinds(own).len() <= 1);
    let are_all_of_one_type = inner.iter().flat_map(kinds).collect::<HashSet<_>>().len() <= 1;
    let signs = [
        (has_names(outer), has_names(&inner[0])),
        (are_ids(&inner[0]), are_ids(outer)),
        (is_each_of_one_type && !are_all_of_one_type, !is_each_of_one_type),
    ];
    signs
        .into_iter()
        .find(|(for_columns, for_rows)| for_columns != for_rows)
        .map(|sign| sign.0)
        .ok_or_else(|| builder.location.error("the object's keys could name its rows or its columns", AS_RECORDS))
}
