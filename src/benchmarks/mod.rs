//! The benchmarks. Each is a folder with its recipe, items, scorer, tables and card, and a line in [`BENCHMARKS`].
//! Imports `generate`, `curate`, `evaluate` and all below them.

pub(crate) mod clean;
pub(crate) mod coreset;
mod derived;
mod dossiers;
pub(crate) mod forms;
mod invented;
mod message;
pub(crate) mod mm_privacy;
mod policy_qa;
pub(crate) mod priv_iq;
pub(crate) mod registry;
mod semsi;
pub(crate) mod split;
pub(crate) mod translate;

pub(crate) use registry::Benchmark;
use serde::{Deserialize, Serialize};

use crate::base::config::{self, Keys};
use crate::base::confine::is_plain_name;
use crate::base::content::{File, Inputs};
use crate::base::error::{Error, Location, Result};
use crate::base::pattern::Pattern;
use crate::base::progress::Progress;
use crate::dataset::{Blueprint, Publication};

/// The registry. A new benchmark is a module beside this file, and a line here.
#[rustfmt::skip]
pub(crate) static BENCHMARKS: &[&Benchmark] = &[
    &mm_privacy::BENCHMARK,
    &semsi::BENCHMARK,
    &priv_iq::BENCHMARK,
    &policy_qa::BENCHMARK,
    &dossiers::BENCHMARK,
    &forms::BENCHMARK,
    &coreset::BENCHMARK,
    &clean::BENCHMARK,
    &split::BENCHMARK,
    &translate::BENCHMARK,
];

/// The keys that every recipe has. Each benchmark lists them again, to refuse all that it does not know.
#[derive(Deserialize)]
pub(crate) struct Common {
    pub benchmark: String,
    pub name: String,
    pub license: String,
    pub seed: u64,
}

impl Common {
    /// As they stand in the recipe that the dataset will carry.
    pub fn of(blueprint: &Blueprint) -> Result<Self> {
        let file = File { name: "the resolved recipe".to_owned(), bytes: blueprint.recipe.clone().into_bytes().into() };
        config::read(&file, "give a benchmark's settings the keys benchmark, name, license and seed")
    }
}

/// Fails if the recipe's rows are not functions of their index, so that its work cannot be split.
pub(crate) fn require_divisible(keys: &Keys) -> Result<()> {
    let Common { benchmark, .. } = keys.read()?;
    let can_be_split = Benchmark::named(&benchmark, &keys.location("benchmark"))?.can_be_split;
    let problem = format_args!("`{benchmark}` chooses among all its inputs at once, so it cannot be split");
    keys.location("benchmark").require(can_be_split, problem, "build it whole")
}

/// Reads and checks all that the recipe names. Nothing is written.
pub(crate) fn plan(keys: &Keys, inputs: &mut Inputs, progress: &dyn Progress) -> Result<Blueprint> {
    let Common { benchmark, name, .. } = keys.read()?;
    let problem = format_args!("{name:?} cannot name a folder");
    keys.location("name").require(is_plain_name(&name), problem, "use letters, digits, - and _")?;
    let (benchmark, publication) =
        (Benchmark::named(&benchmark, &keys.location("benchmark"))?, Publication::read(keys)?);
    let mut blueprint = (benchmark.plan)(&keys.without(&Publication::KEYS), inputs, progress)?;
    blueprint.recipe.insert_str(0, &resolved(&publication)?);
    blueprint.publication = publication;
    // `datasets` refuses a split with no rows.
    blueprint.splits.retain(|split| split.rows > 0);
    Ok(blueprint)
}

/// A benchmark's settings as the dataset's recipe.toml.
fn resolved(settings: &impl Serialize) -> Result<String> {
    toml::to_string(settings).map_err(Error::encode("TOML"))
}

/// Fills one of the card texts that are compiled in.
fn card_text(source: &str, values: &[(&str, &str)]) -> Result<String> {
    let location = Location::new("built-in card");
    let pattern = Pattern::parse(source, &location)?;
    pattern.check(&values.iter().map(|(name, _)| *name).collect::<Vec<_>>(), &[], &location)?;
    Ok(pattern.fill(values))
}
