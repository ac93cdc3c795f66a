//! Weighted rates and their differences, with 95% intervals for items that come in fixed strata and sampled clusters.
//!
//! The variance is the linearisation estimator for a stratified cluster sample. It gives the number of independent
//! items that would be as precise, and Wilson's interval is taken for that many (Kott, 2017). Differences join two such
//! intervals by recovering their variances (Newcombe, 1998). docs/reference/score.md has the formulas.

use std::collections::BTreeMap;

use statrs::function::beta::inv_beta_reg;
use statrs::statistics::Statistics;

use crate::base::statistics::students_t;

const TAIL: f64 = 0.025;
/// Less than this is what summing leaves in the last bits.
const NO_VARIANCE: f64 = 1e-22;

/// One item's score, from 0 to 1. A cluster may have items in several strata.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub stratum: usize,
    pub cluster: usize,
    pub weight: f64,
    pub value: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub n: usize,
    pub clusters: usize,
}

/// `None` if there are no points.
pub(crate) fn rate(points: &[Point]) -> Option<Estimate> {
    let sample = Sample::new(points.iter().copied());
    (!points.is_empty()).then(|| sample.estimate())
}

/// `a` less `b`, which share no cluster.
pub(crate) fn unpaired(a: Estimate, b: Estimate) -> Estimate {
    Estimate { n: a.n + b.n, clusters: a.clusters + b.clusters, ..difference(a, b, 0.0) }
}

/// The mean of `gaps`, each one model's score on an item less another's. It is taken as wins less losses,
/// so that the interval stays open when two models agree on nearly everything.
pub(crate) fn paired(gaps: &[Point]) -> Option<Estimate> {
    let side = |sign: f64| Sample::new(gaps.iter().map(|gap| Point { value: (sign * gap.value).max(0.0), ..*gap }));
    let (wins, losses) = (side(1.0), side(-1.0));
    let variances = [wins.covariance(&wins), losses.covariance(&losses)];
    let both_vary = variances.iter().all(|variance| *variance > NO_VARIANCE);
    let correlation = if both_vary { wins.covariance(&losses) / (variances[0] * variances[1]).sqrt() } else { 0.0 };
    (!gaps.is_empty()).then(|| difference(wins.estimate(), losses.estimate(), correlation))
}

/// The interval of a share of `size` independent items.
pub(crate) fn clopper_pearson(share: f64, size: f64) -> [f64; 2] {
    // Past this the beta function is slow, and the interval is already within 0.1 of a point.
    let size = size.min(1e6);
    let (hits, misses) = (share * size, (1.0 - share) * size);
    let low = if hits < 1e-3 { 0.0 } else { inv_beta_reg(hits, misses + 1.0, TAIL) };
    let high = if misses < 1e-3 { 1.0 } else { inv_beta_reg(hits + 1.0, misses, 1.0 - TAIL) };
    [low, high]
}

/// Pearson's; `None` with fewer than three pairs, or if a side does not vary.
pub(crate) fn correlation(pairs: &[(f64, f64)]) -> Option<f64> {
    let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let spreads = [(&a).std_dev(), (&b).std_dev()];
    (pairs.len() > 2 && spreads.iter().all(|spread| *spread > 1e-9))
        .then(|| (a.covariance(b) / spreads[0] / spreads[1]).clamp(-1.0, 1.0))
}

fn difference(a: Estimate, b: Estimate, correlation: f64) -> Estimate {
    let reach = |x: f64, y: f64| (x * x + y * y - 2.0 * correlation * x * y).max(0.0).sqrt();
    let value = a.value - b.value;
    let (below, above) = (reach(a.value - a.low, b.high - b.value), reach(a.high - a.value, b.value - b.low));
    Estimate { value, low: (value - below).max(-1.0), high: (value + above).min(1.0), ..a }
}

