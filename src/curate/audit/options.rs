//! What the user may ask of an audit: which factors, against what, and the limits that fail it.

use std::path::PathBuf;

use super::balance::{Comparison, Mix};
use super::finding::{Severity, percent};
use super::skipped::Skipped;
use super::{Audit, Summary};
use crate::base::error::{Location, Result};
use crate::base::option_names::spelt;
use crate::base::text::rounded;
use crate::dataset::table::{Notation, ReadOptions};

/// What [`audit`](super::audit) should do.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuditOptions {
    /// A dataset, a folder in Hugging Face's or Priv-IQ's layout, or tables.
    pub inputs: Vec<PathBuf>,
    /// The table whose balance is judged; by default the first.
    pub table: Option<String>,
    /// Only this split of it.
    pub split: Option<String>,
    /// Its factors; by default those that are found.
    pub by: Vec<String>,
    /// A column each, with its intended mix: `even`, or such as `true:1,false:3`.
    pub targets: Vec<(String, String)>,
    /// Another input to compare with, or none.
    pub against: Vec<PathBuf>,
    /// The column of text, then any others that must be equal in two duplicates; by default those that are found.
    pub content: Vec<String>,
    /// The column of labels; by default `answer`, `label` or the like.
    pub label: Option<String>,
    /// How to read the tables.
    pub reading: ReadOptions,
    /// Decode every image, and not only the first.
    pub all_images: bool,
    /// Detect the language of every labelled text, and not only of a sample.
    pub all_texts: bool,
    /// What makes the audit fail.
    pub limits: Limits,
}

/// What makes an audit fail. `fail_on` looks at the findings of every table. The others apply to the first table, even
/// to columns that its manifest declares uneven.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// A finding this severe, or worse.
    pub fail_on: Option<Severity>,
    /// A factor's largest group over its smallest.
    pub max_imbalance: Option<f64>,
    /// A factor's normalised entropy.
    pub min_entropy: Option<f64>,
    /// The rows of a factor's smallest group.
    pub min_group: Option<usize>,
    /// Cramér's V of two factors.
    pub max_association: Option<f64>,
    /// A factor's total variation from its target or from the other input.
    pub max_distance: Option<f64>,
    /// The share of rows that are exact or near duplicates.
    pub max_duplicates: Option<f64>,
    /// The share of rows that lack a factor, their text or their answer.
    pub max_missing: Option<f64>,
}

impl AuditOptions {
    /// Finds the factors itself, and has no limits.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// `levels` are those that the column has.
pub(super) fn target(text: &str, levels: &[String]) -> Result<Mix> {
    if text.trim().eq_ignore_ascii_case("even") {
        return Ok(levels.iter().map(|level| (level.clone(), 1.0)).collect());
    }
    let entry = |entry: &str| {
        let (level, weight) = entry.rsplit_once([':', '='])?;
        let known = levels
            .iter()
            .find(|known| *known == level.trim())
            .or(levels.iter().find(|known| known.eq_ignore_ascii_case(level.trim())));
        Some((
            known.map_or(level.trim(), String::as_str).to_owned(),
            Notation::default().number(weight.trim()).filter(|weight| *weight >= 0.0)?,
        ))
    };
    let mix = text.split(',').map(entry).collect::<Option<Mix>>().filter(|mix| mix.values().sum::<f64>() > 0.0);
    let mix = mix.ok_or_else(|| {
        Location::new("<option targets>")
            .error(format_args!("`{text}` is not a valid mix"), "write it as label=even or label=true:1,false:3")
    })?;
    let hint = format_args!("it has: {}", crate::base::text::clipped(&levels.join(", "), 200));
    Location::new("<option targets>").require(
        levels.iter().any(|level| mix.contains_key(level)),
        "the column has none of these values",
        hint,
    )?;
    Ok(mix)
}

#[derive(Clone, Copy)]
enum Bound {
    Lower,
    Upper,
}

impl Limits {
    pub(super) fn validate(&self) -> Result<()> {
        Location::new("<option max_imbalance>").within(self.max_imbalance.unwrap_or(1.0), 1.0, 1e12)?;
        let shares = [
            ("<option min_entropy>", self.min_entropy),
            ("<option max_association>", self.max_association),
            ("<option max_distance>", self.max_distance),
            ("<option max_duplicates>", self.max_duplicates),
            ("<option max_missing>", self.max_missing),
        ];
        shares.into_iter().try_for_each(|(flag, share)| Location::new(flag).within(share.unwrap_or(0.0), 0.0, 1.0))
    }

