//! Chooses the units that minimise the maximum mean discrepancy (MMD) between the sample and the whole input. It starts
//! from a systematic sample, and improves it by greedy swaps within each class.
//!
//! The full kernel matrix is never stored. Units are split into blocks of neighbours, and between blocks only the
//! kernel's linear term counts, which needs just a running sum.

mod kernel;
mod points;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use rayon::prelude::*;

use crate::base::seed::Seed;
use kernel::{Kernel, LINEAR};
use points::add;
pub(super) use points::{Points, rescale};

/// Roughly the most units that are tried as swaps in one block.
pub(super) const MAX_CANDIDATES: usize = 2500;
/// A block from which no more than this many units are chosen is not split. With few, each would be its block's most
/// typical unit, and those are a biased sample.
const MIN_PICKS_TO_SPLIT: f64 = 160.0;
/// The most units that are used to estimate a block's kernel mean.
const MAX_MEAN_SAMPLE: usize = 8000;
const MAX_SWEEPS: usize = 12;
/// A smaller gain may be rounding error.
const LEAST_GAIN: f32 = 1e-4;
/// The cost of a near duplicate of a chosen unit, which outweighs any gain.
const DUPLICATE_PENALTY: f32 = 1000.0;

pub(super) struct Matching<'a> {
    pub points: &'a Points,
    /// For each unit: its class, and its total input weight. All units of a class have the same mass.
    pub classes: &'a [usize],
    pub masses: &'a [f64],
    /// For each unit, the number of its set of near duplicates; empty to ignore those.
    pub families: &'a [usize],
    /// For each class: how many units to choose, and how many each then stands for.
    pub quotas: &'a [usize],
    pub weights: &'a [f64],
    pub seed: Seed,
}

/// The units that are chosen so far.
struct Sample {
    chosen: Vec<bool>,
    /// The weighted sum of the chosen points. The points are centred, so the ideal is 0.
    weighted_sum: Vec<f32>,
    /// How many of each family are chosen.
    taken: HashMap<usize, usize>,
    /// The mass that a chosen unit stands for on average.
    scale: f64,
}