/// Wilson's score interval for a share of `size` independent items, reaching `quantile` standard errors.
fn wilson(share: f64, size: f64, quantile: f64) -> [f64; 2] {
    let pull = quantile * quantile / size;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    [(centre - reach).clamp(0.0, share), (centre + reach).clamp(share, 1.0)]
}

/// The weights of some items, and their weighted scores.
#[derive(Clone, Copy, Default)]
struct Total {
    weight: f64,
    score: f64,
}

impl Total {
    fn plus(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, score: self.score + other.score }
    }

    fn of(clusters: &Clusters) -> Self {
        clusters.values().copied().fold(Self::default(), Self::plus)
    }
}

/// One stratum's totals, by cluster.
type Clusters = BTreeMap<usize, Total>;

struct Sample {
    n: usize,
    mean: f64,
    /// Each cluster's part in the mean's error. Their squares sum to its variance.
    residuals: Vec<f64>,
    degrees_of_freedom: usize,
    /// Kish's effective number of clusters, which uneven weights lower.
    even_clusters: f64,
}

impl Sample {
    fn new(points: impl Iterator<Item = Point>) -> Self {
        let (mut strata, mut n) = (BTreeMap::<usize, Clusters>::new(), 0);
        for Point { stratum, cluster, weight, value } in points {
            let total = strata.entry(stratum).or_default().entry(cluster).or_default();
            *total = total.plus(Total { weight, score: weight * value });
            n += 1;
        }
        let strata = collapsed(strata.into_values());
        let whole = strata.iter().map(Total::of).fold(Total::default(), Total::plus);
        let mean = whole.score / whole.weight;
        let (mut residuals, mut weights) = (BTreeMap::<usize, f64>::new(), BTreeMap::<usize, f64>::new());
        for clusters in &strata {
            let (own, count) = (Total::of(clusters), clusters.len() as f64);
            // A cluster that is still alone in its stratum is measured against the whole.
            let (centre, correction) =
                if count > 1.0 { (own.score / own.weight, count / (count - 1.0)) } else { (mean, 1.0) };
            for (cluster, total) in clusters {
                *residuals.entry(*cluster).or_default() +=
                    correction.sqrt() * (total.score - total.weight * centre) / whole.weight;
                *weights.entry(*cluster).or_default() += total.weight;
            }
        }
        let within_strata: usize = strata.iter().map(|clusters| clusters.len() - 1).sum();
        Self {
            n,
            mean,
            degrees_of_freedom: within_strata.min(residuals.len().saturating_sub(1)),
            residuals: residuals.into_values().collect(),
            even_clusters: whole.weight.powi(2) / weights.values().map(|weight| weight * weight).sum::<f64>(),
        }
    }

    /// `other` must have the same clusters.
    fn covariance(&self, other: &Self) -> f64 {
        self.residuals.iter().zip(&other.residuals).map(|(a, b)| a * b).sum()
    }

    fn estimate(&self) -> Estimate {
        let (value, variance) = (self.mean.clamp(0.0, 1.0), self.covariance(self));
        // With no variance to go by, each cluster is taken for one independent item.
        let size = if variance > NO_VARIANCE { value * (1.0 - value) / variance } else { self.even_clusters };
        let [low, high] = students_t(self.degrees_of_freedom + 1).map_or([0.0, 1.0], |t| wilson(value, size, t));
        Estimate { value, low, high, n: self.n, clusters: self.residuals.len() }
    }
}

/// A stratum with one cluster shows no variance, so all those are joined into one.
fn collapsed(strata: impl Iterator<Item = Clusters>) -> Vec<Clusters> {
    let (mut strata, alone): (Vec<Clusters>, Vec<Clusters>) = strata.partition(|clusters| clusters.len() > 1);
    let mut joined = Clusters::new();
    for (cluster, total) in alone.into_iter().flatten() {
        joined.entry(cluster).and_modify(|sum| *sum = sum.plus(total)).or_insert(total);
    }
    if !joined.is_empty() {
        strata.push(joined);
    }
    strata
}

#[cfg(test)]
mod tests;
