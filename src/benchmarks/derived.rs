//! What the datasets that are made from another share: their parent, licence, previews and card.

use std::path::Path;
use std::sync::Arc;

use super::{Common, card_text};
use crate::base::error::{Error, Location, Result};
use crate::base::text::capitalised;
use crate::dataset::row::Image;
use crate::dataset::{
    Blueprint, Description, Excerpt, Metadata, Parent, Preview, Publication, Split, StoredDataset, quoted_card,
};

const PREVIEWS: usize = 12;

/// How a dataset was made from its parent.
pub(super) struct Derivation<'a> {
    pub parent: &'a Arc<StoredDataset>,
    /// The table of the parent that was worked on, and its splits.
    pub table: &'a str,
    pub splits: Vec<&'a str>,
    pub tags: &'static [&'static str],
    /// The card's first sentence.
    pub summary: String,
    /// The rest of the card, with `{report}`, `{notes}` and `{parent}`.
    pub card: &'static str,
    /// What the command printed.
    pub report: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Derivation<'_> {
    /// `recipe` has every key.
    pub fn blueprint(self, recipe: String, splits: Vec<Split>, previews: Vec<Preview>) -> Result<Blueprint> {
        let (manifest, metadata) = (&self.parent.manifest, Metadata::read(self.parent)?);
        let report: String = self.report.lines().map(|line| format!("    {line}\n")).collect();
        let listed = |note: &str| format!("- {}.\n", capitalised(note).replace('<', "&lt;"));
        let facts = self.notes.iter().map(|note| without_advice(note));
        let notes: String = self.warnings.iter().map(String::as_str).chain(facts).map(listed).collect();
        let quoted = quoted_card(self.parent, &metadata)?;
        let body = card_text(self.card, &[("report", &report), ("notes", &notes), ("parent", &quoted)])?;
        let parent = Parent {
            benchmark: manifest.benchmark.clone(),
            name: manifest.name.clone(),
            fingerprint: manifest.fingerprint.clone(),
            table: self.table.to_owned(),
            split: self.splits.join(","),
            ancestors: manifest.lineage().skip(1).cloned().collect(),
        };
        Ok(Blueprint {
            recipe,
            splits,
            previews,
            description: Description { languages: metadata.languages, tags: self.tags, summary: self.summary, body },
            publication: Publication::default(),
            parent: Some(parent),
            vocabulary: self.parent.vocabulary()?,
            notes: self.notes,
            warnings: self.warnings,
        })
    }
}

/// A note states a fact, and may add advice after a semicolon. The advice names options as the command line or Python
/// spells them, and a card must be the same from both.
fn without_advice(note: &str) -> &str {
    note.rsplit_once("; ").map_or(note, |(fact, _)| fact)
}

/// The error for an `input` that cannot be a parent.
pub(super) fn not_a_dataset(input: &Path, hint: &str) -> Error {
    Location::new(input.display()).error("this is a plain table, not a dataset", hint)
}

/// `given`, or the parent's if that is empty.
pub(super) fn license(given: String, parent: &StoredDataset) -> Result<String> {
    if !given.is_empty() {
        return Ok(given);
    }
    Ok(parent.recipe::<Common>()?.license)
}

/// Every split of the parent, whole, except those of the tables `but`.
pub(super) fn other_tables(parent: &Arc<StoredDataset>, but: &[&str]) -> Vec<Excerpt> {
    let others = parent.manifest.splits.iter().filter(|split| !but.contains(&split.table.as_str()));
    others.map(|split| Excerpt::whole(parent, split)).collect()
}

/// A split with the name and the declarations that it has in the parent.
pub(super) fn as_in_parent(excerpt: Excerpt) -> Result<Split> {
    let entry = excerpt.split.clone();
    Ok(Split::copied(&entry.split, excerpt)?.declared_as(&entry))
}

/// Some images of the first of `excerpts` that holds pages.
pub(super) fn previews<'a>(mut excerpts: impl Iterator<Item = &'a Excerpt>) -> Vec<Preview> {
    let Some(pages) = excerpts.find(|one| one.split.table == "pages" && one.len() > 0) else { return Vec::new() };
    let shared = Arc::new(pages.clone());
    let preview = |(at, row): (usize, usize)| -> Preview {
        let pages = Arc::clone(&shared);
        Box::new(move || {
            let bytes = pages.image(row)?;
            let format = image::guess_format(&bytes).map_err(Error::encode("a preview"))?;
            Ok(Image { path: format!("page-{:02}.{}", at + 1, format.extensions_str()[0]), bytes })
        })
    };
    pages.rows.iter().copied().step_by(pages.len().div_ceil(PREVIEWS)).enumerate().map(preview).collect()
}