impl Matching<'_> {
    /// The chosen units, in order.
    pub fn choose(&self) -> Vec<usize> {
        let count = self.classes.len();
        let mut order: Vec<usize> = (0..count).collect();
        let mut blocks = Vec::new();
        self.split_into_blocks(&mut order, 0, &mut blocks);
        let start = systematic(&order, self.classes, self.quotas, self.seed.named("start"));
        let mut state = Sample {
            chosen: vec![false; count],
            weighted_sum: vec![0.0; self.points.width],
            taken: HashMap::new(),
            scale: self.masses.iter().sum::<f64>() / start.len() as f64,
        };
        start.into_iter().for_each(|unit| self.set(&mut state, unit, true));
        blocks.into_iter().for_each(|block| self.improve(&order[block], &mut state));
        (0..count).filter(|unit| state.chosen[*unit]).collect()
    }

    /// Halves `units` until each part is a block. `offset` is where they start in the whole order.
    fn split_into_blocks(&self, units: &mut [usize], offset: usize, blocks: &mut Vec<Range<usize>>) {
        let picks: f64 = units.iter().map(|unit| 1.0 / self.weights[self.classes[*unit]]).sum();
        if units.len() <= MAX_CANDIDATES || picks <= MIN_PICKS_TO_SPLIT {
            self.points.sort_by_ease(units, self.seed.named("ties"));
            return blocks.push(offset..offset + units.len());
        }
        self.points.sort_by_principal_component(units, self.seed.named("cut"));
        let (low, high) = units.split_at_mut(units.len() / 2);
        self.split_into_blocks(low, offset, blocks);
        self.split_into_blocks(high, offset + low.len(), blocks);
    }

    fn weight(&self, unit: usize, state: &Sample) -> f32 {
        (self.weights[self.classes[unit]] * self.masses[unit] / state.scale) as f32
    }

    fn set(&self, state: &mut Sample, unit: usize, chosen: bool) {
        let weight = self.weight(unit, state);
        state.chosen[unit] = chosen;
        add(&mut state.weighted_sum, self.points.get(unit), if chosen { weight } else { -weight });
        if let Some(family) = self.families.get(unit) {
            let taken = state.taken.entry(*family).or_default();
            *taken = if chosen { *taken + 1 } else { *taken - 1 };
        }
    }

    /// The block's candidates for swaps, grouped by class. Also returns, for each chosen unit, its position among the
    /// candidates and the range of positions of its class.
    fn candidates(&self, block: &[usize], state: &Sample) -> (Vec<usize>, Vec<(usize, Range<usize>)>) {
        let mut classes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        block.iter().for_each(|unit| classes.entry(self.classes[*unit]).or_default().push(*unit));
        let picks = |units: &[usize]| units.iter().filter(|unit| state.chosen[**unit]).count();
        let all_picks = picks(block);
        let mut candidates = Vec::new();
        let mut slots = Vec::new();
        for members in classes.values().filter(|members| picks(members) > 0) {
            let room =
                if block.len() <= MAX_CANDIDATES { block.len() } else { MAX_CANDIDATES * picks(members) / all_picks };
            let tried = |(at, unit): &(usize, &usize)| state.chosen[**unit] || at * room % members.len() < room;
            let start = candidates.len();
            candidates.extend(members.iter().enumerate().filter(tried).map(|(_, unit)| *unit));
            let class_range = start..candidates.len();
            slots.extend(
                class_range.clone().filter(|at| state.chosen[candidates[*at]]).map(|at| (at, class_range.clone())),
            );
        }
        (candidates, slots)
    }

    /// Each candidate's mean similarity to the block's units, without the linear term.
    fn mean_similarity(&self, block: &[usize], kernel: &Kernel<'_>) -> Vec<f32> {
        let sample: Vec<usize> = block.iter().copied().step_by(block.len().div_ceil(MAX_MEAN_SAMPLE)).collect();
        let total: f64 = sample.iter().map(|unit| self.masses[*unit]).sum();
        let zeros = vec![0.0; kernel.diagonal().len()];
        let sum = |units: &[usize]| {
            let mut sums = zeros.clone();
            units.iter().for_each(|unit| add(&mut sums, &kernel.row(*unit, 0.0), (self.masses[*unit] / total) as f32));
            sums
        };
        // Parts of a fixed size, added in order, give the same sum on any number of threads.
        let parts: Vec<_> = sample.par_chunks(128).map(sum).collect();
        let mut sums = zeros.clone();
        parts.iter().for_each(|part| add(&mut sums, part, 1.0));
        sums
    }

    /// Swaps each chosen unit of the block for the best of its class, until no swap lowers the MMD.
    fn improve(&self, block: &[usize], state: &mut Sample) {
        let (units, mut slots) = self.candidates(block, state);
        let kernel = Kernel::new(self.points, &units);
        let diagonal = kernel.diagonal();
        let mut rows: Vec<Vec<f32>> = slots.iter().map(|(at, _)| kernel.row(units[*at], LINEAR)).collect();

        // The MMD witness function: each candidate's similarity to the sample, minus its similarity to the whole.
        let mut excess = vec![0.0; units.len()];
        let mut outside = state.weighted_sum.clone();
        let mut mass = 0.0;
        for ((at, _), row) in slots.iter().zip(&rows) {
            let weight = self.weight(units[*at], state);
            add(&mut excess, row, weight);
            add(&mut outside, self.points.get(units[*at]), -weight);
            mass += weight;
        }
        add(&mut excess, &self.mean_similarity(block, &kernel), -mass);
        add(&mut excess, &kernel.products(&outside), LINEAR);

        for _ in 0..MAX_SWEEPS {
            let mut swapped = false;
            for ((slot, class_range), row) in slots.iter_mut().zip(&mut rows) {
                let weight = self.weight(units[*slot], state);
                self.set(state, units[*slot], false);
                let cost = |at: usize| excess[at] + weight * (diagonal[at] / 2.0 - row[at]);
                let penalty = |at: usize| {
                    let taken = self.families.get(units[at]).and_then(|family| state.taken.get(family));
                    if taken.is_some_and(|taken| *taken > 0) { DUPLICATE_PENALTY } else { 0.0 }
                };
                let (mut best, mut least) = (*slot, cost(*slot) + penalty(*slot) - LEAST_GAIN);
                for at in class_range.clone() {
                    if cost(at) < least && !state.chosen[units[at]] && cost(at) + penalty(at) < least {
                        (best, least) = (at, cost(at) + penalty(at));
                    }
                }
                self.set(state, units[best], true);
                if best != *slot {
                    add(&mut excess, row, -weight);
                    *slot = best;
                    *row = kernel.row(units[best], LINEAR);
                    swapped = true;
                    add(&mut excess, row, weight);
                }
            }
            if !swapped {
                break;
            }
        }
    }
}

/// A systematic sample: each class's quota, spread evenly along `order`.
fn systematic(order: &[usize], classes: &[usize], quotas: &[usize], seed: Seed) -> Vec<usize> {
    let mut members = vec![Vec::new(); quotas.len()];
    order.iter().for_each(|unit| members[classes[*unit]].push(*unit));
    (0..)
        .zip(members.iter().zip(quotas))
        .flat_map(|(at, (members, quota))| spread(members, *quota, seed.at(at)))
        .collect()
}

/// One unit at random from each of `count` equal stretches of `units`.
pub(super) fn spread(units: &[usize], count: usize, seed: Seed) -> impl Iterator<Item = usize> {
    let mut random = seed.stream("spread");
    (0..count).map(move |at| *random.pick(&units[at * units.len() / count..(at + 1) * units.len() / count]))
}
