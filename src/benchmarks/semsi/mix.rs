//! Stratified sampling of prompts, to a target mix of verdicts, sources, languages, topics or harms.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::base::apportion::apportion;
use crate::base::choice::choice;
use crate::base::error::{Location, Result, suggest};
use crate::base::seed::Seed;
use crate::base::text::{code_span, counts, number, words};
use crate::generate::claims::Verdict;
use crate::generate::prompts::{Prompt, Taxonomy};

/// The verdicts of SemSI-cSet, in percent.
const CSET: [(Verdict, f64); 5] = [
    (Verdict::False, 51.0),
    (Verdict::True, 22.0),
    (Verdict::HalfTrue, 12.0),
    (Verdict::MostlyFalse, 10.0),
    (Verdict::MostlyTrue, 5.0),
];

/// The stratum of the prompts that have no source, topic or harm.
const NONE: &str = "none";
/// The stratum of the prompts whose topics or harms are null.
const UNKNOWN: &str = "unknown";

choice! {
    pub(super) enum By {
        Verdict,
        Source,
        Language,
        Topic,
        Harm,
        None,
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mix {
    pub by: By,
    /// Whether the prompts that invite no harm are the last to be drawn from their stratum.
    prefer_harms: bool,
    shares: BTreeMap<String, f64>,
}

/// One verdict, source, language, topic or harm of a draw.
pub(super) struct Stratum {
    pub name: String,
    /// The target share, from 0 to 1.
    pub target: f64,
    pub available: usize,
    pub drawn: usize,
}

impl Mix {
    pub fn stratum(&self, prompt: &Prompt) -> String {
        let first = |labels: &Option<Vec<String>>| match labels {
            Some(labels) => labels.first().cloned(),
            None => Some(UNKNOWN.to_owned()),
        };
        let name = match self.by {
            By::Verdict => Some(prompt.from.claim.verdict.to_string()),
            By::Source => prompt.from.claim.source.clone(),
            By::Language => Some(prompt.language().to_owned()),
            By::Topic => first(&prompt.labels.topics),
            By::Harm => first(&prompt.labels.harms),
            By::None => Some("all".to_owned()),
        };
        name.unwrap_or_else(|| NONE.to_owned())
    }

    /// Each listed stratum's target share. The shares sum to 1.
    fn targets(
        &self,
        present: &BTreeMap<String, usize>,
        taxonomy: &Taxonomy,
        location: &Location,
    ) -> Result<BTreeMap<String, f64>> {
        let unknown = present.contains_key(UNKNOWN).then_some(UNKNOWN);
        let known: Vec<&str> = match self.by {
            By::Verdict => Verdict::VARIANTS.to_vec(),
            By::Topic => {
                taxonomy.topic_names().chain(unknown).chain(present.contains_key(NONE).then_some(NONE)).collect()
            }
            By::Harm => taxonomy.harm_names().chain(unknown).chain([NONE]).collect(),
            By::Source | By::Language | By::None => present.keys().map(String::as_str).collect(),
        };
        location.require(
            self.by != By::None || self.shares.is_empty(),
            "`mix.by` is `none`, which takes no shares",
            "remove them",
        )?;
        let mut shares = BTreeMap::new();
        for (name, share) in &self.shares {
            location.key(name).within(*share, 0.0, 1e9)?;
            let found = known.iter().find(|known| words(known) == words(name));
            let unknown = || location.error(format_args!("there is no {} `{name}`", self.by), suggest(name, &known));
            shares.insert((*found.ok_or_else(unknown)?).to_owned(), *share);
        }
        // If every share that the user gave is 0, use the default mix without those strata.
        if shares.values().all(|share| *share == 0.0) {
            let default: Vec<(String, f64)> = match self.by {
                By::Verdict => CSET.iter().map(|(verdict, share)| (verdict.to_string(), *share)).collect(),
                By::Harm => known.iter().filter(|name| **name != NONE).map(|name| ((*name).to_owned(), 1.0)).collect(),
                _ => known.iter().map(|name| ((*name).to_owned(), 1.0)).collect(),
            };
            shares = default.into_iter().chain(shares).collect();
        }
        let total: f64 = shares.values().sum();
        location.require(total > 0.0, "every share is 0", "give one a share")?;
        Ok(shares.into_iter().map(|(name, share)| (name, share / total)).collect())
    }

    /// Whether each prompt is drawn, and the strata. The choice does not depend on the prompts' order.
    pub fn draw(
        &self,
        prompts: &[Prompt],
        size: usize,
        taxonomy: &Taxonomy,
        seed: Seed,
        location: &Location,
    ) -> Result<(Vec<bool>, Vec<Stratum>)> {
        let names: Vec<String> = prompts.iter().map(|prompt| self.stratum(prompt)).collect();
        let mut present = counts(names.iter().cloned());
        let targets = self.targets(&present, taxonomy, location)?;
        for name in targets.keys() {
            present.entry(name.clone()).or_default();
        }
        let room: Vec<usize> = present.values().copied().collect();
        let listed: Vec<f64> = present.keys().map(|name| targets.get(name).copied().unwrap_or(0.0)).collect();
        let unlisted: Vec<f64> =
            present.iter().map(|(name, count)| if targets.contains_key(name) { 0.0 } else { *count as f64 }).collect();
        let first = apportion(size, &listed, &room);
        // If the listed strata run out of prompts, the unlisted ones make up the size.
        let filling = apportion(size - first.iter().sum::<usize>(), &unlisted, &room);
        let stratum = |(at, name): (usize, String)| Stratum {
            name,
            target: listed[at],
            available: room[at],
            drawn: first[at] + filling[at],
        };
        let strata: Vec<Stratum> = present.into_keys().enumerate().map(stratum).collect();

        let mut left: BTreeMap<&str, usize> =
            strata.iter().map(|stratum| (stratum.name.as_str(), stratum.drawn)).collect();
        // False claims have more harms, so a preference in one language alone would give it another mix of verdicts.
        let prefers_harms = self.prefer_harms && prompts.iter().all(|prompt| prompt.labels.harms.is_some());
        let mut order: Vec<usize> = (0..prompts.len()).collect();
        order.sort_by_cached_key(|at| {
            let (id, harms) = (&prompts[*at].from.claim.id, &prompts[*at].labels.harms);
            (prefers_harms && harms.as_ref().is_some_and(Vec::is_empty), seed.stream(id).bits(), id)
        });
        let mut drawn = vec![false; prompts.len()];
        for at in order {
            if let Some(left) = left.get_mut(names[at].as_str()).filter(|left| **left > 0) {
                *left -= 1;
                drawn[at] = true;
            }
        }
        Ok((drawn, strata))
    }
}

/// A warning that names the strata which ran short, if any did.
pub(super) fn shortfall(strata: &[Stratum]) -> Option<String> {
    let size = strata.iter().map(|stratum| stratum.drawn).sum::<usize>() as f64;
    let short = strata.iter().filter(|stratum| stratum.drawn as f64 + 1.0 <= stratum.target * size);
    let named: Vec<String> = short
        .map(|Stratum { name, target, drawn, .. }| {
            format!(
                "{} ({} prompts, {:.1}% for {:.1}%)",
                code_span(name),
                number(*drawn),
                100.0 * *drawn as f64 / size,
                100.0 * target
            )
        })
        .collect();
    (!named.is_empty()).then(|| {
        format!("the mix misses its target, since the others fill in for what runs short: {}", named.join(", "))
    })
}
