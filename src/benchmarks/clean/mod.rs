//! A cleaned dataset as a new version of its parent, with the rows that were removed in a table of their own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::derived::{self, Derivation};
use super::{Benchmark, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::code_span;
use crate::curate::clean::{self, CleanOptions, Cleaned};
use crate::dataset::{Blueprint, Split};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/clean.toml"));
const REMOVED: &str = "removed";

pub(super) static BENCHMARK: Benchmark = Benchmark {
    can_be_split: false,
    path_keys: &["input", "against"],
    ..Benchmark::new("clean", RECIPE_TEXT, plan, None)
};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    clean: CleanOptions,
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let Settings { name, license, clean: options, .. } = keys.read()?;
    of(&clean::clean(&options)?, Some((name, license)), inputs)
}

/// Without a name and a licence, or with an empty licence, it takes them from its parent.
pub(crate) fn of(cleaned: &Cleaned, named: Option<(String, String)>, inputs: &mut Inputs) -> Result<Blueprint> {
    let (excerpts, mut options) = (cleaned.excerpts(), cleaned.options.clone());
    let Some((first, parent)) = excerpts.first().map(|(split, kept, _)| (*split, Arc::clone(&kept.dataset))) else {
        return Err(derived::not_a_dataset(&options.input, "write its rows to a file"));
    };
    let manifest = &parent.manifest;
    let (name, license) = named.unwrap_or((manifest.name.clone(), String::new()));
    // The input may mean "the newest version", which this build will become. So the recipe names the exact folder.
    options.input = parent.folder.clone();
    inputs.0.clone_from(&cleaned.inputs.0);
    let derivation = Derivation {
        parent: &parent,
        table: &first.table,
        splits: excerpts.iter().map(|(split, ..)| split.split.as_str()).collect(),
        tags: &["privacy", "benchmark"],
        summary: format!(
            "A cleaned version of {}, whose fingerprint is `{}`.",
            code_span(&manifest.name),
            manifest.fingerprint
        ),
        card: include_str!("card.md"),
        report: cleaned.to_string(),
        notes: cleaned.notes.clone(),
        warnings: Vec::new(),
    };

    // What an earlier cleaning removed stays in the parent.
    let others = derived::other_tables(&parent, &[&first.table, REMOVED]);
    let previews = derived::previews(excerpts.iter().map(|(_, kept, _)| kept).chain(&others));
    let (mut splits, mut removed) = (Vec::new(), Vec::new());
    for (entry, kept, gone) in excerpts {
        if kept.len() > 0 {
            splits.push(Split::copied(&entry.split, kept)?.declared_as(entry));
        }
        if gone.len() > 0 {
            let mut split = Split::copied(&entry.split, gone)?;
            split.table = REMOVED.to_owned();
            removed.push(split);
        }
    }
    splits.extend(others.into_iter().map(derived::as_in_parent).collect::<Result<Vec<_>>>()?);
    splits.extend(removed);
    let (benchmark, license) = (BENCHMARK.name.to_owned(), derived::license(license, &parent)?);
    derivation.blueprint(resolved(&Settings { benchmark, name, license, seed: 0, clean: options })?, splits, previews)
}