    /// A sentence for each limit that `audit` exceeds. A limit with nothing to measure is refused, since it could not
    /// fail.
    pub(super) fn failures(&self, audit: &Audit) -> Result<Vec<String>> {
        let Summary { name, factors, crosses, columns, rows, skipped, .. } = &audit.tables[0];
        let of_factors = |value: fn(&super::balance::Factor) -> f64| {
            factors.iter().map(|one| (format!("`{}`", one.column), value(one))).collect()
        };
        let extents = |checks: &'static [&str]| {
            let own = audit
                .findings
                .iter()
                .filter(move |one| one.table == *name && checks.contains(&one.check) && one.rows.is_some());
            own.map(|one| one.extent)
        };
        let distances = factors.iter().flat_map(|one| {
            let given = one.distances.iter().filter(|distance| !matches!(distance.from, Comparison::Split(_)));
            given.map(|distance| (format!("`{}`", one.column), distance.total_variation))
        });
        let lacking = factors.iter().map(|one| one.missing as f64 / one.rows as f64).chain(extents(&["missing"]));
        // A column of answers that is wholly empty is no finding, since a benchmark may hide them.
        let answers = columns.iter().filter(|one| ["answer", "label"].contains(&one.column.to_lowercase().as_str()));
        let lacking = lacking.chain(answers.map(|one| one.missing as f64 / *rows as f64));
        let repeated =
            ("the table".to_owned(), extents(&["duplicates", "near-duplicates", "conflicting-answers"]).sum());
        let repeated = (!skipped.contains(&Skipped::NoTextOrImages)).then_some(repeated);
        let checks: [(_, _, _, Vec<(String, f64)>); 7] = [
            ("<option max_imbalance>", Bound::Upper, self.max_imbalance, of_factors(|one| one.imbalance_ratio)),
            ("<option min_entropy>", Bound::Lower, self.min_entropy, of_factors(|one| one.normalised_entropy)),
            (
                "<option min_group>",
                Bound::Lower,
                self.min_group.map(|rows| rows as f64),
                of_factors(|one| one.levels.last().map_or(0.0, |least| least.count as f64)),
            ),
            (
                "<option max_association>",
                Bound::Upper,
                self.max_association,
                crosses.iter().map(|one| (format!("`{}`", one.columns.join("` by `")), one.cramers_v)).collect(),
            ),
            ("<option max_distance>", Bound::Upper, self.max_distance, distances.collect()),
            ("<option max_duplicates>", Bound::Upper, self.max_duplicates, Vec::from_iter(repeated)),
            (
                "<option max_missing>",
                Bound::Upper,
                self.max_missing,
                vec![("the table".to_owned(), lacking.fold(0.0, f64::max))],
            ),
        ];
        let mut failures = Vec::new();
        for (option, bound, limit, values) in checks {
            let Some(limit) = limit else { continue };
            let hint = match option {
                "<option max_duplicates>" => "name the column of text with <option content>",
                "<option max_distance>" => {
                    "name factors with <option by>, and a mix with <option targets> or <option against>"
                }
                _ => "name factors with <option by>",
            };
            Location::new(option).require(!values.is_empty(), "there is nothing to measure", hint)?;
            for (subject, value) in values {
                let is_past = match bound {
                    Bound::Lower => value < limit - 1e-9,
                    Bound::Upper => value > limit + 1e-9,
                };
                if is_past {
                    let value = if value < 0.01 { percent(value) } else { rounded(value, 2) };
                    failures.push(format!("{} {limit}: {subject} has {value}", spelt(option)));
                }
            }
        }
        if let Some(least) = self.fail_on {
            let count = audit.findings.iter().filter(|finding| finding.severity <= least).count();
            if count > 0 {
                failures.push(format!(
                    "{} {least}: findings of this severity or worse: {count}",
                    spelt("<option fail_on>")
                ));
            }
        }
        Ok(failures)
    }
}
