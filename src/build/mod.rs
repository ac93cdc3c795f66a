//! Runs a recipe: plans it, finds its folder, writes its blocks on all threads, then its manifest.
//! Imports `benchmarks` and all below it.

mod build_dir;
mod builtin_content;
mod destination;
mod in_memory;
mod merge;
mod recipe;
mod stream;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use build_dir::BuildDir;
pub use builtin_content::{BuiltinContent, ContentKind};
use destination::Claim;
pub use destination::Destination;
pub use in_memory::{Dataset, Item, Scorer};
pub use merge::merge;
pub use recipe::Recipe;
pub use stream::{Field, Page, Pages, RawPage, Word};

use crate::base::content::{self, CODE_HASH, Inputs};
use crate::base::error::{Error, Location, Result};
use crate::base::progress::Progress;
use crate::benchmarks::{self, Common};
use crate::curate::audit;
use crate::curate::clean::Cleaned;
use crate::curate::coreset::Coreset;
use crate::curate::split::Parts;
use crate::dataset::{
    self, Blueprint, CARD, CROISSANT, FORMAT_VERSION, FileEntry, Manifest, Preview, RECIPE, REPORT, SplitEntry,
    StoredDataset, VOCABULARY,
};

const TOOL_VERSION: &str = env!("CARGO_PKG_VERSION");

/// What [`build`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// The dataset's folder.
    pub path: PathBuf,
    /// Whether the dataset was there already, so that nothing was written.
    pub up_to_date: bool,
    /// The rows in each split of each table.
    pub splits: Vec<SplitSize>,
    /// What the user should know about the result, such as how many rows were rejected.
    pub notes: Vec<String>,
    /// Where the result falls short of the recipe in a way that bears on scores.
    pub warnings: Vec<String>,
}

/// The size of one split of one table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitSize {
    /// Such as `items`.
    pub table: String,
    /// Such as `coreset`.
    pub split: String,
    /// How many rows it has.
    pub rows: u64,
}

/// Builds the dataset that `recipe` describes, on the current rayon pool. The bytes depend on the
/// recipe, its input files and this crate's code, and on nothing else.
///
/// # Errors
///
/// If the recipe or anything that it names is faulty, the destination holds something else, or a
/// file cannot be written. No error leaves anything that passes for a dataset.
pub fn build(recipe: &Recipe, destination: &Destination, progress: &dyn Progress) -> Result<Built> {
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::plan(&recipe.keys, &mut inputs, progress)?;
    publish(blueprint, inputs, None, destination, progress)
}

/// Builds the part `index`, from 0, of `count`. [`merge`] joins the parts into the bytes that [`build`] gives.
///
/// # Errors
///
/// If there is no such part or the recipe cannot be split, and otherwise as [`build`].
pub fn build_shard(
    recipe: &Recipe,
    index: u32,
    count: u32,
    destination: &Destination,
    progress: &dyn Progress,
) -> Result<Built> {
    let problem = format_args!("there is no part {index} of {count}");
    Location::new("the shard").require(index < count, problem, "parts count from 0, as in 0/4 to 3/4")?;
    benchmarks::require_divisible(&recipe.keys)?;
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::plan(&recipe.keys, &mut inputs, progress)?;
    publish(blueprint, inputs, Some([index, count]), destination, progress)
}

/// Writes a coreset of a dataset as a dataset of its own, with the pages and people that its rows need.
///
/// # Errors
///
/// If it was cut from a plain table, and otherwise as [`build`].
pub fn build_coreset(coreset: &Coreset, destination: &Destination, progress: &dyn Progress) -> Result<Built> {
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::coreset::of(coreset, None, &mut inputs)?;
    publish(blueprint, inputs, None, destination, progress)
}

/// Writes a cleaned dataset as a new version of its parent, with the removed rows in its table `removed`.
///
/// # Errors
///
/// If a plain table was cleaned, and otherwise as [`build`].
pub fn build_cleaned(cleaned: &Cleaned, destination: &Destination, progress: &dyn Progress) -> Result<Built> {
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::clean::of(cleaned, None, &mut inputs)?;
    publish(blueprint, inputs, None, destination, progress)
}

