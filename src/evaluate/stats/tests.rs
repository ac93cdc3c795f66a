use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::*;
use crate::base::seed::{Seed, Stream};

const TRIALS: u64 = 2000;

fn independent(hits: usize, n: usize) -> Vec<Point> {
    (0..n).map(|cluster| Point { stratum: 0, cluster, weight: 1.0, value: f64::from(cluster < hits) }).collect()
}

#[test]
fn wilsons_and_clopper_and_pearsons_intervals_are_the_published_ones() {
    // Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II, methods 3 and 5.
    for (hits, n, score, exact) in [
        (81.0, 263.0, [0.2553, 0.3662], [0.2527, 0.3676]),
        (15.0, 148.0, [0.0624, 0.1605], [0.0578, 0.1617]),
        (0.0, 20.0, [0.0, 0.1611], [0.0, 0.1684]),
    ] {
        for (found, expected) in [(wilson(hits / n, n, 1.959_964), score), (clopper_pearson(hits / n, n), exact)] {
            assert!((found[0] - expected[0]).abs() < 1e-4 && (found[1] - expected[1]).abs() < 1e-4, "{found:?}");
        }
    }
}

#[test]
fn the_variance_is_that_of_a_stratified_mean() {
    // Half of the items are 1 in 10 and half are 8 in 10: the sum of W² p (1 - p) / (n - 1) over both.
    let second = independent(8, 10).into_iter().map(|point| Point { stratum: 1, cluster: point.cluster + 10, ..point });
    let sample = Sample::new(independent(1, 10).into_iter().chain(second));
    assert!((sample.covariance(&sample) - 0.25 * (0.09 + 0.16) / 9.0).abs() < 1e-15);
    assert_eq!(sample.degrees_of_freedom, 18);
}

#[test]
fn one_cluster_says_nothing_and_agreeing_models_leave_room() {
    let alone = rate(&[Point { stratum: 0, cluster: 0, weight: 1.0, value: 1.0 }; 50]).unwrap();
    assert_eq!((alone.value, alone.low, alone.high), (1.0, 0.0, 1.0));
    let same = paired(&independent(0, 20)).unwrap();
    assert!(same.value == 0.0 && same.low < -0.1 && same.high > 0.1 && rate(&[]).is_none());
}

/// A benchmark, and two models or languages whose true rates are `rate` and `0.8 * rate`.
#[derive(Clone, Copy, Debug)]
struct Design {
    strata: usize,
    clusters: usize,
    items_per_cluster: usize,
    /// The chance that all of a cluster's items go the same way.
    alike: f64,
    /// Whether a cluster's items are in different strata, as a person's are.
    crossed: bool,
    weighted: bool,
    graded: bool,
    rate: f64,
}

const KINDS: Design = Design {
    strata: 42,
    clusters: 1008,
    items_per_cluster: 1,
    alike: 0.0,
    crossed: false,
    weighted: false,
    graded: false,
    rate: 0.5,
};
const PEOPLE: Design = Design { strata: 12, clusters: 120, items_per_cluster: 6, alike: 0.3, crossed: true, ..KINDS };

impl Design {
    /// Each item's point, with its true chance as the value. The strata differ widely.
    fn chances(self, scale: f64) -> Vec<Point> {
        let point = |at: usize| {
            let cluster = at / self.items_per_cluster;
            let stratum = if self.crossed { at } else { cluster } % self.strata;
            let position = 2.0 * (stratum as f64 + 0.5) / self.strata as f64 - 1.0;
            let chance = self.rate + 0.8 * position * self.rate.min(1.0 - self.rate);
            let weight = if self.weighted { (1 + stratum % 3) as f64 } else { 1.0 };
            Point { stratum, cluster, weight, value: scale * chance }
        };
        (0..self.clusters * self.items_per_cluster).map(point).collect()
    }

    /// A uniform number for each item, which it shares with its cluster as often as the design says.
    fn luck(self, random: &mut Stream) -> Vec<f64> {
        let mut all = Vec::new();
        for _ in 0..self.clusters {
            let shared = random.chance(self.alike).then(|| random.real(0.0, 1.0));
            all.extend((0..self.items_per_cluster).map(|_| shared.unwrap_or_else(|| random.real(0.0, 1.0))));
        }
        all
    }

