//! Exports pages as FUNSD annotations: each field is an `answer`, linked to the `question` that labels it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::folder::{Folder, safe};
use super::regions::{Field, Word, bounds, list};
use super::rows::{Batch, ExportRow, Rows};
use crate::base::error::Result;
use crate::base::text::number;

#[derive(Deserialize)]
struct Printed {
    text: String,
    role: String,
    /// The names of those that it labels.
    fields: Vec<String>,
    polygon: Vec<f64>,
    words: Vec<Word>,
}

pub(super) fn write(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let mut without_labels = 0;
    rows.each(|Batch { split, rows, .. }| {
        for (row, page) in rows.iter().filter_map(|row| Some((row, row.pages.first()?))) {
            without_labels += usize::from(row.get("text").is_null());
            let split = safe(&split.split);
            let image = folder.image(&format!("{split}/images"), page)?;
            let path = format!("{split}/annotations/{}json", image.trim_end_matches(page.extension()));
            folder.write(&path, json!({"form": entities(row)?}).to_string())?;
        }
        Ok(())
    })?;
    let note = format!(
        "{} pages have no boxes for printed labels, and so no `question` entities or links",
        number(without_labels)
    );
    Ok(if without_labels > 0 { vec![note] } else { Vec::new() })
}

/// The fields, and then the printed texts. Text on a picture that is not a form is `other`.
fn entities(page: &ExportRow) -> Result<Vec<Value>> {
    let (fields, printed): (Vec<Field>, Vec<Printed>) = (list(page, "fields")?, list(page, "printed")?);
    let mut links = Vec::new();
    for (question, label) in (fields.len()..).zip(&printed) {
        let answers = label.fields.iter().filter_map(|name| fields.iter().position(|field| field.name == *name));
        links.extend(answers.map(|answer| [question, answer]));
    }
    let entity = |id: usize, label: &str, text: &str, polygon: &[f64], words: &[Word]| {
        let word = |text: &str, polygon: &[f64]| json!({"box": pixel_box(polygon), "text": text});
        let mut words: Vec<Value> = words.iter().map(|own| word(&own.text, &own.polygon)).collect();
        if words.is_empty() {
            words.push(word(text, polygon));
        }
        let linking: Vec<_> = links.iter().filter(|link| link.contains(&id)).collect();
        json!({"id": id, "text": text, "box": pixel_box(polygon), "label": label, "words": words, "linking": linking})
    };
    let label = if page.get("fill").is_null() { "other" } else { "answer" };
    let mut all = Vec::new();
    for field in &fields {
        let mut answer = entity(all.len(), label, &field.value, &field.polygon, &field.words);
        (answer["name"], answer["kind"]) = (field.name.as_str().into(), field.kind.as_str().into());
        all.push(answer);
    }
    for text in &printed {
        all.push(entity(all.len(), &text.role, &text.text, &text.polygon, &text.words));
    }
    Ok(all)
}

fn pixel_box(polygon: &[f64]) -> [i64; 4] {
    let [left, top, right, bottom] = bounds(polygon);
    [left.floor(), top.floor(), right.ceil(), bottom.ceil()].map(|edge| edge as i64)
}
