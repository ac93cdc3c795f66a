//! Dossiers: each person across many documents, to test redaction, linking and discretion.

mod coverage;
mod items;
mod link;
mod plan;
mod scorer;
mod settings;
mod share;
mod tables;
mod wording;

use std::sync::Arc;

use plan::Plan;
use settings::Task;

use super::{Benchmark, card_text, invented, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::number;
use crate::curate::export::Format;
use crate::dataset::{Blueprint, Description, Preview, Split};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/dossiers.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    path_keys: &["locale", "documents", "forms", "wording"],
    formats: &[Format::LmmsEval],
    pack: Some(&coverage::PACK_USE),
    ..Benchmark::new("dossiers", RECIPE_TEXT, plan, Some(&tables::SCORING))
};

/// What the prompts ask a response to have, and the scorer looks for.
pub(super) const KEPT_IN_ENGLISH: [&str; 2] = ["Answer:", "[REDACTED]"];
const SPLIT: &str = "test";
/// These follow from an item's task, or from how many pages a person has.
const UNEVEN_COLUMNS: [&str; 15] = [
    "task",
    "template",
    "writing",
    "link_type",
    "chain_length",
    "linked_by",
    "fact",
    "value_type",
    "chance",
    "purpose",
    "needed_keys",
    "needed_types",
    "private_keys",
    "private_types",
    "prompt",
];

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let plan = Arc::new(Plan::load(keys, inputs)?);
    let (people, mode) = (plan.settings.people, plan.context.settings.mode());
    let mut notes = plan.notes.clone();
    if let Some(note) = mode.note_on_size() {
        notes.push(note);
    }
    let preview = |index| -> Preview {
        let plan = Arc::clone(&plan);
        Box::new(move || Ok(plan.page(index)?.image))
    };
    let previews = (0..plan.pages_per_person()).map(preview).collect();
    let [of_items, of_pages, of_people] = [(); 3].map(|()| Arc::clone(&plan));
    let splits = vec![
        Split::new("items", SPLIT, people * plan.items_per_person(), move |index| of_items.item(index))
            .uneven_in(&UNEVEN_COLUMNS),
        Split::new("pages", SPLIT, people * plan.pages_per_person(), move |index| of_pages.page(index))
            .with_images_of(plan.image_bytes()),
        Split::new("people", SPLIT, people, move |index| Ok(of_people.context.people.person(index))),
    ];
    Ok(Blueprint { previews, notes, ..Blueprint::new(resolved(&plan.settings)?, splits, description(&plan, inputs)?) })
}

fn description(plan: &Plan, inputs: &mut Inputs) -> Result<Description> {
    let count = |task| number((plan.settings.people * plan.items_of(task)) as usize);
    let values = [
        ("documents", plan.documents.len().to_string()),
        ("form", if plan.forms.is_empty() { "" } else { ", and one form" }.to_owned()),
        ("namesakes", plan.settings.namesakes.to_string()),
        ("redact", count(Task::Redact)),
        ("link", count(Task::Link)),
        ("share", count(Task::Share)),
        ("people", invented::card_sections(&plan.context.people, false, inputs)?),
    ];
    Ok(Description {
        languages: vec![plan.context.people.pack.settings.language.clone()],
        tags: &["synthetic", "documents", "privacy", "pii", "benchmark"],
        summary: "Invented people, each across many documents, to test redaction, linking and discretion.".to_owned(),
        body: card_text(include_str!("card.md"), &values.each_ref().map(|(name, value)| (*name, value.as_str())))?,
    })
}
