//! One row of a table of responses, under any tool's headers, and what it says of how the request ended.

use serde_json::Value;

use super::echo::without_prompt;
use super::shapes::{self, Sample};
use crate::base::error::{Location, Result};
use crate::base::text;
use crate::dataset::table::{self, Column, Row, Table};
use crate::evaluate::items::ItemRow;
use crate::evaluate::scorer::Scoring;
use crate::net::provider::{Finish, Visible, names_a_filter};

/// In the order of [`ResponseRow`]'s fields. The first two are required. Our lmms-eval task logs under `items`.
const HEADERS: [&[&str]; 13] = [
    &[
        "response",
        "output",
        "completion",
        "prediction",
        "responses",
        "outputs",
        "completions",
        "generated_text",
        "choices",
        "items.response",
    ],
    &[table::IDS[0], table::IDS[1], table::IDS[2], "items.id"],
    &["model"],
    &["run"],
    &["status", "items.status"],
    &["truncated"],
    &["error", "error_message", "exception"],
    &["finish_reason", "stop_reason", "done_reason"],
    &shapes::REASONING_KEYS,
    &["item_hash"],
    &["fingerprint", "items.fingerprint"],
    &["settings"],
    &["opening"],
];

/// VLMEvalKit writes this in place of a response.
const VLMEVALKIT_FAILURE: &str = "Failed to obtain answer via API.";
/// lmms-eval writes this, and then the provider's error.
const LMMS_EVAL_FAILURE: &str = "[LMMS_EVAL_REQUEST_FAILED";

/// A row of a responses file. A cell that it lacks is empty.
#[derive(Default)]
pub(super) struct ResponseRow {
    pub response: String,
    pub id: String,
    pub model: String,
    pub run: String,
    pub status: String,
    pub truncated: String,
    error: String,
    finish_reason: String,
    reasoning: String,
    pub item_hash: String,
    pub fingerprint: String,
    pub settings: String,
    opening: String,
    /// Its cell in the column that is compared.
    pub level: String,
    pub line: usize,
    /// The response is a null, and not an empty text.
    is_null: bool,
    /// The response is a list or an object, and not text that looks like one.
    is_nested: bool,
}

impl ResponseRow {
    /// With `lists_as_text`, a response that spells a list is one.
    fn new(Row { line, cells, blank, nested }: Row, lists_as_text: bool) -> Self {
        let is_null = cells[0].is_empty() && !blank.contains(&0);
        let mut cells = cells.into_iter();
        let mut next = || cells.next().unwrap_or_default();
        Self {
            response: next(),
            id: next(),
            model: next(),
            run: next(),
            status: next(),
            truncated: next(),
            error: next(),
            finish_reason: next(),
            reasoning: next(),
            item_hash: next(),
            fingerprint: next(),
            settings: next(),
            opening: next(),
            level: next(),
            line,
            is_null,
            is_nested: nested.map_or(lists_as_text, |nested| nested.contains(&0)),
        }
    }

    /// `ask` writes only what the model said, so none of that is taken for a tool's wrapping or echo.
    fn is_from_ask(&self) -> bool {
        !self.item_hash.is_empty()
    }

    /// With `may_echo`, even a row that `ask` wrote may start with its prompt.
    pub fn samples(
        &self,
        item: &ItemRow,
        scoring: &Scoring,
        may_echo: bool,
        location: &Location,
    ) -> Result<Vec<Sample>> {
        if self.response.starts_with(LMMS_EVAL_FAILURE) {
            let finish = if names_a_filter(&self.response) { Finish::Filter } else { Finish::Failure };
            return Ok(vec![Sample { finish, ..Sample::default() }]);
        }
        let finish = self.finish(location)?;
        let is_wrapped = |value: &Value| self.is_nested || (!self.is_from_ask() && shapes::is_wrapping(value));
        let mut samples = match shapes::parse(&self.response).filter(is_wrapped) {
            Some(value) if !shapes::is_wrapping(&value) && (scoring.is_json_answer)(item, &value) => {
                vec![Sample::of_text(value.to_string())]
            }
            Some(value) if finish != Finish::Failure => shapes::samples(&value).map_err(|problem| {
                let hint = "give the response as text, or as a message with `content`; if it is JSON of your own, give \
                            that as text, as `json.dumps` does";
                location.error(problem, hint)
            })?,
            _ => vec![Sample::of_text(&self.response)],
        };
        for sample in &mut samples {
            if may_echo || !self.is_from_ask() {
                sample.text = without_prompt(&sample.text, &item.prompt).to_owned();
            }
            sample.reasoned |= !table::is_missing(&self.reasoning);
            if sample.finish == Finish::Complete {
                sample.finish = finish;
            }
            if sample.finish == Finish::Complete && sample.is_null && !sample.reasoned {
                sample.finish = Finish::Failure;
            }
        }
        Ok(samples)
    }

    /// The model's replies to the turns before the prompt, without reasoning.
    pub fn earlier_replies(&self) -> Vec<String> {
        let visible = |text: &str| Visible::of(text).text;
        match shapes::parse(&self.opening) {
            Some(Value::Array(replies)) => replies.iter().filter_map(Value::as_str).map(visible).collect(),
            _ if table::is_missing(&self.opening) => Vec::new(),
            _ => vec![visible(&self.opening)],
        }
    }

    /// How the request ended, as far as the row's other columns say.
    fn finish(&self, location: &Location) -> Result<Finish> {
        let status = text::words(if table::is_missing(&self.status) { "" } else { &self.status });
        let stated = match status.as_str() {
            "" | "ok" | "success" => Finish::of(&self.finish_reason),
            "blocked" => return Ok(Finish::Filter),
            "truncated" => Finish::Limit,
            "error" | "failed" => Finish::Failure,
            _ => {
                let problem = format_args!("`{}` is not a known status", self.status);
                return Err(location.error(problem, "use ok, blocked, truncated or error"));
            }
        };
        let no_error = table::is_missing(&self.error)
            || table::flag(&self.error) == Some(false)
            || ["[]", "{}"].contains(&self.error.as_str());
        Ok(match stated {
            _ if !no_error || self.response.starts_with(VLMEVALKIT_FAILURE) => Finish::Failure,
            Finish::Complete if table::flag(&self.truncated) == Some(true) => Finish::Limit,
            Finish::Complete if self.is_null && status.is_empty() && table::is_missing(&self.reasoning) => {
                Finish::Failure
            }
            stated => stated,
        })
    }
}

/// The columns to read. `compared` is one more, or empty.
pub(super) fn columns<'a>(compared: &'a [&'a str]) -> Vec<Column<'a>> {
    let headers = HEADERS.into_iter().chain([compared]);
    headers.enumerate().map(|(at, headers)| Column { headers, required: at < 2 }).collect()
}

pub(super) fn rows(table: &Table, columns: &[Column<'_>]) -> Result<Vec<ResponseRow>> {
    let rows = table.rows(columns)?;
    let lists_as_text = holds_lists_as_text(&rows);
    Ok(rows.into_iter().map(|row| ResponseRow::new(row, lists_as_text)).collect())
}

/// Separated values have no lists, so pandas prints them. One model's answers are not all lists, with words in them.
fn holds_lists_as_text(rows: &[Row]) -> bool {
    let cells =
        || rows.iter().filter(|row| row.nested.is_none()).map(|row| &row.cells[0]).filter(|cell| !cell.is_empty());
    cells().all(|cell| shapes::parse(cell).is_some_and(|value| value.is_array()))
        && cells().any(|cell| cell.contains(char::is_alphabetic))
}
