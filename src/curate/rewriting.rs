//! What `clean` and `split` share in writing a user's table back.

use std::path::Path;

use super::audit::{AuditedTable, Corpus, quoted, rows_with_repeated_id};
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::text::number;
use crate::dataset::table::{IMAGES, ImageAt, Table, extension, find_image};
use crate::dataset::{MANIFEST, PAGE_COLUMNS};

/// The files that were read. A dataset's manifest stands for all of its own.
pub(super) fn inputs<'a>(corpora: impl Iterator<Item = &'a Corpus>) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    for corpus in corpora {
        match corpus.dataset() {
            Some(dataset) => inputs.note(&dataset.folder.join(MANIFEST))?,
            None => corpus.files().filter(|path| path.is_file()).try_for_each(|path| inputs.note(&path))?,
        }
    }
    Ok(inputs)
}

/// A note on the columns that rows were compared by.
pub(super) fn compared_by(table: &AuditedTable) -> String {
    let columns = table.roles.text.iter().chain(&table.roles.context).map(|at| &table.columns[*at]);
    let mut names: Vec<String> =
        columns.filter(|column| column.is_filled()).map(|column| quoted(&column.name)).collect();
    if table.column(IMAGES.headers).or(table.filled(&PAGE_COLUMNS)).is_some() {
        names.retain(|_| table.roles.text.is_some());
        names.push("their images".to_owned());
    }
    format!("rows are compared by {}", names.join(", "))
}

/// A note if some of `rows` have the id of an earlier one in their split.
pub(super) fn repeated_ids(table: &AuditedTable, rows: &[usize]) -> Option<String> {
    let (ids, repeats) = rows_with_repeated_id(table, rows)?;
    let example = quoted(ids.cell(*repeats.first()?));
    Some(format!(
        "{} of the rows have the {} of an earlier row, such as {example}; `coreset`, `ask` and `score` need each row \
         to have its own",
        number(repeats.len()),
        quoted(&ids.name)
    ))
}

/// `whole` with the types that the file `out` should give it. They are settled on all rows, so that its parts agree.
pub(super) fn typed_for(whole: &Table, out: &Path) -> Result<Table> {
    whole.require_lossless(out)?;
    match extension(out).as_str() {
        "csv" | "tsv" => Ok(whole.clone()),
        "parquet" => whole.clone().with_numbers_parsed().with_types(),
        _ => Ok(whole.clone().with_numbers_parsed()),
    }
}

/// What the user should know about the rows of `source` that were `written` to `out`.
pub(super) fn notes(source: &AuditedTable, written: &Table, out: &Path) -> Vec<String> {
    let mut notes = Vec::new();
    let formulas = if ["csv", "tsv"].contains(&extension(out).as_str()) { written.formula_count() } else { 0 };
    if formulas > 0 {
        notes.push(format!(
            "cells that a spreadsheet would run as formulas have a leading apostrophe in {}: {}. Parquet, JSON Lines \
             and .xlsx keep them as they are",
            out.display(),
            number(formulas)
        ));
    }
    let is_found = |cell: &str, table: &Path| matches!(find_image(cell, table), ImageAt::File(_));
    let first_image =
        source.filled(IMAGES.headers).and_then(|names| names.cells().enumerate().find(|(_, name)| !name.is_empty()));
    if first_image.is_some_and(|(row, name)| is_found(name, &source.file(row).source.path) && !is_found(name, out)) {
        notes.push(format!("the rows name image files, which were not copied: put them beside {}", out.display()));
    }
    notes
}
