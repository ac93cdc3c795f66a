//! The text of each item's pages, which a text-only model is sent in place of their images.

use std::collections::HashMap;

use super::{ItemRow, Items};
use crate::base::error::Result;
use crate::dataset::table::Column;

pub(in crate::evaluate) struct PageTexts<'a> {
    items: &'a Items,
    /// By the page's id. It is empty for a page that has none.
    texts: HashMap<String, String>,
}

impl<'a> PageTexts<'a> {
    pub fn load(items: &'a Items) -> Result<Self> {
        let dataset = items.dataset().ok_or_else(|| {
            items.location.error(
                "a plain table has no pages whose text could be sent",
                "name the dataset, or leave out <option page_text>",
            )
        })?;
        let columns = [Column { headers: &["id"], required: true }, Column { headers: &["text"], required: false }];
        let rows = dataset.rows("pages", None, &columns)?.into_iter();
        Ok(Self { items, texts: rows.map(|mut row| (row.cells.remove(0), row.cells.remove(0))).collect() })
    }

    /// The text of each of the item's pages, in order.
    pub fn of(&self, item: &ItemRow) -> Result<Vec<&str>> {
        let text = |id: String| match self.texts.get(&id).filter(|text| !text.is_empty()) {
            Some(text) => Ok(text.as_str()),
            None => Err(self.items.location_of(item).error(
                format_args!("the page `{id}` has no text"),
                "only pages from a template with sections or blocks have one; leave out <option page_text>",
            )),
        };
        item.page_ids().into_iter().map(text).collect()
    }

    /// What goes before the item's prompt: each page's text between numbered tags.
    pub fn before_prompt(&self, item: &ItemRow) -> Result<String> {
        let tagged = |(number, text): (usize, &str)| format!("<document {number}>\n{text}\n</document {number}>\n\n");
        Ok((1..).zip(self.of(item)?).map(tagged).collect())
    }
}
