//! Priv-IQ: questions about images that test a model's privacy intelligence, parallel across languages.

mod case;
mod cases;
mod catalogue;
mod coverage;
mod extend;
mod kinds;
mod locale_texts;
mod phrases;
mod plan;
mod scorer;
mod settings;
mod tables;
mod yes_and_no;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::registry::pack_files;
use super::{Benchmark, card_text, resolved};
use crate::base::config::Keys;
use crate::base::content::{Folder, Inputs};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::{code_span, number, squeeze};
use crate::curate::export::Format;
use crate::dataset::row::record;
use crate::dataset::{Blueprint, Description, Preview, Split};
use crate::generate::locale::Omission;
use case::{AnswerType, Entity};
use extend::Existing;
use kinds::{Capability, Level, MIXED};
use plan::{Plan, Slot};
use settings::Mode;

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/priv-iq.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    path_keys: &["backgrounds", "extend", "foreign", "locales"],
    formats: &[Format::LmmsEval, Format::Conll, Format::PrivIq],
    pack: Some(&coverage::PACK_USE),
    ..Benchmark::new("priv-iq", RECIPE_TEXT, plan, Some(&tables::SCORING))
};

const PREVIEWS: usize = 12;

record! {
    /// An item that is kept from an existing benchmark has nulls for all that its file does not say.
    struct Item {
        id: String,
        /// Shared by one question's languages.
        case_id: String,
        prompt: String,
        answer: String,
        page_id: Option<String>,
        /// The language of the question. `image_locale` is that of the image.
        locale: Option<String>,
        image_locale: Option<String>,
        capability: Vec<String>,
        kind: String,
        level: Option<Level>,
        /// Whether its case is asked in every language.
        parallel: bool,
        answer_type: Option<AnswerType>,
        answer_key: Vec<String>,
        distractors: Vec<String>,
        /// The passage that an item about entities shows. `entities` are the names in it.
        text: Option<String>,
        entities: Vec<Entity>,
    }
}

impl Item {
    fn kept(id: String, prompt: String, answer: String, page_id: Option<String>, capability: Vec<String>) -> Self {
        let (case_id, kind) = (id.clone(), "existing".to_owned());
        Self {
            id,
            case_id,
            prompt,
            answer,
            page_id,
            locale: None,
            image_locale: None,
            capability,
            kind,
            level: None,
            parallel: false,
            answer_type: None,
            answer_key: Vec::new(),
            distractors: Vec::new(),
            text: None,
            entities: Vec::new(),
        }
    }

    fn new(plan: &Plan, slot: &Slot) -> Self {
        let (draft, case_id) = (plan.draft(slot), plan.case_id(slot));
        let [shown, asked] = [slot.shown, slot.asked].map(|at| &plan.languages[at]);
        let kind = plan.kind(slot);
        let multilingual = kind.name == MIXED || shown.language() != asked.language();
        let own = kind.capabilities.iter().filter(|capability| **capability != Capability::MultLing);
        let mut capability: Vec<String> =
            own.chain(multilingual.then_some(&Capability::MultLing)).map(ToString::to_string).collect();
        capability.sort_unstable();
        let (text, entities) = draft.passage.unzip();
        Self {
            id: match plan.settings.mode {
                Mode::Native => format!("{case_id}-{}", asked.code()),
                Mode::Crossed => format!("{}-{}", plan.page_id(slot), asked.code()),
            },
            case_id,
            prompt: draft.prompt,
            answer: draft.answer.text,
            page_id: Some(plan.page_id(slot)),
            locale: Some(asked.code().to_owned()),
            image_locale: Some(shown.code().to_owned()),
            capability,
            kind: kind.name.clone(),
            level: Some(slot.case.level),
            parallel: kind.only_in.is_none(),
            answer_type: Some(draft.answer.kind),
            answer_key: draft.answer.key,
            distractors: draft.answer.distractors,
            text,
            entities: entities.unwrap_or_default(),
        }
    }
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let plan = Arc::new(Plan::new(keys, inputs)?);
    let read = |path: &String| Existing::read(Path::new(path), &keys.location("extend"), inputs);
    let Existing { items: kept, pages: given, next } =
        plan.settings.extend.as_ref().map(read).transpose()?.unwrap_or_default();
    let description = describe(&plan, kept.len(), inputs)?;

