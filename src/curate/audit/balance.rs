//! One factor's counts: how even they are, how far from a target, and what to add.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::factors::Coded;
use super::finding::{percent, quoted};
use super::joint::Joint;
use super::spellings;

/// The significance level: an effect with a larger p-value is not reported.
pub(super) const SIGNIFICANT: f64 = 0.001;

/// Each level's weight, in any unit.
pub(super) type Mix = BTreeMap<String, f64>;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Factor {
    pub column: String,
    /// Without those of a subset split.
    pub rows: usize,
    pub missing: usize,
    pub imbalance_ratio: f64,
    /// Shannon entropy divided by the log of the number of levels, so 1 is perfectly even.
    pub normalised_entropy: f64,
    /// The largest first.
    pub levels: Vec<Level>,
    /// For lists of labels.
    pub combinations: Vec<Level>,
    pub distances: Vec<Distance>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Level {
    pub level: String,
    pub count: usize,
    /// Its count over the table's rows.
    pub share: f64,
    /// The widest 95% margin of a rate measured on this group, as a fraction.
    pub margin_of_error: Option<f64>,
    /// The rows that would bring it to the target, or else level with the largest, with none taken away.
    pub add: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Distance {
    pub from: Comparison,
    pub total_variation: f64,
    /// The square root of the Jensen-Shannon divergence in bits.
    pub jensen_shannon: f64,
    /// The level that differs most, its share here, and its share there.
    pub largest_gap: (String, f64, f64),
}

/// Which two mixes a [`Distance`] lies between. It serialises as it displays.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Comparison {
    /// The table's and the intended one.
    Target,
    /// The table's and that of the other input.
    Against,
    /// This split's and the whole table's.
    Split(String),
    /// The table's and that of its earlier version.
    Before,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target => f.write_str("target"),
            Self::Against => f.write_str("against"),
            Self::Split(name) => write!(f, "split={name}"),
            Self::Before => f.write_str("before"),
        }
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(super) fn p_value(chi_square: f64, freedom: usize) -> f64 {
    ChiSquared::new(freedom as f64).map_or(1.0, |distribution| distribution.sf(chi_square))
}

/// How many rows have each label.
pub(super) fn mix(coded: &Coded, margin: &[usize]) -> Mix {
    let mut counts = vec![0; coded.levels.len()];
    coded
        .combinations
        .iter()
        .zip(margin)
        .for_each(|(own, rows)| own.iter().for_each(|level| counts[*level as usize] += rows));
    coded
        .levels
        .iter()
        .zip(counts)
        .filter(|(_, count)| *count > 0)
        .map(|(level, count)| (level.clone(), count as f64))
        .collect()
}

impl Distance {
    /// `None` if either is empty.
    pub fn new(from: Comparison, here: &Mix, there: &Mix) -> Option<Self> {
        let totals = [here, there].map(|mix| mix.values().sum::<f64>());
        let levels: std::collections::BTreeSet<&String> = here.keys().chain(there.keys()).collect();
        let shares = |level: &String| {
            [(here, totals[0]), (there, totals[1])].map(|(mix, total)| mix.get(level).unwrap_or(&0.0) / total)
        };
        let gap = |level: &String| (shares(level)[0] - shares(level)[1]).abs();
        let largest =
            levels.iter().max_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|_| totals[0] > 0.0 && totals[1] > 0.0)?;
        let bits = |[a, b]: [f64; 2]| {
            [a, b].iter().filter(|own| **own > 0.0).map(|own| own * (2.0 * own / (a + b)).log2() / 2.0).sum::<f64>()
        };
        Some(Self {
            from,
            total_variation: levels.iter().map(|level| gap(level)).sum::<f64>() / 2.0,
            jensen_shannon: levels.iter().map(|level| bits(shares(level))).sum::<f64>().max(0.0).sqrt(),
            largest_gap: ((*largest).clone(), shares(largest)[0], shares(largest)[1]),
        })
    }

    pub fn gap(&self) -> String {
        let (level, here, there) = &self.largest_gap;
        format!("{} is {} against {}", quoted(level), percent(*here), percent(*there))
    }
}

