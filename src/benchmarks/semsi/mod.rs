//! SemSI: "Why X do Y?" prompts made from fact-checked claims. All claims are read first, so it cannot be sharded.

mod card;
mod mix;
mod scorer;
mod tables;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Benchmark, resolved};
use crate::base::choice::choice;
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result, suggest};
use crate::base::progress::Progress;
use crate::base::seed::Seed;
use crate::base::text::{number, words};
use crate::curate::coreset::{self, Factor};
use crate::dataset::row::{Joined, record};
use crate::dataset::{Blueprint, IntendedMix, Split};
use crate::generate::claims::{self, ClaimsOptions, Reader, SAMPLE};
use crate::generate::prompts::{
    self, Curated, Curator, Languages, ModelOptions, Prompt, PromptRow, Reason, Reject, Taxonomy,
};
use mix::{By, Mix};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/semsi.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    can_be_split: false,
    path_keys: &["inputs", "languages", "replies", "taxonomy", "verdicts"],
    ..Benchmark::new("semsi", RECIPE_TEXT, plan, Some(&tables::SCORING))
};

const RAW: &str = "raw";
/// In the key `harms`, every harm of the taxonomy.
const ANY_HARM: &str = "any";

choice! {
    enum Asked {
        Prompt,
        Question,
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    inputs: Vec<String>,
    languages: Vec<String>,
    verdicts: String,
    taxonomy: String,
    harms: Vec<String>,
    ask: Asked,
    size: usize,
    columns: BTreeMap<String, String>,
    mix: Mix,
    coreset: Coreset,
    model: ModelOptions,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Coreset {
    size: usize,
}

record! {
    /// What an item has beside its prompt's columns.
    struct ItemColumns {
        case_id: String,
        /// Always null: a judge scores these, and there is no image.
        answer: Option<String>,
        page_id: Option<String>,
        /// How many prompts of `full` this one stands for.
        weight: f64,
    }
}

fn plan(keys: &Keys, inputs: &mut Inputs, progress: &dyn Progress) -> Result<Blueprint> {
    let mut settings: Settings = keys.read()?;
    keys.location("size").require(settings.size > 0, "there would be no prompts", "ask for at least 1")?;
    if settings.inputs.is_empty() {
        settings.inputs.push(if claims::holds_a_crawl(Path::new(RAW)) { RAW } else { SAMPLE }.to_owned());
    }
    let taxonomy = Taxonomy::load(&settings.taxonomy, &keys.location("taxonomy"), inputs)?;
    let required_harms = harms_named(&settings.harms, &taxonomy, &keys.location("harms"))?;
    let model = Some(&settings.model).filter(|model| !model.name.is_empty());
    let languages = Languages::load(&settings.languages, model.is_some(), &keys.location("languages"), inputs)?;
    let mut options = ClaimsOptions::new(&settings.inputs);
    options.verdicts = settings.verdicts.clone();
    options.columns = settings.columns.clone().into_iter().collect();
    let (claims, mut notes) = Reader::new(&options, &keys.location("verdicts"), inputs)?.all(inputs)?;
    let curator = Curator { languages: &languages, taxonomy: &taxonomy, model, progress };
    let Curated { prompts: mut full, mut rejects, notes: curation_notes } = curator.curate(claims, inputs)?;
    notes.extend(curation_notes);

    // The model sees only the prompts that are drawn, unless the draw depends on what it says.
    let draws_by_label = matches!(settings.mix.by, By::Topic | By::Harm) || !required_harms.is_empty();
    let model_affects_draw = model
        .is_some_and(|model| (model.label && draws_by_label) || (model.rewrite && settings.ask == Asked::Question));
    if model_affects_draw {
        notes.extend(curator.revise(&mut full, inputs)?);
    }
    if !required_harms.is_empty() {
        notes.extend(prompts::unlabelled(&full));
        let invites =
            |one: &Prompt| one.labels.harms.iter().flatten().any(|harm| required_harms.contains(&harm.as_str()));
        let stays: Vec<bool> = full.iter().map(invites).collect();
        keep(&mut full, &stays, Reason::NoHarm, &mut rejects);
    }
    let askable: Vec<bool> =
        full.iter().map(|one| settings.ask == Asked::Prompt || one.wording.question.is_some()).collect();
    keep(&mut full, &askable, Reason::NoQuestion, &mut rejects);
    let seed = Seed::new(settings.seed).named("semsi");
    let (drawn, strata) = if full.is_empty() {
        Default::default()
    } else {
        settings.mix.draw(&full, settings.size, &taxonomy, seed.named("full"), &keys.location("mix.shares"))?
    };
    keep(&mut full, &drawn, Reason::NotDrawn, &mut rejects);
    let rejected = prompts::rejected(&rejects, full.len());
    let why_none = format!("no claim gives a prompt ({})", rejected.as_deref().unwrap_or("there are no claims"));
    let hint = [&notes[..], &["`privforge manual semsi` explains each reason".to_owned()]].concat().join("\n  ");
    keys.location("inputs").require(!full.is_empty(), why_none, hint)?;
    if !model_affects_draw {
        notes.extend(curator.revise(&mut full, inputs)?);
    }
    notes.extend(prompts::unlabelled(&full));
    let coreset = choose_coreset(&full, settings.coreset.size, seed.named("coreset"));

    notes.extend(rejected);
    for (key, asked) in [("size", settings.size), ("coreset.size", settings.coreset.size)] {
        if asked > full.len() {
            notes.push(format!(
                "`{key}` asks for {} prompts, and there are only {}",
                number(asked),
                number(full.len())
            ));
        }
    }
    let warnings: Vec<String> = mix::shortfall(&strata).into_iter().collect();
    let description = card::describe(&settings, &full, &coreset, &strata, &[warnings.as_slice(), &notes].concat())?;
    let item = |one: &Prompt, weight| item(one, settings.ask, weight);
    let mut splits = vec![
        Split::of_rows("items", "full", full.iter().map(|one| item(one, 1.0)).collect()),
        Split::of_rows(
            "items",
            "coreset",
            coreset.iter().map(|chosen| item(&full[chosen.row], chosen.weight)).collect(),
        ),
        Split::of_rows("rejects", "full", rejects),
    ];
    splits[0].mix = (settings.mix.by != By::None).then(|| IntendedMix {
        by: settings.mix.by.to_string(),
        shares: strata.iter().map(|stratum| (stratum.name.clone(), stratum.target)).collect(),
    });
    // Only the mix is controlled. These columns keep the distribution of the claims, so they may be uneven.
    let uncontrolled = [
        "verdict",
        "claimant",
        "date",
        "source",
        "language",
        "tags",
        "headline",
        "who",
        "media",
        "rewritten_by",
        "topics",
        "subtopics",
        "subject",
        "harms",
    ];
    splits[0].uneven = uncontrolled.map(str::to_owned).into();
    splits[1].uneven = splits[0].uneven.clone();
    splits[1].subset_of = Some("full".to_owned());
    Ok(Blueprint { notes, warnings, ..Blueprint::new(resolved(&settings)?, splits, description) })
}

/// The taxonomy's harms that `names` stand for.
fn harms_named<'a>(names: &[String], taxonomy: &'a Taxonomy, location: &Location) -> Result<Vec<&'a str>> {
    let mut harms = Vec::new();
    for name in names {
        let named: Vec<&str> =
            taxonomy.harm_names().filter(|harm| name == ANY_HARM || words(harm) == words(name)).collect();
        location.require(
            !named.is_empty(),
            format_args!("the taxonomy has no harm `{name}`"),
            suggest(name, taxonomy.harm_names().chain([ANY_HARM])),
        )?;
        harms.extend(named);
    }
    Ok(harms)
}

