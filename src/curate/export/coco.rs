//! Exports pages' fields and words as COCO annotations.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::folder::{Folder, safe};
use super::regions::{Field, bounds, list};
use super::rows::{Batch, Rows};
use crate::base::error::Result;
use crate::dataset::area;

const WORD: &str = "word";

/// A field's category is its kind, and each of its words is a `word` whose `parent_id` is the field's.
pub(super) fn write(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let mut categories = vec![WORD.to_owned()];
    let mut count = 0;
    // Annotations are streamed to their file, and the lists of images and categories are appended at the end. This
    // holds each file's images, and whether it has an annotation yet.
    let mut images: BTreeMap<String, (Vec<Value>, bool)> = BTreeMap::new();
    rows.each(|Batch { split, number, first, rows, .. }| {
        let name = format!("annotations/{}.json", safe(&split.split));
        let (images, has_any) = images.entry(name.clone()).or_default();
        let mut text = String::from(if number == 0 { "{\"annotations\":[" } else { "" });
        for (image_id, row) in (first + 1..).zip(&rows) {
            let Some(page) = row.pages.first() else { continue };
            let file_name = folder.image("images", page)?;
            images.push(json!({
                "id": image_id, "file_name": file_name, "width": row.get("width"), "height": row.get("height"),
                "page_id": page.id,
            }));
            for field in list::<Field>(row, "fields")? {
                let parent = json!({"parent_id": count + 1});
                let whole = (&*field.kind, &field.value, &field.polygon, json!({"name": field.name}));
                let words = field.words.iter().map(|word| (WORD, &word.text, &word.polygon, parent.clone()));
                for (kind, value, polygon, mut annotation) in [whole].into_iter().chain(words) {
                    let category = categories.iter().position(|known| known == kind).unwrap_or(categories.len());
                    if category == categories.len() {
                        categories.push(kind.to_owned());
                    }
                    let [left, top, right, bottom] = bounds(polygon);
                    count += 1;
                    let own = json!({
                        "id": count, "image_id": image_id, "category_id": category + 1, "iscrowd": 0, "text": value,
                        "bbox": [left, top, right - left, bottom - top], "segmentation": [polygon],
                        "area": area(polygon),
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
    let category = |(id, name): (usize, &String)| {
        let supercategory = if id == 1 { WORD } else { "field" };
        json!({"id": id, "name": name, "supercategory": supercategory})
    };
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
