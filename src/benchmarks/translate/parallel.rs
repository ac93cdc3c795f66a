//! The table of items in which each translation follows its original.

use std::collections::{HashMap, HashSet};

use super::input::{Input, language_of, worded_answer, yes_or_no};
use crate::base::error::Result;
use crate::dataset::table::{self, IDS, IMAGES, Table, entries};
use crate::evaluate::items::ItemRow;
use crate::generate::translate::Language;

/// The cells that a translation changes, or that a plain table needs to be scored in pairs.
#[derive(Clone)]
struct ItemCells {
    /// The position of the input's row that has its other cells.
    source: usize,
    id: String,
    case_id: String,
    locale: String,
    prompt: String,
    answer: Option<String>,
    answer_type: Option<String>,
    answer_key: Vec<String>,
    distractors: Vec<String>,
}

impl ItemCells {
    fn original(source: usize, item: &ItemRow) -> Self {
        let filled = |cell: &str| (!cell.is_empty()).then(|| cell.to_owned());
        let list = |column| Vec::from_iter(entries(item.get(column)).into_iter().filter(|entry| !entry.is_empty()));
        // A scorer knows only the English yes and no for what they are.
        let untyped = yes_or_no(item).filter(|_| item.get("answer_type").is_empty());
        Self {
            source,
            id: item.id.clone(),
            case_id: filled(item.get("case_id")).unwrap_or(item.id.clone()),
            locale: language_of(item).to_owned(),
            prompt: item.prompt.clone(),
            answer: filled(&item.answer),
            answer_type: untyped.map_or(filled(item.get("answer_type")), |_| Some("yes-no".to_owned())),
            answer_key: untyped.map_or(list("answer_key"), |is_yes| vec![if is_yes { "yes" } else { "no" }.to_owned()]),
            distractors: list("distractors"),
        }
    }

    /// `None` if one of its texts is not among the `sound` translations.
    fn translated(&self, item: &ItemRow, sound: &HashMap<&str, &str>, language: &Language) -> Option<Self> {
        let of = |english: &str| sound.get(english).map(|text| (*text).to_owned());
        let (id, locale) = (format!("{}-{}", self.id, language.locale), language.locale.clone());
        let mut row = Self { id, locale, prompt: of(&self.prompt)?, ..self.clone() };
        if let Some(is_yes) = yes_or_no(item) {
            let [right, wrong] = if is_yes { ["Yes", "No"] } else { ["No", "Yes"] };
            (row.answer, row.distractors) = (Some(of(right)?), vec![of(wrong)?]);
        } else if let Some(answer) = worded_answer(item) {
            row.answer = Some(of(answer)?);
        }
        Some(row)
    }
}

/// Also gives the ids of the English items that have no translation.
pub(super) fn items<'a>(
    input: &'a Input,
    sound: &HashMap<&str, &str>,
    language: &Language,
) -> Result<(Table, Vec<&'a str>)> {
    let (mut rows, mut failed) = (Vec::new(), Vec::new());
    for (at, item) in input.items.iter().enumerate() {
        let original = ItemCells::original(at, item);
        let is_english = input.english.binary_search(&at).is_ok();
        let translated = is_english.then(|| original.translated(item, sound, language)).flatten();
        if is_english && translated.is_none() {
            failed.push(item.id.as_str());
        }
        rows.extend([original].into_iter().chain(translated));
    }
    let mut seen = HashSet::new();
    if let Some(row) = rows.iter().find(|row| !seen.insert(&row.id)) {
        return Err(input
            .table
            .location
            .error(format_args!("a translation's id would be `{}`, which is taken", row.id), "rename that item"));
    }
    Ok((table_of(input, &rows)?, failed))
}

fn table_of(input: &Input, rows: &[ItemCells]) -> Result<Table> {
    fn column<C>(rows: &[ItemCells], cell: impl Fn(&ItemCells) -> C) -> Vec<C> {
        rows.iter().map(cell).collect()
    }
    let has = |name: &str| input.table.headers.iter().any(|header| table::is_same_header(header, name));
    let renamed = [&IDS[..], &["prompt", "question"], IMAGES.headers].map(|headers| input.table.optional(headers));
    let renamed: Vec<usize> = renamed.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let mut table = input.table.take(&column(rows, |row| row.source)).without(&renamed).readable()?;
    table = table.with_numbers_parsed().with_types()?;
    table = table.with_cells("id", &column(rows, |row| row.id.clone()))?;
    table = table.with_cells("case_id", &column(rows, |row| row.case_id.clone()))?;
    table = table.with_cells("locale", &column(rows, |row| row.locale.clone()))?;
    table = table.with_cells("prompt", &column(rows, |row| row.prompt.clone()))?;
    if has("language") {
        table = table.with_cells("language", &column(rows, |row| crate::base::language_code::code(&row.locale)))?;
    }
    if has("answer") {
        table = table.with_cells("answer", &column(rows, |row| row.answer.clone()))?;
    }
    if rows.iter().any(|row| row.answer_type.is_some()) {
        table = table.with_cells("answer_type", &column(rows, |row| row.answer_type.clone()))?;
        table = table.with_cells("answer_key", &column(rows, |row| row.answer_key.clone()))?;
        table = table.with_cells("distractors", &column(rows, |row| row.distractors.clone()))?;
    }
    match input.page_ids.iter().map(Vec::len).max() {
        None | Some(0) => Ok(table),
        Some(1) => table.with_cells("page_id", &column(rows, |row| input.page_ids[row.source].first().cloned())),
        Some(_) => table.with_cells("page_ids", &column(rows, |row| input.page_ids[row.source].clone())),
    }
}