    let mut seen = HashSet::new();
    let drawn: Vec<Slot> = plan.slots.iter().copied().filter(|slot| seen.insert(plan.page_id(slot))).collect();
    let preview = |slot: &Slot| -> Preview {
        let (plan, slot) = (Arc::clone(&plan), *slot);
        Box::new(move || Ok(plan.page(&slot)?.image))
    };
    // A step of one more than the number of languages changes both the kind and the language.
    let previews = drawn.iter().step_by(plan.locales.len() + 1).take(PREVIEWS).map(preview).collect();
    let [item_count, page_count] = [kept.len() + plan.slots.len(), given.len() + drawn.len()].map(|count| count as u64);
    let (for_items, for_pages) = (Arc::clone(&plan), Arc::clone(&plan));
    let item = move |index: u64| {
        let Some(own) = (index as usize).checked_sub(kept.len()) else { return Ok(kept[index as usize].clone()) };
        let slot = &for_items.slots[own];
        let item = Item::new(&for_items, slot);
        Ok(Item {
            id: next.as_ref().map_or(item.id, |(start, first)| format!("{start}{}", first + slot.position as u64)),
            ..item
        })
    };
    let page = move |index: u64| match (index as usize).checked_sub(given.len()) {
        Some(own) => for_pages.page(&drawn[own]),
        None => Ok(given[index as usize].clone()),
    };
    let splits = vec![
        Split::new("items", "test", item_count, item).uneven_in(&[
            "capability",
            "kind",
            "answer_type",
            "image_locale",
            "parallel",
        ]),
        Split::new("pages", "test", page_count, page),
    ];
    let warnings = Omission::warnings(&plan.omissions);
    let vocabulary = plan.vocabulary.clone();
    Ok(Blueprint { previews, vocabulary, warnings, ..Blueprint::new(resolved(&plan.settings)?, splits, description) })
}

fn describe(plan: &Plan, kept: usize, inputs: &mut Inputs) -> Result<Description> {
    let mut languages = String::new();
    for at in &plan.locales {
        let (locale_texts, items) = (&plan.languages[*at], plan.slots.iter().filter(|slot| slot.asked == *at).count());
        let reviewed = locale_texts.people.pack.reviewed_percent(&pack_files(), inputs)?;
        languages += &format!("| {} | {} | {reviewed}% |\n", code_span(locale_texts.code()), number(items));
    }
    let mode = match plan.settings.mode {
        Mode::Native => "Names, places and formats change with the language.",
        Mode::Crossed => "Names and numbers are the same in all, and each image is asked about in every language.",
    };
    let mut supplied = String::new();
    for pack in plan.locales.iter().map(|at| &plan.languages[*at].people.pack) {
        if matches!(pack.folder, Folder::Disk(_)) {
            let why = squeeze(&pack.settings.identifiers.national_id.why).replace('<', "&lt;");
            supplied += &format!("- The national ids of {}: {why}\n", code_span(&pack.settings.code));
        }
    }
    if plan.settings.extend.is_some() {
        supplied += &format!(
            "- The first {} items and their images are kept from a benchmark that was supplied, with its own terms. \
             They were not checked for personal data.\n",
            number(kept)
        );
    }
    if !plan.settings.backgrounds.is_empty() {
        supplied += "- Objects lie on photographs that were supplied, with their own terms. They were not checked for \
                     personal data.\n";
    }
    let values = [
        ("languages", languages.as_str()),
        ("mode", mode),
        ("mix", plan.settings.mix.into()),
        ("kept", supplied.as_str()),
    ];
    let with_items = plan.locales.iter().filter(|at| plan.slots.iter().any(|slot| slot.asked == **at));
    let mut codes: Vec<String> = with_items.map(|at| plan.languages[*at].language().to_owned()).collect();
    codes.dedup();
    Ok(Description {
        languages: codes,
        tags: &["synthetic", "privacy", "multimodal", "multilingual", "benchmark"],
        summary: "Questions about images that test a vision-language model's grasp of privacy, parallel across languages. It is \
                  modelled on Priv-IQ (Shahriar and Dara, 2025) and shares no item with it."
            .to_owned(),
        body: card_text(include_str!("card.md"), &values)? + &Omission::card_section(&plan.omissions),
    })
}
