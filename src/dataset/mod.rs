//! Tables and their rows, and what a dataset is: its manifest, card, versions and HTML report. Imports `base`.

mod blueprint;
mod card;
mod croissant;
mod excerpt;
mod manifest;
mod page_ids;
mod publication;
pub(crate) mod report;
pub(crate) mod row;
mod stored;
pub(crate) mod table;
mod verify;
mod versions;

pub(crate) use blueprint::{Blueprint, Preview, Split};
pub(crate) use card::{Config, Description, card, export_card, quoted_card};
pub(crate) use croissant::{Metadata, croissant};
pub(crate) use excerpt::Excerpt;
pub(crate) use manifest::{FORMAT_VERSION, FileEntry, IntendedMix, Manifest, ManifestFile, Parent, SplitEntry};
pub(crate) use page_ids::{PAGE_COLUMNS, page_ids};
pub(crate) use publication::Publication;
pub(crate) use stored::StoredDataset;
pub(crate) use verify::check;
pub use verify::{Fault, Verification, verify};
pub(crate) use versions::versions;

pub(crate) use crate::base::output::{MANIFEST, PART, UNFINISHED};

/// The resolved recipe's file in a dataset.
pub(crate) const RECIPE: &str = "recipe.toml";
/// Where a dataset keeps its [`Blueprint::vocabulary`].
pub(crate) const VOCABULARY: &str = "vocabulary.toml";
pub(crate) const CARD: &str = "README.md";
pub(crate) const CROISSANT: &str = "croissant.json";
pub(crate) const REPORT: &str = "report.html";

/// The area of a polygon as a page's fields give it: `x0, y0, x1, y1, ...`.
pub(crate) fn area(polygon: &[f64]) -> f64 {
    let points = polygon.as_chunks::<2>().0;
    let edges = points.iter().zip(points.iter().cycle().skip(1));
    edges.map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>().abs() / 2.0
}