    fn scores(self, chances: &[Point], luck: &[f64]) -> Vec<Point> {
        let score = |chance: f64, luck: f64| match self.graded {
            true => chance + (1.0 - 2.0 * luck) * chance.min(1.0 - chance),
            false => f64::from(luck < chance),
        };
        chances.iter().zip(luck).map(|(point, luck)| Point { value: score(point.value, *luck), ..*point }).collect()
    }

    /// For a rate, an unpaired difference and a paired one: how often the interval holds the truth, and its mean width.
    fn simulate(self, trials: u64) -> ([f64; 3], [f64; 3]) {
        let chances = [1.0, 0.8].map(|scale| self.chances(scale));
        let truth = Sample::new(chances[0].iter().copied()).mean;
        let (mut coverage, mut width) = ([0.0; 3], [0.0; 3]);
        for trial in 0..trials {
            let mut random = Seed::new(trial).stream("coverage");
            let [own, other] = [(); 2].map(|()| self.luck(&mut random));
            // In half of the clusters, what is hard for one model is hard for the other.
            let pick = |at: usize| {
                if (at / self.items_per_cluster / self.strata).is_multiple_of(2) { own[at] } else { other[at] }
            };
            let related: Vec<f64> = (0..own.len()).map(pick).collect();
            let first = self.scores(&chances[0], &own);
            let second = self.scores(&chances[1], &related);
            let gaps: Vec<Point> =
                first.iter().zip(second).map(|(a, b)| Point { value: a.value - b.value, ..*a }).collect();
            let (first, apart) = (rate(&first).unwrap(), rate(&self.scores(&chances[1], &other)).unwrap());
            let found = [(first, truth), (unpaired(first, apart), 0.2 * truth), (paired(&gaps).unwrap(), 0.2 * truth)];
            for (at, (found, truth)) in found.into_iter().enumerate() {
                coverage[at] += f64::from((found.low..=found.high).contains(&truth)) / trials as f64;
                width[at] += (found.high - found.low) / trials as f64;
            }
        }
        (coverage, width)
    }
}

/// Prints each design's coverage, and checks that it is within `allowed`.
fn check_coverage(designs: &[Design], allowed: RangeInclusive<f64>) {
    let all: Vec<[f64; 3]> = designs.par_iter().map(|design| design.simulate(TRIALS).0).collect();
    for (design, coverage) in designs.iter().zip(&all) {
        println!("{design:?}: rate, unpaired, paired {coverage:.3?}");
    }
    assert!(all.iter().flatten().all(|share| allowed.contains(share)));
}

const FEW_ITEMS: Design = Design { strata: 1, clusters: 60, ..KINDS };
const FEW_PEOPLE: Design = Design { clusters: 48, alike: 0.8, weighted: true, ..PEOPLE };

/// `cargo test-all coverage -- --nocapture` prints the figures that docs/reference/score.md sums up.
#[test]
fn coverage_is_between_93_and_98_percent() {
    let large = [
        Design { clusters: 168, ..KINDS },
        Design { clusters: 168, items_per_cluster: 3, alike: 0.5, weighted: true, ..KINDS },
        Design { clusters: 168, graded: true, ..KINDS },
        PEOPLE,
    ];
    let large = large.into_iter().flat_map(|design| [0.1, 0.5, 0.8].map(|rate| Design { rate, ..design }));
    let small = [FEW_ITEMS, FEW_PEOPLE].into_iter().flat_map(|design| [0.5, 0.8].map(|rate| Design { rate, ..design }));
    check_coverage(&large.chain(small).collect::<Vec<_>>(), 0.93..=0.98);
}

/// Here two models differ in three or four clusters.
#[test]
fn coverage_is_rougher_where_few_clusters_have_an_event() {
    check_coverage(&[FEW_ITEMS, FEW_PEOPLE].map(|design| Design { rate: 0.1, ..design }), 0.90..=0.99);
}

#[test]
fn four_times_the_items_halve_the_width_and_a_ten_point_gap_is_resolved() {
    let [small, large] = [252, 1008].map(|clusters| Design { clusters, ..KINDS }.simulate(50).1);
    for (small, large) in small.into_iter().zip(large) {
        assert!((1.9..2.1).contains(&(small / large)), "{small} {large}");
    }
    assert!(large[1] < 0.1 && large[2] < 0.1, "{large:?}");
}
