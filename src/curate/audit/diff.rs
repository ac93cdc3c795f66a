//! What changed between two versions of a dataset: the recipe, the inputs, the rows and the balance.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::balance::{Comparison, Distance};
use super::content::hash;
use super::corpus::{Choices, Corpus};
use super::finding::percent;
use super::{factors, mix_of};
use crate::base::error::Result;
use crate::base::text::{self, clipped, number};
use crate::dataset::StoredDataset;
use crate::dataset::table::{self, ReadOptions, Request, Shape, Text, counts};

const EXAMPLES: usize = 3;

/// What [`diff`] found. It displays as a summary, and serialises with every id.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether the two have one fingerprint.
    pub identical: bool,
    recipe: Vec<Change>,
    /// By their hashes, and the tool's version.
    inputs: Vec<Change>,
    /// Only the splits that differ.
    rows: Vec<RowChanges>,
    /// Of the first table: how far each factor's mix has moved.
    balance: BTreeMap<String, Distance>,
}

#[derive(Clone, Debug, Serialize)]
struct Change {
    key: String,
    before: Option<String>,
    after: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct RowChanges {
    table: String,
    split: String,
    added: Vec<String>,
    removed: Vec<String>,
    changed: Vec<String>,
    unchanged: usize,
    /// How many of the changed rows differ in each.
    columns: BTreeMap<String, usize>,
}

/// Compares two datasets. Rows are matched by their ids, within each split.
///
/// # Errors
///
/// If either is no dataset, or is damaged.
pub fn diff(before: impl AsRef<Path>, after: impl AsRef<Path>) -> Result<Diff> {
    let (old, new) = (StoredDataset::open(before.as_ref())?, StoredDataset::open(after.as_ref())?);
    let inputs = |dataset: &StoredDataset| {
        let hashes = dataset.manifest.inputs.iter().map(|(path, hash)| (path.clone(), hash.chars().take(12).collect()));
        hashes.chain([("privforge".to_owned(), dataset.manifest.tool_version.clone())]).collect()
    };
    let splits: BTreeSet<_> =
        [&old, &new].iter().flat_map(|one| &one.manifest.splits).map(|split| (&split.table, &split.split)).collect();
    let rows = splits.into_iter().map(|(table, split)| RowChanges::new(&old, &new, table, split));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let mut diff = Diff {
        identical: old.manifest.fingerprint == new.manifest.fingerprint,
        recipe: changes(recipe(&old)?, recipe(&new)?),
        inputs: changes(inputs(&old), inputs(&new)),
        rows: rows.into_iter().filter(|rows| rows.added.len() + rows.removed.len() + rows.changed.len() > 0).collect(),
        balance: BTreeMap::new(),
    };
    let [old, new] = [old, new].map(|dataset| Corpus::of_dataset(dataset, Choices::NONE, false));
    let (old, new) = (&old?.tables[0], &new?.tables[0]);
    for factor in [old, new].into_iter().flat_map(|table| factors::find(table).0) {
        let moved = mix_of(new, &factor.name)
            .zip(mix_of(old, &factor.name))
            .and_then(|(new, old)| Distance::new(Comparison::Before, &new, &old));
        if let Some(moved) = moved.filter(|moved| moved.total_variation > 1e-9) {
            diff.balance.insert(factor.name, moved);
        }
    }
    Ok(diff)
}

/// Each dotted key and its value.
fn recipe(dataset: &StoredDataset) -> Result<BTreeMap<String, String>> {
    dataset.recipe_keys(|value| value.to_string())
}

fn changes(before: BTreeMap<String, String>, after: BTreeMap<String, String>) -> Vec<Change> {
    let keys: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let change =
        |key: &String| Change { key: key.clone(), before: before.get(key).cloned(), after: after.get(key).cloned() };
    keys.into_iter().map(change).filter(|change| change.before != change.after).collect()
}

impl RowChanges {
    fn new(old: &StoredDataset, new: &StoredDataset, table: &str, split: &str) -> Result<Self> {
        let mut rows = Self { table: table.to_owned(), split: split.to_owned(), ..Self::default() };
        let hashes = |dataset: &StoredDataset| {
            dataset.files(table, Some(split)).map(|file| file.sha256.clone()).collect::<BTreeSet<_>>()
        };
        let same = &hashes(old) & &hashes(new);
        rows.unchanged = new
            .files(table, Some(split))
            .filter(|file| same.contains(&file.sha256))
            .filter_map(|file| file.rows)
            .sum::<u64>() as usize;
        let mut columns = Vec::new();
        let [before, after] = [old, new].map(|dataset| digests(dataset, table, split, &same, &mut columns));
        let (before, after) = (before?, after?);
        let ids = |rows: &[(String, Vec<u64>)]| rows.iter().map(|(id, _)| Some(id)).collect::<Text>().series();
        let (old_ids, new_ids) = (ids(&before), ids(&after));
        for ((id, cells), old) in after.iter().zip(counts::lookup(&new_ids, &old_ids)) {
            let Some((_, old)) = old.map(|at| &before[at]) else {
                rows.added.push(id.clone());
                continue;
            };
            let differs = |at: &usize| cells.get(*at).unwrap_or(&0) != old.get(*at).unwrap_or(&0);
            let changed: Vec<usize> = (0..columns.len()).filter(differs).collect();
            changed.iter().for_each(|at| *rows.columns.entry(columns[*at].clone()).or_default() += 1);
            if changed.is_empty() { rows.unchanged += 1 } else { rows.changed.push(id.clone()) }
        }
        let matched = before.iter().zip(counts::lookup(&old_ids, &new_ids));
        rows.removed = matched.filter(|(_, new)| new.is_none()).map(|((id, _), _)| id.clone()).collect();
        Ok(rows)
    }
}

/// Each row's id and a hash of each of its cells, in the order of `columns`, but for the files that are the `same`.
fn digests(
    dataset: &StoredDataset,
    table: &str,
    split: &str,
    same: &BTreeSet<String>,
    columns: &mut Vec<String>,
) -> Result<Vec<(String, Vec<u64>)>> {
    let (mut rows, mut uses) = (Vec::new(), HashMap::new());
    for entry in dataset.files(table, Some(split)).filter(|file| !same.contains(&file.sha256)) {
        let file = dataset.read(entry)?;
        let cells = table::open(&file, Request::up_to(Shape::Vector, &[], ReadOptions::DEFAULT))?.readable()?;
        let images = table::images(&file)?;
        let new: Vec<String> = cells.headers.iter().filter(|header| !columns.contains(header)).cloned().collect();
        columns.extend(new);
        let (id, places) = (
            cells.named("id")?,
            columns.iter().map(|name| cells.headers.iter().position(|header| header == name)).collect::<Vec<_>>(),
        );
        for row in 0..cells.len() {
            let cell = |at: usize| match (cells.untrimmed(row, at), images.get(row)) {
                ("", Some(image)) if cells.headers[at] == "image" => hash(image),
                ("", _) => 0,
                (text, _) => hash(text),
            };
            // Rejects may repeat an id.
            let turn: &mut usize =
                uses.entry(cells.cell(row, id).to_owned()).and_modify(|turn| *turn += 1).or_insert(1);
            let id =
                if *turn > 1 { format!("{} #{turn}", cells.cell(row, id)) } else { cells.cell(row, id).to_owned() };
            rows.push((id, places.iter().map(|at| at.map_or(0, cell)).collect()));
        }
    }
    Ok(rows)
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.identical {
            return writeln!(f, "The two are the same dataset.");
        }
        for (title, changes) in [("Recipe", &self.recipe), ("Inputs", &self.inputs)] {
            writeln!(f, "{title}{}", if changes.is_empty() { ": no change" } else { "" })?;
            for Change { key, before, after } in changes {
                let [before, after] = [before, after]
                    .map(|value| value.as_deref().map_or("(none)".to_owned(), |value| clipped(value, 70)));
                writeln!(f, "  {key}: {before} -> {after}")?;
            }
        }
        writeln!(f, "Rows{}", if self.rows.is_empty() { ": no change" } else { "" })?;
        for rows in &self.rows {
            let kinds = [("added", &rows.added), ("removed", &rows.removed), ("changed", &rows.changed)];
            let counts = kinds.map(|(kind, ids)| format!("{} {kind}", number(ids.len()))).join(", ");
            writeln!(f, "  {}/{}: {counts}, {} unchanged", rows.table, rows.split, number(rows.unchanged))?;
            for (kind, ids) in kinds.iter().filter(|(_, ids)| !ids.is_empty()) {
                writeln!(
                    f,
                    "    {kind}: {}{}",
                    text::spaced(&ids[..ids.len().min(EXAMPLES)].join(", ")),
                    if ids.len() > EXAMPLES { ", ..." } else { "" }
                )?;
            }
            if !rows.columns.is_empty() {
                let columns: Vec<String> =
                    rows.columns.iter().map(|(name, count)| format!("{name} ({})", number(*count))).collect();
                writeln!(f, "    in the columns: {}", columns.join(", "))?;
            }
        }
        writeln!(f, "Balance{}", if self.balance.is_empty() { ": no change" } else { "" })?;
        self.balance.iter().try_for_each(|(name, moved)| {
            writeln!(f, "  {name} moved by {}: {} before", percent(moved.total_variation), moved.gap())
        })
    }
}
