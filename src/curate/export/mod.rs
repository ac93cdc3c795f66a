//! Exports a dataset in another tool's format. Each family of formats has a file.

mod coco;
mod conll;
mod folder;
mod funsd;
mod harness;
mod hub;
mod items_by_id;
mod lead_rows;
mod plain;
mod regions;
mod rows;
mod sharegpt;

use std::path::{Path, PathBuf};

use folder::Folder;
use rows::Rows;
use strum::VariantArray;

use crate::base::choice::choice;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::dataset::StoredDataset;

choice! {
    /// docs/reference/export.md says what each holds.
    pub enum Format {
        /// Parquet with the images inline, and a card.
        Hf,
        /// Image files and their metadata, a folder a split.
        Imagefolder,
        /// Tar shards.
        Webdataset,
        /// Samples and a task for Inspect.
        Inspect,
        /// Data and a task for lmms-eval.
        LmmsEval,
        /// The `captions` for LLaMA-Factory.
        Sharegpt,
        /// Fields and words as COCO annotations.
        Coco,
        /// Fields, their labels and the links between them as FUNSD annotations.
        Funsd,
        /// Named entities, or the personal data on pages, in BIO tags.
        Conll,
        /// One JSON object of items by id, beside `images/`.
        PrivIq,
        /// JSON Lines, with the images as files.
        Jsonl,
        /// CSV, with the images as files.
        Csv,
    }
}

/// What [`export`](crate::export) should do.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The dataset.
    pub dataset: PathBuf,
    /// What to write.
    pub format: Format,
    /// The folder to write, which must be new or empty.
    pub out: PathBuf,
    /// Only this table; by default the one that the format is for, or all of them as JSON Lines or CSV.
    pub table: Option<String>,
    /// Only this split.
    pub split: Option<String>,
}

impl ExportOptions {
    /// All that the format holds.
    pub fn new(dataset: impl Into<PathBuf>, format: Format, out: impl Into<PathBuf>) -> Self {
        Self { dataset: dataset.into(), format, out: out.into(), table: None, split: None }
    }
}

/// What [`export`](crate::export) wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// How many rows.
    pub rows: u64,
    /// What was left out or renamed, and how to use the result.
    pub notes: Vec<String>,
}

/// A figure's name, and whether more of it is better.
pub(crate) type FigureName = (String, bool);

/// What a dataset's benchmark says about its exports.
pub(crate) struct Suitability {
    /// The opt-in formats that this benchmark supports. The others need only the right tables.
    pub formats: &'static [Format],
    /// Whether its first figure comes from a judge.
    pub takes_judge: bool,
    /// Given the dataset's folder and a split, the name of each headline figure that needs no judge, and whether more
    /// is better.
    pub figures: fn(&Path, &str) -> Result<Vec<FigureName>>,
}

/// `suitability` is given the name of the dataset's benchmark.
pub(crate) fn export(
    options: &ExportOptions,
    suitability: impl Fn(&str) -> Suitability,
    progress: &dyn Progress,
) -> Result<Exported> {
    let dataset = StoredDataset::open(&options.dataset)?;
    let format = options.format;
    let suitability = suitability(&dataset.manifest.benchmark);
    let formats = suitability.formats;
    let named = options.table.as_deref();
    if let Some(table) = named {
        // Fails if there is no such table.
        dataset.split(table, None)?;
    }
    let tables = format.tables(&dataset, named, formats);
    if tables.is_empty() {
        let suited = Format::VARIANTS.iter().filter(|other| !other.tables(&dataset, named, formats).is_empty());
        let what =
            named.map_or(format!("a `{}` dataset", dataset.manifest.benchmark), |table| format!("the table `{table}`"));
        let hint = format_args!("use one of: {}", suited.map(ToString::to_string).collect::<Vec<_>>().join(", "));
        return Err(dataset.location().error(format_args!("`{format}` does not suit {what}"), hint));
    }
    let mut rows = Rows::new(&dataset, &tables, options.split.as_deref(), progress)?;
    let mut folder = Folder::begin(&options.out)?;
    let notes = match format {
        Format::Hf => hub::inline(&mut rows, &mut folder),
        Format::Imagefolder => hub::imagefolder(&mut rows, &mut folder),
        Format::Webdataset => plain::webdataset(&mut rows, &mut folder),
        Format::Inspect => harness::inspect(&mut rows, &mut folder, &suitability),
        Format::LmmsEval => harness::lmms_eval(&mut rows, &mut folder, &suitability),
        Format::Sharegpt => sharegpt::write(&mut rows, &mut folder),
        Format::Coco => coco::write(&mut rows, &mut folder),
        Format::Funsd => funsd::write(&mut rows, &mut folder),
        Format::Conll => conll::write(&mut rows, &mut folder),
        Format::PrivIq => items_by_id::write(&mut rows, &mut folder),
        Format::Jsonl | Format::Csv => plain::lines(format == Format::Csv, &mut rows, &mut folder),
    }?;
    dataset.location().require(
        rows.left_out < rows.total(),
        format_args!("no row can be exported as `{format}`"),
        notes.join("; "),
    )?;
    folder.finish()?;
    Ok(Exported { rows: rows.total() - rows.left_out, notes })
}

impl Format {
    /// The tables that it would hold; none if it does not suit the dataset, or the `named` table.
    fn tables<'a>(self, dataset: &'a StoredDataset, named: Option<&str>, opted_in: &[Self]) -> Vec<&'a str> {
        let mut all: Vec<&str> = dataset.manifest.splits.iter().map(|split| split.table.as_str()).collect();
        all.dedup();
        let has_pages = all.contains(&"pages");
        let suits = |table: &&str| match self {
            Self::Hf | Self::Webdataset | Self::Jsonl | Self::Csv => true,
            Self::Imagefolder => has_pages && ["items", "pages", "captions"].contains(table),
            Self::Inspect => *table == "items",
            Self::Sharegpt => *table == "captions",
            Self::Coco | Self::Funsd => *table == "pages",
            Self::Conll => *table == if opted_in.contains(&self) { "items" } else { "pages" },
            Self::LmmsEval | Self::PrivIq => *table == "items" && opted_in.contains(&self),
        };
        let most = if matches!(self, Self::Jsonl | Self::Csv) { usize::MAX } else { 1 };
        all.into_iter().filter(suits).filter(|table| named.is_none_or(|named| named == *table)).take(most).collect()
    }
}
