//! Exports text in CoNLL format: tokens with BIO tags for the entities in items' passages, or the spans on pages.

use std::collections::HashSet;

use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::folder::{Folder, safe};
use super::regions::list;
use super::rows::{Batch, Rows};
use crate::base::error::Result;
use crate::base::text::number;

#[derive(Deserialize)]
struct Entity {
    start: usize,
    end: usize,
    #[serde(alias = "kind")]
    label: String,
}

/// A file for each of the images' languages, with a token and its tag on each line, and an empty line after a passage.
/// Several splits get a folder each.
pub(super) fn write(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let table = rows.splits[0].table.clone();
    let ([page, locale, entities], lacking) = match table.as_str() {
        "pages" => (["id", "locale", "spans"], "text"),
        _ => (["page_id", "image_locale", "entities"], "passage of their own"),
    };
    let (mut seen, mut left_out) = (HashSet::new(), 0);
    let has_splits = rows.splits.len() > 1;
    rows.each(|Batch { split, rows, .. }| {
        let subfolder = if has_splits { format!("{}/", safe(&split.split)) } else { String::new() };
        for row in rows {
            if row.text("text").is_empty() || !seen.insert(row.text(page).to_owned()) {
                left_out += 1;
                continue;
            }
            folder.write(
                &format!("{subfolder}{}.conll", safe(row.text(locale))),
                tagged(row.text("text"), list(&row, entities)?),
            )?;
        }
        Ok(())
    })?;
    rows.left_out = left_out as u64;
    let note = format!("{} {table} have no {lacking}, and are left out", number(left_out));
    Ok(if left_out > 0 { vec![note] } else { Vec::new() })
}

/// Tokens are Unicode's words, cut again where an entity starts or ends.
fn tagged(text: &str, mut entities: Vec<Entity>) -> String {
    entities.sort_by_key(|entity| entity.start);
    let chars: Vec<char> = text.chars().collect();
    let mut lines = String::new();
    let mut done = 0;
    let mut add = |span: std::ops::Range<usize>, label: Option<&str>| {
        let piece: String = chars.get(span).unwrap_or_default().iter().collect();
        for (at, token) in piece.split_word_bounds().map(str::trim).filter(|token| !token.is_empty()).enumerate() {
            lines += &format!(
                "{token} {}\n",
                label.map_or("O".to_owned(), |label| format!("{}-{label}", if at == 0 { 'B' } else { 'I' }))
            );
        }
    };
    for entity in &entities {
        add(done..entity.start, None);
        add(entity.start..entity.end, Some(&entity.label));
        done = entity.end;
    }
    add(done..chars.len(), None);
    lines + "\n"
}