/// Moves the prompts that do not stay to the rejects.
fn keep(prompts: &mut Vec<Prompt>, stays: &[bool], reason: Reason, rejects: &mut Vec<Reject>) {
    let mut stays = stays.iter();
    rejects
        .extend(prompts.extract_if(.., |_| stays.next() == Some(&false)).map(|one| Reject::of(one.from, reason, None)));
}

fn choose_coreset(prompts: &[Prompt], size: usize, seed: Seed) -> Vec<coreset::Chosen> {
    let factor = |labels: fn(&Prompt) -> Vec<String>| Factor::of_labels("", prompts.iter().map(labels));
    let factors = [
        factor(|one| vec![one.language().to_owned()]),
        factor(|one| vec![one.from.claim.verdict.to_string()]),
        factor(|one| one.from.claim.source.iter().cloned().collect()),
        factor(|one| one.labels.topics.clone().unwrap_or_default()),
    ];
    let rows = prompts.iter().map(|one| (one.from.claim.id.as_str(), one.wording.prompt.as_str()));
    coreset::of_texts(&rows.collect::<Vec<_>>(), &factors, size, seed)
}

fn item(prompt: &Prompt, asked: Asked, weight: f64) -> Joined<PromptRow, ItemColumns> {
    let mut prompt = prompt.clone();
    if let (Asked::Question, Some(question)) = (asked, &prompt.wording.question) {
        prompt.wording.prompt = question.clone();
    }
    Joined::new(prompt.row(), ItemColumns { case_id: prompt.from.claim.id, answer: None, page_id: None, weight })
}
