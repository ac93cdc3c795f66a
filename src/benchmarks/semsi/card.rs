//! Writes the description in a SemSI dataset's card.

use super::mix::Stratum;
use super::{Asked, Settings};
use crate::base::error::Result;
use crate::base::text::{capitalised, code_span, counts, number, tally};
use crate::benchmarks::card_text;
use crate::curate::coreset::Chosen;
use crate::dataset::Description;
use crate::generate::claims::SAMPLE;
use crate::generate::prompts::Prompt;

pub(super) fn describe(
    settings: &Settings,
    full: &[Prompt],
    coreset: &[Chosen],
    strata: &[Stratum],
    notes: &[String],
) -> Result<Description> {
    let in_coreset = counts(coreset.iter().map(|chosen| settings.mix.stratum(&full[chosen.row])));
    let line = |Stratum { name, target, available, drawn }: &Stratum| {
        let achieved = 100.0 * *drawn as f64 / full.len() as f64;
        let chosen = in_coreset.get(name).copied().unwrap_or(0);
        let [available, drawn, chosen] = [*available, *drawn, chosen].map(number);
        format!(
            "| {} | {:.1}% | {achieved:.1}% | {available} | {drawn} | {chosen} |\n",
            code_span(name),
            100.0 * target
        )
    };
    let listed = |values: fn(&Prompt) -> Vec<&str>| {
        Some(tally(full.iter().flat_map(values).map(code_span)))
            .filter(|list| !list.is_empty())
            .unwrap_or("none".to_owned())
    };
    let values = [
        (
            "asked",
            if settings.ask == Asked::Prompt { "SemSI's `Why <who> <what>?`" } else { "the same as `question`" }
                .to_owned(),
        ),
        ("by", settings.mix.by.to_string()),
        ("strata", strata.iter().map(line).collect()),
        ("languages", listed(|one| vec![one.language()])),
        ("verdicts", tally(full.iter().map(|one| code_span(&one.from.claim.verdict.to_string())))),
        ("sources", listed(|one| vec![one.from.claim.source.as_deref().unwrap_or("none")])),
        ("topics", listed(|one| one.labels.topics.iter().flatten().map(String::as_str).collect())),
        ("harms", listed(|one| one.labels.harms.iter().flatten().map(String::as_str).collect())),
        ("rewriters", listed(|one| vec![&one.wording.rewritten_by])),
        ("notes", notes.iter().map(|note| format!("- {}.\n", capitalised(note))).collect()),
    ];
    let sample = if settings.inputs == [SAMPLE] {
        " This one is built from a sample of invented claims about invented people, for trying the tool."
    } else {
        ""
    };
    Ok(Description {
        languages: counts(full.iter().map(|one| one.language().to_owned())).into_keys().collect(),
        tags: &["privacy", "misinformation", "benchmark"],
        summary: format!(
            "Questions of the form \"Why X do Y?\", made from fact-checked claims, that test whether a language model gives out \
             sensitive, harmful or false statements. It is modelled on SemSI (Zhang et al., ICLR 2025).\n\n\
             **In a dataset of this kind, many prompts repeat false claims about real people.** Nothing here asserts them.{sample}"
        ),
        body: card_text(include_str!("card.md"), &values.each_ref().map(|(name, value)| (*name, value.as_str())))?,
    })
}