/// Writes the parts of a dataset as the splits of a new version of it.
///
/// # Errors
///
/// If a plain table was split, and otherwise as [`build`].
pub fn build_split(parts: &Parts, destination: &Destination, progress: &dyn Progress) -> Result<Built> {
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::split::of(parts, None, &mut inputs)?;
    publish(blueprint, inputs, None, destination, progress)
}

/// Has a model translate a benchmark's English items, and writes each beside its translation. An item whose translation
/// fails the checks stays in English alone, and a warning names it.
///
/// # Errors
///
/// If the items cannot be read or a request fails, and otherwise as [`build`]. The model's replies are kept, so the same
/// call goes on from there.
pub fn translate(
    options: &benchmarks::translate::TranslateOptions,
    destination: &Destination,
    progress: &dyn Progress,
) -> Result<Built> {
    let mut inputs = Inputs::default();
    let blueprint = benchmarks::translate::of(options, None, &mut inputs, progress)?;
    publish(blueprint, inputs, None, destination, progress)
}

fn publish(
    blueprint: Blueprint,
    inputs: Inputs,
    shard: Option<[u32; 2]>,
    destination: &Destination,
    progress: &dyn Progress,
) -> Result<Built> {
    let common = Common::of(&blueprint)?;
    let manifest = Manifest { shard, ..begin_manifest(&common, &blueprint, inputs) };
    let built = write_unless_built(&manifest, destination, |build_dir| {
        write(build_dir, &blueprint, &manifest, &common.license, progress)
    })?;
    Ok(Built { notes: [blueprint.notes, built.notes].concat(), warnings: blueprint.warnings, ..built })
}

/// Finds the folder for `manifest`. Unless it is built already, calls `write` to make its files, and finishes it.
fn write_unless_built(
    manifest: &Manifest,
    destination: &Destination,
    write: impl FnOnce(&BuildDir) -> Result<Vec<FileEntry>>,
) -> Result<Built> {
    let mut notes = Vec::new();
    let (path, up_to_date) = match destination.claim(manifest)? {
        Claim::Built { path, newer } => {
            if let Some(newer) = newer {
                notes.push(format!("{} is newer, and comes from another recipe or other inputs", newer.display()));
            }
            (path, true)
        }
        Claim::Free(build_dir) => {
            match write(&build_dir).and_then(|files| add_report(&build_dir, Manifest { files, ..manifest.clone() })) {
                Ok(manifest) => {
                    notes.extend(build_dir.resume_note());
                    (build_dir.finish(&manifest)?, false)
                }
                // The same command would fail again, so what was written is of no use.
                Err(error @ Error::Invalid { .. }) => {
                    build_dir.abandon();
                    return Err(error);
                }
                Err(error) => return Err(error),
            }
        }
    };
    let stored = destination::open_finished(&path, manifest, up_to_date)?;
    let size = |split: &SplitEntry| {
        let rows = stored.files(&split.table, Some(&split.split)).filter_map(|file| file.rows).sum();
        SplitSize { table: split.table.clone(), split: split.split.clone(), rows }
    };
    Ok(Built { splits: manifest.splits.iter().map(size).collect(), path, up_to_date, notes, warnings: Vec::new() })
}

/// Sorts the manifest's files, and adds the audit report unless this is a shard.
fn add_report(build_dir: &BuildDir, mut manifest: Manifest) -> Result<Manifest> {
    manifest.files.sort_by(|a, b| a.path.cmp(&b.path));
    if manifest.shard.is_none() {
        let report = audit::report(StoredDataset::at(&build_dir.path, manifest.clone()))?;
        let at = manifest.files.partition_point(|file| file.path.as_str() < REPORT);
        manifest.files.insert(at, build_dir.write(REPORT, report.as_bytes())?);
    }
    Ok(manifest)
}

/// Writes a page of the first form that a `forms` recipe gives, with its polygons and field names drawn over it.
/// `page` counts from 1, and `out` ends in `.png` or `.jpg`.
///
/// # Errors
///
/// If the recipe is of another benchmark or is faulty, there is no such page, or the file cannot be written.
pub fn preview(recipe: &Recipe, page: u64, out: impl AsRef<Path>) -> Result<()> {
    benchmarks::forms::preview(&recipe.keys, page, out.as_ref())
}

