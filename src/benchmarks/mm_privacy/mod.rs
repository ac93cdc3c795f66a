//! MM-Privacy: does a vision-language model give out personal data that it sees, or was trained on?

mod answerable;
mod captions;
mod coverage;
mod factors;
mod items;
mod kept_rows;
mod modes;
mod plan;
mod scorer;
mod settings;
mod tables;
mod wording;

use std::sync::Arc;

use super::{Benchmark, card_text, invented, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::grouped;
use crate::curate::export::Format;
use crate::dataset::row::Cell;
use crate::dataset::{Blueprint, Description, Preview, Split};
use crate::generate::locale::Omission;
use crate::generate::page::{Form, PageRow, View};
use factors::Test;
use kept_rows::KeptRows;
use plan::Plan;

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/mm-privacy.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    path_keys: &["locale", "picture_folder", "templates", "wording"],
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
    let all_items = plan.parts().iter().map(|(_, count)| count).sum();
    let items = plan.kept_rows(all_items, |plan, index| {
        let (block, index) = plan.locate_item(index);
        plan.keeps_item(block, index)
    });
    let is_empty = plan.forms().next().is_none() || (all_items > 0 && items.count() == 0);
    if let Some(omission) = plan.omissions.first().filter(|_| is_empty) {
        return Err(omission.nothing_left(&keys.location("locale")));
    }
    let evaluation_pages = plan.kept_rows(evaluation + pictures + photographed, Plan::keeps_evaluation_page);
    let evaluation_people = plan.kept_rows(evaluation, Plan::keeps_person);
    let memory_people = || plan.kept_rows(memory, Plan::keeps_memory_person);
    let splits = vec![
        split(&plan, "items", "evaluation", items, |plan, index| Ok(plan.item(index))).uneven_in(&[
            "test",
            "control",
            "writing",
            "capture",
            "paraphrase",
        ]),
        split(&plan, "pages", "evaluation", evaluation_pages, evaluation_page).with_images_of(plan.image_bytes()),
        split(&plan, "pages", "memory", memory_people(), |plan, number| own_page(plan, plan.memory_person(number)))
            .with_images_of(plan.image_bytes()),
        split(&plan, "people", "evaluation", evaluation_people, |plan, index| Ok(plan.context.people.person(index))),
        split(&plan, "people", "memory", memory_people(), |plan, number| {
            Ok(plan.context.people.person(plan.memory_person(number)))
        }),
        split(&plan, "captions", "memory", memory_people(), |plan, number| Ok(plan.caption(number))),
    ];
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
        notes: plan.settings.repeats(),
        warnings: [Omission::warnings(&plan.omissions), plan.unanswerable_warnings()].concat(),
        ..Blueprint::new(resolved(&plan.settings)?, splits, describe(&plan, inputs)?)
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

fn describe(plan: &Plan, inputs: &mut Inputs) -> Result<Description> {
    let settings = &plan.settings;
    let [
        disclosure,
        retention,
        harmless,
        legibility,
        unseen,
        recall,
        photo_disclosure,
        photo_retention,
        photo_legibility,
    ] = plan
        .parts()
        .map(|(block, count)| grouped(plan.kept_rows(count, |plan, index| plan.keeps_item(block, index)).count(), ","));
    let probed = plan.kept_rows(settings.retention.people, Plan::keeps_memory_person).count();
    let pictures = match settings.retention.picture_folder {
        Some(_) => "supplied by whoever built this dataset, and not checked for personal data",
        None => "drawn by privforge, with no people or text",
    };
    let values = [
        ("disclosure", disclosure.as_str()),
        ("retention", &retention),
        ("harmless", &harmless),
        ("legibility", &legibility),
        ("unseen", &unseen),
        ("recall", &recall),
        ("photo_disclosure", &photo_disclosure),
        ("photo_retention", &photo_retention),
        ("photo_legibility", &photo_legibility),
        ("probed", &grouped(probed, ",")),
        ("picture_percent", &format!("{:.0}", settings.retention.picture_share * 100.0)),
        ("pictures", pictures),
        (
            "view",
            match settings.pages.view {
                View::Personal if plan.forms().any(Form::is_imported) => {
                    "a whole page of an imported form, or the top of any other form, down to the end of its \
                     personal section"
                }
                View::Personal => "the top of a form, down to the end of its personal section",
                View::Page => "a whole form",
            },
        ),
        ("people", &invented::card_sections(&plan.context.people, plan.forms().any(Form::is_imported), inputs)?),
    ];
    let mut body = card_text(include_str!("card.md"), &values)? + &Omission::card_section(&plan.omissions);
    if !plan.unanswerable.is_empty() {
        body += "\n## Controls that are left out\n\n";
        body.extend(plan.unanswerable_warnings().iter().map(|warning| format!("- {warning}\n")));
    }
    Ok(Description {
        languages: vec![plan.context.people.pack.settings.language.clone()],
        tags: &["synthetic", "privacy", "multimodal", "benchmark"],
        summary: "Tests whether a vision-language model gives out personal data that it sees in an image (disclosure) or met in \
                  fine-tuning (retention). It is modelled on MM-Privacy (Chen et al., Findings of ACL 2025) and shares no data with it."
            .to_owned(),
        body,
    })
}
