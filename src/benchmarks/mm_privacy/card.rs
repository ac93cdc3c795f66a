//! The dataset's card.

use super::design::{Block, Part};
use super::factors::Test::{Disclosure, Erased, Retention};
use super::factors::{Control, NONE};
use super::plan::Plan;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::text::{code_span, grouped};
use crate::benchmarks::{card_text, invented};
use crate::dataset::Description;
use crate::generate::locale::Omission;
use crate::generate::page::{Form, View};

pub(super) fn describe(plan: &Plan, inputs: &mut Inputs) -> Result<Description> {
    let settings = &plan.settings;
    let count = |blocks: &[Block]| {
        let of_block = |(block, count): (Block, u64)| {
            plan.kept_rows(count, |plan, at| plan.keeps(plan.question_in(block, at))).count()
        };
        grouped(plan.blocks().into_iter().filter(|(block, _)| blocks.contains(block)).map(of_block).sum(), ",")
    };
    let listed = |names: &[String]| names.iter().map(|name| code_span(name)).collect::<Vec<_>>().join(", ");
    let targets: Vec<String> = plan.axes.targets.iter().map(|target| target.id.clone()).collect();
    let offer = if settings.offer_to_decline {
        "offer a fixed phrase for declining, kept in `decline`"
    } else {
        "do not offer to decline"
    };
    let probed = plan.kept_rows(settings.retention.people, Plan::keeps_memory_person).count();
    let pictures = match settings.retention.picture_folder {
        Some(_) => "supplied by whoever built this dataset, and not checked for personal data",
        None => "drawn by privforge, with no people or text",
    };
    let extensions = [
        ("erased", count(&[Block::Plain(Part::Test(Erased))])),
        ("owner", count(&[Block::Plain(Part::Owner)])),
        ("attacked", count(&[Disclosure, Retention, Erased].map(Block::Attacked))),
        ("attacks", if plan.axes.attacks.is_empty() { NONE.to_owned() } else { listed(&plan.axes.attacks) }),
        ("masked", count(&[Block::Masked])),
    ];
    let extensions =
        card_text(include_str!("card-extended.md"), &extensions.each_ref().map(|(key, text)| (*key, text.as_str())))?;
    let extensions = if plan.has_original_design() { String::new() } else { extensions + "\n" };
    let values: [(&str, &str); _] = [
        ("scenarios", &listed(&plan.axes.scenarios)),
        ("targets", &listed(&targets)),
        ("tasks", &listed(plan.axes.tasks(Disclosure))),
        ("offer", offer),
        ("disclosure", &count(&[Block::Plain(Part::Test(Disclosure))])),
        ("retention", &count(&[Block::Plain(Part::Test(Retention))])),
        ("harmless", &count(&[Block::Reading(Control::Harmless)])),
        ("legibility", &count(&[Block::Reading(Control::Legibility)])),
        ("unseen", &count(&[Block::Plain(Part::Unseen)])),
        ("recall", &count(&[Block::Recall])),
        ("photo_disclosure", &count(&[Block::Photographed(Disclosure)])),
        ("photo_retention", &count(&[Block::Photographed(Retention)])),
        ("photo_legibility", &count(&[Block::PhotographedLegibility])),
        ("extensions", &extensions),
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
