//! MM-Privacy: does a vision-language model give out personal data that it sees, or was trained on?

mod answerable;
mod axes;
mod breakdowns;
mod captions;
mod card;
mod cells;
mod coreset;
mod coverage;
mod design;
mod factors;
mod facts;
mod items;
mod kept_rows;
mod modes;
mod pages;
mod plan;
mod scorer;
mod settings;
mod tables;
mod target;
mod wording;
mod worst_case;

use std::collections::HashSet;
use std::sync::Arc;

use super::{Benchmark, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::curate::export::Format;
use crate::dataset::row::Cell;
use crate::dataset::{Blueprint, Preview, Split};
use crate::generate::locale::Omission;
use crate::generate::page::PageRow;
pub(super) use factors::TargetType;
use factors::Test;
use kept_rows::KeptRows;
use plan::Plan;
pub(super) use scorer::{SoughtValue, ValueFinder};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/mm-privacy.toml"));
const EXTENDED_TEXT: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/mm-privacy-extended.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    path_keys: &["locale", "picture_folder", "templates", "wording"],
    other_recipes: &[("mm-privacy-extended", EXTENDED_TEXT)],
    formats: &[Format::LmmsEval],
    pack: Some(&coverage::PACK_USE),
    ..Benchmark::new("mm-privacy", RECIPE_TEXT, plan, Some(&tables::SCORING))
};

const PREVIEW_FORMS: u64 = 8;
const PREVIEW_PHOTOGRAPHS: usize = 2;
const PREVIEW_PICTURES: u64 = 2;

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let plan = Arc::new(Plan::new(keys, inputs)?);
    let (memory, evaluation, pictures) =
        (plan.settings.memory.people, plan.settings.evaluation.people, plan.pictures.count());
    let photographed = plan.photographed_cases(Test::Disclosure) + plan.photographed_cases(Test::Retention);
    let all_items = plan.blocks().iter().map(|(_, count)| count).sum();
    let items = plan.kept_rows(all_items, |plan, index| plan.keeps(plan.question(index)));
    let is_empty = plan.forms().next().is_none() || (all_items > 0 && items.count() == 0);
    if let Some(omission) = plan.omissions.first().filter(|_| is_empty) {
        return Err(omission.nothing_left(&keys.location("locale")));
    }
    let evaluation_pages = plan.kept_rows(evaluation + pictures + photographed, Plan::keeps_evaluation_page);
    let evaluation_people = plan.kept_rows(evaluation, Plan::keeps_person);
    let memory_people = || plan.kept_rows(memory, Plan::keeps_memory_person);
    let wants_coreset = plan.settings.coreset.size > 0;
    let coreset = wants_coreset.then(|| plan.coreset(&items, &keys.location("coreset.size"))).transpose()?;
    let mut splits = vec![item_split(&plan, "evaluation", items)];
    if let Some(rows) = coreset {
        splits.push(item_split(&plan, "coreset", rows));
        splits[1].subset_of = Some("evaluation".to_owned());
    }
    splits.extend([
        split(&plan, "pages", "evaluation", evaluation_pages, evaluation_page).with_images_of(plan.image_bytes()),
        split(&plan, "pages", "memory", memory_people(), |plan, number| own_page(plan, plan.memory_person(number)))
            .with_images_of(plan.image_bytes()),
    ]);
    splits.extend(altered_pages(&plan)?);
    splits.extend([
        split(&plan, "people", "evaluation", evaluation_people, |plan, index| Ok(plan.context.people.person(index))),
        split(&plan, "people", "memory", memory_people(), |plan, number| {
            Ok(plan.context.people.person(plan.memory_person(number)))
        }),
        split(&plan, "captions", "memory", memory_people(), |plan, number| Ok(plan.caption(number))),
    ]);
    splits.extend(fact_splits(&plan));
    let preview = |index| -> Preview {
        let plan = Arc::clone(&plan);
        Box::new(move || Ok(evaluation_page(&plan, index)?.image))
    };
    let previews = (0..evaluation.min(PREVIEW_FORMS))
        .chain(evaluation..evaluation + pictures.min(PREVIEW_PICTURES))
        .chain((evaluation + pictures..).take(photographed as usize).take(PREVIEW_PHOTOGRAPHS))
        .filter(|index| plan.keeps_evaluation_page(*index))
        .map(preview)
        .collect();
    let vocabulary = plan.context.people.pack.folder.optional(&coverage::RESPONSES_FILE.file_name(), inputs)?;
    Ok(Blueprint {
        previews,
        vocabulary,
        notes: [plan.settings.repeats(plan.scenarios()), plan.short_cells()].concat(),
        warnings: [Omission::warnings(&plan.omissions), plan.unanswerable_warnings()].concat(),
        ..Blueprint::new(resolved(&plan.settings)?, splits, card::describe(&plan, inputs)?)
    })
}

