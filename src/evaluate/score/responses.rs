//! Reads responses, ours or the user's, and ties each to its item.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::batch_results;
use super::replies::{Models, Reply, run_name};
use super::response_row::{self, ResponseRow};
use super::settings::Settings;
use crate::base::content::File;
use crate::base::error::{Location, Result};
use crate::base::log::whole_length;
use crate::dataset::table::{self, ReadOptions, Request};
use crate::evaluate::items::{Items, Origin};
use crate::evaluate::response::{FUNCTION, ROW_START};
use crate::evaluate::scorer::Scoring;

/// One file's rows.
struct ResponseFile {
    location: Location,
    /// What the model is called if the rows do not say.
    name: String,
    rows: Vec<ResponseRow>,
    is_from_batch: bool,
}

/// Reads `files`, each with its label if it has one. A column called `compared` counts among a row's settings.
pub(super) fn read(
    files: &[(&Path, Option<&str>)],
    compared: Option<&str>,
    reading: &ReadOptions,
    items: &Items,
    scoring: &Scoring,
    notes: &mut Vec<String>,
) -> Result<Models> {
    let positions = items.positions();
    let mut reader = Reader { items, scoring, positions, compared, models: Models::default(), notes };
    let mut opened = files.iter().map(|(path, _)| reader.open(path, reading)).collect::<Result<Vec<_>>>()?;
    // A row of the same file is the best guide to a failure's model.
    opened
        .iter_mut()
        .filter(|file| file.is_from_batch)
        .for_each(|file| batch_results::name_failures(file.rows.iter_mut()));
    batch_results::name_failures(opened.iter_mut().filter(|file| file.is_from_batch).flat_map(|file| &mut file.rows));
    opened.into_iter().zip(files).try_for_each(|(file, (_, label))| reader.add_file(file, *label))?;
    reader.models.all.iter_mut().for_each(|model| model.find_unclosed_reasoning());
    Ok(reader.models)
}

struct Reader<'a> {
    items: &'a Items,
    scoring: &'a Scoring,
    positions: HashMap<&'a str, usize>,
    compared: Option<&'a str>,
    models: Models,
    notes: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn open(&mut self, path: &Path, reading: &ReadOptions) -> Result<ResponseFile> {
        let mut file = reading.file(path)?;
        let (location, name) = (file.location(), table::name_of(path));
        if let Some(rows) = batch_results::rows(&file, self.items)? {
            return Ok(ResponseFile { location, name, rows, is_from_batch: true });
        }
        let whole = whole_length(&file.bytes, ROW_START);
        if whole < file.bytes.len() && file.bytes.starts_with(b"{") {
            file = File { name: file.name.clone(), bytes: file.bytes[..whole].to_vec().into() }.into();
            self.notes.push(format!(
                "{location}: the last line is cut short and is left out; run the same `ask` again to repair it"
            ));
        }
        let columns = response_row::columns(self.compared.as_slice());
        let rows = response_row::rows(&table::open_by_id(&file, Request::columns(&columns, reading))?, &columns)?;
        location.require(!rows.is_empty(), "there are no responses", "give a table with a header and rows")?;
        Ok(ResponseFile { location, name, rows, is_from_batch: false })
    }

    fn add_file(&mut self, file: ResponseFile, label: Option<&str>) -> Result<()> {
        let ResponseFile { location, name, rows, is_from_batch } = file;
        let first_model = rows.iter().map(|row| row.model.as_str()).find(|model| !model.is_empty());
        let has_one_model = rows.iter().all(|row| row.model.is_empty() || Some(&*row.model) == first_model);
        location.require(
            label.is_none() || has_one_model || is_from_batch,
            "this holds the responses of several models, which one label would pool",
            "leave out <option labels>",
        )?;
        let mut unmatched = Vec::new();
        for row in &rows {
            let is_unnamed = first_model.is_none() || (is_from_batch && row.model.is_empty());
            let model = label.unwrap_or(if is_unnamed { &name } else { &row.model });
            let place = location.line(row.line);
            match self.item_of(row, &place)? {
                Some(at) => self.add(row, at, model, &place)?,
                None => unmatched.push(row.id.as_str()),
            }
        }
        let (count, total, first) = (unmatched.len(), rows.len(), unmatched.first().copied().unwrap_or(""));
        let hint = format_args!("score the items that were asked; the first response is to `{first}`");
        location.require(count < total, "none of the responses matches any of these items", hint)?;
        if count > 0 {
            self.notes.push(format!(
                "{location}: {count} of {total} responses are to other items, such as `{first}`, and are left out"
            ));
        }
        Ok(())
    }

    /// The position of the row's item. It may have none if the items may be a part of what was asked.
    fn item_of(&self, row: &ResponseRow, location: &Location) -> Result<Option<usize>> {
        let ResponseRow { id, item_hash, fingerprint, .. } = row;
        let same_dataset = "score the dataset and version that was asked";
        // pandas turns a column of whole numbers into floats once it has a gap.
        let as_whole = || self.positions.get(id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok())?);
        let at = self.positions.get(id.as_str()).or_else(as_whole).copied();
        if let Origin::Dataset { dataset, is_subset } = &self.items.origin {
            // A batch's result has only the start of the fingerprint.
            let ours = dataset.manifest.lineage().any(|own| own.starts_with(fingerprint));
            location.require(
                ours,
                format_args!("this response is to another dataset than {}", self.items.location),
                same_dataset,
            )?;
            location.require(at.is_some() || *is_subset, format_args!("no item has the id `{id}`"), same_dataset)?;
        }
        let changed = at.is_some_and(|at| !item_hash.is_empty() && *item_hash != self.items.all[at].digest());
        location.require(
            !changed,
            format_args!("`{id}` had another prompt or answer when it was asked"),
            same_dataset,
        )?;
        Ok(at)
    }

    fn add(&mut self, row: &ResponseRow, at: usize, model: &str, location: &Location) -> Result<()> {
        location.require(!model.is_empty(), "the model is empty", "name the model in every row")?;
        let recorded: Value = serde_json::from_str(&row.settings).unwrap_or_else(|_| row.settings.as_str().into());
        let mut settings = Settings::of(&recorded, &row.model);
        if let Some(column) = self.compared {
            settings.set(column, &row.level);
        }
        let position = self.models.find_or_add(model, settings)?;
        // A function may give all that `generate` returned, which starts with the prompt.
        let samples = row.samples(&self.items.all[at], self.scoring, recorded["provider"] == FUNCTION, location)?;
        for (number, sample) in samples.iter().enumerate() {
            let mut reply = Reply::new(sample, location.clone());
            reply.earlier = row.earlier_replies();
            reply.blind = recorded["no_image"] == true;
            reply.page_text = recorded["page_text"] == true;
            reply.memory_in_context = !recorded["memory_in_context"].is_null();
            let run = match samples.len() {
                1 => run_name(&row.run),
                _ if table::is_missing(&row.run) => number.to_string(),
                _ => format!("{}.{number}", run_name(&row.run)),
            };
            self.models.all[position].add(at, &row.id, run, reply)?;
        }
        Ok(())
    }
}