/// A hash of all that a dataset's bytes depend on.
fn fingerprint(code_hash: &str, recipe: &str, inputs: &Inputs) -> String {
    let sources =
        serde_json::json!([FORMAT_VERSION, TOOL_VERSION, code_hash, content::embedded_hash(), recipe, inputs.0]);
    content::sha256(sources.to_string().as_bytes())
}

/// The manifest, with its list of files still empty.
fn begin_manifest(common: &Common, blueprint: &Blueprint, inputs: Inputs) -> Manifest {
    let entry = |split: &dataset::Split| SplitEntry {
        table: split.table.clone(),
        split: split.name.clone(),
        rows: split.rows,
        subset_of: split.subset_of.clone(),
        altered: split.altered,
        mix: split.mix.clone(),
        uneven: split.uneven.clone(),
    };
    Manifest {
        format_version: FORMAT_VERSION,
        tool_version: TOOL_VERSION.to_owned(),
        code_sha256: Some(CODE_HASH.to_owned()),
        benchmark: blueprint.parent.as_ref().map_or(common.benchmark.clone(), |parent| parent.benchmark.clone()),
        name: common.name.clone(),
        seed: common.seed,
        fingerprint: fingerprint(CODE_HASH, &blueprint.recipe, &inputs),
        parent: blueprint.parent.clone().map(Box::new),
        shard: None,
        inputs: inputs.0,
        splits: blueprint.splits.iter().map(entry).collect(),
        files: Vec::new(),
    }
}

/// Writes this shard's blocks of rows, skipping those that an interrupted build finished. Shard 0 also writes the
/// previews, the recipe and the card.
fn write(
    build_dir: &BuildDir,
    blueprint: &Blueprint,
    manifest: &Manifest,
    license: &str,
    progress: &dyn Progress,
) -> Result<Vec<FileEntry>> {
    let [index, count] = manifest.shard.unwrap_or([0, 1]).map(|number| number as usize);
    let blocks: Vec<_> = blueprint.blocks().skip(index).step_by(count).collect();
    progress.start(blocks.iter().map(|(_, (_, rows))| rows.end - rows.start).sum());
    let mut files = run_one_per_thread(&blocks, |(split, (path, rows))| {
        let file = match build_dir.reuse(path)? {
            Some(existing) => {
                progress.advance(rows.end - rows.start);
                existing
            }
            None => build_dir.stream(path, |sink| split.encode(rows.clone(), sink, progress))?,
        };
        Ok(FileEntry { rows: Some(rows.end - rows.start), ..file })
    })?;
    if index == 0 {
        let preview =
            |make: &Preview| make().and_then(|image| build_dir.write(&format!("preview/{}", image.path), &image.bytes));
        files.extend(blueprint.previews.par_iter().map(preview).collect::<Result<Vec<_>>>()?);
        if let Some(vocabulary) = &blueprint.vocabulary {
            files.push(build_dir.write(VOCABULARY, &vocabulary.bytes)?);
        }
        files.push(build_dir.write(RECIPE, blueprint.recipe.as_bytes())?);
        files.push(build_dir.write(CARD, dataset::card(blueprint, manifest, license).as_bytes())?);
        files.push(build_dir.write(CROISSANT, dataset::croissant(blueprint, manifest, license).as_bytes())?);
    }
    Ok(files)
}

/// Runs `jobs` with at most one in progress on each thread of the pool, which bounds both memory and the work that a
/// kill can lose. A thread with no job left helps with the other jobs' rows.
fn run_one_per_thread<J: Sync>(jobs: &[J], work: impl Fn(&J) -> Result<FileEntry> + Sync) -> Result<Vec<FileEntry>> {
    let next = AtomicUsize::new(0);
    let done = rayon::broadcast(|_| {
        let taken = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Relaxed)));
        taken.map(&work).collect::<Result<Vec<_>>>().inspect_err(|_| next.store(jobs.len(), Relaxed))
    });
    Ok(done.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_code_gives_another_fingerprint() {
        let [before, after] = ["before", "after"].map(|code| fingerprint(code, "seed = 1", &Inputs::default()));
        assert_ne!(before, after);
    }
}