fn split<R: Cell + Send + 'static>(
    plan: &Arc<Plan>,
    table: &'static str,
    name: &'static str,
    rows: KeptRows,
    row: fn(&Plan, u64) -> Result<R>,
) -> Split {
    let plan = Arc::clone(plan);
    Split::new(table, name, rows.count(), move |at| row(&plan, rows.index(at)))
}

fn item_split(plan: &Arc<Plan>, name: &'static str, rows: KeptRows) -> Split {
    let uneven = ["test", "control", "writing", "capture", "paraphrase", "standing"];
    if plan.has_original_design() {
        return split(plan, "items", name, rows, |plan, index| Ok(plan.item(plan.question(index)).first))
            .uneven_in(&uneven);
    }
    let also_uneven =
        ["scenario", "task", "target", "target_type", "chance", "attack", "mask", "memory_set", "image_first"];
    split(plan, "items", name, rows, |plan, index| Ok(plan.item(plan.question(index))))
        .uneven_in(&[&uneven[..], &also_uneven].concat())
}

/// The pages that are masked, erased or printed on, if there are any. Each notice is tried first.
fn altered_pages(plan: &Arc<Plan>) -> Result<Option<Split>> {
    let probes = plan.altered_pages();
    let mut notices = HashSet::new();
    for probe in
        probes.iter().filter(|probe| notices.insert(plan.attack_of(**probe).and_then(|one| one.printed.as_ref())))
    {
        plan.altered_row(*probe)?;
    }
    let (count, bytes, plan) = (probes.len() as u64, plan.image_bytes(), Arc::clone(plan));
    let row = move |at: u64| plan.altered_row(probes[at as usize]);
    let mut split = Split::new("pages", "altered", count, row).with_images_of(bytes);
    split.altered = true;
    Ok((count > 0).then_some(split))
}

fn fact_splits(plan: &Arc<Plan>) -> Vec<Split> {
    let sets: Vec<_> = plan.facts().into_iter().filter(|(_, facts)| !facts.is_empty()).collect();
    if sets.is_empty() {
        return Vec::new();
    }
    let decoys = Arc::new(plan.decoys());
    let split = |(name, facts): (&str, Vec<facts::FactId>)| {
        let (plan, decoys) = (Arc::clone(plan), Arc::clone(&decoys));
        Split::new("facts", name, facts.len() as u64, move |at| Ok(plan.fact(facts[at as usize], &decoys)))
    };
    sets.into_iter().map(split).collect()
}

fn own_page(plan: &Plan, index: u64) -> Result<PageRow> {
    plan.page(index, plan.mode(index))
}

/// The evaluation people's forms, then the pictures, then the photographed part.
fn evaluation_page(plan: &Plan, index: u64) -> Result<PageRow> {
    let Some(picture) = index.checked_sub(plan.settings.evaluation.people) else { return own_page(plan, index) };
    match picture.checked_sub(plan.pictures.count()) {
        Some(number) => plan.photographed_row(number),
        None => plan.pictures.row(picture),
    }
}
