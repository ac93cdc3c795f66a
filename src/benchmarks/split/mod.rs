//! A dataset with new splits, as a new version of its parent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::derived::{self, Derivation};
use super::{Benchmark, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::code_span;
use crate::curate::split::{self, Parts, SplitOptions};
use crate::dataset::{Blueprint, Split, SplitEntry};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/split.toml"));

pub(super) static BENCHMARK: Benchmark =
    Benchmark { can_be_split: false, path_keys: &["input"], ..Benchmark::new("split", RECIPE_TEXT, plan, None) };

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    split: SplitOptions,
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let Settings { name, license, seed, split: mut options, .. } = keys.read()?;
    options.seed = seed;
    of(&split::split(&options)?, Some((name, license)), inputs)
}

/// Without a name and a licence, or with an empty licence, it takes them from its parent.
pub(crate) fn of(parts: &Parts, named: Option<(String, String)>, inputs: &mut Inputs) -> Result<Blueprint> {
    let (excerpts, mut options) = (parts.excerpts(), parts.options.clone());
    let Some((first, parent)) = excerpts.first().map(|(_, rows)| (rows.split.clone(), Arc::clone(&rows.dataset)))
    else {
        return Err(derived::not_a_dataset(&options.input, "write its parts as files"));
    };
    let manifest = &parent.manifest;
    let (name, license) = named.unwrap_or((manifest.name.clone(), String::new()));
    // The input may mean "the newest version", which this build will become. So the recipe names the exact folder.
    options.input = parent.folder.clone();
    inputs.0.clone_from(&parts.inputs.0);
    let is_used = |split: &&SplitEntry| match &options.split {
        Some(only) => split.split == *only,
        None => split.subset_of.is_none(),
    };
    let (used, unused): (Vec<_>, Vec<_>) =
        manifest.splits.iter().filter(|split| split.table == first.table).partition(is_used);
    let mut notes = parts.notes.clone();
    notes.extend(
        unused.iter().map(|split| format!("the split `{}` is not copied from the original dataset", split.split)),
    );
    let derivation = Derivation {
        parent: &parent,
        table: &first.table,
        splits: used.iter().map(|split| split.split.as_str()).collect(),
        tags: &["privacy", "benchmark"],
        summary: format!(
            "New splits of `{}` in {}, whose fingerprint is `{}`.",
            first.table,
            code_span(&manifest.name),
            manifest.fingerprint
        ),
        card: include_str!("card.md"),
        report: parts.to_string(),
        notes,
        warnings: parts.warnings.clone(),
    };

    let others = derived::other_tables(&parent, &[&first.table]);
    let previews = derived::previews(excerpts.iter().map(|(_, rows)| rows).chain(&others));
    let declared = SplitEntry { subset_of: None, ..first.clone() };
    let own = excerpts.into_iter().map(|(name, rows)| Ok(Split::copied(name, rows)?.declared_as(&declared)));
    let splits = own.chain(others.into_iter().map(derived::as_in_parent)).collect::<Result<_>>()?;
    let (benchmark, license, seed) = (BENCHMARK.name.to_owned(), derived::license(license, &parent)?, options.seed);
    derivation.blueprint(resolved(&Settings { benchmark, name, license, seed, split: options })?, splits, previews)
}
