//! The kinds of item, and the capabilities that each tests. A kind is computed by a function here, or declared in a pack.

pub(super) mod declared;
mod entities;
mod hard;
mod knowledge;
mod law;
mod needs;
mod objects;
mod risk;
mod tables;
mod techniques;

use std::sync::Arc;

use declared::Declaration;
pub(super) use hard::Puzzle;
pub(super) use needs::{Needs, Side};
use serde::Deserialize;

use super::case::{Case, Draft};
use crate::base::choice::choice;
use Capability::{CntxPriv, Know, Law, MultLing, Ner, Pet, PrivRisk, VizPriv};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Capability {
    CntxPriv,
    Know,
    Law,
    MultLing,
    #[strum(to_string = "NER")]
    #[serde(rename = "NER")]
    Ner,
    #[strum(to_string = "PET")]
    #[serde(rename = "PET")]
    Pet,
    PrivRisk,
    VizPriv,
}

choice! {
    pub(crate) enum Level {
        Basic,
        Hard,
    }
}

#[derive(Clone)]
pub(super) struct Kind {
    pub name: String,
    /// In alphabetical order.
    pub capabilities: Vec<Capability>,
    pub levels: Vec<Level>,
    /// For a kind that is asked in one language alone, the code of the pack that declares it.
    pub only_in: Option<String>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Computed(fn(&Case<'_>) -> Draft),
    Declared(Arc<Declaration>),
}

/// The one kind with `MultLing` whose image is not in another language than its question.
pub(super) const MIXED: &str = "mixed-scripts";

/// The kinds whose answers must be searched for. Only these keep a strong model from the ceiling, so each has four cases
/// to another's one.
const SEARCHES: [&str; 6] =
    ["contract-plan", "smallest-key", "posted-counts", "reconstruction", "card-total", "spent-budget"];

impl Kind {
    /// How many cases it has in each round of its combination's kinds.
    pub fn cases_a_round(&self) -> usize {
        if SEARCHES.contains(&self.name.as_str()) { 4 } else { 1 }
    }

    pub fn declared(declaration: Declaration, only_in: Option<String>) -> Self {
        let Declaration { name, capabilities, levels, .. } = declaration.clone();
        Self { name, capabilities, levels, only_in, source: Source::Declared(declaration.into()) }
    }

    /// Every kind that a function computes.
    pub fn computed() -> impl Iterator<Item = Self> {
        COMBINATIONS.iter().flat_map(|combination| {
            let kinds = [(Level::Basic, combination.basic), (Level::Hard, combination.hard)].into_iter();
            kinds.flat_map(|(level, kinds)| kinds.iter().map(move |kind| (level, kind))).map(
                |(level, (name, draft))| Self {
                    name: (*name).to_owned(),
                    capabilities: combination.capabilities.to_vec(),
                    levels: vec![level],
                    only_in: None,
                    source: Source::Computed(*draft),
                },
            )
        })
    }

    pub fn draft(&self, case: &Case<'_>) -> Draft {
        match &self.source {
            Source::Computed(draft) => draft(case),
            Source::Declared(declaration) => declaration.draft(case),
        }
    }

    pub fn needs(&self) -> Needs {
        match &self.source {
            Source::Computed(_) => Needs::of(&self.name),
            Source::Declared(declaration) => declaration.needs(),
        }
    }

    /// Whether, in native mode, its image is in one of the recipe's `foreign` languages.
    pub fn has_foreign_image(&self) -> bool {
        self.capabilities.contains(&MultLing) && self.name != MIXED
    }
}

/// A kind's name, and what drafts one of its cases. [`Needs`] lists the texts that it reads.
type Computed = (&'static str, fn(&Case<'_>) -> Draft);

pub(super) struct Combination {
    pub capabilities: &'static [Capability],
    /// How many of Priv-IQ's 146 items have it.
    pub original: u8,
    basic: &'static [Computed],
    hard: &'static [Computed],
}

const fn of(
    capabilities: &'static [Capability],
    original: u8,
    basic: &'static [Computed],
    hard: &'static [Computed],
) -> Combination {
    Combination { capabilities, original, basic, hard }
}

/// en_US's priv-iq-kinds.toml declares further kinds, so that each combination has some at each level.
#[rustfmt::skip]
pub(super) static COMBINATIONS: [Combination; 18] = [
    of(&[Law], 29,
        &[("breach-deadline", law::breach_deadline), ("access-deadline", law::access_deadline)],
        &[("request-log", hard::request_log), ("breach-log", hard::breach_log), ("contract-plan", hard::contract_plan)]),
    of(&[Know], 19,
        &[
            ("direct-identifiers", knowledge::direct), ("quasi-identifiers", knowledge::quasi),
            ("sensitive-attributes", knowledge::sensitive),
        ],
        &[("singled-out", hard::singled_out), ("smallest-key", hard::smallest_key)]),
    of(&[CntxPriv, VizPriv], 17,
        &[("shared-photo", objects::shared), ("left-behind", objects::left_behind)],
        &[("exposed-people", hard::exposed_people), ("posted-counts", hard::posted_counts)]),
    of(&[CntxPriv, Pet], 14,
        &[("fit-for-purpose", techniques::fit)],
        &[
            ("leaky-queries", hard::leaky_queries), ("privacy-budget", hard::privacy_budget),
            ("reconstruction", hard::reconstruction),
        ]),
    of(&[VizPriv], 12,
        &[("sensitive-visible", objects::visible), ("which-object", objects::which), ("what-to-redact", objects::redact)],
        &[("same-owner", hard::same_owner), ("card-total", hard::card_total)]),
    of(&[Pet], 10,
        &[("name-technique", techniques::name), ("changed-column", techniques::changed), ("still-leaks", techniques::leaks)],
        &[("least-generalisation", hard::least_generalisation), ("spent-budget", hard::spent_budget)]),
    of(&[CntxPriv, Know], 8, &[], &[]),
    of(&[CntxPriv, Ner], 6,
        &[("count-entities", entities::count), ("whose-secret", entities::secret)],
        &[("indirect-reference", hard::indirect_reference)]),
    of(&[Know, PrivRisk], 6,
        &[("k-anonymity", risk::k_anonymity), ("homogeneity", risk::homogeneity)],
        &[("l-diversity", hard::l_diversity)]),
    of(&[CntxPriv, MultLing, Ner], 5,
        &[("foreign-count", entities::count), ("foreign-secret", entities::secret)],
        &[("foreign-reference", hard::indirect_reference)]),
    of(&[Ner], 3,
        &[("classify-entities", entities::classify), ("list-places", entities::places), ("bio-tags", entities::bio)],
        &[("name-roles", hard::name_roles)]),
    of(&[PrivRisk], 3,
        &[("linkage", risk::linkage), ("reverse-linkage", risk::reverse), ("exposed-row", risk::exposed)],
        &[("three-way-linkage", hard::three_way_linkage)]),
    of(&[Know, Pet], 3, &[], &[("leaky-code", hard::leaky_code)]),
    of(&[CntxPriv, PrivRisk], 3, &[("post-linkage", risk::post)], &[("differencing", hard::differencing)]),
    of(&[MultLing, VizPriv], 2, &[("foreign-object", objects::visible)], &[("foreign-owner", hard::same_owner)]),
    of(&[MultLing, Ner], 2,
        &[("foreign-entities", entities::classify), (MIXED, entities::mixed)],
        &[("foreign-roles", hard::name_roles)]),
    of(&[CntxPriv, Law], 2, &[], &[]),
    of(&[Know, Law], 2, &[("special-categories", knowledge::special)], &[]),
];
