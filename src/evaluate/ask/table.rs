//! A responses file as a table with fixed types.

use std::path::Path;

use crate::base::error::Result;
use crate::base::log;
use crate::dataset::row::record;
use crate::dataset::table::{self, Output, Table};
use crate::evaluate::response::{Response, Status};

record! {
    /// A [`Response`], with its settings as JSON.
    struct ResponseRecord {
        id: String,
        model: String,
        response: Option<String>,
        run: i64,
        status: Status,
        detail: Option<String>,
        truncated: bool,
        input_tokens: Option<i64>,
        output_tokens: Option<i64>,
        item_hash: String,
        fingerprint: String,
        settings: String,
        turn: Option<i64>,
        opening: Vec<String>,
    }
}

/// Writes the responses that [`ask`](super::ask) put in the file at `path` as a table, whose columns have the same types
/// whatever the responses are.
///
/// # Errors
///
/// If the file is not one of `ask`'s, or the output cannot be written.
pub fn write_responses(path: &Path, output: &Output) -> Result<()> {
    let mut rows = Vec::new();
    log::read(path, |row: Response| {
        rows.push(ResponseRecord {
            id: row.id,
            model: row.model,
            response: row.response,
            run: row.run.into(),
            status: row.status,
            detail: row.detail,
            truncated: row.truncated,
            input_tokens: row.input_tokens.map(|count| count as i64),
            output_tokens: row.output_tokens.map(|count| count as i64),
            item_hash: row.item_hash,
            fingerprint: row.fingerprint,
            settings: row.settings.to_string(),
            turn: row.turn.map(|turn| turn as i64),
            opening: row.opening,
        });
    })?;
    table::write_table(output, &[path.to_owned()], &Table::of_rows(&rows)?)
}
