//! Exports rows with their cells unchanged, as JSON Lines, CSV or WebDataset shards.

use std::io::{self, Write};

use serde_json::Value;

use super::folder::{Folder, safe};
use super::rows::{Batch, ExportRow, Rows};
use crate::base::error::Result;
use crate::dataset::row::Kind;
use crate::dataset::table::{csv_line, json_line};
use crate::dataset::{CARD, Config, export_card};

/// How many rows Polars and `datasets` guess types from.
const POLARS_WINDOW: usize = 100;
const WEBDATASET_WINDOW: usize = 5;

/// Each split's lead rows, which are written first.
struct Order {
    /// The lead rows of each split that is still to come, as a stack: the next split's are last.
    leads: Vec<Vec<(usize, ExportRow)>>,
    /// The positions of the current split's lead rows, which are not written again.
    written: Vec<usize>,
    has_moved: bool,
}

impl Order {
    fn new(rows: &mut Rows<'_>, window: usize, pictured: bool) -> Result<Self> {
        let mut leads = Vec::new();
        for split in rows.splits.clone().into_iter().rev() {
            leads.push(rows.lead_rows(split, window, pictured)?);
        }
        let has_moved = leads.iter().any(|lead| lead.iter().enumerate().any(|(to, (from, _))| to != *from));
        Ok(Self { leads, written: Vec::new(), has_moved })
    }

    /// What to write for a batch whose first row is at `first` in its split. Each row has its own position there.
    fn arrange(&mut self, first: usize, rows: Vec<ExportRow>) -> Vec<(usize, ExportRow)> {
        let mut arranged = Vec::new();
        if first == 0 {
            arranged = self.leads.pop().unwrap_or_default();
            self.written = arranged.iter().map(|(at, _)| *at).collect();
        }
        arranged.extend((first..).zip(rows).filter(|(at, _)| !self.written.contains(at)));
        arranged
    }

    fn notes(&self) -> Vec<String> {
        let note = "a few rows are moved to the start, so that readers that guess types see a value in every column";
        if self.has_moved { vec![note.to_owned()] } else { Vec::new() }
    }
}

/// A file for each table and split. A row with pages has the paths of their images.
pub(super) fn lines(as_csv: bool, rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let (has_images, mut order) = (rows.has_images(), Order::new(rows, POLARS_WINDOW, false)?);
    rows.each(|Batch { split, first, rows, .. }| {
        let mut bytes = Vec::new();
        for (_, mut row) in order.arrange(first, rows) {
            let paths = folder.image_paths(&row.pages)?;
            if row.lists_pages() {
                row.cells.insert("images".to_owned(), paths.into());
            } else if has_images && (split.table == "pages" || row.cells.contains_key("page_id")) {
                row.cells.insert("image".to_owned(), paths.into_iter().next().into());
            }
            if as_csv && first == 0 && bytes.is_empty() {
                csv_line(&row.cells.keys().collect::<Vec<_>>(), &mut bytes)?;
            }
            if as_csv { csv_line(&row.cells, &mut bytes)? } else { json_line(&row.cells, &mut bytes)? }
        }
        folder.write(
            &format!("{}-{}.{}", safe(&split.table), safe(&split.split), if as_csv { "csv" } else { "jsonl" }),
            bytes,
        )
    })?;
    let mut notes = order.notes();
    if as_csv {
        notes.push(
            "lists and records are JSON, and text that a spreadsheet would run starts with an apostrophe".to_owned(),
        );
    }
    Ok(notes)
}

/// A sample's key is its row number and not its id, since WebDataset ends a key at its first dot. Every image has the
/// extension of the first, since `datasets` drops those that have another.
pub(super) fn webdataset(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let mut order = Order::new(rows, WEBDATASET_WINDOW, true)?;
    let (mut extension, mut is_mixed, mut kind) = (None, false, Kind::Record(Vec::new()));
    let mut most_pages = 0;
    rows.each(|Batch { split, number, first, rows, table }| {
        kind = table.kind();
        let rows = order.arrange(first, rows);
        if rows.is_empty() {
            return Ok(());
        }
        folder.append(&format!("{}-{number:05}.tar", safe(&split.split)), |file| {
            let mut shard = tar::Builder::new(file);
            for (at, row) in rows {
                let key = format!("{}-{at:09}", safe(&split.split));
                append(&mut shard, &format!("{key}.json"), Value::from(row.cells).to_string().as_bytes())?;
                most_pages = most_pages.max(row.pages.len());
                for (at, page) in row.pages.iter().enumerate() {
                    let shared = *extension.get_or_insert(page.extension());
                    is_mixed |= shared != page.extension();
                    append(&mut shard, &format!("{key}.{}", image_key(at, shared)), &page.bytes)?;
                }
            }
            shard.finish()
        })
    })?;
    let images = (0..most_pages).filter_map(|at| Some((image_key(at, extension?).into(), Kind::Image)));
    let columns = [("json".into(), kind)].into_iter().chain(images);
    let kind = Kind::Record(columns.chain([("__key__".into(), Kind::Text), ("__url__".into(), Kind::Text)]).collect());
    let splits = rows.splits.iter().map(|split| (split.split.clone(), format!("{}-*.tar", safe(&split.split))));
    let config = Config { name: "default", splits: splits.collect(), kind: &kind };
    folder.write(CARD, export_card(rows.dataset, &rows.splits[0].table, config)?)?;

    let mut notes = order.notes();
    notes.extend(extension.map(|extension| format!("each sample has `json`, and `{extension}` if it has a page")));
    if let Some(extension) = extension.filter(|_| most_pages > 1) {
        notes.push(format!("a sample's later pages are `2.{extension}`, `3.{extension}` and so on"));
    }
    if is_mixed {
        notes.push("that one key holds both PNG and JPEG files; PIL tells them apart by their contents".to_owned());
    }
    Ok(notes)
}

/// The key of a sample's image at this position, from 0.
fn image_key(at: usize, extension: &str) -> String {
    if at == 0 { extension.to_owned() } else { format!("{}.{extension}", at + 1) }
}

fn append(shard: &mut tar::Builder<impl Write>, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut header = tar::Header::new_ustar();
    header.set_size(bytes.len() as u64);
    header.set_mode(0o644);
    header.set_mtime(0);
    shard.append_data(&mut header, name, bytes)
}
