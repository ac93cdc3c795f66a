//! Exports in MM-Vet's format, which later benchmarks use too: one JSON object of items by id, beside `images/`.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::folder::{Folder, safe};
use super::rows::{Batch, Rows};
use crate::base::error::Result;

/// Kept beside the format's own four keys, so that `score` gives the same figures on the export.
const EXTRA_COLUMNS: [&str; 8] =
    ["case_id", "locale", "image_locale", "kind", "answer_type", "answer_key", "distractors", "weight"];

pub(super) fn write(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let mut notes = rows.keep_one_split();
    let mut items = Map::new();
    let mut names = HashMap::new();
    rows.each(|Batch { rows, .. }| {
        for row in rows {
            let id = format!("v1_{}", items.len());
            if let Some(page) = row.pages.first().filter(|page| !names.contains_key(&page.id)) {
                let name = format!("{id}.{}", page.extension());
                folder.write(&format!("images/{name}"), &*page.bytes)?;
                names.insert(page.id.clone(), name);
            }
            let mut item = json!({
                "imagename": names.get(row.text("page_id")), "question": row.get("prompt"), "answer": row.get("answer"),
                "capability": row.get("capability"), "source_id": row.get("id"),
            });
            EXTRA_COLUMNS.iter().filter(|key| !row.get(key).is_null()).for_each(|key| item[key] = row.get(key).clone());
            items.insert(id, item);
        }
        Ok(())
    })?;
    folder.write(&format!("{}.json", safe(&rows.dataset.manifest.benchmark)), format!("{:#}\n", Value::from(items)))?;
    notes.push("ids run from v1_0, and `source_id` is each item's id in the dataset".to_owned());
    Ok(notes)
}
