//! A coreset of a dataset as a dataset of its own, with the rows of the other tables that it refers to.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::derived::{self, Derivation};
use super::{Benchmark, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::{code_span, number};
use crate::curate::coreset::{self, Coreset, CoresetOptions};
use crate::dataset::table::{Column, Row};
use crate::dataset::{Blueprint, Excerpt, PAGE_COLUMNS, Split, page_ids};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/coreset.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    can_be_split: false,
    path_keys: &["input", "scores"],
    ..Benchmark::new("coreset", RECIPE_TEXT, plan, None)
};

const SPLIT: &str = "coreset";
/// The positions of the columns that [`referred`] reads from each table.
const ID: usize = 0;
const PAGE: usize = 1;
const PERSON: usize = 2;
const DOCUMENT: usize = 3;
/// Each entry is a table, its key column, and the column by which other rows refer to that key. A row is kept if a kept
/// row refers to it. Each table refers only to those after it.
const REFERRED: [(&str, usize, usize); 4] =
    [("documents", ID, DOCUMENT), ("captions", PERSON, PERSON), ("pages", ID, PAGE), ("people", ID, PERSON)];

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    coreset: CoresetOptions,
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let Settings { name, license, seed, coreset: mut options, .. } = keys.read()?;
    options.seed = seed;
    of(&coreset::coreset(&options)?, Some((name, license)), inputs)
}

/// Without a name and a licence, or with an empty licence, it takes them from its parent.
pub(crate) fn of(coreset: &Coreset, named: Option<(String, String)>, inputs: &mut Inputs) -> Result<Blueprint> {
    let chosen =
        coreset.excerpt().ok_or_else(|| derived::not_a_dataset(&coreset.options.input, "write its coreset as rows"))?;
    let (dataset, mut options) = (Arc::clone(&chosen.dataset), coreset.options.clone());
    let manifest = &dataset.manifest;
    let (name, license) = named.unwrap_or((format!("{}-{SPLIT}", manifest.name), String::new()));
    let license = derived::license(license, &dataset)?;
    // The input may mean "the newest version", which changes with later builds. So the recipe names the exact folder.
    options.input = dataset.folder.clone();
    inputs.0.clone_from(&coreset.inputs.0);

    let others = referred(&chosen)?;
    let mut notes = coreset.notes.clone();
    if others.iter().any(|other| other.split.table == "captions") {
        notes.push(
            "`captions` holds only the people that these items ask about, so fine-tune on the full dataset's `captions`"
                .to_owned(),
        );
    }
    let previews = derived::previews([&chosen].into_iter().chain(&others));
    let source = chosen.split.clone();
    let mut splits = vec![Split::copied(SPLIT, chosen)?];
    for other in others {
        let (name, altered) = (other.split.split.clone(), other.split.altered);
        let mut split = Split::copied(&name, other)?;
        split.altered = altered;
        splits.push(split);
    }
    let derivation = Derivation {
        parent: &dataset,
        table: &source.table,
        splits: vec![&source.split],
        tags: &["privacy", "benchmark", "coreset"],
        summary: format!(
            "A coreset: {} of the {} rows of `{}`/`{}` in {}, whose fingerprint is `{}`.",
            number(coreset.rows.len()),
            number(coreset.input_rows()),
            source.table,
            source.split,
            code_span(&manifest.name),
            manifest.fingerprint
        ),
        card: include_str!("card.md"),
        report: coreset.to_string(),
        notes,
        warnings: coreset.warnings.clone(),
    };
    let (benchmark, seed) = (BENCHMARK.name.to_owned(), options.seed);
    derivation.blueprint(resolved(&Settings { benchmark, name, license, seed, coreset: options })?, splits, previews)
}

/// The rows of the other tables that `chosen` needs, in the order of the parent's splits.
fn referred(chosen: &Excerpt) -> Result<Vec<Excerpt>> {
    let dataset = &chosen.dataset;
    let columns = [["id"].as_slice(), &PAGE_COLUMNS, &["person_id"], &["document"]]
        .map(|headers| Column { headers, required: false });
    let keys = |table: &str, split: &str| dataset.rows(table, Some(split), &columns);
    let mut needed: [HashSet<String>; 4] = Default::default();
    let need = |needed: &mut [HashSet<String>; 4], row: &Row| {
        needed.iter_mut().zip(&row.cells).for_each(|(values, cell)| values.extend([cell.clone()]));
        needed[PAGE].extend(page_ids(&row.cells[PAGE]));
    };
    let all = keys(&chosen.split.table, &chosen.split.split)?;
    chosen.rows.iter().for_each(|row| need(&mut needed, &all[*row]));

    let own = REFERRED.iter().position(|(table, ..)| *table == chosen.split.table);
    let mut kept = BTreeMap::new();
    for (table, key, reference) in &REFERRED[own.map_or(0, |at| at + 1)..] {
        for (at, split) in dataset.manifest.splits.iter().enumerate().filter(|(_, split)| split.table == *table) {
            let all = keys(table, &split.split)?;
            let rows: Vec<usize> =
                (0..all.len()).filter(|row| needed[*reference].contains(&all[*row].cells[*key])).collect();
            rows.iter().for_each(|row| need(&mut needed, &all[*row]));
            kept.insert(at, Excerpt::new(dataset, std::slice::from_ref(split), rows));
        }
    }
    Ok(kept.into_values().filter(|excerpt| excerpt.len() > 0).collect())
}
