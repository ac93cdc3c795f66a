//! What each benchmark gives to the rest of the program, and the functions that serve them all.

use std::path::Path;

use serde_json::json;

use super::BENCHMARKS;
use crate::base::config::Keys;
use crate::base::content::{Folder, Inputs};
use crate::base::error::{Location, Result, suggest};
use crate::base::progress::Progress;
use crate::curate::export::{self, ExportOptions, Exported, FigureName, Format, Suitability};
use crate::dataset::Blueprint;
use crate::evaluate::items::Items;
use crate::evaluate::scorer::Scoring;
use crate::evaluate::{self, ScoreOptions, Scores, Source};
use crate::generate::locale::{Coverage, LABELS_FILE, LIFE_FILE, Pack, PackFile, SETTINGS_FILE};

/// Reads and checks all that a recipe names. It writes nothing.
type Planner = fn(&Keys, &mut Inputs, &dyn Progress) -> Result<Blueprint>;

/// Start from [`Benchmark::new`].
pub(crate) struct Benchmark {
    /// The recipe key `benchmark`, and the name of the built-in recipe.
    pub name: &'static str,
    /// That recipe, as commented TOML. It has every key, so it is also their defaults.
    pub recipe: &'static str,
    /// Further built-in recipes, each with its name. They give only the keys in which they differ.
    pub other_recipes: &'static [(&'static str, &'static str)],
    pub plan: Planner,
    /// `None` if it has no items to score.
    pub scoring: Option<&'static Scoring>,
    /// Whether its rows are functions of their index, so that shards can build them apart.
    pub can_be_split: bool,
    /// The keys whose text, at any depth, may be a path from the recipe's own folder.
    pub path_keys: &'static [&'static str],
    /// The export formats that it opts in to, beside those that suit any dataset with the right tables.
    pub formats: &'static [Format],
    /// `None` if it has no texts of its own in a locale pack.
    pub pack: Option<&'static PackUse>,
}

/// A benchmark's files in a locale pack, and how `locale check` checks them.
pub(crate) struct PackUse {
    /// The first holds the texts of its `kinds`.
    pub files: &'static [&'static PackFile],
    /// Whether it draws templates, and so needs labels.toml.
    pub prints_labels: bool,
    /// Its kinds of item that can be translated one by one.
    pub kinds: fn() -> Result<Vec<KindTexts>>,
    /// For each part of the benchmark, whether the pack in this folder has its texts. The pack may have faults.
    pub coverage: fn(&Folder) -> Result<Vec<Coverage>>,
    /// Tries the parts that a pack covers, given the built-in recipe, the pack's name or path, and the loaded pack.
    /// Gives the `key=value` that makes the recipe use the pack, or `None` if nothing could be built.
    pub trial: fn(&Keys, &str, &Pack) -> Result<Option<String>>,
}

/// The texts that one kind of item needs.
pub(crate) struct KindTexts {
    pub name: String,
    /// As its [`Coverage`] names it.
    pub part: String,
    /// Each names a text, a list or a table.
    pub keys: Vec<String>,
}

impl Benchmark {
    pub const fn new(
        name: &'static str,
        recipe: &'static str,
        plan: Planner,
        scoring: Option<&'static Scoring>,
    ) -> Self {
        Self {
            name,
            recipe,
            other_recipes: &[],
            plan,
            scoring,
            can_be_split: true,
            path_keys: &[],
            formats: &[],
            pack: None,
        }
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        BENCHMARKS.iter().copied().find(|benchmark| benchmark.name == name)
    }

    /// The same, where the user gave `name` at `location`.
    pub fn named(name: &str, location: &Location) -> Result<&'static Self> {
        Self::find(name).ok_or_else(|| {
            location.error(
                format_args!("there is no benchmark `{name}`"),
                suggest(name, BENCHMARKS.iter().map(|one| one.name)),
            )
        })
    }
}

/// The names of the built-in recipes.
pub fn builtin_recipes() -> impl Iterator<Item = &'static str> {
    recipes().map(|(name, _)| name)
}

/// Each built-in recipe's name and text.
pub(crate) fn recipes() -> impl Iterator<Item = (&'static str, &'static str)> {
    BENCHMARKS.iter().flat_map(|one| [(one.name, one.recipe)].into_iter().chain(one.other_recipes.iter().copied()))
}

/// Whether the first figure of the benchmark called `name` comes from a judge.
pub fn takes_judge(name: &str) -> bool {
    Benchmark::find(name).and_then(|benchmark| benchmark.scoring).is_some_and(Scoring::leads_with_judge)
}

/// Whether the benchmark called `name` has no figure at all without a judge or grades.
pub fn needs_judge(name: &str) -> bool {
    let judging = Benchmark::find(name).and_then(|benchmark| benchmark.scoring?.judging.as_ref());
    judging.is_some_and(|judging| judging.is_required)
}

/// The name of each benchmark that has texts in a locale pack, and how it uses them.
pub(crate) fn pack_users() -> impl Iterator<Item = (&'static str, &'static PackUse)> {
    BENCHMARKS.iter().filter_map(|benchmark| Some((benchmark.name, benchmark.pack?)))
}

/// Every file of texts that a pack may have, in the order of a translator's sheet.
pub(crate) fn pack_files() -> Vec<&'static PackFile> {
    let mut files = vec![&SETTINGS_FILE, &LABELS_FILE];
    files.extend(pack_users().flat_map(|(_, pack_use)| pack_use.files));
    files.push(&LIFE_FILE);
    files
}

pub(crate) fn scorings() -> Vec<&'static Scoring> {
    BENCHMARKS.iter().filter_map(|benchmark| benchmark.scoring).collect()
}

/// Scores responses to any benchmark. `progress` hears of the judge's requests.
///
/// # Errors
///
/// If a file cannot be read, a response is to other items, the benchmark needs a judge and has none, or the judge
/// cannot be reached. Its verdicts so far are kept.
pub fn score(options: &ScoreOptions, progress: &dyn Progress) -> Result<Scores> {
    evaluate::score::score(options, &scorings(), progress)
}

/// Exports a dataset. The folder appears only once it is whole.
///
/// # Errors
///
/// If the format does not suit the dataset, the folder holds something, or a file cannot be read or written.
pub fn export(options: &ExportOptions, progress: &dyn Progress) -> Result<Exported> {
    let suitability = |name: &str| Suitability {
        formats: Benchmark::find(name).map_or(&[], |benchmark| benchmark.formats),
        takes_judge: takes_judge(name),
        figures: headline_names,
    };
    export::export(options, suitability, progress)
}

/// The headline figures of a split, as an empty answer to every item shows them.
fn headline_names(dataset: &Path, split: &str) -> Result<Vec<FigureName>> {
    let mut source = Source::new(dataset);
    source.split = Some(split.to_owned());
    let items = Items::load(&source, &[], &[])?;
    let rows: String = items.all.iter().map(|item| format!("{}\n", json!({"id": item.id, "response": ""}))).collect();
    let responses = source.reading.add_table("responses", rows.into_bytes());
    let scores = score(&ScoreOptions::new(source, [responses]), &())?;
    let scoring = items.dataset().and_then(|dataset| Benchmark::find(&dataset.manifest.benchmark)?.scoring);
    let is_better_high =
        |metric: &str| scoring.is_some_and(|own| own.higher_is_better != own.reversed.contains(&metric));
    Ok(scores.headline().map(|(name, figure)| (name, is_better_high(&figure.metric))).collect())
}
