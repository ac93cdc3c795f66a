//! Subsets of up to 64 things as bits, and whether only one of them adds up to a total.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::index;
use crate::base::seed::Stream;

/// Several small sums side by side in one number, so that all are added at once.
#[derive(Clone, Copy)]
pub(super) struct Tally(u128);

impl Tally {
    /// No sum may need more than `bits`, and all must fit in 128.
    pub fn of(parts: impl IntoIterator<Item = u64>, bits: u32) -> Self {
        Self(parts.into_iter().fold(0, |all, part| all << bits | u128::from(part)))
    }
}

pub(super) fn members(subset: u64) -> impl Iterator<Item = usize> {
    (0..u64::BITS - subset.leading_zeros()).filter(move |at| subset >> at & 1 == 1).map(|at| at as usize)
}

/// Any `size` of `count` things.
pub(super) fn draw_subset(count: usize, size: usize, random: &mut Stream) -> u64 {
    let mut subset: u64 = 0;
    while (subset.count_ones() as usize) < size {
        subset |= 1 << index(random, count);
    }
    subset
}

/// Whether no other subset of `tallies` has the sum that `subset` has. It meets in the middle: each sum of the first
/// half looks for what it lacks among the sums of the second.
pub(super) fn is_only_subset(tallies: &[Tally], subset: u64) -> bool {
    let total: u128 = members(subset).map(|at| tallies[at].0).sum();
    let sums = |half: &[Tally]| {
        half.iter().fold(vec![0], |mut sums: Vec<u128>, tally| {
            sums.extend_from_within(..);
            let middle = sums.len() / 2;
            sums[middle..].iter_mut().for_each(|sum| *sum += tally.0);
            sums
        })
    };
    let (first, second) = tallies.split_at(tallies.len() / 2);
    let (first, second) = (sums(first), sums(second));
    let known: HashSet<u128, FixedState> = second.iter().copied().collect();
    let lacking = first.iter().filter_map(|sum| total.checked_sub(*sum)).filter(|rest| known.contains(rest));
    matches!(lacking.take(2).collect::<Vec<_>>()[..], [rest] if second.iter().filter(|sum| **sum == rest).count() == 1)
}
