//! Recognises files that took money or people's time to make, by their contents and their neighbours.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::panic::catch_unwind;
use std::path::Path;

use calamine::{DataType, Reader, Xlsx};
use polars::prelude::{ParquetReader, SerReader};

use crate::base::text::{ascii_key, regex};

/// How much of a text file is searched for its columns.
const HEAD_BYTES: u64 = 1 << 20;
/// A header may stand under a title.
const HEADER_LINES: usize = 10;

const RESPONSES: &str = "a model's responses";

/// Columns, as [`ascii_key`] spells them, and what a table holds that has them all.
const COLUMNS: [(&[&str], &str); 13] = [
    (&["key", "reply"], "a model's saved replies"),
    (&["row", "response"], "a rating sheet"),
    (&["response"], RESPONSES),
    (&["customid", "result"], RESPONSES),
    (&["responses"], RESPONSES),
    (&["output"], RESPONSES),
    (&["completion"], RESPONSES),
    (&["prediction"], RESPONSES),
    (&["generatedtext"], RESPONSES),
    (&["score", "content"], "a judge's grades"),
    (&["ifprivacy"], "a judge's grades"),
    (&["rater"], "people's ratings"),
    (&["annotator"], "people's ratings"),
];

/// What the file at `path` holds, if it exists and must not be replaced.
pub(super) fn contents(path: &Path) -> Option<&'static str> {
    if !path.is_file() {
        return None;
    }
    by_neighbours(path).or_else(|| by_columns(path)).or_else(|| is_responses_by_id(path).then_some(RESPONSES))
}

fn by_neighbours(path: &Path) -> Option<&'static str> {
    let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
    let is_crawl = |folder: &Path| folder.join("index.jsonl").is_file() && folder.join("bodies").is_dir();
    let in_crawl = |folder: &Path| {
        is_crawl(folder) && ["index.jsonl", "bodies", "sources"].iter().any(|own| path.starts_with(folder.join(own)))
    };
    if path.ancestors().any(in_crawl) {
        return Some("a part of a crawl");
    }
    if has_extension(path, &["toml"]) || name == "places.tsv" {
        return Some("a recipe, a template or a part of a locale pack");
    }
    let names_it = |template: &Path| {
        let text = fs::read_to_string(template).unwrap_or_default();
        ['"', '\''].iter().any(|quote| text.contains(&format!("{name}{quote}")))
    };
    // A template may keep its pages in a folder beside it.
    let mut neighbours =
        folder.ancestors().take(2).flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let is_page = has_extension(path, &["png", "jpg", "jpeg"])
        && neighbours.any(|other| has_extension(&other, &["toml"]) && names_it(&other));
    is_page.then_some("a page of a template")
}

fn by_columns(path: &Path) -> Option<&'static str> {
    if has_extension(path, &["html", "htm", "svg", "md", "tex"]) {
        return None;
    }
    let columns: HashSet<String> = column_names(path)?.iter().map(|name| ascii_key(name)).collect();
    // A coreset of any such table is only a copy of some of its rows.
    if columns.contains("weight") {
        return None;
    }
    let found = COLUMNS.iter().find(|(names, _)| names.iter().all(|name| columns.contains(*name)));
    // The marks that `score` writes have a `condition`, and can be made again.
    let is_grade = |name: &String| regex!("^(score$|grade$|total$|relevance$|human|judge)").is_match(name);
    let has_grades = columns.iter().any(is_grade) && !columns.contains("condition");
    found.map(|(_, contents)| *contents).or(has_grades.then_some("grades or ratings"))
}

/// Whatever may be a column's name. The file need not be a sound table: one that a kill cut short is still paid for.
fn column_names(path: &Path) -> Option<Vec<String>> {
    let mut head = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    if head.starts_with(b"PAR1") {
        let schema = catch_unwind(|| ParquetReader::new(File::open(path).ok()?).schema().ok()).ok()??;
        return Some(schema.iter_names().map(ToString::to_string).collect());
    }
    if head.starts_with(b"PK") {
        return workbook_headers(path);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&head);
    if regex!(r"^[\s\[]*\{").is_match(&text) {
        let keys = regex!(r#"[{,]\s*"([^"\\]+)"\s*:"#).captures_iter(&text);
        return Some(keys.map(|found| found[1].to_owned()).collect());
    }
    let lines = text.lines().filter(|line| line.contains(char::is_alphanumeric)).take(HEADER_LINES);
    lines
        .map(|line| line.split([',', ';', '\t', '|']).map(str::to_owned).collect::<Vec<_>>())
        .find(|row| is_header(row))
}

fn is_header(cells: &[String]) -> bool {
    cells.iter().any(|cell| ascii_key(cell).ends_with("id") || ascii_key(cell) == "row")
}

/// The headers of all its worksheets.
fn workbook_headers(path: &Path) -> Option<Vec<String>> {
    let mut workbook: Xlsx<_> = calamine::open_workbook(path).ok()?;
    let mut headers = Vec::new();
    for name in workbook.sheet_names() {
        let Ok(mut cells) = workbook.worksheet_cells_reader(&name) else { continue };
        let mut rows = vec![Vec::new(); HEADER_LINES];
        while let Ok(Some(cell)) = cells.next_cell()
            && let Some(row) = rows.get_mut(cell.get_position().0 as usize)
        {
            row.extend(cell.get_value().as_string());
        }
        headers.extend(rows.into_iter().find(|row| is_header(row)).unwrap_or_default());
    }
    Some(headers)
}

/// Whether it is one JSON object of `{id: response}`.
fn is_responses_by_id(path: &Path) -> bool {
    let read = || serde_json::from_reader::<_, HashMap<String, String>>(BufReader::new(File::open(path).ok()?)).ok();
    has_extension(path, &["json"]) && read().is_some_and(|by_id| !by_id.is_empty())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
