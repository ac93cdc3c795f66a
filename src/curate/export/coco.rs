//! Exports pages' fields and words as COCO or FUNSD annotations.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::folder::{Folder, safe};
use super::rows::{Batch, ExportRow, Rows};
use crate::base::error::{Error, Result};

const WORD: &str = "word";

#[derive(Deserialize)]
struct Field {
    name: String,
    kind: String,
    value: String,
    polygon: Vec<f64>,
    words: Vec<Word>,
}

#[derive(Deserialize)]
struct Word {
    text: String,
    polygon: Vec<f64>,
}

fn fields(page: &ExportRow) -> Result<Vec<Field>> {
    Vec::deserialize(page.get("fields")).map_err(Error::encode("annotations"))
}

/// Left, top, right and bottom.
fn bounds(polygon: &[f64]) -> [f64; 4] {
    let grow = |[left, top, right, bottom]: [f64; 4], [x, y]: &[f64; 2]| {
        [left.min(*x), top.min(*y), right.max(*x), bottom.max(*y)]
    };
    polygon.as_chunks().0.iter().fold([f64::MAX, f64::MAX, 0.0, 0.0], grow)
}

/// A field's category is its kind, and each of its words is a `word` whose `parent_id` is the field's.
pub(super) fn coco(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let mut categories = vec![WORD.to_owned()];
    let mut count = 0;
    // Annotations are streamed to their file, and the lists of images and categories are appended at the end. This
    // holds each file's images, and whether it has an annotation yet.
    let mut images: BTreeMap<String, (Vec<Value>, bool)> = BTreeMap::new();
    rows.each(|Batch { split, number, first, rows, .. }| {
        let name = format!("annotations/{}.json", safe(&split.split));
        let (images, has_any) = images.entry(name.clone()).or_default();
        let mut text = String::from(if number == 0 { "{\"annotations\":[" } else { "" });
        for (image_id, row, page) in (first + 1..).zip(&rows).filter_map(|(id, row)| Some((id, row, row.page.as_ref()?))) {
            let file_name = folder.image("images", page)?;
            images.push(json!({"id": image_id, "file_name": file_name, "width": row.get("width"), "height": row.get("height"), "page_id": page.id}));
            for field in fields(row)? {
                let parent_id = count + 1;
                let words = field.words.iter().map(|word| (WORD, &word.text, &word.polygon, json!({"parent_id": parent_id})));
                for (kind, value, polygon, mut annotation) in [(&*field.kind, &field.value, &field.polygon, json!({"name": field.name}))].into_iter().chain(words) {
                    let category = categories.iter().position(|known| known == kind).unwrap_or(categories.len());
                    if category == categories.len() {
                        categories.push(kind.to_owned());
                    }
                    let [left, top, right, bottom] = bounds(polygon);
                    count += 1;
                    let own = json!({
                        "id": count, "image_id": image_id, "category_id": category + 1, "iscrowd": 0, "text": value,
                        "bbox": [left, top, right - left, bottom - top], "segmentation": [polygon], "area": crate::dataset::area(polygon),
                    });
                    own.as_object().into_iter().flatten().for_each(|(key, value)| annotation[key] = value.clone());
                    if *has_any {
                        text.push(',');
                    }
                    *has_any = true;
                    text += &format!("\n{annotation}");
                }
            }
        }
        folder.write(&name, text)
    })?;
    let category = |(id, name): (usize, &String)| json!({"id": id, "name": name, "supercategory": if id == 1 { WORD } else { "field" }});
    let categories: Value = (1..).zip(&categories).map(category).collect();
    let info = json!({"description": rows.dataset.manifest.name, "version": rows.dataset.manifest.fingerprint});
    for (name, (images, _)) in images {
        folder.write(
            &name,
            format!(
                "],\n\"images\":{},\n\"categories\":{categories},\n\"info\":{info},\"licenses\":[]}}\n",
                Value::from(images)
            ),
        )?;
    }
    Ok(vec!["annotations/ has a file for each split, whose images are in images/".to_owned()])
}

/// A form's filled-in values get the label `answer`. Text on a picture that is not a form gets `other`.
pub(super) fn funsd(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let pixel_box = |polygon: &[f64]| {
        let [left, top, right, bottom] = bounds(polygon);
        [left.floor(), top.floor(), right.ceil(), bottom.ceil()].map(|edge| edge as i64)
    };
    rows.each(|Batch { split, rows, .. }| {
        for (row, page) in rows.iter().filter_map(|row| Some((row, row.page.as_ref()?))) {
            let label = if row.get("fill").is_null() { "other" } else { "answer" };
            let entity = |(id, field): (usize, Field)| {
                let mut words: Vec<Value> = field.words.iter().map(|word| json!({"box": pixel_box(&word.polygon), "text": word.text})).collect();
                if words.is_empty() {
                    words.push(json!({"box": pixel_box(&field.polygon), "text": field.value}));
                }
                json!({"id": id, "text": field.value, "box": pixel_box(&field.polygon), "label": label, "words": words, "linking": [], "name": field.name, "kind": field.kind})
            };
            let split = safe(&split.split);
            let form: Value = fields(row)?.into_iter().enumerate().map(entity).collect();
            let image = folder.image(&format!("{split}/images"), page)?;
            folder.write(&format!("{split}/annotations/{}json", image.trim_end_matches(page.extension())), json!({"form": form}).to_string())?;
        }
        Ok(())
    })?;
    Ok(vec!["a form's printed labels have no boxes, so there are no `question` entities or links".to_owned()])
}
