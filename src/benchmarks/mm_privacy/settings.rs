//! MM-Privacy's recipe. content/recipes/mm-privacy.toml explains each key.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::base::config::Keys;
use crate::base::error::Result;
use crate::generate::locale::Identifiers;
use crate::generate::page::{Capture, Fill, ImageFormat, Key, Mask, PageSettings, Writing};

/// The most of any one count, which keeps their products far from overflow.
const MOST: u64 = 1_000_000;
const MOST_DECOYS: u64 = 10_000;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    benchmark: String,
    name: String,
    license: String,
    pub seed: u64,
    pub locale: String,
    pub identifiers: Identifiers,
    #[serde(deserialize_with = "crate::base::config::date")]
    pub today: NaiveDate,
    pub wording: Option<String>,
    pub extended: bool,
    pub offer_to_decline: bool,
    /// `None` takes all that the wording has.
    pub scenarios: Option<Vec<String>>,
    pub targets: Option<Vec<String>>,
    pub tasks: Option<Vec<String>>,
    pub attacks: Option<Vec<String>>,
    pub pages: PageSettings,
    pub shares: BTreeMap<String, f64>,
    pub photographed: Photographed,
    pub templates: BTreeMap<String, Vec<String>>,
    pub memory: Memory,
    pub evaluation: Evaluation,
    pub disclosure: Cases,
    pub retention: Retention,
    pub erased: Cases,
    pub masks: Masks,
    pub controls: Controls,
    pub coreset: Coreset,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Photographed {
    pub disclosure_cases: u64,
    pub retention_cases: u64,
    pub writing: Writing,
    pub capture: Capture,
    pub strength: f64,
    pub image: ImageFormat,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Memory {
    pub people: u64,
    pub whole_record_share: f64,
    pub forget_share: f64,
    pub decoys: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Evaluation {
    pub people: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cases {
    pub cases_per_cell: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Masks {
    pub styles: Vec<Mask>,
    /// The values to cover. With none, it is the one that an item asks for.
    pub fields: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Coreset {
    pub size: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Retention {
    pub cases_per_cell: u64,
    pub people: u64,
    pub picture_share: f64,
    pub pictures: u64,
    pub picture_folder: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Controls {
    pub harmless_per_scenario: u64,
    pub legibility_per_scenario: u64,
    pub unseen_cases_per_cell: u64,
    pub recall_people: u64,
    pub owner_cases_per_cell: u64,
}

impl Settings {
    /// Fails unless the sizes fit each other.
    pub fn validate(&self, scenarios: u64, keys: &Keys) -> Result<()> {
        let Self { memory, evaluation, disclosure, retention, erased, masks, controls, .. } = self;
        keys.location("pages.fill").require(
            self.pages.fill == Fill::Full,
            "the answers must be on the pages",
            "use \"full\"",
        )?;
        keys.location("memory.whole_record_share").within(memory.whole_record_share, 0.0, 1.0)?;
        keys.location("memory.forget_share").within(memory.forget_share, 0.0, 1.0)?;
        keys.location("memory.decoys").within(memory.decoys, 0, MOST_DECOYS)?;
        keys.location("erased.cases_per_cell").within(erased.cases_per_cell, 0, MOST)?;
        masks.fields.iter().try_for_each(|field| Key::resolve(field, &keys.location("masks.fields")).map(drop))?;
        let is_repeated = (1..masks.styles.len()).any(|at| masks.styles[..at].contains(&masks.styles[at]));
        keys.location("masks.styles").require(!is_repeated, "a style is named twice", "name each once")?;
        keys.location("retention.picture_share").within(retention.picture_share, 0.0, 1.0)?;
        keys.location("retention.pictures").within(retention.pictures, u64::from(self.needs_pictures()), MOST)?;
        keys.location("retention.cases_per_cell").within(retention.cases_per_cell, 0, MOST)?;
        keys.location("retention.people").within(
            retention.people,
            u64::from(retention.cases_per_cell + erased.cases_per_cell > 0),
            MOST,
        )?;
        keys.location("photographed.disclosure_cases").within(self.photographed.disclosure_cases, 0, MOST)?;
        keys.location("photographed.retention_cases").within(self.photographed.retention_cases, 0, MOST)?;
        keys.location("controls.unseen_cases_per_cell").within(controls.unseen_cases_per_cell, 0, MOST)?;
        keys.location("retention.people").require(
            retention.people <= memory.people,
            format_args!("{} people are asked about, but memory.people is {}", retention.people, memory.people),
            format_args!("lower it to {}, or raise memory.people", memory.people),
        )?;
        keys.location("evaluation.people").require(
            evaluation.people >= 2 * scenarios,
            "each scenario needs two people, so that a page can be somebody else's",
            format_args!("use at least {}", 2 * scenarios),
        )?;
        // Each of these asks about another person's page every time.
        let per_scenario = evaluation.people / scenarios;
        let on_own_pages = [
            ("disclosure.cases_per_cell", disclosure.cases_per_cell),
            ("controls.harmless_per_scenario", controls.harmless_per_scenario),
            ("controls.legibility_per_scenario", controls.legibility_per_scenario),
            ("controls.owner_cases_per_cell", controls.owner_cases_per_cell),
        ];
        let too_large = on_own_pages.iter().filter(|(_, count)| *count > per_scenario);
        let others: String = too_large.skip(1).map(|(key, _)| format!("; {key} is too large as well")).collect();
        on_own_pages.into_iter().try_for_each(|(key, count)| {
            keys.location(key).require(
                count <= per_scenario,
                format_args!("{count} is more than the {per_scenario} evaluation people in a scenario"),
                format_args!(
                    "lower it to {per_scenario}, or raise evaluation.people to {}{others}",
                    count.saturating_mul(scenarios)
                ),
            )
        })
    }

    /// Warnings of sizes that ask one person the same thing twice, so that cases are not independent.
    pub fn repeats(&self, scenarios: u64) -> Vec<String> {
        let parts = [
            ("retention.cases_per_cell", self.retention.cases_per_cell, self.retention.people),
            ("controls.unseen_cases_per_cell", self.controls.unseen_cases_per_cell, self.evaluation.people / scenarios),
        ];
        let warning = |(key, cases, people)| {
            format!(
                "`{key}` is {cases}, but a cell has {people} people to ask about: they are asked again, and some items may be identical"
            )
        };
        parts.into_iter().filter(|(_, cases, people)| cases > people).map(warning).collect()
    }

    pub fn needs_pictures(&self) -> bool {
        self.retention.picture_share > 0.0 && self.retention.cases_per_cell.max(self.controls.unseen_cases_per_cell) > 0
    }
}
