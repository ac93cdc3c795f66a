//! Responses to a twin dataset: another build of the same items, which is matched to the first by id.

use std::collections::BTreeMap;

use super::marks::ModelMarks;
use super::replies::ModelReplies;
use super::{ScoreOptions, Twin, columns};
use crate::base::error::{Location, Result};
use crate::dataset::StoredDataset;
use crate::evaluate::items::{Items, Source};
use crate::evaluate::scorer::Scoring;

/// Stands for the datasets themselves, where no one key of their recipes is meant.
const DATASET: &str = "dataset";

pub(super) struct TwinItems {
    pub items: Items,
    /// What tells the two datasets apart, and its level in the first and in the twin.
    factor: String,
    levels: [String; 2],
    /// For each item of the first dataset, its position in the twin.
    positions: Vec<usize>,
}

impl TwinItems {
    pub fn load(
        twin: &Twin,
        options: &ScoreOptions,
        first: &Items,
        scoring: &Scoring,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let location = Location::new("<option twin>");
        location.require(
            options.grades.is_empty(),
            "grades apply to one dataset only, so they cannot be used with a twin",
            "give files of responses in place of <option grades>",
        )?;
        location.require(
            !twin.responses.is_empty(),
            "the twin has no responses",
            "give its files of responses after the twin's path",
        )?;
        // The filters choose among the first dataset's items, since the twin's may have other cells.
        let source = Source { path: twin.dataset.clone(), filters: Vec::new(), ..options.source.clone() };
        let mut items = Items::load(&source, &columns(&[scoring]), &options.by)?;
        let (own, other) = first.dataset().zip(items.dataset()).ok_or_else(|| {
            location.error(
                "only datasets can be compared as twins, and this is a plain table",
                "give two datasets that one recipe built with different keys",
            )
        })?;
        let by_id = items.positions();
        let positions: Option<Vec<usize>> = first.all.iter().map(|item| by_id.get(&*item.id).copied()).collect();
        let is_alike = own.manifest.benchmark == other.manifest.benchmark && first.all.len() == items.all.len();
        let positions = positions.filter(|_| is_alike).ok_or_else(|| {
            let problem = format_args!("its items do not have the ids of those in {}", first.location);
            items.location.error(problem, "build both with the same sizes")
        })?;
        let factor = options.compared_factor().unwrap_or(DATASET).to_owned();
        let levels = levels(&factor, [own, other], notes)?;
        first.all.iter().zip(&positions).for_each(|(item, at)| items.all[*at].chosen = item.chosen);
        Ok(Self { items, factor, levels, positions })
    }

    pub fn factor(&self) -> &str {
        &self.factor
    }

    /// Adds each dataset's level to its models' settings.
    pub fn label(&self, own: &mut [ModelReplies], twins: &mut [ModelReplies]) {
        for (models, level) in [own, twins].into_iter().zip(&self.levels) {
            models.iter_mut().for_each(|model| model.settings.set(&self.factor, level));
        }
    }

    /// Puts a model's replies and marks in the order of the first dataset's items.
    pub fn align(&self, model: &mut ModelReplies, marks: &mut ModelMarks) {
        let mut replies = std::mem::take(&mut model.replies);
        let moved = self.positions.iter().enumerate().filter_map(|(at, own)| Some((at, replies.remove(own)?)));
        model.replies = moved.collect();
        marks.marks = self.positions.iter().map(|own| marks.marks[*own].take()).collect();
    }
}

/// The value of the key `factor` in each dataset's recipe.
fn levels(factor: &str, datasets: [&StoredDataset; 2], notes: &mut Vec<String>) -> Result<[String; 2]> {
    let (own, other) = (recipe_keys(datasets[0])?, recipe_keys(datasets[1])?);
    let differing = own.keys().filter(|key| own.get(*key) != other.get(*key) && *key != "name");
    let differing: Vec<&str> = differing.map(String::as_str).collect();
    if factor == DATASET {
        let folders = datasets.map(|dataset| dataset.folder.display().to_string());
        Location::new("<option twin>").require(
            folders[0] != folders[1],
            "this is the dataset itself",
            "name another",
        )?;
        return Ok(folders);
    }
    Location::new("<option compare>").require(
        differing.contains(&factor),
        format_args!("the two recipes do not differ in `{factor}`"),
        format_args!("use one of: {}", [&differing[..], &[DATASET]].concat().join(", ")),
    )?;
    if differing.len() > 1 {
        notes.push(format!("the recipes differ in {}, so a gap may come from any of these", differing.join(", ")));
    }
    Ok([own, other].map(|mut keys| keys.remove(factor).unwrap_or_default()))
}

/// Each dotted key of a dataset's recipe, with its value as text.
fn recipe_keys(dataset: &StoredDataset) -> Result<BTreeMap<String, String>> {
    dataset.recipe_keys(|value| match value {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}
