//! Reads the results of OpenAI's and Anthropic's batch APIs as rows of responses.

use std::collections::HashMap;

use serde_json::Value;

use super::response_row::ResponseRow;
use crate::base::content::File;
use crate::base::error::Result;
use crate::evaluate::batch_id::BatchId;
use crate::evaluate::items::{ItemRow, Items};
use crate::net::provider::{Answer, BatchResult};

/// The rows of `file`, or `None` if it is not from a batch. A failed request's row names no model.
pub(super) fn rows(file: &File, items: &Items) -> Result<Option<Vec<ResponseRow>>> {
    let Ok(text) = file.text() else { return Ok(None) };
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let first: Value = lines().next().and_then(|(_, line)| line.parse().ok()).unwrap_or_default();
    if !first["custom_id"].is_string() {
        return Ok(None);
    }
    if BatchResult::of(&first).is_none() {
        let is_request = first["params"].is_object() || first["body"].is_object();
        let hint = "submit it to the provider, and score the results that come back";
        return file.location().require(!is_request, "this is a file of requests", hint).map(|()| None);
    }
    let by_key: HashMap<String, &ItemRow> = items.all.iter().map(|item| (BatchId::item_key(item), item)).collect();
    let row = |(number, line): (usize, &str)| {
        let json: Value = line.parse().unwrap_or_default();
        let (custom_id, result) = json["custom_id"].as_str().zip(BatchResult::of(&json)).ok_or_else(|| {
            file.location().line(number).error("this is not the result of a request", "download the results again")
        })?;
        Ok(row(number, custom_id, result, &by_key))
    };
    lines().map(row).collect::<Result<_>>().map(Some)
}

/// A `custom_id` that is not ours is taken for an item's id.
fn row(line: usize, custom_id: &str, result: BatchResult, items: &HashMap<String, &ItemRow>) -> ResponseRow {
    let mut row = ResponseRow::default();
    row.line = line;
    row.id = custom_id.to_owned();
    row.model = result.model.unwrap_or_default();
    if let Some(id) = BatchId::parse(custom_id) {
        if let Some(item) = items.get(&id.item) {
            (row.id, row.item_hash) = (item.id.clone(), item.digest());
        }
        row.settings = id.settings().to_string();
        (row.run, row.fingerprint) = (id.run.to_string(), id.fingerprint);
    }
    let status = match &result.answer {
        None => "error",
        Some(Answer { blocked: Some(_), .. }) => "blocked",
        Some(Answer { truncated: true, .. }) => "truncated",
        Some(_) => "ok",
    };
    row.status = status.to_owned();
    row.response = result.answer.map(|answer| answer.text.trim().to_owned()).unwrap_or_default();
    row
}

/// Gives each row that names no model that of a row with its settings. OpenAI puts failed requests in a file of their
/// own.
pub(super) fn name_failures<'a>(rows: impl Iterator<Item = &'a mut ResponseRow>) {
    let (unnamed, named): (Vec<&mut ResponseRow>, Vec<_>) = rows.partition(|row| row.model.is_empty());
    let models: HashMap<&str, &str> = named.iter().map(|row| (&*row.settings, &*row.model)).collect();
    for row in unnamed {
        row.model = models.get(&*row.settings).copied().unwrap_or_default().to_owned();
    }
}