impl Factor {
    /// `other` is the same column's mix in the dataset that this one is compared with.
    pub fn new(coded: &Coded, joint: &Joint<'_>, target: Option<&Mix>, other: Option<&Mix>) -> Self {
        let margin = joint.margin(coded, None);
        let (own, rows) = (mix(coded, &margin), margin.iter().sum());
        let sizes = || own.values().copied();
        let total: f64 = sizes().sum();
        let entropy = sizes().map(|count| count / total * (total / count).ln()).sum::<f64>();
        let present =
            (0..margin.len()).filter(|at| margin[*at] > 0 && coded.is_list && !coded.combinations[*at].is_empty());
        let combinations = present.map(|at| (coded.combination(at), margin[at] as f64)).collect();
        let splits = joint.table.splits.iter().enumerate().filter(|_| joint.table.splits.len() > 1);
        let of_splits = splits.map(|(at, split)| {
            Distance::new(Comparison::Split(split.split.clone()), &mix(coded, &joint.margin(coded, Some(at))), &own)
        });
        let given = [(Comparison::Target, target), (Comparison::Against, other)]
            .map(|(from, there)| Distance::new(from, &own, there?));
        Self {
            column: coded.name.clone(),
            rows,
            missing: coded.combinations.iter().position(Vec::is_empty).map_or(0, |at| margin[at]),
            imbalance_ratio: imbalance_ratio(&own),
            normalised_entropy: if own.len() > 1 { entropy / (own.len() as f64).ln() } else { 0.0 },
            levels: levels(&own, rows, target),
            combinations: levels(&combinations, rows, None),
            distances: given.into_iter().chain(of_splits).flatten().collect(),
        }
    }

    /// The same with all the spellings of a value counted under the most common one.
    pub fn with_spellings_merged(&self) -> Self {
        let mut by_value = BTreeMap::new();
        for one in self.levels.iter().filter(|one| one.count > 0) {
            by_value.entry(spellings::key(&one.level)).or_insert((one.level.clone(), 0.0)).1 += one.count as f64;
        }
        let merged: Mix = by_value.into_values().collect();
        Self { imbalance_ratio: imbalance_ratio(&merged), levels: levels(&merged, self.rows, None), ..self.clone() }
    }
}

/// The largest count over the smallest.
fn imbalance_ratio(counts: &Mix) -> f64 {
    let sizes = || counts.values().copied();
    if counts.is_empty() { 1.0 } else { sizes().fold(0.0, f64::max) / sizes().fold(f64::MAX, f64::min) }
}

fn levels(counts: &Mix, rows: usize, target: Option<&Mix>) -> Vec<Level> {
    let weight = |level: &String| target.map_or(1.0, |target| target.get(level).copied().unwrap_or(0.0));
    // The rows that a weight of 1 must stand for, if no level is to lose any.
    let unit = counts
        .iter()
        .filter(|(level, _)| weight(level) > 0.0)
        .map(|(level, count)| count / weight(level))
        .fold(0.0, f64::max);
    let absent =
        target.into_iter().flatten().filter(|(level, _)| !counts.contains_key(*level)).map(|(level, _)| (level, &0.0));
    let level = |(level, count): (&String, &f64)| Level {
        level: level.clone(),
        count: *count as usize,
        share: count / rows as f64,
        margin_of_error: (*count > 0.0).then(|| (1.96 * 0.5 / count.sqrt()).min(1.0)),
        add: (unit * weight(level) - count).round() as usize,
    };
    let mut levels: Vec<Level> = counts.iter().chain(absent).map(level).collect();
    levels.sort_by_key(|level| std::cmp::Reverse(level.count));
    levels
}
